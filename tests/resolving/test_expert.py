"""The bot `expert`, and the re-solving behind it."""

from random import Random

import numpy as np
import pytest

import upcard
from upcard import poker
from upcard.poker.combos import all_combos, mask_of, with_third_card
from upcard.poker.resolving import continual, subgames
from upcard.poker.resolving.hand_abstraction import StreetHands
from upcard.poker.value_network.board_tables import Matchups

CARDS = "AhKh/QsQd/2h7hTc3s9d"
QUICK = "expert:iterations=4"


def view_at(line, cards=CARDS, game="holdem"):
    state = upcard.load_game(game).parse(f"{cards} {line}")
    return state.view(state.seat)


def live_hands(view):
    combos = all_combos(len(view.hole))
    return combos.cards[(combos.mask & mask_of(view.board)) == 0]


def counted(monkeypatch, owner, name):
    calls, method = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *given: calls.append(given) or method(*given))
    return calls


@pytest.fixture(scope="module")
def expert():
    return upcard.load_bot("holdem", "expert:iterations=20")


def test_before_the_flop_it_plays_the_champions_blueprint(expert):
    champion = upcard.load_bot("holdem", "champion:adapt=false")
    for line in ("", "r6", "r5 r17"):
        assert expert.probabilities(view_at(line)) == champion.probabilities(view_at(line))
        assert expert.action_values(view_at(line)) is None


def test_it_defends_less_as_a_bet_of_any_size_grows(expert):
    folds = []
    for bet in (3, 7, 19, 61, 394):
        view = view_at(f"r6 c x x x x r{bet}")
        folds.append(expert.range_probabilities(view, live_hands(view))[poker.FOLD].mean())
    assert folds == sorted(folds)
    assert folds[0] < 0.5 < 0.85 < folds[-1]


@pytest.mark.parametrize("line", ["r6 c r394", "r6 c x x r394", "r6 c x x x x r394"])
def test_it_calls_a_huge_bet_with_the_nuts_and_folds_air(expert, line):
    nuts, air = (view_at(line, f"{hole}/QsQd/2h7cTd3s2s") for hole in ("TsTc", "5d4c"))
    assert expert.probabilities(nuts)[poker.CALL] > 0.99
    assert expert.probabilities(air)[poker.FOLD] > 0.99


def test_the_ev_of_calling_all_in_with_the_nuts_on_the_river_is_the_pot(expert):
    view = view_at("r6 c x x x x r394", "AhKh/QsQd/QhJhTh3s2s")
    values = expert.action_values(view)
    assert values == pytest.approx({poker.FOLD: 0, poker.CALL: view.pot}, abs=0.05)
    advice = upcard.advise("holdem", QUICK, "AhKh/QhJhTh r6 c x")
    assert set(advice.values) == set(advice.probabilities)


def test_a_nested_solve_holds_the_bettor_to_the_values_of_the_tree_before():
    resolver = upcard.load_bot("holdem", "expert:iterations=100")._resolver
    before = resolver._subgame(0, view_at("r6 c x x x x").board, view_at("r6 c x x x x").moves)
    promised = before._action_payoffs(best_response=True).max(axis=0)
    after = resolver.subgame(view_at("r6 c x x x x r9"), None)
    assert after.solver is not before.solver
    [values] = after.solver.counterfactual_values(0, [after.node], 0)
    payoffs = values / after.street.card_removal[0].unblocked_reach(after.reach[1])
    gains = (payoffs - promised).clip(min=0)
    assert np.average(gains, weights=before.reach[0]) < 0.005 * 12


@pytest.mark.parametrize(
    ("cards", "line"),
    [
        ("9h8s/2sKs/5s7hQs2h6s", "r6 c x r4 c x r7 c x r383"),
        ("KcAd/2dJd/Qh6d7sKd5d", "r4 c x x x r9 c x r16 r387"),
    ],
)
def test_it_calls_a_huge_all_in_no_more_often_than_keeps_a_bluff_from_paying(expert, cards, line):
    view = view_at(line, cards)
    subgame = expert._resolver.subgame(view, None)
    _, calls = subgame.solver.strategy(0, subgame.node)
    risked = view.bet + view.to_call
    minimum_defence = (view.pot - risked) / view.pot
    assert np.average(calls, weights=subgame.reach[subgame.node.player]) < 1.5 * minimum_defence


def test_the_range_of_a_rare_raise_is_not_filled_with_weak_hands():
    weights, likelihoods = np.ones(100), (np.arange(100) < 4) * 1.0
    after = subgames.updated_range(weights, likelihoods, is_own=False)
    assert 0 < after[4:].sum() < 0.04 * after.sum()


def test_a_street_is_solved_once_and_its_tables_serve_its_nested_subgames(monkeypatch):
    bot = upcard.load_bot("holdem", QUICK)
    tables = counted(monkeypatch, Matchups, "on_board")
    solves = counted(monkeypatch, subgames.StreetModel, "solved")
    bot.act(view_at("r6 c"), Random(1))
    bot.act(view_at("r6 c x r4"), Random(1))  # A third of the pot is in the tree.
    assert (len(tables), len(solves)) == (1, 1)
    for bet in (5, 6, 5):
        bot.probabilities(view_at(f"r6 c x r{bet}"))
    assert (len(tables), len(solves)) == (1, 3)


@pytest.mark.parametrize(
    ("game", "cards", "line"),
    [
        ("holdem", CARDS, "r6 c x r5 r31 c x"),
        ("auction", f"{CARDS}/4c5c", "r6 c b20 b20 r9"),
        ("auction", f"{CARDS}/4c5c", "c x b1 b9 x x x"),
    ],
)
def test_its_answer_for_a_range_is_that_of_a_bot_that_holds_each_hand(game, cards, line):
    view = view_at(line, cards, game)
    hands = live_hands(view)[::97]
    answer = upcard.load_bot(game, QUICK).range_probabilities(view, hands)
    assert set(answer) <= set(view.actions)
    holder = upcard.load_bot(game, QUICK)
    for index, hand in enumerate(hands.tolist()):
        own = holder.probabilities(view._replace(hole=tuple(hand)))
        assert own == {action: row[index] for action, row in answer.items() if row[index]}


@pytest.mark.parametrize(
    "game",
    [
        "holdem:stack=9",
        "holdem:stack=30/70,ante=3",
        "holdem:small_blind=5,big_blind=10",
        "auction:stack=15",
    ],
)
def test_it_plays_legally_at_other_stakes(game):
    for opponent in ("random", "call"):
        result = upcard.match(
            game, "expert:iterations=1", opponent, 4, seed=2, workers=1, aivat=False
        )
        assert result.faults == (0, 0)


@pytest.mark.parametrize(
    ("clock", "solved"), [(1.0, []), (40.0, [5]), (400.0, [4, 5]), (2000.0, [3, 4, 5])]
)
def test_a_short_clock_goes_to_the_later_streets(clock, solved, monkeypatch):
    solve_within = continual.solve_within
    monkeypatch.setattr(continual, "solve_within", lambda seconds, _: solve_within(0, 1))
    bot = upcard.load_bot("holdem", "expert")
    bot.clock = clock
    views = [view_at(line) for line in ("r6 c", "r6 c x x", "r6 c x x x x")]
    assert [len(view.board) for view in views if bot.action_values(view)] == solved


def test_a_sample_of_three_card_hands_has_the_equity_of_their_whole_range():
    board, own = poker.parse_cards("Td9d6hQc"), poker.Range("22+,ATs+,KQo,87s")
    ranges = [with_third_card(own.weights), poker.Range("AsQs").weights + 1e-12]
    hands = StreetHands(board, (3, 2), ranges)
    weights = hands.weights(0, ranges[0])
    assert 1000 < len(weights) <= 1200
    sampled = np.zeros(len(ranges[0]))
    sampled[hands.runouts.combos[0]] = weights / weights.max()
    whole, sample = (
        poker.equity(each, "AsQs", board=board, cards=(3, 2)).players[0].equity
        for each in (own, poker.Range.from_weights(sampled))
    )
    assert sample == pytest.approx(whole, abs=0.02)
    kept = hands.runouts.holdings[0].cards
    assert hands.solver_hands(0, kept).tolist() == list(range(len(kept)))


def test_the_resolver_can_value_its_leaves_by_the_network():
    bot = upcard.load_bot("auction", "resolver:leaf=network,iterations=10")
    cards, rng = "AhKh/TsTd/2h7cTc3s9d/4c5c", Random(1)
    for line in ("r6 c b9 b3", "r6 c b9 b3 x r10", "r6 c b9 b3 x r10 c", "r6 c b9 b3 x r10 c x x"):
        view = view_at(line, cards, "auction")
        assert bot.probabilities(view).get(poker.FOLD, 0) == 0
        assert bot.act(view, rng) in view.actions


def test_it_refuses_a_game_that_it_cannot_solve():
    with pytest.raises(upcard.InputError, match="only holdem and auction"):
        type(upcard.load_bot("holdem", QUICK))().start(upcard.load_game("toss"))
