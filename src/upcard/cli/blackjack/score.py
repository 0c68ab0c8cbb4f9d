"""`upcard blackjack score`: the EV and the mistakes of a chart."""

from typing import TYPE_CHECKING, Annotated

import typer

from upcard.cli import output
from upcard.cli.blackjack.rule_flags import rule_flags
from upcard.cli.options import Json, Seed, WorkersOption, flag_group

if TYPE_CHECKING:
    from upcard.blackjack import Rules


@flag_group("rules", rule_flags)
def score(
    chart: Annotated[
        list[str],
        typer.Argument(metavar="CHART", help="A chart's file, files or folder, or the name thorp."),
    ],
    rules: "Rules",
    insure: Annotated[
        bool, typer.Option("--insure", help="Take insurance against every ace.")
    ] = False,
    rounds: Annotated[
        int | None, typer.Option(metavar="N", help="Also simulate this many rounds.")
    ] = None,
    seed: Seed = None,
    workers: WorkersOption = None,
    as_json: Json = False,
) -> None:
    """Give a chart's exact EV, and what its mistakes cost."""
    from upcard import blackjack
    from upcard.display.blackjack import score_summary

    with output.progress_bar("Scoring") as progress:
        result = blackjack.score(
            chart,
            rules,
            insure=insure,
            rounds=rounds,
            seed=seed,
            workers=workers,
            progress=progress,
        )
    output.note_warnings(result.warnings)
    output.report(result, score_summary, as_json=as_json)
