"""The leaks of the bots in a poker run, for `upcard leaks` and for the run's page."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence

import numpy as np

from upcard.arena.contests import first_safe_lead, is_locked
from upcard.core.game import CONTEST_DEALS
from upcard.core.progress import OnProgress, Progress, ignore_progress
from upcard.poker.leaks.results import LeakReport
from upcard.poker.leaks.study import LeakStudy
from upcard.poker.rules.variant import BLINDS, Variant
from upcard.reports.logged_hands import HandInLog, PokerLog
from upcard.runtime.manifests import stored_settings
from upcard.runtime.run_files import LOG_FILE
from upcard.runtime.runs import Run

_UNNAMED_GAME = "Pokerbots"
_BYTES_OF_A_LINE = 130
"""About so many, which is good enough for a progress bar."""


def read_leaks(
    run: Run,
    game: Variant | None,
    names: Sequence[str],
    bots: Collection[int],
    most_bytes: int,
    progress: OnProgress = ignore_progress,
) -> dict[int, LeakReport]:
    """Return the leaks of some of a run's bots, from one pass over its log.

    Args:
        run: A match or a tournament of poker that has a log.
        game: Its variant, or None if it has only an engine's lines.
        names: The names of all its bots, in the run's order.
        bots: The places of those to read.
        most_bytes: About how much of the log to read.
        progress: A function that is called after each contest.

    Raises:
        InputError: The log is damaged.
    """
    log = PokerLog(run, game, len(names), bots, most_bytes)
    studies = {bot: LeakStudy(log.game, knows_holes=log.knows_holes) for bot in bots}
    fold_cost = log.game.fold_cost if log.game else sum(BLINDS) / 2
    expected = min((run.folder / LOG_FILE).stat().st_size, most_bytes) // _BYTES_OF_A_LINE
    folded_out, done = Counter[int](), 0
    for contest in log.contests():
        for bot in studies.keys() & set(contest[0].record.seats):
            played = _before_any_lock(contest, bot, fold_cost)
            folded_out[bot] += len(contest) - len(played)
            for record, position, turns in played:
                studies[bot].add(turns, record.seats.index(bot), position)
        done += len(contest)
        progress(Progress(done, max(done, expected), "reading the hands"))

    with stored_settings(run.folder):
        stored_game = run.manifest.settings.get("game")
        name = str(stored_game["name"]) if stored_game else _UNNAMED_GAME
    return {
        bot: study.report(
            name, names[bot], list(_notes(run, log, folded_out[bot])), run.manifest.seed, run.folder
        )
        for bot, study in studies.items()
    }


def _before_any_lock(contest: list[HandInLog], bot: int, fold_cost: float) -> list[HandInLog]:
    """Leave out the hands in which a bot folds out a safe lead, which is no leak."""
    records = (hand.record for hand in contest)
    payoffs = np.array([each.payoff if each.seats[0] == bot else -each.payoff for each in records])
    if not (fold_cost and is_locked(payoffs, CONTEST_DEALS, fold_cost)):
        return contest
    lead = first_safe_lead(payoffs, CONTEST_DEALS, fold_cost)
    return contest[: lead.hands] if lead else contest


def _notes(run: Run, log: PokerLog, folded_out: int) -> Iterator[str]:
    if folded_out:
        yield f"It folded out safe leads in its contests. Those {folded_out:,} hands are left out."
    if log.is_sampled:
        yield "The log is long, so only evenly spaced parts of it were read."
    if not run.is_finished:
        yield "The run is not finished."
