"""Action translation: mapping the betting of a real hand into a blueprint's abstraction.

A real bet of size x may lie between two sizes A and B of the betting tree, all as fractions of the
pot. The pseudo-harmonic mapping of Ganzfried and Sandholm (2013, "Action Translation in
Extensive-Form Games with Large Action Spaces") takes it for A with the probability

    (B - x) * (1 + A) / ((B - A) * (1 + x))

and otherwise for B. A check or a call has the size 0. The paper draws one of the two at random.
Here both are kept, so a street has several translated lines, each with a probability. Only the
present street needs translating, since each stage's public state comes from the real pot.
"""

import copy
import functools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from upcard.poker.blueprint.action_abstraction import (
    ROOT,
    STREET_OVER,
    AbstractAction,
    AbstractNode,
    AbstractTree,
    raise_total,
)
from upcard.poker.blueprint.history_abstraction import (
    BIDS,
    NO_HOLDER,
    NO_RAISER,
    PREFLOP,
    PublicState,
    holder_of,
    next_history_bucket,
    spr_bucket_of,
)
from upcard.poker.rules import FOLD, Action, Auction, Move, View, raise_to, records
from upcard.poker.rules.deals import DealFormat, HandDeal, deal_format
from upcard.poker.rules.hand import HandState
from upcard.poker.rules.stakes import Stakes
from upcard.poker.rules.streets import HOLE_CARDS, SLOTS

_CACHED_REPLAYS = 8
_FOLD_SIZE = -1.0
"""A fold is ordered before a call, whose size is 0."""


class ObservedAction(NamedTuple):
    """A real action, and its player's view just before it. The cards in that view are made up."""

    before: View
    action: Action


class StageHistory(NamedTuple):
    """One stage of a real hand: its public state and pot at the start, and its actions so far."""

    state: PublicState
    pot: int
    actions: list[ObservedAction]


class TranslatedLine(NamedTuple):
    """One path through a street's betting tree that the real actions may stand for.

    Attributes:
        probability: The product of the mapping's probabilities along the path.
        steps: Each node on the path, with the index of the action taken there.
        node: The index of the node reached, or `STREET_OVER` if the street has ended in the tree,
            even though the real one may go on.
    """

    probability: float
    steps: tuple[tuple[AbstractNode, int], ...]
    node: int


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
        twin.stages = [StageHistory(state, pot, [*actions]) for state, pot, actions in self.stages]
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


def translate_street(
    street: StageHistory, tree: AbstractTree, own_seat: int
) -> list[TranslatedLine]:
    """Return the lines of the tree, if any, that a street's real betting may stand for."""
    assert street.state.stage != BIDS
    lines = [TranslatedLine(1.0, (), ROOT)]
    for observed in street.actions:
        extended, exact = [], []
        for line in lines:
            if line.node == STREET_OVER:
                if observed.action.kind != "raise":
                    extended.append(line)
                continue
            node = tree.nodes[line.node]
            actions = real_actions(node, observed.before)
            for index, probability in _pseudo_harmonic_mapping(actions, observed):
                steps = (*line.steps, (node, index))
                child = node.actions[index].child
                extended.append(TranslatedLine(line.probability * probability, steps, child))
                if actions[index] == observed.action:
                    exact.append(extended[-1])
        # If the blueprint made this move itself, it came from a line that has exactly this move.
        lines = exact if exact and observed.before.seat == own_seat else extended
    return lines


def real_actions(node: AbstractNode, view: View) -> list[Action]:
    """Return the legal action at the table for each action of a node."""
    return [_real_action(action, view) for action in node.actions]


def _real_action(action: AbstractAction, view: View) -> Action:
    if action.kind == records.FOLD:
        return view.check_or_fold()
    if action.kind != records.RAISE or not view.max_raise:
        return view.check_or_call()
    their_bet = view.bet + view.to_call
    pot_after_call = view.pot + view.to_call
    return raise_to(
        raise_total(action.pot_fraction, pot_after_call, their_bet, view.min_raise, view.max_raise)
    )


def _pseudo_harmonic_mapping(
    actions: list[Action], observed: ObservedAction
) -> Iterator[tuple[int, float]]:
    """Yield the index of each action that the observed one is taken for, with its probability."""
    their_bet = observed.before.bet + observed.before.to_call
    pot_after_call = observed.before.pot + observed.before.to_call

    def size_of(action: Action) -> float:
        return _FOLD_SIZE if action == FOLD else max(action.amount - their_bet, 0) / pot_after_call

    real = size_of(observed.action)
    sizes = [size_of(action) for action in actions]
    low = max((size for size in sizes if size <= real), default=min(sizes))
    high = min((size for size in sizes if size >= real), default=low)
    chance_of_low = (high - real) * (1 + low) / ((high - low) * (1 + real)) if high > low else 1.0
    for index, size in enumerate(sizes):
        if size in (low, high):
            probability = chance_of_low if size == low else 1 - chance_of_low
            yield index, probability / sizes.count(size)
