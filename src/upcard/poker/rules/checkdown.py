"""The checkdown value of a hand: seat 0's mean payoff if nobody bets any more.

Where only cards are to come and the showdown is the usual one, it follows from the equity, which
the evaluator gives fast. Otherwise it comes from `rollouts` through the variant's own phases.
"""

import numpy as np

from upcard.core.cards import DECK_SIZE
from upcard.jit.intrinsics import bit_count, trailing_zeros
from upcard.jit.kernels import i64, kernel_helper, large_helper, short_kernel, u64
from upcard.poker.evaluator.incremental import FLUSH_CARDS, Hand, add_card, join, strength_of
from upcard.poker.evaluator.tables import (
    ALL_RANKS,
    CARD_MASK,
    MASK_BITS_PER_SUIT,
    ONE_RANK_IN_ALL_SUITS,
)
from upcard.poker.rules.dealer import board_cards, cards_of, chips_in, pot_of
from upcard.poker.rules.flow import Steps, fits_the_evaluator, present_step
from upcard.poker.rules.records import NOBODY, Record, copy_hand
from upcard.poker.rules.rollouts import (
    draw_card,
    is_only_board_to_come,
    run_phases,
    show_down,
)

SampleCounts = tuple[int, int, int]
"""The least samples for a value, how many more for each big blind in the pot, and the most."""

_SAMPLES_PER_ROLLOUT = 8
"""A rollout through the phases costs about as much as this many samples of the board alone."""
_BOARDS_PER_ROLLOUT = 3
_COSTS_OF_ENUMERATING = (1, 20, 500)
"""About how many samples it is worth to try all runouts of none, one and two cards."""
_CARD_OF_BIT = np.zeros(65, np.uint8)
_CARD_OF_BIT[np.bitwise_count(CARD_MASK - 1)] = range(DECK_SIZE)


@kernel_helper
def _half_pots(first: Hand, second: Hand) -> int:
    """Return 2 if the first hand wins a showdown, 1 if it ties and 0 if it loses."""
    lead = i64(strength_of(first)) - i64(strength_of(second))
    return (lead > 0) + (lead >= 0)


@kernel_helper
def _flushless_cards(first: Hand, second: Hand, to_come: int) -> int:
    """Return the mask of the suits in which neither hand can make a flush."""
    (_, first_mask), (_, second_mask) = first, second
    flushless = u64(0)
    for shift in range(0, 64, MASK_BITS_PER_SUIT):
        suit = u64(ALL_RANKS) << u64(shift)
        held = max(bit_count(first_mask & suit), bit_count(second_mask & suit))
        if i64(held) + to_come < FLUSH_CARDS:
            flushless |= suit
    return flushless


@kernel_helper
def _next_card(cards: int, alike: int) -> tuple[int, int, int]:
    """Take the lowest card off a mask. Return it, how many it stands for, and the rest.

    A card of the mask `alike` stands for all there of its rank.
    """
    bit = trailing_zeros(cards)
    card = _CARD_OF_BIT[bit]
    same_rank = alike & u64(ONE_RANK_IN_ALL_SUITS) << bit % u64(MASK_BITS_PER_SUIT)
    count = bit_count(same_rank) if alike & CARD_MASK[card] else u64(1)
    return i64(card), i64(count), cards & cards - u64(1)


@large_helper
def _exact_equity(hand: Record, to_come: int) -> float:
    """Return seat 0's equity with up to two board cards to come.

    Cards that can make no flush differ only by rank, so one of each rank is tried for all of them.
    """
    board = board_cards(hand)
    first, second = join(cards_of(hand, i64(0)), board), join(cards_of(hand, i64(1)), board)
    if to_come == 0:
        return _half_pots(first, second) / 2
    alike = hand.undealt & _flushless_cards(first, second, to_come)
    repeats = alike << u64(MASK_BITS_PER_SUIT) | alike << u64(2 * MASK_BITS_PER_SUIT)
    cards = hand.undealt & ~(alike & (repeats | alike << u64(3 * MASK_BITS_PER_SUIT)))
    half_pots = runouts = 0
    while cards:
        card, count, cards = _next_card(cards, alike)
        longer_first, longer_second = add_card(first, card), add_card(second, card)
        if to_come == 1:
            half_pots += count * _half_pots(longer_first, longer_second)
            runouts += count
            continue
        others = cards
        if count > 1:  # Both cards may be of this kind.
            pairs = count * (count - 1) // 2
            half_pots += pairs * _half_pots(
                add_card(longer_first, card), add_card(longer_second, card)
            )
            runouts += pairs
        while others:
            other, other_count, others = _next_card(others, alike)
            result = _half_pots(add_card(longer_first, other), add_card(longer_second, other))
            half_pots += count * other_count * result
            runouts += count * other_count
    return half_pots / (2 * runouts)


@kernel_helper
def _with_drawn(cards: Hand, count: int, undealt: int, stream: int) -> tuple[Hand, int, int]:
    """Add random cards of the mask `undealt`, and return what is left of it and of the stream."""
    for _ in range(count):
        card, undealt, stream = draw_card(undealt, stream)
        cards = add_card(cards, card)
    return cards, undealt, stream


@large_helper
def _sampled_equity(
    hand: Record, to_come: tuple[int, int, int], samples: int, stream: int
) -> tuple[float, int]:
    """Sample seat 0's equity, with more cards `to_come` to each seat and to the board."""
    to_first, to_second, to_board = to_come
    half_pots = 0
    for _ in range(samples):
        first, undealt, stream = _with_drawn(cards_of(hand, i64(0)), to_first, hand.undealt, stream)
        second, undealt, stream = _with_drawn(cards_of(hand, i64(1)), to_second, undealt, stream)
        board, undealt, stream = _with_drawn(board_cards(hand), to_board, undealt, stream)
        half_pots += _half_pots(join(first, board), join(second, board))
    return half_pots / (2 * samples), stream


@kernel_helper
def _is_plain_showdown(hand: Record, steps: Steps) -> bool:
    """Return whether the hand's value follows from its equity, which the evaluator gives fast."""
    step, showdown = steps[hand.step], steps[len(steps) - 1]
    return (
        is_only_board_to_come(hand, step)
        and not (showdown.run or showdown.strength)
        and fits_the_evaluator(hand, i64(hand.board_size + step.board_to_come))
    )


@kernel_helper
def is_share_of_pot(hand: Record, steps: Steps) -> bool:
    """Return whether the hand's value is a share of the pot that does not depend on its size."""
    step = steps[hand.step]
    keeps_its_pot = is_only_board_to_come(hand, step) or not step.moves_chips_ahead
    return bool(keeps_its_pot and not steps[len(steps) - 1].run)


@kernel_helper
def value_of_equity(hand: Record, equity: float) -> float:
    return equity * pot_of(hand) - chips_in(hand, i64(0))


@kernel_helper
def settled_value(hand: Record, steps: Steps) -> float:
    """Return the payoff of a showdown, but without the rounding of a split pot."""
    if steps[len(steps) - 1].run:
        return float(hand.payoff)
    return value_of_equity(hand, 0.5 if hand.winner == NOBODY else 1.0 - hand.winner)


@kernel_helper
def _cards_to_come(hand: Record, later: Record, steps: Steps) -> tuple[int, int, int]:
    """Count each seat's and the board's cards to come, from a rollout that lacks only the board."""
    board_size = later.board_size + steps[later.step].board_to_come
    return (
        i64(later.hole_sizes[0] - hand.hole_sizes[0]),
        i64(later.hole_sizes[1] - hand.hole_sizes[1]),
        i64(board_size - hand.board_size),
    )


@short_kernel
def checkdown_value(
    hand: Record, scratch: Record, steps: Steps, answered: int, counts: SampleCounts, stream: int
) -> float:
    """Return the hand's value, exactly if that is quick and otherwise from samples.

    `answered` is the set of seats whose answers at the present step are already in the hand.
    """
    step = present_step(hand, steps)
    if step.only_deals_ahead:  # One rollout shows the pot, and how many cards each hand will get.
        copy_hand(scratch, hand)
        run_phases(scratch, steps, answered, stream)
        if _is_plain_showdown(scratch, steps):
            to_come = to_first, to_second, to_board = _cards_to_come(hand, scratch, steps)
            if to_first == to_second == 0 and _is_worth_enumerating(to_board, counts):
                return value_of_equity(scratch, _exact_equity(hand, to_board))
            equity, _ = _sampled_equity(hand, to_come, _sample_count(scratch, counts), stream)
            return value_of_equity(scratch, equity)

    rollouts = 1
    if step.has_chance_ahead:
        rollouts = max(_sample_count(hand, counts) // _SAMPLES_PER_ROLLOUT, 1)
    total = 0.0
    for _ in range(rollouts):
        copy_hand(scratch, hand)
        stream = run_phases(scratch, steps, answered, stream)
        if _is_plain_showdown(scratch, steps):
            to_come = _cards_to_come(scratch, scratch, steps)
            equity, stream = _sampled_equity(scratch, to_come, i64(_BOARDS_PER_ROLLOUT), stream)
            total += value_of_equity(scratch, equity)
        else:
            stream = show_down(scratch, steps, stream)
            total += settled_value(scratch, steps)
    return total / rollouts


@kernel_helper
def _sample_count(hand: Record, counts: SampleCounts) -> int:
    """Return more samples for a larger pot, in which an error costs more."""
    least, for_each_big_blind, most = counts
    samples: int = min(most, least + for_each_big_blind * pot_of(hand) // hand.min_bet)
    return samples


@kernel_helper
def _is_worth_enumerating(cards: int, counts: SampleCounts) -> bool:
    _, _, most = counts
    return cards < len(_COSTS_OF_ENUMERATING) and _COSTS_OF_ENUMERATING[cards] <= most
