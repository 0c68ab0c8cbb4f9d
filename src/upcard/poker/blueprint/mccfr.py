"""Monte Carlo counterfactual regret minimisation (MCCFR) with external sampling, for any variant.

The method is from Lanctot, Waugh, Zinkevich and Bowling (2009, "Monte Carlo Sampling for Regret
Minimization in Extensive Games"). On each deal, each seat in turn is the *traverser*. It tries all
of its actions, while its opponent samples one. With v(a) the sampled value of action a at infoset
I, and w the weight of the iteration:

    strategy(I, a)      = max(regret(I, a), 0), normalised       (regret matching)
    regret(I, a)       += w * (v(a) - sum of strategy(I, b) * v(b))   where the traverser acts
    strategy_sum(I, a) += w^2 * strategy(I, a)                        where the opponent acts

It departs from the paper in these ways:

- Later iterations count for more: w grows as the square root of the iteration.
- Actions of probability 0 are tried only on some visits, and keep their regrets on the others. This
  is pruning, as in Brown and Sandholm (2019, "Superhuman AI for multiplayer poker").
- The opponent samples with common random numbers in all of the traverser's branches. So two bids or
  discards with the same outcome have the same value, and the second is not played out.
- The opponent sometimes bids at random, and the first round's raises are jittered, so that every
  price and every size of pot is met.

Hands are played by the rules kernel with real chips. Only the actions on offer and what a player
remembers are abstract. A cached kernel cannot recurse, so the traversal keeps a stack, with a level
for each open decision of the traverser.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from upcard.core.seeds import Key
from upcard.jit.intrinsics import trailing_zeros
from upcard.jit.kernels import i64, kernel, kernel_helper, u64
from upcard.jit.simd_floats import FloatArray, prefetch
from upcard.jit.streams import next_uniform, open_stream
from upcard.poker.blueprint.action_abstraction import (
    BID_BANDS,
    MAX_ACTIONS,
    STAGE_OVER,
    bid_in_band,
    raise_total,
)
from upcard.poker.blueprint.bucket_cache import BucketCache, cached_choice, new_bucket_cache
from upcard.poker.blueprint.card_abstraction import CardAbstraction
from upcard.poker.blueprint.flat_layout import FlatLayout
from upcard.poker.blueprint.history_abstraction import (
    card_state_of,
    higher_bidder,
    history_bucket_of,
    spr_bucket_of,
)
from upcard.poker.blueprint.stages import first_betting_stage
from upcard.poker.blueprint.state_survey import JITTER
from upcard.poker.blueprint.training_table import TrainingTable, deal_hand, sign_for
from upcard.poker.rules import Variant, betting, flow
from upcard.poker.rules.dealer import pot_of
from upcard.poker.rules.records import (
    BETS,
    BID,
    BIDS,
    CALL,
    CARDS,
    DISCARD,
    HAND,
    NOBODY,
    NOTHING,
    RAISE,
    Record,
    copy_hand,
)

Records = NDArray[Any]

_ABSTRACT_STATE = np.dtype(
    [
        ("rows", "i8", 2),  # Where each seat's infosets of this stage begin in the tables.
        ("pot", "i8"),  # The pot at the start of this stage.
        ("bids", "i8", 2),
        ("node", "i4"),
        ("discards", "i1", (2, 2)),
        ("step", "i2"),
        ("history_bucket", "i2"),
        ("moves", "i2"),  # How many actions this stage has had.
        ("leader", "i1"),  # The last seat to raise in this stage.
        ("earlier_raiser", "i1"),  # The same for the betting round before it.
    ],
    align=True,
)
_VISIT = np.dtype(
    [
        ("infoset", "i8"),  # Where its actions begin in the tables.
        ("outcome", "u8"),  # A hash of what came of the last bid or discard that was played out,
        ("outcome_value", "f4"),  # and its value.
        ("action_count", "i4"),
        ("action", "i4"),  # The action that is being played out.
        ("tried", "i4"),  # A bit for each action that is not pruned.
        ("strategy", "f4", MAX_ACTIONS),
        ("values", "f4", MAX_ACTIONS),
    ],
    align=True,
)
_DEAL = np.dtype([("key", "u8"), ("raise_factor", "f8"), ("bid_positions", "f8", 2)], align=True)
"""The draws that hold for a whole deal. A bid's position is where it lies within its band."""

_DECISIONS_PER_STEP = 5
"""More than one seat can have in a tree."""
_MOVES_PER_STEP = 16
_FLOATS_PER_CACHE_LINE, _PREFETCHED_LINES = 16, 3


class RegretTables(NamedTuple):
    """What is learnt. A checkpoint stores the arrays under these names.

    Threads add to them without locks, since a lost update is only a little more noise.

    Attributes:
        regrets: The cumulative regret of each action, in the order of the layout.
        sums: The weighted sum of the strategies played, from which their average is taken.
    """

    regrets: FloatArray
    sums: FloatArray


class IterationParameters(NamedTuple):
    """The parameters of a batch of iterations.

    Attributes:
        weight: The weight of their regrets. Their strategies are weighted by its square.
        explore: The chance that a visit also tries the actions of probability 0.
        tremble: The chance that the opponent bids in a random band.
    """

    weight: float
    explore: float
    tremble: float
    prune: float


class _Traversal(NamedTuple):
    """All that the kernel works on. `hands`, `states` and `visits` are the stack."""

    table: TrainingTable
    cache: BucketCache
    layout: FlatLayout
    tables: RegretTables
    parameters: IterationParameters
    jittered_stage: int
    deal: Records
    hands: Records
    states: Records
    visits: Records


def run_iterations(
    game: Variant,
    cards: CardAbstraction,
    layout: FlatLayout,
    tables: RegretTables,
    parameters: IterationParameters,
    key: Key,
    deals: int,
) -> float:
    """Traverse some deals once for each seat, and return the sum of their values to seat 0."""
    levels = _DECISIONS_PER_STEP * len(game.rules.steps) + 2
    traversal = _Traversal(
        TrainingTable.for_rules(game.rules, game.stakes),
        new_bucket_cache(cards, game.rules),
        layout,
        tables,
        parameters,
        first_betting_stage(game.rules),
        np.zeros(1, _DEAL),
        np.zeros(levels, HAND),
        np.zeros(levels, _ABSTRACT_STATE),
        np.zeros(levels, _VISIT),
    )
    return _run_iterations(traversal, key, deals)


@kernel
def _run_iterations(traversal: _Traversal, key: Key, deals: int) -> float:
    dealt, deal = traversal.hands[-1], traversal.deal[0]
    total = 0.0
    for number in range(deals):
        stream = deal_hand(
            traversal.table, dealt, traversal.cache.sight[0], open_stream(key, number)
        )
        for seat in range(2):
            deal.bid_positions[seat], stream = next_uniform(stream)
        draw, stream = next_uniform(stream)
        deal.raise_factor, deal.key = math.exp(JITTER * (2 * draw - 1)), stream
        for traverser in range(2):
            copy_hand(traversal.hands[0], dealt)
            state = traversal.states[0]
            state.step, state.history_bucket, state.earlier_raiser = -1, 0, NOBODY
            value, stream = _traverse(traversal, traverser, stream)
            total += value * sign_for(traverser) / 2
    return total


@kernel_helper
def _traverse(traversal: _Traversal, traverser: int, stream: int) -> tuple[float, int]:
    """Search one deal depth first, update the tables, and return its value to the traverser."""
    level = 0
    while True:
        hand, state = traversal.hands[level], traversal.states[level]
        is_over, value = hand.seat == NOBODY, hand.payoff * sign_for(traverser)
        if not is_over and hand.step != state.step:
            if level and _repeats_an_outcome(traversal, level):
                is_over, value = True, traversal.visits[level - 1].outcome_value
            else:
                _enter_stage(traversal, hand, state)

        if is_over:
            while level and not _next_action(traversal.visits[level - 1], value):
                level -= 1
                value = _update_regrets(traversal, traversal.visits[level])
            if not level:
                return value, stream
        elif state.node == STAGE_OVER:
            # The tree is for a typical pot, and this round goes on where that one would not.
            flow.apply(hand, traversal.table.steps, i64(CALL), i64(0))
            continue
        elif hand.seat == traverser:
            stream = _begin_visit(traversal, state, traversal.visits[level], traverser, stream)
            level += 1

        if is_over or hand.seat == traverser:
            action = i64(traversal.visits[level - 1].action)
            copy_hand(traversal.hands[level], traversal.hands[level - 1])
            traversal.states[level] = traversal.states[level - 1]
        else:
            action = _sample_opponent(traversal, state, traversal.visits[level], 1 - traverser)
        _play(traversal, traversal.hands[level], traversal.states[level], action)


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
    if traversal.table.steps[u64(state.step)].asks == BETS:
        return False
    outcome = u64(higher_bidder(state.bids[0], state.bids[1]) - NOBODY) ^ hand.masks[2] << u64(2)
    for seat in range(2):
        outcome = open_stream(outcome ^ hand.masks[seat], hand.stacks[seat])
        outcome = open_stream(outcome ^ hand.seen[seat], i64(hand.announced[seat]))
    is_same = outcome == visit.outcome
    visit.outcome = outcome
    return bool(is_same)


@kernel_helper
def _enter_stage(traversal: _Traversal, hand: Record, state: Record) -> None:
    """Find both seats' infosets for a new stage, and start to load them into the cache."""
    steps, pot = traversal.table.steps, pot_of(hand)
    asked = steps[u64(state.step)].asks if state.step >= 0 else NOTHING
    if asked in (BETS, BIDS):
        leader = i64(state.leader) if asked == BETS else higher_bidder(state.bids[0], state.bids[1])
        state.history_bucket = history_bucket_of(i64(state.earlier_raiser), leader, state.pot, pot)
        if asked == BETS:
            state.earlier_raiser = leader
    state.step, state.pot, state.leader, state.moves = hand.step, pot, NOBODY, 0
    state.bids[0] = state.bids[1] = 0

    stage = traversal.table.stage_of_step[hand.step]
    color = steps[hand.step + 1].color
    loop_goes_on = color != 0 and flow.has_color(hand.board[hand.board_size - 1], color)
    number = traversal.layout.numbers[
        u64(stage),
        u64(spr_bucket_of(min(hand.stacks[0], hand.stacks[1]), pot)),
        u64(card_state_of(i64(hand.hole_sizes[0]), i64(hand.hole_sizes[1]), loop_goes_on)),
        u64(state.history_bucket),
    ]
    blocks = traversal.layout.blocks[u64(number)]
    state.node = blocks.root
    must_discard = steps[hand.step].asks == CARDS
    for seat in range(2):
        if blocks.action_counts[seat]:
            asked_now = stage, seat, must_discard
            choice = cached_choice(traversal.cache, hand, asked_now, traversal.deal[0].key)
            row = blocks.starts[seat] + choice.bucket * blocks.action_counts[seat]
            state.rows[seat] = row
            state.discards[seat, 0], state.discards[seat, 1] = (
                choice.discards[0],
                choice.discards[1],
            )
            for line in range(_PREFETCHED_LINES):
                prefetch(traversal.tables.regrets, row + line * _FLOATS_PER_CACHE_LINE)
                prefetch(traversal.tables.sums, row + line * _FLOATS_PER_CACHE_LINE)


@kernel_helper
def _match_regrets(traversal: _Traversal, state: Record, visit: Record, seat: int) -> float:
    """Find a seat's infoset, and fill in the visit's strategy. Return its positive regrets' sum."""
    node = traversal.layout.nodes[u64(state.node)]
    visit.infoset, visit.action_count = state.rows[u64(seat)] + node.offset, node.action_count
    infoset, action_count = u64(visit.infoset), u64(visit.action_count)
    total = np.float32(0)
    for action in range(action_count):
        regret = max(traversal.tables.regrets[infoset + action], np.float32(0))
        visit.strategy[action] = regret
        total += regret
    scale, uniform = (1 / total, 0.0) if total > 0 else (0.0, 1 / action_count)
    for action in range(action_count):
        visit.strategy[action] = visit.strategy[action] * scale + uniform
    return float(total)


@kernel_helper
def _sample_opponent(traversal: _Traversal, state: Record, visit: Record, seat: int) -> int:
    """Sample an action of the traverser's opponent, and add its strategy to the average."""
    _match_regrets(traversal, state, visit, seat)
    stream = open_stream(traversal.deal[0].key, i64(state.step) * _MOVES_PER_STEP + state.moves)
    draw, stream = next_uniform(stream)
    infoset = u64(visit.infoset)
    weight = traversal.parameters.weight * traversal.parameters.weight
    chosen = 0
    for action in range(u64(visit.action_count)):
        traversal.tables.sums[infoset + action] += weight * visit.strategy[action]
        draw -= visit.strategy[action]
        chosen += draw >= 0
    if traversal.layout.nodes[u64(state.node)].kind[0] == BID:
        draw, stream = next_uniform(stream)
        if draw < traversal.parameters.tremble:
            return int(draw / traversal.parameters.tremble * BID_BANDS)
    return min(chosen, i64(visit.action_count) - 1)


@kernel_helper
def _begin_visit(
    traversal: _Traversal, state: Record, visit: Record, traverser: int, stream: int
) -> int:
    """Open a decision of the traverser at the first action to try."""
    total = _match_regrets(traversal, state, visit, traverser)
    draw, stream = next_uniform(stream)
    least_regret = -np.inf if draw < traversal.parameters.explore else -traversal.parameters.prune * total
    visit.tried = visit.outcome = 0
    for action in range(visit.action_count):
        regret = traversal.tables.regrets[u64(visit.infoset + action)]
        visit.tried |= (regret >= least_regret or visit.strategy[u64(action)] > 0) << action
    visit.action = trailing_zeros(visit.tried)
    return stream


@kernel_helper
def _next_action(visit: Record, value: float) -> bool:
    """Store an action's value, and move to the next to play out. Return whether there is one."""
    visit.values[u64(visit.action)] = visit.outcome_value = value
    later = visit.tried >> visit.action + 1
    visit.action += 1 + i64(trailing_zeros(later))
    return bool(later)


@kernel_helper
def _update_regrets(traversal: _Traversal, visit: Record) -> float:
    """Add the regrets of a finished visit, and return its value."""
    value = 0.0
    for action in range(u64(visit.action_count)):
        value += visit.strategy[action] * visit.values[action]
    for action in range(u64(visit.action_count)):
        regret = (visit.values[action] - value) * (visit.tried >> i64(action) & 1)
        traversal.tables.regrets[u64(visit.infoset) + action] += (
            traversal.parameters.weight * regret
        )
    return value


@kernel_helper
def _play(traversal: _Traversal, hand: Record, state: Record, action: int) -> None:
    """Move along an edge of the stage's tree, and play its action in the real hand."""
    node, seat = traversal.layout.nodes[u64(state.node)], u64(hand.seat)
    kind, amount = i64(node.kind[u64(action)]), 0
    state.node = node.child[u64(action)]
    state.moves += 1
    if kind == RAISE:
        min_raise, max_raise = betting.raise_bounds(hand)
        if max_raise:
            is_jittered = traversal.table.stage_of_step[hand.step] == traversal.jittered_stage
            factor = traversal.deal[0].raise_factor if is_jittered else 1.0
            to_call = betting.to_call(hand)
            fraction, their_bet = node.pot_fraction[u64(action)] * factor, hand.bets[seat] + to_call
            amount = raise_total(fraction, pot_of(hand) + to_call, their_bet, min_raise, max_raise)
            state.leader = hand.seat
        else:
            kind = CALL
    elif kind == BID:
        position = traversal.deal[0].bid_positions[seat]
        amount = state.bids[seat] = bid_in_band(action, position, state.pot, hand.stacks[seat])
    elif kind == DISCARD:
        amount = i64(state.discards[seat, u64(action)])
    flow.apply(hand, traversal.table.steps, kind, amount)
