"""Playing a blueprint in the real game: its policy for many hands, and each card bucket's reach."""

import functools
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from upcard.poker.blueprint.action_abstraction import STREET_OVER, AbstractNode, AbstractTree
from upcard.poker.blueprint.action_translation import (
    StageHistory,
    TranslatedLine,
    real_actions,
    replay_stages,
    translate_street,
)
from upcard.poker.blueprint.card_abstraction import (
    BEST_OF_3,
    BoardFeatures,
    Clustering,
    Floats,
    buckets_of,
    textures_of,
)
from upcard.poker.blueprint.history_abstraction import (
    BIDS,
    PREFLOP,
    STAGE_BOARD_SIZES,
    PublicState,
)
from upcard.poker.blueprint.layout import BID_BANDS, BID_EDGES
from upcard.poker.blueprint.strategy import Blueprint
from upcard.poker.combos import combo_index
from upcard.poker.frozen_array import FrozenArray
from upcard.poker.range_policy import Hands, RangePolicy
from upcard.poker.rules import CALL, FOLD, Action, View
from upcard.poker.rules.streets import HOLE_CARDS_WITH_THIRD
from upcard.poker.starting_hands import CELL_OF_COMBO, cell_equities

Numbers = NDArray[np.float64]

_board_features = functools.lru_cache(maxsize=8)(BoardFeatures)
_OWN_FLOOR = 1e-3
"""This keeps an answer for a line that the blueprint never takes, as in a typed position."""
_BY_POT_ODDS = Action("by pot odds")
"""This stands for the action that each hand's pot odds decide, where the blueprint cannot."""
# Local best response asks about the same hands, and the same few nodes, many times in each deal.
_CACHED_RANGES, _CACHED_NODES, _CACHED_POTS = 32, 256, 8


def card_buckets(
    blueprint: Blueprint, stage: int, board: Sequence[int], hands: Hands, their_cards: int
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
    blueprint: Blueprint, stage: int, board: tuple[int, ...], hands: FrozenArray, their_cards: int
) -> NDArray[Any]:
    if stage == BIDS:
        features = _board_features(board, HOLE_CARDS_WITH_THIRD).bidding_features(hands.to_array())
    else:
        features = _features(board, hands, their_cards)
    centroids = blueprint.centroids[Clustering(stage, hands.shape[1], their_cards).array_name]
    return buckets_of(features, centroids, textures_of(board))


@functools.lru_cache(maxsize=_CACHED_RANGES)
def _features(board: tuple[int, ...], hands: FrozenArray, their_cards: int) -> Floats:
    return _board_features(board, their_cards).features(hands.to_array())


def bid_probabilities(
    blueprint: Blueprint, state: PublicState, view: View, buckets: NDArray[Any]
) -> Numbers:
    """Return [bucket, bid]: the probability of each bid from 0 to the stack, for some buckets."""
    bands = blueprint.strategy(state, view.seat, slice(0, BID_BANDS)).T[buckets]
    return spread_over_chips(np.where(bands.any(axis=1, keepdims=True), bands, 1.0), view)


def spread_over_chips(band_weights: Numbers, view: View) -> Numbers:
    """Turn weights [..., band] into probabilities [..., bid], spread evenly within each band."""
    band_probabilities = band_weights / band_weights.sum(axis=-1, keepdims=True)
    probabilities: Numbers = band_probabilities @ _bids_within_bands(view.pot, view.stack)
    return probabilities


@functools.lru_cache(maxsize=_CACHED_POTS)
def _bids_within_bands(pot: int, stack: int) -> Numbers:
    """Return [band, bid]: the probability of each bid, once that band has been drawn."""
    edge_numbers = np.arange(len(BID_EDGES))
    bands_below = np.interp((np.arange(stack) + 0.5) / pot, BID_EDGES, edge_numbers)
    up_to_bid = (bands_below - edge_numbers[:-1, None]).clip(0, 1)
    return np.diff(up_to_bid, prepend=0, append=1)


def action_probabilities(blueprint: Blueprint, view: View, hands: Hands) -> RangePolicy:
    """Return the policy of some hands, averaged over the street's translated lines."""
    stage, by_bucket = _bucket_policy(blueprint, view._replace(hole=(), board=(), log=b""))
    policy = by_bucket.select(card_buckets(blueprint, stage, view.board, hands, view.their_cards))
    if _BY_POT_ODDS not in policy.actions:
        return policy
    rows = []
    for action, row in policy.by_action().items():
        rows += _split_by_pot_odds(row, view, hands) if action == _BY_POT_ODDS else [(action, row)]
    return RangePolicy.from_rows(rows)


@functools.lru_cache(maxsize=_CACHED_NODES)
def _bucket_policy(blueprint: Blueprint, without_cards: View) -> tuple[int, RangePolicy]:
    """Return the stage, and each card bucket's policy. They depend on the moves alone."""
    street = replay_stages(without_cards)[-1]
    policy = RangePolicy.from_rows(_weighted_rows(blueprint, street, without_cards))
    return street.state.stage, policy.normalised()


def _weighted_rows(
    blueprint: Blueprint, street: StageHistory, view: View
) -> Iterator[tuple[Action, Numbers]]:
    """Yield the real actions of each translated line, with their weights for each card bucket."""
    state = street.state
    tree = blueprint.layout.tree(state.stage, state.spr_bucket)
    for line in _lines(street, tree, view):
        line_weight = line.probability * _reach(blueprint, state, line, view.seat, _OWN_FLOOR)
        if line.node == STREET_OVER:
            yield _BY_POT_ODDS, line_weight
            continue
        node = tree.nodes[line.node]
        actions = real_actions(node, view)
        if FOLD not in actions:
            # A small bet may have been translated to a check, but calling it is not free.
            actions = [_BY_POT_ODDS if action == CALL else action for action in actions]
        strategy = _node_strategy(blueprint, state, node)
        yield from zip(actions, line_weight * strategy, strict=True)
        is_trained = strategy.any(axis=0)
        if not is_trained.all():
            yield _BY_POT_ODDS, line_weight * ~is_trained


def _lines(street: StageHistory, tree: AbstractTree, view: View) -> list[TranslatedLine]:
    """Return a street's translated lines, or else one line that says nothing about any hand."""
    return translate_street(street, tree, view.seat) or [TranslatedLine(1.0, (), STREET_OVER)]


def street_reach(
    blueprint: Blueprint, street: StageHistory, view: View, seat: int, floor: float
) -> Numbers:
    """Return how likely each card bucket is to have played a street as `seat` did.

    `floor` is added to the probability of each action, so that no bucket is ruled out.
    """
    state = street.state
    tree = blueprint.layout.tree(state.stage, state.spr_bucket)
    lines = _lines(street, tree, view)
    reaches = [line.probability * _reach(blueprint, state, line, seat, floor) for line in lines]
    total: Numbers = np.sum(reaches, axis=0)
    return total


def _node_strategy(blueprint: Blueprint, state: PublicState, node: AbstractNode) -> Numbers:
    return _cached_strategy(blueprint, state, node.seat, node.offset, len(node.actions))


@functools.lru_cache(maxsize=_CACHED_NODES)
def _cached_strategy(
    blueprint: Blueprint, state: PublicState, seat: int, offset: int, action_count: int
) -> Numbers:
    return blueprint.strategy(state, seat, slice(offset, offset + action_count))


def _reach(
    blueprint: Blueprint, state: PublicState, line: TranslatedLine, seat: int, floor: float
) -> Numbers:
    """Return, for each card bucket, the product of a seat's action probabilities along a line."""
    reach = np.ones(blueprint.layout.blocks[state.stage, state.spr_bucket, seat]["card_buckets"])
    for node, action in line.steps:
        if node.seat == seat:
            reach *= _node_strategy(blueprint, state, node)[action] + floor
    return reach


def _split_by_pot_odds(weights: Numbers, view: View, hands: Hands) -> list[tuple[Action, Numbers]]:
    """Check, or else call if the pot odds are good enough against a stronger range than random."""
    if not view.to_call:
        return [(view.check_or_call(), weights)]
    frozen_hands = FrozenArray.from_array(hands, np.uint8)
    if view.board:
        chances = _features(view.board, frozen_hands, view.their_cards)[:, BEST_OF_3]
    else:
        chances = cell_equities()[_starting_hands(frozen_hands)] ** 2
    calls = chances * (view.pot + view.to_call) >= view.to_call
    choices = (CALL, calls), (FOLD, ~calls)
    return [(action, weights * is_taken) for action, is_taken in choices if is_taken.any()]
