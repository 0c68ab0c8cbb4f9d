"""`upcard export`."""

import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from upcard.cli import output
from upcard.cli.options import Json


def export(
    run: Annotated[Path, Argument(metavar="RUN", help="A match or tournament of hold'em.")],
    out: Annotated[
        Path | None, Option(metavar="FILE", help="Where to.", show_default="hands.phhs in the run")
    ] = None,
    as_json: Json = False,
) -> None:
    """Save a run's hands in the Poker Hand History format."""
    from upcard import jobs
    from upcard.core.files import require_writable, user_path, write_output

    histories, numbers = jobs.export(run), itertools.count(1)
    first = list(itertools.islice(histories, 1))  # Any refusal comes before a file is begun.

    def sections() -> Iterator[str]:
        for history in itertools.chain(first, histories):
            yield f"[{next(numbers)}]\n{history}\n"

    path = user_path(out or run / "hands.phhs")
    require_writable(path)
    write_output(path, sections())
    hands = next(numbers) - 1
    if as_json:
        output.show_json({"path": str(path.absolute()), "hands": hands})
    else:
        output.show(f"Saved {hands:,} hands as {path}")
