"""Early surrender, Charlie, split aces that hit, doubling on 9-10, insurance, the infinite deck."""

import statistics

import numpy as np
import pytest

from tests.naive import blackjack as naive
from tests.samples import COUNTING, VARIED_RULES, random_chart
from upcard import InputError, envs
from upcard.blackjack import EvolutionSettings, Rules, evolve, hand, score, solve
from upcard.blackjack.exact.hand_evs import analyse_upcard
from upcard.blackjack.exact.hands import all_hands
from upcard.blackjack.exact.policy_evs import action_evs, upcard_evs
from upcard.blackjack.policy import ACTIONS, SPLIT, policy_of
from upcard.blackjack.totals import ACE, full_shoe
from upcard.core.seeds import stream_key

STAND, HIT, DOUBLE, SPLIT_ACTION, SURRENDER, INSURE = range(6)
NEW_RULES = [*VARIED_RULES[-2:], Rules(decks="infinite", hit_split_aces=True, charlie=5, h17=True)]


@pytest.mark.parametrize(("decks", "change", "percent", "digits"), COUNTING["rule_changes_percent"])
def test_a_rule_is_worth_what_the_oracle_says_to_its_last_digit(decks, change, percent, digits):
    before = solve(Rules(decks=decks)).ev if change else 0
    assert round(100 * (solve(Rules(decks=decks, **change)).ev - before), digits) == percent


@pytest.mark.parametrize("peek", [True, False])
@pytest.mark.parametrize("upcard", [10, 1])
def test_charlie_and_early_surrender_equal_plain_recursion(upcard, peek):
    rules = Rules(decks=1, split_hands=1, charlie=4, early_surrender=True, peek=peek)
    chart, up = random_chart(upcard), naive.RANKS.index(upcard)
    (ev,) = upcard_evs(rules, up, policy_of(chart.codes, rules)[None, up])
    assert ev == pytest.approx(naive.upcard_value(chart, rules, upcard), abs=1e-12)


def test_split_aces_that_hit_equal_playing_them_one_after_another():
    rules = Rules(decks=2, split_hands=3, resplit_aces=True, hit_split_aces=True, charlie=4)
    left = {1: 3, 8: 5, 9: 5, 10: 12}
    shoe = tuple(rank for rank, count in left.items() for _ in range(count))
    held = np.array([(*shoe, 1, 1, 9).count(rank) for rank in naive.RANKS])
    chart = solve(rules).chart.with_cell("soft 19", 9, "Dh").with_cell("soft 12", 9, "Dh")
    up, aces = naive.RANKS.index(9), all_hands().opening[ACE, ACE]
    analysis = analyse_upcard(rules, up, tuple((full_shoe(rules) - held).tolist()))
    evs = action_evs(rules, analysis, policy_of(chart.codes, rules)[up])
    assert evs[ACTIONS.index(SPLIT), aces] / analysis.probability[aces] == pytest.approx(
        naive.split_value(chart, rules, shoe, 1, 9), abs=1e-11
    )


@pytest.mark.parametrize("rules", NEW_RULES, ids=str)
def test_an_insured_chart_is_simulated_as_the_rule_book_and_the_analysis_say(rules):
    chart, key = random_chart(2), stream_key(3, "blackjack")
    payoffs = [naive.play_round(chart, rules, key, number, insure=True) for number in range(4000)]
    few = score(chart, rules, insure=True, rounds=4000, seed=3).simulated
    assert (few.mean, few.sd) == pytest.approx(
        (statistics.fmean(payoffs), statistics.stdev(payoffs))
    )
    many = score(chart, rules, insure=True, rounds=10_000_000, seed=3)
    assert abs(many.simulated.mean - many.ev) < 3.5 * many.simulated.stderr


def test_insurance_is_worth_the_share_of_tens_that_are_left():
    assert hand("9,7", "A", Rules(decks=1)).insurance == pytest.approx((3 * 16 / 49 - 1) / 2)
    assert hand("9,7", "A", Rules(decks=1), seen="2345").insurance == pytest.approx(1 / 30)
    assert hand("9,7", "A", Rules(decks="infinite"), seen="2345").insurance == pytest.approx(
        -1 / 26
    )
    assert hand("9,7", "T").insurance is None


def test_early_surrender_is_compared_with_the_other_actions_before_the_peek():
    late, early = hand("T,6", "A"), hand("T,6", "A", Rules(early_surrender=True))
    natural = 95 / 309
    assert early.actions["surrender"] == pytest.approx(-0.5)
    assert early.actions["hit"] == pytest.approx((1 - natural) * late.actions["hit"] - natural)


def test_a_charlie_has_won():
    assert hand("2,2,3,3,4", "T", Rules(charlie=5)).actions == pytest.approx({"stand": 1})
    assert hand("A,2,3,5", "T", Rules(charlie=5)).actions["hit"] == pytest.approx(1)


def test_evolution_learns_to_surrender_early():
    rules = Rules(decks="infinite", split_hands=1, early_surrender=True, charlie=5, double="9-10")
    evolved = evolve(rules, EvolutionSettings(population=150, generations=120), seed=1)
    assert evolved.chart["hard 13", "A"].name == "Rh"
    assert evolved.ev > solve(rules.replace(early_surrender=False)).chart_ev


@pytest.mark.parametrize("options", [{"rules": Rules(early_surrender=True)}, {"insurance": True}])
def test_the_actions_before_the_peek_do_not_give_the_hole_card_away(options):
    env = envs.BlackjackEnv(**options)
    masks = [env.reset(options={"position": f"8,8/A{hole}"})[1]["action_mask"] for hole in "7T"]
    assert masks[0].tolist() == masks[1].tolist()
    assert masks[0][[HIT, DOUBLE, SPLIT_ACTION]].all()
    assert env.step(DOUBLE)[1:3] == (-1, True)


@pytest.mark.parametrize(("position", "payoff"), [("T,9/AT", 0), ("T,9/A7", 0.5), ("A,T/A7", 1)])
def test_the_environment_pays_insurance(position, payoff):
    env = envs.BlackjackEnv(insurance=True)
    env.reset(options={"position": position})
    _, _, is_over, _, info = env.step(INSURE)
    assert (is_over, info["action_mask"][INSURE]) == (False, 0)
    assert env.step(STAND)[1:3] == (payoff, True)


def test_the_environment_shows_the_cards_that_count_towards_a_charlie():
    env = envs.BlackjackEnv(Rules(charlie=5))
    assert env.reset(options={"position": "A,2,2,3/T7"})[0][6] == 4
    observation, payoff, is_over, _, _ = env.step(HIT)
    assert (observation in env.observation_space, payoff, is_over) == (True, 1, True)
    with pytest.raises(InputError, match="is a Charlie"):
        env.reset(options={"position": "A,2,2,3,2/T"})


def test_the_flags_of_new_rules_give_them_back(cli):
    for rules in NEW_RULES:
        printed = cli.json(f"blackjack hand T,6 --up T {' '.join(rules.flags())}")
        assert Rules(**printed["rules"]) == rules
    assert "It may also be infinite" in cli.error("blackjack solve --decks many")
