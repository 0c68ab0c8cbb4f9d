"""A two-player zero-sum game in sequence form, with its expected values and best responses.

A *sequence* of a player is an infoset and an action at it, or the empty sequence, which is number
0. With perfect recall each infoset has one *parent*: the last sequence that the player took before
it. The *realization plan* of a strategy gives each sequence the product of the player's own
probabilities on the way to it. Seat 0's expected payoff is then x'Ay, where x and y are the plans,
and the sparse matrix A holds each terminal history's payoff, times its chance, at the last
sequences of the two players.

The form is from von Stengel (1996), "Efficient Computation of Behavior Strategies", and the word
*treeplex* from Hoda, Gilpin, Peña and Sandholm (2010), "Smoothing Techniques for Computing Nash
Equilibria of Sequential Games". One departure: an infoset with a single action is left out.
"""

import hashlib
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from upcard.jit.kernels import kernel, kernel_helper, u64
from upcard.learn.cfr.regrets import NEGLIGIBLE

SEATS = (0, 1)
EMPTY_SEQUENCE = 0

Vector = NDArray[np.float64]
"""A number for each of a player's sequences."""
Strategies = tuple[Vector, Vector]
"""Each seat's behaviour strategy: the probability of each sequence's action at its infoset."""


class Treeplex(NamedTuple):
    """One player's infosets. Each comes after that of its parent.

    Attributes:
        starts: The sequences of infoset i are those from `starts[i]` up to `starts[i + 1]`.
        parents: The parent sequence of each infoset.
    """

    starts: NDArray[np.uint32]
    parents: NDArray[np.uint32]

    @property
    def sequence_count(self) -> int:
        """The number of sequences, with the empty one."""
        return int(self.starts[-1])

    def sequences_at(self, infoset: int) -> slice:
        """Return an infoset's part of a `Vector`."""
        return slice(int(self.starts[infoset]), int(self.starts[infoset + 1]))

    def infoset_of(self, sequence: int) -> int:
        """Return the infoset at which a sequence ends."""
        return int(np.searchsorted(self.starts, sequence, side="right")) - 1

    def normalised(self, weights: Vector) -> Vector:
        """Return the strategy that is proportional to positive weights, or uniform without any."""
        strategy = np.ones_like(weights)
        _normalise(self, weights, strategy)
        return strategy

    def advantages(self, strategy: Vector, values: Vector) -> Vector:
        """Return each sequence's value, less the value of its infoset under a strategy."""
        if not len(self.parents):
            return np.zeros_like(values)
        infoset_values = np.add.reduceat(strategy * values, self.starts[:-1])
        advantages = values - self.by_sequence(infoset_values)
        advantages[EMPTY_SEQUENCE] = 0
        return advantages

    def by_sequence(self, by_infoset: Vector) -> Vector:
        """Return each infoset's number at each of its sequences, and 0 at the empty sequence."""
        return np.concatenate([[0.0], np.repeat(by_infoset, np.diff(self.starts))])

    def regrets(self, strategy: Vector, values: Vector) -> Vector:
        """Return what each sequence would gain if it were always taken at its infoset.

        `values` are counterfactual, so this weights them by the player's own reach.
        """
        own_reach = self.realization_plan(strategy)[self.parents]
        return self.by_sequence(own_reach) * self.advantages(strategy, values)

    def realization_plan(self, strategy: Vector) -> Vector:
        """Return the realization plan of a strategy."""
        plan = np.empty_like(strategy)
        realize(self, strategy, plan)
        return plan


class SparseRows(NamedTuple):
    """A matrix in compressed sparse row form."""

    starts: NDArray[np.uint32]
    columns: NDArray[np.uint32]
    entries: Vector

    @classmethod
    def from_scipy(cls, matrix: Any) -> "SparseRows":
        """Return the rows of one of SciPy's sparse arrays."""
        rows = matrix.tocsr()
        return cls(rows.indptr.astype(np.uint32), rows.indices.astype(np.uint32), rows.data)


class BestResponse(NamedTuple):
    """A pure strategy that wins as much as any can against another, and its sequences' values."""

    strategy: Vector
    values: Vector

    @property
    def value(self) -> float:
        """What the best response wins a game, on average."""
        return float(self.values[EMPTY_SEQUENCE])


class SequenceForm:
    """A game that no longer needs its rules.

    Args:
        treeplexes: The infosets of seat 0, and those of seat 1.
        payoffs: The matrix A, as a SciPy sparse array.
        chances: That matrix with every payoff taken as 1, so that it holds only the chances.
    """

    def __init__(self, treeplexes: tuple[Treeplex, Treeplex], payoffs: Any, chances: Any) -> None:
        self.treeplexes = treeplexes
        self.payoffs = SparseRows.from_scipy(payoffs), SparseRows.from_scipy(-payoffs.T)
        """What each seat wins, with a row for each of its own sequences."""
        self._chances = chances, chances.T

    def uniform(self, seat: int) -> Vector:
        """Return the strategy that takes each legal action as often as any other."""
        treeplex = self.treeplexes[seat]
        return treeplex.normalised(np.zeros(treeplex.sequence_count))

    def best_response(self, seat: int, their_strategy: Vector) -> BestResponse:
        """Return a seat's best response to the other's strategy."""
        values = self._terminal_values(seat, their_strategy)
        strategy = np.zeros_like(values)
        _choose_best(self.treeplexes[seat], values, strategy)
        return BestResponse(strategy, values)

    def counterfactual_values(self, seat: int, strategy: Vector, their_strategy: Vector) -> Vector:
        """Return each of a seat's sequences' value, weighted by chance's and the other's reach."""
        values = self._terminal_values(seat, their_strategy)
        _add_up(self.treeplexes[seat], strategy, values)
        return values

    def value(self, seat: int, strategy: Vector, their_strategy: Vector) -> float:
        """Return what a seat wins on average."""
        return float(self.counterfactual_values(seat, strategy, their_strategy)[EMPTY_SEQUENCE])

    def exploitability(self, strategies: Strategies) -> float:
        """Return what a best response to the strategies wins, as the mean over both seats."""
        wins = [self.best_response(seat, strategies[1 - seat]).value for seat in SEATS]
        return max(sum(wins) / 2, 0.0)  # Only rounding can make it negative.

    def infoset_probabilities(self, seat: int, strategy: Vector, their_strategy: Vector) -> Vector:
        """Return how likely a game is to pass through each of a seat's infosets."""
        treeplex = self.treeplexes[seat]
        own_reach = treeplex.realization_plan(strategy)[treeplex.parents]
        return own_reach * self.others_reach(seat, their_strategy)

    def others_reach(self, seat: int, their_strategy: Vector) -> Vector:
        """Return how likely chance and the other seat are to lead to each of a seat's infosets."""
        treeplex = self.treeplexes[seat]
        their_plan = self.treeplexes[1 - seat].realization_plan(their_strategy)
        reach: Vector = self._chances[seat] @ their_plan
        _add_up(treeplex, self.uniform(seat), reach)
        return reach[treeplex.starts[:-1]]

    def checksum(self) -> bytes:
        """Return a digest that another game, or the same in another order, does not have."""
        digest = hashlib.sha256()
        for array in (*self.treeplexes[0], *self.treeplexes[1], *self.payoffs[0]):
            digest.update(array.data)
        return digest.digest()

    def _terminal_values(self, seat: int, their_strategy: Vector) -> Vector:
        values = np.empty(self.treeplexes[seat].sequence_count)
        their_plan = self.treeplexes[1 - seat].realization_plan(their_strategy)
        multiply(self.payoffs[seat], their_plan, values)
        return values


@kernel
def multiply(matrix: SparseRows, vector: Vector, product: Vector) -> None:
    """Multiply a vector by a matrix."""
    for row in range(u64(len(product))):
        total = 0.0
        for entry in range(u64(matrix.starts[row]), u64(matrix.starts[row + u64(1)])):
            total += matrix.entries[entry] * vector[matrix.columns[entry]]
        product[row] = total


@kernel
def realize(treeplex: Treeplex, strategy: Vector, plan: Vector) -> None:
    """Write the realization plan of a strategy."""
    plan[EMPTY_SEQUENCE] = 1.0
    for infoset in range(len(treeplex.parents)):
        reach = plan[treeplex.parents[u64(infoset)]]
        for sequence in sequences(treeplex, infoset):
            plan[sequence] = reach * strategy[sequence]


@kernel_helper
def sequences(treeplex: Treeplex, infoset: int) -> range:
    """Return the sequences that end at an infoset."""
    return range(u64(treeplex.starts[u64(infoset)]), u64(treeplex.starts[u64(infoset + 1)]))


@kernel_helper
def last_to_first(treeplex: Treeplex) -> range:
    """Return the infosets in an order in which each comes before that of its parent."""
    return range(len(treeplex.parents) - 1, -1, -1)


@kernel_helper
def pass_value_up(treeplex: Treeplex, infoset: int, strategy: Vector, values: Vector) -> float:
    """Return an infoset's value under a strategy, and add it to that of its parent."""
    value = 0.0
    for sequence in sequences(treeplex, infoset):
        value += strategy[sequence] * values[sequence]
    values[treeplex.parents[u64(infoset)]] += value
    return value


@kernel_helper
def match_weights(treeplex: Treeplex, infoset: int, weights: Vector, strategy: Vector) -> None:
    """Do regret matching at an infoset. The two arrays may be the same."""
    total = 0.0
    for sequence in sequences(treeplex, infoset):
        total += max(weights[sequence], 0.0)
    is_uniform = total < NEGLIGIBLE
    scale = 1 / (total + is_uniform * len(sequences(treeplex, infoset)))
    for sequence in sequences(treeplex, infoset):
        strategy[sequence] = (max(weights[sequence], 0.0) + is_uniform) * scale


@kernel
def _normalise(treeplex: Treeplex, weights: Vector, strategy: Vector) -> None:
    for infoset in range(len(treeplex.parents)):
        match_weights(treeplex, infoset, weights, strategy)


@kernel
def _add_up(treeplex: Treeplex, strategy: Vector, values: Vector) -> None:
    for infoset in last_to_first(treeplex):
        pass_value_up(treeplex, infoset, strategy, values)


@kernel
def _choose_best(treeplex: Treeplex, values: Vector, strategy: Vector) -> None:
    strategy[EMPTY_SEQUENCE] = 1.0
    for infoset in last_to_first(treeplex):
        best = u64(treeplex.starts[infoset])
        for sequence in sequences(treeplex, infoset):
            if values[sequence] > values[best]:
                best = sequence
        strategy[best] = 1.0
        values[treeplex.parents[infoset]] += values[best]
