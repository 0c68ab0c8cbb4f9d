"""The files that a user's bot or game depends on: to seal in a run, to bundle, and to send.

Sending its whole folder could mean sending a home. So its code is read for what it names.
"""

import ast
import glob
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from upcard.catalog.files import source_of

TABLE = re.compile(r"\.(bin|dat|gz|h5|joblib|np[yz]|onnx|pickle|pkl|pth?|safetensors|zip)")
"""The ending of a file that holds weights or a table, and is no log."""

_ENVIRONMENTS = ("venv", "node_modules", "__pycache__")
_RELATIVE_PATH = re.compile(r"[\w.*][\w.*/ -]{0,200}")
_WRITING = re.compile(
    r"""["'][wax][bt+]*["']|\.(dump|save\w*|to_csv|write_\w+)\(|filename=|FileHandler"""
)


class Belongings(NamedTuple):
    """Absolute paths."""

    sealed: set[Path]
    """Code and data, which must not change during a run."""
    scribbled: set[Path]
    """Files that may be its own logs."""


def belongings(sources: Iterable[Path], options: Iterable[Any]) -> Belongings:
    """Return some Python files, and all that they or some options' values name."""
    waiting, code, data = list(sources), dict[Path, str](), named_by(options, Path.cwd())
    homes = {source.parent for source in waiting[:1]}
    while waiting:
        if (source := waiting.pop()) in code:
            continue
        code[source] = source_of(source)
        try:
            nodes = list(ast.walk(ast.parse(code[source])))
        except (SyntaxError, ValueError, RecursionError):  # It may never be imported.
            continue
        data |= _found(set(_strings(nodes)), {source.parent, Path.cwd(), *homes})
        waiting += _imported(nodes, {source.parent, *homes})
    may_write = any(map(_WRITING.search, code.values()))
    scribbled = {file for file in data if may_write and not TABLE.fullmatch(file.suffix)}
    return Belongings((data - scribbled) | code.keys(), scribbled)


def named_by(options: Iterable[Any], start: Path) -> set[Path]:
    """Return the files that options name, and those in the folders that they name."""
    files = set[Path]()
    for value in options:
        if isinstance(value, str | Path) and str(value).strip("./\\"):
            path = _tidy(start / value)
            files |= {path} if os.path.isfile(path) else set(files_in(path))
    return files


def files_in(folder: Path, left_out: tuple[str, ...] = ()) -> Iterator[Path]:
    """Yield the files under a folder, but for hidden ones and those of virtual environments."""
    seen = set[str]()
    for place, folders, names in os.walk(folder, followlinks=True):
        if (real := os.path.realpath(place)) in seen or "pyvenv.cfg" in names:
            folders.clear()
            continue
        seen.add(real)
        skipped = (*_ENVIRONMENTS, *(left_out if place == str(folder) else ()))
        folders[:] = [name for name in folders if name[0] != "." and name not in skipped]
        yield from filter(os.path.isfile, (Path(place, n) for n in names if n[0] != "."))


def _imported(nodes: list[ast.AST], folders: set[Path]) -> Iterator[Path]:
    """Yield the modules in `folders` that are imported anywhere, even inside a function."""
    names = set[str]()
    for node in nodes:
        if isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            names |= {node.module} if node.module else {alias.name for alias in node.names}
    for top in {name.partition(".")[0] for name in names} - {"upcard"}:
        for folder in folders:
            yield from filter(os.path.isfile, [folder / f"{top}.py"])
            yield from (file for file in files_in(folder / top) if file.suffix == ".py")


def _strings(nodes: list[ast.AST]) -> Iterator[str]:
    """Yield the strings that could be paths, with * for each gap in an f-string."""
    for node in nodes:
        parts = node.values if isinstance(node, ast.JoinedStr) else [node]
        text = "".join(
            part.value if isinstance(part, ast.Constant) and isinstance(part.value, str) else "*"
            for part in parts
        )
        text = text.removeprefix("*/").removeprefix("/")  # As after the file's own folder.
        if _RELATIVE_PATH.fullmatch(text) and re.search(r"\w", text):
            yield text


def _found(names: set[str], folders: set[Path]) -> set[Path]:
    """Return the files with those names in `folders`, or in folders with those names."""
    for _ in range(2):
        inner = {_tidy(folder / name) for folder in folders for name in names if "." not in name}
        folders = folders | set(filter(os.path.isdir, inner))
    patterns = [name for name in names if re.search(r"\.\w+$", name)]
    return {
        file
        for folder in folders
        for pattern in patterns
        for name in glob.glob(pattern, root_dir=folder)  # noqa: PTH207 - it skips hidden files.
        if os.path.isfile(file := _tidy(folder / name)) and file.name[0] != "."
    }


def _tidy(path: Path) -> Path:
    return Path(os.path.normpath(path))
