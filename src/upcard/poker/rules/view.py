"""What one poker player knows."""

from typing import NamedTuple

from upcard.poker.rules.actions import CALL, CHECK, FOLD, Action, bid, raise_to


class Move(NamedTuple):
    """An action that both players have seen."""

    seat: int
    action: Action
    board_size: int
    """The cards on the board at the time."""
    is_all_in: bool
    """It put in, or bid, all that the hand is played for."""


class View(NamedTuple):
    """A hand, from one seat. Cards are numbers, as `poker.format_cards` and `evaluate` take."""

    seat: int
    """In this hand: 0 posts the small blind, acts first before the flop and last after it."""
    hole: tuple[int, ...]
    board: tuple[int, ...]
    pot: int
    """This street's bets included."""
    to_call: int
    min_raise: int
    max_raise: int
    """The least and most to raise *to*; both 0 if this seat cannot raise now."""
    is_bidding: bool
    """The auction is open. A bid is from 0 to `stack`."""
    stack: int
    their_stack: int
    bet: int
    """On this street."""
    blinds: tuple[int, int]
    their_cards: int
    """How many hole cards the opponent has."""
    their_hole: tuple[int, ...]
    """Empty until a showdown."""
    moves: tuple[Move, ...]
    """Of this hand. Bids appear once both are made."""
    earlier: tuple["View", ...]
    """In a freezeout, how each earlier hand ended."""

    def check_or_call(self) -> Action:
        """Return the action that stays in at the least cost: in the auction, a bid of 0."""
        return bid(0) if self.is_bidding else CALL if self.to_call else CHECK

    def check_or_fold(self) -> Action:
        """Return the action that costs nothing more: in the auction, a bid of 0."""
        return bid(0) if self.is_bidding else FOLD if self.to_call else CHECK

    def raise_or_call(self, total: float) -> Action:
        """Return the legal raise nearest to `total`, or `check_or_call` if there is none."""
        if not self.max_raise:
            return self.check_or_call()
        return raise_to(round(min(max(total, self.min_raise), self.max_raise)))
