"""Where each action of each abstract infoset lies in one flat table.

An infoset is a public state (see `history_abstraction`), a seat, a card bucket and a node of the
street's betting tree. The regrets, the strategy sums and a finished blueprint's weights are each
one array with an entry for every action of every infoset.

The array is a sequence of *blocks*, one for each stage, SPR bucket and seat. A block has the axes
[holder, history bucket, card bucket, action]. Its last axis has the actions of all of that seat's
nodes, one node after another. It has one more history bucket than its stage, which holds the
strategy of all the others pooled together.

This module defines format 1 of a blueprint's file, which stores the `Abstraction` but not the
order of the table. Any change to that order makes the stored blueprints unreadable.
"""

import itertools
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from upcard.poker.blueprint.action_abstraction import (
    BID_BANDS,
    AbstractTree,
    betting_tree,
    sealed_tree,
)
from upcard.poker.blueprint.format_1.history_abstraction import (
    BIDS,
    HISTORY_BUCKETS,
    HOLDER_COUNTS,
    PREFLOP,
    SPR_BUCKETS,
    STAGES,
    typical_spr,
)
from upcard.poker.rules.betting import BettingRound
from upcard.poker.rules.records import BID
from upcard.poker.rules.variant import BLINDS, STACK
from upcard.poker.starting_hands import CELL_NAMES

TEXTURES = 4
POOLED_HISTORY = -1
"""The index of the history bucket that stands for all the others together."""

_FINE_CHIPS = 10**9
"""The trees are built with so many chips for each real one, or for the pot, that none round."""

BLOCK = np.dtype(
    [("start", "i8"), ("actions", "i4"), ("card_buckets", "i4"), ("history_buckets", "i4")],
    align=True,
)
"""Where a block begins in the table, and the lengths of its axes."""


class Abstraction(NamedTuple):
    """The parameters of the abstract game. A blueprint's file stores them under these names.

    Attributes:
        preflop_sizes: The sizes of the first raise before the flop, and of each raise after it, as
            fractions of the pot after calling.
        sizes: The same for the bets and raises of each later street.
        clusters: The number of clusters of hands in the auction, and on the flop, turn and river.
    """

    preflop_sizes: tuple[tuple[float, ...], ...]
    sizes: tuple[tuple[float, ...], ...]
    clusters: tuple[int, ...]


def clusters_at(stage: int, clusters: tuple[int, ...]) -> int:
    """Return a stage's number of clusters. The stage before the flop has none."""
    return clusters[stage - BIDS]


class AuctionLayout:
    """The betting trees of an abstraction, and the place of each block in the table.

    Attributes:
        abstraction: The parameters from which it is built.
        blocks: A `BLOCK` record for each [stage, SPR bucket, seat].
        size: The length of the table.
    """

    def __init__(self, abstraction: Abstraction) -> None:
        self.abstraction = abstraction
        self._bids_tree = sealed_tree(BID, (1, 0), BID_BANDS)
        self._preflop_tree = _preflop_tree(abstraction)
        self._postflop_trees = [_postflop_tree(abstraction, each) for each in range(SPR_BUCKETS)]
        self.blocks = np.zeros((len(STAGES), SPR_BUCKETS, 2), BLOCK)
        self.size = 0
        for stage, spr_bucket, seat in self.block_keys():
            actions = self.tree(stage, spr_bucket).action_counts[seat]
            card_buckets = self.bucket_count(stage)
            history_buckets = HISTORY_BUCKETS[stage] + 1
            self.blocks[stage, spr_bucket, seat] = self.size, actions, card_buckets, history_buckets
            self.size += HOLDER_COUNTS[stage] * history_buckets * card_buckets * actions

    @property
    def pot_shares_shape(self) -> tuple[int, ...]:
        """The shape of `AuctionBlueprint.pot_shares`."""
        return 2, SPR_BUCKETS, clusters_at(BIDS, self.abstraction.clusters), 2, BID_BANDS

    def bucket_count(self, stage: int) -> int:
        """Return a stage's number of card buckets."""
        if stage == PREFLOP:
            return len(CELL_NAMES)
        return TEXTURES * clusters_at(stage, self.abstraction.clusters)

    def block_keys(self) -> Iterator[tuple[int, int, int]]:
        """Yield each block's stage, SPR bucket and seat, in the order of the table."""
        for stage in STAGES:
            spr_buckets = range(1 if stage == PREFLOP else SPR_BUCKETS)
            yield from itertools.product([stage], spr_buckets, (0, 1))

    def tree(self, stage: int, spr_bucket: int) -> AbstractTree:
        """Return the tree of a stage."""
        if stage == BIDS:
            return self._bids_tree
        return self._preflop_tree if stage == PREFLOP else self._postflop_trees[spr_bucket]

    def block(self, table: NDArray[Any], stage: int, spr_bucket: int, seat: int) -> NDArray[Any]:
        """Return a view of one block of a table: [holder, history bucket, card bucket, action]."""
        start, actions, card_buckets, history_buckets = self.blocks[stage, spr_bucket, seat].item()
        holders = HOLDER_COUNTS[stage]
        size = holders * history_buckets * card_buckets * actions
        return table[start : start + size].reshape(holders, history_buckets, card_buckets, actions)


def _preflop_tree(abstraction: Abstraction) -> AbstractTree:
    bets = [_FINE_CHIPS * blind for blind in BLINDS]
    start = BettingRound([_FINE_CHIPS * STACK - bet for bet in bets], bets, seat=0, min_bet=1)
    return betting_tree(start, sum(bets), abstraction.preflop_sizes, keeps_small_sizes=True)


def _postflop_tree(abstraction: Abstraction, spr_bucket: int) -> AbstractTree:
    stack = round(_FINE_CHIPS * typical_spr(spr_bucket))
    start = BettingRound([stack, stack], [0, 0], seat=1, min_bet=1)
    return betting_tree(start, _FINE_CHIPS, abstraction.sizes, keeps_small_sizes=True)
