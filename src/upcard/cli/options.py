"""The flags that many commands share."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

_Command = Callable[..., None]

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
RunFolder = Annotated[
    Path | None,
    typer.Option(
        "--out", metavar="DIR", help="A new or empty folder for the run.", show_default="in runs/"
    ),
]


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


GameName = Annotated[
    str,
    typer.Argument(metavar="GAME", help="toepen, holdem, freezeout, auction, or a Python file."),
]
KeepLog = Annotated[bool, typer.Option(help="Keep every game in the run's log.")]
