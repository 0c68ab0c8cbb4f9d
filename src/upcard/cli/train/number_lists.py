"""Reads the flags of `upcard train` that are lists of numbers, such as `--bets 0.5,100%`."""

import re
from typing import Any

from upcard.core.errors import warn_about_input

_BET_SIZE_FLAGS = "opens", "reraises", "bets", "raises"
_LIKELY_PERCENTAGE = re.compile(r"[2-9][0-9]|[1-9][0-9]{2}")
"""A whole number from 20 to 999."""


def with_lists_parsed(flags: dict[str, Any]) -> dict[str, Any]:
    """Read each flag that is text as a list, and warn of a bet size that may lack its "%"."""
    for name in _BET_SIZE_FLAGS:
        _warn_of_percentages(name, flags.get(name, ""))
    return {
        name: parse_list(each) if isinstance(each, str) else each for name, each in flags.items()
    }


def _warn_of_percentages(name: str, text: str) -> None:
    """`upcard solve --bet 33` is a third of the pot, but here a bare number is in pots."""
    for size in map(str.strip, text.split(",")):
        if _LIKELY_PERCENTAGE.fullmatch(size):
            warn_about_input(
                f"--{name} {size} is read as {size} times the pot. For a percentage, write {size}%."
            )


def parse_list(text: str) -> list[float | str]:
    """Split a text at its commas. An empty text is an empty list."""
    return [_parse_number(part.strip()) for part in text.split(",")] if text else []


def _parse_number(text: str) -> float | str:
    """Read a whole number or a percentage. The settings read or refuse any other text."""
    if re.fullmatch(r"\d+(\.\d+)?%", text):
        return float(text[:-1]) / 100
    return int(text) if text.isdecimal() else text
