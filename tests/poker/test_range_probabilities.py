"""Each shipped bot's answer for many hands, against the same bot when it really holds each one."""

from random import Random

import numpy as np
import pytest

import upcard
from upcard import poker
from upcard.poker.auction.resolving import StreetResolver
from upcard.poker.combos import all_combos, mask_of

CARDS = "AhKh/QsQd/2h7hTc3s9d/4c5c"
AUCTION = poker.Auction()
SOLVING_BOTS = ["champion:iterations=10", "resolver:iterations=3"]
EXACT_BOTS = ["champion:river=false", *SOLVING_BOTS]


def view_at(position, game=AUCTION):
    state = game.parse(position)
    return state.view(state.seat)


def live_hands(view):
    combos = all_combos(len(view.hole))
    return combos.cards[(combos.mask & mask_of(view.board)) == 0]


def column(answer, hands, index):
    """Return one hand's part of an answer, without the actions that it never takes."""
    rows = {action: np.broadcast_to(row, len(hands)) for action, row in answer.items()}
    return {action: row[index] for action, row in rows.items() if row[index]}


def odd_action(view, rng):
    """Return an action that seldom ends the hand, and often has a size that no bot uses."""
    amount = view.min_raise + int(rng.random() ** 8 * view.stack)
    if view.is_bidding:
        return poker.bid(min(amount, view.stack))
    return view.raise_or_call(amount) if rng.random() < 0.4 else view.check_or_call()


def views_if_holding(state, hand):
    """Play a hand again from a deal in which the seat to act gets `hand`. Return its views."""
    cards = list(state.cards)
    places = [cards.index(card) for card in state.view(state.seat).hole]
    for place, card in zip(places, hand.tolist(), strict=True):
        if card in cards:
            cards[cards.index(card)] = cards[place]
        cards[place] = card
    replayed = AUCTION.begin(state.deal._replace(cards=tuple(cards)))
    views = []
    for word in state.position().split()[1:]:
        if replayed.seat == state.seat:
            views.append(replayed.view(state.seat))
        replayed.apply(word)
    return [*views, replayed.view(state.seat)]


def after_steady_bids(name):
    bot = upcard.load_bot("auction", name)
    for their_bid in (30, 31, 30, 29, 30, 30):
        bot.finish(AUCTION.parse(f"{CARDS} r6 c b5 b{their_bid} x x").view(1), 0)
    return bot


@pytest.mark.parametrize("name", EXACT_BOTS)
@pytest.mark.parametrize("seat", [0, 1])
def test_each_row_is_the_policy_of_a_bot_that_held_that_hand_all_along(name, seat):
    rng, picker = Random(seat), np.random.default_rng(seat)
    for _ in range(4):
        state, bot = AUCTION.deal(rng), after_steady_bids(name)
        while state.seat is not None:
            view = state.view(state.seat)
            if state.seat == seat:
                hands = picker.permuted(live_hands(view), axis=1).astype(np.int8)
                shown = views_if_holding(state, picker.choice(hands))[-1]
                answer = bot.range_probabilities(shown, hands)
                assert sum(answer.values()) == pytest.approx(np.ones(len(hands)), abs=1e-9)
                for index in picker.choice(len(hands), 3):
                    *earlier, present = views_if_holding(state, hands[index])
                    holder = after_steady_bids(name)
                    for each in earlier:
                        holder.act(each, Random(0))
                    expected = holder.probabilities(present)
                    assert column(answer, hands, index) == pytest.approx(expected, abs=1e-9)
                bot.act(view, rng)
            state.apply(odd_action(view, rng))


@pytest.mark.parametrize("name", EXACT_BOTS)
@pytest.mark.parametrize("line", ["r4 r9 r20 r45 r95 r200", "r60 c b90 b80 r2", "r6 c", "r400"])
def test_all_rows_agree_with_asking_hand_by_hand(name, line):
    bot, view = after_steady_bids(name), view_at(f"{CARDS} {line}")
    hands = live_hands(view)[::23]
    answer = bot.range_probabilities(view, hands)
    for index, hand in enumerate(hands.tolist()):
        expected = bot.probabilities(view._replace(hole=tuple(hand)))
        assert column(answer, hands, index) == pytest.approx(expected, abs=1e-9)


def play(game, name, deals, asks):
    """Return the positions of some games, in which the bot may be asked before each action."""
    bot, rng, bot_rng = upcard.load_bot(game, name), Random(1), Random(2)
    positions = []
    for number in range(deals):
        state, seat = game.deal(rng), number % 2
        while state.seat is not None:
            view = state.view(state.seat)
            if state.seat != seat:
                if asks and view.max_raise:
                    ask_about_a_raise_that_is_not_made(bot, game, state)
                state.apply(odd_action(view, rng))
                continue
            if asks:
                ask(bot, view)
            state.apply(bot.act(view, bot_rng))
        bot.finish(state.view(seat), state.payoff() * (1 - 2 * seat))
        positions.append(state.position())
    return positions


def ask(bot, view):
    hands = live_hands(view)[::97]
    answer = bot.range_probabilities(view._replace(hole=tuple(hands[0].tolist())), hands)
    assert sum(answer.values()) + np.zeros(len(hands)) == pytest.approx(np.ones(len(hands)))


def ask_about_a_raise_that_is_not_made(bot, game, state):
    imagined = game.parse(state.position())
    view = imagined.view(imagined.seat)
    imagined.apply(view.raise_or_call(view.pot))
    ask(bot, imagined.view(imagined.seat))


@pytest.mark.parametrize("name", EXACT_BOTS)
def test_asking_changes_no_play(name):
    assert play(AUCTION, name, 30, asks=True) == play(AUCTION, name, 30, asks=False)


@pytest.mark.parametrize("name", SOLVING_BOTS)
def test_asking_with_another_hand_and_then_acting_takes_one_solve(name, monkeypatch):
    solves, decide = [], StreetResolver.decide
    monkeypatch.setattr(StreetResolver, "decide", lambda *given: solves.append(1) or decide(*given))
    bot, line = upcard.load_bot("auction", name), "2h7hTc3s9d/4c5c c x b1 b2 x x x x r3"
    shown = view_at(f"8s8d/QsQd/{line}")
    bot.range_probabilities(shown, live_hands(shown))
    bot.act(view_at(f"AhKh/QsQd/{line}"), Random(1))
    assert len(solves) == 1


@pytest.mark.parametrize("name", ["champion", "resolver:lock=true"])
def test_every_hand_folds_in_a_contest_that_is_already_won(name):
    bot, view = upcard.load_bot("auction", name), view_at(f"{CARDS} r6")
    bot.clock = 30.0
    bot.finish(AUCTION.parse(f"{CARDS} r6 f").view(0), 2000)
    [(action, row)] = bot.range_probabilities(view, live_hands(view)).items()
    assert action == poker.FOLD
    assert (row == 1).all()
