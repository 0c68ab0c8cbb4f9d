"""Exact heads-up equity for wide ranges, in time linear in the number of hands on each board.

On each board, every hand is evaluated once and bucket-sorted by its strength. A sweep then goes
from the weakest hands to the strongest, and keeps the weight of each player's hands that it has
passed. A hand beats all the opponent's passed hands, except those that it blocks.

Card removal is done by inclusion and exclusion. The passed weight is also kept for each card, each
two cards and each three cards that those hands contain. For the hand of the cards a and b:

    weight beaten = total - (passed[a] + passed[b] - passed[ab])

Doing this before and after passing the hands of its own strength gives the wins and the ties.
"""

import functools
import itertools
import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from upcard.core.cards import DECK_SIZE
from upcard.core.errors import InputError
from upcard.core.progress import OnProgress
from upcard.jit.intrinsics import trailing_zeros
from upcard.jit.kernels import kernel, kernel_helper, u64
from upcard.poker.combos import all_combos, combo_index
from upcard.poker.equities.matchup import EVERY_DEAL_CONFLICTS, Matchup, Tally
from upcard.poker.equities.runouts import CanonicalRunouts, over_canonical_runouts, sum_over_runouts
from upcard.poker.evaluator.incremental import join, strength_of
from upcard.poker.evaluator.tables import STRONGEST
from upcard.poker.sparse_range import SparseRange
from upcard.runtime.executors import Workers

# Every set of one to three cards has a *subset id*: first the single cards, then the pairs, and
# then the triples, each in the order of `combo_index`.
_FIRST_ID_OF_SIZE = {1: 0, 2: DECK_SIZE, 3: DECK_SIZE + math.comb(DECK_SIZE, 2)}
_FIRST_TRIPLE_ID = _FIRST_ID_OF_SIZE[3]
_SUBSET_ID_COUNT = _FIRST_TRIPLE_ID + math.comb(DECK_SIZE, 3)

# The order of the subsets of a hand of the cards a, b and c. Two cards have only a, b and ab.
_A, _B, _C, _AB, _AC, _BC, _ABC = _SUBSETS_OF_THREE = range(7)
_AB_OF_TWO = 2

_FIRST_SEAT, _SECOND_SEAT = range(2)
_BEATEN, _BEATEN_OR_TIED = range(2)
_END_OF_LIST = 0xFFFF
_WORD_BITS = 64

_CHUNK_EVALUATIONS = 1 << 21
_LEAST_SAFE_WEIGHT = 1e-6

# Nanoseconds on one core, for each board.
_NS_PER_BOARD = 300
_NS_PER_HOLE_CARD = 5


class _SweepHands(NamedTuple):
    """The holdings of the first player, followed by those of the second."""

    key: NDArray[np.uint64]
    mask: NDArray[np.uint64]
    weight: NDArray[np.float64]
    seat: NDArray[np.uint8]
    subset_ids: NDArray[np.uint16]
    """[hand, subset]"""
    size_by_seat: NDArray[np.uint8]


class _SweepScratch(NamedTuple):
    live_hands: NDArray[np.uint16]
    """The hands that share no card with the board."""
    live_strengths: NDArray[np.uint16]
    first_hand: NDArray[np.uint16]
    """[seat, strength]: the head of a linked list of the hands of that strength."""
    next_hand: NDArray[np.uint16]
    """The links of those lists."""
    strengths_seen: NDArray[np.uint64]
    """A bit for each strength that some hand has, so that the sweep skips the others."""
    passed: NDArray[np.float64]
    """[seat, subset id]: the weight of the passed hands that contain those cards."""


def sweep_seconds(matchup: Matchup, boards: float) -> float:
    """Estimate how long `sweep_tally` takes on one core."""
    if len(matchup.players) != 2 or _would_lose_precision(matchup.players):
        return math.inf
    hole_cards = sum(player.size * player.combo_count for player in matchup.players)
    return boards * (_NS_PER_BOARD + _NS_PER_HOLE_CARD * hole_cards) * 1e-9


@over_canonical_runouts
def sweep_tally(
    matchup: Matchup, runouts: CanonicalRunouts, workers: Workers, progress: OnProgress
) -> Tally:
    """Return the tally of two players over `runouts`."""
    subset_ids = [_subset_ids(player) for player in matchup.players]
    opposing_weight, can_be_dealt = _unblocked_opponents(matchup.players, subset_ids)
    if not can_be_dealt.any():
        raise InputError(EVERY_DEAL_CONFLICTS)

    hands = _concatenate_players(matchup.players, subset_ids)
    task = functools.partial(_sweep_chunk, hands)
    chunk_boards = max(1, _CHUNK_EVALUATIONS // len(hands.key))
    sums = sum_over_runouts(task, runouts, chunk_boards, workers, progress)

    dealt = opposing_weight * math.comb(matchup.undealt, matchup.to_come)
    won = sums[:, _BEATEN]
    tied = sums[:, _BEATEN_OR_TIED] - won
    # The subtractions can leave a rounding error where the true value is 0.
    columns = np.maximum(np.stack([dealt, won, tied, tied / 2], axis=1), 0)
    tally: Tally = columns * np.where(can_be_dealt, hands.weight, 0)[:, None]
    return tally


def _would_lose_precision(players: tuple[SparseRange, ...]) -> bool:
    """Return whether some hand faces so little weight that the subtractions would round it away."""
    if min(player.weight.min() for player in players) >= _LEAST_SAFE_WEIGHT:
        return False
    subset_ids = [_subset_ids(player) for player in players]
    opposing_weight, can_be_dealt = _unblocked_opponents(players, subset_ids)
    return bool((opposing_weight[can_be_dealt] < _LEAST_SAFE_WEIGHT).any())


def _subsets(hand_size: int) -> Iterator[tuple[int, ...]]:
    for size in range(1, hand_size + 1):
        yield from itertools.combinations(range(hand_size), size)


def _subset_ids(player: SparseRange) -> NDArray[np.uint16]:
    cards = all_combos(player.size).cards[player.combo]
    ids = [
        _FIRST_ID_OF_SIZE[len(subset)] + combo_index(cards[:, subset])
        for subset in _subsets(player.size)
    ]
    return np.stack(ids, axis=1).astype(np.uint16)


def _unblocked_opponents(
    players: tuple[SparseRange, ...], subset_ids: list[NDArray[np.uint16]]
) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    """Return, for every hand, the weight of the opponent's hands that it does not block.

    Also return whether there are any. That is found by counting them, which has no rounding error.
    """
    weights = []
    counts = []
    for seat, opponent_seat in ((_FIRST_SEAT, _SECOND_SEAT), (_SECOND_SEAT, _FIRST_SEAT)):
        signs = np.array([(-1) ** len(subset) for subset in _subsets(players[seat].size)])
        unblocked_sum = functools.partial(
            _unblocked_sum, subset_ids[seat], signs, subset_ids[opponent_seat]
        )
        opponent = players[opponent_seat]
        weights.append(unblocked_sum(opponent.weight))
        counts.append(unblocked_sum(np.ones(opponent.combo_count)))
    return np.concatenate(weights), np.concatenate(counts) > 0


def _unblocked_sum(
    own_ids: NDArray[np.uint16],
    signs: NDArray[np.int64],
    opposing_ids: NDArray[np.uint16],
    values: NDArray[np.float64],
) -> NDArray[np.float64]:
    """For each own hand, sum the `values` of the opposing hands that share no card with it."""
    _, subsets_per_hand = opposing_ids.shape
    by_subset = np.bincount(opposing_ids.ravel(), values.repeat(subsets_per_hand), _SUBSET_ID_COUNT)
    sums: NDArray[np.float64] = values.sum() + (by_subset[own_ids] * signs).sum(axis=1)
    return sums


def _concatenate_players(
    players: tuple[SparseRange, ...], subset_ids: list[NDArray[np.uint16]]
) -> _SweepHands:
    padded_ids = [
        np.pad(ids, ((0, 0), (0, len(_SUBSETS_OF_THREE) - ids.shape[1]))) for ids in subset_ids
    ]
    return _SweepHands(
        key=np.concatenate([player.key for player in players]),
        mask=np.concatenate([player.mask for player in players]),
        weight=np.concatenate([player.weight for player in players]),
        seat=np.repeat(np.arange(2, dtype=np.uint8), [player.combo_count for player in players]),
        subset_ids=np.vstack(padded_ids),
        size_by_seat=np.array([player.size for player in players], np.uint8),
    )


def _sweep_chunk(hands: _SweepHands, runouts: CanonicalRunouts) -> NDArray[np.float64]:
    """Return [hand, column]: the weight that it beats, and that it beats or ties, on all boards."""
    hand_count = len(hands.key)
    scratch = _SweepScratch(
        live_hands=np.empty(hand_count, np.uint16),
        live_strengths=np.empty(hand_count, np.uint16),
        first_hand=np.full((2, STRONGEST + 1), _END_OF_LIST, np.uint16),
        next_hand=np.empty(hand_count, np.uint16),
        strengths_seen=np.zeros(STRONGEST // _WORD_BITS + 1, np.uint64),
        passed=np.zeros((2, _SUBSET_ID_COUNT)),
    )
    sums = np.zeros((hand_count, 2))
    _sweep_boards(hands, runouts, scratch, sums)
    return sums


@kernel_helper
def _sort_by_strength(
    hands: _SweepHands, board_key: int, board_mask: int, scratch: _SweepScratch
) -> None:
    """Put each hand that the board does not block into the list for its seat and strength."""
    live_count = 0
    for hand in range(u64(len(hands.key))):
        # A blocked hand is overwritten by the next, which spares a branch.
        scratch.live_hands[u64(live_count)] = hand
        live_count += hands.mask[hand] & board_mask == 0
    for index, hand in enumerate(scratch.live_hands[:live_count]):
        hole = hands.key[hand], hands.mask[hand]
        scratch.live_strengths[index] = strength_of(join(hole, (board_key, board_mask)))
    for index, hand in enumerate(scratch.live_hands[:live_count]):
        seat = hands.seat[hand]
        strength = scratch.live_strengths[index]
        scratch.next_hand[hand] = scratch.first_hand[seat, strength]
        scratch.first_hand[seat, strength] = hand
        scratch.strengths_seen[strength // u64(_WORD_BITS)] |= u64(1) << strength % u64(_WORD_BITS)


@kernel_helper
def _blocked_weight(ids: NDArray[np.uint16], size: int, passed: NDArray[np.float64]) -> float:
    """Return the weight of the passed hands that share a card with the hand of these subsets."""
    if size == 2:
        weight: float = passed[ids[_A]] + passed[ids[_B]] - passed[ids[_AB_OF_TWO]]
    else:
        by_card = passed[ids[_A]] + passed[ids[_B]] + passed[ids[_C]]
        by_pair = passed[ids[_AB]] + passed[ids[_AC]] + passed[ids[_BC]]
        weight = by_card - by_pair + passed[ids[_ABC]]
    return weight


@kernel_helper
def _credit_hands(
    hands: _SweepHands,
    scratch: _SweepScratch,
    seat: int,
    strength: int,
    opposing_total: float,
    multiplicity: float,
    sums: NDArray[np.float64],
) -> None:
    """Credit a seat's hands of one strength with the opponent's passed weight, less blockers."""
    hand = scratch.first_hand[seat, strength]
    size = hands.size_by_seat[seat]
    opposing_passed = scratch.passed[1 - seat]
    while hand != _END_OF_LIST:
        blocked = _blocked_weight(hands.subset_ids[hand], size, opposing_passed)
        sums[hand] += multiplicity * (opposing_total - blocked)
        hand = scratch.next_hand[hand]


@kernel_helper
def _add_to_first_three(
    passed: NDArray[np.float64], ids: NDArray[np.uint16], weight: float
) -> None:
    # The ids are read before the first store, which could otherwise hold up those loads.
    first, second, third = ids[0], ids[1], ids[2]
    passed[first] += weight
    passed[second] += weight
    passed[third] += weight


@kernel_helper
def _pass_hands(hands: _SweepHands, scratch: _SweepScratch, seat: int, strength: int) -> float:
    """Add a seat's hands of one strength to its passed weights. Return their total weight."""
    hand = scratch.first_hand[seat, strength]
    size = hands.size_by_seat[seat]
    passed = scratch.passed[seat]
    total = 0.0
    while hand != _END_OF_LIST:
        weight = hands.weight[hand]
        total += weight
        _add_to_first_three(passed, hands.subset_ids[hand], weight)
        if size == 3:
            _add_to_first_three(passed, hands.subset_ids[hand, _AB:], weight)
            passed[hands.subset_ids[hand, _ABC]] += weight
        hand = scratch.next_hand[hand]
    return total


@kernel
def _sweep_boards(
    hands: _SweepHands, runouts: CanonicalRunouts, scratch: _SweepScratch, sums: NDArray[np.float64]
) -> None:
    """Sweep each board. The scratch is left clear for the next one."""
    beaten = sums[:, _BEATEN]
    not_lost = sums[:, _BEATEN_OR_TIED]
    for board in range(len(runouts.key)):
        _sort_by_strength(hands, runouts.key[board], runouts.mask[board], scratch)
        times = float(runouts.multiplicity[board])
        first_total = second_total = 0.0
        for word in range(len(scratch.strengths_seen)):
            remaining = scratch.strengths_seen[word]
            scratch.strengths_seen[word] = 0
            while remaining:
                strength = u64(_WORD_BITS * word) + trailing_zeros(remaining)
                remaining &= remaining - u64(1)
                _credit_hands(hands, scratch, _FIRST_SEAT, strength, second_total, times, beaten)
                _credit_hands(hands, scratch, _SECOND_SEAT, strength, first_total, times, beaten)
                first_total += _pass_hands(hands, scratch, _FIRST_SEAT, strength)
                second_total += _pass_hands(hands, scratch, _SECOND_SEAT, strength)
                _credit_hands(hands, scratch, _FIRST_SEAT, strength, second_total, times, not_lost)
                _credit_hands(hands, scratch, _SECOND_SEAT, strength, first_total, times, not_lost)
                scratch.first_hand[_FIRST_SEAT, strength] = _END_OF_LIST
                scratch.first_hand[_SECOND_SEAT, strength] = _END_OF_LIST
        if 3 in (hands.size_by_seat[_FIRST_SEAT], hands.size_by_seat[_SECOND_SEAT]):
            scratch.passed[:] = 0.0
        else:
            for seat in range(2):
                scratch.passed[seat, :_FIRST_TRIPLE_ID] = 0.0
