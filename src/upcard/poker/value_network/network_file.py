"""A file of value networks, one for each start or end of a street, from the flop's end on.

It is a NumPy archive, since a bundled bot has no safetensors. `docs/formats.md` describes it.
"""

import functools
import io
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from upcard.core.errors import InputError
from upcard.poker.value_network.network import ValueNetwork
from upcard.runtime.files import PathLike, read_bytes, user_path, write_atomic

FORMAT = 1
NETWORKS_FILE = "leaves.npz"
"""Its name in the folder of the run that trains it."""
SHIPPED_FILE = Path(__file__).parent.parent / "data" / NETWORKS_FILE

_MAX_BYTES = 10**8


class StreetEdge(NamedTuple):
    """A point of a hand at which nobody has a bet to answer: just after a card, or just before."""

    name: str
    board_size: int
    is_start: bool


STREET_EDGES = RIVER_START, TURN_END, TURN_START, FLOP_END = (
    StreetEdge("river start", 5, is_start=True),
    StreetEdge("turn end", 4, is_start=False),
    StreetEdge("turn start", 4, is_start=True),
    StreetEdge("flop end", 3, is_start=False),
)
"""From the last to the first. Each network learns from the one before it here."""


class ValueNetworks(NamedTuple):
    """A network for each of `STREET_EDGES`, and the command line that trains them."""

    by_edge: Mapping[StreetEdge, ValueNetwork]
    command: str = ""

    @classmethod
    def zeros(cls) -> "ValueNetworks":
        """Return networks that take a hand to be worth its equity."""
        return cls({edge: ValueNetwork.zeros() for edge in STREET_EDGES})

    def at(self, board_size: int, *, is_start: bool) -> ValueNetwork:
        """Return the network for the start or the end of a street."""
        [edge] = (each for each in self.by_edge if each[1:] == (board_size, is_start))
        return self.by_edge[edge]

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        """Return each layer, under a name such as "turn end/first"."""
        return {
            f"{edge.name}/{name}": layer
            for edge, network in self.by_edge.items()
            for name, layer in network._asdict().items()
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]], command: str = "") -> "ValueNetworks":
        """Read what `to_arrays` returned. A wrong layer raises `KeyError` or `ValueError`."""
        networks = cls.zeros()._replace(command=command)
        for name, layer in networks.to_arrays().items():
            stored = arrays[name]
            if stored.shape != layer.shape or not np.isfinite(stored).all():
                raise ValueError(name)
            layer[:] = stored
        return networks

    def write(self, path: Path) -> None:
        """Write their file."""
        packed = io.BytesIO()
        arrays: dict[str, Any] = {"format": FORMAT, "command": self.command, **self.to_arrays()}
        np.savez_compressed(packed, **arrays)
        write_atomic(path, packed.getvalue())


def read_networks(path: PathLike | None = None) -> ValueNetworks:
    """Return the networks in a file or in a run's folder, or by default the shipped ones.

    Raises:
        InputError: The file is missing, damaged or of a newer format.
    """
    if not path:
        return _shipped_networks()
    path = user_path(path)
    path = path / NETWORKS_FILE if path.is_dir() else path
    data = read_bytes(path, most_bytes=_MAX_BYTES)
    try:
        with np.load(io.BytesIO(data)) as file:
            if file["format"] <= FORMAT:
                return ValueNetworks.from_arrays(file, str(file["command"]))
    except (zipfile.BadZipFile, zlib.error, OSError, EOFError, LookupError, TypeError, ValueError):
        raise InputError(f"{path} is damaged, or does not hold value networks.") from None
    raise InputError(f"{path} holds value networks from a newer upcard. Upgrade upcard.")


@functools.cache
def _shipped_networks() -> ValueNetworks:
    return read_networks(SHIPPED_FILE)
