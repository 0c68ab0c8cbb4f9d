"""Poker: a hand evaluator, ranges, equity, hand strength, a solver, and heads-up games.

| To do this | Use |
|---|---|
| Rank or name a hand | `evaluate`, `category`, `describe`, and `incremental` inside Numba code |
| Read a range such as "QQ+,AKs:0.5" | `Range` |
| Find all-in equity, or a hand's strength and potential | `equity`, `strength` |
| Solve a postflop spot | `Spot`, `read_spot`, `estimate`, `solve`, `read_solution` |
| Play, or write a bot | `Holdem`, `Freezeout`, `Auction`, `View`, `Action` |
| Make a variant | `read_variant`, `Variant`, its phases such as `Dealing`, and `Deck` |
| Play it with Pokerbots folders and engines | `Dialect` |
| Add a twist of your own | `Phase`, `Payoff`, and `dealer` inside their methods |
"""

from importlib import import_module
from typing import TYPE_CHECKING

from upcard.poker import dealer, incremental
from upcard.poker.auction.third_card import third_card_value, third_card_values
from upcard.poker.cards import format_cards, parse_cards
from upcard.poker.equities import Equity, equity
from upcard.poker.evaluator.description import Description, describe
from upcard.poker.evaluator.strengths import category, evaluate
from upcard.poker.evaluator.tables import CATEGORIES
from upcard.poker.hand_strength import HandStrength, strength
from upcard.poker.pokerbots.dialect import Dialect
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
    Variant,
    View,
    bid,
    discard,
    raise_to,
)
from upcard.poker.rules.deck import Deck
from upcard.poker.rules.games import read_variant
from upcard.poker.rules.payoffs import Bounty, Payoff, Secrets
from upcard.poker.rules.phases import (
    Betting,
    CardAuction,
    Dealing,
    Discard,
    Needs,
    Phase,
    Repeat,
    Swap,
)
from upcard.poker.rules.view import CardEvent, Stage
from upcard.poker.starting_hands import starting_hand_equities

if TYPE_CHECKING:
    from upcard.poker.blueprint.format_1.training import BlueprintSettings
    from upcard.poker.blueprint.settings import MccfrSettings
    from upcard.poker.spots import (
        Estimate,
        Leaves,
        Situation,
        Solution,
        Spot,
        estimate,
        read_solution,
        read_spot,
        solve,
    )

__all__ = [
    "CALL",
    "CATEGORIES",
    "CHECK",
    "FOLD",
    "Action",
    "Auction",
    "Betting",
    "BlueprintSettings",
    "Bounty",
    "CardAuction",
    "CardEvent",
    "Dealing",
    "Deck",
    "Description",
    "Dialect",
    "Discard",
    "Equity",
    "Estimate",
    "Freezeout",
    "HandStrength",
    "Holdem",
    "Leaves",
    "MccfrSettings",
    "Move",
    "Needs",
    "Payoff",
    "Phase",
    "Range",
    "Repeat",
    "Secrets",
    "Situation",
    "Solution",
    "Spot",
    "Stage",
    "Swap",
    "Variant",
    "View",
    "bid",
    "category",
    "dealer",
    "describe",
    "discard",
    "equity",
    "estimate",
    "evaluate",
    "format_cards",
    "incremental",
    "parse_cards",
    "raise_to",
    "read_solution",
    "read_spot",
    "read_variant",
    "solve",
    "starting_hand_equities",
    "strength",
    "third_card_value",
    "third_card_values",
]


def __getattr__(name: str) -> object:
    """Import the solver and the blueprint's trainer when one of their names is first used.

    A bot in a match has no time to load them, and a bundled bot lacks the libraries they need.
    """
    if name == "BlueprintSettings":
        return getattr(import_module("upcard.poker.blueprint.format_1.training"), name)
    if name == "MccfrSettings":
        return getattr(import_module("upcard.poker.blueprint.settings"), name)
    if name in __all__:
        return getattr(import_module("upcard.poker.spots"), name)
    raise AttributeError(f"module 'upcard.poker' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
