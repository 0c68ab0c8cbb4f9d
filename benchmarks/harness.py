"""What the benchmarks share: timing upcard beside its peers, and printing Markdown tables."""

import math
import os
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

PEERS = {
    "farmer": "Farmer's analyser",
    "hoppe": "hhoppe/blackjack",
    "mhluska": "mhluska/blackjack-simulator",
    "ompeval": "OMPEval",
    "mitpoker": "mitpoker-2024",
    "postflop": "postflop-solver",
}
"""The name of each `--peer`, and its title in a table. These programs are built elsewhere."""

_MEASURING_SCRIPT = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], input=b"", capture_output=True, check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


class Rival(NamedTuple):
    """Something to compare with: a peer, or upcard under other settings.

    Attributes:
        name: Its title in the table.
        seconds: Does the work once and returns the time taken. It is None for an absent peer.
    """

    name: str
    seconds: Callable[[], float] | None


def say(text: str) -> None:
    """Print a line at once."""
    sys.stdout.write(text + "\n")
    sys.stdout.flush()


def heading(*titles: str) -> None:
    """Print the header of a table."""
    say("")
    row(*titles)
    say("|" + "---|" * len(titles))


def row(*cells: object) -> None:
    """Print a row of a table."""
    say("| " + " | ".join(map(str, cells)) + " |")


def mean_and_error(mean: float, stderr: float) -> str:
    """Format a signed mean with its standard error, for a row."""
    return f"{mean:+.2f} ± {stderr:.2f}"


def timed(work: Callable[[], object]) -> Callable[[], float]:
    """Return a function that does `work` and returns the seconds that it took."""

    def seconds() -> float:
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    return seconds


class Cost(NamedTuple):
    """The time and memory that a command took."""

    seconds: float
    peak_bytes: int
    """The peak resident memory of its largest process."""

    @property
    def cells(self) -> tuple[str, str]:
        """The time and the memory, formatted for a row."""
        return f"{self.seconds:.1f} s", f"{self.peak_bytes / 1e6:.0f} MB"


def cost_of(command: str, folder: str, **variables: str) -> Cost:
    """Measure an upcard command that runs in a folder, with these environment variables added.

    Its standard input is empty. This works only on Linux and macOS.
    """
    upcard = [sys.executable, "-m", "upcard", *command.split()]
    # A child's peak counts its parent's memory at the fork, so a small process comes between.
    measure = [sys.executable, "-c", _MEASURING_SCRIPT, *upcard]
    seconds, peak = subprocess.check_output(measure, cwd=folder, env=os.environ | variables).split()
    bytes_per_unit = 1 if sys.platform == "darwin" else 1024
    return Cost(float(seconds), int(peak) * bytes_per_unit)


@dataclass(frozen=True)
class Bench:
    """The settings of a benchmark run, and the comparisons that depend on them.

    Attributes:
        programs: The path of each peer that was given, by its name in `PEERS`.
        repeats: How many times each task is timed. The best time counts.
    """

    programs: dict[str, str]
    repeats: int

    def peer(self, name: str, *task: object) -> Rival:
        """Return a peer's program, which gets `task` as arguments and prints its seconds."""
        if name not in self.programs:
            return Rival(PEERS[name], None)
        command = [self.programs[name], *map(str, task)]
        return Rival(PEERS[name], lambda: float(subprocess.check_output(command)))

    def start_races(self) -> None:
        """Print the header of the table that `race` fills."""
        heading("Work", "upcard", "Compared with", "Its figure", "Ratio")

    def race(
        self,
        title: str,
        count: int,
        work: Callable[[], object],
        *rivals: Rival,
        reset: Callable[[], None] = lambda: None,
    ) -> None:
        """Time `work` and its rivals in turns, and print a row for each rival.

        `count` is the number of items that one call handles. The row gives items a second, or the
        time if `count` is 1. `reset` is called before the clock starts, to undo the warm-up's work.
        """
        ours = math.inf
        theirs = [math.inf] * len(rivals)
        for _ in range(self.repeats):
            work()  # A peer's program also warms up just before it is timed.
            reset()
            ours = min(ours, timed(work)())
            for index, rival in enumerate(rivals):
                if rival.seconds is not None:
                    theirs[index] = min(theirs[index], rival.seconds())
        for rival, seconds in zip(rivals, theirs, strict=True):
            if rival.seconds is None:
                row(title, _rate_or_time(count, ours), rival.name, "not given", "")
            else:
                ratio = f"{seconds / ours:.2f}x"
                row(
                    title,
                    _rate_or_time(count, ours),
                    rival.name,
                    _rate_or_time(count, seconds),
                    ratio,
                )
        if not rivals:
            row(title, _rate_or_time(count, ours), "", "", "")


def _rate_or_time(count: int, seconds: float) -> str:
    if count == 1:
        return f"{seconds:.3g} s" if seconds >= 1 else f"{1000 * seconds:.3g} ms"
    rate = count / seconds
    return f"{rate / 1e6:.3g} M/s" if rate >= 1e6 else f"{rate:,.0f}/s"
