"""The six opponents of DeepToep's write-up, as its program plays them.

All answer a toep at random. Only the two random ones ever open with a toep.
"""

from collections.abc import Sequence

from upcard.core.game import UniformBot
from upcard.toepen.game import View
from upcard.toepen.rules import CALL, FOLD, TOEP


class RandomPlay(UniformBot):
    """Any legal action."""

    folds = True

    def choices(self, view: View) -> Sequence[int]:
        """Return the actions to choose among."""
        actions = view.actions
        if CALL not in actions:
            return self.plays(view)
        return actions if self.folds else actions[: actions.index(FOLD)]

    def plays(self, view: View) -> Sequence[int]:
        """Return the choices on the bot's own turn."""
        return view.actions


class Lowest(RandomPlay):
    """Its lowest legal card."""

    def plays(self, view: View) -> Sequence[int]:
        """Return its one card."""
        return view.actions[:1]


class Highest(RandomPlay):
    """Its highest card of the suit led; when leading or void, its lowest."""

    def plays(self, view: View) -> Sequence[int]:
        """Return its one card."""
        cards = view.actions[:-1] if view.actions[-1] == TOEP else view.actions
        follows = view.led is not None and cards[0] % 4 == view.led % 4
        return cards[-1:] if follows else cards[:1]


class RandomNoFold(RandomPlay):
    """Like random, but never folds."""

    folds = False


class LowestNoFold(Lowest):
    """Like lowest, but never folds."""

    folds = False


class HighestNoFold(Highest):
    """Like highest, but never folds."""

    folds = False
