"""Bidding against what the other has bid before.

The winner of the auction pays the loser's bid. So a hand that does not want the card at the other's
price should still bid just under it, and one that does should not risk falling short.
"""

from collections import deque

import numpy as np
from numpy.typing import NDArray

from upcard.poker.blueprint.layout import BANDS, BID_EDGES
from upcard.poker.blueprint.playing import Numbers, spread_over_chips
from upcard.poker.rules import View

_REMEMBERED_BIDS, _FEWEST_BIDS = 200, 5
_POT_SPREAD = 0.6
"""A bid from a pot e to this power larger or smaller counts for 61%."""
_DOUBTED_BIDS = 1.0
"""It is as if the other had also made this many at random."""
_LEAST_GAIN, _LEAST_GAIN_IF_ERRATIC = 0.05, 0.4
"""In pots. For less, the blueprint's bid stands, since nobody can turn that against it."""
_STEADY_SPREAD = 0.6
"""The middle half of a steady bidder's bids spans at most this share of their median."""
_BAND_MIDDLES = (BID_EDGES[1:] + BID_EDGES[:-1]) / 2


class Bidder:
    """Remembers the other's bids, and answers them."""

    def __init__(self) -> None:
        self._seen = deque[tuple[int, int, int]](maxlen=_REMEMBERED_BIDS)

    def see(self, pot: int, stack: int, bid: int) -> None:
        """Note a bid of the other's, once it is public."""
        self._seen.append((pot, stack, bid))

    def expected(self, view: View) -> Numbers:
        """Return the chance of each bid by the other."""
        pots, stacks, bids = np.array(self._seen, np.float64).T
        weights = np.exp(-0.5 * (np.log(pots / view.pot) / _POT_SPREAD) ** 2) + 1e-3

        # It may think in chips, in pots, or in what it keeps back: take the steadiest.
        habits = [bids, bids / pots * view.pot, view.stack - (stacks - bids)]
        guesses = np.rint(habits).clip(0, view.stack)
        means = np.average(guesses, axis=1, weights=weights)
        steadiest = guesses[(abs(guesses - means[:, None]) * weights).sum(axis=1).argmin()]
        counts = _DOUBTED_BIDS * spread_over_chips(np.ones(BANDS), view)
        np.add.at(counts, steadiest.astype(np.intp), weights)
        chances: Numbers = counts / counts.sum()
        return chances

    def better_bid(self, view: View, usual: Numbers, shares: NDArray[np.float32]) -> int | None:
        """Return the best bid if it clearly beats the `usual` chances. `shares` are the hand's."""
        if len(self._seen) < _FEWEST_BIDS or np.isnan(shares).all(axis=1).any():
            return None
        theirs = self.expected(view)
        low, median, high = np.searchsorted(theirs.cumsum(), (0.25, 0.5, 0.75))
        is_steady = high - low <= _STEADY_SPREAD * median + 1
        least_gain = (_LEAST_GAIN if is_steady else _LEAST_GAIN_IF_ERRATIC) * view.pot
        values = bid_values(view, theirs, shares)
        is_better = values.max() - (values * usual).sum() > least_gain
        return int(values.argmax()) if is_better else None


def bid_values(view: View, theirs: Numbers, shares: NDArray[np.float32]) -> Numbers:
    """Return the chips that each bid brings back, given one hand's `Blueprint.shares`."""
    prices, middles = np.arange(view.stack + 1), np.minimum(_BAND_MIDDLES * view.pot, view.stack)
    without, with_card = (
        np.interp(prices, middles[~np.isnan(known)], known[~np.isnan(known)]) for known in shares
    )
    lost, won = without * (view.pot + prices), with_card * (view.pot + prices) - prices
    tied = (without + with_card) / 2 * (view.pot + 2 * prices) - prices
    below, above = np.cumsum(theirs * won) - theirs * won, 1 - np.cumsum(theirs)
    values: Numbers = below + theirs * tied + above * lost
    return values
