"""Playing a blueprint of format 1, with two things added at the table.

It re-solves the river, and it exploits an opponent whose bids are predictable.
"""

import numpy as np
from numpy.typing import NDArray

from upcard.poker.blueprint.betting_policy import Numbers
from upcard.poker.blueprint.format_1.bid_exploitation import BidModel
from upcard.poker.blueprint.format_1.history_abstraction import BIDS
from upcard.poker.blueprint.format_1.layout import TEXTURES
from upcard.poker.blueprint.format_1.policy import (
    action_probabilities,
    bid_probabilities,
    card_buckets,
)
from upcard.poker.blueprint.format_1.replay import replay_stages
from upcard.poker.blueprint.format_1.river_resolving import RiverResolver
from upcard.poker.blueprint.format_1.strategy import AuctionBlueprint
from upcard.poker.blueprint.history_abstraction import PublicState
from upcard.poker.range_policy import Hands, RangePolicy
from upcard.poker.resolving.decisions import ResolvedDecisions, SolveEffort
from upcard.poker.resolving.time_management import StreetDemand, TimeManager
from upcard.poker.rules import View, bid
from upcard.poker.rules.streets import RIVER_BOARD

_UNCLOCKED_ITERATIONS = 100
_DEMANDS = {RIVER_BOARD: StreetDemand(ratio=1.0, decisions_per_hand=0.6)}
_MIN_SOLVE_SECONDS = 0.015


class AuctionPlayer:
    """The part of `Champion` that is for this format. It takes that bot's options."""

    def __init__(
        self, blueprint: AuctionBlueprint, *, river: bool, adapt: bool, iterations: int | None
    ) -> None:
        self._blueprint = blueprint
        self._solves_river = river
        self._adapts = adapt
        self._time_manager = TimeManager(_DEMANDS)
        self._bid_model = BidModel()
        self._bids_by_bucket: dict[tuple[PublicState, int, int, int], dict[int, Numbers]] = {}
        effort = SolveEffort(iterations, _UNCLOCKED_ITERATIONS, _MIN_SOLVE_SECONDS)
        self._decisions = ResolvedDecisions(self._time_manager, effort)

    def policy(self, view: View, hands: Hands, clock: float | None) -> RangePolicy:
        """Return the policy of some hands. Asking changes nothing."""
        if view.is_bidding:
            return self._bid_policy(replay_stages(view)[BIDS].state, view, hands)
        if self._solves_river and len(view.board) == RIVER_BOARD:
            solved = self._decisions.strategy(
                view,
                hands,
                clock,
                lambda *_: RiverResolver(self._blueprint, replay_stages(view), view),
            )
            if solved:
                return solved
        return action_probabilities(self._blueprint, view, hands)

    def take(self, view: View, clock: float | None) -> None:
        """Record that the bot acts on a view."""
        self._decisions.take(view, clock)

    def finish(self, view: View, payoff: float, clock: float | None) -> None:
        """Count the hand, and record the opponent's bid if there was one."""
        self._time_manager.end_hand()
        self._decisions.end_hand()
        self._bids_by_bucket.clear()
        if self._adapts:
            self._bid_model.observe_hand(view)

    def _bid_policy(self, state: PublicState, view: View, hands: Hands) -> RangePolicy:
        hand_buckets = card_buckets(self._blueprint, BIDS, view.board, hands, view.their_cards)
        buckets, columns = np.unique(hand_buckets, return_inverse=True)
        known = self._bids_by_bucket.setdefault((state, view.seat, view.pot, view.stack), {})
        if new := [bucket for bucket in buckets.tolist() if bucket not in known]:
            known.update(zip(new, self._bids(state, view, np.array(new)), strict=True))
        bids = np.array([known[bucket] for bucket in buckets.tolist()])
        chips = np.flatnonzero(bids.any(axis=0))
        return RangePolicy(list(map(bid, chips.tolist())), bids.T[chips]).select(columns)

    def _bids(self, state: PublicState, view: View, buckets: NDArray[np.int64]) -> Numbers:
        bids = bid_probabilities(self._blueprint, state, view, buckets)
        pot_shares = self._blueprint.pot_shares[view.seat, state.spr_bucket, buckets // TEXTURES]
        return self._bid_model.exploiting_bids(view, bids, pot_shares)
