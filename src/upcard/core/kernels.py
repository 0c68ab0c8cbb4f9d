"""The decorators that turn a function into a compiled, cached kernel.

A kernel releases the GIL, so a thread pool runs it on every core. It allocates nothing: its
caller hands it arrays for results and scratch, which frees it from reference counting. It checks
no bounds, so the public function above it checks the input.

A compile is announced on the logger `upcard.compile`.
"""

import functools
import hashlib
import inspect
import logging
import pickle
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import caching, codegen, compiler, config, serialize
from numba.extending import register_jitable

from upcard.core.cache import build_folder, create_build_folder
from upcard.core.files import write_whole

_Function = TypeVar("_Function", bound=Callable[..., Any])
_log = logging.getLogger("upcard.compile")

u64 = cast("Callable[[Any], int]", np.uint64)
"""Cast inside a kernel. An unsigned index skips the check for a negative one."""

i64 = cast("Callable[[Any], int]", np.int64)
"""Cast back. Numba makes a float of a signed and an unsigned word that meet in one variable."""

_SEAL_BYTES = 32
_CODE_FLAGS = ("BOUNDSCHECK", "OPT", "LOOP_VECTORIZE", "SLP_VECTORIZE", "DEBUGINFO_DEFAULT")


def kernel(function: _Function) -> _Function:
    """Compile `function` on its first call, and keep the machine code for later processes."""
    return _compile(function)


def inline(function: _Function) -> _Function:
    """Like `kernel`, for a small helper that is to vanish into the kernels that call it."""
    return _compile(function, forceinline=True)


def internal(function: _Function) -> _Function:
    """Like `inline`, for a helper that only kernels call.

    It gets no entry for Python and no machine code of its own, which are most of the compile time.
    """
    options: dict[str, Any] = {"_nrt": False, "no_cfunc_wrapper": True, "forceinline": True}
    register = register_jitable(error_model="numpy", pipeline_class=_HelperCompiler, **options)
    return register(function)


def instant(function: _Function) -> _Function:
    """Like `kernel`, for one that is over before releasing the GIL would pay."""
    return _compile(function, nogil=False)


def entry_point(function: _Function, *examples: Any) -> _Function:
    """Return a kernel's code for arguments just like `examples`, which a call does not check."""
    dispatcher: Any = function
    return cast("_Function", dispatcher.compile(tuple(map(numba.typeof, examples))))


def _compile(function: _Function, *, forceinline: bool = False, nogil: bool = True) -> _Function:
    options: dict[str, Any] = {"_nrt": False, "no_cfunc_wrapper": True}
    dispatcher: Any = numba.njit(
        nogil=nogil, error_model="numpy", forceinline=forceinline, **options
    )(function)
    dispatcher._cache = _KernelCache(function)
    return cast("_Function", dispatcher)


class _HelperLibrary(codegen.JITCodeLibrary):
    """Code that is optimised and emitted only as part of the kernels that it is linked into."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True
        self._get_module_for_linking()  # It keeps a copy.
        for function in self._final_module.functions:
            if not function.is_declaration:
                function.linkage = "available_externally"
        super()._finalize_final_module()


class _HelperCompiler(compiler.Compiler):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        state: Any = self.state
        state.library = _HelperLibrary(state.targetctx.codegen(), "helper")
        state.library.enable_object_caching()


@functools.cache
def _folder() -> Path:
    flags = [numba.__version__, *(getattr(config, flag) for flag in _CODE_FLAGS)]
    return build_folder(repr(flags))


class _BuildLocator:
    """Tells Numba to keep a kernel in this build's folder, whose name already proves it fresh."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._module = function.__module__
        self._py_file = inspect.getfile(function)  # Numba names it in a warning.

    @classmethod
    def from_function(cls, function: Callable[..., Any], source: str) -> "_BuildLocator":
        return cls(function)

    def ensure_cache_path(self) -> None:
        create_build_folder(_folder())

    def get_cache_path(self) -> str:
        return str(_folder())

    def get_source_stamp(self) -> str:
        return _folder().name

    def get_disambiguator(self) -> str:
        return self._module


class _KernelFiles(caching.CompileResultCacheImpl):
    _locator_classes = [_BuildLocator]  # type: ignore[list-item]  # noqa: RUF012


class _SealedFiles:
    """A file for each signature of a kernel, which begins with the hash of the rest.

    Numba's own files are numbered through an index, which two first runs can mix up, and damaged
    machine code in them would be run.
    """

    def __init__(self, stem: str) -> None:
        self._stem = stem

    def load(self, key: Any) -> Any:
        """Return what was saved for `key`, if it is whole."""
        contents = memoryview(self._path(key).read_bytes())
        if hashlib.sha256(contents[_SEAL_BYTES:]).digest() != contents[:_SEAL_BYTES]:
            return None
        saved_key, data = pickle.loads(contents[_SEAL_BYTES:])
        return data if saved_key == key else None

    def save(self, key: Any, data: Any) -> None:
        """Keep compiled code."""
        pickled = serialize.dumps((key, data))
        write_whole(self._path(key), hashlib.sha256(pickled).digest() + pickled)

    def _path(self, key: Any) -> Path:
        return _folder() / f"{self._stem}.{hashlib.sha256(repr(key).encode()).hexdigest()[:16]}.nbc"


class _KernelCache(caching.FunctionCache):
    """Numba's cache, except that a missing, damaged or read-only one only costs a compile."""

    _impl_class = _KernelFiles

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        this: Any = self
        this._cache_file = _SealedFiles(this._impl.filename_base)

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            # Numba's own method first loads the whole compiler, which takes a third of a second.
            # Code that allocates nothing runs without it.
            compiled = self._load_overload(sig, target_context)
        except Exception:  # It is missing, or was pickled by other versions of our dependencies.
            compiled = None
        if compiled is None:
            _log.info("Compiling for this machine. It takes a few seconds, this time only.")
        return compiled

    def save_overload(self, sig: Any, data: Any) -> None:
        try:
            super().save_overload(sig, data)
        except OSError as error:
            _log.info(
                "Compiled code cannot be kept in %s (%s), so it will be compiled again next time. "
                "Set UPCARD_CACHE_DIR to a folder that you can write to.",
                _folder().parent,
                error.strerror,
            )
