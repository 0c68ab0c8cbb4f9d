"""AIVAT in a match: following each game with a corrector, and checking the bots that it trusts.

AIVAT is from Burch, Schmid, Moravčík, Morrill and Bowling (2018), "AIVAT: A New Variance Reduction
Technique for Agent Evaluation in Imperfect Information Games". Where a bot's probabilities are
known, it subtracts the luck of that bot's private cards and random choices, as well as that of the
public cards. `learn.tabular.aivat` does that for any small game, and `poker.evaluation.aivat` for
any poker variant. Each is unbiased whatever its value estimates are and whatever the other bot
does, but only if the known bot plays as it says. So the match checks that, and keeps the usual
estimate as well, to fall back on.

The check adds up three statistics of each choice, whose means are 0 if the probabilities are true:
how far along the list the action lies, the same times the strength of the hand, and how much
likelier the action was than most. By Freedman's inequality, such a sum S of terms within ±1, whose
variances add up to V, passes sqrt(2 V L) + 2 L / 3 with a chance of under 2 exp(-L).
"""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Protocol

from upcard.arena.runner import AivatBlock, BlockResult, GameTraits
from upcard.arena.scoreboard import Scoreboard
from upcard.core.bot import Bot, StatedChoice
from upcard.core.errors import UpcardError
from upcard.core.game import Game, State
from upcard.runtime.tracebacks import what_went_wrong

CORRECTED_REACH = 2
"""How many times its `max_payoff` a game is taken to pay at most after AIVAT, if it does not say.

A match that exceeds this does not use AIVAT for its confidence sequence.
"""

_STATISTICS = 3
_LOG_OF_UNBELIEVABLE = 16.0
_PLAYS_OTHERWISE = "takes its actions more or less often than its probabilities say."


class Corrector(Protocol):
    """Works out AIVAT's correction for one game after another, between the same two bots.

    Its methods raise an error if the bot to act does not answer, or not as it should.
    """

    def begin(self, state: State, seat_of_a: int, seed: Sequence[int]) -> None:
        """Begin a game. `seed` is some numbers that decide any sampling."""

    def before_action(self, state: State) -> None:
        """Ask the bot to act for its probabilities, if it is a known one."""

    def after_action(self, state: State, action: Any) -> StatedChoice | None:
        """Take in an action that has been played. Return the choice that it was, if known."""

    def luck(self, state: State) -> float:
        """Return how much of seat 0's payoff in the finished game was luck."""


CorrectorFactory = Callable[[Game, Sequence[Bot]], Corrector]
"""Takes the game and the bots A and B. It can be pickled."""


class CheckedCorrector:
    """A corrector for one block, which gathers the evidence, and gives up at a bot's failure."""

    def __init__(self) -> None:
        self._corrector: Corrector | None = None
        self._luck: list[list[float]] = []
        self._evidence = [[0.0] * (2 * _STATISTICS) for _ in range(2)]
        self._failures = ["", ""]
        self._seat_of_a = self._side_to_act = 0

    def begin_half(self, corrector: Corrector) -> None:
        """Go on with the fresh bots of a half block, unless a bot has failed."""
        self._corrector = None if any(self._failures) else corrector
        self._luck.append([])

    def begin(self, state: State, seat_of_a: int, seed: Sequence[int]) -> None:
        """Begin a game."""
        self._seat_of_a = seat_of_a
        if self._corrector:
            self._corrector.begin(state, seat_of_a, seed)

    def before_action(self, state: State) -> None:
        """See a state in which a bot is about to act."""
        self._side_to_act = int(state.seat != self._seat_of_a)
        if self._corrector:
            self._blaming_the_bot(self._corrector.before_action, state)

    def after_action(self, state: State, action: Any) -> None:
        """See the action, and the state that it led to."""
        if self._corrector and (
            choice := self._blaming_the_bot(self._corrector.after_action, state, action)
        ):
            evidence = self._evidence[self._side_to_act]
            for place, term in enumerate(_statistics_of(choice)):
                evidence[place] += term

    def end(self, state: State) -> float | None:
        """Return seat 0's luck in the finished game, or None after a failure."""
        if not self._corrector:
            return None
        luck = self._corrector.luck(state)
        self._luck[-1].append(-luck if self._seat_of_a else luck)
        return luck

    def result(self) -> AivatBlock:
        """Return what came of the block."""
        return AivatBlock(self._luck, self._evidence, self._failures)

    def _blaming_the_bot(self, method: Callable[..., Any], *arguments: Any) -> Any:
        try:
            return method(*arguments)
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            failure = str(error)
            if not isinstance(error, UpcardError):
                failure = f"failed when asked for its probabilities: {what_went_wrong(error)}"
            self._corrector, self._failures[self._side_to_act] = None, failure
            return None


def _statistics_of(choice: StatedChoice) -> tuple[float, ...]:
    """Return each statistic of a choice, followed by its variance."""
    probabilities, taken, strength = choice
    squares = math.fsum(each**2 for each in probabilities)
    cubes = math.fsum(each**3 for each in probabilities)
    place = math.fsum(probabilities[:taken]) + probabilities[taken] / 2 - 0.5
    place_variance = (1 - cubes) / 12
    return (
        *(place, place_variance),
        *(strength * place, strength**2 * place_variance),
        *(probabilities[taken] - squares, cubes - squares**2),
    )


class AivatTally(NamedTuple):
    """A pairing's sums with AIVAT, and for A and for B the evidence and the first failure."""

    board: Scoreboard = Scoreboard()
    evidence: Sequence[Sequence[float]] = ((0.0,) * (2 * _STATISTICS),) * 2
    failures: Sequence[str] = ("", "")

    def after(self, result: BlockResult, traits: GameTraits) -> "AivatTally":
        """Return the tally after one more block. A bot that has failed is not trusted again."""
        if result.aivat is None or any(self.failures):
            return self
        luck, more_evidence, failures = result.aivat
        if any(failures):
            return self._replace(failures=failures)
        evidence = [
            [total + more for total, more in zip(*sums, strict=True)]
            for sums in zip(self.evidence, more_evidence, strict=True)
        ]
        failures = [_PLAYS_OTHERWISE if _is_unbelievable(sums) else "" for sums in evidence]
        block = Scoreboard.from_block(result._replace(luck=luck), traits)
        return AivatTally(self.board.after(block), evidence, failures)

    def to_json(self) -> list[Any]:
        """Return what a checkpoint keeps."""
        return [self.board.flat(), self.evidence, self.failures]

    @classmethod
    def from_json(cls, stored: list[Any]) -> "AivatTally":
        """Return the tally that `to_json` wrote."""
        sums, evidence, failures = stored
        return cls(Scoreboard.from_flat(sums), evidence, failures)


def _is_unbelievable(sums: Sequence[float]) -> bool:
    return any(
        abs(total)
        > math.sqrt(2 * max(variance, 0) * _LOG_OF_UNBELIEVABLE) + 2 * _LOG_OF_UNBELIEVABLE / 3
        for total, variance in zip(sums[::2], sums[1::2], strict=True)
    )


def with_aivat(traits: GameTraits) -> GameTraits:
    """Return the traits that the statistics need for a scoreboard of AIVAT's."""
    bound = traits.corrected_bound or CORRECTED_REACH * traits.bound
    return traits._replace(corrects_luck=True, corrected_bound=bound, is_aivat=True)
