"""How the library, which never prints, tells its caller how far the work has got."""

from collections.abc import Callable
from typing import NamedTuple


class Progress(NamedTuple):
    """`done` steps of `total` are finished, and `note` says how it is going."""

    done: int
    total: int
    note: str = ""


OnProgress = Callable[[Progress], None]


def ignore_progress(progress: Progress) -> None:
    """The default callback."""
