"""Playing a hand by a blueprint's abstract actions, inside a kernel.

The rules kernel plays the real hand, with real chips. Beside it goes an *abstract state*, which has
the node of the stage's tree and what each player remembers. `public_history` finds the same state
from a seat's view.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from upcard.jit.kernels import i64, kernel_helper, u64
from upcard.jit.streams import next_uniform, open_stream
from upcard.poker.blueprint.action_abstraction import (
    DISCARD_CHOICES,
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
from upcard.poker.blueprint.training_table import TrainingTable, deal_hand
from upcard.poker.rules import Variant, betting, flow
from upcard.poker.rules.dealer import pot_of
from upcard.poker.rules.records import (
    BETS,
    BID,
    BIDS,
    CALL,
    CARDS,
    DISCARD,
    NOBODY,
    NOTHING,
    RAISE,
    Record,
)

ABSTRACT_STATE = np.dtype(
    [
        ("rows", "i8", 2),  # Where each seat's infosets of this stage begin in a table.
        ("pot", "i8"),  # The pot at the start of this stage.
        ("bids", "i8", 2),
        ("node", "i4"),
        ("discards", "i1", (2, DISCARD_CHOICES)),
        ("buckets", "i2", 2),
        ("step", "i2"),  # The step of this stage, or -1 before the first.
        ("stage", "i2"),
        ("history_bucket", "i2"),
        ("moves", "i2"),  # How many actions this stage has had, and how many were raises.
        ("raises", "i1"),
        ("leader", "i1"),  # The last seat to raise in this stage.
        ("earlier_raiser", "i1"),  # The same for the betting round before it.
    ],
    align=True,
)
_DEAL = np.dtype([("key", "u8"), ("raise_factor", "f8"), ("bid_positions", "f8", 2)], align=True)
"""The draws that hold for a whole deal. A bid's position is where it lies within its band."""
_MOVES_PER_STEP = 16
TREE_SIZE = 0.0
"""In place of a raise's fraction of the pot, this means the one that its tree gives it."""


class AbstractTable(NamedTuple):
    """A variant with its abstraction, and one thread's scratch space for its present deal."""

    rules: TrainingTable
    cache: BucketCache
    layout: FlatLayout
    first_round: int
    deal: NDArray[Any]

    @classmethod
    def for_game(cls, game: Variant, cards: CardAbstraction, layout: FlatLayout) -> "AbstractTable":
        """Return the table at which a game is played in an abstraction, with empty caches."""
        rules = TrainingTable.for_rules(game.rules, game.stakes)
        cache, first_round = new_bucket_cache(cards, game.rules), first_betting_stage(game.rules)
        return cls(rules, cache, layout, first_round, np.zeros(1, _DEAL))


@kernel_helper
def begin_deal(
    table: AbstractTable, hand: Record, state: Record, jitter: float, stream: int
) -> int:
    """Begin a random hand, whose first round's raises are scaled by up to exp(±`jitter`)."""
    deal = table.deal[0]
    stream = deal_hand(table.rules, hand, table.cache.sight[0], stream)
    for seat in range(2):
        deal.bid_positions[seat], stream = next_uniform(stream)
    draw, stream = next_uniform(stream)
    deal.raise_factor, deal.key = math.exp(jitter * (2 * draw - 1)), stream
    state.step, state.history_bucket, state.earlier_raiser = -1, 0, NOBODY
    return stream


@kernel_helper
def common_stream(table: AbstractTable, state: Record) -> int:
    """Return the stream for sampling an action, which is the same in all branches of a deal."""
    return open_stream(table.deal[0].key, i64(state.step) * _MOVES_PER_STEP + state.moves)


@kernel_helper
def finish_round(table: AbstractTable, hand: Record, state: Record) -> None:
    """Check or call while a real round goes on where its tree, for a typical pot, has ended."""
    while hand.seat != NOBODY and hand.step == state.step and state.node == STAGE_OVER:
        flow.apply(hand, table.rules.steps, i64(CALL), i64(0))


@kernel_helper
def enter_stage(table: AbstractTable, hand: Record, state: Record) -> None:
    """Find both seats' infosets, once the hand has come to a new step."""
    steps, pot = table.rules.steps, pot_of(hand)
    asked = steps[u64(state.step)].asks if state.step >= 0 else NOTHING
    if asked in (BETS, BIDS):
        leader = i64(state.leader) if asked == BETS else higher_bidder(state.bids[0], state.bids[1])
        state.history_bucket = history_bucket_of(i64(state.earlier_raiser), leader, state.pot, pot)
        if asked == BETS:
            state.earlier_raiser = leader
    stage = state.stage = table.rules.stage_of_step[hand.step]
    state.step, state.pot, state.leader, state.moves = hand.step, pot, NOBODY, 0
    state.raises = state.bids[0] = state.bids[1] = 0

    color = steps[hand.step + 1].color
    loop_goes_on = color != 0 and flow.has_color(hand.board[hand.board_size - 1], color)
    number = table.layout.numbers[
        u64(stage),
        u64(spr_bucket_of(min(hand.stacks[0], hand.stacks[1]), pot)),
        u64(card_state_of(i64(hand.hole_sizes[0]), i64(hand.hole_sizes[1]), loop_goes_on)),
        u64(state.history_bucket),
    ]
    blocks = table.layout.blocks[u64(number)]
    state.node = blocks.root
    must_discard = steps[hand.step].asks == CARDS
    for seat in range(2):
        if blocks.action_counts[seat]:
            choice = cached_choice(
                table.cache, hand, (stage, seat, must_discard), table.deal[0].key
            )
            state.buckets[seat] = choice.bucket
            state.rows[seat] = blocks.starts[seat] + choice.bucket * blocks.action_counts[seat]
            for place in range(DISCARD_CHOICES):
                state.discards[seat, place] = choice.discards[place]


@kernel_helper
def play(table: AbstractTable, hand: Record, state: Record, action: int, size: float) -> None:
    """Move along an edge of the stage's tree, and play its action in the real hand.

    A raise is by `size` pots, or by the edge's own fraction if that is `TREE_SIZE`.
    """
    node, seat, deal = table.layout.nodes[u64(state.node)], u64(hand.seat), table.deal[0]
    kind, amount = i64(node.kind[u64(action)]), 0
    state.node = node.child[u64(action)]
    state.moves += 1
    if kind == RAISE:
        min_raise, max_raise = betting.raise_bounds(hand)
        if max_raise:
            factor = deal.raise_factor if state.stage == table.first_round else 1.0
            to_call = betting.to_call(hand)
            fraction = node.pot_fraction[u64(action)] * factor if size == TREE_SIZE else size
            their_bet = hand.bets[seat] + to_call
            amount = raise_total(fraction, pot_of(hand) + to_call, their_bet, min_raise, max_raise)
            state.leader = hand.seat
            state.raises += 1
        else:
            kind = CALL
    elif kind == BID:
        amount = bid_in_band(action, deal.bid_positions[seat], state.pot, hand.stacks[seat])
        state.bids[seat] = amount
    elif kind == DISCARD:
        amount = i64(state.discards[seat, u64(action)])
    flow.apply(hand, table.rules.steps, kind, amount)
