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
from upcard.core.kernels import kernel


class _Endings(NamedTuple):
    """The hands on which the dealer stands, given one upcard."""

    drawn: NDArray[np.int64]
    """[ending, card]: how many, the upcard aside."""
    orders: NDArray[np.float64]
    total: NDArray[np.uint8]


def final_totals(shoes: NDArray[np.int64], upcard: int, rules: Rules) -> NDArray[np.float64]:
    """Return [total, shoe]: the dealer's chances, from shoes [shoe, card] without the upcard."""
    endings = _endings(rules)[upcard]
    longest = int(endings.drawn.sum(axis=1).max())
    ways = _falling_powers(np.ascontiguousarray(shoes.T), longest)
    one_order = 1 / _falling_powers(shoes.sum(axis=1), longest)
    chances = np.zeros((TOTALS, len(shoes)))
    _add_endings(endings, ways, one_order, np.empty(len(shoes)), chances)
    chances[BUST] = 1 - chances.sum(axis=0)
    return chances


def order_chances(cards: NDArray[np.int64], shoe: NDArray[np.int64]) -> NDArray[np.float64]:
    """Return the chance of drawing each hand [hand, card] from `shoe` in one given order."""
    sizes = cards.sum(axis=1)
    ways = _falling_powers(shoe, sizes.max())[cards, np.arange(CARDS)].prod(axis=1)
    chances: NDArray[np.float64] = ways / _falling_powers(shoe.sum(), sizes.max())[sizes]
    return chances


def _falling_powers(counts: NDArray[np.int64], most: int) -> NDArray[np.float64]:
    """Return [k, ...]: the number of ways to draw k of `counts` cards in order."""
    ways = np.ones((most + 1, *np.shape(counts)))
    for drawn in range(most):
        ways[drawn + 1] = ways[drawn] * np.maximum(counts - drawn, 0)
    return ways


@functools.lru_cache(maxsize=4)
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
        return _Endings(drawn, orders[ends, upcard], hands.total[ends])

    return [given(upcard) for upcard in range(CARDS)]


@kernel
def _add_endings(
    endings: _Endings,
    ways: NDArray[np.float64],
    one_order: NDArray[np.float64],
    chance: NDArray[np.float64],
    chances: NDArray[np.float64],
) -> None:
    # Shoes are the inner loops, where they fill the vector lanes.
    shoes = len(chance)
    for ending in range(len(endings.total)):
        size = 0
        for card in range(CARDS):
            size += endings.drawn[ending, card]
        orders, total = endings.orders[ending], endings.total[ending]
        for shoe in range(shoes):
            chance[shoe] = orders * one_order[size, shoe]
        for card in range(CARDS):
            drawn = endings.drawn[ending, card]
            if drawn:
                for shoe in range(shoes):
                    chance[shoe] *= ways[drawn, card, shoe]
        for shoe in range(shoes):
            chances[total, shoe] += chance[shoe]
