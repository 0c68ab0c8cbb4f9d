"""One hand, as people and bots play it: checked actions, each seat's view, and text.

`HandState` wraps the kernels of `entry_points`. Its `view` and `apply` run at every decision of
every match, so they avoid needless calls and objects.
"""

import copy
import operator
from typing import Any, Self

from upcard.core.cards import CARD_NAMES
from upcard.core.displayable import Displayable
from upcard.core.errors import IllegalActionError, InputError
from upcard.core.game import State
from upcard.poker.rules.actions import FOLD, KIND_NUMBERS, Action, read_action, word_for
from upcard.poker.rules.deals import NO_SECRETS, DealFormat, HandDeal
from upcard.poker.rules.entry_points import HandKernels, SeatFacts, Status
from upcard.poker.rules.hand_rules import LAST_DEAL, HandRules
from upcard.poker.rules.luck import BETTING_FACTOR
from upcard.poker.rules.records import (
    BETS,
    BIDS,
    CARDS,
    HAND,
    HIDDEN_CARD,
    NOBODY,
    offset_of,
)
from upcard.poker.rules.rollouts import reach_of
from upcard.poker.rules.stakes import Stakes
from upcard.poker.rules.view import Move, View

# Where the fields that Python reads and writes lie in a hand's bytes.
_CARDS, _DRAWS, _SECRETS = map(offset_of, ("cards", "draws", "secrets"))
_STEP = offset_of("step")

_SCRATCH = bytearray(HAND.itemsize), bytearray(HAND.itemsize)
"""The kernels that use these keep the GIL, so threads can share them."""
_HIDDEN_DISCARD = Action("discard", HIDDEN_CARD)
_action_of = operator.attrgetter("action")
_new_named_tuple = tuple.__new__  # This is twice as fast as a NamedTuple's own constructor.
_kernels = HandKernels()


class HandState(State, Displayable):
    """One hand of any poker variant, with all of its cards.

    Args:
        deals: The format of the variant's deals, which has its rules.
        deal: The cards, and all else that chance decides.
        stakes: The chips.
        earlier: For each seat, its last view of each earlier hand of a freezeout.

    Attributes:
        seat: The seat to act, or None once the hand is over.
        moves: The actions so far, apart from those that are still sealed.
    """

    moves: tuple[Move, ...] = ()
    _sealed_moves: tuple[Move, ...] = ()
    _unseen_moves: tuple[int, ...] = ()
    _asks: int
    _payoff: int
    _facts: SeatFacts

    def __init__(
        self,
        deals: DealFormat,
        deal: HandDeal,
        stakes: Stakes,
        earlier: tuple[tuple[View, ...], tuple[View, ...]] = ((), ()),
    ) -> None:
        self.rules: HandRules = deals.rules
        self.deal = deal
        self.stakes = stakes
        self._deals = deals
        self._steps = steps = self.rules.steps
        self._earlier = earlier

        cards, draws, secrets = deal
        self._secrets = secrets.own
        self._memory = memory = deals.new_hand.copy()
        memory[_CARDS : _CARDS + len(cards)] = cards
        if draws:
            memory[_DRAWS : _DRAWS + len(draws)] = draws
        if secrets is not NO_SECRETS:
            numbers = self.rules.secret_numbers(secrets)
            memory[_SECRETS : _SECRETS + len(numbers)] = numbers

        stacks, self._blinds, self._ante = stakes
        status: Status = _kernels.begin(memory, steps, stacks, self._blinds, self._ante)
        seat, self._asks, _, self._payoff, self._facts = status
        self.seat = None if seat == NOBODY else seat

    def __getstate__(self) -> dict[str, Any]:
        """Leave out the steps, since the addresses in them hold only in this process."""
        return {name: value for name, value in vars(self).items() if name != "_steps"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _steps=state["rules"].steps, _memory=state["_memory"].copy())

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        """Only its memory ever changes, and a shallow copy has its own."""
        return copy.copy(self)

    @property
    def cards(self) -> tuple[int, ...]:
        """The cards of the deal: each seat's, the board's, and then the spare ones."""
        return tuple(self.deal.cards)

    @property
    def step(self) -> int:
        """The step at which the hand stands. `Variant.phase_at` gives its phase."""
        return self._memory[_STEP]

    @property
    def is_showdown(self) -> bool:
        """Whether the hand has ended without a fold."""
        return self.seat is None and not (self.moves and self.moves[-1].action.kind == "fold")

    def view(self, seat: int) -> View:
        """Return what `seat` knows."""
        (
            hole,
            board,
            pot,
            to_call,
            min_raise,
            max_raise,
            is_bidding,
            stack,
            their_stack,
            bet,
            their_cards,
            their_hole,
            discards,
            can_fold,
            log,
        ) = self._facts if seat == self.seat else self._facts_of(seat)
        fields = (
            seat,
            hole,
            board,
            pot,
            to_call,
            min_raise,
            max_raise,
            is_bidding,
            stack,
            their_stack,
            bet,
            self._blinds,
            their_cards,
            their_hole,
            self._moves_seen_by(seat) if self._unseen_moves else self.moves,
            self._earlier[seat],
            discards,
            can_fold,
            self._secrets[seat],
            self._ante,
            log,
        )
        return _new_named_tuple(View, fields)

    def _facts_of(self, seat: int) -> SeatFacts:
        facts: SeatFacts = _kernels.facts_of(self._memory, self._steps, 1 if seat else 0)
        return facts

    def _moves_seen_by(self, seat: int) -> tuple[Move, ...]:
        moves = list(self.moves)
        for index in self._unseen_moves:
            if moves[index].seat != seat:
                moves[index] = moves[index]._replace(action=_HIDDEN_DISCARD)
        return tuple(moves)

    def apply(self, action: Action | str) -> None:
        """Play an action, or text such as "call" or "raise to 6".

        Raises:
            IllegalActionError: The action is malformed or not legal now. The hand is unchanged.
        """
        if type(action) is not Action or type(action.amount) is not int:
            action = read_action(action, has_bids=self.rules.has_bids)
        if self._asks != BETS:
            self._answer(action)
            return
        kind, amount = action
        _, board, _, to_call, min_raise, max_raise, _, _, _, _, _, _, _, can_fold, _ = self._facts
        if amount:
            is_legal = kind == "raise" and 0 < min_raise <= amount <= max_raise
        else:
            is_legal = kind == ("call" if to_call else "check") or (can_fold and kind == "fold")
        if not is_legal:
            self._apply_respelled(action)
            return
        status: Status = _kernels.act(self._memory, self._steps, KIND_NUMBERS[kind], amount)
        next_seat, self._asks, is_all_in, self._payoff, self._facts = status
        self.moves += (_new_named_tuple(Move, (self.seat, action, len(board), is_all_in)),)
        self.seat = None if next_seat == NOBODY else next_seat

    def _answer(self, action: Action) -> None:
        """Play a bid or a discard. It stays sealed until its step has all its answers."""
        kind, amount = action
        _, board, _, _, _, _, is_bidding, stack, _, _, _, _, discards, _, _ = self._facts
        if is_bidding:
            is_legal = kind == "bid" and 0 <= amount <= stack
        elif kind == "discard":
            is_legal = amount in discards
        else:
            is_legal = bool(discards) and action == FOLD and self.rules.as_in_engine
        if not is_legal:
            self._apply_respelled(action)
            return
        step = self._memory[_STEP]
        status: Status = _kernels.act(self._memory, self._steps, KIND_NUMBERS[kind], amount)
        next_seat, self._asks, is_all_in, self._payoff, self._facts = status
        move = _new_named_tuple(Move, (self.seat, action, len(board), is_all_in))
        self.seat = None if next_seat == NOBODY else next_seat
        if self._memory[_STEP] == step and self.seat is not None:
            self._sealed_moves = (move,)
            return
        first_new = len(self.moves)
        self.moves += (*self._sealed_moves, move)
        self._sealed_moves = ()
        if not is_bidding:
            self._note_unseen_discards(step, first_new)

    def _note_unseen_discards(self, step: int, first_move: int) -> None:
        """Hide each card that was chosen at a step, unless the opponent saw it there."""
        _, board, *_ = self._facts
        for index, (seat, (kind, card), _, _) in enumerate(self.moves[first_move:], first_move):
            if kind == "discard" and card not in board:
                [stage] = (each for each in self.view(1 - seat).history() if each.step == step)
                if all(event.card != card for event in stage.events):
                    self._unseen_moves += (index,)

    def _apply_respelled(self, action: Action) -> None:
        """Play an action whose kind has another spelling, such as "bet", or else refuse it."""
        respelled = read_action(action)
        if respelled == action:
            raise IllegalActionError(self._why_illegal(action))
        self.apply(respelled)

    def _why_illegal(self, action: Action) -> str:
        if self.seat is None:
            return "the hand is over."
        view = self.view(self.seat)
        if view.is_bidding:
            reason = f"the auction is open, and a bid is from 0 to {view.stack}"
        elif view.discards:
            reason = f"one of {_spaced(view.discards)} must be discarded"
        elif action.kind == "bid":
            reason = f"no auction is open. A bet is written r{action.amount}"
        elif action.kind == "discard":
            reason = "no card is to be discarded now"
        elif action.kind == "raise" and view.max_raise:
            reason = f"a raise is to a total from {view.min_raise} to {view.max_raise}"
        elif action.kind == "raise" and min(view.stack - view.to_call, view.their_stack) > 0:
            reason = "this round allows no more raises"
        elif action.kind == "raise":
            reason = "calling already puts a player all-in"
        elif view.to_call:
            reason = f"there is {view.to_call} to call"
        else:
            reason = "there is nothing to call, so check or bet"
        return f"you cannot {action}: {reason}."

    def default_action(self) -> Action:
        """Return what is played for a bot that fails: `View.check_or_fold`, as a rule."""
        if self._asks == CARDS and self.rules.as_in_engine:
            return FOLD
        return self.view(self.seat or 0).check_or_fold()

    def payoff(self) -> int:
        """Return the chips that seat 0 has won in a finished hand."""
        if self.seat is not None:
            raise InputError("the hand is not over.")
        return self._payoff

    def luck(
        self, seed: int, coefficient: float = BETTING_FACTOR, last_deal: int = LAST_DEAL
    ) -> float:
        """Return the chips of seat 0's payoff that came from chance after the first decision.

        Args:
            seed: Decides the samples from which equities are estimated.
            coefficient: What a change in equity is worth, in pots, while betting is still open.
            last_deal: The last chance event to count: 0 for the flop, 1 for all before the turn,
                2 for the turn, and 3 for all.
        """
        if self._memory[_STEP] <= self.rules.first_decision:
            return 0.0
        memories = self._memory, self._deals.new_hand, *_SCRATCH
        chips: float = _kernels.luck(memories, self._steps, seed, coefficient, last_deal)
        return chips

    def reach(self) -> tuple[int, ...]:
        """Return where the used part of each pile, and of the draws, ends if nobody folds."""
        return reach_of((self._memory, self._deals.new_hand, _SCRATCH[0]), self._steps)

    def position(self) -> str:
        """Return the deal and the actions, as in "AhKh/QsQd/2h7hTc3s9d r6 c x"."""
        deal = self._deals.text(self.deal, self.reach() if self.rules.deal_decides_loop else ())
        return " ".join([deal, *map(word_for, map(_action_of, self.moves + self._sealed_moves))])

    def __str__(self) -> str:
        views = self.view(0), self.view(1)
        lines = [f"Board {_spaced(views[0].board) or '-'}, pot {views[0].pot}"]
        for view in views:
            line = f"seat {view.seat}: {_spaced(view.hole):8}  stack {view.stack}, bet {view.bet}"
            if view.secret:
                line += f", {self.rules.payoff.secret_name} {view.secret}"
            if view.seat == self.seat:
                line += f"  <- to {({BIDS: 'bid', CARDS: 'discard'}).get(self._asks, 'act')}"
            lines.append(line)
        if moves := self.moves + self._sealed_moves:
            lines.append(", ".join(f"{move.seat}: {move.action}" for move in moves))
        if self.seat is None:
            lines.append(f"seat 0 gets {self.payoff():+}")
        return "\n".join(lines)


def _spaced(cards: tuple[int, ...]) -> str:
    return " ".join(CARD_NAMES[card] for card in cards)
