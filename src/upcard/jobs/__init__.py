"""Starting and resuming runs of every kind, and the other work behind a command."""

from upcard.jobs.advice import Advice, advise
from upcard.jobs.bot_folders import Bundle, bundle_bot, check_bot, new_bot
from upcard.jobs.game_logs import import_logs
from upcard.jobs.matches import export, match, tournament
from upcard.jobs.resuming import resume
from upcard.jobs.training import Training, train
from upcard.poker.blueprint.training import BlueprintSettings, BlueprintTraining
from upcard.poker.pokerbots.checks import BotCheck

__all__ = [
    "Advice",
    "BlueprintSettings",
    "BlueprintTraining",
    "BotCheck",
    "Bundle",
    "Training",
    "advise",
    "bundle_bot",
    "check_bot",
    "export",
    "import_logs",
    "match",
    "new_bot",
    "resume",
    "tournament",
    "train",
]
