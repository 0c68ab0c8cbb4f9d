"""AIVAT's terms for one hand of poker, from the imaginary hands of one known bot.

The *value* of a moment is the weighted mean of the hands' checkdown values, times a factor for the
betting to come. Each term is a value less its own expectation, so its mean is 0 however poor the
values are:

| After | The term |
|---|---|
| The bot's bet, check, call or fold | That action's value, less the mean over its actions |
| New cards, or the bot's bid or discard | The value now, less the mean if that is played again |
| The end | The real payoff, less the mean payoff of the hands |
"""

from random import Random
from typing import NamedTuple

import numpy as np

from upcard.poker.evaluation.action_values import CallModel, action_values
from upcard.poker.evaluation.imaginary_hands import ImaginaryHands
from upcard.poker.evaluation.range_sampling import (
    sample_discards,
    sample_rows,
    sample_rows_and_moves,
)
from upcard.poker.evaluation.round_values import RoundValues
from upcard.poker.range_policy import RangePolicy
from upcard.poker.rules.actions import FOLD, Action
from upcard.poker.rules.hand import HandState
from upcard.poker.rules.records import HIDDEN_CARD
from upcard.poker.rules.variant import Variant
from upcard.poker.rules.view import Move, View

_UNSEEN_DISCARD = Action("discard", HIDDEN_CARD)
_ANSWERS = ("bid", "discard")
_SAMPLES_FOR_A_STRENGTH = 400


class SamplingEffort(NamedTuple):
    """How many samples an expectation gets.

    Attributes:
        least_trials: The least number of trials,
        trials_for_each_big_blind: how many more for the chips in the pot,
        most_trials: and the most.
        runouts: How many runouts value each trial.
    """

    least_trials: int = 200
    trials_for_each_big_blind: int = 15
    most_trials: int = 6000
    runouts: int = 4


class CorrectionTerms:
    """Follows a hand that has just been dealt, and adds up seat 0's luck in it.

    Attributes:
        hands: The known bot's imaginary hands.
        policy: What it said of them at its last decision. Set it before that is followed.
        luck: The sum of the terms so far.
    """

    def __init__(
        self, game: Variant, hands: ImaginaryHands, calls: CallModel, effort: SamplingEffort
    ) -> None:
        self.hands = hands
        self.policy: RangePolicy | None = None
        self.luck = 0.0
        self._game, self._calls, self._effort = game, calls, effort
        self._rng = Random(int(hands.new_key()))
        self._round_values: RoundValues
        self._their_strength = 0.0

    def real_lead(self) -> float:
        """Return 1 if the real hand is ahead of the observer's, and -1 if it is behind."""
        return float(np.sign(self._round_values.equities(self.hands.seat)[-1] - 0.5))

    def follow(self, state: HandState) -> None:
        """Take in what has happened, unless it is still sealed, and add its terms."""
        hands, view = self.hands, state.view(1 - self.hands.seat)
        if not hands.is_behind(view):
            return
        moves, expected, unseen_discards = hands.new_moves(view), None, None
        if moves and moves[0].action.kind not in _ANSWERS:
            self._follow_bet(moves[0])
            if hands.has_new_events(view) and moves[0].action != FOLD and not hands.is_last_step:
                expected = self._expected_value(view)
        else:
            expected = self._expected_value(view)
            for move, real_move in zip(moves, state.moves[-len(moves) :], strict=False):
                if self.policy and move.action == _UNSEEN_DISCARD:
                    unseen_discards = sample_discards(hands, self.policy)
                    unseen_discards[-1] = real_move.action.amount
                elif move.seat == hands.seat:
                    self._weigh(move.action)
        hands.follow(view, unseen_discards)

        if state.seat is None:
            mean_payoff = float(hands.weights @ hands.payoffs)
            self.luck += state.payoff() - (mean_payoff if expected is None else expected)
        elif expected is not None:
            self.luck += self._value_of_new_moment(view) - expected

    def _follow_bet(self, move: Move) -> None:
        hands, policy = self.hands, self.policy
        if move.seat != hands.seat:
            if cost := max(hands.bets) - hands.bets[move.seat]:
                self._calls.observe(self._their_strength, cost / hands.pot, move.action == FOLD)
            return
        assert policy
        if len(policy.actions) > 1:
            values = action_values(
                hands, self._round_values, policy, self._their_strength, self._calls
            )
            expected = policy.frequencies(hands.weights) @ values
            self.luck += float(values[policy.actions.index(move.action)] - expected)
        self._weigh(move.action)

    def _weigh(self, action: Action) -> None:
        policy, self.policy = self.policy, None
        assert policy
        likelihoods = policy.probabilities[policy.actions.index(action)]
        self._round_values.keep(self.hands.weigh(likelihoods))

    def _value_of_new_moment(self, view: View) -> float:
        hands = self.hands
        self._round_values = RoundValues(
            self._game, hands, self._trials(view) * self._effort.runouts
        )
        self._their_strength = self._game.equity(view, _SAMPLES_FOR_A_STRENGTH, self._rng)
        return hands.growth() * float(hands.weights @ self._round_values.if_called(max(hands.bets)))

    def _expected_value(self, view: View) -> float:
        """Return the mean value after the new moves, with the cards and its answer redrawn."""
        hands, trials = self.hands, self._trials(view)
        rows, moves = sample_rows(hands, trials), hands.moves_for(view, trials)
        for number, move in enumerate(hands.new_moves(view)):
            if self.policy and move.seat == hands.seat:
                rows, moves[:, number] = sample_rows_and_moves(hands, trials, self.policy)
        return float(hands.values_after(rows, moves, self._effort.runouts, hands.new_key()).mean())

    def _trials(self, view: View) -> int:
        effort = self._effort
        for_pot = effort.trials_for_each_big_blind * view.pot // self.hands.big_blind
        return min(effort.least_trials + for_pot, effort.most_trials)
