"""Playing a hand out by the variant's own rules, with fresh random cards and no more betting.

In a rollout, a player gives up the card that does the least for its hand so far. Bids cannot be
foreseen, so a phase that asks for them is left out if only board cards follow it, and otherwise
both players bid 0. Once only board cards are to come, they are dealt without the phases.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from upcard.core.cards import DECK_SIZE
from upcard.core.seeds import Key
from upcard.jit.kernels import i64, kernel, kernel_helper, large_helper, short_kernel, u64
from upcard.jit.streams import next_below, next_uniform, open_stream
from upcard.poker.evaluator.scores import score_of
from upcard.poker.evaluator.tables import CARD_MASK
from upcard.poker.rules.betting import can_bet
from upcard.poker.rules.dealer import add_to_board, add_to_hole, board_cards, cards_of
from upcard.poker.rules.flow import Steps, post, present_step, record_in, run_step, settle
from upcard.poker.rules.records import (
    BETS,
    CARDS,
    MAX_SECRET_LENGTH,
    NOBODY,
    PILES,
    Record,
    copy_deal,
    copy_hand,
)
from upcard.poker.rules.stakes import Stakes

NO_SEATS, BOTH_SEATS = 0, 0b11
"""Sets of the seats whose answers at the present step are already in the hand, as bits."""

_HIDDEN_ROW = 2


@kernel_helper
def draw_card(undealt: int, stream: int) -> tuple[int, int, int]:
    """Return a random card of a mask, the mask without it, and the advanced stream."""
    while True:
        card, stream = next_below(stream, u64(DECK_SIZE))
        if undealt & CARD_MASK[card]:
            return i64(card), undealt & ~CARD_MASK[card], stream


@kernel_helper
def draw_outcome(thresholds: NDArray[np.float64], stream: int) -> tuple[int, int]:
    """Return the outcome of one of a phase's draws, and the advanced stream."""
    fraction, stream = next_uniform(stream)
    outcome = 0
    while fraction >= thresholds[outcome]:
        outcome += 1
    return outcome, stream


@kernel_helper
def _redraw(hand: Record, step: Record, stream: int) -> int:
    """Give a step new cards and draws, in place of those of the deal."""
    undealt, slot = hand.undealt, 0
    for pile in range(PILES):
        hand.next_slots[pile] = slot
        for _ in range(step.cards[pile]):
            hand.cards[slot], undealt, stream = draw_card(undealt, stream)
            slot += 1
    hand.first_draw = 0
    for number in range(step.draws):
        hand.draws[number], stream = draw_outcome(step.thresholds, stream)
    return stream


@large_helper
def _least_useful_card(hand: Record, seat: int) -> int:
    """Return the hole card whose loss leaves the best hand with the board, the lowest on a tie."""
    _, hole = cards_of(hand, seat)
    _, board = board_cards(hand)
    best = -1
    for index in range(hand.hole_sizes[seat]):
        card = hand.holes[seat, index]
        score = score_of((hole | board) & ~CARD_MASK[card])
        best = max(best, score * DECK_SIZE + (DECK_SIZE - 1 - i64(card)))
    return DECK_SIZE - 1 - best % DECK_SIZE


@kernel_helper
def _answer(hand: Record, step: Record, answered: int) -> None:
    """Answer a step's question for each seat that is not in the set `answered`."""
    for seat in range(2):
        if not answered >> seat & 1:
            is_asked = step.asks == CARDS and seat in (step.first_seat, step.last_seat)
            hand.answers[seat] = _least_useful_card(hand, seat) if is_asked else 0


@kernel_helper
def is_only_board_to_come(hand: Record, step: Record) -> bool:
    """Return whether a rollout from this step deals nothing but the board."""
    return bool(step.board_to_come >= 0 and (not step.has_bids_ahead or can_bet(hand)))


@large_helper
def run_phases(hand: Record, steps: Steps, answered: int, stream: int) -> int:
    """Run steps with fresh chance until only board cards are to come. Return the stream."""
    while True:
        step = present_step(hand, steps)
        if not answered and is_only_board_to_come(hand, step):
            return stream
        if step.asks == BETS:
            hand.step += 1
            continue
        _answer(hand, step, answered)
        stream = _redraw(hand, step, stream)
        run_step(hand, step)
        answered = NO_SEATS


@large_helper
def show_down(hand: Record, steps: Steps, stream: int) -> int:
    """Deal the rest of the board after `run_phases`, and settle the hand. Return the stream."""
    for _ in range(steps[hand.step].board_to_come):
        card, hand.undealt, stream = draw_card(hand.undealt, stream)
        add_to_board(hand, card)
    settle(hand, steps)
    return stream


@kernel_helper
def draw_secrets(hand: Record, pool: NDArray[np.uint8], known_seat: int, stream: int) -> int:
    """Give the hand secrets from the pool, except for a seat whose own is known."""
    if len(pool) == 1:
        return stream
    row, stream = next_below(stream, u64(len(pool)))
    for place in range(MAX_SECRET_LENGTH):
        hand.hidden[place] = pool[row, _HIDDEN_ROW, place]
        for seat in range(2):
            if seat != known_seat:
                hand.secrets[seat, place] = pool[row, seat, place]
    return stream


@short_kernel
def arrange(memory: Any, holes: tuple[bytes, bytes], board: bytes, dead: bytes, step: int) -> None:
    """Give a new hand the cards that are known at some step, and a chip for each seat."""
    hand = record_in(memory)
    for seat in range(2):
        hand.starting_stacks[seat] = hand.stacks[seat] = 1
        for card in holes[seat]:
            add_to_hole(hand, seat, i64(card))
    for card in board:
        add_to_board(hand, i64(card))
    for cards in (holes[0], holes[1], board, dead):
        for card in cards:
            hand.undealt &= ~CARD_MASK[card]
    hand.step = step


@kernel
def count_showdowns(
    memories: tuple[Any, Any],
    steps: Steps,
    pool: NDArray[np.uint8],
    player: tuple[int, int, int],
    samples: int,
    key: Key,
) -> tuple[int, int]:
    """Return how often a seat wins and ties in rollouts from an `arrange`d hand.

    Args:
        memories: That hand, and another as scratch.
        steps: The variant's steps.
        pool: Its `secret_pool`.
        player: The seat, the number of the opponent's cards that it has not seen, and the card that
            it gives up at the present step, or -1.
        samples: The number of rollouts.
        key: Decides them.
    """
    source, hand = record_in(memories[0]), record_in(memories[1])
    seat, unseen, discarded = player
    answered = 1 << seat if discarded >= 0 else NO_SEATS
    source.answers[seat] = discarded
    wins = ties = 0
    for sample in range(samples):
        stream = open_stream(key, sample)  # Each choice of card meets the same luck.
        copy_hand(hand, source)
        for _ in range(unseen):
            card, hand.undealt, stream = draw_card(hand.undealt, stream)
            add_to_hole(hand, 1 - seat, card)
        stream = draw_secrets(hand, pool, seat, stream)
        show_down(hand, steps, run_phases(hand, steps, answered, stream))
        wins += hand.winner == seat
        ties += hand.winner == NOBODY
    return wins, ties


@kernel
def mean_fold_cost(
    memories: tuple[Any, Any],
    steps: Steps,
    pool: NDArray[np.uint8],
    stakes: Stakes,
    samples: int,
) -> float:
    """Return what folding in the first betting round costs, on average over seats and deals."""
    new_hand, hand = record_in(memories[0]), record_in(memories[1])
    post(new_hand, stakes.stacks, stakes.blinds, stakes.ante)
    stream, total = open_stream(u64(0), i64(0)), 0
    for sample in range(samples):
        copy_hand(hand, new_hand)
        stream = draw_secrets(hand, pool, i64(NOBODY), stream)
        step = present_step(hand, steps)
        while step.asks != BETS and not step.is_showdown:
            _answer(hand, step, i64(NO_SEATS))
            stream = _redraw(hand, step, stream)
            run_step(hand, step)
            step = present_step(hand, steps)
        hand.folder = sample % 2
        settle(hand, steps)
        total += hand.payoff if hand.folder else -hand.payoff
    return total / samples


@short_kernel
def reach_of(memories: tuple[Any, Any, Any], steps: Steps) -> tuple[int, int, int, int, int]:
    """Return how far into each pile, and into the draws, a hand's deal is used if nobody folds.

    The memories are the hand, a new hand, and scratch.
    """
    source, hand = record_in(memories[0]), record_in(memories[2])
    copy_deal(hand, source, record_in(memories[1]))
    step = present_step(hand, steps)
    while not step.is_showdown:
        if step.asks == BETS:
            hand.step += 1
        else:
            has_run = hand.step < source.step
            for seat in range(2):
                hand.answers[seat] = source.answers_at[hand.step, seat]
            _answer(hand, step, BOTH_SEATS if has_run else NO_SEATS)
            run_step(hand, step)
        step = present_step(hand, steps)
    slots = hand.next_slots
    return i64(slots[0]), i64(slots[1]), i64(slots[2]), i64(slots[3]), i64(hand.first_draw)
