"""The value of a called all-in, as the mean of several runouts.

One runout of a whole stack is the largest noise in MCCFR's regrets, and more of them cost little.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from upcard.jit.kernels import i64, kernel_helper, short_kernel, u64
from upcard.jit.streams import open_stream
from upcard.poker.rules import betting
from upcard.poker.rules.flow import Steps
from upcard.poker.rules.records import CALL, HAND, Record, copy_hand
from upcard.poker.rules.rollouts import NO_SEATS, run_phases, show_down

_RUNOUTS = 12
_SLOTS = 256


class AllInCache(NamedTuple):
    """Two hands for scratch, and a hash table of the values so far. Each thread has its own."""

    hands: NDArray[Any]
    hashes: NDArray[np.uint64]
    values: NDArray[np.float64]


def new_all_in_cache() -> AllInCache:
    """Return an empty cache."""
    return AllInCache(np.zeros(2, HAND), np.zeros(_SLOTS, np.uint64), np.zeros(_SLOTS))


@kernel_helper
def call_ends_all_choices(hand: Record, steps: Steps) -> bool:
    """Return whether the seat to act faces an all-in, after which nobody has to discard."""
    is_all_in = hand.bets[u64(1 - hand.seat)] == betting.all_in_total(hand)
    return bool(is_all_in and not steps[hand.step + 1].has_choice_ahead)


@kernel_helper
def called_value(cache: AllInCache, hand: Record, steps: Steps, deal_key: int) -> float:
    """Return seat 0's mean payoff if that all-in is called. `deal_key` differs for each deal."""
    total = betting.all_in_total(hand)
    hashed = open_stream(deal_key ^ hand.masks[2], i64(hand.step))
    for seat in range(2):
        hashed = open_stream(hashed ^ hand.masks[seat], hand.stacks[seat] + hand.bets[seat] - total)
    slot = hashed % u64(_SLOTS)
    if cache.hashes[slot] != hashed:
        cache.hashes[slot] = hashed
        cache.values[slot] = _mean_payoff(cache.hands, hand, steps, deal_key)
    value: float = cache.values[slot]
    return value


@short_kernel
def _mean_payoff(scratch: NDArray[Any], hand: Record, steps: Steps, deal_key: int) -> float:
    called, runout = scratch[0], scratch[1]
    copy_hand(called, hand)
    called.called = 1 - hand.seat
    betting.play(called, i64(CALL), i64(0))
    runouts = _RUNOUTS if steps[hand.step].has_chance_ahead else 1
    total, stream = 0, open_stream(deal_key, -1)
    for _ in range(runouts):
        copy_hand(runout, called)
        stream = show_down(runout, steps, run_phases(runout, steps, i64(NO_SEATS), stream))
        total += runout.payoff
    return total / runouts
