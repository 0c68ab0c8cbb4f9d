"""`solve`: optimal play for a table's rules, both by exact cards and as a chart."""

import functools
from dataclasses import dataclass
from typing import Any

import numpy as np

from upcard.blackjack.chart import Chart, Code, cell_name
from upcard.blackjack.exact.chart_search import basic_strategy, best_chart
from upcard.blackjack.exact.hand_evs import analyse_upcard
from upcard.blackjack.exact.policy_evs import chart_ev, optimal_upcard_ev
from upcard.blackjack.policy import distinct_choices
from upcard.blackjack.rules import DEFAULT_RULES, Rules
from upcard.blackjack.totals import CARD_NAMES, CARDS
from upcard.core.displayable import Displayable
from upcard.core.errors import require_type
from upcard.runtime.executors import thread_workers


@dataclass(frozen=True)
class Solution(Displayable):
    """Optimal play under some rules. Every EV is exact, and per initial bet.

    Attributes:
        rules: The rules that were solved.
        ev: The EV of composition-dependent play, where each hand takes the best action for its
            exact cards, and takes the same action after a split (CDZ-).
        ev_by_upcard: That EV given each upcard, including the rounds with a dealer's natural.
        chart: Basic strategy, which is the best chart by totals. As in published charts, a
            surrender falls back on the best play at a table without surrender.
        chart_ev: The EV of `chart`.
        refinements: The surrender cells that do better with another fallback at this table, such
            as {"hard 16 against T": "Rs"}.
        refined_chart_ev: The EV of `chart` with those refinements. No chart does better.
    """

    rules: Rules
    ev: float
    ev_by_upcard: dict[str, float]
    chart: Chart
    chart_ev: float
    refinements: dict[str, str]
    refined_chart_ev: float

    def to_json(self) -> dict[str, Any]:
        """Return what `upcard blackjack solve --json` prints."""
        return {
            "ev": self.ev,
            "chart_ev": self.chart_ev,
            "refinements": self.refinements,
            "refined_chart_ev": self.refined_chart_ev,
            "ev_by_upcard": self.ev_by_upcard,
            "cells": {
                row: {upcard: self.chart[row, upcard].name for upcard in CARD_NAMES}
                for row in self.chart.rows
            },
            "rules": self.rules.model_dump(),
        }


def solve(rules: Rules = DEFAULT_RULES, *, workers: int | None = None) -> Solution:
    """Find basic strategy for a table, and the exact EV of optimal play.

    Args:
        rules: The table's rules.
        workers: The number of threads. None uses every core.

    Returns:
        The best chart with its EV, and the EV of the best play by exact cards.

    Raises:
        InputError: If `rules` is not a `Rules`, or `workers` is not a positive whole number.

    Example:
        >>> solution = solve(Rules(decks=6))
        >>> solution.chart["soft 18", "6"].name, round(solution.chart_ev, 6)
        ('Ds', -0.004059)
    """
    require_type("rules", rules, Rules)
    with thread_workers(workers) as pool:
        upcard_evs = list(pool.map(functools.partial(optimal_upcard_ev, rules), range(CARDS)))
    frequencies = [analyse_upcard(rules, upcard).frequency for upcard in range(CARDS)]
    chart = basic_strategy(rules)
    refined = best_chart(rules, distinct_choices(rules))
    ev_of_chart = chart_ev(chart, rules)
    return Solution(
        rules=rules,
        ev=sum(frequency * ev for frequency, ev in zip(frequencies, upcard_evs, strict=True)),
        ev_by_upcard=dict(zip(CARD_NAMES, upcard_evs, strict=True)),
        chart=chart,
        chart_ev=ev_of_chart,
        refinements={
            cell_name(row, upcard): Code(refined.codes[row, upcard]).name
            for row, upcard in np.argwhere(refined.codes != chart.codes)
        },
        refined_chart_ev=ev_of_chart if refined is chart else chart_ev(refined, rules),
    )
