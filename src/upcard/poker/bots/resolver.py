"""A bot for Auction Hold'em that re-solves a depth-limited subgame at each decision.

It follows the design of GTO Wizard's entry to MIT Pokerbots 2024 (gtowizard-ai/mitpoker-2024):

- After the flop it solves the present street only. A leaf is a showdown on the present board, at
  which draws get a boost. See `upcard.poker.resolving.unsafe`.
- In the auction it bids 1.8 times the price at which the third card's equity breaks even. The
  multiplier stands for the extra EV that a player with three cards realises in the betting.
- It tracks the opponent's bids, and bids at least just under a steady one.
- Before it answers a bet, it blends 5% noise into the bettor's range and solves again.
- It divides its clock among the decisions that it expects in the rest of the contest.

It departs from that design in these ways:

- A bidder counts as steady by the quantiles of its latest bids, so one odd bid does not hide it.
- It drops the noise if the opponent seldom makes a huge bet, since the noise then costs chips.
- A check or a call is followed in the subgame that was already solved, without a second solve.
- Before the flop it plays a solution that was computed in advance. Against the noisy range of a
  raise, only the choice between folding and calling is made again.
- With almost no time left, it plays by hand strength and pot odds.
"""

import math
from collections.abc import Iterable, Mapping
from random import Random
from typing import Literal

import numpy as np

from upcard.core.bot import Bot, draw_action
from upcard.core.cards import parse_cards
from upcard.core.errors import SettingError
from upcard.core.game import Game
from upcard.core.seeds import Key
from upcard.poker.auction.bid_history import BidHistory
from upcard.poker.auction.preflop import (
    follow_preflop,
    gains_from_calling,
    real_actions,
    solved_preflop,
)
from upcard.poker.auction.third_card import third_card_values
from upcard.poker.blueprint.format_1.replay import replay_stages
from upcard.poker.bots.contest_lock import ContestLock
from upcard.poker.combos import combo_index, with_third_card
from upcard.poker.hand_strength import effective_strength
from upcard.poker.range_policy import Hands, RangePolicy, own_hand
from upcard.poker.resolving.decisions import ResolvedDecisions, SolveEffort
from upcard.poker.resolving.streets import OPPONENT_FLOOR, SEAT_OF_PLAYER, hole_size_of
from upcard.poker.resolving.time_management import StreetDemand, TimeManager, checked_iterations
from upcard.poker.resolving.unsafe import (
    ComboResolver,
    NetworkResolver,
    StreetResolver,
    SubgameSettings,
    with_noise,
)
from upcard.poker.rules import CALL, FOLD, Action, View, bid
from upcard.poker.rules.streets import FLOP_BOARD, HOLE_CARDS, RIVER_BOARD, TURN_BOARD
from upcard.poker.solver.betting import BetSize, BetSizes
from upcard.poker.solver.cfr import Numbers
from upcard.poker.starting_hands import CELL_NAMES, CELL_OF_COMBO
from upcard.poker.value_network.network_file import read_networks

_UNCLOCKED_ITERATIONS = 30
_DEMANDS = {
    FLOP_BOARD: StreetDemand(ratio=1.0, decisions_per_hand=1.3),
    TURN_BOARD: StreetDemand(ratio=1.0, decisions_per_hand=1.1),
    RIVER_BOARD: StreetDemand(ratio=1.0, decisions_per_hand=1.0),
}
_PLIES = 2
"""With so few, all terminal nodes of a subgame fit in one SIMD vector."""
_MIN_PROBABILITY = 0.05
"""A rarer action is dropped, since it is mostly noise from the first iterations."""
_WILD_POTS, _WILD_SHARE, _WILD_RAISES_ASSUMED = 5, 0.25, 0.75
"""A raise of over 5 pots is wild, and so is an opponent who makes one raise in four like that."""
_MIN_SOLVE_SECONDS = 0.003
_MIN_SECONDS_FOR_RUNOUTS = {FLOP_BOARD: 20.0, TURN_BOARD: 0.5, RIVER_BOARD: 0.0}
_MIN_SECONDS_FOR_NETWORK = {FLOP_BOARD: 0.6, TURN_BOARD: 0.15, RIVER_BOARD: math.inf}
_INSTANT_SAMPLES = 60
_INSTANT_BET_CHANCE = 0.8


class Resolver(Bot):
    """Solves a small subgame at each decision, and bids by the third card's equity.

    Args:
        iterations: The solver's iterations for each decision. By default its clock decides, and
            without a clock it runs 30.
        bid_multiplier: It bids this multiple of the third card's break-even price.
        leaf: How a leaf is valued. "showdown" compares the hands on the present board. "allin"
            takes their equity over all runouts, and "network" asks the value network. Each of those
            two is used only when there is time for it.
        boost: Whether draws count as stronger hands at a "showdown" leaf.
        bet: The one size of its bets and raises, as a fraction of the pot.
        lock: Whether, on a clock, to fold through the rest of a contest that it has already won.
        adapt: Whether to bid just under an opponent whose bids are steady, and to drop the
            noise against one who seldom bets wildly.
        noise: The chance, below 0.5, that it allows for a hand to bet against its equilibrium
            strategy. At 0, it answers a bet from the equilibrium.
    """

    is_slow = True

    def __init__(
        self,
        iterations: int | None = None,
        bid_multiplier: float = 1.8,
        leaf: Literal["showdown", "allin", "network"] = "showdown",
        boost: bool = True,
        bet: float = 0.75,
        lock: bool = False,
        adapt: bool = True,
        noise: float = 0.05,
    ) -> None:
        if not 0 <= noise < 0.5:
            raise SettingError("noise", f"must be at least 0 and below 0.5, not {noise}.")
        if not 0 <= bid_multiplier < math.inf:
            raise SettingError("bid_multiplier", f"must be 0 or more, not {bid_multiplier}.")
        if not 0 < bet < math.inf:
            raise SettingError("bet", f"must be a share of the pot above 0, not {bet}.")
        if leaf not in ("showdown", "allin", "network"):
            raise SettingError("leaf", f"must be showdown, allin or network, not {leaf!r}.")
        effort = SolveEffort(
            checked_iterations(iterations), _UNCLOCKED_ITERATIONS, _MIN_SOLVE_SECONDS
        )
        self._bid_multiplier = bid_multiplier
        self.remembers = adapt or lock
        self._locks = lock
        self._lock = ContestLock()
        self._adapts = adapt
        self._their_bids = BidHistory()
        self._noise = noise
        self._their_raises = self._their_wild_raises = 0
        sizes = (BetSize("pot", bet),)
        self._settings = SubgameSettings(
            BetSizes(sizes, sizes), _PLIES, runs_out=leaf == "allin", boost=boost, noise=noise
        )
        self._networks = read_networks() if leaf == "network" else None
        self._time_manager = TimeManager(_DEMANDS)
        self._decisions = ResolvedDecisions(self._time_manager, effort)

    def start(self, game: Game) -> None:
        """Compile the kernel for instant play now. When it is needed, there is no time for that."""
        effective_strength(parse_cards("2c2d"), parse_cards("3c3d4c"), HOLE_CARDS, 1, Key(0))

    def act(self, view: View, rng: Random) -> Action:
        """Bid, or draw an action from the solution."""
        hands = own_hand(view)
        if certain := self._certain_policy(view, hands):
            [action] = certain.actions
            return action
        solved = self._solved_policy(view, hands)
        weights = solved.of_only_hand() if solved else {_instant_action(view, rng): 1.0}
        self._decisions.take(view, self.clock)
        return draw_action(weights, rng)

    def probabilities(self, view: View) -> Mapping[Action, float] | None:
        """Return the probability of each action that it might take. Asking changes nothing.

        With no time to solve, its action rests on a random sample, so it returns None.
        """
        policy = self._policy(view, own_hand(view))
        return policy.of_only_hand() if policy else None

    def range_probabilities(self, view: View, hands: Hands) -> Mapping[Action, Numbers] | None:
        """Return exactly what `probabilities` would be with each of `hands`."""
        policy = self._policy(view, hands)
        return policy.by_action() if policy else None

    def finish(self, view: View, payoff: float) -> None:
        """Count the hand, forget its ranges, and note how the opponent bid and raised."""
        self._time_manager.end_hand()
        self._lock.end_hand(payoff)
        self._decisions.end_hand()
        if self._adapts:
            self._their_bids.observe_hand(view)
            self._adapt_noise(view)

    def _adapt_noise(self, view: View) -> None:
        """Keep the full noise only while wild raises are a fair share of the opponent's."""
        for stage in replay_stages(view):
            for before, (kind, total) in stage.actions:
                if kind == "raise" and before.seat != view.seat:
                    added = total - before.bet - before.to_call
                    self._their_raises += 1
                    self._their_wild_raises += added > _WILD_POTS * (before.pot + before.to_call)
        expected = _WILD_SHARE * self._their_raises
        is_wild = self._their_wild_raises + _WILD_RAISES_ASSUMED > expected
        self._settings = self._settings._replace(noise=self._noise if is_wild else 0.0)

    def _policy(self, view: View, hands: Hands) -> RangePolicy | None:
        return self._certain_policy(view, hands) or self._solved_policy(view, hands)

    def _certain_policy(self, view: View, hands: Hands) -> RangePolicy | None:
        """Return the action in a contest that is already won, or the bids in an auction."""
        if self._locks and self.clock is not None and (action := self._lock.action(view)):
            return RangePolicy.certain(action, hands)
        return self._bid_policy(view, hands) if view.is_bidding else None

    def _bid_policy(self, view: View, hands: Hands) -> RangePolicy:
        values = third_card_values(view.board)
        # A low bid from a hand that does not need the card would let the opponent have it cheaply.
        gains = np.maximum(values[combo_index(hands)], np.nanmean(values))
        multiplier = self._bid_multiplier
        if view.stack < view.pot:  # With little left to bet, the card brings only its equity.
            multiplier = min(multiplier, 1)
        # At a price of gain / (1 - gain) pots, winning the card is as good as losing it.
        prices = np.minimum(multiplier * view.pot * gains / (1 - gains), view.stack)
        _, big_blind = view.blinds
        chips = np.minimum(np.ceil(prices).astype(np.int64) + big_blind, view.stack)
        if their_bid := self._their_bids.steady_bid(view):
            chips = np.maximum(chips, their_bid - 1)
        return RangePolicy.from_amounts(bid, chips[:, None])

    def _solved_policy(self, view: View, hands: Hands) -> RangePolicy | None:
        """Return the strategy without its rare actions, or None if there is no time to solve."""
        if not view.board:
            by_starting_hand = _without_rare_actions(_preflop_strategy(view, self._settings.noise))
            return by_starting_hand.select(CELL_OF_COMBO[combo_index(hands)])
        solved = self._decisions.strategy(view, hands, self.clock, self._new_street)
        return _without_rare_actions(solved.by_action().items()) if solved else None

    def _new_street(
        self, view: View, earlier: StreetResolver | None, seconds: float
    ) -> StreetResolver:
        if isinstance(earlier, ComboResolver | NetworkResolver):
            ranges = earlier.ranges_after(view)
        else:
            ranges = _ranges_at_the_flop(view)
        if self._networks and seconds > _MIN_SECONDS_FOR_NETWORK[len(view.board)]:
            return NetworkResolver(view, ranges, self._settings, self._networks)
        runs_out = self._settings.runs_out and seconds > _MIN_SECONDS_FOR_RUNOUTS[len(view.board)]
        return ComboResolver(view, ranges, self._settings._replace(runs_out=runs_out))


def _without_rare_actions(strategy: Iterable[tuple[Action, Numbers]]) -> RangePolicy:
    common = ((action, row * (row >= _MIN_PROBABILITY)) for action, row in strategy)
    return RangePolicy.from_rows(common).normalised()


def _preflop_strategy(view: View, noise: float) -> list[tuple[Action, Numbers]]:
    """Return each starting hand's solved strategy, with calls that pay against a noisy raise."""
    root, strategies = solved_preflop()
    path, node = follow_preflop(root, view)
    if node.end:
        return [(view.check_or_call(), np.ones(len(CELL_NAMES)))]
    strategy = list(zip(real_actions(node, view), strategies[node], strict=True))
    if noise and path and view.to_call:
        their_range = np.ones(len(CELL_NAMES))
        for earlier, action in path:
            if earlier.player != view.seat:
                their_range *= with_noise(strategies[earlier][action], noise)
        calls = gains_from_calling(view, their_range) > 0
        folds = sum(row for action, row in strategy if action == FOLD)
        others = [(action, row) for action, row in strategy if action != FOLD]
        strategy = [(FOLD, folds * ~calls), (CALL, folds * calls), *others]
    return strategy


def _ranges_at_the_flop(view: View) -> list[Numbers]:
    """Return both players' ranges after the auction. The bids are not taken as evidence."""
    root, strategies = solved_preflop()
    path, _ = follow_preflop(root, view)
    reach_by_seat = np.ones((2, len(CELL_NAMES)))
    for node, action in path:
        reach_by_seat[node.player] *= strategies[node][action] + OPPONENT_FLOOR
    ranges = []
    for seat in SEAT_OF_PLAYER:
        pairs = reach_by_seat[seat, CELL_OF_COMBO]
        ranges.append(pairs if hole_size_of(seat, view) == HOLE_CARDS else with_third_card(pairs))
    return ranges


def _instant_action(view: View, rng: Random) -> Action:
    """Decide by effective hand strength and pot odds, when there is no time to solve."""
    key = Key(rng.getrandbits(64))
    chance = effective_strength(view.hole, view.board, view.their_cards, _INSTANT_SAMPLES, key)
    if view.to_call:
        # A player who bets is stronger than a random hand, so take it for the best of three.
        has_pot_odds = chance**3 * (view.pot + view.to_call) > view.to_call
        return view.check_or_call() if has_pot_odds else view.check_or_fold()
    if chance > _INSTANT_BET_CHANCE:
        return view.raise_or_call(view.pot / 2)
    return view.check_or_call()
