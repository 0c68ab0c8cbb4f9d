"""`upcard import`: the logs of the official Pokerbots engine as a match."""

from pathlib import Path
from typing import Annotated

from typer import Option

import upcard
from upcard.cli import output
from upcard.cli.options import Json, Memory, RunFolder, UnusedSeed, flag, path_argument


def import_logs(
    logs: Annotated[list[Path], path_argument("LOG", "gamelog.txt files of two bots.")],
    game: Annotated[
        str | None,
        Option(
            "--game",
            metavar="GAME",
            help="A variant's name, year or file.",
            show_default="the year that fits",
        ),
    ] = None,
    memory: Memory = True,
    seed: UnusedSeed = None,
    workers: Annotated[
        int | None, flag("N", "Changes nothing, since an import uses one core.")
    ] = None,
    out: RunFolder = None,
    as_json: Json = False,
) -> None:
    """Read Pokerbots logs as a match, corrected for luck."""
    from upcard.display.arena import match_summary
    from upcard.runtime.runs import run_folder

    with run_folder(out, "import") as folder:
        result = upcard.import_logs(*logs, game=game, out=folder, memory=memory)
    output.report_run(result, match_summary, as_json=as_json)
