"""The betting tree of a heads-up hand after the flop.

An action is named x, c or f; or bN, rN or aN for a bet, a raise or an all-in that brings the
player's total on that street to N.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from upcard.core.errors import InputError
from upcard.poker.solver.tree import End, Node

MAX_NODES = 300_000
MAX_RAISES = 100


class Size(NamedTuple):
    """A share of the pot after calling, a multiple of the bet faced, chips in all, or all-in."""

    unit: Literal["pot", "times", "chips", "allin"]
    amount: float = 0.0


class Choices(NamedTuple):
    """The sizes that one player may use on one street."""

    bets: tuple[Size, ...] = ()
    raises: tuple[Size, ...] = ()


@dataclass(frozen=True)
class Betting:
    """What decides a tree. Player 0 acts first on every street."""

    pot: float
    stack: float
    """The shorter one, since no more can be won or lost."""
    streets: Sequence[tuple[Choices, Choices]]
    chip: float = 0.01
    """Amounts are rounded to this."""
    max_raises: int = MAX_RAISES
    """On one street."""
    last: End = End.SHOWDOWN
    """What follows the last of `streets`: a showdown, a leaf, or a deal and then a showdown."""
    least_bet: float = 0.0


class Opening(NamedTuple):
    """Where in its first street a tree begins, and how far it looks."""

    player: int = 0
    own: float = 0.0
    faced: float = 0.0
    """The two players' totals on that street."""
    taken: float = 0.0
    """A total that the player is known to bet or raise to, in place of its usual sizes."""
    plies: int = MAX_RAISES + 2
    """Only so many of a street's actions, from here on, may be a bet or raise."""


def betting_tree(betting: Betting, opening: Opening | None = None) -> Node:
    """Return the root. A node's stake is half the pot, without any bet that is still uncalled."""
    builder = _Builder(betting)
    if opening is None:
        return builder.street(0, 0.0)
    player, own, faced, taken, plies = opening
    at = _Round(0, 0.0, player, own, faced, 0 if faced else -1, plies)
    return builder.decision(at, "", [taken] if taken else None)


def total_of(node: Node) -> float:
    """Return the amount of the bet or raise that leads to a node, or 0."""
    return float(node.action[1:] or 0)


def chips_text(amount: float) -> str:
    """Return an amount with no more digits than it needs."""
    return f"{amount:.6f}".rstrip("0").rstrip(".")


class _Round(NamedTuple):
    street: int
    spent: float
    """By each player, on earlier streets."""
    player: int = 0
    own: float = 0.0
    faced: float = 0.0
    raises: int = -1
    """The first bet makes it 0."""
    plies: int = Opening().plies


class _Builder:
    def __init__(self, betting: Betting) -> None:
        self._betting = betting
        self._nodes = 0

    def street(self, street: int, spent: float) -> Node:
        if self._behind(spent):
            return self.decision(_Round(street, spent), "")
        return self._street_end(street, spent, "")

    def _behind(self, spent: float) -> float:
        return round(self._betting.stack - spent, 6)

    def _street_end(self, street: int, spent: float, action: str) -> Node:
        stake, end = self._betting.pot / 2 + spent, self._betting.last
        if street + 1 < len(self._betting.streets):
            end, children = End.DEAL, [self.street(street + 1, spent)]
        else:
            children = [Node(end=End.SHOWDOWN, stake=stake)] if end is End.DEAL else []
        return Node(0, children, end, stake, action)

    def decision(self, at: _Round, action: str, totals: list[float] | None = None) -> Node:
        street, spent, player, own, faced, raises, plies = at
        stake, totals = self._betting.pot / 2 + spent + own, totals or self._totals(at)
        self._nodes += 2 + len(totals)
        if self._nodes > MAX_NODES:
            raise InputError(
                f"the betting tree has over {MAX_NODES:,} nodes. Use fewer or larger sizes, "
                "or set max_raises."
            )
        if faced:
            fold = Node(player, [], End.FOLD, stake, "f")
            children = [fold, self._street_end(street, spent + faced, "c")]
        elif player:
            children = [self._street_end(street, spent, "x")]
        else:
            children = [self.decision(at._replace(player=1, plies=plies - 1), "x")]
        for total in totals:
            kind = "a" if total == self._behind(spent) else "r" if faced else "b"
            answer = _Round(street, spent, 1 - player, faced, total, raises + 1, plies - 1)
            children.append(self.decision(answer, kind + chips_text(total)))
        return Node(player, children, None, stake, action)

    def _totals(self, at: _Round) -> list[float]:
        """Return what the player may bet or raise to, the least first."""
        betting, behind = self._betting, self._behind(at.spent)
        if at.faced == behind or at.raises == betting.max_raises or at.plies <= 0:
            return []
        choices, pot = betting.streets[at.street][at.player], betting.pot + 2 * at.spent
        least = max(2 * at.faced - at.own, at.faced + betting.least_bet, betting.chip)
        totals = set()
        for unit, amount in choices.raises if at.faced else choices.bets:
            total = {
                "pot": at.faced + amount * (pot + 2 * at.faced),
                "times": amount * at.faced,
                "chips": amount,
                "allin": behind,
            }[unit]
            if total < behind:
                total = math.floor(total / betting.chip + 0.5 + 1e-9) * betting.chip
            totals.add(min(round(max(total, least), 6), behind))
        return sorted(totals)
