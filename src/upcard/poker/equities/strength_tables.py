"""The table behind hand strength and potential, enumerated or sampled, for two or three cards.

A *case* is one hand of the opponent together with one runout of the board. The 3 x 3 table holds
the weight of the cases in which we are ahead, tied or behind now, and after the runout.
`poker.hand_strength` derives its figures from it. In a variant, `variant_matchup` makes the table.
"""

import functools
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from upcard.core.errors import InputError, quoted
from upcard.core.seeds import Key
from upcard.jit.kernels import kernel, kernel_helper, u64
from upcard.jit.streams import next_below, next_uniform, open_stream
from upcard.poker.combos import as_hand, mask_of
from upcard.poker.equities.variant_showdowns import AHEAD, BEHIND, LEVEL
from upcard.poker.evaluator.incremental import Hand, join, overlap, strength_of
from upcard.poker.isomorphism import SuitPermutation, canonical_form, symmetries
from upcard.poker.ranges import Range
from upcard.poker.sparse_range import SparseRange
from upcard.runtime.executors import even_chunks

RANDOM_RANGE = Range("random")

_TABLE_SHAPE = (3, 3)
_CHUNK_TRIALS = 1 << 21
_LEAST_SAFE_WEIGHT = 1e-100  # If all the hands that remain are lighter, they are scaled up.
_CACHED_TABLES = 1 << 16
_CACHED_RANGES = 16

StrengthTable = NDArray[np.float64]
"""[standing now, standing after the runout]"""


class StrengthQuery(NamedTuple):
    """All that decides a table. It is also the key under which an exact table is cached.

    Attributes:
        hole: Our hole cards.
        board: The board so far.
        against: The opponent's range.
        their_cards: The opponent's number of hole cards.
        to_come: The number of board cards in a runout.
    """

    hole: tuple[int, ...]
    board: tuple[int, ...]
    against: Range
    their_cards: int
    to_come: int


def exact_table(query: StrengthQuery) -> StrengthTable:
    """Return the weight of all cases. The table is cached, so it must not be changed."""
    return _enumerated_table(_canonical(query))


def sampled_table(query: StrengthQuery, trials: int, key: Key) -> StrengthTable:
    """Return the counts of `trials` cases, which are drawn from the streams of `key`."""
    cases = _list_cases(query)
    table = np.zeros(_TABLE_SHAPE)
    cumulative_weight = np.cumsum(cases.their_hands.weight)
    for chunk in even_chunks(trials, _CHUNK_TRIALS):
        _sample_cases(cases, cumulative_weight, key, chunk.start, chunk.stop, table)
    return table


@functools.lru_cache(maxsize=_CACHED_RANGES)
def _symmetries_of(hands: Range) -> list[SuitPermutation]:
    return symmetries([], [(hands.hand_size, hands.weights)])


def _canonical(query: StrengthQuery) -> StrengthQuery:
    """Return the same query for all that differ only in card order or by a suit isomorphism."""
    hole, board = canonical_form((query.hole, query.board), _symmetries_of(query.against))
    return query._replace(hole=hole, board=board)


class _StrengthCases(NamedTuple):
    """A query in the form that the kernels take."""

    hole: Hand
    board: Hand
    their_hands: SparseRange
    runouts: SparseRange
    """Every set of cards that can come. On the river, there is only the empty one."""


_cached_holdings = functools.lru_cache(maxsize=_CACHED_RANGES)(SparseRange.from_range)


def _list_cases(query: StrengthQuery) -> _StrengthCases:
    seen = mask_of(query.hole + query.board)
    their_hands = _cached_holdings(query.against, query.their_cards).without(seen)
    if not their_hands.combo_count:
        raise InputError(
            f"the range {quoted(str(query.against))} has no hand left beside this hand and board."
        )
    if query.against is not RANDOM_RANGE and their_hands.weight.max() < _LEAST_SAFE_WEIGHT:
        their_hands = their_hands.normalised()
    runouts = SparseRange.uniform(query.to_come).without(seen)
    return _StrengthCases(as_hand(query.hole), as_hand(query.board), their_hands, runouts)


@functools.lru_cache(maxsize=_CACHED_TABLES)
def _enumerated_table(query: StrengthQuery) -> StrengthTable:
    cases = _list_cases(query)
    table = np.zeros(_TABLE_SHAPE)
    _enumerate_cases(cases, np.empty(cases.runouts.combo_count, np.uint16), table)
    return table


@kernel_helper
def _hand_at(holdings: SparseRange, index: int) -> Hand:
    return holdings.key[u64(index)], holdings.mask[u64(index)]


@kernel_helper
def _standing(our_strength: int, their_strength: int) -> int:
    """Return `AHEAD`, `LEVEL` or `BEHIND`, without a branch to mispredict."""
    return u64(LEVEL + (our_strength < their_strength) - (our_strength > their_strength))


@kernel
def _enumerate_cases(
    cases: _StrengthCases, ours_later: NDArray[np.uint16], table: StrengthTable
) -> None:
    """Add every case to `table`. `ours_later` is scratch for our strength after each runout."""
    ours = join(cases.hole, cases.board)
    for runout in range(len(ours_later)):
        ours_later[runout] = strength_of(join(ours, _hand_at(cases.runouts, runout)))
    for holding in range(len(cases.their_hands.key)):
        theirs = join(_hand_at(cases.their_hands, holding), cases.board)
        possible = ahead = behind = 0
        for runout in range(len(ours_later)):
            cards = _hand_at(cases.runouts, runout)
            if not overlap(theirs, cards):
                theirs_later = strength_of(join(theirs, cards))
                possible += 1
                ahead += ours_later[runout] > theirs_later
                behind += ours_later[runout] < theirs_later
        now = _standing(strength_of(ours), strength_of(theirs))
        weight = cases.their_hands.weight[holding]
        table[now, AHEAD] += weight * ahead
        table[now, LEVEL] += weight * (possible - ahead - behind)
        table[now, BEHIND] += weight * behind


@kernel_helper
def _weighted_choice(cumulative_weight: NDArray[np.float64], fraction: float) -> int:
    """Return, by binary search, the first index past a `fraction` of the total weight."""
    low, high = 0, len(cumulative_weight) - 1
    target = fraction * cumulative_weight[high]
    while low < high:
        middle = (low + high) >> 1
        if cumulative_weight[middle] <= target:
            low = middle + 1
        else:
            high = middle
    return low


@kernel
def _sample_cases(
    cases: _StrengthCases,
    cumulative_weight: NDArray[np.float64],
    key: Key,
    start: int,
    stop: int,
    table: StrengthTable,
) -> None:
    """Add the trials from `start` to `stop` to `table`. Each has a random stream of its own."""
    ours = join(cases.hole, cases.board)
    for trial in range(start, stop):
        fraction, stream = next_uniform(open_stream(key, trial))
        holding = _weighted_choice(cumulative_weight, fraction)
        theirs = join(_hand_at(cases.their_hands, holding), cases.board)
        while True:
            runout, stream = next_below(stream, len(cases.runouts.key))
            cards = _hand_at(cases.runouts, runout)
            if not overlap(theirs, cards):
                break
        now = _standing(strength_of(ours), strength_of(theirs))
        later = _standing(strength_of(join(ours, cards)), strength_of(join(theirs, cards)))
        table[now, later] += 1
