"""Whether time grows in proportion to the work, and memory not at all."""

import tempfile

from benchmarks.harness import Bench, cost_of, heading, row

_WORK = {
    "match holdem random random -n": 100_000,
    "match auction nimoa random --workers 1 -n": 10_000,
    "tournament toepen lowest highest random -n": 5_000,
    "blackjack score thorp --rounds": 100_000_000,
    "equity 15% 30% random --trials": 50_000_000,
}


def run(bench: Bench) -> None:
    """Run each command at a usual size, and at ten times that."""
    heading("Command", "N", "Time", "Memory", "Time at 10 N", "Memory at 10 N", "Ratio of times")
    for command, size in _WORK.items():
        with tempfile.TemporaryDirectory() as folder:
            _, usual, large = (cost_of(f"{command} {n}", folder) for n in (100, size, 10 * size))
        ratio = f"{large.seconds / usual.seconds:.1f}"
        row(f"`{command} N`", f"{size:,}", *usual.cells, *large.cells, ratio)
