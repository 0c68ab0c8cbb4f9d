"""`upcard blackjack bets`: another ramp or bankroll, from the shoes of a `count` run."""

from pathlib import Path
from typing import Annotated, Any

from upcard.cli import output
from upcard.cli.blackjack.count_flags import betting_flags, changed_betting
from upcard.cli.options import Json, flag_group, path_argument


@flag_group("betting", betting_flags)
def bets(
    run: Annotated[Path, path_argument("RUN", "The folder of a run of `count`.")],
    betting: dict[str, Any],
    as_json: Json = False,
) -> None:
    """Try another ramp or bankroll on a run of `count`, or find the best ramp, at once."""
    from upcard import blackjack
    from upcard.display.counting import count_summary

    stored = blackjack.bets(run)
    result = stored.with_betting(changed_betting(stored.betting, betting))
    output.note_warnings(result.warnings)
    output.report(result, count_summary, as_json=as_json)
