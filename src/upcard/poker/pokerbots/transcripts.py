"""Hands of random play in an official engine, with every message and reply."""

import contextlib
import json
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from upcard.core.errors import RunError
from upcard.poker.pokerbots.engine_scripts import run_script
from upcard.poker.pokerbots.folders import BotFolder
from upcard.poker.pokerbots.logs import LoggedHand, LogReader

_SCRIPT = Path(__file__).with_name("random_contest.py")
_START_SECONDS, _SECONDS_A_HAND = 120, 0.05


class Exchange(NamedTuple):
    """One message of the engine's, and the reply.

    Attributes:
        seat: The seat that was asked.
        clock: The message's first clause.
        clauses: Its other clauses.
        reply: The reply, which may be illegal.
    """

    seat: int
    clock: str
    clauses: list[str]
    reply: str

    def __str__(self) -> str:
        return f"seat {self.seat}: {' '.join(self.clauses)} > {self.reply}"


class Transcript(NamedTuple):
    """One hand in an engine.

    Attributes:
        log: Its lines of the engine's log.
        exchanges: All that was said.
        best_five: If the engine's evaluator gave a seat's cards another score than their best five,
            the score of the best five for each seat. Otherwise it is empty.
    """

    log: LoggedHand
    exchanges: list[Exchange]
    best_five: list[int]

    def first_message(self, seat: int) -> list[str]:
        """Return the clauses with which the hand began for a seat."""
        return next((each.clauses for each in self.exchanges if each.seat == seat), [])


class Recording(NamedTuple):
    """The folder that `random_contest` has written."""

    folder: Path

    def action_letters(self) -> dict[str, str]:
        """Return the engine's name for the action of each letter, in lower case."""
        names = json.loads((self.folder / "letters.json").read_bytes())
        return {letter: name.lower() for letter, name in names.items()}

    def stakes(self) -> dict[str, int]:
        """Return the stack and the blinds by their names in the engine, such as BIG_BLIND."""
        return dict(json.loads((self.folder / "stakes.json").read_bytes()))

    def hands(self) -> Iterator[Transcript]:
        """Yield each hand."""
        with (
            (self.folder / "random-log.txt").open(encoding="utf-8") as log,
            (self.folder / "exchanges.jsonl").open() as lines,
        ):
            logged = LogReader(log, "the engine's log").hands()
            for hand, record in zip(logged, map(json.loads, lines), strict=False):
                exchanges = []
                for player, message, reply in record["exchanges"]:
                    clock, *clauses = message.split()
                    exchanges.append(Exchange(hand.seats.index(player), clock, clauses, reply))
                if not exchanges:
                    raise RunError("the engine asks its players nothing through their socketfile.")
                yield Transcript(hand, exchanges, record.get("best_five", []))


@contextlib.contextmanager
def random_contest(engine: BotFolder, hands: int, seed: int) -> Iterator[Recording]:
    """Play some hands in an engine. The recording lasts until the end of the block.

    Raises:
        CannotStartError: The engine fails.
    """
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        seconds = _START_SECONDS + _SECONDS_A_HAND * hands
        run_script(_SCRIPT, engine, {"hands": hands, "seed": seed}, folder, seconds)
        yield Recording(folder)
