import runpy
import sys

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test, seed_test

import upcard
from tests.samples import KUHN, OWN_VARIANTS, ROOT, TOEPEN, VARIED_RULES, random_chart
from upcard import IllegalActionError, InputError, envs
from upcard.blackjack import policy, totals
from upcard.blackjack.simulation import simulator as simulation
from upcard.core.seeds import Key

GAMES = ["toepen", "holdem", "auction", "freezeout", KUHN]
GAMES += ["toss", "bounty", "blood-river", "swap", "leduc", *OWN_VARIANTS.values()]
ignores_masks = pytest.mark.filterwarnings("ignore:action .* is not legal")


def any_legal(masks, rng):
    return (masks * (1 + rng.random(masks.shape))).argmax(axis=-1)


# PettingZoo says these of every environment with masks that is not one of its own.
@pytest.mark.filterwarnings(
    "ignore:Observation is not a NumPy", "ignore:Observation space for each"
)
@pytest.mark.filterwarnings("ignore:Action mask numpy array is all zeros")
@pytest.mark.parametrize("game", GAMES)
def test_pettingzoo_accepts_every_game(game, capsys):
    api_test(envs.AecEnv(game), num_cycles=300)
    seed_test(lambda: envs.AecEnv(game))
    assert "Passed" in capsys.readouterr().out


@ignores_masks
@pytest.mark.parametrize("game", [*GAMES, "blackjack"])
def test_gymnasium_accepts_every_game(game):
    env = (
        gymnasium.make("upcard/Blackjack-v0")
        if game == "blackjack"
        else gymnasium.make("upcard/Versus-v0", game=game)
    )
    check_env(env.unwrapped)
    assert env.observation_space.contains(env.reset(seed=1)[0])


def test_poker_sizes_are_settable_and_the_history_is_observed():
    env = envs.AecEnv("auction", bets=[0.01, 0.02, 1, 1000], bids=[2])
    env.reset(seed=1)
    assert env.action_names[2:] == (
        "raise 0.01 pot",
        "raise 0.02 pot",
        "raise 1 pot",
        "raise 1000 pot",
        "all-in",
        "bid 2 pot",
        "bid all",
    )
    assert env.last()[0]["action_mask"].tolist() == [1, 1, 1, 0, 1, 0, 1, 0, 0]
    for action in (4, 1, 7, 8):
        env.step(action)
    assert env._state.position().endswith(" r6 c b24 b394")
    with pytest.raises(IllegalActionError, match="only"):
        env.step(0)

    game = upcard.load_game("holdem")
    ways = [game.parse(f"AhKh/QsQd/2h7hTc3s9d {actions}") for actions in ("r6 c", "c r6 c")]
    one, other = (game.codec().encode(state.view(1))[0] for state in ways)
    assert (one[:219] == other[:219]).all()
    assert (one != other).any()


def test_a_hand_that_ends_before_the_agents_turn_still_pays():
    env, rewards = envs.VersusEnv("holdem", "fold", illegal="raise"), []
    for seed in range(40):
        env.reset(seed=seed)
        rewards.append(env.step(env.action_names.index("all-in"))[1])
    assert set(rewards) == {1, 2}


def test_an_illegal_action_warns_once_and_is_flagged():
    env = envs.VersusEnv("toepen", "lowest")
    env.reset(seed=1)
    with pytest.warns(UserWarning, match="not legal"):
        assert env.step(34)[4]["fault"]
    assert env.step(99)[4]["fault"]


@pytest.mark.parametrize("rules", VARIED_RULES, ids=str)
def test_blackjack_pays_what_the_simulator_does_on_the_same_deals(rules):
    plays = policy.policy_of(random_chart(1).codes, rules)
    env, gain = envs.BlackjackEnv(rules, illegal="raise"), 0
    for number in range(3000):
        seen, info = env.reset(seed=None if number else 1)
        over = False
        while not over:
            count, is_soft, upcard_, is_two_cards, is_pair, was_split = seen[:6]
            row = (totals.soft if is_soft else totals.hard)(count)
            turn = policy.FIRST if is_two_cards else policy.LATER
            if was_split:
                turn = policy.SPLIT_HAND if info["action_mask"][2] else policy.LATER
            elif is_pair:
                turn, row = policy.PAIR, totals.ACE if is_soft else count // 2 - 2
            action = policy.ACTIONS.index(plays[upcard_ - 2, turn, row]) * info["action_mask"][1]
            seen, reward, over, _, info = env.step(action)
            gain += reward
    key = Key(np.random.default_rng(1).integers(2**63))
    assert gain == pytest.approx(
        simulation.credits(simulation.tally_rounds(rules, plays, key, range(3000)), rules)
    )


def first_results(env, steps):
    rng, results = np.random.default_rng(1), np.zeros(env.num_envs)
    seen, info = env.reset(seed=1)
    for _ in range(steps):
        seats = info["seat"]
        seen, rewards, ended, _, info = env.step(any_legal(info["action_mask"], rng))
        assert ((rewards != 0) == ended).all()
        results = np.where(results, results, rewards * (-1.0) ** seats)
    assert env.observation_space.contains(seen)
    assert results.all()
    return results


@pytest.mark.parametrize("pair", TOEPEN["pairs"][:5], ids=lambda pair: pair["b"])
def test_random_play_in_the_vector_env_wins_as_the_oracle_says(pair):
    results = first_results(envs.ToepenVectorEnv(4000, pair["b"]), 150)
    assert (results > 0).mean() == pytest.approx(pair["a_win_pct"] / 100, abs=0.025)


def test_the_vector_env_takes_any_bot_or_none_and_repeats():
    def lowest(view, rng):
        return rng.choice(view.actions) if view.is_answering else view.actions[0]

    results = first_results(envs.ToepenVectorEnv(600, lowest), 150)
    assert (results > 0).mean() == pytest.approx(0.558, abs=0.06)
    both_seats = [
        first_results(envs.ToepenVectorEnv(2000, None, encoding="summary"), 300) for _ in "ab"
    ]
    assert (both_seats[0] == both_seats[1]).all()
    assert abs(both_seats[0].mean()) < 0.07


@ignores_masks
def test_gymnasiums_vector_wrappers_work_and_illegal_actions_get_the_default():
    env = gymnasium.wrappers.vector.RecordEpisodeStatistics(envs.ToepenVectorEnv(8))
    env.reset(seed=1)
    faults = sum(env.step(env.action_space.sample())[4]["fault"].sum() for _ in range(300))
    assert faults > 1000
    assert set(map(float, env.return_queue)) <= {1, -1}
    assert len(env.return_queue) > 8
    with pytest.raises(InputError, match="8 whole numbers"):
        env.step([0])


@pytest.mark.parametrize("game", GAMES)
def test_a_policy_enters_the_arena(game):
    good = envs.as_bot(lambda observation, mask: mask.argmax(), name="first")
    result = upcard.match(game, good, envs.as_bot(lambda observation, mask: 99), 4, seed=1)
    assert (result.bots[0], result.faults[0], result.faults[1] > 0) == ("first", 0, True)


def test_a_file_can_hold_a_made_bot(cli, tmp_path):
    (tmp_path / "my.py").write_text("from upcard import envs\nbot = envs.as_bot(lambda o, m: 1)")
    assert cli.json("match holdem my.py my.py:bot -n 10")["faults"] == [0, 0]


def test_the_example_agent_learns_to_beat_its_opponent():
    result = runpy.run_path(str(ROOT / "examples" / "q_learning.py"))["result"]
    assert result.win_rate[0][1] > 0.7


def test_a_missing_extra_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "gymnasium", None)
    with pytest.raises(ImportError, match=r"pip install .*envs"):
        runpy.run_path(envs.__file__)


def test_a_misspelt_option_is_refused():
    with pytest.raises(InputError, match="does not take all of bets"):
        envs.AecEnv("toepen", bets=[1])
    with pytest.raises(upcard.RunError, match="does not take all of bet"):
        upcard.match("holdem", envs.as_bot(max, bet=[1]), "call", 2)
