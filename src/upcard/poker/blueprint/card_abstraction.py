"""Card abstraction: a hand's *bucket* at a stage is the centroid that is nearest to its features.

The features come from `feature_network`, and `card_learning` finds the network and the centroids.
For a discard, the network values the hand that each card would leave. The features are then those
of the best choice, with how much worse the second best is.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from upcard.jit.intrinsics import trailing_zeros
from upcard.jit.kernels import i64, kernel, kernel_helper, short_kernel, u64
from upcard.jit.simd_floats import WIDE, FloatArray, load_wide, store
from upcard.poker.blueprint.action_abstraction import DISCARD_CHOICES
from upcard.poker.blueprint.card_inputs import NO_CARD, describe, new_sight
from upcard.poker.blueprint.feature_network import (
    AGAINST_STRONG,
    CLUSTERING_WEIGHTS,
    FEATURES,
    IF_THEY_FOLD,
    PREDICTION,
    VALUE,
    FeatureNetwork,
    predict,
)
from upcard.poker.combos import mask_of
from upcard.poker.evaluator.tables import CARD_MASK, MASK_BITS_PER_SUIT, SUIT_COUNT
from upcard.poker.range_policy import Hands
from upcard.poker.rules import View
from upcard.poker.rules.hand_rules import HandRules
from upcard.poker.rules.records import HAND, Record, announcement_code

_FAR_AWAY = 1e6
"""The features of the centroids that only fill up a vector."""
_WEIGHT_OF_GAP = 3.0
"""How much the gap between two discards counts, beside the other features."""

CHOICE = np.dtype([("bucket", np.int32), ("discards", np.int8, DISCARD_CHOICES)], align=True)
"""A hand's bucket and, if it must give up a card, its best choices."""

BUCKET_SCRATCH = np.dtype(
    [
        ("point", np.float32, FEATURES),
        ("runner_up", np.float32, FEATURES),
        ("distances", np.float32, WIDE),
        ("firsts", np.float32, WIDE),
        ("prediction", PREDICTION),
    ],
    align=True,
)


class CardAbstraction(NamedTuple):
    """All that decides the bucket of a hand.

    Attributes:
        network: The feature network.
        centroids: Flat, as [stage, feature, bucket], with `stride` places on the last axis.
        bucket_counts: How many of those each stage uses.
        stride: A multiple of a wide vector's length.
        sees_suits: Whether the network's inputs tell suits apart.
    """

    network: FeatureNetwork
    centroids: FloatArray
    bucket_counts: NDArray[np.int64]
    stride: int
    sees_suits: bool

    @classmethod
    def from_centroids(
        cls, network: FeatureNetwork, centroids: list[FloatArray], sees_suits: bool
    ) -> "CardAbstraction":
        """Make one from each stage's centroids, as [bucket, feature]."""
        counts = np.array([len(each) for each in centroids], np.int64)
        stride = -(-int(counts.max()) // WIDE) * WIDE
        padded = np.full((len(centroids), FEATURES, stride), _FAR_AWAY, np.float32)
        for stage, each in enumerate(centroids):
            padded[stage, :, : len(each)] = each.T
        return cls(network, padded.ravel(), counts, stride, sees_suits)

    def centroids_of(self, stage: int) -> FloatArray:
        """Return a stage's centroids, as [bucket, feature]."""
        by_stage = self.centroids.reshape(-1, FEATURES, self.stride)
        return by_stage[stage, :, : self.bucket_counts[stage]].T

    def equities(self) -> NDArray[np.float64]:
        """Return [stage, bucket]: about what share of the pot a hand has against a good one."""
        values = self.centroids.reshape(-1, FEATURES, self.stride)[:, AGAINST_STRONG]
        shares = (values / CLUSTERING_WEIGHTS[AGAINST_STRONG] + 1) / 2
        return np.ascontiguousarray(shares.clip(0, 1), np.float64)


def sight_for(rules: HandRules, sees_suits: bool) -> NDArray[Any]:
    """Return an array of one `SIGHT` for some rules."""
    own_secret, _ = rules.sample_secrets.own
    return new_sight(mask_of(rules.deck.cards), sees_suits, len(own_secret))


class RangeBucketer:
    """Finds the buckets of the hands that a seat might hold, from its view alone."""

    def __init__(self, cards: CardAbstraction, rules: HandRules) -> None:
        self._cards = cards
        self._rules = rules
        self._sight = sight_for(rules, cards.sees_suits)
        self._scratch = np.zeros(1, BUCKET_SCRATCH)

    def choices(self, stage: int, view: View, hands: Hands, their_secret: str = "") -> NDArray[Any]:
        """Return the `CHOICE` of each hand. `their_secret` is empty unless the seat knows it."""
        self._sight["knows_their_secret"] = bool(their_secret)
        choices = np.zeros(len(hands), CHOICE)
        known = hand_as_seen(self._rules, view, their_secret)
        masks = CARD_MASK[hands].sum(axis=1, dtype=np.uint64)
        asked = stage, view.seat, bool(view.discards)
        _choose_for_range(self._cards, self._sight, self._scratch, known, masks, asked, choices)
        return choices


def hand_as_seen(rules: HandRules, view: View, their_secret: str) -> NDArray[Any]:
    """Return an array of one hand, with all that the network reads but the seat's hole cards."""
    seat, other = view.seat, 1 - view.seat
    hands = np.frombuffer(rules.with_secrets(seat, view.secret, their_secret), HAND)
    hand = hands[0]
    theirs, _ = view._replace(hole=()).seen_cards()
    hand["masks"][2], hand["seen"][seat] = mask_of(view.board), mask_of(theirs)
    hand["board"][: len(view.board)], hand["board_size"] = view.board, len(view.board)
    hand["hole_sizes"][[seat, other]] = len(view.hole), view.their_cards
    for stage in view.history():
        for event in stage.events:
            if event.kind == "announced":
                hand["announced"][event.seat] = announcement_code(event.amount)
    return hands


@kernel
def _choose_for_range(
    cards: CardAbstraction,
    sight: NDArray[Any],
    scratch: NDArray[Any],
    known: NDArray[Any],
    masks: NDArray[np.uint64],
    asked: tuple[int, int, bool],
    choices: NDArray[Any],
) -> None:
    _, seat, _ = asked
    for number, mask in enumerate(masks):
        known[0].masks[seat] = mask
        choose(cards, sight[0], scratch[0], known[0], asked, choices[number])


@short_kernel
def choose(
    cards: CardAbstraction,
    sight: Record,
    scratch: Record,
    hand: Record,
    asked: tuple[int, int, bool],
    choice: Record,
) -> None:
    """Fill in a seat's `CHOICE`. `asked` has the stage, the seat, and whether it must discard."""
    stage, _, _ = asked
    find_features(cards.network, sight, scratch, hand, asked, choice)
    choice.bucket = _nearest_centroid(cards, stage, scratch)


@short_kernel
def find_features(
    network: FeatureNetwork,
    sight: Record,
    scratch: Record,
    hand: Record,
    asked: tuple[int, int, bool],
    choice: Record,
) -> None:
    """Put a seat's features into `scratch.point`, and its best discards into `choice`."""
    stage, seat, must_discard = asked
    prediction, point, runner_up = scratch.prediction, scratch.point, scratch.runner_up
    left, card = hand.masks[seat], i64(NO_CARD)
    is_first = True
    while is_first or (must_discard and left):
        if must_discard:
            card = _lowest_card(left)
            left &= left - u64(1)
        describe(sight, hand, seat, card, prediction.inputs)
        predict(network, stage, prediction)
        value = prediction.features[VALUE]
        if is_first or value > point[VALUE]:
            choice.discards[1] = card if is_first else choice.discards[0]
            choice.discards[0] = card
            _copy_features(runner_up, prediction.features if is_first else point)
            _copy_features(point, prediction.features)
        elif choice.discards[1] == choice.discards[0] or value > runner_up[VALUE]:
            choice.discards[1] = card
            _copy_features(runner_up, prediction.features)
        is_first = False
    if must_discard:  # The outputs from `IF_THEY_FOLD` on are free, since nobody folds or bids.
        for output in range(IF_THEY_FOLD):
            point[IF_THEY_FOLD + output] = _WEIGHT_OF_GAP * (point[output] - runner_up[output])


@kernel_helper
def _copy_features(target: FloatArray, source: FloatArray) -> None:
    for feature in range(FEATURES):
        target[feature] = source[feature]


@kernel_helper
def _lowest_card(cards: int) -> int:
    """Return the card of a mask's lowest bit."""
    suit, rank = divmod(i64(trailing_zeros(cards)), MASK_BITS_PER_SUIT)
    return rank * SUIT_COUNT + suit


@kernel_helper
def _nearest_centroid(cards: CardAbstraction, stage: int, scratch: Record) -> int:
    """Find the nearest centroid in each lane of a wide vector, and then the nearest of those."""
    start = stage * FEATURES * cards.stride
    firsts = load_wide(cards.centroids, start) * 0
    least = firsts + np.inf
    for first in range(0, cards.bucket_counts[stage], WIDE):
        distances = firsts * 0
        for feature in range(FEATURES):
            row = start + feature * cards.stride + first
            difference = load_wide(cards.centroids, row) - scratch.point[feature]
            distances += difference * difference
        firsts = max(firsts, (distances < least) * first)
        least = min(least, distances)
    store(scratch.distances[:], 0, least)
    store(scratch.firsts[:], 0, firsts)
    best, nearest = 0, scratch.distances[0]
    for lane in range(1, WIDE):
        is_nearer = scratch.distances[lane] < nearest
        best, nearest = (lane if is_nearer else best), min(nearest, scratch.distances[lane])
    return min(i64(scratch.firsts[best]) + best, cards.bucket_counts[stage] - 1)
