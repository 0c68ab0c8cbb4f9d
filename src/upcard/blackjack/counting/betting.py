"""What a ramp and a bankroll make of a simulated table: the win rate, SCORE, N0 and the risks."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated

from pydantic import Field, field_validator, model_validator

from upcard.blackjack.counting.count_table import CountTable
from upcard.blackjack.counting.ramps import FLAT_RAMP, MAX_BET, Ramp, best_ramp
from upcard.blackjack.counting.risk import chance_of_reaching, risk_of_ruin, safety_for_risk
from upcard.core.errors import SettingError
from upcard.core.settings import Settings

SCORE_SCALE = 1e6
"""SCORE is the win in 100 rounds with a bankroll of 10,000, at the Kelly stakes."""

_ERRORS_IN_AN_INTERVAL = 1.96
_LEAST_ERRORS_FOR_A_RAMP = 5
_LEAST_TOP_BETS = 10
_Amount = Annotated[float, Field(ge=1e-6, le=1e15)]


class BetSettings(Settings):
    """How to bet. Each field has the name of its command-line flag. Amounts are in any one unit.

    Attributes:
        ramp: Pairs of a count and the bet from that count up, such as "0:1,1:2,2:4". Below the
            first, its bet stands, and a bet of 0 sits the round out. By default the bet is 1.
        spread: In place of a ramp, find the best one whose largest bet is at most so many times its
            least. With a bankroll, that wins the most within the risk. Without one, it has the best
            SCORE from a least bet of one chip.
        bankroll: What may be lost.
        risk: The highest risk of ruin that the best ramp may have.
        chip: The best ramp's bets are multiples of this.
        sit_out: Whether the best ramp may sit out the bad counts.
        hours: How long the bankroll must last, or how soon the goal must be reached.
        goal: A win at which play stops.
        rounds_per_hour: The rounds that are dealt in an hour, played or not.

    Example:
        >>> BetSettings(ramp="0:1, 2:4", bankroll=400).ramp
        '0:1,2:4'
    """

    ramp: str | None = None
    spread: Annotated[float, Field(ge=1, le=10_000)] | None = None
    bankroll: _Amount | None = None
    risk: Annotated[float, Field(gt=0, lt=1)] = 0.05
    chip: Annotated[float, Field(ge=0.001, le=MAX_BET)] = 1.0
    sit_out: bool = False
    hours: _Amount | None = None
    goal: _Amount | None = None
    rounds_per_hour: _Amount = 100.0

    @field_validator("ramp")
    @classmethod
    def _read_ramp(cls, text: str | None) -> str | None:
        return None if text is None else str(Ramp.parse(text))

    @model_validator(mode="after")
    def _check_what_goes_together(self) -> "BetSettings":
        if self.ramp is not None and self.spread is not None:
            raise SettingError("spread", "finds a ramp, so it cannot go with a given one.")
        needs = {
            "spread": ("risk", "chip", "sit_out"),
            "bankroll": ("risk", "hours", "goal"),
        }
        for needed, names in needs.items():
            for name in names:
                is_given = getattr(self, name) != type(self).model_fields[name].default
                if is_given and getattr(self, needed) is None:
                    raise SettingError(name, f"needs a {needed} too.")
        return self


FLAT_BETTING = BetSettings()


@dataclass(frozen=True)
class Outlook:
    """What a ramp wins and risks. Amounts are in the unit of its bets.

    A round that is sat out still counts as a round.

    Attributes:
        ramp: The ramp, as given or as found.
        ev: The mean win in a round.
        stderr: Its standard error, which allows for the rounds of a shoe being dependent.
        sd: The standard deviation of a round.
        mean_bet: The mean initial bet.
        played: The share of the rounds that have a bet.
        ev_per_hour: The mean win in an hour.
        score: A million times the square of `ev / sd`, with the sign of `ev`.
        score_stderr: Its standard error.
        n0: The rounds after which the mean win equals one deviation. None without an edge.
        risk_of_ruin: The chance of ever losing the bankroll. None without a bankroll.
        risk_of_ruin_ci: Its 95% interval, from the error of `ev`.
        ruin_chance: The chance of ruin within the hours and before the goal, if either is given.
        goal_chance: The chance of reaching the goal within the hours and before ruin.
    """

    ramp: str
    ev: float
    stderr: float
    sd: float
    mean_bet: float
    played: float
    ev_per_hour: float
    score: float
    score_stderr: float
    n0: float | None
    risk_of_ruin: float | None
    risk_of_ruin_ci: tuple[float, float] | None
    ruin_chance: float | None
    goal_chance: float | None


def outlook(table: CountTable, betting: BetSettings) -> Outlook:
    """Return what some betting makes of a table."""
    ramp = _ramp_of(table, betting)
    bets = ramp.bets(table.counts)
    ev, variance = map(float, table.ev_and_variance(bets))
    stderr = math.sqrt(max(float(bets @ table.covariance @ bets), 0))
    sd = math.sqrt(max(variance, 0))
    risk = interval = ruin_chance = goal_chance = None
    bankroll, goal = betting.bankroll, betting.goal
    if bankroll is not None and sd > 0:
        margin = _ERRORS_IN_AN_INTERVAL * stderr
        risk, low, high = (risk_of_ruin(ev + by, variance, bankroll) for by in (0, margin, -margin))
        interval = low, high
        rounds = None if betting.hours is None else betting.hours * betting.rounds_per_hour
        if rounds is not None or goal is not None:
            ruin_chance = chance_of_reaching(-ev, variance, bankroll, goal, rounds)
        if goal is not None:
            goal_chance = chance_of_reaching(ev, variance, goal, bankroll, rounds)
    score_per_ev = SCORE_SCALE * abs(ev) / variance if sd > 0 else 0.0
    return Outlook(
        ramp=str(ramp),
        ev=ev,
        stderr=stderr,
        sd=sd,
        mean_bet=float(bets @ table.frequencies),
        played=float(table.frequencies[bets > 0].sum()),
        ev_per_hour=ev * betting.rounds_per_hour,
        score=score_per_ev * ev,
        score_stderr=2 * score_per_ev * stderr,
        n0=variance / ev**2 if ev > 0 else None,
        risk_of_ruin=risk,
        risk_of_ruin_ci=interval,
        ruin_chance=ruin_chance,
        goal_chance=goal_chance,
    )


def betting_warnings(betting: BetSettings, result: Outlook) -> Iterator[str]:
    """Say where the bets are not what was asked for, or their figures cannot be trusted."""
    if result.played == 0:
        yield "The ramp bets at no count that came up."
    top_bet = max(bet for _, bet in Ramp.parse(result.ramp).steps)
    if betting.bankroll is not None and betting.bankroll < _LEAST_TOP_BETS * top_bet:
        yield f"The bankroll is under {_LEAST_TOP_BETS} top bets, so the risks are only rough."
    if betting.spread is None:
        return
    if result.ev <= 0:
        yield f"No ramp with a spread of {betting.spread:g} beats this game."
    elif result.ev < _LEAST_ERRORS_FOR_A_RAMP * result.stderr:
        yield "The best ramp's win is close to its error, so it may fit luck. Simulate more rounds."
    if result.ev > 0 and (result.risk_of_ruin or 0) > betting.risk * (1 + 1e-9):
        yield (
            f"No ramp in chips of {betting.chip:g} keeps the risk of ruin to {betting.risk:.1%}, "
            "so this is the safest. It needs a larger bankroll or a smaller chip."
        )


def _ramp_of(table: CountTable, betting: BetSettings) -> Ramp:
    if betting.spread is None:
        return Ramp.parse(betting.ramp or FLAT_RAMP)
    safety = None if betting.bankroll is None else safety_for_risk(betting.risk, betting.bankroll)
    return best_ramp(
        table, betting.spread, betting.chip, sit_out=betting.sit_out, least_safety=safety
    )
