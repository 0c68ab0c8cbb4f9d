"""Suit isomorphism: deals that differ only in the names of their suits play alike.

No suit outranks another, so a permutation of the suits turns any deal into one of the same value.
The permutations that leave the known cards and the ranges unchanged are the *symmetries* of a
situation. The deals that they turn into each other are an *orbit*, and only one deal of each
orbit, the *canonical* one, has to be evaluated. This makes 22,100 flops into 1,755.

Which deal of an orbit is the canonical one decides the order of stored solutions and of the
shipped tables, so it must not change.
"""

import functools
import itertools
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from upcard.jit.kernels import inline, kernel_helper, u64
from upcard.poker.combos import all_combos, combo_index
from upcard.poker.evaluator.tables import MASK_BITS_PER_SUIT, RANK_COUNT, SUIT_COUNT

SuitPermutation = tuple[int, ...]
"""Suit `s` becomes suit `permutation[s]`."""

WeightedCombos = tuple[int, NDArray[Any]]
"""A range: the number of cards in its hands, and a weight for every combo of that many cards."""

PERMUTATIONS: tuple[SuitPermutation, ...] = tuple(itertools.permutations(range(SUIT_COUNT)))
IDENTITY = PERMUTATIONS[0]

_SWAPS = {
    (low, high): tuple({low: high, high: low}.get(suit, suit) for suit in IDENTITY)
    for low, high in itertools.combinations(IDENTITY, 2)
}
_NO_SUIT = -1

# An order of the suits, read as a number in base 4, gives the permutation that sorts them.
_DIGIT_VALUES = SUIT_COUNT ** np.arange(SUIT_COUNT)
_SORTING_PERMUTATION = np.zeros(SUIT_COUNT**SUIT_COUNT, np.uint8)
_SORTING_PERMUTATION[np.argsort(PERMUTATIONS, axis=1) @ _DIGIT_VALUES] = range(len(PERMUTATIONS))


def permute(cards: Iterable[int], permutation: SuitPermutation) -> tuple[int, ...]:
    """Return what a few cards become, the lowest first."""
    return tuple(
        sorted(card - card % SUIT_COUNT + permutation[card % SUIT_COUNT] for card in cards)
    )


def permute_array(cards: ArrayLike, permutation: SuitPermutation) -> NDArray[np.intp]:
    """Return what each card of an array becomes, in its place."""
    ranks, suits = np.divmod(np.asarray(cards, np.intp), SUIT_COUNT)
    permuted: NDArray[np.intp] = SUIT_COUNT * ranks + np.array(permutation)[suits]
    return permuted


@functools.cache
def permute_combos(size: int, permutation: SuitPermutation) -> NDArray[np.intp]:
    """Return the number of the combo that each combo of `size` cards becomes."""
    numbers: NDArray[np.intp] = combo_index(permute_array(all_combos(size).cards, permutation))
    return numbers


def symmetries(
    card_sets: Iterable[Sequence[int]],
    ranges: Iterable[WeightedCombos],
    among: Iterable[SuitPermutation] = PERMUTATIONS,
) -> list[SuitPermutation]:
    """Return the permutations that leave each set of cards, and each range, as it is."""
    kept = list(among)
    for cards in card_sets:
        unchanged = tuple(sorted(cards))
        kept = [each for each in kept if permute(cards, each) == unchanged]
    if not kept:
        return kept  # `ranges` may be a generator whose weights take time to build.
    for size, weights in ranges:
        kept = [each for each in kept if (weights[permute_combos(size, each)] == weights).all()]
    return kept


def canonical_form(
    card_sets: Sequence[Sequence[int]], group: Iterable[SuitPermutation]
) -> tuple[tuple[int, ...], ...]:
    """Return the canonical form of sets of cards, such as a hand and a board: the least image."""
    return min(tuple([permute(cards, each) for cards in card_sets]) for each in group)


class InterchangeableSuits:
    """The classes of suits within which any two can be swapped without changing a situation.

    They give most of its symmetries, and let a kernel recognise a canonical board in a few
    instructions, without trying each permutation.
    """

    def __init__(
        self, card_sets: Iterable[Sequence[int]], ranges: Iterable[WeightedCombos]
    ) -> None:
        harmless_swaps = symmetries(card_sets, ranges, among=_SWAPS.values())
        lower_in_class = [
            [low for low in range(suit) if _SWAPS[low, suit] in harmless_swaps] for suit in IDENTITY
        ]
        class_of = [min(lower, default=suit) for suit, lower in enumerate(lower_in_class)]
        self.permutations = [
            each for each in PERMUTATIONS if [class_of[suit] for suit in each] == class_of
        ]
        """Those that move each suit only within its class."""
        self.previous_suit = np.array([max(lower, default=_NO_SUIT) for lower in lower_in_class])
        """For each suit, the one before it in its class. `orbit_size` takes it."""


@kernel_helper
def _ranks_in_suit(mask: int, suit: int) -> int:
    return (mask >> u64(MASK_BITS_PER_SUIT * suit)) & u64((1 << MASK_BITS_PER_SUIT) - 1)


@inline
def orbit_size(mask: int, previous_suit: NDArray[np.intp]) -> int:
    """Return how many boards the one with this evaluator mask stands for: 0 unless it is canonical.

    Here a board is canonical if no suit holds higher ranks than the one before it in its class.
    The size of its orbit is the number of ways to arrange the suits within their classes, divided
    by the number of those that only exchange suits with equal ranks.
    """
    arrangements = repeats = 1
    for suit in range(1, SUIT_COUNT):
        ranks = _ranks_in_suit(mask, suit)
        earlier = previous_suit[suit]
        place_in_class = equal_suits = 1
        while earlier != _NO_SUIT:
            earlier_ranks = _ranks_in_suit(mask, earlier)
            if ranks > earlier_ranks:
                return 0
            place_in_class += 1
            equal_suits += ranks == earlier_ranks
            earlier = previous_suit[earlier]
        arrangements *= place_in_class
        repeats *= equal_suits
    # A division is slow, and most boards need none.
    return arrangements if repeats == 1 else arrangements // repeats


def canonical_boards(boards: NDArray[Any]) -> tuple[NDArray[np.int64], NDArray[np.uint8]]:
    """Return the key of each board's orbit under all permutations, and how to make it canonical.

    `boards` are [board, card]. A key has a bit for each card of the canonical board, suit after
    suit. The permutation that makes it canonical is given as an index into `PERMUTATIONS`.
    """
    ranks, suits = np.divmod(np.asarray(boards, np.int64), SUIT_COUNT)
    by_suit = np.stack([((suits == suit) << ranks).sum(axis=1) for suit in IDENTITY], axis=1)
    suit_order = np.argsort(by_suit, axis=1, kind="stable")
    keys = (np.sort(by_suit, axis=1) << RANK_COUNT * np.arange(SUIT_COUNT)).sum(axis=1)
    return keys, _SORTING_PERMUTATION[suit_order @ _DIGIT_VALUES]


def boards_of(keys: NDArray[np.int64]) -> NDArray[np.uint8]:
    """Return the canonical boards that some keys name, as [board, card]."""
    _, bits = np.nonzero(keys[:, None] >> np.arange(RANK_COUNT * SUIT_COUNT) & 1)
    suits, ranks = np.divmod(bits.reshape(len(keys), -1), RANK_COUNT)
    cards: NDArray[np.uint8] = (SUIT_COUNT * ranks + suits).astype(np.uint8)
    return cards


@functools.cache
def canonical_flop_keys() -> NDArray[np.int64]:
    """Return the keys of the 1,755 canonical flops, in order."""
    keys, _ = canonical_boards(all_combos(3).cards)
    return np.unique(keys)
