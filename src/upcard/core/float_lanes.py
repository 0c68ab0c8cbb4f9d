"""Vectors of 32 floats, which stay in registers where the compiler would go through memory.

Like `lanes`, it is LLVM's portable vector code.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

WIDTH = 32

_I32, _I64 = ir.IntType(32), ir.IntType(64)
_VECTOR = ir.VectorType(ir.FloatType(), WIDTH)


class _FloatsType(types.Type):
    def __init__(self) -> None:
        super().__init__("FloatLanes")


_floats = _FloatsType()


@register_model(_FloatsType)
class _FloatsModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _VECTOR)


def _operation(typer: Callable[..., Any]) -> Any:
    return intrinsic(typer)


def _address(context: Any, builder: Any, array_type: Any, array: Any, start: Any) -> Any:
    assert (array_type.dtype, array_type.ndim, array_type.layout) == (types.float32, 1, "C")
    fields = context.make_array(array_type)(context, builder, array)
    if context.enable_boundscheck:
        cgutils.do_boundscheck(context, builder, builder.add(start, _I64(WIDTH - 1)), fields.nitems)
    return builder.bitcast(builder.gep(fields.data, [start]), _VECTOR.as_pointer())


@_operation
def load(_context: Any, array: Any, start: Any) -> Any:
    """Return the 32 floats of `array` from `start`."""

    def build(context: Any, builder: Any, _: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, array, *args), align=4, typ=_VECTOR)

    return _floats(array, types.int64), build


@_operation
def store(_context: Any, array: Any, start: Any, lanes: Any) -> Any:
    """Write `lanes` into `array` from `start`."""

    def build(context: Any, builder: Any, _: Any, args: Any) -> None:
        builder.store(args[2], _address(context, builder, array, *args[:2]), align=4)

    return types.none(array, types.int64, _floats), build


@_operation
def add_scaled(_context: Any, total: Any, lanes: Any, factor: Any) -> Any:
    """Return `total + lanes * factor`."""

    def build(context: Any, builder: Any, _: Any, args: Any) -> Any:
        first = builder.insert_element(_VECTOR(ir.Undefined), args[2], _I32(0))
        factors = builder.shuffle_vector(first, first, ir.VectorType(_I32, WIDTH)([0] * WIDTH))
        product = builder.fmul(args[1], factors, flags=["contract"])
        return builder.fadd(args[0], product, flags=["contract"])

    return _floats(_floats, _floats, types.float32), build


@_operation
def positive_lanes(_context: Any, lanes: Any) -> Any:
    """Return a bit for each lane above 0, the first lane's lowest."""

    def build(context: Any, builder: Any, _: Any, args: Any) -> Any:
        is_positive = builder.fcmp_ordered(">", args[0], _VECTOR([0.0] * WIDTH))
        return builder.zext(builder.bitcast(is_positive, _I32), _I64)

    return types.uint64(_floats), build
