"""What upcard needs of a game: `Game` and `State`, and optionally a `Codec` and a `Narrator`.

A game has two seats, 0 and 1, and what one seat wins the other loses. `examples/kuhn.py` is a whole
game in plain Python.
"""

import dataclasses
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from random import Random
from typing import TYPE_CHECKING, Any

from upcard.core.errors import InputError, NotEnumerableError, quoted
from upcard.core.narration import Event, Scene

if TYPE_CHECKING:
    from numpy.typing import NDArray

CONTEST_DEALS = 1000
"""The number of games in a contest, for which a bot has one clock."""


class State(ABC):
    """One game in progress, with its hidden cards. Bots never see it, only views of it.

    Attributes:
        seat: Whose turn it is, 0 or 1, or None once the game is over.
    """

    seat: int | None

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
        """Return how much of seat 0's payoff was luck, for a game that `knows_luck`.

        Its mean must be 0 however the bots play. `seed` is for any sampling that it needs.
        """
        return 0.0


class Codec(ABC):
    """A game's views as arrays and its actions as numbers, for environments and learners.

    Attributes:
        highs: The largest value of each number in an observation. The least is 0.
        action_names: A name for each numbered action.
    """

    highs: "NDArray[Any]"
    action_names: tuple[str, ...]

    @abstractmethod
    def encode(self, view: Any) -> "tuple[NDArray[Any], NDArray[Any]]":
        """Return an observation like `highs`, and an int8 mask with a 1 for each legal action."""

    @abstractmethod
    def decode(self, view: Any, action: int) -> Any:
        """Return the game's own form of a legal action."""


class Narrator:
    """Shows a game to a person, and reads what the person types.

    This one works for any game, by printing its views. A game's own narrator extends it. All is
    told from one seat's view, so nothing that the seat should not know can show.

    Attributes:
        hint_bot: The bot whose advice a person gets.
        game_name: What one payoff comes from, such as "hand".
        outcomes: Every value that `facets` can give, in their natural order.
    """

    hint_bot = ""
    game_name = "game"
    outcomes: tuple[str, ...] = ()

    def __init__(self, game: "Game") -> None:
        self.game = game

    def scene(self, view: Any) -> Scene:
        """Return the table as a seat sees it."""
        return Scene(str(view))

    def infoset_name(self, view: Any) -> str:
        """Return what a seat knows as one short line, such as "card=J, history=pb"."""
        if dataclasses.is_dataclass(view):
            names = [field.name for field in dataclasses.fields(view) if field.compare]
        else:
            names = getattr(view, "_fields", [])
        shown = (f"{name}={getattr(view, name)}" for name in names if name != "actions")
        return (", ".join(shown) or "nothing") if names else str(view)

    def events(self, view: Any) -> list[Event]:
        """Return all that has happened. A later view's events begin with an earlier one's."""
        return []

    def choices(self, view: Any) -> list[str]:
        """Return what a person may type."""
        return [self.name_of(action) for action in getattr(view, "actions", ())]

    def name_of(self, action: Any) -> str:
        """Return an action as text."""
        return str(action)

    def allows(self, view: Any, action: Any) -> bool:
        """Return False if the view shows an action to be illegal."""
        return not hasattr(view, "actions") or self.name_of(action) in self.choices(view)

    def read_action(self, view: Any, text: str) -> Any:
        """Return what `State.apply` is to be given for a person's text."""
        named = {self.name_of(action).lower(): action for action in getattr(view, "actions", ())}
        return named.get(text.lower(), text)

    def moments(self, position: str) -> list[str]:
        """Return the positions that lead up to a position, ending with itself."""
        return [position]

    def views_at(self, position: str) -> list[Any]:
        """Return the views of the seat to act: at its earlier turns in this deal, and now."""
        return own_views(parse_given(self.game, each) for each in self.moments(position))

    def facets(self, position: str, seat: int) -> dict[str, str]:
        """Return how a report groups a finished game, as in {"Ending": "Showdown"}."""
        return {}

    def open_scene(self, state: State, seat: int) -> Scene:
        """Return the table from a seat, with the other's cards face up."""
        return self.scene(state.view(seat))._replace(other=self.scene(state.view(1 - seat)).own)

    def replay_scenes(self, state: State, seat: int) -> list[Scene]:
        """Return the open scenes that the last action led to, such as a trick and then a deal."""
        return [self.open_scene(state, seat)]


def parse_given(game: "Game", position: str) -> State:
    """Parse a position that a person gave. A user's `parse` may fail at a typo in any way."""
    try:
        return game.parse(position)
    except InputError:
        raise
    except (LookupError, TypeError, ValueError) as error:
        raise InputError(
            f"{type(game).__name__}.parse cannot read the position {quoted(position)} "
            f"({type(error).__name__}: {error}). Write it as the game's `position` does."
        ) from None


def own_views(states: Iterable[State]) -> list[Any]:
    """Return the views at which the last state's seat is to act."""
    *earlier, now = states
    seat = seat_to_act(now)
    return [state.view(seat) for state in (*earlier, now) if state.seat == seat]


def seat_to_act(state: State) -> int:
    """Return whose turn it is in a position that a person gave, or refuse one that is over."""
    if state.seat is None:
        raise InputError("the game is over in this position, so take its last moves off.")
    return state.seat


class Game(ABC):
    """A set of rules. The arguments of its constructor are its options, as in "holdem:stack=200".

    Attributes:
        max_payoff: The most that either seat can win in one game. Every game must set it.
        unit: What a mean payoff is measured in.
        families: Games of one family have the same kind of view, and so share its named bots.
        version: Raise it when a seed would deal or pay differently, so that a run that began
            under the old rules is not continued.
        block_deals: How many deals a bot plays before the arena replaces it with a fresh one.
        default_n: The number of games in a match, unless the user says otherwise.
        knows_luck: Whether its states have a method `luck`.
        max_corrected_payoff: The most that a deal and its mirror pay on average once their luck is
            subtracted. Only if it is set can a match until decided use the luck.
        fold_cost: What it costs a game, on average, to fold every game. If it is above 0, clocked
            matches are played in contests.
        series_deals: How many successive deals share something hidden, such as a secret rank. It
            must divide `block_deals`. Above 1, a match deals with `deal_in_series`.

    A game in a Python file may also list `data_files`, as a `Bot` may.
    """

    max_payoff: float
    unit: str = "points a game"
    families: tuple[str, ...] = ()
    version: int = 1
    block_deals: int = 100
    default_n: int = 10_000
    knows_luck: bool = False
    max_corrected_payoff: float | None = None
    fold_cost: float = 0.0
    series_deals: int = 1

    @abstractmethod
    def deal(self, rng: Random) -> State:
        """Begin a game. Draw all its cards from `rng` now, so that its mirror gets the same."""

    def deal_in_series(self, rng: Random, series: Random, number: int) -> State:
        """Begin one of the `series_deals` games that share something hidden.

        Args:
            rng: The generator for this game's own cards.
            series: The generator for what they share. It starts the same for each of them.
            number: The game's number. The two players change seats from one number to the next.
        """
        return self.deal(rng)

    def deals(self) -> Iterable[tuple[State, float]]:
        """Yield every state that `deal` can begin with, and its probability.

        With this a game can be solved exactly, and a bot's exploitability measured. Each view must
        then be an information set: it is hashable, lists the legal `actions`, and holds all that
        its seat has seen and done.
        """
        raise NotEnumerableError(
            f"{type(self).__name__} has no method deals, which the exact methods need."
        )

    @abstractmethod
    def parse(self, position: str) -> State:
        """Return the state that `State.position` wrote."""

    def self_check(self) -> None:  # noqa: B027
        """Raise `InputError` if the game cannot be played. `load_game` calls this."""

    def codec(self, **options: Any) -> Codec:
        """Return how an agent in an environment sees this game."""
        raise InputError(f"{type(self).__name__} needs a method codec to be an environment.")

    def narrator(self) -> Narrator:
        """Return how this game is shown to a person."""
        return Narrator(self)

    def export(self, position: str, names: Sequence[str]) -> list[str]:
        """Return a finished game as PHH hand histories. `names` are the players', by seat."""
        raise InputError("only holdem and freezeout hands can be exported as PHH.")
