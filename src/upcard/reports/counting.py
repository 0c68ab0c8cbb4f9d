"""The HTML reports of a counter's simulation, and of an evolution of tags."""

import numpy as np

from upcard.blackjack.counting.game import MAX_COUNT
from upcard.blackjack.counting.ramps import MAX_BET
from upcard.blackjack.counting.risk import chance_of_reaching
from upcard.blackjack.counting.run import Count, read_count
from upcard.blackjack.counting.tag_evolution import CountEvolution
from upcard.blackjack.exact.hands import Floats
from upcard.display import counting
from upcard.reports.page import Page, ReportOptions
from upcard.reports.plain import plain_page
from upcard.reports.plots import Curve, Plot
from upcard.runtime.runs import Run

_HOURS_PLOTTED = 2000
_POINTS_PLOTTED = 100
_ERRORS_FOR_A_VERDICT = 2


def count_page(run: Run, options: ReportOptions) -> Page:
    """Return the page of a finished or unfinished `count`, whose script tries other bets."""
    result = read_count(run)
    table, found = result.table, result.outlook
    rows = counting.common_counts(result)
    counts = [row["count"] for row in rows]
    title = result.strategy.game.shoe.count_name.capitalize()
    edges = Curve(
        "", [100 * row["ev"] for row in rows], [100 * (row["stderr"] or 0) for row in rows]
    )
    shares = Curve("", [100 * row["frequency"] for row in rows])
    parts = {
        "settings": counting.count_setting_facts(result),
        "outlook": counting.outlook_facts(result),
        "warnings": result.warnings,
        "edges": Plot(counts, [edges], title, "Edge", [("", 0)], "%"),
        "frequencies": Plot(counts, [shares], title, "Share of rounds", y_unit="%"),
        "winnings": _winnings_plot(result),
        "ruin": _ruin_plot(result),
        "table": counting.count_table(result),
        "plays": [str(play) for play in result.strategy.plays],
        "ramp": found.ramp,
        "bankroll": "" if result.betting.bankroll is None else f"{result.betting.bankroll:.12g}",
    }
    data = {
        "counts": table.counts.tolist(),
        "payoffs": (table.frequencies * table.edges).tolist(),
        "squares": (table.frequencies * table.squares).tolist(),
        "covariance": [[float(f"{cell:.7g}") for cell in row] for row in table.covariance],
        "maxCount": MAX_COUNT,
        "maxBet": MAX_BET,
    }
    return Page("count.html", "Card counting", _verdict(result), parts, "bets.js", data)


def count_evolution_page(run: Run, options: ReportOptions) -> Page:
    """Return the page of an evolution of tags. An unfinished one shows only its settings."""
    if not run.is_finished:
        return plain_page(run, options)
    result = run.result(CountEvolution)
    winner, numbers = result.winner, np.arange(len(result.generations)) + 1
    parts = {
        "facts": counting.count_evolution_facts(result),
        "header": counting.TRIAL_HEADER,
        "trials": counting.trial_rows([winner, *result.named]),
        "fitness": Plot(numbers, [Curve("", result.generations)], "Generation", "SCORE"),
    }
    verdict = (
        f"The evolved tags {winner.tags} have a SCORE of {winner.score:.1f} ± "
        f"{winner.score_stderr:.1f}."
    )
    return Page("count_evolution.html", "Evolved count", verdict, parts)


def _verdict(result: Count) -> str:
    found = result.outlook
    rate = f"{100 * abs(found.ev):,.2f} ± {100 * found.stderr:,.2f} in 100 rounds"
    outcome = f"These bets {'win' if found.ev > 0 else 'lose'} {rate}"
    if abs(found.ev) <= _ERRORS_FOR_A_VERDICT * found.stderr:
        return f"{outcome}, which may be luck."
    return f"{outcome}, for a SCORE of {found.score:.1f}." if found.ev > 0 else f"{outcome}."


def _hours(result: Count) -> Floats:
    return np.linspace(0, result.betting.hours or _HOURS_PLOTTED, _POINTS_PLOTTED + 1)


def _winnings_plot(result: Count) -> Plot:
    hours = _hours(result)
    rounds = hours * result.betting.rounds_per_hour
    curve = Curve("", result.outlook.ev * rounds, result.outlook.sd * np.sqrt(rounds))
    return Plot(hours, [curve], "Hours", "Win", [("", 0)])


def _ruin_plot(result: Count) -> Plot | None:
    found, betting = result.outlook, result.betting
    if found.risk_of_ruin is None or betting.bankroll is None:
        return None
    hours = _hours(result)[1:]
    chances = [
        100 * chance_of_reaching(-found.ev, found.sd**2, betting.bankroll, None, rounds)
        for rounds in hours * betting.rounds_per_hour
    ]
    level = [("Without an end", 100 * found.risk_of_ruin)]
    return Plot(hours, [Curve("", chances)], "Hours", "Chance of ruin", level, "%")
