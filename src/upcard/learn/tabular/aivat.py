"""AIVAT for any game that can be walked, with exact values. `arena.aivat` names the paper.

Once one bot's strategy is fixed, the other seat faces a tree of its own infosets, in which chance
and the known bot make all the other moves. Let it be expected to play some strategy t. The walk
gives the value V(I) of each of its infosets under t, and Q(I, a) of each action. AIVAT's imaginary
observations and correction terms then cancel down to

    estimate = the value of t + the sum over its real decisions of Q(I, a) - V(I)

Its mean is that seat's true value, whatever it really plays. Only the variance depends on t. As in
the paper, t is the known bot's own strategy for that seat. If both bots are known, t is the other's
true strategy, and its terms are luck too. The estimate is then the exact value of the game.
"""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from upcard.core.bot import Bot, StatedChoice
from upcard.core.errors import BotFaultError
from upcard.core.game import Game, State
from upcard.learn.tabular.bot_strategy import ActionFinder
from upcard.learn.tabular.sequence_form import (
    SEATS,
    SequenceForm,
    Strategies,
    Vector,
)
from upcard.learn.tabular.states import shown_position
from upcard.learn.tabular.walk import Infoset, WalkedGame, walk_game

_TOLERANCE = 1e-6
_WALKS_KEPT = 2
_finders: dict[bytes, tuple[WalkedGame, ActionFinder]] = {}
"""A process walks a game once, for all its blocks."""


class SeatValues(NamedTuple):
    """What A wins in one seat if both play as expected, and what each sequence of B's adds.

    It is the other way round if B is the only known bot.
    """

    value: float
    advantages: list[float]


@dataclass(frozen=True)
class TabularAivat:
    """A `CorrectorFactory` for one pairing.

    Attributes:
        checksum: The digest of the game's sequence form, under which a process keeps its walk.
        strategies: The strategies of A and of B, or None for a bot that is not known.
        values: The value and the advantages, for each seat that A may have.
    """

    checksum: bytes
    strategies: Sequence[Strategies | None]
    values: Sequence[SeatValues]

    @classmethod
    def for_bots(
        cls, walked: WalkedGame, strategies: Sequence[Strategies | None]
    ) -> "TabularAivat":
        """Work out the values. At least one of the two bots must be known."""
        first, second = strategies
        known = first or second
        assert known
        of_a, of_b = first or known, second or known
        values = []
        for seat in SEATS:
            by_seat = (of_a[0], of_b[1]) if seat == 0 else (of_b[0], of_a[1])
            observer = 1 - seat if first else seat
            advantages = _advantages(walked.form, observer, by_seat) * (-1 if first else 1)
            value = walked.form.value(seat, by_seat[seat], by_seat[1 - seat])
            values.append(SeatValues(value, advantages.tolist()))
        checksum = walked.form.checksum()
        _finder_for(checksum, lambda: walked)
        return cls(checksum, strategies, values)

    def __call__(self, game: Game, bots: Sequence[Bot]) -> "TabularCorrector":
        """Return the corrector for a half block."""
        walked, finder = _finder_for(self.checksum, functools.partial(walk_game, game))
        return TabularCorrector(self, walked, finder, bots)


def _finder_for(checksum: bytes, walk: Callable[[], WalkedGame]) -> tuple[WalkedGame, ActionFinder]:
    if checksum not in _finders:
        if len(_finders) == _WALKS_KEPT:
            _finders.clear()
        walked = walk()
        _finders[checksum] = walked, ActionFinder(walked.game)
    return _finders[checksum]


def _advantages(form: SequenceForm, seat: int, strategies: Strategies) -> Vector:
    """Return Q(I, a) - V(I) for each of a seat's sequences, or 0 where the other never leads."""
    treeplex, own, theirs = form.treeplexes[seat], strategies[seat], strategies[1 - seat]
    weighted = treeplex.advantages(own, form.counterfactual_values(seat, own, theirs))
    reach = treeplex.by_sequence(form.others_reach(seat, theirs))
    advantages = np.zeros_like(own)
    np.divide(weighted, reach, out=advantages, where=reach > 0)
    return advantages


class TabularCorrector:
    """The `Corrector`. It makes sure that each known bot still states the strategy that it did."""

    def __init__(
        self, aivat: TabularAivat, walked: WalkedGame, finder: ActionFinder, bots: Sequence[Bot]
    ) -> None:
        self._aivat, self._infosets, self._finder, self._bots = aivat, walked.infosets, finder, bots
        self._seat_of_a = 0
        self._estimate = 0.0
        self._infoset: Infoset | None = None
        self._stated: list[float] | None = None

    def begin(self, state: State, seat_of_a: int, seed: Sequence[int]) -> None:
        """Start the estimate of a new game from the value of the expected strategies."""
        self._seat_of_a = seat_of_a
        self._estimate = self._aivat.values[seat_of_a].value

    def before_action(self, state: State) -> None:
        """Find the infoset, and ask a known bot about it."""
        seat = state.seat
        assert seat is not None
        view, side = state.view(seat), int(seat != self._seat_of_a)
        self._infoset = infoset = self._infosets[seat].get(view)
        if infoset is None:
            position = shown_position(state.position())
            raise BotFaultError(f"met the position {position}, which the game's deals leave out.")
        self._stated = None
        if (strategies := self._aivat.strategies[side]) and (width := len(infoset.actions)) > 1:
            start = infoset.first_sequence
            self._stated = strategies[seat][start : start + width].tolist()
            now = self._finder.probabilities(self._bots[side].probabilities(view), infoset)
            if not now or any(
                abs(a - b) > _TOLERANCE for a, b in zip(now, self._stated, strict=True)
            ):
                position = shown_position(infoset.position)
                raise BotFaultError(f"changes its probabilities in {position} as it plays.")

    def after_action(self, state: State, action: Any) -> StatedChoice | None:
        """Add the action's advantage, if it is the unknown bot's."""
        infoset = self._infoset
        assert infoset
        if len(infoset.actions) == 1:
            return None
        index = self._finder.index_of(action, infoset)
        if self._stated is None:
            advantages = self._aivat.values[self._seat_of_a].advantages
            self._estimate += advantages[infoset.first_sequence + index]
            return None
        if not self._stated[index]:
            position = shown_position(infoset.position)
            raise BotFaultError(f"played {action} in {position}, which its probabilities rule out.")
        return StatedChoice(self._stated, index)

    def luck(self, state: State) -> float:
        """Return seat 0's payoff, less the estimate."""
        return float(state.payoff()) - (-self._estimate if self._seat_of_a else self._estimate)
