"""Cards between text and numbers, for users: whatever is given is checked."""

from upcard.core import cards as core
from upcard.core.cards import Cards


def parse_cards(cards: Cards) -> tuple[int, ...]:
    """Return distinct cards as numbers, `4 * rank + suit`."""
    return core.parse_cards(cards)


def format_cards(cards: Cards) -> str:
    """Return distinct cards as text, such as "AhKd"."""
    return core.format_cards(core.parse_cards(cards))
