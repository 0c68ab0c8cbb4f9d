"""Single machine operations that Python has no operator for. They run inside kernels only."""

from collections.abc import Callable

from upcard.jit.deferred import declared
from upcard.jit.kernels import i64, kernel_helper, u64

_intrinsic = declared(__name__)

high_product: Callable[[int, int], int] = _intrinsic("high_product")
"""The top 64 bits of the product of two unsigned words."""

trailing_zeros: Callable[[int], int] = _intrinsic("trailing_zeros")
"""The place of a word's lowest set bit, or 64 if it has none."""

bit_count: Callable[[int], int] = _intrinsic("bit_count")
"""How many bits of a word are set."""

scalar: Callable[[int], int] = _intrinsic("scalar")
"""The word itself, at no cost, but hidden from the optimiser.

It keeps LLVM from packing table look-ups into vectors, which is slower, and from turning
arithmetic on a condition back into a branch.
"""


@kernel_helper
def only_if(condition: bool, word: int) -> int:
    """Return `word` or 0, without a branch to mispredict."""
    return u64(word) & scalar(u64(-i64(condition)))
