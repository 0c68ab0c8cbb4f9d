"""Finding a user's game or bot in a Python file."""

import contextlib
import functools
import hashlib
import importlib.util
import inspect
import sys
import traceback
from pathlib import Path
from types import ModuleType
from typing import Any

from upcard.core.errors import InputError, quoted, suggestion
from upcard.core.files import read_text

_MOST_BYTES = 100_000_000


def checksum_of(path: Path) -> str:
    """Return what tells whether a file's text has changed."""
    return hashlib.sha256(read_text(path, most_bytes=_MOST_BYTES).encode()).hexdigest()


def require_unchanged(path: Path, checksum: str) -> None:
    """Refuse a file that no longer has this checksum."""
    if checksum_of(path) != checksum:
        raise InputError(f"{path} has changed since the run began. Undo that, or start a new run.")


def find_in_file(path: Path, checksum: str, name: str, method: str) -> Any:
    """Return what a file calls `name`; with no name, its one class or function for `method`."""
    module = _import_file(path, checksum)
    classes = {
        key: value
        for key, value in vars(module).items()
        if inspect.isclass(value) and value.__module__ == module.__name__ and hasattr(value, method)
    }
    if name:
        if not callable(getattr(module, name, None)):
            raise InputError(f"{path} has no class {quoted(name)}. {suggestion(name, classes)}")
        return getattr(module, name)
    # A class that another here extends is a base, not a candidate.
    bases = {base for each in classes.values() for base in each.__mro__[1:]}
    candidates = {each: key for key, each in classes.items() if each not in bases}
    if len(candidates) > 1:
        names = list(candidates.values())
        raise InputError(f"{path} has {', '.join(names)}. Name one, as in {path.name}:{names[0]}.")
    if candidates:
        return next(iter(candidates))
    if method == "act" and inspect.isfunction(getattr(module, method, None)):
        return module.act
    raise InputError(f"{path} has no class with the method {method}.")


def what_went_wrong(error: BaseException) -> str:
    """Return an error in a user's code, and the last line of that code which it passed."""
    summary = f"{type(error).__name__}: {error}"
    package = str(Path(__file__).parent.parent)
    frames = traceback.extract_tb(error.__traceback__)
    theirs = [
        f for f in frames if not f.filename.startswith((package, "<", sys.prefix, sys.base_prefix))
    ]
    return f"{summary} ({theirs[-1].filename}, line {theirs[-1].lineno})" if theirs else summary


@functools.cache
def _import_file(path: Path, checksum: str) -> ModuleType:
    require_unchanged(path, checksum)
    place = hashlib.sha256(bytes(path)).hexdigest()
    module = ModuleType(f"upcard_file_{place[:8]}_{checksum[:8]}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    before, folder = set(sys.modules), str(path.parent)
    sys.path.insert(0, folder)
    try:
        with contextlib.redirect_stdout(sys.stderr):
            exec(compile(_source(path), str(path), "exec", dont_inherit=True), vars(module))
    except (Exception, SystemExit) as error:
        raise InputError(f"{path} cannot be loaded: {what_went_wrong(error)}") from None
    finally:
        sys.path.remove(folder)
        if folder not in sys.path:
            sys.path.append(folder)  # For what it imports later.
        _forget_neighbours(path.parent, set(sys.modules) - before)
    return module


def _source(path: Path) -> str:
    try:
        return importlib.util.decode_source(path.read_bytes())
    except (SyntaxError, UnicodeDecodeError):  # An editor saved it as Python itself would not read.
        return read_text(path, most_bytes=_MOST_BYTES)


def _forget_neighbours(folder: Path, imported: set[str]) -> None:
    """Let two versions of a bot, in two folders, each import helpers of the same name."""
    for name in imported:
        top = name.partition(".")[0]
        source = Path(getattr(sys.modules[name], "__file__", None) or folder / top)
        is_neighbour = source == folder / f"{top}.py" or (
            source.is_relative_to(folder / top) and (folder / top).is_dir()
        )
        if is_neighbour and top != "upcard":
            del sys.modules[name]
