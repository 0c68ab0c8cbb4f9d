"""An `InfosetLayout` as plain arrays, which is the form that the MCCFR kernel can read."""

import functools
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from upcard.poker.blueprint.action_abstraction import MAX_ACTIONS, STAGE_OVER, AbstractTree
from upcard.poker.blueprint.history_abstraction import CARD_STATES, HISTORY_BUCKETS, SPR_BUCKETS
from upcard.poker.blueprint.layout import InfosetLayout

_NODE = np.dtype(
    [
        ("offset", "i4"),
        ("action_count", "i4"),
        ("kind", "i1", MAX_ACTIONS),
        ("child", "i4", MAX_ACTIONS),
        ("pot_fraction", "f4", MAX_ACTIONS),
    ]
)
_BLOCKS = np.dtype([("starts", "i8", 2), ("action_counts", "i4", 2), ("root", "i8")], align=True)


class FlatLayout(NamedTuple):
    """The blocks and the trees of a layout.

    Attributes:
        numbers: [stage, SPR bucket, card state, history bucket]: an index into `blocks`.
        blocks: For each public state of the layout, both seats' blocks and its tree's first node.
        nodes: The nodes of all trees.
    """

    numbers: NDArray[np.int32]
    blocks: NDArray[Any]
    nodes: NDArray[Any]

    @classmethod
    @functools.lru_cache(maxsize=4)
    def from_layout(cls, layout: InfosetLayout) -> "FlatLayout":
        """Flatten a layout. Do not change the result."""
        nodes, roots = flat_trees(list(layout.trees.values()))
        root_of = dict(zip(layout.trees, roots, strict=False))
        blocks = np.zeros(len(layout.states), _BLOCKS)
        blocks["starts"], blocks["action_counts"] = layout.starts, layout.action_counts
        blocks["root"] = [root_of[state.stage, state.spr_bucket] for state in layout.states]
        return cls(_nearest_states(layout), blocks, nodes)


def flat_trees(trees: Sequence[AbstractTree]) -> tuple[NDArray[Any], NDArray[np.int32]]:
    """Return the nodes of some trees as one array, and the index of each tree's first node.

    A child is then an index into that array, or `STAGE_OVER`.
    """
    roots = np.cumsum([0, *(len(tree.nodes) for tree in trees)], dtype=np.int32)
    records = np.zeros(roots[-1], _NODE)
    for root, tree in zip(roots[:-1], trees, strict=True):
        for index, node in enumerate(tree.nodes, root):
            record, count = records[index], len(node.actions)
            kinds, fractions, children = zip(*node.actions, strict=True)
            record["offset"], record["action_count"] = node.offset, count
            record["kind"][:count], record["pot_fraction"][:count] = kinds, fractions
            record["child"][:count] = [
                child if child == STAGE_OVER else root + child for child in children
            ]
    return records, roots


def _nearest_states(layout: InfosetLayout) -> NDArray[np.int32]:
    """Return `FlatLayout.numbers`. Beyond the deepest SPR bucket, the nearest stays the same."""
    shape = len(layout.bucket_counts), SPR_BUCKETS, CARD_STATES, HISTORY_BUCKETS
    numbers = np.zeros(shape, np.int32)
    deepest = max(state.spr_bucket for state in layout.states)
    for stage, spr_bucket in np.ndindex(len(numbers), deepest + 1):
        numbers[stage, spr_bucket:] = layout.nearest(stage, spr_bucket)
    return numbers
