"""What a chart's codes come to under a table's rules: the action at each decision."""

import functools

import numpy as np
from numpy.typing import NDArray

from upcard.blackjack.chart import PAIR_CODES, Code, with_pair_rows
from upcard.blackjack.rules import Rules
from upcard.blackjack.totals import (
    AFTER_DRAW,
    CARDS,
    LIVE_TOTALS,
    OPENING,
    PAIR_TOTALS,
    TOTAL_NAMES,
    may_double,
)

STAND, HIT, DOUBLE, SPLIT, SURRENDER = ACTIONS = 1, 2, 4, 8, 16
"""Bits, so that a decision can also be left open among several actions."""
ACTION_NAMES = ("stand", "hit", "double", "split", "surrender")

FIRST, LATER, SPLIT_HAND, PAIR = TURNS = range(4)
"""A decision on the first two cards; on more; on two after a split; or on a first pair."""

Policy = NDArray[np.uint8]
"""[..., upcard, turn, live total]: an action. The turn `PAIR` is by its card, not its total."""

Choices = tuple[tuple[Code, ...], ...]
"""For each row of a chart, the codes that its cells may hold."""

_LETTERS = {"S": STAND, "H": HIT, "D": DOUBLE, "P": SPLIT, "R": SURRENDER}


def policy_of(codes: NDArray[np.uint8], rules: Rules) -> Policy:
    """Return the policy of a chart's codes, [..., row, upcard], or of a stack of charts.

    A pair that cannot be split is played by its total's row.
    """
    rows = with_pair_rows(codes if rules.split_hands > 1 else codes[..., :LIVE_TOTALS, :])
    actions = actions_by_code(rules)
    policy = np.zeros((len(TURNS), LIVE_TOTALS, *codes.shape[:-2], CARDS), np.uint8)
    for row, cells in enumerate(np.ascontiguousarray(np.moveaxis(rows, -2, 0))):
        turns, place = (slice(PAIR), row) if row < LIVE_TOTALS else (PAIR, row - LIVE_TOTALS)
        policy[turns, place] = actions[turns, place].take(cells, axis=-1)
    return np.ascontiguousarray(np.moveaxis(policy, (0, 1), (-2, -1)))


def legal_actions(rules: Rules) -> Policy:
    """Return [turn, live total]: all that the rules allow."""
    legal = np.full((len(TURNS), LIVE_TOTALS), STAND | HIT, np.uint8)
    doubles = may_double(rules) * np.uint8(DOUBLE)
    legal[FIRST] |= doubles | SURRENDER * rules.surrender
    legal[SPLIT_HAND] |= doubles * rules.das
    legal[PAIR, :CARDS] = legal[FIRST, PAIR_TOTALS] | SPLIT * (rules.split_hands > 1)
    return legal


@functools.lru_cache(maxsize=8)
def actions_by_code(rules: Rules) -> Policy:
    """Return [turn, live total, code]: the first letter of each code that is allowed."""
    legal = legal_actions(rules)
    actions = np.full((*legal.shape, len(Code)), HIT, np.uint8)
    for code in Code:
        needs_das = code in (Code.Ph, Code.Ps, Code.Pd)
        for letter in reversed(code.name.upper()[needs_das and not rules.das :]):
            actions[legal & _LETTERS[letter] != 0, code] = _LETTERS[letter]
    return actions


def distinct_choices(rules: Rules) -> Choices:
    """Return the codes that play differently under `rules`. A total of 21 always stands."""
    choices: list[tuple[Code, ...]] = []
    actions = actions_by_code(rules)
    for total in range(LIVE_TOTALS):
        comes_at = {FIRST: total in OPENING, LATER: total in AFTER_DRAW}
        comes_at[SPLIT_HAND] = comes_at[FIRST] and rules.split_hands > 1
        plays = actions[[turn for turn, comes in comes_at.items() if comes], total]
        codes = _distinct(plays, [code for code in Code if code not in PAIR_CODES])
        choices.append((Code.S,) if TOTAL_NAMES[total].endswith("21") else codes)
    for card in range(CARDS if rules.split_hands > 1 else 0):
        choices.append(_distinct(actions[[PAIR], card], list(Code)))
    return tuple(choices)


def _distinct(plays: Policy, codes: list[Code]) -> tuple[Code, ...]:
    return tuple(sorted({plays[:, code].tobytes(): code for code in reversed(codes)}.values()))
