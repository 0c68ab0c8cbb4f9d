"""The ranges that a network is asked about, found by solving with the networks so far.

A solve asks about the ranges of every iteration, and not only about those of an equilibrium. So the
training takes leaves from random iterations, as ReBeL does (Brown, Bakhtin, Lerer and Gong 2020,
"Combining Deep Reinforcement Learning and Search for Imperfect-Information Games").
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from upcard.core.cards import DECK_SIZE
from upcard.poker.combos import all_combos
from upcard.poker.rules.streets import RIVER_BOARD
from upcard.poker.solver.betting import BettingRules, betting_tree
from upcard.poker.solver.cfr import Numbers, Solver
from upcard.poker.solver.public_tree import FlatTree, Node, RoundEnd
from upcard.poker.solver.runouts import BoardTree
from upcard.poker.value_network.evaluation import Both, NetworkLeaves
from upcard.poker.value_network.network_file import ValueNetworks
from upcard.poker.value_network.training.random_spots import BeliefState, random_betting

_CHIP = 1e-4
_MAX_RAISES = 2
_ITERATIONS_OF_PLAY = 6, 36
_LEAST_SPR = 0.05
_LEAST_WEIGHT = 1e-7
_LEAST_REACH = 1e-4, 1e-2
"""A hand that is out of a range keeps a trace of weight, so that a solve finds its best play."""
_POWER_OF_FREQUENCY = 0.4
"""A leaf is drawn in proportion to this power of how often it is reached."""


class _LeafQuery(NamedTuple):
    """A leaf that the solver asked about: each player's chips in the pot, and both ranges."""

    stake: float
    reach: Both


class StreetGame:
    """The betting of a belief state's own street, with the networks at its leaves."""

    def __init__(self, state: BeliefState, networks: ValueNetworks) -> None:
        hands, reach, (pot, stack, streets) = self._state = state
        is_river = len(hands.board) == RIVER_BOARD
        last = RoundEnd.SHOWDOWN if is_river else RoundEnd.LEAF
        self.root = betting_tree(BettingRules(pot, stack, streets[:1], _CHIP, _MAX_RAISES, last))
        self._queries: list[_LeafQuery] = []
        leaf_values = None
        if not is_river:
            leaves = NetworkLeaves(networks, hands, pot + 2 * stack, streets[1:])
            self._leaf_values, leaf_values = leaves.for_ranges(reach), self._record_and_evaluate
        self.solver = Solver(FlatTree(self.root), hands.deal(), reach, leaf_values=leaf_values)

    def sample_leaves(self, count: int, rng: Generator) -> list[BeliefState]:
        """Solve for a while, and return up to `count` leaves, each with new sizes to come."""
        self.solver.iterate(int(rng.integers(*_ITERATIONS_OF_PLAY)))
        during_the_solve, self._queries = self._queries, []
        self.solver.value(0)  # This asks about the ranges of the average strategies.
        sampled = self._draw_leaves(during_the_solve, count, rng)
        sampled += self._draw_leaves(self._queries, count, rng)
        kept = rng.permutation(len(sampled))[:count]
        return [self._state_at(sampled[place], rng) for place in kept]

    def _record_and_evaluate(
        self, board: int, nodes: Sequence[Node], player: int, reach: Both
    ) -> Numbers:
        self._queries += map(_LeafQuery, (node.stake for node in nodes), zip(*reach, strict=True))
        return self._leaf_values(board, nodes, player, reach)

    def _draw_leaves(
        self, leaves: list[_LeafQuery], count: int, rng: Generator
    ) -> list[_LeafQuery]:
        leaves = [leaf for leaf in leaves if self._spr_at(leaf.stake) >= _LEAST_SPR]
        shares = [
            np.array([leaf.reach[player] for leaf in leaves]).sum(axis=1) / weights.sum()
            for player, weights in enumerate(self._state.reach)
        ]
        # A solve also needs the values of a player who never comes this way.
        frequencies = np.maximum(*shares) * (np.minimum(*shares) + 0.01)
        chances = frequencies**_POWER_OF_FREQUENCY
        count = min(count, int(np.count_nonzero(chances)))
        places = rng.choice(len(leaves), count, replace=False, p=chances / chances.sum())
        return [leaves[place] for place in places]

    def _spr_at(self, stake: float) -> float:
        pot, stack, _ = self._state.betting
        return (pot / 2 + stack - stake) / (2 * stake)

    def _state_at(self, leaf: _LeafQuery, rng: Generator) -> BeliefState:
        trace = math.exp(rng.uniform(*np.log(_LEAST_REACH)))
        first, second = (
            reach + trace * weights
            for reach, weights in zip(leaf.reach, self._state.reach, strict=True)
        )
        streets = len(self._state.betting.streets) - 1
        betting = random_betting(self._spr_at(leaf.stake), streets, rng)
        return BeliefState(self._state.hands, (first / first.max(), second / second.max()), betting)


def after_random_card(state: BeliefState, rng: Generator) -> BeliefState:
    """Return the start of the next street, from the end of one."""
    hands = state.hands
    card = rng.choice(sorted(set(range(DECK_SIZE)) - {*hands.board}))
    ranges = [np.zeros(len(all_combos(size).cards)) for size in hands.sizes]
    for dense, combos, reach in zip(ranges, hands.combos, state.reach, strict=True):
        dense[combos] = reach + _LEAST_WEIGHT
    later = BoardTree((*hands.board, int(card)), hands.sizes, ranges)
    first, second = (weights / weights.max() for weights in later.weights)
    return BeliefState(later, (first, second), state.betting)
