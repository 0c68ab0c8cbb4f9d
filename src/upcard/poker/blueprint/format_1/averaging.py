"""Turning MCCFR's sums into the average strategy, in the compact form that a blueprint stores.

Many infosets are seldom visited, so their averages are noisy. Each average is therefore smoothed
towards the one for the same cards in all history buckets together. That pooled average is in turn
smoothed towards the one for the same cluster on all board textures.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from upcard.jit.simd_floats import FloatArray
from upcard.learn.cfr.regrets import NEGLIGIBLE
from upcard.poker.blueprint.averaging import node_totals, normalised
from upcard.poker.blueprint.format_1.history_abstraction import PREFLOP
from upcard.poker.blueprint.format_1.layout import POOLED_HISTORY, TEXTURES, AuctionLayout
from upcard.poker.blueprint.format_1.regret_tables import SHARE_SUM, SHARE_WEIGHT

_PROBABILITY_STEPS = 24
"""Probabilities are rounded to this many parts, so that the file compresses well."""
_PRIOR_VISITS = 20
"""A pooled average counts as this many visits. An infoset with fewer stores no strategy."""
_MIN_PRICE_VISITS = 30


def average_strategy(
    layout: AuctionLayout, sums: FloatArray, last_weight: float
) -> NDArray[np.uint8]:
    """Return the weight of every action. `last_weight` is what the last visit added to `sums`."""
    weights = np.zeros(layout.size, np.uint8)
    prior = _PRIOR_VISITS * last_weight
    for stage, spr_bucket, seat in layout.block_keys():
        block = layout.block(sums, stage, spr_bucket, seat).astype(np.float64)
        offsets = layout.tree(stage, spr_bucket).offsets_of(seat)
        pooled = block.sum(axis=1, keepdims=True)
        if stage != PREFLOP:
            pooled += prior * _average_over_textures(pooled, offsets)
        pooled = normalised(pooled, offsets)
        is_well_visited = node_totals(block, offsets) >= prior
        strategy = np.where(is_well_visited, normalised(block + prior * pooled, offsets), 0)
        strategy[:, [POOLED_HISTORY]] = pooled
        layout.block(weights, stage, spr_bucket, seat)[:] = np.rint(_PROBABILITY_STEPS * strategy)
    return weights


def mean_pot_shares(shares: NDArray[np.float64], last_weight: float) -> NDArray[np.float32]:
    """Return `AuctionBlueprint.pot_shares` from the sums in `AuctionTables.shares`."""
    sums, weights = shares[..., SHARE_SUM], shares[..., SHARE_WEIGHT]
    is_known = weights >= _MIN_PRICE_VISITS * last_weight
    return np.where(is_known, sums / weights.clip(min=NEGLIGIBLE), np.nan).astype(np.float32)


def _average_over_textures(block: NDArray[Any], offsets: list[int]) -> NDArray[Any]:
    """Return, for each card bucket, the strategy of its cluster on all textures together."""
    holders, histories, _, actions = block.shape
    by_cluster = block.reshape(holders, histories, -1, TEXTURES, actions).sum(axis=3)
    return normalised(by_cluster, offsets).repeat(TEXTURES, axis=2)
