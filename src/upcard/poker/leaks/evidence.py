"""Running sums with their errors, and the test by which a suspicion becomes a leak.

A log has dozens of situations, so some will look bad by chance. Holm's method allows for their
number: the chance that noise makes any leak at all is at most `FALSE_ALARM_RISK`.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

from upcard.poker.leaks.results import Figure, HabitLeak

FALSE_ALARM_RISK = 0.05
TOLERANCE = 0.15
"""How far a frequency may be from its break-even point. In Leduc an equilibrium's is 0.11 off."""
FEWEST_DECISIONS = 20
"""A situation that came less often is not tested, and so does not weaken the tests of others."""


@dataclass(slots=True)
class SampleSums:
    """The sums from which the mean of some values follows, with its standard error."""

    count: int = 0
    total: float = 0.0
    total_of_squares: float = 0.0

    @classmethod
    def from_values(cls, values: Iterable[float]) -> Self:
        """Return the sums of some values."""
        sums = cls()
        for value in values:
            sums.add(float(value))
        return sums

    def add(self, value: float) -> None:
        """Count one value."""
        self.count += 1
        self.total += value
        self.total_of_squares += value * value

    def __add__(self, other: "SampleSums") -> "SampleSums":
        return SampleSums(
            self.count + other.count,
            self.total + other.total,
            self.total_of_squares + other.total_of_squares,
        )

    @property
    def mean(self) -> float:
        """The mean of the values."""
        return self.total / self.count

    def figure(self) -> Figure:
        """Return the mean of the values, with its error."""
        return self.spread_over(self.count)

    def spread_over(self, hands: float) -> Figure:
        """Return the mean of a hand, if each value came from its own hand and the rest gave 0."""
        count = max(hands, self.count)
        squared_deviations = max(self.total_of_squares - self.total**2 / count, 0)
        error_of_total = math.sqrt(squared_deviations * count / max(count - 1, 1))
        return Figure(self.total / hands, error_of_total / hands)

    def p_value_above(self, level: float) -> float:
        """Return the chance of so high a mean if the true one is `level`, by Student's test."""
        from scipy.special import stdtr  # It is slow to import, and no worker needs it.

        found = self.figure()
        if not found.stderr:
            return float(found.mean <= level)
        return float(stdtr(self.count - 1, (level - found.mean) / found.stderr))


class Suspicion(NamedTuple):
    """A possible leak, and the chance that a bot without it would look as bad."""

    leak: HabitLeak
    p_value: float


def share_of(hits: int, count: int) -> Figure:
    """Return a share. Its error is Agresti and Coull's, which is not 0 when all cases agree."""
    padded = (hits + 2) / (count + 4)
    return Figure(hits / count, math.sqrt(padded * (1 - padded) / (count + 4)))


def p_value_of_hits(hits: int, count: int, chance: float) -> float:
    """Return the chance of at least so many hits, by the binomial distribution."""
    from scipy.special import bdtrc

    return float(bdtrc(hits - 1, count, min(max(chance, 0.0), 1.0))) if hits else 1.0


def leak_of(kind: str, line: str, position: str, losses: SampleSums, hands: float) -> HabitLeak:
    """Return a leak, from what it cost at each decision and the hands that those came from."""
    loss = losses.spread_over(hands)
    return HabitLeak(kind, line, position, loss.mean, loss.stderr, losses.count, losses.mean)


def confirmed(suspicions: Sequence[Suspicion]) -> list[HabitLeak]:
    """Return the leaks that pass Holm's test, the worst first."""
    leaks = []
    for passed, suspicion in enumerate(sorted(suspicions, key=lambda each: each.p_value)):
        if suspicion.p_value * (len(suspicions) - passed) > FALSE_ALARM_RISK:
            break
        if suspicion.leak.loss > 0:
            leaks.append(suspicion.leak)
    return sorted(leaks, key=lambda leak: -leak.loss)
