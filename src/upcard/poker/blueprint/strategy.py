"""A finished blueprint strategy for any variant."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from upcard.poker.blueprint.abstract_game import AbstractGame
from upcard.poker.blueprint.action_abstraction import AbstractNode, AbstractTree
from upcard.poker.blueprint.history_abstraction import PublicState
from upcard.poker.blueprint.writing import write_blueprint_file

FORMAT = 2
RUN_KIND = "blueprint-train"
"""The kind of run that writes a blueprint."""


@dataclass(frozen=True, eq=False)
class Blueprint:
    """All that a bot needs to play a trained strategy. It is hashed by identity, for caches.

    Attributes:
        game: The variant and its abstraction.
        weights: A small whole number for each action, in proportion to its probability. They are
            all 0 at an infoset that the training has learnt nothing about.
        command: The command line that trains this blueprint again.
    """

    game: AbstractGame
    weights: NDArray[np.uint8]
    command: str

    def tree(self, state: PublicState) -> AbstractTree:
        """Return the tree of a stage."""
        return self.game.layout.tree_of(self.game.layout.number_of(state))

    def bucket_count(self, stage: int) -> int:
        """Return a stage's number of card buckets."""
        return self.game.layout.bucket_counts[stage]

    def strategy(self, state: PublicState, node: AbstractNode) -> NDArray[np.float64]:
        """Return the probabilities of a node's actions, as [action, card bucket]."""
        layout = self.game.layout
        block = layout.block(self.weights, layout.number_of(state), node.seat)
        weights = block[:, node.offset : node.offset + len(node.actions)].T
        probabilities: NDArray[np.float64] = weights / weights.sum(axis=0).clip(min=1)
        return probabilities

    def write(self, path: Path) -> None:
        """Write its file."""
        notes = {"format": FORMAT, "command": self.command}
        write_blueprint_file(path, notes, self.game.to_arrays() | {"weights": self.weights})

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]], command: str) -> "Blueprint":
        """Read the arrays of a file. It raises what `AbstractGame.from_arrays` does."""
        game, weights = AbstractGame.from_arrays(arrays), arrays["weights"]
        if weights.dtype != np.uint8 or weights.shape != (game.layout.size,):
            raise ValueError
        return cls(game, weights, command)
