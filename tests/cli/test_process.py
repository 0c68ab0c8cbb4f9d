"""What only a real process can show."""

import json
import os
import signal
import subprocess
import sys
import time

import pytest

from tests.samples import INTERRUPTIBLE_UPCARD

UPCARD = [sys.executable, "-m", "upcard"]


@pytest.mark.parametrize("words", [[], ["blackjack", "evolve"]])
def test_help_imports_nothing_heavy(words):
    command = [sys.executable, "-X", "importtime", "-m", "upcard", *words, "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "Usage: upcard" in done.stdout
    assert "typer" in imported
    assert not imported & {"numba", "numpy", "scipy"}


def test_the_first_compile_is_announced_on_stderr_and_not_repeated(tmp_path):
    env = os.environ | {"UPCARD_CACHE_DIR": str(tmp_path)}
    line = "blackjack score thorp --split-hands 1 --rounds 100 --seed 1 --json"
    command = [*UPCARD, *line.split()]
    cold, warm = (
        subprocess.run(command, env=env, capture_output=True, text=True, check=True)
        for _ in range(2)
    )
    assert cold.stderr.count("Compiling") == 1
    assert warm.stderr == ""
    assert json.loads(cold.stdout) == json.loads(warm.stdout)


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")
@pytest.mark.parametrize("how", ["SIGINT", "SIGKILL"])
def test_a_stopped_evolution_resumes_to_the_unbroken_result(cli, tmp_path, how):
    line = "blackjack evolve --preset original --population 100 --generations 100 --seed 1"
    command = [sys.executable, "-c", INTERRUPTIBLE_UPCARD, *line.split(), "--out", "cut"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        while not (tmp_path / "cut/charts/generation-005.csv").exists():
            assert process.poll() is None
            time.sleep(0.005)
        process.send_signal(getattr(signal, how))
        notes = process.stderr.read()
    if how == "SIGINT":
        assert process.returncode == 130
        assert notes.endswith("Interrupted. To go on: upcard resume cut\n")
    assert not (tmp_path / "cut/result.json").exists()
    cli("resume cut")
    cli(f"{line} --out whole")
    for name in ("result.json", "log.jsonl", "chart.csv"):
        assert (tmp_path / "cut" / name).read_text() == (tmp_path / "whole" / name).read_text()
