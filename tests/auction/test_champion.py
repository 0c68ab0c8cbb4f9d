from random import Random

import numpy as np
import pytest

import upcard
from upcard import InputError, poker
from upcard.poker.blueprint.action_abstraction import BID_BANDS
from upcard.poker.blueprint.format_1.bid_exploitation import BidModel, bid_values
from upcard.poker.blueprint.shipped import SHIPPED_FOLDER
from upcard.poker.bots.champion import Champion

CARDS = "AhKh/QsQd/2h7hTc3s9d/4c5c"


def view_at(position, seat=None):
    state = poker.Auction().parse(position)
    return state.view(state.seat if seat is None else seat)


def chance_of(kind, position, **options):
    chances = Champion(**options).probabilities(view_at(position))
    assert sum(chances.values()) == pytest.approx(1)
    return sum(chance for action, chance in chances.items() if action.kind == kind)


def test_all_shipped_data_is_under_25_mb():
    files = SHIPPED_FOLDER.parents[2].glob("*/data/**/*.*")
    assert sum(file.stat().st_size for file in files) < 25e6


def test_a_tiny_bet_does_not_drive_out_a_weak_pair():
    assert chance_of("fold", "Tc2d/QsQd/QhJhTh8d8c/4c5c r60 c b90 b80 r2") < 0.15


def test_the_sealed_bid_changes_nothing():
    low, high = (Champion().probabilities(view_at(f"{CARDS} r6 c b{n}")) for n in (0, 300))
    assert low == high


@pytest.mark.parametrize("game", ["auction", "auction:stack=25", "auction:stack=5000,big_blind=7"])
def test_it_plays_legally_and_a_seed_repeats_it(game):
    first, second = (
        upcard.match(game, "champion:iterations=10", "random", 400, seed=1, workers=1, aivat=False)
        for _ in range(2)
    )
    assert list(first.faults) == [0, 0]
    assert first.mean == second.mean


def test_any_line_of_odd_sizes_gets_legal_answers():
    rng, bot = Random(5), Champion(iterations=3)
    for _ in range(150):
        state = poker.Auction().deal(rng)
        while state.seat is not None:
            view, position = state.view(state.seat), state.position()
            chances = bot.probabilities(view)
            assert sum(chances.values()) == pytest.approx(1)
            for action in [*chances][:6] + [*chances][-1:]:
                poker.Auction().parse(position).apply(action)
            amount = view.min_raise + int(rng.random() ** 6 * view.stack)
            raised = poker.bid(min(amount, view.stack)) if view.is_bidding else None
            state.apply(rng.choice([raised or view.raise_or_call(amount), view.check_or_call()]))


def test_it_beats_nimoa():
    assert (
        upcard.match("auction", "champion:river=false", "nimoa", 16_000, seed=2).verdict == "better"
    )


def test_short_of_time_it_keeps_to_the_blueprint(monkeypatch):
    monkeypatch.setattr("upcard.poker.blueprint.format_1.player.RiverResolver", None)
    bot, view = Champion(), view_at(f"{CARDS} c x b1 b2 x x x x r3")
    bot.clock = 2.0
    assert bot.probabilities(view) == Champion(river=False).probabilities(view)


def test_a_bids_value_is_the_sum_over_the_others_bids():
    view, shares = view_at(f"{CARDS} r190 c"), np.repeat([[0.3], [0.7]], BID_BANDS, axis=1)
    theirs = np.random.default_rng(1).dirichlet(np.ones(view.stack + 1))

    def value(own, other):
        price = min(own, other)
        if own == other:
            return 0.5 * (view.pot + 2 * price) - price
        return 0.7 * (view.pot + price) - price if own > other else 0.3 * (view.pot + price)

    bids = range(view.stack + 1)
    expected = [sum(theirs[other] * value(own, other) for other in bids) for own in bids]
    assert bid_values(view, theirs, shares[None])[0] == pytest.approx(expected)


@pytest.mark.parametrize(
    "habit", [lambda pot, stack: 77, lambda pot, stack: 3 * pot, lambda pot, stack: stack - 10]
)
def test_a_habit_is_learnt_at_some_pots_and_foreseen_at_another(habit):
    model, view = BidModel(), view_at(f"{CARDS} r9 c")
    for pot in (4, 12, 24, 12, 40) * 6:
        model.observe(pot, 400 - pot // 2, habit(pot, 400 - pot // 2))
    assert model.predict(view)[habit(view.pot, view.stack)] > 0.9


@pytest.mark.parametrize("their_bid", [120, 394])
def test_one_who_always_bids_too_much_is_made_to_pay_it(their_bid):
    bots, ended = (Champion(), Champion(adapt=False)), f"{CARDS} r6 c b5 b{their_bid} x x"
    for bot in bots:
        for _ in range(20):
            bot.finish(view_at(ended, 1), 0)
    adapted, usual = (bot.probabilities(view_at(f"{CARDS} r6 c")) for bot in bots)
    assert adapted in ({poker.bid(their_bid - 1): 1}, {poker.bid(their_bid): 1})  # A tie costs too.
    assert len(usual) > 1
    assert usual == Champion().probabilities(view_at(f"{CARDS} r6 c"))


def test_an_erratic_bidder_gets_the_blueprints_own_bids():
    bots, view, rng = (Champion(), Champion(adapt=False)), view_at(f"{CARDS} r6 c"), Random(1)
    for _ in range(200):
        bots[0].finish(view_at(f"{CARDS} r6 c b5 b{round(2 ** rng.uniform(2, 6))} x x", 1), 0)
    assert bots[0].probabilities(view) == bots[1].probabilities(view)


@pytest.mark.parametrize("option", ["iterations=0", "weights=missing.npz"])
def test_a_senseless_option_is_refused(option):
    with pytest.raises(InputError, match=r"iterations|no such file"):
        upcard.load_bot("auction", f"champion:{option}")
