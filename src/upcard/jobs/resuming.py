"""Continuing a run of any kind."""

from collections.abc import Callable

from upcard.arena import Match, Tournament
from upcard.blackjack import evolution_run
from upcard.core.cluster import Cluster, cluster_at
from upcard.core.errors import InputError, SettingError, quoted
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

_LOCAL: dict[str, Callable[[Run, int, OnProgress], Result]] = {
    blueprints.KIND: blueprints.resume_blueprint,
    solving.KIND: solving.resume_solve,
    training.KIND: training.resume_training,
}
_SPREADABLE: dict[str, Callable[[Run, int, OnProgress, Cluster | None], Result]] = {
    evolution_run.KIND: evolution_run.resume_evolution,
    matches.MATCH: matches.resume_matches,
    matches.TOURNAMENT: matches.resume_matches,
}


def resume(
    folder: PathLike,
    *,
    workers: int | None = None,
    cluster: str | None = None,
    progress: OnProgress = ignore_progress,
) -> Result:
    """Finish the run in `folder`, and return what the call that started it would have.

    A match, tournament or evolution can go on with or without a `cluster`, however it began.
    """
    workers = worker_count(workers)
    with reopen_run(folder) as run:
        kind, address = run.manifest.kind, None if run.is_finished else cluster
        if kind in _SPREADABLE:
            with cluster_at(address) as connected:
                return _SPREADABLE[kind](run, workers, progress, connected)
        if kind not in _LOCAL:
            raise InputError(
                f"{folder} is a run of the kind {quoted(kind)}, "
                "which this version of upcard does not know."
            )
        if address is not None:
            raise SettingError(
                "cluster", f"cannot be used: a {kind} run needs one machine's memory."
            )
        return _LOCAL[kind](run, workers, progress)
