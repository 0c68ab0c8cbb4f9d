"""Options written as text, such as "samples=exact,bold=true", for a constructor's arguments."""

import contextlib
import inspect
import re
from collections.abc import Callable
from typing import Any

from upcard.core.errors import InputError, quoted, suggestion

_TRUTHS = dict.fromkeys(("true", "yes", "on", "1"), True) | dict.fromkeys(
    ("false", "no", "off", "0"), False
)
_KINDS = {"bool": "true or false", "int": "a whole number", "float": "a number", "str": "text"}


def options_of(constructor: Callable[..., Any]) -> dict[str, inspect.Parameter]:
    """Return the arguments that can be given by name."""
    return {
        name: parameter
        for name, parameter in inspect.signature(constructor).parameters.items()
        if parameter.kind in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY)
    }


def read_options(text: str, constructor: Callable[..., Any], owner: str) -> dict[str, Any]:
    """Return arguments, each of the type that its annotation or default has."""
    known = options_of(constructor)
    takes_any = any(
        p.kind == p.VAR_KEYWORD for p in inspect.signature(constructor).parameters.values()
    )
    options: dict[str, Any] = {}
    # A comma ends a value only if another option follows it.
    for item in filter(None, re.split(r",\s*(?=[\w-]+\s*=)", text.strip().rstrip(","))):
        key, equals, value = (part.strip() for part in item.partition("="))
        key = key.replace("-", "_")
        if key not in known and not takes_any:
            raise InputError(f"{owner} has no option {quoted(key)}. {suggestion(key, known)}")
        if key in options:
            raise InputError(f"{owner} is given its option {key} twice.")
        kind = _kind(known.get(key))
        try:
            if not equals and kind != "bool":
                raise ValueError
            options[key] = _convert(value if equals else "true", kind)
        except (KeyError, ValueError):
            wanted = _KINDS.get(kind, "a value")
            raise InputError(
                f"{owner}'s option {key} takes {wanted}, not {quoted(value)}."
            ) from None
    return options


def _kind(parameter: inspect.Parameter | None) -> str:
    if parameter is None:
        return ""
    if parameter.annotation is not parameter.empty:
        return str(getattr(parameter.annotation, "__name__", parameter.annotation))
    # Without an annotation, a default of 1 does not rule out 0.5.
    return "" if type(parameter.default) is int else type(parameter.default).__name__


def _convert(value: str, kind: str) -> Any:
    if kind == "bool":
        return _TRUTHS[value.lower()]
    if kind in _KINDS:
        return {"int": int, "float": float, "str": str}[kind](value)
    for number in (int, float):
        with contextlib.suppress(ValueError):
            return number(value)
    return {"true": True, "false": False, "none": None}.get(value.lower(), value)
