"""Runs of every kind, stopped in every way in real processes."""

import json
import os
import random
import signal
import subprocess
import sys
import time

import numpy as np
import psutil
import pytest

import upcard
from tests.samples import INTERRUPTIBLE_UPCARD
from upcard import InputError
from upcard.runtime.runs import read_run

pytestmark = pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")

RUNS = {
    "evolve": "blackjack evolve --population 60 --generations 60",
    "own-deals": "blackjack evolve --population 40 --generations 4 --own-deals --rounds 9999",
    "count": "blackjack count hi-lo --indices i18 --rounds 30000000",
    "toepen": "train toepen --steps 12000 --hidden 8 --games-at-once 32 --updates 1 --batch 32 "
    "--replay 2048 --warm-up 100 --epoch-steps 1000 --test-games 40 --against random",
    "auction": "train auction --deals 40000 --opens 1 --reraises 1 --bets 1 --raises 1 "
    "--clusters 4,4,4,4 --workers 1",
    "cfr": "train leduc --target 0.00002",
    "self-play": "train leduc --steps 12000 --against random",
    "solve": "solve river --iterations 400",
    "match": "match holdem nimoa random -n 12000",
    "tournament": "tournament toepen lowest random highest -n 1000",
}

# It saves at every chance, and is struck a random moment after a random save.
STRUCK = """
import os, resource, threading
from upcard.poker.blueprint.format_1 import training
from upcard.runtime import runs
runs.CHECKPOINT_SECONDS = runs.STALE_SECONDS = 0
training._EPOCH_BOARDS = 1
blows = {{
    "kill": lambda: os.kill(os.getpid(), 9),
    "ctrl-c": lambda: os.kill(os.getpid(), 2),
    "full disk": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)),
}}
saves, save = [], runs.Run._save
def counted(run):
    save(run)
    saves.append(1)
    if len(saves) == {saves}:
        threading.Timer({delay}, blows["{blow}"]).start()
runs.Run._save = counted
"""
STATUSES = {"kill": -signal.SIGKILL, "ctrl-c": 130, "full disk": 1}


def outcome(folder):
    """Return all of a run but for its times."""
    result = json.loads((folder / "result.json").read_text())
    arrays = read_run(folder).begin()
    timed = ("seconds", "spent", "checks")
    lines = map(json.loads, (folder / "log.jsonl").read_text().splitlines())
    return (
        result | {"seconds": 0, "checks": 0, "walk_seconds": 0},
        {name: np.asarray(array).tobytes() for name, array in arrays.items() if name not in timed},
        [line | {"seconds": 0} for line in lines],
        sorted(path.name for path in folder.rglob("*") if path.name != ".lock"),
    )


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(n, marks=pytest.mark.slow) for n in range(1, 9))]
)
@pytest.mark.parametrize("kind", RUNS)
def test_struck_at_random_moments_a_run_ends_as_an_unbroken_one(
    kind, seed, cli, tmp_path, monkeypatch
):
    monkeypatch.setattr("upcard.poker.blueprint.format_1.training._EPOCH_BOARDS", 1)
    line, rng = RUNS[kind] + " --seed 1" * (kind != "solve"), random.Random(f"{kind} {seed}")
    cli(f"{line} --out whole")
    words = [*line.split(), "--out", "cut"]
    for blow in rng.sample(sorted(STATUSES), 3):
        code = STRUCK.format(saves=rng.randint(1, 6), delay=rng.uniform(0, 0.01), blow=blow)
        command = [sys.executable, "-B", "-c", code + INTERRUPTIBLE_UPCARD, *words]
        done = subprocess.run(command, capture_output=True, text=True)
        assert done.returncode == STATUSES[blow], done.stderr
        assert "Traceback" not in done.stderr
        assert blow == "kill" or "upcard resume" in done.stderr
        words = ["resume", "cut", "--workers", "1"]
    printed = cli.json("resume cut --workers 1")
    assert outcome(tmp_path / "cut") == outcome(tmp_path / "whole")
    assert cli.json("resume cut") == printed


STUBBORN = """
import pathlib, time
def act(view, rng):
    pathlib.Path("thinking").touch()
    while True:
        try:
            time.sleep(60)
        except BaseException:
            pass
"""


def test_ctrl_c_stops_a_bot_that_swallows_it_and_says_how_to_go_on(tmp_path):
    (tmp_path / "stubborn.py").write_text(STUBBORN)
    words = ["match", "holdem", "stubborn.py", "call", "--out", "my run"]
    command = [sys.executable, "-c", INTERRUPTIBLE_UPCARD, *words]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as process:
        try:
            while not (tmp_path / "thinking").exists():
                assert process.poll() is None
                time.sleep(0.02)
            with pytest.raises(InputError, match="another process is writing"):
                upcard.resume(tmp_path / "my run")
            process.send_signal(signal.SIGINT)
            notes = process.communicate(timeout=50)[1]
        finally:
            process.kill()
    assert process.returncode == 130
    assert notes.endswith("Interrupted. To go on: upcard resume 'my run'\n")


# The first block waits for as long as it is held up. Each block signs in as it starts.
LAGGING = """
import pathlib, random, time
class Lagging:
    def start(self, game):
        mark = str(random.random())
        with open("started.log", "a") as log:
            print(mark, file=log)
        while pathlib.Path(f"hold-{mark}").exists():
            time.sleep(0.05)
    def act(self, view, rng):
        return view.actions[0]
"""


def test_blocks_that_ended_behind_a_slow_one_are_not_played_again(cli, tmp_path):
    (tmp_path / "lagging.py").write_text(LAGGING)
    line, signed = "match toepen lagging.py lowest -n 120 --seed 1", tmp_path / "started.log"
    whole = cli.json(f"{line} --workers 1 --out whole")
    marks = signed.read_text().split()
    signed.unlink()
    hold = tmp_path / f"hold-{marks[0]}"
    hold.touch()

    command = [sys.executable, "-c", INTERRUPTIBLE_UPCARD, *line.split()]
    with subprocess.Popen([*command, "--workers", "2", "--out", "cut"]) as process:
        try:
            while f'"early.{len(marks) // 2 - 1}"'.encode() not in saved(tmp_path / "cut"):
                assert process.poll() is None
                time.sleep(0.05)
            workers = psutil.Process(process.pid).children(recursive=True)
        finally:
            process.kill()
    while any(map(is_running, workers)):
        time.sleep(0.05)
    hold.unlink()
    signed.unlink()
    assert cli.json("resume cut --workers 1") | {"run": 0} == whole | {"run": 0}
    assert signed.read_text().split() == marks[:2]
    assert outcome(tmp_path / "cut") == outcome(tmp_path / "whole")


def is_running(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def saved(folder):
    path = folder / "checkpoint.safetensors"
    return path.read_bytes() if path.exists() else b""
