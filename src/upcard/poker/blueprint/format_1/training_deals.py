"""Random deals for training, and the k-means clustering that is fitted to such deals.

A deal comes with every card bucket that its two hands can reach, whoever wins the auction. So the
MCCFR kernel only looks buckets up.
"""

import warnings
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from upcard.core.cards import DECK_SIZE
from upcard.core.seeds import Key, stream_key
from upcard.jit.simd_floats import FloatArray
from upcard.jit.streams import uniforms
from upcard.poker.blueprint.format_1.card_abstraction import (
    BIDDING_CLUSTERING,
    HOLE_SIZES_AFTER_AUCTION,
    BoardFeatures,
    Clustering,
    buckets_of,
    textures_of,
)
from upcard.poker.blueprint.format_1.history_abstraction import (
    BIDS,
    BOTH,
    FLOP,
    NO_HOLDER,
    PREFLOP,
    RIVER,
    STAGES,
    TURN,
)
from upcard.poker.blueprint.format_1.layout import clusters_at
from upcard.poker.blueprint.format_1.percentiles import CardArray
from upcard.poker.combos import combo_index
from upcard.poker.rules.streets import (
    BOARD_SLOT,
    FLOP_BOARD,
    HOLE_CARDS,
    HOLE_CARDS_WITH_THIRD,
    SLOTS,
    SPARE_SLOT,
    TURN_BOARD,
)
from upcard.poker.starting_hands import CELL_OF_COMBO

DEAL = np.dtype([("cards", "u1", SLOTS), ("buckets", "i2", (len(STAGES), BOTH + 1, 2))], align=True)
"""The cards, and the buckets by [stage, holder, seat]. Here each seat has its own spare card."""

DEALS_PER_BOARD = 512
"""These share a flop and a turn, because ranking all hands on them takes as long as 100 deals."""

_BOARDS_PER_CLUSTER, _CLUSTERING_DEALS_PER_BOARD = 10, 20
_KMEANS_ROUNDS = 40
_HOLDER_IN_EACH_SEAT = {
    (2, 2): (NO_HOLDER, NO_HOLDER),
    (2, 3): (1, 0),
    (3, 2): (0, 1),
    (3, 3): (BOTH, BOTH),
}
"""From a player's number of cards and the opponent's, to the holder if that is seat 0 or 1."""
_SLOTS_WITH_SEATS_SWAPPED = [2, 3, 0, 1, *range(BOARD_SLOT, SPARE_SLOT), SPARE_SLOT + 1, SPARE_SLOT]


def deals_on_one_board(key: Key, centroids: Mapping[str, FloatArray]) -> NDArray[Any]:
    """Return `DEAL` records that share a flop and a turn. The second half swaps the seats."""
    cards = _random_cards(key, DEALS_PER_BOARD // 2)
    deals = np.zeros(DEALS_PER_BOARD, DEAL)
    deals["cards"] = np.r_[cards, cards[:, _SLOTS_WITH_SEATS_SWAPPED]]
    buckets, swapped_buckets = np.split(deals["buckets"], 2)

    def store(stage: int, holders: tuple[int, int], bucket_of_hand: NDArray[Any]) -> None:
        by_seat = bucket_of_hand.reshape(len(cards), 2)
        for seat, holder in enumerate(holders):
            buckets[:, stage, holder, seat] = by_seat[:, seat]
            swapped_buckets[:, stage, holder, seat] = by_seat[:, 1 - seat]

    store(PREFLOP, (NO_HOLDER, NO_HOLDER), CELL_OF_COMBO[combo_index(_hole_cards(cards))])
    boards = _board_of_each_hand(cards)
    flop_texture = textures_of(boards[0, :FLOP_BOARD])
    textures = {
        BIDS: flop_texture,
        FLOP: flop_texture,
        TURN: textures_of(boards[0, :TURN_BOARD]),
        RIVER: textures_of(boards),
    }
    for clustering, features in _features(cards):
        stage, own_cards, their_cards = clustering
        found = buckets_of(features, centroids[clustering.array_name], textures[stage])
        store(stage, _HOLDER_IN_EACH_SEAT[own_cards, their_cards], found)
    return deals


def find_centroids(clusters: tuple[int, ...], seed: int) -> dict[str, FloatArray]:
    """Cluster the features of random hands by k-means. The weakest centroid comes first."""
    from scipy.cluster.vq import kmeans2

    samples = defaultdict[Clustering, list[FloatArray]](list)
    for board in range(_BOARDS_PER_CLUSTER * max(clusters)):
        cards = _random_cards(stream_key(seed, "cluster", board), _CLUSTERING_DEALS_PER_BOARD)
        for clustering, features in _features(cards):
            samples[clustering].append(features)
    centroids = {}
    for clustering, parts in samples.items():
        points = np.concatenate(parts)
        rng = np.random.default_rng(stream_key(seed, *clustering))
        count = clusters_at(clustering.stage, clusters)
        initial = points[rng.choice(len(points), count, replace=False)]
        with warnings.catch_warnings(action="ignore"):  # A centroid may be left without hands.
            found, _ = kmeans2(points, initial, _KMEANS_ROUNDS, minit="matrix")
        weakest_first = found[found.sum(axis=1).argsort()]
        centroids[clustering.array_name] = np.ascontiguousarray(weakest_first.T)
    return centroids


def _random_cards(key: Key, count: int) -> CardArray:
    """Return [deal, slot] for `count` deals that share a flop and a turn."""
    draws = uniforms(key, count + 1, DECK_SIZE)
    shared = draws[0].argsort()[:TURN_BOARD]
    draws[:, shared] = np.inf
    others = draws[1:].argsort(axis=1)[:, : SLOTS - TURN_BOARD]
    holes, river_and_spares = others[:, :BOARD_SLOT], others[:, BOARD_SLOT:]
    return np.hstack([holes, np.tile(shared, (count, 1)), river_and_spares]).astype(np.uint8)


def _hole_cards(cards: CardArray) -> CardArray:
    """Return [hand, card]. Each deal has two hands: that of seat 0, and then that of seat 1."""
    return cards[:, :BOARD_SLOT].reshape(-1, HOLE_CARDS)


def _board_of_each_hand(cards: CardArray) -> CardArray:
    return cards[:, BOARD_SLOT:SPARE_SLOT].repeat(2, axis=0)


def _features(cards: CardArray) -> Iterator[tuple[Clustering, FloatArray]]:
    """Yield the features of all hands for each clustering, in the order of `_hole_cards`."""
    pairs = _hole_cards(cards)
    triples = np.c_[pairs, cards[:, SPARE_SLOT:].ravel()]
    hands_of_size = {HOLE_CARDS: pairs, HOLE_CARDS_WITH_THIRD: triples}
    boards = _board_of_each_hand(cards)
    shared, rivers = boards[0].tolist(), boards[:, -1]
    flop_against = {size: BoardFeatures(shared[:FLOP_BOARD], size) for size in hands_of_size}
    turn_against = {size: BoardFeatures(shared[:TURN_BOARD], size) for size in hands_of_size}

    yield BIDDING_CLUSTERING, flop_against[HOLE_CARDS_WITH_THIRD].bidding_features(pairs)
    for own, theirs in HOLE_SIZES_AFTER_AUCTION:
        hands = hands_of_size[own]
        yield Clustering(FLOP, own, theirs), flop_against[theirs].features(hands)
        yield Clustering(TURN, own, theirs), turn_against[theirs].features(hands)
        yield Clustering(RIVER, own, theirs), turn_against[theirs].features(hands, rivers)
