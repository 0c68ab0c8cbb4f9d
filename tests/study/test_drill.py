"""`upcard drill`."""

import itertools
import json
from collections import Counter
from random import Random

import pytest
from typer.testing import CliRunner

from upcard import InputError, poker
from upcard.cli.app import app
from upcard.poker.spots.drills import drill

TOY = poker.Spot(
    board="Ts3h2h5c9s", pot=100, stack=100, oop="AA,QQ", ip="KK", sizes={"bet": "allin"}
)


def test_hands_are_dealt_as_the_ranges_meet():
    spot = TOY.replace(oop="AsAh,AdAc,QsQh:0.5", ip="AsKs,KdKc")
    root, rng = poker.solve(spot, iterations=1).at(), Random(1)
    counts = Counter(root.deal_hands(rng) for _ in range(2000))
    expected = {("AsAh", "KdKc"): 500, ("AdAc", "AsKs"): 500, ("AdAc", "KdKc"): 500}
    expected |= {("QsQh", "AsKs"): 250, ("QsQh", "KdKc"): 250}
    assert dict(counts) == pytest.approx(expected, abs=70)


def test_the_cost_is_the_ev_that_the_answers_give_up(tmp_path):
    poker.solve(TOY.replace(oop="AA"), iterations=200, out=tmp_path)
    words = ["drill", str(tmp_path), "-n", "3", "--player", "IP", "--line", "a100", "--json"]
    result = CliRunner().invoke(app, words, input="call\nnonsense\nf\n2\n")
    assert "is not an action" in result.stderr
    assert "That costs 100.00" in result.stderr
    answers = json.loads(result.stdout)
    assert (answers["n"], answers["right"], answers["cost"]) == (3, 1, pytest.approx(200, abs=0.01))


def test_a_drill_goes_through_later_streets_with_the_same_cards():
    solution = poker.solve("turn", iterations=20)
    answers = drill(solution, "", None, Random(1), lambda question: question.situation.actions[-1])
    questions = [question for question, _ in itertools.islice(answers, 25)]
    assert {len(each.situation.board) for each in questions} == {8, 10}
    assert {each.situation.player for each in questions} == {"oop", "ip"}
    assert all(len(poker.parse_cards(each.hand + each.situation.board)) >= 6 for each in questions)


@pytest.mark.parametrize("method", ["strategy_of", "best_response_evs"])
@pytest.mark.parametrize(
    ("line", "hand", "message"),
    [
        ("", "7c2d", "7c2d is not in the range of oop on Ts3h2h5c"),
        ("", "As", "As is not in the range of oop"),
        ("x x As", "AsAh", "AsAh is not in the range of oop on Ts3h2h5cAs"),
        ("a f", "KhKd", 'nobody acts at the end of "a100 f"'),
    ],
)
def test_a_hand_that_does_not_act_at_a_node_is_refused(method, line, hand, message):
    situation = poker.solve(TOY.replace(board="Ts3h2h5c"), iterations=1).at(line)
    with pytest.raises(InputError, match=message):
        getattr(situation, method)(hand)


def test_a_range_is_named_by_its_player_in_any_case():
    root = poker.solve(TOY, iterations=1).at()
    assert (root.range_of("OOP").sum(), root.range_of("ip").sum()) == (12, 6)
    with pytest.raises(InputError, match="must be oop or ip"):
        root.range_of("button")


def test_a_spot_without_a_choice_is_refused():
    solution = poker.solve(TOY.replace(sizes={"bet": []}), iterations=1)
    with pytest.raises(InputError, match="no choice"):
        next(drill(solution, "", "oop", Random(1), print))


def test_an_actions_ev_with_best_play_after_it_is_at_least_that_with_the_solutions():
    root = poker.solve("turn", iterations=5).at()
    gains = [
        root.best_response_evs(hand)[action] - stats.action_evs[action]
        for hand, stats in list(root.oop.hands.items())[::20]
        for action in root.actions
    ]
    assert min(gains) > -1e-4
    assert max(gains) > 0.1
