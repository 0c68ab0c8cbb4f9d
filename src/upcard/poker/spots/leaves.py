"""Depth-limited solving with the user's own leaf evaluator, such as a value network.

The evaluator returns EVs in chips, and the solver wants counterfactual values, so this module
converts between them. It also corrects the EVs so that the game stays zero-sum.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from upcard.core.errors import InputError
from upcard.poker.solver.card_removal import CardRemoval
from upcard.poker.solver.cfr import LeafValues, Numbers
from upcard.poker.solver.depth_limit import zero_sum_evs
from upcard.poker.solver.public_tree import Node
from upcard.poker.solver.runouts import BoardTree

_MAX_EV = 1e11  # The solver multiplies values by regrets, and the product must fit a float32.


class Leaves(NamedTuple):
    """What a leaf evaluator is asked about: some nodes at the depth limit, all on one board.

    The evaluator returns an array of EVs, [leaf, hand], for the hands of `player`. An EV is the
    chips that the hand takes from the pot, minus those that it still puts in.

    Attributes:
        board: The public cards, as numbers from 0 to 51.
        player: Whose EVs are wanted: 0 for oop, who acts first, or 1 for ip.
        pots: The pot at each leaf, in chips.
        stacks: The chips that the shorter stack has left at each leaf.
        hands: The cards of each player's hands, [hand, card]. They are the same at every call.
        reach: Each player's range at each leaf, [leaf, hand], as reach probabilities times the
            weights of its range. It is not normalised, and may be all zeros. A range with
            extremely light weights is scaled up first.
    """

    board: tuple[int, ...]
    player: int
    pots: Numbers
    stacks: Numbers
    hands: tuple[NDArray[np.uint8], NDArray[np.uint8]]
    reach: tuple[Numbers, Numbers]


LeafEvaluator = Callable[[Leaves], ArrayLike]


def as_leaf_values(evaluator: LeafEvaluator, runouts: BoardTree, all_chips: float) -> LeafValues:
    """Wrap an evaluator for the solver. `all_chips` is the pot plus both effective stacks."""
    hands = (runouts.holdings[0].cards, runouts.holdings[1].cards)
    card_removal = [CardRemoval(hands[player], hands[1 - player]) for player in (0, 1)]

    def leaf_values(
        board: int, nodes: Sequence[Node], traverser: int, reach: tuple[Numbers, Numbers]
    ) -> Numbers:
        stakes = np.array([node.stake for node in nodes])
        cards = runouts.board + runouts.dealt[board]
        opposing_reach, evs = [], []
        for player in (0, 1):
            unblocked = np.array(list(map(card_removal[player].unblocked_reach, reach[1 - player])))
            unblocked[:, np.isin(hands[player], cards).any(axis=1)] = 0
            leaves = Leaves(cards, player, 2 * stakes, all_chips / 2 - stakes, hands, reach)
            evs.append(_checked_evs(evaluator(leaves), is_live=unblocked > 0))
            opposing_reach.append(unblocked)
        payoffs = zero_sum_evs(evs, reach, opposing_reach, 2 * stakes)[traverser] - stakes[:, None]
        values: Numbers = payoffs * opposing_reach[traverser]
        return values

    return leaf_values


def _checked_evs(answer: ArrayLike, is_live: NDArray[np.bool_]) -> Numbers:
    evs = np.asarray(answer, np.float64)
    if evs.shape != is_live.shape:
        raise InputError(
            f"the leaf evaluator must return the shape {is_live.shape}, not {evs.shape}."
        )
    if not np.isfinite(evs[is_live]).all():
        raise InputError("the leaf evaluator returned NaN or infinity for a live hand.")
    if (abs(evs[is_live]) > _MAX_EV).any():
        raise InputError(
            f"the leaf evaluator returned an EV beyond {_MAX_EV:g}, which is too much for the "
            "solver's single precision. Return EVs in chips."
        )
    return np.where(is_live, evs, 0.0)
