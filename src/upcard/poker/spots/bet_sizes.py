"""Parsing sizes as people write them, such as "50%", "25 75", "3x", "2e" and "allin"."""

import re
from typing import Any

from upcard.core.errors import InputError, quoted
from upcard.poker.solver.betting import BetSize

_MAX_SIZES = 20
_LEAST_BARE_PERCENTAGE = 10
"""A smaller number without a unit, such as 0.5 or 3, more likely counts pots or bets."""
_AMOUNT = r"[0-9]{1,12}(?:\.[0-9]*)?|\.[0-9]+"
_UNIT = "%|x|c|chips?"
_SIZE = re.compile(f"(?P<amount>{_AMOUNT}) *(?P<unit>{_UNIT})")
# A space ends a size, except in "20 chips" and "all in".
_SEPARATOR = re.compile(f"[,;]| (?!(?:{_UNIT}|in)(?![^ ,;]))", re.IGNORECASE)
# "37,5%", "2,5x" and "12,500 chips" may be one size each, but "25,75" and "60,3x" are two.
_COMMA_IN_A_NUMBER = re.compile(
    r"(?<![0-9.])(?:[0-9]{1,12},(?:[0-9](?: ?%|(?![^ ,;]))|[0-9]{1,12} ?c)|[0-9],[0-9]{1,2} ?x)"
)
_ALL_IN = re.compile(r"a|all[- ]?in")
_GEOMETRIC = re.compile(r"(?P<bets>[1-9][0-9]?)?e")
_ADVICE = 'Write a share of the pot as "50%", a raise as "3x", an amount as "20 chips", or "allin".'


def checked_size_texts(given: Any, *, is_raise: bool) -> tuple[str, ...]:
    """Check a list of sizes, or one text with commas or spaces between them.

    Returns:
        The text of each size. A number without a unit is a percentage, and gets its % sign.
    """
    items = given if isinstance(given, list | tuple) else [given]
    listed = " ".join(", ".join(map(str, items)).split())
    if listed.lower() == "none":
        return ()
    if comma := _COMMA_IN_A_NUMBER.search(listed):
        raise InputError(
            f"{quoted(comma.group())} could be one size or two. Write a number with a decimal "
            "point and no comma, as 37.5%, or put a space after the comma."
        )
    words = [word.strip() for word in _SEPARATOR.split(listed) if word.strip()]
    if len(words) > _MAX_SIZES:
        raise InputError(f"there are {len(words)} sizes, and the limit is {_MAX_SIZES}.")
    texts = tuple(_with_unit(word, is_raise=is_raise) for word in words)
    for text in texts:
        if parse_size(text).unit == "times" and not is_raise:
            raise InputError(f"{quoted(text)} multiplies a bet, so only a raise can. {_ADVICE}")
    return texts


def _with_unit(text: str, *, is_raise: bool) -> str:
    if not re.fullmatch(_AMOUNT, text):
        return text
    amount = float(text)
    if 0 < amount < _LEAST_BARE_PERCENTAGE:
        multiple = f'"{text}x" for a multiple of the bet, ' if is_raise and amount > 1 else ""
        raise InputError(
            f'{quoted(text)} is not a size. Give it a unit: {multiple}"{100 * amount:g}%" for '
            f'{text} times the pot, "{text}%" for that percentage, or "{text} chips".'
        )
    return f"{text}%"


def parse_size(text: str, streets_left: int = 1) -> BetSize:
    """Return the size that `text` names. A bare "e" is spread over the streets that are left."""
    if geometric := _GEOMETRIC.fullmatch(text.lower()):
        return BetSize("geometric", int(geometric["bets"] or streets_left))
    if _ALL_IN.fullmatch(text.lower()):
        return BetSize("allin")
    found = _SIZE.fullmatch(" ".join(text.lower().split()))
    if not found:
        raise InputError(f"{quoted(text)} is not a size. {_ADVICE}")
    amount, unit = float(found["amount"]), found["unit"]
    lower_bound = 1 if unit == "x" else 0
    if amount <= lower_bound:
        raise InputError(f"{quoted(text)} is too small: it must be over {lower_bound}{unit}.")
    if unit == "%":
        return BetSize("pot", amount / 100)
    return BetSize("times" if unit == "x" else "chips", amount)
