"""The exact value of any way to play, on a finite shoe.

Upcards do not interact, so each is a problem of its own. Within one, a hand's *worth* is its
expected payoff times the chance of being dealt it in one given order. That chance is the same for
every order, so the worth of hitting is simply the sum of the worths of the hands it can become.

The hole card is taken to be drawn after the player's cards, which changes no chance. A dealer's
natural is then one more final total, and the peek only refunds the second bet of a double.
"""

import functools
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from upcard.blackjack.dealer import final_totals, order_chances
from upcard.blackjack.hands import Hands, all_hands
from upcard.blackjack.policy import DOUBLE, HIT, STAND, Policy
from upcard.blackjack.rules import Rules
from upcard.blackjack.totals import CARDS, NATURAL, SHOWDOWN, full_shoe
from upcard.core.kernels import inline, kernel

Worths = NDArray[np.float64]


class Upcard(NamedTuple):
    """All about one upcard that no strategy changes. Each array has an entry for each hand."""

    share: float
    """The share of rounds that show this upcard."""
    chance: NDArray[np.float64]
    """Of being dealt the hand in one given order."""
    dealer_natural: NDArray[np.float64]
    """The chance of one, given the hand."""
    stand: Worths
    double: Worths
    bust: Worths
    """The part of a hit's worth that comes from the cards that bust."""


@functools.lru_cache(maxsize=4 * CARDS)
def analyse_upcard(rules: Rules, upcard: int) -> Upcard:
    """Return the worths that hold against `upcard`, off a full shoe."""
    hands, shoe = all_hands(), full_shoe(rules)
    share = shoe[upcard] / shoe.sum()
    shoe[upcard] -= 1
    chance = order_chances(hands.cards, shoe)
    possible = chance > 0
    dealer = np.zeros((len(SHOWDOWN), len(chance)))
    dealer[:, possible] = final_totals(shoe - hands.cards[possible], upcard, rules)

    stand = chance * (SHOWDOWN[hands.total] * dealer.T).sum(axis=1)
    stand[hands.total == NATURAL] *= rules.blackjack_pays
    bust = _sum_over_draws(chance, hands) - chance
    refund = chance * dealer[NATURAL] * rules.peek
    double = 2 * (_sum_over_draws(stand, hands) + bust) + refund
    return Upcard(float(share), chance, dealer[NATURAL], stand, double, bust)


def upcard_values(rules: Rules, upcard: int, policies: Policy) -> NDArray[np.float64]:
    """Return the expected payoff against `upcard` of each policy in [policy, turn, total].

    Where a policy leaves several actions open, each hand takes the best for its exact cards.
    """
    hands = all_hands()
    values = np.empty(len(policies))
    worths = np.zeros(len(hands.cards) + 1)
    _value_policies(
        hands, analyse_upcard(rules, upcard), np.array(policies, order="C"), worths, values
    )
    return values


def policy_values(rules: Rules, policies: Policy) -> NDArray[np.float64]:
    """Return the expected payoff of each policy in [policy, upcard, turn, total]."""
    values = np.zeros(len(policies))
    for upcard in range(CARDS):
        values += weighted_upcard_values(rules, upcard, policies[:, upcard])
    return values


def weighted_upcard_values(rules: Rules, upcard: int, policies: Policy) -> NDArray[np.float64]:
    """Return what `upcard` adds to the value of each policy in [policy, turn, total]."""
    # Relatives in a population mostly play an upcard alike, so each way is valued once.
    flat = np.ascontiguousarray(policies).reshape(len(policies), -1)
    whole = flat.view(np.dtype((np.void, flat.shape[1]))).ravel()
    _, firsts, copies = np.unique(whole, return_index=True, return_inverse=True)
    values = upcard_values(rules, upcard, policies[firsts])
    return analyse_upcard(rules, upcard).share * values[copies]


def hit_worths(rules: Rules, upcard: int, policy: Policy) -> Worths:
    """Return each hand's worth if it hits and then follows `policy`, [turn, total]."""
    hands, analysis = all_hands(), analyse_upcard(rules, upcard)
    worths = np.zeros(len(hands.cards) + 1)
    _value_policies(hands, analysis, np.array([policy]), worths, np.empty(1))
    return _sum_over_draws(worths[:-1], hands) + analysis.bust


def _sum_over_draws(worths: Worths, hands: Hands) -> Worths:
    """Return, for each hand, the sum of `worths` over the hands that it can become."""
    sums: Worths = np.append(worths, 0.0)[hands.after_draw].sum(axis=1)
    return sums


@inline
def _worth(hands: Hands, upcard: Upcard, hand: int, actions: int, worths: Worths) -> float:
    best: float = upcard.stand[hand] if actions & STAND else -np.inf
    if actions & DOUBLE:
        best = max(best, upcard.double[hand])
    if actions & HIT:
        hit = upcard.bust[hand]
        for card in range(CARDS):
            hit += worths[hands.after_draw[hand, card]]
        best = max(best, hit)
    return best


@kernel
def _value_policies(
    hands: Hands, upcard: Upcard, policies: Policy, worths: Worths, values: NDArray[np.float64]
) -> None:
    for policy in range(len(policies)):
        for hand in range(len(hands.total)):
            total = hands.total[hand]
            if total == NATURAL:
                worths[hand] = upcard.stand[hand]
            elif upcard.chance[hand] > 0:
                actions = policies[policy, hands.turn[hand], total]
                worths[hand] = _worth(hands, upcard, hand, actions, worths)
        value = 0.0
        for first in range(CARDS):
            for second in range(CARDS):
                value += worths[hands.opening[first, second]]
        values[policy] = value
