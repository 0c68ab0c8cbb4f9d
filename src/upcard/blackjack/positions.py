"""Cards as a person types them, and a position: the player's hand against the dealer's cards."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from upcard.blackjack.chart_parser.labels import normalise
from upcard.blackjack.rules import Rules
from upcard.blackjack.totals import (
    ACE,
    BUST,
    CARD_NAMES,
    CARDS,
    POINTS,
    card_named,
    full_shoe,
    total_of,
)
from upcard.core.errors import InputError, quoted, require_type

_WORD = re.compile(r"[^-+/\s,;\u2660-\u2667\ufe0f]+")  # Suit symbols separate words too.
_CARD_OR_OTHER = re.compile(r"(10|[2-9TJQKA])[CDHS]?|.")
_VERSUS = re.compile(r"versus|against|vs?\.?|/", re.IGNORECASE)


class BlackjackPosition(NamedTuple):
    """The cards from which a round goes on.

    Attributes:
        player: The player's two or more cards.
        dealer: The upcard, and the hole card if it is chosen too.
    """

    player: list[int]
    dealer: list[int]


def parse_position(position: str, rules: Rules) -> BlackjackPosition:
    """Read the player's cards and the dealer's, as in "T,6/T", "A7 vs 9" or "88/T7".

    Raises:
        InputError: The position is malformed, the hand is bust, or the shoe lacks the cards.
    """
    require_type("position", position, str)
    sides = _VERSUS.split(position)
    advice = 'Write the player\'s cards, a slash and the upcard, as in "T,6/T".'
    if len(sides) != 2:
        raise InputError(f"position {quoted(position)} must have two groups of cards. {advice}")
    player, dealer = parse_cards(sides[0]), parse_dealer_cards(sides[1])
    if len(player) < 2 or len(dealer) not in (1, 2):
        raise InputError(
            f"position {quoted(position)} must give the player two cards or more, and the dealer "
            f"one or two. {advice}"
        )
    if total_of(POINTS[player].sum(), ACE in player) == BUST:
        raise InputError(f"the hand in position {quoted(position)} is bust. Take a card off.")
    if rules.charlie and len(player) >= rules.charlie:
        raise InputError(f"the hand in position {quoted(position)} is a Charlie. Take a card off.")
    shoe_without(rules, [*player, *dealer])
    return BlackjackPosition(player, dealer)


def parse_dealer_cards(text: str) -> list[int]:
    """Return the dealer's cards. A chart's heading 11 is the ace, so it is here too."""
    return [ACE] if text.strip() == "11" else parse_cards(text)


def shoe_without(rules: Rules, cards: Sequence[int]) -> NDArray[np.int64]:
    """Return how many of each card are left after `cards`, which the shoe must hold."""
    shoe = full_shoe(rules)
    if rules.is_infinite:
        return shoe
    named = np.bincount(cards, minlength=CARDS)
    for card in range(CARDS):
        if named[card] > shoe[card]:
            raise InputError(
                f"the shoe has too few cards: {named[card]} of {CARD_NAMES[card]} are named, "
                f"and it holds {shoe[card]}."
            )
    return shoe - named


def parse_cards(text: str) -> list[int]:
    """Return the cards in a text such as "T,6", "A7" or "Kh 6d". Suits are ignored."""
    cards = []
    for word in _WORD.findall(text):
        # Cards may run together, and may have suits: T6, or Th6d.
        ranks = _CARD_OR_OTHER.findall(normalise(word).upper())
        names = ranks if all(ranks) else [word]
        found = [card for card in map(card_named, names) if card is not None]
        if not found or word == "11":  # 11 could be meant as a total.
            raise InputError(
                f"{quoted(word)} in {quoted(text)} is not a card. Write each as 2 to 9, T or A, "
                "as in T,6 or A,7." + " For a total, give cards that make it." * word.isdecimal()
            )
        cards += found
    return cards
