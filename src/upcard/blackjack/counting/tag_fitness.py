"""The SCORE of any tags in microseconds, by Griffin's linear theory, as a fitness without noise.

The EV of a round, and the advantage of each play, are taken to be linear in the cards removed, with
their exact effects of removal. Tags then matter only through their correlation with each row of
effects. The count is not rounded, every index is played, and the bets are the best for the spread.
"""

import numpy as np

from upcard.blackjack.counting.advantages import candidate_plays, play_advantages
from upcard.blackjack.counting.betting import SCORE_SCALE
from upcard.blackjack.counting.game import CountedGame
from upcard.blackjack.counting.removal_effects import ev_and_effects, full_and_short_shoes
from upcard.blackjack.counting.systems import standardised
from upcard.blackjack.exact.chart_search import basic_strategy
from upcard.blackjack.exact.hands import Floats
from upcard.blackjack.totals import full_shoe
from upcard.runtime.executors import Workers

_VARIANCE_OF_A_ROUND = 1.33
_TILT_POINTS = 41
_TILT_DEVIATIONS = 4
_STEEPNESSES = np.geomspace(30, 30_000, 25)
"""The ramps that are tried bet these multiples of the edge."""
_BLOCK = 64
"""So many systems are scored at once, which bounds the memory."""


class LinearModel:
    """The effects of removal in one game, and how often its shoe has each tilt.

    `index_search` explains the tilt. Its distribution is the same for all tags.
    """

    def __init__(self, game: CountedGame, spread: float, workers: Workers) -> None:
        rules, shoe = game.rules, full_shoe(game.rules)
        self._spread = spread
        self._ev, effects = ev_and_effects(rules, workers)
        self._ev_slopes = effects * shoe
        plays = candidate_plays(basic_strategy(rules), rules)
        advantages = play_advantages(plays, rules, full_and_short_shoes(rules), workers)
        # A play is turned round where the chart takes it, so that each is a departure.
        advantages *= np.array([-1 if play.is_in_chart else 1 for play in plays])
        self._advantages = advantages[0]
        self._advantage_slopes = (advantages[1:] - advantages[0]) * shoe[:, None]

        seen = np.arange(game.cut)[:, None] + 0.5
        variances = seen / ((game.size - 1) * (game.size - seen))
        widest = _TILT_DEVIATIONS * np.sqrt(variances.max())
        self._tilts = np.linspace(-widest, widest, _TILT_POINTS)
        chances = np.exp(-(self._tilts**2) / (2 * variances))
        self._frequencies = (chances / chances.sum(axis=1, keepdims=True)).mean(axis=0)

    def scores(self, tags: Floats) -> Floats:
        """Return the SCORE of each row of `tags` [system, card]."""
        blocks = np.split(standardised(tags), range(_BLOCK, len(tags), _BLOCK))
        return np.concatenate([self._block_scores(block) for block in blocks])

    def _block_scores(self, tags: Floats) -> Floats:
        slopes = (tags @ self._advantage_slopes)[:, None]
        gains = np.maximum(self._advantages + self._tilts[:, None] * slopes, 0).sum(axis=2)
        ev_slopes = (tags @ self._ev_slopes)[:, None]
        edges = self._ev + ev_slopes * self._tilts + gains
        # A ramp rises with the count, so it is of no use to tags that are turned round.
        bets = (_STEEPNESSES[:, None, None] * edges * (ev_slopes > 0)).clip(1, self._spread)
        ev = (bets * edges) @ self._frequencies
        variance = _VARIANCE_OF_A_ROUND * bets**2 @ self._frequencies
        return np.asarray((SCORE_SCALE * ev * np.abs(ev) / variance).max(axis=0))
