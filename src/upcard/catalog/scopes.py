"""Keeping each user's file, and the modules beside it, apart from every other.

Two versions of a bot often have helper modules of the same name, which Python would import only
once. So each file has its own `sys.path`, helper modules and working folder, which are swapped in
for every call of its code.
"""

import functools
import os
import sys
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any, NoReturn

from upcard.core.bot import OPTIONAL_METHODS, Bot, overrides
from upcard.runtime.file_access import OpenedFiles, folders_left, is_installed

_Modules = dict[str, ModuleType | None]
"""Modules by name. None stands for a name that must not be in `sys.modules`."""


class ImportScope:
    """The import path, helper modules and working folder that one file's code sees."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._import_path = [str(folder), *sys.path]
        self._working_folder = ""  # It stays empty until the code changes folder.
        # A module of the caller's that has the name of one in the folder is hidden.
        self._helpers: _Modules = {
            file.stem: None
            for file in folder.glob("*.py")
            if file.stem != "__main__" and _users_file(sys.modules.get(file.stem))
        }
        self._shared_modules = set(sys.modules)
        self.opened = OpenedFiles()
        """What the code opened as it was loaded, and as its bot or game was made."""

    def helper_files(self) -> list[Path]:
        """Return the files of the modules that the code has imported from beside it."""
        files = (_users_file(module) for module in self._helpers.values())
        return sorted(file for file in files if file and os.path.isfile(file))

    def call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """Call a function inside the scope. It is done for each decision, so it must be quick."""
        outer_folder = _change_folder(self._working_folder) if self._working_folder else ""
        outer_modules = _swap_modules(self._helpers) if self._helpers else {}
        outer_path, sys.path = sys.path, self._import_path
        module_count = len(sys.modules)
        folders_left.clear()
        try:
            return function(*arguments)
        finally:
            self._import_path, sys.path = sys.path, outer_path
            if len(sys.modules) != module_count:
                outer_modules = dict.fromkeys(self._new_helpers()) | outer_modules
            if outer_modules:
                self._helpers = _swap_modules(outer_modules)
            if folders_left:  # The code has changed folder, which only it is to see.
                self._working_folder = _change_folder(folders_left[0])
            if outer_folder:
                os.chdir(outer_folder)
            folders_left.clear()

    def _new_helpers(self) -> list[str]:
        """Return the names of the modules that were just imported from the scope's own path."""
        added_to_path = (entry for entry in self._import_path if entry not in sys.path)
        roots = [self._folder, *(Path(entry).absolute() for entry in added_to_path)]
        new_names = sys.modules.keys() - self._shared_modules
        helpers = [name for name in new_names if _is_imported_from(name, roots)]
        self._shared_modules |= new_names.difference(helpers)
        return helpers

    def __deepcopy__(self, memo: dict[int, Any]) -> "ImportScope":
        return self

    def __reduce__(self) -> NoReturn:
        raise TypeError("a loaded file stays in its process")


class ScopedBot(Bot):
    """A bot from a file. It passes each call on to that bot, inside the file's scope."""

    def __init__(self, bot: Any, scope: ImportScope) -> None:
        act = functools.partial(scope.call, bot.act)
        vars(self).update(_bot=bot, _scope=scope, act=act)
        vars(self).update(remembers=bot.remembers, is_slow=bot.is_slow)
        for method in OPTIONAL_METHODS:
            if overrides(bot, method):
                vars(self)[method] = functools.partial(scope.call, getattr(bot, method))

    def start(self, game: Any) -> None:
        self._scope.call(self._bot.start, game)

    def close(self) -> None:
        self._scope.call(self._bot.close)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") or name == "_bot":
            raise AttributeError(name)
        return getattr(self._bot, name)

    def __setattr__(self, name: str, value: Any) -> None:
        setattr(self._bot, name, value)
        if name == "clock":  # `Bot` has a clock, so reading it never reaches `__getattr__`.
            vars(self)[name] = value


def _users_file(module: ModuleType | None) -> Path | None:
    """Return the file of a module, or the folder of a namespace package, unless it is installed."""
    fields = getattr(module, "__dict__", {})  # Some modules import more when asked for attributes.
    namespace_folders = getattr(fields.get("__path__"), "_path", ())
    file = fields.get("__file__") or next(iter(namespace_folders), None)
    return Path(file).absolute() if isinstance(file, str) and not is_installed(file) else None


def _is_imported_from(module_name: str, roots: list[Path]) -> bool:
    file = _users_file(sys.modules[module_name])
    package = module_name.partition(".")[0]
    return file is not None and any(
        file == root / f"{package}.py" or file.is_relative_to(root / package) for root in roots
    )


def _swap_modules(modules: _Modules) -> _Modules:
    """Put modules into `sys.modules`, and return what was there under their names."""
    before = {name: sys.modules.pop(name, None) for name in modules}
    sys.modules.update({name: module for name, module in modules.items() if module})
    return before


def _change_folder(folder: str) -> str:
    """Change the working folder, and return the one before."""
    before = str(Path.cwd())
    os.chdir(folder)
    return before
