"""Sums one bot's games in a single pass over a match's log.

A log can have billions of lines, so the memory used here does not grow with the number of games.
`bot_statistics` turns the sums into the plots and tables of a report.
"""

import heapq
import math
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from upcard.arena.game_log import GameRecord
from upcard.poker.pokerbots import histories

_MAX_BINS = 600
"""The most points on a curve of winnings."""
_MAX_CATEGORIES = 12
"""An unknown engine's log may give any number of them."""


@dataclass(slots=True)
class PayoffSums:
    """The running sums from which a mean payoff and its standard error follow."""

    games: int = 0
    total: float = 0.0
    total_of_squares: float = 0.0

    def add(self, payoff: float) -> None:
        """Count one game."""
        self.games += 1
        self.total += payoff
        self.total_of_squares += payoff * payoff

    @property
    def mean(self) -> float:
        """The mean payoff of a game."""
        return self.total / self.games

    @property
    def stderr(self) -> float | None:
        """The standard error of the mean for independent games, or None after only one game."""
        if self.games < 2:
            return None
        squared_deviations = max(self.total_of_squares - self.total**2 / self.games, 0)
        return math.sqrt(squared_deviations / (self.games - 1) / self.games)


class LostGame(NamedTuple):
    """A game that a bot lost. The fields are ordered so that a larger loss compares as greater.

    Attributes:
        amount: What the bot lost, as a positive number.
        corrected_amount: The same after the correction for luck.
        tie_break: Minus the game's number, so that the earlier of two equal losses is the greater.
        seat: The bot's seat.
        game: The game's line in the log.
    """

    amount: float
    corrected_amount: float
    tie_break: int
    seat: int
    game: GameRecord


class RunningTotals(NamedTuple):
    """A bot's cumulative winnings, in the order of the deals. Each array starts at 0."""

    games: NDArray[np.float64]
    plain: NDArray[np.float64]
    corrected: NDArray[np.float64]


@dataclass(slots=True)
class _DealBin:
    """The sums over a stretch of consecutive deals."""

    games: int = 0
    plain: float = 0.0
    corrected: float = 0.0


class BotAggregator:
    """Collects one bot's winnings over time, their breakdown, and its largest losses.

    Attributes:
        plain: The sums of its payoffs as they were played.
        corrected: The same after the correction for luck.
        breakdown: The sums of its plain payoffs by category and outcome, as in
            `breakdown["Ending"][outcome]`.
        classified_games: How many of its games are counted in `breakdown`.
        streets: The streets of those games in their order, if they come from an engine's log.
    """

    def __init__(self, max_losses: int) -> None:
        self.plain = PayoffSums()
        self.corrected = PayoffSums()
        self.breakdown = defaultdict[str, dict[str, PayoffSums]](lambda: defaultdict(PayoffSums))
        self.classified_games = 0
        self.streets: dict[str, None] = {}
        self._max_losses = max_losses
        self._loss_heap: list[LostGame] = []
        self._deals_per_bin = 1
        self._bins = defaultdict[int, _DealBin](_DealBin)

    def add(self, game: GameRecord, seat: int, outcomes: Mapping[str, str]) -> None:
        """Count a game that the bot played in `seat`.

        `outcomes` gives the game's outcome in each category. If it is empty, the game is left out
        of the breakdown.
        """
        sign = 1 if seat == 0 else -1
        payoff = sign * game.payoff
        corrected = sign * (game.payoff - game.luck)
        self.plain.add(payoff)
        self.corrected.add(corrected)

        while game.deal >= _MAX_BINS * self._deals_per_bin:
            self._merge_neighbouring_bins()
        deal_bin = self._bins[game.deal // self._deals_per_bin]
        deal_bin.games += 1
        deal_bin.plain += payoff
        deal_bin.corrected += corrected

        if outcomes:
            self.classified_games += 1
            if game.history and len(self.streets) < histories.MAX_STREETS:
                self.streets |= dict.fromkeys(histories.streets(game.history))
            for category, outcome in outcomes.items():
                if category in self.breakdown or len(self.breakdown) < _MAX_CATEGORIES:
                    self.breakdown[category][outcome].add(payoff)
        if payoff < 0 and (game.position or game.history):
            self._keep_if_large(-payoff, -corrected, seat, game)

    def running_totals(self) -> RunningTotals:
        """Return the cumulative winnings at the end of each bin of deals."""
        rows = [(each.games, each.plain, each.corrected) for _, each in sorted(self._bins.items())]
        games, plain, corrected = np.cumsum([(0.0, 0.0, 0.0), *rows], axis=0).T
        return RunningTotals(games, plain, corrected)

    def largest_losses(self) -> list[LostGame]:
        """Return the games in which the bot lost most, the largest loss first."""
        return sorted(self._loss_heap, reverse=True)

    def _keep_if_large(self, amount: float, corrected: float, seat: int, game: GameRecord) -> None:
        is_full = len(self._loss_heap) >= self._max_losses
        if is_full and amount < self._loss_heap[0].amount:
            return
        heapq.heappush(self._loss_heap, LostGame(amount, corrected, -self.plain.games, seat, game))
        if is_full:
            heapq.heappop(self._loss_heap)

    def _merge_neighbouring_bins(self) -> None:
        merged = defaultdict[int, _DealBin](_DealBin)
        for index, narrow in self._bins.items():
            wide = merged[index // 2]
            wide.games += narrow.games
            wide.plain += narrow.plain
            wide.corrected += narrow.corrected
        self._bins = merged
        self._deals_per_bin *= 2
