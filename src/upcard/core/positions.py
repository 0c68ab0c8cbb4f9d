"""The line of text that the built-in games use for a position.

A deal is its cards, in groups joined by "/", and then its actions. A game of many deals separates
them with ";", and may begin with "seed=N;", which decides the deals that are not written.
"""

import re
from collections.abc import Iterable
from typing import NamedTuple

from upcard.core.errors import IllegalActionError, InputError, quoted
from upcard.core.game import State

SEED_BITS = 63


class Deal(NamedTuple):
    """One deal of a position, as words."""

    cards: list[str]
    actions: list[str]


def read_position(position: str) -> tuple[int, list[Deal]]:
    """Return a position's seed, 0 if it has none, and its deals."""
    parts, seed = [part.split() for part in position.split(";") if part.strip()], 0
    if parts and parts[0][0].startswith("seed"):
        found = re.fullmatch(r"seed=([0-9]{1,19})", " ".join(parts.pop(0)))
        if not found or (seed := int(found[1])) >> SEED_BITS:
            raise InputError(f'position {quoted(position)} must give its seed as "seed=123;".')
    if not parts:
        raise InputError(f"position {quoted(position)} has no cards.")
    return seed, [Deal(cards.split("/"), actions) for cards, *actions in parts]


def write_position(deals: Iterable[str], seed: int) -> str:
    """Return the position of a game of many deals."""
    return "; ".join([f"seed={seed}", *deals])


def prefixes(position: str, most_deals: int) -> list[str]:
    """Return a position after each word of its last deals."""
    parts = [part.split() for part in position.split(";") if part.strip()]
    first = max(len(parts) - most_deals, int(bool(parts) and parts[0][0].startswith("seed")))
    return [
        "; ".join(map(" ".join, [*parts[:deal], parts[deal][:words]]))
        for deal in range(first, len(parts))
        for words in range(1, len(parts[deal]) + 1)
    ] or [position]


def replay(state: State, word: str, deal: int) -> None:
    """Apply one action of a position's deal, numbered from 0."""
    try:
        state.apply(word)
    except IllegalActionError as error:
        raise InputError(
            f"the position's deal {deal + 1} cannot go on with {quoted(word)}: {error}"
        ) from None
