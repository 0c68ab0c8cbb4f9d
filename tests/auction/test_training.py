import dataclasses
import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import upcard
from tests.samples import DATA
from upcard import InputError
from upcard.core.errors import RunInterrupted
from upcard.jobs import bundling
from upcard.poker import BlueprintSettings
from upcard.poker.blueprint.format_1 import training
from upcard.poker.blueprint.format_1.flat_layout import FlatAuctionLayout
from upcard.poker.blueprint.format_1.layout import AuctionLayout
from upcard.poker.blueprint.reading import read_blueprint
from upcard.poker.blueprint.writing import write_blueprint_file
from upcard.runtime import memory, runs

TINY = BlueprintSettings(
    deals=2048, opens=(1,), reraises=(), bets=(1,), raises=(), clusters=(4,) * 4
)


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    return upcard.train("auction", TINY, out=tmp_path_factory.mktemp("run"), seed=1, workers=1)


def test_more_deals_make_a_better_bot_and_threads_do_no_harm(tiny, tmp_path):
    upcard.train("auction", TINY.replace(deals=300_000), out=tmp_path, seed=1, workers=2)
    bots = [f"{folder}:river=false,adapt=false,lock=false" for folder in (tmp_path, tiny.run)]
    assert upcard.match("auction", *bots, 3000, seed=1, workers=1).verdict == "better"


def test_an_interrupted_training_resumes_to_the_same_blueprint(tiny, tmp_path, monkeypatch):
    monkeypatch.setattr(training, "_EPOCH_BOARDS", 1)
    monkeypatch.setattr(runs, "STALE_SECONDS", 0)

    def interrupt(progress):
        if progress.done >= 500:
            raise KeyboardInterrupt

    with pytest.raises(RunInterrupted):
        upcard.train("auction", TINY, out=tmp_path, seed=1, workers=1, progress=interrupt)
    with pytest.raises(InputError, match="upcard resume"):
        upcard.load_bot("auction", tmp_path)
    assert upcard.resume(tmp_path, workers=1) == upcard.resume(tmp_path)
    resumed, unbroken = (read_blueprint(f / "blueprint.npz") for f in (tmp_path, tiny.run))
    assert np.array_equal(resumed.weights, unbroken.weights)
    assert len((tmp_path / "log.jsonl").read_text().splitlines()) == 4


def test_a_blueprint_holds_the_command_that_makes_it_again(tiny, cli):
    blueprint = read_blueprint(tiny.run / "blueprint.npz")
    again = cli.json(f"{blueprint.command.removeprefix('upcard')} --workers 1")
    assert again["deals"] == 2048
    assert np.array_equal(read_blueprint(again["weights"]).weights, blueprint.weights)


def test_a_bundled_run_takes_its_blueprint_along(tiny, tmp_path, monkeypatch):
    monkeypatch.setattr(bundling, "_step", lambda *_: None)
    run = shutil.copytree(tiny.run, tmp_path / "run")
    bundle = bundling.bundle_bot(f"{run}:river=off", out=tmp_path / "bundle").path
    shutil.rmtree(run)
    monkeypatch.chdir(bundle)
    bundled = json.loads(Path("bundle.json").read_text())["bot"]
    result = upcard.match("auction", bundled, f"{tiny.run}:river=off", 200, seed=1, workers=1)
    assert (result.plain_mean, result.faults) == (0, (0, 0))


def test_a_stored_run_of_format_1_resumes_and_plays(tmp_path):
    run = shutil.copytree(DATA / "runs" / "auction-train-1", tmp_path / "run")
    stored, manifest = read_blueprint(run / "blueprint.npz"), run / "run.json"
    assert upcard.match("auction", f"{run}:river=off", "call", 20, workers=1).faults == (0, 0)
    manifest.write_text(manifest.read_text().replace("finished", "interrupted"))
    (run / "blueprint.npz").unlink()
    assert upcard.resume(run).deals == 512
    assert np.array_equal(read_blueprint(run / "blueprint.npz").weights, stored.weights)


def test_seconds_can_end_it_first(tmp_path):
    result = upcard.train("auction", TINY.replace(deals=10**9, seconds=0.01), out=tmp_path)
    assert result.deals < 10**6


@pytest.mark.parametrize("field", ["preflop_sizes", "sizes"])
@pytest.mark.parametrize("count", [13, 14])
def test_a_blueprint_may_have_16_actions_at_a_node_and_no_more(tiny, tmp_path, field, count):
    blueprint, path = read_blueprint(tiny.run / "blueprint.npz"), tmp_path / "wide.npz"
    sizes = ((0.5,), tuple(0.5 + step / 100 for step in range(count)))
    layout = AuctionLayout(blueprint.layout.abstraction._replace(**{field: sizes}))
    weights = np.zeros(layout.size, np.uint8)
    dataclasses.replace(blueprint, layout=layout, weights=weights).write(path)
    if count == 13:
        flat = FlatAuctionLayout.from_layout(read_blueprint(path).layout)
        assert flat.nodes["action_count"].max() == 16
    else:
        with pytest.raises(InputError, match=r"14 sizes of raise .* at most 16 actions"):
            upcard.load_bot("auction", f"champion:weights={path}")


@pytest.mark.parametrize("damage", ["empty", "text", "cut", "flip", "other", "shape", "newer"])
def test_a_damaged_or_foreign_blueprint_is_refused(tiny, tmp_path, damage):
    good, path = tiny.run / "blueprint.npz", tmp_path / "bad.npz"
    data, blueprint = good.read_bytes(), read_blueprint(good)
    flipped = data[:500] + bytes([data[500] ^ 1]) + data[501:]
    path.write_bytes({"text": b"a,b\n", "cut": data[:-99], "flip": flipped}.get(damage, b""))
    if damage == "other":
        np.savez(path, weights=np.zeros(3))
    if damage == "shape":
        dataclasses.replace(blueprint, weights=blueprint.weights[1:]).write(path)
    if damage == "newer":
        write_blueprint_file(path, {"format": 99}, {})
    with pytest.raises(
        InputError, match="newer upcard" if damage == "newer" else "not a blueprint"
    ):
        upcard.load_bot("auction", f"champion:weights={path}")


@pytest.mark.parametrize("flag", ["--bets 0.5,x", "--bets 0", "--clusters 4,4", "--deals 0"])
def test_a_senseless_flag_is_refused_by_name(flag, cli, tmp_path):
    assert flag.split()[0] in cli.error(f"train auction {flag} --out run")
    assert not (tmp_path / "run").exists()


def test_a_blueprint_that_cannot_fit_is_refused_at_once(tmp_path, monkeypatch):
    monkeypatch.setattr(memory, "free_bytes", lambda: 10**8)
    with pytest.raises(InputError, match="fewer sizes"):
        upcard.train("auction", out=tmp_path)
