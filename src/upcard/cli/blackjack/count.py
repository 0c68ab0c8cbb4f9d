"""`upcard blackjack count`: what a card counter wins and risks."""

from typing import TYPE_CHECKING, Annotated, Any

from upcard.cli import output
from upcard.cli.blackjack.count_flags import (
    IndexSets,
    SystemWords,
    betting_flags,
    shoe_flags,
    system_text,
)
from upcard.cli.blackjack.rule_flags import rule_flags
from upcard.cli.options import ClusterOption, Json, RunFolder, Seed, WorkersOption, flag, flag_group

if TYPE_CHECKING:
    from upcard.blackjack import Rules, ShoeSettings


@flag_group("rules", rule_flags)
@flag_group("shoe", shoe_flags)
@flag_group("betting", betting_flags)
def count(
    system: SystemWords,
    betting: dict[str, Any],
    shoe: "ShoeSettings",
    rules: "Rules",
    indices: IndexSets = None,
    chart: Annotated[
        list[str] | None, flag("FILE", "The chart to play by.", default="basic strategy")
    ] = None,
    rounds: Annotated[int, flag("N", "The least number of rounds to simulate.")] = 200_000_000,
    seed: Seed = None,
    workers: WorkersOption = None,
    cluster: ClusterOption = None,
    out: RunFolder = None,
    as_json: Json = False,
) -> None:
    """Simulate a card counter: the win rate, SCORE, and the risk of ruin."""
    from upcard import blackjack
    from upcard.display.counting import count_summary

    with output.running("Dealing", out, "count") as (folder, progress):
        result = blackjack.count(
            system_text(system),
            rules,
            shoe,
            blackjack.BetSettings(**betting),
            indices=indices or (),
            chart=chart,
            rounds=rounds,
            seed=seed,
            workers=workers,
            cluster=cluster,
            out=folder,
            progress=progress,
        )
    output.note_warnings(result.warnings)
    output.report_run(result, count_summary, as_json=as_json)
