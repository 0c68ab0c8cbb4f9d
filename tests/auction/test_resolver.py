import json
import shutil
from collections import Counter
from random import Random

import numpy as np
import pytest

import upcard
from tests.samples import DATA
from upcard import InputError, poker
from upcard.poker import Auction
from upcard.poker.auction import preflop
from upcard.poker.auction.preflop_solving import preflop_solver
from upcard.poker.bots import resolver
from upcard.poker.bots.resolver import Resolver
from upcard.poker.solver.cfr import NodeLock
from upcard.poker.starting_hands import CELL_NAMES, CELL_OF_COMBO


def view_at(position):
    state = Auction().parse(position)
    return state.view(state.seat)


def choices(position, draws=10, **options):
    view = view_at(position)
    return Counter(Resolver(**options).act(view, Random(seed)).kind for seed in range(draws))


def test_the_shipped_preflop_strategy_is_an_equilibrium_of_its_game():
    root, strategies = preflop.solved_preflop()
    with np.load(preflop.STRATEGY_FILE) as file:
        margins = file["margins"].astype(float)
    locks = [NodeLock(0, node, table[:, CELL_OF_COMBO]) for node, table in strategies.items()]
    gained = 0
    for seat in (0, 1):
        solver = preflop_solver(root, margins, [k for k in locks if k.node.player != seat])
        solver.iterate()
        gained += solver.value(seat, best_response=True)
    assert 0 <= gained < 0.01
    equity = poker.equity("KQs", "77", cards=(3, 3), trials=400_000, seed=1).players[0].equity
    assert margins[CELL_NAMES.index("KQs"), CELL_NAMES.index("77")] == pytest.approx(
        2 * equity - 1, abs=0.015
    )


@pytest.mark.parametrize(
    ("actions", "names"),
    [("r5", ["1"]), ("r4 r13 r400", ["0.5", "1", "a"]), ("c r30", ["c", "10"]), ("r300", ["a"])],
)
def test_a_raise_before_the_flop_is_taken_for_the_nearest_in_the_tree(actions, names):
    view = view_at(f"AhKh/QsQd/2h7hTc3s9d/4c5c {actions}")
    path, _ = preflop.follow_preflop(preflop.solved_preflop()[0], view)
    assert [node.children[action].action for node, action in path] == names


def test_aces_call_an_all_in_and_rags_fold():
    assert choices("KhKd/AsAd/2h7hTc3s9d/4c5c r400") == {"call": 10}
    assert choices("KhKd/7s2d/2h7hTc3s9d/4c5c r400") == {"fold": 10}


@pytest.mark.parametrize("leaf", ["showdown", "allin"])
@pytest.mark.parametrize("size", [3, 37, 397])
def test_a_bet_of_any_size_is_met_with_the_nuts_and_given_up_to_with_nothing(size, leaf):
    line = f"c x b1 b2 x x r{size}"
    assert "fold" not in choices(f"AhKh/QsQd/2h7hThJh9d/4c5c {line}", 2, leaf=leaf, iterations=8)
    if size > 3:
        nothing = f"3s4d/QsQd/2h7hThJh9d/Qc6c {line}"
        assert choices(nothing, 2, leaf=leaf, iterations=8) == {"fold": 2}
        weak_draw = f"3s4d/QsQd/2h7hThJh9d/5c6c {line}"
        assert choices(weak_draw, 2, leaf=leaf, iterations=8, noise=0) == {"fold": 2}


def test_the_bid_is_just_over_the_break_even_price_times_the_multiplier():
    view = view_at("QsQd/Kd8c/2h7hTc3s9d/4c5c r50 c")
    gain = poker.third_card_value("Kd8c", "2h7hTc")
    assert gain > np.nanmean(poker.third_card_values("2h7hTc"))
    price = Resolver(bid_multiplier=1).act(view, Random()).amount - 2.5
    assert gain * (view.pot + price) == pytest.approx(price, abs=0.5)
    assert Resolver().act(view, Random()).amount == pytest.approx(1.8 * price + 2.5, abs=1.5)
    assert Resolver(bid_multiplier=1e308).act(view, Random()).amount == view.stack


def test_a_hand_that_needs_no_card_bids_like_the_average_one():
    view = view_at("AhKh/TsTd/2h7hTc3s9d/4c5c r50 c")
    mean = np.nanmean(poker.third_card_values("2h7hTc"))
    assert poker.third_card_value("TsTd", "2h7hTc") < mean / 3
    price = 1.8 * view.pot * mean / (1 - mean)
    assert Resolver().act(view, Random()).amount == pytest.approx(price + 2.5, abs=0.5)


def after_auctions(habit, **options):
    """Return a resolver in seat 1 that has seen seat 0 bid by a habit at several pots."""
    bot = Resolver(**options)
    for total in (4, 10, 6, 20, 8, 4):
        their_bid = habit(2 * total, 400 - total)
        line = f"AhKh/QsQd/2h7hTc3s9d/4c5c r{total} c b0 b{their_bid}"
        bot.finish(Auction().parse(line).view(1), 0)
    return bot


@pytest.mark.parametrize(
    "habit", [lambda pot, stack: 77, lambda pot, stack: 5 * pot, lambda pot, stack: stack]
)
def test_it_bids_just_under_a_steady_bidder(habit):
    view = view_at("AhKh/QsQd/2h7hTc3s9d/4c5c r7 c")
    assert after_auctions(habit).act(view, Random()) == poker.bid(habit(14, 393) - 1)
    assert after_auctions(habit, adapt=False).act(view, Random()) == Resolver().act(view, Random())


@pytest.mark.parametrize("habit", [lambda pot, stack: 1, lambda pot, stack: pot * 37 % 101])
def test_a_low_or_erratic_bidder_gets_its_usual_bid(habit):
    view = view_at("AhKh/QsQd/2h7hTc3s9d/4c5c r7 c")
    assert after_auctions(habit).act(view, Random()) == Resolver().act(view, Random())


def test_a_raise_that_the_equilibrium_never_makes_is_called_by_any_favourite():
    assert choices("2c2d/Ks9d/2h7hTc3s8d/4c5c r400") == {"call": 10}
    assert choices("2c2d/Ks9d/2h7hTc3s8d/4c5c r400", noise=0) == {"fold": 10}


@pytest.mark.parametrize(("their_raise", "answer"), [(6, "fold"), (200, "call")])
def test_it_keeps_the_noise_only_against_wild_raises(their_raise, answer):
    bot, cards = Resolver(), "2c2d/Ks9d/2h7hTc3s8d/4c5c"
    for _ in range(5):
        bot.finish(Auction().parse(f"{cards} r{their_raise} f").view(1), -2)
    assert bot.act(view_at(f"{cards} r400"), Random(1)).kind == answer


def test_the_gain_from_calling_is_that_of_the_hands_equity():
    view = view_at("2c2d/Ks9d/2h7hTc3s8d/4c5c r100")
    equity = poker.equity("Ks9d", "random", cards=(3, 3), trials=400_000, seed=1).players[0].equity
    gain = preflop.gains_from_calling(view, np.ones(len(CELL_NAMES)))[CELL_NAMES.index("K9o")]
    assert gain == pytest.approx(200 * equity - 98, abs=1)


def test_noise_makes_it_fold_less_to_a_huge_bet():
    def folds(noise):
        line = "2h7hTc3s9d/4c5c c x b1 b2 x x x x r390"
        views = [view_at(f"{hand}/QsQd/{line}") for hand in ("AsTd", "JsJd", "Td9c", "KsKd")]
        return sum(Resolver(noise=noise).probabilities(view).get(poker.FOLD, 0) for view in views)

    assert folds(0.05) < folds(0) - 0.5


def test_a_stopped_run_of_format_1_goes_on_with_the_resolver_that_it_began_with(tmp_path):
    folder = shutil.copytree(DATA / "runs" / "match-235570d-resolver-stopped", tmp_path / "run")
    unbroken = json.loads((DATA / "runs" / "match-235570d-resolver.json").read_text())
    assert upcard.resume(folder, workers=1).plain_mean == unbroken["plain_mean"]


def test_instant_play_is_compiled_before_the_clock_starts(monkeypatch):
    calls = []
    monkeypatch.setattr(resolver, "effective_strength", lambda *given: calls.append(given))
    upcard.load_bot("auction", "resolver")
    assert len(calls) == 1


def test_a_call_narrows_the_others_range_to_better_hands():
    bot, cards = Resolver(), "TsTd/QsQd/2h7hTc3s9d/4c5c r20 c b0 b1"
    view = view_at(f"{cards} x")
    bet = next(a for seed in range(50) if (a := bot.act(view, Random(seed))).kind == "raise")
    street = bot._decisions._last_taken.street
    theirs = street.ranges_after(view_at(f"{cards} x r{bet.amount} c"))[0]
    before = resolver._ranges_at_the_flop(view)[0]
    pair, air = (np.argmax(poker.Range(hand).weights) for hand in ("JsJd", "5s4d"))
    assert theirs[pair] / before[pair] > 5 * theirs[air] / before[air]


@pytest.mark.parametrize("game", ["auction", "auction:stack=25", "auction:stack=5000,big_blind=7"])
def test_it_plays_legally_and_a_seed_repeats_it(game):
    first, second = (
        upcard.match(game, "resolver:iterations=3", "random", 200, seed=1, workers=1, aivat=False)
        for _ in range(2)
    )
    assert list(first.faults) == [0, 0]
    assert first.mean == second.mean


def test_it_beats_a_calling_station():
    assert (
        upcard.match("auction", "resolver:iterations=10,adapt=false", "call", 400, seed=2).verdict
        == "better"
    )


def test_short_of_time_it_plays_without_solving(monkeypatch):
    monkeypatch.setattr(resolver, "ComboResolver", None)
    bot = Resolver()
    bot.clock = 1.0
    assert bot.act(view_at("AhKh/QsQd/2h7hThJh9d/4c5c c x b1 b2 r9"), Random()).kind == "call"


@pytest.mark.parametrize(
    "option", ["iterations=0", "bid_multiplier=-1", "leaf=net", "bet=0", "noise=0.5"]
)
def test_a_senseless_option_is_refused_by_name(option):
    with pytest.raises(InputError, match=option.partition("=")[0]):
        upcard.load_bot("auction", f"resolver:{option}")
