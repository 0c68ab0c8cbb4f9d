"""The network's values against the variant's own rollouts, and what its buckets tell apart."""

import functools
from random import Random

import numpy as np
import pytest

from tests.blueprint.games import game_named
from upcard import poker
from upcard.poker.blueprint.card_abstraction import RangeBucketer
from upcard.poker.blueprint.card_learning import learn_card_abstraction
from upcard.poker.blueprint.feature_network import VALUE
from upcard.poker.blueprint.stages import first_steps, stage_of_step


@functools.cache
def cards_of(name):
    game = game_named(name)
    counts = [400] + [80] * (len(first_steps(game.rules)) - 1)
    return learn_card_abstraction(game, counts, 200_000, seed=1)


def choices_at(name, hand, hands=None, their_secret=""):
    game, view = game_named(name), hand.view(hand.seat)
    stage = stage_of_step(game.rules)[hand.step]
    hands = np.array([view.hole] if hands is None else hands)
    choices = RangeBucketer(cards_of(name), game.rules).choices(stage, view, hands, their_secret)
    return choices, cards_of(name).centroids_of(stage)[choices["bucket"]]


def value_in(name, position, their_secret=""):
    _, [centroid] = choices_at(name, game_named(name).parse(position), None, their_secret)
    return centroid[VALUE]


@pytest.mark.parametrize("name", ["holdem", "blood-river"])
def test_a_buckets_value_is_the_equity_that_plain_rollouts_find(name):
    game, rng, errors = game_named(name), Random(1), []
    for _ in range(60):
        hand = game.deal(rng)
        while hand.seat is not None:
            view = hand.view(hand.seat)
            _, [centroid] = choices_at(name, hand)
            errors.append((centroid[VALUE] + 1) / 2 - game.equity(view, 4000, rng))
            hand.apply(view.check_or_call())
    assert np.sqrt(np.mean(np.square(errors))) < 0.045


def test_the_first_stage_of_holdem_has_a_bucket_for_each_starting_hand():
    combos = [(low, high) for high in range(52) for low in range(high)]
    choices, _ = choices_at("holdem", game_named("holdem").deal(Random(1)), combos)
    kinds = [(high // 4, low // 4, high % 4 == low % 4) for low, high in combos]
    pairs = set(zip(kinds, choices["bucket"].tolist(), strict=True))
    assert len(pairs) == len(set(choices["bucket"].tolist())) == 169


def test_a_draw_and_a_made_hand_of_like_equity_are_far_apart():
    hand = game_named("holdem").parse("2c3c/4d4s/Kh9h2s7c8d c x")
    holes = [poker.parse_cards(text) for text in ("7h5h", "8h6h", "4d4s")]
    _, (draw, other_draw, pair) = choices_at("holdem", hand, holes)
    assert abs(draw[VALUE] - pair[VALUE]) < 0.25
    assert np.linalg.norm(draw - pair) > 2 * np.linalg.norm(draw - other_draw)


def test_a_bounty_is_priced_without_any_code_for_it():
    flop = "3c4d/Ks8d/8h5c2sJdQd/secret=A,{} c x"
    hit, miss = (value_in("bounty", flop.format(rank)) for rank in "56")
    assert hit > miss + 0.3
    they_hit, they_may_miss = (value_in("bounty", flop.format("6"), rank) for rank in "57")
    assert they_hit < they_may_miss - 0.05


def test_a_card_that_was_seen_counts():
    look = "examples/auction_for_a_look.py"
    seen = [f"{card}3d/Ks8d/Ah8h5c2sJd/draws=00 c x b30 b10" for card in ("As", "4s")]
    behind, ahead = (value_in(look, position) for position in seen)
    assert behind < -0.3 < 0.3 < ahead


def test_the_best_discard_loses_little_against_plain_rollouts():
    game, rng, losses = game_named("toss"), Random(1), []
    for _ in range(100):
        hand = game.deal(rng)
        hand.apply("call")
        hand.apply("check")
        [choice], _ = choices_at("toss", hand)
        equities = game.discard_equities(hand.view(hand.seat), 3000, rng)
        best, second = choice["discards"].tolist()
        assert best != second in equities
        losses.append((max(equities.values()) - equities[best], np.ptp(list(equities.values()))))
    loss, spread = np.mean(losses, axis=0)
    assert loss < spread / 4
