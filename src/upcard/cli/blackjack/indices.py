"""`upcard blackjack indices`: the count at which each play changes."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from upcard.cli import output
from upcard.cli.blackjack.count_flags import SystemWords, shoe_flags, system_text
from upcard.cli.blackjack.rule_flags import rule_flags
from upcard.cli.options import Json, WorkersOption, flag, flag_group, path_flag

if TYPE_CHECKING:
    from upcard.blackjack import Rules, ShoeSettings


@flag_group("rules", rule_flags)
@flag_group("shoe", shoe_flags)
def indices(
    system: SystemWords,
    shoe: "ShoeSettings",
    rules: "Rules",
    ramp: Annotated[str, flag("RAMP", "The bets by which the gains are weighted.")] = "0:1",
    top: Annotated[int | None, flag("N", "Keep the N plays that gain most.", default="all")] = None,
    out: Annotated[Path | None, path_flag("FILE", "Save them as CSV, for --indices.")] = None,
    workers: WorkersOption = None,
    as_json: Json = False,
) -> None:
    """Compute a system's index plays, in the order of their gains."""
    from upcard import blackjack
    from upcard.display.counting import indices_summary

    table = blackjack.indices(
        system_text(system), rules, shoe, ramp=ramp, top=top, out=out, workers=workers
    )
    if out is not None:
        output.note(f"Wrote {out}")
    output.report(table, indices_summary, as_json=as_json)
