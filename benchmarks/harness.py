"""Timing upcard and its peers side by side, and printing Markdown tables."""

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
    "ompeval": "OMPEval",
    "mitpoker": "mitpoker-2024",
    "postflop": "postflop-solver",
}
"""Programs that are built elsewhere and passed by path."""

_MEASURE = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], input=b"", capture_output=True, check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


class Rival(NamedTuple):
    """Something to compare with. `seconds` does the work once; it is None for an absent peer."""

    name: str
    seconds: Callable[[], float] | None


def say(text: str) -> None:
    """Print a line at once."""
    sys.stdout.write(text + "\n")
    sys.stdout.flush()


def heading(*titles: str) -> None:
    """Begin a table."""
    say("")
    row(*titles)
    say("|" + "---|" * len(titles))


def row(*cells: object) -> None:
    """Print a row of a table."""
    say("| " + " | ".join(map(str, cells)) + " |")


def timed(work: Callable[[], object]) -> Callable[[], float]:
    """Return a function that does `work` and returns the seconds that it took."""

    def seconds() -> float:
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    return seconds


class Cost(NamedTuple):
    """What a command took."""

    seconds: float
    peak_bytes: int
    """Of its largest process."""

    @property
    def cells(self) -> tuple[str, str]:
        """Both, for a row."""
        return f"{self.seconds:.1f} s", f"{self.peak_bytes / 1e6:.0f} MB"


def cost_of(command: str, folder: str, **variables: str) -> Cost:
    """Run an upcard command in a folder, with nothing to read. It needs Linux or macOS."""
    # A child's peak counts its parent's memory at the fork, so a small process comes between.
    words = [sys.executable, "-c", _MEASURE, sys.executable, "-m", "upcard", *command.split()]
    seconds, peak = subprocess.check_output(words, cwd=folder, env=os.environ | variables).split()
    return Cost(float(seconds), int(peak) * (1 if sys.platform == "darwin" else 1024))


@dataclass(frozen=True)
class Bench:
    """What the command line chose."""

    programs: dict[str, str]
    repeats: int

    def peer(self, name: str, *task: object) -> Rival:
        """Return an outside program that, given a task as arguments, prints the seconds it took."""
        if name not in self.programs:
            return Rival(PEERS[name], None)
        command = [self.programs[name], *map(str, task)]
        return Rival(PEERS[name], lambda: float(subprocess.check_output(command)))

    def start_races(self) -> None:
        """Begin the table that `race` fills."""
        heading("Work", "upcard", "Beside", "Its figure", "Ratio")

    def race(self, title: str, count: int, work: Callable[[], object], *rivals: Rival) -> None:
        """Time `work` and its rivals in turns. Give rates, or times if `count` is 1."""

        def warm_then_time() -> float:
            work()  # A peer program warms up just before it is timed, too.
            return timed(work)()

        timers = [warm_then_time, *(rival.seconds for rival in rivals)]
        laps = [[timer() if timer else math.inf for timer in timers] for _ in range(self.repeats)]
        ours, *theirs = map(min, zip(*laps, strict=True))
        for rival, seconds in zip(rivals, theirs, strict=True):
            if rival.seconds is None:
                row(title, _figure(count, ours), rival.name, "not given", "")
            else:
                ratio = f"{seconds / ours:.2f}x"
                row(title, _figure(count, ours), rival.name, _figure(count, seconds), ratio)
        if not rivals:
            row(title, _figure(count, ours), "", "", "")


def _figure(count: int, seconds: float) -> str:
    if count == 1:
        return f"{seconds:.3g} s" if seconds >= 1 else f"{1000 * seconds:.3g} ms"
    rate = count / seconds
    return f"{rate / 1e6:.3g} M/s" if rate >= 1e6 else f"{rate:,.0f}/s"
