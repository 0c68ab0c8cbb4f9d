"""Asking a person at a terminal."""

import contextlib
import select
import sys
from collections.abc import Iterator

from upcard.cli import output

_QUITS = ("q", "quit", "exit")


class LeftError(Exception):
    """The person has had enough."""


def ask(prompt: str) -> str:
    """Return a line, or raise `LeftError` for a quit or the end of input."""
    try:
        text = _read_line(prompt).strip()
    except EOFError:
        output.show("")
        raise LeftError from None
    except UnicodeDecodeError:
        return ""
    if text.lower() in _QUITS:
        raise LeftError
    return text


def _read_line(prompt: str) -> str:
    if sys.platform == "win32" or not sys.stdin.isatty():
        return input(prompt)
    sys.stdout.write(prompt)
    sys.stdout.flush()
    # A read that waits misses a Ctrl-C that came just before it, or that another thread took.
    while not select.select([sys.stdin], [], [], 0.1)[0]:
        pass
    return input()


@contextlib.contextmanager
def until_left() -> Iterator[None]:
    """End the block quietly when the person quits, or presses Ctrl-C."""
    try:
        yield
    except LeftError:
        pass
    except KeyboardInterrupt:
        output.show("")


def has_suit_signs() -> bool:
    """Return whether the terminal can show them."""
    return "?" not in "♠".encode(sys.stdout.encoding or "ascii", "replace").decode("latin-1")
