"""The incremental evaluator: build a hand card by card inside a kernel, and look up its strength.

`tables` explains the key and the mask that a hand consists of. `upcard.poker.incremental` makes
most of these functions public. None of them checks its input.
"""

import numpy as np
from numpy.typing import NDArray

from upcard.jit.intrinsics import trailing_zeros
from upcard.jit.kernels import inline, kernel_helper, u64
from upcard.poker.evaluator.tables import (
    ALL_RANKS,
    CARD_KEY,
    CARD_MASK,
    CATEGORY,
    FLUSH,
    HIGH_KEY_MASK,
    HIGH_START,
    LOW_KEY_SHIFT,
    LOW_OFFSET,
    MASK_BITS_PER_SUIT,
    STRAIGHT,
    STRAIGHT_OUTS,
    SUIT_COUNTER_BITS,
    SUIT_COUNTERS_SHIFT,
    SUIT_KEY,
    SUITED_STRENGTH,
    UNSUITED_STRENGTH,
)

Hand = tuple[int, int]
"""Up to eight cards, as their key and their mask."""

EMPTY_HAND: Hand = (u64(0), u64(0))
"""The hand without any cards."""

FLUSH_CARDS = 5
SUIT_COUNTER_TOP_BIT = 1 << (SUIT_COUNTER_BITS - 1)

_ONE_OF_EACH_SUIT = int(SUIT_KEY.sum())


@inline
def add_card(hand: Hand, card: int) -> Hand:
    """Add one card to a hand.

    Args:
        hand: A hand of at most seven cards. Begin with `EMPTY_HAND` or `hand_of`.
        card: A card from 0 to 51 that is not in the hand.

    Returns:
        The hand with the card.

    Example:
        >>> add_card(add_card(EMPTY_HAND, 51), 47) == hand_of((47, 51))
        True
    """
    key, mask = hand
    return u64(key) + CARD_KEY[u64(card)], u64(mask) | CARD_MASK[u64(card)]


@inline
def hand_of(cards: NDArray[np.uint8]) -> Hand:
    """Make a hand from cards.

    Args:
        cards: An array or a tuple of up to eight distinct cards, each from 0 to 51.

    Returns:
        The hand, which is a pair of integers. The order of the cards does not change it.

    Example:
        >>> from upcard.poker import parse_cards
        >>> hand_of(parse_cards("AhKh")) == hand_of(parse_cards("KhAh"))
        True
    """
    hand = EMPTY_HAND
    for card in cards:
        hand = add_card(hand, card)
    return hand


@inline
def join(first: Hand, second: Hand) -> Hand:
    """Put two hands together, such as hole cards and a board.

    Args:
        first: A hand.
        second: A hand that shares no card with `first`. Together they have at most eight cards.

    Returns:
        The hand that holds the cards of both.

    Example:
        >>> join(hand_of((0, 1)), hand_of((2, 3))) == hand_of((0, 1, 2, 3))
        True
    """
    first_key, first_mask = first
    second_key, second_mask = second
    return u64(first_key) + u64(second_key), u64(first_mask) | u64(second_mask)


@inline
def overlap(first: Hand, second: Hand) -> bool:
    """Tell whether two hands share a card, in which case they cannot be joined.

    Args:
        first: A hand.
        second: Another hand.

    Returns:
        True if any card is in both.

    Example:
        >>> overlap(hand_of((0, 1)), hand_of((1, 2)))
        True
    """
    _, first_mask = first
    _, second_mask = second
    return u64(first_mask) & u64(second_mask) != 0


@kernel_helper
def _suits_with_at_least(key: int, count: int) -> int:
    """Return the top bit of the counter of each suit that has `count` cards or more."""
    # Every counter is raised by so much that it reaches its top bit at `count` cards.
    raised = u64(key) + u64((SUIT_COUNTER_TOP_BIT - count) * _ONE_OF_EACH_SUIT)
    return raised & u64(SUIT_COUNTER_TOP_BIT * _ONE_OF_EACH_SUIT)


@kernel_helper
def unsuited_strength(low_key: int, high_key: int) -> int:
    """Return the strength of a hand without a flush, by the perfect hash of its ranks."""
    strength: int = UNSUITED_STRENGTH[u64(HIGH_START[high_key] + LOW_OFFSET[low_key])]
    return strength


@kernel_helper
def strength_by_ranks(hand: Hand) -> int:
    """Return the strength that a hand would have if flushes did not count."""
    key, _ = hand
    return unsuited_strength(u64(key) >> u64(LOW_KEY_SHIFT), u64(key) & u64(HIGH_KEY_MASK))


@kernel_helper
def flush_strength(mask: int, suit: int) -> int:
    """Return the strength of a hand's flush or straight flush in one suit, or 0 if it has none."""
    ranks = (u64(mask) >> u64(MASK_BITS_PER_SUIT) * u64(suit)) & u64(ALL_RANKS)
    strength: int = SUITED_STRENGTH[ranks]
    return strength


@inline
def strength_of(hand: Hand) -> int:
    """Look up the strength of a hand's best five cards.

    Args:
        hand: A hand of at most eight cards.

    Returns:
        What `poker.evaluate` gives, from 1 to 7,462, or 0 if the hand has under five cards.

    Example:
        >>> from upcard.poker import parse_cards
        >>> strength_of(hand_of(parse_cards("AsKsQsJsTs")))
        7462
    """
    key, mask = hand
    strength = strength_by_ranks(hand)
    flush_bit = _suits_with_at_least(key, FLUSH_CARDS)
    if flush_bit:
        suit = (trailing_zeros(flush_bit) - u64(SUIT_COUNTERS_SHIFT)) // u64(SUIT_COUNTER_BITS)
        # Eight cards can hold both a flush and a full house or quads.
        strength = max(strength, flush_strength(mask, suit))
    return strength


@inline
def category_of(strength: int) -> int:
    """Look up the category of a strength.

    Args:
        strength: What `strength_of` gave, from 0 to 7,462.

    Returns:
        An index into `poker.CATEGORIES`, from 0 (high card) to 8 (straight flush).

    Example:
        >>> category_of(7462)
        8
    """
    category: int = CATEGORY[u64(strength)]
    return category


@inline
def has_flush_draw(hand: Hand) -> bool:
    """Tell whether one more card could improve a hand to a flush.

    Args:
        hand: A hand of at most eight cards.

    Returns:
        True if it holds four cards of one suit, and is weaker than a flush.

    Example:
        >>> from upcard.poker import parse_cards
        >>> has_flush_draw(hand_of(parse_cards("9h8h Th7c2h")))
        True
    """
    key, _ = hand
    has_four_of_a_suit = _suits_with_at_least(key, FLUSH_CARDS - 1) != 0
    return has_four_of_a_suit and category_of(strength_of(hand)) < FLUSH


@inline
def straight_out_ranks(hand: Hand) -> int:
    """Find the ranks that would improve a hand to a straight.

    Args:
        hand: A hand of at most eight cards.

    Returns:
        A bit for each such rank, from bit 0 for a two to bit 12 for an ace. It is 0 if the hand
        is already a straight or better.

    Example:
        >>> from upcard.poker import parse_cards
        >>> outs = straight_out_ranks(hand_of(parse_cards("9h8h Th7c2h")))
        >>> [name for rank, name in enumerate("23456789TJQKA") if outs >> rank & 1]
        ['6', 'J']
    """
    _, mask = hand
    # Laying the four suits over each other leaves the set of the ranks that are held.
    two_suits = u64(mask) | u64(mask) >> u64(2 * MASK_BITS_PER_SUIT)
    ranks = (two_suits | two_suits >> u64(MASK_BITS_PER_SUIT)) & u64(ALL_RANKS)
    outs: int = STRAIGHT_OUTS[ranks]
    return u64(outs) if category_of(strength_of(hand)) < STRAIGHT else u64(0)
