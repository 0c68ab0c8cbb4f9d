"""A finished blueprint strategy of format 1."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from upcard.core.errors import InputError
from upcard.jit.simd_floats import FloatArray
from upcard.poker.blueprint.action_abstraction import MAX_ACTIONS, AbstractNode, AbstractTree
from upcard.poker.blueprint.format_1.card_abstraction import CLUSTERINGS, FEATURES
from upcard.poker.blueprint.format_1.layout import (
    POOLED_HISTORY,
    Abstraction,
    AuctionLayout,
    clusters_at,
)
from upcard.poker.blueprint.history_abstraction import PublicState
from upcard.poker.blueprint.writing import write_blueprint_file

RUN_KIND = "auction-train"
"""The kind of run that writes a blueprint."""

_MAX_SIZES = MAX_ACTIONS - 3
"""Besides its sizes of raise, a node may have a fold, a call and an all-in."""


@dataclass(frozen=True, eq=False)
class AuctionBlueprint:
    """All that a bot needs to play a trained strategy. It is hashed by identity, for caches.

    Attributes:
        layout: The abstraction, and the place of each infoset in `weights`.
        centroids: The card abstraction's centroids, by `Clustering.array_name`.
        weights: A small whole number for each action, in proportion to its probability. An infoset
            whose weights are all 0 is played by the pooled history bucket.
        pot_shares: [seat, SPR bucket, cluster, won the card, price band]. It is the share of the
            pot after the auction that a hand goes on to win, or NaN if that case was too rare.
        command: The command line that trains this blueprint again.
    """

    layout: AuctionLayout
    centroids: Mapping[str, FloatArray]
    weights: NDArray[np.uint8]
    pot_shares: NDArray[np.float32]
    command: str

    def tree(self, state: PublicState) -> AbstractTree:
        """Return the tree of a stage."""
        return self.layout.tree(state.stage, state.spr_bucket)

    def bucket_count(self, stage: int) -> int:
        """Return a stage's number of card buckets."""
        return self.layout.bucket_count(stage)

    def strategy(self, state: PublicState, node: AbstractNode) -> NDArray[np.float64]:
        """Return the probabilities of a node's actions, as [action, card bucket]."""
        block = self.layout.block(self.weights, state.stage, state.spr_bucket, node.seat)
        actions = slice(node.offset, node.offset + len(node.actions))
        own = block[state.card_state, state.history_bucket, :, actions].T
        pooled = block[state.card_state, POOLED_HISTORY, :, actions].T
        weights = np.where(own.any(axis=0), own, pooled)
        probabilities: NDArray[np.float64] = weights / weights.sum(axis=0).clip(min=1)
        return probabilities

    def write(self, path: Path) -> None:
        """Write its file."""
        notes = {"format": 1, "command": self.command, **self.layout.abstraction._asdict()}
        arrays = {"weights": self.weights, "shares": self.pot_shares, **self.centroids}
        write_blueprint_file(path, notes, arrays)

    @classmethod
    def from_arrays(
        cls, arrays: Mapping[str, NDArray[Any]], notes: Mapping[str, Any], path: Path
    ) -> "AuctionBlueprint":
        """Read the contents of the file at `path`, and check them."""
        abstraction = Abstraction(*(notes[name] for name in Abstraction._fields))
        _require_few_sizes(path, abstraction)
        return _checked_blueprint(abstraction, notes["command"], arrays)


def _require_few_sizes(path: Path, abstraction: Abstraction) -> None:
    """Check this before the trees are built, since they grow very fast with the sizes."""
    most = max(map(len, [*abstraction.preflop_sizes, *abstraction.sizes]), default=0)
    if most > _MAX_SIZES:
        raise InputError(
            f"{path} has {most} sizes of raise at one node. A node has at most {MAX_ACTIONS} "
            f"actions, which leaves room for {_MAX_SIZES} sizes. Train it again with fewer."
        )


def _checked_blueprint(
    abstraction: Abstraction, command: str, arrays: Mapping[str, NDArray[Any]]
) -> AuctionBlueprint:
    """Build a blueprint from a file's contents, checking each array, since kernels do not."""

    def array(name: str, dtype: type, shape: tuple[int, ...]) -> NDArray[Any]:
        if arrays[name].dtype != dtype or arrays[name].shape != shape:
            raise ValueError
        return np.ascontiguousarray(arrays[name])

    layout = AuctionLayout(abstraction)
    centroids = {}
    for clustering in CLUSTERINGS:
        shape = FEATURES, clusters_at(clustering.stage, layout.abstraction.clusters)
        centroids[clustering.array_name] = array(clustering.array_name, np.float32, shape)
    weights = array("weights", np.uint8, (layout.size,))
    pot_shares = array("shares", np.float32, layout.pot_shares_shape)
    return AuctionBlueprint(layout, centroids, weights, pot_shares, command)
