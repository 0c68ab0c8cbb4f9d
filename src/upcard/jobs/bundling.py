"""Packing an upcard bot into a folder that the official Pokerbots engine runs.

commands.json, player.py    What the engine runs. `templates/bundle_player.py` is the latter.
bundle.json                 The bot's spec, the folder that it is to work in, its game and dialect.
game/                       The files of a variant of the user's.
bot/                        A Python file's code and data, which `catalog.dependencies` finds.
data/                       The files that its options name, such as a run's weights.
lib/                        The parts of upcard that a poker bot can use, and maybe Numba.
cache/                      Kernels, compiled for any processor of this kind.
"""

import dataclasses
import io
import json
import os
import shutil
import sys
import tokenize
import zipfile
from collections.abc import Iterable
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from typing import Any

from upcard import catalog
from upcard.catalog import Factory
from upcard.catalog.contests import ContestGame, ContestLike, contest_game
from upcard.catalog.dependencies import files_named_by, normalised
from upcard.catalog.names import all_bot_names
from upcard.catalog.options import folder_in
from upcard.catalog.python_files import read_source
from upcard.catalog.trial import opened_in_trial
from upcard.core.errors import InputError, RunError
from upcard.core.game import Game
from upcard.core.results import json_of
from upcard.jit import cache
from upcard.jobs.bot_folders import RUN_COMMAND
from upcard.jobs.starters import TEMPLATES
from upcard.poker.blueprint.shipped import SHIPPED_FOLDER
from upcard.poker.pokerbots.folders import COMMANDS_FILE, find_python
from upcard.poker.pokerbots.skeletons import BUNDLE_FILE
from upcard.poker.value_network.network_file import SHIPPED_FILE
from upcard.runtime.file_access import OpenedFiles
from upcard.runtime.files import PathLike, atomic_folder, read_text, user_path
from upcard.runtime.seals import MAX_SOURCE_BYTES
from upcard.runtime.subprocesses import Subprocess, last_lines

ZIPPED_LIMIT = 100_000_000
"""The bytes that the contest allows."""

_PACKAGE = Path(__file__).parent.parent
_UNUSED_PACKAGES = ("blackjack", "cli", "display", "envs", "jobs", "reports", "toepen")
_VENDORED = ("numba", "llvmlite")
_STEP_SECONDS = 1200
_IF_MISSING = {
    "numpy": "it has no NumPy, which the host needs too. Install it there with pip install numpy.",
    **dict.fromkeys(_VENDORED, "it has no Numba. Add --vendor to fetch that into the bundle."),
}


@dataclass(frozen=True)
class Bundle:
    """A folder for the official engine.

    Attributes:
        path: The folder.
        bot: The bot, as it was named.
        vendored: Whether Numba is in the folder.
        zipped_bytes: The size of the folder as a ZIP file, which the contest limits.
        files: The user's own files that were copied into it, by their original paths.
    """

    path: Path
    bot: str
    vendored: bool
    zipped_bytes: int
    files: tuple[str, ...] = ()

    def to_json(self) -> dict[str, Any]:
        """Return what `upcard bot bundle --json` prints."""
        return json_of(self)


def bundle_bot(
    bot: str,
    *,
    out: PathLike,
    game: ContestLike = None,
    vendor: bool = False,
    python: str | None = None,
) -> Bundle:
    """Write a folder in which an official Pokerbots engine runs an upcard bot.

    The bot first plays some trial hands. The files that it opens there go into the folder, with
    those in its `data_files` and those that its options name.

    Args:
        bot: A name, a Python file or a training run, followed by any options.
        out: The folder to write, which must be new or empty.
        game: A variant that has a dialect, or a year of MIT Pokerbots. By default, that of 2024.
        vendor: Also fetch Numba into the folder, since contest hosts do not have it.
        python: An interpreter of the host's version that has NumPy, by default the present one.
            Numba is fetched for it, and it compiles the kernels.

    Returns:
        The folder's `path`, its `zipped_bytes`, and the user's `files` in it.

    Raises:
        InputError: The bot cannot be bundled, `out` is in use, or the folder would be too large.
        RunError: The bot does not play in the folder, or Numba cannot be fetched.

    Example:
        >>> import upcard
        >>> upcard.bundle_bot("call", out="entry").zipped_bytes < 100_000_000
        True
    """
    name = folder_in(str(bot))
    if name and os.path.isfile(user_path(name) / COMMANDS_FILE):
        raise InputError(
            f"{name} is a Pokerbots folder already, so submit it as it is: only a named bot, a run "
            "or a Python file can be bundled."
        )
    contest = contest_game(game)
    if not contest.factory.spec:
        raise InputError("the game of a bundle must be given as a name or a file.")
    factory, out = catalog.bot_factory(contest.game, bot), user_path(out)
    python = find_python(python) or sys.executable
    if not factory.spec or factory().is_program:
        raise InputError("only a named bot, a run or a Python file can be bundled.")
    with atomic_folder(out) as folder:
        opened = opened_in_trial(contest.factory, [factory])
        _copy_upcard(folder, opened)
        contents = _copy_bot(factory, contest.game, opened, folder) | _copy_game(contest, folder)
        (folder / BUNDLE_FILE).write_text(json.dumps(contents) + "\n")
        # If the kernels do not suit the host after all, its build step compiles them again.
        commands = {"build": RUN_COMMAND, "run": RUN_COMMAND}
        (folder / COMMANDS_FILE).write_text(json.dumps(commands) + "\n")
        if vendor:
            _vendor_numba(folder, python)
        _step("play the bundled bot", [python, "player.py"], folder)
        if (size := _zipped_bytes(folder)) > ZIPPED_LIMIT:
            raise InputError(
                f"the bundle would be {size / 1e6:.0f} MB zipped, over the contest's "
                f"{ZIPPED_LIMIT / 1e6:.0f} MB."
            )
    files = sorted(map(str, factory.dependencies(opened).files))
    return Bundle(out, factory.name, vendor, size, tuple(files))


def _copy_upcard(folder: Path, opened: OpenedFiles) -> None:
    """Copy the parts of upcard that a poker bot can use, and only the weights that it opens."""
    left_out = {_PACKAGE / name for name in _UNUSED_PACKAGES}
    left_out |= {*SHIPPED_FOLDER.iterdir(), SHIPPED_FILE} - opened.shipped

    def ignored(parent: str, names: list[str]) -> list[str]:
        return [name for name in names if name == "__pycache__" or Path(parent, name) in left_out]

    shutil.copytree(_PACKAGE, folder / "lib" / "upcard", ignore=ignored)
    shutil.copy(TEMPLATES / "bundle_player.py", folder / "player.py")


def _copy_game(contest: ContestGame, folder: Path) -> dict[str, Any]:
    """Copy the files of a user's variant. Return the game's spec from `folder`, and its dialect."""
    spec, source = contest.factory.spec, contest.game.source_file
    if source:
        files = contest.factory.dependencies().files
        root = Path(os.path.commonpath([file.parent for file in files]))
        _copy_files(files, root, folder / "game")
        copy = folder / "game" / normalised(source).relative_to(root)
        if copy.suffix == ".py":
            _write_source(copy, read_source(source))
        else:
            copy.unlink()  # It may be read-only.
            copy.write_text(read_text(source, most_bytes=MAX_SOURCE_BYTES), "utf-8")
        spec = _relative(copy, folder) + spec.removeprefix(str(source))
    return {"game": spec, "dialect": dataclasses.asdict(contest.dialect)}


def _copy_bot(factory: Factory, game: Game, opened: OpenedFiles, folder: Path) -> dict[str, Any]:
    """Copy a bot's files. Return the folder that it is to work in, and its spec from there."""
    if factory.file:
        working_folder, file = _copy_code_and_data(factory, opened, folder)
        parts = [_relative(file, working_folder), factory.target]
    else:  # A run is a named bot with weights of its own.
        names = {target: name for name, target in all_bot_names(game).items()}
        working_folder, parts = folder, [names[factory.target]]

    options = dict(factory.options)
    for name, value in factory.options.items():
        if files := files_named_by([value], Path.cwd()):
            named, destination = normalised(Path.cwd() / value), folder / "data" / name
            _copy_files(files, named.parent, destination)
            options[name] = _relative(destination / named.name, working_folder)
    parts.append(",".join(f"{name}={value}" for name, value in options.items()))
    return {"folder": _relative(working_folder, folder), "bot": ":".join(filter(None, parts))}


def _copy_code_and_data(factory: Factory, opened: OpenedFiles, folder: Path) -> tuple[Path, Path]:
    """Copy files so that they lie as before to each other and to the working folder.

    Return the copies of the working folder and of the bot's own file.
    """
    here, own_file = Path.cwd(), normalised(Path(factory.file))
    needs = dataclasses.replace(factory, options={}).dependencies(opened)
    files = needs.files - files_named_by(factory.options.values(), here)
    parents = [file.parent for file in files]
    root = Path(os.path.commonpath([*parents, here] if needs.needs_working_folder else parents))
    new_root = folder / "bot"
    _copy_files(files, root, new_root)

    working_folder = new_root / here.relative_to(root) if needs.needs_working_folder else folder
    working_folder.mkdir(parents=True, exist_ok=True)
    for file in needs.written:  # A log needs its folder.
        if file in opened.relative and file.is_relative_to(here):
            (working_folder / file.parent.relative_to(here)).mkdir(parents=True, exist_ok=True)
        elif file.is_relative_to(root):
            (new_root / file.parent.relative_to(root)).mkdir(parents=True, exist_ok=True)

    own_copy = new_root / own_file.relative_to(root)
    _write_source(own_copy, read_source(own_file))
    return working_folder, own_copy


def _copy_files(files: Iterable[Path], root: Path, new_root: Path) -> None:
    for file in files:
        copy = new_root / file.relative_to(root)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(file, copy)


def _write_source(path: Path, source: str) -> None:
    """Write Python in the encoding that it declares, since a bundle cannot detect another."""
    encoding, _ = tokenize.detect_encoding(io.BytesIO(source.encode()).readline)
    path.unlink()  # It may be read-only.
    path.write_text(source, encoding)


def _relative(path: Path, start: Path) -> str:
    return Path(os.path.relpath(path, start)).as_posix()


def _vendor_numba(folder: Path, python: str) -> None:
    pins = [f"{name}=={metadata.version(name)}" for name in _VENDORED]
    install = ["-m", "pip", "install", "--no-deps", "--no-compile", "--only-binary=:all:"]
    _step("fetch Numba", [python, *install, "--target", "lib", *pins], folder)
    shutil.rmtree(folder / "lib" / "numba" / "tests", ignore_errors=True)


def _step(purpose: str, command: list[str], folder: Path) -> None:
    environment = {
        name: value for name, value in os.environ.items() if not name.startswith("NUMBA_")
    }
    environment[cache.SHARED_FOLDER_VARIABLE] = str(cache.kernel_folder())
    process = Subprocess(command, folder, environment)
    if process.finish(_STEP_SECONDS) == 0:
        return
    python, output = command[0], process.output()
    for module, advice in _IF_MISSING.items():
        if f"No module named '{module}'" in output:
            raise RunError(f"{python} could not {purpose}: {advice}")
    raise RunError(f"{python} could not {purpose}:\n{last_lines(output, 12)}")


def _zipped_bytes(folder: Path) -> int:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for file in folder.rglob("*"):
            archive.write(file, file.relative_to(folder))
    return packed.tell()
