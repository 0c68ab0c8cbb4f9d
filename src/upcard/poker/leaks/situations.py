"""The situations of a betting round: the street, the player's position, and what it faces."""

import functools
import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from upcard.poker.leaks.streets import Street
from upcard.poker.leaks.turns import Turn


class SizeBand(NamedTuple):
    """Bets of about the same share of the pot.

    Attributes:
        below: It has the sizes under this share that no earlier band has.
        typical: A size in its middle.
        bet: What a bet in it is called.
        raise_: What a raise in it is called.
        amount: What a player is said to bet, as in "bets half the pot".
    """

    below: float
    typical: float
    bet: str
    raise_: str
    amount: str


SIZE_BANDS = (
    SizeBand(0.4, 0.25, "a small bet", "a small raise", "small"),
    SizeBand(0.62, 0.5, "a half-pot bet", "a half-pot raise", "half the pot"),
    SizeBand(0.87, 0.75, "a 3/4-pot bet", "a 3/4-pot raise", "3/4 of the pot"),
    SizeBand(1.25, 1.0, "a pot-sized bet", "a pot-sized raise", "the pot"),
    SizeBand(math.inf, 2.0, "an overbet", "an overbet raise", "more than the pot"),
)
ALL_IN = SizeBand(math.inf, math.inf, "an all-in", "an all-in raise", "all-in")
FIXED_LIMIT = SizeBand(math.inf, math.inf, "a bet", "a raise", "")

NOTHING, A_CHECK, THE_BIG_BLIND, A_LIMP = "nothing", "a check", "the big blind", "a limp"
_BANDS = (*SIZE_BANDS, ALL_IN, FIXED_LIMIT)
FACINGS = (
    NOTHING,
    A_CHECK,
    THE_BIG_BLIND,
    A_LIMP,
    *(band.bet for band in _BANDS),
    *(band.raise_ for band in _BANDS),
)
"""All that a player can face, in the order of a table."""

POSITIONS = ("small blind", "big blind", "out of position", "in position")
"""A player's position in the round that has the blinds, by seat, and then in any other round."""
BETTING_KINDS = ("fold", "check", "call", "raise")


class BettingSituation(NamedTuple):
    """What a player is asked in a betting round, whatever its cards.

    Attributes:
        street: The betting round.
        position: One of `POSITIONS`.
        facing: One of `FACINGS`.
    """

    street: Street
    position: str
    facing: str

    def sort_key(self) -> tuple[Street, int, int]:
        """Return its place in a table."""
        return self.street, POSITIONS.index(self.position), FACINGS.index(self.facing)

    @property
    def place(self) -> str:
        """The street and the position as the end of a sentence: "on the turn, in position"."""
        is_blind = self.position.endswith("blind")
        return f"{self.street.phrase}, {'in the ' if is_blind else ''}{self.position}"


class SituatedTurn(NamedTuple):
    """A turn in a betting round, with its situation and the bet or raise that it answers."""

    turn: Turn
    situation: BettingSituation
    faced: Turn | None


def band_of(aggression: Turn) -> SizeBand:
    """Return the size band of a bet or a raise."""
    if aggression.street.is_limit:
        return FIXED_LIMIT
    return ALL_IN if aggression.is_all_in else _band_of_size(aggression.size)


@functools.lru_cache(maxsize=4096)
def _band_of_size(size: float) -> SizeBand:
    return next(band for band in SIZE_BANDS if size < band.below)


def is_raise(aggression: Turn) -> bool:
    """Return whether there were chips to raise. A blind counts."""
    return bool(aggression.to_call or aggression.bet)


def name_of(aggression: Turn) -> str:
    """Return what the other player faces after a bet or a raise, such as "a half-pot bet"."""
    band = band_of(aggression)
    return band.raise_ if is_raise(aggression) else band.bet


def deed_of(aggression: Turn) -> str:
    """Return a bet or a raise as something that a player does, such as "bets half the pot"."""
    return f"{'raises' if is_raise(aggression) else 'bets'} {band_of(aggression).amount}".rstrip()


def plural_of(facing: str) -> str:
    """Return "half-pot bets" for "a half-pot bet"."""
    _, _, noun = facing.partition(" ")
    return f"{noun}s"


def situated(turns: Iterable[Turn]) -> Iterator[SituatedTurn]:
    """Yield the betting turns of both players in one hand, each with its situation."""
    opening: Turn | None = None
    previous: Turn | None = None
    for turn in turns:
        kind = turn.action.kind
        if kind not in BETTING_KINDS:
            continue
        if opening is None or previous is None or previous.street != turn.street:
            opening, previous = turn, None

        faced = previous if previous and previous.action.kind == "raise" else None
        if faced:
            facing = name_of(faced)
        elif turn.to_call:
            facing = THE_BIG_BLIND
        elif previous:
            facing = A_LIMP if previous.to_call else A_CHECK
        else:
            facing = NOTHING
        has_blinds = opening.to_call or opening.bet
        position = POSITIONS[turn.seat if has_blinds else 2 + (turn.seat != opening.seat)]
        yield SituatedTurn(turn, BettingSituation(turn.street, position, facing), faced)

        # In a loop, the next round may have the same street as the one that this turn closes.
        closes_the_round = previous is not None and kind in ("check", "call")
        previous = None if closes_the_round else turn
