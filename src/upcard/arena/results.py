"""What a match and a tournament return."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np

from upcard.arena.contests import shares_from_counts, win_chance_interval
from upcard.arena.estimates import Sample
from upcard.arena.ranking import rank_bots
from upcard.core.displayable import Displayable
from upcard.core.results import json_of
from upcard.runtime.spreadsheets import csv_text

_MAX_PAIRS_NAMED = 10

Matrix = tuple[tuple[float, ...], ...]


@dataclass(frozen=True)
class Contests:
    """How the first bot did in contests, by its totals with luck included.

    Attributes:
        won: The contests that it won.
        lost: Those that it lost.
        drawn: Those in which the totals were equal.
        win_chance: Its chance of winning a contest. A draw counts half.
        ci: The 95% interval of that chance, in which a contest and its mirror are one sample.
    """

    won: int
    lost: int
    drawn: int
    win_chance: float = math.nan
    ci: tuple[float, float] = (0.0, 1.0)

    def __post_init__(self) -> None:
        if math.isnan(self.win_chance):  # A stored run of format 1 has only the counts.
            shares = shares_from_counts(self.won, self.lost, self.drawn)
            object.__setattr__(self, "win_chance", shares.mean)
            object.__setattr__(self, "ci", win_chance_interval(shares))


@dataclass(frozen=True)
class BeforeLock:
    """The hands before either bot could have won its contest by folding all the rest.

    Attributes:
        n: The number of those hands.
        mean: The first bot's payoff a hand in them.
        stderr: The standard error of that mean.
        fold_cost: The average cost of folding a hand, by which a lead was judged to be safe.
        safe_leads: For each bot, the contests in which it was the first to have a safe lead.
        locks: For each bot, the contests that it was seen to end by folding such a lead out.
            A run of format 1 has None for whichever of these three it did not keep.
    """

    n: int
    mean: float
    stderr: float
    fold_cost: float | None = None
    safe_leads: tuple[int, int] | None = None
    locks: tuple[int, int] | None = None


@dataclass(frozen=True)
class Dropouts:
    """The contests that an official engine finished without a bot, for one cause.

    Attributes:
        cause: "ran out of time", or "crashed or disconnected".
        contests: The number of those contests.
        earliest_hand: The earliest hand of a contest at which it happened, counted from 1.
        missed_decisions: How many decisions the engine then made for the bot, in all.
    """

    cause: str
    contests: int
    earliest_hand: int
    missed_decisions: int


@dataclass(frozen=True)
class Match(Displayable):
    """How the first of two bots did against the second.

    Attributes:
        game: The game, as it was named.
        bots: The two bots, as they were named.
        n: The number of games played, half in each seat.
        mean: The first bot's payoff a game, in `unit`.
        stderr: The standard error of that mean.
        ci: Its 95% interval: a t-interval, or if `until_decided` a confidence sequence. With too
            few independent samples it is the whole range of the payoffs.
        verdict: "better" or "worse" if the interval leaves out 0, and otherwise "undecided".
        plain_mean: The mean of the payoffs as they were, without the correction for luck.
        plain_stderr: Its standard error, as if the games were not mirrored.
        variance_ratio: How many times as many games the plain mean would need for the same error.
            It is None if no variance is left.
        luck_corrected: Whether the luck of the cards was subtracted from `mean`.
        win_rate: The share of the games that the first bot won. A draw counts half.
        contests: The chance of winning a contest, or None if hands did not come in contests.
        before_lock: The result before either bot had a safe lead, or None likewise.
        faults: For each bot, how often the game's default action had to stand in for its own.
        first_faults: For each bot, the first such error with its position, or None.
        sample: What the interval takes to be independent: "game", "pair" or "block".
        until_decided: Whether the match stopped as soon as it was decided.
        warnings: Reasons to distrust the result.
        notes: Remarks on what the result means.
        unit: What a payoff is measured in, such as "chips a hand".
        seed: The seed that repeats the match.
        run: The run's folder, or None if there is none.
        games_needed: If the match is undecided for want of independent samples, about how many
            games in all would decide it, should the rest go like these. Otherwise None.
        dropouts: For each bot, how it left any contests of an official engine early.
        estimator: What `mean` is. "plain" is the mean payoff, and "paired" the same with an error
            over mirrored deals. "luck" also subtracts the luck of the cards, and "aivat" that of a
            bot's private cards and random choices too.
    """

    game: str
    bots: tuple[str, str]
    n: int
    mean: float
    stderr: float
    ci: tuple[float, float]
    verdict: Literal["better", "worse", "undecided"]
    plain_mean: float
    plain_stderr: float
    variance_ratio: float | None
    luck_corrected: bool
    win_rate: float
    contests: Contests | None
    before_lock: BeforeLock | None
    faults: tuple[int, int]
    first_faults: tuple[str | None, str | None]
    sample: Sample
    until_decided: bool
    warnings: tuple[str, ...]
    notes: tuple[str, ...]
    unit: str
    seed: int
    run: Path | None
    games_needed: int | None = None
    dropouts: tuple[tuple[Dropouts, ...], tuple[Dropouts, ...]] = ((), ())
    estimator: str = ""

    def __post_init__(self) -> None:
        if not self.estimator:
            unless_corrected = "plain" if self.sample == "game" else "paired"
            object.__setattr__(
                self, "estimator", "luck" if self.luck_corrected else unless_corrected
            )

    def to_json(self) -> dict[str, Any]:
        """Return what `upcard match --json` prints."""
        return json_of(self)


@dataclass(frozen=True)
class Standing:
    """A bot's place in a tournament, by its mean payoff over all its opponents."""

    bot: str
    rank: int
    rank_range: tuple[int, int]
    """The best and worst rank that it may truly have. These hold for all bots at once, at 95%."""
    mean: float
    stderr: float
    faults: int


@dataclass(frozen=True)
class Tournament(Displayable):
    """A round robin. Each matrix is row against column, in the order of `bots`.

    Attributes:
        game: The game, as it was named.
        bots: The bots, as they were named.
        n: The number of games that each pair played.
        mean: The matrix of mean payoffs a game, in `unit`.
        stderr: The matrix of their standard errors.
        win_rate: The matrix of the shares of games won. A draw counts half.
        ranking: Each bot's standing, the best first.
        first_faults: For each bot, its first error with the position, or None.
        warnings: Reasons to distrust the result, each with the pairs that it is about.
        notes: Remarks on what the result means.
        unit: What a payoff is measured in, such as "chips a hand".
        seed: The seed that repeats the tournament.
        run: The run's folder, or None if there is none.
        margin: The matrix of the half-widths of the means' 95% intervals. A stored run of
            format 1 has none.
        estimator: The matrix of each `Match.estimator`. Such a run has none of these either.
    """

    game: str
    bots: tuple[str, ...]
    n: int
    mean: Matrix
    stderr: Matrix
    win_rate: Matrix
    ranking: tuple[Standing, ...]
    first_faults: tuple[str | None, ...]
    warnings: tuple[str, ...]
    notes: tuple[str, ...]
    unit: str
    seed: int
    run: Path | None
    margin: Matrix = ()
    estimator: tuple[tuple[str, ...], ...] = ()

    def __post_init__(self) -> None:
        matrices = (self.mean, self.stderr, self.win_rate, self.margin or self.stderr)
        sizes = {len(row) for matrix in matrices for row in (matrix, *matrix, self.first_faults)}
        if sizes != {len(self.bots)} or sorted(s.bot for s in self.ranking) != sorted(self.bots):
            raise ValueError("a tournament's matrices and ranking must be of its bots")

    @classmethod
    def of(cls, bots: Sequence[str], matches: Sequence[Match]) -> "Tournament":
        """Gather the matches of every pair of bots, in the order of `itertools.combinations`."""
        shape = len(bots), len(bots)
        mean, stderr, margin = np.zeros(shape), np.zeros(shape), np.zeros(shape)
        win_rate = np.full(shape, 0.5)
        estimator = np.full(shape, "", object)
        faults = [0] * len(bots)
        first_faults: list[str | None] = [None] * len(bots)
        for (a, b), match in zip(itertools.combinations(range(len(bots)), 2), matches, strict=True):
            mean[a, b], mean[b, a] = match.mean, 0.0 - match.mean  # That is never -0.0.
            stderr[a, b] = stderr[b, a] = match.stderr
            margin[a, b] = margin[b, a] = max(abs(end - match.mean) for end in match.ci)
            win_rate[a, b], win_rate[b, a] = match.win_rate, 1 - match.win_rate
            estimator[a, b] = estimator[b, a] = match.estimator
            for side, bot in enumerate((a, b)):
                faults[bot] += match.faults[side]
                first_faults[bot] = first_faults[bot] or match.first_faults[side]

        ranks, rank_ranges = rank_bots(mean, margin)
        opponents = len(bots) - 1
        standings = [
            Standing(
                bot=name,
                rank=ranks[bot],
                rank_range=rank_ranges[bot],
                mean=float(mean.sum(axis=1)[bot]) / opponents,
                stderr=float(np.sqrt((stderr[bot] ** 2).sum())) / opponents,
                faults=faults[bot],
            )
            for bot, name in enumerate(bots)
        ]
        first = matches[0]
        return cls(
            game=first.game,
            bots=tuple(bots),
            n=first.n,
            mean=tuple(map(tuple, mean.tolist())),
            stderr=tuple(map(tuple, stderr.tolist())),
            win_rate=tuple(map(tuple, win_rate.tolist())),
            ranking=tuple(sorted(standings, key=lambda standing: standing.rank)),
            first_faults=tuple(first_faults),
            warnings=_gathered_warnings(matches),
            notes=tuple(dict.fromkeys(note for match in matches for note in match.notes)),
            unit=first.unit,
            seed=first.seed,
            run=first.run,
            margin=tuple(map(tuple, margin.tolist())),
            estimator=tuple(map(tuple, estimator.tolist())),
        )

    def to_json(self) -> dict[str, Any]:
        """Return what `upcard tournament --json` prints."""
        return json_of(self)

    def to_csv(self) -> str:
        """Return a row for each bot against each other one."""
        rows: list[Sequence[str | float]] = [("bot", "opponent", "n", "mean", "stderr", "win_rate")]
        for a, b in itertools.permutations(range(len(self.bots)), 2):
            figures = self.mean[a][b], self.stderr[a][b], self.win_rate[a][b]
            rows.append((self.bots[a], self.bots[b], self.n, *figures))
        return csv_text(rows)


def _gathered_warnings(matches: Sequence[Match]) -> tuple[str, ...]:
    """Return each warning once, after the pairs that it is about."""
    pairs: dict[str, list[str]] = {}
    for match in matches:
        for text in match.warnings:
            pairs.setdefault(text, []).append(" v ".join(match.bots))
    warnings = []
    for text, named in pairs.items():
        unnamed = len(named) - _MAX_PAIRS_NAMED
        more = f" and {unnamed:,} more" if unnamed > 0 else ""
        warnings.append(f"{', '.join(named[:_MAX_PAIRS_NAMED])}{more}: {text}")
    return tuple(warnings)
