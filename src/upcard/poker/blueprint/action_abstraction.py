"""Action abstraction: the few actions that a blueprint may take in one stage of a hand.

A betting round has a small tree whose raises are fractions of the pot. A bid is anywhere within one
of a few *bands*, and a discard is the best or the second best card to give up. A tree decides only
which actions exist. When a hand is played, `raise_total` and `bid_in_band` give the real chips.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from upcard.jit.kernels import kernel_helper
from upcard.poker.rules import betting
from upcard.poker.rules.betting import BettingRound
from upcard.poker.rules.records import CALL, FOLD, RAISE

ROOT = 0
STAGE_OVER = -1
"""The child of an action that ends the stage."""
ALL_IN = 1e6
"""A fraction of the pot that no stack can cover. It stands for the largest legal raise."""

BID_EDGES = np.array([0, 0.1, 0.3, 0.5, 0.7, 0.9, 1.15, 1.45, 1.8, 2.3, 3, 4, 6, 10, 20, 100, 100])
"""Bids in pots. A blueprint chooses a band between two edges. Stored blueprints rely on them."""
BID_BANDS = len(BID_EDGES) - 1
DISCARD_CHOICES = 2
MAX_ACTIONS = BID_BANDS
"""The most actions at a node."""

JITTER = 0.25
"""In training, the raises of the first betting round are scaled by up to exp(±JITTER)."""

# A raise that would take more of the stack is left to the all-in. The margin also keeps a raise
# short of all-in at every stack in the SPR bucket that shares its tree.
_MAX_SHARE_OF_STACK = 0.6
_MAX_RAISES = 6
"""This ends a tree in which the sizes are fixed and the number of raises is not."""

RaiseSizes = Sequence[Sequence[float]]
"""The fractions of the pot for a round's first bet, and for each raise after it."""


class AbstractAction(NamedTuple):
    """An edge of a tree.

    Attributes:
        kind: `FOLD`, `CALL`, `RAISE`, `BID` or `DISCARD`. A check is a call that costs nothing.
        pot_fraction: For a raise, its size as a fraction of the pot after calling.
        child: The index of the next node, or `STAGE_OVER`.
    """

    kind: int
    pot_fraction: float
    child: int


class AbstractNode(NamedTuple):
    """A decision in a tree.

    Attributes:
        seat: The seat to act.
        actions: The fold if there is a bet, the call, and then the raises from the smallest up.
            Or else the bands of bids from the lowest up, or the discards from the best down.
        offset: Where these actions begin among all of this seat's actions in the tree.
    """

    seat: int
    actions: list[AbstractAction]
    offset: int


class AbstractTree:
    """The decisions of one stage.

    Attributes:
        nodes: The decisions in depth-first order, starting with `ROOT`.
        action_counts: How many actions each seat has in the whole tree.
    """

    def __init__(self) -> None:
        self.nodes: list[AbstractNode] = []
        self.action_counts = [0, 0]

    def add_node(self, seat: int, action_count: int) -> list[AbstractAction]:
        """Add a decision, and return the list to which the caller must add its actions."""
        self.nodes.append(AbstractNode(seat, [], self.action_counts[seat]))
        self.action_counts[seat] += action_count
        return self.nodes[-1].actions

    def offsets_of(self, seat: int) -> list[int]:
        """Return where the actions of each of a seat's nodes begin."""
        return [node.offset for node in self.nodes if node.seat == seat]


def sealed_tree(kind: int, seats: Sequence[int], choices: int) -> AbstractTree:
    """Return the tree of a stage of bids or discards, in which no seat sees the other's choice."""
    tree = AbstractTree()
    for seat in seats:
        child = STAGE_OVER if seat == seats[-1] else len(tree.nodes) + 1
        tree.add_node(seat, choices).extend([AbstractAction(kind, 0.0, child)] * choices)
    return tree


def betting_tree(
    start: BettingRound, pot: int, sizes: RaiseSizes, *, keeps_small_sizes: bool = False
) -> AbstractTree:
    """Return the tree of a betting round, by stepping the rules.

    Args:
        start: The round at its first decision.
        pot: The pot there, with any blinds.
        sizes: The raises. The largest legal raise is always added.
        keeps_small_sizes: Whether a size under the least legal raise keeps its place. Otherwise
            it is rounded up, and left out if that makes it the same as another.
    """
    tree = AbstractTree()
    earlier_chips = pot - sum(start.bets)

    def raise_totals(state: BettingRound, raises: int) -> dict[int, float]:
        least, most = betting.raise_bounds(state)
        if not most or raises == _MAX_RAISES:
            return {}
        their_bet, least = max(state.bets), 0 if keeps_small_sizes else least
        fractions: dict[int, float] = {}
        for fraction in sizes[raises] if raises < len(sizes) else ():
            total = raise_total(fraction, earlier_chips + 2 * their_bet, their_bet, least, most)
            if total <= _MAX_SHARE_OF_STACK * most:
                fractions.setdefault(total, fraction)
        return fractions | {most: ALL_IN}

    def add(state: BettingRound, raises: int) -> int:
        index, totals = len(tree.nodes), raise_totals(state, raises)
        folds = [AbstractAction(FOLD, 0.0, STAGE_OVER)] if betting.to_call(state) else []
        actions = tree.add_node(state.seat, len(folds) + 1 + len(totals))
        called, is_closed = state.after(CALL)
        actions += [*folds, AbstractAction(CALL, 0.0, STAGE_OVER if is_closed else add(called, 0))]
        for total, fraction in totals.items():
            raised, _ = state.after(RAISE, total)
            actions.append(AbstractAction(RAISE, fraction, add(raised, raises + 1)))
        return index

    add(start, raises=0)
    return tree


@kernel_helper
def raise_total(
    pot_fraction: float, pot_after_call: int, their_bet: int, min_raise: int, max_raise: int
) -> int:
    """Return the legal total to raise to that is nearest to a fraction of the pot."""
    total = their_bet + math.floor(pot_fraction * pot_after_call + 0.5)
    return min(max(total, min_raise), max_raise)


@kernel_helper
def bid_in_band(band: int, position: float, pot: int, stack: int) -> int:
    """Return the bid, in chips, at a `position` from 0 to 1 within a band."""
    pots = BID_EDGES[band] + position * (BID_EDGES[band + 1] - BID_EDGES[band])
    return min(int(pots * pot + 0.5), stack)
