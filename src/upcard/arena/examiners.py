"""A bot that may question its opponent, as a local best response does."""

from collections.abc import Callable, Sequence
from typing import Any

from upcard.core.bot import Bot
from upcard.core.game import State


class Examiner(Bot):
    """A bot that is shown its opponent's code, but never its opponent's cards.

    It must be A, the first bot of its pairing.
    """

    def examine(self, opponent: Bot, make_spare: Callable[[], Bot]) -> None:
        """Meet the opponent, after `start`. `make_spare` makes another, which is not started."""

    def watch(self, view: Any, is_their_turn: bool, seed: Sequence[int] | None) -> None:
        """See its own view before each action. Only at the first of a game is there a `seed`."""


class ExaminersEyes:
    """Shows an examiner its view of each game."""

    def __init__(self, examiner: Examiner) -> None:
        self._examiner = examiner
        self._seat = 0
        self._seed: Sequence[int] | None = None

    def begin(self, state: State, seat_of_a: int, seed: Sequence[int]) -> None:
        """Begin a game."""
        self._seat, self._seed = seat_of_a, seed

    def before_action(self, state: State) -> None:
        """See a state in which a bot is about to act."""
        self._examiner.watch(state.view(self._seat), state.seat != self._seat, self._seed)
        self._seed = None

    def after_action(self, state: State, action: Any) -> None:
        """Do nothing, since the next view shows as much of the action as the examiner may know."""
