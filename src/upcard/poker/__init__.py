"""Poker: the evaluator, ranges, equity and hand strength, and three heads-up games."""

from upcard.core.cards import format_cards, parse_cards
from upcard.poker import incremental
from upcard.poker.description import Description, describe
from upcard.poker.equities import Equity, PlayerEquity, equity
from upcard.poker.evaluator import category, evaluate
from upcard.poker.hand_strength import HandStrength, strength
from upcard.poker.ranges import Range
from upcard.poker.rules import (
    CALL,
    CHECK,
    FOLD,
    Action,
    Auction,
    Freezeout,
    Holdem,
    Move,
    View,
    bid,
    raise_to,
)
from upcard.poker.starting_hands import starting_hand_equities
from upcard.poker.tables import CATEGORIES

__all__ = [
    "CALL",
    "CATEGORIES",
    "CHECK",
    "FOLD",
    "Action",
    "Auction",
    "Description",
    "Equity",
    "Freezeout",
    "HandStrength",
    "Holdem",
    "Move",
    "PlayerEquity",
    "Range",
    "View",
    "bid",
    "category",
    "describe",
    "equity",
    "evaluate",
    "format_cards",
    "incremental",
    "parse_cards",
    "raise_to",
    "starting_hand_equities",
    "strength",
]
