"""Card removal in double precision, for turning counterfactual values into chips a hand."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from upcard.poker.combos import all_combos, subset_numbers
from upcard.poker.solver.engine import Numbers

# Less than this share of a range is what rounding leaves of nothing.
_ROUNDING = 1e-12


class Removal:
    """Two lists of hands, [hand, card]."""

    def __init__(self, own: NDArray[Any], other: NDArray[Any]) -> None:
        sizes = range(1, min(own.shape[1], other.shape[1]) + 1)
        self._subsets = [
            (size, subset_numbers(own, size), subset_numbers(other, size)) for size in sizes
        ]
        self._count = len(own)

    def faced(self, reach: Numbers) -> Numbers:
        """Return for each own hand the `reach` of the other's that share no card with it."""
        faced = np.full(self._count, total := reach.sum())
        for size, own, other in self._subsets:
            weights = np.repeat(reach, other.shape[1])
            holding = np.bincount(other.ravel(), weights, len(all_combos(size).cards))
            faced += (-1) ** size * holding[own].sum(axis=1)
        return np.where(faced > _ROUNDING * total, faced, 0.0)
