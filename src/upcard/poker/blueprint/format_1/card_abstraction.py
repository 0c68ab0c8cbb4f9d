"""Card abstraction: putting hands of similar strength and potential into one bucket.

A hand's *percentile* is the share that it beats of all hands of the opponent's size. A hand has
five features. Four are the means, over the next card, of its percentile to the powers 1, 3, 9 and
27. These are its chances against the best of that many hands. The fifth comes from its percentile
now. A draw is weak now, but its mean hardly falls with the power, which tells it from a made hand.

A hand's *cluster* is the nearest of some centroids, which `training_deals` finds by k-means. Its
*card bucket* is that cluster together with the board's texture. Before the flop there is no
abstraction: each of the 169 starting hands is a bucket.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from upcard.core.cards import DECK_SIZE, RANKS, SUITS
from upcard.jit.kernels import kernel, kernel_helper, u64
from upcard.jit.simd_floats import FloatArray
from upcard.poker.auction.third_card import third_card_values
from upcard.poker.blueprint.format_1.history_abstraction import BIDS, FLOP, RIVER, STAGE_NAMES, TURN
from upcard.poker.blueprint.format_1.layout import TEXTURES
from upcard.poker.blueprint.format_1.percentiles import (
    NO_NEXT_CARD,
    TOTAL,
    CardArray,
    Counts,
    percentile_table,
)
from upcard.poker.combos import as_hand, combo_index
from upcard.poker.evaluator.incremental import Hand, add_card, hand_of, join, strength_of
from upcard.poker.evaluator.tables import CARD_MASK
from upcard.poker.rules.streets import FLOP_BOARD, RIVER_BOARD

FEATURES = 5
BEST_OF_1, BEST_OF_3, BEST_OF_9, BEST_OF_27, PRESENT_STRENGTH = range(FEATURES)
# Two cards are seldom the best of 27 hands of three, so the auction can reuse that column.
_THIRD_CARD_VALUE = BEST_OF_27
_PRESENT_WEIGHT, _THIRD_CARD_WEIGHT = 0.5, 3.0

# A board's suits are counted in one number, with four bits for each suit.
_SUIT_COUNTERS = np.tile(1 << 4 * np.arange(len(SUITS)), len(RANKS))
_ONE_IN_EACH_COUNTER, _COUNTER_TOP_BIT = 0x1111, 8


class Clustering(NamedTuple):
    """A kind of hand that has centroids of its own: a stage, and each player's number of cards."""

    stage: int
    own_cards: int
    their_cards: int

    @property
    def array_name(self) -> str:
        """The name under which files store its centroids, as [feature, cluster]."""
        return f"centres/{STAGE_NAMES[self.stage]}/{self.own_cards}v{self.their_cards}"


HOLE_SIZES_AFTER_AUCTION = ((2, 3), (3, 2), (3, 3))
BIDDING_CLUSTERING = Clustering(BIDS, 2, 2)
CLUSTERINGS = (
    BIDDING_CLUSTERING,
    *(
        Clustering(stage, *sizes)
        for stage in (FLOP, TURN, RIVER)
        for sizes in HOLE_SIZES_AFTER_AUCTION
    ),
)


class BoardFeatures:
    """Computes the features of hands on one board, against an opponent with `their_cards` cards."""

    def __init__(self, board: Sequence[int], their_cards: int) -> None:
        self._board = board
        self._percentiles = percentile_table(board, their_cards)

    def features(self, hands: NDArray[Any], rivers: CardArray | None = None) -> FloatArray:
        """Return [hand, feature].

        Args:
            hands: [hand, card]. No hand may share a card with the board.
            rivers: If given, a river card for each hand, which is added to this board of four.
        """
        features = np.empty((len(hands), FEATURES), np.float32)
        looks_ahead = rivers is None and len(self._board) < RIVER_BOARD
        added = np.full(len(hands), NO_NEXT_CARD, np.uint8) if rivers is None else rivers.copy()
        cards = np.array(hands, np.uint8, order="C")
        _fill_features(as_hand(self._board), self._percentiles, cards, added, looks_ahead, features)
        return features

    def bidding_features(self, hands: NDArray[Any]) -> FloatArray:
        """Return the features for the auction, which include the value of the third card."""
        features = self.features(hands)
        values = third_card_values(self._board)[combo_index(hands)]
        features[:, _THIRD_CARD_VALUE] = _THIRD_CARD_WEIGHT * values
        return features


def buckets_of(features: FloatArray, centroids: FloatArray, textures: Any) -> NDArray[np.int64]:
    """Return each hand's card bucket. `textures` has one texture for all hands, or one for each."""
    clusters = np.empty(len(features), np.int64)
    _nearest_centroids(features, centroids, np.empty(centroids.shape[1], np.float32), clusters)
    buckets: NDArray[np.int64] = clusters * TEXTURES + textures
    return buckets


def textures_of(boards: Any) -> Any:
    """Return the texture of a board, or of each row of boards, as a number from 0 to 3.

    It is 1 if the board is paired, plus 2 if it has three cards of a suit, or two on the flop.
    """
    cards = np.asarray(boards, np.int64)
    size = cards.shape[-1]
    rank_bits = np.bitwise_or.reduce(1 << (cards // len(SUITS)), axis=-1)
    is_paired = np.bitwise_count(rank_bits) < size
    # Each suit's counter gets a head start, so that enough cards of the suit set its top bit.
    enough = 2 if size == FLOP_BOARD else 3
    head_starts = _ONE_IN_EACH_COUNTER * (_COUNTER_TOP_BIT - enough)
    counters = _SUIT_COUNTERS[cards].sum(axis=-1) + head_starts
    is_suited = (counters & (_ONE_IN_EACH_COUNTER * _COUNTER_TOP_BIT)) != 0
    return is_paired + 2 * is_suited


@kernel_helper
def _powers(hand: Hand, percentiles: Counts) -> tuple[float, float, float, float]:
    """Return a hand's percentile to the powers 1, 3, 9 and 27."""
    power_1 = percentiles[u64(strength_of(hand))] / percentiles[TOTAL]
    power_3 = power_1 * power_1 * power_1
    power_9 = power_3 * power_3 * power_3
    return power_1, power_3, power_9, power_9 * power_9 * power_9


@kernel_helper
def _mean_powers(hand: Hand, table: Counts) -> tuple[float, float, float, float]:
    """Return the means of `_powers` over the next card."""
    _, used = hand
    sum_1 = sum_3 = sum_9 = sum_27 = cards = 0.0
    for card in range(u64(DECK_SIZE)):
        if not used & CARD_MASK[card]:
            power_1, power_3, power_9, power_27 = _powers(add_card(hand, card), table[card])
            sum_1 += power_1
            sum_3 += power_3
            sum_9 += power_9
            sum_27 += power_27
            cards += 1
    return sum_1 / cards, sum_3 / cards, sum_9 / cards, sum_27 / cards


@kernel
def _fill_features(
    board: Hand,
    table: Counts,
    hands: CardArray,
    added: CardArray,
    looks_ahead: bool,
    features: FloatArray,
) -> None:
    for index in range(len(hands)):
        hand = join(board, hand_of(hands[index]))
        if added[index] != NO_NEXT_CARD:
            hand = add_card(hand, added[index])
        present = _powers(hand, table[added[index]])
        powers = _mean_powers(hand, table) if looks_ahead else present
        row = features[index]
        row[BEST_OF_1], row[BEST_OF_3], row[BEST_OF_9], row[BEST_OF_27] = powers
        row[PRESENT_STRENGTH] = _PRESENT_WEIGHT * present[BEST_OF_3]


@kernel
def _nearest_centroids(
    features: FloatArray, centroids: FloatArray, distances: FloatArray, clusters: NDArray[np.int64]
) -> None:
    for hand in range(len(features)):
        for cluster in range(len(distances)):
            distances[cluster] = 0
        for feature in range(FEATURES):
            value = features[hand, feature]
            coordinates = centroids[feature]
            for cluster in range(len(distances)):
                difference = coordinates[cluster] - value
                distances[cluster] += difference * difference
        nearest = 0
        least = distances[0]
        for cluster in range(len(distances)):
            if distances[cluster] < least:
                nearest = cluster
                least = distances[cluster]
        clusters[hand] = nearest
