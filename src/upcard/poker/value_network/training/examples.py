"""Examples for a value network: the features of some hands, with their true EVs.

| Network | Its EVs come from |
|---|---|
| River start | A solve of the river |
| Turn end | The mean of the network for the river's start, over all rivers |
| Turn start | A solve of the turn, with the network for its end at the leaves |
| Flop end | The mean of the network for the turn's start, over all turns |

So only the river is solved exactly, and each other network is bootstrapped from the one before it.
"""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from upcard.core.cards import DECK_SIZE
from upcard.core.seeds import Key
from upcard.poker.rules.streets import FLOP_BOARD
from upcard.poker.solver.deals import ROOT_BOARD
from upcard.poker.value_network.board_tables import BoardTables, Matchups
from upcard.poker.value_network.evaluation import Both, RangeEvaluator
from upcard.poker.value_network.features import CONTEXT_FEATURES, EQUITY, HAND_FEATURES
from upcard.poker.value_network.later_betting import CORRECTION_SCALE
from upcard.poker.value_network.network import ValueNetwork
from upcard.poker.value_network.network_file import StreetEdge, ValueNetworks
from upcard.poker.value_network.training.random_spots import BeliefState, is_held_out, random_flop
from upcard.poker.value_network.training.self_play import StreetGame, after_random_card

HANDS_IN_AN_EXAMPLE = 48
"""Half are drawn from the range, and half from all the hands that the player began with."""

BYTES_PER_STATE = 2 * (HANDS_IN_AN_EXAMPLE * (2 * HAND_FEATURES + 4) + 4 * CONTEXT_FEATURES)

_ITERATIONS = {4: 30, 5: 70}
"""Those of a solve that gives EVs, by the size of its board."""
_TURNS_OF_A_FLOP, _LEAVES_OF_A_STREET = 4, 8
_LEAST_OPPOSING_SHARE = 1e-3


class Examples(NamedTuple):
    """Each example is one player's side of a belief state.

    Attributes:
        hands: [example, hand, feature].
        contexts: [example, feature].
        scales: What the network's output is multiplied by.
        corrections: [example, hand]: the EV in pots, less the equity.
        is_held_out: Whether its board is kept for testing.
    """

    hands: NDArray[np.float16]
    contexts: NDArray[np.float32]
    scales: NDArray[np.float32]
    corrections: NDArray[np.float32]
    is_held_out: NDArray[np.bool_]

    @classmethod
    def joined(cls, parts: Sequence["Examples"]) -> "Examples":
        """Return all the examples of some parts."""
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def select(self, which: Any) -> "Examples":
        """Return some of them, by any index that NumPy takes."""
        return Examples(*(array[which] for array in self))


def make_examples(networks: ValueNetworks, edge: StreetEdge, count: int, key: Key) -> Examples:
    """Return the examples of `count` belief states, which are two each."""
    rng = np.random.default_rng(key)
    parts: list[Examples] = []
    streets = _belief_states(networks, edge, rng)
    while missing := count - len(parts) // 2:
        parts += _labelled(networks, edge, next(streets)[:missing], rng)
    return Examples.joined(parts)


def _belief_states(
    networks: ValueNetworks, edge: StreetEdge, rng: Generator
) -> Iterator[list[BeliefState]]:
    """Play on from random flops without end. Yield the leaves of each street ending at `edge`."""
    while True:
        flop = StreetGame(random_flop(rng), networks)
        if edge.board_size - edge.is_start == FLOP_BOARD:
            yield flop.sample_leaves(_LEAVES_OF_A_STREET, rng)
            continue
        for leaf in flop.sample_leaves(_TURNS_OF_A_FLOP, rng):
            turn = StreetGame(after_random_card(leaf, rng), networks)
            yield turn.sample_leaves(_LEAVES_OF_A_STREET, rng)


def _labelled(
    networks: ValueNetworks, edge: StreetEdge, leaves: Sequence[BeliefState], rng: Generator
) -> Iterator[Examples]:
    """Yield the examples of some leaves of one street, or of the starts that follow them."""
    if edge.is_start:
        for leaf in leaves:
            state = after_random_card(leaf, rng)
            evaluator = RangeEvaluator(Matchups(state.hands.holdings))
            tables = evaluator.matchups.on_board(state.hands.board)
            yield from _examples_of(state, evaluator, tables, _solved(state, networks), rng)
    elif leaves:
        hands = leaves[0].hands
        evaluator = RangeEvaluator(Matchups(hands.holdings))
        network = networks.at(edge.board_size + 1, is_start=True)
        tables = evaluator.matchups.on_board(hands.board)
        for state, values in zip(leaves, _over_next_cards(leaves, evaluator, network), strict=True):
            yield from _examples_of(state, evaluator, tables, values, rng)


def _solved(state: BeliefState, networks: ValueNetworks) -> Both:
    """Return both players' counterfactual values at the start of a street, in pots."""
    game = StreetGame(state, networks)
    game.solver.iterate(_ITERATIONS[len(state.hands.board)])
    [first], [second] = (
        game.solver.counterfactual_values(ROOT_BOARD, [game.root], player) for player in (0, 1)
    )
    return first / state.betting.pot, second / state.betting.pot


def _over_next_cards(
    leaves: Sequence[BeliefState], evaluator: RangeEvaluator, network: ValueNetwork
) -> Iterator[Both]:
    """Yield the counterfactual values of some leaves on one board, averaged over the next card."""
    hands = leaves[0].hands
    reach = (
        np.array([leaf.reach[0] for leaf in leaves]),
        np.array([leaf.reach[1] for leaf in leaves]),
    )
    betting = np.array([leaf.betting.inputs(hands.sizes) for leaf in leaves])
    cards = sorted(set(range(DECK_SIZE)) - {*hands.board})
    sums = [np.zeros_like(each) for each in reach]
    for card in cards:
        tables = evaluator.matchups.on_board((*hands.board, card))
        evs, opposing_reach = evaluator.values(network, tables, reach, betting)
        for player in (0, 1):
            sums[player] += (evs[player] - 0.5) * opposing_reach[player]
    possible_cards = len(cards) - sum(hands.sizes)
    return zip(sums[0] / possible_cards, sums[1] / possible_cards, strict=True)


def _examples_of(
    state: BeliefState, evaluator: RangeEvaluator, tables: BoardTables, values: Both, rng: Generator
) -> Iterator[Examples]:
    """Yield each player's example, from its counterfactual values."""
    betting = state.betting.inputs(state.hands.sizes)
    for player, found in enumerate(evaluator.features(tables, state.reach, betting)):
        indices = tables.players[player].indices
        is_accurate = found.unblocked > _LEAST_OPPOSING_SHARE
        positions = np.concatenate(
            [
                rng.choice(len(indices), HANDS_IN_AN_EXAMPLE // 2, p=chances / chances.sum())
                for chances in (is_accurate * state.reach[player][indices], is_accurate)
            ]
        )
        opposing_reach = found.unblocked[positions] * state.reach[1 - player].sum()
        evs = 0.5 + values[player][indices[positions]] / opposing_reach
        features = found.hands[positions]
        yield Examples(
            features[None].astype(np.float16),
            found.context[None],
            betting[player, CORRECTION_SCALE, None],
            (evs - features[:, EQUITY])[None].astype(np.float32),
            np.array([is_held_out(state.hands.board)]),
        )
