"""A finished blueprint strategy, and reading and writing its file."""

import functools
import io
import json
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from upcard.core.errors import InputError
from upcard.poker.blueprint.card_abstraction import CLUSTERINGS, FEATURES, Floats
from upcard.poker.blueprint.flat_layout import MAX_ACTIONS
from upcard.poker.blueprint.history_abstraction import PublicState
from upcard.poker.blueprint.layout import POOLED_HISTORY, Abstraction, InfosetLayout, clusters_at
from upcard.runtime.files import write_atomic

FORMAT = 1
RUN_KIND = "auction-train"
"""The kind of run that writes a blueprint."""
SHIPPED_FILE = Path(__file__).parent.parent / "data" / "blueprint.npz"

_MAX_UNPACKED_BYTES = 4 * 10**9
_MAX_SIZES = MAX_ACTIONS - 3
"""Besides its sizes of raise, a node may have a fold, a call and an all-in."""


@dataclass(frozen=True, eq=False)
class Blueprint:
    """All that a bot needs to play a trained strategy. It is hashed by identity, for caches.

    Attributes:
        layout: The abstraction, and the place of each infoset in `weights`.
        centroids: The card abstraction's centroids, by `Clustering.array_name`.
        weights: A small whole number for each action, in proportion to its probability. An infoset
            whose weights are all 0 is played by the pooled history bucket.
        pot_shares: [seat, SPR bucket, cluster, won the card, price band]. It is the share of the
            pot after the auction that a hand goes on to win, or NaN if that case was too rare.
        command: The command line that trains this blueprint again.
    """

    layout: InfosetLayout
    centroids: Mapping[str, Floats]
    weights: NDArray[np.uint8]
    pot_shares: NDArray[np.float32]
    command: str

    def strategy(self, state: PublicState, seat: int, actions: slice) -> NDArray[np.float64]:
        """Return the probabilities of one node's `actions`, as [action, card bucket]."""
        block = self.layout.block(self.weights, state.stage, state.spr_bucket, seat)
        own = block[state.holder, state.history_bucket, :, actions].T
        pooled = block[state.holder, POOLED_HISTORY, :, actions].T
        weights = np.where(own.any(axis=0), own, pooled)
        probabilities: NDArray[np.float64] = weights / weights.sum(axis=0).clip(min=1)
        return probabilities


def write_blueprint(path: Path, blueprint: Blueprint) -> None:
    """Write a blueprint to a file, atomically."""
    notes = {"format": FORMAT, "command": blueprint.command}
    notes |= blueprint.layout.abstraction._asdict()
    arrays: dict[str, Any] = {
        "weights": blueprint.weights,
        "shares": blueprint.pot_shares,
        "notes": np.array(json.dumps(notes)),
        **blueprint.centroids,
    }
    packed = io.BytesIO()
    np.savez_compressed(packed, **arrays)
    write_atomic(path, packed.getvalue())


def read_blueprint(path: Path) -> Blueprint:
    """Return the blueprint in a file, or raise `InputError` if the file holds none."""
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > _MAX_UNPACKED_BYTES:
                raise InputError(f"{path} unpacks to over the limit of 4 GB for a blueprint.")
        with np.load(path) as file:
            notes = json.loads(file["notes"].item())
            if notes["format"] > FORMAT:
                raise InputError(f"{path} is a blueprint from a newer upcard. Upgrade upcard.")
            abstraction = Abstraction(*(notes[name] for name in Abstraction._fields))
            _require_few_sizes(path, abstraction)
            return _checked_blueprint(abstraction, notes["command"], dict(file))
    except InputError:
        raise
    except FileNotFoundError:
        raise InputError(f"{path}: there is no such file.") from None
    except (IsADirectoryError, PermissionError) as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None
    except (zipfile.BadZipFile, zlib.error, OSError, EOFError, RuntimeError, MemoryError):
        raise InputError(f"{path} is damaged, or is not a blueprint.") from None
    except (LookupError, TypeError, ValueError):
        raise InputError(f"{path} is not a blueprint: its contents do not fit one.") from None


@functools.cache
def shipped_blueprint() -> Blueprint:
    """Return the blueprint that comes with the package."""
    return read_blueprint(SHIPPED_FILE)


def _require_few_sizes(path: Path, abstraction: Abstraction) -> None:
    """Check this before the trees are built, since they grow very fast with the sizes."""
    most = max(map(len, [*abstraction.preflop_sizes, *abstraction.sizes]), default=0)
    if most > _MAX_SIZES:
        raise InputError(
            f"{path} has {most} sizes of raise at one node. A node has at most {MAX_ACTIONS} "
            f"actions, which leaves room for {_MAX_SIZES} sizes. Train it again with fewer."
        )


def _checked_blueprint(
    abstraction: Abstraction, command: str, arrays: Mapping[str, NDArray[Any]]
) -> Blueprint:
    """Build a blueprint from a file's contents, checking each array, since kernels do not."""

    def array(name: str, dtype: type, shape: tuple[int, ...]) -> NDArray[Any]:
        if arrays[name].dtype != dtype or arrays[name].shape != shape:
            raise ValueError
        return np.ascontiguousarray(arrays[name])

    layout = InfosetLayout(abstraction)
    centroids = {}
    for clustering in CLUSTERINGS:
        shape = FEATURES, clusters_at(clustering.stage, layout.abstraction.clusters)
        centroids[clustering.array_name] = array(clustering.array_name, np.float32, shape)
    weights = array("weights", np.uint8, (layout.size,))
    pot_shares = array("shares", np.float32, layout.pot_shares_shape)
    return Blueprint(layout, centroids, weights, pot_shares, command)
