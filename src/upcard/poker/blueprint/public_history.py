"""Going through a real hand's public history, to find the public state of each of its stages.

The rules' own functions move the chips. No card is needed that a seat has not seen, so this works
for any twist.
"""

import functools
from dataclasses import dataclass, field
from types import SimpleNamespace
from typing import NamedTuple

from upcard.poker.blueprint.history_abstraction import (
    PublicState,
    card_state_of,
    higher_bidder,
    history_bucket_of,
    spr_bucket_of,
)
from upcard.poker.blueprint.stages import stage_of_step
from upcard.poker.rules import Action, View, betting, flow
from upcard.poker.rules.actions import KIND_NUMBERS
from upcard.poker.rules.betting import BettingRound
from upcard.poker.rules.hand_rules import HandRules
from upcard.poker.rules.records import BETS, BIDS, NOBODY
from upcard.poker.rules.stakes import Stakes
from upcard.poker.rules.view import CardEvent, Move

_CARDS_GAINED = {"dealt": 1, "tossed": -1, "mucked": -1, "shown": -1, "passed": -1}


class ObservedAction(NamedTuple):
    """A real action, and the chips as its player saw them. The cards in that view mean nothing."""

    before: View
    action: Action


class StageHistory(NamedTuple):
    """One stage of a real hand.

    Attributes:
        state: Its public state.
        pot: The pot at its start.
        actions: Its bets or bids so far.
        start: If it is a betting round, the chips at its first decision.
    """

    state: PublicState
    pot: int
    actions: list[ObservedAction]
    start: BettingRound | None = None


def stage_histories(view: View, rules: HandRules, stakes: Stakes) -> list[StageHistory]:
    """Return the stages in which someone has acted, and last the one that the view is asked in."""
    replay = _PublicReplay(view, rules, stakes)
    steps = view.history()
    for number, moves, events in steps:
        is_present = number == steps[-1].step
        replay.play_step(number, moves, is_asked=bool(moves) or is_present)
        for event in events:
            replay.see(event)
    return replay.stages


@dataclass(slots=True)
class _Chips(BettingRound):
    """A betting round with the further fields of a hand that `flow` needs to open one."""

    starting_stacks: list[int] = field(default_factory=lambda: [0, 0])
    called: int = NOBODY
    asks_all_in: bool = False

    @property
    def pot(self) -> int:
        return sum(self.starting_stacks) - sum(self.stacks)


class _PublicReplay:
    def __init__(self, view: View, rules: HandRules, stakes: Stakes) -> None:
        self.stages: list[StageHistory] = []
        self._view = view
        self._steps = _plain_steps(rules)
        self._stage_of_step = stage_of_step(rules)
        self._chips = _Chips([0, 0], [0, 0], seat=0, min_bet=0)
        flow.post(self._chips, *stakes)
        self._hole_sizes = [0, 0]
        self._last_card = 0
        self._history_bucket = 0
        self._raiser = NOBODY
        self._finished: tuple[int, int, int] | None = None
        """The earlier raiser, the leader and the first pot of a stage that has just ended."""

    def play_step(self, number: int, moves: tuple[Move, ...], *, is_asked: bool) -> None:
        step, chips = self._steps[number], self._chips
        if step.asks == BETS:
            flow.open_round(chips, step)
        if step.asks and is_asked:
            self._begin_stage(number)
            self._play_stage(step.asks, moves)
        if step.asks == BETS:
            chips.bets = [0, 0]

    def see(self, event: CardEvent) -> None:
        kind, seat, card, _, amount = event
        if card is not None and kind in ("board", "tossed"):
            self._last_card = card
        if seat is not None:
            self._hole_sizes[seat] += _CARDS_GAINED.get(kind, 0)
            self._hole_sizes[1 - seat] += kind == "passed"
            self._chips.stacks[seat] -= amount * (kind == "paid")

    def _begin_stage(self, number: int) -> None:
        chips = self._chips
        if self._finished:
            self._history_bucket = history_bucket_of(*self._finished, chips.pot)
            self._finished = None
        seat_0_cards, seat_1_cards = self._hole_sizes
        loop_goes_on = flow.has_color(self._last_card, self._steps[number + 1].color)
        state = PublicState(
            int(self._stage_of_step[number]),
            spr_bucket_of(min(chips.stacks), chips.pot),
            card_state_of(seat_0_cards, seat_1_cards, loop_goes_on),
            self._history_bucket,
        )
        start = chips.copy() if self._steps[number].asks == BETS else None
        self.stages.append(StageHistory(state, chips.pot, [], start))

    def _play_stage(self, asks: int, moves: tuple[Move, ...]) -> None:
        stage, earlier_raiser = self.stages[-1], self._raiser
        if asks == BIDS:
            stage.actions.extend(
                ObservedAction(self._view_to_bid(move.seat), move.action) for move in moves
            )
            bids = {move.seat: move.action.amount for move in moves}
            leader = higher_bidder(bids.get(0, 0), bids.get(1, 0))
            self._finished = earlier_raiser, leader, stage.pot
        elif asks == BETS:
            self._raiser = NOBODY
            for seat, action, _, _ in moves:
                stage.actions.append(ObservedAction(self._view_of_chips(), action))
                if action.kind != "fold":
                    betting.play(self._chips, KIND_NUMBERS[action.kind], action.amount)
                if action.kind == "raise":
                    self._raiser = seat
            self._finished = earlier_raiser, self._raiser, stage.pot

    def _view_to_bid(self, seat: int) -> View:
        pot, stack = self._chips.pot, self._chips.stacks[seat]
        return self._view._replace(seat=seat, pot=pot, to_call=0, is_bidding=True, stack=stack)

    def _view_of_chips(self) -> View:
        chips = self._chips
        min_raise, max_raise = betting.raise_bounds(chips)
        return self._view._replace(
            seat=chips.seat,
            pot=chips.pot,
            to_call=betting.to_call(chips),
            min_raise=min_raise,
            max_raise=max_raise,
            is_bidding=False,
            bet=chips.bets[chips.seat],
            discards=(),
        )


@functools.lru_cache(maxsize=16)
def _plain_steps(rules: HandRules) -> list[SimpleNamespace]:
    """Return the fields of each step that are needed here, which Python reads much faster."""
    names = "asks", "first_seat", "limit", "max_bets", "color"
    return [SimpleNamespace(**{name: int(step[name]) for name in names}) for step in rules.steps]
