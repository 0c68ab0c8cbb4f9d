"""The TOML of a spot file: reading its keys, finding the line that sets one, and writing them."""

import bisect
import json
import re
import tomllib
from pathlib import Path
from typing import Any

from upcard.core.errors import InputError, quoted
from upcard.poker.ranges.range_file import CODE_FENCE
from upcard.poker.spots.numbers import NUMBER_WITH_COMMA, comma_problem
from upcard.poker.spots.spot import PLAYERS
from upcard.poker.spots.spot_errors import KeyPath, SpotError
from upcard.runtime.files import read_text
from upcard.runtime.toml_outline import line_at, outline_of, statement_starts

_MAX_FILE_BYTES = 2_000_000
_NO_BREAK_SPACE = "\xa0"
_MAX_STATEMENTS_SEARCHED = 2000

_ERROR_PLACE = re.compile(r"\(at line (?P<line>\d+), column \d+\)$")
_COMMA_IN_A_VALUE = re.compile(rf"=[ \t]*(?P<number>{NUMBER_WITH_COMMA})")


class SpotToml:
    """A spot file that has been parsed.

    Attributes:
        keys: Its tables and values. Keys other than actions are in lower case, with _ for a dash.
    """

    def __init__(self, path: Path) -> None:
        text = read_text(path, most_bytes=_MAX_FILE_BYTES).replace(_NO_BREAK_SPACE, " ")
        self._path = path
        self._text = CODE_FENCE.sub("", text)
        self._starts = statement_starts(self._text, path)
        try:
            self.keys = _parse(self._text)
        except SpotError as error:
            raise InputError(f"{path}: {error}") from None
        except ValueError as error:
            raise self._syntax_error(str(error)) from None

    def place_of(self, keys: KeyPath) -> str:
        """Return the file's name, with the line that sets the value at `keys` if there is one."""
        line = _line_number(self._text, self._starts, self.keys, keys)
        return f"{self._path}, line {line}" if line else str(self._path)

    def _syntax_error(self, complaint: str) -> InputError:
        """Add the likely cause to a complaint of `tomllib`, from the line that it is about."""
        lines = self._text.split("\n")
        place = _ERROR_PLACE.search(complaint)
        number = int(place["line"]) if place else len(lines)
        line = lines[number - 1]
        outline = outline_of(line)
        if comma := _COMMA_IN_A_VALUE.search(outline):
            key = outline[: comma.start()].strip().lower()
            if not key.endswith((*PLAYERS, "range", "bet", "donk", "raise")):
                problem = comma_problem(comma["number"], is_stack=key == "stack")
                return InputError(f"{self._path}, line {number}: {problem}")
        if complaint.startswith(("Cannot overwrite", "Cannot declare", "Duplicate")):
            hint = "A key or a [table] may be given only once."
        elif "\\" in line:
            hint = 'Write a path with forward slashes, as in "@ranges/button.txt".'
        elif complaint.startswith("Expected '='"):
            hint = "Write each line as key = value, and begin a comment with #."
        elif re.match(r"\s*(?:pot|stack|chip)\s*=", outline, re.IGNORECASE):
            hint = "Write a plain number without a unit, as in pot = 12.5."
        else:
            hint = 'Text needs straight quotes, and a list needs brackets, as in bet = ["50%"].'
        return InputError(f"{self._path} is not TOML: {complaint}. {hint}")


def toml_text(keys: dict[str, Any]) -> str:
    """Return a spot's keys as TOML, which writes text, numbers and lists as JSON does."""

    def inline(value: Any) -> str:
        if isinstance(value, dict):
            pairs = (f"{json.dumps(key)} = {inline(each)}" for key, each in value.items())
            return f"{{ {', '.join(pairs)} }}"
        return json.dumps(value)

    tables = [(f"[{key}]", each) for key, each in keys.items() if isinstance(each, dict)]
    tables += [("[[lock]]", lock) for lock in keys.get("lock", [])]
    top = {key: each for key, each in keys.items() if not isinstance(each, dict) and key != "lock"}
    return "".join(
        f"{title}\n" + "".join(f"{key} = {inline(each)}\n" for key, each in table.items()) + "\n"
        for title, table in [("", top), *tables]
    )


def _parse(text: str) -> dict[str, Any]:
    keys: dict[str, Any] = {}
    _add_keys(keys, tomllib.loads(text), ())
    return keys


def _add_keys(table: dict[str, Any], given: dict[str, Any], place: KeyPath) -> None:
    """Copy keys into `table` in their standard spelling. That joins [OOP] and [oop.river]."""
    for written, value in given.items():
        is_action = place[-1:] == ("strategy",)
        key = written if is_action else written.lower().replace("-", "_")
        if isinstance(value, dict) and isinstance(table.setdefault(key, {}), dict):
            _add_keys(table[key], value, (*place, key))
        elif isinstance(value, list) and key not in table:
            table[key] = [{} if isinstance(item, dict) else item for item in value]
            for index, item in enumerate(value):
                if isinstance(item, dict):
                    _add_keys(table[key][index], item, (*place, key, index))
        elif key in table:
            problem = f"it is given twice, once as {quoted(written)}. Use one spelling."
            raise SpotError((*place, key), problem)
        else:
            table[key] = value


def has_value_at(table: Any, keys: KeyPath) -> bool:
    """Return whether `keys` lead to a value in nested tables and lists."""
    for key in keys:
        entries = dict(enumerate(table)) if isinstance(table, list) else table
        if not (isinstance(entries, dict) and key in entries):
            return False
        table = entries[key]
    return bool(keys)


def _line_number(text: str, starts: list[int], parsed: dict[str, Any], keys: KeyPath) -> int | None:
    """Return the line that sets the value at `keys`, or that begins its table if it is missing.

    `tomllib` keeps no line numbers. So this bisects for the shortest start of the text that has the
    value. `starts` are the places at which the text can be cut.
    """
    while keys and not has_value_at(parsed, keys):
        keys = keys[:-1]
    if not keys or len(starts) > _MAX_STATEMENTS_SEARCHED:
        return None

    def is_set_before(end: int) -> bool:
        return has_value_at(_parse(text[:end]), keys)

    statement = bisect.bisect_left(starts[1:], True, key=is_set_before)
    return line_at(text, starts[statement])
