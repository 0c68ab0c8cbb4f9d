"""How each strength ranks among all hands of two or three cards, on a board and after any card.

The card abstraction reads its features from these tables. Three-card hands are first counted by
their 455 sets of ranks, and then the few that make a flush are moved to their true strength. That
takes a tenth of the time of evaluating them all.
"""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from upcard.core.cards import DECK_SIZE, RANKS, SUITS
from upcard.jit.intrinsics import bit_count
from upcard.jit.kernels import i64, kernel, kernel_helper, u64
from upcard.poker.combos import as_hand
from upcard.poker.evaluator.incremental import Hand, add_card, strength_by_ranks, strength_of
from upcard.poker.evaluator.tables import CARD_MASK, STRONGEST
from upcard.poker.rules.streets import HOLE_CARDS, HOLE_CARDS_WITH_THIRD, RIVER_BOARD

Counts = NDArray[np.uint16]
CardArray = NDArray[np.uint8]

NO_NEXT_CARD = DECK_SIZE
"""The table's row for the board as it is."""
TOTAL = 0
"""No hand has this strength, so its column holds the denominator of the percentiles."""

_RANKS, _SUITS = len(RANKS), len(SUITS)
_FLUSH_CARDS = 5
_RANK_MASK = CARD_MASK.reshape(_RANKS, _SUITS).sum(axis=1)
_SUIT_MASK = CARD_MASK.reshape(_RANKS, _SUITS).sum(axis=0)
_CHOOSE = np.array(
    [[math.comb(n, k) for k in range(HOLE_CARDS_WITH_THIRD + 1)] for n in range(_SUITS + 1)]
)


def percentile_table(board: Sequence[int], hole_size: int) -> Counts:
    """Return [next card or `NO_NEXT_CARD`, strength]: twice the weaker hands, plus the equal ones.

    The hands that are counted have `hole_size` cards. The column `TOTAL` has twice their number.
    On the river, only the row `NO_NEXT_CARD` is filled.
    """
    table = np.empty((NO_NEXT_CARD + 1, STRONGEST + 1), np.uint16)
    has_next_card = len(board) < RIVER_BOARD
    _fill_table(as_hand(board), hole_size, has_next_card, np.empty(DECK_SIZE, np.uint8), table)
    return table


@kernel_helper
def _mask(hand: Hand) -> int:
    _, mask = hand
    return mask


@kernel
def _fill_table(
    board: Hand, hole_size: int, has_next_card: bool, free: CardArray, table: Counts
) -> None:
    for card in range(0 if has_next_card else NO_NEXT_CARD, NO_NEXT_CARD + 1):
        if card < NO_NEXT_CARD and _mask(board) & CARD_MASK[card]:
            continue
        next_board = add_card(board, card) if card < NO_NEXT_CARD else board
        row = table[card]
        for strength in range(len(row)):
            row[strength] = 0
        if hole_size == HOLE_CARDS:
            _count_pairs(next_board, free, row)
        else:
            _count_triples_by_ranks(next_board, row)
            for suit in range(_SUITS):
                _move_flushes(next_board, suit, free, row)
        weaker = 0
        for strength in range(len(row)):
            equal = row[strength]
            row[strength] = 2 * weaker + equal
            weaker += equal
        row[TOTAL] = 2 * weaker


@kernel_helper
def _append_cards(mask: int, cards: CardArray, count: int) -> int:
    """Write the cards of a mask after the first `count` of `cards`, and return the new count."""
    for card in range(DECK_SIZE):
        if mask & CARD_MASK[card]:
            cards[count] = card
            count += 1
    return count


@kernel_helper
def _count_pairs(board: Hand, free: CardArray, counts: Counts) -> None:
    for high in range(_append_cards(~_mask(board), free, i64(0))):
        with_high = add_card(board, free[high])
        for low in range(high):
            counts[strength_of(add_card(with_high, free[low]))] += 1


@kernel_helper
def _ways_to_draw(board: Hand, rank: int, count: int) -> int:
    ways: int = _CHOOSE[bit_count(~_mask(board) & _RANK_MASK[rank]), count]
    return ways


@kernel_helper
def _count_triples_by_ranks(board: Hand, counts: Counts) -> None:
    """Count all three-card hands as if none made a flush."""
    for high in range(_RANKS):
        for middle in range(high + 1):
            with_two = add_card(add_card(board, _SUITS * high), _SUITS * middle)
            for low in range(middle + 1):
                ways = _ways_to_draw(board, middle, 1 + (high == middle) + (low == middle))
                ways *= _ways_to_draw(board, high, i64(high != middle))
                ways *= _ways_to_draw(board, low, i64(low != middle))
                if ways:
                    counts[strength_by_ranks(add_card(with_two, _SUITS * low))] += ways


@kernel_helper
def _move_flushes(board: Hand, suit: int, free: CardArray, counts: Counts) -> None:
    """Move each three-card hand that makes a flush in `suit` to its true strength."""
    needed = _FLUSH_CARDS - i64(bit_count(_mask(board) & _SUIT_MASK[suit]))
    if needed > HOLE_CARDS_WITH_THIRD:
        return
    suited = _append_cards(~_mask(board) & _SUIT_MASK[suit], free, i64(0))
    every = _append_cards(~_mask(board) & ~_SUIT_MASK[suit], free, suited)
    for first in range(suited if needed >= 1 else every):
        for second in range(first + 1, suited if needed >= 2 else every):
            with_two = add_card(add_card(board, free[first]), free[second])
            for third in range(second + 1, suited if needed == 3 else every):
                hand = add_card(with_two, free[u64(third)])
                counts[strength_by_ranks(hand)] -= 1
                counts[strength_of(hand)] += 1
