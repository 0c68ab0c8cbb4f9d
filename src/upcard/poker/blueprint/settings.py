"""The settings of a blueprint's training, and how those that are left out follow from the time."""

from typing import Annotated, Any

from pydantic import Field

from upcard.core.settings import Settings, between
from upcard.poker.blueprint.state_survey import RoundSizes

PotFractions = Annotated[tuple[Annotated[float, Field(ge=0.1, le=50)], ...], Field(max_length=6)]
MOST_DEALS = 10**12
LEAST_BUCKETS, _MOST_BUCKETS = 2, 2000

_DEFAULT_MINUTES = 10.0
_DEALS_PER_CORE_MINUTE = 1_000_000
"""Usual for a variant. It is not measured, so that the abstraction is the same on any machine."""
_SIZES_BY_DEALS: tuple[tuple[int, dict[str, tuple[float, ...]]], ...] = (
    (100_000_000, {"opens": (0.5, 1, 2.5), "reraises": (1, 2), "bets": (0.25, 0.5, 1, 2)}),
    (8_000_000, {"opens": (0.5, 1, 2.5), "reraises": (1, 2), "bets": (0.33, 0.75, 1.5)}),
    (0, {"opens": (0.6, 1.5), "reraises": (1,), "bets": (0.4, 1)}),
)
"""The sizes for a training of at least so many deals."""
_RAISES = (0.8,)
_BUCKETS_AT_ONE_DEAL, _BUCKET_POWER = 0.03, 0.45
"""After 1.8 million deals of hold'em, 20 buckets beat 10, 40 and 100. The power is a guess."""
_DEALS_PER_ROLLOUT = 15
_ROLLOUTS = 20_000, 6_000_000
_CHOSEN_BUCKETS = 32, 500
"""The least is enough to tell all the hands of a game as small as Leduc apart."""


class MccfrSettings(Settings):
    """The settings for training a blueprint for any poker variant with `upcard.train`.

    Those that are None are chosen to suit the limit on the time or the deals, and the memory. With
    neither limit it trains for 10 minutes. A list of sizes has up to 6 fractions of the pot after
    calling, each from 0.1 to 50. An all-in is always added.

    Attributes:
        minutes: The limit on the whole time.
        deals: The limit on the deals. With one worker, a seed then repeats the result.
        buckets: The card buckets at each stage after the first, from 2 to 2,000.
        rollouts: How many hands the card abstraction is learnt from.
        opens: The sizes of the first raise in the first betting round.
        reraises: The sizes of the second raise there. The third is the size of the pot.
        bets: The sizes of the first bet in each later round.
        raises: The sizes of the first two raises in those rounds.
        prune: An action is pruned if its regret is below 0 by this many times the noise in its
            infoset. A lower number gives more deals a second, but learns less from each.
        explore: The chance, above 0 and up to 1, that a visit also tries the pruned actions.
        tremble: The chance, from 0 to 1, that the opponent bids at random during training.
        measure: Whether to measure the blueprint's strength as it trains, for the report. That
            takes about a tenth of the time.

    Example:
        >>> MccfrSettings(minutes=60).completed(workers=2).bets
        (0.25, 0.5, 1.0, 2.0)
    """

    minutes: Annotated[float, Field(gt=0)] | None = None
    deals: Annotated[int, between(1, MOST_DEALS)] | None = None
    buckets: Annotated[int, between(LEAST_BUCKETS, _MOST_BUCKETS)] | None = None
    rollouts: Annotated[int, between(1, 10**9)] | None = None
    opens: PotFractions | None = None
    reraises: PotFractions | None = None
    bets: PotFractions | None = None
    raises: PotFractions | None = None
    prune: Annotated[float, Field(ge=0)] = 10.0
    explore: Annotated[float, Field(gt=0, le=1)] = 0.1
    tremble: Annotated[float, Field(ge=0, le=1)] = 0.15
    measure: bool = True

    def with_a_limit(self) -> "MccfrSettings":
        """Return these settings, with the default minutes if they have no limit."""
        return self if self.minutes or self.deals else self.replace(minutes=_DEFAULT_MINUTES)

    def expected_deals(self, workers: int) -> float:
        """Return about how many deals the limits allow."""
        limited = self.with_a_limit()
        in_time = limited.minutes and limited.minutes * workers * _DEALS_PER_CORE_MINUTE
        return min(in_time or MOST_DEALS, limited.deals or MOST_DEALS)

    def expected_seconds(self, workers: int) -> float:
        """Return about how long the training will take."""
        return 60 * self.expected_deals(workers) / (workers * _DEALS_PER_CORE_MINUTE)

    def completed(self, workers: int) -> "MccfrSettings":
        """Return these settings with the abstraction filled in, for a number of cores."""
        deals = self.expected_deals(workers)
        chosen: dict[str, Any] = next(sizes for least, sizes in _SIZES_BY_DEALS if deals >= least)
        chosen = chosen | {
            "raises": _RAISES,
            "buckets": _clipped(_BUCKETS_AT_ONE_DEAL * deals**_BUCKET_POWER, _CHOSEN_BUCKETS),
            "rollouts": _clipped(deals / workers / _DEALS_PER_ROLLOUT, _ROLLOUTS),
        }
        return MccfrSettings(**chosen | self.with_a_limit().model_dump(exclude_none=True))

    def round_sizes(self) -> RoundSizes:
        """Return the sizes of completed settings, each list in rising order."""
        opens, reraises, bets, raises = (
            tuple(sorted(set(sizes or ())))
            for sizes in (self.opens, self.reraises, self.bets, self.raises)
        )
        return RoundSizes((opens, reraises, (1.0,)), (bets, raises, raises))


ABSTRACTION_SETTINGS = "buckets", "rollouts", "opens", "reraises", "bets", "raises"
"""The settings that a training cannot change when it goes on from another."""


def _clipped(number: float, bounds: tuple[int, int]) -> int:
    least, most = bounds
    return min(max(round(number), least), most)
