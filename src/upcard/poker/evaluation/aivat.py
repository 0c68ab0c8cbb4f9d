"""AIVAT for any poker variant. `arena.aivat` names the paper, and checks the bots.

The known bot's real hand is hidden among `ImaginaryHands`, over which the payoff is averaged. That
takes out the luck of its private cards. `correction_terms` takes out that of its choices and of the
other cards. It departs from the paper in these ways:

- The imaginary hands are a sample, so that any variant costs about the same. That adds no bias.
- Expectations over cards are sampled too, and the values are not those of a solved strategy.
- Sealed answers are one moment, in which the other seat's answer is taken as given.
- If both bots are known, each has imaginary hands of its own, and the two estimates are averaged.
"""

import itertools
import statistics
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from upcard.core.bot import Bot, StatedChoice, overrides
from upcard.core.errors import BotFaultError, quoted
from upcard.core.game import Game
from upcard.poker.evaluation.action_values import CallModel
from upcard.poker.evaluation.asking import legal_form, own_probabilities, stated_policy
from upcard.poker.evaluation.correction_terms import CorrectionTerms, SamplingEffort
from upcard.poker.evaluation.imaginary_deals import deals_around
from upcard.poker.evaluation.imaginary_hands import ImaginaryHands
from upcard.poker.range_policy import RangePolicy
from upcard.poker.rules.actions import Action
from upcard.poker.rules.variant import Variant
from upcard.poker.rules.view import View

_USUAL_EFFORT = SamplingEffort()
_TOLERANCE = 1e-6
_HANDS_COMPARED = 10
"""In so many hands of each half block, a bot is also asked about its real hand alone."""


@dataclass(frozen=True)
class PokerAivat:
    """A `CorrectorFactory` for one pairing. Its numbers change the variance, and not the mean.

    Attributes:
        is_known: Whether A states its probabilities, and whether B does.
        hands: The number of imaginary hands for a bot that has `range_probabilities`,
        hands_one_by_one: and for one that has not.
        effort: How many samples its values get.
    """

    is_known: Sequence[bool]
    hands: int = 800
    hands_one_by_one: int = 24
    effort: SamplingEffort = _USUAL_EFFORT

    def __call__(self, game: Game, bots: Sequence[Bot]) -> "PokerCorrector":
        """Return the corrector for a half block."""
        assert isinstance(game, Variant)
        return PokerCorrector(self, game, bots)


class PokerCorrector:
    """The `Corrector`. It makes sure that a bot's answers for its range fit its `probabilities`."""

    def __init__(self, aivat: PokerAivat, game: Variant, bots: Sequence[Bot]) -> None:
        self._aivat, self._game, self._bots = aivat, game, bots
        self._call_models = CallModel(), CallModel()
        self._hands_begun = 0
        self._seat_of_a = 0
        self._terms: dict[int, CorrectionTerms] = {}
        self._decision: tuple[View, RangePolicy, float] | None = None

    def begin(self, state: Any, seat_of_a: int, seed: Sequence[int]) -> None:
        """Deal the imaginary hands of each known bot."""
        aivat, rng = self._aivat, np.random.default_rng(seed)
        self._hands_begun += 1
        self._seat_of_a = seat_of_a
        for side in itertools.compress(range(2), aivat.is_known):
            is_quick = overrides(self._bots[side], "range_probabilities")
            count = aivat.hands if is_quick else aivat.hands_one_by_one
            deals = deals_around(self._game, state.deal, side ^ seat_of_a, count, rng)
            hands = ImaginaryHands(self._game, deals, rng)
            self._terms[side] = CorrectionTerms(
                self._game, hands, self._call_models[side], aivat.effort
            )
            self._terms[side].follow(state)

    def before_action(self, state: Any) -> None:
        """Ask a known bot about its imaginary hands."""
        side, self._decision = state.seat ^ self._seat_of_a, None
        if not (terms := self._terms.get(side)):
            return
        bot, view = self._bots[side], state.view(state.seat)
        terms.policy = policy = stated_policy(bot, terms.hands)
        if not policy:
            raise BotFaultError(f"gave no probabilities in {quoted(state.position())}.")
        if self._hands_begun <= _HANDS_COMPARED and not _agrees(
            policy, own_probabilities(bot, view)
        ):
            raise BotFaultError(
                "gives other probabilities for its range than for its own hand in "
                f"{quoted(state.position())}."
            )
        self._decision = view, policy, terms.real_lead()

    def after_action(self, state: Any, action: Any) -> StatedChoice | None:
        """Add the terms for an action, and for any cards that came after it."""
        choice = None
        if self._decision:
            view, (actions, probabilities), lead = self._decision
            taken = legal_form(action, view)
            if taken not in actions or not probabilities[actions.index(taken), -1]:
                raise BotFaultError(
                    f"played {taken}, which its probabilities rule out, in "
                    f"{quoted(state.position())}."
                )
            choice = StatedChoice(probabilities[:, -1].tolist(), actions.index(taken), lead)
        for terms in self._terms.values():
            terms.follow(state)
        return choice

    def luck(self, state: Any) -> float:
        """Return seat 0's luck in the finished hand."""
        return statistics.fmean(terms.luck for terms in self._terms.values())


def _agrees(policy: RangePolicy, stated: Mapping[Action, float] | None) -> bool:
    """Return whether a policy's last column, which is the real hand's, is the one stated."""
    row = dict(zip(policy.actions, policy.probabilities[:, -1].tolist(), strict=True))
    return stated is not None and all(
        abs(row.get(action, 0) - chance) <= _TOLERANCE for action, chance in stated.items()
    )
