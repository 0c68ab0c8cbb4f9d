"""Starting and resuming runs of every kind."""

from upcard.jobs.contests import export, match, tournament
from upcard.jobs.resuming import resume

__all__ = ["export", "match", "resume", "tournament"]
