"""The HTML report of a blueprint's training."""

import math
import statistics
from dataclasses import dataclass

from pydantic import FiniteFloat

from upcard.display.training import strength_table
from upcard.poker.blueprint.results import BlueprintTraining, StrengthCheck
from upcard.reports.page import Page, ReportOptions, logged_steps, setting_rows
from upcard.reports.plots import Curve, Plot
from upcard.runtime.manifests import stored_settings
from upcard.runtime.runs import Run

_PLOT_POINTS = 40
_STDERRS_IN_BAND = 2
_MAX_EPOCHS_PER_POINT = 100


@dataclass(frozen=True)
class _BlueprintEpoch:
    """One line of the run's log. `value` is seat 0's mean value in that epoch, in chips."""

    deals: int
    seconds: FiniteFloat
    value: FiniteFloat
    strength: StrengthCheck | None = None


def blueprint_page(run: Run, options: ReportOptions) -> Page:
    """Return a page that plots the blueprint's strength, and how the game's value settled."""
    epochs = logged_steps(
        run, _BlueprintEpoch, _MAX_EPOCHS_PER_POINT * _PLOT_POINTS, "has learnt from no deals yet"
    )
    size = math.ceil(len(epochs) / _PLOT_POINTS)
    groups = [epochs[start : start + size] for start in range(0, len(epochs), size)]
    values = Curve("", [statistics.fmean(epoch.value for epoch in group) for group in groups])
    with stored_settings(run.folder):
        stored = run.manifest.settings
        game = str(stored["game"]["name"]) if "game" in stored else "auction"
        settings = setting_rows(stored.get("mccfr", stored))
    facts = [("Game", game), ("Work", f"{epochs[-1].seconds:,.0f} s, seed {run.manifest.seed}")]
    if run.is_finished:
        facts.append(("Choices", f"{run.result(BlueprintTraining).choices:,}"))
    parts: dict[str, object] = {
        "facts": facts,
        "strength": None,
        "value": Plot([group[-1].deals for group in groups], [values], "Deals", "Chips a hand"),
        "settings": settings,
    }
    verdict = f"The blueprint has learnt from {epochs[-1].deals:,} deals."
    if checks := [epoch.strength for epoch in run.records(_BlueprintEpoch) if epoch.strength]:
        parts["strength"], last = _strength_parts(checks), checks[-1]
        verdict = (
            f"After {last.deals:,} deals, the blueprint wins {last.mean:+.2f} ± {last.stderr:.2f} "
            f"chips a hand from {last.opponent}."
        )
    return Page("blueprint.html", "Blueprint training", verdict, parts)


def _strength_parts(checks: list[StrengthCheck]) -> dict[str, object]:
    def plot(means: list[float], stderrs: list[float]) -> Plot:
        curve = Curve("", means, [_STDERRS_IN_BAND * stderr for stderr in stderrs])
        return Plot([each.deals for each in checks], [curve], "Deals", "Chips a hand", [("", 0)])

    return {
        "opponent": checks[0].opponent,
        "winnings": plot([each.mean for each in checks], [each.stderr for each in checks]),
        "bound": plot([each.lbr for each in checks], [each.lbr_stderr for each in checks]),
        "table": strength_table(checks),
    }
