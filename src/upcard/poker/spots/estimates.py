"""How much memory a solve needs, which is known before any of it is allocated."""

import functools
from dataclasses import dataclass
from typing import Any

from upcard.learn.cfr.regrets import DEFAULT_VARIANT, VARIANTS
from upcard.poker.solver.cfr import table_names
from upcard.poker.spots.game import SpotGame
from upcard.poker.spots.spot import Spot
from upcard.poker.spots.spot_file import as_spot
from upcard.poker.spots.stopping import SolveSettings
from upcard.poker.spots.trimming import depth_limits, trimmed_trees
from upcard.runtime import memory
from upcard.runtime.executors import worker_count
from upcard.runtime.files import PathLike

_SHARE_OF_FREE_MEMORY = 0.8
"""A solve that would take more in 32 bits gets 16, which leaves room to read its solution."""


@dataclass(frozen=True)
class Estimate:
    """The size of a solve.

    Attributes:
        memory_bytes: The memory of the solver's arrays, without that of Python itself.
        free_bytes: The memory that is free on this machine now.
        decisions: The decision nodes of the betting tree, which is the same on every board.
        boards: The boards that are solved, over all streets, after suit isomorphism.
        combos: The number of hands that oop and ip can hold.
        bits: The size of each regret and strategy sum that `memory_bytes` is for.
        advice: If the spot does not fit, the changes with which it would.
    """

    memory_bytes: int
    free_bytes: int
    decisions: int
    boards: int
    combos: tuple[int, int]
    bits: int = 32
    advice: str = ""

    @property
    def fits(self) -> bool:
        """Whether this machine has enough free memory now."""
        return self.memory_bytes <= self.free_bytes

    def to_json(self) -> dict[str, Any]:
        """Return what `upcard solve --estimate --json` prints."""
        return vars(self) | {"combos": list(self.combos), "fits": self.fits}


def estimate(
    spot: Spot | PathLike,
    *,
    variant: str = DEFAULT_VARIANT,
    workers: int | None = None,
    bits: int | None = None,
) -> Estimate:
    """Work out how large a solve would be, without allocating its memory.

    Args:
        spot: A `Spot`, the path of a spot file, or the name of an example.
        variant: The variant of CFR, as in `solve`. The predictive ones need half as much again.
        workers: The number of threads, each of which needs a little memory. None means all cores.
        bits: 32 or 16, as in `solve`.

    Returns:
        The memory that it needs, and the size of its game.

    Raises:
        InputError: The spot cannot be read, or an argument is not allowed.

    Example:
        >>> size = estimate("turn")
        >>> size.boards, size.memory_bytes < 100_000_000
        (49, True)
    """
    game, workers = SpotGame(as_spot(spot)), worker_count(workers)
    settings = with_bits(SolveSettings(variant=variant), bits, game, workers)
    needed, free = memory_needed(game, settings, workers), memory.free_bytes()
    return Estimate(
        memory_bytes=needed,
        free_bytes=free,
        decisions=len(game.tree.decisions),
        boards=len(game.runouts.boards),
        combos=game.combos,
        bits=settings.bits,
        advice=_advice(game, settings, workers, free) if needed > free else "",
    )


def memory_needed(game: SpotGame, settings: SolveSettings, workers: int) -> int:
    """Return the bytes that a solver of this game allocates."""
    branches = int((game.runouts.boards["street"] == 1).sum())
    threads = max(1, min(workers, branches))
    tables = len(table_names(VARIANTS[settings.variant]))
    return game.sizes.memory_bytes(tables, threads, settings.bits) + game.leaf_bytes()


def with_bits(
    settings: SolveSettings, bits: int | None, game: SpotGame, workers: int
) -> SolveSettings:
    """Return the settings with the `bits` that were given, or else with 16 if 32 would be tight."""
    if bits is None:
        needed = memory_needed(game, settings.replace(bits=32), workers)
        bits = 32 if memory.fits(needed / _SHARE_OF_FREE_MEMORY) else 16
    return settings.replace(bits=bits)


def require_memory_for(game: SpotGame, settings: SolveSettings, workers: int) -> None:
    """Refuse a solve that does not fit, and say with which changes it would."""
    advice = functools.partial(_advice, game, settings, workers)
    memory.require_memory("the spot", memory_needed(game, settings, workers), advice)


def _advice(game: SpotGame, settings: SolveSettings, workers: int, free: int) -> str:
    """Return the mildest changes with which a spot would fit, and a depth limit that would do."""
    sentences = []
    smallest = settings.replace(bits=16)
    if settings.bits == 32 and (needed := memory_needed(game, smallest, workers)) <= free:
        return f"With --bits 16 it needs {memory.bytes_text(needed)}."
    for candidates in (trimmed_trees(game.spot), depth_limits(game.spot)):
        for changes, spot in candidates:
            if (needed := memory_needed(SpotGame(spot), smallest, workers)) <= free:
                sentences.append(f"With {changes} it needs {memory.bytes_text(needed)} in 16 bits.")
                break
    return " ".join(
        [*sentences, f"{'Or use' if sentences else 'Use'} fewer sizes or narrower ranges."]
    )
