"""The betting that is still to come at a leaf, as inputs of a value network.

The nuts are worth more where more chips can go in. So a network is told the stack-to-pot ratio
(SPR), and each player's least bet, greatest bet and greatest raise, on the next and last street.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from upcard.jit.simd_floats import FloatArray
from upcard.poker.solver.betting import BetSize, BetSizes

BETTING_INPUTS = 16
CORRECTION_SCALE = 0
"""The input by which a network's output is multiplied. It is 0 where nobody can bet any more."""

_MAX_SPR = 100.0
"""The networks have not seen deeper stacks, and take them for this."""
_USUAL_BET = 0.66
"""A raise that is not in pots is measured as if it answered a bet of this many pots."""


class LaterBetting(NamedTuple):
    """The pot and the effective stack in chips, and both players' sizes on each street to come."""

    pot: float
    stack: float
    streets: Sequence[tuple[BetSizes, BetSizes]]

    def inputs(self, hand_sizes: Sequence[int]) -> FloatArray:
        """Return [player, input]: the betting as each sees it, with its position and cards."""
        spr = min(self.stack / self.pot, _MAX_SPR)
        sizes = [
            [
                *self._sizes(self.streets[0][player], spr),
                *self._sizes(self.streets[-1][player], spr),
            ]
            for player in (0, 1)
        ]
        can_bet = any(each.bets for street in self.streets for each in street)
        depth = math.log1p(spr) if can_bet else 0.0
        return np.array(
            [
                [depth, own, hand_sizes[own], hand_sizes[1 - own], *sizes[own], *sizes[1 - own]]
                for own in (0, 1)
            ],
            np.float32,
        )

    def _sizes(self, sizes: BetSizes, spr: float) -> list[float]:
        bets = [self._in_pots(size, 0.0) for size in sizes.bets] or [0.0]
        raises = [self._in_pots(size, _USUAL_BET) for size in sizes.raises] or [0.0]
        return [math.log1p(min(pots, spr)) for pots in (min(bets), max(bets), max(raises))]

    def _in_pots(self, size: BetSize, faced: float) -> float:
        """Return what a size adds to a bet of `faced` pots, as a share of the pot after calling."""
        bet = faced * self.pot
        total = size.total(bet, self.pot + 2 * bet, max(self.stack - bet, 0)) / self.pot
        return max(total - faced, faced) / (1 + 2 * faced)
