"""What a chart's codes come to under a table's rules: the action at each decision."""

import numpy as np
from numpy.typing import NDArray

from upcard.blackjack.chart import Code
from upcard.blackjack.rules import Rules
from upcard.blackjack.totals import AFTER_DRAW, LIVE_TOTALS, TOTAL_NAMES, may_double

STAND, HIT, DOUBLE = 1, 2, 4
"""Bits, so that a decision can also be left open among several actions."""

FIRST, LATER = 0, 1
"""The turns: a decision on two cards, or on more."""

Policy = NDArray[np.uint8]
"""[..., upcard, turn, live total]: an action."""

Choices = tuple[tuple[Code, ...], ...]
"""For each live total, the codes that its cells may hold."""


def policy_of(codes: NDArray[np.uint8], rules: Rules) -> Policy:
    """Return the policy of a chart's codes, [..., row, upcard], or of a stack of charts.

    A pair that cannot be split is played by its total's row.
    """
    cells = np.ascontiguousarray(np.swapaxes(codes[..., :LIVE_TOTALS, :], -1, -2))

    def says(*wanted: Code) -> NDArray[np.bool_]:
        found: NDArray[np.bool_] = np.any([cells == code.value for code in wanted], axis=0)
        return found

    stands, doubles = says(Code.S, Code.Ds, Code.Rs), says(Code.Dh, Code.Ds) & may_double(rules)
    later = stands * np.uint8(STAND) | ~stands * np.uint8(HIT)
    return np.stack([doubles * np.uint8(DOUBLE) | ~doubles * later, later], axis=-2)


def distinct_choices(rules: Rules) -> Choices:
    """Return the codes that play differently under `rules`. A total of 21 always stands."""
    choices: list[tuple[Code, ...]] = []
    for total, doubles in enumerate(may_double(rules)):
        if TOTAL_NAMES[total].endswith("21"):
            choices.append((Code.S,))
        elif not doubles:
            choices.append((Code.H, Code.S))
        elif total not in AFTER_DRAW:
            choices.append((Code.H, Code.S, Code.Dh))
        else:
            choices.append((Code.H, Code.S, Code.Dh, Code.Ds))
    return tuple(choices)
