"""Exact equity for three players or more, by enumerating every deal of their hands.

Each hand is evaluated once on a block of boards, which gives a row of strengths. The showdowns of
one deal on all those boards are then comparisons of whole rows, in loops that the compiler
vectorises. The casts to 32 bits in those loops keep Numba from widening the lanes to 64.

The cost grows with the product of the ranges' sizes, so this suits known hands and narrow ranges.
"""

import functools
import itertools
import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from upcard.core.errors import InputError
from upcard.core.progress import OnProgress, Progress
from upcard.jit.kernels import kernel, kernel_helper, u64
from upcard.poker.equities.matchup import (
    DEALT,
    EVERY_DEAL_CONFLICTS,
    TALLY_COLUMNS,
    TIE_SHARE,
    TIED,
    WON,
    Matchup,
    Tally,
    offsets,
)
from upcard.poker.equities.runouts import (
    CanonicalRunouts,
    evaluate_on_runouts,
    over_canonical_runouts,
)
from upcard.poker.sparse_range import SparseRange
from upcard.runtime.executors import Workers, even_chunks

_BLOCK_BOARDS = 256
_CHUNK_DEALS = 1 << 15
_CHUNK_SHOWDOWNS = 1 << 25
_MAX_CHUNK_BOARDS = 1 << 18

# The "strength" of a hand on a board that holds one of its cards. It beats every real strength,
# so the best strength of a deal shows whether the board is possible.
_BLOCKED = np.iinfo(np.int16).max

# Any number of winners up to nine divides this, so the shares of a split pot are whole numbers.
_WHOLE_POT = 2520

# Nanoseconds on one core.
_NS_PER_HAND_DEALT = 50
_NS_PER_HAND_SHOWN = 0.2
_NS_PER_EVALUATION = 4


class _MultiwayDeals(NamedTuple):
    key: NDArray[np.uint64]
    mask: NDArray[np.uint64]
    """Like `key`, for the holdings of one player after another."""
    hands: NDArray[np.intp]
    """[deal, seat]: an index into `key` and `mask`."""
    weight: NDArray[np.float64]
    """For each deal, the product of the weights of its hands."""


class _BoardBlock(NamedTuple):
    """Scratch for one block of boards, which are the last axis of each array.

    All but `strengths` are about the current deal. The last three say what a hand with the best
    strength adds to its tally, with the board's multiplicity counted in.
    """

    strengths: NDArray[np.int16]
    """[hand, board]"""
    best: NDArray[np.int16]
    winners: NDArray[np.int16]
    won: NDArray[np.int32]
    tied: NDArray[np.int32]
    tie_share: NDArray[np.int32]


def multiway_seconds(matchup: Matchup, boards: float) -> float:
    """Estimate how long `multiway_tally` takes on one core."""
    if len(matchup.players) == 2:
        return math.inf
    deals = math.prod(player.combo_count for player in matchup.players)
    hands = sum(player.combo_count for player in matchup.players)
    evaluations = boards * hands * math.ceil(deals / _CHUNK_DEALS)
    comparing = deals * len(matchup.players) * (_NS_PER_HAND_DEALT + _NS_PER_HAND_SHOWN * boards)
    return (comparing + _NS_PER_EVALUATION * evaluations) * 1e-9


@over_canonical_runouts
def multiway_tally(
    matchup: Matchup, runouts: CanonicalRunouts, workers: Workers, progress: OnProgress
) -> Tally:
    """Return the tally of every deal on every one of `runouts`."""
    deal_count = math.prod(player.combo_count for player in matchup.players)
    chunk_boards = min(_MAX_CHUNK_BOARDS, _CHUNK_SHOWDOWNS // min(deal_count, _CHUNK_DEALS))
    deal_chunks = even_chunks(deal_count, _CHUNK_DEALS)
    board_chunks = even_chunks(len(runouts.key), chunk_boards)
    chunks = list(itertools.product(deal_chunks, board_chunks))

    task = functools.partial(_tally_chunk, matchup.players)
    results = workers.map(task, ((deals, runouts.select(boards)) for deals, boards in chunks))
    hand_count = sum(player.combo_count for player in matchup.players)
    tally = np.zeros((hand_count, len(TALLY_COLUMNS)))
    for done, result in enumerate(results, start=1):
        tally += result
        progress(Progress(done, len(chunks)))
    if not tally[:, DEALT].any():
        raise InputError(EVERY_DEAL_CONFLICTS)
    return tally


def _tally_chunk(players: tuple[SparseRange, ...], chunk: tuple[range, CanonicalRunouts]) -> Tally:
    deal_numbers, runouts = chunk
    deals = _possible_deals(players, deal_numbers)
    tally = np.zeros((len(deals.key), len(TALLY_COLUMNS)))
    if len(deals.hands):
        boards = min(_BLOCK_BOARDS, len(runouts.key))
        strengths = np.empty((len(deals.key), boards), np.int16)
        best, winners = np.empty((2, boards), np.int16)
        won, tied, tie_share = np.empty((3, boards), np.int32)
        block = _BoardBlock(strengths, best, winners, won, tied, tie_share)
        _tally_deals(deals, runouts, block, tally)
    return tally


def _possible_deals(players: tuple[SparseRange, ...], numbers: range) -> _MultiwayDeals:
    """Return the deals with these numbers, except those in which two hands share a card.

    A deal's number has one digit for each player, which is the index of that player's hand.
    """
    key = np.concatenate([player.key for player in players])
    mask = np.concatenate([player.mask for player in players])
    weight = np.concatenate([player.weight for player in players])

    bases = [player.combo_count for player in players]
    digits = np.unravel_index(np.arange(numbers.start, numbers.stop), bases)
    hands = np.array(digits) + offsets(players)[:-1, None]  # [seat, deal]
    distinct_cards = np.bitwise_count(np.bitwise_or.reduce(mask[hands]))
    hands = hands[:, distinct_cards == sum(player.size for player in players)]
    return _MultiwayDeals(key, mask, np.ascontiguousarray(hands.T), weight[hands].prod(axis=0))


@kernel_helper
def _settle_pots(
    hands: NDArray[np.intp], multiplicity: NDArray[np.uint8], block: _BoardBlock
) -> int:
    """Find what the best hand of a deal gets on each board. Return how many boards are possible."""
    boards = u64(len(multiplicity))
    for board in range(boards):
        block.best[board] = block.winners[board] = 0
    for hand in hands:
        for board in range(boards):
            block.best[board] = max(block.best[board], block.strengths[u64(hand), board])
    for hand in hands:
        for board in range(boards):
            block.winners[board] += block.strengths[u64(hand), board] == block.best[board]

    dealt = np.int32(0)
    for board in range(boards):
        # Multiplying by a condition keeps the loop free of branches, so that it is vectorised.
        pots = np.int32(multiplicity[board] * (block.best[board] != _BLOCKED))
        whole_pots = np.int32(pots * (block.winners[board] == 1))
        # Vector units divide floats but not integers. The quotient is exact.
        to_split = np.float32(np.int32((pots - whole_pots) * _WHOLE_POT))
        block.won[board] = whole_pots
        block.tied[board] = pots - whole_pots
        block.tie_share[board] = np.int32(to_split / np.float32(block.winners[board]))
        dealt = np.int32(dealt + pots)
    return int(dealt)


@kernel
def _tally_deals(
    deals: _MultiwayDeals, runouts: CanonicalRunouts, block: _BoardBlock, tally: Tally
) -> None:
    block_boards = len(block.best)
    for start in range(0, len(runouts.key), block_boards):
        multiplicity = runouts.multiplicity[start : start + block_boards]
        evaluate_on_runouts(runouts, start, deals.key, deals.mask, _BLOCKED, block.strengths)
        for deal in range(len(deals.hands)):
            dealt = _settle_pots(deals.hands[deal], multiplicity, block)
            weight = deals.weight[deal]
            for hand in deals.hands[deal]:
                won = tied = tie_share = np.int32(0)
                for board in range(u64(len(multiplicity))):
                    is_best = block.strengths[u64(hand), board] == block.best[board]
                    won = np.int32(won + block.won[board] * is_best)
                    tied = np.int32(tied + block.tied[board] * is_best)
                    tie_share = np.int32(tie_share + block.tie_share[board] * is_best)
                tally[hand, DEALT] += weight * dealt
                tally[hand, WON] += weight * won
                tally[hand, TIED] += weight * tied
                tally[hand, TIE_SHARE] += weight * tie_share / _WHOLE_POT
