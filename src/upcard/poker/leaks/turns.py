"""A finished hand as a list of the players' turns, each with the chips that were at stake."""

import functools
from typing import NamedTuple

from upcard.core.errors import IllegalActionError, InputError, quoted
from upcard.poker.leaks.streets import Street, streets_by_step
from upcard.poker.rules.actions import Action, read_action
from upcard.poker.rules.variant import Variant
from upcard.poker.rules.view import View

_read_word = functools.lru_cache(maxsize=4096)(read_action)


class Turn(NamedTuple):
    """One action that a player chose. Amounts are in chips, as they stood before it.

    Attributes:
        seat: The player's seat.
        action: What it did.
        street: Where in the hand it did so.
        number: How many actions of the hand came before.
        pot: The pot, with the bets of this street.
        bet: What the player had put in on this street.
        to_call: What a call would have cost.
        is_all_in: Whether it is a raise that puts in the effective stack.
        hole: The player's cards, as far as they are known.
        view: All that the player knew, or None if the game's rules are not known.
    """

    seat: int
    action: Action
    street: Street
    number: int
    pot: int
    bet: int
    to_call: int
    is_all_in: bool
    hole: tuple[int, ...]
    view: View | None = None

    @property
    def risk(self) -> int:
        """The chips that a bet or a raise puts in."""
        return self.action.amount - self.bet

    @property
    def size(self) -> float:
        """What a bet or a raise adds to a call, as a share of the pot after that call."""
        return (self.risk - self.to_call) / max(self.pot + self.to_call, 1)

    @property
    def break_even(self) -> float:
        """How often a bet or a raise must win the pot at once, if it loses whenever it does not."""
        return self.risk / (self.pot + self.risk)


def replay_turns(game: Variant, position: str) -> list[Turn]:
    """Return the turns of a finished hand.

    A check by a player who could not bet is left out, since it was no choice.

    Raises:
        InputError: The position is not a finished hand of this game.
    """
    cards, *words = position.split() or [""]
    state, streets, has_bids = game.parse(cards), streets_by_step(game.rules), game.rules.has_bids
    turns = []
    for number, word in enumerate(words):
        if (seat := state.seat) is None:
            raise InputError(f"the hand {quoted(position)} is over before {quoted(word)}.")
        view, street = state.view(seat), streets[state.step]
        try:
            action = _read_word(word, has_bids=has_bids)
            state.apply(action)
        except IllegalActionError as error:
            raise InputError(f"the hand {quoted(position)} is not legal: {error}") from None
        if action.kind != "check" or view.max_raise:
            is_all_in = action.kind == "raise" and state.moves[-1].is_all_in
            chips = view.pot, view.bet, view.to_call
            turns.append(Turn(seat, action, street, number, *chips, is_all_in, view.hole, view))
    if state.seat is not None:
        raise InputError(f"the hand {quoted(position)} is not finished.")
    return turns


def position_before(position: str, number: int) -> str:
    """Return a hand as it stood after its first `number` actions. An empty one stays empty."""
    return " ".join(position.split()[: number + 1])
