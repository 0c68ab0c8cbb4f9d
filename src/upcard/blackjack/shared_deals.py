"""Playing many charts on the same rounds, for little more than the cost of playing one.

Start from what every round pays if the player stands at once. Each further card changes that by a
known amount, for exactly those charts that hit on every total on the way to it. So the rounds are
sorted into a tree of such *paths*, each with the summed gain of its last hit, and a chart's
credits are the gains of the paths that it follows. Nothing is approximated: the result equals
playing the rounds one by one.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from upcard.blackjack.dealing import Table, deal, draw, new_table
from upcard.blackjack.policy import DOUBLE, FIRST, HIT, Policy
from upcard.blackjack.rules import Rules
from upcard.blackjack.totals import AFTER_DRAW, BUST, CARDS, LIVE_TOTALS, NATURAL, SHOWDOWN
from upcard.core.kernels import inline, kernel, u64
from upcard.core.streams import Key

_PATH = np.dtype(
    [
        ("hits", np.uint64),  # A bit for each decision on the way: turn * LIVE_TOTALS + total.
        ("gain", np.int32),
        ("upcard", np.uint8),
        ("longer", np.uint32, CARDS),  # By the card drawn; 0 until some round goes that way.
    ],
    align=True,
)
_OPENINGS = CARDS * LIVE_TOTALS
_LONGEST_PATH = 21
_PATH_ROOM = 1 << 15
_MOST_ROUNDS_IN_A_TREE = 1 << 24  # A gain fits 32 bits.


class Population(NamedTuple):
    """Many policies, laid out for `shared_credits`."""

    declines: NDArray[np.uint64]
    """[upcard, chart]: a bit for each decision at which the chart does not hit."""
    doubles: NDArray[np.bool_]
    """[opening, chart], where an opening is upcard * LIVE_TOTALS + total."""

    @classmethod
    def of(cls, policies: Policy) -> "Population":
        """Lay out policies [chart, upcard, turn, total]."""
        decisions = np.zeros((len(policies), CARDS, 64), np.bool_)
        decisions[..., : 2 * LIVE_TOTALS] = policies.reshape(len(policies), CARDS, -1) != HIT
        declines = np.packbits(decisions, axis=-1, bitorder="little").view("<u8")[..., 0]
        doubles = policies[:, :, FIRST].reshape(len(policies), -1) == DOUBLE
        return cls(np.ascontiguousarray(declines.T), np.ascontiguousarray(doubles.T))


class _Tree(NamedTuple):
    paths: NDArray[np.void]
    """The first are the openings."""
    double_gains: NDArray[np.int64]
    """[opening]: what doubling gains over standing."""


def shared_credits(
    rules: Rules, population: Population, key: Key, rounds: range
) -> tuple[NDArray[np.int64], int]:
    """Play the numbered rounds of `key` with every chart.

    Return each chart's credits without the naturals that were paid, and the count of those.
    """
    table = new_table(rules, key)
    credits = np.zeros(population.declines.shape[1], np.int64)
    number, naturals = rounds.start, 0
    while number < rounds.stop:
        tree = _Tree(np.zeros(_PATH_ROOM, _PATH), np.zeros(_OPENINGS, np.int64))
        stop = min(rounds.stop, number + _MOST_ROUNDS_IN_A_TREE)
        number, path_count, standing, paid = _sort_rounds(table, number, stop, tree)
        _add_gains(tree, path_count, population, credits)
        credits += standing
        naturals += paid
    return credits, naturals


@inline
def _follow_hits(
    table: Table, tree: _Tree, path_count: int, player: int, upcard: int, dealer: int
) -> int:
    """Hit until bust, adding each card's gain to its path. Return the new count of paths."""
    opening = upcard * LIVE_TOTALS + player
    path = tree.paths[u64(opening)]
    path.upcard, path.hits = upcard, u64(1) << u64(player)
    card = draw(table)
    drawn = AFTER_DRAW[player, card]
    tree.double_gains[u64(opening)] += 2 * SHOWDOWN[drawn, dealer] - SHOWDOWN[player, dealer]
    while True:
        path.gain += SHOWDOWN[drawn, dealer] - SHOWDOWN[player, dealer]
        if drawn == BUST:
            return path_count
        if path.longer[card] == 0:
            path.longer[card] = path_count
            tree.paths[path_count].upcard = upcard
            tree.paths[path_count].hits = path.hits | u64(1) << u64(LIVE_TOTALS + drawn)
            path_count += 1
        path = tree.paths[path.longer[card]]
        card = draw(table)
        player, drawn = drawn, AFTER_DRAW[drawn, card]


@kernel
def _sort_rounds(
    tables: NDArray[np.void], number: int, stop: int, tree: _Tree
) -> tuple[int, int, int, int]:
    """Sort rounds into the tree until `stop`, or until it is full.

    Return the next round, the count of paths, the credits of standing, and the paid naturals.
    """
    table = tables[0]
    path_count, standing, naturals = _OPENINGS, 0, 0
    while number < stop and path_count + _LONGEST_PATH <= len(tree.paths):
        player, upcard, dealer = deal(table, number)
        number += 1
        if player == NATURAL:
            naturals += dealer != NATURAL
            continue
        standing += SHOWDOWN[player, dealer]
        if not (dealer == NATURAL and table.peek):
            path_count = _follow_hits(table, tree, path_count, player, upcard, dealer)
    return number, path_count, standing, naturals


@kernel
def _add_gains(
    tree: _Tree, path_count: int, population: Population, credits: NDArray[np.int64]
) -> None:
    # Charts are the inner loops, where they fill the vector lanes.
    for opening in range(_OPENINGS):
        gain = tree.double_gains[opening]
        for chart in range(len(credits)):
            credits[chart] += gain if population.doubles[opening, chart] else 0
    for index in range(path_count):
        path = tree.paths[index]
        hits, gain, declines = path.hits, np.int64(path.gain), population.declines[path.upcard]
        if gain:
            for chart in range(len(credits)):
                credits[chart] += 0 if hits & declines[chart] else gain
