"""`upcard odds`: the chance of each kind of hand by the river."""

from typing import Annotated

from typer import Argument

from upcard.cli import output
from upcard.cli.options import BoardOption, DeadOption, Json


def odds(
    hand: Annotated[str, Argument(metavar="HAND", help="Two or three cards, such as AsAc.")],
    board: BoardOption = None,
    dead: DeadOption = None,
    as_json: Json = False,
) -> None:
    """Give the chance that a poker hand makes each category by the river."""
    from upcard import poker
    from upcard.display.preflop import odds_summary

    result = poker.odds(hand, " ".join(board or ()), " ".join(dead or ()))
    output.report(result, odds_summary, as_json=as_json)
