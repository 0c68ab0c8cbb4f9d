"""`upcard odds`: the chance of each kind of hand by the river."""

from typing import Annotated

from typer import Argument

from upcard.cli import output
from upcard.cli.options import Json, flag


def odds(
    hand: Annotated[str, Argument(metavar="HAND", help="Two or three cards, such as AsAc.")],
    board: Annotated[str, flag("CARDS", "Up to five board cards.")] = "",
    dead: Annotated[str, flag("CARDS", "Cards that cannot come.")] = "",
    as_json: Json = False,
) -> None:
    """Give the chance that a poker hand makes each category by the river."""
    from upcard import poker
    from upcard.display.preflop import odds_summary

    output.report(poker.odds(hand, board, dead), odds_summary, as_json=as_json)
