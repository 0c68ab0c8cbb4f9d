"""`upcard pushfold` and `upcard odds`."""

import itertools
import json
from collections import Counter

import numpy as np
import pytest

from tests.samples import DATA
from upcard import InputError, poker
from upcard.poker.combos import all_combos, mask_of
from upcard.poker.isomorphism import canonical_boards
from upcard.poker.preflop_matchups import matchup_margins, wins_on_boards
from upcard.poker.starting_hands import CELL_NAMES, CELL_OF_COMBO

ORACLE = json.loads((DATA / "pushfold_oracle.json").read_text())["stacks"]


@pytest.mark.parametrize("stack", ORACLE)
def test_push_or_fold_equals_an_independent_linear_program(cli, stack):
    result, known = cli.json(f"pushfold --stack {stack}"), ORACLE[stack]
    assert result["ev"] == pytest.approx(known["ev"], abs=1e-6)
    assert {key: result[key] for key in known} == pytest.approx(known, abs=1e-4)
    assert poker.Range(result["push"]).share == result["push_share"]
    assert result["exploitability"] < 1e-6


def test_with_an_ante_the_ev_is_that_of_its_own_ranges_by_exact_equity():
    result = poker.pushfold(6.5, ante=0.125)
    masks = all_combos(2).mask
    can_meet = (masks[:, None] & masks) == 0
    called = result.push.weights @ can_meet @ result.call.weights / can_meet.sum()
    equity = poker.equity(result.push, result.call, exact=True).players[0].equity
    pushed = result.push_share
    expected = -0.625 * (1 - pushed) + 1.125 * (pushed - called) + 6.5 * (2 * equity - 1) * called
    assert result.ev == pytest.approx(expected, abs=1e-9)
    assert pushed > poker.pushfold(6.5).push_share


@pytest.mark.parametrize("stack", [0.3, 1.0001, 400, 10**6])
def test_any_stack_is_solved(stack):
    result = poker.pushfold(stack)
    assert result.exploitability < 1e-6 * max(stack, 1)
    assert result.push["AsAd"] == result.call["AsAd"] == 1
    assert -0.5 < result.ev < 0.1


@pytest.mark.parametrize(("stack", "ante"), [(0, 0), (-1, 0), (5, 5), (5, -1), (float("nan"), 0)])
def test_bad_stakes_are_refused(stack, ante):
    with pytest.raises(InputError, match=r"stack|ante"):
        poker.pushfold(stack, ante)


@pytest.mark.parametrize("hands", [("AKs", "QQ"), ("72o", "A7s"), ("T9s", "T9o")])
def test_the_shipped_matchups_are_the_exact_equities(hands):
    equity = poker.equity(*hands, exact=True).players[0].equity
    assert matchup_margins()[*map(CELL_NAMES.index, hands)] == pytest.approx(2 * equity - 1)


def test_the_sweep_of_a_board_counts_what_comparing_every_pair_does():
    board = poker.parse_cards("Td9d6hTc2d")
    combos = all_combos(2)
    live = np.flatnonzero(combos.mask & mask_of(board) == 0)
    strengths = poker.evaluate(np.hstack([combos.cards[live], np.tile(board, (len(live), 1))]))
    beats = (strengths[:, None] > strengths) & (combos.mask[live, None] & combos.mask[live] == 0)
    cells = np.eye(169)[CELL_OF_COMBO[live]]
    [key], _ = canonical_boards(np.array([board]))
    assert np.array_equal(wins_on_boards(np.array([[key, 3]])), 3 * cells.T @ beats @ cells)


def test_the_odds_of_a_set_are_those_that_counting_outs_gives(cli):
    chances = cli.json("odds AsAc --board AhKsTc")["categories"]
    assert chances["four of a kind"] == pytest.approx(46 / 1081)
    assert chances["straight"] == pytest.approx(16 / 1081)
    assert chances["full house"] == pytest.approx((15 + 6 * 40 + 10 * 6) / 1081)
    assert sum(chances.values()) == pytest.approx(1)


def test_the_odds_of_three_cards_with_dead_ones_are_those_of_each_runout():
    known = poker.parse_cards("9h8hAs Th7c2h 3h4h")
    runouts = itertools.combinations(set(range(52)) - {*known}, 2)
    counts = Counter(
        poker.CATEGORIES[poker.category(poker.evaluate(known[:6] + each))] for each in runouts
    )
    result = poker.odds(known[:3], known[3:6], dead=known[6:])
    assert {
        name: round(each * result.runouts) for name, each in result.categories.items() if each
    } == counts


@pytest.mark.parametrize(
    ("line", "cause"),
    [("As", "2 or 3 cards"), ("AsKs --board As2c3c", "As is given twice"), ("AKs", "AKs")],
)
def test_bad_cards_are_refused(cli, line, cause):
    assert cause in cli.error(f"odds {line}")
