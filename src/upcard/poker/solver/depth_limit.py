"""The zero-sum step for the values at a depth limit.

An estimate of the EVs at a leaf may hand out more or less than the pot. The players then share the
difference, as in DeepStack (Moravčík et al. 2017, "DeepStack: Expert-Level Artificial Intelligence
in Heads-Up No-Limit Poker").
"""

from collections.abc import Sequence

import numpy as np

from upcard.poker.solver.cfr import Numbers


def zero_sum_evs(
    evs: Sequence[Numbers],
    reach: Sequence[Numbers],
    opposing_reach: Sequence[Numbers],
    pots: Numbers | float,
) -> tuple[Numbers, Numbers]:
    """Shift both players' EVs at each leaf by one amount, so that they add up to its pot.

    Each player has arrays [leaf, hand]. `opposing_reach` is the reach that a hand can meet.
    """
    likelihoods = [own * opposing for own, opposing in zip(reach, opposing_reach, strict=True)]
    matchups = likelihoods[0].sum(axis=1)
    handed_out = np.vecdot(likelihoods[0], evs[0]) + np.vecdot(likelihoods[1], evs[1])
    shifts = (handed_out - pots * matchups) / np.where(matchups > 0, 2 * matchups, np.inf)
    return evs[0] - shifts[:, None], evs[1] - shifts[:, None]
