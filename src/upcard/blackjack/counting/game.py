"""How a shoe is dealt, and how the player turns what was seen into the count that decides.

That *count* is a whole number. By default it is the true count: the running count divided by the
decks that are still unseen. An unbalanced system's running count drifts as the shoe is dealt, so
the drift is taken off first. A true count of 0 thus means a neutral shoe under every system.
"""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, model_validator

from upcard.blackjack.counting.systems import CountingSystem, SystemLike, counting_system
from upcard.blackjack.exact.hands import Floats
from upcard.blackjack.rules import Rules
from upcard.blackjack.totals import CARDS_IN_A_DECK, full_shoe
from upcard.core.errors import SettingError, require_type
from upcard.core.settings import Settings, between
from upcard.jit.intrinsics import scalar
from upcard.jit.kernels import i64, kernel, kernel_helper, u64

MAX_PLAYERS = 7
MAX_COUNT = 120
"""A count beyond this, on either side, is taken to be this."""
COUNTS = np.arange(-MAX_COUNT, MAX_COUNT + 1)
"""Every count. A *count row* is an index into this."""

_CARDS_KEPT_FOR_A_HAND = 4
_ESTIMATE_STEPS = {"exact": 1, "quarter": 13, "half": 26, "whole": 52}  # In cards.

# Before it is rounded, a count is a fixed-point number, since that is quicker than a float.
_FRACTION_BITS = 40
_ONE = 1 << _FRACTION_BITS
_ROUNDING_ERROR = _ONE >> 20
"""It is added to every count, so that one which is exactly whole is not rounded down."""

Integers = NDArray[np.int64]


class ShoeSettings(Settings):
    """How a shoe is dealt and counted. Each field has the name of its command-line flag.

    Attributes:
        penetration: The share of the shoe in front of the cut card. The shoe is shuffled after the
            round in which that many cards are out.
        players: The players at the table, from 1 to 7. The counter acts last, and the others play
            by the chart with their cards face up.
        rounding: How the count is made whole: "floor", "truncate" (towards 0) or "nearest".
        deck_estimate: The decks left are taken as "exact", or to the nearest "quarter", "half" or
            "whole" deck.
        running_count: Decide by the running count instead of the true count, as KO's players do.
        initial_count: Where that running count starts. By default, a shoe then ends on the count
            of one deck, so that KO starts from 4 - 4 x decks.

    Example:
        >>> ShoeSettings(penetration=0.8, deck_estimate="half").rounding
        'floor'
    """

    penetration: Annotated[float, Field(gt=0, lt=1)] = 0.75
    players: Annotated[int, between(1, MAX_PLAYERS)] = 1
    rounding: Literal["floor", "truncate", "nearest"] = "floor"
    deck_estimate: Literal["exact", "quarter", "half", "whole"] = "exact"
    running_count: bool = False
    initial_count: Annotated[int, between(-MAX_COUNT, MAX_COUNT)] | None = None

    @model_validator(mode="after")
    def _check_the_kind_of_count(self) -> "ShoeSettings":
        if self.initial_count is not None and not self.running_count:
            raise SettingError("initial_count", "is only for play by the running count.")
        if self.deck_estimate != "exact" and self.running_count:
            raise SettingError("deck_estimate", "has no use in play by the running count.")
        return self

    @property
    def count_name(self) -> str:
        """What the count that decides is called."""
        return "running count" if self.running_count else "true count"

    def __str__(self) -> str:
        players = "one player" if self.players == 1 else f"{self.players} players"
        rounded = {"floor": "floored", "truncate": "truncated", "nearest": "rounded"}[self.rounding]
        text = f"{self.penetration:.1%} dealt, {players}, {self.count_name} {rounded}"
        if self.deck_estimate != "exact":
            text += f", from the nearest {self.deck_estimate} deck"
        return text


DEFAULT_SHOE = ShoeSettings()


@dataclass(frozen=True)
class CountedGame:
    """A table's rules, its shoe and a counting system, which have been checked to fit together."""

    system: CountingSystem
    rules: Rules
    shoe: ShoeSettings

    @classmethod
    def checked(cls, system: SystemLike, rules: Rules, shoe: ShoeSettings) -> "CountedGame":
        """Return the game that a user described, or raise an error that names the fault."""
        require_finite_shoe(rules)
        require_type("shoe", shoe, ShoeSettings)
        game = cls(counting_system(system), rules, shoe)
        kept = _CARDS_KEPT_FOR_A_HAND * (shoe.players + 1)
        if game.size - game.cut < kept:
            most = (game.size - kept) * 100 // game.size / 100
            raise SettingError(
                "penetration",
                f"leaves {game.size - game.cut} cards behind the cut card, so the shoe would often "
                f"run out in mid-round. With {shoe.players + 1} hands on the table, use at most "
                f"{most}.",
            )
        last_count = game.initial_count + game.system.imbalance * game.decks
        if max(abs(game.initial_count), abs(last_count)) > MAX_COUNT and shoe.running_count:
            raise SettingError(
                "running_count",
                f"would go from {game.initial_count} to {last_count:g} over this shoe, and counts "
                f"end at ±{MAX_COUNT}. Use the true count.",
            )
        return game

    @property
    def count_label(self) -> str:
        """What decides, as in "true count of hi-lo". Indices hold only for the same."""
        return f"{self.shoe.count_name} of {self.system.name.replace(',', ' ')}"

    @property
    def size(self) -> int:
        """The cards in the shoe."""
        return int(full_shoe(self.rules).sum())

    @property
    def decks(self) -> int:
        """The decks in the shoe."""
        return self.size // CARDS_IN_A_DECK

    @property
    def cut(self) -> int:
        """The cards in front of the cut card."""
        return max(1, round(self.shoe.penetration * self.size))

    @property
    def initial_count(self) -> int:
        """The running count at the top of a shoe."""
        if self.shoe.initial_count is not None:
            return self.shoe.initial_count
        return round(self.system.imbalance * (1 - self.decks)) if self.shoe.running_count else 0

    @property
    def negative_shift(self) -> int:
        """The last argument of `count_row`: what is added to a negative count to truncate it."""
        return _ONE - 2 * _ROUNDING_ERROR if self.shoe.rounding == "truncate" else 0

    def decks_left(self, seen: Any) -> Floats:
        """Return the player's estimate of the unseen decks, after so many cards are `seen`."""
        step = _ESTIMATE_STEPS[self.shoe.deck_estimate]
        steps_left = np.maximum(np.floor((self.size - seen) / step + 0.5), 1)
        return np.asarray(steps_left * step / CARDS_IN_A_DECK)

    def count_line(self, seen: Integers) -> tuple[Integers, Integers]:
        """Return the slope and the intercept for `count_row`, after so many cards are `seen`."""
        divisor = np.ones(len(seen)) if self.shoe.running_count else self.decks_left(seen)
        drift = 0 if self.shoe.running_count else self.system.imbalance * (self.decks - divisor)
        intercept = (self.initial_count - drift) / divisor + (self.shoe.rounding == "nearest") / 2
        slope, intercept = np.rint(_ONE * np.array([0.5 / divisor, intercept])).astype(np.int64)
        return slope, intercept + _ROUNDING_ERROR

    def count_rows(self, half_points: Integers, seen: Integers) -> Integers:
        """Return `count_row` for `half_points` [depth, n], with so many cards `seen` [depth]."""
        rows = np.empty_like(half_points)
        _fill_count_rows(half_points, *self.count_line(seen), self.negative_shift, rows)
        return rows

    def to_json(self) -> dict[str, Any]:
        """Return the keys by which a result describes its game."""
        settings = {"rules": self.rules.model_dump(), "shoe": self.shoe.model_dump()}
        return self.system.to_json() | settings


def require_finite_shoe(rules: Rules) -> None:
    """Refuse the infinite deck, and anything that is not `Rules`."""
    require_type("rules", rules, Rules)
    if rules.is_infinite:
        raise SettingError("decks", "must be a number here: an infinite deck cannot be counted.")


@kernel_helper
def count_row(half_points: int, slope: int, intercept: int, negative_shift: int) -> int:
    """Return the row in `COUNTS`, given twice the sum of the tags seen."""
    # Every decision waits for this. `scalar` keeps the two branches, which are always predicted.
    count = half_points * slope + intercept
    if negative_shift:
        count = i64(scalar(u64(count + (count < 0) * negative_shift)))
    row = u64((count >> _FRACTION_BITS) + MAX_COUNT)
    if row > u64(2 * MAX_COUNT):
        return scalar(u64(0 if count < 0 else 2 * MAX_COUNT))
    return row


@kernel
def _fill_count_rows(
    half_points: Integers, slopes: Integers, intercepts: Integers, shift: int, rows: Integers
) -> None:
    for depth in range(len(rows)):
        for n in range(rows.shape[1]):
            rows[depth, n] = count_row(
                half_points[depth, n], slopes[depth], intercepts[depth], shift
            )
