"""The arithmetic of hands, as small tables that the simulator and the exact analysis share.

A card is its column in a chart: 0 to 7 are the ranks 2 to 9, then ten-values, then the ace.
A total is its row in a chart: hard 4 to 21, then soft 12 to 21. `BUST` and `NATURAL` follow.
"""

import numpy as np
from numpy.typing import NDArray

from upcard.blackjack.rules import Rules

CARD_NAMES = tuple("23456789TA")
CARDS = len(CARD_NAMES)
TEN, ACE = 8, 9
POINTS = np.array([2, 3, 4, 5, 6, 7, 8, 9, 10, 1])
"""What each card counts, an ace as 1."""

_LIVE = [(count, False) for count in range(4, 22)] + [(count, True) for count in range(12, 22)]
TOTAL_NAMES = tuple(f"{'soft' if is_soft else 'hard'} {count}" for count, is_soft in _LIVE)
LIVE_TOTALS = len(_LIVE)
"""The totals below this one are those at which a player decides."""
BUST, NATURAL = LIVE_TOTALS, LIVE_TOTALS + 1
TOTALS = NATURAL + 1

_CARD_SPELLINGS = {name: card for card, name in enumerate(CARD_NAMES)} | {
    **dict.fromkeys(("10", "J", "Q", "K", "TEN"), TEN),
    **dict.fromkeys(("1", "11", "ACE"), ACE),
}


def card_named(text: str) -> int | None:
    """Return the card that `text` names, or None."""
    return _CARD_SPELLINGS.get(text.strip().upper())


def hard(count: int) -> int:
    """Return the total "hard `count`"."""
    return _LIVE.index((count, False))


def soft(count: int) -> int:
    """Return the total "soft `count`"."""
    return _LIVE.index((count, True))


def count_of(total: int) -> tuple[int, bool]:
    """Return what a total counts, 22 for any bust, and whether it is soft."""
    return [*_LIVE, (22, False), (21, True)][total]


def total_of(points: int, has_ace: bool) -> int:
    """Return the total of two or more cards whose `POINTS` add up to `points`."""
    if points > 21:
        return BUST
    return soft(points + 10) if has_ace and points <= 11 else hard(points)


def _opening(first: int, second: int) -> int:
    if {first, second} == {TEN, ACE}:
        return NATURAL
    return total_of(POINTS[first] + POINTS[second], ACE in (first, second))


def _showdown(player: int, dealer: int) -> int:
    if player == BUST:
        return -1
    standing = [count for count, _ in _LIVE] + [0, 22]
    return int(np.sign(standing[player] - standing[dealer]))


OPENING = np.array([[_opening(a, b) for b in range(CARDS)] for a in range(CARDS)], np.uint8)
"""[card, card]: the total of the first two cards."""

AFTER_SPLIT = np.where(OPENING == NATURAL, soft(21), OPENING).astype(np.uint8)
"""The same after a split, where 21 is no natural."""

PAIR_TOTALS = OPENING.diagonal().copy()

AFTER_DRAW = np.array(
    [
        [total_of(count - 10 * is_soft + POINTS[c], is_soft or c == ACE) for c in range(CARDS)]
        for count, is_soft in _LIVE
    ],
    np.uint8,
)
"""[live total, card]: the total after drawing the card."""

SHOWDOWN = np.array([[_showdown(p, d) for d in range(TOTALS)] for p in range(TOTALS)], np.int8)
"""[player's total, dealer's final total]: 1, 0 or -1 as the player wins, pushes or loses."""


def full_shoe(rules: Rules) -> NDArray[np.int64]:
    """Return how many of each card the shoe holds."""
    return np.where(np.arange(CARDS) == TEN, 16, 4) * rules.decks


def dealer_draws(rules: Rules) -> NDArray[np.bool_]:
    """Return, for each total, whether the dealer takes another card."""
    draws = np.array([count < 17 for count, _ in _LIVE] + [False, False])
    draws[soft(17)] = rules.h17
    return draws


def may_double(rules: Rules) -> NDArray[np.bool_]:
    """Return, for each live total, whether two cards that make it may double."""
    allowed = np.zeros(LIVE_TOTALS, np.bool_)
    if rules.double == "any":
        allowed[AFTER_SPLIT] = True
    else:
        allowed[hard(9 if rules.double == "9-11" else 10) : hard(11) + 1] = True
    return allowed


def most_hands(rules: Rules) -> NDArray[np.int64]:
    """Return, for each card, how many hands splitting its pair can make."""
    most = np.full(CARDS, rules.split_hands)
    most[ACE] = rules.split_hands if rules.resplit_aces else min(rules.split_hands, 2)
    return most
