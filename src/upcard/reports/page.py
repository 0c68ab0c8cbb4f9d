"""A report as plain data, and helpers that keep its size bounded however long the run was."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from upcard.catalog import GameLike
from upcard.core.errors import InputError
from upcard.core.progress import OnProgress
from upcard.display.commands import command_line
from upcard.runtime.runs import Run

_Item = TypeVar("_Item")


class ReportOptions(NamedTuple):
    """The arguments of `upcard.report` that decide what a page shows. They are explained there."""

    line: str
    decisions: int | None
    bot: str
    progress: OnProgress
    path: Path
    """The file that the page is written to."""
    game: GameLike | None = None


class Page(NamedTuple):
    """A template and the values that fill it. The template escapes any text that is not `Markup`.

    Attributes:
        template: The name of a file in `templates/`.
        kind: The kind of run as the reader sees it, such as "Tournament".
        verdict: The headline, which says in one sentence how the run ended.
        parts: The template's variables.
        script: The name of a JavaScript file in `static/`, if the page is interactive.
        data: What that script reads. It is embedded as JSON.
        is_served: Whether the page comes from a local server, which its script may ask for more.
    """

    template: str
    kind: str
    verdict: str
    parts: Mapping[str, Any]
    script: str = ""
    data: Any = None
    is_served: bool = False


def command_for_another_page(run: Run, options: ReportOptions, suffix: str, *flags: str) -> str:
    """Return the command that writes another page of a run, and that works from any folder.

    The new page lies beside this one, and its name is this one's with `suffix` added.
    """
    path = options.path
    is_device = path.exists() and not path.is_file()
    folder = run.folder if is_device else path.parent
    out = folder.resolve() / f"{path.stem}-{suffix}.html"
    return command_line("report", run.folder.resolve(), "--open", "--out", out, *flags)


def thinned(items: Iterable[_Item], most: int) -> list[_Item]:
    """Return evenly spaced items, and always the first and the last: `most` + 2 at the most.

    The items are read once, and their number need not be known. Whenever too many are kept, every
    second one is dropped and the spacing doubles.
    """
    kept: list[_Item] = []
    skipped_last: list[_Item] = []
    stride = 1
    for index, item in enumerate(items):
        if index % stride == 0:
            kept.append(item)
            skipped_last = []
        else:
            skipped_last = [item]
        # Halving an odd number of items keeps the newest one.
        if len(kept) > most and len(kept) % 2 == 1:
            kept = kept[::2]
            stride *= 2
    return kept + skipped_last


def clipped(text: str, max_length: int) -> str:
    """Return the text, with an ellipsis in place of its middle if it is too long."""
    if len(text) <= max_length:
        return text
    half = max_length // 2
    return f"{text[:half]}…{text[-half:]}"


def setting_rows(settings: Mapping[str, Any]) -> list[tuple[str, str]]:
    """Return the name and value of each setting that is not None, as rows for `html.facts`."""
    return [
        (name, _setting_text(value)) for name, value in dict(settings).items() if value is not None
    ]


def _setting_text(value: object) -> str:
    """Return a value from a JSON file as text. Names, cards and paths keep their case."""
    if isinstance(value, dict):
        return "; ".join(f"{name}: {text}" for name, text in setting_rows(value))
    if isinstance(value, list):
        return ", ".join(map(_setting_text, value))
    return str(value).lower() if isinstance(value, bool) else str(value)


def require_finished(run: Run) -> None:
    """Refuse a run of a kind whose page needs its result, and say how to finish it."""
    if not run.is_finished:
        command = command_line("resume", run.folder)
        raise InputError(
            f"{run.folder} is not finished, so it has no page yet. To go on: {command}"
        )


def logged_steps(run: Run, record: type[_Item], most: int, if_none: str) -> list[_Item]:
    """Return about `most` lines of a run's log. `if_none` says what an empty one means."""
    if steps := thinned(run.records(record), most):
        return steps
    if run.manifest.log_is_partial:
        raise InputError(
            f"{run.folder} has nothing to plot, since its log was moved away. `upcard resume` "
            "prints its result."
        )
    raise InputError(f"{run.folder} {if_none}.")
