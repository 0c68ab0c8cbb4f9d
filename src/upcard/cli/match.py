"""`upcard match`."""

from typing import Annotated

from typer import Argument, Option

from upcard.cli import output
from upcard.cli.options import GameName, Json, KeepLog, RunFolder, Seed, Workers


def match(
    game: GameName,
    a: Annotated[
        str, Argument(metavar="A", help="A bot's name or file, as nimoa:bold=true or my.py.")
    ],
    b: Annotated[str, Argument(metavar="B", help="Its opponent.")],
    n: Annotated[
        int | None,
        Option(
            "-n", "--n", metavar="N", help="Games in all, or their cap.", show_default="by game"
        ),
    ] = None,
    until_decided: Annotated[
        bool, Option("--until-decided", help="Stop as soon as the better bot is known.")
    ] = False,
    log: KeepLog = True,
    seed: Seed = None,
    workers: Workers = None,
    out: RunFolder = None,
    as_json: Json = False,
) -> None:
    """Play two bots on mirrored deals, and say which is better."""
    from upcard import jobs
    from upcard.cli.arena_views import show_match
    from upcard.core.runs import run_folder

    with output.progress_bar("Playing") as progress, run_folder(out, "match") as folder:
        result = jobs.match(
            game,
            a,
            b,
            n,
            until_decided=until_decided,
            seed=seed,
            workers=workers,
            out=folder,
            log=log,
            progress=progress,
        )
    output.report(result, show_match, as_json=as_json)
