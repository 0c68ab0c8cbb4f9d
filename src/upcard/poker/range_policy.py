"""What a bot does at one decision with each of many hands.

A bot writes its policy once, for an array of hands. Its policy for the hand that it holds is then
the case of one hand, so `Bot.probabilities` and `Bot.range_probabilities` cannot disagree.
"""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from upcard.poker.rules import Action, View

Hands = NDArray[Any]
"""Hole cards, as [hand, card]."""


def own_hand(view: View) -> Hands:
    """Return a view's hole cards as an array of one hand."""
    return np.array([view.hole])


class RangePolicy(NamedTuple):
    """The probability of each action, for each of many hands or for each of many card buckets.

    Attributes:
        actions: The actions. None is listed twice.
        probabilities: [action, hand].
    """

    actions: list[Action]
    probabilities: NDArray[np.float64]

    @classmethod
    def certain(cls, action: Action, hands: Hands) -> "RangePolicy":
        """Return the policy in which every hand takes the same action."""
        return cls([action], np.ones((1, len(hands))))

    @classmethod
    def from_amounts(
        cls, action_of: Callable[[int], Action], amounts: NDArray[Any], chances: ArrayLike = 1.0
    ) -> "RangePolicy":
        """Return the policy in which each hand chooses among amounts, or cards, of its own.

        Args:
            action_of: Makes the action for an amount, as `bid` and `discard` do.
            amounts: [hand, choice]. No hand has an amount twice.
            chances: The probability of each choice, in any shape that broadcasts to that one.
        """
        distinct = np.unique(amounts)
        probabilities = np.zeros((len(distinct), len(amounts)))
        hands = np.arange(len(amounts))[:, None]
        probabilities[np.searchsorted(distinct, amounts), hands] = chances
        return cls(list(map(action_of, distinct.tolist())), probabilities)

    @classmethod
    def from_rows(cls, rows: Iterable[tuple[Action, NDArray[Any]]]) -> "RangePolicy":
        """Collect actions with their probabilities for each hand, adding up any that repeat."""
        totals: dict[Action, NDArray[Any]] = {}
        for action, row in rows:
            totals[action] = totals[action] + row if action in totals else row
        return cls(list(totals), np.array(list(totals.values()), np.float64))

    @property
    def is_card_blind(self) -> bool:
        """Whether it is stored as one column that all hands share. It is then read-only."""
        return self.probabilities.strides[1] == 0

    def frequencies(self, weights: NDArray[np.float64]) -> NDArray[np.float64]:
        """Return each action's probability, summed over the hands by their weights."""
        if self.is_card_blind:  # A bot that bids or raises at random has hundreds of actions.
            return self.probabilities[:, 0] * float(weights.sum())
        return self.probabilities @ weights

    def normalised(self) -> "RangePolicy":
        """Scale each hand's probabilities so that they add up to 1."""
        return RangePolicy(self.actions, self.probabilities / self.probabilities.sum(axis=0))

    def select(self, columns: NDArray[Any]) -> "RangePolicy":
        """Return the policy of some hands, each of which plays as its entry in `columns` does."""
        return RangePolicy(self.actions, self.probabilities.take(columns, axis=1))

    def by_action(self) -> dict[Action, NDArray[np.float64]]:
        """Return the policy in the form of `Bot.range_probabilities`."""
        return dict(zip(self.actions, self.probabilities, strict=True))

    def of_only_hand(self) -> dict[Action, float]:
        """Return a policy of one hand in the form of `Bot.probabilities`, without any zeros."""
        [column] = self.probabilities.T.tolist()
        return {action: each for action, each in zip(self.actions, column, strict=True) if each}
