"""The operations on vectors of bytes."""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import models, overload, register_model

from upcard.jit.numba_internals import NO_REFERENCE_COUNTING, intrinsic
from upcard.jit.simd_bytes import LANES, ROW_BYTES, TABLE_BYTES

# Processors shuffle bytes quickly only within 16 lanes, so shuffles treat each half on its own.
_HALF = LANES // 2
_QUARTER = LANES // 4

_I8 = ir.IntType(8)
_I32 = ir.IntType(32)
_I64 = ir.IntType(64)
_VECTOR = ir.VectorType(_I8, LANES)


class _ByteVectorType(types.Type):
    def __init__(self) -> None:
        super().__init__("ByteVector")


_byte_vector = _ByteVectorType()


@register_model(_ByteVectorType)
class _ByteVectorModel(models.PrimitiveModel):
    """Tells Numba which LLVM type holds a vector."""

    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _VECTOR)


def _shuffle(builder: Any, first: Any, second: Any, lanes: list[int]) -> Any:
    """Pick `lanes` from two vectors, where those of the second are numbered after the first's."""
    return builder.shuffle_vector(first, second, ir.VectorType(_I32, len(lanes))(lanes))


def _concatenate(builder: Any, lower_half: Any, upper_half: Any) -> Any:
    return _shuffle(builder, lower_half, upper_half, list(range(LANES)))


def _as_vector(context: Any, builder: Any, value: Any, numba_type: Any) -> Any:
    """Return a vector as it is, and a number in every lane."""
    if numba_type == _byte_vector:
        return value
    byte = context.cast(builder, value, numba_type, types.uint8)
    in_first_lane = builder.insert_element(_VECTOR(ir.Undefined), byte, _I32(0))
    return _shuffle(builder, in_first_lane, in_first_lane, [0] * LANES)


def _address(context: Any, builder: Any, array_type: Any, array: Any, start: Any, size: int) -> Any:
    """Return a pointer to `size` bytes of a flat, contiguous byte array."""
    assert (array_type.dtype, array_type.ndim, array_type.layout) == (types.uint8, 1, "C")
    fields = context.make_array(array_type)(context, builder, array)
    if context.enable_boundscheck:
        cgutils.do_boundscheck(context, builder, builder.add(start, _I64(size - 1)), fields.nitems)
    return builder.bitcast(builder.gep(fields.data, [start]), ir.VectorType(_I8, size).as_pointer())


def _read(context: Any, builder: Any, array_type: Any, array: Any, start: Any, size: int) -> Any:
    pointer = _address(context, builder, array_type, array, start, size)
    return builder.load(pointer, align=1, typ=ir.VectorType(_I8, size))


def _write(
    context: Any, builder: Any, array_type: Any, array: Any, start: Any, vector: Any
) -> None:
    builder.store(vector, _address(context, builder, array_type, array, start, LANES), align=1)


@intrinsic
def broadcast(_typing_context: Any, number_type: Any) -> Any:
    def codegen(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        (number,) = arguments
        return _as_vector(context, builder, number, number_type)

    return _byte_vector(number_type), codegen


@intrinsic
def load(_typing_context: Any, array_type: Any, _start_type: Any) -> Any:
    def codegen(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        array, start = arguments
        return _read(context, builder, array_type, array, start, LANES)

    return _byte_vector(array_type, types.int64), codegen


@intrinsic
def store(_typing_context: Any, array_type: Any, _start_type: Any, _vector_type: Any) -> Any:
    def codegen(context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        array, start, vector = arguments
        _write(context, builder, array_type, array, start, vector)

    return types.none(array_type, types.int64, _byte_vector), codegen


def _look_up_half(builder: Any, entries: Any, indices: Any, first_lane: int) -> Any:
    # This reads like 16 look-ups, but LLVM knows the pattern and makes it one shuffle instruction.
    half = _shuffle(builder, indices, indices, list(range(first_lane, first_lane + _HALF)))
    found = entries.type(ir.Undefined)
    for lane in map(_I32, range(_HALF)):
        entry = builder.extract_element(entries, builder.extract_element(half, lane))
        found = builder.insert_element(found, entry, lane)
    return found


@intrinsic
def look_up(_typing_context: Any, table_type: Any, _indices_type: Any) -> Any:
    def codegen(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        table, indices = arguments
        entries = _read(context, builder, table_type, table, _I64(0), TABLE_BYTES)
        wrapped = builder.and_(indices, _VECTOR([TABLE_BYTES - 1] * LANES))
        lower_half = _look_up_half(builder, entries, wrapped, 0)
        upper_half = _look_up_half(builder, entries, wrapped, _HALF)
        return _concatenate(builder, lower_half, upper_half)

    return _byte_vector(table_type, _byte_vector), codegen


@intrinsic
def nonzero_mask(_typing_context: Any, _vector_type: Any) -> Any:
    def codegen(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        (vector,) = arguments
        is_set = builder.icmp_unsigned("!=", vector, _VECTOR([0] * LANES))
        return builder.zext(builder.bitcast(is_set, _I32), _I64)

    return types.uint64(_byte_vector), codegen


def _interleave_pairs(builder: Any, vectors: list[Any], width: int, offset: int) -> list[Any]:
    """Merge each two vectors into one, by taking `width` bytes from them in turn.

    Each half of the result comes from the same half of the two, from byte `offset` of it on.
    """
    lanes = [
        source + half + offset + start + byte
        for half in (0, _HALF)
        for start in range(0, _QUARTER, width)
        for source in (0, LANES)
        for byte in range(width)
    ]
    pairs = zip(vectors[::2], vectors[1::2], strict=True)
    return [_shuffle(builder, first, second, lanes) for first, second in pairs]


@intrinsic
def transpose(
    _typing_context: Any, rows_type: Any, _start_type: Any, _stride_type: Any, columns_type: Any
) -> Any:
    def codegen(context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        rows, start, stride, columns = arguments

        def read_row(row: int) -> Any:
            row_start = builder.add(start, builder.mul(stride, _I64(row)))
            return _read(context, builder, rows_type, rows, row_start, ROW_BYTES)

        def interleave_rows(row: int) -> Any:
            lanes = [source + byte for byte in range(ROW_BYTES) for source in (0, ROW_BYTES)]
            return _shuffle(builder, read_row(row), read_row(row + 1), lanes)

        # A group of vectors holds some columns of all rows. At first, one group holds all eight.
        # Each round splits every group in two, until each is one vector that holds one column.
        all_columns = [
            _concatenate(builder, interleave_rows(row), interleave_rows(_HALF + row))
            for row in range(0, _HALF, 2)
        ]
        groups = [all_columns]
        for width in (2, 4, 8):
            groups = [
                _interleave_pairs(builder, group, width, offset)
                for group in groups
                for offset in (0, _QUARTER)
            ]
        for column, (vector,) in enumerate(groups):
            _write(context, builder, columns_type, columns, _I64(column * LANES), vector)

    return types.none(rows_type, types.int64, types.int64, columns_type), codegen


def _define_operator(symbols: tuple[Any, ...], instruction: Callable[[Any, Any, Any], Any]) -> None:
    """Make Python operators work on vectors. `instruction` takes a builder and two vectors."""

    @intrinsic
    def apply(_typing_context: Any, left_type: Any, right_type: Any) -> Any:
        def codegen(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
            left, right = arguments
            return instruction(builder, left, _as_vector(context, builder, right, right_type))

        return _byte_vector(left_type, right_type), codegen

    # Numba wants the same signature here as in the lambda, which cannot have annotations.
    def implementation(left, right):  # type: ignore[no-untyped-def]  # noqa: ANN001, ANN202
        if left != _byte_vector:
            return None
        return lambda left, right: apply(left, right)

    options: Any = NO_REFERENCE_COUNTING | {"forceinline": True}
    for symbol in symbols:
        overload(symbol, jit_options=options)(implementation)


def _comparison(symbol: str) -> Callable[[Any, Any, Any], Any]:
    def instruction(builder: Any, left: Any, right: Any) -> Any:
        return builder.sext(builder.icmp_unsigned(symbol, left, right), _VECTOR)

    return instruction


_define_operator((operator.add, operator.iadd), ir.IRBuilder.add)
_define_operator((operator.and_, operator.iand), ir.IRBuilder.and_)
_define_operator((operator.or_, operator.ior), ir.IRBuilder.or_)
_define_operator((operator.rshift,), ir.IRBuilder.lshr)
_define_operator((operator.eq,), _comparison("=="))
_define_operator((operator.ge,), _comparison(">="))
