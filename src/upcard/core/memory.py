"""How much memory there is to be had, so that work which cannot fit is refused before it begins."""

import contextlib
from pathlib import Path

import psutil

_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def free_bytes() -> int:
    """Return what this process could take without swapping, within any container's limit."""
    free: int = psutil.virtual_memory().available
    for path in _CONTAINER_LIMITS:
        with contextlib.suppress(OSError, ValueError):
            free = min(free, int(Path(path).read_text()) - psutil.Process().memory_info().rss)
    return max(free, 0)


def bytes_text(count: int) -> str:
    """Return an amount of memory in decimal megabytes or gigabytes."""
    amount, unit = (count / 1e9, "GB") if count >= 1e9 else (count / 1e6, "MB")
    return f"{amount:,.1f} {unit}"
