"""SIMD vectors of 32 bytes, for kernels that the compiler does not vectorise by itself.

Inside a kernel, a vector takes `+`, `&`, `|`, `>>`, `==` and `>=`, with another vector or with a
number on its right. Sums wrap around at 256, and a comparison gives 255 or 0 in each lane. It runs
on any processor, in as many pieces as its registers need.
"""

from upcard.jit.deferred import declared

LANES = 32
"""The number of bytes in a vector."""

TABLE_BYTES = 16
"""The size of a table for `look_up`."""

ROW_BYTES = 8
"""The length of a row for `transpose`."""

_intrinsic = declared(__name__)

broadcast = _intrinsic("broadcast")
"""`broadcast(number)` returns a vector with the number in every lane."""

load = _intrinsic("load")
"""`load(array, start)` returns the 32 bytes of the array from `start` on."""

store = _intrinsic("store")
"""`store(array, start, vector)` writes the vector into the array from `start` on."""

look_up = _intrinsic("look_up")
"""`look_up(table, indices)` returns `table[indices % 16]`, for a table of 16 bytes."""

nonzero_mask = _intrinsic("nonzero_mask")
"""`nonzero_mask(vector)` returns a bit mask, in which bit n is set if lane n is not 0."""

transpose = _intrinsic("transpose")
"""`transpose(rows, start, stride, columns)` turns 32 rows of 8 bytes into 8 columns of 32.

The rows lie `stride` bytes apart from `start` on. The columns are written one after another.
"""
