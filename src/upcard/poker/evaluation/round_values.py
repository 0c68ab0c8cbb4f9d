"""What each imaginary hand is worth, however one betting round ends."""

import numpy as np
from numpy.typing import NDArray

from upcard.poker.evaluation.imaginary_hands import ImaginaryHands
from upcard.poker.evaluation.kernels import Integers, Numbers
from upcard.poker.rules.variant import Variant

_LEAST_RUNOUTS, _MOST_RUNOUTS = 20, 1000
"""For each hand. Even with the least, a value with one card to come is exact."""


class RoundValues:
    """Seat 0's value in each hand if the round ends in a call, and nobody bets after it.

    The value is taken to be linear in the bet that is called. That is exact for the usual payoff
    and for a bounty. It holds for the whole round, as long as `keep` is told of each dropped hand.

    Args:
        game: The variant.
        hands: The hands.
        runouts: About how many runouts value all of them together.
    """

    def __init__(self, game: Variant, hands: ImaginaryHands, runouts: int) -> None:
        runouts, key = (
            min(max(runouts // len(hands), _LEAST_RUNOUTS), _MOST_RUNOUTS),
            hands.new_key(),
        )
        bets, most = hands.bets, hands.all_in_total
        self._total = max(bets)
        self._if_called = hands.called_values(self._total, runouts, key)
        if game.rules.overrides("settle") and most > self._total:
            if_all_in = hands.called_values(most, runouts, key)
            self._gains_a_chip = (if_all_in - self._if_called) / (most - self._total)
        else:
            put_in = game.stakes.stacks[0] - hands.stacks[0] + self._total - bets[0]
            pot = hands.pot + 2 * self._total - sum(bets)
            self._gains_a_chip = 2 * (self._if_called + put_in) / max(pot, 1) - 1

    def keep(self, rows: NDArray[np.intp]) -> None:
        """Keep only some of the hands."""
        self._if_called, self._gains_a_chip = self._if_called[rows], self._gains_a_chip[rows]

    def if_called(self, total: int) -> Numbers:
        """Return each hand's value once both seats have bet `total` in this round."""
        return self._if_called + self._gains_a_chip * (total - self._total)

    def mean_if_called(self, ranges: Numbers, totals: Integers) -> Numbers:
        """Return the mean of that for each total, over its own column of weights."""
        values: Numbers = self._if_called @ ranges + self._gains_a_chip @ ranges * (
            totals - self._total
        )
        return values

    def equities(self, seat: int) -> Numbers:
        """Return about what share of a further bet and its call a seat wins, in each hand."""
        gains = -self._gains_a_chip if seat else self._gains_a_chip
        return ((1 + gains) / 2).clip(0, 1)
