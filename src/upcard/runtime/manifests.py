"""A run's `run.json`, which says what kind of run it is and how it was started."""

import contextlib
import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal

from upcard.core.errors import InputError, SettingError
from upcard.core.settings import Settings
from upcard.core.version import __version__
from upcard.runtime.files import read_bytes
from upcard.runtime.run_files import MANIFEST_FILE

FORMAT = 2
Status = Literal["running", "interrupted", "failed", "finished"]

_MAX_JSON_BYTES = 5_000_000


class Manifest(Settings):
    """The contents of `run.json`."""

    format: int = FORMAT
    kind: str
    settings: dict[str, Any]
    seed: int
    upcard_version: str = __version__
    rules_version: int
    status: Status = "running"
    result_checksum: str = ""
    """Of a finished run's result. Format 1 has none."""
    log_is_partial: bool = False
    """Whether the log was moved away before the run was resumed, and so lacks its start."""


def read_manifest(folder: Path) -> Manifest:
    """Return a run's `run.json`, or say why `folder` is not a run that we can open."""
    path = folder / MANIFEST_FILE
    if not os.path.isfile(path):
        cause = "it has no run.json" if os.path.isdir(folder) else "there is no such folder"
        if os.path.isfile(folder):
            cause = "it is a file, and a run is a folder"
        raise InputError(f"{folder} is not a run: {cause}.")
    fields = read_json(path)
    if not isinstance(fields, dict) or not isinstance(fields.get("format"), int):
        raise InputError(f"{path} was not written by upcard: it has no format version.")
    if fields["format"] > FORMAT:
        raise InputError(
            f"{path} has format {fields['format']}, and upcard {__version__} reads up to "
            f"format {FORMAT}. Upgrade upcard."
        )
    with stored_settings(folder):
        return Manifest(**fields)


@contextlib.contextmanager
def stored_settings(folder: Path) -> Iterator[None]:
    """Blame `run.json`, rather than a flag, for settings that are refused inside the block."""
    try:
        yield
    except KeyError as error:
        raise InputError(f"{folder / 'run.json'} is damaged: {error} is missing.") from None
    except (SettingError, TypeError, AttributeError) as error:
        raise InputError(f"{folder / 'run.json'} is damaged: {error}") from None


def read_json(path: Path) -> Any:
    """Return what one of a run's JSON files holds."""
    data = read_bytes(path, most_bytes=_MAX_JSON_BYTES)
    try:
        return json.loads(data)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is damaged: {error}.") from None
