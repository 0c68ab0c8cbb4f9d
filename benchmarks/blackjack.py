"""The blackjack simulator, and evolution under both presets."""

import functools
import time

from benchmarks.harness import Bench, Rival, heading, row, timed
from upcard import blackjack
from upcard.blackjack.simulation import simulate

ROUNDS = 30_000_000
SEEDS = range(1001, 1006)


def run(bench: Bench) -> None:
    """Race the simulator, then time evolution."""
    bench.start_races()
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

    heading("Preset", "Seed", "Seconds", "Chart-rounds a CPU-second", "Value", "Its genome's best")
    for preset in ("default", "original"):
        for seed in SEEDS:
            wall, cpu = time.perf_counter(), time.process_time()
            done = blackjack.evolve(settings=blackjack.EvolutionSettings.preset(preset), seed=seed)
            wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
            rate = f"{done.rounds / cpu / 1e6:,.0f} M" if done.rounds else "exact fitness"
            row(preset, seed, f"{wall:.1f}", rate, f"{done.ev:+.5%}", f"{done.genome_best_ev:+.5%}")
