"""Where each action of each abstract infoset lies in one flat table.

An infoset is a public state, a seat, a card bucket and a node of the stage's tree. The regrets, the
strategy sums and a finished blueprint's weights are each one array with an entry for every action
of every infoset.

The array is a sequence of *blocks*, one for each public state and seat. A block has the axes [card
bucket, action]. Its last axis has the actions of all of that seat's nodes, one node after another.
A public state that has no blocks of its own uses those of the nearest one that has.
"""

import functools
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from upcard.poker.blueprint.action_abstraction import AbstractTree
from upcard.poker.blueprint.history_abstraction import (
    CARD_STATES,
    GROWTH_LEVELS,
    HISTORY_BUCKETS,
    LINES,
    PublicState,
)

# What each difference between two public states adds to their distance.
_CARD_STATE_COST, _SPR_COST, _LEADER_COST, _EARLIER_RAISER_COST = 20, 4, 5, 2


class InfosetLayout:
    """The public states that a blueprint has, their trees, and the places of their blocks.

    Args:
        states: The public states, in the order of the table. Every stage has at least one.
        trees: The tree of each stage and SPR bucket among them.
        bucket_counts: The number of card buckets at each stage.

    Attributes:
        action_counts: [state, seat]: the length of a block's last axis.
        starts: [state, seat]: where a block begins.
        size: The length of the table.
    """

    def __init__(
        self,
        states: Sequence[PublicState],
        trees: Mapping[tuple[int, int], AbstractTree],
        bucket_counts: Sequence[int],
    ) -> None:
        self.states, self.trees, self.bucket_counts = states, trees, bucket_counts
        self._fields = np.array(states, np.int64).reshape(-1, len(PublicState._fields))
        self._numbers = {state: number for number, state in enumerate(states)}
        counts = [self.tree_of(number).action_counts for number in range(len(states))]
        self.action_counts = np.array(counts, np.int64).reshape(-1, 2)
        sizes = self.action_counts * np.array(bucket_counts, np.int64)[self._fields[:, :1]]
        self.starts = sizes.cumsum().reshape(-1, 2) - sizes
        self.size = int(sizes.sum())

    def number_of(self, state: PublicState) -> int:
        """Return the index among `states` of a public state, or of the nearest."""
        if state not in self._numbers:
            self._numbers[state] = int(self.nearest(state.stage, state.spr_bucket)[state[2:]])
        return self._numbers[state]

    def nearest(self, stage: int, spr_bucket: int) -> NDArray[np.intp]:
        """Do as `number_of` does, for every [card state, history bucket] of a stage and an SPR."""
        candidates = np.flatnonzero(self._fields[:, 0] == stage)
        _, spr_buckets, card_states, histories = self._fields[candidates].T
        distances = (
            _SPR_COST * abs(spr_bucket - spr_buckets)
            + _CARD_STATE_COST * (np.arange(CARD_STATES)[:, None, None] != card_states)
            + _history_distances()[:, histories]
        )
        nearest: NDArray[np.intp] = candidates[distances.argmin(axis=-1)]
        return nearest

    def tree_of(self, number: int) -> AbstractTree:
        """Return the tree of one of `states`."""
        state = self.states[number]
        return self.trees[state.stage, state.spr_bucket]

    def block(self, table: NDArray[Any], number: int, seat: int) -> NDArray[Any]:
        """Return a view of one block of a table, as [card bucket, action]."""
        start, actions = self.starts[number, seat], self.action_counts[number, seat]
        buckets = self.bucket_counts[self.states[number].stage]
        return table[start : start + buckets * actions].reshape(buckets, actions)


@functools.cache
def _history_distances() -> NDArray[np.int64]:
    earlier_raisers, lines = np.divmod(np.arange(HISTORY_BUCKETS), LINES)
    leaders, levels = np.divmod(lines, GROWTH_LEVELS)
    distances: NDArray[np.int64] = (
        _EARLIER_RAISER_COST * (earlier_raisers[:, None] != earlier_raisers)
        + _LEADER_COST * (leaders[:, None] != leaders)
        + abs(levels[:, None] - levels)
    )
    return distances
