"""Seeing which files a user's code opens, through Python's audit events (PEP 578).

It misses only what a C library or another process opens for itself.
"""

import contextlib
import functools
import os
import stat
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from upcard.jit.cache import cache_root

_PACKAGE = Path(__file__).parent.parent
_INSTALLED_FOLDERS = (sys.prefix, sys.base_prefix, _PACKAGE)
_INSTALLED = tuple(os.path.join(folder, "") for folder in _INSTALLED_FOLDERS)  # noqa: PTH118
_SYSTEM = ("/dev/", "/etc/", "/proc/", "/sys/", "/usr/lib", "/usr/share/")
_WRITING = os.O_WRONLY | os.O_RDWR

FileVersion = tuple[int, int, int]
"""A file's inode, size and time of writing, one of which changes when the file does."""


@dataclass
class OpenedFiles:
    """The user's files that some code opened or tried to open, as absolute paths."""

    read: set[Path] = field(default_factory=set)
    """Those that were opened only to be read."""
    written: set[Path] = field(default_factory=set)
    relative: set[Path] = field(default_factory=set)
    """Those of either kind that were found from the working folder."""
    shipped: set[Path] = field(default_factory=set)
    """Upcard's own data files, which are in none of the other sets."""
    versions: dict[Path, set[FileVersion]] = field(default_factory=dict)
    """Each file that was there to be read, as it was at each of those moments."""

    def __or__(self, other: "OpenedFiles") -> "OpenedFiles":
        return OpenedFiles(
            self.read | other.read,
            self.written | other.written,
            self.relative | other.relative,
            self.shipped | other.shipped,
            self.versions | other.versions,
        )


_watchers: list[OpenedFiles] = []

folders_left: list[str] = []
"""The first working folder that was left since this list was last cleared.

A look at it costs far less than asking the system for the working folder after each decision.
"""


@contextlib.contextmanager
def watching(opened: OpenedFiles) -> Iterator[OpenedFiles]:
    """Add to `opened` during the block. Installed, hidden and system files are left out."""
    _add_audit_hook()
    _watchers.append(opened)
    try:
        yield opened
    finally:
        _watchers.pop()


def version_of(path: Path) -> FileVersion | None:
    """Return the present version of an ordinary file, or None if there is no such file."""
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    is_file = stat.S_ISREG(status.st_mode)
    return (status.st_ino, status.st_size, status.st_mtime_ns) if is_file else None


def is_installed(path: str | Path) -> bool:
    """Return whether an absolute path is part of Python, of upcard or of another package."""
    return str(path).startswith(_INSTALLED) or "site-packages" in Path(path).parts


@functools.cache
def _add_audit_hook() -> None:
    """A hook cannot be removed, so one serves all the watchers of a process."""
    not_the_users = (*_SYSTEM, os.path.join(cache_root(), ""))  # noqa: PTH118

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "os.chdir" and not folders_left:
            with contextlib.suppress(OSError):  # The folder may have been removed.
                folders_left.append(str(Path.cwd()))
        if not _watchers:
            return
        if event == "open":
            name, _, flags = arguments
            _note(name, not_the_users, is_written=bool(flags & _WRITING))
        elif event == "os.rename":  # This is how a careful program replaces a file.
            _note(arguments[1], not_the_users, is_written=True)
        elif event == "ctypes.dlopen":
            _note(arguments[0], not_the_users, is_written=False)

    sys.addaudithook(hook)


def _note(name: object, not_the_users: tuple[str, ...], *, is_written: bool) -> None:
    if not isinstance(name, str | bytes | os.PathLike):
        return  # It is a file descriptor, which was noted when its file was opened.
    given = os.fsdecode(name)
    path = Path(os.path.abspath(given))  # noqa: PTH100 - links stay as they were named.
    if path.is_relative_to(_PACKAGE) and "data" in path.relative_to(_PACKAGE).parts:
        for opened in _watchers:
            opened.shipped.add(path)
    if is_installed(path) or str(path).startswith(not_the_users) or _is_hidden(path):
        return
    if path.parent.name == "__pycache__":  # Bytecode stands for the source that it came from.
        module_name = path.name.partition(".")[0]
        path, is_written = path.parent.with_name(f"{module_name}.py"), False
    version = None if is_written else version_of(path)
    for opened in _watchers:
        if version:
            opened.versions.setdefault(path, set()).add(version)
        (opened.written if is_written else opened.read).add(path)
        if not Path(given).is_absolute():
            opened.relative.add(path)


def _is_hidden(path: Path) -> bool:
    """Return whether it is a hidden file, or lies in a hidden folder of the home, as keys do."""
    home = os.path.expanduser("~")  # noqa: PTH111 - pathlib's raises if there is no home.
    return path.name.startswith(".") or str(path).startswith(f"{home}{os.sep}.")
