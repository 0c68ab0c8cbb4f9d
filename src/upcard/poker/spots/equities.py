"""Each hand's equity against a range, computed with the solver's own showdowns."""

from collections.abc import Sequence

import numpy as np

from upcard.poker.rules.streets import RIVER_BOARD
from upcard.poker.solver.cfr import Numbers, Solver
from upcard.poker.solver.deals import ROOT_BOARD
from upcard.poker.solver.public_tree import FlatTree, Node, RoundEnd
from upcard.poker.solver.runouts import BoardTree
from upcard.runtime.executors import even_chunks

_BOARDS_AT_ONCE = 100  # Three-card hands on all the boards after a flop would take a gigabyte.


def showdown_margins(
    board: Sequence[int], sizes: Sequence[int], ranges: Sequence[Numbers], reach: Sequence[Numbers]
) -> list[Numbers]:
    """Return each player's counterfactual values in a game with no betting and a stake of 1.

    That is each hand's wins minus its losses over all runouts, weighted by the opponent's `reach`.
    The hands, in `reach` too, are those of `ranges` that the board does not block.
    """
    cards_to_come = RIVER_BOARD - len(board)
    root = Node(end=RoundEnd.SHOWDOWN, stake=1.0)
    if cards_to_come:
        root = Node(children=[root], end=RoundEnd.CHANCE)
    tree = FlatTree(root)
    runouts = BoardTree(board, sizes, ranges, [cards_to_come] if cards_to_come else [])
    later_boards = range(ROOT_BOARD + 1, len(runouts.boards))

    margins = [np.zeros(len(weights)) for weights in reach]
    for chunk in even_chunks(len(later_boards), _BOARDS_AT_ONCE):
        solver = Solver(tree, runouts.partial_deal(later_boards[chunk.start : chunk.stop]), reach)
        for player in (0, 1):
            [values] = solver.counterfactual_values(ROOT_BOARD, [root], player)
            margins[player] += values
    return margins
