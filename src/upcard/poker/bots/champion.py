"""The strongest bot for Auction Hold'em within the limits of MIT Pokerbots 2024.

It plays a blueprint that MCCFR found in advance (see `upcard.poker.blueprint`), and adds two
things at the table: it re-solves the river, and it exploits an opponent whose bids are predictable.
"""

from collections.abc import Mapping
from random import Random

import numpy as np
from numpy.typing import NDArray

from upcard.core.bot import Bot, TrainedBy
from upcard.poker.auction.decisions import ResolvedDecisions, SolveEffort
from upcard.poker.auction.time_management import StreetDemand, TimeManager, checked_iterations
from upcard.poker.blueprint.action_translation import replay_stages
from upcard.poker.blueprint.bid_exploitation import BidModel
from upcard.poker.blueprint.history_abstraction import BIDS, PublicState
from upcard.poker.blueprint.layout import TEXTURES
from upcard.poker.blueprint.policy import (
    Numbers,
    action_probabilities,
    bid_probabilities,
    card_buckets,
)
from upcard.poker.blueprint.river_resolving import RiverResolver
from upcard.poker.blueprint.strategy import RUN_KIND, read_blueprint, shipped_blueprint
from upcard.poker.range_policy import Hands, RangePolicy, own_hand
from upcard.poker.rules import Action, View, bid
from upcard.poker.rules.streets import RIVER_BOARD
from upcard.runtime.files import user_path
from upcard.runtime.run_files import BLUEPRINT_FILE

_UNCLOCKED_ITERATIONS = 100
_DEMANDS = {RIVER_BOARD: StreetDemand(ratio=1.0, decisions_per_hand=0.6)}
_MIN_SOLVE_SECONDS = 0.015


class Champion(Bot):
    """Plays a blueprint, solves the river at the table, and bids against the other's habits.

    Args:
        weights: The path of a blueprint's file. By default it plays the shipped blueprint.
        river: Whether to re-solve the river. With too little time it keeps to the blueprint.
        adapt: Whether to leave the blueprint's bid when the opponent's bids can be exploited.
        iterations: The solver's iterations for each decision. By default its clock decides, and
            without a clock it runs 100.
        lock: Whether, on a clock, to fold through the rest of a contest that it has already won.
    """

    trained_by = TrainedBy(RUN_KIND, BLUEPRINT_FILE)
    is_slow = True

    def __init__(
        self,
        weights: str = "",
        river: bool = True,
        adapt: bool = True,
        iterations: int | None = None,
        lock: bool = True,
    ) -> None:
        self.remembers = adapt or lock
        effort = SolveEffort(
            checked_iterations(iterations), _UNCLOCKED_ITERATIONS, _MIN_SOLVE_SECONDS
        )
        self._blueprint = read_blueprint(user_path(weights)) if weights else shipped_blueprint()
        self._solves_river = river
        self._adapts = adapt
        self._locks = lock
        self._time_manager = TimeManager(_DEMANDS)
        self._bid_model = BidModel()
        self._bids_by_bucket: dict[tuple[PublicState, int, int, int], dict[int, Numbers]] = {}
        self._decisions = ResolvedDecisions(self._time_manager, effort)

    def act(self, view: View, rng: Random) -> Action:
        """Draw an action from `probabilities`."""
        policy = self.probabilities(view)
        self._decisions.take(view, self.clock)
        return rng.choices(list(policy), list(policy.values()))[0]

    def probabilities(self, view: View) -> Mapping[Action, float]:
        """Return the probability of each action that it might take. Asking changes nothing."""
        return self._policy(view, own_hand(view)).of_only_hand()

    def range_probabilities(self, view: View, hands: Hands) -> Mapping[Action, Numbers]:
        """Return exactly what `probabilities` would be with each of `hands`."""
        return self._policy(view, hands).by_action()

    def finish(self, view: View, payoff: float) -> None:
        """Count the hand, and record the opponent's bid if there was one."""
        self._time_manager.end_hand(payoff)
        self._decisions.end_hand()
        self._bids_by_bucket.clear()
        if self._adapts:
            self._bid_model.observe_hand(view)

    def _policy(self, view: View, hands: Hands) -> RangePolicy:
        if self._locks and self.clock is not None and self._time_manager.can_fold_to_win(view):
            return RangePolicy.certain(view.check_or_fold(), hands)
        if view.is_bidding:
            return self._bid_policy(replay_stages(view)[BIDS].state, view, hands)
        if self._solves_river and len(view.board) == RIVER_BOARD:
            solved = self._decisions.strategy(
                view,
                hands,
                self.clock,
                lambda *_: RiverResolver(self._blueprint, replay_stages(view), view),
            )
            if solved:
                return solved
        return action_probabilities(self._blueprint, view, hands)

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
