"""Runs benchmarks: `python -m benchmarks [SUITE...] [--peer NAME=PROGRAM]...`.

docs/performance.md explains the peers, and has the results.
"""

import argparse
import platform
import shutil
from collections.abc import Callable
from importlib import metadata

from benchmarks import (
    aivat_study,
    arena,
    auction_study,
    blackjack,
    blackjack_study,
    blueprint,
    champions,
    cluster,
    counting,
    expert_study,
    lbr_study,
    leaf_study,
    luck_study,
    poker,
    poker_study,
    scale,
    small_games,
    solver,
    solver_study,
    startup,
    toepen,
    verdict_study,
)
from benchmarks.harness import PEERS, Bench, say
from upcard.runtime.executors import worker_count

SPEED: dict[str, Callable[[Bench], None]] = {
    "startup": startup.run,
    "blackjack": blackjack.run,
    "counting": counting.run,
    "poker": poker.run,
    "solver": solver.run,
    "small-games": small_games.run,
    "arena": arena.run,
    "toepen": toepen.run,
    "scale": scale.run,
    "cluster": cluster.run,
}
STUDIES: dict[str, Callable[[Bench], None]] = {
    "blackjack-study": blackjack_study.run,
    "counting-study": counting.study,
    "luck-study": luck_study.run,
    "aivat-study": aivat_study.run,
    "aivat-bias-study": aivat_study.study_bias,
    "lbr-study": lbr_study.run,
    "lbr-bounds-study": lbr_study.study_bounds,
    "lbr-expert-study": lbr_study.study_expert,
    "verdict-study": verdict_study.run,
    "solver-study": solver_study.run,
    "leaf-study": leaf_study.run,
    "expert-study": expert_study.run,
    "ordinary-flop-study": poker_study.study_ordinary_flop,
    "bits-study": poker_study.study_bits,
    "review-study": poker_study.study_review,
    "small-games-study": small_games.study,
    "resolver-study": auction_study.study_resolver,
    "champion-study": auction_study.study_champion,
    "blueprint-study": blueprint.study,
    "contests-study": champions.study_contests,
    "clock-study": champions.study_clock,
    "searcher-study": toepen.study_searcher,
}


def _parse_peer(text: str) -> tuple[str, str]:
    name, _, program = text.partition("=")
    if name not in PEERS:
        raise argparse.ArgumentTypeError(f"the peers are {', '.join(PEERS)}, not {name!r}")
    if not shutil.which(program):
        raise argparse.ArgumentTypeError(f"{program!r} is not a program")
    return name, program


def main() -> None:
    """Run the suites named on the command line, or all that measure speed."""
    suites = SPEED | STUDIES
    parser = argparse.ArgumentParser(prog="python -m benchmarks")
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=", ".join(suites))
    parser.add_argument(
        "--peer", action="append", default=[], type=_parse_peer, metavar="NAME=PROGRAM"
    )
    parser.add_argument(
        "--repeats", type=int, default=3, help="timings of each task; the best counts"
    )
    arguments = parser.parse_args()
    unknown = set(arguments.suites) - set(suites)
    if unknown:
        parser.error(f"the suites are {', '.join(suites)}, not {', '.join(unknown)}")

    versions = ", ".join(f"{name} {metadata.version(name)}" for name in ("upcard", "numba"))
    say(f"{platform.machine()}, {worker_count(None)} cores, Python {platform.python_version()}")
    say(versions)
    bench = Bench(dict(arguments.peer), max(1, arguments.repeats))
    for name in arguments.suites or SPEED:
        say(f"\n## {name}")
        suites[name](bench)


if __name__ == "__main__":
    main()
