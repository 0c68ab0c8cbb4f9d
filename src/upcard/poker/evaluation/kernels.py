"""The kernels that deal, advance and value many imaginary hands.

Each is a `HAND_WITHOUT_LOGS` record. It is copied into a whole record, and played there by `flow`.
So nothing here knows a variant: a hand fits what a seat has seen if it writes the same log.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from upcard.core.seeds import Key
from upcard.jit.kernels import i64, kernel, kernel_helper, short_kernel, u64
from upcard.jit.streams import next_below, open_stream
from upcard.poker.evaluator.tables import CARD_MASK
from upcard.poker.rules import betting, flow
from upcard.poker.rules.actions import KIND_NUMBERS, Action
from upcard.poker.rules.checkdown import checkdown_value
from upcard.poker.rules.dealer import pot_of
from upcard.poker.rules.flow import Steps, record_in
from upcard.poker.rules.records import (
    BETS,
    NOBODY,
    PILES,
    RESULT,
    SPARE_PILE,
    Record,
    copy_hand,
)
from upcard.poker.rules.rollouts import NO_SEATS, draw_card, draw_outcome

Hands = NDArray[np.void]
Integers = NDArray[np.int64]
Numbers = NDArray[np.float64]

START = -1
"""The kind of the move that begins a hand."""
_ALL_SLOTS = (1 << 63) - 1
_TRIES_WITH_A_HELD_CARD = 8


class DealShape(NamedTuple):
    """What it takes to deal a variant's hands anew.

    Attributes:
        pile_ends: Where each pile ends in a deal's cards.
        thresholds: For each random draw, the chance of each outcome or an earlier one.
    """

    pile_ends: Integers
    thresholds: Numbers


class Sighting(NamedTuple):
    """What the observing seat has seen of some moves, and of the cards that followed them.

    Attributes:
        seat: That seat.
        log: Its new entries.
        move_count: The number of moves before these.
        slots: A bit for each place in the deal whose card is settled. The hands have it there.
        spare_cards: Cards that it saw come from the spare pile, at places that it does not know.
        spare_end: Where the part of that pile ends which they may have come from.
        knows_draws: Whether the random draws are settled too.
        tries: How often a hand is dealt anew before it is taken not to fit.
    """

    seat: int
    log: NDArray[np.int8]
    move_count: int
    slots: int
    spare_cards: Integers
    spare_end: int
    knows_draws: bool
    tries: int


def as_moves(actions: Iterable[Action]) -> Integers:
    """Return [action, (kind, amount)], as the kernels take them."""
    return np.array([(KIND_NUMBERS[kind], amount) for kind, amount in actions], np.int64)


@short_kernel
def post(memory: Any, stacks: tuple[int, int], blinds: tuple[int, int], ante: int) -> None:
    """Give a new hand its stacks, and take the antes and the blinds."""
    flow.post(record_in(memory), stacks, blinds, ante)


@short_kernel
def _deal_the_rest(hand: Record, shape: DealShape, settled: int, stream: int) -> tuple[bool, int]:
    """Draw each card that is yet to come, but for the settled ones. Return whether those can be."""
    undealt = hand.undealt
    for pile in range(PILES):
        for slot in range(hand.next_slots[pile], shape.pile_ends[pile]):
            if settled >> slot & 1:
                if not undealt & CARD_MASK[hand.cards[slot]]:
                    return False, stream
                undealt &= ~CARD_MASK[hand.cards[slot]]
    for pile in range(PILES):
        for slot in range(hand.next_slots[pile], shape.pile_ends[pile]):
            if not settled >> slot & 1:
                hand.cards[slot], undealt, stream = draw_card(undealt, stream)
    return True, stream


@kernel_helper
def _draw_the_rest(hand: Record, shape: DealShape, stream: int) -> int:
    for number in range(hand.first_draw, len(shape.thresholds)):
        hand.draws[number], stream = draw_outcome(shape.thresholds[number], stream)
    return stream


@kernel_helper
def _place_spare_cards(hand: Record, sighting: Sighting, stream: int) -> tuple[int, int]:
    """Put the spare cards that were seen at random places. Return all settled places."""
    settled, first = sighting.slots, i64(hand.next_slots[SPARE_PILE])
    places = free_places = sighting.spare_end - first
    for card in sighting.spare_cards:
        while free_places > 0 and hand.undealt & CARD_MASK[card]:
            place, stream = next_below(stream, u64(places))
            slot = first + i64(place)
            if not settled >> slot & 1:
                hand.cards[slot] = card
                settled |= 1 << slot
                free_places -= 1
                break
    return settled, stream


@short_kernel
def _play(hand: Record, steps: Steps, moves: Integers, row: int) -> None:
    """Play one row of `moves`, which is [row, move, (kind, amount)]."""
    for number in range(moves.shape[1]):
        kind, amount = moves[row, number, 0], moves[row, number, 1]
        if kind == START:
            flow.start(hand, steps)
        elif hand.seat != NOBODY:
            hand.move_count += 1
            flow.apply(hand, steps, kind, amount)


@kernel_helper
def _has_written(hand: Record, sighting: Sighting) -> bool:
    """Return whether the seat's log is the one that was seen, apart from who has won."""
    written, size = hand.logs[sighting.seat], hand.log_sizes[sighting.seat]
    seen = len(sighting.log)
    if size < seen or (size > seen and written[seen] != RESULT):
        return False
    differences = 0
    for place in range(seen):
        differences += written[place] != sighting.log[place]
    return differences == 0


@kernel
def bet(hands: Hands, kind: int, total: int) -> None:
    """Play an action that leaves the betting round open, and so needs no cards."""
    for row in range(len(hands)):
        betting.play(hands[row], kind, total)


@kernel
def advance(
    hands: Hands,
    memory: Any,
    rules: tuple[Steps, DealShape],
    moves: Integers,
    sighting: Sighting,
    real_row: int,
    key: Key,
    fits: NDArray[np.bool_],
) -> None:
    """Play each hand's moves, with new cards for all that was not seen, and say which hands fit.

    The hand in `real_row`, if there is one, keeps its whole deal. `memory` is scratch.
    """
    steps, shape = rules
    hand = record_in(memory)
    for row in range(len(hands)):
        stream = open_stream(key, row)
        fits[row] = False
        tries = sighting.tries
        for card in sighting.spare_cards:
            if not hands[row].undealt & CARD_MASK[card]:  # It fits only if the card was shown.
                tries = min(tries, _TRIES_WITH_A_HELD_CARD)
        for _ in range(tries):
            copy_hand(hand, hands[row])
            settled, stream = _place_spare_cards(hand, sighting, stream)
            can_be, stream = _deal_the_rest(
                hand, shape, _ALL_SLOTS if row == real_row else settled, stream
            )
            if not can_be:
                break
            if not sighting.knows_draws:
                stream = _draw_the_rest(hand, shape, stream)
            hand.keeps_log, hand.move_count = True, sighting.move_count
            hand.log_sizes[0] = hand.log_sizes[1] = 0
            _play(hand, steps, moves, row)
            if _has_written(hand, sighting):
                fits[row] = True
                copy_hand(hands[row], hand)
                break


@kernel_helper
def _called_value(
    hand: Record, scratch: Record, steps: Steps, total: int, samples: int, stream: int
) -> float:
    """Return the checkdown value once both seats have bet `total` in this round, or else called."""
    if hand.seat == NOBODY:
        return float(hand.payoff)
    if steps[hand.step].asks == BETS:
        total = max(total, hand.bets[0], hand.bets[1])
        for seat in range(2):
            betting.put_in(hand, seat, total - hand.bets[seat])
        hand.step += 1
    return checkdown_value(hand, scratch, steps, i64(NO_SEATS), (samples, i64(0), samples), stream)


@kernel
def called_values(
    hands: Hands,
    memories: tuple[Any, Any],
    steps: Steps,
    total: int,
    samples: int,
    key: Key,
    values: Numbers,
) -> None:
    """Write each hand's value to seat 0 if a raise to `total` is called, and then checked down."""
    hand, scratch = record_in(memories[0]), record_in(memories[1])
    for row in range(len(hands)):
        copy_hand(hand, hands[row])
        values[row] = _called_value(hand, scratch, steps, total, samples, open_stream(key, row))


@kernel_helper
def limited_growth(growth: float, pot: int, stack: int) -> float:
    """Return a factor by which a pot grows, as far as the shorter stack allows."""
    return min(growth, 1 + 2 * stack / max(pot, 1))


@kernel
def values_after(
    hands: Hands,
    memories: tuple[Any, Any],
    rules: tuple[Steps, DealShape],
    trials: tuple[Integers, Integers],
    growths: Numbers,
    samples: int,
    key: Key,
    values: Numbers,
) -> None:
    """Write the value to seat 0 of each trial: a row of `hands`, and moves to play with new cards.

    A value is that of calling any bet and checking down. While both seats have chips, the pot is
    taken to grow by the factor that `growths` has for the step.
    """
    steps, shape = rules
    rows, moves = trials
    hand, scratch = record_in(memories[0]), record_in(memories[1])
    for trial in range(len(rows)):
        copy_hand(hand, hands[rows[trial]])
        stream = open_stream(key, trial)
        _, stream = _deal_the_rest(hand, shape, i64(0), stream)
        stream = _draw_the_rest(hand, shape, stream)
        _play(hand, steps, moves, trial)
        growth = 1.0 if hand.seat == NOBODY else growths[hand.step]
        growth = limited_growth(growth, pot_of(hand), min(hand.stacks[0], hand.stacks[1]))
        values[trial] = growth * _called_value(hand, scratch, steps, i64(0), samples, stream)
