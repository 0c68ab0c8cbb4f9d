import statistics

import numpy as np
import pytest

from tests.naive import poker as naive
from tests.samples import POKER
from upcard import InputError
from upcard.poker import Range, equity, parse_cards, strength
from upcard.poker.equities import strength_tables
from upcard.poker.hand_strength import FIGURES

EXAMPLE = POKER["hand_strength"]


@pytest.mark.parametrize(("lookahead", "name"), [(2, "two_card"), (1, "one_card")])
def test_the_example_of_billings_and_others(lookahead, name):
    expected = EXAMPLE[name]
    result = strength(EXAMPLE["hole"], EXAMPLE["board"], lookahead=lookahead)
    assert [list(row) for row in result.table] == expected["table_rows_now_cols_later"]
    figures = [expected[key] for key in ("HS", "PPot", "NPot", "EHS_full", "EHS_optimistic")]
    assert [getattr(result, figure) for figure in FIGURES] == pytest.approx(figures, abs=1e-12)
    crowded = strength(EXAMPLE["hole"], EXAMPLE["board"], opponents=5)
    assert crowded.hs == pytest.approx(expected["HS_5_opponents"], abs=1e-12)


@pytest.mark.parametrize(
    ("hole", "board", "against"),
    [
        ("AhTh", "Kh9h2c7d", "AK:0.5,QQ,AdTd:0.25,T8s"),
        ("AhTh3s", "Kh9h2c7d", "KsKd2h,QhJh8c:0.5,AsTs3d"),
        ("AhTh", "Kh9h2c7d7h", "AK:0.5,99"),
    ],
)
def test_a_weighted_range_gives_the_table_that_brute_force_does(hole, board, against):
    theirs = {parse_cards(hand): weight for hand, weight in Range(against).items()}
    cards = parse_cards(board)
    expected = naive.strength_table(parse_cards(hole), cards, theirs, 5 - len(cards))
    assert np.array(strength(hole, board, against=against).table) == pytest.approx(
        np.array(expected)
    )


def test_effective_strength_to_the_river_is_equity():
    result = strength("8s7s", "Ts9d2s4c", against="15%,22:0.3", their_cards=3)
    share = equity("8s7s", "15%,22:0.3", board="Ts9d2s4c", cards=(2, 3)).players[0].equity
    assert result.ehs == pytest.approx(share, abs=1e-12)


def test_the_river_has_no_potential_and_the_nuts_have_none_to_gain():
    river = strength("AdQc", "3h4cJh9s2d")
    assert (river.ppot, river.npot, river.ehs) == (0, 0, river.hs)
    nuts = strength("AsKs", "QsJsTs", trials=10)
    assert [getattr(nuts, figure) for figure in FIGURES] == [1, 0, 0, 1, 1]


def test_a_spot_is_cached_under_other_suits_unless_the_range_tells_them_apart():
    strength_tables._enumerated_table.cache_clear()
    assert strength("AdQc", "3h4cJh") == strength("QsAh", "Jd3d4s")
    assert strength_tables._enumerated_table.cache_info().misses == 1
    assert strength("AdQc", "3h4cJh", against="KhTh").ehs < 0.5
    assert strength("AdQc", "3s4cJs", against="KhTh").ehs > 0.7


def test_samples_centre_on_the_exact_figures_and_spread_as_their_errors_say():
    spot = {"hole": "AdQc", "board": "3h4cJh", "against": "50%,AK:0.1"}
    exact = strength(**spot)
    runs = [strength(**spot, trials=1000, seed=n) for n in range(400)]
    assert runs[0] == strength(**spot, trials=1000, seed=0)
    assert np.sum(runs[0].table) == 1000
    for figure in FIGURES:
        values = [getattr(run, figure) for run in runs]
        error = statistics.fmean(run.stderr[figure] for run in runs)
        assert abs(statistics.fmean(values) - getattr(exact, figure)) < 3.5 * error / 20
        assert statistics.stdev(values) == pytest.approx(error, rel=0.12)


@pytest.mark.parametrize(
    ("hole", "board", "options", "complaint"),
    [
        ("Ad", "3h4cJh", {}, "2 or 3 cards"),
        ("AdQc", "", {}, "Before the flop, ask for equity"),
        ("AdQc", "3hAdJh", {}, "Ad is both in the hand and on the board"),
        ("AdAc", "3hAhJh", {"against": "AA"}, "has no hand left"),
        ("AdQc", "3h4cJh", {"trials": 0}, "trials must be"),
    ],
)
def test_an_impossible_spot_is_refused(hole, board, options, complaint):
    with pytest.raises(InputError, match=complaint):
        strength(hole, board, **options)


@pytest.mark.parametrize("method", [{}, {"trials": 2000, "seed": 1}], ids=str)
@pytest.mark.parametrize("weight", ["1e-30", "5e-324"])
def test_light_hands_count_in_full_when_the_heavy_ones_are_blocked(weight, method):
    light, full = (
        strength("AdQc", "3h4cJh", against=f"AdAs,KK:{each},AhQh:{each},76s:{each}", **method)
        for each in (weight, 1)
    )
    assert (light.hs, light.ppot, light.npot) == pytest.approx((full.hs, full.ppot, full.npot))
