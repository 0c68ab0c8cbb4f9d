"""Calling one kernel from another by its address, and treating bytes as a record.

A kernel that was given a function as an argument would be compiled again for each function. An
address is only a number, so the caller's machine code stays the same, and a call takes a few
nanoseconds. An address holds only in the process that asked for it.
"""

import functools
import inspect
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from upcard.core.errors import InputError
from upcard.jit.deferred import declared, internals

_intrinsic = declared(__name__)


@functools.cache
def address_of(function: Any, *arguments: np.dtype[Any], returns_number: bool) -> int:
    """Compile a plain function, with bounds checks, and return its address for `call_at`.

    Args:
        function: The function, which may be a user's.
        *arguments: The type of each argument. A record is passed as a pointer to its bytes.
        returns_number: Whether it returns a whole number, and not None.

    Raises:
        InputError: Numba cannot compile the function.
    """
    numba_internals = internals()
    try:
        address: int = numba_internals.compiled_address(function, arguments, returns_number)
    except Exception as error:  # Numba raises many kinds, and not all of them are its own.
        file = inspect.getfile(function)
        line = re.search(rf'{re.escape(Path(file).name)}(?:", line | \()(\d+)', str(error))
        place = f"{file}, line {line[1]}" if line else file
        raise InputError(
            f"Numba cannot compile {function.__qualname__} ({place}): {_cause_of(error)}"
        ) from error
    return address


def _cause_of(error: Exception) -> str:
    """Return the gist of one of Numba's errors, which can run to pages."""
    if isinstance(error, KeyError):
        return f"there is no field {error}."
    if "_ol_array_allocate" in str(error) or "NRT required" in str(error):
        return "it makes a list or an array."
    if called := re.search(r"^ >{3} (\w+)\(", str(error), re.MULTILINE):
        return f"it cannot call {called[1]} with these arguments."
    lines = (line for line in str(error).splitlines() if not line.startswith("Failed in nopython"))
    return re.sub(r"Record\(.*", "a record", next(filter(None, lines), repr(error)))


call_at: Callable[[int, tuple[Any, ...]], int] = _intrinsic("call_at")
"""Inside a kernel, call what `address_of` compiled, with a tuple of arguments of its types.

An exception passes through. The result means nothing if the function returns None.
"""

copy_start: Callable[[Any, Any, int], None] = _intrinsic("copy_start")
"""Inside a kernel, copy the first bytes of one record into another."""

record_at: Callable[[Any, np.dtype[Any]], Any] = _intrinsic("record_at")
"""Inside a kernel, the record of some type that a bytearray holds. Its length is not checked."""
