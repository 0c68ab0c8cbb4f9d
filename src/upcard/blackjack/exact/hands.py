"""Every set of two or more cards that is not bust, and how a draw leads from one to the next.

The exact analysis is composition-dependent: it tells T,6 from 9,7, since they leave different
cards in the shoe. The order of the cards does not matter. A *hand* is an index into this table.
"""

import functools
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from upcard.blackjack.policy import FIRST, LATER
from upcard.blackjack.totals import ACE, CARDS, OPENING, POINTS, total_of
from upcard.jit.kernels import kernel

Floats = NDArray[np.float64]

_BITS_FOR_A_CARD = 6
MAX_SET_SIZE = 2**_BITS_FOR_A_CARD - 1
"""More cards than any hand holds, even with the other cards of its splits."""
_KEY_SHIFTS = _BITS_FOR_A_CARD * np.arange(CARDS)
CARD_KEYS = 1 << _KEY_SHIFTS
"""A set of cards has one number as its key: the sum of these over its cards."""


class PlayerHands(NamedTuple):
    """The hands, from the most points to the fewest, so each comes after all that it can become.

    Attributes:
        cards: [hand, card]: how many of the card the hand holds.
        size: [hand]: how many cards it holds.
        total: [hand]: its total.
        turn: [hand]: `FIRST` if it has two cards, and otherwise `LATER`.
        after_draw: [hand, card]: the hand that it becomes. The number of hands stands for a bust.
        opening: [card, card]: the hand of these two cards.
    """

    cards: NDArray[np.int64]
    size: NDArray[np.uint8]
    total: NDArray[np.uint8]
    turn: NDArray[np.uint8]
    after_draw: NDArray[np.uint16]
    opening: NDArray[np.uint16]

    def sum_over_draws(self, values: Floats) -> Floats:
        """Return, for each hand, the sum of `values` over the hands that one card can make it."""
        sums = np.empty(len(values))
        _sum_over_draws(self.after_draw, np.append(values, 0.0), sums)
        return sums


@functools.cache
def all_hands() -> PlayerHands:
    """Return the hands. No shoe is assumed, so some hold more of a card than a small shoe has."""
    cards = _enumerate_hands()
    keys = cards @ CARD_KEYS
    by_key = np.argsort(keys)

    def hands_with(wanted_keys: NDArray[np.int64]) -> NDArray[np.uint16]:
        nearest = by_key[np.searchsorted(keys, wanted_keys, sorter=by_key) % len(cards)]
        return np.where(keys[nearest] == wanted_keys, nearest, len(cards)).astype(np.uint16)

    opening = hands_with(CARD_KEYS[:, None] + CARD_KEYS)
    codes, code_of_hand = np.unique(2 * (cards @ POINTS) + (cards[:, ACE] > 0), return_inverse=True)
    totals = [total_of(code // 2, has_ace=bool(code % 2)) for code in codes.tolist()]
    total = np.array(totals, np.uint8)[code_of_hand]
    total[opening] = OPENING
    size = cards.sum(axis=1, dtype=np.uint8)
    turn = np.where(size == 2, FIRST, LATER).astype(np.uint8)
    return PlayerHands(cards, size, total, turn, hands_with(keys[:, None] + CARD_KEYS), opening)


def cards_of_keys(keys: NDArray[np.int64]) -> NDArray[np.int64]:
    """Return [key, card]: how many of each card the sets with these keys hold."""
    cards: NDArray[np.int64] = keys[:, None] >> _KEY_SHIFTS & MAX_SET_SIZE
    return cards


def _enumerate_hands() -> NDArray[np.int64]:
    """Return [hand, card] in the order of `PlayerHands`."""
    copies = np.arange(21 + 1)[:, None]
    cards = np.zeros((1, CARDS), np.int64)
    for one_card in np.eye(CARDS, dtype=np.int64):
        cards = (cards[:, None] + copies * one_card).reshape(-1, CARDS)
        cards = cards[cards @ POINTS <= 21]
    cards = cards[cards.sum(axis=1) >= 2]
    most_points_first = np.lexsort((cards[:, ACE], -(cards @ POINTS)))
    return np.asarray(cards[most_points_first])


@kernel
def _sum_over_draws(after_draw: NDArray[np.uint16], values: Floats, sums: Floats) -> None:
    for hand in range(len(sums)):
        total = 0.0
        for card in range(CARDS):
            total += values[after_draw[hand, card]]
        sums[hand] = total
