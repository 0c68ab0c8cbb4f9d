"""Time management: dividing a contest's clock among the decisions that need a solve.

A decision gets a share of the spare time, in proportion to its street's ratio, out of all the
decisions that are expected in the remaining hands. This follows the time manager of GTO Wizard's
entry to MIT Pokerbots 2024 (gtowizard-ai/mitpoker-2024).
"""

import math
import time
from collections.abc import Callable, Mapping
from typing import NamedTuple

from upcard.core.errors import whole_number
from upcard.core.game import CONTEST_DEALS
from upcard.poker.solver.cfr import Solver

Solve = Callable[[Solver, float], None]
"""Runs a solver until the given share of a decision's time is used up."""

_PRIOR_HANDS = 30
"""The first guess at the number of decisions counts as much as this many real hands."""
_OVERHEAD_SECONDS_PER_HAND = 0.0015
"""What the engine's messages, and decisions without a solve, take from the clock."""
_RESERVE_SECONDS = 0.5
_MAX_SHARE_OF_SPARE_TIME = 0.1
_MIN_CLOCKED_ITERATIONS, _MAX_CLOCKED_ITERATIONS = 4, 300
_MAX_FIXED_ITERATIONS = 100_000


class StreetDemand(NamedTuple):
    """What one street needs from the clock.

    Attributes:
        ratio: The time for one of its decisions, relative to other streets.
        decisions_per_hand: A first guess at how many of its decisions need a solve.
    """

    ratio: float
    decisions_per_hand: float


class TimeManager:
    """Follows one contest: the hands played, and the solves on each street.

    Args:
        demands: The demand of each street on which the bot solves, by the size of its board.
    """

    def __init__(self, demands: Mapping[int, StreetDemand]) -> None:
        self._demands = demands
        self._hands_played = 0
        self._decisions = {
            street: demand.decisions_per_hand * _PRIOR_HANDS for street, demand in demands.items()
        }

    @property
    def hands_left(self) -> int:
        """The hands that remain in the contest, including the present one."""
        return max(CONTEST_DEALS - self._hands_played, 1)

    def allot(self, clock: float, board_size: int) -> float:
        """Return the seconds, out of the `clock` left, for one more decision that needs a solve."""
        decisions = self._decisions | {board_size: self._decisions[board_size] + 1}
        spare = max(clock - _RESERVE_SECONDS - _OVERHEAD_SECONDS_PER_HAND * self.hands_left, 0.0)
        demand_so_far = sum(
            count * self._demands[street].ratio for street, count in decisions.items()
        )
        demand_to_come = demand_so_far / (self._hands_played + _PRIOR_HANDS) * self.hands_left
        share = self._demands[board_size].ratio / demand_to_come
        return spare * min(share, _MAX_SHARE_OF_SPARE_TIME)

    def count_decision(self, board_size: int) -> None:
        """Count a decision that was allotted time, once it is taken."""
        self._decisions[board_size] += 1

    def end_hand(self) -> None:
        """Count a finished hand."""
        self._hands_played += 1


def checked_iterations(iterations: int | None) -> int | None:
    """Check a bot's option `iterations`, for which None means that its clock decides."""
    if iterations is None:
        return None
    return whole_number("iterations", iterations, 1, _MAX_FIXED_ITERATIONS)


def solve_within(seconds: float, iterations: int) -> Solve:
    """Return a function that runs a solver until a share of `seconds` from now has passed.

    If `seconds` is infinite, it runs exactly `iterations` instead, so that a seed repeats the play.
    """
    started = time.perf_counter()

    def solve(solver: Solver, share: float) -> None:
        if seconds == math.inf:
            solver.iterate(iterations)
            return
        deadline = started + share * seconds
        solver.iterate(_MIN_CLOCKED_ITERATIONS)
        while time.perf_counter() < deadline and solver.iterations < _MAX_CLOCKED_ITERATIONS:
            solver.iterate()

    return solve
