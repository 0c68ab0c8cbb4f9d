"""The log of a match or tournament, which has a line for each game."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from json.encoder import encode_basestring_ascii
from typing import TYPE_CHECKING, Literal

from upcard.arena.results import Match, Tournament
from upcard.core.errors import InputError

if TYPE_CHECKING:
    from upcard.runtime.runs import Run


@dataclass(frozen=True, slots=True)
class GameRecord:
    """One line of the log. `payoff` and `luck` are seat 0's."""

    deal: int
    seats: tuple[int, int]
    """The bots, as places in the run's list."""
    payoff: float
    luck: float
    position: str
    history: tuple[tuple[Literal[0, 1] | None, str], ...] = ()
    """For a hand without a position, an official engine's lines, each with the seat it is about."""
    aivat: float | None = None
    """Seat 0's luck by AIVAT, where that was worked out."""


def log_line(
    deal: int, seats: str, payoff: float, luck: float, position: str, aivat: float | None = None
) -> str:
    """Return a game's line, in a fifth of the time of `json.dumps`."""
    more = "" if aivat is None else f', "aivat": {aivat:.6g}'
    return (
        f'{{"deal": {deal}, "seats": {seats}, "payoff": {payoff}, "luck": {luck:.6g}, '
        f'"position": {encode_basestring_ascii(position)}{more}}}\n'
    )


def history_line(
    deal: int, seats: Sequence[int], payoff: float, history: Sequence[tuple[int | None, str]]
) -> str:
    """Return the line of a hand that is known only from an official engine's log."""
    record = {"deal": deal, "seats": seats, "payoff": payoff, "luck": 0, "position": ""}
    return json.dumps(record | {"history": history}) + "\n"


def logged_games(run: "Run", bots: int) -> Iterator[GameRecord]:
    """Yield the games in a run's log. `bots` is how many bots the run has.

    Where the run's result rests on AIVAT, a game's `luck` is AIVAT's.
    """
    with_aivat = _seatings_with_aivat(run)
    for number, game in enumerate(run.records(GameRecord), 1):
        if game.aivat is not None and game.seats in with_aivat:
            game = replace(game, luck=game.aivat)
        is_seated = 0 <= game.seats[0] < bots and 0 <= game.seats[1] < bots
        if not (is_seated and game.deal >= 0 and abs(game.payoff) + abs(game.luck) < 1e100):
            raise InputError(f"the log in {run.folder} is damaged at line {number}.")
        yield game


def _seatings_with_aivat(run: "Run") -> set[tuple[int, int]]:
    if not run.is_finished or run.manifest.settings.get("aivat", False) is False:
        return set()
    if run.manifest.kind == "tournament":
        estimators = run.result(Tournament).estimator
    else:
        estimator = run.result(Match).estimator
        estimators = (("", estimator), (estimator, ""))
    rows = enumerate(estimators)
    return {(a, b) for a, row in rows for b, each in enumerate(row) if each == "aivat"}
