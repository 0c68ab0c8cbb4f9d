import functools
import itertools
import random

import numpy as np
import pytest

import upcard
from tests.samples import play_out
from upcard.catalog.names import HEURISTICS
from upcard.core.seeds import Key
from upcard.learn.network import Network, layer_shapes
from upcard.learn.sparse_network import SparseNetwork
from upcard.toepen import ACTION_NAMES, FOLD, TOEP, Toepen
from upcard.toepen.bots.policy import shipped_policy
from upcard.toepen.card_sets import mask_of
from upcard.toepen.card_styles import LOWEST, RANDOM
from upcard.toepen.search.belief import MAX_HANDS
from upcard.toepen.search.opponent_model import CARD_BLIND
from upcard.toepen.search.simd_network import evaluate, pack_network
from upcard.toepen.training import measure_win_rate
from upcard.toepen.view import record_from_view

PUBLISHED = dict(zip(HEURISTICS, [0.935, 0.818, 0.89, 0.791, 0.856, 0.785], strict=True))


def some_views(games=3):
    states = itertools.chain.from_iterable(play_out("toepen", seed) for seed in range(games))
    return [state.view(state.seat) for state in states if state.seat is not None]


@pytest.mark.parametrize("name", [*HEURISTICS, "deeptoep:temperature=0.5", "balanced"])
def test_a_bot_plays_a_batch_as_it_plays_one_game(name):
    bot, rng = upcard.load_bot("toepen", name), np.random.default_rng(1)
    for view in some_views():
        counts = np.bincount(
            bot.act_in_batch(record_from_view(view).repeat(1000), rng), minlength=35
        )
        probabilities = bot.probabilities(view)
        assert counts / 1000 == pytest.approx(
            [probabilities.get(n, 0) for n in range(35)], abs=0.07
        )


def test_deeptoep_beats_every_published_cell():
    bot = upcard.load_bot("toepen", "deeptoep")
    rates = {
        name: measure_win_rate(
            bot, lambda name=name: upcard.load_bot("toepen", name), 3000, Key(1)
        ).win_rate
        for name in HEURISTICS
    }
    assert all(rates[name] > PUBLISHED[name] for name in rates)
    assert sum(rates.values()) / 6 > 0.95


def test_balanced_beats_deeptoep_and_wins_nine_in_ten_against_each_heuristic():
    bot = upcard.load_bot("toepen", "balanced")
    for name, least in {"deeptoep": 0.5, **dict.fromkeys(HEURISTICS, 0.9)}.items():
        opponent = functools.partial(upcard.load_bot, "toepen", name)
        assert measure_win_rate(bot, opponent, 4000, Key(1)).win_rate > least


def test_the_searchers_simd_network_equals_numpys():
    network, encoding, _ = shipped_policy("sparring")
    packed = pack_network(network)
    for games in map(record_from_view, some_views()):
        evaluate(packed, games[0])
        inputs, slots = encoding.encode(games)
        assert packed["outputs"][:8] == pytest.approx(network.outputs(inputs[0]), abs=1e-3)
        assert (packed["slots"] == slots[0]).all()


@pytest.mark.parametrize("hidden", [(), (5,), (64, 65), (192, 128, 7)])
def test_the_sparse_network_equals_numpys(hidden):
    rng = np.random.default_rng(1)
    layers = tuple(
        (rng.normal(0, 0.2, shape).astype("f4"), rng.normal(0, 1, shape[1]).astype("f4"))
        for shape in layer_shapes(77, hidden, 7)
    )
    network = Network(layers, "relu", dueling=True)
    observations = rng.poisson(0.3, (50, 77)).astype(np.uint8)
    found = SparseNetwork.from_network(network).advantages(observations)
    assert found == pytest.approx(network.advantages(observations), abs=1e-4)


def test_the_belief_is_bayes_rule_over_every_hand():
    actions = "Jd Qd Qs 8s 8d Ks"
    bot = upcard.load_bot("toepen", "searcher")
    view = Toepen().parse(f"Jd8s8dTh/QdQsKs9h {actions}").view(0)
    by_type = bot._likelihoods(
        0,
        view.moves,
        hand=mask_of(view.hand),
        scores=(0, 0),
        max_hands=MAX_HANDS,
        skip_network=False,
        key=1,
    )
    likelihoods = by_type[..., CARD_BLIND]
    last_cards = [hand.bit_length() - 1 for hand in bot._belief.hands[: len(likelihoods)].tolist()]
    seen = {*view.hand, *(action for _, action in view.moves)}
    assert sorted(last_cards) == [card for card in range(32) if card not in seen and card % 4]

    def expected_likelihood(name, card):
        """Ask the heuristic itself how likely its cards were, if 4% of its plays are random."""
        state = Toepen().parse(f"Jd8s8dTh/QdQsKs{ACTION_NAMES[card]}")
        total = 1
        for action in map(ACTION_NAMES.index, actions.split()):
            if state.seat == 1:
                cards = [each for each in state.view(1).actions if each != TOEP]
                probabilities = upcard.load_bot("toepen", name).probabilities(state.view(1))
                by_style = probabilities.get(action, 0) / (1 - probabilities.get(TOEP, 0))
                total *= 0.96 * by_style + 0.04 / len(cards)
            state.apply(action)
        return total

    expected = np.array(
        [[expected_likelihood(name, card) for name in ("random", "lowest")] for card in last_cards]
    )
    assert likelihoods[:, [RANDOM, LOWEST]] / likelihoods[0, RANDOM] == pytest.approx(
        expected / expected[0, 0]
    )


@pytest.mark.parametrize(("name", "style"), [("lowest", LOWEST), ("random-nofold", RANDOM)])
def test_the_searcher_works_out_whom_it_faces(name, style):
    posteriors = []
    for seed in range(5):
        *_, state = play_out("toepen", seed, ("searcher", name))
        posterior = upcard.load_bot("toepen", "searcher").type_posterior(state.view(0))
        posteriors.append(posterior[style, CARD_BLIND])
    assert np.median(posteriors) > 0.7


def test_the_searcher_bluffs_a_folder_but_not_a_caller():
    def last_action(answer):
        rounds = {
            "fold": ["Jd8s8dTh/QdQsKs9h toep fold", "Jd8s8dTh/QdQsKs9h Qd toep fold"],
            "call": [
                "Jd8s8dTh/QdQsKs9h toep call Jd Qd Qs 8s 8d Ks Th 9h",
                "Jd8s8dTh/QdQsKs9h Qd toep call Jd Qs 8s 8d Ks Th 9h",
            ],
        }[answer]
        hopeless = "JdJcJhJs/TdTcThTs Td Jd Tc Jc Th Jh Ts"
        state = Toepen().parse("; ".join([rounds[0], *rounds[1:] * 5, hopeless]))
        return upcard.load_bot("toepen", "searcher").act(state.view(0), random.Random(1))

    assert (last_action("fold"), ACTION_NAMES[last_action("call")]) == (TOEP, "Js")


def test_the_searcher_never_folds_the_game_away_or_a_sure_trick():
    bot = upcard.load_bot("toepen", "searcher")
    sure = Toepen().parse("TdTcThTs/JdJcJhJs Td Jd Tc Jc Th Jh Ts toep")
    assert bot.act(sure.view(0), random.Random(1)) == TOEP
    desperate = Toepen().parse(
        "JdQcQhQs/TdTcThKs " + "toep " * 14 + "fold; JdQcQhQs/TdTcThKs Jd toep"
    )
    assert desperate.view(0).score == 14
    assert bot.act(desperate.view(0), random.Random(1)) != FOLD


def test_the_searcher_crushes_the_heuristics():
    rates = [upcard.match("toepen", "searcher", name, 40, seed=1).win_rate for name in HEURISTICS]
    assert sum(rates) / 6 > 0.95
