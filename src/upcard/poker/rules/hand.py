"""One hand, for people and bots: checked actions, views, and text."""

import numpy as np

from upcard.core.cards import CARD_NAMES, format_cards, parse_cards
from upcard.core.errors import IllegalActionError, InputError, quoted
from upcard.core.game import State
from upcard.poker.rules import betting
from upcard.poker.rules.actions import KIND_NUMBERS, Action, read_action
from upcard.poker.rules.betting import BOARD_SLOT, NOBODY, SLOTS, SPARE_SLOT
from upcard.poker.rules.view import Move, View

_GROUPS = (
    slice(0, 2),
    slice(2, BOARD_SLOT),
    slice(BOARD_SLOT, SPARE_SLOT),
    slice(SPARE_SLOT, None),
)


def deal_cards(seed: int, number: int, *, has_auction: bool) -> tuple[int, ...]:
    """Return the cards of hand `number` of a seed, slot by slot."""
    cards = np.empty(SLOTS if has_auction else SPARE_SLOT, np.uint8)
    betting.deal(seed, number, cards)
    return tuple(cards.tolist())


def read_cards(groups: list[str], *, has_auction: bool) -> tuple[int, ...]:
    """Return the cards that a position gives: both hands, the board, and any spare cards."""
    sizes = [len(parse_cards(group, "the position's group")) for group in groups]
    if sizes != [2, 2, 5, 2][: 3 + has_auction]:
        example = "AhKh/QsQd/2h7hTc3s9d" + "/4c5c" * has_auction
        raise InputError(
            f"the position's cards {quoted('/'.join(groups))} must look like {example}."
        )
    return parse_cards(" ".join(groups), "the position's deal")


class HandState(State):
    """A hand. It has an auction if `cards` has the spare ones."""

    def __init__(
        self,
        cards: tuple[int, ...],
        stacks: tuple[int, int],
        blinds: tuple[int, int],
        earlier: tuple[tuple[View, ...], tuple[View, ...]] = ((), ()),
    ) -> None:
        self.cards, self.stacks, self.blinds, self._earlier = cards, stacks, blinds, earlier
        self.moves: tuple[Move, ...] = ()
        self._sealed: tuple[Move, ...] = ()
        self._records = np.zeros(1, betting.STATE)
        self._status = betting.begin(
            self._records, bytes(cards), stacks, blinds, len(cards) == SLOTS
        )
        self.seat = None if self._status[0] == NOBODY else self._status[0]

    @property
    def is_showdown(self) -> bool:
        """Whether the hand has ended without a fold."""
        return self.seat is None and not (self.moves and self.moves[-1].action.kind == "fold")

    def _hole(self, seat: int) -> tuple[int, ...]:
        hole, third = self.cards[2 * seat : 2 * seat + 2], self._status[10 + seat]
        return (*hole, self.cards[third]) if third else hole

    def view(self, seat: int) -> View:
        """Return what `seat` knows."""
        status = self._status
        to_act, is_bidding, least, most, shown = status[:5]
        stack, their_stack, bet = status[6 + seat], status[7 - seat], status[8 + seat]
        if seat != to_act:
            least = most = 0
        return View(
            seat,
            self._hole(seat),
            self.cards[BOARD_SLOT : BOARD_SLOT + shown],
            self.stacks[0] + self.stacks[1] - stack - their_stack,
            status[9 - seat] - bet if seat == to_act else 0,
            least,
            most,
            is_bidding,
            stack,
            their_stack,
            bet,
            self.blinds,
            3 if status[11 - seat] else 2,
            self._hole(1 - seat) if to_act == NOBODY and self.is_showdown else (),
            self.moves,
            self._earlier[seat],
        )

    def apply(self, action: Action | str) -> None:
        """Play an action, or text such as "call" or "raise to 6"."""
        if type(action) is not Action or type(action[1]) is not int or not self._is_legal(action):
            action = read_action(action)
            if not self._is_legal(action):
                raise IllegalActionError(self._objection(action))
        kind, amount = action
        seat, is_bidding, _, most, shown = self._status[:5]
        limit = self._status[6 + seat] if is_bidding else most
        self._status = status = betting.step(self._records, KIND_NUMBERS[kind], amount)
        self.seat = None if status[0] == NOBODY else status[0]
        is_all_in = not (status[6] and status[7]) if kind == "call" else 0 < amount == limit
        move = Move(seat, action, shown, is_all_in)
        if is_bidding and seat == 1:
            self._sealed = (move,)
        else:
            self.moves += (*self._sealed, move)
            self._sealed = ()

    def _is_legal(self, action: Action) -> bool:
        kind, amount = action
        status = self._status
        if status[0] == NOBODY:
            return False
        if status[1]:
            return kind == "bid" and 0 <= amount <= status[6 + status[0]]
        if kind == "raise":
            return 0 < status[2] <= amount <= status[3]
        return not amount and (
            kind == "check" if status[8] == status[9] else kind in ("call", "fold")
        )

    def _objection(self, action: Action) -> str:
        if self.seat is None:
            return "the hand is over."
        view = self.view(self.seat)
        if view.is_bidding:
            reason = f"the auction is open, and a bid is from 0 to {view.stack}"
        elif action.kind == "bid":
            reason = "no auction is open"
        elif action.kind == "raise" and view.max_raise:
            reason = f"a raise is to a total from {view.min_raise} to {view.max_raise}"
        elif action.kind == "raise":
            reason = "calling already puts a player all-in"
        elif view.to_call:
            reason = f"there is {view.to_call} to call"
        else:
            reason = "there is nothing to call, so check or bet"
        return f"you cannot {action}: {reason}."

    def default_action(self) -> Action:
        """Return a bid of 0, else a check, else a fold."""
        return self.view(self._status[0]).check_or_fold()

    def payoff(self) -> int:
        """Return the chips that seat 0 has won."""
        if self.seat is not None:
            raise InputError("the hand is not over.")
        return self._status[5]

    def position(self) -> str:
        """Return the cards and the actions, as in "AhKh/QsQd/2h7hTc3s9d r6 c x"."""
        groups = filter(None, [format_cards(self.cards[group]) for group in _GROUPS])
        return " ".join(
            ["/".join(groups), *[move.action.word for move in self.moves + self._sealed]]
        )

    def __str__(self) -> str:
        def spaced(cards: tuple[int, ...]) -> str:
            return " ".join(CARD_NAMES[card] for card in cards)

        views = self.view(0), self.view(1)
        lines = [f"Board {spaced(views[0].board) or '-'}, pot {views[0].pot}"]
        for view in views:
            turn = "  <- to bid" if view.is_bidding else "  <- to act"
            chips = f"stack {view.stack}, bet {view.bet}"
            lines.append(
                f"seat {view.seat}: {spaced(view.hole):8}  {chips}{turn * (view.seat == self.seat)}"
            )
        if moves := self.moves + self._sealed:
            lines.append(", ".join(f"{move.seat}: {move.action}" for move in moves))
        if self.seat is None:
            lines.append(f"seat 0 gets {self.payoff():+}")
        return "\n".join(lines)
