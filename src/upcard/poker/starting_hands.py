"""The 169 starting hands, such as AA, AKs and AKo, which are the cells of the usual 13 x 13 grid.

Aces are in the top row and the left column. Pairs lie on the diagonal, suited hands above it and
offsuit hands below it. The cells are numbered row by row.
"""

import functools
from collections.abc import Mapping
from pathlib import Path
from types import MappingProxyType

import numpy as np
from numpy.typing import NDArray

from upcard.core.cards import RANKS
from upcard.poker.combos import all_combos
from upcard.poker.evaluator.tables import ACE, SUIT_COUNT

GRID_SIDE = len(RANKS)
CELL_COUNT = GRID_SIDE**2
EQUITIES_FILE = Path(__file__).parent / "data" / "starting_hands.csv"


def cell_of(high: int, low: int, suited: bool) -> int:
    """Return the cell of a starting hand, given its higher and its lower rank."""
    if suited:
        return (ACE - high) * GRID_SIDE + (ACE - low)
    return (ACE - low) * GRID_SIDE + (ACE - high)


def _cell_name(cell: int) -> str:
    row, column = divmod(cell, GRID_SIDE)
    ranks = RANKS[ACE - min(row, column)] + RANKS[ACE - max(row, column)]
    if row == column:
        return ranks
    return f"{ranks}s" if row < column else f"{ranks}o"


def _cell_of_cards(low_card: int, high_card: int) -> int:
    low_rank, low_suit = divmod(low_card, SUIT_COUNT)
    high_rank, high_suit = divmod(high_card, SUIT_COUNT)
    return cell_of(high_rank, low_rank, suited=low_suit == high_suit)


CELL_NAMES = tuple(map(_cell_name, range(CELL_COUNT)))

CELL_OF_COMBO: NDArray[np.intp] = np.array(
    [_cell_of_cards(*cards) for cards in all_combos(2).cards.tolist()]
)
"""The cell of each of the 1,326 two-card combos."""

CELL_SIZES = np.bincount(CELL_OF_COMBO)
"""The number of combos in each cell: 6 for a pair, 4 if suited and 12 if offsuit."""


@functools.cache
def starting_hand_equities() -> Mapping[str, float]:
    """Give the exact all-in equity of each starting hand against one random hand.

    Returns:
        A read-only mapping from the 169 names, such as "AKs", to equities from 0 to 1. The best
        hand comes first. A range such as "15%" takes its hands in this order.

    Example:
        >>> equities = starting_hand_equities()
        >>> list(equities)[:3], round(equities["AA"], 4)
        (['AA', 'KK', 'QQ'], 0.852)
    """
    _header, *rows = (line.split(",") for line in EQUITIES_FILE.read_text("ascii").splitlines())
    return MappingProxyType({name: float(equity) for name, equity in rows})


@functools.cache
def cell_equities() -> NDArray[np.float64]:
    """Return `starting_hand_equities` as an array, in the order of the cells."""
    return np.array([starting_hand_equities()[name] for name in CELL_NAMES])
