"""The list of commands, and the one place where an error becomes a message and an exit status."""

import gc
import sys
from typing import Annotated, Any, NoReturn

import typer
from typer.core import TyperGroup

from upcard.cli import (
    advise,
    blackjack,
    bot,
    bots,
    check_variant,
    demo,
    drill,
    equity,
    exploit,
    explore,
    export,
    hand_range,
    import_logs,
    interrupts,
    leaks,
    match,
    odds,
    output,
    play,
    pushfold,
    report,
    resume,
    review,
    solution,
    solve,
    strength,
    table,
    tournament,
    train,
)
from upcard.core.errors import InputError, RunError, SettingError, UpcardError
from upcard.core.version import __version__

_EXIT_FAILED = 1
_EXIT_BAD_INPUT = 2
_GC_THRESHOLD = 100_000
_SUPERVISING_COMMANDS = ("match", "tournament", "advise", "exploit", "leaks")


class _ErrorReportingGroup(TyperGroup):
    """Runs a command. An error that a user can cause ends it with a message, not a traceback."""

    def invoke(self, ctx: Any) -> Any:
        try:
            with output.command_context(), interrupts.errors_as_interrupts():
                return super().invoke(ctx)
        except SettingError as error:
            _fail(_EXIT_BAD_INPUT, f"{_flag_of(error.setting)} {error.problem}")
        except InputError as error:
            _fail(_EXIT_BAD_INPUT, str(error))
        except RunError as error:
            # It may quote several lines, such as the output of a bot that did not start.
            _fail(_EXIT_FAILED, *str(error).split("\n"))
        except BrokenPipeError:
            raise  # Typer ends quietly when the reader has gone, as after `| head`.
        except (UpcardError, OSError) as error:
            _fail(_EXIT_FAILED, str(error))
        except MemoryError:
            _fail(_EXIT_FAILED, "out of memory. Try smaller settings or fewer --workers.")
        except KeyboardInterrupt as interrupt:
            interrupts.announce(getattr(interrupt, "folder", None) or output.current_run())
            raise typer.Exit(interrupts.EXIT_STATUS) from None


def _flag_of(setting: str) -> str:
    return "-n" if setting == "n" else f"--{setting.replace('_', '-')}"


def _fail(status: int, message: str, *more_lines: str) -> NoReturn:
    for line in (f"error: {message}", *more_lines):
        output.note(line)
    raise typer.Exit(status) from None


app = typer.Typer(
    cls=_ErrorReportingGroup,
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
app.command()(exploit.exploit)
app.command()(leaks.leaks)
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
app.command()(explore.explore)
app.command()(review.review)
app.command()(drill.drill)
app.command()(pushfold.pushfold)
app.command()(odds.odds)
app.command()(table.table)
app.command("range")(hand_range.hand_range)
app.command("import")(import_logs.import_logs)
app.command("check-variant")(check_variant.check_variant)
app.add_typer(bot.app, name="bot")
app.add_typer(train.app, name="train")
app.add_typer(blackjack.app, name="blackjack")


def _start_a_process_for_python_files(words: list[str]) -> None:
    """A user's Python file plays in a child process, which can start while we are loading too."""
    if words and words[0] in _SUPERVISING_COMMANDS and any(".py" in w for w in words):
        from upcard.runtime.supervision import start_a_spare

        start_a_spare("upcard.jobs.matches")


def main() -> None:
    """Run the `upcard` command."""
    output.tolerate_any_encoding()
    interrupts.start_watchdog()
    _start_a_process_for_python_files(sys.argv[1:])
    # Imports, and Numba's above all, make many objects that are never freed. Searching them for
    # garbage, as they are made and again at exit, would take a quarter of a short command's time.
    gc.set_threshold(_GC_THRESHOLD)
    try:
        app(prog_name="upcard")
    finally:
        gc.freeze()
