"""The running sums of a match, which have a fixed size however long it goes on."""

import itertools
import math
import operator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from upcard.arena import contests
from upcard.arena.moments import Moments
from upcard.arena.runner import BlockResult, GameTraits

_FORMAT_1_LENGTH = 29
_LENGTH_WITHOUT_SHARES = 44
"""The first runs of format 2 stored nothing after `largest_pair`."""


class Scoreboard(NamedTuple):
    """How A has done against B. A *pair* is the mean of a deal and its mirror.

    The moments of blocks are those of each block's mean pair, with the square of the block's length
    as its weight. Moments are corrected for luck, if the match is, unless they are called plain.
    """

    pairs: Moments = Moments()
    blocks: Moments = Moments()
    plain_games: Moments = Moments()
    plain_pairs: Moments = Moments()
    plain_blocks: Moments = Moments()
    unlocked_pairs: Moments = Moments()
    """Of the pairs before either bot could win its contest by folding the rest."""
    unlocked_blocks: Moments = Moments()
    block_count: float = 0.0
    points: float = 0.0
    """1 for each game won, and a half for each game drawn."""
    faults: float = 0.0
    their_faults: float = 0.0
    won: float = 0.0
    lost: float = 0.0
    drawn: float = 0.0
    """These three count contests."""
    unmirrored: float = 0.0
    """The number of blocks whose halves may have had different cards."""
    largest_pair: float = 0.0
    """The most by which a pair has differed from 0."""
    contest_shares: Moments = Moments()
    """Of the share of each block's contests that A won. A draw counts half."""
    safe_leads: float = 0.0
    their_safe_leads: float = 0.0
    locks: float = 0.0
    their_locks: float = 0.0
    """These four count contests. They are NaN in a run that began before they were kept."""

    @classmethod
    def from_block(cls, result: BlockResult, traits: GameTraits) -> "Scoreboard":
        """Return the scoreboard of one block alone."""
        games = np.array(result.payoffs, np.float64)
        plain_pairs = games.mean(axis=0)
        pairs = (games - result.luck).mean(axis=0) if result.luck else plain_pairs
        plain_block = Moments.from_values(plain_pairs)
        block = Moments.from_values(pairs) if result.luck else plain_block
        faults, their_faults = result.faults
        board = cls(
            pairs=block,
            blocks=_as_one_value(block),
            plain_games=Moments.from_values(games.ravel()),
            plain_pairs=plain_block,
            plain_blocks=_as_one_value(plain_block),
            block_count=1,
            points=float((np.sign(games) + 1).sum()) / 2,
            faults=faults,
            their_faults=their_faults,
            unmirrored=not result.is_mirrored,
            largest_pair=float(abs(pairs).max()),
        )
        return board._with_contests(games, pairs, traits) if traits.fold_cost else board

    def _with_contests(
        self, games: NDArray[np.float64], pairs: NDArray[np.float64], traits: GameTraits
    ) -> "Scoreboard":
        """Each half of a block is a contest."""
        terms = traits.block_deals, traits.fold_cost
        leads = [lead for half in games if (lead := contests.first_safe_lead(half, *terms))]
        played_in_earnest = min((lead.hands for lead in leads), default=len(pairs))
        unlocked = Moments.from_values(pairs[:played_in_earnest])
        totals = games.sum(axis=1)
        return self._replace(
            unlocked_pairs=unlocked,
            unlocked_blocks=_as_one_value(unlocked),
            safe_leads=sum(lead.side == 0 for lead in leads),
            their_safe_leads=sum(lead.side == 1 for lead in leads),
            locks=sum(contests.is_locked(half, *terms) for half in games),
            their_locks=sum(contests.is_locked(-half, *terms) for half in games),
            won=int((totals > 0).sum()),
            lost=int((totals < 0).sum()),
            drawn=int((totals == 0).sum()),
            contest_shares=Moments(1, float(np.sign(totals).mean() + 1) / 2),
        )

    def after(self, block: "Scoreboard") -> "Scoreboard":
        """Return the scoreboard after one more block, given that block's own."""
        if block.pairs.size * self.block_count < self.pairs.size:
            # The hands that are left over after whole contests are not a contest.
            block = block._replace(won=0, lost=0, drawn=0, contest_shares=Moments())
        return Scoreboard(*map(operator.call, _JOINS, self, block))

    def flat(self) -> list[float]:
        """Return all the sums in one list, which a checkpoint keeps."""
        return [number for part in self for number in (part if isinstance(part, tuple) else [part])]

    @classmethod
    def from_flat(cls, sums: list[float]) -> "Scoreboard":
        """Return the scoreboard that `flat` wrote, or that a run of format 1 has."""
        numbers = iter(sums)

        def next_moments(count: int) -> list[Moments]:
            return [Moments(*itertools.islice(numbers, len(Moments._fields))) for _ in range(count)]

        if len(sums) == _FORMAT_1_LENGTH:
            # Plain pairs matter only until decided, and such a match was not corrected for luck.
            pairs, games, blocks, unlocked = next_moments(4)
            block_count, _, *counts = numbers
            moments = pairs, blocks, games, pairs, blocks, unlocked, Moments()
            return cls._from_older([*moments, block_count, *counts])
        if len(sums) == _LENGTH_WITHOUT_SHARES:
            return cls._from_older([*next_moments(7), *numbers])
        return cls._make(
            next_moments(1)[0] if isinstance(part, Moments) else next(numbers) for part in cls()
        )

    @classmethod
    def _from_older(cls, parts: list[Any]) -> "Scoreboard":
        """Return a scoreboard from its first fields. Of its contests, they hold only the counts."""
        board = cls(*parts)
        unknown = math.nan if board.block_count else 0.0
        return board._replace(
            contest_shares=contests.shares_from_counts(board.won, board.lost, board.drawn),
            safe_leads=unknown,
            their_safe_leads=unknown,
            locks=unknown,
            their_locks=unknown,
        )


_JOINS: list[Any] = [
    Moments.joined
    if isinstance(empty, Moments)
    else max
    if name == "largest_pair"
    else operator.add
    for name, empty in Scoreboard()._asdict().items()
]
"""For each field, how those of two scoreboards are combined."""


def _as_one_value(block: Moments) -> Moments:
    return Moments(block.size**2, block.mean)
