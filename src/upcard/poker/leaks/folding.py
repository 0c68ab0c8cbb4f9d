"""A bot's frequencies in each betting situation, and what it costs to fold too often.

A *pure bluff* risks R chips to win a pot of P, and never wins if it is called or raised. It breaks
even if the bot folds R / (P + R) of the time, which is 1 less the minimum defence frequency. The
cost of folding more is what the bets that the bot really faced would have won as pure bluffs: P for
each fold, less R for each other answer. That needs no cards.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from upcard.poker.leaks.evidence import (
    FEWEST_DECISIONS,
    TOLERANCE,
    SampleSums,
    Suspicion,
    confirmed,
    leak_of,
    p_value_of_hits,
    share_of,
)
from upcard.poker.leaks.results import SituationRow
from upcard.poker.leaks.situations import BettingSituation, SituatedTurn
from upcard.poker.leaks.streets import Street
from upcard.poker.leaks.turns import position_before

_ERRORS_BETWEEN_POSITIONS = 3
"""Two positions are judged apart if their fold rates differ by so many standard errors."""


@dataclass
class _Answers:
    """A bot's answers in one situation, or in several together.

    Attributes:
        kinds: How often it took each kind of action.
        break_even: The break-even fold rate of each bet or raise that it faced.
        bluff_gains: What each of those would have won as a pure bluff.
        position: A hand in which it folded there.
    """

    kinds: Counter[str] = field(default_factory=Counter)
    break_even: SampleSums = field(default_factory=SampleSums)
    bluff_gains: SampleSums = field(default_factory=SampleSums)
    position: str = ""

    def __add__(self, other: "_Answers") -> "_Answers":
        return _Answers(
            self.kinds + other.kinds,
            self.break_even + other.break_even,
            self.bluff_gains + other.bluff_gains,
            self.position or other.position,
        )

    def suspicion(self, where: str, hands: int) -> Suspicion:
        folds, count, break_even = self.kinds["fold"], self.kinds.total(), self.break_even.mean
        line = (
            f"folds {folds / count:.0%} to {where}, where a bluff breaks even at {break_even:.0%}"
        )
        return Suspicion(
            leak_of("folding", line, self.position, self.bluff_gains, hands),
            p_value_of_hits(folds, count, break_even + TOLERANCE),
        )


class FoldingTally:
    """Counts one bot's answers in every betting situation."""

    def __init__(self) -> None:
        self._answers = defaultdict[BettingSituation, _Answers](_Answers)

    def add(self, decision: SituatedTurn, position: str) -> None:
        """Count a decision of the bot's. `position` is its whole hand, or empty."""
        turn, situation, faced = decision
        answers, has_folded = self._answers[situation], turn.action.kind == "fold"
        answers.kinds[turn.action.kind] += 1
        if faced:
            answers.break_even.add(faced.break_even)
            answers.bluff_gains.add(faced.pot if has_folded else -faced.risk)
            if has_folded and not answers.position:
                answers.position = position_before(position, turn.number)

    def rows(self, hands: int) -> list[SituationRow]:
        """Return a row for each situation, in the order of a hand."""
        rows = []
        for situation in sorted(self._answers, key=BettingSituation.sort_key):
            answers = self._answers[situation]
            kinds, count = answers.kinds, answers.kinds.total()
            has_bet = answers.break_even.count > 0
            rows.append(
                SituationRow(
                    street=situation.street.name,
                    position=situation.position,
                    facing=situation.facing,
                    decisions=count,
                    folds=share_of(kinds["fold"], count),
                    calls=share_of(kinds["check"] + kinds["call"], count),
                    raises=share_of(kinds["raise"], count),
                    break_even=answers.break_even.mean if has_bet else None,
                    bluff_gain=answers.bluff_gains.spread_over(hands) if has_bet else None,
                )
            )
        return rows

    def suspicions(self, hands: int) -> list[Suspicion]:
        """Return a test of each size on each street. No decision is in two of the leaks.

        A street on which no one size is a leak by itself is also tested as a whole, so that a
        short log can show a bot that folds too often to everything.
        """
        tested = [
            (street, answers.suspicion(where, hands))
            for street, where, answers in self._sizes()
            if answers.kinds.total() >= FEWEST_DECISIONS
        ]
        suspicions = [suspicion for _, suspicion in tested]
        by_street = defaultdict[Street, list[_Answers]](list)
        for street, _, answers in self._sizes():
            by_street[street].append(answers)
        leaks = confirmed(suspicions)
        leaking = {street for street, suspicion in tested if suspicion.leak in leaks}
        for street, sizes in by_street.items():
            together = _pooled(sizes)
            is_new = len(sizes) > 1 and street not in leaking
            if is_new and together.kinds.total() >= FEWEST_DECISIONS:
                suspicions.append(together.suspicion(f"bets and raises {street.phrase}", hands))
        return suspicions

    def _sizes(self) -> Iterator[tuple[Street, str, _Answers]]:
        """Yield the answers to each size on each street, by position only where that matters."""
        groups = defaultdict[tuple[Street, str], dict[BettingSituation, _Answers]](dict)
        for situation, answers in self._answers.items():
            if answers.break_even.count:
                groups[situation.street, situation.facing][situation] = answers
        for (street, facing), group in groups.items():
            if len(group) == 2 and _differ(*group.values()):
                for situation, answers in group.items():
                    yield street, f"{facing} {situation.place}", answers
            else:
                yield street, f"{facing} {street.phrase}", _pooled(group.values())


def _pooled(parts: Iterable[_Answers]) -> _Answers:
    return sum(parts, _Answers())


def _differ(first: _Answers, second: _Answers) -> bool:
    one, other = (share_of(each.kinds["fold"], each.kinds.total()) for each in (first, second))
    error = math.hypot(one.stderr, other.stderr)
    return abs(one.mean - other.mean) > _ERRORS_BETWEEN_POSITIONS * error
