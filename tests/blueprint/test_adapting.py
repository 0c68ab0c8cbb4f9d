"""What the champion learns at the table: a secret, an opponent's habits, and a safe lead."""

import functools
import math
from random import Random

import numpy as np
import pytest

import upcard
from tests.blueprint.games import SMALL, champion_with, game_named, trained
from upcard import poker
from upcard.poker.blueprint.exploitation import STACKS_AT_RISK
from upcard.poker.blueprint.opponent_habits import OpponentHabits
from upcard.poker.blueprint.secret_inference import SecretBelief
from upcard.poker.blueprint.situations import CALLS, FOLDS, situation_of
from upcard.poker.bots.contest_lock import ContestLock

BOUNTY = game_named("bounty")


def observed(belief, position, seat=0):
    hand = BOUNTY.parse(position)
    belief.observe(hand.view(seat), hand.payoff() * (1 - 2 * seat))
    return belief.probabilities(hand.view(seat))


def likely(chances):
    return {rank for rank, chance in chances.items() if chance > 0.01}


def test_a_showdown_that_the_opponent_wins_rules_ranks_in_or_out():
    belief, checks = SecretBelief(BOUNTY), "c x x x x x x x"
    assert likely(observed(belief, f"2c3d/AsAd/Kh9c7s5dJh/secret=2,9 {checks}")) == set("AK975J")
    assert likely(observed(belief, f"2c3d/AsAh/Kc8c7d4dQh/secret=2,9 {checks}")) == set("95J")
    assert belief.likely_secret(BOUNTY.parse("2c3d/AsAh/Kc8c7d4dQh/secret=2,9").view(0)) == ""
    observed(belief, f"2c3d/KsKh/Ac9d7d4dQh/secret=2,9 {checks}")
    assert belief.likely_secret(BOUNTY.parse("2c3d/AsAh/Kc8c7d4dQh/secret=2,9").view(0)) == "9"


def test_after_a_fold_the_likelihood_is_the_chance_of_holding_the_rank():
    chances = observed(SecretBelief(BOUNTY), "7s7h/Qs4d/Kh9c6s5dJh/secret=2,K c x r4 f")
    # A rank on the flop is sure to hit. Any other is among two of 47 unseen cards.
    likelihoods = {
        rank: 1
        if rank in "K96"
        else 1 - math.comb(47 - (2 if rank == "7" else 4), 2) / math.comb(47, 2)
        for rank in chances
    }
    total = sum(likelihoods.values())
    assert chances == pytest.approx(
        {rank: each / total for rank, each in likelihoods.items()}, abs=0.035
    )


def test_the_belief_starts_again_with_each_series():
    belief, position = SecretBelief(BOUNTY), "2c3d/AsAd/Kh9c7s5dJh/secret=2,9 c x x x x x x x"
    ranks = [len(likely(observed(belief, position))) for _ in range(26)]
    assert ranks == [6] * 24 + [13, 6]


@functools.cache
def blueprint_for(name):
    return trained(game_named(name), SMALL.replace(deals=60_000, buckets=12, rollouts=40_000))


def contest(game, bot, opponent, hands):
    bots, payoffs = [upcard.load_bot(game, each) for each in (bot, opponent)], []
    for number in range(hands):
        hand, seat, rng = game.deal(Random(number)), number % 2, Random(-number)
        while hand.seat is not None:
            hand.apply(bots[hand.seat ^ seat].act(hand.view(hand.seat), rng))
        payoffs.append(hand.payoff() * (1 - 2 * seat))
        bots[0].finish(hand.view(seat), payoffs[-1])
        bots[1].finish(hand.view(1 - seat), -payoffs[-1])
    return np.array(payoffs), bots[0]


@pytest.mark.parametrize(("name", "opponent"), [("holdem", "call"), ("auction", "bid-all")])
def test_it_takes_much_more_from_a_weak_bot(name, opponent, tmp_path):
    game = game_named(name)
    adapting, fixed = (
        contest(game, champion_with(blueprint_for(name), tmp_path, options), opponent, 270)[0]
        for options in ("adapt=true", "adapt=false")
    )
    gains = adapting - fixed
    assert gains.mean() > 3 * gains.std() / len(gains) ** 0.5


def test_folds_to_a_first_bet_are_not_taken_for_folds_to_a_raise():
    habits, flop, turn = OpponentHabits(game_named("holdem")), 1, 2
    to_a_bet, to_a_raise = (situation_of(0, raises, pot=20, to_call=10) for raises in (1, 2))
    usual = np.zeros_like(habits.counts)
    usual[..., [FOLDS, CALLS]] = 1
    habits.counts[flop, to_a_bet, FOLDS] = 50
    folds = habits.frequencies(usual)[turn, :, FOLDS]
    assert folds[to_a_bet] > 0.9
    assert folds[to_a_raise] == pytest.approx(0.5)


def test_against_its_own_blueprint_it_never_departs(tmp_path):
    game, fixed = game_named("holdem"), champion_with(blueprint_for("holdem"), tmp_path)
    adapting = fixed.replace("adapt=false", "adapt=true")
    assert np.array_equal(*(contest(game, bot, fixed, 600)[0] for bot in (adapting, fixed)))


def test_once_departing_has_lost_the_fixed_amount_it_keeps_to_the_blueprint(tmp_path):
    game, fixed = game_named("holdem"), champion_with(blueprint_for("holdem"), tmp_path)
    payoffs, bot = contest(game, fixed.replace("adapt=false", "adapt=true"), "call", 120)
    hand = game.parse("2c3d/AsAd/Ah9c7s5dJh c x")
    blueprints_own = upcard.load_bot(game, fixed).probabilities(hand.view(1))
    last_view = game.parse("2c3d/AsAd/Ah9c7s5dJh r400 c").view(0)
    bot.finish(last_view, 1 - STACKS_AT_RISK * 400 - payoffs[40:].sum())
    assert bot.probabilities(hand.view(1)) != blueprints_own
    bot.finish(last_view, -1)
    for _ in range(100):
        assert bot.probabilities(hand.view(1)) == blueprints_own
        bot.finish(last_view, 400)


def least_lead_that_locks(game, view, hands_left):
    for lead in range(10_000):
        lock = ContestLock(game)
        for _ in range(999 - hands_left):
            lock.end_hand(0)
        lock.end_hand(lead)
        if lock.action(view):
            return lead
    return None


def test_the_lock_allows_for_bounties():
    view = BOUNTY.parse("2c3d/AsAd/Kh9c7s5dJh/secret=2,9").view(0)
    assert least_lead_that_locks(game_named("holdem"), view, 100) == 151
    lead = least_lead_that_locks(BOUNTY, view, 100)
    # Two cards hit a rank with this chance, and a hit costs 12 or 13 chips in place of 1 or 2.
    hits = np.random.default_rng(1).binomial(100, 1 - 48 * 47 / (52 * 51), 100_000)
    assert (150 + 11 * hits).max() < lead < 100 * 12.5 / 2


def test_with_a_bounty_a_locked_bot_folds_where_it_could_check():
    lock = ContestLock(BOUNTY)
    lock.end_hand(10**5)
    assert lock.action(BOUNTY.parse("2c3d/AsAd/Kh9c7s5dJh/secret=2,9 c").view(1)) == poker.FOLD


def test_there_is_no_lock_where_a_twist_can_take_chips():
    game = game_named("examples/auction_for_a_look.py")
    lock = ContestLock(game)
    lock.end_hand(10**9)
    assert lock.action(game.deal(Random(1)).view(0)) is None
