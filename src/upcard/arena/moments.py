"""Running moments of a sample, which take a fixed amount of memory however large it grows."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class Moments(NamedTuple):
    """A count, a mean, and the sums of the deviations from it to the powers 2, 3 and 4.

    Values may have weights. `size` is then the sum of the weights.
    """

    size: float = 0.0
    mean: float = 0.0
    squares: float = 0.0
    cubes: float = 0.0
    fourths: float = 0.0

    @classmethod
    def from_values(cls, values: NDArray[np.float64]) -> "Moments":
        """Return the moments of some values."""
        mean = float(values[0] + (values - values[0]).mean())  # This is exact if all are equal.
        deviations = values - mean
        squared = deviations * deviations
        sums = squared.sum(), (squared * deviations).sum(), (squared * squared).sum()
        return cls(len(values), mean, *map(float, sums))

    def joined(self, other: "Moments") -> "Moments":
        """Return the moments of both sets of values."""
        if not other.size:
            return self
        size = self.size + other.size
        mean = self.mean + (other.mean - self.mean) * (other.size / size)
        mine, theirs = self.sums_about(mean), other.sums_about(mean)
        return Moments(size, mean, mine[0] + theirs[0], mine[1] + theirs[1], mine[2] + theirs[2])

    def weighted(self, weight: float) -> "Moments":
        """Return the moments if each value counted `weight` times as much."""
        sums = (weight * total for total in (self.squares, self.cubes, self.fourths))
        return Moments(weight * self.size, self.mean, *sums)

    def sums_about(self, centre: float) -> tuple[float, float, float]:
        """Return the sums of the deviations from `centre` to the powers 2, 3 and 4."""
        size, mean, squares, cubes, fourths = self
        shift = mean - centre
        return (
            squares + size * shift**2,
            cubes + 3 * shift * squares + size * shift**3,
            fourths + 4 * shift * cubes + 6 * shift**2 * squares + size * shift**4,
        )
