"""The abstract game that a blueprint is a strategy for, and its form as named arrays.

A checkpoint and a blueprint's file both hold these arrays. `docs/formats.md` describes them.
"""

import dataclasses
import json
import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from upcard.jit.simd_floats import aligned_zeros
from upcard.poker.blueprint.action_abstraction import (
    MAX_ACTIONS,
    ROOT,
    STAGE_OVER,
    AbstractAction,
    AbstractTree,
)
from upcard.poker.blueprint.card_abstraction import CardAbstraction
from upcard.poker.blueprint.card_inputs import INPUT_COUNT
from upcard.poker.blueprint.feature_network import (
    FEATURES,
    HIDDEN_UNITS,
    OUTPUT_WEIGHTS_SHAPE,
    FeatureNetwork,
)
from upcard.poker.blueprint.history_abstraction import HISTORY_BUCKETS, PublicState
from upcard.poker.blueprint.layout import InfosetLayout
from upcard.poker.blueprint.stages import first_steps
from upcard.poker.rules import Variant
from upcard.poker.rules.hand_rules import is_built_in
from upcard.poker.rules.payoffs import Bounty
from upcard.poker.rules.phases import Phase, Repeat
from upcard.poker.rules.records import BETS, BID, BIDS, CALL, CARDS, DISCARD, FOLD
from upcard.poker.rules.tables import table_of

_STAKES = "stack", "blinds", "ante"
_FIRST_KINDS = {BETS: (FOLD, CALL), BIDS: (BID,), CARDS: (DISCARD,)}
"""What the first action of a tree may be, by what its step asks."""


class AbstractGame(NamedTuple):
    """A variant with its abstraction.

    Attributes:
        variant: What `variant_notes` says of the game.
        cards: The card abstraction.
        layout: The public states, their trees, and the place of each infoset in a table.
    """

    variant: dict[str, Any]
    cards: CardAbstraction
    layout: InfosetLayout

    def fits(self, game: Variant) -> bool:
        """Return whether a game has these rules. Its stakes may differ."""
        theirs = variant_notes(game)
        names = (self.variant.keys() | theirs.keys()).difference(_STAKES)
        has_same_rules = all(self.variant.get(name) == theirs.get(name) for name in names)
        # A user's phase may have been rewritten under the same name.
        steps = first_steps(game.rules)
        return (
            has_same_rules
            and len(steps) == len(self.layout.bucket_counts)
            and all(
                tree.nodes[ROOT].actions[0].kind in _FIRST_KINDS[steps[stage]["asks"]]
                for (stage, _), tree in self.layout.trees.items()
            )
        )

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        """Return the arrays from which `from_arrays` makes it again."""
        cards, layout = self.cards, self.layout
        stages = len(layout.bucket_counts)
        description = {
            "variant": self.variant,
            "sees_suits": cards.sees_suits,
            "bucket_counts": layout.bucket_counts,
            "states": layout.states,
            "trees": [
                [*key, [[node.seat, node.actions] for node in tree.nodes]]
                for key, tree in layout.trees.items()
            ],
        }
        input_weights, output_weights = cards.network
        rows = input_weights.reshape(-1, HIDDEN_UNITS)
        used_inputs = np.flatnonzero(rows.any(axis=1))
        return {
            "abstraction": np.frombuffer(json.dumps(description).encode(), np.uint8),
            "inputs": used_inputs,
            "input_weights": rows[used_inputs].astype(np.float16),
            "output_weights": output_weights.reshape(stages, *OUTPUT_WEIGHTS_SHAPE),
            "centroids": np.concatenate([cards.centroids_of(stage) for stage in range(stages)]),
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> "AbstractGame":
        """Read stored arrays, and check all that a kernel will rely on.

        Raises:
            LookupError, TypeError, ValueError: They do not fit together.
        """
        description = json.loads(arrays["abstraction"].tobytes())
        counts = [int(count) for count in description["bucket_counts"]]
        output_shape = len(counts), *OUTPUT_WEIGHTS_SHAPE
        output_weights = _checked_floats(arrays["output_weights"], output_shape)
        rows = np.zeros((len(counts) * INPUT_COUNT, HIDDEN_UNITS), np.float32)
        rows[arrays["inputs"]] = arrays["input_weights"]
        network = FeatureNetwork(_checked_floats(rows, rows.shape), output_weights)
        centroids = _checked_floats(arrays["centroids"], (sum(counts), FEATURES))
        by_stage = np.split(centroids.reshape(-1, FEATURES), np.cumsum(counts)[:-1])
        cards = CardAbstraction.from_centroids(network, by_stage, bool(description["sees_suits"]))
        trees = {(stage, spr): _read_tree(nodes) for stage, spr, nodes in description["trees"]}
        states = [PublicState(*map(int, fields)) for fields in description["states"]]
        histories = [state.history_bucket for state in states]
        if {state.stage for state in states} != set(range(len(counts))):
            raise ValueError
        if min(counts) < 1 or not 0 <= min(histories) <= max(histories) < HISTORY_BUCKETS:
            raise ValueError
        return cls(dict(description["variant"]), cards, InfosetLayout(states, trees, counts))


def variant_notes(game: Variant) -> dict[str, Any]:
    """Describe a game as a variant's file does. A user's phase or payoff is given by its `repr`."""
    rules = game.rules
    notes: dict[str, Any] = dict(zip(_STAKES, game.stakes, strict=True))
    notes |= {
        "deck": dataclasses.asdict(rules.deck),
        "phases": list(map(_phase_notes, rules.phases)),
    }
    if not is_built_in(rules.payoff):
        notes["payoff"] = repr(rules.payoff)
    elif isinstance(rules.payoff, Bounty):
        notes["bounty"] = dataclasses.asdict(rules.payoff)
    plain: dict[str, Any] = json.loads(json.dumps(notes))
    return plain


def _phase_notes(phase: Phase) -> Any:
    if not is_built_in(phase):
        return repr(phase)
    if isinstance(phase, Repeat):
        return table_of(phase) | {"repeat": list(map(_phase_notes, phase.phases))}
    return table_of(phase)


def _checked_floats(array: NDArray[Any], shape: tuple[int, ...]) -> NDArray[np.float32]:
    if array.shape != shape or not np.isfinite(array).all():
        raise ValueError
    floats = aligned_zeros(math.prod(shape))
    floats[:] = array.ravel()
    return floats


def _read_tree(nodes: list[Any]) -> AbstractTree:
    tree = AbstractTree()
    for index, (seat, stored) in enumerate(nodes):
        actions = [
            AbstractAction(int(kind), float(size), int(child)) for kind, size, child in stored
        ]
        children = {action.child for action in actions} - {STAGE_OVER}
        is_in_order = all(index < child < len(nodes) for child in children)
        if seat not in (0, 1) or not 0 < len(actions) <= MAX_ACTIONS or not is_in_order:
            raise ValueError
        tree.add_node(seat, len(actions)).extend(actions)
    return tree
