"""Re-solving the river at the table, with its real bet sizes.

Both ranges come from the blueprint: each hand is weighted by how likely the blueprint is to have
played it this way. Hands of equal strength are then merged, and card removal between the players
is ignored. That leaves a few hundred hands a side, which can be solved in milliseconds. The bot's
own range has every strength that the board allows, so one solve answers for any hand.
"""

import functools
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from upcard.poker.blueprint.betting_policy import Numbers, street_reach
from upcard.poker.blueprint.format_1.history_abstraction import FLOP, PREFLOP, TURN
from upcard.poker.blueprint.format_1.policy import card_buckets
from upcard.poker.blueprint.format_1.strategy import AuctionBlueprint
from upcard.poker.blueprint.public_history import StageHistory
from upcard.poker.combos import all_combos, mask_of, pairs_of_triples
from upcard.poker.evaluator.tables import STRONGEST
from upcard.poker.range_policy import Hands
from upcard.poker.resolving.streets import SEAT_OF_PLAYER, hole_size_of, player_of
from upcard.poker.resolving.unsafe import (
    StreetRanges,
    StreetResolver,
    SubgameSettings,
    strengths_on_board,
)
from upcard.poker.rules import View
from upcard.poker.rules.streets import HOLE_CARDS_WITH_THIRD
from upcard.poker.solver.betting import BetSize, BetSizes
from upcard.poker.solver.deals import BOARD, Deal, PrivateHands, build_deal
from upcard.poker.starting_hands import CELL_OF_COMBO

_ALL_IN = BetSize("allin")
_BETS = (*(BetSize("pot", fraction) for fraction in (0.3, 0.6, 1, 2)), _ALL_IN)
_RAISES = (BetSize("pot", 0.8), _ALL_IN)
_SETTINGS = SubgameSettings(BetSizes(_BETS, _RAISES), plies=4)

_OPPONENT_FLOOR, _OWN_FLOOR = 0.05, 0.002
"""These are added to the probability of each earlier action, so that no hand is ruled out."""
_POSSIBLE_STRENGTH_WEIGHT = 1e-6
"""This keeps each strength that the bot could hold in its own range."""
_TRIPLE_STRIDE = 5
"""One three-card hand in five stands for the rest. Five has no factor in common with 4 suits."""
_CACHED_BOARDS = 4
_STAND_IN_CARDS = ((0, 1), (2, 3))
"""The solver needs cards. With these for all of a player's hands, no hand blocks another."""


class RiverResolver(StreetResolver):
    """A `StreetResolver` for the river, in which all hands of one strength are a single hand.

    Args:
        blueprint: The strategy by which both players are taken to have come here.
        stages: The replayed stages of the hand.
        view: The bot's view on the river.
    """

    def __init__(
        self, blueprint: AuctionBlueprint, stages: Sequence[StageHistory], view: View
    ) -> None:
        player = player_of(view.seat)
        ranges = [_range_by_strength(blueprint, stages, view, seat) for seat in SEAT_OF_PLAYER]
        ranges[player] += _POSSIBLE_STRENGTH_WEIGHT * _is_possible(view.board, len(view.hole))
        strengths = [np.flatnonzero(weights) for weights in ranges]
        weights = [each[each > 0] for each in ranges]
        street_ranges = StreetRanges(_deal_without_blockers(strengths), weights)
        super().__init__(view, street_ranges, _SETTINGS)
        self._index_of_strength = np.cumsum(ranges[player] > 0) - 1

    def solver_hands(self, hands: Hands) -> NDArray[np.intp]:
        """Return the index of each hand's strength among those of the bot's range."""
        return self._index_of_strength[strengths_on_board(self.board, hands)]


@functools.lru_cache(maxsize=_CACHED_BOARDS)
def _is_possible(board: tuple[int, ...], hole_size: int) -> NDArray[np.bool_]:
    """Return, for each strength, whether any hand of `hole_size` cards has it on a board."""
    combos = all_combos(hole_size)
    live = combos.cards[(combos.mask & mask_of(board)) == 0]
    return np.bincount(strengths_on_board(board, live), minlength=STRONGEST + 1) > 0


def _deal_without_blockers(strengths: Sequence[NDArray[np.intp]]) -> Deal:
    """Return a deal of one board, on which each player has one hand of each of its strengths."""
    cards = [
        np.tile(stand_in, (len(hands), 1))
        for stand_in, hands in zip(_STAND_IN_CARDS, strengths, strict=True)
    ]
    boards = np.zeros(1, BOARD)
    boards["parent"] = -1
    boards["chance"] = 1.0
    by_board = [hands.astype(np.uint16)[None] for hands in strengths]
    return build_deal(boards, PrivateHands.from_cards(cards), by_board)


def _range_by_strength(
    blueprint: AuctionBlueprint, stages: Sequence[StageHistory], view: View, seat: int
) -> Numbers:
    """Return a seat's range as a weight for each strength. The bids are not taken as evidence."""
    floor = _OWN_FLOOR if seat == view.seat else _OPPONENT_FLOOR
    hole_size = hole_size_of(seat, view)
    combos = all_combos(hole_size)
    live = np.flatnonzero((combos.mask & mask_of(view.board)) == 0)
    preflop_reach = street_reach(blueprint, stages[PREFLOP], view, seat, floor)[CELL_OF_COMBO]
    if hole_size == HOLE_CARDS_WITH_THIRD:
        live = live[::_TRIPLE_STRIDE]
        weights = preflop_reach[pairs_of_triples()[:, live]].sum(axis=0)
    else:
        weights = preflop_reach[live]
    hands = combos.cards[live]
    for stage in (FLOP, TURN):
        buckets = card_buckets(blueprint, stage, view.board, hands, hole_size_of(1 - seat, view))
        weights *= street_reach(blueprint, stages[stage], view, seat, floor)[buckets]
    strengths = strengths_on_board(view.board, hands)
    return np.bincount(strengths, weights / weights.sum(), STRONGEST + 1).astype(np.float64)
