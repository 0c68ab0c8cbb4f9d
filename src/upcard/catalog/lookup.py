"""What a user calls a game or a bot: NAME or FILE.py[:Class], then :OPTIONS, or an object."""

import dataclasses
import os
import re
from collections.abc import Callable, Mapping
from typing import Any

from upcard.catalog.files import checksum_of
from upcard.catalog.makers import Maker
from upcard.catalog.names import bot_names, game_names
from upcard.catalog.options import read_options
from upcard.core.errors import InputError, quoted, suggestion
from upcard.core.files import PathLike, user_path
from upcard.core.game import Bot, Game

GameLike = PathLike | Game | type[Game]
BotLike = PathLike | Bot | Callable[..., Any]

_FILE = re.compile(r"(.+?\.py)(?::([A-Za-z_]\w*)(?=:|$))?(?::(.*))?", re.DOTALL)
_NAME_WITH_OPTIONS = re.compile(r"[\w-]{2,}:[\w-]+=")


def load_game(game: GameLike) -> Game:
    """Return the game that `upcard match` would play for a name such as "holdem:stack=200"."""
    made = game_maker(game)()
    bound = getattr(made, "max_payoff", None)
    if not isinstance(made, Game):
        raise InputError(f"the game {type(made).__name__} must extend upcard.Game.")
    if not (isinstance(bound, int | float) and 0 < bound < float("inf")):
        raise InputError(
            f"{type(made).__name__} must set max_payoff, the most that a seat can win."
        )
    return made


def load_bot(game: GameLike, bot: BotLike) -> Bot:
    """Return a fresh bot for a game, such as "nimoa:bold=true", ready to `act`."""
    rules = load_game(game)
    made: Bot = bot_maker(rules, bot)()
    made.start(rules)
    return made


def game_maker(game: GameLike) -> Maker:
    """Return the recipe for a game."""
    return _maker(game, "game", "deal", game_names())


def bot_maker(game: Game, bot: BotLike) -> Maker:
    """Return the recipe for a bot of `game`."""
    return _maker(bot, f"{type(game).__name__} bot", "act", bot_names(game))


def _maker(given: Any, what: str, method: str, names: Mapping[str, str]) -> Maker:
    if not isinstance(given, str | os.PathLike):
        is_function = method == "act" and callable(given) and not isinstance(given, type)
        if not (hasattr(given, method) or is_function):
            raise InputError(f"{quoted(repr(given))} is not a {what}: it has no method {method}.")
        return Maker(getattr(given, "__name__", type(given).__name__), method, given=given)

    spec = os.fspath(given)
    if (in_file := _FILE.fullmatch(spec)) and not _NAME_WITH_OPTIONS.match(spec):
        name, target, options = in_file.groups("")
        path = user_path(name)
        maker = Maker(spec, method, target, str(path.absolute()), checksum_of(path))
    else:
        name, _, options = spec.partition(":")
        if name not in names:
            raise InputError(
                f"there is no {what} {quoted(name)}. {suggestion(name, names)} "
                "One of your own is a file that ends in .py."
            )
        maker = Maker(spec, method, names[name])
    return dataclasses.replace(maker, options=read_options(options, maker.source(), name))
