"""`upcard strength`: the strength and potential of a poker hand on a board."""

from typing import Annotated

from typer import Argument, Option

from upcard.cli import output
from upcard.cli.options import BoardOption, Json, Seed, VariantOption


def strength(
    hand: Annotated[str, Argument(metavar="HAND", help="Your hole cards, as AdQc.")],
    board: BoardOption = None,
    against: Annotated[str, Option(metavar="RANGE", help="The opponent's range.")] = "random",
    their_cards: Annotated[
        int | None, Option(metavar="2|3", help="A 3 adds any third card to that range.")
    ] = None,
    opponents: Annotated[int, Option(metavar="N", help="Raises HS to this power.")] = 1,
    lookahead: Annotated[int, Option(metavar="1|2", help="Cards that potential looks at.")] = 2,
    trials: Annotated[
        int | None, Option(metavar="N", help="Sample this many cases.", show_default="exact")
    ] = None,
    game: VariantOption = None,
    seat: Annotated[int | None, Option(metavar="0|1", help="Your seat in that game.")] = None,
    seed: Seed = None,
    as_json: Json = False,
) -> None:
    """Give a poker hand's strength and potential on a board."""
    from upcard import poker

    board_text = " ".join(board or ())
    result = poker.strength(
        hand,
        board_text,
        against=against,
        their_cards=their_cards,
        opponents=opponents,
        lookahead=lookahead,
        trials=trials,
        seed=seed,
        game=game,
        seat=seat,
    )
    if as_json:
        output.show_json(result.to_json())
    else:
        from upcard.display.poker import strength_summary

        output.show(*strength_summary(result, hand, board_text))
