"""Drawing imaginary hands by their weights, and their moves by a bot's policy."""

import numpy as np

from upcard.poker.evaluation.imaginary_hands import ImaginaryHands
from upcard.poker.evaluation.kernels import Integers, Numbers, as_moves
from upcard.poker.range_policy import RangePolicy

_MARGIN = 1e-9
"""A draw keeps so far from 0 and 1 that rounding cannot take it to something of weight 0."""


def sample_rows(hands: ImaginaryHands, count: int) -> Integers:
    """Draw rows by their weights."""
    return _systematic_sample(hands.weights, count, hands.rng)


def sample_rows_and_moves(
    hands: ImaginaryHands, count: int, policy: RangePolicy
) -> tuple[Integers, Integers]:
    """Draw rows by their weights, and for each a move as (kind, amount) by its policy."""
    drawn = _systematic_sample(policy.frequencies(hands.weights), count, hands.rng)
    actions, places = np.unique(drawn, return_inverse=True)  # Most bids are never drawn.
    weights = policy.probabilities[actions] * hands.weights
    totals = (weights / weights.sum(axis=1, keepdims=True)).cumsum()
    cells = totals.searchsorted(places + hands.rng.uniform(_MARGIN, 1 - _MARGIN, count))
    return cells % len(hands), as_moves(policy.actions)[drawn]


def sample_discards(hands: ImaginaryHands, policy: RangePolicy) -> Integers:
    """Draw the card that each hand discards. The draws are independent, as the real one is."""
    totals = policy.probabilities.cumsum(axis=0)
    drawn = (totals > hands.rng.random(len(hands)) * totals[-1]).argmax(axis=0)
    cards: Integers = as_moves(policy.actions)[drawn, 1]
    return cards


def _systematic_sample(weights: Numbers, count: int, rng: np.random.Generator) -> Integers:
    """Draw indices at even steps from one random start, which lowers the variance."""
    points = (np.arange(count) + rng.uniform(_MARGIN, 1 - _MARGIN)) / count
    totals = weights.cumsum()
    drawn: Integers = totals.searchsorted(points * totals[-1])
    return drawn
