"""Importing the logs of an official Pokerbots engine as a finished match."""

import contextlib
import dataclasses
import itertools
import statistics
from array import array
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from upcard import catalog
from upcard.arena import Match
from upcard.arena.game_log import history_line, log_line
from upcard.arena.runner import BlockResult, GameTraits
from upcard.arena.standings import Entrant, ScoredBlock, Standings
from upcard.catalog.contests import ContestGame, ContestLike, contest_game
from upcard.core.errors import InputError
from upcard.core.game import CONTEST_DEALS, Game
from upcard.jobs.matches import MATCH
from upcard.poker.pokerbots.log_summary import LogAsGame, LogSummary, PossibleGame
from upcard.poker.pokerbots.logs import LogReader
from upcard.poker.pokerbots.years import DEFAULT_YEAR, YEARS
from upcard.poker.rules.hand_rules import FLOP_DEAL, LAST_DEAL
from upcard.runtime.files import PathLike, read_lines, user_path
from upcard.runtime.manifests import Manifest
from upcard.runtime.runs import start_run

_MAX_LOG_BYTES = 100_000_000
_LINES_WRITTEN_AT_ONCE = 1000


class _ReplayedLogs(NamedTuple):
    """What replaying all the hands gave.

    Attributes:
        contest: The game that every hand fits, or None. In that case, all luck is 0.
        logs: Each log's hands as those of that game.
        luck: Seat 0's luck in each hand, through all the logs.
        note: What the user should know of the correction for luck, if anything.
    """

    contest: ContestGame | None
    logs: Sequence[LogAsGame]
    luck: Sequence[float]
    note: str


def import_logs(
    *paths: PathLike, game: ContestLike = None, out: PathLike | None = None, memory: bool = True
) -> Match:
    """Read the logs of contests between two bots, and return them as one match.

    The result is corrected for luck if every hand fits the game. If a log is cut off,
    its finished hands count.

    Args:
        *paths: One or more `gamelog.txt` files of any year, all between the same two players.
        game: A variant that has a dialect, or a year of MIT Pokerbots. By default it is the year
            whose rules fit all the hands.
        out: A folder in which to keep the match as a finished run, or None to keep nothing.
        memory: False declares that neither bot carries anything from one hand to the next.
            Otherwise each log is only one independent sample.

    Returns:
        The match, from the side of the player that the first log's title names first.

    Raises:
        InputError: A file is not a log, is between other players, or repeats another.

    Example:
        >>> log = '''MIT Pokerbots - A vs B
        ... Round #1, A (0), B (0)
        ... A awarded 6
        ... B awarded -6
        ... Round #2, B (-6), A (6)
        ... B awarded 2
        ... A awarded -2
        ... Final, A (4), B (-4)'''
        >>> _ = Path("gamelog.txt").write_text(log)
        >>> import_logs("gamelog.txt").mean
        2.0
    """
    if not paths:
        raise InputError("name at least one game log.")
    files = [user_path(path) for path in paths]
    if game is None:
        contests = [contest_game(year.game) for year in YEARS.values()]
        candidates = [
            PossibleGame(contest.game, contest.dialect, year.log_mark)
            for contest, year in zip(contests, YEARS.values(), strict=True)
        ]
    else:
        contests = [contest_game(game)]
        candidates = [PossibleGame(contests[0].game, contests[0].dialect)]
    logs = [_summary(file, candidates) for file in files]
    _require_one_match(files, logs)
    names = logs[0].names
    replayed = _replay(files, logs, contests)
    blocks = _blocks(logs, replayed)

    traits = _traits(logs, replayed.contest)
    standings = Standings(traits, 1)
    for block in blocks:
        standings.add(0, ScoredBlock.from_result(block, traits))
    a, b = (Entrant(name, remembers=memory) for name in names)
    folder = None if out is None else user_path(out)
    result = standings.match(0, a, b, until_decided=False, seed=0, run=folder)
    result = dataclasses.replace(result, notes=(*_notes(files, logs, replayed), *result.notes))
    if out is not None:
        with start_run(out, _manifest(files, names, replayed)) as run:
            run.begin()
            lines = _log_lines(logs, replayed)
            while text := "".join(itertools.islice(lines, _LINES_WRITTEN_AT_ONCE)):
                run.log_lines(text)
            run.finish(result.to_json())
    return result


def _summary(file: Path, candidates: Sequence[PossibleGame]) -> LogSummary:
    with contextlib.closing(read_lines(file, most_bytes=_MAX_LOG_BYTES)) as lines:
        return LogSummary(LogReader(lines, str(file)), candidates)


def _require_one_match(files: Sequence[Path], logs: Sequence[LogSummary]) -> None:
    seen = set()
    for file, log in zip(files, logs, strict=True):
        if set(log.names) != set(logs[0].names):
            raise InputError(f"{file} is between other players than {files[0]}.")
        if log.fingerprint in seen:
            raise InputError(f"{file} repeats another of the logs, which would shrink the error.")
        seen.add(log.fingerprint)


def _replay(
    files: Sequence[Path], logs: Sequence[LogSummary], contests: Sequence[ContestGame]
) -> _ReplayedLogs:
    """Correcting only the hands that can be replayed might select them by their outcome."""
    no_luck = array("d", [0]) * sum(len(log.hands) for log in logs)
    games = [[log.as_games[place] for log in logs] for place in range(len(contests))]
    marked = [place for place, each in enumerate(games) if any(log.is_marked for log in each)]
    fitting = [place for place, each in enumerate(games) if not any(log.problem for log in each)]
    likely = [0] if len(contests) == 1 else marked or fitting
    if len(likely) != 1:
        note = "The logs' game is not known, so luck is not corrected. Name it with --game."
        return _ReplayedLogs(None, [], no_luck, note)
    contest, as_game = contests[likely[0]], games[likely[0]]
    for file, log in zip(files, as_game, strict=True):
        if log.problem:
            note = (
                f"Not every hand is standard {contest.dialect.name}, so luck is not corrected. "
                f"In {file}, {log.problem}"
            )
            return _ReplayedLogs(None, [], no_luck, note)

    knows_holes = all(log.knows_holes for log in as_game)
    last_event = LAST_DEAL if knows_holes else FLOP_DEAL
    states = (contest.game.parse(position) for log in as_game for position in log.positions())
    luck = array("d", (state.luck(deal, last_deal=last_event) for deal, state in enumerate(states)))
    note = "The players' cards are not all logged, so only the flop's luck is corrected."
    return _ReplayedLogs(contest, as_game, luck, "" if knows_holes else note)


def _notes(files: Sequence[Path], logs: Sequence[LogSummary], replayed: _ReplayedLogs) -> list[str]:
    notes = [
        f"{file} is cut off. Its {len(log.hands):,} finished hands count."
        for file, log in zip(files, logs, strict=True)
        if log.is_cut_off
    ]
    if misranked := sum(log.misranked for log in replayed.logs):
        notes.append(
            f"Showdowns of ten cards or more that the engine misranked: {misranked:,}. They count "
            "as it paid them, but their replays show the best five cards winning."
        )
    return [*notes, replayed.note] if replayed.note else notes


def _traits(logs: Sequence[LogSummary], contest: ContestGame | None) -> GameTraits:
    game = (contest or contest_game(DEFAULT_YEAR.game)).game
    measured_fold_cost = statistics.fmean(
        [log.fold_cost for log in logs], [len(log.hands) for log in logs]
    )
    return GameTraits(
        name=contest.factory.name if contest else "Pokerbots",
        unit=game.unit,
        bound=max(game.max_payoff, *(abs(payoff) for log in logs for payoff in log.payoffs(0))),
        block_deals=max(CONTEST_DEALS, *(len(log.hands) for log in logs)),
        fold_cost=game.fold_cost if contest else measured_fold_cost,
        corrects_luck=contest is not None,
    )


def _blocks(logs: Sequence[LogSummary], replayed: _ReplayedLogs) -> Iterator[BlockResult]:
    """Yield each log as one block of the match."""
    a_name, _ = logs[0].names
    seat_0_luck = iter(replayed.luck)
    for log in logs:
        a = log.names.index(a_name)
        b = 1 - a
        hands = zip(log.hands.first_players, seat_0_luck, strict=False)
        yield BlockResult(
            payoffs=[log.payoffs(a)],
            luck=[[luck if first_player == a else -luck for first_player, luck in hands]],
            faults=(log.faults[a].count, log.faults[b].count),
            first_faults=(log.faults[a].first, log.faults[b].first),
            dropouts=(log.faults[a].dropouts, log.faults[b].dropouts),
        )


def _log_lines(logs: Sequence[LogSummary], replayed: _ReplayedLogs) -> Iterator[str]:
    """Yield the run's line for each hand. The deals are numbered through all the logs."""
    a_name, _ = logs[0].names
    deal = 0
    positions = (position for log in replayed.logs for position in log.positions())
    for log in logs:
        histories = log.histories()
        for number, first_player in enumerate(log.hands.first_players):
            bots = [0, 1] if log.names[first_player] == a_name else [1, 0]
            payoff = log.hands.payoffs[first_player][number]
            if replayed.contest:
                yield log_line(deal, str(bots), payoff, replayed.luck[deal], next(positions))
            else:
                yield history_line(deal, bots, payoff, next(histories))
            deal += 1


def _manifest(files: Sequence[Path], names: Sequence[str], replayed: _ReplayedLogs) -> Manifest:
    contest = replayed.contest
    settings: dict[str, Any] = {
        "logs": [str(file.absolute()) for file in files],
        "log": True,
        "bots": [{"name": name} for name in names],
    }
    if contest:
        settings["game"] = catalog.stored_form(contest.factory)
        settings["knows_holes"] = all(log.knows_holes for log in replayed.logs)
    version = contest.game.version if contest else Game.version
    return Manifest(kind=MATCH.name, settings=settings, seed=0, rules_version=version)
