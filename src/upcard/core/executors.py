"""Spreading chunks of work over workers, and getting the answers back in order."""

import itertools
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import TypeVar

from upcard.core.errors import whole_number

_Chunk = TypeVar("_Chunk")
_Answer = TypeVar("_Answer")

MAX_WORKERS = 1024
_QUEUED_PER_WORKER = 4


@dataclass(frozen=True)
class Workers:
    """`count` workers behind an executor, or the calling thread alone."""

    count: int = 1
    executor: Executor | None = None

    def map(self, task: Callable[[_Chunk], _Answer], chunks: Iterable[_Chunk]) -> Iterator[_Answer]:
        """Yield `task(chunk)` for each chunk in order, queueing few so that memory stays flat.

        Keep chunks short: Ctrl-C waits for the ones that have begun. Closing the workers drops the
        rest.
        """
        if self.executor is None:
            yield from map(task, chunks)
            return
        queued: deque[Future[_Answer]] = deque()
        for chunk in chunks:
            queued.append(self.executor.submit(task, chunk))
            if len(queued) >= _QUEUED_PER_WORKER * self.count:
                yield queued.popleft().result()
        while queued:
            yield queued.popleft().result()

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


def worker_count(workers: int | None) -> int:
    """Return `workers` once checked, or every core that this process may use if it is None."""
    if workers is not None:
        return whole_number("workers", workers, 1, MAX_WORKERS)
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


@contextmanager
def thread_workers(workers: int | None) -> Iterator[Workers]:
    """Open threads for tasks that spend their time in kernels."""
    count = worker_count(workers)
    if count == 1:
        yield Workers()
        return
    executor = ThreadPoolExecutor(count, thread_name_prefix="upcard")
    try:
        yield Workers(count, executor)
    finally:
        executor.shutdown(cancel_futures=True)


def even_chunks(total: int, longest: int) -> Iterator[range]:
    """Cut `range(total)` into the fewest chunks of at most `longest`, as equal as can be."""
    count = max(1, -(-total // longest))
    edges = (total * chunk // count for chunk in range(count + 1))
    return itertools.starmap(range, itertools.pairwise(edges))


def shrinking_chunks(total: int, longest: int, workers: int) -> Iterator[range]:
    """Cut `range(total)` into ever shorter chunks, so that workers who share them end together."""
    start = 0
    while start < total:
        length = max(1, min(longest, (total - start) // (2 * workers - 1)))
        yield range(start, start := start + length)
