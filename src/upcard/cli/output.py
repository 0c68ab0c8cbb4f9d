"""Everything that a command prints.

Results go to standard output. Notes, errors and progress go to standard error, so that a script
which reads the output of `--json` gets nothing else.
"""

import io
import json
import logging
import os
import sys
import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from upcard.core.errors import InputWarning, printable
from upcard.core.progress import OnProgress, Progress
from upcard.display.commands import command_line

if TYPE_CHECKING:
    from rich.console import Console, RenderableType

_SECONDS_BETWEEN_PROGRESS_LINES = 10.0
_STDOUT_DESCRIPTOR = 1
_STDERR_DESCRIPTOR = 2

_current_run: Path | None = None


class _JsonResult(Protocol):
    def to_json(self) -> dict[str, Any]: ...


_Result = TypeVar("_Result", bound=_JsonResult)


def tolerate_any_encoding() -> None:
    """Let a character that the console lacks print as "?" rather than end the command."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")


def _console(*, stderr: bool = False) -> "Console":
    from rich.console import Console

    # Markup stays off, so that brackets and colons in a user's text are only text.
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def show(*parts: "RenderableType") -> None:
    """Print each part on its own line. Text is not wrapped, so that paths can be copied whole."""
    console = _console()
    for part in parts:
        if isinstance(part, str):
            console.print(printable(part), soft_wrap=True)
        else:
            console.print(part)


def show_json(value: dict[str, Any]) -> None:
    """Print one line of JSON."""
    sys.stdout.write(json.dumps(value, allow_nan=False) + "\n")


def report(
    result: _Result, summary: "Callable[[_Result], Iterable[RenderableType]]", *, as_json: bool
) -> None:
    """Print a result as JSON, or else what its `summary` from `upcard.display` yields."""
    if as_json:
        show_json(result.to_json())
    else:
        show(*summary(result))


def report_run(
    result: _Result, summary: "Callable[[_Result], Iterable[RenderableType]]", *, as_json: bool
) -> None:
    """Print the result of a run as `report` does, and then the command that makes its page."""
    report(result, summary, as_json=as_json)
    if folder := getattr(result, "run", None):
        note(f"To see it as a page: {command_line('report', folder, '--open')}")


def report_path(path: Path, message: str, *, as_json: bool) -> None:
    """Print the path of a file or folder that was written as JSON, or else print the message."""
    if as_json:
        show_json({"path": str(path.absolute())})
    else:
        show(message)


def dialogue(*, as_json: bool) -> AbstractContextManager[Any]:
    """Return a context for prompts and replies. With `--json`, they go to standard error."""
    return redirect_stdout(sys.stderr) if as_json else nullcontext()


def note(text: str) -> None:
    """Print one line that is not part of the result, to standard error."""
    sys.stderr.write(printable(text) + "\n")
    sys.stderr.flush()


def note_warnings(texts: Iterable[str]) -> None:
    """Print each of the warnings that a result carries as a note."""
    for text in texts:
        note(f"warning: {text}")


class _OnceOnlyHandler(logging.Handler):
    """Prints each distinct log message once, as a note."""

    def __init__(self) -> None:
        super().__init__()
        self._printed: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        message = record.getMessage()
        if message not in self._printed:
            self._printed.add(message)
            note(message)


@contextmanager
def command_context() -> Iterator[None]:
    """Wrap one command, which starts without a current run.

    Meanwhile the library's log messages are printed. They say why it waits, as when it compiles.
    So are its warnings about the input.
    """
    global _current_run
    _current_run = None
    handler = _OnceOnlyHandler()
    logger = logging.getLogger("upcard")
    logger.setLevel(logging.INFO)
    logger.addHandler(handler)
    try:
        with _input_warnings_logged(logger):
            yield
    finally:
        logger.removeHandler(handler)


@contextmanager
def _input_warnings_logged(logger: logging.Logger) -> Iterator[None]:
    """Turn each `InputWarning` into a log message, and leave other warnings as they are."""
    show_other = warnings.showwarning

    def show_warning(message: Warning | str, category: type[Warning], *place: Any) -> None:
        if issubclass(category, InputWarning):
            logger.warning("warning: %s", message)
        else:
            show_other(message, category, *place)

    with warnings.catch_warnings(action="always", category=InputWarning):
        warnings.showwarning = show_warning  # type: ignore[assignment]
        yield


@contextmanager
def running(title: str, chosen: Path | None, name: str = "") -> Iterator[tuple[Path, OnProgress]]:
    """Yield the folder for a run, and a callback that shows the run's progress.

    Args:
        title: The label of the progress bar.
        chosen: The folder that the user gave, or None for a new one under `runs/`.
        name: How the name of a new folder begins.
    """
    from upcard.runtime.runs import run_folder

    global _current_run
    with progress_bar(title) as progress, run_folder(chosen, name) as folder:
        _current_run = folder
        yield folder, progress


def current_run() -> Path | None:
    """Return the folder of this command's run, so that an interruption can say how to resume it."""
    return _current_run


@contextmanager
def progress_bar(title: str) -> Iterator[OnProgress]:
    """Yield a callback that shows progress: as a bar on a terminal, and elsewhere as rare lines."""
    with _stdout_descriptor_redirected():
        if sys.stderr.isatty():
            with _terminal_bar(title) as progress:
                yield progress
        else:
            yield _progress_lines(title)


@contextmanager
def _stdout_descriptor_redirected() -> Iterator[None]:
    """Send to standard error even what a bot's subprocess or C library prints."""
    sys.stdout.flush()
    original = os.dup(_STDOUT_DESCRIPTOR)
    os.dup2(_STDERR_DESCRIPTOR, _STDOUT_DESCRIPTOR)
    try:
        yield
    finally:
        sys.stdout.flush()
        os.dup2(original, _STDOUT_DESCRIPTOR)
        os.close(original)


@contextmanager
def _terminal_bar(title: str) -> Iterator[OnProgress]:
    import rich.progress

    with rich.progress.Progress(
        rich.progress.TextColumn(title, markup=False),
        rich.progress.BarColumn(bar_width=None),
        rich.progress.TaskProgressColumn(),
        rich.progress.TimeRemainingColumn(compact=True),
        rich.progress.TextColumn("{task.description}", markup=False),
        console=_console(stderr=True),
        transient=True,
        redirect_stdout=False,
    ) as bar:
        task = bar.add_task("", total=None)

        def update(progress: Progress) -> None:
            bar.update(
                task, completed=progress.done, total=progress.total, description=progress.note
            )

        yield update


def _progress_lines(title: str) -> OnProgress:
    last_printed = time.monotonic()

    def print_if_due(progress: Progress) -> None:
        nonlocal last_printed
        if time.monotonic() - last_printed >= _SECONDS_BETWEEN_PROGRESS_LINES:
            last_printed = time.monotonic()
            share_done = progress.done / max(progress.total, 1)
            note(f"{title} {share_done:.0%}  {progress.note}".rstrip())

    return print_if_due
