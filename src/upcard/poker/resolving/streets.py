"""A real street in the solver's terms.

The solver numbers the players in the order in which they act after the flop, so its player 0 is
seat 1.
"""

from upcard.poker.rules import Action, View
from upcard.poker.solver.betting import BetSizes, BettingRules, bet_total_of
from upcard.poker.solver.public_tree import Node, RoundEnd

SEAT_OF_PLAYER = (1, 0)
OPPONENT_FLOOR = 0.03
"""An opponent may do anything, so this is added to the probability of each of its actions."""
OWN_FLOOR = 1e-3
"""The same for the bot, which may be asked about a line that it would never take."""

_KIND_OF_LETTER = {"f": "fold", "x": "check", "c": "call"}


def player_of(seat: int) -> int:
    """Return the solver's number for a seat."""
    return 1 - seat


def hole_size_of(seat: int, view: View) -> int:
    """Return how many hole cards a seat has."""
    return len(view.hole) if seat == view.seat else view.their_cards


def hole_sizes(view: View) -> list[int]:
    """Return how many hole cards each of the solver's players has."""
    return [hole_size_of(seat, view) for seat in SEAT_OF_PLAYER]


def street_rules(view: View, sizes: BetSizes, last: RoundEnd) -> BettingRules:
    """Return the rules of a view's street from its start, with some sizes for both players."""
    their_bet = view.bet + view.to_call
    pot = view.pot - view.bet - their_bet
    effective_stack = min(view.stack + view.bet, view.their_stack + their_bet)
    _, big_blind = view.blinds
    return BettingRules(
        pot, effective_stack, [(sizes, sizes)], chip=1, last=last, min_bet=big_blind
    )


def actions_at(node: Node) -> list[Action]:
    """Return the real action that leads to each child of a decision."""
    return [
        Action(_KIND_OF_LETTER.get(child.action, "raise"), int(bet_total_of(child)))
        for child in node.children
    ]
