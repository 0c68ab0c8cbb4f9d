"""The boards that the exact engines enumerate.

A *runout* is one way to complete the board. Runouts that differ only by suits which the known cards
and all ranges treat alike give the same equities. So the engines see only one canonical runout of
each such orbit, and count it as many times as its orbit has boards. See `poker.isomorphism`.
"""

import functools
import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from upcard.core.progress import OnProgress, Progress
from upcard.jit.kernels import i64, kernel, u64
from upcard.poker.combos import BOARD_SIZE, as_hand
from upcard.poker.equities.matchup import Matchup, Tally
from upcard.poker.evaluator.incremental import Hand, add_card, join, overlap, strength_of
from upcard.poker.isomorphism import InterchangeableSuits, orbit_size, permute_combos
from upcard.runtime.executors import Workers, even_chunks

# With n suit permutations, five cards to come have about n ** 0.93 runouts in an orbit.
_ORBIT_SIZE_EXPONENT = 0.93


class CanonicalRunouts(NamedTuple):
    """Complete boards of five cards, one from each orbit.

    Attributes:
        key: The evaluator's key of each board.
        mask: The evaluator's mask of each board.
        multiplicity: How many boards each represents, itself included. It is at most 24.
    """

    key: NDArray[np.uint64]
    mask: NDArray[np.uint64]
    multiplicity: NDArray[np.uint8]

    def select(self, boards: range) -> "CanonicalRunouts":
        """Return a view of the boards at these indices."""
        chosen = slice(boards.start, boards.stop)
        return CanonicalRunouts(self.key[chosen], self.mask[chosen], self.multiplicity[chosen])


class MatchupSymmetry:
    """The suit permutations that leave a matchup's board, deck and ranges unchanged."""

    def __init__(self, matchup: Matchup) -> None:
        self._matchup = matchup
        ranges = ((player.size, player.to_dense(player.weight)) for player in matchup.players)
        self._suits = InterchangeableSuits([matchup.board, matchup.deck.tolist()], ranges)
        self._all_runouts = math.comb(len(matchup.deck), matchup.to_come)

    def estimated_runout_count(self) -> float:
        """Estimate the number of canonical runouts. Symmetry saves less on fewer cards to come."""
        exponent = _ORBIT_SIZE_EXPONENT * self._matchup.to_come / BOARD_SIZE
        return max(1, self._all_runouts / len(self._suits.permutations) ** exponent)

    def canonical_runouts(self) -> CanonicalRunouts:
        """List one runout from each orbit."""
        matchup = self._matchup
        runouts = CanonicalRunouts(
            key=np.empty(self._all_runouts, np.uint64),
            mask=np.empty(self._all_runouts, np.uint64),
            multiplicity=np.empty(self._all_runouts, np.uint8),
        )
        first_choice = np.arange(matchup.to_come)
        count = _list_runouts(
            as_hand(matchup.board), matchup.deck, first_choice, self._suits.previous_suit, runouts
        )
        return runouts.select(range(count))

    def average_over_orbits(self, tally: Tally) -> Tally:
        """Turn a tally over the canonical runouts into the tally over all runouts.

        A player's totals are right already, but not their division among its combos. For example,
        one combo of AKs gets the flushes of a canonical board, which all four should share.
        """
        players = self._matchup.players
        averaged = []
        for player, rows in zip(players, self._matchup.split_by_player(tally), strict=True):
            images = [
                permute_combos(player.size, permutation)[player.combo]
                for permutation in self._suits.permutations
            ]
            averaged.append(player.to_dense(rows)[np.array(images)].mean(axis=0))
        return np.concatenate(averaged)


def over_canonical_runouts(
    engine: Callable[[Matchup, CanonicalRunouts, Workers, OnProgress], Tally],
) -> Callable[[Matchup, Workers, OnProgress], Tally]:
    """Make an engine that tallies the runouts given to it into one that tallies all runouts."""

    @functools.wraps(engine)
    def tally_all(matchup: Matchup, workers: Workers, progress: OnProgress) -> Tally:
        symmetry = MatchupSymmetry(matchup)
        tally = engine(matchup, symmetry.canonical_runouts(), workers, progress)
        return symmetry.average_over_orbits(tally)

    return tally_all


def sum_over_runouts(
    task: Callable[[CanonicalRunouts], NDArray[np.float64]],
    runouts: CanonicalRunouts,
    chunk_boards: int,
    workers: Workers,
    progress: OnProgress,
) -> NDArray[np.float64]:
    """Run `task` on chunks of at most `chunk_boards` runouts, and add up its results in order."""
    chunks = list(even_chunks(len(runouts.key), chunk_boards))
    total = np.zeros(())
    for chunk, result in zip(chunks, workers.map(task, map(runouts.select, chunks)), strict=True):
        total = total + result
        progress(Progress(chunk.stop, len(runouts.key)))
    return total


@kernel
def evaluate_on_runouts(
    runouts: CanonicalRunouts,
    start: int,
    keys: NDArray[np.uint64],
    masks: NDArray[np.uint64],
    if_blocked: int,
    strengths: NDArray[np.int16],
) -> None:
    """Fill `strengths[hand, board]` for some hands, on the runouts from `start` on.

    A hand that shares a card with a board gets the value `if_blocked`.
    """
    board_keys = runouts.key[start:]
    board_masks = runouts.mask[start:]
    for hand in range(len(keys)):
        hole = keys[hand], masks[hand]
        row = strengths[hand]
        for index in range(u64(min(len(row), len(board_keys)))):
            board = board_keys[index], board_masks[index]
            is_blocked = overlap(hole, board)
            row[index] = i64(if_blocked) if is_blocked else i64(strength_of(join(hole, board)))


@kernel
def _list_runouts(
    board: Hand,
    deck: NDArray[np.intp],
    chosen: NDArray[np.intp],
    previous_suit: NDArray[np.intp],
    runouts: CanonicalRunouts,
) -> int:
    """Step `chosen` through every choice from the deck. Keep and count the canonical runouts."""
    count = 0
    while True:
        complete = board
        for index in chosen:
            complete = add_card(complete, deck[u64(index)])
        key, mask = complete
        multiplicity = orbit_size(mask, previous_suit)
        if multiplicity:
            runouts.key[count] = key
            runouts.mask[count] = mask
            runouts.multiplicity[count] = multiplicity
            count += 1

        # The next combination: raise the last index that has room, and restart those after it.
        moving = len(chosen) - 1
        while moving >= 0 and chosen[moving] == len(deck) - len(chosen) + moving:
            moving -= 1
        if moving < 0:
            return count
        chosen[moving] += 1
        for later in range(moving + 1, len(chosen)):
            chosen[later] = chosen[later - 1] + 1
