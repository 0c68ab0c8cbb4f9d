"""Recipes that make a fresh game or bot, in any process."""

import contextlib
import copy
import inspect
import pkgutil
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from upcard.catalog.files import find_in_file, require_unchanged, what_went_wrong
from upcard.core.errors import InputError
from upcard.core.game import Bot


@dataclass(frozen=True)
class Maker:
    """Calling it makes one. Its source is a name in a package, a file, or an object."""

    name: str
    """As the user gave it."""
    method: str
    """What marks the thing to be made: "act" for a bot, "deal" for a game."""
    target: str = ""
    """"module:attribute", or with a file the attribute alone, which may be left out."""
    file: str = ""
    checksum: str = ""
    options: dict[str, Any] = field(default_factory=dict)
    given: Any = None
    """A class, a function or an instance to copy."""

    def source(self) -> Any:
        """Return the class, function or instance."""
        if self.given is not None:
            return self.given
        if self.file:
            return find_in_file(Path(self.file), self.checksum, self.target, self.method)
        return pkgutil.resolve_name(self.target)

    def require_unchanged(self) -> None:
        """Refuse a file that was edited after this recipe was made, even if it is loaded."""
        if self.file:
            require_unchanged(Path(self.file), self.checksum)

    def __call__(self) -> Any:
        source = self.source()
        try:
            with contextlib.redirect_stdout(sys.stderr):
                if inspect.isclass(source):
                    made = source(**self.options)
                elif hasattr(source, self.method):
                    made = copy.deepcopy(source)
                else:
                    made = _Function(source, self.options)
        except InputError as error:
            raise InputError(f"{self.name}: {error}") from None
        except (Exception, SystemExit) as error:
            raise InputError(f"{self.name} cannot be made: {what_went_wrong(error)}") from None
        return _Adopted(made) if self.method == "act" and not isinstance(made, Bot) else made


class _Function(Bot):
    """A bot that is only a function of a view and a random stream."""

    def __init__(self, function: Callable[..., Any], options: dict[str, Any]) -> None:
        self.act = lambda view, rng: function(view, rng, **options)  # type: ignore[method-assign]


class _Adopted(Bot):
    """A bot that has `act`, but does not extend `Bot`."""

    def __init__(self, bot: Any) -> None:
        for name in ("remembers", "start", "act", "probabilities", "finish", "close"):
            if hasattr(bot, name):
                setattr(self, name, getattr(bot, name))
