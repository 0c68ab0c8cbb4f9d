"""Starting and resuming runs of every kind."""

from upcard.jobs.contests import export, match, tournament
from upcard.jobs.resuming import resume
from upcard.jobs.training import Training, train

__all__ = ["Training", "export", "match", "resume", "tournament", "train"]
