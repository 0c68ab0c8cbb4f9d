"""Valuing every hand of many pairs of ranges on one board, and so the leaves of a solve."""

import functools
import queue
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from upcard.jit.kernels import kernel
from upcard.jit.simd_floats import FloatArray
from upcard.poker.solver.betting import BetSizes
from upcard.poker.solver.cfr import LeafValues, Numbers
from upcard.poker.solver.depth_limit import zero_sum_evs
from upcard.poker.solver.public_tree import Node
from upcard.poker.solver.runouts import BoardTree
from upcard.poker.value_network.board_tables import BoardTables, Matchups, padded
from upcard.poker.value_network.features import (
    EQUITY,
    HAND_FEATURES,
    BothFeatures,
    RangeFeatures,
    find_equities,
    finish_features,
    set_range,
)
from upcard.poker.value_network.later_betting import CORRECTION_SCALE, LaterBetting
from upcard.poker.value_network.network import Activations, ValueNetwork, predict
from upcard.poker.value_network.network_file import ValueNetworks
from upcard.runtime.executors import Workers

Both = tuple[Numbers, Numbers]

_LEAST_HANDS_FOR_THREADS = 2000
"""With fewer in all pairs of ranges together, waking a thread costs more than it saves."""
_LEAST_REACH = 0.005
"""At a leaf, a range also has this much of each hand that it began with, and so is never empty."""
_THIS_THREAD = Workers()


class HandValues(NamedTuple):
    """For each player, arrays [pair of ranges, hand]. A hand that the board blocks has zeros.

    Attributes:
        evs: What the hand takes from the pot, less what it still puts in, in pots.
        opposing_reach: The reach of the opponent's hands that it can meet.
    """

    evs: Both
    opposing_reach: Both


class PlayerInputs(NamedTuple):
    """A player's features, [position, feature], its context, and each hand's unblocked share."""

    hands: FloatArray
    context: FloatArray
    unblocked: FloatArray


class _Scratch(NamedTuple):
    features: BothFeatures
    units: Activations


class _Questions(NamedTuple):
    reach: Both
    betting: FloatArray  # [pair of ranges, player, input]


class RangeEvaluator:
    """Values two players' hands on any board, with any network. Its threads change no result."""

    def __init__(self, matchups: Matchups, workers: Workers = _THIS_THREAD) -> None:
        self.matchups = matchups
        self._workers = workers
        self._counts = [len(hands.cards) for hands in matchups.holdings]
        self._idle_scratch = queue.SimpleQueue[_Scratch]()

    def values(
        self, network: ValueNetwork, tables: BoardTables, reach: Both, betting: FloatArray
    ) -> HandValues:
        """Return the values of some pairs of ranges. In each pair they add up to the pot.

        Args:
            network: The one for this moment of the hand.
            tables: Those of the board.
            reach: For each player, [pair of ranges, hand]. An empty range gets only zeros.
            betting: The `LaterBetting.inputs` of each pair.
        """
        questions = _Questions(reach, betting)
        first, second = (np.zeros((2, *each.shape)) for each in reach)
        answers = HandValues((first[0], second[0]), (first[1], second[1]))

        def answer(chunks: Iterator[range]) -> None:
            scratch = self._scratch(tables)
            for chunk in chunks:
                _evaluate(network, tables, questions, chunk.start, chunk.stop, scratch, answers)
            self._idle_scratch.put(scratch)

        pairs = range(len(betting))
        if self._workers.count > 1 and len(pairs) * sum(self._counts) >= _LEAST_HANDS_FOR_THREADS:
            self._workers.share(answer, (range(pair, pair + 1) for pair in pairs))
        else:
            answer(iter([pairs]))
        return answers._replace(evs=zero_sum_evs(answers.evs, reach, answers.opposing_reach, 1.0))

    def features(self, tables: BoardTables, reach: Both, betting: FloatArray) -> list[PlayerInputs]:
        """Return each player's inputs, for one pair of ranges."""
        scratch = self._scratch(tables)
        _find_features(tables, reach, betting, scratch.features)
        found = []
        for hands, own in zip(tables.players, scratch.features, strict=True):
            count = len(hands.indices)
            rows = own.hands[: HAND_FEATURES * padded(count)].reshape(HAND_FEATURES, -1)
            parts = rows[:, :count].T, own.context, own.unblocked[:count]
            found.append(PlayerInputs(*map(np.copy, parts)))
        self._idle_scratch.put(scratch)
        return found

    def _scratch(self, tables: BoardTables) -> _Scratch:
        try:
            return self._idle_scratch.get_nowait()
        except queue.Empty:
            first, second = (
                RangeFeatures.with_room(count, sum(self._counts), tables.subsets)
                for count in self._counts
            )
            return _Scratch((first, second), Activations.with_room(padded(max(self._counts))))


class NetworkLeaves:
    """Values the leaves of any solve on some boards, whose last street ends at a depth limit.

    Args:
        networks: The value networks.
        runouts: The boards and the hands.
        all_chips: The pot plus both effective stacks.
        later_streets: Both players' sizes on each street after the depth limit.
        workers: The threads that share the leaves of each call.
    """

    def __init__(
        self,
        networks: ValueNetworks,
        runouts: BoardTree,
        all_chips: float,
        later_streets: Sequence[tuple[BetSizes, BetSizes]],
        workers: Workers = _THIS_THREAD,
    ) -> None:
        self._networks, self._runouts, self._workers = networks, runouts, workers
        self._all_chips, self._later_streets = all_chips, later_streets
        self.evaluator = RangeEvaluator(Matchups(runouts.holdings), workers)
        self._tables: dict[int, BoardTables] = {}
        self._inputs: dict[tuple[float, bool], FloatArray] = {}

    def for_ranges(self, weights: Sequence[Numbers]) -> LeafValues:
        """Return the function that a solver needs, if it begins from these ranges."""
        return functools.partial(self._leaf_values, [_LEAST_REACH * each for each in weights])

    def _leaf_values(
        self, floors: list[Numbers], board: int, leaves: Sequence[Node], player: int, reach: Both
    ) -> Numbers:
        board_size = len(self._runouts.board + self._runouts.dealt[board])
        network = self._networks.at(board_size, is_start=False)
        stakes = np.array([[leaf.stake] for leaf in leaves])
        betting = np.array([self._betting_inputs(leaf) for leaf in leaves])
        own = reach[player] + floors[player]
        ranges = (reach[0], own) if player else (own, reach[1])
        evs, opposing_reach = self.evaluator.values(network, self.tables(board), ranges, betting)
        values: Numbers = (2 * evs[player] - 1) * stakes * opposing_reach[player]
        return values

    def tables(self, board: int) -> BoardTables:
        """Return the tables of one of the solve's boards, which are made on first use."""
        if board not in self._tables:
            cards = self._runouts.board + self._runouts.dealt[board]
            self._tables[board] = self.evaluator.matchups.on_board(cards, self._workers)
        return self._tables[board]

    def _betting_inputs(self, leaf: Node) -> FloatArray:
        key = stake, has_called = leaf.stake, leaf.follows_call_by_0
        if key not in self._inputs:
            (first, second), *later = self._later_streets
            streets = [(first.after_calling() if has_called else first, second), *later]
            stack = max(round(self._all_chips / 2 - stake, 9), 0.0)
            self._inputs[key] = LaterBetting(2 * stake, stack, streets).inputs(self._runouts.sizes)
        return self._inputs[key]


@kernel
def _find_features(
    tables: BoardTables, reach: Both, betting: FloatArray, features: BothFeatures
) -> tuple[float, float]:
    """Compute both players' features unless a range is empty. Return each range's total weight."""
    first = set_range(tables.players[0], reach[0], features[0])
    second = set_range(tables.players[1], reach[1], features[1])
    if first and second:
        for player in range(2):
            find_equities(tables, features, player)
        finish_features(tables, features, betting)
    return first, second


@kernel
def _evaluate(
    network: ValueNetwork,
    tables: BoardTables,
    questions: _Questions,
    first: int,
    end: int,
    scratch: _Scratch,
    answers: HandValues,
) -> None:
    for pair in range(first, end):
        reach, betting = (
            (questions.reach[0][pair], questions.reach[1][pair]),
            questions.betting[pair],
        )
        totals = _find_features(tables, reach, betting, scratch.features)
        for player in range(2 if totals[0] and totals[1] else 0):
            own, indices = scratch.features[player], tables.players[player].indices
            width, scale = padded(len(indices)), betting[player, CORRECTION_SCALE]
            if scale:
                predict(network, own, width, scratch.units)
            equities, corrections = own.hands[EQUITY * width :], scratch.units.corrections
            evs, opposing_reach = answers.evs[player][pair], answers.opposing_reach[player][pair]
            for hand, index in enumerate(indices):
                evs[index] = equities[hand] + scale * corrections[hand]
                opposing_reach[index] = own.unblocked[hand] * totals[1 - player]
