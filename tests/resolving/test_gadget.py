"""The gadget, on a river whose safe strategies are known."""

import numpy as np
import pytest

from upcard import poker
from upcard.poker.resolving.gadget import Gadget, GadgetSolver
from upcard.poker.solver.betting import BetSizes, BettingRules, SubgameRoot, betting_tree
from upcard.poker.solver.cfr import Solver
from upcard.poker.solver.public_tree import FlatTree
from upcard.poker.solver.runouts import BoardTree

# Player 0 has gone all-in for the pot of 100, with the nuts or with air. Player 1 has kings.
HANDS = BoardTree(
    poker.parse_cards("Ts3h2h5c9s"),
    (2, 2),
    [poker.Range(text).weights for text in ("AsAd,QsQd", "KsKd")],
)
ROOT = betting_tree(BettingRules(100, 100, [(BetSizes(), BetSizes())]), SubgameRoot(1, 0, 100))
# Where the kings call half of the time, air loses its half of the pot, and the nuts win 100.
PROMISED = np.array([-50.0, 100.0])


def calls(solver):
    solver.iterate(2000)
    [[_], [call]] = solver.strategy(0, ROOT)
    return call


@pytest.mark.parametrize(("guess", "unsafe_calls"), [([0.0, 1.0], 0), ([1.0, 0.0], 1)])
def test_a_wrong_guess_at_the_range_is_exploitable_without_the_gadget_and_not_with_it(
    guess, unsafe_calls
):
    weights = [np.array(guess), np.ones(1)]
    assert calls(Solver(FlatTree(ROOT), HANDS.deal(), weights)) == pytest.approx(
        unsafe_calls, abs=0.01
    )
    gadget = Gadget(0, np.full(2, 4.0), PROMISED)
    safe = GadgetSolver(FlatTree(ROOT), HANDS.deal(), weights, gadget)
    assert calls(safe) == pytest.approx(0.5, abs=0.02)
    [values] = safe.counterfactual_values(0, [ROOT], 0)
    assert (values < PROMISED + 2).all()


def test_where_the_promise_leaves_room_the_guess_decides():
    generous = Gadget(0, np.full(2, 4.0), PROMISED + 50)
    weights = [np.array([0.0, 1.0]), np.ones(1)]
    # Air may now break even, which it does if the kings call a quarter of the time.
    solver = GadgetSolver(FlatTree(ROOT), HANDS.deal(), weights, generous)
    assert calls(solver) == pytest.approx(0.25, abs=0.02)
