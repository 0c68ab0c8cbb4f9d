from random import Random

import numpy as np
import pytest

import upcard
from upcard import poker
from upcard.poker.resolving.time_management import StreetDemand, TimeManager

DEMANDS = {3: StreetDemand(2.0, 1.3), 4: StreetDemand(1.0, 1.1), 5: StreetDemand(1.0, 1.0)}


def test_the_clock_is_spread_evenly_by_the_ratios_and_never_runs_out():
    manager, clock, spent = TimeManager(DEMANDS), 30.0, []
    for _ in range(1000):
        # Twice the decisions that it expects, each of which overruns.
        for street in (3, 3, 4, 4, 5, 5):
            spent.append(manager.allot(clock, street))
            manager.count_decision(street)
            clock -= spent[-1] + 0.0002
        manager.end_hand()
    assert 0 < clock < 1.5
    assert np.mean(spent[600:1200]) == pytest.approx(np.mean(spent[4200:4800]), rel=0.25)
    assert spent[3001] == pytest.approx(2 * spent[3002], rel=0.02)


def finish_by_folding(bot, first_seat, hands):
    """What a bot loses against one that always raises, if it folds at every turn. Else None."""
    lost = 0
    for hand in range(hands):
        seat = (first_seat + hand) % 2
        actions = "r30" if seat == 1 else ""
        state = poker.Auction().parse(f"AhAd/AsAc/2h7hTc3s9d/4c5c {actions}")
        if bot.act(state.view(seat), Random(1)) != poker.FOLD:
            return None
        bot.finish(state.view(seat), -1 - seat)
        lost += 1 + seat
    return lost


@pytest.mark.parametrize("name", ["resolver:lock=true", "champion"])
@pytest.mark.parametrize(("seat", "left", "cost"), [(0, 6, 9), (1, 6, 9), (0, 5, 7), (1, 5, 8)])
def test_a_bot_locks_just_the_contests_that_folding_wins(name, seat, left, cost):
    for lead, lost in ((cost, None), (cost + 1, cost)):
        bot, view = upcard.load_bot("auction", name), poker.Auction().deal(Random(1)).view(0)
        bot.clock = 30
        for hand in range(1000 - left):
            bot.finish(view, lead if hand == 0 else 0)
        assert finish_by_folding(bot, seat, left) == lost


@pytest.mark.parametrize(("name", "clock"), [("champion:lock=false", 30), ("champion", None)])
def test_it_plays_on_if_told_to_or_outside_a_contest(name, clock):
    bot = upcard.load_bot("auction", name)
    bot.clock = clock
    bot.finish(poker.Auction().deal(Random(1)).view(0), 10_000)
    assert finish_by_folding(bot, 0, 1) is None
