"""Heads-up no-limit hold'em, Auction Hold'em and the freezeout, on one betting core."""

from upcard.poker.rules.actions import CALL, CHECK, FOLD, Action, bid, raise_to
from upcard.poker.rules.games import Auction, Freezeout, Holdem
from upcard.poker.rules.view import Move, View

__all__ = [
    "CALL",
    "CHECK",
    "FOLD",
    "Action",
    "Auction",
    "Freezeout",
    "Holdem",
    "Move",
    "View",
    "bid",
    "raise_to",
]
