"""Reading the single values of a spot, as people write them. The models in `spot` call these."""

import os
import re
from collections.abc import Mapping
from typing import Any

import numpy as np
from pydantic import ValidationInfo

from upcard.core.cards import format_cards, parse_cards
from upcard.core.errors import InputError
from upcard.poker.ranges import Range
from upcard.poker.ranges.range import range_in_file
from upcard.poker.ranges.range_file import names_a_file
from upcard.poker.rules.streets import FLOP_BOARD, RIVER_BOARD
from upcard.poker.spots.numbers import as_number
from upcard.poker.spots.spot_errors import errors_at
from upcard.runtime.files import user_path

_PERCENTAGE = re.compile(r"\s*(?P<number>\d+(\.\d+)?)\s*%\s*")
_FREQUENCY = re.compile(r"[01]|[01]?[.,][0-9]+")
_TRUTH_VALUES = {"true": True, "false": False}


def board_text(given: Any) -> str:
    """Check a board, and return its text in the usual spelling."""
    cards = parse_cards(given, "the board")
    if not FLOP_BOARD <= len(cards) <= RIVER_BOARD:
        raise InputError(f"a board has 3, 4 or 5 cards, not {len(cards)}.")
    return format_cards(cards)


def range_text(given: Any) -> str:
    """Check a range, and return its text. That of a file is written out, so the file can go."""
    if isinstance(given, list | tuple) and all(isinstance(term, str) for term in given):
        given = ",".join(given)
    if not isinstance(given, str | Range):
        raise InputError(f'a range is text such as "QQ+,AKs", not {given!r}.')
    if isinstance(given, Range):
        return str(given)
    hands = Range(given)
    return str(hands) if names_a_file(given) else given


def absolute_path(given: Any) -> Any:
    """Return a path as absolute text, so that a run finds it from any folder."""
    return str(user_path(given).absolute()) if isinstance(given, str | os.PathLike) else given


def both_stacks(given: Any) -> Any:
    """Return a stack for each player, given one number or two."""
    given = as_number(given, is_stack=True)
    stacks = given if isinstance(given, list | tuple) else (given, given)
    if len(stacks) != 2:
        raise InputError("give one number for both players, or two as in [400, 380].")
    return stacks


def as_player_table(given: Any) -> Any:
    """Return a player's table. A player may be given as just a range."""
    return {"range": given} if isinstance(given, str | Range) else given


def player_table(given: Any, info: ValidationInfo) -> Any:
    """From a file that has the ranges of both players, each player takes its own."""
    table = as_player_table(given)
    if not (isinstance(table, Mapping) and names_a_file(table.get("range"))):
        return table
    with errors_at("range"):
        return {**table, "range": range_in_file(table["range"], str(info.field_name))}


def lower_case(given: Any) -> Any:
    """Return a word without its capitals and the space around it."""
    return given.strip().lower() if isinstance(given, str) else given


def truth_value(given: Any) -> Any:
    """Read "true" and "false" that were given as text."""
    return _TRUTH_VALUES.get(lower_case(given), given) if isinstance(given, str) else given


def locked_share(given: Any) -> str | float:
    """Check what a lock gives one action: a frequency, a range, or "rest"."""
    if isinstance(given, str) and _FREQUENCY.fullmatch(given.strip()):
        given = as_number(given)
    if isinstance(given, int | float) and not isinstance(given, bool):
        if not 0 <= given <= 1:
            raise InputError(f"a frequency is from 0 to 1, not {given}.")
        return float(given)
    percentage = _PERCENTAGE.fullmatch(given) if isinstance(given, str) else None
    if percentage:
        number = percentage["number"]
        raise InputError(
            f'write {float(number) / 100:g} for a frequency, or "{number}%:1" for the best hands.'
        )
    return "rest" if lower_case(given) == "rest" else range_text(given)


def rejoin_decimal_keys(strategy: Any) -> Any:
    """TOML reads the key b13.5, unless it is quoted, as the key 5 in a table b13."""
    if not isinstance(strategy, dict):
        return strategy
    rejoined = {}
    for action, share in strategy.items():
        if isinstance(share, dict) and share and all(str(key).isdecimal() for key in share):
            rejoined.update({f"{action}.{decimals}": value for decimals, value in share.items()})
        else:
            rejoined[action] = share
    return rejoined


def checked_rake(share: float) -> float:
    """Refuse a rake that was meant as a percentage."""
    if share >= 1:
        raise InputError(f"it is a fraction of the pot, so write {share / 100:g} for {share:g}%.")
    return share


def require_an_action(strategy: dict[str, Any]) -> dict[str, Any]:
    """Refuse a lock whose strategy is empty."""
    if not strategy:
        raise InputError('it names no action. Write it as { b50 = "QQ+", x = "rest" }.')
    return strategy


def without_numpy(value: Any) -> Any:
    """Return NumPy's numbers and arrays as Python's, at any depth."""
    if isinstance(value, dict):
        return {key: without_numpy(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [without_numpy(each) for each in value]
    return value.tolist() if isinstance(value, np.generic | np.ndarray) else value
