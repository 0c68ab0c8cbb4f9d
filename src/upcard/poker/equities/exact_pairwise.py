"""Exact heads-up equity for narrow ranges, by comparing every pair of hands on every board.

Each hand is evaluated once on a block of boards, which gives a row of 16-bit strengths. Each pair
of hands then compares its two rows in a loop that the compiler vectorises, at sixteen boards to an
instruction. Up to a few hundred hands a side, that is faster than the sorting in `exact_sweep`.

Only the second player's wins and the ties are counted. Every pair of hands leaves the same number
of possible boards, so the first player's wins are what remains.
"""

import functools
import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from upcard.core.errors import InputError
from upcard.core.progress import OnProgress
from upcard.jit.kernels import kernel, kernel_helper, u64
from upcard.poker.equities.matchup import EVERY_DEAL_CONFLICTS, Matchup, Tally
from upcard.poker.equities.runouts import (
    CanonicalRunouts,
    evaluate_on_runouts,
    over_canonical_runouts,
    sum_over_runouts,
)
from upcard.poker.sparse_range import SparseRange
from upcard.runtime.executors import Workers

_BLOCK_BOARDS = 1024  # Even if each has a multiplicity of 24, their sum fits 16 bits.
_CHUNK_SHOWDOWNS = 1 << 29
_MIN_CHUNK_BOARDS = 64
_MAX_CHUNK_BOARDS = 1 << 17

# The "strength" of a hand on a board that holds one of its cards. With either value the first
# player is ahead, so such a board is counted neither as a win for the second nor as a tie.
_FIRST_BLOCKED = np.iinfo(np.int16).max
_SECOND_BLOCKED = -1

_SUM_COLUMNS = 3

# Nanoseconds on one core.
_NS_PER_PAIR = 15
_NS_PER_SHOWDOWN = 0.05
_NS_PER_EVALUATION = 3


class _PairwisePlayer(NamedTuple):
    hands: SparseRange
    strengths: NDArray[np.int16]
    """[hand, board of the block]"""
    sums: NDArray[np.float64]
    """[hand, column]: boards compared, won by the second player, and tied.

    Each is summed over the opponent's hands that share no card with this one, by their weight.
    """


def pairwise_seconds(matchup: Matchup, boards: float) -> float:
    """Estimate how long `pairwise_tally` takes on one core."""
    if len(matchup.players) != 2:
        return math.inf
    first, second = (player.combo_count for player in matchup.players)
    comparing = first * second * (_NS_PER_PAIR + _NS_PER_SHOWDOWN * boards)
    evaluating = _NS_PER_EVALUATION * (first + second) * boards
    return (comparing + evaluating) * 1e-9


@over_canonical_runouts
def pairwise_tally(
    matchup: Matchup, runouts: CanonicalRunouts, workers: Workers, progress: OnProgress
) -> Tally:
    """Return the tally of two players over `runouts`."""
    first, second = matchup.players
    pairs = first.combo_count * second.combo_count
    chunk_boards = min(_MAX_CHUNK_BOARDS, max(_MIN_CHUNK_BOARDS, _CHUNK_SHOWDOWNS // pairs))
    task = functools.partial(_compare_chunk, first, second)
    compared, second_wins, tied = sum_over_runouts(task, runouts, chunk_boards, workers, progress).T
    if not compared.any():
        raise InputError(EVERY_DEAL_CONFLICTS)

    opposing_weight = compared / len(runouts.key)
    dealt = opposing_weight * math.comb(matchup.undealt, matchup.to_come)
    is_first_players = np.arange(len(dealt)) < first.combo_count
    won = np.where(is_first_players, dealt - second_wins - tied, second_wins)
    own_weight = np.concatenate([first.weight, second.weight])
    tally: Tally = np.stack([dealt, won, tied, tied / 2], axis=1) * own_weight[:, None]
    return tally


def _compare_chunk(
    first_hands: SparseRange, second_hands: SparseRange, runouts: CanonicalRunouts
) -> NDArray[np.float64]:
    block_boards = min(_BLOCK_BOARDS, len(runouts.key))
    first, second = (
        _PairwisePlayer(
            hands,
            strengths=np.empty((hands.combo_count, block_boards), np.int16),
            sums=np.zeros((hands.combo_count, _SUM_COLUMNS)),
        )
        for hands in (first_hands, second_hands)
    )
    _compare_blocks(first, second, runouts, runouts.multiplicity.astype(np.int16))
    return np.concatenate([first.sums, second.sums])


@kernel_helper
def _compare_rows(
    first: NDArray[np.int16], second: NDArray[np.int16], multiplicity: NDArray[np.int16]
) -> tuple[float, float, float]:
    """Return the columns of `sums` for one pair of hands on one block of boards."""
    # The casts keep the sums in 16 bits, where Numba would widen them and fill fewer lanes.
    second_wins = tied = np.int16(0)
    for board in range(u64(len(multiplicity))):
        second_wins = np.int16(second_wins + multiplicity[board] * (first[board] < second[board]))
        tied = np.int16(tied + multiplicity[board] * (first[board] == second[board]))
    return float(len(multiplicity)), float(second_wins), float(tied)


@kernel
def _compare_blocks(
    first: _PairwisePlayer,
    second: _PairwisePlayer,
    runouts: CanonicalRunouts,
    multiplicity: NDArray[np.int16],
) -> None:
    _, block_boards = first.strengths.shape
    for start in range(0, len(multiplicity), block_boards):
        in_block = multiplicity[start : start + block_boards]
        evaluate_on_runouts(
            runouts, start, first.hands.key, first.hands.mask, _FIRST_BLOCKED, first.strengths
        )
        evaluate_on_runouts(
            runouts, start, second.hands.key, second.hands.mask, _SECOND_BLOCKED, second.strengths
        )
        for hand in range(len(first.sums)):
            for opposing in range(len(second.sums)):
                if first.hands.mask[hand] & second.hands.mask[opposing]:
                    continue
                counts = _compare_rows(first.strengths[hand], second.strengths[opposing], in_block)
                for column, count in enumerate(counts):
                    first.sums[hand, column] += count * second.hands.weight[opposing]
                    second.sums[opposing, column] += count * first.hands.weight[hand]
