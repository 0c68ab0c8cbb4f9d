"""The type of a span, and how Python gets it."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import box, models, register_model

from upcard.jit.numba_internals import intrinsic


class SpanType(types.Type):
    """The Numba type of a span, which Python gets as a tuple of numbers or else as `bytes`."""

    def __init__(self, is_tuple: bool) -> None:
        self.is_tuple = is_tuple
        super().__init__(f"Span({is_tuple=})")


@register_model(SpanType)
class _SpanModel(models.StructModel):
    def __init__(self, manager: Any, span_type: SpanType) -> None:
        fields = [("data", types.voidptr), ("size", types.intp)]
        super().__init__(manager, span_type, fields)


def _box_span(span_type: SpanType, value: Any, boxing: Any) -> Any:
    builder, python = boxing.builder, boxing.pyapi
    data, size = (builder.extract_value(value, index) for index in range(2))
    if not span_type.is_tuple:
        return python.bytes_from_string_and_size(data, size)

    def call(name: str, result: Any, *arguments: Any) -> Any:
        signature = ir.FunctionType(result, [argument.type for argument in arguments])
        function = builder.module.globals.get(name) or ir.Function(builder.module, signature, name)
        return builder.call(function, arguments)

    numbers = call("PyTuple_New", python.pyobj, size)
    with cgutils.for_range(builder, size) as loop:
        byte = builder.load(builder.gep(data, [loop.index]))
        number = python.long_from_long(builder.zext(byte, python.long))
        call("PyTuple_SetItem", ir.IntType(32), numbers, loop.index, number)
    return numbers


box(SpanType)(_box_span)


def _span(span_type: SpanType, array: Any) -> Any:
    def codegen(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        elements, size = values
        data = context.make_array(array)(context, builder, elements).data
        span = context.make_helper(builder, span_type)
        span.data = builder.bitcast(data, span.data.type)
        span.size = size
        return span._getvalue()

    return span_type(array, types.intp), codegen


@intrinsic
def as_bytes(_context: Any, array: Any, size: Any) -> Any:
    return _span(SpanType(is_tuple=False), array)


@intrinsic
def as_tuple(_context: Any, array: Any, size: Any) -> Any:
    return _span(SpanType(is_tuple=True), array)
