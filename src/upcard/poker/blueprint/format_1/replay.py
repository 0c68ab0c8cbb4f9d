"""Replaying a hand of Auction Hold'em, to find the public state that format 1 gives each stage."""

import copy
import functools
from collections.abc import Sequence

from upcard.poker.blueprint.format_1.history_abstraction import (
    NO_HOLDER,
    NO_RAISER,
    PREFLOP,
    holder_of,
    next_history_bucket,
    spr_bucket_of,
)
from upcard.poker.blueprint.history_abstraction import PublicState
from upcard.poker.blueprint.public_history import ObservedAction, StageHistory
from upcard.poker.rules import Auction, Move, View
from upcard.poker.rules.deals import DealFormat, HandDeal, deal_format
from upcard.poker.rules.hand import HandState
from upcard.poker.rules.stakes import Stakes
from upcard.poker.rules.streets import HOLE_CARDS, SLOTS

_CACHED_REPLAYS = 8


@functools.cache
def _deals() -> DealFormat:
    return deal_format(Auction().rules)


def replay_stages(view: View) -> list[StageHistory]:
    """Replay a hand's moves, and return its stages so far. The last is the present or final one."""
    stack = (view.pot + view.stack + view.their_stack) // 2
    # Many questions differ only in the last move, such as the size of a bet.
    replay = _replay_from_start(stack, view.blinds, view.moves[:-1]).copy()
    replay.play(view.moves[-1:])
    return replay.stages


class _StageReplay:
    """A hand with made-up cards that follows a real one's moves, and the stages that they make."""

    def __init__(self, stack: int, blinds: tuple[int, int]) -> None:
        self.stages = [StageHistory(PublicState(PREFLOP, 0, NO_HOLDER, 0), sum(blinds), [])]
        self._hand = HandState(_deals(), HandDeal(range(SLOTS)), Stakes((stack, stack), blinds))
        self._raiser = NO_RAISER

    def copy(self) -> "_StageReplay":
        twin = copy.copy(self)
        twin.stages = [stage._replace(actions=[*stage.actions]) for stage in self.stages]
        twin._hand = copy.copy(self._hand)
        return twin

    def play(self, moves: Sequence[Move]) -> None:
        hand = self._hand
        for move in moves:
            before = hand.view(move.seat)
            self.stages[-1].actions.append(ObservedAction(before, move.action))
            if move.action.kind == "raise":
                self._raiser = move.seat
            hand.apply(move.action)
            after = hand.view(0)
            is_new_stage = (after.board, after.is_bidding) != (before.board, before.is_bidding)
            if is_new_stage and hand.seat is not None:
                self.stages.append(_next_stage(self.stages[-1], self._raiser, after))
                self._raiser = NO_RAISER


@functools.lru_cache(maxsize=_CACHED_REPLAYS)
def _replay_from_start(
    stack: int, blinds: tuple[int, int], moves: tuple[Move, ...]
) -> _StageReplay:
    replay = _StageReplay(stack, blinds)
    replay.play(moves)
    return replay


def _next_stage(last: StageHistory, raiser: int, seat_0_view: View) -> StageHistory:
    view, state = seat_0_view, last.state
    next_state = PublicState(
        state.stage + 1,
        spr_bucket_of(min(view.stack, view.their_stack), view.pot),
        holder_of(len(view.hole) > HOLE_CARDS, view.their_cards > HOLE_CARDS),
        next_history_bucket(state.stage, state.history_bucket, raiser, view.pot / last.pot),
    )
    return StageHistory(next_state, view.pot, [])
