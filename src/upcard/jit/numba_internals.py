"""The only module that uses private parts of Numba.

They can change in any release of Numba, so `pyproject.toml` allows only the versions that this
module was tested with. To allow a new one, raise that bound and run
`tests/jit/test_numba_internals.py`, which names each part that has gone or works differently.
"""

import functools
import logging
import pickle
import sys
import warnings
from collections.abc import Callable, Sequence
from types import FunctionType
from typing import Any

import numba
import numba.extending
from numba.core import cgutils, codegen, compiler, config, event, serialize, sigutils
from numba.core.registry import cpu_target

from upcard.jit import cache
from upcard.jit.deferred import unregistered_helpers
from upcard.jit.fingerprints import fingerprint, source_digest

_log = logging.getLogger("upcard.compile")

NO_REFERENCE_COUNTING: dict[str, Any] = {"_nrt": False}
"""The compiler option that turns off Numba's runtime, which allocates arrays and counts uses."""

_KERNEL_OPTIONS: dict[str, Any] = NO_REFERENCE_COUNTING | {
    "no_cfunc_wrapper": True,
    "error_model": "numpy",
}
_COMPILER_FLAGS = ("BOUNDSCHECK", "OPT", "LOOP_VECTORIZE", "SLP_VECTORIZE", "DEBUGINFO_DEFAULT")
_addressed: list[Any] = []
"""Dispatchers whose machine code must stay in memory, since its address was given out."""


def cached_dispatcher(function: Callable[..., Any], **options: Any) -> Any:
    """Return `function` under `numba.njit`, with upcard's cache in place of Numba's."""
    dispatcher: Any = numba.njit(**options, **_KERNEL_OPTIONS)(function)
    dispatcher._cache = _KernelCache(dispatcher)
    return dispatcher


def intrinsic(definition: Callable[..., Any]) -> Any:
    """Numba's `intrinsic`, with the definition's signature hidden from type checkers."""
    return numba.extending.intrinsic(definition)


def type_of_intrinsic(defined: Any) -> Any:
    """Return the Numba type of an `intrinsic`, whose module may only just have been imported."""
    cpu_target.typing_context.refresh()
    cpu_target.target_context.refresh()
    return cpu_target.typing_context.resolve_value_type(defined)


def listen_to_compiles(started: Callable[[], None], ended: Callable[[], None]) -> None:
    """Do what `on_compile` says."""

    class CompileListener(event.Listener):
        def on_start(self, _: Any) -> None:
            started()

        def on_end(self, _: Any) -> None:
            ended()

    event.register("numba:compile", CompileListener())


def compiled_address(function: Any, arguments: Sequence[Any], returns_number: bool) -> int:
    """Compile `function` for some dtypes, with bounds checks, and return its code's address."""
    # Machine code is looked up by name, and a notebook may define one name twice.
    renamed = FunctionType(
        function.__code__, function.__globals__, None, function.__defaults__, function.__closure__
    )
    renamed.__qualname__ = f"{function.__qualname__}_{fingerprint(function)[:12]}"
    result = numba.int64 if returns_number else numba.none
    dispatcher = cached_dispatcher(renamed, boundscheck=True)
    dispatcher.compile(result(*map(numba.from_dtype, arguments)))
    _addressed.append(dispatcher)
    [compiled] = dispatcher.overloads.values()
    address: int = compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name)
    return address


def call_compiled(context: Any, builder: Any, address: Any, types: Any, arguments: Any) -> Any:
    """Write the LLVM code that calls a `compiled_address`, and passes on any exception."""
    convention = context.call_conv
    function_type = convention.get_function_type(numba.int64, types)
    function = builder.inttoptr(address, function_type.as_pointer())
    status, result = convention.call_function(builder, function, numba.int64, types, arguments)
    with cgutils.if_unlikely(builder, status.is_error):
        convention.return_status_propagate(builder, status)
    return result


def _register_helpers() -> None:
    """Let kernels call the helpers, which get machine code only as a part of theirs."""
    while unregistered_helpers:
        function, must_inline = unregistered_helpers.pop()
        numba.extending.register_jitable(
            pipeline_class=_InlineOnlyCompiler, forceinline=must_inline, **_KERNEL_OPTIONS
        )(function)


class _InlineOnlyLibrary(codegen.JITCodeLibrary):
    """LLVM code that is optimised and emitted only inside the kernels that it is linked into."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True
        self._get_module_for_linking()  # Numba keeps this copy, with the function bodies intact.
        for function in self._final_module.functions:
            if not function.is_declaration:
                function.linkage = "available_externally"
        super()._finalize_final_module()


class _InlineOnlyCompiler(compiler.Compiler):
    """Numba's usual compiler, writing into an `_InlineOnlyLibrary`."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        state: Any = self.state
        state.library = _InlineOnlyLibrary(state.targetctx.codegen(), "helper")
        state.library.enable_object_caching()


class _KernelCache:
    """What a Numba dispatcher asks for compiled code before it compiles, and gives it to after.

    Numba's own cache notices an edit only in the kernel's own file, although callees and constants
    from other files are compiled in. It also runs damaged machine code, and two first runs at once
    can mix up its index. Here, a missing, stale, damaged or read-only cache only costs a compile.
    """

    def __init__(self, dispatcher: Any) -> None:
        self._dispatcher = dispatcher

    @property
    def cache_path(self) -> str:
        """The folder, which a dispatcher's `stats` gives."""
        return str(cache.kernel_folder())

    def flush(self) -> None:
        """Do nothing before a dispatcher's `recompile`: changed code gets a new entry anyway."""

    def load_overload(self, argument_types: Any, target_context: Any) -> Any:
        """Return the compiled kernel for these types, or None if it must be compiled."""
        # Numba's cache refreshes the context first, which loads the whole compiler and takes a
        # third of a second. Code that allocates nothing runs without it.
        name = self._entry_name(argument_types, target_context.codegen())
        if (entry := cache.read_entry(name)) is not None:
            return compiler.CompileResult._rebuild(target_context, *pickle.loads(entry))
        _log.info(cache.COMPILING_NOTE)
        _register_helpers()
        return None

    def save_overload(self, argument_types: Any, compiled: Any) -> None:
        """Keep a kernel that has just been compiled."""
        if compiled.library.has_dynamic_globals:
            name = self._dispatcher.__qualname__
            warnings.warn(f"{name} cannot be cached: it reads a large global array.", stacklevel=1)
            return
        name = self._entry_name(argument_types, compiled.codegen)
        try:
            cache.write_entry(name, serialize.dumps(compiled._reduce()))
        except OSError as error:
            _log.info(
                "Compiled code cannot be kept in %s (%s), so it will be compiled again next time. "
                "Set UPCARD_CACHE_DIR to a folder that you can write to.",
                cache.cache_root(),
                error.strerror,
            )

    def _entry_name(self, argument_types: Any, code_generator: Any) -> str:
        processor = code_generator.magic_tuple()
        # A dispatcher passes on what `compile` was given, which may be a whole signature.
        signature = sigutils.normalize_signature(argument_types)
        digest = fingerprint((self._dispatcher, signature, processor, _toolchain()))
        return f"{self._dispatcher.__module__}.{self._dispatcher.__name__}.{digest[:24]}"


@functools.cache
def _toolchain() -> tuple[str, ...]:
    """Return the versions and flags that decide the machine code, and how it is pickled."""
    flags = [repr(getattr(config, flag)) for flag in _COMPILER_FLAGS]
    packages = ("numba", "llvmlite")
    versions = [sys.modules[package].__version__ for package in packages]
    return (sys.implementation.cache_tag, *versions, *flags, source_digest(__name__))
