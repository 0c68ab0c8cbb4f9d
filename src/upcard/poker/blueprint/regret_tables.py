"""MCCFR's tables, and what it does with them at one infoset. `mccfr` has the update rules.

An infoset's actions are worked on as vectors, whose spare lanes are masked out. That is much faster
than loops, whose lengths a processor cannot predict.
"""

from typing import NamedTuple

import numpy as np

from upcard.jit.kernels import i64, kernel_helper, u64
from upcard.jit.simd_floats import (
    LANES,
    FloatArray,
    Floats,
    add_to,
    broadcast,
    lane_sum,
    load,
    positive_lanes,
    store,
)
from upcard.poker.blueprint.action_abstraction import MAX_ACTIONS
from upcard.poker.rules.records import Record

VISIT = np.dtype(
    [
        ("strategy", "f4", MAX_ACTIONS),
        ("values", "f4", MAX_ACTIONS),
        ("infoset", "i8"),  # Where its actions begin in the tables.
        ("action_count", "i8"),
        ("tried", "i8"),  # A bit for each action that is not pruned.
        ("action", "i8"),  # The action that is being played out.
        ("outcome", "u8"),  # A hash of what came of the last bid or discard that was played out,
        ("outcome_value", "f8"),  # and its value.
    ],
    align=True,
)
"""One visit to an infoset."""

_LANES_OF_BITS = (np.arange(2**LANES)[:, None] >> np.arange(LANES) & 1).astype(np.float32).ravel()
"""For each byte, a vector that is 1 where it has a bit and 0 elsewhere."""


class RegretTables(NamedTuple):
    """What is learnt. A checkpoint stores the arrays under these names.

    Threads add to them without locks, since a lost update is only a little more noise.

    Attributes:
        regrets: The cumulative regret of each action, in the order of the layout.
        sums: The weighted sum of the strategies played, from which their average is taken.
    """

    regrets: FloatArray
    sums: FloatArray

    @classmethod
    def zeros(cls, size: int) -> "RegretTables":
        """Return tables for so many actions, with room for the last vector's spare lanes."""
        return cls(*(np.zeros(size + LANES, np.float32) for _ in cls._fields))


@kernel_helper
def _mask(actions: int, start: int) -> Floats:
    """Return the vector of a set of actions, from action `start` on."""
    return load(_LANES_OF_BITS, (actions >> start & 2**LANES - 1) * LANES)


@kernel_helper
def match_regrets(tables: RegretTables, visit: Record) -> float:
    """Fill in a visit's strategy by regret matching, and return the sum of its positive regrets."""
    strategy, actions = visit.strategy[:], (1 << visit.action_count) - 1
    totals = broadcast(0)
    for start in range(0, visit.action_count, LANES):
        regrets = max(load(tables.regrets, visit.infoset + start), 0) * _mask(actions, start)
        store(strategy, start, regrets)
        totals += regrets
    total: float = lane_sum(totals)
    uniform = np.float32(total <= 0)
    scale = np.float32(1) / (total + uniform * np.float32(visit.action_count))
    for start in range(0, visit.action_count, LANES):
        store(strategy, start, (load(strategy, start) + _mask(actions, start) * uniform) * scale)
    return total


@kernel_helper
def sum_of_weights(tables: RegretTables, visit: Record) -> float:
    """Return all that has been added to the sums of a visit's infoset."""
    totals, actions = broadcast(0), (1 << visit.action_count) - 1
    for start in range(0, visit.action_count, LANES):
        totals += load(tables.sums, visit.infoset + start) * _mask(actions, start)
    total: float = lane_sum(totals)
    return total


@kernel_helper
def prune(tables: RegretTables, visit: Record, least_regret: float) -> None:
    """Choose the actions to try: those that the strategy plays, and any above a regret."""
    tried = u64(0)
    for start in range(0, visit.action_count, LANES):
        is_above = positive_lanes(load(tables.regrets, visit.infoset + start) - least_regret)
        tried |= (is_above | positive_lanes(load(visit.strategy[:], start))) << u64(start)
    visit.tried = i64(tried) & (1 << visit.action_count) - 1


@kernel_helper
def sampled_action(visit: Record, draw: float) -> int:
    """Return the action of a visit's strategy at a draw from [0, 1)."""
    chosen, left = 0, np.float32(draw)
    for start in range(0, visit.action_count, LANES):
        for lane in range(LANES):
            left -= visit.strategy[u64(start + lane)]
            chosen += left >= 0
    return min(chosen, i64(visit.action_count) - 1)


@kernel_helper
def add_to_average(tables: RegretTables, visit: Record, weight: float) -> None:
    """Add a visit's strategy to the sums."""
    for start in range(0, visit.action_count, LANES):
        add_to(tables.sums, visit.infoset + start, load(visit.strategy[:], start) * weight)


@kernel_helper
def update_regrets(tables: RegretTables, visit: Record, weight: float) -> float:
    """Add the regrets of the actions that a visit has tried, and return its value."""
    strategy, values = visit.strategy[:], visit.values[:]
    shares = broadcast(0)
    for start in range(0, visit.action_count, LANES):
        shares += load(strategy, start) * load(values, start)
    value: float = lane_sum(shares)
    for start in range(0, visit.action_count, LANES):
        regrets = (load(values, start) - value) * _mask(visit.tried, start)
        add_to(tables.regrets, visit.infoset + start, regrets * weight)
    return value
