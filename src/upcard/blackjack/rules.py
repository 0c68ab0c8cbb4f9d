"""The rules of a table."""

import math
from collections.abc import Iterator
from fractions import Fraction
from typing import Annotated, Any, Literal

from pydantic import field_validator

from upcard.core.errors import SettingError, quoted
from upcard.core.settings import Settings, between

RULES_VERSION = 1
"""Raised when a seed would deal or pay differently, so that an older run is not continued."""

MAX_DECKS, MAX_HANDS = 100, 8
_MAX_PAYOUT = 10


class Rules(Settings):
    """A table's rules. Each field has the name of its command-line flag."""

    decks: Annotated[int, between(1, MAX_DECKS)] = 6
    h17: bool = False
    """The dealer hits a soft 17."""
    double: Literal["any", "9-11", "10-11"] = "any"
    """The two-card hands that may double: all, or only these hard totals."""
    das: bool = True
    """A hand may double after a split."""
    split_hands: Annotated[int, between(1, MAX_HANDS)] = 4
    """The most hands that splitting can make; 1 forbids it."""
    resplit_aces: bool = False
    """Split aces get one card each either way."""
    surrender: bool = False
    """Late surrender: half the bet is lost, or all of it to a natural."""
    blackjack_pays: float = 1.5
    """What a natural wins for each unit bet. Text such as "6:5" is read too."""
    peek: bool = True
    """The dealer checks for a natural first, so that it takes the original bet only."""

    @field_validator("blackjack_pays", mode="before")
    @classmethod
    def _read_payout(cls, given: Any) -> float:
        try:
            wins, stake = map(float, [*str(given).replace("/", ":").split(":", 1), "1"][:2])
        except ValueError:
            wins = stake = math.nan
        payout = wins / stake if 0 < stake < math.inf else math.nan
        if not 0 <= payout <= _MAX_PAYOUT:
            raise SettingError(
                "blackjack_pays",
                f"must be a ratio such as 3:2 or 6:5, or a number from 0 to {_MAX_PAYOUT}, "
                f"not {quoted(str(given))}.",
            )
        return payout

    def flags(self) -> list[str]:
        """Return the command-line flags that give exactly these rules."""
        return list(self._flags())

    def _flags(self) -> Iterator[str]:
        yield from ("--decks", str(self.decks), "--h17" if self.h17 else "--s17")
        yield from ("--double", self.double, "--split-hands", str(self.split_hands))
        if self.split_hands > 1:
            yield "--das" if self.das else "--no-das"
            yield "--resplit-aces" if self.resplit_aces else "--no-resplit-aces"
        yield "--surrender" if self.surrender else "--no-surrender"
        yield from ("--blackjack-pays", self._payout_text(), "--peek" if self.peek else "--no-peek")

    def _payout_text(self) -> str:
        ratio = Fraction(self.blackjack_pays).limit_denominator(10)
        if ratio and float(ratio) == self.blackjack_pays:
            return f"{ratio.numerator}:{ratio.denominator}"
        return repr(self.blackjack_pays).removesuffix(".0")

    def _splitting_text(self) -> list[str]:
        if self.split_hands == 1:
            return ["no splitting"]
        aces = ["aces split again" if self.resplit_aces else "aces split once"]
        return [
            f"split to {self.split_hands} hands",
            *(aces if self.split_hands > 2 else []),
            f"{'' if self.das else 'no '}double after a split",
        ]

    def __str__(self) -> str:
        return ", ".join(
            [
                "1 deck" if self.decks == 1 else f"{self.decks} decks",
                f"dealer {'hits' if self.h17 else 'stands on'} soft 17",
                f"double on {'any two cards' if self.double == 'any' else self.double}",
                *self._splitting_text(),
                "late surrender" if self.surrender else "no surrender",
                f"blackjack pays {self._payout_text()}",
                "dealer peeks" if self.peek else "no peek",
            ]
        )


DEFAULT_RULES = Rules()
