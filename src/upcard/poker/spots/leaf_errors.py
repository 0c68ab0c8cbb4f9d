"""How far a solve of one street was found to be from a solve of the whole hand.

The figures are those of `python -m benchmarks leaf-study`, which `docs/value-network.md` explains.
"""

from typing import NamedTuple

from upcard.poker.rules.streets import FLOP_BOARD, TURN_BOARD
from upcard.poker.spots.spot import Spot


class LeafError(NamedTuple):
    """The errors of one kind of leaf on test spots, in % of the pot.

    Attributes:
        loss: What a player lost by playing the first street of the estimate, on average.
        worst_loss: The same in the worst spot.
        ev_error: The mean error in a player's EV.
    """

    loss: float
    worst_loss: float
    ev_error: float


_BY_LAST_BOARD = {FLOP_BOARD: LeafError(0.6, 1.3, 0.4), TURN_BOARD: LeafError(0.5, 0.7, 0.3)}


def measured_error(spot: Spot) -> LeafError | None:
    """Return the errors of the shipped network that values a spot's leaves, if one does."""
    if spot.leaf != "network" or spot.networks:
        return None
    return _BY_LAST_BOARD.get(len(spot.board_cards) + spot.streets - 1)
