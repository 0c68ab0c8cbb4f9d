"""The exact analysis of blackjack, its simulator, and evolution."""

import functools
import sys
import time
from typing import Any

from benchmarks.harness import Bench, Rival, heading, row, timed
from upcard import blackjack
from upcard.blackjack.exact.policy_evs import optimal_upcard_ev
from upcard.blackjack.simulation.simulator import simulate
from upcard.blackjack.totals import CARDS

ROUNDS = 30_000_000
SEEDS = range(1001, 1004)


def run(bench: Bench) -> None:
    """Race the analysis and the simulator, then time evolution."""
    bench.start_races()
    farmer = bench.peer("farmer", "solve", 6)
    bench.race("Best play by exact cards, 6 decks", 1, _best_play, farmer, reset=_clear_caches)
    bench.race("All of `solve`, with the best chart", 1, _solve, farmer, reset=_clear_caches)
    for decks in (1, 6):
        rules = blackjack.Rules(decks=decks)
        play = functools.partial(simulate, blackjack.solve(rules).chart, rules, ROUNDS, seed=1)
        alone = functools.partial(play, workers=1)
        peer = bench.peer("hoppe", "simulate", decks, ROUNDS)
        bench.race(f"Rounds of one chart, {decks}-deck shoe", ROUNDS, alone, peer)
    both = functools.partial(play, workers=2)
    bench.race("The same on two workers", ROUNDS, both, Rival("one worker", timed(alone)))

    original = blackjack.EvolutionSettings.preset("original")
    evolve = functools.partial(blackjack.evolve, settings=original, seed=1)
    one = Rival("one worker", timed(functools.partial(evolve, workers=1)))
    bench.race("`--preset original` on two workers", 1, functools.partial(evolve, workers=2), one)

    heading("Flags", "Seed", "Seconds", "Chart-rounds a CPU-second", "Value", "Its genome's best")
    evolutions: dict[str, dict[str, Any]] = {
        "none": {},
        "`--preset original`": {"settings": original},
        "`--decks 6 --split-hands 4`": {"rules": blackjack.Rules()},
    }
    for flags, arguments in evolutions.items():
        for seed in SEEDS:
            wall, cpu = time.perf_counter(), time.process_time()
            done = blackjack.evolve(**arguments, seed=seed)
            wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
            rate = f"{done.rounds / cpu / 1e6:,.0f} M" if done.rounds else "exact fitness"
            row(flags, seed, f"{wall:.1f}", rate, f"{done.ev:+.5%}", f"{done.genome_best_ev:+.5%}")


def _best_play() -> None:
    for upcard in range(CARDS):
        optimal_upcard_ev(blackjack.Rules(), upcard)


def _solve() -> None:
    blackjack.solve(workers=1)


def _clear_caches() -> None:
    """Clear every cached table, so that the time to compute them is measured too."""
    for name, module in list(sys.modules.items()):
        if name.startswith("upcard.blackjack"):
            for value in vars(module).values():
                if hasattr(value, "cache_clear"):
                    value.cache_clear()
