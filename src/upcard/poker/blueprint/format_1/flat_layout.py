"""An `AuctionLayout` as plain arrays, which is the form that the MCCFR kernel can read."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from upcard.poker.blueprint.flat_layout import flat_trees
from upcard.poker.blueprint.format_1.history_abstraction import FLOP, PREFLOP, SPR_BUCKETS
from upcard.poker.blueprint.format_1.layout import AuctionLayout

PREFLOP_TREE = SPR_BUCKETS
"""The index of the tree before the flop. The index of any other tree is its SPR bucket."""


class FlatAuctionLayout(NamedTuple):
    """The blocks and the betting trees of a layout.

    Attributes:
        blocks: The layout's own records, for each [stage, SPR bucket, seat].
        nodes: The nodes of all trees, one tree after another. A child is an index into this array.
        roots: The index of each tree's first node.
    """

    blocks: NDArray[Any]
    nodes: NDArray[Any]
    roots: NDArray[np.int32]

    @classmethod
    def from_layout(cls, layout: AuctionLayout) -> "FlatAuctionLayout":
        """Flatten every street's betting tree into arrays that a kernel can index."""
        trees = [layout.tree(FLOP, spr_bucket) for spr_bucket in range(SPR_BUCKETS)]
        trees.append(layout.tree(PREFLOP, 0))
        return cls(layout.blocks, *flat_trees(trees))
