"""Poker arithmetic: evaluate hands, read ranges, and find equity and hand strength."""

from upcard.core.cards import format_cards, parse_cards
from upcard.poker import incremental
from upcard.poker.description import Description, describe
from upcard.poker.equities import Equity, PlayerEquity, equity
from upcard.poker.evaluator import category, evaluate
from upcard.poker.hand_strength import HandStrength, strength
from upcard.poker.ranges import Range
from upcard.poker.starting_hands import starting_hand_equities
from upcard.poker.tables import CATEGORIES

__all__ = [
    "CATEGORIES",
    "Description",
    "Equity",
    "HandStrength",
    "PlayerEquity",
    "Range",
    "category",
    "describe",
    "equity",
    "evaluate",
    "format_cards",
    "incremental",
    "parse_cards",
    "starting_hand_equities",
    "strength",
]
