"""Monte Carlo counterfactual regret minimisation (MCCFR) with external sampling, for any variant.

The method is from Lanctot, Waugh, Zinkevich and Bowling (2009, "Monte Carlo Sampling for Regret
Minimization in Extensive Games"). On each deal, each seat in turn is the *traverser*. It tries all
of its actions, while its opponent samples one. With v(a) the sampled value of action a at infoset
I, and w the weight of the iteration:

    strategy(I, a)      = max(regret(I, a), 0), normalised       (regret matching)
    regret(I, a)       += w * (v(a) - sum of strategy(I, b) * v(b))   where the traverser acts
    strategy_sum(I, a) += w^2 * strategy(I, a)                        where the opponent acts

It departs from the paper in these ways:

- Later iterations count for more: w is in proportion to the iteration, as in Linear CFR.
- An action whose regret is far below 0 is pruned: it is tried only on some visits. Both of these
  follow Brown and Sandholm (2019, "Superhuman AI for multiplayer poker").
- The answer to an all-in is not sampled, and a call of one is valued by several runouts.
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
from upcard.jit.simd_floats import prefetch
from upcard.jit.streams import next_uniform, open_stream
from upcard.poker.blueprint.action_abstraction import (
    BID_BANDS,
    STAGE_OVER,
    bid_in_band,
    raise_total,
)
from upcard.poker.blueprint.all_in_values import (
    AllInCache,
    call_ends_all_choices,
    called_value,
    new_all_in_cache,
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
from upcard.poker.blueprint.regret_tables import (
    VISIT,
    RegretTables,
    add_to_average,
    match_regrets,
    prune,
    sampled_action,
    update_regrets,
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
    FOLD,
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
_DEAL = np.dtype([("key", "u8"), ("raise_factor", "f8"), ("bid_positions", "f8", 2)], align=True)
"""The draws that hold for a whole deal. A bid's position is where it lies within its band."""

_DECISIONS_PER_STEP = 5
"""More than one seat can have in a tree."""
_MOVES_PER_STEP = 16
_FOLD_AND_CALL = 2
_FLOATS_PER_CACHE_LINE, _PREFETCHED_LINES = 16, 3


class IterationParameters(NamedTuple):
    """The parameters of a batch of iterations.

    Attributes:
        weight: The weight of their regrets. Their strategies are weighted by its square.
        explore: The chance that a visit also tries the pruned actions.
        tremble: The chance that the opponent bids in a random band.
        prune: How far below 0 a pruned action's regret is, in sums of the positive regrets.
    """

    weight: float
    explore: float
    tremble: float
    prune: float


class Traversal(NamedTuple):
    """All that the kernel works on. `hands`, `states` and `visits` are the stack."""

    table: TrainingTable
    cache: BucketCache
    all_ins: AllInCache
    layout: FlatLayout
    tables: RegretTables
    parameters: IterationParameters
    jittered_stage: int
    deal: Records
    hands: Records
    states: Records
    visits: Records


def new_traversal(
    game: Variant,
    cards: CardAbstraction,
    layout: FlatLayout,
    tables: RegretTables,
    parameters: IterationParameters,
) -> Traversal:
    """Return all that one thread needs for `run_iterations`."""
    levels = _DECISIONS_PER_STEP * len(game.rules.steps) + 2
    return Traversal(
        TrainingTable.for_rules(game.rules, game.stakes),
        new_bucket_cache(cards, game.rules),
        new_all_in_cache(),
        layout,
        tables,
        parameters,
        first_betting_stage(game.rules),
        np.zeros(1, _DEAL),
        np.zeros(levels, HAND),
        np.zeros(levels, _ABSTRACT_STATE),
        np.zeros(levels, VISIT),
    )


@kernel
def run_iterations(traversal: Traversal, key: Key, deals: int) -> float:
    """Traverse some deals once for each seat, and return the sum of their values to seat 0."""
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
def _traverse(traversal: Traversal, traverser: int, stream: int) -> tuple[float, int]:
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
            _play(traversal, hands[level], states[level], action)
            continue
        copy_hand(hands[level], hands[level - 1])
        states[level] = states[level - 1]
        _play(traversal, hands[level], states[level], visits[level - 1].action)


@kernel_helper
def _value_or_nan(traversal: Traversal, level: int, traverser: int) -> float:
    """Return the value of a level's hand if it needs no more search. Or else find its node."""
    hand, state = traversal.hands[level], traversal.states[level]
    while hand.seat != NOBODY and hand.step == state.step and state.node == STAGE_OVER:
        # The tree is for a typical pot, and this round goes on where that one would not.
        flow.apply(hand, traversal.table.steps, i64(CALL), i64(0))
    if hand.seat == NOBODY:
        return float(hand.payoff * sign_for(traverser))
    if hand.step != state.step:
        if level and _repeats_an_outcome(traversal, level):
            return float(traversal.visits[level - 1].outcome_value)
        _enter_stage(traversal, hand, state)
    if _is_last_decision(traversal, hand, state):
        return _last_decision(traversal, level, traverser)
    return np.nan


@kernel_helper
def _is_last_decision(traversal: Traversal, hand: Record, state: Record) -> bool:
    """Return whether the seat to act can only fold to an all-in or call it, and so end the hand."""
    node = traversal.layout.nodes[u64(state.node)]
    is_fold_or_call = node.kind[0] == FOLD and node.action_count == _FOLD_AND_CALL
    return bool(is_fold_or_call and call_ends_all_choices(hand, traversal.table.steps))


@kernel_helper
def _last_decision(traversal: Traversal, level: int, traverser: int) -> float:
    """Take both actions of such a decision, whoever has it, and return its value."""
    hand, state, visit = traversal.hands[level], traversal.states[level], traversal.visits[level]
    steps, seat, sign = traversal.table.steps, i64(hand.seat), sign_for(traverser)
    _open_visit(traversal, state, visit, seat)
    visit.values[1] = sign * called_value(traversal.all_ins, hand, steps, traversal.deal[0].key)
    hand.folder = seat
    flow.settle(hand, steps)
    visit.values[0], visit.tried = sign * hand.payoff, 0b11
    if seat == traverser:
        return update_regrets(traversal.tables, visit, traversal.parameters.weight)
    add_to_average(traversal.tables, visit, traversal.parameters.weight**2)
    return float(visit.strategy[0] * visit.values[0] + visit.strategy[1] * visit.values[1])


@kernel_helper
def _repeats_an_outcome(traversal: Traversal, level: int) -> bool:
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
def _enter_stage(traversal: Traversal, hand: Record, state: Record) -> None:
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
def _open_visit(traversal: Traversal, state: Record, visit: Record, seat: int) -> float:
    """Find a seat's present infoset, and do as `match_regrets` does there."""
    node = traversal.layout.nodes[u64(state.node)]
    visit.infoset, visit.action_count = state.rows[u64(seat)] + node.offset, node.action_count
    return match_regrets(traversal.tables, visit)


@kernel_helper
def _sample_opponent(traversal: Traversal, state: Record, visit: Record, seat: int) -> int:
    """Sample an action of the traverser's opponent, and add its strategy to the average."""
    _open_visit(traversal, state, visit, seat)
    add_to_average(traversal.tables, visit, traversal.parameters.weight**2)
    stream = open_stream(traversal.deal[0].key, i64(state.step) * _MOVES_PER_STEP + state.moves)
    draw, stream = next_uniform(stream)
    if traversal.layout.nodes[u64(state.node)].kind[0] == BID:
        tremble, stream = next_uniform(stream)
        if tremble < traversal.parameters.tremble:
            return int(draw * BID_BANDS)
    return sampled_action(visit, draw)


@kernel_helper
def _begin_visit(
    traversal: Traversal, state: Record, visit: Record, traverser: int, stream: int
) -> int:
    """Open a decision of the traverser at the first action to try."""
    positive_regret = _open_visit(traversal, state, visit, traverser)
    draw, stream = next_uniform(stream)
    explores = draw < traversal.parameters.explore
    prune(
        traversal.tables,
        visit,
        -np.inf if explores else -traversal.parameters.prune * positive_regret,
    )
    visit.action, visit.outcome = trailing_zeros(visit.tried), 0
    return stream


@kernel_helper
def _next_action(visit: Record, value: float) -> bool:
    """Store an action's value, and move to the next to play out. Return whether there is one."""
    visit.values[u64(visit.action)] = visit.outcome_value = value
    later = visit.tried >> visit.action + 1
    visit.action += 1 + i64(trailing_zeros(later))
    return bool(later)


@kernel_helper
def _play(traversal: Traversal, hand: Record, state: Record, action: int) -> None:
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
