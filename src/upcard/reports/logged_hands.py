"""The hands of a poker run's log as turns, whether it has positions or an engine's lines.

An official engine's hands are replayed as a year of MIT Pokerbots if they all fit its rules.
Otherwise only their lines are followed, which gives the bets but cannot judge the cards.
"""

import itertools
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from upcard.arena.game_log import GameRecord, logged_games
from upcard.catalog.contests import contest_game
from upcard.core.game import CONTEST_DEALS
from upcard.poker.leaks.turns import Turn, replay_turns
from upcard.poker.pokerbots.histories import TurnReader
from upcard.poker.pokerbots.log_summary import LogAsGame, PossibleGame
from upcard.poker.pokerbots.logs import LoggedHand
from upcard.poker.pokerbots.years import YEARS
from upcard.poker.rules.variant import Variant
from upcard.runtime.run_files import LOG_FILE
from upcard.runtime.runs import Run


class HandInLog(NamedTuple):
    """A line of the log, its position if the game is known, and its turns."""

    record: GameRecord
    position: str
    turns: list[Turn]


class PokerLog:
    """The hands in which some of a run's bots played, contest by contest.

    Args:
        run: A match or a tournament of poker that has a log.
        game: Its variant, or None if it has only an engine's lines.
        bot_count: How many bots the run has.
        bots: The places of those whose hands are wanted.
        most_bytes: About how much of the log to read. The contests are then evenly spaced.

    Attributes:
        game: The variant, if it was given or the engine's hands fit one.
        knows_holes: Whether the positions have the players' real cards to the end of each hand.
        is_sampled: Whether some contests are left out.
    """

    def __init__(
        self, run: Run, game: Variant | None, bot_count: int, bots: Collection[int], most_bytes: int
    ) -> None:
        self._run, self._bot_count, self._bots = run, bot_count, set(bots)
        wanted_bytes = (run.folder / LOG_FILE).stat().st_size * min(2 * len(bots) / bot_count, 1)
        self._stride = int(wanted_bytes // most_bytes) + 1
        self.is_sampled = self._stride > 1
        self.game = game
        self.knows_holes = bool(run.manifest.settings.get("knows_holes", True))
        self._rebuilt: LogAsGame | None = None
        if game is None and "engine" in run.manifest.settings:
            self._recognise_the_year()

    def contests(self) -> Iterator[list[HandInLog]]:
        """Yield each stretch of up to 1,000 hands that two bots played one after the other.

        Raises:
            InputError: The log is damaged.
        """
        reader = TurnReader()
        rebuilt = self._rebuilt.positions() if self._rebuilt else None
        for records in self._sampled_contests():
            hands = []
            for record in records:
                if self.game:
                    position = next(rebuilt) if rebuilt else record.position
                    hands.append(HandInLog(record, position, replay_turns(self.game, position)))
                else:
                    hands.append(HandInLog(record, "", reader.turns(record.history)))
            yield hands

    def _sampled_contests(self) -> Iterator[Sequence[GameRecord]]:
        wanted = (each for each in self._all_contests() if self._bots.intersection(each[0].seats))
        return itertools.islice(wanted, 0, None, self._stride)

    def _all_contests(self) -> Iterator[Sequence[GameRecord]]:
        contest: list[GameRecord] = []
        for record in logged_games(self._run, self._bot_count):
            if contest and not _follows(record, contest[-1]):
                yield contest
                contest = []
            contest.append(record)
        if contest:
            yield contest

    def _recognise_the_year(self) -> None:
        candidates = {}
        for year in YEARS.values():
            _, game, dialect = contest_game(year.game)
            candidates[LogAsGame(PossibleGame(game, dialect, year.log_mark))] = game
        for record in itertools.chain.from_iterable(self._sampled_contests()):
            payoffs = [record.payoff, -record.payoff]
            hand = LoggedHand(0, list(record.seats), payoffs=payoffs, history=list(record.history))
            for as_game in candidates:
                as_game.add(hand)
            if all(as_game.problem for as_game in candidates):
                return
        marked = [as_game for as_game in candidates if as_game.is_marked]
        fitting = [as_game for as_game in marked or candidates if not as_game.problem]
        if len(fitting) == 1:
            [self._rebuilt] = fitting
            self.game, self.knows_holes = candidates[self._rebuilt], self._rebuilt.knows_holes


def _follows(record: GameRecord, previous: GameRecord) -> bool:
    is_next_deal = record.deal == previous.deal + 1 and record.deal % CONTEST_DEALS != 0
    return is_next_deal and set(record.seats) == set(previous.seats)
