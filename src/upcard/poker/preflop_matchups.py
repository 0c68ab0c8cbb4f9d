"""The exact all-in result of each of the 169 starting hands against each other one.

upcard ships the table, and `upcard table matchups` computes it. Each of the 134,459 boards up to
suits is swept once from the weakest hand up, as the solver's showdowns are, but with a sum for each
starting hand.
"""

import functools
import itertools
import math
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from upcard.core.cards import DECK_SIZE
from upcard.core.progress import OnProgress, Progress
from upcard.jit.kernels import i64, kernel
from upcard.poker.combos import BOARD_SIZE, all_combos
from upcard.poker.isomorphism import boards_of, canonical_boards
from upcard.poker.solver.deals import BOARD, Strengths
from upcard.poker.solver.strengths import hand_strengths
from upcard.poker.starting_hands import CELL_COUNT, CELL_OF_COMBO
from upcard.runtime.executors import Workers

_Counts = NDArray[np.int64]

_SHIPPED_FILE = Path(__file__).parent / "data" / "matchups.npz"
_BOARDS_AT_ONCE = 2000
_BOARDS_OF_A_MATCHUP = math.comb(DECK_SIZE - 4, BOARD_SIZE)


@functools.cache
def matchup_chances() -> NDArray[np.float64]:
    """Return the chance that two players are dealt each pair of starting hands."""
    masks, cells = all_combos(2).mask, np.eye(CELL_COUNT)[CELL_OF_COMBO]
    pairs = cells.T @ ((masks[:, None] & masks) == 0) @ cells
    chances: NDArray[np.float64] = pairs / pairs.sum()
    return chances


@functools.cache
def matchup_margins() -> NDArray[np.float64]:
    """Return the chance that each starting hand beats each other one, less that of a loss."""
    with np.load(_SHIPPED_FILE) as file:
        wins = file["wins"].astype(np.float64)
    deals = math.comb(DECK_SIZE, 2) * math.comb(DECK_SIZE - 2, 2) * _BOARDS_OF_A_MATCHUP
    margins: NDArray[np.float64] = (wins - wins.T) / (matchup_chances() * deals)
    return margins


def count_wins(workers: Workers, progress: OnProgress) -> _Counts:
    """Return the number of deals in which each starting hand beats each other one."""
    cards = itertools.chain.from_iterable(itertools.combinations(range(DECK_SIZE), BOARD_SIZE))
    keys, _ = canonical_boards(np.fromiter(cards, np.uint8).reshape(-1, BOARD_SIZE))
    boards = np.column_stack(np.unique(keys, return_counts=True))
    chunks = np.array_split(boards, len(boards) // _BOARDS_AT_ONCE)
    wins = np.zeros((CELL_COUNT, CELL_COUNT), np.int64)
    for done, counts in enumerate(workers.map(wins_on_boards, chunks), 1):
        wins += counts
        progress(Progress(done, len(chunks)))
    return wins


def wins_on_boards(boards: _Counts) -> _Counts:
    """Return the same over some boards. Each row has a board's key, and how often it counts."""
    records = np.zeros(len(boards), BOARD)
    records["cards"] = (np.uint64(1) << boards_of(boards[:, 0]).astype(np.uint64)).sum(axis=1)
    hands = np.array(all_combos(2).cards, np.uint8, order="C")
    strengths = hand_strengths((), records, hands)
    orders = np.argsort(strengths, axis=1, kind="stable")
    wins = np.zeros((CELL_COUNT, CELL_COUNT), np.int64)
    sums = np.empty((DECK_SIZE + 1, CELL_COUNT), np.int32)
    _sweep_boards(strengths, orders, boards[:, 1].copy(), (hands, CELL_OF_COMBO), sums, wins)
    return wins


@kernel
def _sweep_boards(
    strengths: Strengths,
    orders: NDArray[np.intp],
    counts: _Counts,
    combos: tuple[NDArray[np.uint8], NDArray[np.intp]],
    sums: NDArray[np.int32],
    wins: _Counts,
) -> None:
    """`sums` has the weaker hands so far that hold each card, and in its last row all of them."""
    hands, cells = combos
    for board, order in enumerate(orders):
        for card in range(len(sums)):
            for cell in range(CELL_COUNT):
                sums[card, cell] = 0
        counted = 0
        for hand in order:
            while strengths[board, order[counted]] < strengths[board, hand]:
                weaker = order[counted]
                count = counts[board] if strengths[board, weaker] else 0  # 0 is a blocked hand.
                for row in (i64(hands[weaker, 0]), i64(hands[weaker, 1]), i64(DECK_SIZE)):
                    sums[row, cells[weaker]] += count
                counted += 1
            own, first, second = wins[cells[hand]], sums[hands[hand, 0]], sums[hands[hand, 1]]
            for cell in range(CELL_COUNT):
                own[cell] += sums[DECK_SIZE, cell] - first[cell] - second[cell]
