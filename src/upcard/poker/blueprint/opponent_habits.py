"""Counting what an opponent does in each situation, and comparing that with the blueprint."""

import math

import numpy as np

from upcard.poker.blueprint.abstract_hand import TREE_SIZE
from upcard.poker.blueprint.betting_policy import Numbers
from upcard.poker.blueprint.public_history import stage_histories
from upcard.poker.blueprint.situations import (
    ACTION_CLASSES,
    KEPT_SIZES,
    RAISES,
    SITUATIONS,
    SIZES_FACED,
    class_of,
    parts_of_situations,
    pot_fraction_of,
    situation_after,
)
from upcard.poker.blueprint.stages import first_steps
from upcard.poker.rules import Action, Variant, View
from upcard.poker.rules.records import BIDS

_PRIOR_ACTIONS = 4.0
"""In each situation, the prior counts as this many of the opponent's actions."""
_PRIOR_POOLED_ACTIONS = 1.5
_LEAST_FREQUENCY = 0.01
_DEVIATIONS_TO_IGNORE, _EVIDENCE_FOR_CERTAINTY = 3.0, 60.0


class OpponentHabits:
    """What the opponent has done so far.

    Attributes:
        counts: [stage, situation, class]: the number of its actions.
        sizes: [stage, situation, sample]: the pot fractions of its latest raises, or `TREE_SIZE`.
    """

    def __init__(self, game: Variant) -> None:
        self._game = game
        self._is_bidding = first_steps(game.rules)["asks"] == BIDS
        self.counts = np.zeros((len(self._is_bidding), SITUATIONS, ACTION_CLASSES))
        self.sizes = np.full((len(self._is_bidding), SITUATIONS, KEPT_SIZES), TREE_SIZE)

    def observe(self, view: View) -> None:
        """Count the opponent's actions in a finished hand."""
        for stage in stage_histories(view, self._game.rules, self._game.stakes):
            for place, (before, action) in enumerate(stage.actions):
                has_choice = before.is_bidding or before.to_call or before.max_raise
                if before.seat != view.seat and has_choice:
                    situation = situation_after(stage.actions[:place], before)
                    self._count((stage.state.stage, situation), action, before)

    def _count(self, where: tuple[int, int], action: Action, before: View) -> None:
        action_class = class_of(action, before)
        if not before.is_bidding and action_class >= RAISES:
            action_class, sizes = RAISES, self.sizes[where]
            earlier = int(self.counts[where][RAISES])
            places = slice(earlier, None) if earlier < KEPT_SIZES else earlier % KEPT_SIZES
            sizes[places] = pot_fraction_of(action.amount, before)
        self.counts[where][action_class] += 1

    def evidence(self, usual: Numbers) -> float:
        """Return how sure it is, from 0 to 1, that the opponent differs from the blueprint.

        `usual` is in proportion to the blueprint's frequencies. This is a G-test, which must pass
        its mean by several standard deviations before it counts at all.
        """
        is_known = usual.any(axis=-1, keepdims=True)
        counts = self.counts * is_known
        expected = counts.sum(axis=-1, keepdims=True) * _frequencies(usual).clip(_LEAST_FREQUENCY)
        is_seen = counts > 0
        statistic = 2 * np.sum(counts[is_seen] * np.log(counts[is_seen] / expected[is_seen]))
        freedom = np.sum(is_seen.any(axis=-1) * (np.count_nonzero(usual, axis=-1) - 1))
        excess = statistic - freedom - _DEVIATIONS_TO_IGNORE * math.sqrt(2 * freedom)
        return float(np.clip(excess / _EVIDENCE_FOR_CERTAINTY, 0, 1))

    def frequencies(self, usual: Numbers) -> Numbers:
        """Return the posterior mean of the opponent's frequencies.

        The prior is the blueprint's, scaled by how the opponent differs from it in like situations.
        Those are first all with as many raises so far, and then the ones among them that have the
        same size of bet. Folds to a first bet thus say nothing about folds to a raise.
        """
        prior = _frequencies(_frequencies(usual) + _LEAST_FREQUENCY * (usual > 0))
        raises, size_faced = parts_of_situations()
        for like in (2 * raises + (size_faced > 0), SIZES_FACED * raises + size_faced):
            groups = np.where(self._is_bidding[:, None], -1, like)
            expected = self.counts.sum(axis=-1, keepdims=True) * prior
            for group in np.unique(groups):
                totals = (each[groups == group].sum(axis=0) for each in (self.counts, expected))
                seen, foreseen = (total + _PRIOR_POOLED_ACTIONS for total in totals)
                prior[groups == group] *= seen / foreseen
            prior = _frequencies(prior)
        return _frequencies(self.counts + _PRIOR_ACTIONS * prior)


def _frequencies(amounts: Numbers) -> Numbers:
    totals = amounts.sum(axis=-1, keepdims=True)
    frequencies: Numbers = amounts / np.where(totals > 0, totals, 1)
    return frequencies
