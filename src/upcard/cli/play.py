"""`upcard play`."""

from typing import Annotated

import typer

from upcard.cli import output
from upcard.cli.options import Game, Json, Python, Seed, flag


def play(
    game: Game,
    bot: Annotated[str, typer.Argument(metavar="BOT", help="A name, a file or a folder.")],
    n: Annotated[int | None, flag("N", "Stop after this many games.", "-n", "--n")] = None,
    hints: Annotated[
        str | None, flag("BOT", "Whose advice a ? gets.", default="a strong one, or BOT")
    ] = None,
    python: Python = None,
    seed: Seed = None,
    as_json: Json = False,
) -> None:
    """Take a seat against a bot."""
    from upcard.cli.seat import Sitting
    from upcard.core.errors import InputError, whole_number

    if game == "blackjack":
        raise InputError("blackjack has no bot to play against. Try `upcard blackjack drill`.")
    games = whole_number("n", 10**9 if n is None else n, 1, 10**9)
    with output.dialogue(as_json=as_json):
        result = Sitting(game, bot, hints, python, seed).play(games)
    if as_json:
        output.show_json(result)
