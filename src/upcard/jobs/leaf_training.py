"""The kind of run that trains the value networks. `poker.train_leaves` starts one."""

from upcard.display.training import leaves_summary
from upcard.jobs.run_kind import ResumeOptions, RunKind
from upcard.poker.value_network.training.results import LeafTraining
from upcard.poker.value_network.training.run import RUN_KIND, resume_leaves
from upcard.reports.leaf_training import leaves_page
from upcard.runtime.runs import Run


def _resume(run: Run, options: ResumeOptions) -> LeafTraining:
    return resume_leaves(run, options.workers, options.progress, options.cluster)


LEAF_TRAINING = RunKind(
    name=RUN_KIND,
    resume=_resume,
    summary=leaves_summary,
    report=leaves_page,
    can_use_cluster=True,
)
