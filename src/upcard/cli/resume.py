"""`upcard resume`."""

from pathlib import Path
from typing import Annotated

import typer

import upcard
from upcard.cli import output
from upcard.cli.options import Cluster, Json, Workers


def resume(
    run: Annotated[Path, typer.Argument(metavar="RUN", help="The run's folder.")],
    workers: Workers = None,
    cluster: Cluster = None,
    allow_changed_data: Annotated[
        bool, typer.Option("--allow-changed-data", help="Go on though a bot's data has changed.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Continue an interrupted run, or print a finished one's result."""
    from upcard.arena import Match, Tournament
    from upcard.cli.arena_views import show_match, show_tournament
    from upcard.cli.blackjack.views import show_evolution
    from upcard.cli.solver_views import show_solution
    from upcard.cli.training_views import show_blueprint, show_training
    from upcard.poker import Solution
    from upcard.poker.blueprint.training import BlueprintTraining

    with output.running("Resuming", run) as (_, progress):
        result = upcard.resume(
            run,
            workers=workers,
            cluster=cluster,
            allow_changed_data=allow_changed_data,
            progress=progress,
        )
    if isinstance(result, Match):
        output.report_run(result, show_match, as_json=as_json)
    elif isinstance(result, Tournament):
        output.report_run(result, show_tournament, as_json=as_json)
    elif isinstance(result, upcard.Training):
        output.report_run(result, show_training, as_json=as_json)
    elif isinstance(result, BlueprintTraining):
        output.report_run(result, show_blueprint, as_json=as_json)
    elif isinstance(result, Solution):
        output.report_run(result, show_solution, as_json=as_json)
    else:
        output.report_run(result, show_evolution, as_json=as_json)
