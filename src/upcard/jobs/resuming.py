"""Continuing a run of any kind."""

from collections.abc import Callable

from upcard.arena import Match, Tournament
from upcard.blackjack import evolution_run
from upcard.core.errors import InputError, quoted
from upcard.core.executors import worker_count
from upcard.core.files import PathLike
from upcard.core.progress import OnProgress, ignore_progress
from upcard.core.runs import Run, reopen_run
from upcard.jobs import matches, training
from upcard.poker.blueprint import training as blueprints
from upcard.poker.spots import Solution, solving

Result = (
    evolution_run.Evolution
    | Match
    | Tournament
    | training.Training
    | blueprints.BlueprintTraining
    | Solution
)

_RESUMERS: dict[str, Callable[[Run, int, OnProgress], Result]] = {
    blueprints.KIND: blueprints.resume_blueprint,
    evolution_run.KIND: evolution_run.resume_evolution,
    matches.MATCH: matches.resume_matches,
    matches.TOURNAMENT: matches.resume_matches,
    solving.KIND: solving.resume_solve,
    training.KIND: training.resume_training,
}


def resume(
    folder: PathLike, *, workers: int | None = None, progress: OnProgress = ignore_progress
) -> Result:
    """Finish the run in `folder`, and return what the call that started it would have."""
    workers = worker_count(workers)
    with reopen_run(folder) as run:
        if run.manifest.kind not in _RESUMERS:
            raise InputError(
                f"{folder} is a run of the kind {quoted(run.manifest.kind)}, "
                "which this version of upcard does not know."
            )
        return _RESUMERS[run.manifest.kind](run, workers, progress)
