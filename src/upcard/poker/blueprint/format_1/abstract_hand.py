"""Playing a hand of Auction Hold'em by format 1's abstract actions, inside a kernel.

The rules kernel plays the real hand, with real chips. Beside it goes an *abstract state*, which has
the node of the stage's tree and what the players remember. `replay` finds the same state from a
seat's view. A `deal` here is a `DEAL` record of `training_deals`.
"""

import numpy as np

from upcard.jit.kernels import i64, kernel_helper, u64
from upcard.poker.blueprint.action_abstraction import raise_total
from upcard.poker.blueprint.format_1.flat_layout import PREFLOP_TREE, FlatAuctionLayout
from upcard.poker.blueprint.format_1.history_abstraction import (
    BIDS,
    NO_RAISER,
    PREFLOP,
    holder_of,
    next_history_bucket,
    spr_bucket_of,
)
from upcard.poker.rules.betting import raise_bounds
from upcard.poker.rules.dealer import pot_of
from upcard.poker.rules.flow import Steps, apply, post, start
from upcard.poker.rules.records import CALL, NOBODY, RAISE, Record
from upcard.poker.rules.streets import HOLE_CARDS, SLOTS, SPARE_SLOT
from upcard.poker.rules.variant import BLINDS, STACK

ABSTRACT_STATE = np.dtype(
    [
        ("rows", "i8", 2),  # Where each seat's infosets of this stage begin in the tables.
        ("stage", "i4"),
        ("spr_bucket", "i4"),
        ("history_bucket", "i4"),
        ("node", "i4"),
        ("raiser", "i4"),  # The last seat to raise in this stage.
        ("pot", "i4"),  # The pot at the start of this stage.
    ]
)


@kernel_helper
def begin_hand(steps: Steps, deal: Record, hand: Record, state: Record) -> None:
    """Give a new hand a deal's cards and the contest's stakes, and take it to its first turn."""
    for slot in range(SLOTS):
        hand.cards[slot] = deal.cards[slot]
    post(hand, (i64(STACK), i64(STACK)), BLINDS, i64(0))
    start(hand, steps)
    state.stage = PREFLOP
    state.history_bucket = 0


@kernel_helper
def find_infosets(layout: FlatAuctionLayout, deal: Record, hand: Record, state: Record) -> None:
    """Fill in the rest of a state whose stage has just begun."""
    stage = u64(state.stage)
    pot = pot_of(hand)
    spr_bucket = spr_bucket_of(min(hand.stacks[0], hand.stacks[1]), pot) if stage else 0
    holder = holder_of(hand.hole_sizes[0] > HOLE_CARDS, hand.hole_sizes[1] > HOLE_CARDS)
    state.spr_bucket = spr_bucket
    state.pot = pot
    state.raiser = NO_RAISER
    state.node = layout.roots[u64(spr_bucket if stage else PREFLOP_TREE)]
    for seat in range(2):
        block = layout.blocks[stage, u64(spr_bucket), seat]
        public_row = holder * block.history_buckets + state.history_bucket
        row = public_row * block.card_buckets + deal.buckets[stage, holder, seat]
        state.rows[seat] = block.start + row * block.actions


@kernel_helper
def follow_edge(
    layout: FlatAuctionLayout, hand: Record, state: Record, action: int, raise_factor: float
) -> tuple[int, int]:
    """Move along an edge of the betting tree, and return its kind and amount in the real hand.

    A raise before the flop is scaled by `raise_factor`.
    """
    node = layout.nodes[u64(state.node)]
    state.node = node.child[u64(action)]
    if node.kind[u64(action)] != RAISE:
        return i64(node.kind[u64(action)]), 0
    min_raise, max_raise = raise_bounds(hand)
    if not max_raise:
        return i64(CALL), 0
    fraction = node.pot_fraction[u64(action)] * (raise_factor if state.stage == PREFLOP else 1.0)
    state.raiser = hand.seat
    their_bet = hand.bets[1 - hand.seat]
    pot_after_call = pot_of(hand) + their_bet - hand.bets[hand.seat]
    return i64(RAISE), raise_total(fraction, pot_after_call, their_bet, min_raise, max_raise)


@kernel_helper
def place_first_bid(hand: Record, seat_0_bid: int, seat_1_bid: int) -> None:
    """Enter seat 1's bid in the hand. Seat 0's must be played next, and closes the auction."""
    hand.answers[1] = seat_1_bid
    hand.seat = 0
    if seat_1_bid > seat_0_bid:
        # The rules give a winner the first spare card, but seat 1's buckets assume the second.
        hand.cards[SPARE_SLOT] = hand.cards[SPARE_SLOT + 1]


@kernel_helper
def play_in_stage(steps: Steps, hand: Record, state: Record, kind: int, amount: int) -> bool:
    """Play a real action. Return whether a new stage begins, which then needs `find_infosets`."""
    board_size = hand.board_size
    apply(hand, steps, kind, amount)
    if hand.seat == NOBODY or (state.stage != BIDS and hand.board_size == board_size):
        return False
    growth = pot_of(hand) / state.pot
    state.history_bucket = next_history_bucket(
        i64(state.stage), i64(state.history_bucket), i64(state.raiser), growth
    )
    state.stage += 1
    return True
