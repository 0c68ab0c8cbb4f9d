"""`upcard tournament`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from upcard.cli import output
from upcard.cli.options import GameName, Json, KeepLog, RunFolder, Seed, Workers


def tournament(
    game: GameName,
    bots: Annotated[
        list[str], Argument(metavar="BOT...", help="Names or files, with any options.")
    ],
    n: Annotated[
        int | None,
        Option("-n", "--n", metavar="N", help="Games for each pair.", show_default="by game"),
    ] = None,
    csv: Annotated[Path | None, Option(metavar="FILE", help="Also save the matrix as CSV.")] = None,
    log: KeepLog = True,
    seed: Seed = None,
    workers: Workers = None,
    out: RunFolder = None,
    as_json: Json = False,
) -> None:
    """Play every pair of some bots, and rank them."""
    from upcard import jobs
    from upcard.cli.arena_views import show_tournament
    from upcard.core.files import require_writable, user_path, write_output
    from upcard.core.runs import run_folder

    if csv is not None:
        require_writable(user_path(csv))
    with output.progress_bar("Playing") as progress, run_folder(out, "tournament") as folder:
        result = jobs.tournament(
            game, bots, n=n, seed=seed, workers=workers, out=folder, log=log, progress=progress
        )
    output.report(result, show_tournament, as_json=as_json)
    if csv is not None:
        write_output(user_path(csv), result.to_csv())
