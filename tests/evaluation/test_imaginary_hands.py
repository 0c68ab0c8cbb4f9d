from collections import Counter
from random import Random

import numpy as np
import pytest

from tests.evaluation.bots import ByItsLog, HighCards, OnlyActs, some_actions
from tests.evaluation.variants import TINY
from tests.naive.best_response import after
from tests.poker.made_up import made_up_table
from upcard import poker
from upcard.poker.bots.baselines import Call
from upcard.poker.evaluation import lbr
from upcard.poker.evaluation.aivat import PokerAivat
from upcard.poker.evaluation.lbr import LocalBestResponse
from upcard.poker.rules.games import variant_from_table


def true_ranges(game, bot, seat):
    """Return, for each view of `seat`, the weight of each hand of the bot's, by Bayes' rule."""
    ranges = {}

    def walk(state, weight):
        if state.seat is None:
            return
        view = state.view(state.seat)
        if state.seat == seat:
            ranges.setdefault(view, Counter())[frozenset(state.view(1 - seat).hole)] += weight
            chances = dict.fromkeys(some_actions(view), 1)
        else:
            chances = bot.probabilities(view)
        for action, chance in chances.items():
            if chance:
                walk(after(state, action), weight * chance)

    for state, chance in game.deals():
        walk(state, chance)
    return ranges


def examining(game, bot, bets="pot"):
    response = LocalBestResponse(bets, 1, 99)
    response.start(game)
    response.examine(bot, lambda: bot)
    return response


def own_turns(state, response, seat, bot, own_bot, rng):
    """Play a hand which the response watches, and yield its view at each of its turns."""
    seed = [rng.getrandbits(32)]
    while state.seat is not None:
        response.watch(state.view(seat), state.seat != seat, seed)
        seed, view = None, state.view(state.seat)
        if state.seat == seat:
            yield view
        state.apply((own_bot if state.seat == seat else bot).act(view, rng))


@pytest.mark.parametrize("name", TINY)
@pytest.mark.parametrize("seat", [0, 1])
def test_the_range_is_what_bayes_rule_gives_over_all_deals(name, seat):
    game, bot, rng = TINY[name], HighCards(), Random(1)
    ranges, response = true_ranges(game, bot, seat), examining(game, bot)
    distances = []
    for _ in range(25):
        for view in own_turns(game.deal(rng), response, seat, bot, ByItsLog(1), rng):
            found = Counter()
            for hole, weight in zip(response._range.holes, response._range.weights, strict=True):
                found[frozenset(hole.tolist())] += weight
            true = ranges[view]
            assert found.keys() <= true.keys()
            distances += [abs(found[hole] - true[hole] / true.total()) for hole in true]
    # Where nothing but the first cards is hidden, the range is listed. Otherwise it is a sample.
    assert np.mean(distances) < (1e-12 if name in ("plain", "loop", "telling") else 0.025)


@pytest.mark.parametrize("name", ["holdem", "auction", "toss", "swap", "bounty"])
def test_the_response_plays_the_same_whatever_the_opponent_really_holds(name):
    game, rng = poker.read_variant(name), Random(2)
    bot = OnlyActs(Call()) if name == "holdem" else Call()
    compared = 0
    for seed in range(6):
        deal = game.deal(rng).deal
        # Seat 0 gets another first card, which is unseen unless it is the one that it discards.
        other = max(set(range(52)) - set(deal.cards))
        played = []
        for cards in (list(deal.cards), [other, *deal.cards[1:]]):
            response, state = examining(game, bot, "many"), game.begin(deal._replace(cards=cards))
            turns = own_turns(state, response, 1, bot, bot, Random(seed))
            played.append({view: response.act(view, rng) for view in turns})
        for view in played[0].keys() & played[1].keys():
            assert played[0][view] == played[1][view]
            compared += 1
    assert compared > 12


@pytest.mark.parametrize("number", range(40))
def test_any_made_up_variant_can_be_followed(number, monkeypatch):
    monkeypatch.setattr(lbr, "_RUNOUTS_IN_ALL", 100)
    monkeypatch.setattr(lbr, "_HANDS", 200)
    game, bot, rng = variant_from_table(made_up_table(number)), HighCards(), Random(number)
    response = examining(game, bot)
    corrector = PokerAivat((True, True), hands=20)(game, (ByItsLog(), bot))
    for deal in range(6):
        state, seat, seed = game.deal(rng), deal % 2, [deal]
        corrector.begin(state, seat, seed)
        while state.seat is not None:
            response.watch(state.view(seat), state.seat != seat, seed)
            seed, view = None, state.view(state.seat)
            if state.seat == seat:
                assert response.act(view, rng) in view.actions
            corrector.before_action(state)
            state.apply(action := (ByItsLog() if state.seat == seat else bot).act(view, rng))
            corrector.after_action(state, action)
        assert abs(corrector.luck(state)) < 10 * game.max_payoff
