"""The textures by which players sort flops. Each flop has one of each group."""

from collections.abc import Sequence

from upcard.core.cards import RANKS
from upcard.poker.evaluator.tables import ACE, SUIT_COUNT

_BY_SUITS = ("monotone", "two-tone", "rainbow")
_BY_RANKS = ("trips", "paired", "unpaired")
_BY_STRAIGHTS = ("straight possible", "no straight possible")
_BY_HIGH_CARD = {"ace high": "A", "king or queen high": "Q", "jack to nine high": "9", "low": "2"}
"""Each with the lowest of its ranks."""
TEXTURES = (*_BY_SUITS[::-1], *_BY_RANKS[::-1], *_BY_STRAIGHTS, *_BY_HIGH_CARD)

_STRAIGHT_SPAN = 4


def textures_of(flop: Sequence[int]) -> tuple[str, ...]:
    """Return a flop's texture by its suits, its pairs, its straights and its highest card."""
    ranks = {card // SUIT_COUNT for card in flop}
    with_low_ace = {-1 if rank == ACE else rank for rank in ranks}
    span = min(max(each) - min(each) for each in (ranks, with_low_ace))
    has_straight = len(ranks) == len(flop) and span <= _STRAIGHT_SPAN
    return (
        _BY_SUITS[len({card % SUIT_COUNT for card in flop}) - 1],
        _BY_RANKS[len(ranks) - 1],
        _BY_STRAIGHTS[not has_straight],
        next(name for name, rank in _BY_HIGH_CARD.items() if max(ranks) >= RANKS.index(rank)),
    )
