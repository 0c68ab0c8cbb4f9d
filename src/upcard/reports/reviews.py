"""The report of a review: every decision by the EV that it lost, with its spot file."""

from upcard.core.progress import ignore_progress
from upcard.display import reviews
from upcard.poker.reviews.run import resume_review
from upcard.reports.page import Page, ReportOptions, require_finished
from upcard.runtime.runs import Run

_MOST_DECISIONS = 2000


def review_page(run: Run, options: ReportOptions) -> Page:
    """Return the page of a finished review."""
    require_finished(run)
    result = resume_review(run, 1, ignore_progress)
    shown = result.decisions[:_MOST_DECISIONS]
    parts = {
        "header": reviews.DECISION_HEADER,
        "decisions": list(zip(reviews.decision_rows(shown), shown, strict=True)),
        "left_out": len(result.decisions) - len(shown),
        "note": reviews.ESTIMATE_NOTE,
        "skipped": reviews.skipped_rows(result),
    }
    return Page("review.html", "Review", reviews.review_verdict(result), parts)
