import itertools
import random
import re
import statistics

import pytest

from tests.naive import poker as naive
from tests.samples import POKER
from upcard import InputError
from upcard.core.cards import CARD_NAMES
from upcard.poker import Range, equity, format_cards, parse_cards
from upcard.poker.equities import calculation, monte_carlo
from upcard.poker.equities.calculation import EXACT_ENGINES
from upcard.poker.equities.exact_multiway import multiway_tally
from upcard.poker.equities.exact_pairwise import pairwise_tally
from upcard.poker.equities.exact_patterns import patterns_tally
from upcard.poker.equities.exact_sweep import sweep_tally

CASES = POKER["equity"]["cases"]
LOW_CARDS = "".join(CARD_NAMES[:24])  # Deuces to sevens: dead, they leave few enough boards.
SMALL = [
    (["AK:0.5,QQ,AhQh:0.1", "AA:0.2,KQs,AsKd"], "Kh9h2c7d", ""),
    (["JJ,AKs:0.3", "AQs,KK:0.6"], "", LOW_CARDS + "8c8d8h8s9c9d9h9sTcTdThTsQcQdKcKd"),
    (["AKs,QQ", "AQs:0.5,JJ"], "ThTs8c", LOW_CARDS),
    (["AhKhQd,AsAd8c:0.5,QhQdJc", "AK,QQ:0.3"], "Jh9h8dTc", LOW_CARDS),
    (["AhKhQd,AsAd8c:0.5,9s9dAh", "AhKhQd,AsAdKc:0.2,AhKhJs,9s9c8s"], "Jh9hTs", LOW_CARDS),
    (["AKs:0.5,QQ", "AA,AKs:0.3", "KK,AhQh"], "JdTc9s9h", LOW_CARDS),
    (["AKs,AQs:0.4", "AKs,KQs", "AsKs,AhKh,8c8d", "KdQdJd,KcQcJc"], "Th9d9c8s", LOW_CARDS),
    (["AK,55:0.5", "AQ,44", "KQs"], "2c2d2h2sKd", ""),
]


def equity_of(case, **options):
    return equity(*case["ranges"], board=case["board"], dead=case["dead"], **options)


def use_only(engine, monkeypatch):
    monkeypatch.setattr(calculation, "EXACT_ENGINES", {engine: EXACT_ENGINES[engine]})


def by_brute_force(ranges, board, dead):
    spelled = [{parse_cards(hand): w for hand, w in Range(text).items()} for text in ranges]
    return naive.equity(spelled, parse_cards(board), parse_cards(dead))


def case_id(case):
    return " v ".join(text[:10] for text in case["ranges"]) + case["board"]


@pytest.mark.parametrize("case", CASES, ids=case_id)
def test_exact_equities_equal_ompevals(case):
    result = equity_of(case, exact=True)
    assert result.exact
    assert [player.equity for player in result.players] == pytest.approx(case["equity"], abs=1e-9)
    assert [player.combos for player in result.players] == case["combos"]
    assert {player.stderr for player in result.players} == {0}


@pytest.mark.parametrize("case", CASES, ids=case_id)
def test_sampled_equities_are_within_their_error_of_ompevals(case):
    result = equity_of(case, trials=2_000_000, seed=1)
    assert (result.exact, result.trials) == (False, 2_000_000)
    for player, expected in zip(result.players, case["equity"], strict=True):
        assert abs(player.equity - expected) < 4 * player.stderr < 0.0015


@pytest.mark.parametrize("case", SMALL, ids=lambda case: " v ".join(case[0]))
def test_every_exact_engine_equals_brute_force(case, monkeypatch):
    ranges, board, dead = case
    expected = by_brute_force(*case)
    engines = [sweep_tally, pairwise_tally] if len(ranges) == 2 else [multiway_tally]
    if [Range(text).hand_size for text in ranges] == [2, 2]:
        engines.append(patterns_tally)
    for engine in engines:
        use_only(engine, monkeypatch)
        result = equity(*ranges, board=board, dead=dead, exact=True)
        for player, truth in zip(result.players, expected, strict=True):
            for figure in ("equity", "win", "tie"):
                assert getattr(player, figure) == pytest.approx(truth[figure], abs=1e-12)
            by_combo = {format_cards(hand): value for hand, value in truth["by_combo"].items()}
            assert player.by_combo == pytest.approx(by_combo, abs=1e-12)


@pytest.mark.parametrize("case", [CASES[4], CASES[5], CASES[6]], ids=case_id)
def test_the_sweep_too_equals_ompeval_on_wide_ranges(case, monkeypatch):
    use_only(sweep_tally, monkeypatch)
    result = equity_of(case, exact=True)
    assert result.players[0].equity == pytest.approx(case["equity"][0], abs=1e-9)


@pytest.mark.parametrize("seed", range(18))
def test_counting_patterns_equals_going_through_every_board(seed, monkeypatch):
    rng = random.Random(seed)
    deck = rng.sample(range(52), 52)
    board, dead = deck[: seed % 6], deck[5 : 5 + rng.choice([1, 4, 12]) + 12 * (seed % 6 == 0)]
    hands = list(map(format_cards, itertools.combinations(range(52), 2)))
    ranges = [
        ",".join(f"{hand}:{rng.uniform(0.1, 1):.2f}" for hand in rng.sample(hands, 40))
        for _ in range(2)
    ]
    results = []
    for engine in (patterns_tally, pairwise_tally):
        use_only(engine, monkeypatch)
        results.append(equity(*ranges, board=board, dead=dead, exact=True).players)
    for counted, enumerated in zip(*results, strict=True):
        assert counted.tie == pytest.approx(enumerated.tie, abs=1e-12)
        assert counted.by_combo == pytest.approx(enumerated.by_combo, abs=1e-12)


@pytest.fixture(params=["rejection sampling", "importance sampling"])
def any_sampler(request, monkeypatch):
    if request.param == "importance sampling":
        monkeypatch.setattr(monte_carlo, "_FEWEST_ACCEPTED", 10**9)


@pytest.mark.usefixtures("any_sampler")
@pytest.mark.parametrize("case", SMALL, ids=lambda case: " v ".join(case[0]))
def test_overlapping_weighted_ranges_are_sampled_without_bias(case):
    ranges, board, dead = case
    exact = equity(*ranges, board=board, dead=dead, exact=True)
    sampled = equity(*ranges, board=board, dead=dead, trials=1_000_000, seed=2)
    for player, truth in zip(sampled.players, exact.players, strict=True):
        assert abs(player.equity - truth.equity) <= 4 * player.stderr < 0.003
        assert (player.win, player.tie) == pytest.approx((truth.win, truth.tie), abs=0.003)
        assert player.by_combo == pytest.approx(truth.by_combo, abs=0.03)


@pytest.mark.usefixtures("any_sampler")
@pytest.mark.parametrize("ranges", [("AK,QQ:0.2", "AA,KQs"), ("AK,QQ:0.2", "AA,KQs", "A2s+")])
def test_the_standard_error_is_the_spread_over_seeds(ranges):
    runs = [equity(*ranges, trials=2000, seed=seed, workers=1).players[0] for seed in range(300)]
    spread = statistics.stdev(run.equity for run in runs)
    assert spread == pytest.approx(statistics.fmean(run.stderr for run in runs), rel=0.14)


def test_a_third_card_is_any_card_that_is_left():
    board = "Jh9h2c5d"
    weights = {"AhKh": 1, "AhQs": 0.25, "KhQs": 0.5}
    triples = {}
    for hand, weight in weights.items():
        for card in set(range(52)) - set(parse_cards(hand)):
            triple = tuple(sorted((*parse_cards(hand), card)))
            triples[triple] = triples.get(triple, 0) + weight
    truth, _ = naive.equity([triples, {parse_cards("JsJd"): 1}], parse_cards(board), ())
    text = ",".join(f"{hand}:{weight}" for hand, weight in weights.items())
    player = equity(text, "JsJd", board=board, cards=(3, 2)).players[0]
    assert (player.equity, player.combos) == (
        pytest.approx(truth["equity"], abs=1e-12),
        len(triples),
    )


def test_wide_three_card_ranges_agree_between_sweep_and_sample():
    question = {"board": "Td9d6hQc", "cards": (3, 3)}
    exact = equity("15%", "random", exact=True, **question).players[0]
    sampled = equity("15%", "random", exact=False, seed=3, **question).players[0]
    assert abs(sampled.equity - exact.equity) < 4 * sampled.stderr


@pytest.mark.parametrize("ranges", [["random"] * 9, ["JJ+"] * 8, ["15%"] * 9, ["A2+"] * 4])
def test_like_players_share_alike_however_hard_they_are_to_deal(ranges):
    for player in equity(*ranges, trials=100_000, seed=4).players:
        assert abs(player.equity - 1 / len(ranges)) < 4 * player.stderr < 0.012


def test_it_is_exact_when_that_is_quick_and_sampled_otherwise():
    assert equity("AhKh", "QQ").exact
    assert equity("random", "random", board="2c7d9h").exact
    assert not equity("15%", "30%", "random").exact


@pytest.mark.parametrize(
    ("ranges", "options"),
    [(("15%,AA:0.3", "30%"), {"exact": True}), (("15%", "AK:0.3,QQ", "random"), {"seed": 5})],
)
def test_workers_do_not_change_the_result(ranges, options):
    assert equity(*ranges, workers=1, **options) == equity(*ranges, workers=3, **options)


def test_tiny_weights_are_as_good_as_any():
    tiny = equity("AA:1e-200", "KK:1e-200", "QQ:1e-200", board="2c7d9h").players[0].equity
    assert tiny == equity("AA", "KK", "QQ", board="2c7d9h").players[0].equity


@pytest.mark.parametrize("method", [{}, {"exact": True}, {"trials": 1000}], ids=str)
@pytest.mark.parametrize(
    ("ranges", "options", "complaint"),
    [
        (["AA"], {}, "2 to 9 hands or ranges, not 1"),
        (["random"] * 10, {}, "not 10"),
        (["AhKh", "AhQd"], {}, "Ah is held by player 1"),
        (["AhKh", "QQ"], {"board": "Ah7c2d"}, "Ah is on the board"),
        (["AhKh", "QQ"], {"dead": "Kh"}, "Kh is dead"),
        (["AA", "KK"], {"board": "2c2c3d"}, "has 2c twice"),
        (["AA", "KK"], {"board": "2c3d4h", "dead": "3d"}, "3d is both on the board and dead"),
        (["AA", "KK"], {"board": "2c3c4c5c6c7c"}, "more than 5 cards"),
        (["KK", "AA"], {"board": "AhAdAc"}, 'player 2\'s range "AA" has no hand left'),
        (["AA", "AA"], {"dead": "As"}, "cannot be dealt together"),
        (["AA"] * 3, {}, "cannot be dealt together"),
        (["A2+"] * 5, {}, "cannot be dealt together"),
        (["JJ+"] * 9, {}, "cannot be dealt together"),
        (["AA", "KK"], {"dead": "".join(CARD_NAMES[:44])}, "the deck is 1 short"),
        (["AhKhQh", "KK"], {"cards": (2, 2)}, "has three-card hands"),
        (["AA", "KK"], {"cards": (3,)}, "for each of the 2 players"),
    ],
)
def test_an_impossible_question_gets_a_clear_error(ranges, options, complaint, method):
    with pytest.raises(InputError, match=re.escape(complaint)):
        equity(*ranges, **options, **method)


def test_an_enumeration_that_would_never_end_is_refused():
    with pytest.raises(InputError, match=r"exact would take about .* (days|hours)"):
        equity("random", "random", "random", exact=True)
    with pytest.raises(InputError, match="trials cannot be set"):
        equity("AA", "KK", exact=True, trials=10)


def test_sampling_finds_a_light_combo_that_makes_room_for_a_heavy_one():
    ranges = "AsAh,72o:0.00001", "AsKs,KK:0.00001"
    exact = equity(*ranges, board="2c7d9h", exact=True).players[0]
    sampled = equity(*ranges, board="2c7d9h", trials=100_000, seed=1).players[0]
    assert abs(sampled.equity - exact.equity) < 4 * sampled.stderr < 0.01


def test_nine_equal_crowded_ranges_get_a_ninth_each():
    for player in equity(*["AA,KK,QQ-22:0.01"] * 9, seed=1).players:
        assert abs(player.equity - 1 / 9) < 4 * player.stderr < 0.02


def test_ranges_that_fit_only_by_a_light_combo_are_enumerated():
    light = equity("AA,KK:0.000001", "A2+", "A2+", "A2+", board="2c7d9hTs3s", exact=True)
    alone = equity("KK", "A2+", "A2+", "A2+", board="2c7d9hTs3s", exact=True)
    assert light.players[0].equity == pytest.approx(alone.players[0].equity)


@pytest.mark.parametrize("weight", ["1e-12", "1e-20", "1e-200"])
def test_tiny_weights_do_not_cancel_away(weight):
    result = equity(*[f"random:{weight},AsAh"] * 2, board="2c7d9hTs", exact=True)
    aces = equity("AsAh", "random", board="2c7d9hTs").players[0].equity
    assert result.players[0].equity == pytest.approx(0.5)
    assert result.players[0].by_combo["AsAh"] == pytest.approx(aces)


@pytest.mark.parametrize("method", [{"exact": True}, {"trials": 20_000, "seed": 1}], ids=str)
@pytest.mark.parametrize("weights", [(1e-9, 3e-9), (1e-20, 1e-30), (3e-60, 1e-60)])
def test_light_hands_keep_their_ratio_when_the_heavy_ones_block_each_other(weights, method):
    ranges = [{"AsAh": 1, "QdQc": weights[0], "4d3d": weights[1]}, {"AsKs": 1, "AhKh": 0.5}]
    board = "2c7d9hTs"
    by_cards = [{parse_cards(hand): weight for hand, weight in each.items()} for each in ranges]
    truth = naive.equity(by_cards, parse_cards(board), ())[0]["equity"]
    texts = [",".join(f"{hand}:{weight}" for hand, weight in each.items()) for each in ranges]
    found = equity(*texts, board=board, **method).players[0]
    assert found.equity == pytest.approx(truth, abs=1e-12 + 4 * found.stderr)


def test_weights_too_far_apart_are_refused_only_if_the_answer_depends_on_them():
    hands, board = "AsAh,QQ:1e-200,43s:1e-210", "2c7d9hTs"
    alone = equity("AsAh", "KK", board=board).players[0].equity
    assert equity(hands, "KK", board=board).players[0].equity == pytest.approx(alone)
    with pytest.raises(InputError, match=r"double precision\. Give them more weight"):
        equity(hands, "AsKs,AhKh", board=board)


def test_a_board_that_spills_into_the_players_gets_a_hint():
    with pytest.raises(InputError, match="A board is one word"):
        equity("AA", "KK", "7h")
