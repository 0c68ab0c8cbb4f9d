"""Single machine operations that Python has no word for. They run inside kernels only.

Each is plain LLVM, which lowers it for whatever processor is at hand.
"""

from collections.abc import Callable
from typing import Any, cast

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

_I64, _I128 = ir.IntType(64), ir.IntType(128)


def _on_words(count: int, build: Callable[..., Any]) -> tuple[Any, Callable[..., Any]]:
    """Return the signature and code of an operation from `count` 64-bit words to one."""

    def codegen(context: Any, builder: Any, signature: Any, words: Any) -> Any:
        return build(builder, *words)

    return types.uint64(*[types.uint64] * count), codegen


def _high_product(_context: Any, first: Any, second: Any) -> Any:
    def build(builder: Any, a: Any, b: Any) -> Any:
        product = builder.mul(builder.zext(a, _I128), builder.zext(b, _I128))
        return builder.trunc(builder.lshr(product, _I128(64)), _I64)

    return _on_words(2, build)


high_product = cast("Callable[[int, int], int]", intrinsic(_high_product))
"""The top 64 bits of the product of two unsigned words."""
