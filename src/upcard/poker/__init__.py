"""Poker: a hand evaluator, ranges, equity, hand strength, a solver, and heads-up games.

| To do this | Use |
|---|---|
| Rank or name a hand | `evaluate`, `category`, `describe`, and `incremental` inside Numba code |
| Read a range such as "QQ+,AKs:0.5" | `Range` |
| Find all-in equity, or a hand's strength and potential | `equity`, `strength` |
| Solve a postflop spot | `Spot`, `read_spot`, `estimate`, `solve`, `read_solution` |
| Study flops, your hands, push or fold, or a draw | `solve_flops`, `review`, `pushfold`, `odds` |
| Train the value networks of its leaves | `train_leaves`, `LeafSettings` |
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
    from upcard.poker.flops.results import FlopSolutions
    from upcard.poker.flops.solving import solve_flops
    from upcard.poker.hand_odds import Odds, odds
    from upcard.poker.push_fold import PushFold, pushfold
    from upcard.poker.reviews.results import Review
    from upcard.poker.reviews.run import review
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
    from upcard.poker.value_network.training.results import LeafTraining
    from upcard.poker.value_network.training.run import train_leaves
    from upcard.poker.value_network.training.settings import LeafSettings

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
    "FlopSolutions",
    "Freezeout",
    "HandStrength",
    "Holdem",
    "LeafSettings",
    "LeafTraining",
    "Leaves",
    "MccfrSettings",
    "Move",
    "Needs",
    "Odds",
    "Payoff",
    "Phase",
    "PushFold",
    "Range",
    "Repeat",
    "Review",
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
    "odds",
    "parse_cards",
    "pushfold",
    "raise_to",
    "read_solution",
    "read_spot",
    "read_variant",
    "review",
    "solve",
    "solve_flops",
    "starting_hand_equities",
    "strength",
    "third_card_value",
    "third_card_values",
    "train_leaves",
]

_LATE_MODULES = {
    "BlueprintSettings": "blueprint.format_1.training",
    "MccfrSettings": "blueprint.settings",
    "FlopSolutions": "flops.results",
    "solve_flops": "flops.solving",
    "Odds": "hand_odds",
    "odds": "hand_odds",
    "PushFold": "push_fold",
    "pushfold": "push_fold",
    "Review": "reviews.results",
    "review": "reviews.run",
    "LeafSettings": "value_network.training.settings",
    "LeafTraining": "value_network.training.results",
    "train_leaves": "value_network.training.run",
}


def __getattr__(name: str) -> object:
    """Import the solver and the trainers when one of their names is first used.

    A bot in a match has no time to load them, and a bundled bot lacks the libraries they need.
    """
    if name in __all__:
        return getattr(import_module(f"upcard.poker.{_LATE_MODULES.get(name, 'spots')}"), name)
    raise AttributeError(f"module 'upcard.poker' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
