"""`upcard demo`."""

from typing import Annotated

import typer

from upcard.cli import output
from upcard.cli.equity import show_equity
from upcard.cli.options import Json, RunFolder, Workers

_CHECK_ROUNDS = 50_000_000
_MATCH = ("holdem", "nimoa", "random")
_RANGES = ("77+,ATs+,KQs,AQo+", "JJ-22,AJs-A2s,KQs-54s:0.5")


def demo(
    seed: Annotated[int, typer.Option(metavar="N", help="Decides every random draw.")] = 1,
    workers: Workers = None,
    out: RunFolder = None,
    as_json: Json = False,
) -> None:
    """Evolve and score a blackjack strategy, weigh two ranges, and play a match."""
    from upcard import blackjack, jobs, poker
    from upcard.cli.arena_views import show_match
    from upcard.cli.blackjack import views
    from upcard.core.runs import run_folder

    output.note("Breeding blackjack charts, starting from random ones.")
    with output.progress_bar("Evolving") as progress, run_folder(out, "demo") as folder:
        evolution = blackjack.evolve(seed=seed, workers=workers, out=folder, progress=progress)
    if not as_json:
        views.show_evolution(evolution)

    with output.progress_bar("Simulating") as progress:
        check = blackjack.score(
            evolution.chart,
            evolution.score.rules,
            rounds=_CHECK_ROUNDS,
            seed=seed,
            workers=workers,
            progress=progress,
        )
    if not as_json:
        output.show("", "As a check, the simulator deals that chart real cards:")
        views.show_simulation(check)

    equity = poker.equity(*_RANGES, exact=True, workers=workers)
    if not as_json:
        output.show("", "In poker, a raiser's range against a caller's, over every board:")
        show_equity(equity)

    with output.progress_bar("Playing") as progress:
        match = jobs.match(
            *_MATCH, until_decided=True, seed=seed, workers=workers, progress=progress
        )
    if as_json:
        parts = {
            "evolve": evolution.to_json(),
            "score": check.to_json(),
            "equity": equity.to_json(),
        }
        output.show_json(parts | {"match": match.to_json()})
    else:
        output.show("", "And two bots at hold'em, for as long as it takes to tell them apart:")
        show_match(match)
