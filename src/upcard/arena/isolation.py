"""Playing blocks in supervised processes, so that a bot that hangs or crashes only gets faults."""

import functools
import logging
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from upcard.arena import guards
from upcard.arena.guards import Outage
from upcard.arena.runner import BlockResult, BlockRunner, GameTraits, Pairing, ScheduledBlock
from upcard.core.errors import RunError
from upcard.runtime import activity
from upcard.runtime.executors import Workers
from upcard.runtime.supervision import ProcessLostError, Supervisor
from upcard.runtime.worker_processes import pickle_by_value

_BATCH_SECONDS = 0.25
"""A process waits idle for its next batch, so the batches are longer than a pool's."""
# More processes are started this long after the first answer, or sooner if that is slow to come.
_SECONDS_AFTER_FIRST_ANSWER, _SECONDS_WITHOUT_ANSWER = 0.5, 3.0
_log = logging.getLogger("upcard.arena")
_work: Callable[[list[ScheduledBlock]], Any]
"""In a child process, what plays a batch of blocks."""


def play_block(runner: BlockRunner, block: ScheduledBlock) -> BlockResult:
    """Play a block in a supervised process."""
    activity.slots[activity.TASK] = block.number
    guards.outages.set(block.outages)
    return runner.play(block.pairing, block.deals)


class IsolatedWorkers(Workers):
    """Workers for `play_block`. Each is a thread here that supervises one process."""

    def __init__(self, supervisor: Supervisor, most: int, names: Sequence[str]) -> None:
        super().__init__(1, ThreadPoolExecutor(most, "upcard"), _BATCH_SECONDS)
        self._supervisor, self._most, self._names = supervisor, most, names
        self._grows_at = time.monotonic() + _SECONDS_WITHOUT_ANSWER

    def close(self) -> None:
        """Drop the unfinished work."""
        assert self.executor
        with self._supervisor.cancelling():
            self.executor.shutdown(cancel_futures=True)

    def _sender(self, work: Callable[[Any], Any]) -> Callable[[Any], Future[Any]]:
        assert self.executor
        play = functools.partial(_play_supervised, self._supervisor, _pickled(work), self._names)
        return functools.partial(self.executor.submit, play)

    def _answer(self, future: Future[Any]) -> Any:
        self._grows_at = min(self._grows_at, time.monotonic() + _SECONDS_AFTER_FIRST_ANSWER)
        return future.result()

    def _update_count(self) -> None:
        """A short match is over before another process could have started."""
        self._supervisor.grow_to(self._most, only_spare=time.monotonic() < self._grows_at)
        self.count = self._supervisor.count


class IsolatedRunner:
    """A `BlockRunner` that plays each block of another in a supervised process, for a cluster."""

    def __init__(self, runner: BlockRunner, seconds: float, names: Sequence[str]) -> None:
        self._runner, self._seconds, self._names = runner, seconds, names

    @property
    def traits(self) -> GameTraits:
        """What the statistics need to know about the game that it plays."""
        return self._runner.traits

    def play(self, pairing: Pairing, deals: range) -> BlockResult:
        """Play a block."""
        return self._play([ScheduledBlock(0, pairing, deals, {})])

    @functools.cached_property
    def _play(self) -> Callable[[list[ScheduledBlock]], BlockResult]:
        work = _pickled(functools.partial(_play_only_block, self._runner))
        return functools.partial(_play_supervised, Supervisor(self._seconds), work, self._names)


def _play_supervised(
    supervisor: Supervisor, work: bytes, names: Sequence[str], batch: list[ScheduledBlock]
) -> Any:
    """Play a batch. Each time that a bot costs its process, put it out and begin again."""
    while True:
        try:
            return supervisor.call(_play_batch, batch, first=work)
        except ProcessLostError as lost:
            step = lost.doing.step
            if step < 0:
                raise RunError(str(lost)) from None
            block = next((each for each in batch if each.number == lost.doing.task), batch[0])
            if step == 0:
                a, b = (names[bot] for bot in block.pairing)
                raise RunError(
                    f"the game, or a thread of {a} or {b}, {lost.what_happened}."
                ) from None
            side = guards.side_of(step)
            reason = f"{lost.what_happened}, and is out for the rest of the block."
            block.outages[side] = Outage(step, f"It {reason}")
            _log.info("%s %s", names[block.pairing[side]], reason)


def _pickled(work: Callable[[list[ScheduledBlock]], Any]) -> bytes:
    """Return the call that gives a child its work."""
    return pickle_by_value((_set_work, (work,)))


def _set_work(work: Callable[[list[ScheduledBlock]], Any]) -> None:
    global _work
    _work = work


def _play_batch(batch: list[ScheduledBlock]) -> Any:
    return _work(batch)


def _play_only_block(runner: BlockRunner, batch: list[ScheduledBlock]) -> BlockResult:
    [block] = batch
    return play_block(runner, block)
