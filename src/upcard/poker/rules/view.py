"""What one poker player knows: the information set that a bot is given at each decision."""

import functools
import struct
from collections.abc import Sequence
from typing import NamedTuple

from upcard.poker.rules import records
from upcard.poker.rules.actions import (
    CALL,
    CHECK,
    FOLD,
    Action,
    LegalActions,
    bid,
    discard,
    raise_to,
)
from upcard.poker.rules.dealer import TO_BOARD, TO_MUCK, TO_OPPONENT, TO_SHOWN

LOG_ENTRY = struct.Struct("<bbbBi")
_EVENT_KINDS = {
    records.DEALT: "dealt",
    records.BOARD: "board",
    records.REPLACED: "replaced",
    records.SEEN: "seen",
    records.PAID: "paid",
    records.ANNOUNCED: "announced",
    records.RESULT: "won",
}
_DISCARD_KINDS = {TO_BOARD: "tossed", TO_MUCK: "mucked", TO_SHOWN: "shown", TO_OPPONENT: "passed"}


class Move(NamedTuple):
    """An action that both players have seen.

    Attributes:
        seat: The seat that acted, 0 or 1.
        action: What it did.
        board_size: How many cards were on the board at the time.
        is_all_in: Whether the action put in, or bid, the whole effective stack.
    """

    seat: int
    action: Action
    board_size: int
    is_all_in: bool


class CardEvent(NamedTuple):
    """Something that happened to cards or chips, as far as one seat has seen it.

    | `kind` | What `seat` did | `amount` |
    |---|---|---|
    | dealt | It got `card` as its hole card number `index` | |
    | board | `card` was dealt to the board. There is no seat | |
    | tossed, mucked, shown, passed | It gave up `card`, which was number `index` | |
    | replaced | Its card number `index` became `card`. Only that seat is told | The old card |
    | seen | Its `card` was seen by the other seat | |
    | paid | It put chips into the pot, other than by a bet | The chips |
    | announced | A twist has said something about it | What was said |
    | won | It won the hand. There is no seat if the pot was split | |

    Attributes:
        kind: One of those above.
        seat: The seat that it happened to, or None.
        card: The card, or None if there is none or it was not seen.
        index: A place among a seat's hole cards, from 0.
        amount: A number, as above.
    """

    kind: str
    seat: int | None
    card: int | None
    index: int  # type: ignore[assignment]
    amount: int


class Stage(NamedTuple):
    """What has happened in one step of a hand.

    Attributes:
        step: The step's number. `Variant.phase_at` gives its phase.
        moves: The actions in it.
        events: What then happened to cards and chips. The last stage also has the hand's end.
    """

    step: int
    moves: tuple[Move, ...]
    events: tuple[CardEvent, ...]


class View(NamedTuple):
    """A hand as one seat sees it.

    Cards are numbers, as `poker.format_cards` and `poker.evaluate` take. Amounts are in chips.

    Attributes:
        seat: This player's seat in this hand. Seat 0 posts the small blind.
        hole: This player's cards now.
        board: The board cards so far.
        pot: The pot, including the bets of this street.
        to_call: What it costs to call, or 0 if there is no bet or it is not this seat's turn.
        min_raise: The smallest total to raise *to*, or 0 if this seat cannot raise now.
        max_raise: The largest total to raise to, or 0 if this seat cannot raise now.
        is_bidding: Whether sealed bids are being taken. A bid is from 0 to `stack`.
        stack: The chips that this player has left.
        their_stack: The chips that the opponent has left.
        bet: The chips that this player has put in on this street.
        blinds: The small blind and the big blind.
        their_cards: How many hole cards the opponent has.
        their_hole: The opponent's cards after a showdown. It is empty until then.
        moves: The actions of this hand so far. The bids appear once both have been made.
        earlier: In a freezeout, this player's last view of each earlier hand.
        discards: The cards that it may give up, if it must give one up now. Otherwise empty.
        can_fold: Whether it may fold now. In some variants it may when there is nothing to call.
        secret: What only this player is told for a series of hands, such as the bounty rank "T".
        ante: What each player has paid before the blinds.
        log: All that it has seen happen to cards and chips, packed. `history` unpacks it.
    """

    seat: int
    hole: tuple[int, ...]
    board: tuple[int, ...]
    pot: int
    to_call: int
    min_raise: int
    max_raise: int
    is_bidding: bool
    stack: int
    their_stack: int
    bet: int
    blinds: tuple[int, int]
    their_cards: int
    their_hole: tuple[int, ...]
    moves: tuple[Move, ...]
    earlier: tuple["View", ...]
    discards: tuple[int, ...] = ()
    can_fold: bool = False
    secret: str = ""
    ante: int = 0
    log: bytes = b""

    @property
    def actions(self) -> Sequence[Action]:
        """Every legal action at this seat's turn, with a raise or a bid for each amount."""
        if self.is_bidding:
            return LegalActions((), "bid", range(self.stack + 1))
        if self.discards:
            return LegalActions((), "discard", self.discards)
        staying_in = self.check_or_call()
        totals = range(self.min_raise, self.max_raise + 1) if self.max_raise else ()
        return LegalActions((FOLD, staying_in) if self.can_fold else (staying_in,), "raise", totals)

    def check_or_call(self) -> Action:
        """Return the cheapest action that stays in: perhaps a bid of 0, or its lowest discard."""
        if self.is_bidding or self.discards:
            return self.check_or_fold()
        return CALL if self.to_call else CHECK

    def check_or_fold(self) -> Action:
        """Return the action that costs nothing more: perhaps a bid of 0, or its lowest discard."""
        if self.is_bidding:
            return bid(0)
        if self.discards:
            return discard(min(self.discards))
        return FOLD if self.to_call else CHECK

    def raise_or_call(self, total: float) -> Action:
        """Return the nearest legal raise, or `check_or_call()` if no raise is legal.

        Args:
            total: The chips to raise to. It is rounded, and kept from `min_raise` to `max_raise`.
        """
        if not self.max_raise:
            return self.check_or_call()
        return raise_to(round(min(max(total, self.min_raise), self.max_raise)))

    def history(self) -> list[Stage]:
        """Return the hand so far, with a stage for each step that it has reached."""
        starts = _read_log(self.log)
        ends = [first_move for _, first_move, _ in starts[1:]] + [len(self.moves)]
        return [
            Stage(step, self.moves[first_move:end], events)
            for (step, first_move, events), end in zip(starts, ends, strict=False)
        ]

    def seen_cards(self) -> tuple[tuple[int, ...], tuple[int, ...]]:
        """Return the cards that it has seen in the opponent's hand, and those seen to be dead."""
        theirs: list[int] = []
        dead: list[int] = []
        for stage in self.history():
            for kind, seat, card, _, amount in stage.events:
                is_own = seat == self.seat
                if kind == "replaced":
                    dead.append(amount)
                elif card is not None and kind in ("mucked", "shown"):
                    dead.append(card)
                elif card is not None and kind == ("passed" if is_own else "seen"):
                    theirs.append(card)
        elsewhere = {*self.hole, *self.board, *dead}
        held = [card for card in dict.fromkeys(theirs) if card not in elsewhere]
        return self.their_hole or tuple(held[: self.their_cards]), tuple(dead)


@functools.lru_cache(maxsize=64)
def _read_log(log: bytes) -> list[tuple[int, int, tuple[CardEvent, ...]]]:
    """Return each stage's step, first move and events. A betting round's views share one log."""
    starts: list[tuple[int, int, list[CardEvent]]] = []
    for kind, seat, card, index, amount in LOG_ENTRY.iter_unpack(log):
        if kind == records.STAGE:
            starts.append((index, amount, []))
            continue
        if kind == records.DISCARDED:
            name, amount = _DISCARD_KINDS[amount], 0
        else:
            name = _EVENT_KINDS[kind]
        _, _, events = starts[-1]
        events.append(CardEvent(name, _or_none(seat), _or_none(card), index, amount))
    return [(step, first_move, tuple(events)) for step, first_move, events in starts]


def _or_none(number: int) -> int | None:
    return None if number < 0 else number
