"""Quick estimates of the equity of many hands against a random hand, for a bot's whole range.

The samples come from streams that the cards decide, so no generator is drawn from, and asking again
gives the same answer from a cache. The work is about the same for any number of hands: the fewer
there are, the more samples each one gets.
"""

import functools
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from upcard.core.cards import DECK_SIZE
from upcard.core.seeds import Key
from upcard.jit.kernels import i64, kernel, kernel_helper, u64
from upcard.jit.streams import next_below, open_stream
from upcard.poker.combos import BOARD_SIZE, as_hand
from upcard.poker.evaluator.incremental import (
    EMPTY_HAND,
    Hand,
    add_card,
    hand_of,
    join,
    overlap,
    strength_of,
)
from upcard.poker.evaluator.tables import CARD_MASK
from upcard.poker.frozen_array import FrozenArray
from upcard.poker.range_policy import Hands
from upcard.poker.rules import View
from upcard.poker.rules.dealer import add_to_hole
from upcard.poker.rules.flow import Steps, record_in
from upcard.poker.rules.hand_rules import HandRules
from upcard.poker.rules.records import HIDDEN_CARD, Record, copy_hand
from upcard.poker.rules.rollouts import arrange, count_showdowns

Numbers = NDArray[np.float64]
_Cards = NDArray[np.uint8]

_CACHED_RANGES = 16


class _SampleBudget(NamedTuple):
    """The samples for all hands together, and the least and the most for each hand."""

    total: int
    least: int
    most: int

    def per_hand(self, hands: int) -> int:
        return min(max(self.total // max(hands, 1), self.least), self.most)


_HOLDEM_BUDGET = _SampleBudget(total=600_000, least=300, most=5000)
_ROLLOUT_BUDGET = _SampleBudget(total=40_000, least=20, most=2000)


class SampledEquities(NamedTuple):
    """Estimates of equity, and the number of samples behind each. Do not change the arrays."""

    means: Numbers
    samples: Numbers

    def deviations(self, other_samples: float) -> Numbers:
        """Return the standard deviation of each mean's distance from an independent estimate."""
        # A win and a loss are added, so that a hand that won every sample is not taken as certain.
        chances = (self.means * self.samples + 1) / (self.samples + 2)
        variances = chances * (1 - chances) * (1 / self.samples + 1 / other_samples)
        deviations: Numbers = np.sqrt(variances)
        return deviations


def holdem_equities(view: View, hands: Hands) -> SampledEquities:
    """Estimate each hand's effective hand strength, on a flop, a turn or a river of hold'em."""
    return _holdem_equities(view.board, view.their_cards, FrozenArray.from_array(hands, np.uint8))


@functools.lru_cache(maxsize=_CACHED_RANGES)
def _holdem_equities(
    board: tuple[int, ...], their_cards: int, frozen_hands: FrozenArray
) -> SampledEquities:
    hands = frozen_hands.to_array()
    case_count = _HOLDEM_BUDGET.per_hand(len(hands))
    board_keys, board_masks, their_masks = np.empty((3, case_count), np.uint64)
    cases = _SharedCases(board_keys, board_masks, their_masks, np.empty(case_count, np.int64))
    _draw_cases(as_hand(board), BOARD_SIZE - len(board), their_cards, cases)
    equities = SampledEquities(*np.empty((2, len(hands))))
    _play_cases(hands, cases, equities)
    return equities


class _SharedCases(NamedTuple):
    """The samples that all hands meet, each a complete board and a hand for the opponent.

    Sharing them saves drawing the cards, and evaluating the opponent, for each hand.
    """

    board_keys: NDArray[np.uint64]
    board_masks: NDArray[np.uint64]
    their_masks: NDArray[np.uint64]
    their_strengths: NDArray[np.int64]


@kernel_helper
def _draw_cards(used: Hand, count: int, stream: int) -> tuple[Hand, int]:
    """Return `count` random cards that are not in `used`, and the advanced stream."""
    drawn = EMPTY_HAND
    while count:
        card, stream = next_below(stream, u64(DECK_SIZE))
        if not overlap(join(used, drawn), add_card(EMPTY_HAND, card)):
            drawn = add_card(drawn, card)
            count -= 1
    return drawn, stream


@kernel
def _draw_cases(board: Hand, to_come: int, their_cards: int, cases: _SharedCases) -> None:
    _, board_mask = board
    for case in range(len(cases.board_keys)):
        runout, stream = _draw_cards(board, to_come, open_stream(board_mask, case))
        full_board = join(board, runout)
        theirs, stream = _draw_cards(full_board, their_cards, stream)
        cases.board_keys[case], cases.board_masks[case] = full_board
        _, cases.their_masks[case] = theirs
        cases.their_strengths[case] = strength_of(join(full_board, theirs))


@kernel
def _play_cases(hands: _Cards, cases: _SharedCases, equities: SampledEquities) -> None:
    for index in range(len(hands)):
        hole = hand_of(hands[index])
        _, hole_mask = hole
        half_pots = possible = 0
        for case in range(u64(len(cases.board_keys))):
            if not hole_mask & (cases.board_masks[case] | cases.their_masks[case]):
                board = cases.board_keys[case], cases.board_masks[case]
                lead = i64(strength_of(join(hole, board))) - cases.their_strengths[case]
                half_pots += (lead > 0) + (lead >= 0)
                possible += 1
        equities.means[index] = half_pots / (2 * possible)
        equities.samples[index] = possible


class _RolloutStart(NamedTuple):
    """What a seat knows at a step whichever hand it holds, and whether it must discard there."""

    seat: int
    step: int
    secret: str
    board: bytes
    shown_cards: bytes
    their_seen_cards: bytes
    their_cards: int
    discards: bool


def rollout_equities(rules: HandRules, view: View, hands: Hands) -> SampledEquities:
    """Estimate `Variant.equity` for each hand, or at a discard for each [hand, card given up].

    The cards that the seat has lost unseen are put back in the deck, since they differ from hand
    to hand.
    """
    stages = view.history()
    events = (event for stage in stages for event in stage.events)
    shown = [event.card for event in events if event.kind == "shown" and event.card is not None]
    theirs, _ = view._replace(hole=()).seen_cards()
    start = _RolloutStart(
        seat=view.seat,
        step=stages[-1].step,
        secret=view.secret,
        board=bytes(view.board),
        shown_cards=bytes(shown),
        their_seen_cards=bytes(theirs),
        their_cards=view.their_cards,
        discards=bool(view.discards),
    )
    return _rollout_equities(rules, start, FrozenArray.from_array(hands, np.uint8))


@functools.lru_cache(maxsize=_CACHED_RANGES)
def _rollout_equities(
    rules: HandRules, start: _RolloutStart, frozen_hands: FrozenArray
) -> SampledEquities:
    hands = frozen_hands.to_array()
    discards = hands.astype(np.int64) if start.discards else np.full((len(hands), 1), HIDDEN_CARD)
    samples = _ROLLOUT_BUDGET.per_hand(discards.size)
    memory = rules.with_secrets(start.seat, start.secret)
    arrange(memory, (b"", b""), start.board, start.shown_cards, start.step)
    memories = memory, bytearray(memory), bytearray(memory)
    seats = _RolloutSeats(start.seat, hands, discards, start.their_seen_cards, start.their_cards)
    means = np.empty(discards.shape)
    _roll_out(memories, rules.steps, rules.secret_pool, seats, samples, means)
    means = means if start.discards else means[:, 0]
    return SampledEquities(means, np.full(means.shape, float(samples)))


class _RolloutSeats(NamedTuple):
    """A seat's possible hands, the cards that each may give up, and the opponent's cards."""

    seat: int
    hands: _Cards
    discards: NDArray[np.int64]
    their_seen_cards: bytes
    their_cards: int


@kernel_helper
def _give_undealt(hand: Record, seat: int, cards: Any) -> None:
    """Give a seat those of some cards that are still in the deck."""
    for card in cards:
        if hand.undealt & CARD_MASK[card]:
            hand.undealt &= ~CARD_MASK[card]
            add_to_hole(hand, seat, i64(card))


@kernel
def _roll_out(
    memories: tuple[Any, Any, Any],
    steps: Steps,
    pool: NDArray[np.uint8],
    seats: _RolloutSeats,
    samples: int,
    means: Numbers,
) -> None:
    """Fill in `means`. The memories are a hand without hole cards, and two more as scratch."""
    public, hand = record_in(memories[0]), record_in(memories[1])
    seat, opponent = seats.seat, 1 - seats.seat
    for index in range(len(seats.hands)):
        copy_hand(hand, public)
        _give_undealt(hand, seat, seats.hands[index])
        _give_undealt(hand, opponent, seats.their_seen_cards)
        unseen = seats.their_cards - i64(hand.hole_sizes[opponent])
        key: Key = hand.undealt  # Each hand has luck of its own, so that the errors average out.
        for choice in range(means.shape[1]):
            player = seat, unseen, seats.discards[index, choice]
            wins, ties = count_showdowns(memories[1:], steps, pool, player, samples, key)
            means[index, choice] = (wins + ties / 2) / samples
