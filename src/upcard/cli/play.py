"""`upcard play`."""

from typing import Annotated

import typer

from upcard.cli.options import Seed, flag


def play(
    game: Annotated[
        str, typer.Argument(metavar="GAME", help="toepen, holdem, freezeout or auction.")
    ],
    bot: Annotated[str, typer.Argument(metavar="BOT", help="A name, a file or a folder.")],
    n: Annotated[int | None, flag("N", "Stop after this many games.", "-n", "--n")] = None,
    hints: Annotated[str | None, flag("BOT", "Whose advice a ? gets.")] = None,
    seed: Seed = None,
) -> None:
    """Take a seat against a bot."""
    from upcard.cli.seat import Sitting
    from upcard.core.errors import InputError, whole_number

    if game == "blackjack":
        raise InputError("blackjack has no bot to play against. Try `upcard blackjack drill`.")
    Sitting(game, bot, hints, seed).play(whole_number("n", 10**9 if n is None else n, 1, 10**9))
