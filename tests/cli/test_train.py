"""Which trainer `upcard train` picks, and how it reads its flags."""

import pytest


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
