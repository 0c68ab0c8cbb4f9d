"""The equilibrium of heads-up hold'em in which the small blind can only go all-in or fold.

The game is small enough to be one linear program, as in Miltersen and Sørensen (2007, "A
Near-Optimal Strategy for a Heads-Up No-Limit Texas Hold'em Poker Tournament"). The small blind
chooses how often to push each starting hand. Against each of the big blind's, it then gets the
lesser of its gains from a fold and from a call. The big blind's strategy is the dual solution.
"""

import dataclasses
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from upcard.core.displayable import Displayable
from upcard.core.errors import SettingError
from upcard.core.settings import Settings
from upcard.poker.preflop_matchups import matchup_chances, matchup_margins
from upcard.poker.ranges import Range
from upcard.poker.starting_hands import CELL_COUNT, CELL_OF_COMBO

_Numbers = NDArray[np.float64]

_SMALL_BLIND, _BIG_BLIND = 0.5, 1.0
_DECIMALS = 6


class _PushFoldStakes(Settings):
    stack: Annotated[float, Field(gt=0, le=10**6)]
    ante: Annotated[float, Field(ge=0)]


@dataclasses.dataclass(frozen=True)
class PushFold(Displayable):
    """An equilibrium of push or fold. Amounts are in big blinds.

    Attributes:
        stack: The effective stack, with the blind and the ante.
        ante: What each player pays before the blinds.
        ev: What the small blind wins in a hand.
        push: The hands with which it goes all-in.
        call: The hands with which the big blind calls.
        exploitability: The mean of what the two best responses would gain. It is rounding error.
    """

    stack: float
    ante: float
    ev: float
    push: Range
    call: Range
    exploitability: float

    @property
    def push_share(self) -> float:
        """The share of all hands that are pushed."""
        return self.push.share

    @property
    def call_share(self) -> float:
        """The share of all hands that call."""
        return self.call.share

    def to_json(self) -> dict[str, Any]:
        """Return what `upcard pushfold --json` prints."""
        ranges = {"push": str(self.push), "call": str(self.call)}
        return vars(self) | ranges | {"push_share": self.push_share, "call_share": self.call_share}


def pushfold(stack: float, ante: float = 0.0) -> PushFold:
    """Solve heads-up push or fold exactly, with card removal.

    Args:
        stack: The shorter stack in big blinds, before the blind and the ante are taken from it.
        ante: What each player pays before the blinds, in big blinds.

    Returns:
        Both players' ranges, and the small blind's EV.

    Raises:
        InputError: The stack is not above the ante, or the ante is below 0.

    Example:
        >>> result = pushfold(10)
        >>> round(result.ev, 4), round(result.push_share, 3), result.call["AsKd"]
        (-0.0454, 0.583, 1.0)
    """
    from scipy.optimize import linprog

    stakes = _PushFoldStakes(stack=stack, ante=ante)
    stack, ante = stakes.stack, stakes.ante
    if stack <= ante:
        raise SettingError("stack", f"must be more than the ante, which is {ante:g}.")
    # What a push gains over a fold, [pusher's hand, other's hand], times the chance of those hands.
    lost_by_folding = min(ante + _SMALL_BLIND, stack)
    if_folded = matchup_chances() * (min(ante + _BIG_BLIND, stack) + lost_by_folding)
    if_called = matchup_chances() * (stack * matchup_margins() + lost_by_folding)

    # The variables are the pushes, and then the gain against each of the big blind's hands.
    scale, identity = CELL_COUNT**2, np.eye(CELL_COUNT)
    solved = linprog(
        np.repeat([0, -1], CELL_COUNT),
        A_ub=np.block([[-scale * if_folded.T, identity], [-scale * if_called.T, identity]]),
        b_ub=np.zeros(2 * CELL_COUNT),
        bounds=[(0, 1)] * CELL_COUNT + [(None, None)] * CELL_COUNT,
    )
    pushes, calls = (
        _rounded(solved.x[:CELL_COUNT]),
        _rounded(-solved.ineqlin.marginals[CELL_COUNT:]),
    )

    gains = if_folded @ (1 - calls) + if_called @ calls
    best_push = gains.clip(min=0).sum()
    best_call = np.minimum(pushes @ if_folded, pushes @ if_called).sum()
    return PushFold(
        stack,
        ante,
        ev=float(pushes @ gains - lost_by_folding),
        push=Range.from_weights(pushes[CELL_OF_COMBO]),
        call=Range.from_weights(calls[CELL_OF_COMBO]),
        exploitability=max(float(best_push - best_call) / 2, 0.0),
    )


def _rounded(frequencies: _Numbers) -> _Numbers:
    rounded: _Numbers = frequencies.round(_DECIMALS).clip(0, 1)
    return rounded
