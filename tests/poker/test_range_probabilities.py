"""Each shipped bot's answer for many hands, against the same bot when it really holds each one."""

from collections import Counter
from random import Random

import numpy as np
import pytest

import upcard
from upcard import poker
from upcard.poker.bots.baselines import AllIn, BidAll, Call, Fold, Raise, RandomPoker
from upcard.poker.bots.range_equity import holdem_equities, rollout_equities
from upcard.poker.combos import all_combos, mask_of, with_third_card
from upcard.poker.resolving.unsafe import ComboResolver, StreetResolver, SubgameSettings
from upcard.poker.solver.betting import BetSizes

CARDS = "AhKh/QsQd/2h7hTc3s9d/4c5c"
AUCTION = poker.Auction()
SOLVING_BOTS = ["champion:iterations=10", "resolver:iterations=3"]
EXACT_BOTS = ["champion:river=false", *SOLVING_BOTS]
VARIANTS = ["holdem", "auction", "toss", "swap", "bounty", "blood-river", "leduc"]


def view_at(position, game=AUCTION):
    state = game.parse(position)
    return state.view(state.seat)


def live_hands(view, game=AUCTION):
    combos = all_combos(len(view.hole))
    deck = mask_of(set(game.rules.deck.cards) - set(view.board))
    return combos.cards[(combos.mask & ~deck) == 0]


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
                ask(bot, game, view)
            state.apply(bot.act(view, bot_rng))
        bot.finish(state.view(seat), state.payoff() * (1 - 2 * seat))
        positions.append(state.position())
    return positions


def ask(bot, game, view):
    hands = live_hands(view, game)[::97]
    answer = bot.range_probabilities(view._replace(hole=tuple(hands[0].tolist())), hands)
    assert sum(answer.values()) + np.zeros(len(hands)) == pytest.approx(np.ones(len(hands)))


def ask_about_a_raise_that_is_not_made(bot, game, state):
    imagined = game.parse(state.position())
    view = imagined.view(imagined.seat)
    imagined.apply(view.raise_or_call(view.pot))
    ask(bot, game, imagined.view(imagined.seat))


@pytest.mark.parametrize("name", EXACT_BOTS)
def test_asking_changes_no_play(name):
    assert play(AUCTION, name, 30, asks=True) == play(AUCTION, name, 30, asks=False)


@pytest.mark.parametrize("name", ["nimoa", "random"])
@pytest.mark.parametrize("variant", VARIANTS)
def test_asking_changes_no_play_in_any_variant(variant, name):
    game = upcard.load_game(variant)
    assert play(game, name, 12, asks=True) == play(game, name, 12, asks=False)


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


def decisions(game, deals):
    """Yield the views of some played hands, each with a few hands that it could have shown."""
    rng, picker = Random(3), np.random.default_rng(3)
    for _ in range(deals):
        state = game.deal(rng)
        while state.seat is not None:
            view = state.view(state.seat)
            yield view, picker.permuted(picker.choice(live_hands(view, game), 40), axis=1)
            state.apply(odd_action(view, rng))


def holding(view, hand):
    hole = tuple(hand.tolist())
    return view._replace(hole=hole, discards=hole if view.discards else ())


@pytest.mark.parametrize("bot", [Call(), Fold(), AllIn(), Raise(), BidAll(), RandomPoker()])
@pytest.mark.parametrize("variant", ["auction:stack=30", "toss:stack=30"])
def test_a_baseline_answers_as_it_does_hand_by_hand(variant, bot):
    game = upcard.load_game(variant)
    for view, hands in decisions(game, 3):
        answer = bot.range_probabilities(view, hands)
        for index, hand in enumerate(hands[:5]):
            assert column(answer, hands, index) == bot.probabilities(holding(view, hand))


@pytest.mark.parametrize("variant", VARIANTS)
def test_nimoas_estimate_is_close_to_how_often_it_takes_each_action(variant):
    game, rng, tries = upcard.load_game(variant), Random(4), 100
    bot, distances = upcard.load_bot(game, "nimoa"), []
    for view, others in decisions(game, 5):
        hands = np.r_[[view.hole], others]
        estimate = column(bot.range_probabilities(view, hands), hands, 0)
        taken = Counter()
        for _ in range(tries):
            taken[bot.act(view, rng)] += 1 / tries
            bot.finish(view, 0)
        assert set(taken) <= set(estimate) <= set(view.actions)
        distances.append(1 - sum(min(share, estimate[each]) for each, share in taken.items()))
    assert np.mean(distances) < 0.2


@pytest.mark.parametrize("variant", VARIANTS)
def test_nimoas_estimate_does_not_depend_on_the_hand_that_is_shown(variant):
    game = upcard.load_game(variant)
    bot = upcard.load_bot(game, "nimoa")
    for view, hands in decisions(game, 3):
        answer = bot.range_probabilities(view, hands)
        np.testing.assert_equal(bot.range_probabilities(holding(view, hands[0]), hands), answer)


def test_nimoas_estimate_before_the_flop_is_exact():
    game = upcard.load_game("holdem")
    view = view_at("AsAd/4c5c/2h7hTc3s9d", game)
    hands = np.array([view.hole, poker.parse_cards("7s2d")])
    answer = upcard.load_bot(game, "nimoa:bold=true").range_probabilities(view, hands)
    raises = {poker.raise_to(2 + 399 // divisor): 0.5 for divisor in (2, 3)}
    assert column(answer, hands, 0) == raises
    assert column(answer, hands, 1) == {poker.CALL: 1}


def test_nimoa_reads_an_imagined_move_but_does_not_remember_it():
    game = upcard.load_game("holdem")
    bot, view = upcard.load_bot(game, "nimoa"), view_at("4c5c/7s2d/2h7hTc3s9d r9", game)
    hands = np.array([view.hole])
    assert column(bot.range_probabilities(view, hands), hands, 0) == {poker.FOLD: 1}
    assert bot._faces_all_in_player


@pytest.mark.parametrize("line", ["c x b1 b2", "c x b2 b1 x x", "c x b1 b1 x x x x"])
def test_the_shared_samples_give_each_hand_its_effective_strength(line):
    view = view_at(f"{CARDS} {line}")
    hands = live_hands(view)[:: 100 * len(view.hole) ** 2]
    equities = holdem_equities(view, hands)
    exact = [
        poker.strength(hand, view.board, their_cards=view.their_cards).ehs
        for hand in hands.tolist()
    ]
    assert (abs(equities.means - exact) < 4 * equities.deviations(np.inf)).all()


@pytest.mark.parametrize("line", ["", "c x", "c x dKs d9s x"])
def test_the_rollouts_give_each_hand_the_variants_own_equity(line):
    game, rng = upcard.load_game("toss"), Random(1)
    view = view_at(f"9s3hAh/Ks2d6h/3s3dKc4h {line}", game)
    hands = live_hands(view, game)[::200][:6]
    equities = rollout_equities(game.rules, view, hands)
    views = [holding(view, hand) for hand in hands]
    if view.discards:
        expected = [list(game.discard_equities(each, 20_000, rng).values()) for each in views]
    else:
        expected = [game.equity(each, 20_000, rng) for each in views]
    assert (abs(equities.means - expected) < 4 * equities.deviations(20_000)).all()


def test_a_hand_that_the_resolver_has_dropped_plays_as_the_nearest_in_strength():
    view = view_at(f"{CARDS} c x b2 b1 x x x x r3")
    ranges = [with_third_card(poker.Range("AA").weights), poker.Range("TT,65s").weights]
    street = ComboResolver(view, ranges, SubgameSettings(BetSizes((), ()), plies=2))
    kept = np.flatnonzero(ranges[1] * ((all_combos(2).mask & mask_of(view.board)) == 0))
    hands = np.array([poker.parse_cards(hand) for hand in ("7s7d", "4s5d", "ThTs")])
    stand_ins = all_combos(2).cards[kept[street.solver_hands(hands)]]
    ranks = [poker.format_cards(hand)[::2] for hand in stand_ins.tolist()]
    assert ranks == ["TT", "56", "TT"]
    assert set(stand_ins[2]) == set(hands[2])
