"""`upcard demo`."""

from typing import Annotated

import typer

from upcard.cli import output
from upcard.cli.options import Json, RunFolder, Workers

_CHECK_ROUNDS = 50_000_000


def demo(
    seed: Annotated[int, typer.Option(metavar="N", help="Decides every random draw.")] = 1,
    workers: Workers = None,
    out: RunFolder = None,
    as_json: Json = False,
) -> None:
    """Evolve a blackjack strategy, and say exactly how good it is."""
    from upcard import blackjack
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
    if as_json:
        output.show_json({"evolve": evolution.to_json(), "score": check.to_json()})
    else:
        output.show("", "As a check, the simulator deals that chart real cards:")
        views.show_simulation(check)
