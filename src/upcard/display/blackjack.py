"""How blackjack's charts and results look, on a terminal and in a notebook.

A difference between two EVs is shown in *points*. One point is one percent of the initial bet.
"""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from markupsafe import Markup
from rich.columns import Columns
from rich.text import Text

from upcard.blackjack.chart import Chart, Code
from upcard.blackjack.decisions import Decision
from upcard.blackjack.evolution.run import Evolution
from upcard.blackjack.evolution.settings import EvolutionSettings
from upcard.blackjack.scoring import Mistake, Score
from upcard.blackjack.solver import Solution
from upcard.blackjack.totals import CARD_NAMES
from upcard.display import html, palette
from upcard.display.commands import command_line
from upcard.display.tables import facts, table
from upcard.display.views import Summary, notebook_view


class CodeStyle(NamedTuple):
    """What a legend says about a code, and the colour of its cells."""

    meaning: str
    colour: str


CODE_STYLES = {
    Code.H: CodeStyle("hit", palette.SKY),
    Code.S: CodeStyle("stand", palette.YELLOW),
    Code.Dh: CodeStyle("double, else hit", palette.GREEN),
    Code.Ds: CodeStyle("double, else stand", palette.ORANGE),
    Code.Rh: CodeStyle("surrender, else hit", palette.GREY),
    Code.Rs: CodeStyle("surrender, else stand", palette.GREY),
    Code.P: CodeStyle("split", palette.PURPLE),
    Code.Rp: CodeStyle("surrender, else split", palette.GREY),
    Code.Ph: CodeStyle("split if it may then double, else hit", palette.PURPLE),
    Code.Ps: CodeStyle("split if it may then double, else stand", palette.PURPLE),
    Code.Pd: CodeStyle("split if it may then double, else double", palette.PURPLE),
}
MISTAKE_HEADER = ("Hand", "Upcard", "Plays", "Best", "Cost in points")

_ACTION_HEADER = ("Action", "EV per initial bet", "Cost in points")
_MISTAKES_SHOWN = 12
_GENERATIONS_SHOWN = 5
_SMALLEST_GAP_SHOWN = 1e-6

CellNames = Collection[tuple[str, str]]
"""Cells of a chart, each as the names of its row and its upcard."""


def points(ev: float) -> float:
    """Convert an EV, or a difference of EVs, to points."""
    return 100 * ev


def mistaken_cells(score: Score) -> set[tuple[str, str]]:
    """Return the row and the upcard of each mistake."""
    return {(mistake.row, mistake.upcard) for mistake in score.mistakes}


def score_facts(score: Score, *other_charts: tuple[str, float]) -> list[tuple[str, str]]:
    """Return a chart's EV, compared with the (name, EV) of other charts and of the best one."""
    lines = [("This chart", _exact_ev(score.ev))]
    if score.insurance:
        lines.append(("Of that, insurance", f"{score.insurance:+.4%}"))
    for name, ev in (*other_charts, ("The best chart", score.best_chart_ev)):
        lines.append((name, f"{ev:+.4%}  {_comparison(score.ev - ev)}"))
    return lines


def describe_evolution(settings: EvolutionSettings, seed: int) -> str:
    """Return one line with an evolution's population, its kind of fitness and its seed."""
    fitness = "exact fitness"
    if settings.rounds:
        deals = "shared" if settings.shared_deals else "own"
        fitness = f"fitness from {settings.rounds:,} rounds each, on {deals} deals"
    return f"{settings.population:,} charts, {fitness}, seed {seed}"


def mistake_row(mistake: Mistake) -> tuple[str, ...]:
    """Return a row of the table under `MISTAKE_HEADER`."""
    return mistake.row, mistake.upcard, mistake.code, mistake.best, f"{points(mistake.cost):.5f}"


def _exact_ev(ev: float) -> str:
    return f"{ev:+.4%}  of the bet a round, exactly"


def _comparison(lead: float) -> str:
    if lead == 0:
        return "this chart equals it"
    gap = f"{points(abs(lead)):.4f}" if abs(lead) >= _SMALLEST_GAP_SHOWN else "under 0.0001"
    return f"this chart is {gap} points {'ahead' if lead > 0 else 'behind'}"


def _solution_facts(solution: Solution) -> list[tuple[str, str]]:
    kind = "basic strategy" if solution.refinements else "the best by totals"
    return [
        (f"This chart, {kind}", _exact_ev(solution.chart_ev)),
        ("Best play by exact cards", _exact_ev(solution.ev)),
    ]


def _decision_title(decision: Decision) -> str:
    seen = f", with {','.join(decision.seen)} gone" if decision.seen else ""
    return f"{','.join(decision.hand)} against {decision.upcard}{seen}: {decision.best}."


def _decision_remarks(decision: Decision) -> Iterator[str]:
    if decision.insurance is not None:
        advice = "take" if decision.insurance > 0 else "decline"
        yield f"Insurance is worth {decision.insurance:+.4%} of the initial bet: {advice} it."


def _action_rows(decision: Decision) -> list[tuple[str, ...]]:
    """Return the rows of the table under `_ACTION_HEADER`, with the best action first."""
    best_ev = decision.actions[decision.best]
    return [
        (action, f"{ev:+.4%}", f"{points(best_ev - ev):.4f}" if ev < best_ev else "best")
        for action, ev in sorted(decision.actions.items(), key=lambda item: -item[1])
    ]


# On a terminal


def solution_summary(solution: Solution) -> Summary:
    """Yield the best chart, its EV, and the EV of the best play by exact cards."""
    yield f"Rules: {solution.rules}"
    yield ""
    yield from _chart_summary(solution.chart, marked=())
    yield facts(*_solution_facts(solution))
    if solution.refinements:
        cells = ", ".join(f"{code} on {cell}" for cell, code in solution.refinements.items())
        gain = points(solution.refined_chart_ev - solution.chart_ev)
        yield ""
        yield (
            "A surrender falls back on the best play without surrender, as in printed charts. "
            f"At this table alone, {cells} gains {gain:.4f} points."
        )


def decision_summary(decision: Decision) -> Summary:
    """Yield the EV of each action, with the best first."""
    yield f"Rules: {decision.rules}"
    yield _decision_title(decision)
    yield ""
    yield table(_ACTION_HEADER, _action_rows(decision), text_columns=1)
    yield from _decision_remarks(decision)


def score_summary(score: Score) -> Summary:
    """Yield a chart as it was read, its EV and its costliest mistakes."""
    yield f"Rules: {score.rules}"
    yield ""
    yield from _scored_chart_summary(score)
    if score.simulated:
        yield ""
        yield from simulation_summary(score)


def simulation_summary(score: Score) -> Summary:
    """Yield the result of a chart's simulation, and how far it is from the exact EV."""
    result = score.simulated
    assert result is not None
    mean = f"{result.mean:+.4%} ± {result.stderr:.4%} (standard error)"
    if result.sd:
        distance = abs(result.mean - score.ev) / result.stderr
        mean += f", {distance:.1f} errors from the EV"
    yield facts(
        ("Simulated", mean),
        (
            "Rounds",
            f"{result.rounds:,}, seed {result.seed}; standard deviation {result.sd:.3f} bets",
        ),
        ("Win, push, loss", f"{result.win:.2%}, {result.push:.2%}, {result.loss:.2%}"),
    )


def evolution_summary(evolution: Evolution) -> Summary:
    """Yield how the fitness rose, the evolved chart, and the command that scores it again."""
    rules = evolution.score.rules
    yield f"Rules: {rules}"
    yield describe_evolution(evolution.settings, evolution.seed)
    yield ""
    yield table(("Generation", "Best", "Worst", "Mean"), _fitness_rows(evolution), text_columns=0)
    yield ""

    other_charts = [("Thorp's chart", evolution.thorp_ev)]
    if evolution.genome_best_ev != evolution.score.best_chart_ev:
        other_charts.append(("This genome's best", evolution.genome_best_ev))
    yield from _scored_chart_summary(evolution.score, *other_charts)
    if evolution.chart_path is not None:
        yield ""
        yield f"The run is in {evolution.run}. To score its chart:"
        yield "  " + command_line("blackjack", "score", evolution.chart_path, *rules.flags())


def _fitness_rows(evolution: Evolution) -> list[tuple[str, ...]]:
    """Return the fitness of the first generation, and of the last, half of that, and so on."""
    last = len(evolution.generations)
    numbers = {1} | {max(1, last // 2**halvings) for halvings in range(_GENERATIONS_SHOWN)}
    return [
        (str(number), *(f"{fitness:+.3%}" for fitness in generation))
        for number, generation in enumerate(evolution.generations, 1)
        if number in numbers
    ]


def _scored_chart_summary(score: Score, *other_charts: tuple[str, float]) -> Summary:
    yield from _chart_summary(score.chart, marked=mistaken_cells(score))
    yield facts(*score_facts(score, *other_charts))
    yield ""
    if not score.mistakes:
        yield "No cell plays differently from the best chart."
        return
    shown = score.mistakes[:_MISTAKES_SHOWN]
    yield table(MISTAKE_HEADER, list(map(mistake_row, shown)), text_columns=4)
    if rest := score.mistakes[len(shown) :]:
        cost = points(sum(mistake.cost for mistake in rest))
        yield f"and {len(rest)} more, costing {cost:.5f} points in all. --json lists them."


def _chart_summary(chart: Chart, marked: CellNames) -> Summary:
    grids: dict[str, Text] = {}
    for row in chart.rows:
        kind, label = row.split()
        header = f"{kind.title():<5}" + "".join(f"{name:>2} " for name in CARD_NAMES)
        grid = grids.setdefault(kind, Text.assemble((header, "bold"), no_wrap=True))
        grid.append(f"\n{label:>4} ", "bold")
        for upcard in CARD_NAMES:
            code = chart[row, upcard]
            mark = "*" if (row, upcard) in marked else " "
            grid.append(f"{code.name:>2}{mark}", _terminal_style(code))
    legend = Text()
    for code, style in CODE_STYLES.items():
        if code in chart.codes:
            legend.append(f"{code.name:>2} ", _terminal_style(code)).append(f" {style.meaning}  ")
    if marked:
        legend.append("* not the best")
    yield Columns(list(grids.values()), padding=(1, 4))
    yield ""
    yield legend
    yield ""


def _terminal_style(code: Code) -> str:
    return f"{palette.INK} on {CODE_STYLES[code].colour}"


# As HTML


def chart_html(chart: Chart, marked: CellNames = ()) -> Markup:
    """Return a chart as one grid for each kind of hand, with the `marked` cells set off."""
    rows_by_kind: dict[str, list[tuple[str, list[html.GridCell]]]] = {}
    for row in chart.rows:
        kind, label = row.split()
        cells = [_html_cell(chart[row, up], is_marked=(row, up) in marked) for up in CARD_NAMES]
        rows_by_kind.setdefault(kind.title(), []).append((label, cells))
    return html.side_by_side(
        html.grid([kind, *CARD_NAMES], rows) for kind, rows in rows_by_kind.items()
    )


def legend_html(*charts: Chart, mark: str = "") -> Markup:
    """Return a legend of the codes in some charts. `mark` says what a marked cell means."""
    entries = [
        (_html_cell(code, is_marked=False), style.meaning)
        for code, style in CODE_STYLES.items()
        if any(code in chart.codes for chart in charts)
    ]
    if mark:
        entries.append((html.GridCell("\N{NO-BREAK SPACE}", palette.GREY, True), mark))
    return html.legend(entries)


def _html_cell(code: Code, *, is_marked: bool) -> html.GridCell:
    return html.GridCell(code.name, CODE_STYLES[code].colour, is_marked)


@notebook_view.register
def _chart_view(chart: Chart) -> Iterator[str]:
    yield chart_html(chart)
    yield legend_html(chart)


@notebook_view.register
def _decision_view(decision: Decision) -> Iterator[str]:
    yield f"Rules: {decision.rules}"
    yield _decision_title(decision)
    yield html.table(_ACTION_HEADER, _action_rows(decision), text_columns=1)
    yield from _decision_remarks(decision)


@notebook_view.register
def _solution_view(solution: Solution) -> Iterator[str]:
    yield f"Rules: {solution.rules}"
    yield from _chart_view(solution.chart)
    yield html.facts(*_solution_facts(solution))


@notebook_view.register
def _score_view(score: Score, *other_charts: tuple[str, float]) -> Iterator[str]:
    marked = mistaken_cells(score)
    yield f"Rules: {score.rules}"
    yield chart_html(score.chart, marked)
    yield legend_html(score.chart, mark="not the best" if marked else "")
    yield html.facts(*score_facts(score, *other_charts))
    if marked:
        rows = map(mistake_row, score.mistakes[:_MISTAKES_SHOWN])
        yield html.table(MISTAKE_HEADER, rows, text_columns=4)
    yield from score.warnings


@notebook_view.register
def _evolution_view(evolution: Evolution) -> Iterator[str]:
    yield from _score_view(evolution.score, ("Thorp's chart", evolution.thorp_ev))
