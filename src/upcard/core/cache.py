"""Where compiled code is kept between processes."""

import contextlib
import functools
import hashlib
import os
import re
import shutil
from pathlib import Path

_PACKAGE = Path(__file__).parent.parent
_BUILD_NAME = re.compile(r"build-[0-9a-f]{16}")
_BUILDS_KEPT = 8


def cache_root() -> Path:
    """Return `UPCARD_CACHE_DIR` if it is set, else the platform's cache folder for upcard."""
    if chosen := os.environ.get("UPCARD_CACHE_DIR"):
        return Path(chosen).absolute()
    import platformdirs  # A bundled bot does without it.

    return platformdirs.user_cache_path("upcard", False)


@functools.cache
def sources_digest() -> str:
    """Return a hash of every file that a kernel could import, whatever its line ends."""
    digest = hashlib.sha256()
    names = (source.relative_to(_PACKAGE).as_posix() for source in _PACKAGE.rglob("*.py"))
    for name in sorted(names):
        if not name.startswith(("cli/", "reports/")):
            source = (_PACKAGE / name).read_bytes().replace(b"\r\n", b"\n")
            digest.update(name.encode() + b"\0" + source)
    return digest.hexdigest()


def build_folder(flags: str) -> Path:
    """Return the cache folder for these sources compiled with `flags`. It may not exist yet.

    Numba notices an edit only in a kernel's own file, though it compiles in callees and
    constants from others. So the name covers them all.
    """
    digest = hashlib.sha256(f"{flags} {sources_digest()}".encode())
    return cache_root() / f"build-{digest.hexdigest()[:16]}"


def create_build_folder(folder: Path) -> None:
    """Create a build's folder if it is new, and then drop the oldest builds beside it."""
    if folder.is_dir():
        return
    folder.mkdir(parents=True, exist_ok=True)
    with contextlib.suppress(OSError):  # Another process may be tidying too.
        builds = [path for path in folder.parent.iterdir() if _BUILD_NAME.fullmatch(path.name)]
        builds.sort(key=lambda path: path.stat().st_mtime, reverse=True)
        for stale in builds[_BUILDS_KEPT:]:
            shutil.rmtree(stale, ignore_errors=True)
