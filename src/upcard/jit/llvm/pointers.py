"""Calls by address, and records as bytes."""

from typing import Any

from llvmlite import ir
from numba import types

from upcard.jit.numba_internals import call_compiled, intrinsic

_BYTE_POINTER = ir.IntType(8).as_pointer()


@intrinsic
def call_at(_context: Any, address: Any, arguments: Any) -> Any:
    argument_types = list(arguments)

    def codegen(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pointer, packed = values
        unpacked = [builder.extract_value(packed, index) for index in range(len(argument_types))]
        return call_compiled(context, builder, pointer, argument_types, unpacked)

    return types.int64(types.uint64, arguments), codegen


@intrinsic
def copy_start(_context: Any, target: Any, source: Any, size: Any) -> Any:
    def codegen(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        *records, count = values
        pointers = [builder.bitcast(record, _BYTE_POINTER) for record in records]
        memcpy = builder.module.declare_intrinsic(
            "llvm.memcpy", [_BYTE_POINTER, _BYTE_POINTER, count.type]
        )
        builder.call(memcpy, [*pointers, count, ir.IntType(1)(0)])
        return context.get_dummy_value()

    return types.none(target, source, types.int64), codegen


@intrinsic
def record_at(_context: Any, memory: Any, dtype: Any) -> Any:
    def codegen(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        buffer = context.make_array(memory)(context, builder, values[0])
        return builder.bitcast(buffer.data, context.get_value_type(dtype.dtype))

    return dtype.dtype(memory, dtype), codegen
