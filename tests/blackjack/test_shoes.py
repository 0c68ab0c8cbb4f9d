"""Shoes that are dealt in true order, against a naive table and independent simulators."""

import math
import random
import statistics

import numpy as np
import pytest

from tests.naive import blackjack as rule_book
from tests.naive import counting as naive
from tests.samples import COUNTING, VARIED_RULES, random_chart
from upcard.blackjack import BetSettings, Chart, Code, Rules, ShoeSettings, count, solve
from upcard.blackjack.chart import ROW_NAMES
from upcard.blackjack.counting import shoe_drill
from upcard.blackjack.counting.game import COUNTS, CountedGame
from upcard.blackjack.counting.index_plays import RESPLIT, IndexPlay, policies_by_count
from upcard.blackjack.counting.shoe import new_shoe
from upcard.blackjack.policy import legal_actions, policy_of
from upcard.blackjack.totals import CARD_NAMES, LIVE_TOTALS, PAIR_TOTALS, full_shoe
from upcard.core.seeds import Key

RAMP = BetSettings(ramp=COUNTING["ramp"])
SHOES = [
    ("hi-lo", ShoeSettings(penetration=0.84)),
    ("ko", ShoeSettings(penetration=0.6, players=3, rounding="truncate", deck_estimate="half")),
    ("halves", ShoeSettings(penetration=0.35, players=7, rounding="nearest")),
    ("ko", ShoeSettings(players=2, running_count=True)),
    ("4,4,4,4,4,4,4,4,4,-9", ShoeSettings(rounding="truncate")),
]


def random_strategy(seed):
    """Return a chart whose pairs split or play as their totals, and index plays in most cells."""
    rng, codes = random.Random(seed), random_chart(seed).codes.copy()
    pairs = codes[LIVE_TOTALS:]
    pairs[:] = np.where(np.isin(pairs, (Code.P, Code.Rp)), pairs, codes[PAIR_TOTALS])
    cells = [
        (row, up, action)
        for row in ROW_NAMES
        for up in CARD_NAMES
        for action in (["split"] if "pair" in row else ["stand", "double", "surrender"])
    ]
    return Chart(codes), [
        IndexPlay(*cell, rng.randint(-4, 4), rng.choice(["at or above", "below"]))
        for cell in [("any", "A", "insure"), *rng.sample(cells, 400)]
    ]


def played_shoe(shoes, game, number):
    shoe_drill._shuffle(shoes, Key(1), number)
    played = [shoe_drill._play(shoes, 0)]
    while played[-1].position < game.cut:
        played.append(shoe_drill._play(shoes, played[-1].position))
    return played


def assert_as_at_a_naive_table(played, shoes, game, chart, plays):
    cards = shoes[0]["cards"]
    assert np.bincount(cards[: game.size]).tolist() == full_shoe(game.rules).tolist()
    points = [rule_book.RANKS[card] for card in cards[: played[-1].position]]
    table = naive.Table(points, game.system.tags, game.rules, game.shoe, chart, plays)
    for end, payoff in played:
        assert (table.play_round(), table.dealt) == (pytest.approx(payoff), end)


@pytest.mark.parametrize("rules", VARIED_RULES, ids=str)
@pytest.mark.parametrize(("system", "settings"), SHOES)
def test_every_round_of_a_shoe_is_played_as_at_a_naive_table(rules, system, settings):
    game = CountedGame.checked(system, rules, settings)
    chart, plays = random_strategy(rules.decks + settings.players)
    shoes, rounds = new_shoe(game, chart, plays), 0
    for number in range(24 // rules.decks):
        played = played_shoe(shoes, game, number)
        assert_as_at_a_naive_table(played, shoes, game, chart, plays)
        rounds += len(played)
    assert rounds > 10


def test_a_shoe_that_runs_out_goes_on_with_its_discards():
    game = CountedGame.checked("hi-lo", Rules(decks=1), ShoeSettings(penetration=0.84))
    chart, plays = random_strategy(0)
    shoes, ran_out = new_shoe(game, chart, plays), 0
    for number in range(10_000):
        played = played_shoe(shoes, game, number)
        if played[-1].position > game.size:
            cards, start = shoes[0]["cards"].tolist(), played[-2].position
            assert sorted(cards[52 : 52 + start]) == sorted(cards[:start])
            assert cards[52 : 52 + start] != cards[:start]
            assert_as_at_a_naive_table(played, shoes, game, chart, plays)
            ran_out += 1
    assert ran_out > 5


@pytest.mark.parametrize("rules", VARIED_RULES, ids=str)
def test_without_index_plays_every_count_has_the_charts_policy(rules):
    chart, is_legal = random_chart(1), legal_actions(rules) > 0
    policies = policies_by_count(chart, rules, ())[[0, len(COUNTS) // 2], :, :RESPLIT]
    is_legal[-1, 10:] = False  # The last turn is indexed by card.
    assert (policies == policy_of(chart.codes, rules))[..., is_legal].all()


@pytest.mark.parametrize("rules", VARIED_RULES[-3:], ids=str)
def test_one_round_a_shoe_has_the_exact_ev_at_a_full_table(rules):
    settings = ShoeSettings(penetration=0.01, players=4)
    found = count("zen", rules, settings, rounds=4_000_000, seed=1).outlook
    assert abs(found.ev - solve(rules).chart_ev) < 3.5 * found.stderr


@pytest.mark.parametrize(("decks", "penetration", "percent"), COUNTING["cut_card_percent"])
def test_the_cut_card_costs_what_hoppes_simulator_says(decks, penetration, percent):
    settings = ShoeSettings(penetration=penetration)
    found = count("hi-lo", Rules(decks=decks), settings, rounds=50_000_000, seed=1).outlook
    assert abs(100 * found.ev - percent) < 3 * 100 * found.stderr


@pytest.mark.parametrize("play", ["chart", "illustrious-18"])
def test_the_table_by_true_count_equals_an_independent_simulators(play):
    expected, indices = COUNTING[play], () if play == "chart" else play
    result = count("hi-lo", betting=RAMP, indices=indices, rounds=50_000_000, seed=1)
    table, found = result.table, result.outlook
    error = math.hypot(100 * found.stderr, expected["stderr"])
    assert abs(100 * found.ev - expected["units_in_100"]) < 3 * error
    assert found.sd == pytest.approx(expected["sd"], abs=0.006)
    groups = table.counts.clip(-5, 6) + 5
    shares = np.bincount(groups, table.frequencies)
    edges = np.bincount(groups, table.frequencies * table.edges) / shares
    errors = 1.17 / np.sqrt(shares * table.rounds)
    assert (abs(edges - np.array(expected["edges_percent"]) / 100) < 3.5 * errors).all()
    if play == "chart":
        assert 100 * shares == pytest.approx(COUNTING["frequencies_percent"], abs=0.06)


def test_the_standard_errors_are_the_spread_over_seeds():
    runs = [
        count("hi-lo", betting=RAMP, rounds=50_000, seed=seed, workers=1) for seed in range(300)
    ]
    at_zero = [next(row for row in run.true_counts if row["count"] == 0) for run in runs]
    for evs, errors in (
        ([run.outlook.ev for run in runs], [run.outlook.stderr for run in runs]),
        ([row["ev"] for row in at_zero], [row["stderr"] for row in at_zero]),
    ):  # The tolerance is 3.5 errors of the spread itself.
        assert statistics.stdev(evs) == pytest.approx(statistics.fmean(errors), rel=0.145)


def test_workers_do_not_change_the_result():
    results = [count("ko", rounds=300_000, seed=1, workers=n).to_json() for n in (1, 3)]
    assert results[0] == results[1]


def test_an_unbalanced_true_count_is_centred_on_a_neutral_shoe():
    table = count("ko", shoe=ShoeSettings(rounding="nearest"), rounds=10**6, seed=1).table
    assert abs(table.counts @ table.frequencies) < 0.1
