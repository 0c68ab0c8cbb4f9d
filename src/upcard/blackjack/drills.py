"""Questions on a chart, and what a wrong answer costs."""

import itertools
from collections.abc import Collection, Iterator
from random import Random
from typing import NamedTuple

from upcard.blackjack.chart import ROW_NAMES, Chart
from upcard.blackjack.decisions import Decision, hand
from upcard.blackjack.policy import ACTION_NAMES, ACTIONS, FIRST, LATER, PAIR, policy_of
from upcard.blackjack.rules import Rules
from upcard.blackjack.totals import AFTER_DRAW, CARD_NAMES, CARDS, LIVE_TOTALS, OPENING

_OBVIOUS_ROWS = {f"hard {total}" for total in (4, 5, 6, 7, 18, 19, 20, 21)} | {"soft 21"}
_THREE_CARD_SHARE = 0.25


class Question(NamedTuple):
    """A hand against an upcard."""

    decision: Decision
    row: str
    """The chart's, that decides it."""
    answer: str
    """What the chart does."""

    def cost(self, action: str) -> float:
        """Return what a legal action loses to the answer. For exact cards, it may be below 0."""
        return self.decision.actions[self.answer] - self.decision.actions[action]


def questions(
    chart: Chart, rules: Rules, rng: Random, cells: Collection[tuple[str, str]] = ()
) -> Iterator[Question]:
    """Yield questions for ever: on all of some `cells`, or of those not obvious, and then again."""
    hands, policy = _hands_by_row(rules), policy_of(chart.codes, rules)
    usual = [(row, up) for row in hands if row not in _OBVIOUS_ROWS for up in CARD_NAMES]
    asked = [cell for cell in cells or usual if cell[0] in hands]
    while asked:
        for row, up in rng.sample(asked, len(asked)):
            short, long = ([h for h in hands[row] if len(h) == size] for size in (2, 3))
            cards = rng.choice(long if long and rng.random() < _THREE_CARD_SHARE else short or long)
            place = ROW_NAMES.index(row)
            turn = PAIR if place >= LIVE_TOTALS else FIRST if len(cards) == 2 else LATER
            action = policy[CARD_NAMES.index(up), turn, place % LIVE_TOTALS]
            decision = hand(",".join(CARD_NAMES[card] for card in cards), up, rules)
            yield Question(decision, row, ACTION_NAMES[ACTIONS.index(action)])


def _hands_by_row(rules: Rules) -> dict[str, list[tuple[int, ...]]]:
    hands: dict[str, list[tuple[int, ...]]] = {}
    for first, second in itertools.combinations_with_replacement(reversed(range(CARDS)), 2):
        if (total := OPENING[first, second]) >= LIVE_TOTALS:
            continue
        is_pair = first == second and rules.split_hands > 1
        row = ROW_NAMES[LIVE_TOTALS + first if is_pair else total]
        hands.setdefault(row, []).append((first, second))
        for third in range(second + 1):
            if (drawn := AFTER_DRAW[total, third]) < LIVE_TOTALS:
                hands.setdefault(ROW_NAMES[drawn], []).append((first, second, third))
    return hands
