"""Playing every pair of some bots, block by block, in an order that no worker count changes."""

import contextlib
import itertools
import json
import time
from collections.abc import Generator, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Protocol, TypeVar

import numpy as np

from upcard.arena.blocks import Block, Played, play_block
from upcard.arena.estimates import estimate, is_decided, standard_error
from upcard.arena.results import Match
from upcard.arena.scoreboard import Scoreboard
from upcard.core.checkpoints import Arrays
from upcard.core.game import Bot, Game
from upcard.core.processes import can_be_sent, process_workers
from upcard.core.progress import OnProgress, Progress
from upcard.core.runs import Run

_Made = TypeVar("_Made", covariant=True)

SECONDS_WORTH_PROCESSES = 2.0
"""Processes take about a second to start, so shorter work stays in the caller's."""

_FRAGILE = (
    "A few games dominate the variance, or one more big one would, so the interval may miss far "
    "more often than 5% of the time. Play more games, or play until decided."
)
_UNEVEN = (
    "Blocks differ far more than their games explain, as when a bot picks a style for a whole "
    "block. Play a fixed number of games, ten blocks or more, with `remembers` left True."
)
_OVER_PAIRS = (
    "A bot may remember earlier games, but the interval rests on pairs of games, so it is about "
    "the expected payoff over the contests played."
)


class Recipe(Protocol[_Made]):
    """Makes a fresh game or bot, in any process."""

    def __call__(self, copy: int = 0) -> _Made: ...

    def stored(self) -> dict[str, Any]:
        """Return what a run keeps, to make it again."""


class Entrant(NamedTuple):
    """A bot, as the arena knows it."""

    name: str
    make: Recipe[Bot]
    remembers: bool


@dataclass(frozen=True)
class Contest:
    """Every pair of `entrants` plays `deals` deals and their mirrors, or fewer if decided."""

    game_name: str
    make_game: Recipe[Game]
    entrants: tuple[Entrant, ...]
    deals: int
    until_decided: bool
    keeps_log: bool
    seed: int


class _Standings:
    """Each pairing's scoreboard and first faults: all that a checkpoint needs."""

    def __init__(self, count: int, saved: Arrays | None) -> None:
        self.boards, self.first_faults = [Scoreboard()] * count, [["", ""] for _ in range(count)]
        if saved:
            self.boards = list(map(Scoreboard.from_flat, saved["scoreboards"].tolist()))
            self.first_faults = json.loads(saved["first_faults"].tobytes())
        self._sums = np.array([board.flat() for board in self.boards])

    def add(self, pairing: int, played: Played, bound: float) -> Scoreboard:
        board = self.boards[pairing].after(played.payoffs, played.faults, bound)
        self.boards[pairing], self._sums[pairing] = board, board.flat()
        known = zip(self.first_faults[pairing], played.first_faults, strict=True)
        self.first_faults[pairing] = [earlier or new for earlier, new in known]
        return board

    def arrays(self) -> Arrays:
        faults = np.frombuffer(json.dumps(self.first_faults).encode(), np.uint8)
        return {"scoreboards": self._sums.copy(), "first_faults": faults}


def play(contest: Contest, run: Run | None, workers: int, progress: OnProgress) -> list[Match]:
    """Play what is left of a contest. Return each pair's match, the earlier entrant as A."""
    game = contest.make_game()
    pairings = list(itertools.combinations(range(len(contest.entrants)), 2))
    standings = _Standings(len(pairings), run.begin() if run else None)
    bound, total = game.max_payoff, contest.deals * len(pairings)
    done = int(sum(board.pairs.size for board in standings.boards))

    def blocks() -> Iterator[Block]:
        for (a, b), board in zip(pairings, list(standings.boards), strict=True):
            bots = contest.entrants[a].make, contest.entrants[b].make
            keeps_log = contest.keeps_log and run is not None
            for start in range(int(board.pairs.size), contest.deals, game.block_deals):
                deals = range(start, min(start + game.block_deals, contest.deals))
                yield Block(contest.make_game, bots, (a, b), contest.seed, deals, keeps_log)

    def is_over() -> bool:
        return contest.until_decided and is_decided(standings.boards[0], bound)

    blocks_left = -(-(total - done) // game.block_deals)
    results = _play_blocks(iter(()) if is_over() else blocks(), blocks_left, workers, contest)
    with contextlib.closing(results):
        for played in results:
            pairing = done // contest.deals
            board = standings.add(pairing, played, bound)
            done += len(played.payoffs[0])
            if run:
                run.log_lines(played.log)
                run.commit(standings.arrays())
            names = " v ".join(contest.entrants[bot].name for bot in pairings[pairing])
            progress(Progress(2 * done, 2 * total, f"{names}  {board.pairs.mean:+.3f}"))
            if is_over():
                break
    folder = run.folder if run else None
    sides = zip(pairings, standings.boards, standings.first_faults, strict=True)
    return [_match(contest, game, *side, folder) for side in sides]


def _play_blocks(
    blocks: Iterator[Block], count: int, workers: int, recipes: object
) -> Generator[Played, None, None]:
    """Yield results in order: from this process, until what is left looks worth starting more."""
    started = None
    for done, block in enumerate(blocks):
        yield play_block(block)
        started = started or time.monotonic()  # The first block may have had to compile.
        spent = time.monotonic() - started
        is_long = done and spent > 0.1 and spent / done * (count - done) > SECONDS_WORTH_PROCESSES
        if workers > 1 and is_long:
            if not can_be_sent(recipes):
                workers = 1
                continue
            with process_workers(workers) as pool:
                yield from pool.map(play_block, blocks)


def _match(
    contest: Contest,
    game: Game,
    pairing: tuple[int, int],
    board: Scoreboard,
    first_faults: list[str],
    folder: Path | None,
) -> Match:
    a, b = (contest.entrants[bot] for bot in pairing)
    remembers, faults = a.remembers or b.remembers, (int(board.faults), int(board.their_faults))
    found = estimate(
        board, game.max_payoff, remembers=remembers, until_decided=contest.until_decided
    )
    warnings = (
        [_FRAGILE] * found.is_fragile
        + [_UNEVEN] * found.is_uneven
        + [
            f"{bot.name} had {count:,} fault{'s' * (count > 1)}, and the default action stood in."
            for bot, count in zip((a, b), faults, strict=True)
            if count
        ]
    )
    low, high = found.ci
    return Match(
        game=contest.game_name,
        bots=(a.name, b.name),
        n=int(board.games.size),
        mean=found.mean,
        stderr=found.stderr,
        ci=found.ci,
        verdict="better" if low > 0 else "worse" if high < 0 else "undecided",
        plain_mean=board.games.mean,
        plain_stderr=standard_error(board.games, game.max_payoff),
        win_rate=board.points / board.games.size,
        faults=faults,
        first_faults=(first_faults[0] or None, first_faults[1] or None),
        sample=found.sample,
        until_decided=contest.until_decided,
        warnings=tuple(warnings),
        notes=(_OVER_PAIRS,) if remembers and found.sample == "pair" else (),
        unit=game.unit,
        seed=contest.seed,
        folder=folder,
    )
