"""Following a line of play, such as "x b50 c Qh", down a betting tree."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from upcard.core.cards import CARD_NAMES, CARD_PATTERN, card_named
from upcard.core.errors import InputError, quoted
from upcard.poker.rules.streets import RIVER_BOARD
from upcard.poker.solver.betting import CHIP_DECIMALS, bet_total_of
from upcard.poker.solver.public_tree import Node, RoundEnd

ANY_CARD = -1

_ACTION_ALIASES = {"check": "x", "k": "x", "call": "c", "fold": "f", "allin": "a", "all-in": "a"}
_SIZED_ACTION = re.compile(r"[bra](?P<amount>[0-9]+(?:\.[0-9]*)?|\.[0-9]+)")


class ActionTaken(NamedTuple):
    """One action of a line: the child `action` of `node`. The line's first street is number 0."""

    node: Node
    action: int
    street: int


class Line(NamedTuple):
    """A path from the root of a betting tree.

    Attributes:
        text: Its actions and cards, in their standard spelling.
        node: Where it ends.
        dealt: The cards that come on the way.
        actions: The actions that are taken on the way.
    """

    text: str
    node: Node
    dealt: tuple[int, ...]
    actions: tuple[ActionTaken, ...]

    def chips_paid(self) -> list[float]:
        """Return what each player has put into the pot along this line."""
        paid = [0.0, 0.0]
        before_this_street = 0.0
        current_street = 0
        for node, action, street in self.actions:
            if street > current_street:
                current_street = street
                before_this_street = paid[0]
            child = node.children[action]
            if child.action == "c":
                paid[node.player] = max(paid)
            elif bet_total_of(child):
                paid[node.player] = round(before_this_street + bet_total_of(child), CHIP_DECIMALS)
        return paid


def follow_line(
    root: Node, text: str, board: Sequence[int], streets: int, *, allow_any_card: bool = False
) -> Line:
    """Follow a line through at most `streets` streets. With `allow_any_card`, * is `ANY_CARD`."""
    if not isinstance(text, str):
        raise InputError(f'a line is text such as "x b50 c Qh", not {text!r}.')
    node = root
    words: list[str] = []
    dealt: list[int] = []
    actions: list[ActionTaken] = []
    for word in re.findall(r"[^\s,/]+", text):
        try:
            if not node.end:
                action = action_named(node, word)
                actions.append(ActionTaken(node, action, street=len(dealt)))
                node = node.children[action]
                words.append(node.action)
            elif card_comes_next(node, dealt, streets):
                card = _next_card(word, [*board, *dealt], allow_any_card)
                dealt.append(card)
                [node] = node.children
                words.append("*" if card == ANY_CARD else CARD_NAMES[card])
            else:
                is_over = node.end is RoundEnd.FOLD or len(board) + len(dealt) == RIVER_BOARD
                reason = "the hand is over" if is_over else "the solve's depth limit is reached"
                raise InputError(f"{reason}, so {quoted(word)} cannot follow.")
        except InputError as error:
            place = f"after {quoted(' '.join(words))}" if words else "at the start"
            raise InputError(f"{place}, {error}") from None
    return Line(" ".join(words), node, tuple(dealt), tuple(actions))


def card_comes_next(node: Node, dealt: Sequence[int], streets: int) -> bool:
    """Return whether a line that has reached `node` goes on to another street of betting."""
    return node.end is RoundEnd.CHANCE and len(dealt) + 1 < streets


def action_named(node: Node, word: str) -> int:
    """Return which of a decision's actions a word names.

    The letters b, r and a are interchangeable before an amount, and "a" alone is the all-in.
    """
    names = [child.action for child in node.children]
    wanted = _ACTION_ALIASES.get(word.lower(), word.lower())
    wanted_size = _SIZED_ACTION.fullmatch(wanted)
    for number, name in enumerate(names):
        if wanted == name or (wanted == "a" and name.startswith("a")):
            return number
        size = wanted_size and _SIZED_ACTION.fullmatch(name)
        if wanted_size and size and float(size["amount"]) == float(wanted_size["amount"]):
            return number
    raise InputError(f"{quoted(word)} is not an action. The actions are {', '.join(names)}.")


def _next_card(word: str, board: Sequence[int], allow_any_card: bool) -> int:
    if allow_any_card and word == "*":
        return ANY_CARD
    if not re.fullmatch(CARD_PATTERN, word):
        examples = "Qh or *" if allow_any_card else "Qh"
        raise InputError(f"a card comes, such as {examples}, not {quoted(word)}.")
    card = card_named(word)
    if card in board:
        raise InputError(f"{quoted(word)} cannot come: it is on the board already.")
    return card
