"""Reads the flags of `upcard train` that are lists of numbers, such as `--bets 0.5,100%`."""

import re
from typing import Any


def with_lists_parsed(flags: dict[str, Any]) -> dict[str, Any]:
    """Read each flag that is text as a list."""
    return {
        name: parse_list(each) if isinstance(each, str) else each for name, each in flags.items()
    }


def parse_list(text: str) -> list[float | str]:
    """Split a text at its commas. An empty text is an empty list."""
    return [_parse_number(part.strip()) for part in text.split(",")] if text else []


def _parse_number(text: str) -> float | str:
    """Read a whole number or a percentage. The settings read or refuse any other text."""
    if re.fullmatch(r"\d+(\.\d+)?%", text):
        return float(text[:-1]) / 100
    return int(text) if text.isdecimal() else text
