"""The exact chance of each final total of the dealer, for many shoes at once.

Every order of the same cards is equally likely. So the chance of ending on a set of cards is the
chance of one order, times the number of orders that the dealer would draw to their end.
"""

import functools
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from upcard.blackjack.hands import all_hands
from upcard.blackjack.rules import Rules
from upcard.blackjack.totals import BUST, CARDS, POINTS, TOTALS, dealer_draws
from upcard.core.kernels import internal, kernel, u64

_BLOCK = 128
"""So many shoes are the inner loops, where they fill the vector lanes and stay in the cache."""
_ONE_ORDER, _PRODUCT = CARDS, CARDS + 1

Numbers = NDArray[np.float64]


class _Endings(NamedTuple):
    """The hands on which the dealer stands, given one upcard."""

    drawn: NDArray[np.uint8]
    """[ending, card]: how many, the upcard aside."""
    orders: NDArray[np.float64]
    total: NDArray[np.uint8]


def final_totals(shoes: NDArray[np.int64], upcard: int, rules: Rules) -> NDArray[np.float64]:
    """Return [total, shoe]: the dealer's chances, from shoes [shoe, card] without the upcard."""
    endings = _endings(Rules(h17=rules.h17))[upcard]
    longest, blocks = int(endings.drawn.sum(axis=1).max()), -(-len(shoes) // _BLOCK)
    sums, ways = np.zeros((TOTALS, blocks, _BLOCK)), np.ones((longest + 2, CARDS + 2, _BLOCK))
    _add_endings(endings, np.ascontiguousarray(shoes, np.int64), ways, sums)
    chances = sums.reshape(TOTALS, -1)[:, : len(shoes)]
    chances[BUST] = 1 - chances.sum(axis=0)
    return chances


def order_chances(cards: NDArray[np.int64], shoe: NDArray[np.int64]) -> Numbers:
    """Return the chance of drawing each hand [hand, card] from `shoe` in one given order."""
    chances = np.empty(len(cards))
    _fill_order_chances(cards, shoe, int(shoe.sum()), chances)
    return chances


@kernel
def _fill_order_chances(
    cards: NDArray[np.int64], shoe: NDArray[np.int64], size: int, chances: Numbers
) -> None:
    for hand in range(len(cards)):
        ways, of_any, left = 1.0, 1.0, size
        for card in range(CARDS):
            for drawn in range(cards[hand, card]):
                ways, of_any, left = (
                    ways * max(shoe[card] - drawn, 0),
                    of_any * max(left, 1),
                    left - 1,
                )
        chances[hand] = ways / of_any


@functools.cache
def _endings(rules: Rules) -> list[_Endings]:
    hands = all_hands()
    draws = dealer_draws(rules)[hands.total]
    orders = np.zeros((len(hands.cards) + 1, CARDS))
    orders[hands.opening, np.arange(CARDS)[:, None]] = 1
    points = hands.cards @ POINTS
    for count in np.unique(points[draws]):
        drawing = np.flatnonzero(draws & (points == count))
        np.add.at(orders, hands.after_draw[drawing], orders[drawing, None])

    def given(upcard: int) -> _Endings:
        ends = np.flatnonzero(~draws & (orders[:-1, upcard] > 0))
        drawn = hands.cards[ends] - (np.arange(CARDS) == upcard)
        return _Endings(drawn.astype(np.uint8), orders[ends, upcard], hands.total[ends])

    return [given(upcard) for upcard in range(CARDS)]


@internal
def _count_ways(shoes: NDArray[np.int64], ways: Numbers) -> None:
    """Fill [k, card]: the ways to draw k of it in order. `_ONE_ORDER` has 1 over those of any."""
    held, size = ways[-1], ways[0, _PRODUCT]
    for shoe in range(min(len(shoes), _BLOCK)):
        size[shoe] = 0
        for card in range(CARDS):
            held[card, shoe] = shoes[shoe, card]
            size[shoe] += shoes[shoe, card]
    for drawn in range(len(ways) - 2):
        for card in range(CARDS):
            before, after, counts = ways[drawn, card], ways[drawn + 1, card], held[card]
            for shoe in range(_BLOCK):
                after[shoe] = before[shoe] * max(counts[shoe] - drawn, 0.0)
        before, after = ways[drawn, _ONE_ORDER], ways[drawn + 1, _ONE_ORDER]
        for shoe in range(_BLOCK):
            after[shoe] = before[shoe] / max(size[shoe] - drawn, 1.0)


@kernel
def _add_endings(
    endings: _Endings, shoes: NDArray[np.int64], ways: Numbers, chances: Numbers
) -> None:
    chance = ways[0, _PRODUCT]
    for block in range(chances.shape[1]):
        _count_ways(shoes[block * _BLOCK :], ways)
        for ending in range(len(endings.total)):
            drawn, size = endings.drawn[ending], u64(0)
            for card in range(CARDS):
                size += drawn[card]
            orders, one_order = endings.orders[ending], ways[size, _ONE_ORDER]
            for shoe in range(_BLOCK):
                chance[shoe] = orders * one_order[shoe]
            for card in range(CARDS):
                if drawn[card]:
                    factor = ways[drawn[card], card]
                    for shoe in range(_BLOCK):
                        chance[shoe] *= factor[shoe]
            sums = chances[endings.total[ending], block]
            for shoe in range(_BLOCK):
                sums[shoe] += chance[shoe]
