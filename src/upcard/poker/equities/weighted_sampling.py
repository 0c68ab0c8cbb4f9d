"""Drawing combos by their weights, for a block of Monte Carlo trials at once.

A *pool* is a list of weighted combos to draw from: a player's range, or all the ways to deal one or
two cards of the board. A draw takes constant time by Walker's alias method: pick a combo uniformly,
and then either keep it or take its *alias*, with a chance that is stored for that combo.

Each pass draws from one pool for a list of trials, and writes the list of those that go on. It has
no branch that depends on a draw, since the processor would often predict such a branch wrongly.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from upcard.jit.intrinsics import high_product, only_if
from upcard.jit.kernels import kernel, kernel_helper, u64
from upcard.jit.streams import next_bits, next_uniform
from upcard.poker.equities.matchup import offsets
from upcard.poker.sparse_range import SparseRange

_TrialList = NDArray[np.uint16]

_THRESHOLD_BITS = 53  # The precision of a float.
_SPARE_BITS = 64 - _THRESHOLD_BITS


class ComboPools(NamedTuple):
    """Several pools with their alias tables, concatenated. A *pick* is an index into them.

    Attributes:
        start: Where each pool begins, and then where the last one ends.
        is_uniform: For each pool, whether all its weights are equal.
        key: The evaluator's key of each combo.
        mask: The evaluator's mask of each combo.
        weight: The weight of each combo.
        keep_threshold: A combo that is picked is kept if 53 more random bits are below this.
        alias: The pick that replaces it otherwise.
    """

    start: NDArray[np.uint64]
    is_uniform: NDArray[np.bool_]
    key: NDArray[np.uint64]
    mask: NDArray[np.uint64]
    weight: NDArray[np.float64]
    keep_threshold: NDArray[np.uint64]
    alias: NDArray[np.uint32]

    @classmethod
    def from_holdings(cls, pools: Sequence[SparseRange]) -> "ComboPools":
        """Concatenate the pools, and build an alias table for each that is not uniform."""
        start = offsets(pools)
        is_uniform = np.array([(pool.weight == pool.weight[0]).all() for pool in pools])
        keep_chance = np.concatenate([pool.weight / pool.weight.mean() for pool in pools])
        alias = np.arange(len(keep_chance), dtype=np.uint32)
        for pool in np.flatnonzero(~is_uniform).tolist():
            lightest_first = start[pool] + np.argsort(pools[pool].weight, kind="stable")
            _build_alias_table(lightest_first, keep_chance, alias)
        return cls(
            start=start.astype(np.uint64),
            is_uniform=is_uniform,
            key=np.concatenate([pool.key for pool in pools]),
            mask=np.concatenate([pool.mask for pool in pools]),
            weight=np.concatenate([pool.weight for pool in pools]),
            keep_threshold=(keep_chance.clip(0, 1) * 2**_THRESHOLD_BITS).astype(np.uint64),
            alias=alias,
        )


class TrialBlock(NamedTuple):
    """The trials that are being dealt.

    Attributes:
        picks: [pool, trial]: the combo that was drawn.
        used_cards: For each trial, the mask of the cards that have been drawn.
        weight: For each trial, its importance weight. It stays 1 under rejection sampling.
        live: The list of the trials that have not been rejected. Kernels pass its length along.
        to_redraw: Scratch for the list of the trials whose last draw must be repeated.
    """

    picks: NDArray[np.uint32]
    used_cards: NDArray[np.uint64]
    weight: NDArray[np.float64]
    live: _TrialList
    to_redraw: _TrialList


@kernel
def _build_alias_table(
    lightest_first: NDArray[np.intp], keep_chance: NDArray[np.float64], alias: NDArray[np.uint32]
) -> None:
    """Give what each light combo lacks of a chance of 1 to a heavy combo, which is its alias.

    `keep_chance` comes in as the weights, scaled to a mean of 1.
    """
    light, heavy = 0, len(lightest_first) - 1
    while light < heavy:
        if keep_chance[lightest_first[heavy]] < 1:  # So much of it is placed that it is light now.
            combo = lightest_first[heavy]
            heavy -= 1
        else:
            combo = lightest_first[light]
            light += 1
        alias[combo] = lightest_first[heavy]
        keep_chance[lightest_first[heavy]] -= 1 - keep_chance[combo]
    keep_chance[lightest_first[heavy]] = 1


@kernel_helper
def pool_span(pools: ComboPools, pool: int) -> tuple[int, int]:
    """Return where a pool starts, and its number of combos."""
    return pools.start[pool], pools.start[pool + 1] - pools.start[pool]


@kernel_helper
def pick_by_weight(pools: ComboPools, span: tuple[int, int], stream: int) -> tuple[int, int]:
    """Draw from the pool with this `pool_span`. Return the pick and the advanced stream."""
    start, size = span
    bits, stream = next_bits(stream)
    # The high word of `bits * size` is a uniform index, and the low word is still random.
    pick = start + high_product(bits, size)
    takes_alias = (bits * size) >> u64(_SPARE_BITS) >= pools.keep_threshold[pick]
    return pick ^ only_if(takes_alias, pick ^ pools.alias[pick]), stream


@kernel_helper
def _draw_once(
    pools: ComboPools,
    pool: int,
    block: TrialBlock,
    trials: _TrialList,
    listed: _TrialList,
    list_if_fits: bool,
    stream: int,
) -> tuple[int, int]:
    """Draw for each of `trials`, and list either those whose draw fits, or the others.

    A draw fits if it uses no card that its trial has used. Return the length of the list and the
    advanced stream. `listed` may be the same array as `trials`.
    """
    span = pool_span(pools, pool)
    count = u64(0)
    for trial in trials:
        pick, stream = pick_by_weight(pools, span, stream)
        fits = block.used_cards[trial] & pools.mask[pick] == 0
        block.picks[u64(pool), trial] = pick
        block.used_cards[trial] |= only_if(fits, pools.mask[pick])
        listed[count] = trial
        count += u64(fits == list_if_fits)
    return count, stream


@kernel_helper
def draw_or_reject(
    pools: ComboPools, pool: int, block: TrialBlock, live_count: int, stream: int
) -> tuple[int, int]:
    """Draw for the live trials, and reject those whose draw does not fit.

    Return the new number of live trials and the advanced stream.
    """
    return _draw_once(pools, pool, block, block.live[:live_count], block.live, True, stream)


@kernel_helper
def draw_until_fit(
    pools: ComboPools, pool: int, block: TrialBlock, live_count: int, stream: int
) -> int:
    """Draw for the live trials, and repeat each draw until it fits. Return the advanced stream."""
    trials = block.live[:live_count]
    while len(trials):
        count, stream = _draw_once(pools, pool, block, trials, block.to_redraw, False, stream)
        trials = block.to_redraw[:count]
    return stream


@kernel_helper
def draw_with_importance(
    pools: ComboPools, pool: int, block: TrialBlock, live_count: int, stream: int
) -> tuple[int, int]:
    """Draw among the combos that fit, and correct each trial's weight. Reject it if none fits.

    A combo is proposed in proportion to its weight plus the mean weight, so half of the draws are
    in effect uniform. A light combo can be what lets later players have their heavy ones, and a
    sample that never met it would be wrong without showing it. The trial's weight is multiplied by
    the combo's weight over its chance of being proposed.

    Return the new number of live trials and the advanced stream.
    """
    start, stop = pools.start[pool], pools.start[pool + 1]
    count = u64(0)
    for trial in block.live[:live_count]:
        used = block.used_cards[trial]
        fitting_weight = 0.0
        fitting_count = 0
        for combo in range(start, stop):
            fits = pools.mask[combo] & used == 0
            fitting_weight += pools.weight[combo] * fits
            fitting_count += fits
        if not fitting_count:
            continue

        mean_weight = fitting_weight / fitting_count
        proposal_total = 2 * fitting_weight
        fraction, stream = next_uniform(stream)
        remaining = proposal_total * fraction
        pick = start
        for combo in range(start, stop):
            if pools.mask[combo] & used == 0:
                pick = combo
                remaining -= pools.weight[combo] + mean_weight
                if remaining < 0:
                    break

        block.picks[pool, trial] = pick
        block.used_cards[trial] |= pools.mask[pick]
        weight = pools.weight[pick]
        block.weight[trial] *= proposal_total * (weight / (weight + mean_weight))
        block.live[count] = trial
        count += u64(1)
    return count, stream
