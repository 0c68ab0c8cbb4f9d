"""Testing whether some counts can have come from stated probabilities, by a Bayes factor.

Both sides of the test are Dirichlet-multinomial models. Under stated probabilities, a factor of
over K against them has a chance below 1/K, whatever the number of outcomes and of draws.
"""

import math
from collections.abc import Sequence

DECISIVE_LOG_FACTOR = math.log(1e9)
"""Stated probabilities are rejected if the log Bayes factor against them is over this."""


def log_likelihood(
    counts: Sequence[float], probabilities: Sequence[float], confidence: float = math.inf
) -> float:
    """Return the log probability of a series of draws. Outcomes that never came may be left out.

    Args:
        counts: How often each outcome came.
        probabilities: What was expected of each.
        confidence: How many earlier draws that expectation is worth. With a low one the model
            soon learns the counts, and with infinity it is the probabilities themselves.
    """
    drawn = [pair for pair in zip(counts, probabilities, strict=True) if pair[0]]
    if not all(probability for _, probability in drawn):
        return -math.inf
    if math.isinf(confidence):
        return sum(count * math.log(probability) for count, probability in drawn)
    total = math.lgamma(confidence) - math.lgamma(confidence + sum(counts))
    for count, probability in drawn:
        prior = confidence * probability
        total += math.lgamma(prior + count) - math.lgamma(prior)
    return total
