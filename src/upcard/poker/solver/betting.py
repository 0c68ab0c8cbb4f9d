"""The public betting tree of heads-up no-limit hold'em after the flop.

No-limit betting has too many actions to solve, so the tree has only the bet sizes of an action
abstraction. What is legal, and when a street ends, comes from `rules.betting`.

An action is named x (check), c (call) or f (fold); or bN, rN or aN for a bet, a raise
or an all-in that brings the player's total on that street to N chips.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from upcard.core.errors import InputError
from upcard.poker.rules.betting import BettingRound, all_in_total, put_in, raise_bounds, to_call
from upcard.poker.rules.records import CALL, RAISE
from upcard.poker.solver.public_tree import Node, RoundEnd

MAX_NODES = 300_000
MAX_RAISES = 100
CHIP_DECIMALS = 6

_ALL_PLIES = MAX_RAISES + 2  # A check, a bet, and then the raises.
_UNITS_PER_CHIP: int = 10**CHIP_DECIMALS
_ROUNDING_SLACK = 1e-9  # So that exactly half a chip rounds up, whatever floating point made of it.


class BetSize(NamedTuple):
    """One size of bet or raise.

    Attributes:
        unit: What `amount` is: a share of the pot after calling ("pot"), a multiple of the bet that
            the player faces ("times"), the total to bet or raise to ("chips"), or the number of
            equal shares of the pot that would put the stacks in ("geometric"). "allin" has none.
        amount: The number of those units.
    """

    unit: Literal["pot", "times", "chips", "geometric", "allin"]
    amount: float = 0.0

    def total(self, faced_bet: float, pot_after_call: float, stack_after_call: float) -> float:
        """Return the chips to bet or raise to, before any rounding or limit."""
        if self.unit == "geometric":
            growth = math.pow(1 + 2 * stack_after_call / pot_after_call, 1 / self.amount)
            return faced_bet + (growth - 1) / 2 * pot_after_call
        return {
            "pot": faced_bet + self.amount * pot_after_call,
            "times": self.amount * faced_bet,
            "chips": self.amount,
            "allin": math.inf,
        }[self.unit]


class BetSizes(NamedTuple):
    """The action abstraction of one player on one street: its sizes of bet and of raise.

    If there are `donks`, they replace `bets` for player 0 after it has called on the street before.
    """

    bets: tuple[BetSize, ...] = ()
    raises: tuple[BetSize, ...] = ()
    donks: tuple[BetSize, ...] | None = None

    def after_calling(self) -> "BetSizes":
        """Return the sizes of a player who opens the street after calling on the one before."""
        return self if self.donks is None else self._replace(bets=self.donks)


class Thresholds(NamedTuple):
    """Rules that change the sizes at a decision. Each is off at 0, and they apply in this order.

    Attributes:
        add_allin: The all-in is added where it is at most this many pots.
        force_allin: A size becomes the all-in if its call would leave at most this many pots.
        merge: From the largest size down, one is dropped if the last that was kept makes a pot that
            is larger by less than this share: as fractions, if (1 + kept) / (1 + size) < 1 + merge.
    """

    add_allin: float = 0.0
    force_allin: float = 0.0
    merge: float = 0.0

    def applied(self, totals: set[int], faced_bet: int, pot: float, all_in: int) -> list[int]:
        """Return the totals to bet or raise to, the least first. `pot` is that after a call."""
        if all_in - faced_bet <= self.add_allin * pot:
            totals = totals | {all_in}
        kept: list[int] = []
        for total in sorted(totals, reverse=True):
            if all_in - total <= self.force_allin * (pot + 2 * (total - faced_bet)):
                total = all_in
            if not kept or (
                total < kept[-1]
                and pot + kept[-1] - faced_bet >= (1 + self.merge) * (pot + total - faced_bet)
            ):
                kept.append(total)
        return kept[::-1]


class Rake(NamedTuple):
    """The house's share of a final pot, and the most that it takes."""

    share: float = 0.0
    cap: float = math.inf


@dataclass(frozen=True)
class BettingRules:
    """The rules that decide a betting tree. Player 0 acts first on every street.

    Attributes:
        pot: The chips in the pot at the root.
        stack: The effective stack, which is the shorter of the two.
        streets: For each street, both players' sizes.
        chip: Amounts are rounded to a multiple of this.
        max_raises: The most raises on one street.
        last: What follows the last street: a showdown, a leaf, or a chance node and a showdown.
        min_bet: The minimum bet, and the least that a raise must add.
        thresholds: The rules that add, force and merge sizes.
        rake: What the house takes.
    """

    pot: float
    stack: float
    streets: Sequence[tuple[BetSizes, BetSizes]]
    chip: float = 0.01
    max_raises: int = MAX_RAISES
    last: RoundEnd = RoundEnd.SHOWDOWN
    min_bet: float = 0.0
    thresholds: Thresholds = field(default_factory=Thresholds)
    rake: Rake = field(default_factory=Rake)


class SubgameRoot(NamedTuple):
    """The root of a subgame that begins in the middle of its first street.

    Attributes:
        player: Who acts at the root.
        own_bet: That player's total on the street so far.
        faced_bet: The opponent's total.
        known_bet: A total that the player is known to bet or raise to, which then replaces its
            usual sizes at the root. 0 if there is none.
        plies: Only this many of the street's actions, from the root on, may be a bet or a raise.
    """

    player: int = 0
    own_bet: float = 0.0
    faced_bet: float = 0.0
    known_bet: float = 0.0
    plies: int = _ALL_PLIES


def betting_tree(betting: BettingRules, opening: SubgameRoot | None = None) -> Node:
    """Build a tree and return its root. A node's stake is half the pot, without any uncalled bet.

    Raises:
        InputError: The tree would have more than `MAX_NODES` nodes.
    """
    builder = _BettingTreeBuilder(betting)
    if opening is None:
        return builder.street_root(0, _units(betting.stack))
    bets = [_units(opening.own_bet), _units(opening.faced_bet)][:: -1 if opening.player else 1]
    betting_round = builder.new_round(_units(betting.stack))
    for player, chips in enumerate(bets):
        put_in(betting_round, player, chips)
    betting_round.seat = opening.player
    betting_round.has_acted = bool(opening.player or opening.faced_bet)
    betting_round.bets_left -= bool(opening.faced_bet)
    totals = [_units(opening.known_bet)] if opening.known_bet else None
    return builder.decision(0, betting_round, opening.plies, "", totals)


def bet_total_of(node: Node) -> float:
    """Return the amount of the bet or raise that leads to a node, or 0 after any other action."""
    return float(node.action[1:] or 0)


def chips_text(amount: float) -> str:
    """Return an amount with no more digits than it needs."""
    return f"{amount:.6f}".rstrip("0").rstrip(".")


def _units(chips: float) -> int:
    """Return an amount as a whole number, since the rules of betting count no fractions."""
    return round(chips * _UNITS_PER_CHIP)


class _BettingTreeBuilder:
    """Steps `BettingRound`s, whose seats are the players. Their amounts are in `_units`."""

    def __init__(self, betting: BettingRules) -> None:
        self._betting = betting
        self._stack = _units(betting.stack)
        self._node_count = 0

    def new_round(self, stack: int) -> BettingRound:
        min_bet = _units(max(self._betting.min_bet, self._betting.chip))
        return BettingRound([stack, stack], [0, 0], 0, min_bet, self._betting.max_raises + 1)

    def street_root(self, street: int, stack: int, *, has_called: bool = False) -> Node:
        """Return a street's subtree. `has_called` is whether player 0 ended the last by a call."""
        if not stack:
            return self._street_end(street, stack, "", has_called=False)
        betting_round, totals = self.new_round(stack), None
        donks = self._betting.streets[street][0].donks
        if has_called and donks is not None:
            totals = self._bet_totals(donks, betting_round) if donks else []
        return self.decision(street, betting_round, _ALL_PLIES, "", totals)

    def decision(
        self,
        street: int,
        betting_round: BettingRound,
        plies: int,
        action: str,
        totals: list[int] | None = None,
    ) -> Node:
        """Return the subtree at a decision. `action` led there, and `totals` replace its sizes."""
        player = betting_round.seat
        stake = self._stake(betting_round.stacks[player])
        faces_bet = to_call(betting_round) > 0
        if totals is None:
            bets, raises, _ = self._betting.streets[street][player]
            totals = (
                self._bet_totals(raises if faces_bet else bets, betting_round) if plies > 0 else []
            )
        self._node_count += 2 + len(totals)
        if self._node_count > MAX_NODES:
            raise InputError(
                f"the betting tree has over {MAX_NODES:,} nodes. Use fewer or larger sizes, "
                "or set max_raises."
            )
        children = (
            [Node(player, [], RoundEnd.FOLD, stake, "f", self._rake(stake))] if faces_bet else []
        )
        actions = [("c" if faces_bet else "x", CALL, 0)]
        for total in totals:
            letter = "a" if total == all_in_total(betting_round) else "r" if faces_bet else "b"
            actions.append((letter + chips_text(total / _UNITS_PER_CHIP), RAISE, total))
        for name, kind, total in actions:
            later, is_closed = betting_round.after(kind, total)
            if is_closed:
                stack, has_called = later.stacks[player], faces_bet and player == 0
                children.append(self._street_end(street, stack, name, has_called=has_called))
            else:
                children.append(self.decision(street, later, plies - 1, name))
        return Node(player, children, None, stake, action)

    def _stake(self, stack: int) -> float:
        """Return half the first pot, and what a player who has `stack` left has put in since."""
        return self._betting.pot / 2 + (self._stack - stack) / _UNITS_PER_CHIP

    def _rake(self, stake: float) -> float:
        share, cap = self._betting.rake
        return min(share * 2 * stake, cap)

    def _street_end(self, street: int, stack: int, action: str, *, has_called: bool) -> Node:
        stake = self._stake(stack)
        if street + 1 < len(self._betting.streets):
            next_root = self.street_root(street + 1, stack, has_called=has_called)
            return Node(0, [next_root], RoundEnd.CHANCE, stake, action)
        end, rake = self._betting.last, self._rake(stake)
        children = (
            [Node(0, [], RoundEnd.SHOWDOWN, stake, "", rake)] if end is RoundEnd.CHANCE else []
        )
        return Node(0, children, end, stake, action, rake, has_called)

    def _bet_totals(self, sizes: Sequence[BetSize], betting_round: BettingRound) -> list[int]:
        """Return the totals that the player may bet or raise to, the least first."""
        least, all_in = raise_bounds(betting_round)
        if not all_in:
            return []
        player, chip = betting_round.seat, self._betting.chip
        faced_bet = betting_round.bets[1 - player] / _UNITS_PER_CHIP
        pot_after_call = 2 * self._stake(betting_round.stacks[1 - player])
        totals = set()
        for size in sizes:
            chips = size.total(faced_bet, pot_after_call, all_in / _UNITS_PER_CHIP - faced_bet)
            if chips < all_in / _UNITS_PER_CHIP:
                total = _units(math.floor(chips / chip + 0.5 + _ROUNDING_SLACK) * chip)
                totals.add(min(max(total, least), all_in))
            else:
                totals.add(all_in)
        pot = pot_after_call * _UNITS_PER_CHIP
        return self._betting.thresholds.applied(totals, betting_round.bets[1 - player], pot, all_in)
