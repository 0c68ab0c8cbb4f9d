"""The chance of ruin, or of reaching a goal, for bets that do not change with the bankroll.

The bankroll is taken to be a Brownian motion with the mean and the variance of a round. That is the
usual model (Schlesinger, "Blackjack Attack", chapter 8). It is good while the bankroll is many
times the largest bet.
"""

import math

import numpy as np

_IMAGES = np.arange(-40, 41)
_ENDLESS_DEVIATIONS = 4
"""Once the deviation is so many times the gap between ruin and goal, one of them has come."""


def risk_of_ruin(ev: float, variance: float, bankroll: float) -> float:
    """Return the chance of ever losing the whole bankroll."""
    return math.exp(-2 * ev * bankroll / variance) if ev > 0 else 1.0


def safety_for_risk(risk: float, bankroll: float) -> float:
    """Return the EV over the variance at which `risk_of_ruin` is `risk`."""
    return -math.log(risk) / (2 * bankroll)


def chance_of_reaching(
    ev: float, variance: float, goal: float, limit: float | None, rounds: float | None
) -> float:
    """Return the chance of winning `goal` within so many `rounds`, without first losing `limit`.

    One of the last two may be None, for no bound. With the sign of `ev` turned round, it is the
    chance of ruin.
    """
    from scipy.special import exprel, log_ndtr  # It is slow to import.

    drift = ev / variance
    if limit is not None and (
        rounds is None or math.sqrt(variance * rounds) > _ENDLESS_DEVIATIONS * (goal + limit)
    ):
        # This is the gambler's ruin, in a form that neither overflows nor divides by 0.
        rate = -2 * abs(drift)
        chance = limit * exprel(rate * limit) / ((goal + limit) * exprel(rate * (goal + limit)))
        return float(chance * math.exp(2 * min(drift, 0) * goal))

    # By the method of images, it is a signed sum of the chances of first passage to far levels.
    assert rounds is not None
    levels = np.array([goal]) if limit is None else goal + 2 * (goal + limit) * _IMAGES
    distances, deviation = np.abs(levels), math.sqrt(variance * rounds)
    chance = 0.0
    for sign in (1, -1):
        tail = log_ndtr((sign * ev * rounds - distances) / deviation)
        chance += np.sign(levels) @ np.exp(drift * (goal - sign * distances) + tail)
    return float(np.clip(chance, 0, 1))
