"""The chance of winning the game from each score, by backward induction over rounds."""

import numpy as np
from numpy.typing import NDArray

from upcard.toepen.rules import LOSING_SCORE, MOST_STAKE

_POINTS = np.arange(1, 7)
_POINTS_CHANCES = np.array([0.5, 0.3, 0.12, 0.05, 0.02, 0.01])
"""About how rounds end between good players. The table changes little with it."""


def win_chances(round_chance: float) -> NDArray[np.float64]:
    """Return [our score, theirs], past 15 too, for one who wins this share of the rounds."""
    size = LOSING_SCORE + MOST_STAKE
    chances = np.zeros((size, size))
    chances[:LOSING_SCORE, LOSING_SCORE:] = 1
    for ours in reversed(range(LOSING_SCORE)):
        for theirs in reversed(range(LOSING_SCORE)):
            won, lost = chances[ours, theirs + _POINTS], chances[ours + _POINTS, theirs]
            chances[ours, theirs] = (
                round_chance * won + (1 - round_chance) * lost
            ) @ _POINTS_CHANCES
    return chances


def round_payoffs() -> NDArray[np.float64]:
    """Return [our score, theirs, points that we lose + 15]: a round's worth between equals.

    It is the change in the chance of winning, rescaled for each score so that a point is worth
    about 1. That changes no choice within the round.
    """
    chances = win_chances(0.5)
    ours, theirs, lost = np.ogrid[:LOSING_SCORE, :LOSING_SCORE, -MOST_STAKE : MOST_STAKE + 1]
    change = chances[ours + lost.clip(min=0), theirs - lost.clip(max=0)] - chances[ours, theirs]
    swing = change[..., MOST_STAKE - _POINTS] - change[..., MOST_STAKE + _POINTS]
    point = swing @ _POINTS_CHANCES / (2 * _POINTS @ _POINTS_CHANCES)
    payoffs: NDArray[np.float64] = (change / point[..., None]).clip(-MOST_STAKE, MOST_STAKE)
    return payoffs
