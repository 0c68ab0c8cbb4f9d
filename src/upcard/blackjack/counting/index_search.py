"""`indices`: the count at which each play changes, from the exact analysis.

The *tilt* of some cards is minus the mean of their standardised tags. For a balanced system it is
in proportion to the exact true count. Given a tilt, the mean shoe has lost each card in proportion
to its tag. Every play's advantage is computed exactly on a range of such shoes, and interpolated.

The count at a decision includes the hand and the upcard. At each depth, the running count is taken
to be normal, on the values that the tags can add up to. That gives the advantage at each count as
the player states it, with rounding and deck estimates. The index is the threshold that gains most.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from upcard.blackjack.chart import Chart
from upcard.blackjack.counting.advantages import CandidatePlay, candidate_plays, play_advantages
from upcard.blackjack.counting.game import COUNTS, DEFAULT_SHOE, CountedGame, ShoeSettings
from upcard.blackjack.counting.index_file import require_index_file, write_indices
from upcard.blackjack.counting.index_plays import INSURE, IndexPlay, When
from upcard.blackjack.counting.ramps import FLAT_RAMP, Ramp
from upcard.blackjack.counting.systems import SystemLike, mean_and_deviation, standardised
from upcard.blackjack.exact.chart_search import basic_strategy
from upcard.blackjack.exact.hands import Floats
from upcard.blackjack.rules import DEFAULT_RULES, Rules
from upcard.blackjack.totals import full_shoe
from upcard.core.displayable import Displayable
from upcard.core.errors import whole_number
from upcard.runtime.executors import Workers, thread_workers
from upcard.runtime.files import PathLike, user_path

_TILTS = np.array([-0.5, -0.35, -0.22, -0.12, -0.05, 0, 0.05, 0.1, 0.16, 0.24, 0.35, 0.5])
"""A tilt of 0.5 is a true count of 23 in Hi-Lo."""
_MAX_SHARE_REMOVED = 0.9
_MAX_DEPTHS = 80
_DEVIATIONS = 6
_FIRST_DECISION = 3
"""The cards that are seen by then."""
_LEAST_GAIN = 1e-9
_MAX_PLAYS = 10_000


@dataclass(frozen=True)
class IndexTable(Displayable):
    """The index plays of a counting system at one table.

    Attributes:
        game: The `system`, the `rules` and the `shoe` settings.
        ramp: The bets by which the gains are weighted.
        plays: The plays, with the greatest gain first. Each has a `hand`, an `up`, an `action`, an
            `index`, `when` the action is taken, and its `gain` in units a round.
        path: The file to which they were saved, or None.
    """

    game: CountedGame
    ramp: str
    plays: tuple[IndexPlay, ...]
    path: Path | None = None

    @property
    def insurance(self) -> int | None:
        """The index of insurance, or None if it is not among the plays."""
        return next((play.index for play in self.plays if play.action == INSURE), None)

    def to_json(self) -> dict[str, Any]:
        """Return what `upcard blackjack indices --json` prints."""
        insurance = next((play for play in self.plays if play.action == INSURE), None)
        return {
            "insurance": self.insurance,
            "insurance_when": insurance and insurance.when,
            "insurance_gain": insurance and insurance.gain,
            "indices": [play._asdict() for play in self.plays if play is not insurance],
            "ramp": self.ramp,
            "path": str(self.path.absolute()) if self.path else None,
            **self.game.to_json(),
        }


def indices(
    system: SystemLike,
    rules: Rules = DEFAULT_RULES,
    shoe: ShoeSettings = DEFAULT_SHOE,
    *,
    ramp: str = FLAT_RAMP,
    top: int | None = None,
    out: PathLike | None = None,
    workers: int | None = None,
) -> IndexTable:
    """Compute every index at which a play departs from basic strategy.

    Args:
        system: A name such as "hi-lo", or ten tags from the ace to the ten.
        rules: The table's rules.
        shoe: How deep the shoe is dealt, and how the count is rounded.
        ramp: The bets by which the gains are weighted, such as "0:1,2:4". It changes their order.
        top: Keep only so many plays, those that gain most.
        out: A CSV file to save them to, which `count` and the drill can read.
        workers: The number of threads. None uses every core.

    Returns:
        The plays, with the greatest gain first.

    Raises:
        InputError: If an argument cannot be used, or `out` holds something else.

    Example:
        >>> table = indices("hi-lo", top=2)
        >>> [str(play) for play in table.plays]
        ['stand hard 16 against T at or above +0', 'insure at or above +3']
    """
    game, bets = CountedGame.checked(system, rules, shoe), Ramp.parse(ramp)
    top = None if top is None else whole_number("top", top, 1, _MAX_PLAYS)
    path = None if out is None else user_path(out)
    if path:
        require_index_file(path)
    with thread_workers(workers) as pool:
        plays = search_indices(game, basic_strategy(rules), pool, bets)[:top]
    if path:
        write_indices(plays, game.count_label, path)
    return IndexTable(game, str(bets), tuple(plays), path)


def search_indices(
    game: CountedGame, chart: Chart, workers: Workers, ramp: Ramp | None = None
) -> list[IndexPlay]:
    """Return every index play that gains on the chart, with the greatest gain first."""
    tags = standardised(game.system.by_card)
    tilts = np.unique(_TILTS.clip(_MAX_SHARE_REMOVED / tags.min(), _MAX_SHARE_REMOVED / tags.max()))
    candidates = candidate_plays(chart, game.rules)
    shoes = full_shoe(game.rules) * (1 - tilts[:, None] * tags)
    advantages = play_advantages(candidates, game.rules, shoes, workers)

    states = _DecisionStates(game)
    bets = ramp.bets(COUNTS) if ramp else np.ones(len(COUNTS))
    found = []
    for play, curve in zip(candidates, advantages.T, strict=True):
        if curve.min() < 0 < curve.max():
            index_play = _best_threshold(play, states.by_count(play, tilts, curve), bets)
            if index_play:
                found.append(index_play)
    return sorted(found, key=lambda play: -(play.gain or 0))


class _DecisionStates:
    """The depths and the running counts at which a decision can be made, as [depth, count]."""

    def __init__(self, game: CountedGame) -> None:
        self._size = game.size
        self._tags = standardised(game.system.by_card)
        last = min(game.cut + _FIRST_DECISION, game.size - 2)
        seen = np.unique(np.linspace(_FIRST_DECISION, last, _MAX_DEPTHS).astype(np.int64))
        mean, deviation = mean_and_deviation(2 * game.system.by_card)
        step = np.gcd.reduce(game.system.half_points)
        reach = int(_DEVIATIONS * deviation * np.sqrt(game.size) / 2 / step)
        steps = np.rint(seen * mean / step).astype(np.int64)[:, None] + np.arange(-reach, reach + 1)
        self._rows = game.count_rows(step * steps, seen).ravel()
        self._seen = seen[:, None]
        self._tag_sums = (step * steps - self._seen * mean) / deviation

    def by_count(self, play: CandidatePlay, tilts: Floats, advantages: Floats) -> Floats:
        """Return [count row]: what a play adds there, given its advantage at some tilts."""
        cards = play.cards_seen
        unseen, unknown = self._size - self._seen, self._size - cards.sum()
        mean = cards @ self._tags * unseen / unknown
        variance = np.maximum(self._seen - cards.sum(), 0.25) * unseen / unknown
        chances = np.exp(-((self._tag_sums - mean) ** 2) / (2 * variance))
        chances /= np.maximum(chances.sum(axis=1, keepdims=True), np.finfo(float).tiny)
        # The analysis deals the play's cards itself, so they are put back into the tilt.
        tilt = (self._tag_sums / unseen * unknown - cards @ self._tags) / self._size
        gains = chances * np.interp(tilt, tilts, advantages) / len(chances)
        return np.bincount(self._rows, gains.ravel(), len(COUNTS)).astype(float)


def _best_threshold(play: CandidatePlay, by_count: Floats, bets: Floats) -> IndexPlay | None:
    """Return the index that gains most on the chart, or None. The bets weight only its gain."""
    below = np.cumsum(by_count) - by_count
    sides: Sequence[When] = "at or above", "below"
    gains = np.array([by_count.sum() - below, below]) - play.is_in_chart * by_count.sum()
    side, row = np.unravel_index(gains.argmax(), gains.shape)
    if gains[side, row] < _LEAST_GAIN:
        return None
    best = IndexPlay(play.hand, play.up, play.action, int(COUNTS[row]), sides[side])
    return best._replace(gain=float((best.is_taken * 1 - play.is_in_chart) @ (bets * by_count)))
