"""Monte Carlo trials for two players, which is the usual case and has a faster kernel.

Both hands and the three parts of the board are drawn without regard to each other, and an attempt
is accepted only if no card came twice. That rejects about half of them, but it takes only one
short loop without an unpredictable branch. The accepted attempts are evaluated in a second loop.
"""

import numpy as np
from numpy.typing import NDArray

from upcard.core.seeds import Key
from upcard.jit.intrinsics import bit_count, high_product, scalar, trailing_zeros
from upcard.jit.kernels import i64, kernel, kernel_helper, u64
from upcard.jit.streams import next_bits, open_stream
from upcard.poker.equities.weighted_sampling import ComboPools, pick_by_weight, pool_span
from upcard.poker.evaluator.incremental import Hand, join, strength_of

LOSS, TIE, WIN = range(3)
_OUTCOMES = 3

_FIRST_PLAYER, _SECOND_PLAYER, _BOARD_0, _BOARD_1, _BOARD_2 = range(5)
_POOL_COUNT = 5

_ATTEMPTS = 64  # Each has one bit of a word, which says whether it is accepted.

_Picks = NDArray[np.uint32]
"""[attempt, pool], flattened."""


def run_heads_up_trials(
    pools: ComboPools, board: Hand, key: Key, trials: range
) -> NDArray[np.int64]:
    """Return [holding, outcome]: in how many of the trials it had a `LOSS`, a `TIE` and a `WIN`.

    `pools` are the two players' ranges and then three parts of the board, which may be empty.
    """
    holding_count = pools.start[_BOARD_0]
    counts = np.zeros((holding_count, _OUTCOMES), np.int64)
    picks, to_count = np.empty((2, _POOL_COUNT * _ATTEMPTS), np.uint32)
    _run_heads_up(pools, board, key, trials.start, len(trials), picks, to_count, counts.reshape(-1))
    return counts


@kernel_helper
def _pick_uniformly(span: tuple[int, int], bits: int) -> tuple[int, int]:
    """Return a pick from a pool, and the random bits left over. 64 are enough for three picks."""
    start, size = span
    return start + high_product(bits, size), bits * size


@kernel_helper
def _attempt_deals(pools: ComboPools, picks: _Picks, stream: int) -> tuple[int, int]:
    """Attempt 64 deals. Return a bit for each that has no card twice, and the advanced stream."""
    spans = (
        pool_span(pools, _FIRST_PLAYER),
        pool_span(pools, _SECOND_PLAYER),
        pool_span(pools, _BOARD_0),
        pool_span(pools, _BOARD_1),
        pool_span(pools, _BOARD_2),
    )
    masks = pools.mask
    ranges_are_uniform = pools.is_uniform[_FIRST_PLAYER] and pools.is_uniform[_SECOND_PLAYER]
    cards_per_deal = u64(0)
    for start, _ in spans:
        cards_per_deal += bit_count(masks[start])

    accepted = u64(0)
    for attempt in range(_ATTEMPTS):
        if ranges_are_uniform:
            bits, stream = next_bits(stream)
            first, bits = _pick_uniformly(spans[_FIRST_PLAYER], bits)
            second, bits = _pick_uniformly(spans[_SECOND_PLAYER], bits)
        else:
            first, stream = pick_by_weight(pools, spans[_FIRST_PLAYER], stream)
            second, stream = pick_by_weight(pools, spans[_SECOND_PLAYER], stream)
        bits, stream = next_bits(stream)
        board_0, bits = _pick_uniformly(spans[_BOARD_0], bits)
        board_1, bits = _pick_uniformly(spans[_BOARD_1], bits)
        board_2, bits = _pick_uniformly(spans[_BOARD_2], bits)
        used_cards = u64(0)
        for pool, pick in enumerate((first, second, board_0, board_1, board_2)):
            picks[_POOL_COUNT * attempt + pool] = pick
            used_cards = scalar(used_cards | masks[pick])
        accepted |= u64(bit_count(used_cards) == cards_per_deal) << u64(attempt)
    return accepted, stream


@kernel_helper
def _hand_at(pools: ComboPools, pick: int) -> Hand:
    return pools.key[pick], pools.mask[pick]


@kernel
def _run_heads_up(
    pools: ComboPools,
    known_board: Hand,
    key: Key,
    first_trial: int,
    trials_left: int,
    picks: _Picks,
    to_count: NDArray[np.uint32],
    counts: NDArray[np.int64],
) -> None:
    """Add trials to `counts`, which is [holding, outcome] flattened.

    The indices of a round's outcomes are first listed in `to_count`, two for each trial. Adding to
    `counts` at once would store to an address that is known late, and hold up all later loads.
    """
    stream = open_stream(key, first_trial)
    while trials_left > 0:
        accepted, stream = _attempt_deals(pools, picks, stream)
        trials = min(i64(bit_count(accepted)), trials_left)
        for trial in range(trials):
            row = u64(_POOL_COUNT) * trailing_zeros(accepted)
            accepted &= accepted - u64(1)
            first = picks[row + u64(_FIRST_PLAYER)]
            second = picks[row + u64(_SECOND_PLAYER)]
            board = known_board
            for pool in range(_BOARD_0, _POOL_COUNT):
                board = join(board, _hand_at(pools, picks[row + u64(pool)]))
            first_strength = strength_of(join(board, _hand_at(pools, first)))
            second_strength = strength_of(join(board, _hand_at(pools, second)))
            # The first player's LOSS, TIE or WIN, without a branch.
            outcome = (first_strength >= second_strength) + (first_strength > second_strength)
            to_count[2 * trial] = _OUTCOMES * first + outcome
            to_count[2 * trial + 1] = _OUTCOMES * second + WIN - outcome
        for trial in range(trials):
            first_index, second_index = to_count[2 * trial], to_count[2 * trial + 1]
            counts[first_index] += 1
            counts[second_index] += 1
        trials_left -= trials
