"""Reading a blueprint's file, of any format. `docs/formats.md` describes them."""

import functools
import json
import zipfile
import zlib
from pathlib import Path

import numpy as np

from upcard.core.errors import InputError
from upcard.poker.blueprint.format_1.strategy import AuctionBlueprint
from upcard.poker.blueprint.strategy import FORMAT, Blueprint

_MAX_UNPACKED_BYTES = 4 * 10**9
_KEPT_BLUEPRINTS = 4


def cached_blueprint(path: Path) -> Blueprint | AuctionBlueprint:
    """Do as `read_blueprint` does, but only once for a file that has not changed.

    A match makes a fresh bot for each block, and reading a large blueprint takes a second.
    """
    try:
        status = path.stat()
    except OSError:
        return read_blueprint(path)  # This names the cause.
    return _read_once(path.absolute(), (status.st_ino, status.st_mtime_ns, status.st_size))


@functools.lru_cache(maxsize=_KEPT_BLUEPRINTS)
def _read_once(path: Path, _version: tuple[int, ...]) -> Blueprint | AuctionBlueprint:
    return read_blueprint(path)


def read_blueprint(path: Path) -> Blueprint | AuctionBlueprint:
    """Return the blueprint in a file, or raise `InputError` if the file holds none."""
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > _MAX_UNPACKED_BYTES:
                raise InputError(f"{path} unpacks to over the limit of 4 GB for a blueprint.")
        with np.load(path) as file:
            notes = json.loads(file["notes"].item())
            if notes["format"] > FORMAT:
                raise InputError(f"{path} is a blueprint from a newer upcard. Upgrade upcard.")
            if notes["format"] < FORMAT:
                return AuctionBlueprint.from_arrays(dict(file), notes, path)
            return Blueprint.from_arrays(dict(file), notes["command"])
    except InputError:
        raise
    except FileNotFoundError:
        raise InputError(f"{path}: there is no such file.") from None
    except (IsADirectoryError, PermissionError) as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None
    except (zipfile.BadZipFile, zlib.error, OSError, EOFError, RuntimeError, MemoryError):
        raise InputError(f"{path} is damaged, or is not a blueprint.") from None
    except (LookupError, TypeError, ValueError):
        raise InputError(f"{path} is not a blueprint: its contents do not fit one.") from None
