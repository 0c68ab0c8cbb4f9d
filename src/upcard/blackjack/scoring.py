"""How good a chart is, and where it goes wrong."""

import dataclasses
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from upcard.blackjack.chart import Chart, Code
from upcard.blackjack.chart_file import read_chart
from upcard.blackjack.exact import policy_values
from upcard.blackjack.policy import distinct_choices, policy_of
from upcard.blackjack.rules import DEFAULT_RULES, Rules
from upcard.blackjack.simulation import Simulation, simulate
from upcard.blackjack.solver import best_chart, chart_value
from upcard.blackjack.totals import CARD_NAMES, LIVE_TOTALS, TOTAL_NAMES
from upcard.core.errors import require_type
from upcard.core.executors import worker_count
from upcard.core.files import PathLike
from upcard.core.progress import OnProgress, ignore_progress
from upcard.core.streams import choose_seed


@dataclass(frozen=True)
class Mistake:
    """A cell that plays otherwise than the best chart's."""

    hand: str
    upcard: str
    code: str
    best: str
    cost: float
    """What the best chart would lose, per initial bet, by this one change.

    If the best chart never meets the case, it is what mending the cell would gain.
    """


@dataclass(frozen=True)
class Score:
    """A chart's exact gain per initial bet, beside the best chart's."""

    rules: Rules
    chart: Chart
    ev: float
    best_chart_ev: float
    mistakes: tuple[Mistake, ...]
    """The costliest first. Mistakes interact, so their costs need not add up to the gap."""
    simulated: Simulation | None = None

    def to_json(self) -> dict[str, Any]:
        """Return what `upcard blackjack score --json` prints."""
        return {
            "ev": self.ev,
            **({"simulated": dataclasses.asdict(self.simulated)} if self.simulated else {}),
            "best_chart_ev": self.best_chart_ev,
            "mistakes": [dataclasses.asdict(mistake) for mistake in self.mistakes],
            "rules": self.rules.model_dump(),
        }


def score(
    chart: Chart | PathLike,
    rules: Rules = DEFAULT_RULES,
    *,
    rounds: int | None = None,
    seed: int | None = None,
    workers: int | None = None,
    progress: OnProgress = ignore_progress,
) -> Score:
    """Score a chart, a chart file or "thorp" exactly, and also by simulation if given `rounds`."""
    require_type("rules", rules, Rules)
    seed, workers = choose_seed(seed), worker_count(workers)
    if not isinstance(chart, Chart):
        chart = read_chart(chart)
    simulated = None
    if rounds is not None:
        simulated = simulate(chart, rules, rounds, seed=seed, workers=workers, progress=progress)
    best = best_chart(rules, distinct_choices(rules))
    return Score(
        rules=rules,
        chart=chart,
        ev=chart_value(chart, rules),
        best_chart_ev=chart_value(best, rules),
        mistakes=_mistakes(chart, best, rules),
        simulated=simulated,
    )


def values_with_one_change(
    chart: Chart, rows: NDArray[np.intp], upcards: NDArray[np.intp], codes: ArrayLike, rules: Rules
) -> NDArray[np.float64]:
    """Return the chart's value with each of some cells changed in turn."""
    if not len(rows):
        return np.zeros(0)
    trials = np.tile(chart.codes, (len(rows), 1, 1))
    trials[np.arange(len(rows)), rows, upcards] = codes
    return policy_values(rules, policy_of(trials, rules))


def _mistakes(chart: Chart, best: Chart, rules: Rules) -> tuple[Mistake, ...]:
    rows, upcards = cells = np.nonzero(chart.codes[:LIVE_TOTALS] != best.codes)
    spoiled = values_with_one_change(best, rows, upcards, chart.codes[cells], rules)
    mended = values_with_one_change(chart, rows, upcards, best.codes[cells], rules)
    losses = chart_value(best, rules) - spoiled
    costs = np.where(losses > 0, losses, mended - chart_value(chart, rules))
    mistakes = [
        Mistake(
            hand=TOTAL_NAMES[row],
            upcard=CARD_NAMES[upcard],
            code=Code(chart.codes[row, upcard]).name,
            best=Code(best.codes[row, upcard]).name,
            cost=float(cost),
        )
        for row, upcard, cost in zip(rows, upcards, costs, strict=True)
        if cost > 0  # Other codes can come to the same play, as Dh and H where doubling is barred.
    ]
    return tuple(sorted(mistakes, key=lambda mistake: -mistake.cost))
