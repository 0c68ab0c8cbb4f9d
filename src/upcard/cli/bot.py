"""`upcard bot new`, `check` and `bundle`: the tools for entering a bot in MIT Pokerbots."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import upcard
from upcard.cli import output
from upcard.cli.options import (
    BuildSeconds,
    ContestGameOption,
    Json,
    Python,
    path_argument,
    path_flag,
)
from upcard.core.errors import InputError
from upcard.display.commands import command_line

_MY_BOT = Path("my_bot")

app = typer.Typer(no_args_is_help=True, help="Start, check and bundle a bot for Pokerbots.")


@app.command()
def new(
    path: Annotated[Path, path_argument("PATH", "A Pokerbots folder, or a file.py.")] = _MY_BOT,
    game: ContestGameOption = None,
    as_json: Json = False,
) -> None:
    """Write a working starter bot."""
    from upcard.catalog.contests import variant_factory

    path = upcard.new_bot(path, game=game)
    suggestion = command_line("match", variant_factory(game).name, path, "nimoa")
    output.report_path(path, f"Wrote {path}. Try: {suggestion}", as_json=as_json)


@app.command()
def check(
    context: typer.Context,
    bot: Annotated[str, Argument(metavar="BOT", help="A name, file or folder, with any options.")],
    bot_after_game: Annotated[str | None, Argument(hidden=True)] = None,
    game: ContestGameOption = None,
    clock: Annotated[
        float,
        Option(metavar="S", help="Its seconds for 1,000 hands.", show_default="the year's"),
    ] = 30,
    python: Python = None,
    build_seconds: BuildSeconds = 600,
    as_json: Json = False,
) -> None:
    """Play a bot through a variant's awkward cases. A fault gives exit status 1."""
    from upcard.display.bots import check_summary

    if bot_after_game is not None:  # Other commands take the game first, so this one does too.
        if game is not None:
            raise InputError("give one bot, and the game either before it or with --game.")
        game, bot = bot, bot_after_game
    if game is None:
        output.note("Checking at auction. --game names another.")
    source = context.get_parameter_source("clock")
    given = {"clock": clock} if source and source.name != "DEFAULT" else {}
    with output.progress_bar("Checking"):
        result = upcard.check_bot(
            bot, game=game, python=python, build_seconds=build_seconds, **given
        )
    output.report(result, check_summary, as_json=as_json)
    if result.faults:
        raise typer.Exit(1)


@app.command()
def bundle(
    bot: Annotated[str, Argument(metavar="BOT", help="A name, file or run, with any options.")],
    out: Annotated[Path, path_flag("DIR", "A new or empty folder.")],
    game: ContestGameOption = None,
    vendor: Annotated[
        bool, Option("--vendor", help="Pack Numba, which contest hosts lack.")
    ] = False,
    python: Annotated[
        str | None, Option(metavar="PATH", help="A Python of the host's version, with NumPy.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Write a folder in which an official engine runs an upcard bot."""
    if vendor:
        output.note("Compiling for any processor, after fetching Numba.")
    else:
        output.note("Compiling for any processor.")
    result = upcard.bundle_bot(bot, out=out, game=game, vendor=vendor, python=python)
    if as_json:
        output.show_json(result.to_json())
    else:
        needs = "NumPy" if vendor else "NumPy and Numba; --vendor packs Numba"
        output.show(
            f"Wrote {result.path}, {result.zipped_bytes / 1e6:.1f} MB zipped. "
            f"Its host needs {needs}."
        )
        if result.files:
            output.show(
                "It has these files of yours. List any that is missing in the bot's `data_files`."
            )
            output.show(*(f"  {file}" for file in result.files))
