"""Blackjack results, for people."""

from collections.abc import Collection

from rich.columns import Columns
from rich.text import Text

from upcard.blackjack import Chart, Code, Decision, Evolution, Score, Solution
from upcard.blackjack.totals import CARD_NAMES
from upcard.cli.output import command, show
from upcard.core.display import palette
from upcard.core.display.tables import facts, table

_MISTAKES_SHOWN = 12
_GENERATIONS_SHOWN = 5
_LOOKS = {
    Code.H: ("hit", palette.SKY),
    Code.S: ("stand", palette.YELLOW),
    Code.Dh: ("double, else hit", palette.GREEN),
    Code.Ds: ("double, else stand", palette.ORANGE),
    Code.Rh: ("surrender, else hit", palette.GREY),
    Code.Rs: ("surrender, else stand", palette.GREY),
    Code.P: ("split", palette.PURPLE),
    Code.Rp: ("surrender, else split", palette.GREY),
    Code.Ph: ("split if it may then double, else hit", palette.PURPLE),
    Code.Ps: ("split if it may then double, else stand", palette.PURPLE),
    Code.Pd: ("split if it may then double, else double", palette.PURPLE),
}


def show_solution(solution: Solution) -> None:
    """Print the best chart and the value of best play."""
    show(f"Rules: {solution.rules}", "")
    _show_chart(solution.chart, marked=())
    show(
        facts(
            ("This chart, the best by totals", _exact(solution.chart_ev)),
            ("Best play by exact cards", _exact(solution.ev)),
        )
    )
    if solution.refinements:
        cells = ", ".join(f"{code} on {cell}" for cell, code in solution.refinements.items())
        gain = 100 * (solution.refined_chart_ev - solution.chart_ev)
        show(
            "",
            "A surrender falls back on the best play without surrender, as in printed charts. "
            f"At this table alone, {cells} gains {gain:.4f} points.",
        )


def show_decision(decision: Decision) -> None:
    """Print each action's value, the best first."""
    seen = f", with {','.join(decision.seen)} gone" if decision.seen else ""
    best = decision.actions[decision.best]
    rows = [
        (action, f"{value:+.4%}", f"{100 * (best - value):.4f}" if value < best else "best")
        for action, value in sorted(decision.actions.items(), key=lambda item: -item[1])
    ]
    show(
        f"Rules: {decision.rules}",
        f"{','.join(decision.hand)} against {decision.up}{seen}: {decision.best}.",
        "",
        table(("Action", "Gain per initial bet", "Cost in points"), rows, text_columns=1),
    )


def show_score(score: Score) -> None:
    """Print a chart as it was read, its value and its mistakes."""
    show(f"Rules: {score.rules}", "")
    _show_verdict(score, most_mistakes=_MISTAKES_SHOWN)
    if score.simulated:
        show("")
        show_simulation(score)


def show_simulation(score: Score) -> None:
    """Print a chart's simulated value beside its exact one."""
    played = score.simulated
    assert played is not None
    errors = f", {abs(played.mean - score.ev) / played.stderr:.1f} errors off" if played.sd else ""
    show(
        facts(
            ("Simulated", f"{played.mean:+.4%} ± {played.stderr:.4%} (standard error){errors}"),
            ("Rounds", f"{played.rounds:,}, seed {played.seed}; deviation {played.sd:.3f} bets"),
            ("Win, push, loss", f"{played.win:.2%}, {played.push:.2%}, {played.loss:.2%}"),
        )
    )


def show_evolution(evolution: Evolution) -> None:
    """Print how fitness rose, the chart that came of it, and how to score it again."""
    settings, rules = evolution.settings, evolution.score.rules
    fitness = "exact fitness"
    if settings.rounds:
        deals = "shared" if settings.shared_deals else "own"
        fitness = f"fitness from {settings.rounds:,} rounds each, on {deals} deals"
    show(f"Rules: {rules}", f"{settings.population:,} charts, {fitness}, seed {evolution.seed}", "")

    last = len(evolution.generations)
    numbers = sorted({1, *(max(1, last >> halvings) for halvings in range(_GENERATIONS_SHOWN))})
    rows = [(str(n), *(f"{ev:+.3%}" for ev in evolution.generations[n - 1])) for n in numbers]
    show(table(("Generation", "Best", "Worst", "Mean"), rows, text_columns=0), "")

    others = [("Thorp's chart", evolution.thorp_ev)]
    if evolution.genome_best_ev != evolution.score.best_chart_ev:
        others.append(("This genome's best", evolution.genome_best_ev))
    _show_verdict(evolution.score, *others)
    if evolution.chart_path is not None:
        show("", f"The run is in {evolution.folder}. To score its chart:")
        show("  " + command("blackjack", "score", evolution.chart_path, *rules.flags()))


def _show_verdict(
    score: Score, *others: tuple[str, float], most_mistakes: int | None = None
) -> None:
    mistakes = score.mistakes
    _show_chart(score.chart, marked={(mistake.hand, mistake.upcard) for mistake in mistakes})
    comparisons = [
        (name, f"{ev:+.4%}  {_gap(score.ev - ev)}")
        for name, ev in (*others, ("The best chart", score.best_chart_ev))
    ]
    show(facts(("This chart", _exact(score.ev)), *comparisons), "")
    if not mistakes:
        show("No cell plays otherwise than the best chart.")
        return
    rows = [
        (mistake.hand, mistake.upcard, mistake.code, mistake.best, f"{100 * mistake.cost:.5f}")
        for mistake in mistakes[:most_mistakes]
    ]
    show(table(("Hand", "Upcard", "Plays", "Best", "Cost in points"), rows, text_columns=4))
    if rest := mistakes[len(rows) :]:
        cost = 100 * sum(mistake.cost for mistake in rest)
        show(f"and {len(rest)} more, costing {cost:.5f} points in all. --json lists them.")


def _exact(ev: float) -> str:
    return f"{ev:+.4%}  of the bet a round, exactly"


def _gap(lead: float) -> str:
    if lead == 0:
        return "this chart equals it"
    points = f"{100 * abs(lead):.4f}" if abs(lead) >= 1e-6 else "under 0.0001"
    return f"this chart is {points} points {'ahead' if lead > 0 else 'behind'}"


def _show_chart(chart: Chart, marked: Collection[tuple[str, str]]) -> None:
    grids: dict[str, Text] = {}
    for row in chart.rows:
        kind, label = row.split()
        header = f"{kind.title():<5}" + "".join(f"{name:>2} " for name in CARD_NAMES)
        grid = grids.setdefault(kind, Text.assemble((header, "bold"), no_wrap=True))
        grid.append(f"\n{label:>4} ", "bold")
        for upcard in CARD_NAMES:
            code = chart[row, upcard]
            grid.append(f"{code.name:>2}{'*' if (row, upcard) in marked else ' '}", _style(code))
    legend = Text()
    for code, (meaning, _) in _LOOKS.items():
        if code in chart.codes:
            legend.append(f"{code.name:>2} ", _style(code)).append(f" {meaning}  ")
    if marked:
        legend.append("* not the best")
    show(Columns(list(grids.values()), padding=(1, 4)), "", legend, "")


def _style(code: Code) -> str:
    return f"{palette.INK} on {_LOOKS[code][1]}"
