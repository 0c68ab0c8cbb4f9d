"""`upcard equity`: the all-in equity of poker hands and ranges."""

import re
from typing import Annotated

from typer import Argument, Option

from upcard.cli import output
from upcard.cli.options import BoardOption, DeadOption, Json, Seed, VariantOption, WorkersOption
from upcard.core.cards import CARD_PATTERN
from upcard.core.errors import SettingError, quoted, warn_about_input


def equity(
    ranges: Annotated[
        list[str],
        Argument(metavar="RANGE", help='2 to 9 hands or ranges, as AhKh, "QQ+,AKs" or @FILE.'),
    ],
    board: BoardOption = None,
    dead: DeadOption = None,
    exact: Annotated[bool, Option("--exact", help="Enumerate, even if that is slow.")] = False,
    trials: Annotated[int | None, Option(metavar="N", help="Sample this many deals.")] = None,
    cards: Annotated[
        str | None,
        Option(metavar="3,2", help="Each player's hole cards. A 3 adds any third to a range."),
    ] = None,
    game: VariantOption = None,
    seat: Annotated[
        int | None, Option(metavar="0|1", help="The first player's seat in that game.")
    ] = None,
    seed: Seed = None,
    workers: WorkersOption = None,
    as_json: Json = False,
) -> None:
    """Give each poker hand's or range's share of the pot."""
    from upcard import poker
    from upcard.display.poker import equity_summary

    with output.progress_bar("Dealing") as progress:
        result = poker.equity(
            *ranges,
            board=" ".join(board or ()),
            dead=" ".join(dead or ()),
            exact=True if exact else None,
            trials=trials,
            cards=None if cards is None else _parse_hand_sizes(cards, game),
            seed=seed,
            workers=workers,
            progress=progress,
            game=game,
            seat=seat,
        )
    _warn_of_unintended_players(ranges, [player.cards for player in result.players], result.board)
    output.report(result, equity_summary, as_json=as_json)


def _warn_of_unintended_players(words: list[str], hand_sizes: list[int], board: str) -> None:
    """Every word is a player, even a piece of a range that lacked quotes, or a flop."""
    if len(words) == 2:
        return
    if piece := next((word for word in words[:-1] if word.endswith(",")), None):
        warn_about_input(
            f"{quoted(piece)} and the word after it are read as two of {len(words)} players. For "
            "one range, put it in quotes, or leave out its spaces."
        )
    looks_like_flop = re.fullmatch(f"(?:{CARD_PATTERN}){{3}}", words[-1])
    if looks_like_flop and not board and set(hand_sizes[:-1]) == {2}:
        warn_about_input(
            f"{quoted(words[-1])} is read as a player with three cards. For a flop, write "
            f"--board {words[-1]}."
        )


def _parse_hand_sizes(text: str, game: str | None) -> list[int]:
    sizes = text.replace(",", " ").split()
    pattern, allowed = ("[23]", "a 2 or a 3") if game is None else ("[0-9]{1,2}", "a number")
    if not all(re.fullmatch(pattern, size) for size in sizes):
        raise SettingError("cards", f"must be {allowed} for each player, not {quoted(text)}.")
    return list(map(int, sizes))
