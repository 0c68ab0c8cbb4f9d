"""Heads-up Toepen, as DeepToep plays it."""

from upcard.toepen.game import ACTION_NAMES, Round, Toepen, View
from upcard.toepen.rules import CALL, FOLD, TOEP
from upcard.toepen.training import TrainingSettings

__all__ = ["ACTION_NAMES", "CALL", "FOLD", "TOEP", "Round", "Toepen", "TrainingSettings", "View"]
