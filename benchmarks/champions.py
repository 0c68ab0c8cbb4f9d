"""The shipped champions of format 2: their contests, and what their searches are worth."""

import math
import statistics

import upcard
from benchmarks.harness import Bench, heading, mean_and_error, row
from upcard.core.game import CONTEST_DEALS
from upcard.poker.pokerbots.dialect import Dialect
from upcard.poker.pokerbots.years import YEARS

_SEED = 6101
_GAMES = "holdem", "bounty", "toss"
_CONTESTS = 10

_WEAK_BOTS = "nimoa", "random"
_MIRRORED_CONTESTS = 4
_VERSIONS = {
    "The blueprint alone": "champion:lock=false,adapt=false",
    "Gain from 4 iterations": "champion:lock=false,iterations=4",
    "Further gain from the clock": "champion:lock=false",
}


def study_contests(bench: Bench) -> None:
    """Print each champion's contests against nimoa, on the clock of its year."""
    heading("Game", "Contests won", "Chips a hand")
    for game in _GAMES:
        hands, clock = _CONTESTS * CONTEST_DEALS, _clock_of(game)
        result = upcard.match(game, "champion:lock=false", "nimoa", hands, clock=clock, seed=_SEED)
        won = result.to_json()["contests"]["won"]
        row(f"`{game}`", f"{won} of {_CONTESTS}", mean_and_error(result.mean, result.stderr))


def study_clock(bench: Bench) -> None:
    """Print what each version wins in hold'em beyond the one before it, on the same deals."""
    heading("Against", *_VERSIONS)
    for opponent in _WEAK_BOTS:
        cells, earlier = [], [0.0] * _MIRRORED_CONTESTS
        for bot in _VERSIONS.values():
            means = [_mirrored_contest(bot, opponent, each) for each in range(_MIRRORED_CONTESTS)]
            gains = [mean - before for mean, before in zip(means, earlier, strict=True)]
            stderr = statistics.stdev(gains) / math.sqrt(len(gains))
            cells.append(mean_and_error(statistics.mean(gains), stderr))
            earlier = means
        row(f"`{opponent}`", *cells)


def _mirrored_contest(bot: str, opponent: str, number: int) -> float:
    hands, clock = 2 * CONTEST_DEALS, _clock_of("holdem")
    return upcard.match("holdem", bot, opponent, hands, clock=clock, seed=_SEED + 1 + number).mean


def _clock_of(game: str) -> float:
    """Return the seconds of a game's year, or the usual ones if no year had it."""
    return next((year.dialect for year in YEARS.values() if year.game == game), Dialect()).clock
