"""Playing a blueprint against a model of the opponent, to find where leaving it would pay.

The model is the blueprint with its action classes *tilted*: each is weighted, in each situation, so
that it comes as often as the real opponent takes it. Where the blueprint never takes a class, the
hands that suit it best take it first. The weights are fitted as the hands are played. Its raises
have the sizes that the real opponent's had. This is the idea of the deviation-based best response
of Ganzfried and Sandholm (2011, "Game theory-based opponent modeling in large imperfect-information
games").

At each of the bot's own decisions, every action is played out once with common random numbers. The
gain of its class over the blueprint is added up by stage, situation and *strength band*.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from upcard.core.seeds import Key
from upcard.jit.kernels import i64, kernel, kernel_helper, short_kernel, u64
from upcard.jit.streams import next_uniform, open_stream
from upcard.poker.blueprint.abstract_hand import (
    ABSTRACT_STATE,
    TREE_SIZE,
    AbstractTable,
    begin_deal,
    common_stream,
    enter_stage,
    finish_round,
    play,
)
from upcard.poker.blueprint.action_abstraction import MAX_ACTIONS
from upcard.poker.blueprint.all_in_values import (
    AllInCache,
    call_ends_all_choices,
    called_value,
    new_all_in_cache,
)
from upcard.poker.blueprint.flat_layout import FlatLayout
from upcard.poker.blueprint.situations import (
    ACTION_CLASSES,
    CALLS,
    FOLDS,
    KEPT_SIZES,
    RAISES,
    SITUATIONS,
    raise_class,
    situation_of,
)
from upcard.poker.blueprint.strategy import Blueprint
from upcard.poker.blueprint.training_table import sign_for
from upcard.poker.rules import Variant, betting
from upcard.poker.rules.dealer import pot_of
from upcard.poker.rules.records import (
    BID,
    CALL,
    DISCARD,
    FOLD,
    HAND,
    NOBODY,
    RAISE,
    Record,
    copy_hand,
)

STRENGTH_BANDS = 16
VISITS, POTS, GAINS, SQUARED_GAINS, RISKS = range(5)
"""The first axis of `ResponseSearch.sums`. A risk is the square of the last stake."""

_FLOOR = 0.05
"""Before the tilt, an action that suits a hand perfectly gets this much more probability."""
_TRACE = 1e-6
"""This is added to `usual`, so that it shows which classes are possible at all."""
_TILT_RATE, _LEAST_TARGET, _MOST_TILT = 0.01, 0.05, 1e4

_DECISION = np.dtype(
    [
        ("blueprint", "f8", MAX_ACTIONS),
        ("policy", "f8", MAX_ACTIONS),
        ("values", "f8", MAX_ACTIONS),
        ("risks", "f8", MAX_ACTIONS),
        ("classes", "i8", MAX_ACTIONS),
        ("class_sizes", "i8", ACTION_CLASSES),
        ("count", "i8"),
        ("situation", "i8"),
        ("band", "i8"),
    ],
    align=True,
)


class ResponseSearch(NamedTuple):
    """All that the kernel works on.

    Attributes:
        table: The game.
        weights: The blueprint's weight for each action of each infoset.
        equities: [stage, bucket]: the share of the pot against a good hand.
        targets: [stage, situation, class]: how often the model is to take each class.
        tilts: The same: the weights that make it do so.
        usual: The same: the sum of the blueprint's own probabilities at the model's decisions.
        sizes: [stage, situation, sample]: the pot fractions of its raises, or `TREE_SIZE`.
        departures: [stage, situation, band, class]: the chance that the bot takes a class in place
            of the blueprint's action.
        sums: `VISITS`, `POTS`, `GAINS`, `SQUARED_GAINS` or `RISKS`, and then the same axes.
        all_ins: The values of the all-ins that have been called in this deal.
        hands: The hand that is played, and a branch of it.
        states: Their abstract states.
        decisions: Their present decisions.
    """

    table: AbstractTable
    weights: NDArray[np.uint8]
    equities: NDArray[np.float64]
    targets: NDArray[np.float64]
    tilts: NDArray[np.float64]
    usual: NDArray[np.float64]
    sizes: NDArray[np.float64]
    departures: NDArray[np.float64]
    sums: NDArray[np.float64]
    all_ins: AllInCache
    hands: NDArray[Any]
    states: NDArray[Any]
    decisions: NDArray[Any]

    @classmethod
    def for_blueprint(cls, blueprint: Blueprint, game: Variant) -> "ResponseSearch":
        """Return a search in which both sides still play the blueprint."""
        _, cards, layout = blueprint.game
        shape = len(layout.bucket_counts), SITUATIONS, ACTION_CLASSES
        by_band = *shape[:2], STRENGTH_BANDS, ACTION_CLASSES
        return cls(
            AbstractTable.for_game(game, cards, FlatLayout.from_layout(layout)),
            blueprint.weights,
            cards.equities(),
            np.zeros(shape),
            np.ones(shape),
            np.zeros(shape),
            np.full((*shape[:2], KEPT_SIZES), TREE_SIZE),
            np.zeros(by_band),
            np.zeros((RISKS + 1, *by_band)),
            new_all_in_cache(),
            *(np.zeros(2, each) for each in (HAND, ABSTRACT_STATE, _DECISION)),
        )


@kernel_helper
def strength_band(equity: float) -> int:
    """Return the band of a share of the pot from 0 to 1."""
    return min(int(equity * STRENGTH_BANDS), STRENGTH_BANDS - 1)


@kernel
def play_hands(search: ResponseSearch, key: Key, count: int, values_actions: bool) -> None:
    """Play some hands, and fit the tilts. If `values_actions` is on, add to the sums too."""
    hand, state, decision = search.hands[0], search.states[0], search.decisions[0]
    for number in range(count):
        own_seat = number % 2
        begin_deal(search.table, hand, state, 0.0, open_stream(key, number))
        while _reach_decision(search, i64(0), own_seat):
            kind = search.table.layout.nodes[u64(state.node)].kind[0]
            if kind != DISCARD and hand.seat != own_seat:
                _fit_tilts(search, i64(state.stage), decision)
            elif kind != DISCARD and values_actions:
                _value_actions(search, own_seat)
            _play(search, i64(0), _sampled_action(search, state, decision), own_seat)


@short_kernel
def _play(search: ResponseSearch, level: int, action: int, own_seat: int) -> None:
    """Play an action. A raise of the model's has a real size, and follows the nearest edge."""
    hand, state, decision = search.hands[level], search.states[level], search.decisions[level]
    node, size = search.table.layout.nodes[u64(state.node)], TREE_SIZE
    if hand.seat != own_seat and node.kind[action] == RAISE and decision.classes[action] == RAISES:
        place = common_stream(search.table, state) % u64(KEPT_SIZES)
        size = search.sizes[state.stage, decision.situation, place]
        for other in range(decision.count if size != TREE_SIZE else 0):
            is_nearer = abs(node.pot_fraction[other] - size) < abs(node.pot_fraction[action] - size)
            action = other if is_nearer and decision.classes[other] == RAISES else action
    play(search.table, hand, state, action, size)
    finish_round(search.table, hand, state)


@short_kernel
def _reach_decision(search: ResponseSearch, level: int, own_seat: int) -> bool:
    """Fill in the present decision of a hand or of its branch, or return False if it is over."""
    hand, state, decision = search.hands[level], search.states[level], search.decisions[level]
    if hand.seat == NOBODY:
        return False
    if hand.step != state.step:
        enter_stage(search.table, hand, state)
    node, seat = search.table.layout.nodes[u64(state.node)], i64(hand.seat)
    _read_blueprint(search.weights, state.rows[seat] + node.offset, node, decision)
    if node.kind[0] == DISCARD:
        return True

    is_bid = node.kind[0] == BID
    to_call = 0 if is_bid else betting.to_call(hand)
    equity = search.equities[state.stage, state.buckets[seat]]
    decision.situation = situation_of(seat, i64(state.raises), pot_of(hand), to_call)
    decision.band = strength_band(equity)
    if seat == own_seat:
        _depart(search.departures[state.stage, decision.situation, decision.band], decision)
    else:
        _tilt(search.tilts[state.stage, decision.situation], equity, is_bid, decision)
    return True


@kernel_helper
def _read_blueprint(weights: NDArray[np.uint8], start: int, node: Record, decision: Record) -> None:
    """Fill in each action's class, and its probability in the blueprint as the policy."""
    count = decision.count = i64(node.action_count)
    total = 0
    for action in range(count):
        total += i64(weights[u64(start + action)])
    for action in range(count):
        share = weights[u64(start + action)] / total if total else 1 / count
        decision.blueprint[action] = decision.policy[action] = share
        kind = node.kind[action]
        if kind == RAISE:
            decision.classes[action] = raise_class(node.pot_fraction[action])
        else:
            decision.classes[action] = FOLDS if kind == FOLD else CALLS if kind == CALL else action


@kernel_helper
def _depart(departures: NDArray[np.float64], decision: Record) -> None:
    """Give each class its chance of departure, which the actions of that class share."""
    for action_class in range(ACTION_CLASSES):
        decision.class_sizes[action_class] = 0
    for action in range(decision.count):
        decision.class_sizes[decision.classes[action]] += 1
    kept = 1.0
    for action in range(decision.count):
        action_class = decision.classes[action]
        decision.policy[action] = departures[action_class] / decision.class_sizes[action_class]
        kept -= decision.policy[action]
    for action in range(decision.count):
        decision.policy[action] += kept * decision.blueprint[action]


@kernel_helper
def _tilt(tilts: NDArray[np.float64], equity: float, is_bid: bool, decision: Record) -> None:
    """Make the policy the model's, and merge the classes of its raises."""
    total = 0.0
    for action in range(decision.count):
        action_class, suitability = decision.classes[action], 1.0
        if not is_bid:
            action_class = decision.classes[action] = min(action_class, RAISES)
            if action_class == FOLDS:
                suitability = (1 - equity) ** 6
            else:
                suitability = equity ** (2 if action_class == CALLS else 4) + 1 / _MOST_TILT**0.5
        decision.policy[action] = (decision.blueprint[action] + _FLOOR * suitability) * tilts[
            action_class
        ]
        total += decision.policy[action]
    for action in range(decision.count):
        decision.policy[action] /= total


@kernel_helper
def _fit_tilts(search: ResponseSearch, stage: int, decision: Record) -> None:
    """Move the tilts of one of the model's decisions towards their targets."""
    tilts, targets = (
        search.tilts[stage, decision.situation],
        search.targets[stage, decision.situation],
    )
    chances = decision.values  # By class. They are free at a decision of the model.
    for action_class in range(ACTION_CLASSES):
        chances[action_class] = 0
    for action in range(decision.count):
        chances[decision.classes[action]] += decision.policy[action]
        search.usual[stage, decision.situation, decision.classes[action]] += (
            decision.blueprint[action] + _TRACE
        )
    if not targets[CALLS]:  # There are no targets yet.
        return
    # Where the tree has no such raise as the opponent makes, the model calls, and does not fold.
    impossible = 0.0
    for action_class in range(ACTION_CLASSES):
        impossible += targets[action_class] * (chances[action_class] == 0)
    for action_class in range(ACTION_CLASSES):
        if chances[action_class] > 0:
            target = targets[action_class] + impossible * (action_class == CALLS)
            step = _TILT_RATE * (target - chances[action_class]) / (target + _LEAST_TARGET)
            tilts[action_class] = min(
                max(tilts[action_class] * np.exp(step), 1 / _MOST_TILT), _MOST_TILT
            )


@kernel_helper
def _sampled_action(search: ResponseSearch, state: Record, decision: Record) -> int:
    draw, _ = next_uniform(common_stream(search.table, state))
    for action in range(decision.count - 1):
        draw -= decision.policy[action]
        if draw < 0:
            return i64(action)
    return i64(decision.count) - 1


@kernel_helper
def _value_actions(search: ResponseSearch, own_seat: int) -> None:
    """Play out each action of the bot's present decision, and add up its gain."""
    hand, state, decision = search.hands[0], search.states[0], search.decisions[0]
    blueprint_value = blueprint_risk = 0.0
    for action in range(decision.count):
        copy_hand(search.hands[1], hand)
        search.states[1] = search.states[0]
        payoff, stake = _play_out(search, i64(action), own_seat)
        decision.values[action], decision.risks[action] = sign_for(own_seat) * payoff, stake**2
        blueprint_risk += decision.blueprint[action] * decision.risks[action]
        blueprint_value += decision.blueprint[action] * decision.values[action]
    for action in range(decision.count):
        gain = decision.values[action] - blueprint_value
        cell = i64(state.stage), decision.situation, decision.band, decision.classes[action]
        search.sums[VISITS][cell] += 1
        search.sums[POTS][cell] += pot_of(hand)
        search.sums[GAINS][cell] += gain
        search.sums[SQUARED_GAINS][cell] += gain * gain
        search.sums[RISKS][cell] += decision.risks[action] - blueprint_risk


@kernel_helper
def _play_out(search: ResponseSearch, action: int, own_seat: int) -> tuple[float, float]:
    """Play the branch to its end from an action. Return seat 0's payoff, and the chips at stake."""
    hand, state, table = search.hands[1], search.states[1], search.table
    while True:
        is_call = table.layout.nodes[u64(state.node)].kind[action] == CALL
        if is_call and call_ends_all_choices(hand, table.rules.steps):
            stake = (pot_of(hand) + betting.to_call(hand)) / 2
            return called_value(search.all_ins, hand, table.rules.steps, table.deal[0].key), stake
        _play(search, i64(1), action, own_seat)
        if not _reach_decision(search, i64(1), own_seat):
            return float(hand.payoff), float(abs(hand.payoff))
        action = _sampled_action(search, state, search.decisions[1])
