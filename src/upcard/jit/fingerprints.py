"""A hash of all that Numba compiles into a kernel, so that an edit recompiles only what it affects.

Numba reads a function's bytecode, and freezes the value of each global name in it: numbers, arrays,
named tuples and other kernels, from whichever module they come. The fingerprint follows the same
names. Comments, docstrings, line numbers and the rest of a module are not part of it, except that
an intrinsic stands for its whole module.
"""

import enum
import functools
import hashlib
import importlib.util
import inspect
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any, cast

import numpy as np
from numba import types
from numba.extending import is_jitted

from upcard.jit.deferred import Intrinsic, Kernel

_PLAIN_VALUES = (bool, int, float, complex, str, bytes, np.dtype, type(None))


def fingerprint(value: Any) -> str:
    """Return the hash of a kernel, a Numba type, a constant, or a tuple of those."""
    digest = hashlib.sha256()
    for part in _Describer().parts(value):
        data = part.encode() if isinstance(part, str) else part
        digest.update(len(data).to_bytes(8, "little"))
        digest.update(data)
    return digest.hexdigest()


@functools.cache
def source_digest(module_name: str) -> str:
    """Return the hash of a module's file, whatever its line ends. It need not be imported yet."""
    if module_name in sys.modules:  # A script or a user's file has no spec to be found by.
        file = inspect.getfile(sys.modules[module_name])
    else:
        file = cast("Any", importlib.util.find_spec(module_name)).origin
    source = Path(file).read_text("utf-8")
    return hashlib.sha256(source.encode()).hexdigest()


class _Describer:
    """Spells out a value and all that it refers to, with each function and array in full once."""

    def __init__(self) -> None:
        self._order_seen: dict[int, int] = {}

    def parts(self, value: Any, names: Sequence[str] = ()) -> Iterator[str | bytes]:
        """Yield the description. `names` are those in the code that refers to the value."""
        yield type(value).__qualname__
        if isinstance(value, np.generic):
            yield from (str(value.dtype), value.tobytes())
        elif isinstance(value, (*_PLAIN_VALUES, enum.Enum)):
            yield repr(value)
        elif isinstance(value, tuple):
            yield repr((len(value), getattr(value, "_fields", ())))
            for item in value:
                yield from self.parts(item)
        elif isinstance(value, frozenset):
            yield repr(sorted(map(repr, value)))
        elif isinstance(value, types.Type):
            yield from self._numba_type(value)
        elif isinstance(value, ModuleType):
            yield from self._module(value, names)
        elif isinstance(value, type):
            yield from self._class(value)
        elif isinstance(value, Intrinsic):
            yield from (value.name, *map(source_digest, value.modules))
        elif isinstance(value, np.ndarray) or callable(value):
            yield from self._once(value)

    def _once(self, value: Any) -> Iterator[str | bytes]:
        if id(value) in self._order_seen:
            yield f"the same as {self._order_seen[id(value)]}"
            return
        self._order_seen[id(value)] = len(self._order_seen)
        if isinstance(value, np.ndarray):
            yield from (repr((value.dtype, value.shape, value.strides)), value.tobytes())
        else:
            yield from self._callable(value)

    def _callable(self, function: Any) -> Iterator[str | bytes]:
        module = getattr(function, "__module__", None)
        yield f"{module}.{getattr(function, '__name__', None)}"
        if isinstance(function, Kernel):
            yield repr(sorted(function.options.items()))
            function = function.py_func
        elif is_jitted(function):
            yield repr(sorted(function.targetoptions.items()))
            function = function.py_func
        if _comes_with_the_toolchain(module):
            return
        if isinstance(function, FunctionType):
            closure = tuple(cell.cell_contents for cell in function.__closure__ or ())
            yield from self.parts((function.__defaults__, closure))
            yield from self._code(function.__code__, function)
        else:  # An intrinsic writes LLVM code in plain Python, helped by the rest of its module.
            yield source_digest(str(module))

    def _code(self, code: CodeType, function: FunctionType) -> Iterator[str | bytes]:
        yield from (code.co_code, repr((code.co_names, code.co_varnames, code.co_argcount)))
        for constant in code.co_consts:
            if isinstance(constant, CodeType):
                yield from self._code(constant, function)
            elif constant is not function.__doc__:
                yield from self.parts(constant)
        # Names of attributes are among these too. One that is also a global adds a needless
        # dependency, which does no harm.
        for name in code.co_names:
            if name in function.__globals__:
                yield from self.parts(function.__globals__[name], code.co_names)

    def _module(self, module: ModuleType, names: Sequence[str]) -> Iterator[str | bytes]:
        """Describe what the code may take from a module, as in `betting.FOLD`."""
        yield module.__name__
        if not _comes_with_the_toolchain(module.__name__):
            for name in names:
                if name in vars(module):
                    other_names = [other for other in names if other != name]
                    yield from self.parts(vars(module)[name], other_names)

    def _class(self, cls: Any) -> Iterator[str | bytes]:
        yield f"{cls.__module__}.{cls.__qualname__}"
        if issubclass(cls, enum.Enum):
            yield from self.parts(tuple(cls.__members__.items()))
        elif hasattr(cls, "_fields"):
            yield from self.parts((cls._fields, tuple(cls._field_defaults.items())))

    def _numba_type(self, numba_type: Any) -> Iterator[str | bytes]:
        """A type's name leaves out the fields of a named tuple, which decide what its code does."""
        yield numba_type.name
        yield from self.parts(getattr(numba_type, "instance_class", None))
        if isinstance(numba_type, types.BaseTuple):
            yield from self.parts(tuple(cast("Any", numba_type).types))


def _comes_with_the_toolchain(module_name: str | None) -> bool:
    """Return whether a module is part of Python, NumPy or Numba, which we never edit."""
    package = (module_name or "builtins").partition(".")[0]
    return package in sys.stdlib_module_names or package in ("numba", "numpy")
