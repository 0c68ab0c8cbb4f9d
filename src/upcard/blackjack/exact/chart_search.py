"""Finding the best chart, which is the optimal total-dependent strategy.

A chart must treat all hands of one total alike, and which hands reach a total depends on its other
cells. So improving one cell at a time can stop at a local optimum. Instead, each upcard's column is
found by best-first branch and bound.

The bound for a partly filled column lets every hand in an unfilled row take its own best action.
No way to fill the column can beat that, so the first full column to leave the queue is the best of
all. A pair's row applies to one exact hand, so it is simply given its best action at the end.
"""

import functools
import heapq
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from upcard.blackjack.chart import Chart, Code
from upcard.blackjack.exact.hand_evs import analyse_upcard
from upcard.blackjack.exact.hands import Floats, all_hands
from upcard.blackjack.exact.policy_evs import PolicyEvaluator, action_evs
from upcard.blackjack.policy import (
    ACTION_LETTERS,
    FIRST,
    PAIR,
    TURNS_BY_TOTAL,
    Policy,
    RowChoices,
    actions_by_code,
    distinct_choices,
    legal_actions,
)
from upcard.blackjack.rules import Rules
from upcard.blackjack.totals import CARDS, LIVE_TOTALS, PAIR_TOTALS, hard, soft

# High hard totals come first. The exact cards matter most there, so the bound tightens soonest.
_SEARCH_ORDER = (
    *map(hard, range(21, 11, -1)),
    *map(soft, range(21, 11, -1)),
    *map(hard, range(11, 3, -1)),
)
_FALLBACK_LETTERS = {"D": "HS", "R": "HSP"}


class _PartialColumn(NamedTuple):
    """A node of the search. Of equal bounds the fullest goes first, so ties do not multiply.

    Attributes:
        loss_bound: Minus the highest EV that filling in the column could give.
        unfilled_rows: How many rows have no code yet.
        codes: The codes so far, in `_SEARCH_ORDER`.
        is_evaluated: Whether the bound is the node's own. Until then it is its parent's.
        policy: The column as a policy, with every choice left open in the unfilled rows.
    """

    loss_bound: float
    unfilled_rows: int
    codes: tuple[Code, ...]
    is_evaluated: bool
    policy: Policy


@functools.lru_cache(maxsize=8)
def best_chart(rules: Rules, choices: RowChoices) -> Chart:
    """Return the best of all the charts whose cells keep to `choices`."""
    evaluator = PolicyEvaluator(rules)
    return Chart(np.stack([_best_column(evaluator, up, choices) for up in range(CARDS)], axis=1))


@functools.lru_cache(maxsize=8)
def basic_strategy(rules: Rules) -> Chart:
    """Return the best chart in which a surrender falls back on the best play without surrender.

    Published charts are made this way, so that they stay right at a table without surrender.
    """
    choices = distinct_choices(rules)
    if not rules.may_surrender:
        return best_chart(rules, choices)

    no_surrender = best_chart(rules, tuple(_without(row, Code.Rh, Code.Rs) for row in choices))
    evaluator, columns = PolicyEvaluator(rules), []
    for upcard in range(CARDS):
        stands = np.isin(no_surrender.codes[:, upcard], (Code.S, Code.Ds))
        column_choices = tuple(
            _without(row, Code.Rh if row_stands else Code.Rs)
            for row, row_stands in zip(choices, stands, strict=True)
        )
        columns.append(_best_column(evaluator, upcard, column_choices))
    return Chart(np.stack(columns, axis=1))


def _without(codes: tuple[Code, ...], *excluded: Code) -> tuple[Code, ...]:
    return tuple(code for code in codes if code not in excluded)


def _best_column(evaluator: PolicyEvaluator, upcard: int, choices: RowChoices) -> NDArray[np.uint8]:
    rules, column = evaluator.rules, _search_totals(evaluator, upcard, choices)
    codes = [column.codes[_SEARCH_ORDER.index(total)] for total in range(LIVE_TOTALS)]
    if rules.split_hands > 1:
        evs = action_evs(rules, analyse_upcard(rules, upcard), column.policy)
        codes += [_best_pair_code(evs[:, pair]) for pair in all_hands().opening.diagonal()]
    return np.array(codes, np.uint8)


def _search_totals(evaluator: PolicyEvaluator, upcard: int, choices: RowChoices) -> _PartialColumn:
    """Return the best column with a code for every total."""
    rules = evaluator.rules
    actions = actions_by_code(rules)[TURNS_BY_TOTAL]
    row_options = [actions[:, total, list(choices[total])].T for total in range(LIVE_TOTALS)]
    policy = legal_actions(rules)
    for total, options in enumerate(row_options):
        any_option = np.bitwise_or.reduce(options, keepdims=True)
        (policy,) = _with_row(rules, policy, total, any_option)

    queue = [_PartialColumn(-np.inf, LIVE_TOTALS, (), False, policy)]
    while True:
        column = heapq.heappop(queue)
        if not column.is_evaluated:
            # Most nodes never get here, because a sibling does as well as their parent's bound.
            ev = evaluator.ev(upcard, column.policy)
            heapq.heappush(queue, column._replace(loss_bound=-ev, is_evaluated=True))
            continue
        if column.unfilled_rows == 0:
            return column
        total = _SEARCH_ORDER[len(column.codes)]
        policies = _with_row(rules, column.policy, total, row_options[total])
        for code, policy in zip(choices[total], policies, strict=True):
            codes = (*column.codes, code)
            child = _PartialColumn(
                column.loss_bound, column.unfilled_rows - 1, codes, False, policy
            )
            heapq.heappush(queue, child)


def _with_row(rules: Rules, policy: Policy, total: int, options: Policy) -> Policy:
    """Return a copy of `policy` for each of the `options` [option, turn] for playing a total."""
    policies = policy[None].repeat(len(options), axis=0)
    policies[:, TURNS_BY_TOTAL, total] = options
    if rules.split_hands == 1:
        policies[:, PAIR, :CARDS] = policies[:, FIRST, PAIR_TOTALS]
    return policies


def _best_pair_code(evs: Floats) -> Code:
    """Given a pair's EV for each action, return the code of the best and of its best fallback."""
    best, *others = (ACTION_LETTERS[action] for action in np.argsort(-evs, kind="stable"))
    if best not in _FALLBACK_LETTERS:
        return Code[best]
    fallback = next(letter for letter in others if letter in _FALLBACK_LETTERS[best])
    return Code[best + fallback.lower()]
