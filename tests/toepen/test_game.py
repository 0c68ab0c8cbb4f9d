import math

import numpy as np
import pytest

import upcard
from tests.samples import TOEPEN
from upcard import IllegalActionError, InputError
from upcard.toepen import ACTION_NAMES, TOEP, Toepen

HANDS = "Jd8s8dTh/QdQsKs9h"
HEURISTICS = ["random", "random-nofold", "lowest", "lowest-nofold", "highest", "highest-nofold"]


def after(actions):
    return Toepen().parse(f"{HANDS} {actions}")


def scores(state):
    return state.view(0).score, state.view(1).score


def test_andrea_beats_bart_as_deeptoeps_write_up_tells():
    state = after("Jd Qd Qs toep call 8s 8d toep toep call Ks Th 9h")
    assert scores(state) == (0, 4)
    assert state.seat == 1  # The loser leads.


def test_folding_to_a_toep_costs_the_stake_before_it():
    assert scores(after("toep fold")) == (0, 1)
    assert scores(after("toep toep toep toep fold")) == (4, 0)


def test_after_a_call_the_player_to_play_may_toep_if_the_other_toeped_last():
    view = after("toep toep call").view(0)
    assert (view.stake, TOEP in view.actions) == (3, True)
    assert TOEP not in after("toep call").view(0).actions


def test_fifteen_points_lose_the_game():
    state = after("toep " * 14 + "call Jd Qd Qs 8s 8d Ks Th 9h")
    assert (state.seat, state.payoff(), scores(state)) == (None, 1, (0, 15))


@pytest.mark.parametrize(
    ("actions", "action", "reason"),
    [
        ("", "Qd", "you do not hold Qd"),
        ("", "call", "no toep to answer"),
        ("Jd", "Ks", "must follow diamonds"),
        ("toep", "Qd", "answer the toep"),
        ("toep call", "toep", "you were the last to"),
        ("toep " * 14, "toep", "already 15"),
        ("", "2c", "not a Toepen card"),
        ("", True, "not a Toepen card"),
        ("", np.array([0, 1]), "not a Toepen card"),
    ],
)
def test_an_illegal_action_says_why(actions, action, reason):
    with pytest.raises(IllegalActionError, match=reason):
        after(actions).apply(action)


@pytest.mark.parametrize(
    "position",
    [
        "",
        "Jd8s8dTh",
        "Jd8s8dTh/JdQsKs9h",
        f"{HANDS} toep fold Jd",
        f"{HANDS}; {HANDS}",
        f"seed=x; {HANDS}",
    ],
)
def test_an_impossible_position_is_refused(position):
    with pytest.raises(InputError):
        Toepen().parse(position)


def test_a_numpy_integer_is_an_action():
    state = after("")
    state.apply(np.int8(ACTION_NAMES.index("Jd")))
    assert state.position().endswith(" Jd")


@pytest.mark.parametrize("games", [1000, pytest.param(40_000, marks=pytest.mark.slow)])
def test_the_heuristics_win_as_often_as_in_an_independent_simulation(games):
    result, misses = upcard.tournament("toepen", HEURISTICS, n=games, seed=1), []
    for pair in TOEPEN["pairs"]:
        a, b = HEURISTICS.index(pair["a"]), HEURISTICS.index(pair["b"])
        error = math.hypot(result.stderr[a][b] / 2, 0.0005)
        misses.append((result.win_rate[a][b] - pair["a_win_pct"] / 100) / error)
    assert len(misses) == 15
    assert sum(miss**2 for miss in misses) < 37.7  # Chi-squared, at 0.1%.
