"""A guess at what each of a known bot's betting actions is worth, for AIVAT's correction terms.

A checkdown value is a poor guess for a raise, since the opponent may fold to it, or may go on to
lose far more. So the opponent is modelled by its *strength*, its equity against a random hand: the
stronger it is, the larger a raise it calls, and the more it will put in later. No guess here can
bias AIVAT. The constants were fitted to lower its variance in Auction Hold'em, against `nimoa` and
`champion`.
"""

from typing import Any

import numpy as np

from upcard.poker.evaluation.imaginary_hands import ImaginaryHands
from upcard.poker.evaluation.kernels import Numbers, as_moves
from upcard.poker.evaluation.round_values import RoundValues
from upcard.poker.range_policy import RangePolicy
from upcard.poker.rules.actions import FOLD
from upcard.poker.rules.records import RAISE

_TIGHTNESSES = np.array([0, 0.5, 1, 2, 4])
_PRIOR = np.array([0.1, 0.15, 0.55, 0.15, 0.05])
_STEEPNESS = 25
_SURPRISE = 0.05
"""The chance that an opponent does the opposite of what its tightness says."""

# What each seat adds in a later round: a share of the pot and some big blinds, if the opponent has
# the usual strength. That grows exponentially with its strength.
_LATER_SHARE_OF_POT, _LATER_BIG_BLINDS = 0.25, 4
_USUAL_STRENGTH, _GROWTH_WITH_STRENGTH = 0.7, 2.5
_ROUNDS_FOR_A_RERAISE = 0.5
_SHARE_PAID_WHEN_BEHIND = 0.4


class CallModel:
    """Learns how tight an opponent is, from its answers to raises so far in a block.

    It calls if its strength is above its tightness times the cost of the call, in pots.
    """

    def __init__(self) -> None:
        self._weights = _PRIOR

    def chance(self, strength: float, costs: Numbers) -> Numbers:
        """Return the probability that it stays in, at each of some costs."""
        chances: Numbers = _calls(strength, costs[:, None]) @ self._weights
        return chances

    def observe(self, strength: float, cost: float, has_folded: bool) -> None:
        """Take in one answer."""
        calls = _SURPRISE + (1 - 2 * _SURPRISE) * _calls(strength, cost)
        weights = self._weights * (1 - calls if has_folded else calls)
        self._weights = weights / weights.sum()


def _calls(strength: float, cost: Any) -> Numbers:
    logistic: Numbers = (1 + np.tanh(_STEEPNESS / 2 * (strength - _TIGHTNESSES * cost))) / 2
    return logistic


def action_values(
    hands: ImaginaryHands,
    round_values: RoundValues,
    policy: RangePolicy,
    their_strength: float,
    calls: CallModel,
) -> Numbers:
    """Return what each action is worth to seat 0, over the hands that take it."""
    # A column for each action's range, or one for all if they have the same.
    joint = (hands.weights * (np.ones((1, 1)) if policy.is_card_blind else policy.probabilities)).T
    chances = joint.sum(axis=0)
    ranges = joint / np.where(chances, chances, 1)
    kinds, amounts = as_moves(policy.actions).T
    is_raise, bets, sign = kinds == RAISE, hands.bets, -1 if hands.seat else 1
    totals = np.maximum(amounts, max(bets))
    pots = hands.pot + 2 * totals - sum(bets)

    rounds = hands.rounds_after() + _ROUNDS_FOR_A_RERAISE * is_raise
    later = rounds * (_LATER_SHARE_OF_POT * pots + _LATER_BIG_BLINDS * hands.big_blind)
    later *= np.exp(_GROWTH_WITH_STRENGTH * (their_strength - _USUAL_STRENGTH))
    equities = round_values.equities(hands.seat)
    share_won = (equities**2 - _SHARE_PAID_WHEN_BEHIND * (1 - equities)) @ ranges
    later_gains = np.minimum(later, hands.all_in_total - totals) * share_won
    values: Numbers = round_values.mean_if_called(ranges, totals) + sign * later_gains

    if policy.actions[0] == FOLD:
        values[0] = (ranges[:, 0] * hands.payoffs_after(FOLD)).sum()
    if is_raise.any():
        if_folded = np.broadcast_to(hands.payoffs_after(policy.actions[-1], FOLD), len(hands))
        costs = totals - bets[1 - hands.seat]
        stays_in = np.where(
            is_raise, calls.chance(their_strength, costs / (pots - costs).clip(1)), 1
        )
        values = stays_in * values + (1 - stays_in) * (if_folded @ ranges)
    return values
