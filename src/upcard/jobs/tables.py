"""Computing the poker tables that upcard ships, so that anyone can check or rebuild them."""

import io
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from upcard.core.errors import InputError, quoted, suggestion
from upcard.core.progress import OnProgress, ignore_progress
from upcard.poker import Range, equity
from upcard.poker.auction.preflop import decision_nodes, preflop_tree
from upcard.poker.auction.preflop_solving import (
    preflop_solver,
    starting_hand_margins,
    strategy_by_starting_hand,
)
from upcard.poker.auction.third_card import EQUITY_STEP
from upcard.poker.auction.third_card_table import third_card_table
from upcard.poker.isomorphism import boards_of, canonical_flop_keys
from upcard.poker.preflop_matchups import count_wins
from upcard.poker.starting_hands import CELL_NAMES
from upcard.runtime.cluster import cluster_at
from upcard.runtime.executors import Workers, thread_workers
from upcard.runtime.files import PathLike, require_writable, user_path, write_output

_TRIALS_PER_MATCHUP = 50_000
_PREFLOP_ITERATIONS = 1000


def make_table(
    name: str,
    *,
    out: PathLike,
    workers: int | None = None,
    cluster: str | None = None,
    progress: OnProgress = ignore_progress,
) -> Path:
    """Compute one of the shipped poker tables from nothing, and write it to a new file.

    Args:
        name: "starting-hands" is each starting hand's equity against a random hand, as CSV.
            "third-card" is the value of the auction's card on each flop, "preflop" is the
            resolver's strategy before the flop, and "matchups" has the wins of each starting hand
            against each other one. Those three are NumPy archives.
        out: The file to write. It must not exist yet.
        workers: How many threads to use. By default there is one for each core.
        cluster: The address of a Dask scheduler, whose workers then do the work.
        progress: A function that is called with a `Progress` as the work goes on.

    Returns:
        The path of the file.

    Raises:
        InputError: There is no such table, or the file exists or cannot be written.

    Example:
        >>> make_table("starting-hands", out="equities.csv").read_text().splitlines()[:2]
        ['hand,equity', 'AA,0.852...']
    """
    if name not in _TABLES:
        raise InputError(f"there is no table {quoted(str(name))}. {suggestion(str(name), _TABLES)}")
    path = user_path(out)
    require_writable(path)
    if path.is_file():
        raise InputError(f"{path} is already there. Choose a new name.")
    with cluster_at(cluster) as connected, thread_workers(workers, connected) as pool:
        contents = _TABLES[name](pool, progress)
    write_output(path, contents)
    return path


def _third_card(workers: Workers, progress: OnProgress) -> bytes:
    values = third_card_table(boards_of(canonical_flop_keys()), workers, progress)
    return _archive(values=np.round(values / EQUITY_STEP).astype(np.int16))


def _preflop(workers: Workers, progress: OnProgress) -> bytes:
    """The margins are stored too, so that a test can check that the strategy is an equilibrium."""
    margins = starting_hand_margins(_TRIALS_PER_MATCHUP, workers, progress).astype(np.float16)
    root = preflop_tree()
    solver = preflop_solver(root, margins.astype(np.float64))
    solver.iterate(_PREFLOP_ITERATIONS)
    rows = np.vstack([strategy_by_starting_hand(solver, node) for node in decision_nodes(root)])
    frequencies = np.round(np.iinfo(np.uint8).max * rows).astype(np.uint8)
    return _archive(frequencies=frequencies, margins=margins)


def _starting_hands(workers: Workers, progress: OnProgress) -> bytes:
    """This is one enumeration of a second or two, so it does not use `workers`."""
    by_combo = equity("random", "random", exact=True, progress=progress).players[0].by_combo
    equities = {name: by_combo[next(iter(Range(name)))] for name in CELL_NAMES}
    strongest_first = sorted(equities, key=equities.__getitem__, reverse=True)
    rows = [f"{name},{equities[name]:.12f}\n" for name in strongest_first]
    return "".join(["hand,equity\n", *rows]).encode()


def _matchups(workers: Workers, progress: OnProgress) -> bytes:
    return _archive(wins=count_wins(workers, progress).astype(np.uint32))


def _archive(**arrays: Any) -> bytes:
    packed = io.BytesIO()
    np.savez_compressed(packed, **arrays)
    return packed.getvalue()


_TABLES: dict[str, Callable[[Workers, OnProgress], bytes]] = {
    "third-card": _third_card,
    "matchups": _matchups,
    "preflop": _preflop,
    "starting-hands": _starting_hands,
}
