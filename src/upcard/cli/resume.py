"""`upcard resume`: continues a run of any kind."""

from pathlib import Path
from typing import Annotated

import typer

import upcard
from upcard.cli import output
from upcard.cli.options import ClusterOption, Json, WorkersOption, path_argument


def resume(
    run: Annotated[Path, path_argument("RUN", "The run's folder.")],
    workers: WorkersOption = None,
    cluster: ClusterOption = None,
    allow_changed_data: Annotated[
        bool, typer.Option("--allow-changed-data", help="Go on though a bot's data has changed.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Continue an interrupted run, or print a finished one's result."""
    from upcard.jobs.registry import kind_of
    from upcard.runtime.runs import read_run

    with output.running("Resuming", run) as (_, progress):
        result = upcard.resume(
            run,
            workers=workers,
            cluster=cluster,
            allow_changed_data=allow_changed_data,
            progress=progress,
        )
    kind = kind_of(read_run(run))
    output.note_warnings(kind.warnings(result))
    output.report_run(result, kind.summary, as_json=as_json)
