"""Operations on one or two 64-bit words."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types

from upcard.jit.numba_internals import intrinsic

_I64, _I128 = ir.IntType(64), ir.IntType(128)


def _on_words(count: int, build: Callable[..., Any]) -> tuple[Any, Callable[..., Any]]:
    """Return the signature and code of an operation from `count` 64-bit words to one."""

    def codegen(context: Any, builder: Any, signature: Any, words: Any) -> Any:
        return build(builder, *words)

    return types.uint64(*[types.uint64] * count), codegen


@intrinsic
def high_product(_context: Any, first: Any, second: Any) -> Any:
    def build(builder: Any, a: Any, b: Any) -> Any:
        product = builder.mul(builder.zext(a, _I128), builder.zext(b, _I128))
        return builder.trunc(builder.lshr(product, _I128(64)), _I64)

    return _on_words(2, build)


@intrinsic
def trailing_zeros(_context: Any, word: Any) -> Any:
    return _on_words(1, lambda builder, bits: builder.cttz(bits, ir.IntType(1)(0)))


@intrinsic
def bit_count(_context: Any, word: Any) -> Any:
    return _on_words(1, lambda builder, bits: builder.ctpop(bits))


@intrinsic
def scalar(_context: Any, word: Any) -> Any:
    def build(builder: Any, bits: Any) -> Any:
        return builder.asm(ir.FunctionType(_I64, [_I64]), "", "=r,0", [bits], side_effect=False)

    return _on_words(1, build)
