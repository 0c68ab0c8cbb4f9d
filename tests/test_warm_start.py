"""Cached kernels in a new process, where a fault of the cache would crash or compile again."""

import json
import subprocess
import sys

import pytest

COMMANDS = [
    "blackjack solve",
    "blackjack count hi-lo --indices all --rounds 1000 --seed 1",
    "blackjack hand 8,8 --up T",
    "blackjack score thorp --rounds 1000 --seed 1",
    "blackjack evolve --population 9 --generations 2 --rounds 999 --seed 1",
    "equity AhKh QQ",
    "equity 15% 30% --board 2h7hTc",
    "equity AhKh QQ JJ --board 2h7hTc",
    "equity AhKh QQ --trials 999 --seed 1",
    "equity 15% 30% random --trials 999 --seed 1",
    "strength AdQc --board 3h4cJh",
    "solve turn --iterations 5",
    "match freezeout nimoa random -n 2 --seed 1",
    "match auction champion:iterations=5 resolver:iterations=5 -n 20 --seed 1",
    "match toepen searcher deeptoep -n 2 --seed 1",
    "exploit leduc random --seed 1",
    "exploit auction call --rounds 4 -n 2 --seed 1",
    "train leduc --iterations 20 --seed 1",
    "train auction --deals 512 --bets 1 --clusters 2,2,2,2 --seed 1 --workers 1",
]
PROGRAM = """
import sys
from upcard.cli.app import app
for line in sys.argv[1:]:
    app([*line.split(), "--json"], standalone_mode=False)
"""


@pytest.mark.warm
def test_a_second_process_compiles_nothing_and_gets_the_same_results(tmp_path):
    def run():
        command = [sys.executable, "-c", PROGRAM, *COMMANDS]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
        varying = dict.fromkeys(("run", "chart", "weights", "seconds", "walk_seconds"))
        return [json.loads(line) | varying for line in done.stdout.splitlines()], done.stderr

    (first, _), (second, notes) = run(), run()
    assert len(first) == len(COMMANDS)
    assert second == first
    assert "Compiling" not in notes
