"""The HTML reports of a solved game, and of a bot's exploitability."""

import heapq
from dataclasses import dataclass
from typing import NamedTuple

from pydantic import FiniteFloat

from upcard.core.errors import whole_number
from upcard.display import exact, exploitation
from upcard.learn.exploitation import Exploitation
from upcard.learn.tabular.sequence_form import SEATS
from upcard.learn.tabular.strategy_table import TableRow, read_table
from upcard.learn.tabular.training import CfrTraining
from upcard.reports.page import Page, ReportOptions, clipped, logged_steps, require_finished
from upcard.reports.plots import Curve, Plot
from upcard.runtime.run_files import STRATEGY_FILE
from upcard.runtime.runs import Run

_PLOTTED_CHECKS = 400
_LEAST_EXPLOITABILITY = 1e-12  # The axis is logarithmic.
_DEFAULT_DECISIONS, _MOST_DECISIONS = 1000, 10**6
_LONGEST_NAME = 200
_LEAST_SHARE_DRAWN = 0.005


@dataclass(frozen=True)
class _LoggedCfrCheck:
    iterations: int
    exploitability: FiniteFloat


class _Share(NamedTuple):
    """One action's part of the bar that shows a mixed strategy."""

    action: str
    probability: float
    color: int
    """Its number among the page's actions, so that an action has one color throughout."""


def cfr_page(run: Run, options: ReportOptions) -> Page:
    """Return the page of a solved game. One that is not finished has only the plot."""
    checks = logged_steps(run, _LoggedCfrCheck, _PLOTTED_CHECKS, "has not been measured yet")
    curve = Curve("", [max(check.exploitability, _LEAST_EXPLOITABILITY) for check in checks])
    iterations = [check.iterations for check in checks]
    plot = Plot(iterations, [curve], "Iterations", "Exploitability", logarithmic="xy")
    if not run.is_finished:
        verdict = f"So far, the strategy is exploitable by {checks[-1].exploitability:.3g}."
        return Page("exact.html", "CFR training", verdict, {"convergence": plot})

    result = run.result(CfrTraining)
    levels = [("The target", result.target)] if result.target else []
    parts = _strategy_parts(run, options, "Strategy")
    parts |= {"facts": exact.cfr_facts(result), "convergence": plot._replace(levels=levels)}
    return Page("exact.html", "CFR training", exact.cfr_verdict(result), parts, "filter.js")


def exploitation_page(run: Run, options: ReportOptions) -> Page:
    """Return the page of a bot's exploitability, with its leaks and the best response."""
    require_finished(run)
    result = run.result(Exploitation)
    parts: dict[str, object] = {"facts": exploitation.exploitation_facts(result)}
    if result.leaks:
        parts["leaks"] = exploitation.leak_table(result.leaks)
    if result.pilot:
        parts["pilot"] = exploitation.PILOT_HEADER, exploitation.pilot_rows(result)
        parts["pilot_hands"], parts["remarks"] = result.pilot[0].n, result.notes
    verdict = exploitation.exploitation_verdict(result)
    kind = f"Exploitability in {result.game}"
    if not result.wins_by_seat:
        return Page("exact.html", kind, verdict, parts)
    parts |= _strategy_parts(run, options, "The best response")
    return Page("exact.html", kind, verdict, parts, "filter.js")


def _strategy_parts(run: Run, options: ReportOptions, title: str) -> dict[str, object]:
    """Return the likeliest infosets of a run's table, by seat and with the likeliest first."""
    most = _DEFAULT_DECISIONS if options.decisions is None else options.decisions
    most = whole_number("decisions", most, 1, _MOST_DECISIONS)
    rows = read_table(run.folder / STRATEGY_FILE)
    likeliest = heapq.nlargest(most, rows, key=lambda row: round(row.reach, 9))
    colors: dict[str, int] = {}
    for row in likeliest:
        for action in row.probabilities:
            colors.setdefault(action, len(colors))

    def shown(row: TableRow) -> tuple[str, float, list[_Share]]:
        shares = [
            _Share(action, probability, colors[action])
            for action, probability in row.probabilities.items()
            if probability >= _LEAST_SHARE_DRAWN
        ]
        return clipped(row.infoset, _LONGEST_NAME), row.reach, shares

    seats = [[shown(row) for row in likeliest if row.seat == seat] for seat in SEATS]
    return {"title": title, "seats": seats, "shown": len(likeliest), "choices": len(rows)}
