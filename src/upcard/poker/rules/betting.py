"""The rules of one heads-up betting round, with no limit or a fixed one.

Kernels apply these functions to a hand's record. They also run as plain Python on any object that
has the fields of a `BettingRound`, which is how the solver builds its tree. They trust that an
action is legal.
"""

from dataclasses import dataclass
from typing import Self

from upcard.jit.kernels import kernel_helper
from upcard.poker.rules.records import RAISE, Record

UNLIMITED_BETS = 2**62


@dataclass(slots=True)
class BettingRound:
    """A betting round outside a kernel. Amounts are whole numbers.

    Attributes:
        stacks: The chips that each seat has left.
        bets: The chips that each seat has put in during this round.
        seat: The seat to act.
        min_bet: The least bet, and the least that a raise must add.
        bets_left: How many more bets and raises are allowed.
        has_acted: Whether anyone has acted in this round.
        limit: The fixed size of a bet or raise, or 0 for no limit.
    """

    stacks: list[int]
    bets: list[int]
    seat: int
    min_bet: int
    bets_left: int = UNLIMITED_BETS
    has_acted: bool = False
    limit: int = 0

    def copy(self) -> Self:
        """Return a copy that can be played on."""
        return type(self)(
            self.stacks.copy(),
            self.bets.copy(),
            self.seat,
            self.min_bet,
            self.bets_left,
            self.has_acted,
            self.limit,
        )

    def after(self, kind: int, total: int = 0) -> tuple[Self, bool]:
        """Return the round after a check, a call or a raise, and whether that has closed it."""
        later = self.copy()
        return later, play(later, kind, total)


@kernel_helper
def can_bet(hand: Record) -> bool:
    """Return whether both players still have chips."""
    return bool(hand.stacks[0] > 0 and hand.stacks[1] > 0)


@kernel_helper
def to_call(hand: Record) -> int:
    """Return what a call costs the seat to act."""
    cost: int = max(hand.bets[1 - hand.seat] - hand.bets[hand.seat], 0)
    return cost


@kernel_helper
def all_in_total(hand: Record) -> int:
    """Return the most that both players could have put in by the end of this round."""
    total: int = min(hand.bets[0] + hand.stacks[0], hand.bets[1] + hand.stacks[1])
    return total


@kernel_helper
def raise_bounds(hand: Record) -> tuple[int, int]:
    """Return the smallest and largest total that the seat to act can raise to, or two zeros."""
    highest_bet = max(hand.bets[0], hand.bets[1])
    most = all_in_total(hand)
    if most <= highest_bet or hand.bets_left <= 0:
        return 0, 0
    if hand.limit:
        total = min(most, highest_bet + hand.limit)
        return total, total
    return min(most, highest_bet + max(to_call(hand), hand.min_bet)), most


@kernel_helper
def put_in(hand: Record, seat: int, chips: int) -> None:
    """Move chips from a seat's stack to its bet."""
    hand.stacks[seat] -= chips
    hand.bets[seat] += chips


@kernel_helper
def play(hand: Record, kind: int, total: int) -> bool:
    """Check, call, or raise to `total`. Return whether that closes the round."""
    seat, cost = hand.seat, to_call(hand)
    if kind == RAISE:
        put_in(hand, seat, total - hand.bets[seat])
        hand.bets_left -= 1
        is_closed = False
    else:
        put_in(hand, seat, cost)
        is_closed = hand.has_acted or (cost > 0 and not can_bet(hand))
    hand.seat = 1 - seat
    hand.has_acted = True
    return is_closed
