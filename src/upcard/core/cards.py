"""Playing cards as numbers and as text. A card is `4 * rank + suit`."""

import operator
import re
from collections.abc import Iterable

from upcard.core.errors import InputError, quoted

RANKS = "23456789TJQKA"
SUITS = "cdhs"
DECK_SIZE = 52
CARD_NAMES = tuple(rank + suit for rank in RANKS for suit in SUITS)

Cards = str | Iterable[int] | Iterable[str]
"""Cards as a caller may give them: "AhKd", "Ah Kd", ["Ah", "Kd"] or [50, 45]."""

_CARD_OF_NAME = {name: card for card, name in enumerate(CARD_NAMES)}
_SUIT_SPELLINGS = ("cC♣♧", "dD♦♢", "hH♥♡", "sS♠♤")
_SUIT_OF = {sign: suit for suit, signs in enumerate(_SUIT_SPELLINGS) for sign in signs}

RANK_PATTERN = "(?:10|[2-9TJQKAtjqka])"
# A suit symbol pasted as an emoji drags a variation selector along.
CARD_PATTERN = f"{RANK_PATTERN}[{''.join(_SUIT_OF)}][\ufe0e\ufe0f]?"
_PIECE = re.compile(rf"({CARD_PATTERN})|[^\s,]{{1,2}}")


def rank_named(text: str) -> int:
    """Return the rank that a match of `RANK_PATTERN` names."""
    return RANKS.index("T" if text == "10" else text.upper())


def card_named(text: str) -> int:
    """Return the card that a match of `CARD_PATTERN` names."""
    text = text.rstrip("\ufe0e\ufe0f")
    return 4 * rank_named(text[:-1]) + _SUIT_OF[text[-1]]


def parse_cards(cards: Cards, what: str = "the hand") -> tuple[int, ...]:
    """Return distinct cards as numbers. An error calls them `what`."""
    if isinstance(cards, str):
        numbers = _read_text(cards, what)
    elif isinstance(cards, Iterable) and getattr(cards, "ndim", 1) == 1:
        numbers = [number for card in cards for number in _read_item(card, what)]
    else:
        shown = f"an array of the shape {cards.shape}" if hasattr(cards, "shape") else repr(cards)
        raise InputError(f'{what} must be text such as "AhKd" or a list of cards, not {shown}.')
    seen: set[int] = set()
    for card in numbers:
        if card in seen:
            shown = cards if isinstance(cards, str) else format_cards(numbers)
            raise InputError(f"{what} {quoted(shown)} has {CARD_NAMES[card]} twice.")
        seen.add(card)
    return tuple(numbers)


def format_cards(cards: Iterable[int]) -> str:
    """Return cards as text, such as "AhKd"."""
    return "".join([CARD_NAMES[card] for card in cards])


def _read_text(text: str, what: str) -> list[int]:
    # Logs have millions of cards in the usual spelling, which is far quicker to look up.
    try:
        return [_CARD_OF_NAME[text[at : at + 2]] for at in range(0, len(text), 2)]
    except KeyError:
        return _read_any_spelling(text, what)


def _read_any_spelling(text: str, what: str) -> list[int]:
    cards = []
    for piece in _PIECE.finditer(text):
        if not piece[1]:
            raise InputError(
                f"{what} {quoted(text)} has an unknown card {quoted(piece[0])} at character "
                f"{piece.start() + 1}. Write a rank from {RANKS} and a suit from {SUITS}, as in Ah."
            )
        cards.append(card_named(piece[1]))
    return cards


def _read_item(card: int | str, what: str) -> list[int]:
    if isinstance(card, str):
        return _read_text(card, what)
    if not hasattr(card, "__index__") or getattr(card, "ndim", 0) != 0 or not 0 <= card < DECK_SIZE:
        raise InputError(f"{what} has {card}, which is not a card. A card is from 0 to 51.")
    return [operator.index(card)]
