"""What the arena needs of a game and of a bot. All of it is plain Python.

A game has two seats, 0 and 1, and what one wins the other loses.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from random import Random
from typing import TYPE_CHECKING, Any

from upcard.core.errors import InputError
from upcard.core.narration import Narrator

if TYPE_CHECKING:
    from numpy.typing import NDArray

CONTEST_DEALS = 1000
"""The games for which a bot has one clock."""


class State(ABC):
    """One game in progress, hidden cards included. Bots never see it."""

    seat: int | None
    """Whose turn it is, or None once the game is over."""

    @abstractmethod
    def view(self, seat: int) -> Any:
        """Return what `seat` knows, as an immutable value."""

    @abstractmethod
    def apply(self, action: Any) -> None:
        """Play an action, or raise `IllegalActionError` and change nothing."""

    @abstractmethod
    def default_action(self) -> Any:
        """Return the legal action that stands in for a bot's fault."""

    @abstractmethod
    def payoff(self) -> float:
        """Return what seat 0 has won, once the game is over."""

    @abstractmethod
    def position(self) -> str:
        """Return the deal and the play so far as one line, which `Game.parse` reads back."""

    def luck(self, seed: int) -> float:
        """Return how much of seat 0's payoff was luck. Its mean must be 0 however bots play."""
        return 0.0


class Codec(ABC):
    """A game's views as arrays and its actions as numbers, which `upcard.envs` needs."""

    highs: "NDArray[Any]"
    """The largest value of each number in an observation. The least is 0."""
    action_names: tuple[str, ...]

    @abstractmethod
    def encode(self, view: Any) -> "tuple[NDArray[Any], NDArray[Any]]":
        """Return an observation like `highs`, and an int8 mask with a 1 for each legal action."""

    @abstractmethod
    def decode(self, view: Any, action: int) -> Any:
        """Return the game's own form of a legal action."""


class Game(ABC):
    """A set of rules. Its constructor's arguments are its options."""

    max_payoff: float
    """The most that either seat can win."""
    unit: str = "points a game"
    """What a mean payoff is measured in."""
    families: tuple[str, ...] = ()
    """Games of one family have the same kind of view, and so share its named bots."""
    version: int = 1
    """Raised when a seed would deal or pay differently, so that an older run is not continued."""
    block_deals: int = 100
    """How many deals a bot plays before the arena replaces it with a fresh one."""
    default_n: int = 10_000
    """The games in a match, unless the user says."""
    knows_luck: bool = False
    """Its states have `luck`."""
    fold_cost: float = 0.0
    """What folding every game costs a game, if games can be played in clocked contests."""

    @abstractmethod
    def deal(self, rng: Random) -> State:
        """Begin a game. A mirrored deal gets the same `rng`, so take all the luck from it now."""

    @abstractmethod
    def parse(self, position: str) -> State:
        """Return the state that `State.position` wrote."""

    def codec(self, **options: Any) -> Codec:
        """Return how an agent in an environment sees this game."""
        raise InputError(f"{type(self).__name__} needs a method codec to be an environment.")

    def narrator(self) -> Narrator:
        """Return how this game is shown to a person."""
        return Narrator(self)

    def export(self, position: str, names: Sequence[str]) -> list[str]:
        """Return a finished game as PHH hand histories."""
        raise InputError("only holdem and freezeout hands can be exported as PHH.")


class Bot:
    """A player. Its constructor's arguments are its options, and only `act` must be written."""

    remembers: bool = True
    """Set False if nothing carries over between games. Intervals can then rest on more samples."""
    clock: float | None = None
    """In a clocked match, its seconds left for this contest."""
    is_program: bool = False
    """It runs in a process of its own, keeps its own clock, and has `output`."""

    def start(self, game: Game) -> None:
        """Get ready for a block of games."""

    def act(self, view: Any, rng: Random) -> Any:
        """Return an action. Drawing only from `rng` lets a seed repeat a match."""
        raise NotImplementedError(f"{type(self).__name__} has no act method")

    def probabilities(self, view: Any) -> Mapping[Any, float] | None:
        """Return the chance of each action that `act` might take, if the bot can say."""
        return None

    def action_values(self, view: Any) -> Mapping[Any, float] | None:
        """Return what each action is worth by the bot's own measure, if it has one."""
        return None

    def finish(self, view: Any, payoff: float) -> None:
        """See how a game ended, and what this bot won."""

    def close(self) -> None:
        """Let go of anything held, after the block's last game."""

    def output(self) -> str:
        """Return what its own process printed."""
        return ""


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
