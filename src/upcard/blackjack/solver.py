"""The best play by exact cards, and the best chart by totals.

A chart must treat all hands of one total alike, and which hands reach a total depends on its other
cells, so improving one cell at a time can stop short. Instead each column is searched best-first.
A partly filled column is bounded by letting every hand in an open row take its own best action;
the first full column to come off the queue is therefore the best of all.
"""

import functools
import heapq
import re
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from upcard.blackjack.chart import Chart, Code
from upcard.blackjack.exact import analyse_upcard, hit_worths, policy_values, upcard_values
from upcard.blackjack.hands import all_hands
from upcard.blackjack.policy import (
    DOUBLE,
    Choices,
    Policy,
    distinct_choices,
    policy_of,
)
from upcard.blackjack.rules import DEFAULT_RULES, Rules
from upcard.blackjack.totals import (
    CARD_NAMES,
    CARDS,
    LIVE_TOTALS,
    NATURAL,
    card_named,
    full_shoe,
    hard,
    soft,
)
from upcard.core.errors import InputError, quoted, require_type
from upcard.core.executors import thread_workers

# Stiff totals first: the exact cards matter most there, so the bound tightens soonest.
_SEARCH_ORDER = (
    *range(hard(21), hard(11), -1),
    *range(soft(21), soft(12) - 1, -1),
    *range(hard(11), hard(4) - 1, -1),
)


@dataclass(frozen=True)
class Solution:
    """The best that can be done under some rules. Values are exact gains per initial bet."""

    rules: Rules
    ev: float
    """Of best play by exact cards."""
    ev_by_upcard: dict[str, float]
    """The same, given each upcard. Dealer naturals are included."""
    chart: Chart
    """The best chart by totals."""
    chart_ev: float

    def to_json(self) -> dict[str, Any]:
        """Return what `upcard blackjack solve --json` prints."""
        return {
            "ev": self.ev,
            "chart_ev": self.chart_ev,
            "ev_by_upcard": self.ev_by_upcard,
            "cells": {
                row: {upcard: self.chart[row, upcard].name for upcard in CARD_NAMES}
                for row in self.chart.rows
            },
            "rules": self.rules.model_dump(),
        }


def solve(rules: Rules = DEFAULT_RULES, *, workers: int | None = None) -> Solution:
    """Return the value of best play, and the best chart with its value."""
    require_type("rules", rules, Rules)
    with thread_workers(workers) as pool:
        analyses = list(pool.map(functools.partial(analyse_upcard, rules), range(CARDS)))
    choices = distinct_choices(rules)
    free = _open_policy(rules, choices)
    chart = best_chart(rules, choices)
    values = [float(upcard_values(rules, upcard, free[None])[0]) for upcard in range(CARDS)]
    return Solution(
        rules=rules,
        ev=sum(analysis.share * value for analysis, value in zip(analyses, values, strict=True)),
        ev_by_upcard=dict(zip(CARD_NAMES, values, strict=True)),
        chart=chart,
        chart_ev=chart_value(chart, rules),
    )


def chart_value(chart: Chart, rules: Rules) -> float:
    """Return a chart's exact gain per initial bet."""
    return float(policy_values(rules, policy_of(chart.codes[None], rules))[0])


@functools.lru_cache(maxsize=8)
def best_chart(rules: Rules, choices: Choices) -> Chart:
    """Return the best of all charts whose cells keep to `choices`."""
    return Chart(np.stack([_best_column(rules, up, choices) for up in range(CARDS)], axis=1))


def hand_values(hand: str, up: str | int, rules: Rules = DEFAULT_RULES) -> dict[str, float]:
    """Return the exact value of each legal action for a hand such as "T,6", with best play after.

    If the dealer peeks, the values are for when that has shown no natural.
    """
    require_type("hand", hand, str)
    require_type("rules", rules, Rules)
    hands, up = all_hands(), str(up)
    held, (upcard, *extra) = _read_cards(hand), _read_cards(up)
    counts = np.bincount(held, minlength=CARDS)
    found = np.flatnonzero((hands.cards == counts).all(axis=1))
    if extra:
        raise InputError(f"the dealer shows one card, not {quoted(up)}.")
    if not found.size:
        raise InputError(f"the hand {quoted(hand)} must have two cards or more, and not be bust.")
    if (counts + (np.arange(CARDS) == upcard) > full_shoe(rules)).any():
        raise InputError(f"the shoe has too few cards to deal {quoted(hand)} against {quoted(up)}.")

    index, analysis = found[0], analyse_upcard(rules, upcard)
    total, free = hands.total[index], _open_policy(rules, distinct_choices(rules))
    worths = {"stand": analysis.stand[index]}
    if total != NATURAL:
        worths["hit"] = hit_worths(rules, upcard, free)[index]
        if free[hands.turn[index], total] & DOUBLE:
            worths["double"] = analysis.double[index]
    ruled_out = analysis.dealer_natural[index] * rules.peek
    lost_to_it = ruled_out * (total != NATURAL)
    return {
        action: float((worth / analysis.chance[index] + lost_to_it) / (1 - ruled_out))
        for action, worth in worths.items()
    }


def _read_cards(text: str) -> list[int]:
    cards = []
    for name in re.split(r"[\s,]+", text.strip()):
        card = card_named(name)
        if card is None or name == "11":  # In a hand, that could be taken for a total.
            raise InputError(
                f"{quoted(name)} in {quoted(text)} is not a card. Write 2 to 9, T or A."
            )
        cards.append(card)
    return cards


def _actions_by_code(rules: Rules) -> Policy:
    """Return [code, turn, total]: what each code does in each row."""
    return policy_of(np.tile(np.arange(len(Code), dtype=np.uint8), (LIVE_TOTALS, 1)), rules)


def _open_policy(rules: Rules, choices: Choices) -> Policy:
    """Return [turn, total]: every action that one of `choices` could give."""
    actions = _actions_by_code(rules)
    rows = [np.bitwise_or.reduce(actions[codes, :, row]) for row, codes in enumerate(choices)]
    return np.stack(rows, axis=1)


def _best_column(rules: Rules, upcard: int, choices: Choices) -> NDArray[np.uint8]:
    actions = _actions_by_code(rules)
    # Among equal bounds the fullest column goes first, so that ties do not multiply.
    queue: list[tuple[float, int, tuple[Code, ...], Policy]] = [
        (0.0, LIVE_TOTALS, (), _open_policy(rules, choices))
    ]
    while True:
        _, open_rows, filled, policy = heapq.heappop(queue)
        if not open_rows:
            return np.array(filled, np.uint8)[np.argsort(_SEARCH_ORDER)]
        row = _SEARCH_ORDER[len(filled)]
        trials = np.tile(policy, (len(choices[row]), 1, 1))
        trials[:, :, row] = actions[choices[row], :, row]
        bounds = upcard_values(rules, upcard, trials)
        for code, trial, bound in zip(choices[row], trials, bounds.tolist(), strict=True):
            heapq.heappush(queue, (-bound, open_rows - 1, (*filled, code), trial))
