"""The time and memory of whole commands, with an empty kernel cache and with a warm one."""

import compileall
import shutil
import tempfile
from pathlib import Path

import upcard
from benchmarks.harness import Bench, cost_of, heading, row

_LOG = Path(__file__).parent.parent / "tests" / "data" / "pokerbots" / "gamelog.txt"
COMMANDS = (
    "--help",
    "demo",
    "blackjack solve",
    "blackjack score thorp --rounds 1000000",
    "blackjack hand T,6 --up T",
    "blackjack drill",
    "blackjack count hi-lo --rounds 1000000",
    "blackjack evolve --seed 1",
    "equity AhKh QQ",
    "strength AdQc --board 3h4cJh",
    "range 15%",
    "solve turn --out solved",
    "solution solved",
    "match holdem nimoa call -n 1000 --out duel",
    "resume duel",
    "report duel",
    "export duel",
    "import gamelog.txt",
    "tournament toepen deeptoep lowest random -n 100",
    "train toepen --steps 50000 --test-games 100",
    "train auction --deals 5000",
    "advise auction champion AhKh/2h7hTc r6 c",
    "play holdem nimoa",
    "bots",
    "bot new",
    "bot check nimoa",
    "bot bundle nimoa --out bundle",
    "table starting-hands --out hands.csv",
)


def run(bench: Bench) -> None:
    """Time each command. Interactive ones end at their first question."""
    compileall.compile_dir(Path(upcard.__file__).parent, quiet=1)  # As pip does at an install.
    heading("Command", "First time", "Its peak memory", "Warm", "Its peak memory")
    with tempfile.TemporaryDirectory() as root:
        # Each repeat has a folder of its own, where later commands find what earlier ones wrote.
        folders = [tempfile.mkdtemp(dir=root) for _ in range(1 + bench.repeats)]
        for folder in folders:
            shutil.copy(_LOG, folder)
        for command in COMMANDS:
            cache = tempfile.mkdtemp(dir=root)
            cold, *warm = (cost_of(command, folder, UPCARD_CACHE_DIR=cache) for folder in folders)
            fastest_warm = min(warm, key=lambda cost: cost.seconds)
            row(f"`{command}`", *cold.cells, *fastest_warm.cells)
