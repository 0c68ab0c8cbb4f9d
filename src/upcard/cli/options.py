"""The arguments and flags that many commands share, and helpers for declaring flags.

Typer reads a command's flags from its signature, so a shared flag is an annotated type.
"""

import functools
import inspect
import os
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from upcard.core.errors import SettingError

_Command = Callable[..., None]


def parse_path(text: str) -> Path:
    """Read a path. Typer's own reader would drop the "./" that keeps "./~" from meaning home."""
    from upcard.runtime.files import user_path

    return user_path(text)


def path_flag(metavar: str, text: str, *names: str, **more: Any) -> Any:
    """Return the annotation of a flag that takes a path. `more` goes to `typer.Option`."""
    return typer.Option(*names, metavar=metavar, help=text, parser=parse_path, **more)


def path_argument(metavar: str, text: str) -> Any:
    """Return the annotation of an argument that is a path, or a list of paths."""
    return typer.Argument(metavar=metavar, help=text, parser=parse_path)


GameArgument = Annotated[
    str, typer.Argument(metavar="GAME", help="A name from `upcard bots`, or a file.")
]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object, for scripts.")]
Seed = Annotated[
    int | None,
    typer.Option(metavar="N", help="Decides every random draw.", show_default="a fresh one"),
]
WorkersOption = Annotated[
    int | None,
    typer.Option(
        metavar="N", help="Changes the speed, never the result.", show_default="all cores"
    ),
]
BlueprintWorkers = Annotated[
    int | None,
    typer.Option(
        metavar="N",
        help="Changes the speed. A seed repeats a blueprint only with 1.",
        show_default="all cores",
    ),
]
UnusedSeed = Annotated[
    int | None, typer.Option(metavar="N", help="Changes nothing, since nothing here is random.")
]
"""Every command that makes a run takes `--seed`, so that a script can pass it to them all."""
ClusterOption = Annotated[
    str | None,
    typer.Option(metavar="ADDRESS", help="Do the work on this Dask scheduler's workers instead."),
]
RunFolder = Annotated[
    Path | None,
    path_flag("DIR", "A new or empty folder for the run.", "--out", show_default="in runs/"),
]
Python = Annotated[
    str | None,
    typer.Option(
        metavar="PATH", help="The Python for Pokerbots folders and engines.", show_default="python3"
    ),
]
Memory = Annotated[
    bool, typer.Option(help="Allow for bots that remember earlier games, which takes more games.")
]
BuildSeconds = Annotated[
    float, typer.Option(metavar="S", help="The time limit for building a Pokerbots folder.")
]
ContestGameOption = Annotated[
    str | None,
    typer.Option(
        "--game", metavar="GAME", help="A variant's name, year or file.", show_default="2024"
    ),
]
VariantOption = Annotated[
    str | None,
    typer.Option("--game", metavar="GAME", help="A poker variant, by its name or its file."),
]
RunGameOption = Annotated[
    str | None,
    typer.Option(
        "--game", metavar="GAME", help="The run's game, if it is a Python file. This runs its code."
    ),
]
BoardOption = Annotated[
    list[str] | None, typer.Option(metavar="CARDS", help="The board so far, as 2h7hTc.")
]
DeadOption = Annotated[
    list[str] | None, typer.Option(metavar="CARDS", help="Cards that are out of play.")
]
Engine = Annotated[
    Path | None,
    path_flag("DIR", "An official Pokerbots engine of any year, in place of GAME."),
]


def flag(metavar: str, text: str, *names: str, default: str = "") -> Any:
    """Return the annotation of a flag that takes a value.

    Args:
        metavar: What stands for the value in the help, such as "FILE".
        text: The help.
        names: The flag's spellings. By default it is named after its parameter.
        default: What the help gives as the default. It does not set one.
    """
    if default:
        text += f"  [default: {default}]"
    return typer.Option(*names, metavar=metavar, help=text)


def given_flags(flags: dict[str, Any]) -> dict[str, Any]:
    """Return the flags that the user gave, of some whose default is None."""
    return {name: value for name, value in flags.items() if value is not None}


def flag_group(
    name: str, build: Callable[..., Any], **defaults: Any
) -> Callable[[_Command], _Command]:
    """Return a decorator that gives a command a whole group of flags as one parameter.

    Args:
        name: The command's parameter that the flags replace.
        build: A function whose parameters are the flags. The command receives its result.
        defaults: Defaults for this command, in place of those of `build`.
    """
    flags = [
        each.replace(kind=each.KEYWORD_ONLY, default=defaults.get(each.name, each.default))
        for each in inspect.signature(build).parameters.values()
    ]

    def decorate(command: _Command) -> _Command:
        @functools.wraps(command)
        def wrapper(**arguments: Any) -> None:
            group = {each.name: arguments.pop(each.name) for each in flags}
            arguments[name] = build(**group)
            command(**arguments)

        parameters: list[inspect.Parameter] = []
        for parameter in inspect.signature(command).parameters.values():
            if parameter.name == name:
                parameters += flags
            else:
                parameters.append(parameter.replace(kind=parameter.KEYWORD_ONLY))
        wrapper.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        wrapper.__annotations__ = {each.name: each.annotation for each in parameters}
        return wrapper

    return decorate


def match_flags(
    luck: Annotated[bool, typer.Option(help="Correct for the luck of the cards.")] = True,
    aivat: Annotated[
        bool | None,
        typer.Option(
            help="Also correct for a bot's own cards and choices, if it states its probabilities.",
            show_default="where it saves time",
        ),
    ] = None,
    clock: Annotated[
        float | None,
        typer.Option(
            metavar="S", help="Each bot's seconds for 1,000 hands.", show_default="30 for folders"
        ),
    ] = None,
    python: Python = None,
    build_seconds: BuildSeconds = 600,
    log: Annotated[bool, typer.Option(help="Keep every game in the run's log.")] = True,
    memory: Memory = True,
    decision_seconds: Annotated[
        float,
        typer.Option(
            metavar="S", help="The limit for one decision of a Python bot, or 0 for none."
        ),
    ] = 10,
    allow_changed_data: Annotated[
        bool, typer.Option("--allow-changed-data", help="Play on if a bot's data files change.")
    ] = False,
    seed: Seed = None,
    workers: WorkersOption = None,
    cluster: ClusterOption = None,
) -> dict[str, Any]:
    """Return the keyword arguments that `upcard.match` and `upcard.tournament` share."""
    return {
        "luck": luck,
        "aivat": aivat,
        "clock": clock,
        "python": python,
        "build_seconds": build_seconds,
        "log": log,
        "memory": memory,
        "decision_seconds": decision_seconds,
        "allow_changed_data": allow_changed_data,
        "seed": seed,
        "workers": workers,
        "cluster": cluster,
    }


def game_and_bots(words: list[str], engine: Path | None) -> tuple[str | Path, list[str]]:
    """Split a command's words into the game and the bots. With `--engine`, all words are bots."""
    if engine is None:
        game, *bots = words
        return game, bots
    if not os.path.isdir(engine):
        raise SettingError("engine", f"must be an engine's folder. There is none at {engine}.")
    return engine, words
