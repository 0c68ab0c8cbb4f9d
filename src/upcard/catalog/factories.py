"""Factories, which make a fresh game or bot in any process."""

import contextlib
import inspect
import pkgutil
import sys
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from upcard.catalog.dependencies import Dependencies, declared_files
from upcard.catalog.python_files import LoadedFile, find_in_file, load_file
from upcard.catalog.scopes import ScopedBot
from upcard.core.bot import OPTIONAL_METHODS, Bot
from upcard.core.errors import InputError
from upcard.runtime import activity
from upcard.runtime.file_access import OpenedFiles, watching
from upcard.runtime.tracebacks import what_went_wrong


@dataclass(frozen=True)
class Factory:
    """Calling it makes a game or a bot. It can be pickled for a worker.

    What it makes comes from one of three places: `target` alone names a class in an installed
    package, `file` is a user's Python file, and `given` is an object from the user's own program.
    """

    name: str
    """What the user called it."""
    method: Literal["act", "deal"]
    """The method by which the thing is recognised: "act" for a bot, and "deal" for a game."""
    target: str = ""
    """"module:attribute". With a `file` it is the attribute alone, or empty if there is but one."""
    file: str = ""
    checksum: str = ""
    """The checksum of that file's source, of a run's weights, or of a folder's sources."""
    spec: str = ""
    """The name with any path in it made absolute, from which the factory can be made again."""
    options: dict[str, Any] = field(default_factory=dict)
    given: Any = None
    """A class, a function, or an instance to copy."""
    program_data: tuple[Path, ...] = ()
    """The data files of a Pokerbots folder."""
    as_in_engine: bool = False
    """Whether a poker variant is to get this setting, which its constructor need not take."""

    def __call__(self, instance: int = 0) -> Any:
        """Make one. Those with different `instance` numbers share not even their file's globals."""
        source = self.source(instance)
        scope = self._loaded(instance).scope if self.file else None
        try:
            with contextlib.redirect_stdout(sys.stderr), activity.setting_up(self.name):
                if scope:
                    with watching(scope.opened):
                        made = scope.call(self._construct, source)
                else:
                    made = self._construct(source)
        except InputError as error:
            raise InputError(f"{self.name}: {error}") from None
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            raise InputError(f"{self.name} cannot be made: {what_went_wrong(error)}") from None
        if self.method == "deal":
            if self.file and hasattr(made, "source_file"):
                made.source_file = Path(self.file)
            return made.for_engine() if self.as_in_engine and hasattr(made, "for_engine") else made
        bot = made if isinstance(made, Bot) else _DuckTypedBot(made)
        return ScopedBot(bot, scope) if scope else bot

    @property
    def is_users_code(self) -> bool:
        """Whether it makes something from a user's Python file or object."""
        return bool(self.file) or self.given is not None

    @property
    def is_program(self) -> bool:
        """Whether it makes a bot that runs in a process of its own. None is started to find out."""
        return getattr(self.source(), "is_program", False) is True

    def source(self, instance: int = 0) -> Any:
        """Return the class, function or instance."""
        if self.given is not None:
            return self.given
        if self.file:
            module = self._loaded(instance).module
            return find_in_file(Path(self.file), module, self.target, self.method)
        return pkgutil.resolve_name(self.target)

    def dependencies(self, opened_in_play: OpenedFiles | None = None) -> Dependencies:
        """Return its files: those known once it has been made, and any `opened_in_play`."""
        known, opened = set(self.program_data), OpenedFiles()
        if self.file:
            module, scope = self._loaded(0)
            declared = getattr(self.source(), "data_files", None)
            if inspect.isfunction(self.source()):
                declared = getattr(module, "data_files", None)
            known |= {Path(self.file), *scope.helper_files()}
            known |= declared_files(declared or [], Path(self.file))
            opened = scope.opened | (opened_in_play or OpenedFiles())
        return Dependencies.gather(known, self.options.values(), opened)

    def _loaded(self, instance: int) -> LoadedFile:
        return load_file(Path(self.file), self.checksum, instance)

    def _construct(self, source: Any) -> Any:
        if inspect.isclass(source):
            return source(**self.options)
        if hasattr(source, self.method):
            return deepcopy(source)
        return _FunctionBot(source, self.options)


class _FunctionBot(Bot):
    """A bot that is only a function of a view and a random generator."""

    def __init__(self, function: Callable[..., Any], options: dict[str, Any]) -> None:
        self.act = lambda view, rng: function(view, rng, **options)  # type: ignore[method-assign]


class _DuckTypedBot(Bot):
    """A bot that has `act` but does not extend `Bot`, which supplies the members that it lacks."""

    def __init__(self, bot: Any) -> None:
        for name in ("remembers", "is_slow", "start", "act", "close", *OPTIONAL_METHODS):
            if hasattr(bot, name):
                setattr(self, name, getattr(bot, name))
        self._bot = bot

    def __setattr__(self, name: str, value: Any) -> None:
        super().__setattr__(name, value)
        if name == "clock":
            self._bot.clock = value
