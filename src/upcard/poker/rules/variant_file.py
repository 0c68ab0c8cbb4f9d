"""Reading a variant from a TOML file: a user's, or one of those in the folder `variants`."""

import functools
import tomllib
from pathlib import Path
from typing import Any

from upcard.core.errors import InputError
from upcard.poker.rules.tables import read_bounty, read_deck, read_phases, require_keys
from upcard.runtime.files import read_text
from upcard.runtime.toml_outline import statement_starts

SHIPPED_FOLDER = Path(__file__).with_name("variants")
_KEYS = ("stack", "blinds", "ante", "fold_when_free", "deck", "bounty", "phases")
_MAX_FILE_BYTES = 100_000


def read_arguments(path: Path) -> dict[str, Any]:
    """Return the arguments of `Variant` that a file gives. The errors do not name the file."""
    text = read_text(path, most_bytes=_MAX_FILE_BYTES).replace("\N{NO-BREAK SPACE}", " ")
    statement_starts(text, path)  # It refuses what would take tomllib too long.
    try:
        table = _in_lower_case(tomllib.loads(text))
    except ValueError as error:
        raise InputError(
            f"it is not TOML: {error}. Text needs straight quotes, and a phase stays on one line."
        ) from None
    require_keys(table, _KEYS, "a variant")
    return arguments_in(table)


def arguments_in(table: Any) -> dict[str, Any]:
    """Return the arguments of `Variant` that the table of a file, or of a run, gives."""
    require_keys(table, (*_KEYS, "as_in_engine"), "a variant")
    arguments: dict[str, Any] = dict(table)
    arguments["phases"] = read_phases(table.get("phases"))
    if "deck" in table:
        arguments["deck"] = read_deck(table["deck"])
    if "bounty" in table:
        arguments["payoff"] = read_bounty(arguments.pop("bounty"))
    return arguments


@functools.cache
def shipped_arguments(name: str) -> dict[str, Any]:
    """Return the arguments of `Variant` for one that comes with upcard. Do not change them."""
    return arguments_in(tomllib.loads((SHIPPED_FOLDER / f"{name}.toml").read_text("utf-8")))


def _in_lower_case(value: Any) -> Any:
    """Return a value with all keys and words in lower case, and with _ for a dash in a key."""
    if isinstance(value, dict):
        return {key.lower().replace("-", "_"): _in_lower_case(each) for key, each in value.items()}
    if isinstance(value, list):
        return list(map(_in_lower_case, value))
    return value.lower() if isinstance(value, str) else value
