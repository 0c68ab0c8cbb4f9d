"""Starting and resuming runs of every kind."""

from upcard.jobs.resuming import resume

__all__ = ["resume"]
