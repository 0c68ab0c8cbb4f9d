"""The coarse terms in which a bot counts an opponent's habits, and departs from its blueprint.

A *situation* is a seat, the number of raises in this round, and the size of any bet that it faces.
An *action class* is a fold, a call, a range of sizes of raise, the all-in, or a band of bids. For
the opponent, whose actions are few, all raises short of all-in are one class.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from upcard.jit.kernels import kernel_helper
from upcard.poker.blueprint.action_abstraction import ALL_IN, BID_BANDS, BID_EDGES
from upcard.poker.blueprint.public_history import ObservedAction
from upcard.poker.rules import Action, View

FOLDS, CALLS, GOES_ALL_IN, RAISES = range(4)
"""The classes of a bet. The larger sizes of raise follow the last."""
ACTION_CLASSES = BID_BANDS

KEPT_SIZES = 8
"""How many of the opponent's latest raises are kept for each situation."""

_FACED_EDGES = (0.55, 1.25, 4.0)
_RAISE_EDGES = (0.45, 0.85, 1.75)
SIZES_FACED = len(_FACED_EDGES) + 2
_MOST_RAISES = 3
SITUATIONS = 2 * (_MOST_RAISES + 1) * SIZES_FACED


@kernel_helper
def _level(number: float, edges: tuple[float, float, float]) -> int:
    low, middle, high = edges
    return int(number > low) + int(number > middle) + int(number > high)


@kernel_helper
def situation_of(seat: int, raises: int, pot: int, to_call: int) -> int:
    """Return the situation of a seat that is to act, after some raises in this round."""
    faced = 1 + _level(to_call / max(pot - to_call, 1), _FACED_EDGES) if to_call else 0
    return (seat * (_MOST_RAISES + 1) + min(raises, _MOST_RAISES)) * SIZES_FACED + faced


@kernel_helper
def raise_class(pot_fraction: float) -> int:
    """Return the class of a raise by a fraction of the pot after calling, or by `ALL_IN`."""
    return GOES_ALL_IN if pot_fraction >= ALL_IN else RAISES + _level(pot_fraction, _RAISE_EDGES)


def parts_of_situations() -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Return each situation's number of raises, and the level of the bet faced, or 0 for none."""
    seats_and_raises, faced = np.divmod(np.arange(SITUATIONS), SIZES_FACED)
    return seats_and_raises % (_MOST_RAISES + 1), faced


def situation_after(earlier: Sequence[ObservedAction], view: View) -> int:
    """Return the situation of a view at its seat's turn, after some actions of its stage."""
    raises = sum(observed.action.kind == "raise" for observed in earlier)
    return situation_of(view.seat, raises, view.pot, view.to_call)


def class_of(action: Action, view: View) -> int:
    """Return the class of a real bet or bid."""
    kind, amount = action
    if kind == "bid":
        band = np.searchsorted(BID_EDGES, amount / max(view.pot, 1), side="right") - 1
        return BID_BANDS - 1 if amount == view.stack else min(int(band), BID_BANDS - 1)
    if kind != "raise":
        return FOLDS if kind == "fold" else CALLS
    return raise_class(ALL_IN if amount == view.max_raise else pot_fraction_of(amount, view))


def pot_fraction_of(total: int, view: View) -> float:
    """Return the size of a raise to `total`, as a fraction of the pot after calling."""
    return (total - view.bet - view.to_call) / max(view.pot + view.to_call, 1)
