"""Reading a spot from a TOML file, with the range files that it names."""

import copy
import os
import re
from pathlib import Path
from typing import Any

from upcard.core.errors import InputError, suggestion
from upcard.poker.ranges.range_file import names_a_file, relative_to
from upcard.poker.spots.game import SpotGame
from upcard.poker.spots.spot import PLAYERS, Spot, merge_keys
from upcard.poker.spots.spot_errors import SpotError, errors_at
from upcard.poker.spots.spot_toml import SpotToml, has_value_at
from upcard.poker.spots.spot_values import rejoin_decimal_keys
from upcard.runtime.files import PathLike, user_path

_EXAMPLES = Path(__file__).with_name("examples")


def example_names() -> list[str]:
    """Return the names of the spots that come with upcard."""
    return sorted(path.stem for path in _EXAMPLES.glob("*.toml"))


def read_spot(source: PathLike, **changes: Any) -> Spot:
    """Read a spot from a TOML file, or one of the examples that come with upcard.

    Args:
        source: The path of the file, or the name of an example: "river", "turn", "flop" or
            "auction". In the file, a range given as "@path" starts from the file's folder.
        **changes: New values for any of the spot's keys, as `Spot.replace` takes them.

    Returns:
        The spot. Its betting tree and its locks have been checked too.

    Raises:
        InputError: The file cannot be read, or a value is wrong. The message names its line.

    Example:
        >>> spot = read_spot("river", pot=80)
        >>> spot.board, spot.pot
        ('Ks9h5d2cJh', 80.0)
    """
    return spot_in_file(source, {}, changes)


def spot_in_file(source: PathLike, defaults: dict[str, Any], changes: dict[str, Any]) -> Spot:
    """Do as `read_spot` does, with `defaults` for some keys that the file may lack."""
    path = _path_of(source)
    file = SpotToml(path)
    keys = defaults | copy.deepcopy(file.keys)
    try:
        with errors_at():
            _anchor_range_files(keys, path.parent)
        if isinstance(keys.get("networks"), str):
            keys["networks"] = path.parent / user_path(keys["networks"])
        return checked_spot(merge_keys(keys, changes))
    except SpotError as error:
        if has_value_at(changes, error.keys):
            raise
        raise InputError(f"{file.place_of(error.keys)}: {error}") from None


def checked_spot(keys: dict[str, Any]) -> Spot:
    """Return the spot that has these keys, once its betting tree and locks have been checked."""
    if "self" in keys:  # It would collide with the constructor's own first argument.
        raise SpotError(("self",), "there is no such key here.")
    return SpotGame(Spot(**keys)).spot


def as_spot(spot: Spot | PathLike) -> Spot:
    """Return a spot as it is, or read it from a file or an example."""
    return spot if isinstance(spot, Spot) else read_spot(spot)


def _path_of(source: PathLike) -> Path:
    path = user_path(source)
    if os.path.isfile(path):
        return path
    if str(source) in example_names():
        return _EXAMPLES / f"{source}.toml"
    if re.fullmatch(r"[\w-]+", str(source)) and not os.path.lexists(path):
        advice = suggestion(str(source), example_names())
        raise InputError(f"{source} is neither a file nor an example spot. {advice}")
    return path


def _anchor_range_files(keys: dict[str, Any], folder: Path) -> None:
    """Make each `@path` among a file's keys start from the file's own folder."""
    places = [(keys, player) for player in PLAYERS]
    places += [(keys[player], "range") for player in PLAYERS if isinstance(keys.get(player), dict)]
    locks = keys.get("lock")
    for lock in locks if isinstance(locks, list) else []:
        if isinstance(lock, dict) and isinstance(strategy := lock.get("strategy"), dict):
            lock["strategy"] = strategy = rejoin_decimal_keys(strategy)
            places += [(strategy, action) for action in strategy]
    for table, key in places:
        value: Any = table.get(key)
        if isinstance(value, list) and len(value) == 1:
            [value] = value
        if names_a_file(value):
            table[key] = relative_to(folder, value)
