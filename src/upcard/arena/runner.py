"""What a match needs of whatever plays its games: a `Game`, an official engine, or a cluster."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from upcard.arena.guards import Outage
from upcard.runtime.seals import FileSeal

Pairing = tuple[int, int]
"""The places of two bots in the list of all. The first is called A, and the second B."""


class GameTraits(NamedTuple):
    """What the schedule and the statistics need to know about a game."""

    name: str
    unit: str
    bound: float
    """The most that a seat can win in one game."""
    block_deals: int
    fold_cost: float = 0.0
    """If it is above 0, each half of a block is a contest, and folding costs this much a game."""
    corrects_luck: bool = False
    is_slow: bool = False
    """A block takes long enough to be worth a worker process from the start."""
    corrected_bound: float = 0.0
    """The most that a deal and its mirror come to on average, once luck is subtracted."""
    has_series: bool = False
    """Successive deals share something hidden, so only whole blocks are independent."""
    is_aivat: bool = False
    """The luck is AIVAT's, which may leave nothing but rounding errors."""


class ScheduledBlock(NamedTuple):
    """A block that is yet to be played."""

    number: int
    pairing: Pairing
    deals: range
    outages: dict[int, Outage]
    """By side, for any bot that hung or crashed when the block was tried before."""


class Dropout(NamedTuple):
    """A bot's leaving a contest, after which the engine played for it."""

    cause: str
    """What it did, such as "ran out of time"."""
    hand: int
    missed: int
    """The number of decisions that were made for it."""


class AivatBlock(NamedTuple):
    """What AIVAT found in one block. `arena.aivat` explains it."""

    luck: list[list[float]]
    """Like `BlockResult.luck`. It is cut short if a bot has failed."""
    evidence: list[list[float]]
    failures: list[str]
    """For A and for B, why its probabilities cannot be trusted, or nothing."""


class BlockResult(NamedTuple):
    """What came of one block. Each pair of values is for A and for B."""

    payoffs: list[list[float]]
    """A's payoffs: one list for the deals, and one for their mirror."""
    luck: list[list[float]] | None = None
    """The part of each of those that was luck."""
    faults: tuple[int, int] = (0, 0)
    first_faults: tuple[str, str] = ("", "")
    """A traceback and its position, or nothing."""
    log: str = ""
    outputs: tuple[str, str] = ("", "")
    """What each bot's own process printed."""
    is_mirrored: bool = True
    seal: FileSeal | None = None
    """The user's files that were opened during the block, if that was watched."""
    dropouts: tuple[Sequence[Dropout], Sequence[Dropout]] = ((), ())
    """One for each contest that an official engine finished without the bot."""
    files: Sequence[tuple[str, str]] = ()
    """The name and text of each file that a run is to keep, such as an engine's log."""
    aivat: AivatBlock | None = None


class BlockRunner(Protocol):
    """Plays blocks, in any process. A result depends only on the arguments and on the bots."""

    @property
    def traits(self) -> GameTraits:
        """What the statistics need to know about the game that it plays."""

    def play(self, pairing: Pairing, deals: range) -> BlockResult:
        """Play some deals, and then their mirror with the seats swapped and fresh bots."""
