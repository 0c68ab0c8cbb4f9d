"""The hands with which a street is solved.

Every hand of two cards is solved as itself. Hands of three are 15 times as many, so a sample stands
for them. It favours likely hands and strong ones, and weighs each hand to make up for that. A hand
outside the sample plays as the one whose percentiles, now and to come, are nearest to its own.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from upcard.poker.combos import all_combos, combo_index, live_combos
from upcard.poker.range_policy import Hands
from upcard.poker.solver.cfr import Numbers
from upcard.poker.solver.runouts import BoardTree
from upcard.poker.value_network.percentiles import hand_outlooks

_MOST_HANDS = 1200
_LEAST_WEIGHT = 1e-6
"""Relative to the likeliest hand. It makes the solver find a strategy for every hand."""
_CHANCE_OF_UNLIKELY_HANDS = 0.1
_JITTER = 2e-3
"""This spreads the hands of one strength evenly over their equals in the sample."""
_HANDS_AT_ONCE = 1000


class StreetHands:
    """Converts between ranges over all combos, and the solver's hands on one board.

    Args:
        board: The public cards.
        sizes: The number of cards in each player's hands.
        ranges: For each player, a weight for every combo, by which any sample is drawn.

    Attributes:
        is_live: For each player, whether the board allows each combo.
        runouts: The solver's hands.
        deal: The same, in order of strength.
    """

    def __init__(
        self, board: Sequence[int], sizes: Sequence[int], ranges: Sequence[Numbers]
    ) -> None:
        self.is_live = [live_combos(size, board) for size in sizes]
        self._hand_of_combo: list[NDArray[np.intp]] = []
        multiplicities = []
        for size, weights, is_live in zip(sizes, ranges, self.is_live, strict=True):
            stands_for, hand_of_combo = np.zeros(len(weights)), np.zeros(len(weights), np.intp)
            cards = np.array(all_combos(size).cards[is_live], np.uint8, order="C")
            stands_for[is_live], hand_of_combo[is_live] = _sample(board, cards, weights[is_live])
            multiplicities.append(stands_for)
            self._hand_of_combo.append(hand_of_combo)
        self.runouts = BoardTree(board, sizes, multiplicities)
        self.deal = self.runouts.deal()

    def weights(self, player: int, by_combo: Numbers) -> Numbers:
        """Return a range as a weight for each of the solver's hands, none of which is 0."""
        sampled = by_combo[self.runouts.combos[player]]
        weights: Numbers = (sampled + _LEAST_WEIGHT * sampled.max()) * self.runouts.weights[player]
        return weights

    def by_combo(self, player: int, by_hand: Numbers) -> Numbers:
        """Give every combo the number of the solver's hand that it plays as."""
        return by_hand[self._hand_of_combo[player]]

    def solver_hands(self, player: int, hands: Hands) -> NDArray[np.intp]:
        """Return the solver's hand that each of some real ones plays as."""
        indices: NDArray[np.intp] = self._hand_of_combo[player][combo_index(hands)]
        return indices


def _sample(
    board: Sequence[int], hands: NDArray[np.uint8], weights: Numbers
) -> tuple[Numbers, NDArray[np.intp]]:
    """Return how many hands each stands for, or 0, and the place of the hand that it plays as."""
    if len(hands) <= _MOST_HANDS:
        return np.ones(len(hands)), np.arange(len(hands))
    [outlook] = hand_outlooks(board, [hands])
    rng = np.random.default_rng(0)  # The same position is always played the same way.
    order = np.lexsort((rng.random(len(hands)), outlook.merit))
    chances = np.sqrt(weights[order] / weights.max()) + _CHANCE_OF_UNLIKELY_HANDS
    chances *= 1 + 2 * np.linspace(0, 1, len(hands)) ** 4
    chances = (chances * _MOST_HANDS / chances.sum()).clip(max=1)
    # Systematic sampling: a hand is taken whenever the sum of the chances passes a whole number.
    is_taken = np.diff((chances.cumsum() + 0.5).astype(int), prepend=0) > 0
    stands_for = np.zeros(len(hands))
    stands_for[order] = is_taken / chances

    points = outlook.moments.T + _JITTER * rng.standard_normal(outlook.moments.T.shape, np.float32)
    taken = points[stands_for > 0]
    half_norms = (taken**2).sum(axis=1) / 2
    nearest = np.concatenate(
        [
            (points[start : start + _HANDS_AT_ONCE] @ taken.T - half_norms).argmax(axis=1)
            for start in range(0, len(points), _HANDS_AT_ONCE)
        ]
    )
    nearest[stands_for > 0] = np.arange(len(taken))
    return stands_for, nearest
