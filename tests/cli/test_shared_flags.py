"""A flag means the same in every command that has it."""

import json
from pathlib import Path

import pytest

from tests.interface.commands import SPOT, commands
from tests.samples import DATA


def test_every_command_that_makes_a_run_takes_a_seed_and_workers():
    flags = {name: {each.opts[0]: each for each in command.params} for name, command in commands()}
    run_makers = [
        name
        for name, own in flags.items()
        if "--out" in own and "run" in own["--out"].help and own["--out"].metavar == "DIR"
    ]
    assert {"upcard import", "upcard review", "upcard train GAME"} <= set(run_makers)
    assert [name for name in run_makers if not {"--seed", "--workers"} <= flags[name].keys()] == []


def test_an_import_is_the_same_with_any_seed_and_workers(cli):
    line = f"import {DATA / 'pokerbots' / 'gamelog.txt'}"
    plain, flagged = cli.json(line), cli.json(f"{line} --seed 7 --workers 2")
    assert plain | {"run": None} == flagged | {"run": None}


def test_odds_joins_repeated_boards_and_dead_cards_as_equity_does(cli):
    result = cli.json("odds AsAc --board AhKsTc --board 2d --dead 3c --dead 4c")
    # 44 cards are left, and only the last ace makes four of a kind.
    assert result["categories"]["four of a kind"] == pytest.approx(1 / 44)


def test_a_solve_takes_its_time_limit_in_minutes_too(cli):
    cli(f"solve {SPOT} --minutes 0.5 --iterations 2 --out minutes")
    cli(f"solve {SPOT} --seconds 30 --iterations 2 --out seconds")
    in_minutes, in_seconds = (
        json.loads(Path(run, "run.json").read_text())["settings"] for run in ("minutes", "seconds")
    )
    assert in_minutes == in_seconds
    assert "only one of the two" in cli.error(f"solve {SPOT} --minutes 1 --seconds 1")
    assert "--minutes must be greater than 0" in cli.error(f"solve {SPOT} --minutes 0")


def test_a_check_takes_its_game_first_as_a_match_does(cli):
    before, flagged = (
        cli.json(f"bot check {words}") for words in ("toss call", "call --game toss")
    )
    assert before["cases"] == flagged["cases"] != cli.json("bot check call")["cases"]
    assert "one bot" in cli.error("bot check toss call --game toss")


def test_a_file_that_is_given_as_a_run_is_called_a_file(cli, tmp_path):
    (tmp_path / "chart.csv").touch()
    assert "it is a file" in cli.error("report chart.csv")
