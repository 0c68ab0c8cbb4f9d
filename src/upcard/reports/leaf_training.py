"""The HTML report of a training of the value networks."""

from upcard.display.training import held_out_table
from upcard.poker.value_network.training.results import HeldOutError
from upcard.reports.page import Page, ReportOptions, logged_steps, setting_rows
from upcard.runtime.runs import Run

_MOST_STAGES = 100


def leaves_page(run: Run, options: ReportOptions) -> Page:
    """Return a page with the error of each network that has been fitted."""
    stages = logged_steps(run, HeldOutError, _MOST_STAGES, "has fitted no network yet")
    last = stages[-1]
    verdict = f'The network "{last.network}" of round {last.round} is fitted.'
    if last.error is not None:
        verdict = (
            f'On held-out boards, the network "{last.network}" is off by {last.error:.1%} of the '
            f"pot, where equity is off by {last.equity_error:.1%}."
        )
    settings = setting_rows(run.manifest.settings | {"seed": run.manifest.seed})
    parts = {"errors": held_out_table(stages), "settings": settings}
    return Page("leaves.html", "Value networks", verdict, parts)
