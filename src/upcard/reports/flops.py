"""The report of a solve of many flops: frequencies and EVs by texture and by board."""

from upcard.core.cards import parse_cards
from upcard.core.progress import ignore_progress
from upcard.display.flops import flops_facts, headline_figures, texture_rows
from upcard.display.spots import action_styles
from upcard.poker.flops.results import FlopFigures, figures_of
from upcard.poker.flops.solving import resume_flops
from upcard.poker.flops.textures import textures_of
from upcard.poker.spots.spot import PLAYERS
from upcard.reports.page import Page, ReportOptions, require_finished
from upcard.runtime.runs import Run


def flops_page(run: Run, options: ReportOptions) -> Page:
    """Return the page of a finished run."""
    require_finished(run)
    result = resume_flops(run, 1, None, ignore_progress)
    means = (result.mean, *result.textures.values())
    overall = result.mean.figures
    parts = {
        "facts": flops_facts(result),
        "ranges": [(f"Range, {name}", getattr(result.spot, name).range) for name in PLAYERS],
        "legends": [
            action_styles(list(each)).values()
            for each in (overall.frequencies, overall.ip_frequencies)
        ],
        "textures": [
            (row, _bars(mean.figures))
            for row, mean in zip(texture_rows(result), means, strict=True)
        ],
        "boards": [
            (
                flop,
                ", ".join(textures_of(parse_cards(flop.board))),
                headline_figures(figures_of(flop)),
                _bars(figures_of(flop)),
            )
            for flop in result.flops
        ],
    }
    ev, oop_bets, _ = headline_figures(overall)
    verdict = (
        f"Over {len(result.flops):,} flops, oop's EV is {ev}, and it bets {oop_bets} of the time."
    )
    return Page("flops.html", "Solve of many flops", verdict, parts, "filter.js")


def _bars(figures: FlopFigures) -> list[list[tuple[str, str, float]]]:
    """Return, for each player, the label, the colour and the frequency of each action."""
    return [
        [
            (*style, frequencies[action])
            for action, style in action_styles(list(frequencies)).items()
        ]
        for frequencies in (figures.frequencies, figures.ip_frequencies)
    ]
