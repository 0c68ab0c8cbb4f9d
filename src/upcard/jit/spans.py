"""Returning a run of bytes from a kernel as a Python `bytes` or tuple, of any length.

A kernel's own tuples have a fixed length, and slicing a buffer in Python costs five times as much
as this. A span only points at the bytes, which are copied when the kernel returns to Python.
"""

from collections.abc import Callable
from typing import Any

from upcard.jit.deferred import declared

_intrinsic = declared(__name__)

as_bytes: Callable[[Any, int], bytes] = _intrinsic("as_bytes")
"""Inside a kernel, the first so many bytes of an array, which Python gets as `bytes`."""

as_tuple: Callable[[Any, int], tuple[int, ...]] = _intrinsic("as_tuple")
"""The same, which Python gets as a tuple of numbers from 0 to 255."""
