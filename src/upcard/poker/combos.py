"""Every combination of up to three cards, each with a fixed number.

A *combo* is a set of particular cards, such as AhKh. The combo of the cards a < b < c has the
number C(a, 1) + C(b, 2) + C(c, 3), as in the combinatorial number system. A range is an array of
weights in that order, and so is anything else that has a value for every combo.
"""

import functools
import itertools
import math
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from upcard.core.cards import DECK_SIZE
from upcard.jit.kernels import u64
from upcard.poker.evaluator.incremental import Hand
from upcard.poker.evaluator.tables import CARD_KEY, CARD_MASK

BOARD_SIZE = 5
"""The number of cards on a complete board."""

_BINOMIALS = np.array([[math.comb(card, k) for card in range(DECK_SIZE)] for k in (1, 2, 3)])


class Combos(NamedTuple):
    """All combos of one size, in the order of `combo_index`.

    Attributes:
        cards: [combo, card], the lowest card first.
        key: The evaluator's key of each combo.
        mask: The evaluator's mask of each combo. Two combos share a card if their masks overlap.
    """

    cards: NDArray[np.intp]
    key: NDArray[np.uint64]
    mask: NDArray[np.uint64]


@functools.cache
def all_combos(size: int) -> Combos:
    """Return the 1, 52, 1,326 or 22,100 combos of `size` cards, which is from 0 to 3."""
    sequences = np.indices((DECK_SIZE,) * size, np.int8)
    is_descending = (sequences[1:] < sequences[:-1]).all(axis=0)
    cards = np.flip(np.argwhere(is_descending), axis=1)
    return Combos(cards, CARD_KEY[cards].sum(axis=1), CARD_MASK[cards].sum(axis=1))


def combo_index(cards: ArrayLike) -> Any:
    """Return the number of a combo, or of each combo in an array [..., card], in any card order."""
    ordered = np.sort(cards, axis=-1)
    return _BINOMIALS[np.arange(ordered.shape[-1]), ordered].sum(axis=-1)


def subset_numbers(hands: NDArray[Any], size: int) -> NDArray[np.intp]:
    """Return [hand, subset]: the number of each combo of `size` cards within each hand."""
    positions = list(itertools.combinations(range(hands.shape[1]), size))
    numbers: NDArray[np.intp] = combo_index(hands[:, positions])
    return numbers


@functools.cache
def pairs_of_triples() -> NDArray[np.intp]:
    """Return [3, triple]: the numbers of the three two-card combos within each three-card one."""
    return np.ascontiguousarray(subset_numbers(all_combos(3).cards, 2).T)


def with_third_card(weights: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return the three-card range that a two-card range becomes when it is dealt a random card.

    The weight of three cards is the sum of the weights of the three pairs within them.
    """
    triples: NDArray[np.float64] = weights[pairs_of_triples()].sum(axis=0)
    return triples


def mask_of(cards: Iterable[int]) -> np.uint64:
    """Return the evaluator's mask of some distinct cards."""
    return np.uint64(CARD_MASK[list(cards)].sum())


def live_combos(size: int, known: Iterable[int]) -> NDArray[np.bool_]:
    """Return, for each combo of `size` cards, whether it has none of the `known` cards."""
    is_live: NDArray[np.bool_] = all_combos(size).mask & mask_of(known) == 0
    return is_live


def as_hand(cards: Sequence[int]) -> Hand:
    """Return some distinct cards as a `Hand` that Python can pass to a kernel."""
    return u64(CARD_KEY[list(cards)].sum()), u64(mask_of(cards))
