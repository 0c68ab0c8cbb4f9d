"""Ranking a hand of any size, from one card to the whole deck, inside a kernel.

The incremental evaluator takes five to eight cards. A *score* takes any number, and is about three
times as slow. It orders hands as strengths do, with gaps between the numbers. A hand of under five
cards can make no straight or flush, and a kicker that is missing counts below any other.
"""

from upcard.core.cards import DECK_SIZE
from upcard.jit.intrinsics import bit_count
from upcard.jit.kernels import i64, inline, kernel_helper, u64
from upcard.poker.evaluator.tables import (
    ALL_RANKS,
    CARD_MASK,
    CATEGORY_SHIFT,
    FLUSH,
    FULL_HOUSE,
    HIGH_CARD,
    HIGHEST_RANKS,
    MASK_BITS_PER_SUIT,
    MIN_CARDS,
    PAIR,
    QUADS,
    RANK_COUNT,
    STRAIGHT,
    STRAIGHT_FLUSH,
    STRAIGHT_TOP,
    TRIPS,
    TWO_PAIR,
)

Multiples = tuple[int, int, int, int]
"""The rank sets of the ranks that a hand holds at least once, twice, three times and four times."""


@kernel_helper
def with_ranks(multiples: Multiples, ranks: int) -> Multiples:
    """Add one card of each rank of a rank set."""
    once, twice, three_times, four_times = multiples
    return (
        once | ranks,
        twice | once & ranks,
        three_times | twice & ranks,
        four_times | three_times & ranks,
    )


@kernel_helper
def multiples_of(cards: int) -> Multiples:
    """Return the multiples of a set of cards."""
    multiples = i64(0), i64(0), i64(0), i64(0)
    for shift in range(0, 64, MASK_BITS_PER_SUIT):
        multiples = with_ranks(multiples, i64(cards) >> shift & ALL_RANKS)
    return multiples


@kernel_helper
def _score(category: int, main_ranks: int, kickers: int) -> int:
    return category << CATEGORY_SHIFT | main_ranks << RANK_COUNT | kickers


@kernel_helper
def _highest(count: int, ranks: int) -> int:
    return i64(HIGHEST_RANKS[count, u64(ranks)])


@kernel_helper
def unsuited_score(multiples: Multiples) -> int:
    """Score a hand without its flushes."""
    once, twice, three_times, four_times = multiples
    one, two, three, five = i64(1), i64(2), i64(3), i64(5)  # A literal would compile a copy.
    if four_times:
        quads = _highest(one, four_times)
        return _score(i64(QUADS), quads, _highest(one, once & ~quads))
    trips = _highest(one, three_times)
    if trips and twice != trips:
        return _score(i64(FULL_HOUSE), trips, _highest(one, twice & ~trips))
    straight = i64(STRAIGHT_TOP[u64(once)])
    if straight:
        return _score(i64(STRAIGHT), straight, i64(0))
    if trips:
        return _score(i64(TRIPS), trips, _highest(two, once & ~trips))
    pairs = _highest(two, twice)
    if bit_count(pairs) == two:
        return _score(i64(TWO_PAIR), pairs, _highest(one, once & ~pairs))
    if pairs:
        return _score(i64(PAIR), pairs, _highest(three, once & ~pairs))
    return _score(i64(HIGH_CARD), _highest(five, once), i64(0))


@kernel_helper
def _flush_score(suited: int) -> int:
    """Score the ranks of one suit as a flush, or return 0 if there are too few."""
    if bit_count(suited) < MIN_CARDS:
        return 0
    straight = i64(STRAIGHT_TOP[u64(suited)])
    if straight:
        return _score(i64(STRAIGHT_FLUSH), straight, i64(0))
    return _score(i64(FLUSH), _highest(i64(MIN_CARDS), suited), i64(0))


@inline
def score_of(cards: int) -> int:
    """Rank the best five of any number of cards, or all of them if there are fewer.

    Args:
        cards: A set of cards, as `with_card` builds it.

    Returns:
        A number that is higher for the better hand, and equal for hands that tie.

    Example:
        >>> from upcard.poker import parse_cards
        >>> two, other_two, ace = parse_cards("2c2dAs")
        >>> score_of(with_card(with_card(0, two), other_two)) > score_of(with_card(0, ace))
        True
    """
    best = unsuited_score(multiples_of(cards))
    for shift in range(0, 64, MASK_BITS_PER_SUIT):
        best = max(best, _flush_score(i64(cards) >> shift & ALL_RANKS))
    return best


@inline
def with_card(cards: int, card: int) -> int:
    """Add a card to a set of cards, which is one whole number with a bit for each.

    Args:
        cards: The set. The empty one is 0.
        card: A card from 0 to 51, which is 4 times its rank plus its suit.

    Returns:
        The set with the card in it.

    Raises:
        ValueError: There is no such card.

    Example:
        >>> with_card(with_card(0, 51), 51) == with_card(0, 51)
        True
    """
    if not 0 <= card < DECK_SIZE:
        raise ValueError("a card is a number from 0 to 51.")
    return i64(cards) | i64(CARD_MASK[u64(card)])
