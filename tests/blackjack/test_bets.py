"""The best ramp against trying them all, and the risks against random walks."""

import itertools
import math

import numpy as np
import pytest

from upcard.blackjack import BetSettings, count
from upcard.blackjack.counting.ramps import Ramp
from upcard.blackjack.counting.risk import chance_of_reaching, risk_of_ruin


@pytest.fixture(scope="module")
def shoes():
    return count("hi-lo", indices="illustrious-18", rounds=50_000_000, seed=2)


def test_below_the_first_count_its_bet_stands():
    bets = Ramp.parse("-1:0, 1:2.5; +3 : 8").bets(np.arange(-3, 5))
    assert bets.tolist() == [0, 0, 0, 0, 2.5, 2.5, 8, 8]


@pytest.mark.parametrize("sit_out", [False, True])
@pytest.mark.parametrize("bankroll", [4000, 9000])
def test_the_best_ramp_wins_as_much_as_any_that_is_tried(shoes, bankroll, sit_out):
    """Every rising ramp of up to 14 chips is tried, over the counts from 0 to 5."""
    betting = BetSettings(spread=7, bankroll=bankroll, chip=5, risk=0.25, sit_out=sit_out)
    betting = betting.replace(bankroll=bankroll / 4) if sit_out else betting
    sizes = range(0 if sit_out else 1, 15)
    chips = np.array(list(itertools.combinations_with_replacement(sizes, 6)))[1:]
    chips = chips[chips[:, -1] <= 7 * np.where(chips > 0, chips, 99).min(axis=1)]
    evs, variances = shoes.table.ev_and_variance(5.0 * chips[:, shoes.table.counts.clip(0, 5)])
    best = evs[np.exp(-2 * evs * betting.bankroll / variances) <= 0.25].max()

    found = shoes.with_betting(betting).outlook
    bets = [bet for _, bet in Ramp.parse(found.ramp).steps]
    assert found.risk_of_ruin <= 0.25
    assert found.ev >= 0.99 * best
    assert all(bet % 5 == 0 for bet in bets)
    assert max(bets) <= 7 * min(filter(None, bets))
    assert (0 in bets) == sit_out


def test_a_risk_that_no_ramp_can_keep_is_said_so(shoes):
    result = shoes.with_betting(BetSettings(spread=8, bankroll=200, risk=0.01))
    assert result.outlook.risk_of_ruin > 0.01
    assert "this is the safest" in result.warnings[0]
    assert (
        "No ramp with a spread of 1 beats" in shoes.with_betting(BetSettings(spread=1)).warnings[0]
    )


def test_a_losing_game_is_sure_ruin_and_has_no_n0(shoes):
    found = shoes.with_betting(BetSettings(bankroll=10**6)).outlook
    assert (found.risk_of_ruin, found.n0, found.score < 0) == (1, None, True)


@pytest.mark.parametrize("win", [0.51, 0.5, 0.48])
@pytest.mark.parametrize("goal", [15, None])
def test_the_chances_equal_those_of_a_walk_of_even_bets(win, goal):
    """The walk's distribution is stepped exactly, between a loss of 20 and the goal."""
    rounds, limit = 400, 20
    chances = np.zeros(limit + (goal or 2 * rounds) + 1)
    chances[limit] = 1
    for _ in range(rounds):
        moving, chances[1:-1] = chances[1:-1].copy(), 0
        chances[2:] += win * moving
        chances[:-2] += (1 - win) * moving
    ev, variance = 2 * win - 1, 4 * win * (1 - win)
    ruin = chance_of_reaching(-ev, variance, limit, goal, rounds)
    assert ruin == pytest.approx(chances[0], abs=0.003)
    if goal:
        reached = chance_of_reaching(ev, variance, goal, limit, rounds)
        assert reached == pytest.approx(chances[-1], abs=0.003)


def test_without_an_end_the_chances_are_the_gamblers_ruin():
    odds = 0.49 / 0.51
    expected = (1 - odds**20) / (1 - odds**35)
    for rounds in (None, 15_000, 1e15):
        assert chance_of_reaching(0.02, 0.9996, 15, 20, rounds) == pytest.approx(expected, rel=1e-3)
    assert chance_of_reaching(0, 1, 15, 20, None) == pytest.approx(20 / 35)
    assert risk_of_ruin(0.02, 0.9996, 20) == pytest.approx(odds**20, rel=1e-3)
    assert chance_of_reaching(-0.02, 1, 20, None, 1e12) == pytest.approx(math.exp(-0.8))
    assert chance_of_reaching(-1, 1, 1e9, 1e9, None) == 0


def test_figures_that_cannot_be_trusted_are_warned_of(shoes):
    few = count("hi-lo", betting=BetSettings(spread=12, sit_out=True), rounds=1000, seed=1)
    assert "may fit luck" in few.warnings[0]
    assert (
        "only rough" in shoes.with_betting(BetSettings(ramp="0:1,2:100", bankroll=10)).warnings[0]
    )
