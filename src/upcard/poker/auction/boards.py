"""Boards that differ only in the names of their suits."""

import functools
from typing import Any

import numpy as np
from numpy.typing import NDArray

from upcard.core.cards import RANKS, SUITS
from upcard.poker.combos import RENAMINGS, all_combos

_PLACE_VALUES = len(SUITS) ** np.arange(len(SUITS))
_RENAMING_OF = np.zeros(len(SUITS) ** len(SUITS), np.uint8)
_RENAMING_OF[np.argsort(RENAMINGS, axis=1) @ _PLACE_VALUES] = range(len(RENAMINGS))


def standard_forms(boards: NDArray[Any]) -> tuple[NDArray[np.int64], NDArray[np.uint8]]:
    """Return a key that like boards share, and which of `RENAMINGS` gives the one that it names.

    `boards` are [board, card]. A key has a bit for each card, suit after suit.
    """
    cards = np.asarray(boards, np.int64)
    ranks = np.stack([((cards % 4 == suit) << cards // 4).sum(axis=1) for suit in range(4)], axis=1)
    order = np.argsort(ranks, axis=1, kind="stable")
    keys = (np.sort(ranks, axis=1) << len(RANKS) * np.arange(len(SUITS))).sum(axis=1)
    return keys, _RENAMING_OF[order @ _PLACE_VALUES]


def boards_of(keys: NDArray[np.int64]) -> NDArray[np.uint8]:
    """Return the boards that some keys name, [board, card]."""
    places = np.nonzero(keys[:, None] >> np.arange(len(RANKS) * len(SUITS)) & 1)[1]
    suits, ranks = np.divmod(places.reshape(len(keys), -1), len(RANKS))
    cards: NDArray[np.uint8] = (4 * ranks + suits).astype(np.uint8)
    return cards


@functools.cache
def flop_keys() -> NDArray[np.int64]:
    """Return the keys of the 1,755 distinct flops, in order."""
    return np.unique(standard_forms(all_combos(3).cards)[0])
