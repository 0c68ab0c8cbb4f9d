"""Every stored sample opens: for its result, and as a page."""

import json
import shutil

import pytest

from tests.samples import DATA

SAMPLES = sorted(path for path in (DATA / "runs").iterdir() if path.is_dir())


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
