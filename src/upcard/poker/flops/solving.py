"""Solving one spot on many flops, as a run that can be stopped and resumed.

The settings have the chosen flops, and the checkpoint has the result of each that is solved.
"""

import contextlib
import functools
import time
import warnings
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from upcard.core.errors import InputError, InputWarning
from upcard.core.progress import OnProgress, Progress, ignore_progress
from upcard.core.seeds import choose_seed
from upcard.learn.cfr.regrets import DEFAULT_VARIANT
from upcard.poker.flops.results import FlopSolutions, SolvedFlop
from upcard.poker.flops.subsets import WeightedFlop, chosen_flops
from upcard.poker.rules.streets import FLOP_BOARD
from upcard.poker.spots.estimates import require_memory_for, with_bits
from upcard.poker.spots.game import SpotGame
from upcard.poker.spots.solving import RULES_VERSION, solve, stored_game
from upcard.poker.spots.spot import Spot
from upcard.poker.spots.spot_file import as_spot
from upcard.poker.spots.stopping import SolveSettings, new_settings
from upcard.runtime.checkpoints import json_array, json_in
from upcard.runtime.cluster import cluster_at
from upcard.runtime.executors import Workers, worker_count
from upcard.runtime.files import PathLike
from upcard.runtime.manifests import Manifest, stored_settings
from upcard.runtime.runs import Run, require_free_folder, start_run

RUN_KIND = "solve-flops"
FLOPS_FILE, TEXTURES_FILE = "flops.csv", "textures.csv"

_STEPS_OF_A_FLOP = 1000


def solve_flops(
    spot: Spot | PathLike,
    flops: int | PathLike | Sequence[str],
    *,
    target: float | None = None,
    iterations: int | None = None,
    seconds: float | None = None,
    variant: str = DEFAULT_VARIANT,
    lookahead: bool | None = None,
    bits: int | None = None,
    seed: int | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    out: PathLike | None = None,
    progress: OnProgress = ignore_progress,
) -> FlopSolutions:
    """Solve a spot on many flops, and average the results by board and by texture.

    Args:
        spot: A spot on the flop, in any form that `solve` takes. Its own board is not used.
        flops: How many flops to sample, "all" for the 1,755, or a list: either the path of a file
            with a flop on each line, or those lines. A flop may have a weight, as "Ks8h4d:2.5".
        target: As in `solve`, for each flop.
        iterations: The same.
        seconds: The same.
        variant: The same.
        lookahead: The same.
        bits: The same.
        seed: Decides a sample. With None, a seed is chosen and reported.
        workers: The number of threads. None means all cores. It does not change the result.
        cluster: The address of a Dask scheduler. Each of its threads then solves a flop at a time.
        out: A folder in which to keep the run, with the files flops.csv and textures.csv.
        progress: A function that is called with a `Progress` as the work goes on.

    Returns:
        Each flop's EVs and first frequencies, and their weighted means with the sample's error.

    Raises:
        InputError: The spot, the flops or an argument is wrong, or a solve would not fit in memory.

    Example:
        >>> spot = Spot(board="2c3d4h", pot=10, stack=0, oop="AA", ip="KK")
        >>> result = solve_flops(spot, ["Kd7h2c", "Ad7h2c:3"], iterations=1)
        >>> [(flop.weight, round(flop.ev[0], 1)) for flop in result.flops]
        [(0.25, 0.9), (0.75, 10.0)]
    """
    spot, seed, workers = as_spot(spot), choose_seed(seed), worker_count(workers)
    if len(spot.board_cards) != FLOP_BOARD:
        raise InputError(f"only a spot on the flop can be solved on other flops, not {spot.board}.")
    limits = new_settings(target, iterations, seconds, variant, lookahead)
    if out is not None:
        require_free_folder(out)
    choice = chosen_flops(spot, flops, seed, progress)
    # A flop of three suits has no symmetry, and so needs the most memory.
    largest = SpotGame(_on_flop(spot, max((flop.board for flop in choice), key=_suit_count)))
    settings = with_bits(limits, bits, largest, workers)
    if cluster is None:
        require_memory_for(largest, settings, workers)
    stored = {"spot": spot.to_json(), "solve": settings.model_dump(), "flops": choice}
    manifest = Manifest(kind=RUN_KIND, settings=stored, seed=seed, rules_version=RULES_VERSION)
    with (
        cluster_at(cluster) as connected,
        contextlib.nullcontext() if out is None else start_run(out, manifest) as run,
    ):
        return _FlopsJob(spot, settings, choice, seed, run).complete(workers, connected, progress)


def resume_flops(
    run: Run, workers: int, cluster: Workers | None, progress: OnProgress
) -> FlopSolutions:
    """Continue a reopened run to its end, or return its result if it is finished."""
    game, settings = stored_game(run)
    with stored_settings(run.folder):
        choice = [WeightedFlop(*each) for each in run.manifest.settings["flops"]]
    job = _FlopsJob(game.spot, settings, choice, run.manifest.seed, run)
    return job.complete(workers, cluster, progress)


class _FlopsJob:
    def __init__(
        self,
        spot: Spot,
        settings: SolveSettings,
        choice: list[WeightedFlop],
        seed: int,
        run: Run | None,
    ) -> None:
        self._spot, self._settings, self._choice = spot, settings, choice
        self._seed, self._run = seed, run
        saved = run.begin() if run else None
        rows = json_in(saved["flops"]) if saved else []
        self._solved = {row[0]: SolvedFlop(*row)._replace(ev=tuple(row[2])) for row in rows}
        self._seconds = float(saved["seconds"]) if saved else 0.0

    def complete(
        self, workers: int, cluster: Workers | None, progress: OnProgress
    ) -> FlopSolutions:
        """Solve the flops that are left: one after another on all threads, or else on a cluster."""
        run, started = self._run, time.monotonic() - self._seconds

        def report(board: str, within: Progress) -> None:
            done = (
                _STEPS_OF_A_FLOP * len(self._solved)
                + _STEPS_OF_A_FLOP * within.done // within.total
            )
            note = f"flop {len(self._solved) + 1} of {len(self._choice)}, {board}"
            progress(Progress(done, _STEPS_OF_A_FLOP * len(self._choice), note))

        options = self._settings.model_dump() | {"workers": 1 if cluster else workers}
        task = functools.partial(_solved_flop, self._spot, options, None if cluster else report)
        left = [flop for flop in self._choice if flop.board not in self._solved]
        for _, flop in (cluster or Workers()).as_finished(task, left):
            report(flop.board, Progress(1, 1))
            self._solved[flop.board], self._seconds = flop, time.monotonic() - started
            if run:
                run.log(flop._asdict())
                solved = json_array(list(self._solved.values()))
                run.save({"flops": solved, "seconds": np.array(self._seconds)})
        flops = tuple(self._solved[flop.board] for flop in self._choice)
        folder = run.folder if run else None
        result = FlopSolutions(
            self._spot, flops, tuple(self._choice), self._seconds, self._seed, folder
        )
        if run:
            run.write(FLOPS_FILE, result.to_csv())
            run.write(TEXTURES_FILE, result.to_csv(by_texture=True))
            run.finish(result.to_json())
        return result


def _solved_flop(
    spot: Spot,
    options: dict[str, Any],
    report: Callable[[str, Progress], None] | None,
    flop: WeightedFlop,
) -> SolvedFlop:
    progress = functools.partial(report, flop.board) if report else ignore_progress
    solution = solve(_on_flop(spot, flop.board), **options, progress=progress)
    root = solution.at()
    after_check = solution.at("x") if root.actions else root
    # Where oop never checks, ip never bets after a check.
    never_bets = {action: float(action == "x") for action in after_check.actions}
    ip_frequencies = after_check.frequencies or never_bets
    return SolvedFlop(
        flop.board,
        flop.weight,
        solution.ev,
        root.frequencies,
        ip_frequencies,
        solution.exploitability,
    )


def _on_flop(spot: Spot, board: str) -> Spot:
    with warnings.catch_warnings(action="ignore", category=InputWarning):  # They have been given.
        return spot.replace(board=board)


def _suit_count(board: str) -> int:
    return len({*board[1::2]})
