"""The one rules kernel: it takes a hand through the steps of any variant.

It knows how to run a betting round, how to ask for sealed answers, and how to end a hand. All else
is done by a phase's own kernel, which it calls by address. Seat 0 posts the small blind. A player
who is all-in, or who has called an all-in, is not asked to check or to bid.

These functions trust that an action is legal. `hand.HandState` checks it for people and bots, and
the MCCFR trainer calls `apply` directly.
"""

from typing import Any

import numpy as np

from upcard.core.cards import SUITS
from upcard.jit.kernels import i64, kernel_helper, large_helper, short_kernel
from upcard.jit.pointers import call_at, record_at
from upcard.poker.evaluator.incremental import join, strength_of
from upcard.poker.evaluator.scores import score_of
from upcard.poker.evaluator.tables import MAX_CARDS, MIN_CARDS, SUIT_COUNT
from upcard.poker.rules import betting
from upcard.poker.rules.dealer import board_cards, cards_of, chips_in, tell_both
from upcard.poker.rules.records import (
    BETS,
    BIDS,
    BLACK,
    CALL,
    CARDS,
    FOLD,
    HAND,
    HIDDEN_CARD,
    NOBODY,
    PILES,
    RED,
    RESULT,
    STAGE,
    Record,
)

Steps = Any
"""The array of a variant's `STEP` records."""

COLOR_OF_SUIT = tuple(RED if suit in "dh" else BLACK for suit in SUITS)


@kernel_helper
def has_color(card: int, color: int) -> bool:
    """Return whether a card is `RED` or `BLACK`, as asked."""
    return COLOR_OF_SUIT[card % SUIT_COUNT] == color


@kernel_helper
def present_step(hand: Record, steps: Steps) -> Record:
    """Return the step at which the hand stands, once it has left any loop that is over."""
    step = steps[hand.step]
    while step.color:
        if hand.board_size and has_color(hand.board[hand.board_size - 1], step.color):
            break
        hand.step = step.otherwise
        step = steps[hand.step]
    return step


@kernel_helper
def run_step(hand: Record, step: Record) -> None:
    """Call a phase's kernel with its share of the cards and draws, and go on to the next step."""
    if hand.keeps_log:
        for seat in range(2):
            hand.stacks_at[hand.step, seat] = hand.stacks[seat]
            hand.answers_at[hand.step, seat] = hand.answers[seat]
    for pile in range(PILES):
        hand.end_slots[pile] = hand.next_slots[pile] + step.cards[pile]
    hand.end_draw = hand.first_draw + step.draws
    call_at(step.run, (step, hand))
    for pile in range(PILES):
        hand.next_slots[pile] = hand.end_slots[pile]
    hand.first_draw = hand.end_draw
    hand.step += 1


@kernel_helper
def fits_the_evaluator(hand: Record, board_size: int) -> bool:
    """Return whether both seats would have five to eight cards, with a board of this size."""
    sizes = hand.hole_sizes[0], hand.hole_sizes[1]
    fewest, most = min(sizes), max(sizes)
    return bool(fewest + board_size >= MIN_CARDS and most + board_size <= MAX_CARDS)


@large_helper
def _lead_by_scores(first_mask: int, second_mask: int) -> int:
    return score_of(first_mask) - score_of(second_mask)


@kernel_helper
def _lead(hand: Record, showdown: Record) -> int:
    """Return a number that is above 0 if seat 0 has the better hand, and 0 for a tie."""
    if showdown.strength:
        first_strength = call_at(showdown.strength, (showdown, hand, i64(0)))
        return first_strength - call_at(showdown.strength, (showdown, hand, i64(1)))
    first = join(cards_of(hand, i64(0)), board_cards(hand))
    second = join(cards_of(hand, i64(1)), board_cards(hand))
    if fits_the_evaluator(hand, i64(hand.board_size)):
        return i64(strength_of(first)) - i64(strength_of(second))
    return _lead_by_scores(first[1], second[1])


@kernel_helper
def settle(hand: Record, steps: Steps) -> None:
    """End the hand, by a showdown unless someone has folded."""
    showdown = steps[len(steps) - 1]
    if hand.folder != NOBODY:
        hand.winner = 1 - hand.folder
    else:
        lead = _lead(hand, showdown)
        hand.winner = NOBODY if lead == 0 else i64(lead < 0)
    paid_by_0, paid_by_1 = chips_in(hand, i64(0)), chips_in(hand, i64(1))
    if hand.winner == NOBODY:
        hand.payoff = (paid_by_1 - paid_by_0) // 2
    else:
        hand.payoff = -paid_by_0 if hand.winner else paid_by_1
    hand.seat = NOBODY
    tell_both(hand, i64(RESULT), i64(hand.winner), i64(HIDDEN_CARD), i64(0), i64(0))
    if showdown.run:
        hand.payoff = call_at(showdown.run, (showdown, hand))


@kernel_helper
def open_round(hand: Record, step: Record) -> bool:
    """Begin a betting round, and return whether anyone has a choice in it."""
    for seat in range(2):  # A blind that can no longer be called in full is taken back in part.
        betting.put_in(hand, seat, min(betting.all_in_total(hand) - hand.bets[seat], 0))
    hand.seat = step.first_seat
    hand.limit = step.limit
    hand.bets_left = step.max_bets - (hand.bets[1] > 0)  # The big blind counts as a bet.
    hand.has_acted = False
    hand.called = NOBODY
    if betting.can_bet(hand) or hand.asks_all_in:
        return True
    hand.seat = 0
    return bool(hand.bets[0] < hand.bets[1])


@kernel_helper
def _close_round(hand: Record) -> None:
    hand.bets[0] = hand.bets[1] = 0
    hand.step += 1


@short_kernel
def _advance(hand: Record, steps: Steps, has_answers: bool | np.bool_) -> None:
    """Go through the steps until someone has a choice, or the hand is over."""
    while hand.folder == NOBODY:
        step = present_step(hand, steps)
        if not has_answers:
            moves = hand.move_count if hand.keeps_log else 0
            tell_both(hand, i64(STAGE), i64(NOBODY), i64(HIDDEN_CARD), i64(hand.step), moves)
            if step.is_showdown:
                break
            if step.asks == BETS:
                if open_round(hand, step):
                    return
                _close_round(hand)
                continue
            hand.answers[0] = hand.answers[1] = 0
            if step.asks == CARDS or (step.asks == BIDS and betting.can_bet(hand)):
                hand.seat = step.first_seat
                return
        run_step(hand, step)
        has_answers = False
    settle(hand, steps)


@kernel_helper
def apply(hand: Record, steps: Steps, kind: int, amount: int) -> None:
    """Play a legal action. `amount` is the total that a raise is to, a bid, or a card."""
    step, seat = steps[hand.step], hand.seat
    has_answers = False
    if kind == FOLD:
        hand.folder = seat
    elif step.asks == BETS:
        if not betting.play(hand, kind, amount):
            return
        if kind == CALL:
            hand.called = 1 - seat
        _close_round(hand)
    else:
        hand.answers[seat] = amount
        if seat != step.last_seat:
            hand.seat = 1 - seat
            return
        has_answers = True
    _advance(hand, steps, has_answers)


@kernel_helper
def post(hand: Record, stacks: tuple[int, int], blinds: tuple[int, int], ante: int) -> None:
    """Take the antes and the blinds, as far as the shorter stack can match them."""
    effective_stack = min(stacks)
    ante = min(ante, effective_stack)
    hand.min_bet = max(blinds[1], 1)
    for seat in range(2):
        hand.starting_stacks[seat] = stacks[seat]
        hand.stacks[seat] = stacks[seat] - ante
        betting.put_in(hand, seat, min(blinds[seat], effective_stack - ante))


@kernel_helper
def start(hand: Record, steps: Steps) -> None:
    """Take a new hand, whose blinds are posted and whose deal is set, to its first decision."""
    _advance(hand, steps, np.bool_(False))  # For a literal, Numba would compile a second copy.


@kernel_helper
def record_in(memory: Any) -> Record:
    """Return the hand that a bytearray holds. Python makes and reads one faster than an array."""
    return record_at(memory, HAND)
