"""Playing a blueprint for any variant through a contest."""

from upcard.poker.blueprint.exploitation import Exploiter
from upcard.poker.blueprint.policy import BlueprintPolicy
from upcard.poker.blueprint.secret_inference import SecretBelief, lasting_secrets
from upcard.poker.blueprint.strategy import Blueprint
from upcard.poker.range_policy import Hands, RangePolicy
from upcard.poker.rules import Variant, View


class BlueprintPlayer:
    """The part of `Champion` that is for this format.

    Args:
        blueprint: The strategy.
        game: A game that it fits.
        adapt: Whether to exploit the opponent's habits, and to work out any secret of its.
        iterations: Those of each search for a response, or None if the clock decides.
        is_clocked: Whether it will play on a clock.
    """

    def __init__(
        self,
        blueprint: Blueprint,
        game: Variant,
        *,
        adapt: bool,
        iterations: int | None,
        is_clocked: bool,
    ) -> None:
        self._exploiter = Exploiter(blueprint, game, iterations) if adapt else None
        if self._exploiter and is_clocked:
            self._exploiter.load_kernel()
        self._policy = BlueprintPolicy(blueprint, game, self._exploiter)
        self._belief = SecretBelief(game) if adapt and lasting_secrets(game.rules) else None

    def policy(self, view: View, hands: Hands, clock: float | None) -> RangePolicy:
        """Return the policy of some hands. Asking changes nothing."""
        their_secret = self._belief.likely_secret(view) if self._belief else ""
        return self._policy.of_hands(view, hands, their_secret)

    def take(self, view: View, clock: float | None) -> None:
        """Record that the bot acts on a view. Nothing here depends on that."""

    def finish(self, view: View, payoff: float, clock: float | None) -> None:
        """Learn from a finished hand."""
        if self._belief:
            self._belief.observe(view, payoff)
        if self._exploiter:
            self._exploiter.finish(view, payoff, clock)
