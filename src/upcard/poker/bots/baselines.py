"""Baseline bots that never judge their cards. They bid 0 and discard the lowest, unless noted.

The first line of each bot's docstring is its description in `upcard bots`.
"""

from collections.abc import Mapping
from random import Random
from typing import Any

import numpy as np

from upcard.core.bot import Bot
from upcard.poker.range_policy import Hands, RangePolicy
from upcard.poker.rules import CALL, CHECK, FOLD, Action, View, bid, discard, raise_to

_FACING_A_BET = (FOLD, CALL)
_FACING_NO_BET = {False: (CHECK,), True: (FOLD, CHECK)}
"""By whether a free fold counts. It does not when all-in, since only some matches then ask."""
_MOST_LISTED_CHIPS = 10**6


class _CardBlindBot(Bot):
    """Plays every hand alike. At a discard, it goes by nothing but the order of its cards."""

    remembers = False

    def probabilities(self, view: View) -> Mapping[Action, float]:
        raise NotImplementedError

    def range_probabilities(self, view: View, hands: Hands) -> Mapping[Action, Any]:
        """Return its `probabilities`, which at a discard are carried over to each hand's cards."""
        policy = self.probabilities(view)
        if not view.discards:
            return policy
        by_order = [policy.get(discard(card), 0.0) for card in sorted(view.discards)]
        return RangePolicy.from_amounts(discard, np.sort(hands, axis=1), by_order).by_action()


class _DeterministicBot(_CardBlindBot):
    def probabilities(self, view: View) -> Mapping[Action, float]:
        return {self.act(view, Random()): 1.0}


class Call(_DeterministicBot):
    """Checks or calls."""

    def act(self, view: View, rng: Random) -> Action:
        """Stay in the hand as cheaply as possible."""
        return view.check_or_call()


class Fold(_DeterministicBot):
    """Checks or folds."""

    def act(self, view: View, rng: Random) -> Action:
        """Put in no more chips."""
        return view.check_or_fold()


class AllIn(_DeterministicBot):
    """Goes all-in."""

    def act(self, view: View, rng: Random) -> Action:
        """Make the largest raise, or call if no raise is legal."""
        return view.raise_or_call(view.max_raise)


class Raise(_DeterministicBot):
    """Makes the least raise whenever it can."""

    def act(self, view: View, rng: Random) -> Action:
        """Make the minimum raise, or call if no raise is legal."""
        return view.raise_or_call(view.min_raise)


class BidAll(_DeterministicBot):
    """Bids its stack, and otherwise checks or calls."""

    def act(self, view: View, rng: Random) -> Action:
        """Bid everything, and stay in the hand at any other time."""
        return bid(view.stack) if view.is_bidding else view.check_or_call()


class RandomPoker(_CardBlindBot):
    """Any legal kind of action, and then any legal amount."""

    def act(self, view: View, rng: Random) -> Action:
        """Draw an action with one random number."""
        if view.is_bidding:
            return bid(int(rng.random() * (view.stack + 1)))
        if view.discards:
            return discard(rng.choice(view.discards))
        max_raise = view.max_raise
        passive = _FACING_A_BET if view.to_call else _FACING_NO_BET[view.can_fold and max_raise > 0]
        kinds = len(passive) + 1 if max_raise else len(passive)
        # The draw's whole part picks the kind of action, and its fraction picks a raise's amount.
        draw = rng.random() * kinds
        if draw < len(passive):
            return passive[int(draw)]
        return raise_to(max_raise - int(draw % 1 * (max_raise - view.min_raise + 1)))

    def probabilities(self, view: View) -> Mapping[Action, float]:
        """Return the probability of each legal action, or none if there are too many to list."""
        if view.stack > _MOST_LISTED_CHIPS:
            return {}
        if view.is_bidding:
            return {bid(chips): 1 / (view.stack + 1) for chips in range(view.stack + 1)}
        if view.discards:
            return {discard(card): 1 / len(view.discards) for card in view.discards}
        passive = (
            _FACING_A_BET if view.to_call else _FACING_NO_BET[view.can_fold and view.max_raise > 0]
        )
        if not view.max_raise:
            return dict.fromkeys(passive, 1 / len(passive))
        per_kind = 1 / (len(passive) + 1)
        totals = range(view.min_raise, view.max_raise + 1)
        raises = {raise_to(total): per_kind / len(totals) for total in totals}
        return dict.fromkeys(passive, per_kind) | raises
