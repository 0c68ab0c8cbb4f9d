"""What the trainer learns is what the bot plays, in variants with every kind of phase."""

from random import Random

import numpy as np
import pytest

import upcard
from tests.blueprint.games import GAMES, champion_with, game_named, small_blueprint
from upcard import poker
from upcard.jit.kernels import kernel
from upcard.poker.blueprint.abstract_hand import (
    ABSTRACT_STATE,
    TREE_SIZE,
    AbstractTable,
    enter_stage,
    play,
)
from upcard.poker.blueprint.action_abstraction import STAGE_OVER, bid_in_band
from upcard.poker.blueprint.action_translation import real_actions
from upcard.poker.blueprint.card_abstraction import RangeBucketer
from upcard.poker.blueprint.flat_layout import FlatLayout
from upcard.poker.blueprint.public_history import stage_histories
from upcard.poker.rules.records import HAND, NOBODY

every_game = pytest.mark.parametrize("name", GAMES)


@kernel
def trainer_step(table, hands, states, action):
    if action >= 0:
        play(table, hands[0], states[0], action, TREE_SIZE)
    if hands[0].seat != NOBODY and hands[0].step != states[0].step:
        enter_stage(table, hands[0], states[0])


@every_game
def test_the_bot_finds_the_trainers_infoset_from_its_view_alone(name):
    game, rng = game_named(name), Random(1)
    _, cards, layout = small_blueprint(name).game
    table = AbstractTable.for_game(game, cards, FlatLayout.from_layout(layout))
    bucketer, states = RangeBucketer(cards, game.rules), np.zeros(1, ABSTRACT_STATE)
    [state] = states
    for number in range(200):
        hand, knows_secrets = game.deal(rng), number % 2
        hands = np.frombuffer(hand._memory, HAND).copy()
        table.deal[0] = rng.getrandbits(64), 1.0, (0.3, 0.3)
        table.cache.sight["knows_their_secret"] = knows_secrets
        state["step"], state["history_bucket"], state["earlier_raiser"] = -1, 0, NOBODY
        trainer_step(table, hands, states, -1)
        step = None
        while hand.seat is not None:
            view = hand.view(hand.seat)
            public = stage_histories(view, game.rules, game.stakes)[-1].state
            theirs = hand.view(1 - hand.seat).secret * knows_secrets
            [choice] = bucketer.choices(public.stage, view, np.array([view.hole]), theirs)
            block = layout.number_of(public), view.seat
            row = layout.starts[block] + choice["bucket"] * layout.action_counts[block]
            assert row == state["rows"][view.seat], hand.position()

            if hand.step != step:
                step, index = hand.step, 0
            if index == STAGE_OVER:
                break
            node = layout.tree_of(block[0]).nodes[index]
            [place] = rng.choices(range(len(node.actions)), _mostly_passive(node))
            if view.is_bidding:
                action = poker.bid(bid_in_band(place, 0.3, view.pot, view.stack))
            elif view.discards:
                action = poker.discard(int(choice["discards"][place]))
            else:
                action = real_actions(node, view)[place]
            hand.apply(action)
            trainer_step(table, hands, states, place)
            index = node.actions[place].child
            assert hands[0]["stacks"].tolist() == [hand.view(s).stack for s in (0, 1)]
        else:
            assert hands[0]["payoff"] == hand.payoff()


def _mostly_passive(node):
    is_fold = [action.kind == poker.rules.records.FOLD for action in node.actions]
    return [0.1 if folds else 1 / (1 + place) for place, folds in enumerate(is_fold)]


@every_game
def test_it_plays_without_a_fault_against_every_size(name, tmp_path):
    bot = champion_with(small_blueprint(name), tmp_path, "adapt=true")
    result = upcard.match(game_named(name), bot, "random", 200, seed=1, workers=1, luck=False)
    assert result.faults == (0, 0)


@every_game
def test_a_range_has_the_probabilities_of_each_of_its_hands(name, tmp_path):
    game, rng = game_named(name), Random(2)
    bot = upcard.load_bot(game, champion_with(small_blueprint(name), tmp_path))
    wild = upcard.load_bot(game, "random")
    for _ in range(20):
        hand = game.deal(rng)
        while hand.seat is not None:
            view = hand.view(hand.seat)
            theirs, dead = view.seen_cards()
            free = sorted(set(game.rules.deck.cards) - {*view.board, *theirs, *dead})
            hands = np.array([rng.sample(free, len(view.hole)) for _ in range(3)] + [view.hole])
            stated = bot.range_probabilities(view, hands)
            assert sum(stated.values()) == pytest.approx(np.ones(len(hands)))
            own = {action: chances[-1] for action, chances in stated.items() if chances[-1]}
            assert own == bot.probabilities(view)
            assert all(action in view.actions for action in own)
            hand.apply(view.check_or_call() if rng.random() < 0.6 else wild.act(view, rng))


@pytest.mark.parametrize("stakes", ["stack=7", "stack=50/3000", "stack=1000000000", "ante=5"])
def test_it_plays_at_other_stakes_than_it_was_trained_for(stakes, tmp_path):
    bot = champion_with(small_blueprint("auction"), tmp_path)
    result = upcard.match(f"auction:{stakes}", bot, "random", 100, seed=1, workers=1, luck=False)
    assert result.faults == (0, 0)
