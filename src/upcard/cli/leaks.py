"""`upcard leaks`: where a poker bot loses chips, from the hands that it plays."""

import contextlib
from typing import Annotated

from typer import Argument

import upcard
from upcard.cli import output
from upcard.cli.options import Json, Python, RunFolder, RunGameOption, Seed, WorkersOption, flag


def leaks(
    source: Annotated[
        str,
        Argument(
            metavar="RUN|GAME",
            help="A poker match, tournament or imported log to read; or a variant at which to "
            "play the bot first.",
        ),
    ],
    bot: Annotated[
        str | None,
        Argument(
            metavar="[BOT]",
            help="A bot of the run, by default its first; or a name, a file or a folder to play.",
        ),
    ] = None,
    n: Annotated[int | None, flag("N", "The hands to play.", "-n", "--n", default="10000")] = None,
    game: RunGameOption = None,
    python: Python = None,
    seed: Seed = None,
    workers: WorkersOption = None,
    out: RunFolder = None,
    as_json: Json = False,
) -> None:
    """Find where a poker bot loses chips, from the hands that it plays."""
    from upcard.display.leaks import leak_summary
    from upcard.jobs.leak_finding import names_a_run

    with contextlib.ExitStack() as stack:
        if names_a_run(source):
            progress = stack.enter_context(output.progress_bar("Reading"))
        else:
            out, progress = stack.enter_context(output.running("Probing", out, "leaks"))
        result = upcard.leaks(
            source,
            bot,
            n,
            game=game,
            python=python,
            seed=seed,
            workers=workers,
            out=out,
            progress=progress,
        )
    output.report_run(result, leak_summary, as_json=as_json)
