"""Playing a blueprint in the real game: its policy for many hands at once."""

import functools
from typing import Any

import numpy as np
from numpy.typing import NDArray

from upcard.poker.blueprint.action_abstraction import BID_BANDS, DISCARD_CHOICES, bid_in_band
from upcard.poker.blueprint.betting_policy import (
    Numbers,
    bucket_policy,
    decided_by_pot_odds,
    own_node,
)
from upcard.poker.blueprint.card_abstraction import RangeBucketer
from upcard.poker.blueprint.exploitation import Exploiter
from upcard.poker.blueprint.public_history import StageHistory, stage_histories
from upcard.poker.blueprint.strategy import Blueprint
from upcard.poker.frozen_array import FrozenArray
from upcard.poker.range_policy import Hands, RangePolicy
from upcard.poker.rules import Variant, View, bid, discard

_BIDS_IN_A_BAND = 24
# Local best response asks about the same hands, and the same few nodes, many times in each deal.
_CACHED_RANGES, _CACHED_VIEWS, _CACHED_POTS = 32, 256, 64


class BlueprintPolicy:
    """A blueprint at the table of a game that it `fits`, with any departures from it."""

    def __init__(
        self, blueprint: Blueprint, game: Variant, exploiter: Exploiter | None = None
    ) -> None:
        self._blueprint = blueprint
        self._game = game
        self._exploiter = exploiter
        self._equities = blueprint.game.cards.equities()
        self._bucketer = RangeBucketer(blueprint.game.cards, game.rules)
        self._choices = functools.lru_cache(_CACHED_RANGES)(self._choices_afresh)
        self._by_bucket = functools.lru_cache(_CACHED_VIEWS)(self._by_bucket_afresh)

    def of_hands(self, view: View, hands: Hands, their_secret: str = "") -> RangePolicy:
        """Return the policy of some hands. `their_secret` is empty unless it is known."""
        if not (view.is_bidding or view.discards or view.to_call or view.max_raise):
            return RangePolicy.certain(view.check_or_call(), hands)
        present, by_bucket = self._by_bucket(view._replace(secret=""))  # A bucket has the secret.
        stage = present.state.stage
        frozen_hands = FrozenArray.from_array(hands, np.uint8)
        choices = self._choices(stage, _cards_in(view), frozen_hands, their_secret)
        policy = by_bucket.select(choices["bucket"])
        if view.discards:
            return _discard_policy(choices["discards"], policy.probabilities)
        buckets = choices["bucket"]
        policy = decided_by_pot_odds(policy, view, lambda: self._equities[stage, buckets])
        return (
            self._exploiter.adjusted(policy, view, present, buckets) if self._exploiter else policy
        )

    def _choices_afresh(
        self, stage: int, view: View, hands: FrozenArray, their_secret: str
    ) -> NDArray[Any]:
        return self._bucketer.choices(stage, view, hands.to_array(), their_secret)

    def _by_bucket_afresh(self, view: View) -> tuple[StageHistory, RangePolicy]:
        """Return the stage, and each bucket's policy. A discard is named by its place in a tree."""
        present = stage_histories(view, self._game.rules, self._game.stakes)[-1]
        if view.is_bidding:
            bids, chances = _bids_within_bands(view.pot, view.stack)
            policy = RangePolicy(list(map(bid, bids)), chances @ self._sealed(present, view))
        elif view.discards:
            places = list(map(discard, range(DISCARD_CHOICES)))
            policy = RangePolicy(places, self._sealed(present, view))
        else:
            policy = bucket_policy(self._blueprint, present, view)
        return present, policy

    def _sealed(self, present: StageHistory, view: View) -> Numbers:
        """Return [action, bucket] for bids or discards. An untrained bucket takes the first."""
        node = own_node(self._blueprint.tree(present.state), view)
        strategy = self._blueprint.strategy(present.state, node)
        strategy[0, ~strategy.any(axis=0)] = 1
        return strategy


def _cards_in(view: View) -> View:
    """Return a view without its bets, so that all views of one betting round are equal."""
    return view._replace(
        pot=0,
        to_call=0,
        min_raise=0,
        max_raise=0,
        stack=0,
        their_stack=0,
        bet=0,
        moves=(),
        can_fold=False,
    )


def _discard_policy(cards: NDArray[np.int8], chances: Numbers) -> RangePolicy:
    """Return the policy in which each hand gives up its `cards[hand, place]` by `chances`."""
    distinct, rows = np.unique(cards, return_inverse=True)
    probabilities = np.zeros((len(distinct), len(cards)))
    np.add.at(probabilities, (rows.reshape(cards.shape).T, np.arange(len(cards))), chances)
    return RangePolicy(list(map(discard, distinct.tolist())), probabilities)


@functools.lru_cache(maxsize=_CACHED_POTS)
def _bids_within_bands(pot: int, stack: int) -> tuple[list[int], Numbers]:
    """Return some bids, and [bid, band]: the probability of each, once that band has been drawn."""
    positions = [(place + 0.5) / _BIDS_IN_A_BAND for place in range(_BIDS_IN_A_BAND)]
    chips = [
        [bid_in_band(band, each, pot, stack) for band in range(BID_BANDS)] for each in positions
    ]
    bids, rows = np.unique(chips, return_inverse=True)
    chances = np.zeros((len(bids), BID_BANDS))
    np.add.at(chances, (rows.reshape(-1, BID_BANDS), np.arange(BID_BANDS)), 1 / _BIDS_IN_A_BAND)
    return bids.tolist(), chances
