"""Saying what to install when an optional dependency is missing."""

from collections.abc import Iterator
from contextlib import contextmanager

from upcard.core.errors import InputError


class MissingExtraError(InputError, ImportError):
    """Something needs packages that are not installed."""


@contextmanager
def needs_extra(extra: str, purpose: str) -> Iterator[None]:
    """Wrap the imports of an extra's packages."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f"{purpose} needs {error.name}, which is in upcard's extra {extra}. "
            f'In its folder, run: python -m pip install ".[{extra}]"'
        ) from None
