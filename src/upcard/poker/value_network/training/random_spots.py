"""Random spots on the flop, from which the training's play begins.

The features hardly depend on how many hands a range has. So a range here is a sample of at most a
few hundred, which makes each solve quick, with two cards or with three.
"""

import math
import zlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from upcard.core.cards import DECK_SIZE
from upcard.poker.combos import live_combos, with_third_card
from upcard.poker.evaluator.tables import SUIT_COUNT
from upcard.poker.rules.streets import FLOP_BOARD, HOLE_CARDS, HOLE_CARDS_WITH_THIRD, RIVER_BOARD
from upcard.poker.solver.betting import BetSize, BetSizes
from upcard.poker.solver.cfr import Numbers
from upcard.poker.solver.runouts import BoardTree
from upcard.poker.starting_hands import CELL_OF_COMBO, CELL_SIZES, cell_equities
from upcard.poker.value_network.later_betting import LaterBetting

_FLOPS_FOR_EACH_HELD_OUT = 16
_HAND_SIZES = {(2, 2): 0.72, (2, 3): 0.12, (3, 2): 0.12, (3, 3): 0.04}
_HANDS_IN_A_RANGE = 48, 320
_SPR_AT_THE_FLOP = 1.0, 110.0
_BETS = (0.25, 0.33, 0.4, 0.5, 0.6, 0.66, 0.75, 1.0, 1.25, 1.5, 2.0)
_RAISES = (
    *(BetSize("times", times) for times in (2.5, 3, 4)),
    *(BetSize("pot", pots) for pots in (0.6, 0.8, 1.0)),
)
_ALL_IN = BetSize("allin")


class BeliefState(NamedTuple):
    """A public belief state: a board with both ranges, and the betting that is to come.

    Attributes:
        hands: The board, and the hands that each player may have there.
        reach: The weight of each of those hands. Some may be 0.
        betting: The chips and the sizes. Its first street is the board's own if that is to be bet.
    """

    hands: BoardTree
    reach: tuple[Numbers, Numbers]
    betting: LaterBetting


def is_held_out(board: Sequence[int]) -> bool:
    """Return whether a board begins with one of the flops that no network is fitted on."""
    ranks = sorted(card // SUIT_COUNT for card in board[:FLOP_BOARD])
    return zlib.crc32(bytes(ranks)) % _FLOPS_FOR_EACH_HELD_OUT == 0


def random_flop(rng: Generator) -> BeliefState:
    """Return a spot at the start of a flop."""
    board = rng.choice(DECK_SIZE, FLOP_BOARD, replace=False).tolist()
    sizes = rng.choice(list(_HAND_SIZES), p=list(_HAND_SIZES.values())).tolist()
    hands = BoardTree(board, sizes, [_sampled_range(board, size, rng) for size in sizes])
    spr = _log_uniform(*_SPR_AT_THE_FLOP, rng)
    betting = random_betting(spr, RIVER_BOARD - FLOP_BOARD + 1, rng)
    return BeliefState(hands, (hands.weights[0], hands.weights[1]), betting)


def random_betting(spr: float, streets: int, rng: Generator) -> LaterBetting:
    """Return sizes for some streets. Often both players, and all streets, have the same."""
    chosen: list[tuple[BetSizes, BetSizes]] = []
    for _ in range(streets):
        first = _random_sizes(rng)
        both = first, first if rng.random() < 0.85 else _random_sizes(rng)
        chosen.append(chosen[-1] if chosen and rng.random() < 0.6 else both)
    if rng.random() < 0.1:  # Many trees let the first player only check to the last aggressor.
        first, second = chosen[0]
        chosen[0] = first._replace(bets=()), second
    return LaterBetting(1.0, spr, chosen)


def _random_sizes(rng: Generator) -> BetSizes:
    count = rng.choice((1, 2, 3), p=(0.55, 0.4, 0.05))
    bets = [BetSize("pot", pots) for pots in rng.choice(_BETS, count, replace=False).tolist()]
    bets += [_ALL_IN] * (rng.random() < 0.2)
    raises = [_RAISES[rng.integers(len(_RAISES))]] * (rng.random() < 0.7)
    raises += [_ALL_IN] * (rng.random() < 0.45)
    return BetSizes(tuple(bets), tuple(raises))


def _sampled_range(board: Sequence[int], hand_size: int, rng: Generator) -> Numbers:
    """Return a weight for every combo, which is 0 for all but a sample of a preflop range."""
    weights = _preflop_range(rng)[CELL_OF_COMBO]
    if hand_size == HOLE_CARDS_WITH_THIRD:
        weights = with_third_card(weights)
    weights = weights * live_combos(hand_size, board)
    # A rare hand is kept more often than its weight says, and weighs less for it.
    chances = np.sqrt(weights)
    chances = (chances * _log_uniform(*_HANDS_IN_A_RANGE, rng) / chances.sum()).clip(max=1)
    is_kept = rng.random(len(weights)) < chances
    sampled: Numbers = is_kept * weights / np.where(is_kept, chances, 1)
    sampled /= sampled.max()
    return sampled


def _preflop_range(rng: Generator) -> Numbers:
    """Return a weight for each starting hand: the best by a rough order, perhaps capped."""
    is_suited = CELL_SIZES == SUIT_COUNT
    is_pair = math.comb(SUIT_COUNT, HOLE_CARDS) == CELL_SIZES
    merit = cell_equities() + rng.uniform(0, 0.12) * is_suited + rng.uniform(0, 0.08) * is_pair
    order = np.argsort(-rng.normal(merit, rng.uniform(0, 0.07)))
    ranks = np.empty(len(order))
    ranks[order] = CELL_SIZES[order].cumsum() / CELL_SIZES.sum()
    width = _log_uniform(0.06, 1.4, rng)
    weights: Numbers = ((width - ranks) / (width * rng.uniform(0.01, 0.6))).clip(0, 1)
    if rng.random() < 0.45:  # A caller would have raised with its best hands.
        weights[ranks < width * rng.uniform(0.03, 0.35)] *= rng.uniform(0, 0.6) ** 2
    if rng.random() < 0.3:
        weights *= rng.uniform(0.2, 1, len(weights))
    if rng.random() < 0.25:  # A bot keeps every hand in a range, since an opponent may have any.
        weights += _log_uniform(0.001, 0.05, rng)
    return weights


def _log_uniform(least: float, most: float, rng: Generator) -> float:
    return math.exp(rng.uniform(math.log(least), math.log(most)))
