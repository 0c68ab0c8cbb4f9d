"""Kernels and intrinsics that stand in for Numba's own objects until one is first used.

Importing Numba and preparing all the kernels would take longer than the rest of a short command. So
Numba is imported at the first call of a kernel, and its compiler at the first that is not cached.
Numba asks an object that it does not know for `_numba_type_`, which is how kernels can call these.
"""

import functools
import operator
from collections.abc import Callable
from importlib import import_module
from typing import Any

unregistered_helpers: list[tuple[Callable[..., Any], bool]] = []
"""The helpers that Numba has not been told of yet, and whether each must be inlined."""


def internals() -> Any:
    """Import Numba, and return the module that works with it."""
    return import_module("upcard.jit.numba_internals")


class Kernel:
    """A function that acts as its Numba dispatcher, which is made with `options`."""

    def __init__(self, function: Callable[..., Any], **options: Any) -> None:
        functools.update_wrapper(self, function)
        self.py_func, self.options = function, options

    @functools.cached_property
    def dispatcher(self) -> Any:
        """The dispatcher, with upcard's cache."""
        made = internals().cached_dispatcher(self.py_func, **self.options)
        return vars(self).setdefault("dispatcher", made)  # Threads that race here get the same one.

    # Unlike a method, this adds no Python frame to a call.
    __call__ = property(operator.attrgetter("dispatcher"))

    @property
    def _numba_type_(self) -> Any:
        return self.dispatcher._numba_type_

    @property
    def targetoptions(self) -> Any:
        """Numba looks here for whether to paste a function into its caller."""
        return self.dispatcher.targetoptions

    def __get__(self, instance: object, owner: type | None = None) -> "Kernel":
        """Act as a static method. That also makes `help` show it as a function."""
        return self

    def __reduce__(self) -> str:
        return self.py_func.__qualname__


class Intrinsic:
    """An operation that only kernels can call.

    Args:
        module: The `__name__` of the module that declares it. Its namesake in `llvm` defines it.
        name: Its name in both.
    """

    def __init__(self, module: str, name: str) -> None:
        package, _, last = module.rpartition(".")
        self.modules, self.name = (module, f"{package}.llvm.{last}"), name

    @property
    def _numba_type_(self) -> Any:
        _, defining_module = self.modules
        return internals().type_of_intrinsic(getattr(import_module(defining_module), self.name))


def declared(module: str) -> Callable[[str], Any]:
    """Return a function that makes a module's `Intrinsic` of a name."""
    return functools.partial(Intrinsic, module)
