"""From what a user calls a game or a bot to its factory.

A *spec* is NAME, FOLDER, FILE.toml or FILE.py[:Class], followed by any :OPTIONS. In Python, a
class, an instance or a function can be given instead.
"""

import dataclasses
import os
import pkgutil
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal

from upcard.catalog.factories import Factory
from upcard.catalog.names import RUN_BOTS, VARIANT_FILE, all_bot_names, bot_names, game_names
from upcard.catalog.options import folder_in, read_options
from upcard.catalog.python_files import read_source, source_checksum
from upcard.core.bot import Bot, TrainedBy
from upcard.core.errors import InputError, as_integer, quoted, suggestion
from upcard.core.game import Game
from upcard.runtime.files import PathLike, user_path
from upcard.runtime.run_files import MANIFEST_FILE
from upcard.runtime.seals import checksum_of

GameLike = PathLike | Game | type[Game]
BotLike = PathLike | Bot | Callable[..., Any]

_FILE_SPEC = re.compile(
    r"(?P<file>.+?\.py)(?::(?P<target>[A-Za-z_]\w*)(?=:|$))?(?::(?P<options>.*))?", re.DOTALL
)
_VARIANT_SPEC = re.compile(r"(?P<file>.+?\.toml)(?::(?P<options>.*))?", re.DOTALL | re.IGNORECASE)
_AS_IN_ENGINE = re.compile(r"(^|,)as_in_engine=true$")
_NAME_WITH_OPTIONS = re.compile(r"[\w-]{2,}:[\w-]+=")


def load_game(game: GameLike) -> Game:
    """Return the game that `upcard.match` would play.

    Args:
        game: A name, a poker variant's TOML file or a Python file, followed by any options, as in
            "holdem:stack=200". A class that extends `Game`, or an instance of one, will do too.

    Returns:
        A fresh game, which can deal and parse positions.

    Raises:
        InputError: There is no such game or option, or the game lacks something that it needs.

    Example:
        >>> import upcard
        >>> upcard.load_game("holdem:stack=200").max_payoff
        200
    """
    return checked_game(game_factory(game))


def checked_game(factory: Factory) -> Game:
    """Make a game, and check that it has what every game needs."""
    made = factory()
    name = type(made).__name__
    if not isinstance(made, Game):
        raise InputError(f"the game {name} must extend upcard.Game.")
    max_payoff = getattr(made, "max_payoff", None)
    if not (isinstance(max_payoff, int | float) and 0 < max_payoff < float("inf")):
        raise InputError(f"{name} must set max_payoff, the most that a seat can win.")
    for setting in ("block_deals", "default_n", "series_deals"):
        count = as_integer(getattr(made, setting))
        if count is None or count < 1:
            raise InputError(f"{name}'s {setting} must be a whole number from 1 up.")
    made.self_check()
    return made


def load_bot(game: GameLike, bot: BotLike) -> Bot:
    """Return a fresh bot that has been started for a game, and is ready to `act`.

    Args:
        game: The game, in any form that `load_game` takes.
        bot: A name, a Python file, a training run or a Pokerbots folder, followed by any options,
            as in "nimoa:bold=true". A class, an instance or a function will do too.

    Returns:
        The bot. Call its `close` when you are done, if it is a Pokerbots folder.

    Raises:
        InputError: There is no such bot or option for this game, or its file cannot be loaded.
        RunError: A Pokerbots folder cannot be built or started.

    Example:
        >>> import random, upcard
        >>> view = upcard.load_game("holdem").parse("AhKh/QsQd/2h7hTc3s9d").view(0)
        >>> print(upcard.load_bot("holdem", "call").act(view, random.Random(1)))
        call
    """
    rules = load_game(game)
    made: Bot = built_bot_factory(rules, bot)()
    made.start(rules)
    return made


def names_a_file(spec: Any) -> bool:
    """Return whether something has the form of the spec of a Python file."""
    text = os.fspath(spec) if isinstance(spec, str | os.PathLike) else ""
    return bool(_FILE_SPEC.fullmatch(text)) and not _NAME_WITH_OPTIONS.match(text)


def game_factory(game: GameLike) -> Factory:
    """Return the factory of a game."""
    return _factory(game, None)


def bot_factory(game: Game, bot: BotLike) -> Factory:
    """Return the factory of a bot for `game`."""
    return _factory(bot, game)


def built_bot_factory(game: Game, bot: BotLike, python: str | None = None) -> Factory:
    """Like `bot_factory`, but first build the bot if it is a Pokerbots folder."""
    factory = bot_factory(game, bot)
    if not factory.is_program:
        return factory
    from upcard.catalog.pokerbots_folders import (
        build_if_needed,  # It loads poker, which other games do not need.
    )
    from upcard.poker.pokerbots.folders import find_python

    return build_if_needed(factory, find_python(python))


def _factory(given: Any, game: Game | None) -> Factory:
    """Return the factory of a bot for `game`, or of a game if that is None."""
    method: Literal["act", "deal"] = "act" if game else "deal"
    what = f"{type(game).__name__} bot" if game else "game"
    if not isinstance(given, str | os.PathLike):
        is_function = method == "act" and callable(given) and not isinstance(given, type)
        if not (hasattr(given, method) or is_function):
            raise InputError(f"{quoted(repr(given))} is not a {what}: it has no method {method}.")
        return Factory(getattr(given, "__name__", type(given).__name__), method, given=given)

    spec = os.fspath(given)
    known = bot_names(game) if game else game_names()
    name, _, options = spec.partition(":")
    if name in known:
        return _with_options(Factory(spec, method, known[name], spec=spec), name, options)

    if game and (folder := folder_in(spec)):
        return _folder_factory(spec, folder, game)

    if game and (target := all_bot_names(game).get(name)):
        factory = _with_options(Factory(spec, method, target, spec=spec), name, options)
        if "weights" not in factory.options:
            raise InputError(
                f"upcard has no {name} for this game. Train one with `upcard train GAME --minutes "
                "60`, and give its run's folder as the bot."
            )
        return factory

    if not game and (parts := _VARIANT_SPEC.fullmatch(spec)) and not names_a_file(spec):
        path = user_path(parts["file"]).absolute()
        stored_spec = f"{path}{spec.removeprefix(parts['file'])}"
        factory = Factory(spec, method, VARIANT_FILE, spec=stored_spec, options={"path": path})
        return _with_options(factory, parts["file"], parts["options"] or "")

    parts = _FILE_SPEC.fullmatch(spec)
    if not (parts and names_a_file(spec)):
        raise InputError(
            f"there is no {what} {quoted(name)}. {suggestion(name, known)} "
            f"One of your own is a file that ends in .py{', or a folder' if game else ' or .toml'}."
        )
    path = user_path(parts["file"])
    options = parts["options"] or ""
    own_options = options if game else _AS_IN_ENGINE.sub("", options)
    factory = Factory(
        spec,
        method,
        target=parts["target"] or "",
        file=str(path.absolute()),
        checksum=source_checksum(read_source(path)),
        spec=str(path.absolute()) + spec.removeprefix(parts["file"]),
        as_in_engine=own_options != options,
    )
    return _with_options(factory, parts["file"], own_options)


def _with_options(factory: Factory, name: str, text: str) -> Factory:
    options = read_options(text, factory.source(), name)
    return dataclasses.replace(factory, options=options | factory.options)


def _folder_factory(spec: str, folder: str, game: Game) -> Factory:
    """Return the factory of a training run's bot, or of a Pokerbots folder."""
    # These are imported late since a bundled bot lacks the libraries that they need.
    from upcard.runtime.manifests import read_manifest

    path = user_path(folder).absolute()
    if not os.path.isfile(path / MANIFEST_FILE):
        from upcard.catalog.pokerbots_folders import program_factory

        return program_factory(spec, game)

    target, weights_file = _bot_trained_by(read_manifest(path).kind, path, game)
    if not os.path.isfile(path / weights_file):
        raise InputError(f"{path} has no {weights_file} yet. Continue it with `upcard resume`.")
    options = spec.removeprefix(folder)
    factory = Factory(
        spec,
        "act",
        target,
        checksum=checksum_of(path / weights_file),
        spec=f"{path}{options}",
        options={"weights": str(path / weights_file)},
    )
    return _with_options(factory, folder, options.removeprefix(":"))


def _bot_trained_by(run_kind: str, folder: Path, game: Game) -> tuple[str, str]:
    """Return the bot that plays the weights of a kind of run, and the name of their file."""
    named = all_bot_names(game).values()
    # A game that trains in a form of its own has its own bot for that, which a subclass does not.
    has_own_form = "training_games" in vars(type(game))
    for target in (*named, *RUN_BOTS) if has_own_form else (*RUN_BOTS, *named):
        trained_by: TrainedBy | None = getattr(pkgutil.resolve_name(target), "trained_by", None)
        if trained_by and run_kind in (trained_by.run_kind, trained_by.earlier_kind):
            return target, trained_by.weights_file
    raise InputError(f"{folder} is a run of the kind {run_kind}, not a {type(game).__name__} bot.")
