import itertools

import numpy as np
import pytest

from tests.naive import blackjack as naive
from tests.samples import BLACKJACK, VARIED_RULES, oracle_chart, oracle_rules, random_chart
from upcard import InputError
from upcard.blackjack import Code, Rules, hand, score, solve
from upcard.blackjack.exact.chart_search import best_chart
from upcard.blackjack.exact.dealer import dealer_probabilities
from upcard.blackjack.exact.hand_evs import analyse_upcard
from upcard.blackjack.exact.hands import all_hands
from upcard.blackjack.exact.policy_evs import action_evs, policy_evs, upcard_evs
from upcard.blackjack.policy import ACTIONS, SPLIT, distinct_choices, policy_of
from upcard.blackjack.totals import CARD_NAMES, full_shoe, hard, soft

RULE_SETS = BLACKJACK["rule_sets"]
UNSPLIT = Rules(decks=1, split_hands=1)


def exactly(expected):
    return pytest.approx(expected, abs=1e-9, rel=0)


def rules_named(name):
    words = name.split("_")
    flags = {"h17": "H17" in words, "das": "NDAS" not in words, "surrender": "LS" in words}
    return Rules(decks=int(name[0]), **flags)


@pytest.mark.parametrize("case", RULE_SETS, ids=lambda case: case["id"])
def test_best_play_equals_farmers_analyser(case):
    solution = solve(oracle_rules(case["rules"]))
    assert solution.ev == exactly(case["ev_cdz_minus"])
    assert solution.ev_by_upcard == exactly(case["ev_cdz_minus_by_upcard"])


@pytest.mark.parametrize("case", RULE_SETS, ids=lambda case: case["id"])
def test_one_chart_under_any_rules_equals_farmers_analyser(case):
    ev = score(oracle_chart("6D_H17_DAS_LS"), oracle_rules(case["rules"])).ev
    assert ev == exactly(case["ev_fixed_chart_6D_H17_DAS_LS"])


@pytest.mark.parametrize("name", ["thorp_no_split", "published_generation_70"])
def test_published_charts_equal_farmers_analyser(name):
    for case in BLACKJACK["charts"][name]["evs"]:
        assert score(oracle_chart(name), oracle_rules(case["rules"])).ev == exactly(
            case["ev_exact"]
        )


@pytest.mark.parametrize("name", ["6D_S17", "6D_H17", "1D_S17"])
def test_dealer_totals_equal_farmers_analyser(name):
    rules = rules_named(name)
    for upcard, upcard_name in enumerate(CARD_NAMES):
        shoe = full_shoe(rules) - (np.arange(10) == upcard)
        chances = dealer_probabilities(shoe, np.zeros((1, 10), np.int64), upcard, rules)[0]
        found = dict(zip(["17", "18", "19", "20", "21", "blackjack", "bust"], chances, strict=True))
        assert found == exactly(BLACKJACK["dealer_probabilities"][name][upcard_name])


@pytest.mark.parametrize("name", ["6D_S17_DAS_SP4", "6D_H17_DAS_SP4_LS", "1D_S17_NDAS_SP4"])
def test_hand_values_equal_farmers_analyser(name):
    for case in BLACKJACK["hand_action_evs"][name]:
        expected = {key: value for key, value in case.items() if key not in ("hand", "up")}
        if name.endswith("LS") and case["hand"].count(",") == 1:
            expected["surrender"] = -0.5
        decision = hand(case["hand"], case["up"], rules_named(name))
        assert decision.actions == exactly(expected)
        assert decision.best == max(expected, key=expected.get)


def test_a_natural_stands_and_is_paid_unless_the_dealer_may_have_one():
    assert hand("A,K", "A", Rules(decks=1)).actions == exactly({"stand": 1.5})
    assert hand("AhKd", "A", Rules(decks=1, peek=False)).actions == exactly(
        {"stand": 1.5 * 34 / 49}
    )


def test_a_whole_deck_seen_is_a_deck_fewer():
    seen = hand("8,8", "T", Rules(decks=2, surrender=True), seen="23456789TJQKA " * 4)
    assert seen.actions == exactly(hand("8,8", "T", Rules(decks=1, surrender=True)).actions)


def test_with_the_small_cards_gone_sixteen_stands():
    assert hand("T,6", "T", Rules(decks=1)).best == "hit"
    assert hand("T,6", "T", Rules(decks=1), seen="4,5,5").best == "stand"


@pytest.mark.parametrize(("pair", "upcard"), [(8, 10), (1, 10), (9, 1), (10, 7)])
@pytest.mark.parametrize("peek", [True, False])
@pytest.mark.parametrize("most", [2, 3, pytest.param(4, marks=pytest.mark.slow)])
def test_a_split_equals_playing_its_hands_one_after_another(pair, upcard, peek, most):
    rules = Rules(decks=2, split_hands=most, resplit_aces=True, peek=peek, h17=True)
    left = {1: 4, 7: 3, 8: 5, 9: 5, 10: 12}
    shoe = tuple(rank for rank, count in left.items() for _ in range(count))
    gone = [
        int(count - (*shoe, pair, pair, upcard).count(rank))
        for rank, count in zip(naive.RANKS, full_shoe(rules), strict=True)
    ]
    chart, (card, up) = random_chart(most), map(naive.RANKS.index, (pair, upcard))
    analysis = analyse_upcard(rules, up, tuple(gone))
    held = all_hands().opening[card, card]
    evs = action_evs(rules, analysis, policy_of(chart.codes, rules)[up])
    ruled_out = analysis.dealer_natural[held] if peek else 0
    assert (evs[ACTIONS.index(SPLIT), held] + ruled_out) / (
        analysis.probability[held] - ruled_out
    ) == pytest.approx(naive.split_value(chart, rules, shoe, pair, upcard), abs=1e-11)


@pytest.mark.parametrize(
    ("cards", "up", "complaint"),
    [
        ("T,X", "5", '"X" in "T,X" is not a card'),
        ("11,5", 10, '"11" in "11,5" is not a card'),
        ("T", "5", "two cards or more"),
        ("T,T,5", "5", "not be bust"),
        ("2,2,2,2", "2", "too few cards"),
        ("T,6", "5,5", "shows one card"),
    ],
)
def test_an_impossible_hand_is_refused(cards, up, complaint):
    with pytest.raises(InputError, match=complaint):
        hand(cards, up, Rules(decks=1))


@pytest.mark.parametrize(
    ("seen", "complaint"),
    [
        ("6 6 6 6", "5 of 6 are named, and it holds 4"),
        ("2345789JQ " * 4 + "KKKKTT", "might run out"),
        ("5,Z", '"Z" in "5,Z" is not a card'),
    ],
)
def test_seen_cards_must_leave_a_shoe(seen, complaint):
    with pytest.raises(InputError, match=complaint):
        hand("T,6", "A", Rules(decks=1), seen=seen)


@pytest.mark.parametrize("rules", VARIED_RULES, ids=str)
@pytest.mark.parametrize(
    "upcard", [8, *(pytest.param(upcard, marks=pytest.mark.slow) for upcard in (0, 4, 9))]
)
def test_random_charts_equal_plain_recursion(rules, upcard):
    chart, rules = random_chart(upcard + rules.decks), rules.replace(split_hands=1)
    (value,) = upcard_evs(rules, upcard, policy_of(chart.codes, rules)[None, upcard])
    assert value == pytest.approx(naive.upcard_value(chart, rules, naive.RANKS[upcard]), abs=1e-12)


def test_charts_scored_together_keep_their_own_values():
    rules = Rules(decks=2)
    charts = [random_chart(seed) for seed in (1, 2, 1, 3, 2)]
    values = policy_evs(rules, policy_of(np.stack([chart.codes for chart in charts]), rules))
    assert values.tolist() == [score(chart, rules).ev for chart in charts]


@pytest.mark.parametrize("rules", VARIED_RULES, ids=str)
def test_no_change_of_one_cell_improves_the_best_chart(rules):
    solution = solve(rules)
    cells = itertools.product(range(len(solution.chart.codes)), range(10), Code)
    changes = [(row, up, code) for row, up, code in cells if row >= 28 or code <= Code.Rs]
    best = best_chart(rules, distinct_choices(rules))
    trials = np.tile(best.codes, (len(changes), 1, 1))
    for trial, (row, upcard, code) in zip(trials, changes, strict=True):
        trial[row, upcard] = code
    assert policy_evs(rules, policy_of(trials, rules)).max() == solution.refined_chart_ev
    assert solution.chart_ev <= solution.refined_chart_ev < solution.ev


def test_the_search_finds_what_trying_every_chart_finds():
    rules = UNSPLIT
    choices = [(Code.H,)] * 28
    for count in range(17, 22):
        choices[hard(count)] = choices[soft(count)] = (Code.S,)
    for total in (hard(8), hard(12), hard(13), hard(16), soft(18)):
        choices[total] = (Code.H, Code.S, Code.Dh, Code.Ds)
    columns = np.array(list(itertools.product(*choices)), np.uint8)
    every = policy_of(columns[:, :, None].repeat(10, axis=2), rules)
    found = policy_of(best_chart(rules, tuple(choices)).codes, rules)
    for upcard in range(10):
        best = upcard_evs(rules, upcard, every[:, upcard]).max()
        assert upcard_evs(rules, upcard, found[None, upcard])[0] == best


@pytest.mark.parametrize("name", ["6D_S17_DAS", "6D_H17_DAS_LS"])
def test_the_best_six_deck_charts_are_hoppes(name):
    solution = solve(oracle_rules(BLACKJACK["charts"][name]["rules"]))
    assert str(solution.chart) == str(oracle_chart(name))
    assert solution.chart_ev == exactly(BLACKJACK["charts"][name]["ev_exact"])


def test_a_surrender_that_stands_later_is_offered_as_a_refinement():
    rules = Rules(h17=True, surrender=True)
    solution = solve(rules)
    assert solution.refinements == {"hard 16 against T": "Rs"}
    refined = solution.chart.with_cell("hard 16", "T", "Rs")
    assert score(refined, rules).ev == solution.refined_chart_ev > solution.chart_ev


def test_a_chart_is_warned_of_what_the_rules_forbid():
    chart = oracle_chart("6D_H17_DAS_LS")
    assert score(chart, Rules(h17=True, surrender=True)).warnings == ()
    double, surrender, split = score(chart, Rules(double="9-11", split_hands=1)).warnings
    assert "to double soft 13 against 5" in double
    assert "to surrender hard 15 against T" in surrender
    assert "to split pair 2 against 2" in split
    assert "never splits" in score("thorp").warnings[-1]


def test_a_mistake_costs_what_it_takes_from_the_best_chart():
    rules = UNSPLIT
    best = solve(rules)
    result = score(best.chart.with_cell("hard 16", "9", "S"), rules)
    (mistake,) = result.mistakes
    assert (mistake.row, mistake.upcard, mistake.code, mistake.best) == ("hard 16", "9", "S", "H")
    loss = naive.upcard_value(best.chart, rules, 9) - naive.upcard_value(result.chart, rules, 9)
    assert mistake.cost == pytest.approx(loss / 13, abs=1e-12)


def test_a_code_that_plays_the_same_is_no_mistake():
    rules = Rules(double="10-11")
    chart = solve(rules).chart.with_cell("hard 9", "5", "Dh").with_cell("hard 16", "T", "Rh")
    assert score(chart, rules).mistakes == ()


def test_a_mistake_that_only_another_one_leads_to_is_listed():
    best = solve(rules := Rules(split_hands=1))
    result = score(best.chart.with_cell("soft 12", 6, "H").with_cell("soft 13", 6, "Ds"), rules)
    assert [mistake.row for mistake in result.mistakes] == ["soft 13", "soft 12"]
    assert sum(mistake.cost for mistake in result.mistakes) == exactly(best.chart_ev - result.ev)


@pytest.mark.parametrize(
    "call",
    [lambda: solve(6), lambda: score("thorp", {"decks": 1}), lambda: random_chart(1)["hard 16"]],
)
def test_an_argument_of_the_wrong_kind_is_bad_input(call):
    with pytest.raises(InputError):
        call()


@pytest.mark.parametrize(
    ("cards", "up"), [("K♠ 6♦", "11"), ("King, six", "Ace"), ("T-6", 1), ("Th6d", "a")]
)
def test_a_hand_is_read_however_its_cards_are_written(cards, up):
    assert hand(cards, up) == hand("T,6", "A")
