"""The work of a poker student at its real size: an ordinary flop, 16 bits, and a review."""

import tempfile
import time
from pathlib import Path

import psutil

import upcard
from benchmarks import solver
from benchmarks.harness import Bench, heading, row
from upcard import poker
from upcard.runtime.memory import bytes_text

_BUTTON_AGAINST_BIG_BLIND = poker.Spot(
    board="Ks8h4d",
    pot=5.5,
    stack=97.5,
    sizes={"bet": ["33%", "75%"], "raise": ["3x"], "donk": []},
    add_allin=1.5,
    force_allin=0.15,
    merge=0.1,
    oop="99-22,AJs-A6s,A3s,A2s,KJs-K2s,QJs-Q2s,J9s-J2s,T8s-T4s,98s,97s,96s,95s,87s,86s,85s,76s,75s,"
    "74s,65s,64s,54s,53s,43s,AJo-A2o,KJo-K8o,QJo-Q8o,JTo-J8o,T9o,T8o,98o,87o,76o",
    ip="22+,A2s+,K2s+,Q4s+,J6s+,T6s+,98s,97s,96s,87s,86s,76s,75s,65s,54s,A3o+,K9o+,Q9o+,J9o+,T9o,98o",
)
_HANDS_TO_PLAY = 220
"""About 100 of them have a decision after the flop."""


def study_ordinary_flop(bench: Bench) -> None:
    """Solve button against big blind at 100 big blinds, by the network and then in full."""
    heading("Solve", "Exploitable", "Iterations", "Seconds", "The process's memory", "EV", "Checks")
    process, spot = psutil.Process(), _BUTTON_AGAINST_BIG_BLIND
    spots = {"By the network": spot.replace(streets=1, leaf="network"), "In full, 16 bits": spot}
    for name, each in spots.items():
        poker.solve(each.replace(streets=1), iterations=1, bits=16)  # This compiles the kernels.
        memory: list[int] = []
        solution = poker.solve(
            each,
            bits=16,
            progress=lambda _, seen=memory: seen.append(process.memory_info().rss),  # type: ignore[misc]
        )
        row(
            name,
            f"{solution.exploitability:.2f}%",
            solution.iterations,
            f"{solution.seconds:.1f}",
            bytes_text(max(memory)),
            f"{solution.ev[0]:.3f}",
            f"{solution.frequencies['x']:.1%}, and ip {solution.at('x').frequencies['x']:.1%}",
        )


def study_bits(bench: Bench) -> None:
    """Print the work that each test spot needs to reach 0.1%, in 32 bits and in 16."""
    heading("Spot", "Bits", "Iterations", "Seconds", "Memory", "EV")
    for street, spot in solver.spots().items():
        for bits in (32, 16):
            found = poker.solve(spot, target=0.1, iterations=2000, bits=bits)
            work = found.iterations, f"{found.seconds:.2f}", bytes_text(found.memory_bytes)
            row(street, bits, *work, f"{found.ev[0]:.2f}")


def study_review(bench: Bench) -> None:
    """Time the review of hands in which two bots with wide ranges see a flop."""
    heading("Hands reviewed", "Decisions", "Seconds")
    with tempfile.TemporaryDirectory() as name:
        folder, hands = Path(name), _HANDS_TO_PLAY
        bots = "champion:adapt=false", "nimoa"
        played = upcard.match("holdem", *bots, hands, seed=1, aivat=False, out=folder / "match")
        assert played.run
        upcard.export(played.run, out=folder / "hands.phhs")
        started = time.perf_counter()
        result = poker.review(folder / "hands.phhs", "nimoa", out=folder / "review")
        row(result.reviewed, len(result.decisions), f"{time.perf_counter() - started:.0f}")
