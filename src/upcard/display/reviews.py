"""How a review of a player's hands is shown, on a terminal and in its report."""

from collections.abc import Sequence

from upcard.display.commands import command_line
from upcard.display.tables import table
from upcard.display.views import Summary
from upcard.poker.reviews.results import Review, ReviewedDecision

DECISION_HEADER = ("Hand", "Cards", "Board", "After", "Played", "Best", "Lost, bb")
ESTIMATE_NOTE = (
    "A loss depends on the ranges that were assumed. One marked ~ also rests on the value network, "
    "and may be off by a few percent of the pot."
)
_DECISIONS_SHOWN = 15


def review_summary(result: Review) -> Summary:
    """Yield the costliest decisions, and why hands were skipped."""
    yield review_verdict(result)
    if shown := result.decisions[:_DECISIONS_SHOWN]:
        yield from ("", table(DECISION_HEADER, decision_rows(shown), text_columns=6), "")
        yield ESTIMATE_NOTE
        yield f"To solve the first again: {command_line('solve', result.run / shown[0].spot)}"
    if result.skipped:
        yield from ("", table(("Skipped, because", "Hands"), skipped_rows(result), text_columns=1))


def review_verdict(result: Review) -> str:
    """Return how many hands were reviewed, and what was lost in them."""
    counts = f"{result.reviewed:,} of {result.hands:,} hands were reviewed."
    lost = f"{result.player} gave up {result.loss:,.1f} big blinds"
    return (
        f"{counts} In {len(result.decisions):,} decisions, {lost}." if result.decisions else counts
    )


def decision_rows(decisions: Sequence[ReviewedDecision]) -> list[tuple[str, ...]]:
    """Return a row under `DECISION_HEADER` for each decision."""
    return [
        (
            *(each.hand, each.cards, each.board, each.line or "-", each.action, each.best),
            f"{'~' * each.is_estimate}{each.loss:,.2f}",
        )
        for each in decisions
    ]


def skipped_rows(result: Review) -> list[tuple[str, str]]:
    """Return each reason, and the number of hands that were skipped for it."""
    return [(reason, f"{count:,}") for reason, count in result.skipped.items()]
