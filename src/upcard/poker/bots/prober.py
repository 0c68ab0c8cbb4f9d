"""The opponent that `upcard leaks` plays a bot against, to see it in every situation.

It never looks at its cards, so what the bot does against it depends on the bot's own cards alone.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from random import Random
from typing import Any

from upcard.core.bot import Bot, draw_action
from upcard.poker.leaks.situations import SIZE_BANDS
from upcard.poker.rules import FOLD, Action, View, bid, discard

_BET_CHANCE, _RAISE_CHANCE = 0.5, 0.15
_ALL_IN_SHARE = 0.05
"""Of its bets and raises. With many more, few hands would have bets on the later streets."""
_FOLD_CHANCE = 0.1
_FOLD_CHANCE_WHEN_COMMITTED = 0.6
"""It folds more if a call would cost half its chips, since little betting could follow."""
_BIDS_IN_POTS = (0, 0.25, 0.5, 1, 1.5, 2.5, 5)


class Prober(Bot):
    """Tries every size of bet and bid, whatever its cards."""

    remembers = False

    def act(self, view: View, rng: Random) -> Action:
        """Draw an action from its `probabilities`."""
        chances = self.probabilities(view)
        return draw_action(chances, rng)

    def probabilities(self, view: View) -> Mapping[Action, float]:
        """Return the chance of each action. Sizes that the rules make equal are one action."""
        chances = defaultdict[Action, float](float)
        for action, chance in _choices(view):
            chances[action] += chance
        return dict(chances)

    def range_probabilities(self, view: View, hands: Any) -> Mapping[Action, float] | None:
        """Return the same for all hands, except at a discard, whose actions are the cards."""
        return None if view.discards else self.probabilities(view)


def _choices(view: View) -> Iterator[tuple[Action, float]]:
    if view.is_bidding:
        for pots in _BIDS_IN_POTS:
            yield bid(min(round(pots * view.pot), view.stack)), 1 / len(_BIDS_IN_POTS)
    elif view.discards:
        for card in view.discards:
            yield discard(card), 1 / len(view.discards)
    else:
        yield from _betting_choices(view)


def _betting_choices(view: View) -> Iterator[tuple[Action, float]]:
    faces_a_bet = bool(view.to_call and view.moves and view.moves[-1].action.kind == "raise")
    folding, raising = 0.0, _BET_CHANCE
    if faces_a_bet:
        is_committed = 2 * view.to_call >= view.stack
        folding = _FOLD_CHANCE_WHEN_COMMITTED if is_committed else _FOLD_CHANCE
        raising = _RAISE_CHANCE
        yield FOLD, folding
    yield view.check_or_call(), 1 - folding - raising
    yield view.raise_or_call(view.max_raise), raising * _ALL_IN_SHARE
    called, pot = view.bet + view.to_call, view.pot + view.to_call
    for band in SIZE_BANDS:
        chance = raising * (1 - _ALL_IN_SHARE) / len(SIZE_BANDS)
        yield view.raise_or_call(called + band.typical * pot), chance
