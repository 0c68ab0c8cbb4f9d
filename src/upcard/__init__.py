"""A card-game AI lab: build a strategy, then prove how good it is.

>>> import upcard
>>> upcard.match("holdem", "nimoa", "fold", n=4000, seed=1).verdict
'better'

This module has matches, training, exploitability, runs and reports. The games have their tools in
`upcard.blackjack`, `upcard.poker` and `upcard.toepen`, and `upcard.envs` has the environments.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from upcard.core.errors import IllegalActionError, InputError, InputWarning, RunError, UpcardError
from upcard.core.version import __version__

if TYPE_CHECKING:
    from upcard import blackjack, poker, toepen
    from upcard.arena import Match, Tournament
    from upcard.arena.advice import Advice
    from upcard.catalog import load_bot, load_game
    from upcard.core.bot import Bot
    from upcard.core.game import Codec, Game, State
    from upcard.core.progress import Progress
    from upcard.jobs.advice import advise
    from upcard.jobs.bot_folders import check_bot, new_bot
    from upcard.jobs.bundling import bundle_bot
    from upcard.jobs.exploiting import exploit
    from upcard.jobs.exploring import explore
    from upcard.jobs.exporting import export
    from upcard.jobs.leak_finding import leaks
    from upcard.jobs.listing import bots
    from upcard.jobs.log_import import import_logs
    from upcard.jobs.matches import match, tournament
    from upcard.jobs.reporting import report
    from upcard.jobs.resuming import resume
    from upcard.jobs.tables import make_table
    from upcard.jobs.training import train
    from upcard.jobs.variant_check import check_variant
    from upcard.learn.exploitation import Exploitation, LineLeak
    from upcard.learn.selfplay.results import SelfPlayTraining
    from upcard.learn.selfplay.settings import SelfPlaySettings
    from upcard.learn.tabular.leaks import Leak
    from upcard.learn.tabular.training import CfrSettings, CfrTraining
    from upcard.poker.leaks.results import HabitLeak, LeakReport
    from upcard.toepen.training import Training

__all__ = [
    "Advice",
    "Bot",
    "CfrSettings",
    "CfrTraining",
    "Codec",
    "Exploitation",
    "Game",
    "HabitLeak",
    "IllegalActionError",
    "InputError",
    "InputWarning",
    "Leak",
    "LeakReport",
    "LineLeak",
    "Match",
    "Progress",
    "RunError",
    "SelfPlaySettings",
    "SelfPlayTraining",
    "State",
    "Tournament",
    "Training",
    "UpcardError",
    "__version__",
    "advise",
    "blackjack",
    "bots",
    "bundle_bot",
    "check_bot",
    "check_variant",
    "exploit",
    "explore",
    "export",
    "import_logs",
    "leaks",
    "load_bot",
    "load_game",
    "make_table",
    "match",
    "new_bot",
    "poker",
    "report",
    "resume",
    "toepen",
    "tournament",
    "train",
]

# `envs` is not listed above, since `import *` must work without its extra.
_PACKAGES = ("blackjack", "envs", "poker", "toepen")
_HOMES = {
    "arena": ("Match", "Tournament"),
    "arena.advice": ("Advice",),
    "catalog": ("load_bot", "load_game"),
    "core.bot": ("Bot",),
    "core.game": ("Codec", "Game", "State"),
    "core.progress": ("Progress",),
    "jobs.advice": ("advise",),
    "jobs.bot_folders": ("check_bot", "new_bot"),
    "jobs.bundling": ("bundle_bot",),
    "jobs.exploiting": ("exploit",),
    "jobs.exploring": ("explore",),
    "jobs.exporting": ("export",),
    "jobs.leak_finding": ("leaks",),
    "jobs.log_import": ("import_logs",),
    "jobs.variant_check": ("check_variant",),
    "jobs.listing": ("bots",),
    "jobs.matches": ("match", "tournament"),
    "jobs.reporting": ("report",),
    "jobs.resuming": ("resume",),
    "jobs.tables": ("make_table",),
    "jobs.training": ("train",),
    "learn.exploitation": ("Exploitation", "LineLeak"),
    "learn.selfplay.results": ("SelfPlayTraining",),
    "learn.selfplay.settings": ("SelfPlaySettings",),
    "learn.tabular.leaks": ("Leak",),
    "learn.tabular.training": ("CfrSettings", "CfrTraining"),
    "poker.leaks.results": ("HabitLeak", "LeakReport"),
    "toepen.training": ("Training",),
}


def __getattr__(name: str) -> object:
    # Loaded on first use, so that `import upcard` and `upcard --help` do not wait for NumPy.
    if name in _PACKAGES:
        return import_module(f"upcard.{name}")
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"upcard.{home}"), name)
    raise AttributeError(f"module 'upcard' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
