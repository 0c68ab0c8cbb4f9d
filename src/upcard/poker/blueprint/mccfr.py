"""Monte Carlo counterfactual regret minimisation (MCCFR) with external sampling, for any variant.

The method is from Lanctot, Waugh, Zinkevich and Bowling (2009, "Monte Carlo Sampling for Regret
Minimization in Extensive Games"). On each deal, each seat in turn is the *traverser*. It tries all
of its actions, while its opponent samples one. With v(a) the sampled value of action a at infoset
I, and w the weight of the iteration:

    strategy(I, a)      = max(regret(I, a), 0), normalised       (regret matching)
    regret(I, a)       += w * (v(a) - sum of strategy(I, b) * v(b))   where the traverser acts
    strategy_sum(I, a) += w * strategy(I, a)                          where the opponent acts

It departs from the paper in these ways:

- Later iterations count for more: w is in proportion to the iteration, as in Linear CFR.
- An action whose regret is far below 0 is pruned: it is tried only on some visits. Both of these
  follow Brown and Sandholm (2019, "Superhuman AI for multiplayer poker").
- The answer to an all-in is not sampled, and a call of one is valued by several runouts.
- The opponent samples with common random numbers in all of the traverser's branches. So two bids or
  discards with the same outcome have the same value, and the second is not played out.
- The opponent sometimes bids at random, and the first round's raises are jittered, so that every
  price and every size of pot is met.

A cached kernel cannot recurse, so the traversal keeps a stack, with a level for each open decision
of the traverser.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from upcard.core.seeds import Key
from upcard.jit.intrinsics import trailing_zeros
from upcard.jit.kernels import i64, kernel, kernel_helper, u64
from upcard.jit.simd_floats import prefetch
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
from upcard.poker.blueprint.action_abstraction import BID_BANDS, JITTER
from upcard.poker.blueprint.all_in_values import (
    AllInCache,
    call_ends_all_choices,
    called_value,
    new_all_in_cache,
)
from upcard.poker.blueprint.history_abstraction import higher_bidder
from upcard.poker.blueprint.regret_tables import (
    VISIT,
    RegretTables,
    add_to_average,
    match_regrets,
    prune,
    sampled_action,
    sum_of_weights,
    update_regrets,
)
from upcard.poker.blueprint.training_table import sign_for
from upcard.poker.rules import flow
from upcard.poker.rules.records import BETS, BID, FOLD, HAND, NOBODY, Record, copy_hand

_DECISIONS_PER_STEP = 5
"""More than one seat can have in a tree."""
_FOLD_AND_CALL = 2
_FLOATS_PER_CACHE_LINE, _PREFETCHED_LINES = 16, 3
_NOISE_IN_POTS = 0.5
_PRUNING_OF_BIDS = 0.1
"""Bids are pruned sooner than bets, since each of the many that lose has its own price."""


class IterationParameters(NamedTuple):
    """The parameters of a batch of iterations.

    Attributes:
        weight: The weight of their regrets and their strategies.
        prune: How far below 0 a pruned action's regret is, in units of its infoset's noise.
        explore: The chance that a visit also tries the pruned actions.
        tremble: The chance that the opponent bids in a random band.
    """

    weight: float
    prune: float
    explore: float
    tremble: float


class _Traversal(NamedTuple):
    """All that the kernel works on. `hands`, `states` and `visits` are the stack."""

    table: AbstractTable
    tables: RegretTables
    parameters: IterationParameters
    all_ins: AllInCache
    hands: NDArray[Any]
    states: NDArray[Any]
    visits: NDArray[Any]


def run_iterations(
    table: AbstractTable,
    tables: RegretTables,
    parameters: IterationParameters,
    key: Key,
    deals: int,
) -> float:
    """Traverse some deals once for each seat, and return the sum of their values to seat 0."""
    levels = _DECISIONS_PER_STEP * len(table.rules.steps) + 2
    hands, states, visits = (np.zeros(levels, each) for each in (HAND, ABSTRACT_STATE, VISIT))
    traversal = _Traversal(table, tables, parameters, new_all_in_cache(), hands, states, visits)
    return _run_iterations(traversal, key, deals)


@kernel
def _run_iterations(traversal: _Traversal, key: Key, deals: int) -> float:
    hands, states = traversal.hands, traversal.states
    total = 0.0
    for number in range(deals):
        # The last level is never reached, so it keeps the start of the deal.
        stream = begin_deal(
            traversal.table, hands[-1], states[-1], JITTER, open_stream(key, number)
        )
        for traverser in range(2):
            copy_hand(hands[0], hands[-1])
            states[0] = states[-1]
            value, stream = _traverse(traversal, traverser, stream)
            total += value * sign_for(traverser) / 2
    return total


@kernel_helper
def _traverse(traversal: _Traversal, traverser: int, stream: int) -> tuple[float, int]:
    """Search one deal depth first, update the tables, and return its value to the traverser."""
    hands, states, visits = traversal.hands, traversal.states, traversal.visits
    level = 0
    while True:
        value = _value_or_nan(traversal, level, traverser)
        if not math.isnan(value):
            while level and not _next_action(visits[level - 1], value):
                level -= 1
                value = update_regrets(traversal.tables, visits[level], traversal.parameters.weight)
            if not level:
                return value, stream
        elif hands[level].seat == traverser:
            stream = _begin_visit(traversal, states[level], visits[level], traverser, stream)
            level += 1
        else:
            action = _sample_opponent(traversal, states[level], visits[level], 1 - traverser)
            play(traversal.table, hands[level], states[level], action, TREE_SIZE)
            continue
        copy_hand(hands[level], hands[level - 1])
        states[level] = states[level - 1]
        play(traversal.table, hands[level], states[level], visits[level - 1].action, TREE_SIZE)


@kernel_helper
def _value_or_nan(traversal: _Traversal, level: int, traverser: int) -> float:
    """Return the value of a level's hand if it needs no more search. Or else find its node."""
    hand, state = traversal.hands[level], traversal.states[level]
    finish_round(traversal.table, hand, state)
    if hand.seat == NOBODY:
        return float(hand.payoff * sign_for(traverser))
    if hand.step != state.step:
        if level and _repeats_an_outcome(traversal, level):
            return float(traversal.visits[level - 1].outcome_value)
        enter_stage(traversal.table, hand, state)
        _prefetch_infosets(traversal.tables, state)
    if _is_last_decision(traversal, hand, state):
        return _last_decision(traversal, level, traverser)
    return np.nan


@kernel_helper
def _prefetch_infosets(tables: RegretTables, state: Record) -> None:
    for seat in range(2):
        for line in range(_PREFETCHED_LINES):
            prefetch(tables.regrets, state.rows[seat] + line * _FLOATS_PER_CACHE_LINE)
            prefetch(tables.sums, state.rows[seat] + line * _FLOATS_PER_CACHE_LINE)


@kernel_helper
def _is_last_decision(traversal: _Traversal, hand: Record, state: Record) -> bool:
    """Return whether the seat to act can only fold to an all-in or call it, and so end the hand."""
    node = traversal.table.layout.nodes[u64(state.node)]
    is_fold_or_call = node.kind[0] == FOLD and node.action_count == _FOLD_AND_CALL
    return bool(is_fold_or_call and call_ends_all_choices(hand, traversal.table.rules.steps))


@kernel_helper
def _last_decision(traversal: _Traversal, level: int, traverser: int) -> float:
    """Take both actions of such a decision, whoever has it, and return its value."""
    hand, state, visit = traversal.hands[level], traversal.states[level], traversal.visits[level]
    steps, seat, sign = traversal.table.rules.steps, i64(hand.seat), sign_for(traverser)
    _open_visit(traversal, state, visit, seat)
    visit.values[1] = sign * called_value(
        traversal.all_ins, hand, steps, traversal.table.deal[0].key
    )
    hand.folder = seat
    flow.settle(hand, steps)
    visit.values[0], visit.tried = sign * hand.payoff, 0b11
    if seat == traverser:
        return update_regrets(traversal.tables, visit, traversal.parameters.weight)
    add_to_average(traversal.tables, visit, traversal.parameters.weight)
    return float(visit.strategy[0] * visit.values[0] + visit.strategy[1] * visit.values[1])


@kernel_helper
def _repeats_an_outcome(traversal: _Traversal, level: int) -> bool:
    """Return whether the traverser's bid or discard has just done what its last one did."""
    hand, state, visit = (
        traversal.hands[level],
        traversal.states[level],
        traversal.visits[level - 1],
    )
    if state.step != traversal.states[level - 1].step:
        return False
    if traversal.table.rules.steps[u64(state.step)].asks == BETS:
        return False
    outcome = u64(higher_bidder(state.bids[0], state.bids[1]) - NOBODY) ^ hand.masks[2] << u64(2)
    for seat in range(2):
        outcome = open_stream(outcome ^ hand.masks[seat], hand.stacks[seat])
        outcome = open_stream(outcome ^ hand.seen[seat], i64(hand.announced[seat]))
    is_same = outcome == visit.outcome
    visit.outcome = outcome
    return bool(is_same)


@kernel_helper
def _open_visit(traversal: _Traversal, state: Record, visit: Record, seat: int) -> float:
    """Find a seat's present infoset, and do as `match_regrets` does there."""
    node = traversal.table.layout.nodes[u64(state.node)]
    visit.infoset, visit.action_count = state.rows[u64(seat)] + node.offset, node.action_count
    return match_regrets(traversal.tables, visit)


@kernel_helper
def _sample_opponent(traversal: _Traversal, state: Record, visit: Record, seat: int) -> int:
    """Sample an action of the traverser's opponent, and add its strategy to the average."""
    _open_visit(traversal, state, visit, seat)
    add_to_average(traversal.tables, visit, traversal.parameters.weight)
    draw, stream = next_uniform(common_stream(traversal.table, state))
    if traversal.table.layout.nodes[u64(state.node)].kind[0] == BID:
        tremble, stream = next_uniform(stream)
        if tremble < traversal.parameters.tremble:
            return int(draw * BID_BANDS)
    return sampled_action(visit, draw)


@kernel_helper
def _begin_visit(
    traversal: _Traversal, state: Record, visit: Record, traverser: int, stream: int
) -> int:
    """Open a decision of the traverser at the first action to try."""
    positive_regret = _open_visit(traversal, state, visit, traverser)
    draw, stream = next_uniform(stream)
    # Regrets wander by about the pot times the root of the sum of their squared weights, or by as
    # much as the positive ones have, if that is more.
    squares = traversal.parameters.weight * sum_of_weights(traversal.tables, visit)
    noise = _NOISE_IN_POTS * state.pot * math.sqrt(squares)
    least_regret = -traversal.parameters.prune * max(positive_regret, noise)
    if traversal.table.layout.nodes[u64(state.node)].kind[0] == BID:
        least_regret *= _PRUNING_OF_BIDS
    prune(traversal.tables, visit, -np.inf if draw < traversal.parameters.explore else least_regret)
    visit.action, visit.outcome = trailing_zeros(visit.tried), 0
    return stream


@kernel_helper
def _next_action(visit: Record, value: float) -> bool:
    """Store an action's value, and move to the next to play out. Return whether there is one."""
    visit.values[u64(visit.action)] = visit.outcome_value = value
    later = visit.tried >> visit.action + 1
    visit.action += 1 + i64(trailing_zeros(later))
    return bool(later)
