"""`upcard pushfold`: the exact charts for heads-up push or fold."""

from typing import Annotated

from upcard.cli import output
from upcard.cli.options import Json, flag


def pushfold(
    stack: Annotated[float, flag("BB", "The shorter stack, with its blind and ante.")],
    ante: Annotated[float, flag("BB", "What each player pays before the blinds.")] = 0,
    as_json: Json = False,
) -> None:
    """Solve heads-up push or fold exactly, and draw both charts."""
    from upcard import poker
    from upcard.display.preflop import push_fold_summary

    output.report(poker.pushfold(stack, ante), push_fold_summary, as_json=as_json)
