"""Ramps, which say what to bet at each count, and the search for the best one."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from upcard.blackjack.counting.count_table import CountTable
from upcard.blackjack.counting.game import MAX_COUNT, Integers
from upcard.blackjack.exact.hands import Floats
from upcard.core.errors import SettingError, quoted

FLAT_RAMP = "0:1"
MAX_BET = 1e9

_STEP = re.compile(r"([-+]?[0-9]{1,9}):([-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+))")
_MAX_LEAST_BETS = 400
_LEAST_SHARE_PLAYED = 0.01
_STEEPNESSES = np.geomspace(1, 1e5, 600)
"""The ramps that are tried bet these multiples of the least bet, times the count's Kelly share."""


@dataclass(frozen=True)
class Ramp:
    """Pairs of a count and the bet from that count up. Below the first, its bet stands.

    A bet of 0 sits the round out.
    """

    steps: tuple[tuple[int, float], ...]

    @classmethod
    def parse(cls, text: str) -> "Ramp":
        """Read a text such as "0:1,2:4", or raise an error that names the fault."""
        plain = re.sub(r"\s*:\s*", ":", str(text).replace("\N{MINUS SIGN}", "-"))
        steps: list[tuple[int, float]] = []
        for word in re.findall(r"[^\s,;]+", plain) or [""]:
            step = _STEP.fullmatch(word)
            if not step:
                raise SettingError(
                    "ramp",
                    f"has {quoted(word)}, which is not a whole count, a colon and a bet. Write it "
                    "as 0:1,1:2,2:4.",
                )
            count, bet = int(step[1]), float(step[2])
            if abs(count) > MAX_COUNT:
                raise SettingError("ramp", f"has the count {count}. Counts end at ±{MAX_COUNT}.")
            if not 0 <= bet <= MAX_BET:
                raise SettingError("ramp", f"bets {bet:g}. A bet is from 0 to {MAX_BET:,.0f}.")
            if steps and count <= steps[-1][0]:
                raise SettingError(
                    "ramp", f"has the count {count} after {steps[-1][0]}. Its counts must rise."
                )
            steps.append((count, bet))
        if not any(bet for _, bet in steps):
            raise SettingError("ramp", "never bets. Give some count a bet above 0.")
        return cls(tuple(steps))

    @classmethod
    def from_bets(cls, counts: Integers, bets: Floats) -> "Ramp":
        """Return the shortest ramp that makes these bets at these counts."""
        rises = np.flatnonzero(np.diff(bets)) + 1
        first = int(counts[rises[0]]) - 1 if len(rises) else 0
        later = zip(counts[rises].tolist(), bets[rises].tolist(), strict=True)
        return cls(((first, float(bets[0])), *later))

    def bets(self, counts: Integers) -> Floats:
        """Return the bet at each of `counts`."""
        starts, bets = np.array(self.steps).T
        return np.asarray(bets[np.maximum(np.searchsorted(starts, counts, side="right") - 1, 0)])

    def __str__(self) -> str:
        return ",".join(
            f"{count}:{np.format_float_positional(bet, 9, trim='-')}" for count, bet in self.steps
        )


def best_ramp(
    table: CountTable, spread: float, chip: float, *, sit_out: bool, least_safety: float | None
) -> Ramp:
    """Return the ramp that wins the most, in whole chips and within a spread.

    The best bets are in proportion to the edge over the mean square (Kelly), cut off at the least
    and the largest bet. So only two numbers are searched: the least bet, and the proportion.

    Args:
        table: What a unit bet wins at each count.
        spread: The largest bet may be so many times the least.
        chip: Every bet is a multiple of this.
        sit_out: Whether a count may have no bet.
        least_safety: The least EV over variance, which sets the risk of ruin. If no ramp reaches
            it, the safest is returned. With None, it is the best SCORE from a bet of one chip.
    """
    best_key, best_bets = (False, -math.inf), np.full(len(table.counts), chip)
    kelly = _kelly_shares(table)
    for least in _least_bets(kelly, chip, least_safety):
        wished = least * _STEEPNESSES[:, None] * kelly
        chips = np.rint(wished).clip(least, math.floor(min(least * spread, MAX_BET / chip) + 1e-9))
        if sit_out:  # Below half of the least bet, no bet is nearer to the wish.
            chips[wished < least / 2] = 0
        bets = chip * chips[(chips > 0) @ table.frequencies >= _LEAST_SHARE_PLAYED]
        ev, variance = table.ev_and_variance(bets)
        if least_safety is None:
            is_safe, merit = np.zeros(len(ev), bool), ev / np.sqrt(variance)
        else:
            is_safe = ev / variance >= least_safety
            # Without an edge, the least loss is best.
            merit = np.where(is_safe | (ev <= 0), ev, ev / variance)
        for best in np.lexsort((merit, is_safe))[-1:]:
            if (key := (bool(is_safe[best]), float(merit[best]))) > best_key:
                best_key, best_bets = key, bets[best]
    return Ramp.from_bets(table.counts, best_bets)


def _kelly_shares(table: CountTable) -> Floats:
    """Return each count's edge over its mean square, smoothed so that it never falls.

    The smoothing keeps the luck of a rare count out of the ramp.
    """
    from scipy.optimize import isotonic_regression  # It is slow to import.

    squares = np.maximum(table.squares, 1)  # A rare count may have met nothing but pushes.
    fitted = isotonic_regression(table.edges / squares, weights=table.frequencies * squares)
    return np.asarray(fitted.x)


def _least_bets(kelly: Floats, chip: float, least_safety: float | None) -> Iterator[int]:
    """Yield least bets, in chips, up to the largest that any count's edge could justify."""
    largest = 1.0
    if least_safety is not None:
        largest = max(min(kelly.max() / least_safety, MAX_BET) / chip, 1)
    yield from np.unique(np.geomspace(1, largest, _MAX_LEAST_BETS).astype(np.int64)).tolist()
