"""Turning MCCFR's sums into the average strategy, in the compact form that a blueprint stores.

Many infosets are seldom visited, so their averages are noisy. Each average is therefore smoothed
towards the one for the same bucket in all history buckets together. That pooled average is in turn
smoothed towards those of the nearest buckets.
"""

import itertools
from typing import Any

import numpy as np
from numpy.typing import NDArray

from upcard.jit.simd_floats import FloatArray
from upcard.learn.cfr.regrets import NEGLIGIBLE
from upcard.poker.blueprint.card_abstraction import CardAbstraction
from upcard.poker.blueprint.layout import InfosetLayout

_PRIOR_VISITS = 20
"""A pooled average counts as this many visits."""
_NEIGHBOURS = 6
_COARSE_STEPS, _FINE_STEPS = 24, 240
"""Probabilities are rounded to so many parts. The coarse ones make the file much smaller."""
_VISITS_FOR_FINE_STEPS = 20_000
_LEAST_PROBABILITY = 0.01
"""A smaller one is mostly left over from the first iterations, and is dropped."""


def average_strategy(
    layout: InfosetLayout, cards: CardAbstraction, sums: FloatArray, last_weight: float
) -> NDArray[np.uint8]:
    """Return the weight of every action. `last_weight` is what the last visit added to `sums`."""
    weights = np.zeros(layout.size, np.uint8)
    prior = np.float32(_PRIOR_VISITS * last_weight)
    neighbours = [
        _neighbours(cards.centroids_of(stage)) for stage in range(len(layout.bucket_counts))
    ]
    all_numbers = range(len(layout.states))
    for (stage, *_), group in itertools.groupby(all_numbers, lambda each: layout.states[each][:-1]):
        numbers = list(group)
        for seat in range(2):
            if not (offsets := layout.tree_of(numbers[0]).offsets_of(seat)):
                continue
            blocks = np.array([layout.block(sums, number, seat) for number in numbers])
            pooled = blocks.sum(axis=0)
            pooled += prior * normalised(pooled[neighbours[stage]].sum(axis=1), offsets)
            strategy = normalised(blocks + prior * normalised(pooled, offsets), offsets)
            is_exact = node_totals(blocks, offsets) >= _VISITS_FOR_FINE_STEPS * last_weight
            steps = np.where(is_exact, np.float32(_FINE_STEPS), np.float32(_COARSE_STEPS))
            rounded = np.rint(steps * strategy) * (strategy >= _LEAST_PROBABILITY)
            for number, block in zip(numbers, rounded, strict=True):
                layout.block(weights, number, seat)[:] = block
    return weights


def node_totals(rows: NDArray[Any], offsets: list[int]) -> NDArray[Any]:
    """Return, in the place of each action, the sum over all actions of its node."""
    lengths = np.diff(offsets, append=rows.shape[-1])
    return np.add.reduceat(rows, offsets, axis=-1).repeat(lengths, axis=-1)


def normalised(rows: NDArray[Any], offsets: list[int]) -> NDArray[Any]:
    """Scale each node's actions so that they add up to 1, unless all are 0."""
    scaled: NDArray[Any] = rows / node_totals(rows, offsets).clip(min=NEGLIGIBLE)
    return scaled


def _neighbours(centroids: FloatArray) -> NDArray[np.intp]:
    """Return, for each bucket, itself and those nearest to it."""
    distances = np.array([np.square(centroids - each).sum(axis=1) for each in centroids])
    return distances.argsort(axis=1)[:, :_NEIGHBOURS]
