"""What a bot's cards show of its calls and its bets, where no more betting is to come.

Cards are judged by their equity against a random hand, so the result does not depend on how the
opponent in the log chose its own bets. Each test gives the bot the benefit of the doubt:

| Leak | The test | Its cost |
|---|---|---|
| Calling too light | It folds too little, and calls without the odds | What those calls lose |
| Bluffing too much | An average hand wins by calling | What that hand wins |
| Bluffing too little | Even a strong hand loses by calling | The pots that more bluffs win |
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from random import Random

from upcard.poker.leaks.evidence import (
    FEWEST_DECISIONS,
    TOLERANCE,
    SampleSums,
    Suspicion,
    leak_of,
    p_value_of_hits,
    share_of,
)
from upcard.poker.leaks.results import BluffRow, CallRow
from upcard.poker.leaks.situations import FACINGS, SituatedTurn, name_of, plural_of
from upcard.poker.leaks.streets import Street, is_last_round
from upcard.poker.leaks.turns import Turn, position_before
from upcard.poker.rules.variant import Variant
from upcard.poker.rules.view import View

AVERAGE_HAND, STRONG_HAND = 0.5, 0.75
"""The equities against a random hand of the two bluff catchers."""
_CLOSE_CALLS = 0.05
"""The share of calls that may seem to lack the odds, by the noise of the rollouts."""
_SAMPLES = 300

_StreetAndSize = tuple[Street, str]


@dataclass
class _FinalCalls:
    """A bot's answers to bets of one size, where a call ends the betting.

    Attributes:
        break_even: The fold rate at which each bet breaks even as a bluff.
        folds: How many it folded to.
        without_odds: How many it called without the pot odds against a random hand.
        losses: What each call lost by that, which is 0 for one that had the odds.
        position: A hand with such a call.
    """

    break_even: SampleSums = field(default_factory=SampleSums)
    folds: int = 0
    without_odds: int = 0
    losses: SampleSums = field(default_factory=SampleSums)
    position: str = ""


@dataclass
class _FinalBets:
    """Bets of one size.

    Attributes:
        pot_odds: What each offered a caller, which is also the balanced share of bluffs.
        bluffs: How many an average hand beats,
        below_strong: and how many a strong hand does.
        call_gains: What an average hand gains by calling each.
        missed_pots: For each strong bet, the pots that the bluffs which balance it would win. Any
            other bet is one of those bluffs, and so counts as minus its pot.
        bluff_position: A hand in which it bluffed,
        value_position: and one in which it bet a strong hand.
    """

    pot_odds: SampleSums = field(default_factory=SampleSums)
    bluffs: int = 0
    below_strong: int = 0
    call_gains: SampleSums = field(default_factory=SampleSums)
    missed_pots: SampleSums = field(default_factory=SampleSums)
    bluff_position: str = ""
    value_position: str = ""

    def add(self, bet: Turn, equity: float, position: str) -> None:
        price, prize = bet.risk - bet.to_call, bet.pot + bet.risk
        is_bluff, is_strong = equity < AVERAGE_HAND, equity >= STRONG_HAND
        self.pot_odds.add(price / (prize + price))
        self.bluffs += is_bluff
        self.below_strong += not is_strong
        self.call_gains.add(prize if is_bluff else -price)
        self.missed_pots.add(bet.pot * price / prize if is_strong else -bet.pot)
        if is_bluff and not self.bluff_position:
            self.bluff_position = position_before(position, bet.number)
        if is_strong and not self.value_position:
            self.value_position = position_before(position, bet.number)


class BluffingTally:
    """Judges one bot's calls that end the betting, and its bets in the last round."""

    def __init__(self, game: Variant, rng: Random) -> None:
        self._game, self._rng = game, rng
        self._calls = defaultdict[_StreetAndSize, _FinalCalls](_FinalCalls)
        self._bets = defaultdict[_StreetAndSize, _FinalBets](_FinalBets)

    def add(self, decision: SituatedTurn, position: str) -> None:
        """Take in a decision of the bot's. `position` is its whole hand."""
        turn, situation, faced = decision
        view, kind, rules = turn.view, turn.action.kind, self._game.rules
        assert view
        if not (faced or kind == "raise"):
            return
        is_last = is_last_round(rules, view)
        if faced and (faced.is_all_in or is_last):
            calls = self._calls[turn.street, situation.facing]
            calls.break_even.add(faced.break_even)
            calls.folds += kind == "fold"
            if kind == "call":
                self._add_call(calls, turn, view, position)
        if kind == "raise" and is_last:
            self._bets[turn.street, name_of(turn)].add(turn, self._equity(view), position)

    def _equity(self, view: View) -> float:
        return self._game.equity(view, _SAMPLES, self._rng)

    def _add_call(self, calls: _FinalCalls, turn: Turn, view: View, position: str) -> None:
        final_pot = turn.pot + turn.to_call
        if self._equity(view) * final_pot >= turn.to_call:
            calls.losses.add(0.0)
            return
        calls.without_odds += 1
        # Fresh rollouts measure the loss, since those that picked the call out would overstate it.
        calls.losses.add(turn.to_call - self._equity(view) * final_pot)
        calls.position = calls.position or position_before(position, turn.number)

    def call_rows(self, hands: int) -> list[CallRow]:
        """Return a row for each size that it called."""
        return [
            CallRow(
                street=street.name,
                facing=size,
                calls=calls.losses.count,
                without_odds=share_of(calls.without_odds, calls.losses.count),
                loss=calls.losses.spread_over(hands),
            )
            for street, size in sorted(self._calls, key=_place_in_a_table)
            if (calls := self._calls[street, size]).losses.count
        ]

    def bluff_rows(self) -> list[BluffRow]:
        """Return a row for each size that it bet."""
        return [
            BluffRow(
                street=street.name,
                size=size,
                bets=bets.pot_odds.count,
                bluffs=share_of(bets.bluffs, bets.pot_odds.count),
                below_strong=share_of(bets.below_strong, bets.pot_odds.count),
                balanced=bets.pot_odds.mean,
            )
            for street, size in sorted(self._bets, key=_place_in_a_table)
            for bets in [self._bets[street, size]]
        ]

    def suspicions(self, hands: int) -> Iterator[Suspicion]:
        """Yield a test of each size that it called, and two of each size that it bet."""
        for (street, size), calls in self._calls.items():
            if calls.losses.count >= FEWEST_DECISIONS:
                yield _calling_too_light(f"{size} {street.phrase}", calls, hands)
        for (street, size), bets in self._bets.items():
            if bets.pot_odds.count >= FEWEST_DECISIONS:
                yield _bluffing_too_much(f"{plural_of(size)} {street.phrase}", bets, hands)
                yield _bluffing_too_little(f"{plural_of(size)} {street.phrase}", bets, hands)


def _place_in_a_table(key: _StreetAndSize) -> tuple[Street, int]:
    street, size = key
    return street, FACINGS.index(size)


def _calling_too_light(what: str, calls: _FinalCalls, hands: int) -> Suspicion:
    """Against a bettor of the best and the worst hands, a sound call may lack those odds too."""
    count, faced, break_even = calls.losses.count, calls.break_even.count, calls.break_even.mean
    line = (
        f"folds only {calls.folds / faced:.0%} to {what}, and {calls.without_odds / count:.0%} of "
        "its calls lack the odds even against a random hand"
    )
    p_values = (
        p_value_of_hits(faced - calls.folds, faced, 1 - break_even + TOLERANCE),
        p_value_of_hits(calls.without_odds, count, _CLOSE_CALLS),
    )
    return Suspicion(leak_of("calling", line, calls.position, calls.losses, hands), max(p_values))


def _bluffing_too_much(what: str, bets: _FinalBets, hands: int) -> Suspicion:
    count, balanced = bets.pot_odds.count, bets.pot_odds.mean
    line = f"bluffs with {bets.bluffs / count:.0%} of its {what}, where {balanced:.0%} is balanced"
    leak = leak_of("overbluffing", line, bets.bluff_position, bets.call_gains, hands)
    return Suspicion(leak, p_value_of_hits(bets.bluffs, count, balanced + TOLERANCE))


def _bluffing_too_little(what: str, bets: _FinalBets, hands: int) -> Suspicion:
    count, balanced = bets.pot_odds.count, bets.pot_odds.mean
    value_bets = count - bets.below_strong
    line = (
        f"has a strong hand for {value_bets / count:.0%} of its {what}, where {balanced:.0%} "
        "could be bluffs"
    )
    leak = leak_of("underbluffing", line, bets.value_position, bets.missed_pots, hands)
    return Suspicion(leak, p_value_of_hits(value_bets, count, 1 - balanced + TOLERANCE))
