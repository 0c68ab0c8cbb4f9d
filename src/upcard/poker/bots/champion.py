"""The strongest bot for a poker variant within the limits of a contest.

It plays a blueprint that MCCFR found in advance (see `upcard.poker.blueprint`).
"""

import functools
from collections.abc import Mapping
from random import Random

from upcard.core.bot import Bot, TrainedBy, draw_action
from upcard.core.errors import WrongGameError
from upcard.core.game import Game
from upcard.poker.blueprint.betting_policy import Numbers
from upcard.poker.blueprint.format_1 import strategy as format_1
from upcard.poker.blueprint.format_1.player import AuctionPlayer
from upcard.poker.blueprint.player import BlueprintPlayer
from upcard.poker.blueprint.reading import cached_blueprint
from upcard.poker.blueprint.shipped import shipped_blueprint
from upcard.poker.blueprint.strategy import RUN_KIND, Blueprint
from upcard.poker.bots.contest_lock import ContestLock
from upcard.poker.range_policy import Hands, RangePolicy, own_hand
from upcard.poker.resolving.time_management import checked_iterations
from upcard.poker.rules import Action, Auction, Variant, View
from upcard.runtime.files import user_path
from upcard.runtime.run_files import BLUEPRINT_FILE


class Champion(Bot):
    """Plays a blueprint, learns from the opponent's earlier hands, and sits on a winning lead.

    Args:
        weights: The path of a blueprint's file. By default it plays the shipped one for its game,
            which must have the rules of `holdem`, `auction`, `bounty` or `toss`.
        river: With a blueprint of format 1, such as the shipped one for Auction Hold'em, whether to
            re-solve the river. With too little time it keeps to the blueprint.
        adapt: Whether to exploit the opponent's habits, and to work out its bounty or other secret.
            With format 1 it exploits only bids.
        iterations: Those of each search for a response, or with format 1 of each solve. By default
            its clock decides, and without a clock it runs up to 8, or 100.
        lock: Whether, on a clock, to fold through the rest of a contest that it has already won.
    """

    trained_by = TrainedBy(RUN_KIND, BLUEPRINT_FILE, earlier_kind=format_1.RUN_KIND)

    def __init__(
        self,
        weights: str = "",
        river: bool = True,
        adapt: bool = True,
        iterations: int | None = None,
        lock: bool = True,
    ) -> None:
        self.remembers = adapt or lock
        self._weights = weights
        self._blueprint = cached_blueprint(user_path(weights)) if weights else None
        self.is_slow = river and not isinstance(self._blueprint, Blueprint)
        self._solves_river = river
        self._adapts = adapt
        self._iterations = checked_iterations(iterations)
        self._locks = lock
        self._lock = ContestLock()
        self._game: Variant | None = None

    def start(self, game: Game) -> None:
        """Get ready for a game that its blueprint fits. If this is not called, it is `auction`."""
        if not isinstance(game, Variant):
            raise WrongGameError("champion plays only a single hand of a poker variant.")
        if self._game is None or (self._game.rules, self._game.stakes) != (game.rules, game.stakes):
            self._player, self._lock = self._player_for(game), ContestLock(game)
            self._game = game

    def act(self, view: View, rng: Random) -> Action:
        """Draw an action from `probabilities`."""
        policy = self.probabilities(view)
        self._player.take(view, self.clock)
        return draw_action(policy, rng)

    def probabilities(self, view: View) -> Mapping[Action, float]:
        """Return the probability of each action that it might take. Asking changes nothing."""
        return self.policy(view, own_hand(view)).of_only_hand()

    def range_probabilities(self, view: View, hands: Hands) -> Mapping[Action, Numbers]:
        """Return exactly what `probabilities` would be with each of `hands`."""
        return self.policy(view, hands).by_action()

    def policy(self, view: View, hands: Hands) -> RangePolicy:
        """Return the policy of some hands, as [action, hand]. Asking changes nothing."""
        if action := self._locked_action(view):
            return RangePolicy.certain(action, hands)
        return self._player.policy(view, hands, self.clock)

    def finish(self, view: View, payoff: float) -> None:
        """Count the hand, and learn from it."""
        self._lock.end_hand(payoff)
        self._player.finish(view, payoff, self.clock)

    def _locked_action(self, view: View) -> Action | None:
        is_lockable = self._locks and self.clock is not None and not view.discards
        return self._lock.action(view) if is_lockable else None

    @functools.cached_property
    def _player(self) -> BlueprintPlayer | AuctionPlayer:
        return self._player_for(Auction())

    def _player_for(self, game: Variant) -> BlueprintPlayer | AuctionPlayer:
        blueprint = self._blueprint or shipped_blueprint(game)
        if isinstance(blueprint, Blueprint):
            if blueprint.game.fits(game):
                return BlueprintPlayer(
                    blueprint,
                    game,
                    adapt=self._adapts,
                    iterations=self._iterations,
                    is_clocked=self.clock is not None,
                )
        elif "auction" in game.families:
            return AuctionPlayer(
                blueprint, river=self._solves_river, adapt=self._adapts, iterations=self._iterations
            )
        raise WrongGameError(f"{self._weights} was trained for a game with other rules.")
