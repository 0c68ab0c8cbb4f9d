"""A table for workers that share no disk with us. It carries the files of its game and bots."""

import dataclasses
import functools
import os
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from upcard.arena.table import Pairing, Played, Table, Terms
from upcard.catalog import Maker
from upcard.catalog.belongings import files_in, named_by
from upcard.core.parcels import Parcel, place_of
from upcard.jobs.lineups import Lineup
from upcard.poker.pokerbots.folders import BotFolder, find_python


@dataclass
class ShippedTable:
    """It unpacks and builds on its first block. It needs a process of its own, to work in."""

    terms: Terms
    lineup: Lineup
    seed: int
    parcel: Parcel
    working_folder: Path

    @classmethod
    def of(cls, lineup: Lineup, terms: Terms, seed: int) -> "ShippedTable":
        """Pack up all that a lineup needs."""
        game = lineup.game
        files = {file for maker in lineup.bots for file in _files_of(maker)}
        files |= set(_files_of(game) if isinstance(game, Maker) else game.glob("*.py"))
        return cls(terms, lineup, seed, Parcel.of(sorted(files)), Path.cwd())

    def play(self, pairing: Pairing, deals: range) -> Played:
        """Play a block, and name any file in its messages as the sender knows it."""
        table, root = self._unpacked
        played = table.play(pairing, deals)
        a, b, said, they_said = (
            text.replace(str(root), "") for text in (*played.first_faults, *played.outputs)
        )
        return played._replace(first_faults=(a, b), outputs=(said, they_said))

    @functools.cached_property
    def _unpacked(self) -> tuple[Table, Path]:
        root, sent = Path(tempfile.mkdtemp()).resolve(), self.lineup
        self.parcel.unpack(root)
        (working_folder := root / place_of(self.working_folder)).mkdir(parents=True, exist_ok=True)
        os.chdir(working_folder)
        find_python(sent.settings.python)
        bots = tuple(_moved(bot, root) for bot in sent.bots)
        lineup = Lineup(_moved(sent.game, root), bots, sent.settings)
        return lineup.schedule(self.seed).table, root


def _files_of(maker: Maker) -> Iterator[Path]:
    if isinstance(folder := maker.options.get("folder"), BotFolder):
        # What a build made here may not suit the worker's processor, or its paths.
        yield from files_in(folder.path, ("build",) if folder.command("build") else ())
        yield from named_by(folder.variables.values(), folder.path)
    else:
        for files in maker.belongings():
            yield from files


def _moved(value: Any, root: Path) -> Any:
    """Return a maker, or a part of one, with each absolute path that came along put under root."""
    if isinstance(value, Maker):
        options = _moved(value.options, root)
        return dataclasses.replace(value, file=_moved(value.file, root), options=options)
    if isinstance(value, BotFolder):
        variables = _moved(dict(value.variables), root)
        return value._replace(path=_moved(value.path, root), variables=variables)
    if isinstance(value, dict):
        return {name: _moved(each, root) for name, each in value.items()}
    is_absolute = isinstance(value, str | Path) and Path(value).is_absolute() and place_of(value)
    if is_absolute and os.path.exists(moved := root / place_of(value)):  # noqa: PTH110
        return type(value)(moved)
    return value
