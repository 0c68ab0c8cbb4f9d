"""Solving a spot from start to finish, as a run that can be stopped and resumed.

While a solve goes on, its checkpoint holds `Solver.state` with "checks" and "seconds". A finished
one holds the packed "strategy", with "checks", "ev", "memory_bytes", and with rake "ip_ev".
"""

import time
import warnings
from dataclasses import dataclass

import numpy as np

from upcard.core.errors import InputError, InputWarning, SettingError, quoted, warn_about_input
from upcard.core.progress import OnProgress, ignore_progress
from upcard.learn.cfr.regrets import DEFAULT_VARIANT, VARIANTS
from upcard.poker.solver.cfr import Solver
from upcard.poker.spots.estimates import memory_needed, require_memory_for, with_bits
from upcard.poker.spots.game import SpotGame
from upcard.poker.spots.leaves import LeafEvaluator
from upcard.poker.spots.solution import Solution
from upcard.poker.spots.spot import Spot
from upcard.poker.spots.spot_errors import SpotError
from upcard.poker.spots.spot_file import as_spot
from upcard.poker.spots.stopping import (
    DEFAULT_TARGET,
    ITERATIONS_WITH_A_NETWORK,
    ExploitabilityCheck,
    SolveSettings,
    new_settings,
    next_check,
    solve_progress,
)
from upcard.runtime.checkpoints import Arrays
from upcard.runtime.executors import thread_workers, worker_count
from upcard.runtime.files import PathLike, user_path
from upcard.runtime.manifests import Manifest, read_manifest, stored_settings
from upcard.runtime.runs import Run, reopen_run, start_run

RUN_KIND = "solve"
RULES_VERSION = 1


def solve(
    spot: Spot | PathLike,
    *,
    target: float | None = None,
    iterations: int | None = None,
    seconds: float | None = None,
    variant: str = DEFAULT_VARIANT,
    lookahead: bool | None = None,
    bits: int | None = None,
    leaf_evaluator: LeafEvaluator | None = None,
    workers: int | None = None,
    out: PathLike | None = None,
    progress: OnProgress = ignore_progress,
) -> Solution:
    """Approximate a Nash equilibrium of a spot with counterfactual regret minimisation (CFR).

    It stops at the first of `target`, `iterations` and `seconds` that is met.

    Args:
        spot: A `Spot`, the path of a spot file, or the name of an example: "river", "turn", "flop"
            or "auction".
        target: The exploitability at which to stop, in % of the pot. If no limit is given, it is
            0.5. With a target alone, the solve gives up after 100,000 iterations, or after
            150 with the leaf "network".
        iterations: The most iterations, from 1 to 1,000,000.
        seconds: The most time, in seconds.
        variant: How regrets are discounted: "linear", "cfr+", "dcfr", "dcfr4", "dcfr+", "pcfr+" or
            "pdcfr+".
        lookahead: Whether a decision passes up values that lean towards its next strategy, which
            saves iterations. By default only "dcfr4" does, so the others are as in their papers.
        bits: The size of each regret and strategy sum, 32 or 16. By default it is 16 only if memory
            is short. That halves the memory, and adds a little noise.
        leaf_evaluator: A function that takes `Leaves` and returns the EV of each hand at each leaf.
            The spot must have a depth limit, and `out` must be None.
        workers: The number of threads. None means all cores. It does not change the result.
        out: A folder in which to keep the solve as a run, which can be resumed and read later.
        progress: A function that is called with a `Progress` after each iteration but the last.

    Returns:
        Both players' average strategies, with their EVs and their exact exploitability.

    Raises:
        InputError: The spot or an argument is wrong, the spot's weights or chips are too far apart
            for single precision, or the solve needs more memory than is free.

    Example:
        A range of nuts and air bets the pot, so the bluff catcher calls half of the time.

        >>> spot = Spot(
        ...     board="Ts3h2h5c9s", pot=100, stack=100, oop="AA,QQ", ip="KK", sizes={"bet": "allin"}
        ... )
        >>> solution = solve(spot, target=0.01)
        >>> round(solution.at("a100").frequencies["c"], 2)
        0.5
    """
    if target is None and iterations is None and seconds is None:
        target = DEFAULT_TARGET
    settings = new_settings(target, iterations, seconds, variant, lookahead)
    if leaf_evaluator is not None and (out is not None or not callable(leaf_evaluator)):
        raise InputError("leaf_evaluator must be a function, and cannot be stored with `out`.")
    game = SpotGame(as_spot(spot), leaf_evaluator)
    if leaf_evaluator is not None and game.spot.leaf != "allin":
        warn_about_input("the spot's leaf is not used, since leaf_evaluator values the leaves.")
    if game.uses_network:
        game.networks  # noqa: B018  A wrong file is refused before the run is made.
        if iterations is None and seconds is None:
            settings = settings.replace(iterations=ITERATIONS_WITH_A_NETWORK)
    game.require_precision()
    workers = worker_count(workers)
    settings = with_bits(settings, bits, game, workers)
    require_memory_for(game, settings, workers)
    if out is None:
        return _SolveJob(game, settings, None, workers, progress).complete()
    stored = {"spot": game.spot.to_json(), "solve": settings.model_dump()}
    manifest = Manifest(kind=RUN_KIND, settings=stored, seed=0, rules_version=RULES_VERSION)
    with start_run(out, manifest) as run:
        return _SolveJob(game, settings, run, workers, progress).complete()


def read_solution(run: PathLike) -> Solution:
    """Open the solution that a finished solve has stored.

    Args:
        run: The folder that was given to `solve` as `out`, or to `upcard solve` as `--out`.

    Returns:
        The same solution that the solve returned.

    Raises:
        InputError: The folder is not a solve, or the solve is not finished.

    Example:
        >>> import tempfile
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     solved = solve("river", iterations=10, out=folder)
        ...     read_solution(folder).ev == solved.ev
        True
    """
    manifest = read_manifest(user_path(run))
    if manifest.kind != RUN_KIND:
        raise InputError(f"{run} is not a solve, but a run of the kind {quoted(manifest.kind)}.")
    if manifest.status != "finished":
        raise InputError(f"the solve in {run} is not finished. Continue it with `upcard resume`.")
    with reopen_run(run) as opened:
        return resume_solve(opened, workers=1, progress=ignore_progress)


def resume_solve(run: Run, workers: int, progress: OnProgress) -> Solution:
    """Continue a reopened run to its end, or return its solution if it is finished."""
    game, settings = stored_game(run)
    if not run.is_finished:
        game.require_precision()
        require_memory_for(game, settings, workers)
    return _SolveJob(game, settings, run, workers, progress).complete()


def stored_game(run: Run) -> tuple[SpotGame, SolveSettings]:
    """Return what a run was started with. One under another `RULES_VERSION` is refused."""
    run.require_rules(RULES_VERSION)
    with stored_settings(run.folder):
        settings = SolveSettings(**run.manifest.settings["solve"])
        try:
            # Any warning about the spot was given when the run began.
            with warnings.catch_warnings(action="ignore", category=InputWarning):
                return SpotGame(Spot(**run.manifest.settings["spot"])), settings
        except SpotError as error:
            raise SettingError("spot", str(error)) from None


@dataclass(frozen=True)
class _SolveJob:
    """One solve, with its run folder if it has one."""

    game: SpotGame
    settings: SolveSettings
    run: Run | None
    workers: int
    progress: OnProgress

    def complete(self) -> Solution:
        """Do whatever the checkpoint has left to do, and return the solution."""
        run = self.run
        checkpoint = run.begin() if run else None
        if not (checkpoint and "strategy" in checkpoint):
            checkpoint = self._solve(checkpoint or {})
            if run:
                run.save(checkpoint)
        solution = Solution(
            self.game,
            checkpoint["strategy"],
            tuple(_checks_in(checkpoint)),
            first_ev=float(checkpoint["ev"]),
            second_ev=float(checkpoint["ip_ev"]) if "ip_ev" in checkpoint else None,
            bits=self.settings.bits,
            target=self.settings.target,
            memory_bytes=int(checkpoint["memory_bytes"]),
            run=run.folder if run else None,
        )
        if run:
            run.finish(solution.to_json())
        return solution

    def _solve(self, checkpoint: Arrays) -> Arrays:
        """Go on from a checkpoint, which is empty at the start. Return the final checkpoint."""
        game = self.game
        checks = _checks_in(checkpoint) if checkpoint else []
        seconds = float(checkpoint["seconds"]) if checkpoint else 0.0
        # The tables are taken out of the checkpoint, so that nothing else keeps them alive.
        state = {name: checkpoint.pop(name) for name in checkpoint.keys() - {"checks", "seconds"}}
        with thread_workers(self.workers) as pool:
            solver = game.solver(
                variant=VARIANTS[self.settings.variant],
                lookahead=self.settings.lookahead,
                workers=pool,
                bits=self.settings.bits,
                saved=state,
            )
            self._iterate(solver, checks, seconds)
            evs = {
                name: np.array(game.spot.pot / 2 + solver.value(player) / game.matchup_weight)
                for player, name in enumerate(["ev"] if game.tree.is_zero_sum else ["ev", "ip_ev"])
            }
            schedule = solver.schedule
            sums = game.codec.final_sums(solver, game.solver_weights)
            del solver, state  # The packed strategy takes the memory of the regrets.
            strategy = game.codec.pack(schedule, sums, pool)
        return {
            "strategy": strategy,
            "checks": np.array(checks),
            **evs,
            "memory_bytes": np.array(memory_needed(game, self.settings, self.workers)),
        }

    def _iterate(
        self, solver: Solver, checks: list[ExploitabilityCheck], seconds_so_far: float
    ) -> None:
        """Iterate until a limit is met, and append each measurement to `checks`."""
        settings, run = self.settings, self.run
        solver.load()
        started = time.monotonic() - seconds_so_far
        while True:
            solver.iterate()
            seconds = time.monotonic() - started
            is_last = settings.budget_used(solver.iterations, seconds) >= 1
            if is_last or solver.iterations >= next_check(checks, settings.target):
                check = ExploitabilityCheck(
                    solver.iterations, self._percent_exploitable(solver), seconds
                )
                checks.append(check)
                if run:
                    run.log(check._asdict())
                if is_last or settings.meets_target(check):
                    return
            if self.progress is not ignore_progress:
                self.progress(solve_progress(settings, checks, solver.iterations, seconds))
            if run and run.is_stale:
                history = {"checks": np.array(checks), "seconds": np.array(seconds)}
                run.save(solver.state() | history)

    def _percent_exploitable(self, solver: Solver) -> float:
        """Return the exploitability in % of the pot."""
        mean_gain = solver.exploitability() / self.game.matchup_weight
        return max(100 * mean_gain / self.game.spot.pot, 0.0)


def _checks_in(checkpoint: Arrays) -> list[ExploitabilityCheck]:
    return [
        ExploitabilityCheck(int(iterations), exploitability, seconds)
        for iterations, exploitability, seconds in checkpoint["checks"].tolist()
    ]
