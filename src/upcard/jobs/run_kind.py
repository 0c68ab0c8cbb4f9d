"""What upcard must know about a kind of run in order to resume it, print it and report on it."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from upcard import catalog
from upcard.catalog import Factory
from upcard.core.progress import OnProgress
from upcard.display.views import Summary, plain_summary
from upcard.reports.page import Page, ReportOptions
from upcard.reports.plain import plain_page
from upcard.runtime.cluster import Cluster
from upcard.runtime.runs import Run


class ResumeOptions(NamedTuple):
    """How to go on with a run. These do not have to be as they were when it started."""

    workers: int
    cluster: Cluster | None
    allow_changed_data: bool
    """Go on even if a bot's data files have changed since the run started."""
    progress: OnProgress

    def restored(
        self, stored: Mapping[str, Any], look_up: Callable[[str], Factory] = catalog.game_factory
    ) -> Factory:
        """Return the factory of a run's game, or with another `look_up` that of its bot."""
        return catalog.restored_factory(stored, look_up, allow_changed_data=self.allow_changed_data)


@dataclass(frozen=True)
class RunKind:
    """One kind of run. Its module defines it, and `registry` lists it.

    `tests/jobs/test_run_kinds.py` has a whole small one.
    """

    name: str
    """The `kind` in the run's `run.json`. It never changes, since stored runs have it."""
    resume: Callable[[Run, ResumeOptions], Any]
    """Takes a reopened run to its end, and returns its result, which has `to_json` and `run`."""
    summary: Callable[[Any], Summary] = plain_summary
    """Yields what the command line prints for that result."""
    report: Callable[[Run, ReportOptions], Page] = plain_page
    """Returns the page of a run, whether or not it is finished."""
    report_options: tuple[str, ...] = ()
    """The fields of `ReportOptions` that a user may set for this kind."""
    can_use_cluster: bool = False
    warnings: Callable[[Any], Iterable[str]] = lambda result: ()
    """Returns what the command line warns of, beside the summary of a result."""
