"""The folder in which compiled kernels are kept between processes.

Each entry is one file, which begins with the SHA-256 hash of the rest. An entry's name contains a
fingerprint of all that went into its code, so an entry is never out of date. It only falls out
of use, and is removed when the folder is full.
"""

import contextlib
import hashlib
import os
import secrets
from pathlib import Path

MAX_BYTES = 500_000_000
"""The size of the folder beyond which the oldest entries are removed."""

SHARED_FOLDER_VARIABLE = "UPCARD_SHARED_KERNELS"
"""Names a second folder, which lends its entries and is given new ones.

A bundle is made with the user's own as that, so the next bundle need not compile them again.
"""

COMPILING_NOTE = "Compiling what this needs. It takes a few seconds, and is kept for next time."
"""What is logged when an entry is missing."""

_SUFFIX = ".kernel"
_HASH_BYTES = hashlib.sha256().digest_size


def cache_root() -> Path:
    """Return `UPCARD_CACHE_DIR` if it is set, or else the platform's cache folder for upcard."""
    if chosen := os.environ.get("UPCARD_CACHE_DIR"):
        return Path(chosen).absolute()
    import platformdirs  # A bundled bot does not have it, and sets the variable instead.

    return platformdirs.user_cache_path("upcard", appauthor=False)


def kernel_folder() -> Path:
    """Return the folder of the entries. It may not exist yet."""
    return cache_root() / "kernels"


def read_entry(name: str) -> bytes | None:
    """Return what was written under `name`, or None if it is missing or damaged."""
    data = _read(kernel_folder(), name)
    shared = os.environ.get(SHARED_FOLDER_VARIABLE)
    if data is None and shared and (data := _read(Path(shared), name)):
        _write(kernel_folder(), name, data)
    return data


def write_entry(name: str, data: bytes) -> None:
    """Keep `data` under `name`. Other processes may read and write the folder at the same time."""
    _write(kernel_folder(), name, data)
    if shared := os.environ.get(SHARED_FOLDER_VARIABLE):
        with contextlib.suppress(OSError):
            _write(Path(shared), name, data)


def _read(folder: Path, name: str) -> bytes | None:
    try:
        contents = (folder / f"{name}{_SUFFIX}").read_bytes()
    except OSError:
        return None
    checksum, data = contents[:_HASH_BYTES], contents[_HASH_BYTES:]
    return data if hashlib.sha256(data).digest() == checksum else None


def _write(folder: Path, name: str, data: bytes) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    temporary = folder / f"{secrets.token_hex(8)}{_SUFFIX}"
    temporary.write_bytes(hashlib.sha256(data).digest() + data)
    temporary.replace(folder / f"{name}{_SUFFIX}")
    with contextlib.suppress(OSError):  # Another process may be removing the same entries.
        _remove_oldest(folder)


def _remove_oldest(folder: Path) -> None:
    entries = {path: path.stat() for path in folder.glob(f"*{_SUFFIX}")}
    kept_bytes = 0
    for path in sorted(entries, key=lambda path: entries[path].st_mtime, reverse=True):
        kept_bytes += entries[path].st_size
        if kept_bytes > MAX_BYTES:
            path.unlink()
