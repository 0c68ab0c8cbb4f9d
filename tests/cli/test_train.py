"""Which trainer `upcard train` picks, and how it reads its flags."""

import pytest

import upcard
from upcard import InputError
from upcard.jobs import training


@pytest.mark.parametrize(
    ("line", "command"),
    [
        ("toepen --steps 100", "toepen"),
        ("--steps 100 toepen", "toepen"),
        ("--no-dueling --steps=100 toepen", "toepen"),
        ("--deals 100 auction", "auction"),
        ("--minutes 5 leaves", "leaves"),
        ("--out toepen leduc", "GAME"),
        ("toepen --minutes 5", "GAME"),
        ("--minutes=5 auction", "GAME"),
        ("auction --deals 100 --no-measure", "GAME"),
        ("auction --against call", "GAME"),
        ("--seed 1", "GAME"),
    ],
)
def test_the_game_and_the_flags_pick_the_trainer_in_any_order(cli, line, command):
    usage = cli(f"train {line} --help").stdout.splitlines()[0]
    assert usage.endswith(f" train {command} [OPTIONS]")


@pytest.mark.parametrize("game", ["holdem", "auction"])
def test_training_against_a_bot_learns_a_best_response(game, monkeypatch, tmp_path):
    monkeypatch.setattr(training, "train_by_self_play", lambda *_, against, **__: against)
    assert upcard.train(game, against="call", out=tmp_path) == "call"


def test_a_target_is_refused_for_a_blueprint_that_goes_on(tmp_path):
    with pytest.raises(InputError, match="target is for solving a game"):
        upcard.train("toss", start_from=tmp_path, target=0.1, out=tmp_path / "run")


@pytest.mark.parametrize("game", ["toss", "auction"])
def test_a_bet_size_that_looks_like_a_percentage_is_warned_of(cli, game):
    printed = cli.error(f"train {game} --bets 33,50%,6 --deals 0")
    assert "--bets 33 is read as 33 times the pot. For a percentage, write 33%." in printed
    assert printed.count("warning:") == 1
