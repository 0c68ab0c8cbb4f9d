import random

import pytest

import upcard
from upcard import poker

BOARD = "2h7hTc3s9d"


def answers(position, bot="nimoa", game="freezeout", tries=300):
    state = upcard.load_game(game).parse(position)
    player, rng = upcard.load_bot(game, bot), random.Random(1)
    return {player.act(state.view(state.seat), rng) for _ in range(tries)}


@pytest.mark.parametrize(
    ("hole", "plain", "bold"),
    [
        ("AsAd", (24, 37), (2, 3)),
        ("JsJd", (38, 51), (3, 7)),
        ("AsKd", (52, 65), (6, 13)),
        ("Ks5d", (66, 80), (12, 23)),
    ],
)
def test_it_raises_by_its_stack_over_a_divisor_of_its_tier(hole, plain, bold):
    for bot, (least, most) in (("nimoa", plain), ("nimoa:bold=true", bold)):
        expected = {poker.raise_to(2 + 999 // divisor) for divisor in range(least, most + 1)}
        assert answers(f"{hole}/4c5c/{BOARD}", bot) == expected


def test_a_near_certain_hand_goes_all_in_for_what_the_opponent_has():
    position = f"AsAd/4c5c/{BOARD} r500 c x x x x x x; 4c5c/AhKh/2h7hTh3s9d c x"
    assert answers(position) == {poker.raise_to(498)}


def test_it_folds_a_weak_hand_unless_merit_is_above_one():
    assert answers(f"4c5c/8s4d/{BOARD} r1000") == {poker.FOLD}
    assert answers(f"4c5c/8s4d/{BOARD} r4") == {poker.CALL}


def test_it_takes_the_opponent_for_an_all_in_player_until_it_does_less():
    def suspects(position):
        state, bot = poker.Freezeout().parse(position), upcard.load_bot("freezeout", "nimoa")
        bot.act(state.view(state.seat), random.Random(1))
        return bot._faces_all_in_player

    assert suspects(f"4c5c/Ks5d/{BOARD} r1000")
    assert not suspects(f"4c5c/Ks5d/{BOARD} r999")
    assert not suspects(f"4c5c/Ks5d/{BOARD} f; Ks5d/4c5c/{BOARD}")


def test_it_only_calls_once_it_has_put_in_its_tiers_share():
    assert answers(f"Ks5d/4c5c/{BOARD} r300 r600") == {poker.CALL}


def test_it_bids_its_chance_times_the_pot():
    chance = poker.strength("QsQd", "2h7hTc").ehs
    position = f"AhKh/QsQd/{BOARD}/4c5c r50 c"
    bids = answers(position, "nimoa:samples=exact,bid=2", "auction", 3)
    assert bids == {poker.bid(round(2 * chance * 100))}


def test_its_sampled_chance_is_unbiased_and_found_once_a_street():
    view, rng = poker.Holdem().parse(f"AhKh/QsQd/{BOARD} c x").view(0), random.Random(1)
    chances = [upcard.load_bot("holdem", "nimoa").chance(view, rng) for _ in range(200)]
    assert sum(chances) / 200 == pytest.approx(poker.strength("AhKh", "2h7hTc").ehs, abs=0.008)
    bot = upcard.load_bot("holdem", "nimoa")
    assert len(set(chances)) > 1 == len({bot.chance(view, rng) for _ in range(9)})


@pytest.mark.parametrize("opponent", ["random", "call", "fold", "allin", "raise"])
def test_it_beats_the_baselines_at_freezeout(opponent):
    games = 1000 if opponent in ("allin", "random") else 100
    assert upcard.match("freezeout", "nimoa", opponent, games, seed=7).verdict == "better"
