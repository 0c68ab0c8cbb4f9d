"""SIMD vectors of single-precision floats, for kernels that LLVM does not vectorise by itself.

Inside a kernel, a vector (`Floats`) takes `+`, `-`, `*`, `/`, `max`, `min` and `<`, with another
vector or a number on the right. A comparison gives 1.0 or 0.0 in each lane. A multiplication and an
addition may be fused into one instruction.

An array of `uint16` holds floats in half the memory, as *bfloat16*: the upper half of each one's
bits. It has the whole range of single precision, and 8 significant bits. A store rounds up or down
at random, in proportion to what is cut off, so that small increments add up without a bias. The
random bits are a hash of the value, which keeps the result repeatable.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from upcard.jit.deferred import declared

LANES = 8
"""The floats in a vector."""
WIDE = 32
"""The floats in a wide vector, which only `load_wide` makes."""
FLOAT_BYTES = 4

Floats = Any
FloatArray = NDArray[np.float32]
StoredFloats = NDArray[Any]
"""An array of `float32`, or of bfloat16 in `uint16`."""

_CACHE_LINE_BYTES = 64


def aligned_zeros(*shape: int, dtype: type[Any] = np.float32) -> StoredFloats:
    """Return zeros that begin on a cache line, so that no vector of them lies across two."""
    size, item_bytes = math.prod(shape), np.dtype(dtype).itemsize
    memory = np.zeros(size + _CACHE_LINE_BYTES // item_bytes, dtype)
    address, _ = memory.__array_interface__["data"]
    start = (-address % _CACHE_LINE_BYTES) // item_bytes
    return memory[start : start + size].reshape(shape)


def widened(stored: StoredFloats) -> FloatArray:
    """Return the numbers in an array of either kind. One of `float32` is not copied."""
    return (
        (stored.astype(np.uint32) << 16).view(np.float32) if stored.dtype == np.uint16 else stored
    )


def narrowed(numbers: FloatArray, dtype: np.dtype[Any]) -> StoredFloats:
    """Return numbers as an array of either kind holds them. This rounds to the nearest."""
    return (
        (numbers.view(np.uint32) + (1 << 15) >> 16).astype(dtype) if dtype == np.uint16 else numbers
    )


# Only kernels can call the rest.
_intrinsic = declared(__name__)

load = _intrinsic("load")
"""`load(array, start)` returns the vector of the 8 floats from `array[start]` on."""

load_wide = _intrinsic("load_wide")
"""`load_wide(array, start)` returns a wide vector in the same way."""

broadcast = _intrinsic("broadcast")
"""`broadcast(number)` returns a vector that has the number in each of its 8 lanes."""

store = _intrinsic("store")
"""`store(array, start, vector)` writes over the floats from `array[start]` on."""

add_to = _intrinsic("add_to")
"""`add_to(array, start, vector)` adds to those floats."""

load_one = _intrinsic("load_one")
"""`load_one(array, place)` returns one float, from an array of either kind."""

store_one = _intrinsic("store_one")
"""`store_one(array, place, number)` writes one."""

prefetch = _intrinsic("prefetch")
"""`prefetch(array, start)` begins to bring an element into the cache. It may be past the end."""

positive_lanes = _intrinsic("positive_lanes")
"""`positive_lanes(vector)` returns a bit for each lane above 0, the lowest for the first lane."""

lane_sum = _intrinsic("lane_sum")
"""`lane_sum(vector)` returns the sum of its lanes."""

transposed = _intrinsic("transposed")
"""`transposed(square)` returns the columns of a tuple of 8 vectors of 8."""
