"""The exact probability of each final total of the dealer, for many shoes at once.

An *ending* is a set of cards that the dealer can draw and then stand on. Every order of the same
cards is equally likely. So the probability of an ending is that of one order, times the number of
orders that the dealer would draw to the end without standing earlier.

The probability of one order is a product with a *factor* for each kind of card drawn: the number
of ways to draw that many of it. The endings are sorted so that neighbours begin with the same
factors, and can share that part of the product. A bust gets the probability that is left over.
"""

import functools
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from upcard.blackjack.exact.hands import MAX_SET_SIZE, Floats, all_hands
from upcard.blackjack.rules import Rules
from upcard.blackjack.totals import BUST, CARDS, NATURAL, POINTS, count_of, dealer_draws, hard
from upcard.jit.kernels import kernel, kernel_helper, u64
from upcard.jit.simd_floats import aligned_zeros

DEALER_OUTCOMES = (*map(hard, range(17, 22)), NATURAL, BUST)
"""The dealer's final totals. A soft total is counted with the hard one."""

_BUST_OUTCOME = DEALER_OUTCOMES.index(BUST)
_BLOCK = 128
"""The inner loops run over this many shoes, which suits SIMD and stays in the cache."""
_ANY_CARD = CARDS
"""A table that is indexed by card has one more entry here, for the shoe as a whole."""
_HIGH_CARDS_FIRST = np.argsort(-POINTS)


class _DealerEndings(NamedTuple):
    """The endings for one upcard.

    Attributes:
        factor_cards: [ending, factor]: the kind of card.
        factor_counts: [ending, factor]: how many of it are drawn.
        last_factor: The index of the ending's last factor.
        shared_factors: How many leading factors it shares with the ending before it. The last
            factor of either is never counted.
        size: How many cards are drawn.
        orders: In how many orders the dealer would draw them all.
        outcome: The final total, as an index into `DEALER_OUTCOMES`.
    """

    factor_cards: NDArray[np.uint8]
    factor_counts: NDArray[np.uint8]
    last_factor: NDArray[np.uint8]
    shared_factors: NDArray[np.uint8]
    size: NDArray[np.uint8]
    orders: Floats
    outcome: NDArray[np.uint8]


class _ShoeBlock(NamedTuple):
    """Scratch space for a block of shoes.

    Attributes:
        remaining: [card, shoe]: how many of the card the shoe holds.
        ways: [k, card, shoe]: the number of ways to draw k of the card in order. At `_ANY_CARD` it
            is 1 divided by the number of ways to draw any k cards.
        products: [n, shoe]: the product of the first n factors of the current ending.
        sums: [outcome, shoe]: the probabilities of the endings so far.
    """

    remaining: Floats
    ways: Floats
    products: Floats
    sums: Floats

    @classmethod
    def with_room(cls, most_drawn: int) -> "_ShoeBlock":
        """Return the space for endings of up to so many cards. Each row begins on a cache line."""
        shapes = (CARDS + 1,), (most_drawn + 1, CARDS + 1), (CARDS,), (_BUST_OUTCOME,)
        block = cls(*(aligned_zeros(*shape, _BLOCK, dtype=np.float64) for shape in shapes))
        block.ways[0] = block.products[0] = 1
        return block


def depletion(rules: Rules) -> float:
    """Return how much the count of a card falls when one is dealt: 0 in the infinite deck."""
    return 0.0 if rules.is_infinite else 1.0


def dealer_probabilities(
    shoe: Floats, removals: NDArray[np.int64], upcard: int, rules: Rules
) -> Floats:
    """Return [removal, outcome]: the probability of each of `DEALER_OUTCOMES`.

    `shoe` has the count of each card, without the upcard. Each row of `removals` [removal, card]
    is a set of further cards that have left it, such as the player's hand.
    """
    if rules.is_infinite and len(removals) > 1:
        alike = dealer_probabilities(shoe, removals[:1], upcard, rules)
        return alike.repeat(len(removals), axis=0)
    endings = _endings_by_upcard(rules.h17)[upcard]
    scratch = _ShoeBlock.with_room(int(endings.size.max()))
    by_removal = np.empty((len(removals), len(DEALER_OUTCOMES)))
    _sum_endings(endings, np.asarray(shoe, float), depletion(rules), removals, scratch, by_removal)
    return by_removal


def ordered_draw_probabilities(cards: NDArray[np.int64], shoe: Floats, rules: Rules) -> Floats:
    """Return the probability of drawing each set of `cards` [set, card] in one given order."""
    drawn = depletion(rules) * np.arange(MAX_SET_SIZE)
    ways = np.ones((CARDS + 1, len(drawn) + 1))
    ways[:CARDS, 1:] = (shoe[:, None] - drawn).clip(min=0).cumprod(axis=1)
    ways[_ANY_CARD, 1:] = (shoe.sum() - drawn).clip(min=1).cumprod()
    probabilities = np.empty(len(cards))
    _multiply_ways(cards, ways, probabilities)
    return probabilities


@kernel
def _multiply_ways(cards: NDArray[np.int64], ways: Floats, probabilities: Floats) -> None:
    """Fill `probabilities`, given the number of `ways` [card, k] to draw k of a card in order."""
    for hand in range(len(cards)):
        product = 1.0
        size = 0
        for card in range(CARDS):
            product *= ways[card, u64(cards[hand, card])]
            size += cards[hand, card]
        probabilities[hand] = product / ways[_ANY_CARD, u64(size)]


@functools.cache
def _endings_by_upcard(h17: bool) -> list[_DealerEndings]:
    hands = all_hands()
    draws = dealer_draws(Rules(h17=h17))[hands.total]
    orders = count_orders(draws)
    outcome_of_total = np.array([_outcome_index(total) for total in range(NATURAL + 1)])
    endings = []
    for upcard in range(CARDS):
        final_hands = np.flatnonzero(~draws & (orders[:, upcard] > 0))
        drawn = hands.cards[final_hands]
        drawn[:, upcard] -= 1
        outcomes = outcome_of_total[hands.total[final_hands]]
        endings.append(_factorise(drawn, orders[final_hands, upcard], outcomes))
    return endings


def _outcome_index(total: int) -> int:
    """Return the place in `DEALER_OUTCOMES` of a total on which the dealer stands."""
    count, _ = count_of(total)
    return DEALER_OUTCOMES.index(NATURAL) if total == NATURAL else count - 17


def count_orders(draws: NDArray[np.bool_]) -> Floats:
    """Return [hand, first card]: in how many orders someone who `draws` [hand] reaches a hand."""
    hands = all_hands()
    orders = np.zeros((len(hands.cards) + 1, CARDS))  # The last row collects the busts.
    orders[hands.opening, np.arange(CARDS)[:, None]] = 1
    points = hands.cards @ POINTS
    for count in np.unique(points[draws]):
        drawing = np.flatnonzero(draws & (points == count))
        np.add.at(orders, hands.after_draw[drawing], orders[drawing, None])
    return orders[:-1]


def _factorise(
    drawn: NDArray[np.int64], orders: Floats, outcomes: NDArray[np.int64]
) -> _DealerEndings:
    """Sort the endings `drawn` [ending, card], and find the factors that neighbours share."""
    drawn = drawn[:, _HIGH_CARDS_FIRST]
    lexicographic = np.lexsort(drawn.T[::-1])
    drawn = drawn[lexicographic]

    nonzero_first = np.argsort(drawn == 0, axis=1, kind="stable")
    cards = _HIGH_CARDS_FIRST[nonzero_first]
    counts = np.take_along_axis(drawn, nonzero_first, axis=1)
    last_factor = np.count_nonzero(drawn, axis=1) - 1
    is_as_before = (cards[1:] == cards[:-1]) & (counts[1:] == counts[:-1])
    shared = np.minimum(is_as_before.argmin(axis=1), np.minimum(last_factor[1:], last_factor[:-1]))
    return _DealerEndings(
        factor_cards=np.ascontiguousarray(cards, np.uint8),
        factor_counts=np.ascontiguousarray(counts, np.uint8),
        last_factor=last_factor.astype(np.uint8),
        shared_factors=np.r_[0, shared].astype(np.uint8),
        size=drawn.sum(axis=1, dtype=np.uint8),
        orders=orders[lexicographic],
        outcome=outcomes[lexicographic].astype(np.uint8),
    )


@kernel_helper
def _count_ways(full: Floats, step: float, removals: NDArray[np.int64], block: _ShoeBlock) -> None:
    """Fill `block.ways` for the shoes that the first `_BLOCK` removals leave.

    `step` is the `depletion`.
    """
    remaining, ways = block.remaining, block.ways
    sizes = remaining[_ANY_CARD]
    for shoe in range(min(len(removals), _BLOCK)):
        sizes[shoe] = 0
        for card in range(CARDS):
            remaining[card, shoe] = full[card] - step * removals[shoe, card]
            sizes[shoe] += remaining[card, shoe]
    for drawn in range(len(ways) - 1):
        for card in range(CARDS):
            before, after = ways[drawn, card], ways[drawn + 1, card]
            counts = remaining[card]
            for shoe in range(_BLOCK):
                after[shoe] = before[shoe] * max(counts[shoe] - step * drawn, 0.0)
        before, after = ways[drawn, _ANY_CARD], ways[drawn + 1, _ANY_CARD]
        for shoe in range(_BLOCK):
            after[shoe] = before[shoe] / max(sizes[shoe] - step * drawn, 1.0)


@kernel
def _sum_endings(
    endings: _DealerEndings,
    full: Floats,
    step: float,
    removals: NDArray[np.int64],
    scratch: _ShoeBlock,
    probabilities: Floats,
) -> None:
    """Fill `probabilities` [removal, outcome]."""
    _, ways, products, sums = scratch
    for start in range(0, len(removals), _BLOCK):
        _count_ways(full, step, removals[start:], scratch)
        for ending in range(u64(len(endings.size))):
            last = u64(endings.last_factor[ending])
            for index in range(u64(endings.shared_factors[ending]), last):
                count, card = (
                    endings.factor_counts[ending, index],
                    endings.factor_cards[ending, index],
                )
                for shoe in range(u64(_BLOCK)):
                    products[index + u64(1), shoe] = products[index, shoe] * ways[count, card, shoe]
            count, card = endings.factor_counts[ending, last], endings.factor_cards[ending, last]
            orders, size, outcome = (
                endings.orders[ending],
                endings.size[ending],
                endings.outcome[ending],
            )
            for shoe in range(u64(_BLOCK)):
                term = orders * ways[size, _ANY_CARD, shoe] * products[last, shoe]
                sums[outcome, shoe] += term * ways[count, card, shoe]
        for shoe in range(min(_BLOCK, len(removals) - start)):
            stands = 0.0
            for outcome in range(_BUST_OUTCOME):
                probabilities[start + shoe, outcome] = sums[outcome, shoe]
                stands += sums[outcome, shoe]
                sums[outcome, shoe] = 0.0
            probabilities[start + shoe, _BUST_OUTCOME] = 1 - stands
