"""`score`: a chart's exact EV, and what each of its mistakes costs."""

import dataclasses
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from upcard.blackjack.chart import PAIR_CODES, ROW_NAMES, SURRENDER_CODES, Chart, Code, cell_name
from upcard.blackjack.chart_file import read_chart
from upcard.blackjack.exact.chart_search import basic_strategy
from upcard.blackjack.exact.hand_evs import analyse_upcard
from upcard.blackjack.exact.hands import all_hands
from upcard.blackjack.exact.policy_evs import chart_ev, evs_with_one_change, insurance_evs
from upcard.blackjack.rules import DEFAULT_RULES, Rules
from upcard.blackjack.simulation.simulator import Simulation, simulate
from upcard.blackjack.totals import ACE, CARD_NAMES, LIVE_TOTALS, PAIR_TOTALS, may_double
from upcard.core.displayable import Displayable
from upcard.core.errors import require_type
from upcard.core.progress import OnProgress, ignore_progress
from upcard.core.seeds import choose_seed
from upcard.runtime.executors import worker_count
from upcard.runtime.files import PathLike

_CELLS_NAMED_IN_A_WARNING = 2


@dataclass(frozen=True)
class Mistake:
    """A cell that plays differently from the best chart, and loses by it.

    Attributes:
        row: The cell's row, such as "hard 16".
        upcard: The cell's upcard, such as "T".
        code: What the chart says there.
        best: What the best chart says there.
        cost: The EV that the best chart would lose by this one change. If the best chart never
            reaches the cell, it is the EV that the scored chart would gain by correcting it.
    """

    row: str
    upcard: str
    code: str
    best: str
    cost: float


@dataclass(frozen=True)
class Score(Displayable):
    """How good a chart is, compared with the best chart. EVs are per initial bet.

    Attributes:
        rules: The rules under which it was scored.
        chart: The chart, as it was read.
        ev: Its exact EV.
        best_chart_ev: The exact EV of the best chart for these rules.
        mistakes: The cells that lose EV, the costliest first. Each has a `row`, an `upcard`, its
            `code`, the `best` code and a `cost`. Mistakes interact, so their costs need not add up
            to the difference between the two EVs.
        simulated: If rounds were simulated, their `mean`, `stderr`, `sd`, shares of `win`, `push`
            and `loss`, number of `rounds` and `seed`. Otherwise None.
        warnings: What was assumed in reading the chart, and where it does not fit the rules.
        insurance: What always taking insurance adds, which `ev` then includes. Otherwise 0.
    """

    rules: Rules
    chart: Chart
    ev: float
    best_chart_ev: float
    mistakes: tuple[Mistake, ...]
    simulated: Simulation | None = None
    warnings: tuple[str, ...] = ()
    insurance: float = 0.0

    def to_json(self) -> dict[str, Any]:
        """Return what `upcard blackjack score --json` prints."""
        simulated = {"simulated": dataclasses.asdict(self.simulated)} if self.simulated else {}
        return {
            "ev": self.ev,
            **simulated,
            "best_chart_ev": self.best_chart_ev,
            "mistakes": [dataclasses.asdict(mistake) for mistake in self.mistakes],
            "insurance": self.insurance,
            "warnings": list(self.warnings),
            "rules": self.rules.model_dump(),
        }


def score(
    chart: Chart | PathLike | Sequence[PathLike],
    rules: Rules = DEFAULT_RULES,
    *,
    insure: bool = False,
    rounds: int | None = None,
    seed: int | None = None,
    workers: int | None = None,
    progress: OnProgress = ignore_progress,
) -> Score:
    """Compute a chart's exact EV, and list its mistakes.

    Args:
        chart: A `Chart`, or anything that `read_chart` takes: a file, files, a folder or "thorp".
        rules: The table's rules.
        insure: Whether the player takes insurance against every ace. The best chart never does.
        rounds: How many rounds to simulate as well, at least 2. With None, nothing is simulated.
        seed: Decides the cards of the simulation. With None, a seed is chosen and reported.
        workers: The number of threads for the simulation, which does not change its result. None
            uses every core.
        progress: Is called with the number of rounds played, as the simulation goes on.

    Returns:
        The chart's EV beside that of the best chart, with its mistakes and any warnings.

    Raises:
        InputError: If the chart cannot be read, or an argument is out of range.

    Example:
        >>> result = score("thorp", Rules(decks=1, split_hands=1))
        >>> round(result.ev, 6), round(result.best_chart_ev, 6)
        (-0.00409, -0.003723)
        >>> result.mistakes[0]
        Mistake(row='hard 9', upcard='2', code='H', best='Dh', cost=...)
    """
    require_type("rules", rules, Rules)
    seed = choose_seed(seed)
    workers = worker_count(workers)
    if not isinstance(chart, Chart):
        chart = read_chart(chart)
    simulated = None
    if rounds is not None:
        simulated = simulate(
            chart, rules, rounds, insure=insure, seed=seed, workers=workers, progress=progress
        )
    best = basic_strategy(rules)
    insurance = 0.0
    if insure:
        analysis = analyse_upcard(rules, ACE)
        insurance = analysis.frequency * float(insurance_evs(analysis)[all_hands().opening].sum())
    return Score(
        rules=rules,
        chart=chart,
        ev=chart_ev(chart, rules) + insurance,
        best_chart_ev=chart_ev(best, rules),
        mistakes=_find_mistakes(chart, best, rules),
        simulated=simulated,
        warnings=(*chart.notes, *rule_warnings(chart, rules)),
        insurance=insurance,
    )


def rule_warnings(chart: Chart, rules: Rules) -> Iterator[str]:
    """Yield a warning for each way in which the chart does not fit the rules."""
    if rules.double != "any":
        total_may_double = may_double(rules)
        row_may_double = np.r_[total_may_double, total_may_double[PAIR_TOTALS]][: len(chart.codes)]
        doubles = np.isin(chart.codes, (Code.Dh, Code.Ds)) & ~row_may_double[:, None]
        yield from _warn_of_forbidden(doubles, "double", "their second letter")
    if not rules.may_surrender:
        surrenders = np.isin(chart.codes, SURRENDER_CODES)
        yield from _warn_of_forbidden(surrenders, "surrender", "their second letter")
    if rules.charlie:
        yield (
            "A chart cannot see how many cards a hand has, so under a Charlie rule even the best "
            "one misplays some hands. `upcard blackjack hand` gives the right play for any cards."
        )
    if rules.split_hands == 1:
        yield from _warn_of_forbidden(np.isin(chart.codes, PAIR_CODES), "split", "their totals")
    elif len(chart.codes) == LIVE_TOTALS:
        yield "The chart has no rows for pairs, so it never splits, though these rules allow it."


def _warn_of_forbidden(cells: NDArray[np.bool_], action: str, fallback: str) -> Iterator[str]:
    names = [cell_name(row, upcard) for row, upcard in np.argwhere(cells)]
    if not names:
        return
    listed = ", ".join(names[:_CELLS_NAMED_IN_A_WARNING])
    if len(names) > _CELLS_NAMED_IN_A_WARNING:
        listed += f" and {len(names) - _CELLS_NAMED_IN_A_WARNING} more"
    yield (
        f"The chart says to {action} {listed}, which these rules forbid. "
        f"Such cells are played by {fallback}."
    )


def _find_mistakes(chart: Chart, best: Chart, rules: Rules) -> tuple[Mistake, ...]:
    chart = Chart(chart.with_pairs().codes[: len(best.codes)])
    rows, upcards = np.nonzero(chart.codes != best.codes)
    best_with_mistake = evs_with_one_change(best, rows, upcards, chart.codes[rows, upcards], rules)
    chart_corrected = evs_with_one_change(chart, rows, upcards, best.codes[rows, upcards], rules)
    losses = chart_ev(best, rules) - best_with_mistake
    gains = chart_corrected - chart_ev(chart, rules)
    costs = np.where(losses > 0, losses, gains)
    mistakes = [
        Mistake(
            row=ROW_NAMES[row],
            upcard=CARD_NAMES[upcard],
            code=Code(chart.codes[row, upcard]).name,
            best=Code(best.codes[row, upcard]).name,
            cost=float(cost),
        )
        for row, upcard, cost in zip(rows, upcards, costs, strict=True)
        if cost > 0  # Two codes can play alike, as Dh and H do where doubling is not allowed.
    ]
    return tuple(sorted(mistakes, key=lambda mistake: -mistake.cost))
