"""Bet and raise sizes as people write them."""

import re
from typing import Any

from upcard.core.errors import InputError, quoted
from upcard.poker.solver.betting import Size

_MOST_SIZES = 20
_SIZE = re.compile(r"([0-9]{1,12}(?:\.[0-9]*)?|\.[0-9]+) *(%|x|c|chips?)")
_ALL_IN = re.compile(r"a|all[- ]?in")
_ADVICE = 'Write a share of the pot as "50%", a raise as "3x", an amount as "20 chips", or "allin".'


def size_texts(given: Any, *, is_raise: bool) -> tuple[str, ...]:
    """Return a list of sizes, or a text of them with commas between, as checked texts."""
    if isinstance(given, str):
        given = [] if given.strip().lower() in ("", "none") else given.split(",")
    texts = tuple(
        str(each).strip() for each in (given if isinstance(given, list | tuple) else [given])
    )
    if len(texts) > _MOST_SIZES:
        raise InputError(f"there are {len(texts)} sizes, and the limit is {_MOST_SIZES}.")
    for text in texts:
        if read_size(text).unit == "times" and not is_raise:
            raise InputError(f"{quoted(text)} multiplies a bet, so only a raise can. {_ADVICE}")
    return texts


def read_size(text: str) -> Size:
    """Return the size that `text` names."""
    if _ALL_IN.fullmatch(text.lower()):
        return Size("allin")
    found = _SIZE.fullmatch(" ".join(text.lower().split()))
    if not found:
        raise InputError(f"{quoted(text)} is not a size. {_ADVICE}")
    amount, unit = float(found[1]), found[2]
    if amount <= (unit == "x"):
        raise InputError(f"{quoted(text)} is too small: it must be over {int(unit == 'x')}{unit}.")
    if unit == "%":
        return Size("pot", amount / 100)
    return Size("times" if unit == "x" else "chips", amount)
