"""Run folders: long work that can be stopped at any moment and resumed.

The work of a run is a loop:

    with start_run(out, Manifest(kind=..., settings=..., seed=..., rules_version=1)) as run:
        saved = run.begin()          # The arrays to go on from, or None at the start.
        while there is more to do:
            run.log(record)          # One line of JSON for the step.
            run.commit(arrays)       # All that later steps depend on.
        run.finish(result.to_json())

To resume, the same loop is given the run from `reopen_run`. If that is already finished,
`run.result` returns what was stored.

`docs/formats.md` describes the files, and `upcard.jobs.run_kind` what else a kind of run needs.
"""

import contextlib
import hashlib
import itertools
import json
import os
import time
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

import filelock
import pydantic

from upcard.core.errors import (
    InputError,
    RunError,
    RunInterrupted,
    WorkersError,
)
from upcard.runtime.checkpoints import Arrays, Checkpoint, read_checkpoint, write_checkpoint
from upcard.runtime.files import (
    PathLike,
    remove_temporary_files,
    user_path,
    write_atomic,
    write_json,
)
from upcard.runtime.manifests import Manifest, Status, read_json, read_manifest
from upcard.runtime.run_files import CHECKPOINT_FILE, LOG_FILE, MANIFEST_FILE, RESULT_FILE

CHECKPOINT_SECONDS = 2.0
"""How often a commit is saved."""
STALE_SECONDS = 15.0
"""How much work may be at risk before a costly checkpoint is worth writing."""

_LOCK_FILE = ".lock"
_QUICK_SAVE_SECONDS, _WORK_FOR_EACH_SAVE = 1.5, 10
"""After a save that was not quick, the next waits for so many times as much work."""


_Result = TypeVar("_Result")


class Run:
    """An open run folder. `start_run` and `reopen_run` make one."""

    def __init__(self, folder: Path, manifest: Manifest) -> None:
        self.folder = folder
        self._lock_id = _lock_id(folder)
        self.manifest = manifest
        self._log = folder / LOG_FILE
        self._checkpoint = folder / CHECKPOINT_FILE
        self._owner = json.dumps([manifest.kind, manifest.settings, manifest.seed], sort_keys=True)
        self._unsaved: Checkpoint | None = None
        self._saved_at = time.monotonic()
        self._seconds_to_save = 0.0
        self._begun = False
        self._log_crc = 0
        self._log_file: BinaryIO
        self._closing = contextlib.ExitStack()

    @property
    def is_finished(self) -> bool:
        """Whether the run has its result."""
        return self.manifest.status == "finished"

    def require_rules(self, version: int) -> None:
        """Refuse a run that was dealt under another version of the game's rules."""
        if self.manifest.rules_version != version:
            raise InputError(
                f"{self.folder} was dealt by upcard {self.manifest.upcard_version}, whose rules "
                "for this game differ from the present ones. Use that version for it."
            )

    def saved_arrays(self) -> Arrays | None:
        """Return the arrays that `begin` would, without changing the folder."""
        saved = self._read_checkpoint()
        return saved.arrays if saved else None

    def begin(self) -> Arrays | None:
        """Return the arrays to go on from, or None at the start, and rewind the log to match."""
        saved = self._read_checkpoint()
        if self.is_finished:
            if saved is None:
                raise InputError(f"{self._checkpoint} is missing. The result is in result.json.")
        else:
            self._log_crc = self._check_log(saved) if saved else 0
            remove_temporary_files(self.folder)
            # It stays open, so that its lines can never land in a folder that has taken its name.
            self._log_file = self._closing.enter_context(self._log.open("ab"))
            length = min(self._log_file.tell(), saved.log_bytes if saved else 0)
            self._log_file.truncate(length)
            self._log_file.seek(length)
            self._begun = True
            was_moved_away = saved is not None and length < saved.log_bytes
            is_partial = was_moved_away or (saved is not None and self.manifest.log_is_partial)
            self._update_manifest(status="running", log_is_partial=is_partial)
            if saved and was_moved_away:
                self.save(saved.arrays)
        return saved.arrays if saved else None

    def log(self, record: dict[str, Any]) -> None:
        """Add one line to the log."""
        self.log_lines(json.dumps(record, allow_nan=False) + "\n")

    def log_lines(self, lines: str) -> None:
        """Add whole lines of JSON to the log."""
        data = lines.encode()
        self._require_own_folder()
        self._log_file.write(data)
        self._log_file.flush()
        self._log_crc = zlib.crc32(data, self._log_crc)

    def commit(self, arrays: Arrays) -> None:
        """Mark the end of a step. The arrays may be saved later, so they must not change."""
        self._unsaved = Checkpoint(arrays, self._log_file.tell(), self._log_crc)
        self.save_if_due()

    def save_if_due(self) -> None:
        """Save the last commit, unless one was saved a moment ago. Call it while you wait."""
        if self._unsaved and time.monotonic() - self._saved_at >= CHECKPOINT_SECONDS:
            self._save()

    @property
    def is_stale(self) -> bool:
        """Whether so much work could be lost that a costly `save` is called for."""
        is_slow = self._seconds_to_save > _QUICK_SAVE_SECONDS
        seconds = _WORK_FOR_EACH_SAVE * self._seconds_to_save if is_slow else STALE_SECONDS
        return time.monotonic() - self._saved_at >= seconds

    def save(self, arrays: Arrays) -> None:
        """Like `commit`, but at once, for arrays that are too large to copy."""
        started = time.monotonic()
        self._unsaved = Checkpoint(arrays, self._log_file.tell(), self._log_crc)
        self._save()
        self._seconds_to_save = self._saved_at - started

    def path_to_write(self, name: str) -> Path:
        """Return the path of a file that is about to be written in the run's folder."""
        self._require_own_folder()
        return self.folder / name

    def write(self, name: str, text: str) -> None:
        """Write one of the run's own files. In a finished run, only if it has gone missing."""
        path = self.path_to_write(name)
        if self._begun or not path.exists():
            path.parent.mkdir(exist_ok=True)
            write_atomic(path, text)

    def finish(self, result: dict[str, Any]) -> None:
        """Store the result and mark the run finished, unless it already was.

        The absolute path of a file in the folder is stored as its name, since the folder may move.
        """
        if self._begun:
            self._save()
            names = {
                key: Path(value).name
                for key, value in result.items()
                if isinstance(value, str) and Path(value).parent == self.folder.absolute()
            }
            stored = result | names | {"run": "."}
            write_json(self.path_to_write(RESULT_FILE), stored)
            self._update_manifest(status="finished", result_checksum=_json_checksum(stored))
            self._begun = False

    def result(self, kind: type[_Result]) -> _Result:
        """Return a finished run's result as the dataclass `kind`, which has a field `run`."""
        path = self.folder / RESULT_FILE
        fields, seed = read_json(path), self.manifest.seed
        if isinstance(fields, dict) and fields.get("seed", seed) != seed:
            raise InputError(f"{path} is damaged, or is another run's: its seed differs.")
        if self.manifest.result_checksum not in ("", _json_checksum(fields)):
            raise InputError(f"{path} is damaged, or is another run's. Put back the run's own.")
        try:
            return pydantic.TypeAdapter(kind).validate_python({**fields, "run": self.folder})
        except (pydantic.ValidationError, TypeError):
            raise InputError(f"{path} is damaged: it is not this run's kind of result.") from None

    def records(self, kind: type[_Result]) -> Iterator[_Result]:
        """Yield each line of the log as the dataclass `kind`."""
        adapter = pydantic.TypeAdapter(kind)
        if not self._log.is_file():
            raise InputError(f"{self._log} is missing.")
        with self._log.open("rb") as log:
            for number, line in enumerate(log, 1):
                if not (self.is_finished or line.endswith(b"\n")):
                    return  # The run was cut off as it wrote, or is writing now.
                try:
                    yield adapter.validate_json(line)
                except pydantic.ValidationError:
                    raise InputError(f"{self._log}, line {number}, is damaged.") from None

    def _read_checkpoint(self) -> Checkpoint | None:
        return read_checkpoint(self._checkpoint, self._owner) if self._checkpoint.exists() else None

    def _check_log(self, saved: Checkpoint) -> int:
        """Return the checksum of the log up to a checkpoint. One that was deleted starts anew."""
        crc, left = 0, saved.log_bytes
        if not self._log.exists():
            return crc
        with self._log.open("rb") as log:
            while data := log.read(min(left, 1 << 20)):
                crc, left = zlib.crc32(data, crc), left - len(data)
        if left or saved.log_crc not in (None, crc):
            raise InputError(
                f"{self._log} is {'cut short' if left else 'damaged'}. Put it back as it was, or "
                "move it away to go on without its lines. The result does not need them."
            )
        return crc

    def _save(self) -> None:
        if self._unsaved is not None:
            os.fsync(self._log_file.fileno())
            write_checkpoint(self.path_to_write(CHECKPOINT_FILE), self._unsaved, self._owner)
        self._unsaved, self._saved_at = None, time.monotonic()

    def _update_manifest(self, **changes: Any) -> None:
        self.manifest = self.manifest.replace(**changes)
        write_json(self.path_to_write(MANIFEST_FILE), self.manifest.model_dump())

    def _require_own_folder(self) -> None:
        if self._begun and _lock_id(self.folder) != self._lock_id:
            raise RunError(
                f"{self.folder} is no longer this run's folder: it was moved or removed during the "
                "run. Nothing more was written there."
            )

    def _stop(self, status: Status) -> None:
        # If the disk is the trouble, the last checkpoint still stands.
        with contextlib.suppress(OSError, RunError):
            if self._begun:
                self._save()
                self._update_manifest(status=status)


@contextlib.contextmanager
def run_folder(chosen: Path | None, name: str) -> Iterator[Path]:
    """Yield `chosen`, or else a new folder under `runs/`, which is removed if it stays empty."""
    if chosen is not None:
        yield chosen
        return
    stem = f"{name}-{time.strftime('%Y%m%d-%H%M%S')}"
    for attempt in itertools.count(1):
        folder = Path("runs", stem if attempt == 1 else f"{stem}-{attempt}")
        if _create_folder(folder):
            break
    try:
        yield folder
    finally:
        with contextlib.suppress(OSError):
            folder.rmdir()


@contextlib.contextmanager
def start_run(folder: PathLike, manifest: Manifest) -> Iterator[Run]:
    """Open a new run in `folder`, which must be empty or not exist yet."""
    folder = user_path(folder)
    _create_folder(folder)
    _require_empty(folder)
    with _locked(folder):
        _require_empty(folder)  # Another process may have run here while we waited.
        with _saved_when_stopped(Run(folder, manifest)) as run:
            yield run


def require_free_folder(folder: PathLike) -> None:
    """Refuse now what `start_run` would, before work that comes ahead of the run."""
    if os.path.isdir(folder := user_path(folder)):
        _require_empty(folder)


@contextlib.contextmanager
def reopen_run(folder: PathLike) -> Iterator[Run]:
    """Open the run in `folder`. A finished one is only read."""
    folder = user_path(folder)
    finished = read_manifest(folder).status == "finished"
    with (
        contextlib.nullcontext() if finished else _locked(folder),
        _saved_when_stopped(Run(folder, read_manifest(folder))) as run,
    ):
        yield run


def read_run(folder: PathLike) -> Run:
    """Open a run to read it, even while another process writes it."""
    return Run(user_path(folder), read_manifest(user_path(folder)))


def _json_checksum(value: Any) -> str:
    """Return a checksum that does not depend on how the JSON is laid out or encoded."""
    plain = json.loads(json.dumps(value))  # Its keys are text, and its tuples are lists.
    return hashlib.sha256(json.dumps(plain, sort_keys=True).encode()).hexdigest()


def _lock_id(folder: Path) -> tuple[int, int] | None:
    """Return what identifies a folder's lock file. No other file has it while the lock is held."""
    try:
        status = (folder / _LOCK_FILE).stat()
    except OSError:
        return None
    return status.st_dev, status.st_ino


def _create_folder(folder: Path) -> bool:
    """Return whether `folder` is new."""
    try:
        folder.mkdir(parents=True)
    except OSError as error:
        if os.path.isdir(folder):
            return False
        raise InputError(f"the run folder {folder} cannot be made: {error.strerror}.") from None
    return True


def _require_empty(folder: Path) -> None:
    if (folder / MANIFEST_FILE).exists():
        raise InputError(
            f"{folder} already holds a run. Continue it with `upcard resume`, "
            "or choose another folder."
        )
    if any(not path.name.startswith(".") for path in folder.iterdir()):
        raise InputError(f"{folder} already holds other files. Choose a new or empty folder.")


@contextlib.contextmanager
def _locked(folder: Path) -> Iterator[None]:
    lock = filelock.FileLock(folder / _LOCK_FILE)
    try:
        lock.acquire(blocking=False)
    except filelock.Timeout:
        raise InputError(f"another process is writing the run in {folder}.") from None
    except OSError as error:
        raise InputError(f"{folder} cannot be written: {error.strerror}.") from None
    try:
        yield
    finally:
        lock.release()


@contextlib.contextmanager
def _saved_when_stopped(run: Run) -> Iterator[Run]:
    """Save the last committed step and the status when the work stops short."""
    try:
        yield run
    except KeyboardInterrupt:
        run._stop("interrupted")
        raise RunInterrupted(run.folder) from None
    except (OSError, WorkersError) as error:
        run._stop("failed")
        run._require_own_folder()
        raise RunError(
            f"the run in {run.folder} stopped: {str(error).rstrip('.')}. Fix that, and continue "
            "it with `upcard resume`."
        ) from error
    except Exception:
        run._stop("failed")
        raise
    finally:
        with contextlib.suppress(OSError):  # What could not be written is past the checkpoint.
            run._closing.close()
