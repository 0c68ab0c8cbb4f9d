"""All that the features need to know about two players' hands on one board, whatever the ranges.

The main part is the *margin* of every matchup: the runouts that one hand wins against the other,
less those that it loses. A hand's equity against any range is then one weighted sum. Those sums are
limited by the speed of memory, so a margin has one byte. On the flop that rounds a matchup's equity
by up to 0.2%, and later it is exact.

The hands that the board allows are put in order of merit, the best first. A hand's place in that
order is its *position*.
"""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from upcard.core.cards import DECK_SIZE
from upcard.jit.kernels import kernel, kernel_helper, u64
from upcard.jit.simd_floats import WIDE, FloatArray
from upcard.poker.combos import BOARD_SIZE, all_combos, subset_numbers
from upcard.poker.solver.deals import PrivateHands
from upcard.poker.value_network.percentiles import MOMENTS, HandOutlook, hand_outlooks
from upcard.runtime.executors import Workers, even_chunks

_Indices = NDArray[np.uint32]
_Margins = NDArray[np.int8]
_Shorts = NDArray[np.int16]

_RUNOUTS_AT_ONCE = 4
_HANDS_IN_CACHE = 128
_COMPARISONS_PER_CHUNK = 500_000_000
_BYTES_PER_HAND = 100
_THIS_THREAD = Workers()


class PlayerTables(NamedTuple):
    """One player's hands on a board, by position. Rows are padded to whole wide vectors.

    Attributes:
        indices: The index of each hand among all of that player's hands.
        merit: Hands of equal merit are treated alike, so that all suits are.
        made_levels: The rank of its showdown strength now, among those of both players.
        subsets: [hand, subset]: a number for each card, pair and triple in it.
        signs: The sign of each subset when blocked hands are counted by inclusion and exclusion.
        moments: [moment, hand], as `percentiles` has them.
        margins: [opponent's hand, hand], with 0 where the two share a card.
    """

    indices: _Indices
    merit: NDArray[np.int64]
    made_levels: _Indices
    subsets: _Indices
    signs: FloatArray
    moments: FloatArray
    margins: _Margins


class BoardTables(NamedTuple):
    """Both players' tables, the margin of a sure win, and the numbers of levels and subsets."""

    players: tuple[PlayerTables, PlayerTables]
    full_margin: int
    made_levels: int
    subsets: int


class Matchups:
    """Two players' hands, for which it makes the tables of any board."""

    def __init__(self, holdings: tuple[PrivateHands, PrivateHands]) -> None:
        self.holdings = holdings
        self.hand_sizes = [hands.cards.shape[1] for hands in holdings]
        shared_sizes = range(1, min(self.hand_sizes) + 1)
        numbers = [
            np.hstack([_distinct_numbers(hands.cards, size) for size in shared_sizes])
            for hands in holdings
        ]
        distinct = np.union1d(*numbers)
        self._subset_count = len(distinct)
        self._subsets = [np.searchsorted(distinct, each).astype(np.uint32) for each in numbers]
        self._signs = [
            np.repeat(
                [(-1) ** size for size in shared_sizes],
                [math.comb(hand_size, size) for size in shared_sizes],
            ).astype(np.float32)
            for hand_size in self.hand_sizes
        ]

    def on_board(self, board: Sequence[int], workers: Workers = _THIS_THREAD) -> BoardTables:
        """Return the tables of a board of three, four or five cards."""
        board_bits = np.uint64(sum(1 << card for card in board))
        live = [np.flatnonzero((hands.masks & board_bits) == 0) for hands in self.holdings]
        outlooks = hand_outlooks(board, [self.holdings[each].cards[live[each]] for each in (0, 1)])
        orders = [np.argsort(-outlook.merit, kind="stable") for outlook in outlooks]
        indices = [each[order] for each, order in zip(live, orders, strict=True)]
        made = np.union1d(outlooks[0].made, outlooks[1].made)
        margins = self._margins(len(board), outlooks, orders, indices, workers)

        def tables_of(player: int) -> PlayerTables:
            outlook, order = outlooks[player], orders[player]
            moments = np.zeros((MOMENTS, padded(len(order))), np.float32)
            moments[:, : len(order)] = outlook.moments[:, order]
            return PlayerTables(
                indices[player].astype(np.uint32),
                outlook.merit[order],
                np.searchsorted(made, outlook.made[order]).astype(np.uint32),
                self._subsets[player][indices[player]],
                self._signs[player],
                moments,
                margins[player],
            )

        players = tables_of(0), tables_of(1)
        return BoardTables(players, self._full_margin(len(board)), len(made), self._subset_count)

    def _full_margin(self, board_size: int) -> int:
        return min(_runout_count(board_size, sum(self.hand_sizes)), np.iinfo(np.int8).max)

    def _margins(
        self,
        board_size: int,
        outlooks: Sequence[HandOutlook],
        orders: Sequence[NDArray[np.intp]],
        indices: Sequence[NDArray[np.intp]],
        workers: Workers,
    ) -> tuple[_Margins, _Margins]:
        counts = [len(order) for order in orders]
        runouts = -(-len(outlooks[0].at_river) // _RUNOUTS_AT_ONCE) * _RUNOUTS_AT_ONCE
        strengths = [np.zeros((runouts, padded(count)), np.int16) for count in counts]
        for own, outlook, order in zip(strengths, outlooks, orders, strict=True):
            own[: len(outlook.at_river), : len(order)] = outlook.at_river[:, order]
        margins = (
            np.zeros((counts[1], padded(counts[0])), np.int8),
            np.zeros((counts[0], padded(counts[1])), np.int8),
        )
        # A blocked hand has the strength 0, and so seems to lose. Hands of one size do so equally.
        allowed = [_runout_count(board_size, size) for size in self.hand_sizes]
        masks = tuple(self.holdings[each].masks[indices[each]] for each in (0, 1))
        scale = self._full_margin(board_size) / _runout_count(board_size, sum(self.hand_sizes))
        comparison = _MarginJob(tuple(strengths), masks, margins, allowed[1] - allowed[0], scale)

        def compare(chunks: Iterator[range]) -> None:
            block = np.empty((runouts, _HANDS_IN_CACHE), np.int16)
            for chunk in chunks:
                _compare(comparison, chunk.start, chunk.stop, block, np.empty_like(block[0]))

        longest = max(_COMPARISONS_PER_CHUNK // (runouts * max(counts[1], 1) * _HANDS_IN_CACHE), 1)
        workers.share(compare, even_chunks(-(-counts[0] // _HANDS_IN_CACHE), longest))
        return margins


@kernel_helper
def padded(count: int) -> int:
    """Round a number of hands up to whole wide vectors."""
    return (count + WIDE - 1) // WIDE * WIDE


def table_bytes(hand_counts: Sequence[int]) -> int:
    """Return about how much memory the tables of one board take."""
    first, second = map(padded, hand_counts)
    return 2 * first * second + _BYTES_PER_HAND * (first + second)


def _runout_count(board_size: int, dead_cards: int) -> int:
    return math.comb(DECK_SIZE - board_size - dead_cards, BOARD_SIZE - board_size)


def _distinct_numbers(hands: NDArray[np.uint8], size: int) -> NDArray[np.intp]:
    """Like `subset_numbers`, but no number is also that of a smaller subset."""
    return subset_numbers(hands, size) + sum(len(all_combos(less).cards) for less in range(size))


class _MarginJob(NamedTuple):
    strengths: tuple[_Shorts, ...]  # For each player, [runout, hand].
    masks: tuple[NDArray[np.uint64], ...]
    margins: tuple[_Margins, _Margins]
    false_losses: int
    scale: float


@kernel
def _compare(
    comparison: _MarginJob, first_block: int, end_block: int, block: _Shorts, sums: _Shorts
) -> None:
    """Fill in the margins of some blocks of player 0's hands. A block stays in the cache."""
    (own, other), (own_masks, other_masks), margins, false_losses, scale = comparison
    for start in range(first_block * _HANDS_IN_CACHE, end_block * _HANDS_IN_CACHE, _HANDS_IN_CACHE):
        count = min(_HANDS_IN_CACHE, len(own_masks) - start)
        for runout in range(len(own)):
            for hand in range(count):
                block[runout, hand] = own[runout, start + hand]
        for opponent in range(len(other_masks)):
            for hand in range(_HANDS_IN_CACHE):
                sums[hand] = false_losses
            for runout in range(0, len(own), _RUNOUTS_AT_ONCE):
                _add_showdowns(block, other, runout, opponent, sums)
            row, opposing_cards = margins[0][opponent, start:], other_masks[opponent]
            for hand, cards in enumerate(own_masks[start : start + count]):
                row[u64(hand)] = 0 if cards & opposing_cards else np.rint(sums[u64(hand)] * scale)
        for hand in range(start, start + count):
            for opponent in range(len(other_masks)):
                margins[1][u64(hand), opponent] = -margins[0][opponent, u64(hand)]


@kernel_helper
def _add_showdowns(
    block: _Shorts, other: _Shorts, runout: int, opponent: int, sums: _Shorts
) -> None:
    """Add the results of a block's hands against one hand of the opponent, on four runouts."""
    first, second, third, fourth = (
        block[runout],
        block[runout + 1],
        block[runout + 2],
        block[runout + 3],
    )
    against = (
        other[runout, opponent],
        other[runout + 1, opponent],
        other[runout + 2, opponent],
        other[runout + 3, opponent],
    )
    for hand in range(len(sums)):
        sums[hand] += (
            _sign(first[hand], against[0])
            + _sign(second[hand], against[1])
            + _sign(third[hand], against[2])
            + _sign(fourth[hand], against[3])
        )


@kernel_helper
def _sign(strength: int, other: int) -> Any:
    # Numba would widen each step to 64 bits, and a vector would then hold a quarter as many.
    difference: Any = np.int16(strength - other)
    return min(max(difference, np.int16(-1)), np.int16(1))
