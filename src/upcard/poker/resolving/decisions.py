"""The decisions that a bot re-solves in one hand, kept so that asking about one changes nothing.

A re-solved decision depends on the earlier ones, since each of them narrows the ranges. So working
a decision out is kept apart from taking it. `strategy` solves on a copy of the ranges, and keeps
the answer. Only `take`, which a bot calls from `act`, moves the ranges and the time budget on.

Answers are kept by the public state, so one solve serves every hand that the bot is asked about.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

from upcard.poker.range_policy import Hands, RangePolicy
from upcard.poker.resolving.time_management import TimeManager, solve_within
from upcard.poker.resolving.unsafe import StreetResolver
from upcard.poker.rules import View

StreetBuilder = Callable[[View, StreetResolver | None, float], StreetResolver]
"""Takes a bot's first view on a street, the resolver of an earlier street of that hand if there is
one, and the seconds for this decision. Returns the resolver of the new street."""

_MAX_ANSWERS_KEPT = 64


class SolveEffort(NamedTuple):
    """How long a bot solves for one decision.

    Attributes:
        iterations: A fixed number of iterations, or None if the clock decides.
        unclocked_iterations: The number of iterations if the clock is to decide, but there is none.
        min_seconds: With less time than this for a decision, nothing is solved.
    """

    iterations: int | None
    unclocked_iterations: int
    min_seconds: float


class _SolvedDecision(NamedTuple):
    public_view: View
    street: StreetResolver
    policy: RangePolicy


class ResolvedDecisions:
    """Works out a bot's decisions by re-solving, and follows those that it takes.

    Args:
        time_manager: Divides the bot's clock.
        effort: How long to solve.
    """

    def __init__(self, time_manager: TimeManager, effort: SolveEffort) -> None:
        self._time_manager = time_manager
        self._effort = effort
        self._last_taken: _SolvedDecision | None = None
        self._answers: dict[tuple[View, float | None], _SolvedDecision | None] = {}

    def strategy(
        self, view: View, hands: Hands, clock: float | None, new_street: StreetBuilder
    ) -> RangePolicy | None:
        """Return the solved policy of some hands, or None if the clock leaves no time to solve."""
        decision = self._decision(view, clock, new_street)
        return decision.policy.select(decision.street.solver_hands(hands)) if decision else None

    def take(self, view: View, clock: float | None) -> None:
        """Record that the bot acts on a view. It does nothing unless `strategy` was asked first."""
        if self._answers and (question := (_public(view), clock)) in self._answers:
            if clock is not None and not self._effort.iterations:
                self._time_manager.count_decision(len(view.board))
            self._last_taken = self._answers[question] or self._last_taken
            self._answers.clear()

    def end_hand(self) -> None:
        """Forget the hand's ranges and answers."""
        self._last_taken = None
        self._answers.clear()

    def _decision(
        self, view: View, clock: float | None, new_street: StreetBuilder
    ) -> _SolvedDecision | None:
        public_view = _public(view)
        if self._last_taken and self._last_taken.public_view == public_view:
            return self._last_taken
        if (public_view, clock) not in self._answers:
            if len(self._answers) == _MAX_ANSWERS_KEPT:
                oldest = next(iter(self._answers))
                del self._answers[oldest]
            self._answers[public_view, clock] = self._solve(view, clock, new_street)
        return self._answers[public_view, clock]

    def _solve(
        self, view: View, clock: float | None, new_street: StreetBuilder
    ) -> _SolvedDecision | None:
        effort = self._effort
        seconds = math.inf
        if clock is not None and not effort.iterations:
            seconds = self._time_manager.allot(clock, len(view.board))
        if seconds < effort.min_seconds:
            return None
        # The deadline is set first, since building the ranges takes some of the time.
        solve = solve_within(seconds, effort.iterations or effort.unclocked_iterations)
        street = None
        if self._last_taken and _is_later_in_hand(self._last_taken.public_view, view):
            street = self._last_taken.street.copy()
        if not street or street.board != view.board:
            street = new_street(view, street, seconds)
        return _SolvedDecision(_public(view), street, street.decide(view, solve))


def _public(view: View) -> View:
    """Return a view without what only its own seat knows."""
    return view._replace(hole=(), log=b"")


def _is_later_in_hand(earlier: View, view: View) -> bool:
    """Return whether `view` is a later moment of the hand that `earlier` showed."""
    return (
        earlier.seat == view.seat
        and earlier.board == view.board[: len(earlier.board)]
        and earlier.moves == view.moves[: len(earlier.moves)]
        and len(earlier.moves) < len(view.moves)
    )
