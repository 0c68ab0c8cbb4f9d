"""When a solve stops, and when it pauses to measure its exploitability."""

import math
from collections.abc import Sequence
from typing import Annotated, Literal, NamedTuple

from pydantic import Field

from upcard.core.progress import Progress
from upcard.core.settings import Settings, between
from upcard.learn.cfr.regrets import DEFAULT_VARIANT
from upcard.learn.cfr.settings import VariantName

DEFAULT_TARGET = 0.5
ITERATIONS_WITH_A_NETWORK = 150
"""More do not help: by then the network's own error is far larger than the solver's."""

_MAX_ITERATIONS = 1_000_000
_MAX_ITERATIONS_FOR_A_TARGET = 100_000

_FIRST_CHECK = 16
# Each check comes after between these multiples of the iterations of the one before.
_SHORTEST_GAP, _LONGEST_GAP = 1.04, 2.0
# Exploitability seldom falls faster than this power of the iterations.
_FASTEST_CONVERGENCE = 1.7

_PROGRESS_STEPS = 1000
_FIRST_GUESS_OF_ITERATIONS = 128
_ALMOST_DONE = 0.99


class ExploitabilityCheck(NamedTuple):
    """One measurement during a solve.

    Attributes:
        iterations: The iterations so far.
        exploitability: That of the average strategies, in % of the pot.
        seconds: The time so far.
    """

    iterations: int
    exploitability: float
    seconds: float


class SolveSettings(Settings):
    """The limits, the CFR variant and the precision of a solve, as `solve` describes them."""

    target: Annotated[float, Field(gt=0)] | None = None
    iterations: Annotated[int, between(1, _MAX_ITERATIONS)] | None = None
    seconds: Annotated[float, Field(gt=0)] | None = None
    variant: VariantName = DEFAULT_VARIANT
    lookahead: bool = False  # A run that began without it goes on without it.
    bits: Literal[16, 32] = 32

    @property
    def max_iterations(self) -> int:
        """There is always a limit, since single precision may never reach a very low target."""
        if self.iterations:
            return self.iterations
        return _MAX_ITERATIONS if self.seconds else _MAX_ITERATIONS_FOR_A_TARGET

    def budget_used(self, iterations: int, seconds: float) -> float:
        """Return the share of the iterations or of the time that is used, whichever is greater."""
        return max(iterations / self.max_iterations, seconds / (self.seconds or math.inf))

    def meets_target(self, check: ExploitabilityCheck) -> bool:
        """Return whether there is a target, and the check has reached it."""
        return self.target is not None and check.exploitability <= self.target


def new_settings(
    target: float | None,
    iterations: int | None,
    seconds: float | None,
    variant: str,
    lookahead: bool | None,
) -> SolveSettings:
    """Return the settings for these arguments of `solve`."""
    return SolveSettings(
        target=target,
        iterations=iterations,
        seconds=seconds,
        variant=variant,
        lookahead=variant == DEFAULT_VARIANT if lookahead is None else lookahead,
    )


def next_check(checks: Sequence[ExploitabilityCheck], target: float | None) -> float:
    """Return the iteration at which to measure the exploitability next.

    A check costs about as much as an iteration, so it waits until the target might have been met.
    """
    if not checks:
        return _FIRST_CHECK
    last = checks[-1]
    latest = _LONGEST_GAP * last.iterations
    if not target:
        return latest
    soonest = max(_fewest_iterations_to(target, last), _SHORTEST_GAP * last.iterations)
    return min(soonest, latest)


def solve_progress(
    settings: SolveSettings, checks: Sequence[ExploitabilityCheck], iterations: int, seconds: float
) -> Progress:
    """Return how close a solve is to the nearest of its limits."""
    done = settings.budget_used(iterations, seconds)
    if settings.target:
        needed: float = _FIRST_GUESS_OF_ITERATIONS
        if checks:
            needed = _fewest_iterations_to(settings.target, checks[-1])
        done = max(done, min(iterations / needed, _ALMOST_DONE))
    note = f"iteration {iterations:,}"
    if checks:
        note += f", {checks[-1].exploitability:.3g}% exploitable at {checks[-1].iterations:,}"
    return Progress(int(_PROGRESS_STEPS * done), _PROGRESS_STEPS, note)


def _fewest_iterations_to(target: float, check: ExploitabilityCheck) -> float:
    return float(check.iterations * (check.exploitability / target) ** (1 / _FASTEST_CONVERGENCE))
