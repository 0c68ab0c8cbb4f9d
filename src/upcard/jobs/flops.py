"""The kind of run that solves a spot on many flops. `poker.solve_flops` starts one."""

from upcard.display.flops import flops_summary
from upcard.jobs.run_kind import ResumeOptions, RunKind
from upcard.poker.flops.results import FlopSolutions
from upcard.poker.flops.solving import RUN_KIND, resume_flops
from upcard.reports.flops import flops_page
from upcard.runtime.runs import Run


def _resume(run: Run, options: ResumeOptions) -> FlopSolutions:
    return resume_flops(run, options.workers, options.cluster, options.progress)


FLOPS = RunKind(
    name=RUN_KIND, resume=_resume, summary=flops_summary, report=flops_page, can_use_cluster=True
)
