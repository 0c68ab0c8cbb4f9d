"""Spreading chunks of work over workers, and getting the answers back in order.

`Workers` has one interface for threads (here), processes (`worker_processes`) and a Dask cluster
(`cluster`). Threads suit kernels, which release the GIL, and processes suit Python code.
"""

import functools
import heapq
import itertools
import os
import queue
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import Any, Generic, TypeVar

from upcard.core.errors import whole_number

_Chunk = TypeVar("_Chunk")
_Answer = TypeVar("_Answer")

MAX_WORKERS = 1024
BATCH_FILL = 0.8
"""The share of its seconds that a batch is planned to take, so that few are cut short."""
_QUEUED_PER_WORKER = 4
_WAKE_SECONDS = 0.5


class Workers:
    """`count` workers behind an executor, or the calling thread alone.

    Where sending costs time, short chunks go in batches that last about `batch_seconds`.
    """

    def __init__(
        self, count: int = 1, executor: Executor | None = None, batch_seconds: float = 0.0
    ) -> None:
        self.count, self.executor, self.batch_seconds = count, executor, batch_seconds

    def map(self, task: Callable[[_Chunk], _Answer], chunks: Iterable[_Chunk]) -> Iterator[_Answer]:
        """Yield `task(chunk)` for each chunk in order, queueing few so that memory stays flat.

        Keep chunks short: Ctrl-C waits for the ones that have begun. Closing the workers drops the
        rest.
        """
        early: dict[int, _Answer] = {}
        turn = 0
        for number, answer in self.as_finished(task, chunks):
            early[number] = answer
            while turn in early:
                yield early.pop(turn)
                turn += 1

    def as_finished(
        self, task: Callable[[_Chunk], _Answer], chunks: Iterable[_Chunk]
    ) -> Iterator[tuple[int, _Answer]]:
        """Like `map`, but yield each answer as it comes, after its chunk's number."""
        for batch in self.finished_batches(task, chunks):
            yield from batch

    def finished_batches(
        self, task: Callable[[_Chunk], _Answer], chunks: Iterable[_Chunk]
    ) -> Iterator[list[tuple[int, _Answer]]]:
        """Like `as_finished`, but yield the answers that came together as one list.

        While none comes, an empty list is yielded twice a second.
        """
        if self.executor is None:
            yield from ([numbered] for numbered in enumerate(map(task, chunks)))
            return
        send = self._sender(functools.partial(_run_batch, task, self.batch_seconds))
        backlog, batch_size = _Backlog(chunks), 1
        sent: dict[Future[Any], list[tuple[int, _Chunk]]] = {}
        finished = queue.SimpleQueue[Future[Any]]()
        while True:
            self._update_count()
            room = _QUEUED_PER_WORKER * self.count
            while len(sent) < room and (batch := backlog.take(batch_size, room * batch_size)):
                future = send([chunk for _, chunk in batch])
                sent[future] = batch
                future.add_done_callback(finished.put)
            if not sent:
                return
            try:
                future = finished.get(timeout=_WAKE_SECONDS)
            except queue.Empty:
                yield []
                continue
            answers, seconds = self._answer(future)
            batch = sent.pop(future)
            backlog.settle(batch, len(answers))
            # Batches at most double in size, in case the first chunks were unusually quick.
            fitting = int(BATCH_FILL * self.batch_seconds * len(answers) / max(seconds, 1e-6))
            batch_size = max(1, min(fitting, batch_size + len(answers)))
            yield list(zip((number for number, _ in batch), answers, strict=False))

    def _sender(self, work: Callable[[Any], Any]) -> Callable[[Any], Future[Any]]:
        executor = self.executor
        assert executor
        return lambda batch: executor.submit(work, batch)

    def _answer(self, future: Future[Any]) -> Any:
        return future.result()

    def _update_count(self) -> None:
        """Bring `count` up to date, where workers come and go."""

    def share(self, work: Callable[[Iterator[_Chunk]], None], chunks: Iterable[_Chunk]) -> None:
        """Let this thread and the other workers, which must be threads, take chunks as they go.

        It is for jobs of a millisecond, where waking a thread for each chunk would cost too much.
        """
        waiting = deque(chunks)

        def claimed() -> Iterator[_Chunk]:
            with suppress(IndexError):
                while True:
                    yield waiting.popleft()

        others = min(self.count, len(waiting)) - 1
        pool = self.executor
        helpers = [pool.submit(work, claimed()) for _ in range(others)] if pool else []
        try:
            work(claimed())
        finally:
            waiting.clear()
            for helper in helpers:
                if not helper.cancel():
                    helper.result()


class _Backlog(Generic[_Chunk]):
    """The chunks that are yet to be sent, numbered."""

    def __init__(self, chunks: Iterable[_Chunk]) -> None:
        self._fresh = enumerate(chunks)
        self._returned: list[tuple[int, _Chunk]] = []  # A heap of those cut from slow batches.
        self._taken = 0
        self._oldest_open = 0
        self._early: set[int] = set()  # The answered chunks after the oldest unanswered one.

    def take(self, size: int, lead: int) -> list[tuple[int, _Chunk]]:
        """Return a batch, unless it would be over `lead` ahead of the oldest unanswered chunk."""
        if self._returned:
            return [heapq.heappop(self._returned) for _ in range(min(size, len(self._returned)))]
        if self._taken + size > self._oldest_open + lead:
            return []
        batch = list(itertools.islice(self._fresh, size))
        self._taken += len(batch)
        return batch

    def settle(self, batch: list[tuple[int, _Chunk]], answered: int) -> None:
        """Mark the first chunks of a batch as answered, and take back the rest."""
        for numbered in batch[answered:]:
            heapq.heappush(self._returned, numbered)
        self._early.update(number for number, _ in batch[:answered])
        while self._oldest_open in self._early:
            self._early.remove(self._oldest_open)
            self._oldest_open += 1


def _run_batch(
    task: Callable[[_Chunk], _Answer], seconds: float, batch: list[_Chunk]
) -> tuple[list[_Answer], float]:
    """Return answers and their time. It stops when `seconds` are up, since chunks may get slow."""
    answers, started = [], time.perf_counter()
    for chunk in batch:
        answers.append(task(chunk))
        if time.perf_counter() - started >= seconds:
            break
    return answers, time.perf_counter() - started


def worker_count(workers: int | None) -> int:
    """Return `workers` once checked, or every core that this process may use if it is None."""
    if workers is not None:
        return whole_number("workers", workers, 1, MAX_WORKERS)
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


@contextmanager
def thread_workers(workers: int | None, cluster: Workers | None = None) -> Iterator[Workers]:
    """Open threads for tasks that spend their time in kernels, unless a cluster lends its own."""
    count = worker_count(workers)
    if cluster or count == 1:
        yield cluster or Workers()
        return
    executor = ThreadPoolExecutor(count, thread_name_prefix="upcard")
    try:
        yield Workers(count, executor)
    finally:
        executor.shutdown(cancel_futures=True)


def even_chunks(total: int, longest: int) -> Iterator[range]:
    """Cut `range(total)` into the fewest chunks of at most `longest`, as equal as can be."""
    count = max(1, len(range(0, total, longest)))
    edges = (total * chunk // count for chunk in range(count + 1))
    return itertools.starmap(range, itertools.pairwise(edges))


def shrinking_chunks(total: int, longest: int, workers: int) -> Iterator[range]:
    """Cut `range(total)` into ever shorter chunks, so that workers who share them end together."""
    start = 0
    while start < total:
        length = max(1, min(longest, (total - start) // (2 * workers - 1)))
        yield range(start, start + length)
        start += length
