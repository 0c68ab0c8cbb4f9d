"""Poker's views as arrays, and a few bet sizes as actions, for agents trained elsewhere."""

import math
from collections.abc import Sequence
from numbers import Real

import numpy as np
from numpy.typing import NDArray

from upcard.core.cards import DECK_SIZE
from upcard.core.errors import SettingError
from upcard.core.game import Codec
from upcard.poker.rules.actions import FOLD, Action, bid, raise_to
from upcard.poker.rules.view import View

_BOARD_SIZES = (0, 3, 4, 5)
_MOVES_A_STREET = 8
_FACTS = 11


class PokerCodec(Codec):
    """A raise is by a share of the pot after calling, and a bid is a share of the pot."""

    def __init__(
        self,
        has_auction: bool,
        bets: Sequence[float] = (0.5, 1, 2),
        bids: Sequence[float] = (0, 0.5, 1, 2, 4),
    ) -> None:
        self._bets, self._bids = _sizes("bets", bets), _sizes("bids", bids)
        self._has_auction = has_auction
        names = ["fold", "check or call", *(f"raise {size:g} pot" for size in self._bets), "all-in"]
        auction = [*(f"bid {size:g} pot" for size in self._bids), "bid all"]
        self.action_names = (*names, *auction * has_auction)
        self.highs = np.ones(4 * DECK_SIZE + _FACTS + 4 * _MOVES_A_STREET * 4, np.float32)

    def encode(self, view: View) -> tuple[NDArray[np.float32], NDArray[np.int8]]:
        """Return the observation and the mask."""
        chips = view.pot + view.stack + view.their_stack
        cards = np.zeros((4, DECK_SIZE))
        for row, group in enumerate((view.hole, view.board[:3], view.board[3:4], view.board[4:])):
            cards[row, list(group)] = 1
        bids, history = [0, 0], np.zeros((4, _MOVES_A_STREET, 4))
        for street, size in enumerate(_BOARD_SIZES):
            bets = []
            for seat, (kind, amount), board_size, _ in view.moves:
                if kind == "bid":
                    bids[seat != view.seat] = amount
                elif board_size == size:
                    bets.append(
                        (seat == view.seat, seat != view.seat, kind == "raise", amount / chips)
                    )
            history[street, : len(bets)] = bets[-_MOVES_A_STREET:] or 0
        amounts = (
            view.pot,
            view.to_call,
            view.bet,
            view.stack,
            view.their_stack,
            view.blinds[1],
            *bids,
        )
        facts = [
            view.seat,
            view.is_bidding,
            view.their_cards - 2,
            *(min(1, n / chips) for n in amounts),
        ]
        observation = np.concatenate([cards.ravel(), facts, history.ravel()], dtype=np.float32)
        return observation, np.array([each is not None for each in self._actions(view)], np.int8)

    def decode(self, view: View, action: int) -> Action | None:
        """Return the poker action."""
        return self._actions(view)[action]

    def _actions(self, view: View) -> list[Action | None]:
        """Return what each action plays: None if it is illegal, or the same as another."""
        most, called = view.max_raise, view.bet + view.to_call
        totals = [
            max(called + round(size * (view.pot + view.to_call)), view.min_raise)
            for size in self._bets
        ]
        betting = [FOLD if view.to_call else None, view.check_or_call()]
        betting += [raise_to(n) if n else None for n in _distinct(totals, most)]
        bids = _distinct([round(size * view.pot) for size in self._bids], view.stack)
        bidding = [None if n is None else bid(n) for n in bids] * self._has_auction
        if view.is_bidding:
            return [*[None] * len(betting), *bidding]
        return [*betting, *[None] * len(bidding)]


def _distinct(amounts: list[int], most: int) -> list[int | None]:
    """Return the amounts and then `most`, with None for one that repeats or reaches it."""
    return [
        *(n if n < most and n not in amounts[:at] else None for at, n in enumerate(amounts)),
        most,
    ]


def _sizes(setting: str, sizes: Sequence[float]) -> tuple[float, ...]:
    is_list = isinstance(sizes, list | tuple | np.ndarray)
    if not (is_list and all(isinstance(n, Real) and 0 <= float(n) < math.inf for n in sizes)):
        raise SettingError(setting, f"must be shares of the pot, such as (0.5, 1), not {sizes!r}.")
    return tuple(map(float, sizes))
