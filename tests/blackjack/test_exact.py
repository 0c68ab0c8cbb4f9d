import itertools

import numpy as np
import pytest

from tests.naive import blackjack as naive
from tests.samples import BLACKJACK, VARIED_RULES, oracle_chart, oracle_rules, random_chart
from upcard import InputError
from upcard.blackjack import Chart, Code, Rules, hand_values, score, solve
from upcard.blackjack.dealer import final_totals
from upcard.blackjack.exact import policy_values, upcard_values
from upcard.blackjack.policy import policy_of
from upcard.blackjack.solver import best_chart
from upcard.blackjack.totals import BUST, CARD_NAMES, NATURAL, full_shoe, hard, soft

NO_SPLITS = [case for case in BLACKJACK["rule_sets"] if case["rules"]["max_split_hands"] == 1]


def exactly(expected):
    return pytest.approx(expected, abs=1e-9, rel=0)


def rules_named(name):
    return Rules(decks=int(name[0]), h17="H17" in name)


@pytest.mark.parametrize("case", NO_SPLITS, ids=lambda case: case["id"])
def test_best_play_equals_farmers_analyser(case):
    solution = solve(oracle_rules(case["rules"]))
    assert solution.ev == exactly(case["ev_cdz_minus"])
    assert solution.ev_by_upcard == exactly(case["ev_cdz_minus_by_upcard"])


@pytest.mark.parametrize("case", NO_SPLITS, ids=lambda case: case["id"])
def test_a_chart_with_splits_and_surrender_falls_back_when_they_are_barred(case):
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
        chances = final_totals(shoe[None], upcard, rules)[:, 0]
        found = {str(count): chances[hard(count)] + chances[soft(count)] for count in range(17, 22)}
        found |= {"blackjack": chances[NATURAL], "bust": chances[BUST]}
        assert found == exactly(BLACKJACK["dealer_probabilities"][name][upcard_name])


@pytest.mark.parametrize("name", ["6D_S17_DAS_SP4", "6D_H17_DAS_SP4_LS", "1D_S17_NDAS_SP4"])
def test_hand_values_equal_farmers_analyser(name):
    for case in BLACKJACK["hand_action_evs"][name]:
        expected = {action: case[action] for action in ("stand", "hit", "double") if action in case}
        assert hand_values(case["hand"], case["up"], rules_named(name)) == exactly(expected)


def test_a_natural_stands_and_is_paid_unless_the_dealer_may_have_one():
    assert hand_values("A,K", "A", Rules(decks=1)) == exactly({"stand": 1.5})
    assert hand_values("A,K", "A", Rules(decks=1, peek=False)) == exactly({"stand": 1.5 * 34 / 49})


@pytest.mark.parametrize(
    ("hand", "up", "complaint"),
    [
        ("T,X", "5", '"X" in "T,X" is not a card'),
        ("11,5", 10, '"11" in "11,5" is not a card'),
        ("T", "5", "two cards or more"),
        ("T,T,5", "5", "not be bust"),
        ("2,2,2,2", "2", "too few cards"),
        ("T,6", "5,5", "shows one card"),
    ],
)
def test_an_impossible_hand_is_refused(hand, up, complaint):
    with pytest.raises(InputError, match=complaint):
        hand_values(hand, up, Rules(decks=1))


@pytest.mark.parametrize("rules", VARIED_RULES, ids=str)
@pytest.mark.parametrize(
    "upcard", [8, *(pytest.param(upcard, marks=pytest.mark.slow) for upcard in (0, 4, 9))]
)
def test_random_charts_equal_plain_recursion(rules, upcard):
    chart = random_chart(upcard + rules.decks)
    (value,) = upcard_values(rules, upcard, policy_of(chart.codes, rules)[None, upcard])
    assert value == pytest.approx(naive.upcard_value(chart, rules, naive.RANKS[upcard]), abs=1e-12)


def test_charts_scored_together_keep_their_own_values():
    rules = Rules(decks=2)
    charts = [random_chart(seed) for seed in (1, 2, 1, 3, 2)]
    values = policy_values(rules, policy_of(np.stack([chart.codes for chart in charts]), rules))
    assert values.tolist() == [score(chart, rules).ev for chart in charts]


@pytest.mark.parametrize("rules", VARIED_RULES, ids=str)
def test_no_change_of_one_cell_improves_the_best_chart(rules):
    solution = solve(rules)
    changes = list(itertools.product(range(28), range(10), range(Code.Ds + 1)))
    trials = np.tile(solution.chart.codes, (len(changes), 1, 1))
    for trial, (row, upcard, code) in zip(trials, changes, strict=True):
        trial[row, upcard] = code
    assert policy_values(rules, policy_of(trials, rules)).max() == solution.chart_ev
    assert solution.chart_ev < solution.ev


def test_the_search_finds_what_trying_every_chart_finds():
    rules = Rules(decks=1)
    choices = [(Code.H,)] * 28
    for count in range(17, 22):
        choices[hard(count)] = choices[soft(count)] = (Code.S,)
    for total in (hard(8), hard(12), hard(13), hard(16), soft(18)):
        choices[total] = (Code.H, Code.S, Code.Dh, Code.Ds)
    columns = np.array(list(itertools.product(*choices)), np.uint8)
    every = policy_of(columns[:, :, None].repeat(10, axis=2), rules)
    found = policy_of(best_chart(rules, tuple(choices)).codes, rules)
    for upcard in range(10):
        best = upcard_values(rules, upcard, every[:, upcard]).max()
        assert upcard_values(rules, upcard, found[None, upcard])[0] == best


def test_the_best_six_deck_chart_is_hoppes_but_for_the_aces_that_he_splits():
    expected = Chart(oracle_chart("6D_S17_DAS").codes[:28]).with_cell("soft 12", 6, "Dh")
    assert solve(Rules(decks=6)).chart == expected


def test_a_mistake_costs_what_it_takes_from_the_best_chart():
    rules = Rules(decks=1)
    best = solve(rules)
    result = score(best.chart.with_cell("hard 16", "9", "S"), rules)
    (mistake,) = result.mistakes
    assert (mistake.hand, mistake.upcard, mistake.code, mistake.best) == ("hard 16", "9", "S", "H")
    loss = naive.upcard_value(best.chart, rules, 9) - naive.upcard_value(result.chart, rules, 9)
    assert mistake.cost == pytest.approx(loss / 13, abs=1e-12)


def test_a_code_that_plays_the_same_is_no_mistake():
    rules = Rules(double="10-11")
    chart = solve(rules).chart.with_cell("hard 9", "5", "Dh").with_cell("hard 16", "T", "Rh")
    assert score(chart, rules).mistakes == ()


def test_a_mistake_that_only_another_one_leads_to_is_listed():
    best = solve(Rules())
    result = score(best.chart.with_cell("soft 12", 6, "H").with_cell("soft 13", 6, "Ds"))
    assert [mistake.hand for mistake in result.mistakes] == ["soft 13", "soft 12"]
    assert sum(mistake.cost for mistake in result.mistakes) == exactly(best.chart_ev - result.ev)


@pytest.mark.parametrize(
    "call",
    [lambda: solve(6), lambda: score("thorp", {"decks": 1}), lambda: random_chart(1)["hard 16"]],
)
def test_an_argument_of_the_wrong_kind_is_bad_input(call):
    with pytest.raises(InputError):
        call()
