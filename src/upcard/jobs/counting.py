"""The kinds of run that count cards. `blackjack.count` and `blackjack.evolve_count` start them."""

from upcard.blackjack.counting import run as counting
from upcard.blackjack.counting import tag_evolution
from upcard.display.counting import count_evolution_summary, count_summary
from upcard.jobs.run_kind import ResumeOptions, RunKind
from upcard.reports.counting import count_evolution_page, count_page
from upcard.runtime.runs import Run


def _resume_count(run: Run, options: ResumeOptions) -> counting.Count:
    return counting.resume_count(run, options.workers, options.progress, options.cluster)


def _resume_evolution(run: Run, options: ResumeOptions) -> tag_evolution.CountEvolution:
    return tag_evolution.resume_count_evolution(run, options.workers, options.progress)


COUNT = RunKind(
    name=counting.RUN_KIND,
    resume=_resume_count,
    summary=count_summary,
    report=count_page,
    can_use_cluster=True,
    warnings=lambda result: result.warnings,
)
COUNT_EVOLUTION = RunKind(
    name=tag_evolution.RUN_KIND,
    resume=_resume_evolution,
    summary=count_evolution_summary,
    report=count_evolution_page,
)
