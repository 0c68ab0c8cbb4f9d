"""A game, Kuhn poker, and a bot for it.

Try it: upcard match examples/kuhn.py examples/kuhn.py:Equilibrium random
"""

from random import Random
from typing import Any, NamedTuple

import numpy as np

from upcard import Bot, Codec, Game, IllegalActionError, State

CARDS = "JQK"
ENDINGS = {"pp": None, "bb": None, "pbb": None, "bp": 1, "pbp": -1}  # None is a showdown.


class View(NamedTuple):
    card: str
    history: str
    actions: tuple[str, ...] = ("p", "b")  # Pass (check or fold) and bet (or call).


class KuhnState(State):
    def __init__(self, cards: str) -> None:
        self.cards, self.history, self.seat = cards, "", 0

    def view(self, seat: int) -> View:
        return View(self.cards[seat], self.history)

    def apply(self, action: str) -> None:
        if self.seat is None or action not in ("p", "b"):
            raise IllegalActionError('an action is "p" or "b", before the hand is over.')
        self.history += action
        self.seat = None if self.history in ENDINGS else len(self.history) % 2

    def default_action(self) -> str:
        return "p"

    def payoff(self) -> float:
        stake = 2 if "b" in self.history else 1
        is_higher = CARDS.index(self.cards[0]) > CARDS.index(self.cards[1])
        return ENDINGS[self.history] or (stake if is_higher else -stake)

    def position(self) -> str:
        return self.cards + self.history

    def __str__(self) -> str:
        return f"{self.cards[0]} against {self.cards[1]}, after {self.history or 'the deal'}"


class KuhnCodec(Codec):
    """Needed only by `upcard.envs`."""

    highs, action_names = np.ones(6, np.float32), ("p", "b")

    def encode(self, view: View) -> tuple[Any, Any]:
        facts = [view.card == card for card in CARDS] + [
            view.history == h for h in ("p", "b", "pb")
        ]
        return np.array(facts, np.float32), np.ones(2, np.int8)

    def decode(self, view: View, action: int) -> str:
        return self.action_names[action]


class Kuhn(Game):
    """Three cards, one each, an ante of 1 and one bet of 1."""

    max_payoff = 2
    unit = "chips a hand"

    def deal(self, rng: Random) -> KuhnState:
        return KuhnState("".join(rng.sample(CARDS, 2)))

    def parse(self, position: str) -> KuhnState:
        state = KuhnState(position[:2])
        for action in position[2:]:
            state.apply(action)
        return state

    def codec(self, **options: Any) -> KuhnCodec:
        return KuhnCodec()


class Equilibrium(Bot):
    """One of Kuhn's equilibria: the one that never opens with a bet."""

    remembers = False

    def act(self, view: View, rng: Random) -> str:
        bets = {"": (0, 0, 0), "p": (1 / 3, 0, 1), "b": (0, 1 / 3, 1), "pb": (0, 1 / 3, 1)}
        return "b" if rng.random() < bets[view.history][CARDS.index(view.card)] else "p"
