"""How long whole commands take, with an empty kernel cache and with a warm one."""

import functools
import os
import subprocess
import sys
import tempfile

from benchmarks.harness import Bench, heading, row, timed

COMMANDS = (
    "--help",
    "blackjack solve",
    "blackjack score thorp --rounds 1000000",
    "blackjack evolve --seed 1",
    "blackjack evolve --preset original --seed 1",
    "equity AhKh QQ",
    "equity 15% 30% random",
    "strength AdQc --board 3h4cJh",
    "match holdem nimoa call -n 1000",
    "solve turn",
    "demo",
)


def run(bench: Bench) -> None:
    """Time each command."""
    heading("Command", "First time", "Warm")
    for command in COMMANDS:
        with tempfile.TemporaryDirectory() as folder:
            seconds = timed(
                functools.partial(
                    subprocess.run,
                    [sys.executable, "-m", "upcard", *command.split()],
                    cwd=folder,
                    env=os.environ | {"UPCARD_CACHE_DIR": folder},
                    capture_output=True,
                    check=True,
                )
            )
            cold, warm = seconds(), min(seconds() for _ in range(bench.repeats))
        row(f"`upcard {command}`", f"{cold:.1f} s", f"{warm:.1f} s")
