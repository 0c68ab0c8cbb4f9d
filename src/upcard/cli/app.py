"""The command's tree, and how errors become messages and exit statuses.

Nothing here or in a command's module imports the library until the command runs, so that
`upcard --help` answers at once.
"""

import gc
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from upcard.cli import (
    advise,
    blackjack,
    bot,
    bots,
    demo,
    equity,
    export,
    hand_range,
    import_logs,
    interrupts,
    match,
    output,
    play,
    report,
    resume,
    solution,
    solve,
    strength,
    table,
    tournament,
    train,
)
from upcard.core.errors import InputError, RunError, SettingError, UpcardError
from upcard.core.version import __version__

_BAD_INPUT, _FAILED = 2, 1


class _Commands(TyperGroup):
    def invoke(self, ctx: Any) -> Any:
        try:
            with output.notices(), interrupts.recognised():
                return super().invoke(ctx)
        except SettingError as error:
            flag = "-n" if error.setting == "n" else f"--{error.setting.replace('_', '-')}"
            output.note(f"error: {flag} {error.problem}")
            raise typer.Exit(_BAD_INPUT) from None
        except UpcardError as error:
            text = f"error: {error}"
            for line in text.split("\n") if isinstance(error, RunError) else [text]:
                output.note(line)
            raise typer.Exit(_BAD_INPUT if isinstance(error, InputError) else _FAILED) from None
        except BrokenPipeError:
            raise  # Typer ends quietly when the reader has gone, as after `| head`.
        except OSError as error:
            output.note(f"error: {error}")
            raise typer.Exit(_FAILED) from None
        except MemoryError:
            output.note("error: out of memory. Try smaller settings or fewer --workers.")
            raise typer.Exit(_FAILED) from None
        except KeyboardInterrupt as stop:
            interrupts.say_so(getattr(stop, "folder", None) or output.current_run())
            raise typer.Exit(interrupts.STATUS) from None


app = typer.Typer(
    cls=_Commands,
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)


def _print_version(asked: bool) -> None:
    if asked:
        typer.echo(f"upcard {__version__}")
        raise typer.Exit


@app.callback()
def _upcard(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """A card-game AI lab: build a strategy, then prove how good it is."""


app.command()(demo.demo)
app.command()(match.match)
app.command()(tournament.tournament)
app.command()(report.report)
app.command()(play.play)
app.command()(advise.advise)
app.command()(bots.bots)
app.command()(export.export)
app.command()(resume.resume)
app.command()(equity.equity)
app.command()(strength.strength)
app.command()(solve.solve)
app.command()(solution.solution)
app.command()(table.table)
app.command("range")(hand_range.hand_range)
app.command("import")(import_logs.import_logs)
app.add_typer(bot.app, name="bot")
app.add_typer(train.app, name="train")
app.add_typer(blackjack.app, name="blackjack")


def main() -> None:
    """Run the `upcard` command."""
    output.tolerate_any_encoding()
    interrupts.watch()
    # Importing Numba makes many objects that live for good. Searching them for garbage, as they
    # come and again at exit, would take a quarter of a short command's time.
    gc.set_threshold(100_000)
    try:
        app(prog_name="upcard")
    finally:
        gc.freeze()
