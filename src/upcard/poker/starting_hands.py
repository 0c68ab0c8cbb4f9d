"""The 169 starting hands, which are the cells of the usual 13 x 13 grid.

Aces are in the top row and the left column. Suited hands lie above the diagonal of pairs.
"""

import functools
from collections.abc import Mapping
from pathlib import Path
from types import MappingProxyType

import numpy as np
from numpy.typing import NDArray

from upcard.core.cards import RANKS
from upcard.poker.combos import all_combos

GRID_SIDE = len(RANKS)
EQUITIES_FILE = Path(__file__).parent / "data" / "starting_hands.csv"


def cell_of(high: int, low: int, suited: bool) -> int:
    """Return the cell of two ranks, counted row by row."""
    near, far = GRID_SIDE - 1 - high, GRID_SIDE - 1 - low
    return near * GRID_SIDE + far if suited else far * GRID_SIDE + near


def _cell_name(row: int, column: int) -> str:
    ranks = "".join(RANKS[::-1][place] for place in sorted((row, column)))
    return ranks if row == column else ranks + ("s" if row < column else "o")


CELL_NAMES = tuple(_cell_name(*divmod(cell, GRID_SIDE)) for cell in range(GRID_SIDE**2))

CELL_OF_COMBO: NDArray[np.intp] = np.array(
    [cell_of(b // 4, a // 4, a % 4 == b % 4) for a, b in all_combos(2).cards.tolist()]
)
CELL_SIZES = np.bincount(CELL_OF_COMBO)


@functools.cache
def starting_hand_equities() -> Mapping[str, float]:
    """Return each starting hand's exact equity against one random hand, the best first."""
    _, *rows = (line.split(",") for line in EQUITIES_FILE.read_text("ascii").splitlines())
    return MappingProxyType({name: float(equity) for name, equity in rows})
