"""What one term of a range means: `AhKh`, `QQ+`, `AQs-A8s`, `T9s-65s`, `15%` or `random`."""

import re
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from upcard.core.cards import CARD_NAMES, CARD_PATTERN, RANK_PATTERN, card_named, rank_named
from upcard.poker.combos import combo_number
from upcard.poker.starting_hands import (
    CELL_NAMES,
    CELL_OF_COMBO,
    CELL_SIZES,
    GRID_SIDE,
    cell_of,
    starting_hand_equities,
)

NUMBER = r"(?:[0-9]{1,400}(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]{1,3})?"

_CARDS = re.compile(f"({CARD_PATTERN})")
_KIND = re.compile(f"({RANK_PATTERN})({RANK_PATTERN})([soSO]?)")
_TOP = re.compile(f"({NUMBER}) ?%")
_EVERYTHING = ("random", "any", "all")


class BadTermError(Exception):
    """A term means nothing. The arguments are what it is, and what to write instead."""


class Term(NamedTuple):
    """The combos that a term names."""

    hand_size: int
    combos: NDArray[np.intp]


class Kind(NamedTuple):
    """Two ranks, and "s", "o" or "" for both."""

    high: int
    low: int
    suffix: str

    def cells(self) -> set[int]:
        """Return the grid's cells that hold such hands."""
        return {cell_of(self.high, self.low, suffix == "s") for suffix in self.suffix or "so"}


def read_term(text: str) -> Term:
    """Return the combos of a term, or raise `BadTermError`."""
    pieces = _CARDS.split(text)
    if not any(pieces[::2]):
        return _one_hand([card_named(piece) for piece in pieces[1::2]])
    chosen = np.zeros(GRID_SIDE**2, np.bool_)
    if text.lower() in _EVERYTHING:
        chosen[:] = True
    elif top := _TOP.fullmatch(text):
        chosen[_best_cells(float(top[1]))] = True
    else:
        chosen[[cell for kind in _read_kinds(text) for cell in kind.cells()]] = True
    return Term(2, np.flatnonzero(chosen[CELL_OF_COMBO]))


def _one_hand(cards: list[int]) -> Term:
    for card in cards:
        if cards.count(card) > 1:
            raise BadTermError(f"{CARD_NAMES[card]} twice in", "A deck has one of each card.")
    if len(cards) not in (2, 3):
        found = "a lone card" if len(cards) == 1 else "too many cards in"
        raise BadTermError(found, "A hand is two or three cards, as in AhKh.")
    return Term(len(cards), np.array([combo_number(cards)]))


def _best_cells(percent: float) -> list[int]:
    """Return the best starting hands, as many as come nearest to `percent` of all combos."""
    if percent > 100:
        raise BadTermError("the share", "The best hands are from 0% to 100% of all.")
    ranked = [CELL_NAMES.index(name) for name in starting_hand_equities()]
    combos_so_far = np.cumsum(CELL_SIZES[ranked])
    nearest = int(np.abs(combos_so_far - percent / 100 * len(CELL_OF_COMBO)).argmin())
    return ranked[: nearest + 1] if percent else []


def _read_kinds(text: str) -> list[Kind]:
    first, dash, last = text.partition("-")
    if dash:
        if first.endswith(" ") != last.startswith(" "):
            advice = "Write a run as AA-JJ, and leave a hand out with a weight of 0, as JJ:0."
            raise BadTermError("a lopsided dash in", advice)
        return _between(_read_kind(first.strip()), _read_kind(last.strip()))
    kind = _read_kind(text.removesuffix("+"))
    if not text.endswith("+"):
        return [kind]
    if kind.high == kind.low:
        return _between(kind, Kind(GRID_SIDE - 1, GRID_SIDE - 1, ""))
    return _between(kind, kind._replace(low=kind.high - 1))


def _read_kind(text: str) -> Kind:
    found = _KIND.match(text)
    if not found:
        raise BadTermError("an unknown hand", "Write hands as QQ+, AKs, A5s-A2s, AhKh or 15%.")
    low, high = sorted((rank_named(found[1]), rank_named(found[2])))
    if found.end() < len(text) or (high == low and found[3]):
        ranks = (found[1] + found[2]).upper()
        advice = (
            f"Write {ranks} or {ranks}+."
            if high == low
            else f"Write {ranks}s, {ranks}o or {ranks}."
        )
        raise BadTermError("an unknown hand", advice)
    return Kind(high, low, found[3].lower())


def _between(one: Kind, other: Kind) -> list[Kind]:
    bottom, top = sorted((one, other))
    steps = range(top.low - bottom.low + 1)
    if bottom.suffix == top.suffix:
        if top.high - top.low == bottom.high - bottom.low:
            return [Kind(bottom.high + step, bottom.low + step, top.suffix) for step in steps]
        if top.high == bottom.high != top.low:
            return [bottom._replace(low=bottom.low + step) for step in steps]
    raise BadTermError(
        "ends that do not match in",
        "Keep the top card or the gap, as in AQs-A8s, T9s-65s or 99-22.",
    )
