"""Rounds played one decision at a time, on the simulator's own deals."""

from upcard.blackjack.dealing import deal, draw, new_table
from upcard.blackjack.rules import Rules
from upcard.blackjack.totals import (
    AFTER_DRAW,
    BUST,
    LIVE_TOTALS,
    NATURAL,
    SHOWDOWN,
    count_of,
    may_double,
)
from upcard.core.streams import Key

ACTION_NAMES = ("stand", "hit", "double", "split", "surrender")
STAND, HIT, DOUBLE = range(3)


class Round:
    """The round in progress at one table. `deal` begins the next."""

    def __init__(self, rules: Rules, key: Key) -> None:
        self._rules, self._doubles = rules, may_double(rules)
        self._table, self._number = new_table(rules, key)[0], -1
        self.payoff: float | None = None

    def deal(self) -> None:
        """Begin the next round."""
        self._number += 1
        self._total, self._upcard, self._dealer = deal(self._table, self._number)
        self._is_pair = bool(self._table["first"] == self._table["second"])
        self._is_first, self.payoff = True, None

    def sight(self) -> tuple[int, bool, int, bool, bool]:
        """Return the total, its softness, the upcard, and whether it has two cards, and a pair."""
        is_pair = self._is_first and self._is_pair
        return *count_of(self._total), self._upcard + 2, self._is_first, is_pair

    def legal(self) -> list[bool]:
        """Return whether each of `ACTION_NAMES` is allowed."""
        is_live = self._total < LIVE_TOTALS and not (self._dealer == NATURAL and self._rules.peek)
        doubles = is_live and self._is_first and bool(self._doubles[self._total])
        return [True, is_live, doubles, False, False]

    def play(self, action: int) -> None:
        """Play a legal action. `payoff` is set once the round is over."""
        if action != STAND:
            self._total, self._is_first = int(AFTER_DRAW[self._total, draw(self._table)]), False
        if action != HIT or self._total == BUST:
            bet = self._rules.blackjack_pays if self._total == NATURAL else 1 + (action == DOUBLE)
            self.payoff = float(bet * SHOWDOWN[self._total, self._dealer])
