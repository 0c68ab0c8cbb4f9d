"""Playing a blueprint in the real game: its policy for many hands."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from upcard.jit.simd_floats import FloatArray
from upcard.poker.blueprint.action_abstraction import BID_EDGES
from upcard.poker.blueprint.betting_policy import (
    Numbers,
    bucket_policy,
    decided_by_pot_odds,
    own_node,
)
from upcard.poker.blueprint.format_1.card_abstraction import (
    BEST_OF_3,
    BoardFeatures,
    Clustering,
    buckets_of,
    textures_of,
)
from upcard.poker.blueprint.format_1.history_abstraction import (
    BIDS,
    PREFLOP,
    STAGE_BOARD_SIZES,
)
from upcard.poker.blueprint.format_1.replay import replay_stages
from upcard.poker.blueprint.format_1.strategy import AuctionBlueprint
from upcard.poker.blueprint.history_abstraction import PublicState
from upcard.poker.combos import combo_index
from upcard.poker.frozen_array import FrozenArray
from upcard.poker.range_policy import Hands, RangePolicy
from upcard.poker.rules import View
from upcard.poker.rules.streets import HOLE_CARDS_WITH_THIRD
from upcard.poker.starting_hands import CELL_OF_COMBO, cell_equities

_board_features = functools.lru_cache(maxsize=8)(BoardFeatures)
# Local best response asks about the same hands, and the same few nodes, many times in each deal.
_CACHED_RANGES, _CACHED_NODES, _CACHED_POTS = 32, 256, 8


def card_buckets(
    blueprint: AuctionBlueprint, stage: int, board: Sequence[int], hands: Hands, their_cards: int
) -> NDArray[Any]:
    """Return the card buckets that some hands had at a stage of a board. Do not change them."""
    frozen_hands = FrozenArray.from_array(hands, np.uint8)
    if stage == PREFLOP:
        return _starting_hands(frozen_hands)
    dealt = tuple(board[: STAGE_BOARD_SIZES[stage]])
    return _postflop_buckets(blueprint, stage, dealt, frozen_hands, their_cards)


@functools.lru_cache(maxsize=_CACHED_RANGES)
def _starting_hands(hands: FrozenArray) -> NDArray[Any]:
    cells: NDArray[Any] = CELL_OF_COMBO[combo_index(hands.to_array())]
    return cells


@functools.lru_cache(maxsize=_CACHED_RANGES)
def _postflop_buckets(
    blueprint: AuctionBlueprint,
    stage: int,
    board: tuple[int, ...],
    hands: FrozenArray,
    their_cards: int,
) -> NDArray[Any]:
    if stage == BIDS:
        features = _board_features(board, HOLE_CARDS_WITH_THIRD).bidding_features(hands.to_array())
    else:
        features = _features(board, hands, their_cards)
    centroids = blueprint.centroids[Clustering(stage, hands.shape[1], their_cards).array_name]
    return buckets_of(features, centroids, textures_of(board))


@functools.lru_cache(maxsize=_CACHED_RANGES)
def _features(board: tuple[int, ...], hands: FrozenArray, their_cards: int) -> FloatArray:
    return _board_features(board, their_cards).features(hands.to_array())


def bid_probabilities(
    blueprint: AuctionBlueprint, state: PublicState, view: View, buckets: NDArray[Any]
) -> Numbers:
    """Return [bucket, bid]: the probability of each bid from 0 to the stack, for some buckets."""
    bands = blueprint.strategy(state, own_node(blueprint.tree(state), view)).T[buckets]
    return spread_over_chips(np.where(bands.any(axis=1, keepdims=True), bands, 1.0), view)


def spread_over_chips(band_weights: Numbers, view: View) -> Numbers:
    """Turn weights [..., band] into probabilities [..., bid], spread evenly within each band."""
    band_probabilities = band_weights / band_weights.sum(axis=-1, keepdims=True)
    # With `@`, the rounding of one row would depend on how many others there are.
    bids = _bids_within_bands(view.pot, view.stack)
    probabilities: Numbers = np.einsum("...i,ij->...j", band_probabilities, bids)
    return probabilities


@functools.lru_cache(maxsize=_CACHED_POTS)
def _bids_within_bands(pot: int, stack: int) -> Numbers:
    """Return [band, bid]: the probability of each bid, once that band has been drawn."""
    edge_numbers = np.arange(len(BID_EDGES))
    bands_below = np.interp((np.arange(stack) + 0.5) / pot, BID_EDGES, edge_numbers)
    up_to_bid = (bands_below - edge_numbers[:-1, None]).clip(0, 1)
    return np.diff(up_to_bid, prepend=0, append=1)


def action_probabilities(blueprint: AuctionBlueprint, view: View, hands: Hands) -> RangePolicy:
    """Return the policy of some hands, averaged over the street's translated lines."""
    stage, by_bucket = _bucket_policy(blueprint, view._replace(hole=(), board=(), log=b""))
    policy = by_bucket.select(card_buckets(blueprint, stage, view.board, hands, view.their_cards))
    return decided_by_pot_odds(policy, view, lambda: _chances_against_a_bet(view, hands))


@functools.lru_cache(maxsize=_CACHED_NODES)
def _bucket_policy(blueprint: AuctionBlueprint, without_cards: View) -> tuple[int, RangePolicy]:
    """Return the stage, and each card bucket's policy. They depend on the moves alone."""
    street = replay_stages(without_cards)[-1]
    return street.state.stage, bucket_policy(blueprint, street, without_cards)


def _chances_against_a_bet(view: View, hands: Hands) -> NDArray[Any]:
    """Return each hand's equity against a stronger range than a random one."""
    frozen_hands = FrozenArray.from_array(hands, np.uint8)
    if view.board:
        return _features(view.board, frozen_hands, view.their_cards)[:, BEST_OF_3]
    return cell_equities().take(_starting_hands(frozen_hands)) ** 2
