"""The settings of a training of the value networks, and the stages that follow from them."""

import math
from typing import Annotated, NamedTuple

from upcard.core.errors import SettingError
from upcard.core.settings import Settings, between
from upcard.poker.value_network.network_file import (
    FLOP_END,
    RIVER_START,
    STREET_EDGES,
    TURN_END,
    TURN_START,
    StreetEdge,
)

_SHARE_OF_STATES = {RIVER_START: 1.0, TURN_END: 0.8, TURN_START: 0.5, FLOP_END: 0.7}
"""A solve of a turn costs most, so that network gets the fewest."""
_GROWTH_OF_A_ROUND = 8
_LEAST_STATES, _MOST_STATES = 16, 10**7
_STATES_PER_CORE_MINUTE = 560


class TrainingStage(NamedTuple):
    """Making the examples of some belief states, and fitting one network to them."""

    round: int
    edge: StreetEdge
    states: int


class LeafSettings(Settings):
    """The size of a training of the value networks.

    Attributes:
        states: The belief states that the network for the river learns from in the last round. The
            other networks get a fixed share of this number.
        rounds: How often all networks are trained. Each round plays with the networks of the one
            before, and is 8 times as large.
        epochs: The passes over a network's examples.

    Raises:
        SettingError: A number is out of its range.

    Example:
        >>> LeafSettings(states=1000).stages()[-1].states
        700
    """

    states: Annotated[int, between(_LEAST_STATES, _MOST_STATES)] = 24_000
    rounds: Annotated[int, between(1, 4)] = 2
    epochs: Annotated[int, between(1, 1000)] = 20

    def stages(self) -> list[TrainingStage]:
        """Return the stages in their order."""
        return [
            TrainingStage(number, edge, self._states(number, edge))
            for number in range(1, self.rounds + 1)
            for edge in STREET_EDGES
        ]

    def _states(self, round_number: int, edge: StreetEdge) -> int:
        in_round = self.states / _GROWTH_OF_A_ROUND ** (self.rounds - round_number)
        return round(_SHARE_OF_STATES[edge] * max(in_round, _LEAST_STATES))


def states_in(minutes: float, workers: int) -> int:
    """Return the `states` of a training that takes about so long, by a fixed rule."""
    if not 0 < minutes < math.inf:
        raise SettingError("minutes", f"must be greater than 0, not {minutes}.")
    states = round(_STATES_PER_CORE_MINUTE * minutes * workers)
    return min(max(states, _LEAST_STATES), _MOST_STATES)
