"""What a hand is and may become, whatever the ranges are.

A hand's *percentile* on a board is the share of all two-card hands that it beats there, with half
of those that it ties. Its *moments* are the means of powers of that, over the cards that can come.
A high power counts only the boards on which it is near the nuts, and so tells a draw from a pair.
"""

import functools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from upcard.core.cards import DECK_SIZE
from upcard.jit.kernels import i64, kernel, u64
from upcard.jit.simd_floats import LANES, FloatArray, add_to, load
from upcard.poker.combos import BOARD_SIZE, all_combos, live_combos
from upcard.poker.evaluator.tables import STRONGEST
from upcard.poker.solver.deals import BOARD, Records, Strengths
from upcard.poker.solver.strengths import hand_strengths

_POWERS = (1, 2, 4, 8, 16, 40, 100, 400)
_POWERS_NOW, _POWERS_NEXT, _POWERS_AT_RIVER = (0, 4), (1, 3, 5), (0, 1, 2, 3, 4, 6, 7)
"""The places in `_POWERS` of the moments that are kept."""
MOMENTS = len(_POWERS_NOW) + len(_POWERS_NEXT) + len(_POWERS_AT_RIVER)

_LEVELS = 2048
"""Percentiles are rounded to whole numbers, so hands that differ only by suits get equal sums."""
_POWER_TABLE = ((np.arange(_LEVELS + 1) / _LEVELS)[:, None] ** _POWERS).round(9).astype(np.float32)


class HandOutlook(NamedTuple):
    """The outlook of some hands on one board.

    Attributes:
        made: The showdown strength of each hand now.
        at_river: [runout, hand]: the same on each complete board, or 0 if the hand is blocked.
        moments: [moment, hand]: those of its percentile now, after one card, and at the river.
        merit: A whole number that orders the hands by their mean squared percentile at the river.
    """

    made: Strengths
    at_river: Strengths
    moments: FloatArray
    merit: NDArray[np.int64]


def hand_outlooks(board: Sequence[int], hands: Sequence[NDArray[np.uint8]]) -> list[HandOutlook]:
    """Return the outlook of each of some arrays of hands, [hand, card], that a board allows."""
    to_come = BOARD_SIZE - len(board)
    horizons = 0, min(to_come, 1), to_come
    by_cards = {cards: _after_cards(board, cards, hands) for cards in set(horizons)}
    outlooks = []
    for now, after_one, at_river in zip(*(by_cards[cards] for cards in horizons), strict=True):
        moments = (
            now.moments[:, _POWERS_NOW],
            after_one.moments[:, _POWERS_NEXT],
            at_river.moments[:, _POWERS_AT_RIVER],
        )
        outlooks.append(
            HandOutlook(
                now.strengths[0], at_river.strengths, np.hstack(moments).T, at_river.squares
            )
        )
    return outlooks


class _Percentiles(NamedTuple):
    strengths: Strengths  # [runout, hand]
    moments: FloatArray  # [hand, power]
    squares: NDArray[np.int64]


def _after_cards(
    board: Sequence[int], cards: int, hands: Sequence[NDArray[np.uint8]]
) -> list[_Percentiles]:
    """Return the percentiles of each array of hands, over all deals of some more cards."""
    runouts = _runouts(cards)[live_combos(cards, board)]
    levels = np.empty((len(runouts), STRONGEST + 1), np.uint16)
    _find_levels(hand_strengths(board, runouts, _two_card_hands()), levels)
    found = []
    for each in hands:
        strengths = hand_strengths(board, runouts, each)
        sums, squares = np.zeros((len(each), LANES), np.float32), np.zeros(len(each), np.int64)
        _add_up_powers(strengths, levels, _POWER_TABLE.ravel(), sums.ravel(), squares)
        sums /= math.comb(DECK_SIZE - len(board) - each.shape[1], cards)
        found.append(_Percentiles(strengths, sums, squares))
    return found


@functools.cache
def _runouts(cards: int) -> Records:
    """Return a `BOARD` record for each combo of some cards."""
    combos = all_combos(cards).cards.astype(np.uint64)
    runouts = np.zeros(len(combos), BOARD)
    runouts["cards"] = (np.uint64(1) << combos).sum(axis=1)
    return runouts


@functools.cache
def _two_card_hands() -> NDArray[np.uint8]:
    return np.array(all_combos(2).cards, np.uint8, order="C")


@kernel
def _find_levels(reference: Strengths, levels: NDArray[np.uint16]) -> None:
    """Write the percentile of each strength on each runout. That of a blocked hand is 0."""
    for runout in range(len(reference)):
        row = levels[runout]
        for strength in range(len(row)):
            row[strength] = 0
        for strength in reference[runout]:
            row[strength] += 1
        scale = (_LEVELS << 16) // (2 * (reference.shape[1] - row[0]))
        row[0] = weaker = 0
        for strength in range(1, len(row)):
            equal = i64(row[u64(strength)])
            row[u64(strength)] = (2 * weaker + equal) * scale >> 16
            weaker += equal


@kernel
def _add_up_powers(
    strengths: Strengths,
    levels: NDArray[np.uint16],
    powers: FloatArray,
    sums: FloatArray,
    squares: NDArray[np.int64],
) -> None:
    for runout in range(len(strengths)):
        for hand in range(len(squares)):
            level = i64(levels[runout, strengths[runout, hand]])
            add_to(sums, hand * LANES, load(powers, level * LANES))
            squares[hand] += level * level
