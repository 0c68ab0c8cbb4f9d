"""Card counting: the simulator's speed, the time for all indices, and long runs to check them."""

import functools

from benchmarks.harness import Bench, heading, row
from upcard import blackjack

ROUNDS = 30_000_000
PEER_ROUNDS = 1_000_000
STUDY_ROUNDS = 2_000_000_000
SEED = 7001
RAMP = blackjack.BetSettings(ramp="0:1,1:2,2:4,3:6,4:8")


def run(bench: Bench) -> None:
    """Race the simulator with index plays, and time the exact analyses."""
    bench.start_races()
    play = functools.partial(
        blackjack.count, "hi-lo", betting=RAMP, indices="illustrious-18", rounds=ROUNDS, seed=1
    )
    peer = bench.peer("mhluska", "count", PEER_ROUNDS)
    if (seconds := peer.seconds) is not None:  # It is too slow to play as many rounds.
        peer = peer._replace(seconds=lambda: seconds() * ROUNDS / PEER_ROUNDS)
    bench.race("Rounds of Hi-Lo with the Illustrious 18", ROUNDS, lambda: play(workers=1), peer)
    bench.race("The same on two workers", ROUNDS, lambda: play(workers=2))
    bench.race("All indices, 6 decks", 1, lambda: blackjack.indices("hi-lo", workers=1))
    bench.race("Effects of removal, 6 decks", 1, lambda: blackjack.removal(workers=1))


def study(bench: Bench) -> None:
    """Simulate the games for which other simulators have published figures, and evolve tags."""
    heading("Decks", "Penetration", "Ramp", "Indices", "Units in 100 rounds", "Deviation", "SCORE")
    flat = blackjack.BetSettings()
    games = [(1, 0.5, flat, ""), (2, 0.75, flat, ""), (6, 0.75, flat, "")]
    games += [(6, 0.75, RAMP, sets) for sets in ("", "illustrious-18", "all")]
    for decks, penetration, betting, sets in games:
        rules, shoe = blackjack.Rules(decks=decks), blackjack.ShoeSettings(penetration=penetration)
        found = blackjack.count(
            "hi-lo", rules, shoe, betting, indices=sets or (), rounds=STUDY_ROUNDS, seed=SEED
        ).outlook
        win = f"{100 * found.ev:+.3f} ± {100 * found.stderr:.3f}"
        score = f"{found.score:.1f} ± {found.score_stderr:.1f}"
        row(decks, penetration, found.ramp, sets or "none", win, f"{found.sd:.3f}", score)

    heading("System", "Tags", "SCORE", "By the model")
    settings = blackjack.TagSettings(level=2, rounds=STUDY_ROUNDS // 2)
    evolved = blackjack.evolve_count(settings=settings, seed=SEED)
    for trial in (evolved.winner, *evolved.named):
        score = f"{trial.score:.1f} ± {trial.score_stderr:.1f}"
        row(trial.system, trial.tags, score, f"{trial.model_score:.1f}")
