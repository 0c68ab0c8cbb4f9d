"""SIMD vectors of single-precision floats, for kernels that LLVM does not vectorise by itself.

Inside a kernel, a vector (`Floats`) takes `+`, `-`, `*`, `/`, `max`, `min` and `<`, with another
vector or a number on the right. A comparison gives 1.0 or 0.0 in each lane. A multiplication and an
addition may be fused into one instruction.

The functions other than `aligned_zeros` are Numba intrinsics, which only kernels can call. A caller
leaves out their first parameter, which is Numba's typing context. They emit LLVM's portable vector
code, so they run on any processor.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable
from numpy.typing import NDArray

LANES = 8
"""The floats in a vector."""
WIDE = 32
"""The floats in a wide vector, which only `load_wide` makes."""
FLOAT_BYTES = 4

Floats = Any
FloatArray = NDArray[np.float32]

_I32, _I64 = ir.IntType(32), ir.IntType(64)
_CACHE_LINE_BYTES = 64


class _FloatsType(types.Type):
    def __init__(self, width: int) -> None:
        super().__init__(f"Floats{width}")
        self.width = width
        self.vector = ir.VectorType(ir.FloatType(), width)


_VECTOR = _FloatsType(LANES)
_WIDE_VECTOR = _FloatsType(WIDE)


@register_model(_FloatsType)
class _FloatsModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, numba_type.vector)


def aligned_zeros(*shape: int) -> FloatArray:
    """Return zeros that begin on a cache line, so that no vector of them lies across two."""
    size = math.prod(shape)
    memory = np.zeros(size + _CACHE_LINE_BYTES // FLOAT_BYTES, np.float32)
    address, _ = memory.__array_interface__["data"]
    start = (-address % _CACHE_LINE_BYTES) // FLOAT_BYTES
    return memory[start : start + size].reshape(shape)


def _intrinsic(typer: Callable[..., Any]) -> Any:
    """Apply Numba's decorator, and hide the typer's signature from type checkers."""
    return intrinsic(typer)


def _shuffle(builder: Any, first: Any, second: Any, indices: list[int]) -> Any:
    return builder.shuffle_vector(first, second, ir.VectorType(_I32, len(indices))(indices))


def _as_vector(context: Any, builder: Any, value: Any, given: Any, wanted: _FloatsType) -> Any:
    """Return a vector as it is, or a number in every lane of a vector."""
    if given == wanted:
        return value
    number = context.cast(builder, value, given, types.float32)
    first = builder.insert_element(wanted.vector(ir.Undefined), number, _I32(0))
    return _shuffle(builder, first, first, [0] * wanted.width)


def _address(context: Any, builder: Any, array_type: Any, args: Any, kind: _FloatsType) -> Any:
    """Return a pointer to the vector at `array[start]`. `args` begin with those two."""
    assert (array_type.dtype, array_type.ndim, array_type.layout) == (types.float32, 1, "C")
    array, start = args[:2]
    fields = context.make_array(array_type)(context, builder, array)
    if context.enable_boundscheck:
        for end in (start, builder.add(start, _I64(kind.width - 1))):
            cgutils.do_boundscheck(context, builder, end, fields.nitems)
    return builder.bitcast(builder.gep(fields.data, [start]), kind.vector.as_pointer())


def _loader(kind: _FloatsType) -> Any:
    def typer(_context: Any, array: Any, start: Any) -> Any:
        def build(context: Any, builder: Any, _: Any, args: Any) -> Any:
            address = _address(context, builder, array, args, kind)
            return builder.load(address, align=FLOAT_BYTES, typ=kind.vector)

        return kind(array, types.int64), build

    typer.__name__ = f"load_{kind.width}_floats"  # The cache tells intrinsics apart by name.
    return _intrinsic(typer)


load = _loader(_VECTOR)
"""`load(array, start)` returns the vector of the 8 floats from `array[start]` on."""

load_wide = _loader(_WIDE_VECTOR)
"""`load_wide(array, start)` returns a wide vector in the same way."""


@_intrinsic
def broadcast(_context: Any, number: Any) -> Any:
    """Return a vector that has `number` in each of its 8 lanes."""

    def build(context: Any, builder: Any, _: Any, args: Any) -> Any:
        return _as_vector(context, builder, args[0], number, _VECTOR)

    return _VECTOR(number), build


@_intrinsic
def store(_context: Any, array: Any, start: Any, lanes: Any) -> Any:
    """Write a vector over the floats from `array[start]` on."""

    def build(context: Any, builder: Any, _: Any, args: Any) -> None:
        *_, vector = args
        address = _address(context, builder, array, args, lanes)
        builder.store(vector, address, align=FLOAT_BYTES)

    return types.none(array, types.int64, lanes), build


@_intrinsic
def add_to(_context: Any, array: Any, start: Any, lanes: Any) -> Any:
    """Add a vector to the floats from `array[start]` on."""

    def build(context: Any, builder: Any, _: Any, args: Any) -> None:
        *_, vector = args
        address = _address(context, builder, array, args, lanes)
        before = builder.load(address, align=FLOAT_BYTES, typ=lanes.vector)
        builder.store(builder.fadd(before, vector, flags=["contract"]), address, align=FLOAT_BYTES)

    return types.none(array, types.int64, lanes), build


@_intrinsic
def prefetch(_context: Any, array: Any, start: Any) -> Any:
    """Begin to bring `array[start]` into the cache. It does no harm if that is past the end."""

    def build(context: Any, builder: Any, _: Any, args: Any) -> None:
        data = context.make_array(array)(context, builder, args[0]).data
        address = builder.bitcast(builder.gep(data, [args[1]]), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [address.type, _I32, _I32, _I32])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        for_reading, soon, as_data = _I32(0), _I32(2), _I32(1)
        builder.call(function, [address, for_reading, soon, as_data])

    return types.none(array, types.int64), build


@_intrinsic
def positive_lanes(_context: Any, lanes: Any) -> Any:
    """Return a mask with a bit for each lane that is above 0. The first lane has the lowest bit."""

    def build(context: Any, builder: Any, _: Any, args: Any) -> Any:
        is_positive = builder.fcmp_ordered(">", args[0], lanes.vector([0.0] * lanes.width))
        return builder.zext(builder.bitcast(is_positive, ir.IntType(lanes.width)), _I64)

    return types.uint64(lanes), build


@_intrinsic
def lane_sum(_context: Any, lanes: Any) -> Any:
    """Return the sum of a vector's lanes."""

    def build(context: Any, builder: Any, _: Any, args: Any) -> Any:
        [vector], width = args, lanes.width
        while (width := width // 2) > 0:
            halves = (list(range(start, start + width)) for start in (0, width))
            vector = builder.fadd(*(_shuffle(builder, vector, vector, half) for half in halves))
        return builder.extract_element(vector, _I32(0))

    return types.float32(lanes), build


def _swap_blocks(builder: Any, rows: list[Any], row: int, block: int) -> Any:
    """Return one row of a square, once the blocks on either side of its diagonals are swapped.

    Doing that with blocks of 4, 2 and 1 lanes transposes a square of 8.
    """
    upper, lower = rows[row & ~block], rows[row | block]
    # A shuffle numbers the lanes of its second vector from `LANES` on.
    indices = [LANES + lane - block if lane & block else lane for lane in range(LANES)]
    return _shuffle(builder, upper, lower, [index + (row & block) for index in indices])


@_intrinsic
def transposed(_context: Any, square: Any) -> Any:
    """Return the columns of a tuple of 8 vectors of 8."""

    def build(context: Any, builder: Any, _: Any, args: Any) -> Any:
        rows = cgutils.unpack_tuple(builder, args[0])
        for block in (4, 2, 1):
            rows = [_swap_blocks(builder, rows, row, block) for row in range(LANES)]
        return context.make_tuple(builder, square, rows)

    assert square == types.UniTuple(_VECTOR, LANES)
    return square(square), build


def _define_operator(symbols: tuple[Any, ...], combine: Callable[[Any, Any, Any], Any]) -> None:
    """Teach Numba some operators on vectors. `combine` takes LLVM's builder and both operands."""

    def result(left, right):  # type: ignore[no-untyped-def]  # noqa: ANN001, ANN202
        return left if isinstance(left, _FloatsType) else None

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        left, right = signature.args
        return combine(builder, args[0], _as_vector(context, builder, args[1], right, left))

    for symbol in symbols:
        type_callable(symbol)(lambda _context: result)
        lower_builtin(symbol, _FloatsType, types.Any)(build)


def _arithmetic(instruction: str) -> Callable[[Any, Any, Any], Any]:
    return lambda builder, a, b: getattr(builder, instruction)(a, b, flags=["contract"])


def _select_first_if(symbol: str) -> Callable[[Any, Any, Any], Any]:
    return lambda builder, a, b: builder.select(builder.fcmp_ordered(symbol, a, b), a, b)


def _one_if_less(builder: Any, left: Any, right: Any) -> Any:
    return builder.uitofp(builder.fcmp_ordered("<", left, right), left.type)


_define_operator((operator.add, operator.iadd), _arithmetic("fadd"))
_define_operator((operator.sub, operator.isub), _arithmetic("fsub"))
_define_operator((operator.mul,), _arithmetic("fmul"))
_define_operator((operator.truediv,), _arithmetic("fdiv"))
_define_operator((max,), _select_first_if(">"))
_define_operator((min,), _select_first_if("<"))
_define_operator((operator.lt,), _one_if_less)
