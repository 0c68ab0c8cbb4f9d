"""The *lock*: folding through the rest of a contest, once a lead cannot be lost that way."""

import math

from upcard.core.game import CONTEST_DEALS
from upcard.poker.rules import FOLD, Action, Variant, View
from upcard.poker.rules.hand_rules import is_built_in

_RISK = 1e-4
"""Where luck decides what a fold costs, the chance that a locked contest may still be lost."""


class ContestLock:
    """Follows the hands played and the chips won in one contest.

    Args:
        game: The variant, or None for one with equal stacks and the usual payoff.
    """

    def __init__(self, game: Variant | None = None) -> None:
        self._hands_played = 0
        self._winnings = 0.0
        self._seat_0_extra = game.stakes.stacks[0] - game.stakes.stacks[1] if game else 0
        # The game is kept only if a fold may cost more than the chips put in, as with a bounty.
        self._game = game if game and game.rules.overrides("settle") else None
        self._fold_cost = self._game.fold_cost if self._game else 0.0
        phases = [step.phase for step in game.rules.plan] if game else []
        self._is_safe = all(is_built_in(phase) or not phase.moves_chips for phase in phases)

    def action(self, view: View) -> Action | None:
        """Return the cheapest action if the bot could take it from now on and win, or else None."""
        if not self._is_safe or self._hands_played >= CONTEST_DEALS:
            return None
        extra_chips = -self._seat_0_extra if view.seat else self._seat_0_extra
        put_in = (view.pot + view.their_stack - view.stack + extra_chips) // 2
        if self._winnings <= self._most_lost(put_in) + self._cost_of_later_hands(view):
            return None
        return FOLD if self._game and view.can_fold else view.check_or_fold()

    def end_hand(self, payoff: float) -> None:
        """Count a finished hand, in which the bot won `payoff` chips."""
        self._hands_played += 1
        self._winnings += payoff

    def _most_lost(self, chips: int) -> float:
        return self._game.rules.payoff.most(chips) if self._game else chips

    def _cost_of_later_hands(self, view: View) -> float:
        hands = CONTEST_DEALS - self._hands_played - 1
        costs = [self._most_lost(blind + view.ante) for blind in view.blinds]
        orbits, odd_hands = divmod(hands, 2)
        worst = orbits * sum(costs) + odd_hands * costs[1 - view.seat]
        if not (self._game and self._game.rules.fold_when_free and self._game.rules.is_built_in):
            return worst
        # Each hand is folded at once, so their costs are independent: Hoeffding's inequality holds.
        margin = (max(costs) - min(view.blinds)) * math.sqrt(hands * math.log(1 / _RISK) / 2)
        return min(worst, hands * self._fold_cost + margin)
