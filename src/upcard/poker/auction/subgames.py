"""One hand after the flop as a series of small solves, with both ranges carried between them."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from upcard.poker.combos import all_combos, combo_number, mask_of, pairs_of_triples
from upcard.poker.rules import Action, Move, View
from upcard.poker.solver.betting import Betting, Choices, Opening, Size, betting_tree, total_of
from upcard.poker.solver.engine import Numbers, Solver
from upcard.poker.solver.runouts import Runouts
from upcard.poker.solver.tree import End, Node, Tree

# An opponent may do anything, so no action takes a hand out of its range altogether.
DOUBT = 0.03
_LEAST_WEIGHT = 1e-3
"""Of the likeliest hand's. Rarer hands are left out of a street's solves."""
_PLIES = 2
"""So that a tree's ends fit one vector. A later raise gets a solve of its own."""


class Style(NamedTuple):
    """How subgames are built."""

    bet: float
    """As a share of the pot, for raises too."""
    runs_out: bool
    boost: bool


def with_third_card(weights: Numbers) -> Numbers:
    """Return a range of two-card hands once each has got any third card."""
    triples: Numbers = weights[pairs_of_triples()].sum(axis=0)
    return triples


class Street:
    """One street's betting, from one seat. Player 0 is seat 1, which acts first."""

    def __init__(self, view: View, size: int, ranges: Sequence[Numbers], style: Style) -> None:
        """It is the street of `size` board cards, and `ranges` are as it began."""
        self.size, self._player, self._style = size, 1 - view.seat, style
        board, own = view.board[:size], int(combo_number(view.hole))
        sizes = [len(view.hole), view.their_cards][:: 1 if view.seat else -1]
        kept = []
        for player, weights in enumerate(ranges):
            alive = weights * (all_combos(sizes[player]).mask & mask_of(board) == 0)
            alive /= alive.max() or 1
            kept.append(alive * (alive >= _LEAST_WEIGHT))
        kept[self._player][own] = max(kept[self._player][own], _LEAST_WEIGHT)

        runs_out = style.runs_out and size < 5
        self._runouts = Runouts(board, sizes, kept, [5 - size] if runs_out else [])
        self._deal = self._runouts.deal(boost=style.boost and size < 5 and not runs_out)
        self._hand = int(np.searchsorted(self._runouts.combos[self._player], own))
        self._weights = list(self._runouts.weights)
        self._last = End.DEAL if runs_out else End.SHOWDOWN
        self._solver: Solver | None = None
        self._node: Node | None = None
        self._followed = 0

    def decide(self, view: View, work: Callable[[Solver], None]) -> dict[Node, float]:
        """Solve from the other's last move, whatever its size, and return this hand's choices."""
        moves = self._moves(view)
        self._follow(moves[:-1])
        bets = [0, 0]
        for move in moves[:-1]:
            bets[1 - move.seat] = move.action.amount
        player, taken = (1 - self._player, moves[-1].action.amount) if moves else (0, 0)
        opening = Opening(player, bets[player], bets[1 - player], taken, _PLIES)

        self._node = root = betting_tree(self._betting(view), opening)
        self._solver = Solver(Tree(root), self._deal, list(self._weights))
        work(self._solver)
        self._follow(moves)
        assert self._node
        frequencies = self._solver.strategy(0, self._node)[:, self._hand].tolist()
        return dict(zip(self._node.children, frequencies, strict=True))

    def ranges_after(self, view: View) -> list[Numbers]:
        """Return both ranges over all combos, once the street is over."""
        self._follow(self._moves(view))
        ranges = [np.zeros(len(all_combos(size).cards)) for size in self._runouts.sizes]
        for weights, combos, kept in zip(ranges, self._runouts.combos, self._weights, strict=True):
            weights[combos] = kept
        return ranges

    def _moves(self, view: View) -> list[Move]:
        return [m for m in view.moves if m.board_size == self.size and m.action.kind != "bid"]

    def _betting(self, view: View) -> Betting:
        theirs = view.bet + view.to_call
        stack = min(view.stack + view.bet, view.their_stack + theirs)
        sizes = (Size("pot", self._style.bet),)
        choices = Choices(sizes, sizes)
        pot, streets = view.pot - view.bet - theirs, [(choices, choices)]
        return Betting(pot, stack, streets, chip=1, last=self._last, least_bet=view.blinds[1])

    def _follow(self, moves: Sequence[Move]) -> None:
        """Narrow the ranges by the moves that the last solve knows. Any other tells nothing."""
        for move in moves[self._followed :]:
            node, player = self._node, 1 - move.seat
            children = node.children if node and not node.end else []
            found = [n for n, child in enumerate(children) if action_of(child) == move.action]
            if not (found and node and self._solver):
                self._node = None
                continue
            taken = self._solver.strategy(0, node)[found[0]]
            doubt = DOUBT * (player != self._player) + _LEAST_WEIGHT
            self._weights[player] = self._weights[player] * (taken + doubt)
            self._node = children[found[0]]
        self._followed = max(self._followed, len(moves))


def action_of(node: Node) -> Action:
    """Return the action that leads to a node."""
    kind = {"f": "fold", "x": "check", "c": "call"}.get(node.action, "raise")
    return Action(kind, int(total_of(node)))
