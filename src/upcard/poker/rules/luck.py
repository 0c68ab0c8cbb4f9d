"""The luck correction: how much of a hand's payoff came from chance, as a control variate.

A hand's *value* is its `checkdown` value. Each step that has chance in it adds:

    weight * (the value after the step - the expectation of that value, just before it)

The weight is `BETTING_FACTOR` if betting can follow, and otherwise 1. It depends only on what was
fixed before the step, so every term has a mean of 0 whatever the bots do. That stays true where
the values are sampled. Subtracting the sum from the payoff therefore keeps the mean and lowers the
variance. Rollouts follow the variant's own phases and payoff, so nothing here knows a variant.

This is the chance part of AIVAT (Burch, Schmid, Moravčík, Morrill and Bowling 2018, "AIVAT: A New
Variance Reduction Technique for Agent Evaluation in Imperfect Information Games"). It departs from
the paper in three ways:

- Actions are not corrected, so it needs to know neither player's strategy. Bids and discards are
  actions too: a step's expectation is taken after its answers. `poker.evaluation.aivat` has the
  rest of the method.
- The value is that of checking to the showdown, and not a solved strategy's.
- Cards that are dealt before the first decision get no term. A match plays each deal from both
  seats, which evens them out.
"""

import math
from typing import Any

from upcard.jit.kernels import i64, short_kernel
from upcard.jit.streams import open_stream
from upcard.poker.rules.betting import can_bet
from upcard.poker.rules.checkdown import (
    checkdown_value,
    is_share_of_pot,
    settled_value,
    value_of_equity,
)
from upcard.poker.rules.dealer import chips_in, pot_of
from upcard.poker.rules.flow import Steps, present_step, record_in, run_step
from upcard.poker.rules.records import BETS, copy_deal
from upcard.poker.rules.rollouts import (
    BOTH_SEATS,
    NO_SEATS,
)

BETTING_FACTOR = 1.4
"""Equity is worth more than the pot while there is betting to come. Fitting this gains under 5%."""

_SAMPLE_COUNTS = (100, 25, 600)


@short_kernel
def luck(
    memories: tuple[Any, Any, Any, Any], steps: Steps, seed: int, factor: float, last_deal: int
) -> float:
    """Return seat 0's luck in a finished hand, in chips, up to and including `last_deal`.

    The memories are the hand, a new hand, and two as scratch. The hand is played again, step by
    step, with the stacks and answers that each step found.
    """
    played, hand, scratch = record_in(memories[0]), record_in(memories[2]), record_in(memories[3])
    copy_deal(hand, played, record_in(memories[1]))
    hand.min_bet = played.min_bet
    total, equity, terms = 0.0, math.nan, 0
    while True:
        step = present_step(hand, steps)
        if hand.step >= played.step or (step.is_chance and step.deal_number > last_deal):
            return total
        if step.asks == BETS:
            hand.step += 1
            continue
        for seat in range(2):
            hand.starting_stacks[seat] = played.starting_stacks[seat]
            hand.stacks[seat] = played.stacks_at[hand.step, seat]
            hand.answers[seat] = played.answers_at[hand.step, seat]
        if not step.is_chance:
            run_step(hand, step)
            equity = math.nan
            continue

        answered = BOTH_SEATS if step.asks else NO_SEATS
        if not answered and not math.isnan(equity) and is_share_of_pot(hand, steps):
            before = value_of_equity(hand, equity)  # Only bets have been made since the last term.
        else:
            stream = open_stream(seed, terms)
            before = checkdown_value(hand, scratch, steps, answered, _SAMPLE_COUNTS, stream)
        if not (can_bet(hand) or step.has_choice_ahead):
            return total + settled_value(played, steps) - before
        could_bet, pays_by_answers = can_bet(hand), step.only_deals_ahead
        run_step(hand, step)
        step = present_step(hand, steps)
        while step.is_chance and not step.asks and step.deal_number <= last_deal:
            run_step(hand, step)  # No decision comes between, so one term does for both.
            step = present_step(hand, steps)
        stream = open_stream(seed, ~terms)
        after = checkdown_value(hand, scratch, steps, i64(NO_SEATS), _SAMPLE_COUNTS, stream)
        if pays_by_answers:  # Who is all-in now was fixed before the cards came.
            could_bet = can_bet(hand)
        total += (factor if could_bet else 1.0) * (after - before)
        terms += 1
        equity = math.nan
        if is_share_of_pot(hand, steps) and pot_of(hand):
            equity = (after + chips_in(hand, i64(0))) / pot_of(hand)
