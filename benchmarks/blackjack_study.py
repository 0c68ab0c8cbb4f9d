"""BlackjackGA's experiment, repeated: its table, and what population and rounds do to it."""

import statistics
from typing import Any

from benchmarks.harness import Bench, heading, row
from upcard import blackjack

SEEDS = range(2001, 2011)

# From Raphael Cohen and Keren Tzidki's write-up: best, worst and mean credits by generation.
PUBLISHED = {
    1: (-165306, -295196, -233271),
    10: (-98041, -185088, -139774),
    20: (-65134, -111275, -86320),
    30: (-48831, -102021, -60355),
    40: (-40675, -55615, -46776),
    50: (-34777, -53917, -40360),
    60: (-32267, -43943, -37113),
    70: (-30973, -44163, -35399),
}
_THEIR_ROUNDS = 500_000
_THEIR_RULES = blackjack.Rules(decks=1, split_hands=1, blackjack_pays=0)


def _evolve(seed: int, **changes: Any) -> blackjack.Evolution:
    settings = blackjack.EvolutionSettings.preset("original", **changes)
    return blackjack.evolve(_THEIR_RULES, settings, seed=seed)


def _gap_to_thorp(**changes: Any) -> str:
    runs = [_evolve(seed, **changes) for seed in SEEDS]
    gaps = [100 * (run.thorp_ev - run.ev) for run in runs]
    return f"{statistics.fmean(gaps):.3f} ± {statistics.stdev(gaps) / len(gaps) ** 0.5:.3f}"


def run(bench: Bench) -> None:
    """Print the tables of docs/evolution.md."""
    # They count breeding steps, so their generation n is our n + 1.
    ours = _evolve(SEEDS[0], generations=71)
    heading("Breeding steps", "Their best", "worst", "mean", "Our best", "worst", "mean")
    for steps, theirs in PUBLISHED.items():
        credits = (ev * _THEIR_ROUNDS for ev in ours.generations[steps])
        row(steps, *(f"{value:,.0f}" for value in (*theirs, *credits)))

    rounds = (5000, 50_000, 500_000)
    heading("Population", *(f"{count:,} rounds" for count in rounds), "Exact fitness")
    for population in (100, 250, 500, 1000):
        cells = [_gap_to_thorp(population=population, rounds=count) for count in rounds]
        row(f"{population:,}", *cells, _gap_to_thorp(population=population, fitness="exact"))

    heading("250 charts on", *(f"{count:,} rounds" for count in rounds[:2]))
    for name, shared in (("shared deals", True), ("own deals", False)):
        row(
            name,
            *(_gap_to_thorp(population=250, rounds=n, shared_deals=shared) for n in rounds[:2]),
        )
