"""Playing every pair of some bots block by block, with the same result on any workers."""

import contextlib
import functools
import itertools
import math
import time
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from typing import NamedTuple

from upcard.arena import isolation
from upcard.arena.estimates import is_decided
from upcard.arena.results import Match
from upcard.arena.runner import BlockResult, BlockRunner, Pairing, ScheduledBlock
from upcard.arena.standings import Entrant, ScoredBlock, Standings
from upcard.core.progress import OnProgress, Progress
from upcard.runtime.checkpoints import Arrays, json_array, json_in
from upcard.runtime.executors import Workers, worker_count
from upcard.runtime.memory import copies_that_fit
from upcard.runtime.runs import CHECKPOINT_SECONDS, Run
from upcard.runtime.seals import FileSeal
from upcard.runtime.supervision import Supervisor
from upcard.runtime.worker_processes import can_be_received, can_be_sent, process_workers

SECONDS_WORTH_PROCESSES = 2.0
"""Processes take about a second to start, so shorter work stays in the caller's process."""

_SECONDS_TO_JUDGE_SPEED = 0.1
_EARLY_BLOCK = "early."
_SEAL = "opened_files"

_PlayBlock = Callable[[BlockRunner, ScheduledBlock], BlockResult]
_Batch = list[tuple[int, ScoredBlock]]
"""Blocks that were finished together, each after its number. It may be empty."""
_Batches = Generator[_Batch, None, None]


class Schedule(NamedTuple):
    """Every pair of `entrants` plays `deals` deals and their mirrors, or fewer if it is decided."""

    runner: BlockRunner
    entrants: tuple[Entrant, ...]
    deals: int
    until_decided: bool
    seed: int
    seal: FileSeal
    """The files of the game and the bots that were known before play began."""
    seconds: float = math.inf
    """No more blocks are counted once one has ended after so long. A resumed run has it anew."""
    pairings: Sequence[Pairing] = ()
    """The pairs that play, if not all of them do."""


def play(
    schedule: Schedule,
    run: Run | None,
    workers: int,
    progress: OnProgress,
    *,
    cluster: Workers | None = None,
    supervisor: Supervisor | None = None,
    allow_changed_data: bool = False,
) -> list[Match]:
    """Play what is left, and return each pair's match, with the earlier bot as A.

    The blocks are played on a `cluster`, or else in a `supervisor`'s processes, or else here.
    """
    collector = _ResultCollector(schedule, run, progress, allow_changed_data)
    if not collector.is_over:
        runner, blocks = schedule.runner, collector.blocks_to_play()
        workers = min(workers, collector.blocks_left)
        if runner.traits.is_slow:  # One bot of a block thinks at a time, on a core of its own.
            workers = min(workers, worker_count(None))
        if cluster:
            batches = _play_on(cluster, runner, blocks)
        elif supervisor:
            batches = _play_supervised(supervisor, schedule, blocks, workers)
        else:
            batches = _play_here(runner, blocks, collector.blocks_left, workers)
        with contextlib.closing(batches):
            for batch in batches:
                collector.add(batch)
                if collector.is_over:
                    break
    return collector.matches()


def seal_in(saved: Arrays | None) -> FileSeal:
    """Return the files that the blocks up to a checkpoint were seen to open."""
    return FileSeal.from_json(json_in(saved[_SEAL])) if saved and _SEAL in saved else FileSeal()


class _ResultCollector:
    """Counts blocks in the order of their numbers, in whatever order they are finished.

    A block that is finished out of turn waits. If that takes long, it waits in the checkpoint, so
    that it is not lost if the run is killed while an earlier block is still being played.
    """

    def __init__(
        self, schedule: Schedule, run: Run | None, progress: OnProgress, allow_changed_data: bool
    ) -> None:
        saved = run.begin() if run else None
        self._schedule, self._run, self._progress = schedule, run, progress
        self._traits = schedule.runner.traits
        self._pairings = schedule.pairings or list(
            itertools.combinations(range(len(schedule.entrants)), 2)
        )
        self._standings = Standings(self._traits, len(self._pairings), saved)
        self._blocks_per_pairing = len(range(0, schedule.deals, self._traits.block_deals))
        self._counted = int(sum(board.block_count for board in self._standings.boards))
        self._stored_early = {
            int(name.removeprefix(_EARLY_BLOCK)): array
            for name, array in (saved or {}).items()
            if name.startswith(_EARLY_BLOCK)
        }
        self._early = {
            number: ScoredBlock.from_result(BlockResult(*json_in(array)), self._traits)
            for number, array in self._stored_early.items()
        }
        self._arrivals = deque[tuple[float, int]]()  # Of the early blocks that are not stored.
        self._seal = schedule.seal.joined(seal_in(saved))
        self._allows_changed_data = allow_changed_data
        self._deadline = time.monotonic() + schedule.seconds
        self._is_cut_short = self._can_stop()

    @property
    def blocks_left(self) -> int:
        """How many have not been counted yet."""
        return self._blocks_per_pairing * len(self._pairings) - self._counted

    @property
    def is_over(self) -> bool:
        """Whether no more blocks are needed."""
        return not self.blocks_left or self._is_cut_short

    def blocks_to_play(self) -> Iterator[ScheduledBlock]:
        """Yield each block that has not been played."""
        size, played = self._traits.block_deals, set(self._early)
        for number in range(self._counted, self._counted + self.blocks_left):
            if number not in played:
                pairing, block = divmod(number, self._blocks_per_pairing)
                end = min((block + 1) * size, self._schedule.deals)
                yield ScheduledBlock(number, self._pairings[pairing], range(block * size, end), {})

    def add(self, batch: _Batch) -> None:
        """Take in some blocks, count all whose turn has come, and commit the run."""
        now = time.monotonic()
        for number, block in batch:
            if seal := block.result.seal:
                self._seal = self._seal.joined(seal)
                self._seal.require_agreement(seal, allow_changed_data=self._allows_changed_data)
            self._early[number] = block
            self._arrivals.append((now, number))
        log = []
        while not self.is_over and self._counted in self._early:
            self._stored_early.pop(self._counted, None)
            block = self._early.pop(self._counted)
            self._count(block)
            log.append(block.result.log)
        has_stored = self._store_early_blocks(now - CHECKPOINT_SECONDS)
        if self._run and (log or has_stored):
            self._run.log_lines("".join(log))
            self._run.commit(self._arrays())
        elif self._run:
            self._run.save_if_due()
        if log:
            self._report_progress()

    def matches(self) -> list[Match]:
        """Return the result of each pairing."""
        schedule = self._schedule
        return [
            self._standings.match(
                number,
                schedule.entrants[a],
                schedule.entrants[b],
                until_decided=schedule.until_decided,
                seed=schedule.seed,
                run=self._run.folder if self._run else None,
            )
            for number, (a, b) in enumerate(self._pairings)
        ]

    def _count(self, block: ScoredBlock) -> None:
        pairing = self._counted // self._blocks_per_pairing
        self._standings.add(pairing, block)
        self._counted += 1
        self._is_cut_short = self._can_stop() or time.monotonic() > self._deadline
        if self._run:
            _write_files(self._run, self._pairings[pairing], block.result)

    def _store_early_blocks(self, arrived_by: float) -> bool:
        """Prepare the blocks that have waited since then for a checkpoint. Say if there are any."""
        stored_before = len(self._stored_early)
        while self._arrivals and self._arrivals[0][0] <= arrived_by:
            _, number = self._arrivals.popleft()
            if self._run and (block := self._early.get(number)):
                self._stored_early[number] = json_array(block.result._replace(seal=None))
        return len(self._stored_early) > stored_before

    def _can_stop(self) -> bool:
        if not self._schedule.until_decided:
            return False
        remembers = any(entrant.remembers for entrant in self._schedule.entrants)
        return is_decided(*self._standings.best_board(0), remembers=remembers)

    def _arrays(self) -> Arrays:
        arrays = self._standings.arrays()
        if self._seal.checksums or self._seal.written:
            arrays[_SEAL] = json_array(self._seal.to_json())
        if not self.is_over:
            stored = self._stored_early.items()
            arrays |= {f"{_EARLY_BLOCK}{number}": array for number, array in stored}
        return arrays

    def _report_progress(self) -> None:
        pairing, deals = (self._counted - 1) // self._blocks_per_pairing, self._schedule.deals
        board, _ = self._standings.best_board(pairing)
        pairs = board.pairs
        names = " v ".join(self._schedule.entrants[bot].name for bot in self._pairings[pairing])
        lead = f"{pairs.mean:+.3f}" if pairs.mean or pairs.squares else "alike on every deal so far"
        deals_done, all_deals = pairing * deals + int(pairs.size), deals * len(self._pairings)
        self._progress(Progress(2 * deals_done, 2 * all_deals, f"{names}  {lead}"))


def _write_files(run: Run, pairing: Pairing, result: BlockResult) -> None:
    """Write a block's files. Of a bot's output, keep the first one or the last with a fault."""
    for name, text in result.files:
        run.write(name, text)
    for bot, output, faults in zip(pairing, result.outputs, result.faults, strict=True):
        name = f"output/bot-{bot + 1}.txt"
        if output and (faults or not (run.folder / name).exists()):
            run.write(name, output)


def _play_supervised(
    supervisor: Supervisor, schedule: Schedule, blocks: Iterator[ScheduledBlock], workers: int
) -> _Batches:
    workers = max(1, min(workers, copies_that_fit()))
    if schedule.runner.traits.is_slow:
        supervisor.grow_to(workers)
    names = [entrant.name for entrant in schedule.entrants]
    with contextlib.closing(isolation.IsolatedWorkers(supervisor, workers, names)) as pool:
        yield from _play_on(pool, schedule.runner, blocks, isolation.play_block)


def _play_here(
    runner: BlockRunner, blocks: Iterator[ScheduledBlock], count: int, workers: int
) -> _Batches:
    """Play in this process until what is left looks worth starting more processes for."""
    if workers > 1 and not runner.traits.is_slow:
        played = yield from _play_while_short(runner, blocks, count)
        workers = min(workers, count - played)
    if workers > 1:
        workers = min(workers, copies_that_fit()) if can_be_sent(runner) else 1
    if workers > 1:
        with process_workers(workers) as pool:
            if can_be_received(runner, pool):
                yield from _play_on(pool, runner, blocks)
                return
    yield from _play_on(Workers(), runner, blocks)


def _play_while_short(
    runner: BlockRunner, blocks: Iterator[ScheduledBlock], count: int
) -> Generator[_Batch, None, int]:
    """Play blocks until the rest looks long, and return how many were played."""
    started = 0.0
    for timed_blocks, block in enumerate(blocks):
        yield [_play_and_score(_play_block, runner, block)]
        started = started or time.monotonic()  # The first block may have had to compile.
        seconds = time.monotonic() - started
        is_long = seconds * (count - timed_blocks) > SECONDS_WORTH_PROCESSES * timed_blocks
        if seconds > _SECONDS_TO_JUDGE_SPEED and is_long:
            return timed_blocks + 1
    return count


def _play_block(runner: BlockRunner, block: ScheduledBlock) -> BlockResult:
    return runner.play(block.pairing, block.deals)


def _play_on(
    workers: Workers,
    runner: BlockRunner,
    blocks: Iterator[ScheduledBlock],
    play_block: _PlayBlock = _play_block,
) -> _Batches:
    task = functools.partial(_play_and_score, play_block, runner)
    return ([answer for _, answer in batch] for batch in workers.finished_batches(task, blocks))


def _play_and_score(
    play_block: _PlayBlock, runner: BlockRunner, block: ScheduledBlock
) -> tuple[int, ScoredBlock]:
    return block.number, ScoredBlock.from_result(play_block(runner, block), runner.traits)
