"""The hands that one player can hold, once some cards are known to be elsewhere."""

import functools
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from upcard.core.errors import InputError, quoted
from upcard.poker.combos import all_combos, with_third_card
from upcard.poker.ranges import Range


class Holdings(NamedTuple):
    """Some combos of one size. Each array has an entry for each."""

    size: int
    combo: NDArray[np.intp]
    key: NDArray[np.uint64]
    mask: NDArray[np.uint64]
    weight: NDArray[np.float64]

    @classmethod
    def of(cls, hands: Range, size: int) -> "Holdings":
        """Return a range's hands. If `size` is one more than they hold, any card joins them."""
        weights = hands.weights
        if size < hands.hand_size:
            raise InputError(f"range {quoted(str(hands))} has three-card hands, not two-card ones.")
        if size > hands.hand_size:
            weights = with_third_card(weights)
        combo, every = np.flatnonzero(weights), all_combos(size)
        return cls(size, combo, every.key[combo], every.mask[combo], weights[combo] / weights.max())

    @classmethod
    @functools.cache
    def any(cls, size: int) -> "Holdings":
        """Return all combos of a size, equally likely."""
        every = all_combos(size)
        return cls(size, np.arange(len(every.key)), every.key, every.mask, np.ones(len(every.key)))

    @property
    def number(self) -> int:
        """How many there are."""
        return len(self.combo)

    def where(self, kept: NDArray[np.bool_]) -> "Holdings":
        """Return those that are `kept`."""
        return Holdings(
            self.size, self.combo[kept], self.key[kept], self.mask[kept], self.weight[kept]
        )

    def without(self, cards: np.uint64) -> "Holdings":
        """Return those that use no card of a mask."""
        return self.where(self.mask & cards == 0)

    def spread(self, values: NDArray[np.float64]) -> NDArray[np.float64]:
        """Return `values`, one for each holding, among zeros for all other combos."""
        full = np.zeros((len(all_combos(self.size).key), *values.shape[1:]))
        full[self.combo] = values
        return full
