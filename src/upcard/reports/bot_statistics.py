"""Each bot's section in the report of a match or tournament, computed from the run's log.

A section has the bot's winnings over time, a breakdown of those winnings by how the games went
(its seat, the last street, and so on), in poker its leaks, and replays of its largest losses. For
the hands of an official engine, all that comes from the lines of its log.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from markupsafe import Markup
from numpy.typing import NDArray

from upcard.arena.game_log import GameRecord, logged_games
from upcard.core.errors import InputError
from upcard.core.game import Narrator
from upcard.display.leaks import leak_pieces
from upcard.poker.pokerbots import histories
from upcard.poker.rules.variant import Variant
from upcard.reports.leaks import read_leaks
from upcard.reports.log_aggregation import BotAggregator, PayoffSums
from upcard.reports.narrators import stored_game_spec
from upcard.reports.plots import Curve, Plot
from upcard.reports.replays import Replay, replay_of
from upcard.runtime.run_files import LOG_FILE
from upcard.runtime.runs import Run

_MAX_BYTES_CLASSIFIED = 20_000_000
"""Classifying a game means replaying it. In a longer log, only some of the deals are classified."""
_MAX_REPLAYS_PER_BOT = 8
_MAX_REPLAYS_PER_PAGE = 32
_MAX_REPLAY_STEPS_PER_PAGE = 2500
_MAX_BYTES_READ_FOR_LEAKS = 2_000_000
_BAND_STANDARD_ERRORS = 2


class BreakdownRow(NamedTuple):
    """The games that had one outcome, formatted as a row of a table."""

    outcome: str
    games: str
    mean: str
    total: str
    bar: float
    """The total as a share of the largest one in the table, from -1 to 1."""


class BotStatistics(NamedTuple):
    """What the template `bot_statistics.html` shows of one bot.

    Attributes:
        bot: Its name.
        games: How many of its games are in the log.
        winnings: The plot of its cumulative winnings.
        breakdown: The rows of the table of winnings, under the title of each category.
        classified_games: How many of its games that table counts.
        leaks: The HTML of its leaks and frequencies, or nothing if the game is not poker.
        replays: Its largest losses.
    """

    bot: str
    games: int
    winnings: Plot
    breakdown: dict[str, list[BreakdownRow]]
    classified_games: int
    leaks: list[Markup]
    replays: list[Replay]


def read_bot_statistics(
    run: Run,
    names: Sequence[str],
    stderrs: Mapping[int, float | None],
    games: int | None,
    narrator: Narrator | None,
) -> list[BotStatistics]:
    """Return the statistics of some of a run's bots, or an empty list if the run has no log.

    Args:
        run: A match or a tournament.
        names: The names of all its bots, in the run's order.
        stderrs: The bots to describe, by their index in `names`, each with the standard error of
            its mean. The errors are None while the run is unfinished.
        games: How many games each bot has played, or None while the run is unfinished.
        narrator: That of the run's game, without which a position is not replayed.

    Raises:
        InputError: The log is damaged, or it lacks some games of a finished run.
    """
    log = run.folder / LOG_FILE
    if not (stderrs and has_log(run)):
        return []
    max_replays = min(_MAX_REPLAYS_PER_BOT, _MAX_REPLAYS_PER_PAGE // len(stderrs))
    max_steps = _MAX_REPLAY_STEPS_PER_PAGE // (max_replays * len(stderrs))
    aggregators = {bot: BotAggregator(max_replays) for bot in stderrs}
    try:
        _aggregate_log(run, len(names), narrator, aggregators)
        if games and not run.manifest.log_is_partial:
            _require_all_games(aggregators.values(), games)
        leaks = _leaks(run, names, list(stderrs), narrator)
        return [
            BotStatistics(
                bot=names[bot],
                games=aggregator.plain.games,
                winnings=_winnings_plot(aggregator, stderrs[bot]),
                breakdown=_breakdown_rows(aggregator, _outcome_order(aggregator, narrator)),
                classified_games=aggregator.classified_games,
                leaks=leaks.get(bot, []),
                replays=[
                    replay_of(loss, narrator, names, max_steps)
                    for loss in aggregator.largest_losses()
                ],
            )
            for bot, aggregator in aggregators.items()
            if aggregator.plain.games
        ]
    except InputError as error:
        names_the_run = str(run.folder) in str(error)
        raise InputError(str(error) if names_the_run else f"{log} is damaged: {error}") from None


def bots_in_log(run: Run, bot_count: int) -> set[int]:
    """Return the indices of the bots that have a game in a run's log."""
    games = logged_games(run, bot_count) if has_log(run) else ()
    return {bot for game in games for bot in game.seats}


def has_log(run: Run) -> bool:
    """Return whether a run has a line for each game."""
    return bool(run.manifest.settings.get("log")) and (run.folder / LOG_FILE).is_file()


def _aggregate_log(
    run: Run, bot_count: int, narrator: Narrator | None, aggregators: Mapping[int, BotAggregator]
) -> None:
    stride = _classification_stride((run.folder / LOG_FILE).stat().st_size)
    for game in logged_games(run, bot_count):
        is_sampled = game.deal % stride == 0
        for seat, bot in enumerate(game.seats):
            if bot in aggregators:
                outcomes = _facets(game, seat, narrator) if is_sampled else {}
                aggregators[bot].add(game, seat, outcomes)


def _leaks(
    run: Run, names: Sequence[str], bots: Sequence[int], narrator: Narrator | None
) -> dict[int, list[Markup]]:
    game = narrator.game if narrator and isinstance(narrator.game, Variant) else None
    if game is None and stored_game_spec(run) is not None:
        return {}
    reports = read_leaks(run, game, names, bots, _MAX_BYTES_READ_FOR_LEAKS)
    return {bot: list(leak_pieces(report)) for bot, report in reports.items() if report.hands}


def _facets(game: GameRecord, seat: int, narrator: Narrator | None) -> dict[str, str]:
    if game.history:
        return histories.facets(game.history, seat)
    return narrator.facets(game.position, seat) if narrator and game.position else {}


def _outcome_order(aggregator: BotAggregator, narrator: Narrator | None) -> Sequence[str]:
    if narrator:
        return narrator.outcomes
    streets = list(aggregator.streets)[: histories.MAX_STREETS]
    return [*histories.FIXED_OUTCOMES, *streets]


def _classification_stride(log_bytes: int) -> int:
    """Return n, such that every nth deal is classified."""
    stride = log_bytes // _MAX_BYTES_CLASSIFIED + 1
    # Seats alternate with the deal, so an even stride would always find a bot in the same seat.
    return stride + 1 if stride % 2 == 0 else stride


def _require_all_games(aggregators: Iterable[BotAggregator], games: int) -> None:
    if any(aggregator.plain.games != games for aggregator in aggregators):
        raise InputError(
            f"it lacks some of a bot's {games:,} games. Move it away for a shorter page."
        )


def _winnings_plot(aggregator: BotAggregator, stderr: float | None) -> Plot:
    games, plain, corrected = aggregator.running_totals()

    def band(stderr_of_mean: float | None) -> NDArray[np.float64] | None:
        if stderr_of_mean is None:
            return None
        # If the mean of all N games has the error s, a total of n games has the error s√(nN).
        return _BAND_STANDARD_ERRORS * stderr_of_mean * np.sqrt(games * aggregator.plain.games)

    if stderr is None:
        stderr = aggregator.corrected.stderr
    if np.array_equal(plain, corrected):
        curves = [Curve("", plain, band(stderr))]
    else:
        curves = [
            Curve("Corrected for luck", corrected, band(stderr)),
            Curve("As played", plain, band(aggregator.plain.stderr)),
        ]
    return Plot(games, curves, "Games", "Winnings", levels=[("", 0.0)])


def _breakdown_rows(
    aggregator: BotAggregator, outcome_order: Sequence[str]
) -> dict[str, list[BreakdownRow]]:
    breakdown = aggregator.breakdown
    totals = [abs(sums.total) for outcomes in breakdown.values() for sums in outcomes.values()]
    largest_total = max(totals, default=0) or 1

    def row(outcome: str, sums: PayoffSums) -> BreakdownRow:
        error = "" if sums.stderr is None else f" ± {sums.stderr:.2f}"
        return BreakdownRow(
            outcome=outcome,
            games=f"{sums.games:,}",
            mean=f"{sums.mean:+z.2f}{error}",
            total=f"{sums.total:+z,.0f}",
            bar=sums.total / largest_total,
        )

    return {
        category: [row(name, outcomes[name]) for name in outcome_order if name in outcomes]
        for category, outcomes in breakdown.items()
    }
