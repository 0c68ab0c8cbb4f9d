"""A card-game AI lab: build a strategy, then prove how good it is."""

from importlib import import_module
from typing import TYPE_CHECKING

from upcard.core.errors import InputError, RunError, UpcardError
from upcard.core.version import __version__

if TYPE_CHECKING:
    from upcard import blackjack, poker
    from upcard.jobs import resume

__all__ = ["InputError", "RunError", "UpcardError", "__version__", "blackjack", "poker", "resume"]

_GAMES = ("blackjack", "poker")
_JOBS = ("resume",)


def __getattr__(name: str) -> object:
    # Loaded on first use, so that `import upcard` and `upcard --help` do not wait for Numba.
    if name in _GAMES:
        return import_module(f"upcard.{name}")
    if name in _JOBS:
        return getattr(import_module("upcard.jobs"), name)
    raise AttributeError(f"module 'upcard' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
