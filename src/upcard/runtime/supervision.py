"""Running a user's Python code in child processes, which are ended if that code takes too long.

Nothing inside a process can stop a loop in a C library, or survive a segmentation fault. So the
code runs in a child, which says what it is doing through `activity`, and the parent keeps the time.
A child takes about a second to start, so a sound one is kept for a minute in case there is more
work. It forgets the user's modules in between.
"""

import atexit
import contextlib
import importlib
import logging
import mmap
import multiprocessing
import os
import pickle
import queue
import shutil
import signal
import sys
import tempfile
import time
import traceback
from collections.abc import Callable, Iterator
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import Any, Self

from upcard.core.errors import RunError, UpcardError
from upcard.core.progress import OnProgress, Progress, ignore_progress
from upcard.jit.cache import COMPILING_NOTE
from upcard.runtime import activity
from upcard.runtime.activity import Activity
from upcard.runtime.file_access import is_installed
from upcard.runtime.subprocesses import GroupWatchdog
from upcard.runtime.worker_processes import exit_with_parent, pickle_by_value

SET_UP_SECONDS = 20.0
"""How much longer than a decision it may take to load, make or start a bot."""

_POLL_SECONDS = 0.05
_IDLE_SECONDS = 60.0
_GRACE_SECONDS = 0.3
_log = logging.getLogger("upcard.compile")
_spare: list["SupervisedProcess"] = []


class ProcessLostError(RunError):
    """A supervised process died or was ended. `doing` says what it was doing."""

    def __init__(self, doing: Activity, what_happened: str) -> None:
        self.doing = doing
        self.what_happened = what_happened
        """A phrase such as "took over 10 seconds"."""
        if doing.step < 0:
            super().__init__(f"{doing.label} {what_happened} as it was being loaded.")
        else:
            super().__init__(f"the game or a bot {what_happened}.")


class CannotReceiveError(UpcardError):
    """A child could not load what it was sent, which may need a module that only we have."""


class Supervisor:
    """The child processes of one piece of work, in which a call may take `seconds`.

    What they give to `activity.report` is passed on to `progress`.
    """

    def __init__(self, seconds: float, progress: OnProgress = ignore_progress) -> None:
        self._progress = progress
        self._seconds = seconds
        self._free = queue.LifoQueue[SupervisedProcess]()
        self._ends_at = float("inf")
        self.count = 0
        self.grow_to(1)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        while not self._free.empty():
            _spare.append(self._free.get())

    def grow_to(self, count: int, *, only_spare: bool = False) -> None:
        """Take more processes, or with `only_spare` those that need not be started."""
        while self.count < count and (_spare or not only_spare):
            self._free.put(_spare_or_new())
            self.count += 1

    @contextlib.contextmanager
    def cancelling(self) -> Iterator[None]:
        """In this block, give other threads' calls a moment to end, and then stop them."""
        self._ends_at = time.monotonic() + _GRACE_SECONDS
        yield
        self._ends_at = float("inf")

    def call(self, function: Callable[..., Any], *arguments: Any, first: bytes = b"") -> Any:
        """Return what a function gives in a free process, or raise `ProcessLostError`.

        `first` is a pickled function that each process must have called once before.
        """
        process = self._free.get()
        try:
            if time.monotonic() > self._ends_at:
                raise RunError("the work was cancelled.")
            if not process.is_usable:
                process.end()
                process = _spare_or_new()
            if process.supervisor is not self:
                process.supervisor, process.has_called = self, b""
                surroundings = Path.cwd(), dict(os.environ), sys.path, tempfile.tempdir
                self._call_in(process, pickle.dumps((_take_over, surroundings)))
            if first and process.has_called is not first:
                self._call_in(process, first)
                process.has_called = first
            return self._call_in(process, pickle_by_value((function, arguments)))
        finally:
            self._free.put(process)

    def _call_in(self, process: "SupervisedProcess", call: bytes) -> Any:
        return process.call(call, self._seconds, self._watch)

    def _watch(self, doing: Activity) -> None:
        if time.monotonic() > self._ends_at:
            raise RunError("the work was cancelled.")
        if doing.progress.total:
            self._progress(doing.progress)


class SupervisedProcess:
    """A child that makes one call at a time. What it prints comes out on our standard error."""

    def __init__(self, preloaded_module: str = "upcard") -> None:
        from loky.backend import get_context  # Unlike Python's, it never runs the caller's script.

        self.supervisor: Supervisor | None = None
        self.has_called = b""
        self._folder = Path(tempfile.mkdtemp(prefix="upcard-"))
        self._output = (self._folder / "output").open("a+b", buffering=0)
        self._output_read = 0
        (self._folder / "activity").write_bytes(bytes(activity.SIZE))
        self._activity = _map(self._folder / "activity")
        self._connection, childs_end = multiprocessing.Pipe()
        arguments = childs_end, self._folder, os.getpid(), preloaded_module
        self._process = get_context("loky").Process(target=_serve, args=arguments, daemon=True)
        self._process.start()
        childs_end.close()
        self._watchdog = GroupWatchdog(self._process.pid)
        self._used_at = time.monotonic()

    @property
    def is_usable(self) -> bool:
        """Whether it is alive, and will not end from idleness before it gets a call."""
        is_recent = time.monotonic() - self._used_at < _IDLE_SECONDS - 5
        return is_recent and not self._connection.closed and self._process.is_alive()

    def call(self, call: bytes, seconds: float, watch: Callable[[Activity], None]) -> Any:
        """Make a pickled call, and tell `watch` from time to time what the process is doing.

        Unless the call returns or raises in the usual way, the process is ended.
        """
        try:
            with contextlib.suppress(OSError):  # If it has died, the wait says how.
                self._connection.send_bytes(call)
            has_failed, value = pickle.loads(self._await_reply(seconds, watch))
        except BaseException:
            self.end()
            raise
        self._forward_output()
        self._output.truncate(0)
        self._output_read, self._used_at = 0, time.monotonic()
        if has_failed:
            raise value
        return value

    def end(self) -> None:
        """Kill it, with all that it started. Ending it twice does no harm."""
        if self._connection.closed:
            return
        self._watchdog.kill_group()
        with contextlib.suppress(OSError):
            if self._process.is_alive():
                os.kill(self._process.pid, getattr(signal, "SIGKILL", signal.SIGTERM))
        self._process.join()
        self._forward_output()
        for resource in (self._connection, self._output, self._activity):
            resource.close()
        shutil.rmtree(self._folder, ignore_errors=True)

    def _await_reply(self, seconds: float, watch: Callable[[Activity], None]) -> bytes:
        # Time is counted in polls, so that a stop of the whole machine is not blamed on a bot.
        timed, polls = None, 0
        while not wait([self._connection], _POLL_SECONDS) and self._process.is_alive():
            self._forward_output()
            doing = Activity.read(self._activity)
            watch(doing)
            if doing.compiles:
                _log.info(COMPILING_NOTE)
                continue
            polls = polls + 1 if (doing.task, doing.step) == timed else 0
            timed = doing.task, doing.step
            limit = seconds + SET_UP_SECONDS if doing.is_setting_up else seconds
            if doing.step and polls * _POLL_SECONDS >= limit:
                raise ProcessLostError(doing, f"took over {limit:g} seconds")
        with contextlib.suppress(EOFError, OSError):
            if self._connection.poll():
                return self._connection.recv_bytes()
        self._process.join(1)
        raise ProcessLostError(Activity.read(self._activity), _how_it_ended(self._process.exitcode))

    def _forward_output(self) -> None:
        self._output.seek(self._output_read)
        if printed := self._output.read():
            self._output_read += len(printed)
            sys.stderr.write(printed.decode(errors="replace"))
            sys.stderr.flush()


def start_a_spare(module: str) -> None:
    """Start a process that will be needed soon, and let it import `module` in the meantime."""
    _spare.append(SupervisedProcess(module))


@atexit.register
def end_spares() -> None:
    """End the processes that are being kept for later work."""
    while _spare:
        _spare.pop().end()


def _spare_or_new() -> SupervisedProcess:
    with contextlib.suppress(IndexError):
        while not (process := _spare.pop()).is_usable:
            process.end()
        return process
    return SupervisedProcess()


def _how_it_ended(status: int | None) -> str:
    if status is not None and status < 0:
        return f"crashed its process ({signal.strsignal(-status)})"
    return f"ended its process with status {status}"


def _map(path: Path) -> mmap.mmap:
    with path.open("r+b") as file:
        return mmap.mmap(file.fileno(), activity.SIZE)


def _serve(connection: Connection, folder: Path, parent: int, preloaded_module: str) -> None:
    """The child's main function."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent decides what Ctrl-C means.
    if sys.platform != "win32":
        os.setsid()
    exit_with_parent(parent)
    multiprocessing.current_process().daemon = False  # A bot may start processes of its own.
    activity.share(_map(folder / "activity"))
    with (folder / "output").open("ab") as output, open(os.devnull) as nothing:  # noqa: PTH123
        for source, descriptor in (nothing, 0), (output, 1), (output, 2):
            os.dup2(source.fileno(), descriptor)
    shutil.rmtree(folder, ignore_errors=True)  # Both processes have its files open.
    _report_compiles()
    importlib.import_module(preloaded_module)

    while connection.poll(_IDLE_SECONDS):
        with contextlib.suppress(EOFError, OSError):
            connection.send_bytes(_reply_to(connection.recv_bytes()))
            continue
        break
    os._exit(0)  # A bot's threads must not keep it alive.


def _report_compiles() -> None:
    from upcard.jit.kernels import on_compile

    def count(change: int) -> None:
        activity.slots[activity.COMPILES] += change

    on_compile(lambda: count(1), lambda: count(-1))


def _reply_to(call: bytes) -> bytes:
    try:
        try:
            function, arguments = pickle.loads(call)
        except Exception as error:
            raise CannotReceiveError(str(error)) from None
        return pickle_by_value((False, function(*arguments)))
    except (UpcardError, OSError, MemoryError) as error:
        return pickle_by_value((True, error))
    except BaseException:
        return pickle.dumps((True, RunError(f"a worker failed:\n{traceback.format_exc()}")))
    finally:
        activity.report(Progress(0, 0))
        for stream in (sys.__stdout__, sys.__stderr__):
            with contextlib.suppress(ValueError, AttributeError):  # A bot may have closed it.
                stream.flush()  # type: ignore[union-attr]


def _take_over(
    working_folder: Path, environment: dict[str, str], import_path: list[str], tempdir: str | None
) -> None:
    """Take on the parent's present surroundings, and forget the modules of earlier work."""
    os.chdir(working_folder)
    os.environ.clear()
    os.environ.update(environment)
    sys.path[:], tempfile.tempdir = import_path, tempdir
    for name, module in list(sys.modules.items()):
        file = getattr(module, "__dict__", {}).get("__file__")
        if isinstance(file, str) and not is_installed(file) and name != "__main__":
            del sys.modules[name]
    sys.path_importer_cache.clear()
