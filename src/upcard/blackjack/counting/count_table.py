"""Simulating whole shoes, and the table of what a unit bet wins at each count.

A bet changes no card, so that table answers for every ramp without another simulation.

The rounds of one shoe are dependent, but shoes are not. So the sums are kept for each of many
*batches* of whole shoes, and a standard error comes from the spread between the batches.
"""

import functools
import itertools
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from upcard.blackjack.counting.game import COUNTS
from upcard.blackjack.counting.shoe import shuffle_shoe
from upcard.blackjack.counting.shoe_round import play_round, row_of_count
from upcard.blackjack.exact.hands import Floats
from upcard.core.seeds import Key
from upcard.jit.kernels import kernel, u64
from upcard.jit.streams import open_stream
from upcard.runtime.executors import Workers, even_chunks

MIN_ROUNDS = 1000
ROUNDS, PAYOFFS, SQUARES = SUMS = range(3)
"""What is summed for each count: the rounds, their payoffs per unit bet, and those squared."""

_MIN_BATCHES, _MAX_BATCHES = 20, 256
_MIN_BATCH_ROUNDS = 2000
_MAX_CHUNK_ROUNDS = 1 << 22


@dataclass(frozen=True, eq=False)
class CountTable:
    """What a unit bet won at each count that came up, which is the count before the deal.

    Attributes:
        counts: The counts, in rising order.
        sums: [batch, count, sum]: the `SUMS`.
    """

    counts: NDArray[np.int64]
    sums: Floats

    @classmethod
    def from_sums(cls, sums: Floats) -> "CountTable":
        """Leave out the batches and the count rows that have no rounds."""
        has_rounds = sums[..., ROUNDS] > 0
        came_up = has_rounds.any(axis=0)
        return cls(COUNTS[came_up], sums[has_rounds.any(axis=1)][:, came_up])

    @functools.cached_property
    def _totals(self) -> Floats:
        """[sum, count]: the sums over all batches."""
        totals: Floats = self.sums.sum(axis=0).T
        return totals

    @property
    def rounds(self) -> int:
        """The rounds that were dealt."""
        return int(self._totals[ROUNDS].sum())

    @property
    def frequencies(self) -> Floats:
        """[count]: its share of the rounds."""
        return np.asarray(self._totals[ROUNDS] / self.rounds)

    @property
    def edges(self) -> Floats:
        """[count]: the mean payoff of a unit bet."""
        return np.asarray(self._totals[PAYOFFS] / self._totals[ROUNDS])

    @property
    def squares(self) -> Floats:
        """[count]: the mean of that payoff's square."""
        return np.asarray(self._totals[SQUARES] / self._totals[ROUNDS])

    @property
    def edge_errors(self) -> list[float | None]:
        """[count]: the standard error of its edge, or None if only one batch has met it."""
        residuals = self.sums[..., PAYOFFS] - self.edges * self.sums[..., ROUNDS]
        batches = np.count_nonzero(self.sums[..., ROUNDS], axis=0)
        squares = (residuals**2).sum(axis=0) * batches / np.maximum(batches - 1, 1)
        errors = np.sqrt(squares) / self._totals[ROUNDS]
        return [float(error) if n > 1 else None for error, n in zip(errors, batches, strict=True)]

    @functools.cached_property
    def covariance(self) -> Floats:
        """[count, count]: for any `bets`, the variance of their EV is `bets @ this @ bets`."""
        batch_rounds = self.sums[..., ROUNDS].sum(axis=1, keepdims=True)
        residuals = self.sums[..., PAYOFFS] - batch_rounds * self.frequencies * self.edges
        batches = len(residuals)
        return np.asarray(residuals.T @ residuals * batches / (batches - 1) / self.rounds**2)

    def ev_and_variance(self, bets: Floats) -> tuple[Floats, Floats]:
        """Return the mean and the variance of a round's payoff, for `bets` [..., count]."""
        ev = bets @ (self.frequencies * self.edges)
        return ev, bets**2 @ (self.frequencies * self.squares) - ev**2


def zero_sums(rounds: int) -> Floats:
    """Return [batch, count row, sum] for a simulation of so many rounds."""
    batches = min(max(rounds // _MIN_BATCH_ROUNDS, _MIN_BATCHES), _MAX_BATCHES)
    return np.zeros((batches, len(COUNTS), len(SUMS)))


def add_chunks(
    sums: Floats, shoes: NDArray[np.void], key: Key, rounds: int, workers: Workers, done: int = 0
) -> Iterator[int]:
    """Add at least `rounds` rounds to `sums`, yielding the number of chunks that are done.

    Each chunk has its own random stream, and plays its last shoe to the cut card. The first `done`
    chunks are skipped.
    """
    lengths = map(len, even_chunks(rounds, min(rounds // len(sums), _MAX_CHUNK_ROUNDS)))
    chunks = itertools.islice(enumerate(lengths), done, None)
    play = functools.partial(_play_chunk, shoes, key)
    for number, chunk_sums in enumerate(workers.map(play, chunks), done):
        sums[number % len(sums)] += chunk_sums
        yield number + 1


def simulate_table(shoes: NDArray[np.void], key: Key, rounds: int, workers: Workers) -> CountTable:
    """Return the table of at least `rounds` rounds."""
    sums = zero_sums(rounds)
    for _ in add_chunks(sums, shoes, key, rounds, workers):
        pass
    return CountTable.from_sums(sums)


def _play_chunk(shoes: NDArray[np.void], key: Key, chunk: tuple[int, int]) -> Floats:
    sums = np.zeros((len(COUNTS), len(SUMS)))
    _play_shoes(shoes.copy(), key, *chunk, sums)
    return sums


@kernel
def _play_shoes(shoes: NDArray[np.void], key: Key, number: int, rounds: int, sums: Floats) -> None:
    shoe = shoes[0]
    shoe.stream = open_stream(key, number)
    while rounds > 0:
        shuffle_shoe(shoe)
        position = 0
        while position < shoe.cut:
            row = row_of_count(shoe, shoe.running[u64(position)], position)
            position, payoff = play_round(shoe, position)
            sums[row, ROUNDS] += 1
            sums[row, PAYOFFS] += payoff
            sums[row, SQUARES] += payoff * payoff
            rounds -= 1
