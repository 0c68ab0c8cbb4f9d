"""The rules that vary from one blackjack table to another."""

import math
from fractions import Fraction
from typing import Annotated, Any, Literal

from pydantic import field_validator

from upcard.core.errors import SettingError, quoted, whole_number
from upcard.core.settings import Settings, between

RULES_VERSION = 1
"""Increase this when a seed would deal or pay differently, so that no older run is resumed."""

MAX_DECKS = 100
MAX_HANDS = 8
_MAX_PAYOUT = 10
NO_CHARLIE = 99
"""More cards than any hand can hold."""


class Rules(Settings):
    """A table's rules. Each field has the name of its command-line flag.

    Attributes:
        decks: The number of decks in the shoe, from 1 to 100. With "infinite", as in textbooks, a
            card that is dealt does not change the chance of the next.
        h17: Whether the dealer hits a soft 17.
        double: Which two-card hands may double: "any", or the hard totals "9-11", "10-11" or
            "9-10".
        das: Whether a hand may double after a split.
        split_hands: The most hands that splitting can make, from 1 to 8. With 1, no pair splits.
        resplit_aces: Whether aces may be split again.
        surrender: Whether late surrender is offered. It loses half the bet, or all of it if the
            dealer has a natural.
        blackjack_pays: What a natural wins for each unit bet, from 0 to 10. A ratio such as "6:5"
            is accepted too.
        peek: Whether the dealer checks for a natural before the player acts. If so, a natural
            takes only the original bet. If not, it also takes doubles and splits.
        hit_split_aces: Whether a split ace may hit. It may never double.
        early_surrender: Whether a hand may surrender before the dealer looks for a natural. That
            always loses just half the bet. It takes the place of late surrender.
        charlie: A hand that reaches this many cards without a bust wins at once, from 4 to 12. It
            still loses to a natural, and a split hand does not count. None is no such rule.

    Example:
        >>> Rules(decks=2, h17=True, blackjack_pays="6:5").blackjack_pays
        1.2
    """

    decks: int | Literal["infinite"] = 6
    h17: bool = False
    double: Literal["any", "9-11", "10-11", "9-10"] = "any"
    das: bool = True
    split_hands: Annotated[int, between(1, MAX_HANDS)] = 4
    resplit_aces: bool = False
    surrender: bool = False
    blackjack_pays: float = 1.5
    peek: bool = True
    hit_split_aces: bool = False
    early_surrender: bool = False
    charlie: Annotated[int, between(4, 12)] | None = None

    @field_validator("decks", mode="before")
    @classmethod
    def _read_decks(cls, given: Any) -> int | str:
        if isinstance(given, str) and given.lower() in ("infinite", "inf"):
            return "infinite"
        try:
            return whole_number("decks", given, 1, MAX_DECKS)
        except SettingError as error:
            raise SettingError("decks", f"{error.problem} It may also be infinite.") from None

    @field_validator("blackjack_pays", mode="before")
    @classmethod
    def _read_payout(cls, given: Any) -> float:
        payout = _parse_ratio(str(given))
        if not 0 <= payout <= _MAX_PAYOUT:
            raise SettingError(
                "blackjack_pays",
                f"must be a ratio such as 3:2 or 6:5, or a number from 0 to {_MAX_PAYOUT}, "
                f"not {quoted(str(given))}.",
            )
        return payout

    @property
    def is_infinite(self) -> bool:
        """Whether the shoe is the infinite deck."""
        return self.decks == "infinite"

    @property
    def may_surrender(self) -> bool:
        """Whether surrender is offered, early or late."""
        return self.surrender or self.early_surrender

    @property
    def charlie_size(self) -> int:
        """The number of cards that win as a Charlie. Without that rule, no hand holds so many."""
        return self.charlie or NO_CHARLIE

    def flags(self) -> list[str]:
        """Return the command-line flags that give exactly these rules."""
        flags = ["--decks", str(self.decks), "--h17" if self.h17 else "--s17"]
        flags += ["--double", self.double, "--split-hands", str(self.split_hands)]
        if self.split_hands > 1:
            flags.append("--das" if self.das else "--no-das")
            flags.append("--resplit-aces" if self.resplit_aces else "--no-resplit-aces")
        flags.append("--surrender" if self.surrender else "--no-surrender")
        flags += ["--blackjack-pays", self._payout_text()]
        flags.append("--peek" if self.peek else "--no-peek")
        if self.hit_split_aces:
            flags.append("--hit-split-aces")
        if self.early_surrender:
            flags.append("--early-surrender")
        if self.charlie:
            flags += ["--charlie", str(self.charlie)]
        return flags

    def _payout_text(self) -> str:
        ratio = Fraction(self.blackjack_pays).limit_denominator(10)
        if ratio and float(ratio) == self.blackjack_pays:
            return f"{ratio.numerator}:{ratio.denominator}"
        return repr(self.blackjack_pays).removesuffix(".0")

    def _splitting_phrases(self) -> list[str]:
        if self.split_hands == 1:
            return ["no splitting"]
        phrases = [f"split to {self.split_hands} hands"]
        if self.split_hands > 2:
            phrases.append("aces split again" if self.resplit_aces else "aces split once")
        if self.hit_split_aces:
            phrases.append("split aces may hit")
        phrases.append("double after a split" if self.das else "no double after a split")
        return phrases

    def __str__(self) -> str:
        shoe = {1: "1 deck", "infinite": "an infinite deck"}.get(self.decks, f"{self.decks} decks")
        surrender = "early" if self.early_surrender else "late" if self.surrender else "no"
        return ", ".join(
            [
                shoe,
                f"dealer {'hits' if self.h17 else 'stands on'} soft 17",
                f"double on {'any two cards' if self.double == 'any' else self.double}",
                *self._splitting_phrases(),
                f"{surrender} surrender",
                *([f"{self.charlie}-card Charlie"] if self.charlie else []),
                f"blackjack pays {self._payout_text()}",
                "dealer peeks" if self.peek else "no peek",
            ]
        )


def _parse_ratio(text: str) -> float:
    """Return the value of "3:2", "3/2" or "1.5", or NaN if the text is none of these."""
    wins, colon, stake = text.replace("/", ":").partition(":")
    try:
        numerator = float(wins)
        denominator = float(stake) if colon else 1.0
    except ValueError:
        return math.nan
    return numerator / denominator if 0 < denominator < math.inf else math.nan


DEFAULT_RULES = Rules()
