"""Playing every pair of some bots, block by block, in an order that no worker count changes."""

import contextlib
import functools
import itertools
import time
from collections.abc import Generator, Iterator
from typing import NamedTuple

from upcard.arena.estimates import is_decided
from upcard.arena.results import Match
from upcard.arena.standings import Entrant, Standings
from upcard.arena.table import Pairing, Played, Table
from upcard.core.executors import worker_count
from upcard.core.processes import can_be_received, can_be_sent, process_workers
from upcard.core.progress import OnProgress, Progress
from upcard.core.runs import Run

SECONDS_WORTH_PROCESSES = 2.0
"""Processes take about a second to start, so shorter work stays in the caller's."""

_Block = tuple[Pairing, range]


class Schedule(NamedTuple):
    """Every pair of `entrants` plays `deals` deals and their mirrors, or fewer if decided."""

    table: Table
    entrants: tuple[Entrant, ...]
    deals: int
    until_decided: bool
    seed: int


def play(schedule: Schedule, run: Run | None, workers: int, progress: OnProgress) -> list[Match]:
    """Play what is left. Return each pair's match, the earlier entrant as A."""
    table, entrants, deals, until_decided, seed = schedule
    terms, pairings = table.terms, list(itertools.combinations(range(len(entrants)), 2))
    standings = Standings(terms, len(pairings), run.begin() if run else None)
    total, done = deals * len(pairings), int(sum(board.pairs.size for board in standings.boards))

    def blocks() -> Iterator[_Block]:
        for pairing, board in zip(pairings, list(standings.boards), strict=True):
            for start in range(int(board.pairs.size), deals, terms.block_deals):
                yield pairing, range(start, min(start + terms.block_deals, deals))

    def is_over() -> bool:
        return until_decided and is_decided(standings.boards[0], terms.bound)

    blocks_left = max(-(-(total - done) // terms.block_deals), len(pairings) - done // deals)
    results = _play_blocks(table, iter(()) if is_over() else blocks(), blocks_left, workers)
    with contextlib.closing(results):
        for played in results:
            number = done // deals
            board = standings.add(number, played)
            done += len(played.payoffs[0])
            if run:
                _record(run, pairings[number], played)
                run.commit(standings.arrays())
            names = " v ".join(entrants[bot].name for bot in pairings[number])
            progress(Progress(2 * done, 2 * total, f"{names}  {board.pairs.mean:+.3f}"))
            if is_over():
                break
    folder = run.folder if run else None
    return [
        standings.match(
            number, entrants[a], entrants[b], until_decided=until_decided, seed=seed, folder=folder
        )
        for number, (a, b) in enumerate(pairings)
    ]


def _record(run: Run, pairing: Pairing, played: Played) -> None:
    run.log_lines(played.log)
    for bot, output, faults in zip(pairing, played.outputs, played.faults, strict=True):
        name = f"output/bot-{bot + 1}.txt"
        if output and (faults or not (run.folder / name).exists()):
            run.write(name, output)


def _play_blocks(
    table: Table, blocks: Iterator[_Block], count: int, workers: int
) -> Generator[Played, None, None]:
    """Yield results in order: from this process, until what is left looks worth starting more."""
    if table.terms.is_slow:  # One bot of a block thinks at a time, and needs a core of its own.
        workers = min(workers, worker_count(None))
    started, is_long, done = 0.0, table.terms.is_slow, 0
    while True:
        if is_long and (workers := min(workers, count - done)) > 1:
            if can_be_sent(table):
                with process_workers(workers) as pool:
                    if can_be_received(table, pool):
                        yield from pool.map(functools.partial(_play_block, table), blocks)
            workers = 1
        if (block := next(blocks, None)) is None:
            return
        yield table.play(*block)
        started = started or time.monotonic()  # The first block may have had to compile.
        spent = time.monotonic() - started
        is_long = spent > 0.1 and spent * (count - done) > SECONDS_WORTH_PROCESSES * done
        done += 1


def _play_block(table: Table, block: _Block) -> Played:
    return table.play(*block)
