"""A bot's own account of a contest: dividing its clock, and knowing when it is won."""

import math
import time
from collections.abc import Callable, Mapping
from typing import NamedTuple

from upcard.core.game import CONTEST_DEALS
from upcard.poker.rules import View
from upcard.poker.solver.engine import Solver

_GUESS_HANDS = 30
# What instant play, and an engine's messages, take of the clock.
_SECONDS_A_HAND, _SPARE_SECONDS = 0.0015, 0.5
_MOST_OF_THE_REST = 0.1
_FEWEST_ITERATIONS, _MOST_ITERATIONS = 4, 300


class Demand(NamedTuple):
    """What a street asks of the clock."""

    ratio: float
    """Of one decision's time to another street's."""
    decisions: float
    """A first guess at how many a hand need thought."""


class Contest:
    """Learns how often each street calls for thought, and spreads the clock by that."""

    def __init__(self, demands: Mapping[int, Demand]) -> None:
        """`demands` are by the size of the board."""
        self._hands, self._won, self._demands = 0, 0.0, demands
        self._decisions = {
            street: each.decisions * _GUESS_HANDS for street, each in demands.items()
        }

    @property
    def hands_left(self) -> int:
        """This one included."""
        return max(CONTEST_DEALS - self._hands, 1)

    def allot(self, clock: float, street: int) -> float:
        """Count a decision that needs thought, and return its seconds."""
        self._decisions[street] += 1
        spare = max(clock - _SPARE_SECONDS - _SECONDS_A_HAND * self.hands_left, 0.0)
        so_far = sum(count * self._demands[each].ratio for each, count in self._decisions.items())
        to_come = so_far / (self._hands + _GUESS_HANDS) * self.hands_left
        return spare * min(self._demands[street].ratio / to_come, _MOST_OF_THE_REST)

    def is_won(self, view: View) -> bool:
        """Return whether folding this hand and all the rest would still leave it ahead."""
        put_in = (view.pot + view.their_stack - view.stack) / 2
        rounds, odd_hand = divmod(self.hands_left - 1, 2)
        blinds = rounds * sum(view.blinds) + odd_hand * view.blinds[1 - view.seat]
        return self._hands < CONTEST_DEALS and self._won > put_in + blinds

    def end_hand(self, payoff: float) -> None:
        """Count a hand."""
        self._hands += 1
        self._won += payoff


def thinking(seconds: float, iterations: int) -> Callable[[Solver], None]:
    """Return work for a solver that ends so long from now, or if that is infinite, has a budget."""
    deadline = time.perf_counter() + seconds

    def think(solver: Solver) -> None:
        solver.iterate(iterations if seconds == math.inf else _FEWEST_ITERATIONS)
        while time.perf_counter() < deadline < math.inf and solver.iterations < _MOST_ITERATIONS:
            solver.iterate()

    return think
