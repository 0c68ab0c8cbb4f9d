"""`upcard report`: a run as an HTML page."""

import webbrowser
from pathlib import Path
from typing import Annotated

import typer

import upcard
from upcard.cli import output
from upcard.cli.options import Json, RunGameOption, flag, path_argument, path_flag


def report(
    run: Annotated[Path, path_argument("RUN", "The run's folder.")],
    out: Annotated[
        Path | None, path_flag("FILE", "The file to write.", show_default="report.html in the run")
    ] = None,
    line: Annotated[str, flag("LINE", 'For a solve: where the page begins, as "x b50 c Qh".')] = "",
    decisions: Annotated[
        int | None, flag("N", "For a strategy: the most decisions to include.")
    ] = None,
    bot: Annotated[str, flag("NAME", "For a tournament: the bot to show first.")] = "",
    game: RunGameOption = None,
    open_browser: Annotated[bool, typer.Option("--open", help="Show it in the browser.")] = False,
    as_json: Json = False,
) -> None:
    """Write a run as one HTML page, which needs no network."""
    with output.progress_bar("Drawing") as progress:
        path = upcard.report(
            run, out=out, line=line, decisions=decisions, bot=bot, game=game, progress=progress
        )
    address = path.absolute().as_uri()
    output.report_path(path, f"The report is {address}", as_json=as_json)
    if open_browser and not webbrowser.open(address):
        output.note("No browser was found. Open the file in one.")
