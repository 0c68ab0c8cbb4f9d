"""The operations on vectors of floats, and the rounding of floats to 16 bits."""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

from upcard.jit.numba_internals import intrinsic
from upcard.jit.simd_floats import LANES, WIDE

_I16, _I32, _I64 = ir.IntType(16), ir.IntType(32), ir.IntType(64)
_HASH_FACTOR = 0x9E3779B1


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


def _shuffle(builder: Any, first: Any, second: Any, indices: list[int]) -> Any:
    return builder.shuffle_vector(first, second, ir.VectorType(_I32, len(indices))(indices))


def _as_vector(context: Any, builder: Any, value: Any, given: Any, wanted: _FloatsType) -> Any:
    """Return a vector as it is, or a number in every lane of a vector."""
    if given == wanted:
        return value
    number = context.cast(builder, value, given, types.float32)
    first = builder.insert_element(wanted.vector(ir.Undefined), number, _I32(0))
    return _shuffle(builder, first, first, [0] * wanted.width)


class _VectorInMemory:
    """Emits the reading or writing of `width` floats at `array[start]`, the first two `args`."""

    def __init__(self, context: Any, builder: Any, array_type: Any, args: Any, width: int) -> None:
        assert (array_type.ndim, array_type.layout) == (1, "C")
        self._builder, self._width = builder, width
        self._is_half = {types.float32: False, types.uint16: True}[array_type.dtype]
        self._floats, self._words = (ir.VectorType(each, width) for each in (ir.FloatType(), _I32))
        self._stored = ir.VectorType(_I16, width) if self._is_half else self._floats
        self._alignment = array_type.dtype.bitwidth // 8
        array, start = args[:2]
        fields = context.make_array(array_type)(context, builder, array)
        if context.enable_boundscheck:
            for end in (start, builder.add(start, _I64(width - 1))):
                cgutils.do_boundscheck(context, builder, end, fields.nitems)
        self._address = builder.bitcast(
            builder.gep(fields.data, [start]), self._stored.as_pointer()
        )

    def read(self) -> Any:
        builder = self._builder
        stored = builder.load(self._address, align=self._alignment, typ=self._stored)
        if not self._is_half:
            return stored
        bits = builder.shl(builder.zext(stored, self._words), self._in_each_lane(16))
        return builder.bitcast(bits, self._floats)

    def write(self, vector: Any) -> None:
        builder, half = self._builder, self._in_each_lane(16)
        if self._is_half:
            bits = builder.bitcast(vector, self._words)
            noise = builder.lshr(builder.mul(bits, self._in_each_lane(_HASH_FACTOR)), half)
            vector = builder.trunc(builder.lshr(builder.add(bits, noise), half), self._stored)
        builder.store(vector, self._address, align=self._alignment)

    def _in_each_lane(self, number: int) -> Any:
        return self._words([number] * self._width)


def _loader(kind: _FloatsType) -> Any:
    def typer(_context: Any, array: Any, start: Any) -> Any:
        def build(context: Any, builder: Any, _: Any, args: Any) -> Any:
            return _VectorInMemory(context, builder, array, args, kind.width).read()

        return kind(array, types.int64), build

    return intrinsic(typer)


load = _loader(_VECTOR)
load_wide = _loader(_WIDE_VECTOR)


@intrinsic
def broadcast(_context: Any, number: Any) -> Any:
    def build(context: Any, builder: Any, _: Any, args: Any) -> Any:
        return _as_vector(context, builder, args[0], number, _VECTOR)

    return _VECTOR(number), build


@intrinsic
def store(_context: Any, array: Any, start: Any, lanes: Any) -> Any:
    def build(context: Any, builder: Any, _: Any, args: Any) -> None:
        *_, vector = args
        _VectorInMemory(context, builder, array, args, lanes.width).write(vector)

    return types.none(array, types.int64, lanes), build


@intrinsic
def add_to(_context: Any, array: Any, start: Any, lanes: Any) -> Any:
    def build(context: Any, builder: Any, _: Any, args: Any) -> None:
        *_, vector = args
        place = _VectorInMemory(context, builder, array, args, lanes.width)
        place.write(builder.fadd(place.read(), vector, flags=["contract"]))

    return types.none(array, types.int64, lanes), build


@intrinsic
def load_one(_context: Any, array: Any, place: Any) -> Any:
    def build(context: Any, builder: Any, _: Any, args: Any) -> Any:
        vector = _VectorInMemory(context, builder, array, args, 1).read()
        return builder.extract_element(vector, _I32(0))

    return types.float32(array, types.int64), build


@intrinsic
def store_one(_context: Any, array: Any, place: Any, number: Any) -> Any:
    def build(context: Any, builder: Any, _: Any, args: Any) -> None:
        empty = ir.VectorType(ir.FloatType(), 1)(ir.Undefined)
        vector = builder.insert_element(empty, args[2], _I32(0))
        _VectorInMemory(context, builder, array, args, 1).write(vector)

    return types.none(array, types.int64, types.float32), build


@intrinsic
def prefetch(_context: Any, array: Any, start: Any) -> Any:
    def build(context: Any, builder: Any, _: Any, args: Any) -> None:
        data = context.make_array(array)(context, builder, args[0]).data
        address = builder.bitcast(builder.gep(data, [args[1]]), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [address.type, _I32, _I32, _I32])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        for_reading, soon, as_data = _I32(0), _I32(2), _I32(1)
        builder.call(function, [address, for_reading, soon, as_data])

    return types.none(array, types.int64), build


@intrinsic
def positive_lanes(_context: Any, lanes: Any) -> Any:
    def build(context: Any, builder: Any, _: Any, args: Any) -> Any:
        is_positive = builder.fcmp_ordered(">", args[0], lanes.vector([0.0] * lanes.width))
        return builder.zext(builder.bitcast(is_positive, ir.IntType(lanes.width)), _I64)

    return types.uint64(lanes), build


@intrinsic
def lane_sum(_context: Any, lanes: Any) -> Any:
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


@intrinsic
def transposed(_context: Any, square: Any) -> Any:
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
