"""Following a line of play, such as "x b50 c Qh", down a betting tree."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from upcard.core.cards import CARD_NAMES, CARD_PATTERN, card_named
from upcard.core.errors import InputError, quoted
from upcard.poker.solver.tree import End, Node

ANY_CARD = -1

_WORDS = {"check": "x", "k": "x", "call": "c", "fold": "f", "allin": "a", "all-in": "a"}
_AMOUNT = re.compile(r"([bra])([0-9]+\.?[0-9]*|\.[0-9]+)")


class Decision(NamedTuple):
    """One that was made on the way, after `cards` of the line's cards."""

    node: Node
    action: int
    cards: int


class Line(NamedTuple):
    """Where a line leads, and how."""

    text: str
    node: Node
    dealt: tuple[int, ...]
    decisions: tuple[Decision, ...]


def follow(
    root: Node, text: str, board: Sequence[int], streets: int, *, wild: bool = False
) -> Line:
    """Follow a line through at most `streets` streets. If `wild`, * is `ANY_CARD`."""
    if not isinstance(text, str):
        raise InputError(f'a line is text such as "x b50 c Qh", not {text!r}.')
    node, words = root, list[str]()
    dealt: list[int] = []
    decisions: list[Decision] = []
    for word in re.findall(r"[^\s,/]+", text):
        try:
            if not node.end:
                decisions.append(Decision(node, action_named(node, word), len(dealt)))
                node = node.children[decisions[-1].action]
                words.append(node.action)
            elif node.end is End.DEAL and len(dealt) + 1 < streets:
                dealt.append(_card_named(word, [*board, *dealt], wild))
                node = node.children[0]
                words.append("*" if word == "*" else CARD_NAMES[dealt[-1]])
            else:
                is_over = node.end is End.FOLD or len(board) + len(dealt) == 5
                end = "the hand is over" if is_over else "the solve's depth limit is reached"
                raise InputError(f"{end}, so {quoted(word)} cannot follow.")
        except InputError as error:
            place = f"after {quoted(' '.join(words))}" if words else "at the start"
            raise InputError(f"{place}, {error}") from None
    return Line(" ".join(words), node, tuple(dealt), tuple(decisions))


def action_named(node: Node, word: str) -> int:
    """Return which of a decision's actions a word names. The amount decides between b, r and a."""
    names = [child.action for child in node.children]
    plain = _WORDS.get(word.lower(), word.lower())
    amount = _AMOUNT.fullmatch(plain)
    for number, name in enumerate(names):
        if plain == name or (plain == "a" == name[0]):
            return number
        if amount and name[1:] and float(name[1:]) == float(amount[2]):
            return number
    raise InputError(f"{quoted(word)} is not an action. The actions are {', '.join(names)}.")


def _card_named(word: str, seen: Sequence[int], wild: bool) -> int:
    if wild and word == "*":
        return ANY_CARD
    if not re.fullmatch(CARD_PATTERN, word):
        raise InputError(f"a card comes, such as Qh{' or *' * wild}, not {quoted(word)}.")
    if card_named(word) in seen:
        raise InputError(f"{quoted(word)} cannot come: it is on the board already.")
    return card_named(word)
