"""The public tree of a two-player card game, and the flat form of it that the kernels traverse.

A node of the public tree is a betting history, which both players can see. A decision node together
with a board and a private hand is an infoset. The betting is the same whatever public cards come,
so a chance node has a single child, and each street's betting is held once for all boards.

The flat form is shaped for SIMD vectors of 8 lanes:

- A *segment* is the betting of one street that follows from up to 8 *roots*.
- Its *frontier* is the nodes at which the hand goes on: chance nodes, or leaves at the depth limit.
- Terminal and frontier nodes are evaluated in *batches* of 8, one node in each lane. The children
  of a batch of chance nodes are the roots of one segment of the next street.
- Each node of a segment has a *row* of scratch memory, with a number for each hand. On the way down
  the row holds the opponent's reach probabilities, and on the way up the traverser's counterfactual
  values. The traverser is the player whose values a pass computes.
"""

import enum
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from upcard.jit.simd_floats import LANES


class RoundEnd(enum.Enum):
    """How a round of betting ends, at a node where nobody acts."""

    FOLD = enum.auto()
    SHOWDOWN = enum.auto()
    CHANCE = enum.auto()
    """A chance node. Its one child follows the next public cards, whichever they are."""
    LEAF = enum.auto()
    """The depth limit. A leaf evaluator says what the hands are worth here."""


@dataclass(eq=False, slots=True)
class Node:
    """A node of the public tree.

    Attributes:
        player: Who acts at a decision, or who has folded at a fold: 0 or 1.
        children: The node that each action leads to.
        end: The kind of terminal node, chance node or leaf that this is. None at a decision.
        stake: What a player who folds here, or loses the showdown, pays the other.
        action: The name of the action that led here.
        rake: What the house takes from the winner here, or in halves from a split pot.
        follows_call_by_0: Whether player 0 has ended a street here by calling a bet.
    """

    player: int = 0
    children: "list[Node]" = field(default_factory=list)
    end: RoundEnd | None = None
    stake: float = 0.0
    action: str = ""
    rake: float = 0.0
    follows_call_by_0: bool = False

    def depth_first(self) -> "Iterator[Node]":
        """Yield this node, and then each child with all that lies under it."""
        stack = [self]
        while stack:
            node = stack.pop()
            yield node
            stack += reversed(node.children)


PADDING_ROW = 0
"""The row of zeros that a lane without a node reads and writes."""
FIRST_ROOT_ROW = 1

# The traverser's own actions do not change the opponent's reach, so it is not copied down to their
# children. For each traverser, `reach_row` names the row of the ancestor that holds it.
DECISION = np.dtype(
    [
        ("row", "i4"),
        ("reach_row", "i4", 2),
        ("first_child_row", "i4"),
        ("earlier_actions", "i4"),  # Of its player's decisions in this segment.
        ("actions", "i2"),
        ("player", "i2"),
    ]
)
BATCH = np.dtype(
    [
        ("rows", "i4", LANES),
        ("reach_rows", "i4", (2, LANES)),
        ("showdown_stakes", "f4", LANES),  # 0 in a lane that is not a showdown.
        ("fold_payoffs", "f4", (2, LANES)),  # To each player, whichever hand is stronger.
        ("has_showdown", "i4"),
    ]
)
# The ranges of a segment's decisions and batches. The terminal batches come before the frontier's.
SEGMENT = np.dtype(
    [
        ("first_decision", "i4"),
        ("end_decision", "i4"),
        ("first_batch", "i4"),
        ("first_frontier_batch", "i4"),
        ("end_batch", "i4"),
        ("roots", "i4"),
    ]
)

_Record = tuple[object, ...]


class NodeAddress(NamedTuple):
    """Where a node lies in the flat form. `decision` is its index in `FlatTree.decisions`."""

    segment: int
    row: int
    reach_row: tuple[int, int]
    earlier_actions: int
    decision: int


class SegmentSummary(NamedTuple):
    """What Python code needs to know about a segment.

    Attributes:
        street: 0 for the first street of the tree.
        rows: The rows of scratch memory that it uses.
        actions: For each player, the actions of all its decisions, forced moves aside.
        frontier: Its chance nodes, or its leaves.
        next_segments: The segment that each batch of chance nodes leads to.
    """

    street: int
    rows: int
    actions: tuple[int, int]
    frontier: list[Node]
    next_segments: range

    @property
    def frontier_batches(self) -> int:
        """The number of batches that its frontier fills."""
        return (len(self.frontier) + LANES - 1) // LANES


class FlatTree:
    """The public tree under `root`, flattened into arrays that a kernel can index.

    Attributes:
        segments: A `SEGMENT` record for each segment, street by street.
        decisions: The `DECISION` records of each segment in turn, parents before their children.
        batches: The `BATCH` records of each segment in turn.
        summaries: A summary of each segment.
        addresses: Where each node lies.
        streets: The number of streets.
        is_zero_sum: Whether no node has a rake.
    """

    def __init__(self, root: Node) -> None:
        flattener = _TreeFlattener(root)
        self.root = root
        self.segments = np.array(flattener.segments, SEGMENT)
        self.decisions = np.array(flattener.decisions, DECISION)
        self.batches = np.array(flattener.batches, BATCH)
        self.summaries = flattener.summaries
        self.addresses = flattener.addresses
        self.streets = self.summaries[-1].street + 1
        self.is_zero_sum = not any(node.rake for node in self.addresses)


class _TreeFlattener:
    def __init__(self, root: Node) -> None:
        self.segments: list[_Record] = []
        self.decisions: list[_Record] = []
        self.batches: list[_Record] = []
        self.summaries: list[SegmentSummary] = []
        self.addresses: dict[Node, NodeAddress] = {}
        self._segment_queue = [(0, [root])]
        for street, roots in self._segment_queue:  # It grows as chance nodes are found.
            self._add_segment(street, roots)

    def _add_segment(self, street: int, roots: list[Node]) -> None:
        first_decision = len(self.decisions)
        ends, rows, actions = self._add_nodes(roots)
        assert not (ends[RoundEnd.CHANCE] and ends[RoundEnd.LEAF]), (
            "a street has chance nodes or leaves"
        )
        frontier = ends[RoundEnd.CHANCE] or ends[RoundEnd.LEAF]

        first_batch = len(self.batches)
        # Folds come last, because a batch that has only folds is quicker to evaluate.
        self.batches += map(
            self._batch_record, _in_batches(ends[RoundEnd.SHOWDOWN] + ends[RoundEnd.FOLD])
        )
        first_frontier_batch = len(self.batches)
        self.batches += map(self._batch_record, _in_batches(frontier))

        first_next_segment = len(self._segment_queue)
        for chance_nodes in _in_batches(ends[RoundEnd.CHANCE]):
            self._segment_queue.append((street + 1, [node.children[0] for node in chance_nodes]))
        next_segments = range(first_next_segment, len(self._segment_queue))

        self.summaries.append(SegmentSummary(street, rows, actions, frontier, next_segments))
        batch_range = (first_batch, first_frontier_batch, len(self.batches))
        self.segments.append((first_decision, len(self.decisions), *batch_range, len(roots)))

    def _add_nodes(
        self, roots: list[Node]
    ) -> tuple[dict[RoundEnd, list[Node]], int, tuple[int, int]]:
        """Give a segment's nodes their rows, breadth first, and record its decisions.

        Returns the nodes at which nobody acts, the number of rows, and each player's actions.
        """
        segment = len(self.segments)
        actions = [0, 0]
        ends: dict[RoundEnd, list[Node]] = {end: [] for end in RoundEnd}
        queue = [(node, (row, row)) for row, node in enumerate(roots, FIRST_ROOT_ROW)]
        for row, (node, reach_row) in enumerate(queue, FIRST_ROOT_ROW):
            player, children = node.player, node.children
            earlier = actions[player]
            decision = len(self.decisions)
            self.addresses[node] = NodeAddress(segment, row, reach_row, earlier, decision)
            if node.end:
                ends[node.end].append(node)
                continue
            first_child_row = FIRST_ROOT_ROW + len(queue)
            self.decisions.append((row, reach_row, first_child_row, earlier, len(children), player))
            if len(children) == 1:  # A forced move has no regrets, and leaves the reach as it is.
                queue.append((children[0], reach_row))
                continue
            actions[player] += len(children)
            for child_row, child in enumerate(children, first_child_row):
                # This player's reach matters in the pass in which the other is the traverser.
                child_reach = (child_row, reach_row[1]) if player else (reach_row[0], child_row)
                queue.append((child, child_reach))
        return ends, FIRST_ROOT_ROW + len(queue), (actions[0], actions[1])

    def _batch_record(self, nodes: Sequence[Node]) -> _Record:
        rows = [PADDING_ROW] * LANES
        reach_rows = ([PADDING_ROW] * LANES, [PADDING_ROW] * LANES)
        showdown_stakes = [0.0] * LANES
        fold_payoffs = ([0.0] * LANES, [0.0] * LANES)
        for lane, node in enumerate(nodes):
            address = self.addresses[node]
            rows[lane] = address.row
            reach_rows[0][lane], reach_rows[1][lane] = address.reach_row
            if node.end is RoundEnd.SHOWDOWN:
                # Each pays half of the rake, and the loser then pays that much less to the winner.
                showdown_stakes[lane] = node.stake - node.rake / 2
                fold_payoffs[0][lane] = fold_payoffs[1][lane] = 0 - node.rake / 2
            elif node.end is RoundEnd.FOLD:
                fold_payoffs[node.player][lane] = -node.stake
                fold_payoffs[1 - node.player][lane] = node.stake - node.rake
        return rows, reach_rows, showdown_stakes, fold_payoffs, any(showdown_stakes)


def _in_batches(nodes: list[Node]) -> list[list[Node]]:
    return [nodes[start : start + LANES] for start in range(0, len(nodes), LANES)]
