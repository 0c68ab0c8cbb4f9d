"""Every stored run opens, for its result and as a page, and a stopped one goes on."""

import json
import shutil

import numpy as np
import pytest
from safetensors.numpy import load_file

import upcard
from tests.samples import DATA
from upcard import poker

# The runs that are named as stopped have a test of their own, below.
SAMPLES = sorted(
    path for path in (DATA / "runs").iterdir() if path.is_dir() and "stopped" not in path.name
)
KINDS = ("match", "tournament", "blackjack-evolve", "solve", "toepen-train", "auction-train")
# A run of format 1 is named for the release that made it, and a later one for its format.
KINDS_AND_VERSIONS = [
    *((kind, "235570d") for kind in KINDS),
    *(
        (kind, "2")
        for kind in ("match", "tournament", "cfr-train", "match-aivat", "blueprint-train")
    ),
    ("blackjack-count", "2"),
    ("blackjack-evolve-count", "2"),
]
# These describe the machine or the folder, and not the result.
INCIDENTAL = ("run", "chart", "weights", "seconds", "walk_seconds", "memory_bytes")
# Single-precision arithmetic differs a little between processors.
TOLERANCES = {"solve": 1e-2, "toepen-train": 1e-3, "auction-train": 1e-2, "blueprint-train": 1e-2}


def without_paths(result):
    return {key: value for key, value in result.items() if key not in ("run", "chart", "weights")}


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample.name)
def test_it_resumes_and_has_a_report(sample, cli, tmp_path):
    shutil.copytree(sample, "run")
    result = cli.json("resume run")
    if (sample / "result.json").exists():
        stored = without_paths(json.loads((sample / "result.json").read_text()))
        assert stored.keys() <= result.keys()
        for key, value in stored.items():
            if isinstance(value, int | float | str):
                assert result[key] == pytest.approx(value)
    assert "not finished" not in (tmp_path / cli.json("report run")["path"]).read_text("utf-8")


@pytest.mark.parametrize("name", ["blackjack-evolve-1", "match-1", "toepen-train-1"])
def test_one_stopped_within_a_step_ends_as_its_finished_twin(name, cli):
    shutil.copytree(DATA / "runs" / f"{name}-midway", "run")
    expected = json.loads((DATA / "runs" / f"{name}-finished" / "result.json").read_text())
    result = cli.json("resume run")
    # A network's arithmetic differs between processors, so only its counts are compared.
    keys = {"generations", "n", "mean", "stderr", "steps"} & expected.keys()
    assert {key: result[key] for key in keys} == {key: expected[key] for key in keys} != {}


def flattened(value, path=""):
    """Return every number and word in some JSON by its path, apart from the incidental ones."""
    if not isinstance(value, dict | list):
        return {path: value}
    found = {}
    for key, item in value.items() if isinstance(value, dict) else enumerate(value):
        if key not in INCIDENTAL:
            found |= flattened(item, f"{path}/{key}")
    return found


def assert_contains(found, stored, tolerance=1e-9):
    """A later release may add keys, but must keep those that were stored, with their values."""
    found, stored = flattened(found), flattened(stored)
    kept = {path: value for path, value in found.items() if path in stored}
    assert kept == pytest.approx(stored, abs=tolerance)


def log_of(run):
    return [json.loads(line) for line in (run / "log.jsonl").read_text().splitlines()]


@pytest.mark.parametrize(("kind", "version"), KINDS_AND_VERSIONS)
def test_a_finished_run_gives_its_whole_result(kind, version, cli):
    sample = DATA / "runs" / f"{kind}-{version}-finished"
    shutil.copytree(sample, "run")
    stored = json.loads((sample / "result.json").read_text())
    assert_contains(cli.json("resume run"), stored, 1e-5 if kind == "solve" else 1e-9)


@pytest.mark.parametrize(("kind", "version"), KINDS_AND_VERSIONS)
def test_a_stopped_run_ends_as_the_unbroken_one_did(kind, version, cli, tmp_path):
    stopped = DATA / "runs" / f"{kind}-{version}-stopped"
    unbroken = DATA / "runs" / f"{kind}-{version}-finished"
    run, tolerance = shutil.copytree(stopped, tmp_path / "run"), TOLERANCES.get(kind, 1e-9)
    result = cli.json("resume run --workers 1")

    expected = json.loads((unbroken / "result.json").read_text())
    if (kind, version) == ("tournament", "235570d"):
        # That release narrowed the ranks on two deals a pair, which cannot tell any bots apart.
        expected["ranking"] = [row | {"rank_range": [1, 3]} for row in expected["ranking"]]
        del expected["warnings"]
    assert_contains(result, expected, tolerance)
    assert_contains(log_of(run), log_of(unbroken), tolerance)
    # A run that started again would have logged other times.
    assert log_of(run)[: len(log_of(stopped))] == log_of(stopped) != []
    if kind == "blackjack-evolve":
        assert (run / "chart.csv").read_text() == (unbroken / "chart.csv").read_text()
    if kind == "toepen-train":
        weights = load_file(run / "weights.safetensors")
        for name, stored in load_file(unbroken / "weights.safetensors").items():
            np.testing.assert_allclose(weights[name], stored, atol=1e-4)
    if kind == "auction-train":
        with np.load(run / "blueprint.npz") as made, np.load(unbroken / "blueprint.npz") as stored:
            used = (made["weights"] > 0) | (stored["weights"] > 0)
            assert np.mean(made["weights"][used] == stored["weights"][used]) > 0.99


def test_a_stopped_solve_of_many_flops_ends_as_a_fresh_one_does(cli):
    shutil.copytree(DATA / "runs" / "solve-flops-2-stopped", "run")
    result = upcard.resume("run")
    as_stored = {"iterations": 20, "bits": 16, "lookahead": False}
    fresh = poker.solve_flops(result.spot, ["Kd7h2c", "9s8s2d:3"], **as_stored)
    assert result.ev == pytest.approx(fresh.ev, abs=0.01)


def test_a_stopped_review_keeps_its_first_hand_and_solves_the_second(cli):
    shutil.copytree(DATA / "runs" / "review-2-stopped", "run")
    result = cli.json("resume run")
    assert {each["hand"] for each in result["decisions"]} == {"1001", "1002"}
    assert all(poker.read_spot(each["spot"]).board == each["board"] for each in result["decisions"])
