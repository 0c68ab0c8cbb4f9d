"""`upcard blackjack removal`: the effects of removal, and a system's correlations."""

from typing import TYPE_CHECKING

from upcard.cli import output
from upcard.cli.blackjack.count_flags import OptionalSystemWords, system_text
from upcard.cli.blackjack.rule_flags import rule_flags
from upcard.cli.options import Json, WorkersOption, flag_group

if TYPE_CHECKING:
    from upcard.blackjack import Rules


@flag_group("rules", rule_flags)
def removal(
    rules: "Rules",
    system: OptionalSystemWords = None,
    workers: WorkersOption = None,
    as_json: Json = False,
) -> None:
    """Give the exact effect of removing each card, and how well a system's tags follow it."""
    from upcard import blackjack
    from upcard.display.counting import removal_summary

    result = blackjack.removal(system_text(system) if system else None, rules, workers=workers)
    output.report(result, removal_summary, as_json=as_json)
