"""How much memory there is to be had, so that work which cannot fit is refused before it begins."""

import contextlib
from collections.abc import Callable
from pathlib import Path

import psutil

from upcard.core.errors import InputError

_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")
_ALWAYS_FREE_BYTES = 1_000_000


def _free_in_all() -> int:
    free: int = psutil.virtual_memory().available
    for path in _CONTAINER_LIMITS:
        with contextlib.suppress(OSError, ValueError):
            free = min(free, int(Path(path).read_text()) - psutil.Process().memory_info().rss)
    return free


def free_bytes() -> int:
    """Return what this process could take without swapping, or passing a limit set on it."""
    free, process = _free_in_all(), psutil.Process()
    with contextlib.suppress(AttributeError):  # Only Linux has a limit that holds.
        if (limit := process.rlimit(psutil.RLIMIT_AS)[0]) != psutil.RLIM_INFINITY:
            free = min(free, limit - process.memory_info().vms)
    return max(free, 0)


def fits(needed: float) -> bool:
    """Return whether so many bytes are free. The smallest jobs are spared the time to ask."""
    return needed <= _ALWAYS_FREE_BYTES or needed <= free_bytes()


def copies_that_fit() -> int:
    """Return how many more processes as large as this one there is memory for."""
    return int(_free_in_all() // psutil.Process().memory_info().rss)


def require_memory(what: str, needed: int, advice: Callable[[int], str]) -> None:
    """Refuse work that needs too many bytes. `advice` gets the free bytes, and says what fits."""
    if not fits(needed):
        free = free_bytes()
        raise InputError(
            f"{what} needs {bytes_text(needed)} of memory, and {bytes_text(free)} is free. "
            f"{advice(free)}"
        )


def bytes_text(count: int) -> str:
    """Return an amount of memory in decimal megabytes or gigabytes."""
    amount, unit = (count / 1e9, "GB") if count >= 1e9 else (count / 1e6, "MB")
    return f"{amount:,.1f} {unit}"
