"""The stored form of a solved strategy: 16 bits for each frequency.

The order does not depend on the solver's memory layout, so that layout is free to change. It runs
through the decisions depth first, then each one's boards, then all its actions but the last, then
the live hands by index. A number is a cumulative frequency: how often the hand takes that action or
an earlier one, from 0 to `ALWAYS`.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from upcard.jit.kernels import kernel, kernel_helper, u64
from upcard.jit.simd_floats import FloatArray, StoredFloats, aligned_zeros, load_one, store_one
from upcard.learn.cfr.regrets import NEGLIGIBLE
from upcard.poker.solver.cfr import TABLE_TYPES, Numbers, Solver
from upcard.poker.solver.deals import Deal, PrivateHands, Records
from upcard.poker.solver.public_tree import FlatTree, Node
from upcard.poker.solver.schedule import TraversalSchedule
from upcard.poker.solver.traversal import DOWN
from upcard.runtime.executors import Workers

PackedStrategy = NDArray[np.uint16]
ALWAYS = 65535

_LEAST_REACH = 1e-6
_ADD_CURRENT_STRATEGY, _PACK, _UNPACK = range(3)


class _PackedLayout(NamedTuple):
    deal: Deal
    segments: Records
    decisions: Records
    masks: tuple[NDArray[np.uint64], NDArray[np.uint64]]
    decision_starts: NDArray[np.int64]
    earlier_hands: NDArray[np.int64]  # [board, player]: those on the earlier boards of its street.


class _Conversion(NamedTuple):
    """An operation on every infoset, and its arrays. Those that it does not use are empty."""

    operation: int
    sums: StoredFloats
    current_strategy: StoredFloats
    packed: PackedStrategy = np.empty(0, np.uint16)
    current_weights: FloatArray = np.empty((2, 0), np.float32)  # [player, hand index]


class StrategyCodec:
    """Packs and unpacks the strategies of one game. `size` is the length of a packed strategy."""

    def __init__(
        self, tree: FlatTree, deal: Deal, holdings: tuple[PrivateHands, PrivateHands]
    ) -> None:
        self._tree = tree
        self._deal = deal
        earlier_hands = np.zeros((len(deal.boards), 2), np.int64)
        hands_by_street = []
        for street in range(tree.streets):
            is_on_street = deal.boards["street"] == street
            counts = deal.boards["hand_count"][is_on_street]
            earlier_hands[is_on_street] = counts.cumsum(axis=0) - counts
            hands_by_street.append(counts.sum(axis=0).tolist())

        starts = np.zeros(len(tree.decisions), np.int64)
        self.size = 0
        for node in tree.root.depth_first():
            if not node.end:
                address = tree.addresses[node]
                starts[address.decision] = self.size
                street = tree.summaries[address.segment].street
                self.size += (len(node.children) - 1) * hands_by_street[street][node.player]
        masks = (holdings[0].masks, holdings[1].masks)
        self._layout = _PackedLayout(
            deal, tree.segments, tree.decisions, masks, starts, earlier_hands
        )

    def final_sums(self, solver: Solver, weights: list[Numbers]) -> StoredFloats:
        """Return a finished solver's strategy sums, so that it can be freed before they are packed.

        Where a hand almost never reaches a node, its average strategy dates from the first
        iterations. So the current strategy is added, as if the hand had reached every node with the
        probability `_LEAST_REACH`. `weights` are both players' ranges.
        """
        latest_weight = solver.variant.discount(solver.iterations).strategy_weight
        scale = _LEAST_REACH * solver.iterations * latest_weight
        current_weights = np.zeros((2, self._deal.max_width), np.float32)
        for player in (0, 1):
            current_weights[player, : len(weights[player])] = scale * weights[player]
        conversion = _Conversion(
            _ADD_CURRENT_STRATEGY,
            solver.current.strategy_sums,
            current_strategy=solver.current.strategy,
            current_weights=current_weights,
        )
        self._run(conversion, solver.schedule, solver.workers)
        return conversion.sums

    def pack(
        self, schedule: TraversalSchedule, sums: StoredFloats, workers: Workers
    ) -> PackedStrategy:
        """Return the average strategy of some strategy sums."""
        packed = np.empty(self.size, np.uint16)
        self._run(_Conversion(_PACK, sums, sums[:0], packed), schedule, workers)
        return packed

    def unpack(
        self, schedule: TraversalSchedule, packed: PackedStrategy, bits: int = 32
    ) -> StoredFloats:
        """Return strategy sums whose average is the packed strategy."""
        sums = aligned_zeros(schedule.sizes.entries, dtype=TABLE_TYPES[bits])
        self._run(_Conversion(_UNPACK, sums, sums[:0], packed), schedule, Workers())
        return sums

    def strategy(self, packed: PackedStrategy, board: int, node: Node) -> Numbers:
        """Return one decision's frequencies, [action, hand], with zeros for a blocked hand."""
        layout = self._layout
        masks = layout.masks[node.player]
        live = np.flatnonzero((masks & self._deal.boards[board]["cards"]) == 0)
        stored_actions = len(node.children) - 1
        start = layout.decision_starts[self._tree.addresses[node].decision]
        start += stored_actions * layout.earlier_hands[board, node.player]
        stored = packed[start : start + stored_actions * len(live)]
        cumulative = stored.reshape(stored_actions, len(live)) / ALWAYS
        frequencies = np.zeros((len(node.children), len(masks)))
        frequencies[:, live] = np.diff(cumulative, axis=0, prepend=0, append=1)
        return frequencies

    def _run(self, conversion: _Conversion, schedule: TraversalSchedule, workers: Workers) -> None:
        def convert_chunks(chunks: Iterator[Records]) -> None:
            live_ranks = np.empty((2, self._deal.max_width), np.int64)
            for steps in chunks:
                _convert(self._layout, conversion, steps, live_ranks)

        root_step = schedule.steps[:1]
        workers.share(convert_chunks, [root_step, *schedule.branch_chunks(workers.count)])


@kernel
def _convert(
    layout: _PackedLayout, conversion: _Conversion, steps: Records, live_ranks: NDArray[np.int64]
) -> None:
    operation, sums, current, packed, current_weights = conversion
    for step in steps:
        if not step.directions & DOWN:
            continue
        board = layout.deal.boards[step.board]
        segment = layout.segments[step.segment]
        _rank_live_hands(layout, board, live_ranks)
        for decision in range(segment.first_decision, segment.end_decision):
            node = layout.decisions[decision]
            player, actions = node.player, node.actions
            if actions == 1:
                continue
            count = board.hand_count[player]
            width = board.width[player]
            start = layout.decision_starts[decision]
            start += (actions - 1) * layout.earlier_hands[step.board, player]
            for position in range(count):
                hand_index = layout.deal.hands[u64(board.first_hand[player] + position)].hand_index
                entry = step.table[player] + node.earlier_actions * width + position
                packed_entry = start + live_ranks[u64(player), hand_index]
                if operation == _ADD_CURRENT_STRATEGY:
                    weight = current_weights[u64(player), hand_index]
                    _add_current_strategy(sums, current, entry, width, actions, weight)
                elif operation == _PACK:
                    _pack_infoset(sums, entry, width, actions, packed, packed_entry, count)
                else:
                    _unpack_infoset(sums, entry, width, actions, packed, packed_entry, count)


@kernel_helper
def _rank_live_hands(layout: _PackedLayout, board: Any, ranks: NDArray[np.int64]) -> None:
    """Write how many live hands have a lower index than each hand, [player, hand index]."""
    for player in range(2):
        live = 0
        for hand_index, mask in enumerate(layout.masks[player]):
            ranks[player, hand_index] = live
            live += (mask & board.cards) == 0


@kernel_helper
def _add_current_strategy(
    sums: StoredFloats, current: StoredFloats, entry: int, width: int, actions: int, weight: float
) -> None:
    total = 0.0
    for action in range(actions):
        total += max(load_one(current, entry + action * width), 0.0)
    if total >= NEGLIGIBLE:
        scale = weight / total
        for action in range(actions):
            place = entry + action * width
            store_one(
                sums, place, load_one(sums, place) + max(load_one(current, place), 0.0) * scale
            )


@kernel_helper
def _pack_infoset(
    sums: StoredFloats,
    entry: int,
    width: int,
    actions: int,
    packed: PackedStrategy,
    packed_entry: int,
    packed_width: int,
) -> None:
    total = cumulative = 0.0
    for action in range(actions):
        total += load_one(sums, entry + action * width)
    uniform_weight = 1.0 if total < NEGLIGIBLE else 0.0
    scale = ALWAYS / (total + uniform_weight * actions)
    for action in range(actions - 1):
        cumulative += load_one(sums, entry + action * width) + uniform_weight
        packed[u64(packed_entry + action * packed_width)] = int(cumulative * scale + 0.5)


@kernel_helper
def _unpack_infoset(
    sums: StoredFloats,
    entry: int,
    width: int,
    actions: int,
    packed: PackedStrategy,
    packed_entry: int,
    packed_width: int,
) -> None:
    previous = 0.0
    for action in range(actions):
        is_stored = action < actions - 1
        cumulative = float(
            packed[u64(packed_entry + action * packed_width)] if is_stored else ALWAYS
        )
        store_one(sums, entry + action * width, cumulative - previous)
        previous = cumulative
