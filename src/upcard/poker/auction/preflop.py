"""The resolver's strategy before the flop: a small betting tree, solved in advance for 400 chips.

The tree is an action abstraction with a few raise sizes. A real raise is translated to the size in
the tree that is nearest in ratio. `preflop_solving` computes the shipped strategy.
"""

import functools
import math
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from upcard.poker.combos import all_combos
from upcard.poker.rules import Action, View, betting, records
from upcard.poker.rules.betting import BettingRound
from upcard.poker.rules.streets import HOLE_CARDS
from upcard.poker.rules.variant import BIG_BLIND, BLINDS, STACK
from upcard.poker.solver.public_tree import Node, RoundEnd
from upcard.poker.starting_hands import CELL_OF_COMBO

STRATEGY_FILE = Path(__file__).parent.parent / "data" / "auction_preflop.npz"

_RAISE_SIZES = ((0.5, 1, 2, 4, 10), (0.5, 1, 2, 4), (0.5, 1, 2), (1,))
"""The sizes of the first raise and of each later one, as fractions of the pot after calling."""

# The names of a node's actions. Any other raise is named by its size.
_FOLD, _CHECK, _CALL = _PASSIVE = ("f", "x", "c")
_ALL_IN = "a"


def preflop_tree() -> Node:
    """Return the betting tree, which it finds by stepping the rules."""
    stacks = [STACK - blind for blind in BLINDS]
    return _tree_from(BettingRound(stacks, list(BLINDS), seat=0, min_bet=BIG_BLIND), raises=0)


def _tree_from(state: BettingRound, raises: int) -> Node:
    own_bet, their_bet, to_call = state.bets[state.seat], max(state.bets), betting.to_call(state)
    children = [Node(state.seat, [], RoundEnd.FOLD, own_bet, _FOLD)] if to_call else []

    called, is_closed = state.after(records.CALL)
    call = Node(end=RoundEnd.LEAF, stake=their_bet) if is_closed else _tree_from(called, raises)
    call.action = _CALL if to_call else _CHECK
    children.append(call)

    for name, total in _raise_totals(state, raises).items():
        raised, _ = state.after(records.RAISE, total)
        children.append(_tree_from(raised, raises + 1))
        children[-1].action = name
    return Node(state.seat, children, stake=own_bet)


def _raise_totals(state: BettingRound, raises: int) -> dict[str, int]:
    """Return each raise's total by its name. The all-in replaces those of half a stack or more."""
    _, all_in = betting.raise_bounds(state)
    if not all_in:
        return {}
    sizes = _RAISE_SIZES[raises] if raises < len(_RAISE_SIZES) else ()
    totals = {str(size): round(_total_of_raise(max(state.bets), size)) for size in sizes}
    return {name: total for name, total in totals.items() if 2 * total < all_in} | {_ALL_IN: all_in}


def _total_of_raise(their_bet: int, size: float) -> float:
    """Before the flop, the pot after calling is twice the bet that is called."""
    return their_bet * (1 + 2 * size)


def decision_nodes(root: Node) -> list[Node]:
    """Return the decision nodes in the order in which the file stores their strategies."""
    return [node for node in root.depth_first() if not node.end]


@functools.cache
def solved_preflop() -> tuple[Node, Mapping[Node, NDArray[np.float64]]]:
    """Return the tree, and the strategy at each decision node as [action, starting hand]."""
    with np.load(STRATEGY_FILE) as file:
        rows = file["frequencies"].astype(np.float64)
    root = preflop_tree()
    nodes = decision_nodes(root)
    ends = np.cumsum([len(node.children) for node in nodes])
    tables = zip(nodes, np.split(rows, ends[:-1]), strict=True)
    return root, {node: table / table.sum(axis=0) for node, table in tables}


@functools.cache
def _margins() -> NDArray[np.float64]:
    """Return each starting hand's chance to beat each other one, minus its chance to lose."""
    with np.load(STRATEGY_FILE) as file:
        margins: NDArray[np.float64] = file["margins"].astype(np.float64)
    return margins


@functools.cache
def _live_combos() -> NDArray[np.float64]:
    """Return, for a combo of each starting hand, how many of each other's it does not block."""
    masks = all_combos(HOLE_CARDS).mask
    _, examples = np.unique(CELL_OF_COMBO, return_index=True)
    return np.array([np.bincount(CELL_OF_COMBO, (masks & mask) == 0) for mask in masks[examples]])


def gains_from_calling(view: View, their_range: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return, for each starting hand, the chips by which a call is better than a fold.

    `their_range` has a weight for each starting hand. The flop is valued as in the solved tree, but
    the price is the real one.
    """
    margins = np.average(_margins(), axis=1, weights=_live_combos() * their_range)
    gains: NDArray[np.float64] = margins * (view.bet + view.to_call) + view.bet
    return gains


def follow_preflop(root: Node, view: View) -> tuple[list[tuple[Node, int]], Node]:
    """Translate the real betting before the flop into the tree.

    Returns:
        Each node on the way with the index of the action taken there, and the node reached.
    """
    node = root
    path: list[tuple[Node, int]] = []
    _, last_bet = view.blinds
    for move in view.moves:
        if move.board_size or node.end:
            break
        names = [child.action for child in node.children]
        if move.action.kind == "raise":
            size = (move.action.amount - last_bet) / (2 * last_bet)
            last_bet = move.action.amount
            action = len(names) - 1 if move.is_all_in else _nearest_raise(node, size)
        elif move.action.kind == "fold":
            action = names.index(_FOLD)
        else:
            action = names.index(_CHECK if _CHECK in names else _CALL)
        path.append((node, action))
        node = node.children[action]
    return path, node


def _nearest_raise(node: Node, size: float) -> int:
    """Return the index of the raise nearest to `size`, or of the call if the node has no raise."""

    def distance(action: int) -> float:
        child = node.children[action]
        if child.action in _PASSIVE:
            return math.inf
        if child.action == _ALL_IN:
            tree_size = (STACK / child.stake - 1) / 2
        else:
            tree_size = float(child.action)
        return abs(math.log(tree_size / size))

    return min(reversed(range(len(node.children))), key=distance)


def real_actions(node: Node, view: View) -> Sequence[Action]:
    """Return the legal action at the table for each action of a node."""

    def real_action(name: str) -> Action:
        if name == _FOLD:
            return view.check_or_fold()
        if name in _PASSIVE:
            return view.check_or_call()
        if name == _ALL_IN:
            return view.raise_or_call(view.max_raise)
        return view.raise_or_call(_total_of_raise(view.bet + view.to_call, float(name)))

    return [real_action(child.action) for child in node.children]
