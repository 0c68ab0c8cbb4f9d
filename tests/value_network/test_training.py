"""`upcard train leaves`: its examples, its fit and its run."""

import numpy as np
import pytest

import upcard
from upcard import poker
from upcard.core.cards import format_cards
from upcard.poker.ranges import Range
from upcard.poker.solver.betting import BetSize, BetSizes
from upcard.poker.solver.runouts import BoardTree
from upcard.poker.value_network.board_tables import Matchups
from upcard.poker.value_network.evaluation import RangeEvaluator
from upcard.poker.value_network.later_betting import LaterBetting
from upcard.poker.value_network.network_file import (
    RIVER_START,
    STREET_EDGES,
    ValueNetworks,
    read_networks,
)
from upcard.poker.value_network.training.examples import make_examples
from upcard.poker.value_network.training.fitting import errors, fit_network
from upcard.poker.value_network.training.random_spots import is_held_out

TINY = poker.LeafSettings(states=70, rounds=1, epochs=1)


def test_a_fit_learns_most_of_what_equity_misses_on_fresh_rivers():
    zeros = ValueNetworks.zeros()
    network = fit_network(make_examples(zeros, RIVER_START, 400, 1), 60, 1, lambda share: None)
    fresh = make_examples(zeros, RIVER_START, 100, 2)
    assert np.abs(errors(network, fresh)).mean() < 0.6 * np.abs(fresh.corrections).mean()


@pytest.mark.parametrize("edge", STREET_EDGES, ids=lambda edge: edge.name)
def test_each_shipped_network_is_far_nearer_to_fresh_examples_than_equity_is(edge):
    networks = read_networks()
    fresh = make_examples(networks, edge, 24, 3)
    error = np.abs(errors(networks.by_edge[edge], fresh)).mean()
    assert error < 0.35 * np.abs(fresh.corrections).mean()


@pytest.mark.parametrize("board", ["Td9d6hQc", "Td9d6hQc2s"])
def test_the_network_for_a_streets_start_is_near_a_solve_of_the_whole_hand(board):
    ranges = "JJ-66,AQs-ATs,KQs-87s,KJs,AQo", "99+,AKs-JTs,AJs,KJs,AQ+,A5s"
    spot = poker.Spot(board=board, pot=1, stack=3, oop=ranges[0], ip=ranges[1], chip=0.001)
    root = poker.solve(spot, target=0.1).at()
    hands = BoardTree(spot.board_cards, (2, 2), [Range(text).weights for text in ranges])
    sizes = BetSizes((BetSize("pot", 0.75),), (BetSize("times", 3),))
    evaluator = RangeEvaluator(Matchups(hands.holdings))
    evs, _ = evaluator.values(
        read_networks().at(len(hands.board), is_start=True),
        evaluator.matchups.on_board(hands.board),
        (hands.weights[0][None], hands.weights[1][None]),
        LaterBetting(1, 3, [(sizes, sizes)]).inputs((2, 2))[None],
    )
    for player, true in enumerate((root.oop, root.ip)):
        names = (format_cards(cards[::-1]) for cards in hands.holdings[player].cards.tolist())
        true_evs, equities = np.array([(true.hands[n].ev, true.hands[n].equity) for n in names]).T
        assert np.abs(evs[player][0] - true_evs).mean() < 0.4 * np.abs(equities - true_evs).mean()


def test_a_flop_is_held_out_whatever_its_suits_and_later_cards():
    flops = np.random.default_rng(1).permuted(np.tile(np.arange(52), (2000, 1)), axis=1)[:, :5]
    held_out = [is_held_out(board) for board in flops.tolist()]
    assert 0.03 < np.mean(held_out) < 0.1
    assert held_out == [is_held_out([card ^ 1 for card in board[2::-1]]) for board in flops]


def test_a_stopped_training_on_two_processes_ends_as_one_that_was_not_stopped(cli):
    whole = poker.train_leaves(TINY, out="whole", seed=5, workers=1)

    def stop(progress):
        if progress.note == "round 1, river start: fitting":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        poker.train_leaves(TINY, out="parts", seed=5, workers=1, progress=stop)
    damaged, _ = sorted((whole.run.parent / "parts" / "examples").iterdir())
    damaged.write_bytes(damaged.read_bytes()[:-9])
    assert upcard.resume("parts", workers=2).errors == whole.errors
    first, second = (read_networks(folder).to_arrays() for folder in ("whole", "parts"))
    assert all(np.array_equal(first[name], second[name]) for name in first)
    assert upcard.resume("whole") == whole
    assert "flop end" in upcard.report("whole").read_text("utf-8")
    assert cli.json("solve turn --streets 1 --leaf network --networks whole")["is_estimate"]


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--states 3", "--states must be"),
        ("--minutes 0", "--minutes must be"),
        ("--minutes 1 --states 99", "only one"),
        ("--rounds 9", "--rounds must be"),
    ],
)
def test_bad_settings_are_refused(cli, flags, cause):
    assert cause in cli.error(f"train leaves {flags}")
