"""A card-game AI lab: build a strategy, then prove how good it is."""

from importlib import import_module
from typing import TYPE_CHECKING

from upcard.core.errors import IllegalActionError, InputError, RunError, UpcardError
from upcard.core.version import __version__

if TYPE_CHECKING:
    from upcard import blackjack, poker, toepen
    from upcard.arena import Match, Tournament
    from upcard.catalog import load_bot, load_game
    from upcard.core.game import Bot, Codec, Game, State
    from upcard.jobs import (
        Advice,
        Training,
        advise,
        bundle_bot,
        check_bot,
        export,
        import_logs,
        match,
        new_bot,
        resume,
        tournament,
        train,
    )
    from upcard.reports import report

__all__ = [
    "Advice",
    "Bot",
    "Codec",
    "Game",
    "IllegalActionError",
    "InputError",
    "Match",
    "RunError",
    "State",
    "Tournament",
    "Training",
    "UpcardError",
    "__version__",
    "advise",
    "blackjack",
    "bundle_bot",
    "check_bot",
    "export",
    "import_logs",
    "load_bot",
    "load_game",
    "match",
    "new_bot",
    "poker",
    "report",
    "resume",
    "toepen",
    "tournament",
    "train",
]

_PACKAGES = ("blackjack", "envs", "poker", "toepen")
_HOMES = {
    "arena": ("Match", "Tournament"),
    "catalog": ("load_bot", "load_game"),
    "core.game": ("Bot", "Codec", "Game", "State"),
    "jobs": (
        "Advice",
        "Training",
        "advise",
        "bundle_bot",
        "check_bot",
        "export",
        "import_logs",
        "new_bot",
        "match",
        "resume",
        "tournament",
        "train",
    ),
    "reports": ("report",),
}


def __getattr__(name: str) -> object:
    # Loaded on first use, so that `import upcard` and `upcard --help` do not wait for Numba.
    if name in _PACKAGES:
        return import_module(f"upcard.{name}")
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"upcard.{home}"), name)
    raise AttributeError(f"module 'upcard' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
