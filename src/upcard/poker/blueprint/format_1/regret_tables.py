"""The tables that `mccfr` adds to, and from which `averaging` makes a blueprint."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from upcard.jit.simd_floats import FloatArray
from upcard.poker.blueprint.format_1.layout import AuctionLayout

SHARE_SUM, SHARE_WEIGHT = range(2)
"""The last axis of `AuctionTables.shares`."""


class AuctionTables(NamedTuple):
    """What is learnt. A checkpoint stores the arrays under these names.

    Threads add to them without locks, since a lost update is only a little more noise.

    Attributes:
        regrets: The cumulative regret of each action, in the order of the layout.
        sums: The weighted sum of the strategies played, from which their average is taken.
        shares: The sums from which a blueprint's `pot_shares` come. It has their axes, and then
            one for `SHARE_SUM` and `SHARE_WEIGHT`.
    """

    regrets: FloatArray
    sums: FloatArray
    shares: NDArray[np.float64]

    @classmethod
    def from_layout(cls, layout: AuctionLayout) -> "AuctionTables":
        """Return tables of zeros."""
        shares = np.zeros((*layout.pot_shares_shape, 2))
        return cls(np.zeros(layout.size, np.float32), np.zeros(layout.size, np.float32), shares)
