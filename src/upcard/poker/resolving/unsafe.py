"""Unsafe re-solving: playing one street as a series of small depth-limited subgames.

At each decision, the bot builds a subgame that starts just before the opponent's last action, and
that contains this action at its real size. It solves the subgame from both players' ranges, and
plays the result for its own hand. The solve rests on the public state alone, so it gives the policy
of every hand at once. Each action then updates its player's range by Bayes' rule:

    weight(hand) *= strategy(hand, action) + floor

An equilibrium hardly ever makes some bets, and the few hands with which it does say little about a
real opponent. So a bet may be answered in two steps. The first subgame gives the bettor's strategy.
Its range is updated as if each hand sometimes did the opposite of that strategy, and a second
subgame then starts at the bot's own decision.

This is *unsafe* subgame solving in the terms of Brown and Sandholm (2017, "Safe and Nested Subgame
Solving for Imperfect-Information Games"). It assumes that the opponent has played by the earlier
solutions, so nothing bounds its exploitability. The floor only keeps every hand in the range.
"""

import abc
import copy
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from upcard.poker.combos import all_combos, combo_index, live_combos
from upcard.poker.range_policy import Hands, RangePolicy
from upcard.poker.resolving.hand_abstraction import StreetHands
from upcard.poker.resolving.streets import (
    OPPONENT_FLOOR,
    OWN_FLOOR,
    actions_at,
    hole_sizes,
    player_of,
    street_rules,
)
from upcard.poker.resolving.time_management import Solve
from upcard.poker.rules import Move, View
from upcard.poker.rules.streets import RIVER_BOARD
from upcard.poker.solver.betting import (
    BetSizes,
    SubgameRoot,
    betting_tree,
)
from upcard.poker.solver.cfr import Numbers, Solver
from upcard.poker.solver.deals import BOARD, ROOT_BOARD, Deal, Strengths
from upcard.poker.solver.public_tree import FlatTree, Node, RoundEnd
from upcard.poker.solver.runouts import BoardTree
from upcard.poker.solver.strengths import boost_draws, hand_strengths
from upcard.poker.value_network.evaluation import NetworkLeaves
from upcard.poker.value_network.network_file import ValueNetworks

_MIN_WEIGHT = 1e-3
"""A hand with less than this share of the likeliest hand's weight is left out of the subgames."""


def strengths_on_board(board: Sequence[int], hands: Hands, boost: bool = False) -> Strengths:
    """Return the strength of each hand on a board. With `boost`, good draws rank as made hands."""
    cards = np.array(hands, np.uint8, order="C")
    strengths: Strengths = hand_strengths(board, np.zeros(1, BOARD), cards)[0]
    if boost:
        boost_draws(board, [cards], [strengths])
    return strengths


def with_noise(strategy: Numbers, noise: float) -> Numbers:
    """Return each hand's chance of an action, if it goes against its strategy at this rate."""
    return (1 - noise) * strategy + noise * (1 - strategy)


class StreetRanges(NamedTuple):
    """Both players' ranges at the start of a street.

    Attributes:
        deal: The hands of each player, arranged for the solver.
        weights: For each player, the weight of each of those hands.
        leaves: The value network for the end of the street, if it is to be used.
    """

    deal: Deal
    weights: Sequence[Numbers]
    leaves: NetworkLeaves | None = None


class SubgameSettings(NamedTuple):
    """How the subgames are built.

    Attributes:
        sizes: The sizes of bets and raises, for both players.
        plies: Only this many of a subgame's first actions may be a bet or a raise. A later raise
            gets a subgame of its own.
        runs_out: Whether a leaf's value is taken over all runouts, as if the players were all-in.
            Otherwise it is a showdown on the present board.
        boost: Whether draws count as stronger hands at such a showdown.
        noise: The chance that a hand bets when its strategy is not to, or the reverse. Above 0, a
            bet is answered from a second subgame.
    """

    sizes: BetSizes
    plies: int
    runs_out: bool = False
    boost: bool = False
    noise: float = 0.0


class StreetResolver(abc.ABC):
    """Re-solves the betting on one street for one seat, and keeps both ranges up to date."""

    def __init__(self, view: View, ranges: StreetRanges, settings: SubgameSettings) -> None:
        self.board = view.board
        self._player = player_of(view.seat)
        self._settings = settings
        self._deal, self._leaves = ranges.deal, ranges.leaves
        self._weights = list(ranges.weights)
        self._solver: Solver | None = None
        self._node: Node | None = None
        self._moves_followed = 0

    @abc.abstractmethod
    def solver_hands(self, hands: Hands) -> NDArray[np.intp]:
        """Return, for each of some hands that the bot could hold, the solver's hand for it."""

    def copy(self) -> Self:
        """Return a resolver that can go on from here without changing this one."""
        twin = copy.copy(self)
        twin._weights = list(self._weights)  # The arrays in it are replaced, and never changed.
        return twin

    def decide(self, view: View, solve: Solve) -> RangePolicy:
        """Build the subgame, run `solve` on it, and return the policy of the solver's hands."""
        moves = self._street_moves(view)
        self._update_ranges(moves[:-1])
        solves_again = bool(self._settings.noise and view.to_call)
        solve(self._new_solver(view, self._opening(moves)), 0.5 if solves_again else 1)
        self._update_ranges(moves)
        if solves_again:
            their_bet = view.bet + view.to_call
            root = SubgameRoot(self._player, view.bet, their_bet, plies=self._settings.plies)
            solve(self._new_solver(view, root), 1)
        assert self._node
        assert self._solver
        strategy = self._solver.strategy(ROOT_BOARD, self._node)
        return RangePolicy(actions_at(self._node), strategy)

    def _new_solver(self, view: View, root: SubgameRoot) -> Solver:
        """Replace the subgame by one that starts at `root`, from the present ranges."""
        last = RoundEnd.CHANCE if self._settings.runs_out else RoundEnd.SHOWDOWN
        rules = street_rules(view, self._settings.sizes, RoundEnd.LEAF if self._leaves else last)
        leaf_values = self._leaves.for_ranges(self._weights) if self._leaves else None
        self._node = betting_tree(rules, root)
        tree = FlatTree(self._node)
        self._solver = Solver(tree, self._deal, self._weights, leaf_values=leaf_values)
        return self._solver

    def _street_moves(self, view: View) -> list[Move]:
        return [
            move
            for move in view.moves
            if move.board_size == len(self.board) and move.action.kind != "bid"
        ]

    def _opening(self, moves: Sequence[Move]) -> SubgameRoot:
        """Return the subgame's root: the opponent's last decision, or else the street's start."""
        bets = [0, 0]
        for move in moves[:-1]:
            bets[player_of(move.seat)] = move.action.amount
        player = 1 - self._player if moves else 0
        real_amount = moves[-1].action.amount if moves else 0
        return SubgameRoot(
            player, bets[player], bets[1 - player], real_amount, self._settings.plies
        )

    def _update_ranges(self, moves: Sequence[Move]) -> None:
        """Narrow the ranges by each new move that the last subgame contains."""
        for move in moves[self._moves_followed :]:
            self._node = self._follow(move)
        self._moves_followed = max(self._moves_followed, len(moves))

    def _follow(self, move: Move) -> Node | None:
        """Update the range of a move's player, and return the node that the move leads to."""
        node = self._node
        if not node or node.end or not self._solver:
            return None
        actions = actions_at(node)
        if move.action not in actions:
            return None
        index = actions.index(move.action)
        player = player_of(move.seat)
        strategy = self._solver.strategy(ROOT_BOARD, node)[index]
        noise = self._settings.noise
        if player == self._player:
            likelihood = strategy + OWN_FLOOR
        elif noise and move.action.kind == "raise":
            likelihood = with_noise(strategy, noise)
        else:
            likelihood = strategy + (OPPONENT_FLOOR + OWN_FLOOR)
        self._weights[player] = self._weights[player] * likelihood
        return node.children[index]


class ComboResolver(StreetResolver):
    """A `StreetResolver` without card abstraction: each combo of cards is a hand of its own.

    A combo that is too rare to be in the subgames plays as the one nearest to it in strength.

    Args:
        view: The bot's view at its first decision on the street.
        ranges: For each player, the weights of all combos at the start of the street.
        settings: How the subgames are built.
    """

    def __init__(self, view: View, ranges: Sequence[Numbers], settings: SubgameSettings) -> None:
        sizes = hole_sizes(view)
        weights = [
            _without_rare_hands(each, hole_size, view.board)
            for each, hole_size in zip(ranges, sizes, strict=True)
        ]
        to_come = RIVER_BOARD - len(view.board)
        runs_out = settings.runs_out and to_come > 0
        self._boards = BoardTree(view.board, sizes, weights, [to_come] if runs_out else [])
        self._boosts = settings.boost and to_come > 0 and not runs_out
        street_ranges = StreetRanges(self._boards.deal(boost=self._boosts), self._boards.weights)
        super().__init__(view, street_ranges, settings._replace(runs_out=runs_out))

    def solver_hands(self, hands: Hands) -> NDArray[np.intp]:
        """Return the index of each hand in the bot's range, or of the one that it plays as."""
        kept, combos = self._boards.combos[self._player], combo_index(hands)
        indices: NDArray[np.intp] = np.searchsorted(kept, combos).clip(max=len(kept) - 1)
        is_dropped = kept[indices] != combos
        if is_dropped.any():
            kept_hands = self._boards.holdings[self._player].cards
            indices[is_dropped] = _nearest(
                strengths_on_board(self.board, kept_hands, self._boosts),
                strengths_on_board(self.board, hands[is_dropped], self._boosts),
            )
        return indices

    def ranges_after(self, view: View) -> list[Numbers]:
        """Return both players' weights over all combos, once the street is over."""
        self._update_ranges(self._street_moves(view))
        ranges = [np.zeros(len(all_combos(size).cards)) for size in self._boards.sizes]
        for full, combos, weights in zip(ranges, self._boards.combos, self._weights, strict=True):
            full[combos] = weights
        return ranges


class NetworkResolver(StreetResolver):
    """A `StreetResolver` for the flop or the turn, whose leaves are valued by a network.

    Its arguments are those of `ComboResolver`, and the value networks.
    """

    def __init__(
        self,
        view: View,
        ranges: Sequence[Numbers],
        settings: SubgameSettings,
        networks: ValueNetworks,
    ) -> None:
        self._ranges = [each + _MIN_WEIGHT * each.mean() for each in ranges]
        self._hands = hands = StreetHands(view.board, hole_sizes(view), self._ranges)
        rules = street_rules(view, settings.sizes, RoundEnd.LEAF)
        later_streets = [*rules.streets] * (RIVER_BOARD - len(view.board))
        leaves = NetworkLeaves(networks, hands.runouts, rules.pot + 2 * rules.stack, later_streets)
        self._first_weights = [hands.weights(player, self._ranges[player]) for player in (0, 1)]
        super().__init__(view, StreetRanges(hands.deal, self._first_weights, leaves), settings)

    def solver_hands(self, hands: Hands) -> NDArray[np.intp]:
        """Return the solver's hand that each of some hands plays as."""
        return self._hands.solver_hands(self._player, hands)

    def ranges_after(self, view: View) -> list[Numbers]:
        """Return both players' weights over all combos, once the street is over."""
        self._update_ranges(self._street_moves(view))
        return [
            self._ranges[player] * self._hands.by_combo(player, last / self._first_weights[player])
            for player, last in enumerate(self._weights)
        ]


def _nearest(candidates: Strengths, strengths: Strengths) -> NDArray[np.intp]:
    """Return, for each of `strengths`, the index of the first candidate that is nearest to it."""
    distinct, first = np.unique(candidates, return_index=True)
    midpoints = (distinct[:-1] + distinct[1:]) / 2
    return first[np.searchsorted(midpoints, strengths)]


def _without_rare_hands(weights: Numbers, hole_size: int, board: Sequence[int]) -> Numbers:
    """Scale a range so that its likeliest hand weighs 1, and drop blocked and very rare hands."""
    is_live = live_combos(hole_size, board)
    live = weights * is_live
    live /= live.max() or 1
    return np.where(live >= _MIN_WEIGHT, live, 0)
