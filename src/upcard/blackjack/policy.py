"""Policies: the action that a chart takes at each decision, under a table's rules.

A cell such as `Dh` means different actions for two cards and for three, and at different tables.
A policy has resolved all of that, so the simulator and the exact analysis only look an action up.
`legal_actions` is the one place that says which actions the rules allow.
"""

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
    hard,
    may_double,
    soft,
)

STAND, HIT, DOUBLE, SPLIT, SURRENDER = ACTIONS = 1, 2, 4, 8, 16
"""Each action is a bit, so that one number can also hold a set of actions."""
ACTION_NAMES = ("stand", "hit", "double", "split", "surrender")
ACTION_LETTERS = "SHDPR"

FIRST, LATER, SPLIT_HAND, PAIR = TURNS = range(4)
"""A *turn* is a kind of decision. `FIRST` is on the two cards dealt, unless they are a `PAIR`.

`LATER` is on three cards or more, and `SPLIT_HAND` is on the first two cards of a split hand.
A split ace that may hit takes the turn `LATER` at once, since it may not double.
"""
TURNS_BY_TOTAL = slice(PAIR)
"""The turns that a total's row decides: all but `PAIR`."""

Policy = NDArray[np.uint8]
"""[..., upcard, turn, live total]: an action. The turn `PAIR` is indexed by card, not by total."""

RowChoices = tuple[tuple[Code, ...], ...]
"""For each row of a chart, the codes that its cells may hold."""

_ACTION_OF_LETTER = dict(zip(ACTION_LETTERS, ACTIONS, strict=True))
_SPLITS_ONLY_WITH_DAS = (Code.Ph, Code.Ps, Code.Pd)


def policy_of(codes: NDArray[np.uint8], rules: Rules) -> Policy:
    """Return the policy of one chart or a stack of charts, given as codes [..., row, upcard].

    A pair that cannot be split is played by the row of its total.
    """
    if rules.split_hands == 1:
        codes = codes[..., :LIVE_TOTALS, :]
    actions = actions_by_code(rules)
    # The rows come first here, so that each look-up fills a contiguous block for all charts.
    rows = np.ascontiguousarray(np.moveaxis(with_pair_rows(codes), -2, 0))
    policy = np.zeros((len(TURNS), LIVE_TOTALS, *codes.shape[:-2], CARDS), np.uint8)
    for total, cells in enumerate(rows[:LIVE_TOTALS]):
        policy[TURNS_BY_TOTAL, total] = actions[TURNS_BY_TOTAL, total].take(cells, axis=-1)
    for card, cells in enumerate(rows[LIVE_TOTALS:]):
        policy[PAIR, card] = actions[PAIR, card].take(cells, axis=-1)
    return np.ascontiguousarray(np.moveaxis(policy, (0, 1), (-2, -1)))


def legal_actions(rules: Rules) -> Policy:
    """Return [turn, live total]: the set of actions that the rules allow."""
    legal = np.full((len(TURNS), LIVE_TOTALS), STAND | HIT, np.uint8)
    doubling_totals = may_double(rules)
    legal[FIRST, doubling_totals] |= DOUBLE
    if rules.das:
        legal[SPLIT_HAND, doubling_totals] |= DOUBLE
    if rules.may_surrender:
        legal[FIRST] |= SURRENDER
    legal[PAIR, :CARDS] = legal[FIRST, PAIR_TOTALS]
    if rules.split_hands > 1:
        legal[PAIR, :CARDS] |= SPLIT
    return legal


@functools.lru_cache(maxsize=8)
def actions_by_code(rules: Rules) -> Policy:
    """Return [turn, live total, code]: the code's first letter that is legal, or else a hit."""
    legal = legal_actions(rules)
    actions = np.full((*legal.shape, len(Code)), HIT, np.uint8)
    for code in Code:
        # The first choice is written last, over its fallback.
        for action in reversed(actions_named(code, rules)):
            actions[(legal & action) != 0, code] = action
    return actions


def actions_named(code: Code, rules: Rules) -> list[int]:
    """Return the actions that a code asks for, with its first choice first."""
    letters = code.name.upper()
    if code in _SPLITS_ONLY_WITH_DAS and not rules.das:
        letters = letters.removeprefix("P")
    return [_ACTION_OF_LETTER[letter] for letter in letters]


def distinct_choices(rules: Rules) -> RowChoices:
    """Return, for each row, the codes that play differently under `rules`.

    21 always stands, except that a soft 21 may draw to a Charlie.
    """
    actions = actions_by_code(rules)
    total_codes = [code for code in Code if code not in PAIR_CODES]
    choices: list[tuple[Code, ...]] = []
    for total in range(LIVE_TOTALS):
        if total == hard(21) or (total == soft(21) and not rules.charlie):
            choices.append((Code.S,))
        else:
            choices.append(_distinct_codes(actions[_turns_at(total, rules), total], total_codes))
    if rules.split_hands > 1:
        choices += [_distinct_codes(actions[[PAIR], card], list(Code)) for card in range(CARDS)]
    return tuple(choices)


def _turns_at(total: int, rules: Rules) -> list[int]:
    """Return the turns at which a hand can have this total."""
    turns = []
    if total in OPENING:
        turns.append(FIRST)
        if rules.split_hands > 1:
            turns.append(SPLIT_HAND)
    if total in AFTER_DRAW or (total == soft(12) and rules.hit_split_aces):
        turns.append(LATER)
    return turns


def _distinct_codes(actions: Policy, codes: list[Code]) -> tuple[Code, ...]:
    """Given actions [turn, code], keep the first of each group of codes that play alike."""
    first_codes: dict[bytes, Code] = {}
    for code in codes:
        first_codes.setdefault(actions[:, code].tobytes(), code)
    return tuple(first_codes.values())
