"""The evaluator over an array of hands, which sums the keys of 32 hands at once with SIMD.

A SIMD lane is one byte, so each key is summed in pieces that fit a byte: the counts of three ranks
(5 * 5 * 5 < 256), or of two suits. What a card adds to each piece is looked up in a table of 16
bytes, which takes one shuffle instruction. A block of 512 hands goes through these steps:

1. Transpose 32 hands at a time, so that one vector holds the first card of each, and so on.
2. Sum the pieces of their keys. The same pass finds flushes, and cards that are repeated or out of
   range, so a hand that would read outside the tables is never looked up.
3. Combine the pieces into the low and high keys that `tables` describes.
4. Look up each hand by its ranks, and then the few that have a flush by their suits.

The look-ups of step 4 wait on memory, while step 2 keeps the vector unit busy. So the two overlap:
the look-ups of one block are made between the sums of the next (software pipelining).
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from upcard.core.cards import DECK_SIZE
from upcard.jit.intrinsics import scalar, trailing_zeros
from upcard.jit.kernels import i64, kernel, kernel_helper, u64
from upcard.jit.simd_bytes import (
    LANES,
    ROW_BYTES,
    TABLE_BYTES,
    broadcast,
    load,
    look_up,
    nonzero_mask,
    store,
    transpose,
)
from upcard.poker.evaluator.incremental import (
    FLUSH_CARDS,
    SUIT_COUNTER_TOP_BIT,
    flush_strength,
    unsuited_strength,
)
from upcard.poker.evaluator.tables import (
    CARD_MASK,
    HIGH_KEY_MASK,
    LOW_KEY_SHIFT,
    MAX_CARDS,
    RANK_BASE,
    RANK_KEY,
    SUIT_COUNT,
    SUIT_COUNTER_BITS,
    SUIT_COUNTERS_SHIFT,
    SUIT_KEY,
)

Strengths = NDArray[np.uint16]
_Bytes = NDArray[np.uint8]

_BLOCK_HANDS = 512
_LOOK_UPS_PER_CARD = LANES // MAX_CARDS
_WORD_BITS = 64

# A card is `4 * rank + suit`.
_RANK_SHIFT = 2
_SUIT_MASK = SUIT_COUNT - 1

# A byte holds two suit counters. They start so high that a fifth card sets a counter's top bit.
_BOTH_COUNTERS = 1 | 1 << SUIT_COUNTER_BITS
_SUIT_COUNTERS_START = (SUIT_COUNTER_TOP_BIT - FLUSH_CARDS) * _BOTH_COUNTERS
_FLUSH_BITS = SUIT_COUNTER_TOP_BIT * _BOTH_COUNTERS

# The low key has three pieces and the high key two. This is where each starts in `key_pieces`.
_RANK_PIECES = 5
_LOW_0, _LOW_1, _LOW_2, _HIGH_0, _HIGH_1 = range(0, _RANK_PIECES * _BLOCK_HANDS, _BLOCK_HANDS)
_PIECE_BASE = RANK_BASE**3


def _piece_tables(keys: NDArray[np.int64], base: int, pieces: int) -> list[_Bytes]:
    """Return a table for `look_up` of each digit of `keys`, the least significant first."""
    padded = np.pad(keys, (0, TABLE_BYTES - len(keys)))
    return [(padded // base**piece % base).astype(np.uint8) for piece in range(pieces)]


# What a card adds to each piece, by its rank or by its suit.
_ADD_LOW_0, _ADD_LOW_1, _ADD_LOW_2 = _piece_tables(RANK_KEY >> LOW_KEY_SHIFT, _PIECE_BASE, 3)
_ADD_HIGH_0, _ADD_HIGH_1 = _piece_tables(RANK_KEY & HIGH_KEY_MASK, _PIECE_BASE, 2)
_ADD_SUITS_0, _ADD_SUITS_1 = _piece_tables(SUIT_KEY >> SUIT_COUNTERS_SHIFT, 256, 2)


class _BatchScratch(NamedTuple):
    columns: _Bytes
    """The cards of 32 hands after the transposition: a vector for each position in a hand."""
    key_pieces: _Bytes
    """The five pieces of the rank keys, each for a whole block of hands."""
    flushes: NDArray[np.uint64]
    """[parity of the block, word]: a bit for each hand that has a flush."""
    low_keys: NDArray[np.uint32]
    high_keys: NDArray[np.uint16]


def evaluate_batch(hands: _Bytes, strengths: Strengths) -> int:
    """Fill in the strength of each row of `hands`, which must be a contiguous array.

    Return how many rows are done. If that is not all, one of the rest is not a valid hand.
    """
    if not len(hands):
        return 0
    scratch = _BatchScratch(
        columns=np.empty(ROW_BYTES * LANES, np.uint8),
        key_pieces=np.empty(_RANK_PIECES * _BLOCK_HANDS, np.uint8),
        flushes=np.empty((2, _BLOCK_HANDS // _WORD_BITS), np.uint64),
        low_keys=np.zeros(_BLOCK_HANDS, np.uint32),
        high_keys=np.zeros(_BLOCK_HANDS, np.uint16),
    )

    # The kernel takes whole blocks, and reads a few bytes past the last one. So the last 1 to 512
    # hands go to it as a copy, which repeats the very last hand to fill a block and one row more.
    tail_start = (len(hands) - 1) // _BLOCK_HANDS * _BLOCK_HANDS
    if tail_start:
        done = _run_kernel(hands, scratch, strengths[:tail_start])
        if done < tail_start:
            return done
    padded_tail = hands[tail_start:].take(np.arange(_BLOCK_HANDS + 1), axis=0, mode="clip")
    tail_strengths = np.empty(_BLOCK_HANDS, np.uint16)
    if not _run_kernel(padded_tail, scratch, tail_strengths):
        return tail_start
    strengths[tail_start:] = tail_strengths[: len(hands) - tail_start]
    return len(hands)


def _run_kernel(hands: _Bytes, scratch: _BatchScratch, strengths: Strengths) -> int:
    cards = hands.reshape(-1)
    cards.flags.writeable = False  # One compiled version then serves read-only arrays too.
    return _evaluate_blocks(cards, hands.shape[1], scratch, strengths)


@kernel_helper
def _look_up_by_ranks(scratch: _BatchScratch, first: int, count: int, strengths: Strengths) -> None:
    for offset in range(count):
        hand = u64(first + offset)
        strengths[hand] = unsuited_strength(scalar(scratch.low_keys[hand]), scratch.high_keys[hand])


@kernel_helper
def _sum_key_pieces(
    size: int, first: int, scratch: _BatchScratch, previous_block: Strengths
) -> tuple[int, int]:
    """Sum the keys of the 32 hands in `columns`, which begin at hand `first` of their block.

    In between, look up the 32 hands at the same place in the previous block. Return a bit for
    each hand that has a flush, and a bit for each that is invalid.
    """
    low_0 = low_1 = low_2 = high_0 = high_1 = invalid = broadcast(0)
    suits_0 = suits_1 = broadcast(_SUIT_COUNTERS_START)
    for position in range(size):
        card = load(scratch.columns, position * LANES)
        invalid |= card >= DECK_SIZE
        for earlier in range(position):
            invalid |= card == load(scratch.columns, earlier * LANES)
        next_hand = first + _LOOK_UPS_PER_CARD * position
        _look_up_by_ranks(scratch, next_hand, i64(_LOOK_UPS_PER_CARD), previous_block)
        rank = card >> _RANK_SHIFT
        suit = card & _SUIT_MASK
        low_0 += look_up(_ADD_LOW_0, rank)
        low_1 += look_up(_ADD_LOW_1, rank)
        low_2 += look_up(_ADD_LOW_2, rank)
        high_0 += look_up(_ADD_HIGH_0, rank)
        high_1 += look_up(_ADD_HIGH_1, rank)
        suits_0 += look_up(_ADD_SUITS_0, suit)
        suits_1 += look_up(_ADD_SUITS_1, suit)
    looked_up = _LOOK_UPS_PER_CARD * size
    _look_up_by_ranks(scratch, first + looked_up, LANES - looked_up, previous_block)
    for piece, sums in enumerate((low_0, low_1, low_2, high_0, high_1)):
        store(scratch.key_pieces, piece * _BLOCK_HANDS + first, sums)
    return nonzero_mask((suits_0 | suits_1) & _FLUSH_BITS), nonzero_mask(invalid)


@kernel_helper
def _combine_key_pieces(scratch: _BatchScratch) -> None:
    pieces = scratch.key_pieces
    for hand in range(_BLOCK_HANDS):
        upper = pieces[_LOW_1 + hand] + _PIECE_BASE * pieces[_LOW_2 + hand]
        scratch.low_keys[hand] = pieces[_LOW_0 + hand] + _PIECE_BASE * upper
    for hand in range(_BLOCK_HANDS):
        scratch.high_keys[hand] = pieces[_HIGH_0 + hand] + _PIECE_BASE * pieces[_HIGH_1 + hand]


@kernel_helper
def _look_up_flushes(
    cards: _Bytes, size: int, flushes: NDArray[np.uint64], strengths: Strengths
) -> None:
    """Raise the strength of each hand whose bit is set in `flushes` to that of its flush."""
    for word in range(len(flushes)):
        remaining = flushes[word]
        while remaining:
            hand = u64(_WORD_BITS * word) + trailing_zeros(remaining)
            remaining &= remaining - u64(1)
            mask = u64(0)
            for position in range(size):
                mask = scalar(mask | CARD_MASK[cards[hand * u64(size) + u64(position)]])
            flush = u64(0)
            for suit in range(SUIT_COUNT):  # Only one suit has a flush, and the others give 0.
                flush = scalar(flush | u64(flush_strength(mask, suit)))
            strengths[hand] = max(u64(strengths[hand]), flush)


@kernel_helper
def _run_pipeline(cards: _Bytes, size: int, scratch: _BatchScratch, strengths: Strengths) -> int:
    """In each round, sum the keys of one block and look up the previous block.

    The first round looks up stale keys, and the second overwrites the results. The last round has
    no new block, so it sums the last one again. That keeps branches out of the inner loop.
    """
    for start in range(0, len(strengths) + _BLOCK_HANDS, _BLOCK_HANDS):
        previous = max(start - _BLOCK_HANDS, 0)
        current = min(start, len(strengths) - _BLOCK_HANDS)
        parity = start // _BLOCK_HANDS & 1
        for first in range(0, _BLOCK_HANDS, LANES):
            transpose(cards, (current + first) * size, size, scratch.columns)
            flushes, invalid = _sum_key_pieces(size, first, scratch, strengths[previous:])
            if invalid:
                return previous
            # A word holds the bits of two vectors of hands, which are shifted in from the top.
            word = first // _WORD_BITS
            lower_half = scratch.flushes[parity, word] >> u64(LANES)
            scratch.flushes[parity, word] = lower_half | flushes << u64(LANES)
        _combine_key_pieces(scratch)
        if start:
            previous_flushes = scratch.flushes[1 - parity]
            _look_up_flushes(cards[previous * size :], size, previous_flushes, strengths[previous:])
    return len(strengths)


@kernel
def _evaluate_blocks(cards: _Bytes, size: int, scratch: _BatchScratch, strengths: Strengths) -> int:
    # A constant size lets the compiler unroll the loops over a hand's cards.
    if size == 7:
        return _run_pipeline(cards, i64(7), scratch, strengths)
    if size == 8:
        return _run_pipeline(cards, i64(8), scratch, strengths)
    return _run_pipeline(cards, size, scratch, strengths)
