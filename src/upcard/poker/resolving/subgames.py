"""Safe, nested re-solving within one street.

A street is solved once at its start, up to the value network at its end. While both players take
actions of that tree, play just follows it. An action that is not in the tree, or that the solution
hardly ever takes, gets a *nested* subgame that begins right after it, at its real size (Brown and
Sandholm 2017, "Safe and Nested Subgame Solving for Imperfect-Information Games"). All the subgames
of a street share its hands and the network's tables.

| A subgame that begins | Promises each of the opponent's hands |
|---|---|
| After the opponent's action | Its best-response value in the tree before |
| At the start of the turn or the river | The network's value, which the street before relied on |
| At the start of the flop, or after the bot's own action | Nothing, so these are unsafe |
"""

import dataclasses
import functools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from upcard.poker.range_policy import Hands, RangePolicy
from upcard.poker.resolving.gadget import Gadget, GadgetSolver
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
from upcard.poker.rules import Action, View
from upcard.poker.rules.streets import FLOP_BOARD, RIVER_BOARD, TURN_BOARD
from upcard.poker.solver.betting import BetSize, BetSizes, SubgameRoot, betting_tree
from upcard.poker.solver.card_removal import CardRemoval
from upcard.poker.solver.cfr import Numbers, Solver
from upcard.poker.solver.deals import ROOT_BOARD
from upcard.poker.solver.public_tree import FlatTree, Node, RoundEnd
from upcard.poker.value_network.evaluation import NetworkLeaves
from upcard.poker.value_network.later_betting import LaterBetting
from upcard.poker.value_network.network_file import ValueNetworks

Ranges = Sequence[Numbers]
"""For each of the solver's players, a weight for every combo."""

_BETS = {FLOP_BOARD: (0.33, 0.8), TURN_BOARD: (0.45, 1.1), RIVER_BOARD: (0.3, 0.6, 1.0, 2.0)}
_RAISE = 0.8
"""This and `_BETS` are fractions of the pot."""
_MAX_RAISES = 2
_MOST_POTS_FOR_ALL_IN = 5
"""Before the river, a deeper stack does not get the all-in as a size of its own."""

_FREE_SHARE_AT_A_START = 0.1
"""At a street's start, the weight of the hands that may enter, beside that of the estimate."""
_FORCED_SHARE_AFTER_AN_ACTION = 0.5
"""After an action the whole range may enter, and this share of the estimate must. So the estimate
counts for little after an action that the solution seldom takes, where it is only a guess."""
_RARE_FOR_OPPONENT, _RARE_FOR_BOT = 0.05, 0.001
"""An action that less of a range takes is answered from a nested subgame."""


def likelihoods_of(action: Action, policy: RangePolicy) -> Numbers:
    """Return each hand's chance of an action. A bid or a new size has a part of those near it."""
    if action in policy.actions and action.kind != "bid":
        exact: Numbers = policy.probabilities[policy.actions.index(action)]
        return exact
    distances = np.array(
        [
            abs(math.log((each.amount + 1) / (action.amount + 1)))
            if each.kind == action.kind
            else math.inf
            for each in policy.actions
        ]
    )
    near: Numbers = np.exp(-2 * distances) @ policy.probabilities
    return near


def updated_range(weights: Numbers, likelihoods: Numbers, *, is_own: bool) -> Numbers:
    """Return a range after an action, by Bayes' rule, with a small share of the hands as they were.

    That share is the same however rare the action is. A floor that was added to each likelihood
    would fill the range of a four-bet with weak hands.
    """
    floor = OWN_FLOOR if is_own else OPPONENT_FLOOR
    frequency = max(float(likelihoods @ _normalised(weights)), floor)
    return weights * (likelihoods + floor * frequency)


class StreetModel:
    """What all the subgames of one street share.

    Args:
        view: Either seat's view at the street's first decision.
        player: The solver's number for the bot.
        ranges: Both ranges there.
        networks: The value networks.
    """

    def __init__(self, view: View, player: int, ranges: Ranges, networks: ValueNetworks) -> None:
        self.player, self.opponent = player, 1 - player
        self._board_size, self._networks = len(view.board), networks
        self.hands = StreetHands(view.board, hole_sizes(view), ranges)
        is_river = self._board_size == RIVER_BOARD
        is_shallow = min(view.stack, view.their_stack) <= _MOST_POTS_FOR_ALL_IN * view.pot
        sizes = [
            _sizes(size, has_all_in=is_shallow or size == RIVER_BOARD)
            for size in range(self._board_size, RIVER_BOARD + 1)
        ]
        self._streets = list(zip(sizes, sizes, strict=True))
        rules = street_rules(view, sizes[0], RoundEnd.SHOWDOWN if is_river else RoundEnd.LEAF)
        self.rules = dataclasses.replace(rules, max_raises=_MAX_RAISES)
        all_chips = rules.pot + 2 * rules.stack
        self._leaves = NetworkLeaves(networks, self.hands.runouts, all_chips, self._streets[1:])

    def first_subgame(self, ranges: Ranges, solve: Solve) -> "Subgame":
        """Solve the whole street."""
        ranges = [
            _normalised(each * self.hands.is_live[player]) for player, each in enumerate(ranges)
        ]
        if self._board_size == FLOP_BOARD:
            return self.solved(SubgameRoot(), ranges, None, solve)
        first, second = (self.hands.weights(player, ranges[player])[None] for player in (0, 1))
        betting = LaterBetting(self.rules.pot, self.rules.stack, self._streets)
        evs, _ = self._leaves.evaluator.values(
            self._networks.at(self._board_size, is_start=True),
            self._leaves.tables(ROOT_BOARD),
            (first, second),
            betting.inputs(self.hands.runouts.sizes)[None],
        )
        any_hand = _FREE_SHARE_AT_A_START * _normalised(
            self.hands.is_live[self.opponent].astype(float)
        )
        promise = Promise(any_hand, (evs[self.opponent][0] - 0.5) * self.rules.pot)
        return self.solved(SubgameRoot(), ranges, promise, solve)

    def solved(
        self, start: SubgameRoot, ranges: Ranges, promise: "Promise | None", solve: Solve
    ) -> "Subgame":
        """Solve the subgame from some point of the street on."""
        root = betting_tree(self.rules, start)
        tree, deal, opponent = FlatTree(root), self.hands.deal, self.opponent
        weights = [self.hands.weights(player, ranges[player]) for player in (0, 1)]
        leaf_values = self._leaves.for_ranges(weights) if self._board_size < RIVER_BOARD else None
        if promise is None:
            solver = Solver(tree, deal, weights, leaf_values=leaf_values)
            solve(solver, 1)
            return Subgame(self, solver, root, ranges, weights)

        opposing_reach = self.card_removal[opponent].unblocked_reach(weights[self.player])
        free_weights = self.hands.weights(opponent, promise.free_range)
        gadget = Gadget(opponent, free_weights, promise.payoffs * opposing_reach)
        safe_solver = GadgetSolver(tree, deal, weights, gadget, leaf_values=leaf_values)
        solve(safe_solver, 1)
        entered = promise.free_range * self.hands.by_combo(opponent, safe_solver.entry_chances)
        ranges = _with_range(ranges, opponent, ranges[opponent] + entered)
        weights = _with_range(
            weights, opponent, weights[opponent] + free_weights * safe_solver.entry_chances
        )
        return Subgame(self, safe_solver, root, ranges, weights)

    @functools.cached_property
    def card_removal(self) -> list[CardRemoval]:
        """For each player, which of the other's hands its own hands block."""
        cards = [hands.cards for hands in self.hands.runouts.holdings]
        return [CardRemoval(cards[player], cards[1 - player]) for player in (0, 1)]


class Promise(NamedTuple):
    """The opponent's combos that may enter, and what each of the solver's hands gets if not."""

    free_range: Numbers
    payoffs: Numbers


class Subgame(NamedTuple):
    """A decision in a solved subgame. Nothing changes it, so any number of lines can go on from it.

    Attributes:
        street: Its street.
        solver: The solver, which is finished.
        node: The decision.
        ranges: Both ranges there, over all combos.
        reach: The same for the solver's hands, exactly as the solver has them.
    """

    street: StreetModel
    solver: Solver
    node: Node
    ranges: Ranges
    reach: Ranges

    def policy(self, hands: Hands) -> RangePolicy:
        """Return the policy of some hands of the player to act."""
        return self._policy().select(self.street.hands.solver_hands(self.node.player, hands))

    def action_evs(self, view: View) -> dict[Action, float]:
        """Return the EV of each action for a view's hand: the chips that it gains over folding."""
        [hand] = self.street.hands.solver_hands(self.node.player, np.array([view.hole]))
        evs = self._action_payoffs()[:, hand] + self.node.stake
        return dict(zip(actions_at(self.node), evs.tolist(), strict=True))

    def ranges_after(self, action: Action) -> Ranges:
        """Return both ranges after an action here, by Bayes' rule."""
        player = self.node.player
        chances = self.street.hands.by_combo(player, likelihoods_of(action, self._policy()))
        weights = updated_range(self.ranges[player], chances, is_own=player == self.street.player)
        return _with_range(self.ranges, player, weights)

    def after(self, action: Action, next_view: View, solve: Solve) -> "Subgame":
        """Return the decision that follows an action, and that is seen in `next_view`."""
        street, player, policy = self.street, self.node.player, self._policy()
        ranges = self.ranges_after(action)
        if action in policy.actions:
            place = policy.actions.index(action)
            reach = self.reach[player] * policy.probabilities[place]
            rare = _RARE_FOR_BOT if player == street.player else _RARE_FOR_OPPONENT
            if reach.sum() > rare * self.reach[player].sum():
                node = self.node.children[place]
                return Subgame(
                    street, self.solver, node, ranges, _with_range(self.reach, player, reach)
                )
        promise = None
        if player == street.opponent:
            best_payoffs = self._action_payoffs(best_response=True).max(axis=0)
            promise = Promise(self.ranges[player], best_payoffs)
            ranges = _with_range(ranges, player, _FORCED_SHARE_AFTER_AN_ACTION * ranges[player])
        faced_bet = next_view.bet + next_view.to_call
        start = SubgameRoot(player_of(next_view.seat), next_view.bet, faced_bet)
        return street.solved(start, ranges, promise, solve)

    def _policy(self) -> RangePolicy:
        return RangePolicy(actions_at(self.node), self.solver.strategy(ROOT_BOARD, self.node))

    def _action_payoffs(self, *, best_response: bool = False) -> Numbers:
        """Return [action, hand]: what the player to act wins or loses in the whole hand."""
        player = self.node.player
        values = self.solver.counterfactual_values(
            ROOT_BOARD, self.node.children, player, best_response=best_response
        )
        opposing_reach = self.street.card_removal[player].unblocked_reach(self.reach[1 - player])
        payoffs: Numbers = values / np.where(opposing_reach > 0, opposing_reach, np.inf)
        return payoffs


def _sizes(board_size: int, *, has_all_in: bool) -> BetSizes:
    all_in = (BetSize("allin"),) if has_all_in else ()
    bets = (BetSize("pot", pots) for pots in _BETS[board_size])
    return BetSizes((*bets, *all_in), (BetSize("pot", _RAISE), *all_in))


def _normalised(weights: Numbers) -> Numbers:
    normalised: Numbers = weights / weights.sum()
    return normalised


def _with_range(ranges: Ranges, player: int, weights: Numbers) -> list[Numbers]:
    return [weights if each == player else ranges[each] for each in (0, 1)]
