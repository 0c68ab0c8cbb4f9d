"""The flags that many commands share."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from upcard.core.errors import SettingError

_Command = Callable[..., None]

Game = Annotated[
    str, typer.Argument(metavar="GAME", help="toepen, holdem, freezeout, auction or a file.")
]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object, for scripts.")]
Seed = Annotated[
    int | None,
    typer.Option(metavar="N", help="Decides every random draw.", show_default="a fresh one"),
]
Workers = Annotated[
    int | None,
    typer.Option(
        metavar="N", help="Changes the speed, never the result.", show_default="all cores"
    ),
]
Cluster = Annotated[
    str | None,
    typer.Option(metavar="ADDRESS", help="Do the work on this Dask scheduler's workers instead."),
]
RunFolder = Annotated[
    Path | None,
    typer.Option(
        "--out", metavar="DIR", help="A new or empty folder for the run.", show_default="in runs/"
    ),
]


def flag(metavar: str, text: str, *names: str, default: str = "") -> Any:
    """Return the annotation of a flag that takes a value. `default` is only for its help."""
    text += f"  [default: {default}]" * bool(default)
    return typer.Option(*names, metavar=metavar, help=text)


def flag_group(
    name: str, build: Callable[..., Any], **defaults: Any
) -> Callable[[_Command], _Command]:
    """Give a command the flags of `build` in place of its parameter `name`, which gets the result.

    `defaults` replace those of `build`.
    """
    flags = [
        flag.replace(kind=flag.KEYWORD_ONLY, default=defaults.get(flag.name, flag.default))
        for flag in inspect.signature(build).parameters.values()
    ]

    def decorate(command: _Command) -> _Command:
        @functools.wraps(command)
        def call(**given: Any) -> None:
            built = build(**{flag.name: given.pop(flag.name) for flag in flags})
            command(**given, **{name: built})

        parameters: list[inspect.Parameter] = []
        for own in inspect.signature(command).parameters.values():
            parameters += flags if own.name == name else [own.replace(kind=own.KEYWORD_ONLY)]
        call.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        call.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return call

    return decorate


Python = Annotated[
    str | None,
    typer.Option(metavar="PATH", help="For Pokerbots folders and engines.", show_default="python3"),
]
BuildSeconds = Annotated[float, typer.Option(metavar="S", help="For a Pokerbots folder's build.")]
Engine = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="An official Pokerbots engine of any year, in place of GAME."),
]


def match_flags(
    luck: Annotated[bool, typer.Option(help="Correct for the luck of the cards.")] = True,
    clock: Annotated[
        float | None,
        typer.Option(
            metavar="S", help="Each bot's seconds a contest.", show_default="30 for folders"
        ),
    ] = None,
    python: Python = None,
    build_seconds: BuildSeconds = 600,
    log: Annotated[bool, typer.Option(help="Keep every game in the run's log.")] = True,
    seed: Seed = None,
    workers: Workers = None,
    cluster: Cluster = None,
) -> dict[str, Any]:
    """Return the arguments that a match and a tournament share."""
    return locals()


def game_and_bots(words: list[str], engine: Path | None) -> tuple[str | Path, list[str]]:
    """Return the first word and the rest, or an engine and them all."""
    if engine is None:
        return words[0], words[1:]
    if not engine.expanduser().is_dir():
        raise SettingError("engine", f"must be an engine's folder. There is none at {engine}.")
    return engine, words
