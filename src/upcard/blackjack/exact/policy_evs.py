"""The exact EV of a policy, by dynamic programming over the player's hands.

The hands are visited from the most points to the fewest. A hand's EV for hitting is then a sum over
hands that are already done, and `hand_evs` has supplied the other actions. All EVs of single hands
are weighted as that module describes.

A policy may leave several actions open at a decision. Each hand then takes the best of them for its
exact cards. So `legal_actions`, taken as a policy, gives composition-dependent optimal play.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from upcard.blackjack.chart import Chart
from upcard.blackjack.exact.hand_evs import (
    UNSPLIT_LAYER,
    UpcardAnalysis,
    analyse_upcard,
    split_layer,
)
from upcard.blackjack.exact.hands import Floats, PlayerHands, all_hands
from upcard.blackjack.exact.splits import NON_PAIR_CARD, PAIR_CARD, SECOND_CARDS
from upcard.blackjack.policy import (
    ACTIONS,
    DOUBLE,
    FIRST,
    HIT,
    LATER,
    PAIR,
    SPLIT,
    SPLIT_HAND,
    STAND,
    SURRENDER,
    Policy,
    legal_actions,
    policy_of,
)
from upcard.blackjack.rules import NO_CHARLIE, Rules
from upcard.blackjack.totals import ACE, AFTER_SPLIT, CARDS, LIVE_TOTALS, NATURAL, OPENING
from upcard.jit.kernels import entry_point, i64, kernel, kernel_helper, u64


class HandPolicy(NamedTuple):
    """The actions that are open to every hand against one upcard.

    Attributes:
        unsplit: [hand]: those of a hand that was not split.
        after_split: [hand]: those of a hand after a split.
        split_aces: [card]: those of a split ace that has this second card.
    """

    unsplit: Policy
    after_split: Policy
    split_aces: Policy


class _PolicyScratch(NamedTuple):
    """One policy's actions and EVs for every hand. The EVs end in an extra 0, for a bust.

    Attributes:
        actions: The actions that are open to each hand.
        evs: [hand]: its weighted EV if it was not split.
        evs_after_split: [hand]: its weighted EV in the split layer that was filled last.
    """

    actions: HandPolicy
    evs: Floats
    evs_after_split: Floats


def chart_ev(chart: Chart, rules: Rules) -> float:
    """Return a chart's exact EV."""
    return float(policy_evs(rules, policy_of(chart.codes[None], rules))[0])


def evs_with_one_change(
    chart: Chart, rows: NDArray[np.intp], upcards: NDArray[np.intp], codes: ArrayLike, rules: Rules
) -> Floats:
    """Return the chart's EV after each of some changes, each made alone.

    Change i puts `codes[i]` into the cell `[rows[i], upcards[i]]`. One code may serve for all.
    """
    if not len(rows):
        return np.zeros(0)
    variants = np.tile(chart.codes, (len(rows), 1, 1))
    variants[np.arange(len(rows)), rows, upcards] = codes
    return policy_evs(rules, policy_of(variants, rules))


def policy_evs(rules: Rules, policies: Policy) -> Floats:
    """Return the EV of each policy in [policy, upcard, turn, total]."""
    evs = np.zeros(len(policies))
    for upcard in range(CARDS):
        evs += upcard_contributions(rules, upcard, policies[:, upcard])
    return evs


def upcard_contributions(rules: Rules, upcard: int, policies: Policy) -> Floats:
    """Return `upcard_evs` times the probability of that upcard."""
    # Related charts in a population mostly play an upcard alike, so duplicates are evaluated once.
    flat = np.ascontiguousarray(policies).reshape(len(policies), -1)
    as_bytes = flat.view(np.dtype((np.void, flat.shape[1]))).ravel()
    _, distinct, copy_of = np.unique(as_bytes, return_index=True, return_inverse=True)
    evs = upcard_evs(rules, upcard, policies[distinct])
    return analyse_upcard(rules, upcard).frequency * evs[copy_of]


def upcard_evs(rules: Rules, upcard: int, policies: Policy) -> Floats:
    """Return the EV, given `upcard`, of each policy in [policy, turn, total].

    If a policy leaves actions open, each hand takes the best one for its cards and its layer. The
    result is then an upper bound on the EV of every way to fix those actions.
    """
    evs = np.empty(len(policies))
    analysis = analyse_upcard(rules, upcard)
    _evaluate_policies(all_hands(), analysis, np.array(policies, order="C"), _new_scratch(), evs)
    return evs


class PolicyEvaluator:
    """Gives `upcard_evs` for one policy after another, with less to prepare for each."""

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self._analyses = [analyse_upcard(rules, upcard) for upcard in range(CARDS)]
        self._policies = legal_actions(rules)[None]
        self._evs = np.empty(1)
        self._others = self._policies, _new_scratch(), self._evs
        self._evaluate = entry_point(
            _evaluate_policies, all_hands(), self._analyses[0], *self._others
        )

    def ev(self, upcard: int, policy: Policy) -> float:
        """Return a policy's EV, given the upcard."""
        self._policies[0] = policy
        self._evaluate(all_hands(), self._analyses[upcard], *self._others)
        return float(self._evs[0])


def optimal_upcard_ev(rules: Rules, upcard: int) -> float:
    """Return the EV, given `upcard`, of composition-dependent optimal play."""
    evs = action_evs(rules, analyse_upcard(rules, upcard), legal_actions(rules))
    return float(evs.max(axis=0)[all_hands().opening].sum())


def action_evs(rules: Rules, analysis: UpcardAnalysis, policy: Policy) -> Floats:
    """Return [action, hand]: the weighted EV of taking the action and then following `policy`.

    An illegal action gets minus infinity. Where the policy leaves actions open, a split hand takes
    the one that would be best for the same cards without a split. That strategy is known as CDZ-.
    """
    return _resolve(rules, analysis, policy)[0]


def optimal_hand_policy(rules: Rules, upcard: int) -> HandPolicy:
    """Return composition-dependent optimal play off a full shoe, with one action for each hand."""
    evs, actions = _resolve(rules, analyse_upcard(rules, upcard), legal_actions(rules))
    return actions._replace(unsplit=_best_actions(evs))


def hand_policy_ev(analysis: UpcardAnalysis, actions: HandPolicy) -> float:
    """Return the EV, given the upcard, of playing every hand by `actions`."""
    return _evaluate_hand_policy(all_hands(), analysis, _new_scratch()._replace(actions=actions))


def insurance_evs(analysis: UpcardAnalysis) -> Floats:
    """Return [hand]: the weighted EV of insurance, a side bet of a half that pays 2 to 1."""
    return (3 * analysis.dealer_natural - analysis.probability) / 2


def _resolve(rules: Rules, analysis: UpcardAnalysis, policy: Policy) -> tuple[Floats, HandPolicy]:
    """Return `action_evs`, and the policy with one action for each split hand."""
    hands = all_hands()
    evs, scratch = _unsplit_evs(analysis, policy)
    if rules.split_hands > 1:
        plain = evs
        if rules.charlie:  # A split hand must not play for a Charlie, which it cannot have.
            plain, _ = _unsplit_evs(analysis._replace(charlie=NO_CHARLIE), policy)
        _, after_split, split_aces = scratch.actions
        after_split[:] = _best_actions(_only_allowed(plain, after_split))
        split_aces[:] = _best_actions(_only_allowed(plain[:, hands.opening[ACE]], split_aces))
        split_evs = np.empty(CARDS)
        _evaluate_splits(hands, analysis, scratch, split_evs)
        evs[ACTIONS.index(SPLIT), hands.opening.diagonal()] = split_evs
    return _only_allowed(evs, _legal_actions_by_hand(rules)), scratch.actions


def _unsplit_evs(analysis: UpcardAnalysis, policy: Policy) -> tuple[Floats, _PolicyScratch]:
    """Return [action, hand] for every action but a split, legal or not, and the work so far."""
    hands = all_hands()
    scratch = _new_scratch()
    _evaluate_policies(hands, analysis, np.array([policy]), scratch, np.empty(1))
    is_charlie = hands.size >= analysis.charlie
    by_action = {
        STAND: np.where(is_charlie, scratch.evs[:-1], analysis.stand[UNSPLIT_LAYER]),
        HIT: hands.sum_over_draws(scratch.evs[:-1]) + analysis.bust[UNSPLIT_LAYER],
        DOUBLE: analysis.double[UNSPLIT_LAYER],
        SPLIT: np.zeros(len(hands.total)),
        SURRENDER: analysis.surrender,
    }
    return np.array([by_action[action] for action in ACTIONS]), scratch


def _best_actions(evs: Floats) -> Policy:
    best: Policy = np.array(ACTIONS, np.uint8)[evs.argmax(axis=0)]
    return best


def _legal_actions_by_hand(rules: Rules) -> Policy:
    hands = all_hands()
    legal = legal_actions(rules)
    is_live = (hands.total != NATURAL) & (hands.size < rules.charlie_size)
    by_hand = np.full(len(hands.total), STAND, np.uint8)
    by_hand[is_live] = legal[hands.turn[is_live], hands.total[is_live]]
    by_hand[hands.opening.diagonal()] = legal[PAIR, :CARDS]
    return by_hand


def _only_allowed(evs: Floats, allowed: Policy) -> Floats:
    """Return `evs` [action, hand], with minus infinity for what is not in `allowed` [hand]."""
    return np.where(allowed & np.array(ACTIONS)[:, None], evs, -np.inf)


def _new_scratch() -> _PolicyScratch:
    count = len(all_hands().cards)
    actions = HandPolicy(*(np.zeros(size, np.uint8) for size in (count, count, CARDS)))
    return _PolicyScratch(actions, np.zeros(count + 1), np.zeros(count + 1))


@kernel_helper
def _best_ev(
    hands: PlayerHands, analysis: UpcardAnalysis, layer: int, hand: int, actions: int, evs: Floats
) -> float:
    """Return a hand's weighted EV under the best of `actions`, other than a split."""
    stand: float = analysis.stand[layer, hand]
    if actions == STAND:  # Most hands do.
        return stand
    best = stand if actions & STAND else -np.inf
    if actions & HIT:
        hit = analysis.bust[layer, hand]
        for card in range(CARDS):
            hit += evs[hands.after_draw[hand, card]]
        best = max(best, hit)
    if actions & DOUBLE:
        best = max(best, analysis.double[layer, hand])
    if actions & SURRENDER:
        best = max(best, analysis.surrender[hand])
    return best


@kernel_helper
def _fill_unsplit_layer(
    hands: PlayerHands, analysis: UpcardAnalysis, actions: Policy, evs: Floats
) -> None:
    if analysis.charlie == NO_CHARLIE:
        _fill_layer(hands, analysis, i64(UNSPLIT_LAYER), actions, evs)
        return
    for hand in range(len(hands.size)):
        if hands.size[hand] >= analysis.charlie:  # It wins, unless the dealer has a natural.
            evs[hand] = analysis.probability[hand] - 2 * analysis.dealer_natural[hand]
        else:
            evs[hand] = _best_ev(hands, analysis, u64(UNSPLIT_LAYER), u64(hand), actions[hand], evs)


@kernel_helper
def _fill_layer(
    hands: PlayerHands, analysis: UpcardAnalysis, layer: int, actions: Policy, evs: Floats
) -> None:
    for index in range(analysis.layer_starts[layer], analysis.layer_starts[layer + 1]):
        hand = analysis.layer_hands[u64(index)]
        evs[hand] = _best_ev(hands, analysis, u64(layer), hand, actions[hand], evs)


@kernel_helper
def _split_ev(
    hands: PlayerHands, analysis: UpcardAnalysis, pair: int, scratch: _PolicyScratch
) -> float:
    """Return the weighted EV of splitting a pair."""
    # The split layers leave out a natural that the peek finds. It takes the original bet.
    ev: float = -analysis.dealer_natural[hands.opening[pair, pair]] if analysis.peek else 0.0
    actions, evs = scratch.actions, scratch.evs_after_split
    for second_card in range(len(SECOND_CARDS)):
        layer = split_layer(pair, second_card)
        if pair != ACE or analysis.hit_split_aces:
            _fill_layer(hands, analysis, layer, actions.after_split, evs)
        for card in range(CARDS):
            if second_card == (PAIR_CARD if card == pair else NON_PAIR_CARD):
                hand = hands.opening[pair, card]
                if pair == ACE:
                    ev += _best_ev(hands, analysis, u64(layer), hand, actions.split_aces[card], evs)
                else:
                    ev += evs[hand]
    return ev


@kernel
def _evaluate_splits(
    hands: PlayerHands, analysis: UpcardAnalysis, scratch: _PolicyScratch, evs: Floats
) -> None:
    for pair in range(CARDS):
        evs[pair] = _split_ev(hands, analysis, pair, scratch)


@kernel_helper
def _look_up_actions(
    hands: PlayerHands, policy: Policy, hit_split_aces: bool, actions: HandPolicy
) -> None:
    """Expand a policy by totals into the actions of every hand."""
    unsplit, after_split, split_aces = actions
    later = policy[LATER]
    for hand in range(len(hands.total)):
        # `min` keeps the natural in bounds. The hands of two cards are overwritten below.
        unsplit[hand] = later[min(hands.total[hand], u64(LIVE_TOTALS - 1))]
    for hand in range(len(hands.total)):
        after_split[hand] = unsplit[hand]
    for first in range(CARDS):
        for second in range(CARDS):
            hand = hands.opening[first, second]
            total = OPENING[first, second]
            unsplit[hand] = STAND if total == NATURAL else policy[FIRST, total]
            after_split[hand] = policy[SPLIT_HAND, AFTER_SPLIT[first, second]]
        unsplit[hands.opening[first, first]] = policy[PAIR, first]
        split_aces[first] = later[AFTER_SPLIT[ACE, first]] if hit_split_aces else STAND


@kernel_helper
def _round_ev(hands: PlayerHands, analysis: UpcardAnalysis, scratch: _PolicyScratch) -> float:
    """Return the EV, given the upcard, of `scratch.actions`."""
    evs = scratch.evs
    _fill_unsplit_layer(hands, analysis, scratch.actions.unsplit, evs)
    ev = 0.0
    for first in range(CARDS):
        pair_hand = hands.opening[first, first]
        if scratch.actions.unsplit[pair_hand] & SPLIT:
            evs[pair_hand] = max(evs[pair_hand], _split_ev(hands, analysis, first, scratch))
        for second in range(CARDS):
            ev += evs[hands.opening[first, second]]
    return ev


@kernel
def _evaluate_hand_policy(
    hands: PlayerHands, analysis: UpcardAnalysis, scratch: _PolicyScratch
) -> float:
    return _round_ev(hands, analysis, scratch)


@kernel
def _evaluate_policies(
    hands: PlayerHands,
    analysis: UpcardAnalysis,
    policies: Policy,
    scratch: _PolicyScratch,
    results: Floats,
) -> None:
    for index in range(len(policies)):
        _look_up_actions(hands, policies[index], analysis.hit_split_aces, scratch.actions)
        results[index] = _round_ev(hands, analysis, scratch)
