"""The kind of run that reviews a player's hands. `poker.review` starts one."""

from upcard.display.reviews import review_summary
from upcard.jobs.run_kind import RunKind
from upcard.poker.reviews.run import RUN_KIND, resume_review
from upcard.reports.reviews import review_page

REVIEW = RunKind(
    name=RUN_KIND,
    resume=lambda run, options: resume_review(run, options.workers, options.progress),
    summary=review_summary,
    report=review_page,
)
