"""The base class of every bot, and the one bot that can play any game."""

from collections.abc import Mapping, Sequence
from random import Random
from typing import Any, ClassVar, NamedTuple, TypeVar

from upcard.core.game import Game

_Action = TypeVar("_Action")


class TrainedBy(NamedTuple):
    """The kind of run that trains a bot, whose folder can then be given in place of the bot."""

    run_kind: str
    weights_file: str
    """The file in that folder which the bot is given as its option `weights`."""
    earlier_kind: str = ""
    """Another kind of run whose folders it still plays."""


class StatedChoice(NamedTuple):
    """What a bot said that it might do at a decision, and what it then did."""

    probabilities: Sequence[float]
    taken: int
    strength: float = 0.0
    """How well it stood, from -1 to 1, if that is known."""


class Bot:
    """A player. Only `act` must be written. The arguments of its constructor are its options.

    Attributes:
        remembers: Set it to False if nothing carries over from one game to the next. An interval
            can then rest on many more samples.
        clock: In a clocked match, the seconds that the bot has left for this contest.
        is_slow: Set it to True if a game takes it a millisecond or more. AIVAT then saves time in
            its poker matches, and is used wherever a bot has `range_probabilities`.
        is_program: Whether it runs in a process of its own, keeps its own clock, and has `output`.
        data_files: Files, folders or glob patterns, relative to the bot's own file, that go with it
            into a bundle or to a cluster. Those that it opens in most games need not be listed.
        trained_by: For a bot of upcard's that takes `weights`, the kind of run that trains them.

    Example:
        >>> import upcard
        >>> class Caller(upcard.Bot):
        ...     remembers = False
        ...
        ...     def act(self, view, rng):
        ...         return view.check_or_call()
        >>> upcard.match("holdem", Caller, "call", n=100).mean
        0.0
    """

    remembers: bool = True
    clock: float | None = None
    is_slow: bool = False
    is_program: bool = False
    data_files: Sequence[str] = ()
    trained_by: ClassVar[TrainedBy | None] = None

    def start(self, game: Game) -> None:
        """Get ready to play a block of games under the rules `game`."""

    def act(self, view: Any, rng: Random) -> Any:
        """Return an action.

        Args:
            view: What this seat knows. Its fields depend on the game.
            rng: The generator to draw from, so that a seed repeats the match.
        """
        raise NotImplementedError(f"{type(self).__name__} has no act method")

    def probabilities(self, view: Any) -> Mapping[Any, float] | None:
        """Return the chance of each action that `act` might take, if the bot can say."""
        return None

    def range_probabilities(self, view: Any, hands: Any) -> Mapping[Any, Any] | None:
        """Return what it would do at a poker decision with each of many hands, if it can say.

        Local best response and AIVAT ask this, and are far faster than if they must ask hand by
        hand. Asking must change nothing.

        Args:
            view: The decision. It may be one that never happens, and its `hole` is any of the
                hands. The answer must not depend on that, nor on the cards that the bot holds.
            hands: An array [hand, card] of hole cards, each of which could be `view.hole`.

        Returns:
            For each action, an array with its probability for each hand, or one number for all.
            If the bot also has `probabilities`, the two must agree. If not, an estimate will do.
        """
        return None

    def action_values(self, view: Any) -> Mapping[Any, float] | None:
        """Return each action's value by the bot's own measure, if it has one."""
        return None

    def finish(self, view: Any, payoff: float) -> None:
        """Learn how a game ended: the last `view`, and the `payoff` that this bot won."""

    def close(self) -> None:
        """Let go of anything held, after the block's last game."""

    def output(self) -> str:
        """Return what its own process printed."""
        return ""


OPTIONAL_METHODS = ("probabilities", "range_probabilities", "action_values", "finish")


def overrides(bot: Bot, method: str) -> bool:
    """Return whether a bot has its own version of one of the `OPTIONAL_METHODS`."""
    return getattr(getattr(bot, method), "__func__", None) is not getattr(Bot, method)


def draw_action(probabilities: Mapping[_Action, float], rng: Random) -> _Action:
    """Draw an action by its probability."""
    [action] = rng.choices(list(probabilities), list(probabilities.values()))
    return action


class UniformBot(Bot):
    """Takes any of the actions in `view.actions`, each as likely as another."""

    remembers = False

    def choices(self, view: Any) -> Sequence[Any]:
        """Return the actions to choose among."""
        actions: Sequence[Any] = view.actions
        return actions

    def act(self, view: Any, rng: Random) -> Any:
        """Return one of `choices`."""
        choices = self.choices(view)
        return choices[int(rng.random() * len(choices))] if len(choices) > 1 else choices[0]

    def probabilities(self, view: Any) -> Mapping[Any, float]:
        """Return an equal chance for each of `choices`."""
        choices = self.choices(view)
        return dict.fromkeys(choices, 1 / len(choices))
