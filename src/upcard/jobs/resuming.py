"""Continuing a run of any kind."""

from typing import Any

from upcard.core.errors import SettingError
from upcard.core.progress import OnProgress, ignore_progress
from upcard.jobs.registry import kind_of
from upcard.jobs.run_kind import ResumeOptions
from upcard.runtime.cluster import cluster_at
from upcard.runtime.executors import worker_count
from upcard.runtime.files import PathLike
from upcard.runtime.runs import reopen_run


def resume(
    run: PathLike,
    *,
    workers: int | None = None,
    cluster: str | None = None,
    allow_changed_data: bool = False,
    progress: OnProgress = ignore_progress,
) -> Any:
    """Finish a run that was stopped, or read the result of a finished one.

    Args:
        run: The run's folder.
        workers: The most threads or processes to use, by default one for each core.
        cluster: The address of a Dask scheduler. A run that can use one can go on with or
            without it, however it began.
        allow_changed_data: Go on even if a bot's data files have changed. Its code never may.
        progress: A function that is given a `Progress` as the work goes on.

    Returns:
        What the call that started the run would have returned, such as a `Match`.

    Raises:
        InputError: The folder is not a run, it is damaged or in use, or a bot's files have changed.
        RunError: The run cannot be finished. It can be resumed again.

    Example:
        >>> import upcard
        >>> result = upcard.match("holdem", "raise", "fold", n=100, out="duel")
        >>> upcard.resume("duel") == result
        True
    """
    workers = worker_count(workers)
    with reopen_run(run) as opened:
        kind = kind_of(opened)
        address = None if opened.is_finished else cluster
        if address is not None and not kind.can_use_cluster:
            raise SettingError(
                "cluster", f"cannot be used: a {kind.name} run needs one machine's memory."
            )
        with cluster_at(address) as connected:
            options = ResumeOptions(workers, connected, allow_changed_data, progress)
            return kind.resume(opened, options)
