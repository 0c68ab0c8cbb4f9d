"""Writing a range in its shortest form, weight by weight.

The starting hands of each weight are covered by the cheapest set of terms, found exactly by dynamic
programming over the hands still uncovered. Terms may overlap, as in `A2s+,AT+`.
"""

import functools
import itertools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from upcard.core.cards import RANKS, format_cards
from upcard.poker.combos import all_combos
from upcard.poker.ranges.terms import Kind
from upcard.poker.starting_hands import CELL_OF_COMBO, CELL_SIZES, GRID_SIDE

_WIDEST_GAP = 4  # Runs such as T9s-65s are idiom for close ranks only.
_DOWNWARD = range(GRID_SIDE - 1, -1, -1)


class _Term(NamedTuple):
    order: tuple[int, ...]
    """Pairs come first, then suited hands, both and offsuit, each from the top down."""
    text: str
    hands: int
    """A bit for each starting hand that it covers."""


def combo_names(size: int, combos: NDArray[np.intp]) -> list[str]:
    """Return combos as text, the highest card first."""
    return [format_cards(cards[::-1]) for cards in all_combos(size).cards[combos].tolist()]


def shortest_text(weights: NDArray[np.float64], hand_size: int) -> str:
    """Return text that reads back as exactly these weights."""
    terms = []
    for weight in np.unique(weights[weights > 0])[::-1].tolist():
        suffix = "" if weight == 1 else f":{weight!r}"
        held = weights == weight
        if hand_size == 2:
            whole = np.bincount(CELL_OF_COMBO, held) == CELL_SIZES
            terms += [term + suffix for term in _cover(np.flatnonzero(whole), len(suffix) + 1)]
            held &= ~whole[CELL_OF_COMBO]
        terms += [name + suffix for name in combo_names(hand_size, np.flatnonzero(held)[::-1])]
    return ",".join(terms)


def _cover(cells: NDArray[np.intp], cost_of_a_term: int) -> list[str]:
    if len(cells) == GRID_SIDE**2:
        return ["random"]
    wanted = sum(map(_bit, cells.tolist()))
    fitting = [term for term in _all_terms() if not term.hands & ~wanted] if wanted else []
    useful: list[_Term] = []
    for term in fitting:  # Wider terms come first, so only earlier ones can make one needless.
        if not any(len(o.text) <= len(term.text) and not term.hands & ~o.hands for o in useful):
            useful.append(term)

    @functools.cache
    def cheapest(left: int) -> tuple[int, tuple[_Term, ...]]:
        if not left:
            return 0, ()
        options = []
        for term in useful:
            if term.hands & left & -left:
                cost, rest = cheapest(left & ~term.hands)
                options.append((cost + len(term.text) + cost_of_a_term, (term, *rest)))
        # Of equally short forms, take the one that names the fewest hands twice.
        return min(options, key=lambda o: (o[0], sum(term.hands.bit_count() for term in o[1])))

    return [term.text for term in sorted(cheapest(wanted)[1])]


def _bit(cell: int) -> int:
    """Number hands by top card, so that the search finishes with one before the next."""
    near, far = sorted(divmod(cell, GRID_SIDE))
    if near == far:
        return 1 << near
    return 1 << GRID_SIDE + 2 * (near * GRID_SIDE + far) + (cell // GRID_SIDE == far)


def _lines() -> Iterator[tuple[list[Kind], bool]]:
    """Yield each line along which a run can lie, top first, and whether `+` can end one."""
    yield [Kind(rank, rank, "") for rank in _DOWNWARD], True
    for suffix in ("s", "o", ""):
        for high in _DOWNWARD:
            yield [Kind(high, low, suffix) for low in _DOWNWARD if low < high], True
        for gap in range(1, _WIDEST_GAP + 1):
            yield [Kind(high, high - gap, suffix) for high in _DOWNWARD if high >= gap], False


@functools.cache
def _all_terms() -> list[_Term]:
    terms = set()
    for line, takes_plus in _lines():
        for start, stop in itertools.combinations(range(len(line) + 1), 2):
            run = line[start:stop]
            top, bottom = (
                RANKS[kind.high] + RANKS[kind.low] + kind.suffix for kind in (run[0], run[-1])
            )
            text = f"{top}-{bottom}"
            if len(run) == 1:
                text = top
            elif start == 0 and takes_plus:
                text = f"{bottom}+"
            high, low, suffix = run[0]
            order = (high != low, ("s", "", "o").index(suffix), -high, -low)
            terms.add(_Term(order, text, sum(_bit(cell) for kind in run for cell in kind.cells())))
    return sorted(terms, key=lambda term: (-term.hands.bit_count(), len(term.text), term))
