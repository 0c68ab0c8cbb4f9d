"""The cards of hold'em as a `Deal`: the boards that can follow a given one, and the hands on each.

Suit isomorphism cuts the boards down. Of the cards that the symmetries of a board turn into each
other, only the canonical ones are dealt, with the chance of their whole orbit.
"""

import itertools
import math
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from upcard.core.cards import DECK_SIZE
from upcard.poker import isomorphism
from upcard.poker.combos import all_combos, live_combos
from upcard.poker.isomorphism import IDENTITY, PERMUTATIONS, SuitPermutation, WeightedCombos
from upcard.poker.solver.cfr import Numbers
from upcard.poker.solver.deals import (
    ROOT_BOARD,
    BoardSpec,
    Deal,
    PrivateHands,
    Records,
    Strengths,
    board_records,
    build_deal,
)
from upcard.poker.solver.strengths import boost_draws, hand_strengths


def symmetries_of(board: Sequence[int], ranges: Iterable[WeightedCombos]) -> list[SuitPermutation]:
    """Return the symmetries of a board and of the hands that it leaves, without the identity."""
    live_ranges = (
        (size, np.where(live_combos(size, board), weights, 0.0)) for size, weights in ranges
    )
    return isomorphism.symmetries([board], live_ranges, among=PERMUTATIONS[1:])


class CanonicalBoard(NamedTuple):
    """The number of a board that is solved, and the permutation that turns other cards into it."""

    board: int
    permutation: SuitPermutation


class BoardTree:
    """The chance outcomes of a game of hold'em, as a tree of boards.

    Args:
        board: The cards on the table at the root.
        sizes: The number of cards in each player's hands.
        ranges: For each player, a weight for every combo of that many cards.
        deals: How many cards come at each later street.
        symmetries: The suit symmetries of the game, without the identity.

    Attributes:
        combos: The combo numbers of each player's hands: those in its range that `board` allows.
        weights: The weights of those hands.
        holdings: Their cards.
        boards: A `BOARD` record for the root, and for each canonical board after it.
        dealt: The cards that each of those adds to `board`.
    """

    def __init__(
        self,
        board: Sequence[int],
        sizes: Sequence[int],
        ranges: Sequence[Numbers],
        deals: Sequence[int] = (),
        symmetries: Sequence[SuitPermutation] = (),
    ) -> None:
        self.board = tuple(board)
        self.sizes = sizes
        self.symmetries = symmetries
        self.combos = [
            np.flatnonzero((weights > 0) & live_combos(size, board))
            for size, weights in zip(sizes, ranges, strict=True)
        ]
        self.weights = [ranges[player][self.combos[player]] for player in (0, 1)]
        self.dealt: list[tuple[int, ...]] = [()]
        self._board_numbers: dict[tuple[int, ...], int] = {}
        self.boards = self._list_boards(deals)

        cards = [all_combos(sizes[player]).cards[self.combos[player]] for player in (0, 1)]
        permuted = [
            np.array([self.permuted_hands(player, each) for each in symmetries])
            for player in (0, 1)
        ]
        self.holdings = PrivateHands.from_cards(cards, permuted if symmetries else None)

    def permuted_hands(self, player: int, symmetry: SuitPermutation) -> NDArray[np.int64]:
        """Return the index of the hand that each of the player's hands becomes under a symmetry."""
        combos = self.combos[player]
        permuted_combos = isomorphism.permute_combos(self.sizes[player], symmetry)
        return np.searchsorted(combos, permuted_combos[combos])

    def canonical_board(self, dealt: Sequence[int]) -> CanonicalBoard:
        """Return the board that stands for these cards, dealt one at a time after the root."""
        for permutation in (IDENTITY, *self.symmetries):
            cards = tuple(isomorphism.permute([card], permutation)[0] for card in dealt)
            if cards in self._board_numbers:
                return CanonicalBoard(self._board_numbers[cards], permutation)
        return CanonicalBoard(ROOT_BOARD, IDENTITY)

    def deal(self, *, boost: bool = False) -> Deal:
        """Rank the hands on every board. With `boost`, good draws rank like made hands."""
        strengths = self._strengths(self.boards)
        if boost:
            hands = [held.cards for held in self.holdings]
            for number, dealt in enumerate(self.dealt):
                boost_draws(self.board + dealt, hands, [each[number] for each in strengths])
        return build_deal(self.boards, self.holdings, strengths)

    def partial_deal(self, chosen: range) -> Deal:
        """Rank the hands on the root and on the `chosen` boards, in a game of two streets."""
        boards = self.boards[[ROOT_BOARD, *chosen]]
        return build_deal(boards, self.holdings, self._strengths(boards))

    def _strengths(self, boards: Records) -> list[Strengths]:
        return [hand_strengths(self.board, boards, held.cards) for held in self.holdings]

    def _list_boards(self, deals: Sequence[int]) -> Records:
        """List the boards street by street, and fill in `dealt` and `_board_numbers`."""
        specs = [BoardSpec(symmetries=self._as_bits(self.symmetries))]
        parents = range(len(specs))
        for count in deals:
            for parent in parents:
                for cards, spec in self._next_boards(parent, specs[parent], count):
                    dealt = self.dealt[parent] + cards
                    self._board_numbers[dealt] = len(specs)
                    self.dealt.append(dealt)
                    specs.append(spec)
            parents = range(parents.stop, len(specs))
        return board_records(specs)

    def _next_boards(
        self, parent: int, parent_spec: BoardSpec, count: int
    ) -> Iterator[tuple[tuple[int, ...], BoardSpec]]:
        """Yield each canonical choice of `count` more cards, and the board that it makes."""
        deck = sorted(set(range(DECK_SIZE)) - {*self.board, *self.dealt[parent]})
        chance = 1 / math.comb(len(deck) - sum(self.sizes), count)
        street = parent_spec.street + 1
        symmetries = [
            each for bit, each in enumerate(self.symmetries) if parent_spec.symmetries >> bit & 1
        ]
        group = [IDENTITY, *symmetries]
        for cards in itertools.combinations(deck, count):
            orbit_size, symmetry_bits = 1, 0
            if symmetries:
                if isomorphism.canonical_form([cards], group) != (cards,):
                    continue
                remaining = isomorphism.symmetries([cards], (), among=group)
                orbit_size = len(group) // len(remaining)
                symmetry_bits = self._as_bits(remaining)
            mask = parent_spec.cards
            for card in cards:
                mask |= 1 << card
            yield cards, BoardSpec(mask, parent, street, chance * orbit_size, symmetry_bits)

    def _as_bits(self, symmetries: Sequence[SuitPermutation]) -> int:
        return sum(1 << bit for bit, each in enumerate(self.symmetries) if each in symmetries)
