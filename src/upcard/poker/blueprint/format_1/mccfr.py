"""Monte Carlo counterfactual regret minimisation (MCCFR) with external sampling.

The method is from Lanctot, Waugh, Zinkevich and Bowling (2009, "Monte Carlo Sampling for Regret
Minimization in Extensive Games"). On each deal, each seat in turn is the *traverser*. It tries all
of its actions, while its opponent samples one. With v(a) the sampled value of action a at infoset
I, and w the weight of the iteration:

    strategy(I, a)      = max(regret(I, a), 0), normalised       (regret matching)
    regret(I, a)       += w * (v(a) - sum of strategy(I, b) * v(b))   where the traverser acts
    strategy_sum(I, a) += w^2 * strategy(I, a)                        where the opponent acts

It departs from the paper in these ways:

- Later iterations count for more: w grows as the square root of the iteration.
- Actions of probability 0 are tried only on some visits, and keep their regrets on the others.
- The opponent sometimes bids at random, so that every price is met.
- Hands are played by the real rules with real chips. Only the actions on offer and what a player
  remembers are abstract. The raises before the flop are jittered, so that every pot size is met.

A cached kernel cannot recurse, so the traversal keeps a stack with a level for each open decision
of the traverser.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from upcard.core.seeds import Key
from upcard.jit.kernels import i64, kernel, kernel_helper, u64
from upcard.jit.simd_floats import prefetch
from upcard.jit.streams import next_uniform, open_stream
from upcard.poker.blueprint.action_abstraction import BID_BANDS, MAX_ACTIONS, bid_in_band
from upcard.poker.blueprint.format_1.abstract_hand import (
    ABSTRACT_STATE,
    begin_hand,
    find_infosets,
    follow_edge,
    place_first_bid,
    play_in_stage,
)
from upcard.poker.blueprint.format_1.flat_layout import FlatAuctionLayout
from upcard.poker.blueprint.format_1.history_abstraction import BIDS, NO_HOLDER
from upcard.poker.blueprint.format_1.layout import TEXTURES
from upcard.poker.blueprint.format_1.regret_tables import SHARE_SUM, SHARE_WEIGHT, AuctionTables
from upcard.poker.blueprint.training_table import sign_for
from upcard.poker.rules import Auction
from upcard.poker.rules.records import BID, HAND, NOBODY, Record, copy_hand

Records = NDArray[Any]

_VISIT = np.dtype(
    [
        ("infoset", "i8"),  # Where its actions begin in the tables.
        ("action_count", "i4"),
        ("action", "i4"),  # The action that is being played out.
        ("tries_all", "i4"),
        ("their_band", "i4"),  # In the auction, the band that the opponent has sampled.
        ("strategy", "f4", MAX_ACTIONS),
        ("values", "f4", MAX_ACTIONS),
    ]
)
_MAX_LEVELS = 64
_FLOATS_PER_CACHE_LINE, _PREFETCHED_LINES = 16, 3
_RAISE_FACTOR_INDEX = 2
"""The index in `_AuctionTraversal.draws` that follows the two seats' own."""


class AuctionIteration(NamedTuple):
    """The parameters of a batch of iterations.

    Attributes:
        weight: The weight of their regrets. Their strategies are weighted by its square.
        explore: The chance that a visit also tries the actions of probability 0.
        tremble: The chance that the opponent bids in a random band.
        jitter: Raises before the flop are scaled by a factor from exp(-jitter) to exp(jitter).
    """

    weight: float
    explore: float
    tremble: float
    jitter: float


class _AuctionTraversal(NamedTuple):
    """All that the kernel works on.

    `hands`, `states` and `visits` are the stack: the real hand, the abstract state and the
    traverser's decision at each level. `draws` is fixed for one deal. It has each seat's position
    within its bid's band, and then the factor for raises before the flop.
    """

    layout: FlatAuctionLayout
    tables: AuctionTables
    parameters: AuctionIteration
    steps: Records
    hands: Records
    states: Records
    visits: Records
    draws: NDArray[np.float64]


def run_iterations(
    layout: FlatAuctionLayout,
    tables: AuctionTables,
    parameters: AuctionIteration,
    deals: Records,
    key: Key,
) -> float:
    """Traverse each deal once for each seat, and return the sum of the deals' values to seat 0."""
    rules = Auction().rules
    hands = np.zeros(_MAX_LEVELS, HAND)
    states = np.zeros(_MAX_LEVELS, ABSTRACT_STATE)
    visits = np.zeros(_MAX_LEVELS, _VISIT)
    draws = np.zeros(_RAISE_FACTOR_INDEX + 1)
    traversal = _AuctionTraversal(
        layout, tables, parameters, rules.steps, hands, states, visits, draws
    )
    return _run_iterations(traversal, deals, np.frombuffer(rules.new_hand, HAND), key)


@kernel
def _run_iterations(
    traversal: _AuctionTraversal, deals: Records, new_hand: Records, key: Key
) -> float:
    stream = open_stream(key, i64(0))
    total = 0.0
    for deal in deals:
        for draw in range(len(traversal.draws)):
            traversal.draws[draw], stream = next_uniform(stream)
        exponent = traversal.parameters.jitter * (2 * traversal.draws[_RAISE_FACTOR_INDEX] - 1)
        traversal.draws[_RAISE_FACTOR_INDEX] = math.exp(exponent)
        for traverser in range(2):
            hand, state = traversal.hands[0], traversal.states[0]
            copy_hand(hand, new_hand[0])
            begin_hand(traversal.steps, deal, hand, state)
            _enter_stage(traversal, deal, hand, state)
            value, stream = _traverse(traversal, deal, traverser, stream)
            total += value * sign_for(traverser) / 2
    return total


@kernel_helper
def _traverse(
    traversal: _AuctionTraversal, deal: Record, traverser: int, stream: int
) -> tuple[float, int]:
    """Search one deal depth first, update the tables, and return its value to the traverser."""
    level = 0
    value = 0.0
    while True:
        hand, state, visit = (
            traversal.hands[level],
            traversal.states[level],
            traversal.visits[level],
        )
        if hand.seat == NOBODY:
            value = hand.payoff * sign_for(traverser)
            while level and not _next_action(traversal, level - 1, traverser, value):
                level -= 1
                value = _update_regrets(traversal, deal, level, traverser)
            if not level:
                return value, stream
            action = traversal.visits[level - 1].action
        elif hand.seat == traverser or state.stage == BIDS:
            stream = _begin_visit(traversal, state, visit, traverser, stream)
            level += 1
            action = visit.action
        else:
            action, stream = _sample_opponent(traversal, state, visit, 1 - traverser, stream)
            _play(traversal, deal, level, traverser, action)
            continue
        copy_hand(traversal.hands[level], traversal.hands[level - 1])
        traversal.states[level] = traversal.states[level - 1]
        _play(traversal, deal, level, traverser, action)


@kernel_helper
def _enter_stage(traversal: _AuctionTraversal, deal: Record, hand: Record, state: Record) -> None:
    """Find both seats' infosets for a new stage, and start to load them into the cache."""
    find_infosets(traversal.layout, deal, hand, state)
    for seat in range(2):
        for ahead in range(0, _PREFETCHED_LINES * _FLOATS_PER_CACHE_LINE, _FLOATS_PER_CACHE_LINE):
            prefetch(traversal.tables.regrets, state.rows[seat] + ahead)
            prefetch(traversal.tables.sums, state.rows[seat] + ahead)


@kernel_helper
def _match_regrets(traversal: _AuctionTraversal, state: Record, visit: Record, seat: int) -> None:
    """Find a seat's present infoset, and fill in the visit's strategy by regret matching."""
    visit.infoset = state.rows[u64(seat)]
    visit.action_count = BID_BANDS
    if state.stage != BIDS:
        node = traversal.layout.nodes[u64(state.node)]
        visit.infoset += node.offset
        visit.action_count = node.action_count
    infoset, action_count = u64(visit.infoset), u64(visit.action_count)
    total = np.float32(0)
    for action in range(action_count):
        regret = max(traversal.tables.regrets[infoset + action], np.float32(0))
        visit.strategy[action] = regret
        total += regret
    scale, uniform = (1 / total, 0.0) if total > 0 else (0.0, 1 / action_count)
    for action in range(action_count):
        visit.strategy[action] = visit.strategy[action] * scale + uniform


@kernel_helper
def _sample_opponent(
    traversal: _AuctionTraversal, state: Record, visit: Record, seat: int, stream: int
) -> tuple[int, int]:
    """Sample an action of the traverser's opponent, and add its strategy to the average."""
    _match_regrets(traversal, state, visit, seat)
    draw, stream = next_uniform(stream)
    infoset = u64(visit.infoset)
    weight = traversal.parameters.weight * traversal.parameters.weight
    chosen = 0
    for action in range(u64(visit.action_count)):
        traversal.tables.sums[infoset + action] += weight * visit.strategy[action]
        draw -= visit.strategy[action]
        chosen += draw >= 0
    return min(chosen, visit.action_count - 1), stream


@kernel_helper
def _begin_visit(
    traversal: _AuctionTraversal, state: Record, visit: Record, traverser: int, stream: int
) -> int:
    """Open a decision of the traverser at the first action to try.

    The bids are sealed, so the auction is one decision, for which the opponent's is drawn first.
    """
    if state.stage == BIDS:
        visit.their_band, stream = _sample_opponent(traversal, state, visit, 1 - traverser, stream)
        draw, stream = next_uniform(stream)
        if draw < traversal.parameters.tremble:
            visit.their_band = int(draw / traversal.parameters.tremble * BID_BANDS)
    _match_regrets(traversal, state, visit, traverser)
    draw, stream = next_uniform(stream)
    visit.tries_all = draw < traversal.parameters.explore
    visit.action = 0
    while not _is_tried(visit, i64(visit.action)):
        visit.action += 1
    return stream


@kernel_helper
def _is_tried(visit: Record, action: int) -> bool:
    return bool(visit.tries_all) or bool(visit.strategy[u64(action)] > 0)


@kernel_helper
def _bids(traversal: _AuctionTraversal, level: int, traverser: int, band: int) -> tuple[int, int]:
    """Return the traverser's bid in a band, and the opponent's bid.

    All winning bids have the same effect, so the smallest stands for them.
    """
    stack = traversal.hands[level].stacks[0]  # The stacks are equal until the auction.
    pot = i64(traversal.states[level].pot)
    theirs = bid_in_band(
        i64(traversal.visits[level].their_band), traversal.draws[1 - traverser], pot, stack
    )
    return min(bid_in_band(band, traversal.draws[traverser], pot, stack), theirs + 1), theirs


@kernel_helper
def _next_action(traversal: _AuctionTraversal, level: int, traverser: int, value: float) -> bool:
    """Store an action's value, and move to the next to play out. Return whether there is one."""
    visit = traversal.visits[level]
    last = i64(visit.action)
    is_bid = traversal.states[level].stage == BIDS
    visit.values[u64(last)] = value
    for action in range(last + 1, visit.action_count):
        if is_bid and _bids(traversal, level, traverser, action) == _bids(
            traversal, level, traverser, last
        ):
            visit.values[u64(action)] = value
        elif _is_tried(visit, action):
            visit.action = action
            return True
    return False


@kernel_helper
def _update_regrets(
    traversal: _AuctionTraversal, deal: Record, level: int, traverser: int
) -> float:
    """Add the regrets of a finished visit, and return its value."""
    visit = traversal.visits[level]
    value = 0.0
    for action in range(u64(visit.action_count)):
        value += visit.strategy[action] * visit.values[action]
    for action in range(u64(visit.action_count)):
        regret = (visit.values[action] - value) * _is_tried(visit, i64(action))
        traversal.tables.regrets[u64(visit.infoset) + action] += (
            traversal.parameters.weight * regret
        )
    if visit.tries_all and traversal.states[level].stage == BIDS:
        _record_pot_shares(traversal, deal, level, traverser)
    return value


@kernel_helper
def _record_pot_shares(
    traversal: _AuctionTraversal, deal: Record, level: int, traverser: int
) -> None:
    """Record the share of the pot that the traverser won after each outcome of the auction."""
    visit, state = traversal.visits[level], traversal.states[level]
    cluster = deal.buckets[BIDS, NO_HOLDER, traverser] // TEXTURES
    shares = traversal.tables.shares[traverser, state.spr_bucket, cluster]
    weight = traversal.parameters.weight * traversal.parameters.weight
    for band in range(BID_BANDS):
        own, theirs = _bids(traversal, level, traverser, band)
        if own != theirs:
            has_won = i64(own > theirs)
            price = min(own, theirs)
            chips_back = visit.values[band] + state.pot / 2 + has_won * price
            sums = shares[has_won, visit.their_band if has_won else band]
            sums[SHARE_SUM] += weight * (chips_back / (state.pot + price))
            sums[SHARE_WEIGHT] += weight
            if has_won:
                return


@kernel_helper
def _play(
    traversal: _AuctionTraversal, deal: Record, level: int, traverser: int, action: int
) -> None:
    """Play an abstract action in the real hand, and enter the next stage if it ends this one."""
    hand, state = traversal.hands[level], traversal.states[level]
    if state.stage == BIDS:
        own, theirs = _bids(traversal, level - 1, traverser, i64(action))
        seat_0_bid, seat_1_bid = (theirs, own) if traverser else (own, theirs)
        place_first_bid(hand, seat_0_bid, seat_1_bid)
        kind, amount = i64(BID), seat_0_bid
    else:
        raise_factor = traversal.draws[_RAISE_FACTOR_INDEX]
        kind, amount = follow_edge(traversal.layout, hand, state, i64(action), raise_factor)
    if play_in_stage(traversal.steps, hand, state, kind, amount):
        _enter_stage(traversal, deal, hand, state)
