"""Continual re-solving through a whole hand, which begins from a blueprint's ranges.

All that is solved is a function of the public history, and is kept by it until the hand ends. So
one solve answers for every hand, and asking about a line that never happens changes nothing.

Before the flop, in an auction, and on any street for which the clock has no time, the blueprint
plays. Both ranges then follow its policy by Bayes' rule.
"""

import functools
import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from upcard.core.cards import DECK_SIZE
from upcard.poker.combos import all_combos, mask_of, with_third_card
from upcard.poker.range_policy import Hands, RangePolicy
from upcard.poker.resolving.streets import hole_sizes, player_of
from upcard.poker.resolving.subgames import (
    Ranges,
    StreetModel,
    Subgame,
    likelihoods_of,
    updated_range,
)
from upcard.poker.resolving.time_management import Solve, StreetDemand, TimeManager, solve_within
from upcard.poker.rules import Action, Holdem, Move, Variant, View
from upcard.poker.rules.deals import HandDeal
from upcard.poker.rules.streets import BOARD_SLOT, FLOP_BOARD, HOLE_CARDS, RIVER_BOARD, TURN_BOARD
from upcard.poker.value_network.network_file import ValueNetworks

BlueprintPolicyOf = Callable[[View, Hands], RangePolicy]

_UNCLOCKED_ITERATIONS = 30
_MORE_ITERATIONS_ON_THE_RIVER = 4
"""An iteration there needs no network, and is many times quicker."""
_DEMANDS = {
    FLOP_BOARD: StreetDemand(ratio=0.8, decisions_per_hand=0.65),
    TURN_BOARD: StreetDemand(ratio=0.4, decisions_per_hand=0.45),
    RIVER_BOARD: StreetDemand(ratio=0.04, decisions_per_hand=0.35),
}
"""Each ratio is also the least time, in seconds, in which that street is worth solving."""
_MOST_SECONDS = 1.5
_SHARE_OF_A_STREETS_START, _SHARE_OF_A_NESTED_SUBGAME = 0.7, 0.3
_KEPT_SUBGAMES = 64


class _PastDecision(NamedTuple):
    """A view of the seat that acted, with made-up hole cards, and its action."""

    view: View
    action: Action


class ContinualResolver:
    """Re-solves for one bot in a game of hold'em or Auction Hold'em.

    Args:
        game: The game.
        blueprint: Gives the blueprint's policy for some hands at a view.
        networks: The value networks.
        iterations: Those of each solve before the river, or None if a clock decides.
    """

    def __init__(
        self,
        game: Variant,
        blueprint: BlueprintPolicyOf,
        networks: ValueNetworks,
        iterations: int | None,
    ) -> None:
        self._game, self._blueprint, self._networks = game, blueprint, networks
        self._iterations = iterations
        # One plan solves all streets, one only the turn and the river, and one the river alone.
        self._plans = {
            first: TimeManager({size: each for size, each in _DEMANDS.items() if size >= first})
            for first in _DEMANDS
        }
        self._seconds_by_board: dict[tuple[int, ...], float] = {}
        self._subgame = functools.lru_cache(_KEPT_SUBGAMES)(self._subgame_afresh)

    def load_kernels(self) -> None:
        """Compile or load the kernels now, so that this does not come off a clock."""
        _load_kernels()

    def subgame(self, view: View, clock: float | None) -> Subgame | None:
        """Return the solved decision of a view, or None if the blueprint is to play it."""
        if not _is_postflop_betting(view):
            return None
        if clock is not None and not self._iterations:
            self._seconds_by_board.setdefault(view.board, self._allotted(view, clock))
        return self._subgame(view.seat, view.board, view.moves) if self._seconds(view) else None

    def end_hand(self, view: View) -> None:
        """Count a finished hand's streets, and forget its subgames."""
        sizes = {move.board_size for move in view.moves}
        for first, plan in self._plans.items():
            for size in sizes & {*range(first, RIVER_BOARD + 1)}:
                plan.count_decision(size)
            plan.end_hand()
        self._seconds_by_board.clear()
        self._subgame.cache_clear()

    def _allotted(self, view: View, clock: float) -> float:
        """Return a street's seconds in the fullest plan that the clock allows, or 0."""
        size = len(view.board)
        for first in range(FLOP_BOARD, size + 1):
            if (seconds := self._plans[first].allot(clock, size)) >= _DEMANDS[size].ratio:
                return min(seconds, _MOST_SECONDS)
        return 0.0

    def _seconds(self, view: View) -> float:
        """Return the time for a view's street: 0 if it is not solved, or infinity if untimed."""
        unasked = 0.0 if self._seconds_by_board else math.inf
        return self._seconds_by_board.get(view.board, unasked)

    def _solve(self, view: View, share: float) -> Solve:
        iterations = self._iterations or _UNCLOCKED_ITERATIONS
        if len(view.board) == RIVER_BOARD:
            iterations *= _MORE_ITERATIONS_ON_THE_RIVER
        return solve_within(share * self._seconds(view), iterations)

    def _subgame_afresh(
        self, seat: int, board: tuple[int, ...], moves: tuple[Move, ...]
    ) -> Subgame:
        """Return the decision after some moves, as the bot in `seat` solves it."""
        decisions, view = self._replayed(board, moves)
        last = decisions[-1]
        if last.view.board == board and not last.view.is_bidding:
            earlier = self._subgame(seat, board, moves[:-1])
            return earlier.after(last.action, view, self._solve(view, _SHARE_OF_A_NESTED_SUBGAME))
        solve = self._solve(view, _SHARE_OF_A_STREETS_START)
        ranges = self._ranges(seat, decisions, view)
        return StreetModel(view, player_of(seat), ranges, self._networks).first_subgame(
            ranges, solve
        )

    def _ranges(self, seat: int, decisions: list[_PastDecision], view: View) -> Ranges:
        """Return both ranges at the view that follows some decisions."""
        if not decisions:
            return [np.ones(len(all_combos(HOLE_CARDS).cards))] * 2
        before, action = decisions[-1]
        if _is_postflop_betting(before) and self._seconds(before):
            return self._subgame(seat, before.board, before.moves).ranges_after(action)

        ranges = list(self._ranges(seat, decisions[:-1], before))
        player, combos = player_of(before.seat), all_combos(len(before.hole))
        is_live = (combos.mask & mask_of(before.board)) == 0
        likelihoods = np.zeros(len(is_live))
        likelihoods[is_live] = likelihoods_of(
            action, self._blueprint(before, combos.cards[is_live])
        )
        ranges[player] = updated_range(ranges[player], likelihoods, is_own=before.seat == seat)
        return [
            with_third_card(weights) if size > earlier_size else weights
            for weights, size, earlier_size in zip(
                ranges, hole_sizes(view), hole_sizes(before), strict=True
            )
        ]

    def _replayed(
        self, board: tuple[int, ...], moves: tuple[Move, ...]
    ) -> tuple[list[_PastDecision], View]:
        """Play some moves on the real board. Return their decisions, and the view of the next."""
        others = [card for card in range(DECK_SIZE) if card not in board]
        cards = [*others[:BOARD_SLOT], *board, *others[BOARD_SLOT:]]
        hand = self._game.begin(HandDeal(cards[: self._game.rules.pile_starts[-1]]))
        decisions = []
        for move in moves:
            decisions.append(_PastDecision(hand.view(move.seat), move.action))
            hand.apply(move.action)
        assert hand.seat is not None
        return decisions, hand.view(hand.seat)


@functools.cache
def _load_kernels() -> None:
    view = Holdem().parse("AhKh/QsQd/2h7hTc3s9d c x x x x x").view(1)
    ranges = [np.ones(len(all_combos(HOLE_CARDS).cards))] * 2
    StreetModel(view, 0, ranges, ValueNetworks.zeros()).first_subgame(
        ranges, solve_within(math.inf, 1)
    )


def _is_postflop_betting(view: View) -> bool:
    """Return whether a view has a choice of bets. An engine also asks players who are all-in."""
    return bool(view.board and not view.is_bidding and (view.to_call or view.max_raise))
