"""The arithmetic of hands, as small tables that the simulator and the exact analysis share.

A *card* is a number from 0 to 9, which is also its column in a chart: first the ranks 2 to 9, then
any ten-value, then the ace. A *total* is a number too, and is its row in a chart: hard 4 to 21 and
then soft 12 to 21. These are the *live* totals, at which a player still decides. `BUST` and
`NATURAL` come after them. What a total adds up to, such as 18 for soft 18, is its *count*.
"""

import numpy as np
from numpy.typing import NDArray

from upcard.blackjack.rules import Rules

CARD_NAMES = tuple("23456789TA")
CARDS = len(CARD_NAMES)
TEN = CARD_NAMES.index("T")
ACE = CARD_NAMES.index("A")
POINTS = np.array([2, 3, 4, 5, 6, 7, 8, 9, 10, 1])
"""What each card counts, with an ace as 1."""
ONE_DECK = np.where(np.arange(CARDS) == TEN, 16, 4)
"""How many of each card a deck holds."""
CARDS_IN_A_DECK = 52

_SOFT_ACE_BONUS = 10
_LIVE_COUNTS = [(count, False) for count in range(4, 22)]
_LIVE_COUNTS += [(count, True) for count in range(12, 22)]
_COUNTS = [*_LIVE_COUNTS, (22, False), (21, True)]

TOTAL_NAMES = tuple(f"{'soft' if is_soft else 'hard'} {count}" for count, is_soft in _LIVE_COUNTS)
LIVE_TOTALS = len(_LIVE_COUNTS)
BUST = LIVE_TOTALS
NATURAL = BUST + 1
TOTALS = NATURAL + 1

_CARD_SPELLINGS = {
    **{name: card for card, name in enumerate(CARD_NAMES)},
    **dict.fromkeys(("10", "J", "Q", "K", "TEN"), TEN),
    **dict.fromkeys(("1", "11", "ACE"), ACE),
}


def card_named(text: str) -> int | None:
    """Return the card that `text` names, or None if it names none."""
    return _CARD_SPELLINGS.get(text.strip().upper())


def value_of_card(card: int) -> int:
    """Return what a card counts, from 2 to 11, with an ace as 11."""
    return card + 2


def card_of_value(value: int) -> int:
    """Return the card that counts `value`. Both 1 and 11 are the ace."""
    return ACE if value == 1 else value - 2


def hard(count: int) -> int:
    """Return the total "hard `count`"."""
    return _LIVE_COUNTS.index((count, False))


def soft(count: int) -> int:
    """Return the total "soft `count`"."""
    return _LIVE_COUNTS.index((count, True))


def count_of(total: int) -> tuple[int, bool]:
    """Return a total's count, which is 22 for any bust, and whether it is soft."""
    return _COUNTS[total]


def total_of(points: int, has_ace: bool) -> int:
    """Return the total of two or more cards whose `POINTS` add up to `points`."""
    if points > 21:
        return BUST
    if has_ace and points + _SOFT_ACE_BONUS <= 21:
        return soft(points + _SOFT_ACE_BONUS)
    return hard(points)


def _opening_total(first: int, second: int) -> int:
    if {first, second} == {TEN, ACE}:
        return NATURAL
    return total_of(POINTS[first] + POINTS[second], ACE in (first, second))


def _total_after_draw(total: int, card: int) -> int:
    count, is_soft = count_of(total)
    points = count - _SOFT_ACE_BONUS if is_soft else count
    return total_of(points + POINTS[card], is_soft or card == ACE)


def _strength(total: int) -> int:
    """Rank a final total. A natural beats any other 21."""
    count, _ = count_of(total)
    return {BUST: 0, NATURAL: 22}.get(total, count)


def _showdown(player: int, dealer: int) -> int:
    if player == BUST:
        return -1
    return int(np.sign(_strength(player) - _strength(dealer)))


OPENING = np.array([[_opening_total(a, b) for b in range(CARDS)] for a in range(CARDS)], np.uint8)
"""[card, card]: the total of the first two cards."""

AFTER_SPLIT = np.where(OPENING == NATURAL, soft(21), OPENING).astype(np.uint8)
"""[card, card]: the total of a split hand's two cards. Here 21 is not a natural."""

PAIR_TOTALS = OPENING.diagonal().copy()
"""[card]: the total of a pair of it."""

AFTER_DRAW = np.array(
    [[_total_after_draw(total, card) for card in range(CARDS)] for total in range(LIVE_TOTALS)],
    np.uint8,
)
"""[live total, card]: the total after drawing the card."""

SHOWDOWN = np.array(
    [[_showdown(player, dealer) for dealer in range(TOTALS)] for player in range(TOTALS)], np.int8
)
"""[player's total, dealer's final total]: 1, 0 or -1 as the player wins, pushes or loses."""


def full_shoe(rules: Rules) -> NDArray[np.int64]:
    """Return how many of each card a full shoe holds. One deck stands for the infinite deck."""
    return ONE_DECK * (1 if rules.decks == "infinite" else rules.decks)


def dealer_draws(rules: Rules) -> NDArray[np.bool_]:
    """Return, for each total, whether the dealer takes another card."""
    draws = np.array([count < 17 for count, _ in _COUNTS])
    draws[soft(17)] = rules.h17
    return draws


def dealer_after_draw(rules: Rules) -> NDArray[np.uint8]:
    """Return [total, card]: the dealer's next total. A dealer who stands ignores the card."""
    totals = np.arange(TOTALS, dtype=np.uint8)[:, None].repeat(CARDS, axis=1)
    drawing_totals = np.flatnonzero(dealer_draws(rules))
    totals[drawing_totals] = AFTER_DRAW[drawing_totals]
    return totals


def may_double(rules: Rules) -> NDArray[np.bool_]:
    """Return, for each live total, whether two cards that make it may double."""
    allowed = np.zeros(LIVE_TOTALS, np.bool_)
    if rules.double == "any":
        allowed[AFTER_SPLIT] = True
    else:
        lowest, highest = map(int, rules.double.split("-"))
        allowed[hard(lowest) : hard(highest) + 1] = True
    return allowed


def max_split_hands(rules: Rules) -> NDArray[np.int64]:
    """Return, for each card, how many hands splitting a pair of it can make."""
    limits = np.full(CARDS, rules.split_hands)
    if not rules.resplit_aces:
        limits[ACE] = min(rules.split_hands, 2)
    return limits
