"""Poker's actions, and how they are read from text and written in a position."""

import functools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from upcard.core.cards import CARD_NAMES, CARD_PATTERN, DECK_SIZE, card_named, parse_cards
from upcard.core.errors import IllegalActionError, InputError, as_integer, quoted
from upcard.core.narration import HIDDEN
from upcard.poker.rules import records

KIND_NUMBERS = {
    "fold": records.FOLD,
    "check": records.CHECK,
    "call": records.CALL,
    "raise": records.RAISE,
    "bid": records.BID,
    "discard": records.DISCARD,
}
KINDS_WITH_AMOUNT = ("raise", "bid")
_LETTERS = {"fold": "f", "check": "x", "call": "c", "raise": "r", "bid": "b", "discard": "d"}
_KIND_OF_NAME = {name: kind for kind, letter in _LETTERS.items() for name in (kind, letter)}
_KIND_OF_NAME |= {"raise to": "raise", "bet": "raise"}
_ACTION_TEXT = re.compile(r"(?P<name>[a-z]+|raise to) *(?P<amount>[0-9]{0,18})")
_DISCARD_TEXT = re.compile(rf"(?:d|discard|toss) *(?P<card>{CARD_PATTERN})")


class Action(NamedTuple):
    """What a player does. Use `FOLD`, `CHECK`, `CALL`, `raise_to`, `bid` or `discard` to get one.

    Attributes:
        kind: "fold", "check", "call", "raise", "bid" or "discard". A bet counts as a raise.
        amount: For a raise, the player's total chips on this street after it. For a bid, the
            chips offered. For a discard, the card, or -1 if it was not seen. Otherwise it is 0.
    """

    kind: str
    amount: int = 0

    def __str__(self) -> str:
        if self.kind == "raise":
            return f"raise to {self.amount}"
        if self.kind == "bid":
            return f"bid {self.amount}"
        if self.kind == "discard":
            return f"discard {_card_name(self.amount)}"
        return self.kind


FOLD, CHECK, CALL = Action("fold"), Action("check"), Action("call")


@dataclass(frozen=True)
class LegalActions(Sequence[Action]):
    """Some actions, followed by one of a kind for each amount. There may be a billion of those."""

    without_amount: tuple[Action, ...]
    kind: str
    amounts: Sequence[int]

    def __len__(self) -> int:
        return len(self.without_amount) + len(self.amounts)

    def __contains__(self, action: object) -> bool:
        if isinstance(action, tuple) and action[:1] == (self.kind,) and len(action) == 2:
            return action[1] in self.amounts
        return action in self.without_amount

    def __iter__(self) -> Iterator[Action]:
        yield from self.without_amount
        yield from (Action(self.kind, amount) for amount in self.amounts)

    def __getitem__(self, index: Any) -> Any:
        places = range(len(self))[index]
        if isinstance(places, range):
            return tuple(self[place] for place in places)
        if places < len(self.without_amount):
            return self.without_amount[places]
        return Action(self.kind, self.amounts[places - len(self.without_amount)])


def raise_to(total: int) -> Action:
    """Return a bet or a raise. Whether it is legal is checked only when it is played.

    Args:
        total: The player's chips on this street after the raise, from `view.min_raise` to
            `view.max_raise`. It includes any blind or bet that the player has already put in.

    Returns:
        An action of the kind "raise".

    Example:
        >>> raise_to(6)
        Action(kind='raise', amount=6)
    """
    return tuple.__new__(Action, ("raise", total))  # This is twice as fast as `Action(...)`.


def bid(chips: int) -> Action:
    """Return a sealed bid, in a variant that asks for one.

    Args:
        chips: The most that the player will pay, from 0 to `view.stack`. As a rule, the
            higher bidder pays the lower bid.

    Returns:
        An action of the kind "bid".

    Example:
        >>> print(bid(17))
        bid 17
    """
    return Action("bid", chips)


def discard(card: int | str) -> Action:
    """Return the action that gives up a hole card.

    Args:
        card: One of `view.discards`, as a number or as text such as "Ks".

    Returns:
        An action of the kind "discard".

    Raises:
        InputError: It is not one card.

    Example:
        >>> print(discard("Ks"))
        discard Ks
    """
    if type(card) is int and 0 <= card < DECK_SIZE:
        return Action("discard", card)
    cards = parse_cards(card if isinstance(card, str) else [card], "the discard")
    if len(cards) != 1:
        raise InputError(f"a discard is one card, not {quoted(str(card))}.")
    return Action("discard", *cards)


@functools.lru_cache(maxsize=4096)
def word_for(action: Action) -> str:
    """Return an action as a position writes it: f, x, c, r6, b17 or dKs."""
    letter = _LETTERS[action.kind]
    if action.kind == "discard":
        return f"{letter}{_card_name(action.amount)}"
    return f"{letter}{action.amount}" if action.kind in KINDS_WITH_AMOUNT else letter


def read_action(given: Any, *, has_bids: bool = True) -> Action:
    """Return a well-formed action from an `Action`, or from text such as "raise to 6" or "r6".

    In a game that has no bids, "b4" is a bet.
    """
    kind, amount = _kind_and_amount(given, has_bids)
    if kind is None:
        raise IllegalActionError(
            f"{quoted(str(given))} is not a poker action. "
            "Use fold, check, call, raise to N, bid N or discard CARD."
        )
    is_whole_float = isinstance(amount, float | np.floating) and amount.is_integer()
    number = int(amount) if is_whole_float else as_integer(amount)
    if kind == "discard":
        if number is None or not 0 <= number < DECK_SIZE:
            raise IllegalActionError("a discard needs a card, as in dKs.")
        return Action(kind, number)
    if kind not in KINDS_WITH_AMOUNT:
        if amount is not None and number != 0:
            raise IllegalActionError(f"a {kind} takes no amount.")
        return Action(kind)
    if number is None:
        instead = "" if amount is None else f", not {amount}"
        raise IllegalActionError(f"a {kind} needs a whole number of chips{instead}.")
    return Action(kind, number)


def _kind_and_amount(given: Any, has_bids: bool) -> tuple[str | None, Any]:
    """Return the kind and the unchecked amount, with None for a part that is not there."""
    if isinstance(given, Action):
        return _KIND_OF_NAME.get(str(given.kind)), given.amount
    text = given.strip().lower() if isinstance(given, str) else ""
    if found := _DISCARD_TEXT.fullmatch(text):
        return "discard", card_named(found["card"])
    if not (found := _ACTION_TEXT.fullmatch(text)):
        return None, None
    kind = _KIND_OF_NAME.get("bet" if found["name"] == "b" and not has_bids else found["name"])
    return kind, int(found["amount"]) if found["amount"] and kind != "discard" else None


def _card_name(card: int) -> str:
    return CARD_NAMES[card] if card in range(DECK_SIZE) else HIDDEN
