"""What a poker player can do."""

import functools
import re
from typing import Any, NamedTuple

import numpy as np

from upcard.core.errors import IllegalActionError, as_integer, quoted
from upcard.poker.rules import betting

KIND_NUMBERS = {
    "fold": betting.FOLD,
    "check": betting.CHECK,
    "call": betting.CALL,
    "raise": betting.RAISE,
    "bid": betting.BID,
}
_WHOLE_WORDS = {"fold": "f", "check": "x", "call": "c"}
_LETTERS = _WHOLE_WORDS | {"raise": "r", "bid": "b"}
_KIND_NAMED = {name: kind for kind, letter in _LETTERS.items() for name in (kind, letter)}
_KIND_NAMED |= {"raise to": "raise", "bet": "raise"}
_TEXT = re.compile(r"([a-z]+|raise to) *([0-9]{0,18})")


class Action(NamedTuple):
    """A "fold", "check", "call", "raise" or "bid". A raise, or a bet, is *to* a street's total."""

    kind: str
    amount: int = 0

    def __str__(self) -> str:
        amount = {"raise": f" to {self.amount}", "bid": f" {self.amount}"}
        return self.kind + amount.get(self.kind, "")


FOLD, CHECK, CALL = Action("fold"), Action("check"), Action("call")


def raise_to(total: int) -> Action:
    """Return a bet or raise that brings this street's chips to `total`."""
    return tuple.__new__(Action, ("raise", total))  # Half the time of its own constructor.


def bid(chips: int) -> Action:
    """Return a bid for the third card."""
    return Action("bid", chips)


@functools.lru_cache(maxsize=4096)
def word_for(action: Action) -> str:
    """Return an action as a position writes it: f, x, c, r6 or b17."""
    return _WHOLE_WORDS.get(action.kind) or f"{action.kind[0]}{action.amount}"


def read_action(given: Any) -> Action:
    """Return a well-formed action from an `Action`, or from text such as "raise to 6" or "r6"."""
    kind: str | None = None
    amount: Any = None
    if isinstance(given, Action):
        kind, amount = _KIND_NAMED.get(str(given.kind)), given.amount
    elif isinstance(given, str) and (found := _TEXT.fullmatch(given.strip().lower())):
        kind, amount = _KIND_NAMED.get(found[1]), int(found[2]) if found[2] else None
    if kind is None:
        raise IllegalActionError(
            f"{quoted(str(given))} is not a poker action. "
            "Use fold, check, call, raise to N or bid N."
        )
    is_round = isinstance(amount, float | np.floating) and amount.is_integer()
    chips = int(amount or 0) if is_round else as_integer(amount)
    if kind not in ("raise", "bid"):
        if amount is not None and chips != 0:
            raise IllegalActionError(f"a {kind} takes no amount.")
        return Action(kind)
    if chips is None:
        instead = "" if amount is None else f", not {amount}"
        raise IllegalActionError(f"a {kind} needs a whole number of chips{instead}.")
    return Action(kind, chips)
