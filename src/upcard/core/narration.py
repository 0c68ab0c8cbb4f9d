"""How a game is shown to a person, and reads what they type.

All of it is told from one seat's view, so nothing that the seat should not know can show.
"""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from upcard.core.errors import InputError

if TYPE_CHECKING:
    from upcard.core.game import Game, State

HIDDEN = "??"
"""A card that lies face down. Any other is named like "Ah"."""

Who = Literal["own", "other", ""]


class Place(NamedTuple):
    """What lies before one player."""

    cards: tuple[str, ...] = ()
    note: str = ""


class Scene(NamedTuple):
    """The table at one moment."""

    title: str
    middle: tuple[str, ...] = ()
    own: Place = Place()
    other: Place = Place()


class Event(NamedTuple):
    """Something that a player did, or that just happened."""

    who: Who
    text: str
    cards: tuple[str, ...] = ()


class Narrator:
    """Tells any game, if plainly. A game's own narrator extends it."""

    hint_bot = ""
    """The bot whose advice a person gets."""
    game_name = "game"
    """What one payoff comes from."""
    outcomes: tuple[str, ...] = ()
    """All that `facets` can give, in their natural order."""

    def __init__(self, game: "Game") -> None:
        self.game = game

    def scene(self, view: Any) -> Scene:
        """Return the table as a seat sees it."""
        return Scene(str(view))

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
        """Return the positions on the way to one, and that one."""
        return [position]

    def views_at(self, position: str) -> list[Any]:
        """Return the views of the seat to act: at its earlier turns in this deal, and now."""
        return own_views(map(self.game.parse, self.moments(position)))

    def facets(self, position: str, seat: int) -> dict[str, str]:
        """Return ways to sort a finished game, each with where this one falls."""
        return {}

    def open_scene(self, state: "State", seat: int) -> Scene:
        """Return the table from a seat, with the other's cards face up."""
        return self.scene(state.view(seat))._replace(other=self.scene(state.view(1 - seat)).own)


def own_views(states: Iterable["State"]) -> list[Any]:
    """Return the views at which the last state's seat is to act."""
    *earlier, now = states
    if (seat := now.seat) is None:
        raise InputError("the game is over in this position, so take its last moves off.")
    return [state.view(seat) for state in (*earlier, now) if state.seat == seat]


def is_unknown(group: str) -> bool:
    """Return whether a typed position leaves a group of cards open, as "??" does."""
    return not group.strip("?")


def seats_named(groups: Sequence[str]) -> tuple[Sequence[int], list[str]]:
    """Return the seats that a typed hand may be in, and the groups that are known, it first."""
    if len(groups) > 1 and is_unknown(groups[0]):
        return [1], list(groups[1:])
    if len(groups) > 1 and is_unknown(groups[1]):
        return [0], [groups[0], *groups[2:]]
    return [0, 1], list(groups)
