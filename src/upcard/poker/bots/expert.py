"""A bot for hold'em and Auction Hold'em that solves as it plays, with a value network.

`upcard.poker.resolving.continual` and `subgames` explain the method.
"""

import functools
from collections.abc import Mapping
from random import Random

from upcard.core.bot import Bot, draw_action
from upcard.core.errors import WrongGameError
from upcard.core.game import Game
from upcard.poker.bots.champion import Champion
from upcard.poker.range_policy import Hands, RangePolicy, own_hand
from upcard.poker.resolving.continual import ContinualResolver
from upcard.poker.resolving.time_management import checked_iterations
from upcard.poker.rules import Action, Holdem, Variant, View
from upcard.poker.solver.cfr import Numbers
from upcard.poker.value_network.network_file import read_networks


class Expert(Bot):
    """Plays a blueprint before the flop, and re-solves safely with a value network after it.

    It does not adapt to an opponent. On a clock that is too short to solve every street, it solves
    only the later ones.

    Args:
        iterations: Those of each solve of a flop or a turn. A river gets four times as many. By
            default its clock decides, and without a clock it runs 30.
        weights: The path of a blueprint's file, in place of the champion's.
        networks: The folder or the file of a run of `upcard train leaves`, in place of the shipped
            value networks.
    """

    remembers = False
    is_slow = True

    def __init__(
        self, iterations: int | None = None, weights: str = "", networks: str = ""
    ) -> None:
        self._iterations = checked_iterations(iterations)
        self._champion = Champion(weights, river=False, adapt=False, lock=False)
        self._networks = read_networks(networks)

    def start(self, game: Game) -> None:
        """Get ready for a game. If this is not called, it is `holdem`."""
        if not (isinstance(game, Variant) and {"holdem", "auction"} & {*game.families}):
            raise WrongGameError("expert plays only holdem and auction.")
        self._resolver = self._resolver_for(game)
        self._resolver.load_kernels()

    def act(self, view: View, rng: Random) -> Action:
        """Draw an action from `probabilities`."""
        policy = self.probabilities(view)
        return draw_action(policy, rng)

    def probabilities(self, view: View) -> Mapping[Action, float]:
        """Return the probability of each action that it might take. Asking changes nothing."""
        return self._policy(view, own_hand(view)).of_only_hand()

    def range_probabilities(self, view: View, hands: Hands) -> Mapping[Action, Numbers]:
        """Return exactly what `probabilities` would be with each of `hands`."""
        return self._policy(view, hands).by_action()

    def action_values(self, view: View) -> Mapping[Action, float] | None:
        """Return each action's EV in chips, where it solves. A fold is worth 0."""
        subgame = self._resolver.subgame(view, self.clock)
        return subgame.action_evs(view) if subgame else None

    def finish(self, view: View, payoff: float) -> None:
        """Forget the hand's subgames."""
        self._resolver.end_hand(view)
        self._champion.finish(view, payoff)

    def _policy(self, view: View, hands: Hands) -> RangePolicy:
        subgame = self._resolver.subgame(view, self.clock)
        return subgame.policy(hands) if subgame else self._champion.policy(view, hands)

    @functools.cached_property
    def _resolver(self) -> ContinualResolver:
        return self._resolver_for(Holdem())

    def _resolver_for(self, game: Variant) -> ContinualResolver:
        self._champion.start(game)
        return ContinualResolver(game, self._champion.policy, self._networks, self._iterations)
