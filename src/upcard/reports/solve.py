"""The report of a solve: a strategy tree that the reader can walk, and a plot of the convergence.

`solve_tree` chooses the nodes that the page embeds, and `static/tree.js` draws them.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import FiniteFloat

from upcard.core.errors import whole_number
from upcard.display import palette, spots
from upcard.poker import Solution, read_solution
from upcard.poker.spots.spot import PLAYERS
from upcard.poker.starting_hands import CELL_NAMES
from upcard.reports.page import Page, ReportOptions, command_for_another_page, logged_steps
from upcard.reports.plots import Curve, Plot
from upcard.reports.solve_tree import likeliest_nodes
from upcard.runtime.runs import Run

# Where the nodes are small, these limit the time that a page takes. Three-card ranges are slower.
_DEFAULT_DECISIONS = 1500
_DEFAULT_THREE_CARD_DECISIONS = 400
_MOST_DECISIONS = 10**6
_MOST_BYTES = 8_000_000

_PLOTTED_CHECKS = 400
_LEAST_EXPLOITABILITY = 1e-6  # The axis is logarithmic.

_NAME_GAP = "\0"
"""Where the script puts a line into the name of a new page. No path has this character."""


@dataclass(frozen=True)
class _LoggedCheck:
    iterations: int
    exploitability: FiniteFloat


def solve_page(run: Run, options: ReportOptions) -> Page:
    """Return the page of a solve. One that is not finished has only the plot."""
    decisions = options.decisions
    if decisions is not None:
        decisions = whole_number("decisions", decisions, 1, _MOST_DECISIONS)
    if not run.is_finished:
        checks = _logged_checks(run)
        verdict = f"So far, the strategies are exploitable by {checks[-1].exploitability:.3g}%."
        return Page("solve.html", "Solve", verdict, {"convergence": _convergence_plot(checks)})

    solution = read_solution(run.folder)
    page, root_line = (
        _page_without_nodes(solution, _logged_checks(run)),
        solution.at(options.line).line,
    )
    if decisions is None:
        has_three_cards = any(player.hand_size == 3 for player in solution.spot.players)
        decisions = _DEFAULT_THREE_CARD_DECISIONS if has_three_cards else _DEFAULT_DECISIONS
    tree = likeliest_nodes(solution, root_line, decisions, _MOST_BYTES, options.progress)
    command = "" if tree.is_whole else command_for_another_page(run, options, _NAME_GAP, "--line")
    return page._replace(
        kind=f"Solve, from {root_line}" if root_line else page.kind,
        parts={
            **page.parts,
            "decisions": tree.decisions,
            "is_whole": tree.is_whole,
            "root": root_line,
        },
        data=page.data
        | {"root": root_line, "nodes": tree.nodes, "command": command.split(_NAME_GAP)},
    )


def explorer_page(solution: Solution) -> Page:
    """Return the page of a finished solve whose script asks a server for each node."""
    checks = [_LoggedCheck(each.iterations, each.exploitability) for each in solution.checks]
    return _page_without_nodes(solution, checks)._replace(is_served=True)


def _page_without_nodes(solution: Solution, checks: Sequence[_LoggedCheck]) -> Page:
    spot = solution.spot
    levels = [("The target", solution.target)] if solution.target else []
    parts = {
        "facts": spots.solution_facts(solution),
        "ranges": [(f"Range, {name}", getattr(spot, name).range) for name in PLAYERS],
        "convergence": _convergence_plot(checks)._replace(levels=levels),
    }
    data = {"root": "", "nodes": None, "cells": CELL_NAMES, "suits": palette.SUITS}
    limit = ", up to its depth limit, so this is an estimate" if solution.is_estimate else ""
    verdict = f"{spot.board} is solved to within {solution.exploitability:.3g}% of the pot{limit}."
    return Page("solve.html", "Solve", verdict, parts, "tree.js", data)


def _logged_checks(run: Run) -> list[_LoggedCheck]:
    return logged_steps(run, _LoggedCheck, _PLOTTED_CHECKS, "has not been measured yet")


def _convergence_plot(checks: Sequence[_LoggedCheck]) -> Plot:
    iterations = [check.iterations for check in checks]
    curve = Curve("", [max(check.exploitability, _LEAST_EXPLOITABILITY) for check in checks])
    return Plot(iterations, [curve], "Iterations", "Exploitable, % of the pot", logarithmic="y")
