"""The betting before the flop, solved once for 400 chips, and followed through any real sizes."""

import functools
import math
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from upcard.poker.rules import Action, View
from upcard.poker.rules.games import BLINDS, STACK
from upcard.poker.solver.tree import End, Node

STRATEGY_FILE = Path(__file__).parent.parent / "data" / "auction_preflop.npz"

# For the first raise and each later one, as shares of the pot after calling. All-in is added.
_SIZES = ((0.5, 1, 2, 4, 10), (0.5, 1, 2, 4), (0.5, 1, 2), (1,))
_PASSIVE = {"fold": "f", "check": "x", "call": "c"}
_ALL_IN = "a"


def preflop_tree(
    seat: int = 0, own: int = BLINDS[0], faced: int = BLINDS[1], raises: int = 0
) -> Node:
    """Return the tree, whose players are seats. A raise is named by its share of the pot."""
    children = [Node(seat, [], End.FOLD, own, "f")] if faced > own else []
    is_limp = own < faced and not raises
    stay = preflop_tree(1, faced, faced) if is_limp else Node(end=End.LEAF, stake=faced)
    stay.action = "c" if faced > own else "x"
    children.append(stay)
    totals = {
        str(size): round(faced * (1 + 2 * size)) for size in (*_SIZES, ())[min(raises, len(_SIZES))]
    }
    totals = {name: total for name, total in totals.items() if 2 * total < STACK}
    for name, total in (totals | {_ALL_IN: STACK}).items() if faced < STACK else ():
        children.append(preflop_tree(1 - seat, faced, total, raises + 1))
        children[-1].action = name
    return Node(seat, children, stake=own)


def decisions_of(root: Node) -> list[Node]:
    """Return the decisions in the order in which their rows are stored."""
    return [node for node in root.depth_first() if not node.end]


@functools.cache
def solved_preflop() -> tuple[Node, Mapping[Node, NDArray[np.float64]]]:
    """Return the tree, and each decision's frequencies: [action, starting hand]."""
    with np.load(STRATEGY_FILE) as file:
        rows = file["frequencies"].astype(np.float64)
    decisions = decisions_of(root := preflop_tree())
    tables = np.split(rows, np.cumsum([len(node.children) for node in decisions])[:-1])
    return root, {node: t / t.sum(axis=0) for node, t in zip(decisions, tables, strict=True)}


def follow_preflop(root: Node, view: View) -> tuple[list[tuple[Node, int]], Node]:
    """Return the tree's nearest decisions and actions to those made so far, and where they lead."""
    node, path, faced = root, list[tuple[Node, int]](), view.blinds[1]
    for move in view.moves:
        if move.board_size or node.end:
            break
        names = [child.action for child in node.children]
        if move.action.kind == "raise":
            share, faced = (move.action.amount - faced) / (2 * faced), move.action.amount
            action = len(names) - 1 if move.is_all_in else _nearest_raise(node, share)
        else:
            action = names.index(
                "f" if move.action.kind == "fold" else "x" if "x" in names else "c"
            )
        path.append((node, action))
        node = node.children[action]
    return path, node


def _nearest_raise(node: Node, share: float) -> int:
    """Where the tree has no raise left, that is its call."""

    def distance(action: int) -> float:
        child = node.children[action]
        if child.action in _PASSIVE.values():
            return math.inf
        size = (STACK / child.stake - 1) / 2 if child.action == _ALL_IN else float(child.action)
        return abs(math.log(size / share))

    return min(reversed(range(len(node.children))), key=distance)


def real_actions(node: Node, view: View) -> Sequence[Action]:
    """Return what each of a decision's actions is at the table."""
    faced = view.bet + view.to_call

    def real(name: str) -> Action:
        if name in _PASSIVE.values():
            return view.check_or_fold() if name == "f" else view.check_or_call()
        return view.raise_or_call(
            view.max_raise if name == _ALL_IN else faced * (1 + 2 * float(name))
        )

    return [real(child.action) for child in node.children]
