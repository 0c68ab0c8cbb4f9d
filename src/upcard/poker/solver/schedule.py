"""The order in which a pass visits the tree's segments on the deal's boards, and its memory.

The order is depth first. A pass goes down the root's segment, takes one *branch* for each board of
the next street, and comes up the root's segment again. No two branches write to the same memory, so
threads can share them. Each player's table entries are laid out in the order of the visits, which
lets a pass read the tables as a stream.
"""

import functools
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from upcard.jit.simd_floats import FLOAT_BYTES, LANES
from upcard.poker.solver.deals import HAND, ROOT_BOARD, Records
from upcard.poker.solver.public_tree import FlatTree
from upcard.poker.solver.terminal_nodes import CARD_SUMS_SIZE
from upcard.poker.solver.traversal import DOWN, NO_LOCK, STEP, UP
from upcard.runtime.executors import shrinking_chunks

_ENTRIES_PER_CHUNK = 50_000_000  # This takes a fraction of a second, and Ctrl-C waits for it.
_LEVEL_BYTES = 4
# A step is listed as its two table offsets, and then these fields.
_SCALAR_FIELDS = [name for name in STEP.names or () if name != "table"]
_NUMBERS_PER_STEP = 2 + len(_SCALAR_FIELDS)


class GameSizes(NamedTuple):
    """How large a solver's arrays will be, which is known before any of them is allocated.

    Attributes:
        entries_by_player: The entries of a table: one for each action of each infoset.
        steps: The steps of a pass.
        hands: The hand records of all boards.
        rows: The rows of scratch memory that a thread needs.
        frontier_buffers: The buffers between streets.
        max_width: The length of a row.
    """

    entries_by_player: tuple[int, int]
    steps: int
    hands: int
    rows: int
    frontier_buffers: int
    max_width: int

    @classmethod
    def from_game(cls, tree: FlatTree, boards: Records) -> "GameSizes":
        """Return the sizes of a game, once `count_live_hands` has filled in its boards."""
        needs = _needs_by_street(tree)
        widths = [boards["width"][boards["street"] == street] for street in range(tree.streets)]
        board_counts = [len(width) for width in widths]
        hands = [width.sum(axis=0).tolist() for width in widths]  # [street, player]

        entries = [0, 0]
        steps = 0
        for segment in tree.summaries:
            for player in (0, 1):
                entries[player] += segment.actions[player] * hands[segment.street][player]
            steps += board_counts[segment.street] * (2 if segment.frontier else 1)

        # A batch has a buffer for reach and one for values. At the root, each branch has its own
        # buffer for values.
        buffers = sum(
            2 * count * need.frontier_batches
            for count, need in zip(board_counts, needs, strict=True)
        )
        if tree.streets > 1:
            buffers += (board_counts[1] - 1) * needs[0].frontier_batches
        return cls(
            entries_by_player=(entries[0], entries[1]),
            steps=steps,
            hands=sum(map(sum, hands)),
            rows=sum(need.rows for need in needs),
            frontier_buffers=buffers,
            max_width=int(widths[0].max()),
        )

    @property
    def entries(self) -> int:
        """The length of a table."""
        return sum(self.entries_by_player)

    @property
    def buffer_floats(self) -> int:
        """The length of a batch's buffer, which has room for the position that means "no hand"."""
        return (self.max_width + LANES) * LANES

    @property
    def scratch_floats(self) -> tuple[int, int, int, int]:
        """The lengths of one thread's rows, and of each of its `TerminalBuffers`."""
        return self.rows * self.max_width, self.buffer_floats, self.buffer_floats, CARD_SUMS_SIZE

    def memory_bytes(self, tables: int, threads: int, bits: int) -> int:
        """Return the memory of a solver with this many tables, threads, and bits for an entry."""
        floats = self.frontier_buffers * self.buffer_floats + threads * sum(self.scratch_floats)
        hand_bytes = HAND.itemsize + _LEVEL_BYTES  # There is at most one level for each hand.
        records = self.hands * hand_bytes + self.steps * STEP.itemsize
        return tables * self.entries * bits // 8 + floats * FLOAT_BYTES + records


class TraversalSchedule:
    """The steps of a pass, as `STEP` records, and the sizes of the arrays that they index."""

    def __init__(self, tree: FlatTree, boards: Records) -> None:
        self.sizes = GameSizes.from_game(tree, boards)
        builder = _ScheduleBuilder(tree, boards, self.sizes)
        self.steps = builder.step_records()
        self._branch_edges = [*builder.branch_starts, len(self.steps) - 1]
        assert (builder.buffers, len(self.steps)) == (self.sizes.frontier_buffers, self.sizes.steps)

    def branch_chunks(self, workers: int) -> list[Records]:
        """Return the steps of all branches, in chunks of whole branches for threads to share."""
        edges = self._branch_edges
        branches = len(edges) - 1
        longest = branches * _ENTRIES_PER_CHUNK // max(self.sizes.entries, 1)
        chunks = shrinking_chunks(branches, longest, workers)
        return [self.steps[edges[chunk.start] : edges[chunk.stop]] for chunk in chunks]

    def visit_steps(self, board: int, segment: int) -> range:
        """Return the numbers of the steps from a visit's way down to its way up."""
        return self._visit_steps[board, segment]

    def path_to(self, step: int) -> Records:
        """Return the steps down that lead from the root to a step."""
        path = []
        for number, directions in enumerate(self.steps["directions"][:step].tolist()):
            if directions == DOWN:
                path.append(number)
            elif directions == UP:
                path.pop()
        return self.steps[path]

    @functools.cached_property
    def _visit_steps(self) -> dict[tuple[int, int], range]:
        spans: dict[tuple[int, int], range] = {}
        visits = zip(self.steps["board"].tolist(), self.steps["segment"].tolist(), strict=True)
        for number, visit in enumerate(visits):
            first = spans[visit].start if visit in spans else number
            spans[visit] = range(first, number + 1)
        return spans


class _StreetNeeds(NamedTuple):
    """The most that any one segment of a street needs."""

    rows: int
    frontier_batches: int


def _needs_by_street(tree: FlatTree) -> list[_StreetNeeds]:
    needs = [_StreetNeeds(0, 0)] * tree.streets
    for segment in tree.summaries:
        rows, batches = needs[segment.street]
        needs[segment.street] = _StreetNeeds(
            max(rows, segment.rows), max(batches, segment.frontier_batches)
        )
    return needs


class _ScheduleBuilder:
    """Lists the steps by recursion, and hands out table entries and buffers on the way."""

    def __init__(self, tree: FlatTree, boards: Records, sizes: GameSizes) -> None:
        self.branch_starts: list[int] = []
        self.buffers = 0
        self._numbers: list[int] = []  # NumPy converts one flat list much faster than tuples.
        self._segments = tree.summaries
        self._needs = _needs_by_street(tree)
        self._widths = boards["width"].tolist()
        self._next_boards = defaultdict(list)
        for board, parent in enumerate(boards["parent"].tolist()):
            self._next_boards[parent].append(board)
        self._first_buffers: dict[int, int] = {}
        self._next_entries = [0, sizes.entries_by_player[0]]
        self._visit(ROOT_BOARD, segment_number=0, first_row=0, reach_buffer=0, value_buffer=0)

    def step_records(self) -> Records:
        numbers = np.array(self._numbers).reshape(-1, _NUMBERS_PER_STEP)
        tables, scalars = numbers[:, :2], numbers[:, 2:]
        steps = np.empty(len(numbers), STEP)
        steps["table"] = tables
        for name, column in zip(_SCALAR_FIELDS, scalars.T, strict=True):
            steps[name] = column
        return steps

    def _visit(
        self, board: int, segment_number: int, first_row: int, reach_buffer: int, value_buffer: int
    ) -> None:
        segment = self._segments[segment_number]
        visit = (*self._next_entries, board, segment_number, first_row, reach_buffer, value_buffer)
        width_0, width_1 = self._widths[board]
        actions_0, actions_1 = segment.actions
        self._next_entries[0] += actions_0 * width_0
        self._next_entries[1] += actions_1 * width_1
        if not segment.frontier:
            first_buffer, value_copies = 0, 1
            self._numbers += (*visit, first_buffer, value_copies, DOWN | UP, NO_LOCK)
            return

        needs = self._needs[segment.street]
        next_boards = self._next_boards[board]
        is_root = board == ROOT_BOARD
        value_copies = len(next_boards) if is_root and segment.next_segments else 1
        if board not in self._first_buffers:  # A board's segments take turns with its buffers.
            self._first_buffers[board] = self.buffers
            self.buffers += (1 + value_copies) * needs.frontier_batches
        first_buffer = self._first_buffers[board]

        self._numbers += (*visit, first_buffer, value_copies, DOWN, NO_LOCK)
        next_row = first_row + needs.rows
        for branch, next_board in enumerate(next_boards):
            if is_root:
                self.branch_starts.append(len(self._numbers) // _NUMBERS_PER_STEP)
            copy = branch if is_root else 0
            to_values = (1 + copy) * len(segment.next_segments)
            for buffer, next_segment in enumerate(segment.next_segments, first_buffer):
                self._visit(next_board, next_segment, next_row, buffer, buffer + to_values)
        self._numbers += (*visit, first_buffer, value_copies, UP, NO_LOCK)
