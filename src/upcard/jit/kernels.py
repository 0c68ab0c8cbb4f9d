"""The decorators that turn a Python function into a compiled, cached kernel.

A kernel allocates nothing. Its caller passes it arrays for results and scratch space, so it is
compiled without reference counting. It checks no array bounds either, so the public function
above it must check the input.

| Decorator | Use it for |
|---|---|
| `kernel` | A function that Python calls. It releases the GIL, so threads run it on every core |
| `short_kernel` | One that ends within microseconds, where releasing the GIL would cost too much |
| `inline` | A small function that is compiled into its callers, and that Python may also call |
| `kernel_helper` | The same for a function that only kernels call. It compiles faster |
| `large_helper` | A helper that is too long, or too seldom run, to be copied into every caller |
| `slicing_helper` | A helper that returns part of an array |
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np

from upcard.jit.deferred import Kernel, internals, unregistered_helpers

_Function = TypeVar("_Function", bound=Callable[..., Any])

u64 = cast("Callable[[Any], int]", np.uint64)
"""Cast to an unsigned integer inside a kernel. Such an index skips the check for a negative one."""

i64 = cast("Callable[[Any], int]", np.int64)
"""Cast to a signed integer. Numba makes a float of a variable that is given both kinds."""


def kernel(function: _Function) -> _Function:
    """Compile `function` on its first call, and keep the machine code for later processes."""
    return cast("_Function", Kernel(function, nogil=True, forceinline=False))


def short_kernel(function: _Function) -> _Function:
    """Like `kernel`, but keep the GIL, which is quicker for a call of a few microseconds."""
    return cast("_Function", Kernel(function, nogil=False, forceinline=False))


def inline(function: _Function) -> _Function:
    """Like `kernel`, but also compile the function into each kernel that calls it."""
    return cast("_Function", Kernel(function, nogil=True, forceinline=True))


def kernel_helper(function: _Function) -> _Function:
    """Like `inline`, for a function that only kernels call.

    It gets no wrapper for Python and no machine code of its own, which take most of the time to
    compile. If Python calls it anyway, it runs as plain Python.
    """
    unregistered_helpers.append((function, True))
    return function


def large_helper(function: _Function) -> _Function:
    """Like `kernel_helper`, but let the compiler keep one copy that is called from each place."""
    unregistered_helpers.append((function, False))
    return function


def slicing_helper(function: _Function) -> _Function:
    """Like `kernel_helper`, for a function that returns part of an array.

    Without reference counting Numba refuses that, unless the function is pasted into its caller.
    """
    return cast("_Function", Kernel(function, inline="always"))


def entry_point(function: _Function, *examples: Any) -> _Function:
    """Return a kernel's machine code for arguments of exactly the same types as `examples`.

    Calling it skips Numba's look at the arguments' types, which is most of the cost of a short
    kernel. An argument of another type is not noticed, and may crash the process.
    """
    dispatcher = cast("Kernel", function).dispatcher
    return cast("_Function", dispatcher.compile(tuple(map(dispatcher.typeof_pyval, examples))))


def on_compile(started: Callable[[], None], ended: Callable[[], None]) -> None:
    """From now on, call these around each of Numba's compilations. One may be inside another."""
    internals().listen_to_compiles(started, ended)
