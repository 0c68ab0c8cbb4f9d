"""The value network's kernels, against enumeration of every card and against JAX."""

import itertools

import numpy as np
import pytest

from upcard import poker
from upcard.poker.combos import all_combos
from upcard.poker.isomorphism import permute
from upcard.poker.solver.betting import BetSize, BetSizes
from upcard.poker.solver.runouts import BoardTree
from upcard.poker.value_network.board_tables import Matchups
from upcard.poker.value_network.evaluation import RangeEvaluator
from upcard.poker.value_network.features import EQUITY
from upcard.poker.value_network.later_betting import LaterBetting
from upcard.poker.value_network.network import ValueNetwork
from upcard.poker.value_network.network_file import read_networks
from upcard.poker.value_network.percentiles import hand_outlooks
from upcard.poker.value_network.training.fitting import outputs
from upcard.runtime.executors import thread_workers

SIZES = BetSizes((BetSize("pot", 0.75),), (BetSize("times", 3),))
BOARDS = ["Td9d6h", "Td9d6hQc", "Td9d6hQc2d"]
every_hand_size = pytest.mark.parametrize("sizes", [(2, 2), (2, 3), (3, 2), (3, 3)])


def some_hands(board, sizes, count, seed=1):
    """Return random ranges. They come from few cards, so that many hands block each other."""
    rng, ranges = np.random.default_rng(seed), []
    for size in sizes:
        cards = all_combos(size).cards
        is_allowed = (cards >= 34).all(axis=1) & ~np.isin(cards, board).any(axis=1)
        ranges.append(np.zeros(len(cards)))
        ranges[-1][rng.permutation(np.flatnonzero(is_allowed))[:count]] = 1
        ranges[-1] *= rng.uniform(0.1, 1, len(cards))
    return BoardTree(board, sizes, ranges)


def inputs(hands, spr):
    return LaterBetting(1, spr, [(SIZES, SIZES)]).inputs(hands.sizes)


def values(network, hands, spr, reach=None):
    evaluator = RangeEvaluator(Matchups(hands.holdings))
    reach = tuple(each[None] for each in reach or hands.weights)
    tables = evaluator.matchups.on_board(hands.board)
    return evaluator.values(network, tables, reach, inputs(hands, spr)[None])


def equity_by_enumeration(board, own, other):
    deck = sorted(set(range(52)) - {*board, *own, *other})
    runouts = [[*board, *rest] for rest in itertools.combinations(deck, 5 - len(board))]
    first, second = (
        poker.evaluate(np.array([[*hand, *each] for each in runouts])).astype(int)
        for hand in (own, other)
    )
    return 0.5 + np.sign(first - second).mean() / 2


def random_network(seed):
    rng, network = np.random.default_rng(seed), ValueNetwork.zeros()
    for layer in network:
        layer[:] = rng.normal(0, len(layer) ** -0.5, layer.shape)
    return network


@every_hand_size
@pytest.mark.parametrize("board", BOARDS)
def test_an_all_in_leaf_has_each_hands_equity_whatever_the_network(board, sizes):
    hands = some_hands(poker.parse_cards(board), sizes, 9)
    evs, opposing_reach = values(random_network(1), hands, spr=0)
    for player in (0, 1):
        theirs = hands.holdings[1 - player].cards.tolist()
        for index, own in enumerate(hands.holdings[player].cards.tolist()):
            can_meet = [not {*own} & {*other} for other in theirs]
            weights = hands.weights[1 - player][can_meet]
            equities = [
                equity_by_enumeration(hands.board, own, other)
                for other in itertools.compress(theirs, can_meet)
            ]
            assert opposing_reach[player][0, index] == pytest.approx(weights.sum(), abs=1e-5)
            rounding = 0.002 if len(hands.board) == 3 else 1e-5
            expected = np.average(equities, weights=weights)
            assert evs[player][0, index] == pytest.approx(expected, abs=rounding)


@pytest.mark.parametrize("board", BOARDS[1:])
def test_a_hands_first_moment_is_its_mean_share_of_hands_beaten(board):
    cards, hand = poker.parse_cards(board), poker.parse_cards("8d7d")
    [outlook] = hand_outlooks(cards, [np.array([hand], np.uint8)])
    shares = []
    for rest in itertools.combinations(set(range(52)) - {*cards, *hand}, 5 - len(cards)):
        full = [*cards, *rest]
        others = itertools.combinations(set(range(52)) - {*full}, 2)
        theirs = poker.evaluate(np.array([[*full, *other] for other in others])).astype(int)
        shares.append(0.5 + np.sign(poker.evaluate([*full, *hand]) - theirs).mean() / 2)
    assert outlook.moments[5, 0] == pytest.approx(np.mean(shares), abs=1e-3)
    assert outlook.moments[6, 0] == pytest.approx(np.mean(np.square(shares)), abs=2e-3)


@every_hand_size
def test_the_kernel_computes_the_network_that_jax_fits(sizes):
    hands, network = some_hands(poker.parse_cards(BOARDS[1]), sizes, 70), random_network(2)
    evaluator = RangeEvaluator(Matchups(hands.holdings))
    tables = evaluator.matchups.on_board(hands.board)
    features = evaluator.features(tables, tuple(hands.weights), inputs(hands, spr=3))
    evs, opposing_reach = values(network, hands, spr=3)
    shifts = []
    for player, own in enumerate(features):
        [corrections] = np.asarray(outputs(network, own.hands[None], own.context[None]))
        expected = own.hands[:, EQUITY] + np.log(4) * corrections
        assert corrections.std() > 1e-3
        shifts += (evs[player][0, tables.players[player].indices] - expected).tolist()
    assert np.ptp(shifts) < 1e-5  # All that differs is the zero-sum step.
    means = [
        np.average(evs[player][0], weights=hands.weights[player] * opposing_reach[player][0])
        for player in (0, 1)
    ]
    assert sum(means) == pytest.approx(1, abs=1e-5)


def test_values_do_not_depend_on_the_names_of_the_suits_or_on_the_scale_of_a_range():
    network = read_networks().at(3, is_start=False)
    ranges = [poker.Range(text).weights for text in ("TT+,AQs+,87s,AdKh", "JJ-66,KJs+,Td8d:0.3")]
    hands = BoardTree(poker.parse_cards("Th9d6d"), (2, 2), ranges)
    swap = (2, 3, 1, 0)
    renamed = [np.zeros(1326), np.zeros(1326)]
    combos = [
        poker.combos.combo_index([permute(each, swap) for each in held.cards.tolist()])
        for held in hands.holdings
    ]
    for player in (0, 1):
        renamed[player][combos[player]] = hands.weights[player] * 1e-9
    twin = BoardTree(permute(hands.board, swap), (2, 2), renamed)
    evs, twin_evs = (values(network, each, spr=4).evs for each in (hands, twin))
    for player in (0, 1):
        places = np.searchsorted(twin.combos[player], combos[player])
        assert twin_evs[player][0, places] == pytest.approx(evs[player][0], abs=1e-4)


def test_an_empty_range_and_a_board_that_blocks_every_hand_give_no_reach():
    board = poker.parse_cards(BOARDS[0])
    hands = BoardTree(board, (2, 2), [poker.Range(text).weights for text in ("AsKs,AsQs", "JJ")])
    _, opposing_reach = values(random_network(1), hands, 2, [np.zeros(2), hands.weights[1]])
    assert not opposing_reach[1].any()
    evaluator = RangeEvaluator(Matchups(hands.holdings))
    tables = evaluator.matchups.on_board([*board, *poker.parse_cards("As")])
    reach = hands.weights[0][None], hands.weights[1][None]
    found = evaluator.values(random_network(1), tables, reach, inputs(hands, 2)[None])
    assert not any(each.any() for each in (*found.evs, *found.opposing_reach))


def test_threads_change_no_value():
    hands, rng = some_hands(poker.parse_cards(BOARDS[0]), (3, 3), 300), np.random.default_rng(1)
    reach = tuple(rng.random((9, len(weights))) ** 4 for weights in hands.weights)
    betting = np.array([inputs(hands, spr) for spr in range(9)])
    found = []
    for count in (1, 3):
        with thread_workers(count) as workers:
            evaluator = RangeEvaluator(Matchups(hands.holdings), workers)
            tables = evaluator.matchups.on_board(hands.board, workers)
            found.append(evaluator.values(random_network(1), tables, reach, betting).evs)
    assert all(map(np.array_equal, *found))
