"""Training a blueprint for any variant: its strength, its run, and its file."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import upcard
from tests.blueprint.games import SMALL, champion_with, trained
from tests.evaluation.variants import TINY
from upcard import InputError, poker
from upcard.core.errors import RunInterrupted
from upcard.jobs import blueprint_training, bundling
from upcard.poker import MccfrSettings
from upcard.poker.blueprint import training
from upcard.poker.blueprint.abstract_game import AbstractGame
from upcard.poker.blueprint.reading import read_blueprint
from upcard.poker.blueprint.writing import write_blueprint_file
from upcard.runtime import memory, runs

QUICK = SMALL.replace(deals=4096)
FLAGS = " ".join(QUICK.flags())


@pytest.fixture(scope="module")
def quick(tmp_path_factory):
    return upcard.train("toss", QUICK, out=tmp_path_factory.mktemp("run"), seed=1, workers=1)


def weights_of(result):
    return read_blueprint(result.weights).weights


def test_at_leduc_it_comes_within_two_hundredths_of_an_equilibrium(tmp_path):
    settings = MccfrSettings(deals=2_500_000, measure=False)
    result = upcard.train("leduc", settings, out=tmp_path, seed=1, workers=1)
    assert upcard.exploit("leduc", f"{result.run}:adapt=false,lock=false").exploitability < 0.02


@pytest.mark.parametrize("name", ["toss", "muck", "passing", "telling", "jacks"])
def test_in_a_tiny_variant_it_is_a_tenth_as_exploitable_as_calling(name, tmp_path):
    blueprint = trained(TINY[name], MccfrSettings(deals=60_000, rollouts=20_000, buckets=100))
    own, of_calling = (
        upcard.exploit(TINY[name], bot, method="exact").exploitability
        for bot in (champion_with(blueprint, tmp_path), "call")
    )
    assert own < of_calling / 10


def test_more_deals_make_a_better_bot_and_threads_do_no_harm(quick, tmp_path):
    more = MccfrSettings(deals=51_200)
    longer = upcard.train("toss", more, start_from=quick.run, out=tmp_path, seed=1, workers=2)
    assert (longer.deals, longer.choices) == (4096 + 51_200, quick.choices)
    bots = [f"{result.run}:adapt=false,lock=false" for result in (longer, quick)]
    # Racing threads train another bot each time, so its lead must be many standard errors.
    result = upcard.match("toss", *bots, 12_000, seed=1, workers=1, aivat=False)
    assert result.verdict == "better"


def test_going_on_from_a_run_is_the_same_as_one_longer_run(quick, tmp_path):
    how = {"seed": 1, "workers": 1}
    half = upcard.train("toss", QUICK.replace(deals=2048), out=tmp_path / "half", **how)
    rest = MccfrSettings(deals=2048)
    whole = upcard.train("toss", rest, start_from=half.run, out=tmp_path / "whole", **how)
    assert np.array_equal(weights_of(whole), weights_of(quick))


@pytest.mark.parametrize("share", [0, 500])
def test_an_interrupted_training_resumes_to_the_same_blueprint(quick, share, tmp_path, monkeypatch):
    monkeypatch.setattr(training, "_EPOCH_DEALS", 1024)
    monkeypatch.setattr(runs, "STALE_SECONDS", 0)

    def interrupt(progress):
        if progress.total > 1 and progress.done >= share:
            raise KeyboardInterrupt

    with pytest.raises(RunInterrupted):
        upcard.train("toss", QUICK, out=tmp_path, seed=1, workers=1, progress=interrupt)
    with pytest.raises(InputError, match="upcard resume"):
        upcard.load_bot("toss", tmp_path)
    resumed = upcard.resume(tmp_path, workers=1)
    assert resumed == upcard.resume(tmp_path)
    assert np.array_equal(weights_of(resumed), weights_of(quick))
    assert len((tmp_path / "log.jsonl").read_text().splitlines()) == 4


def test_a_training_does_not_resume_under_other_rules(tmp_path, monkeypatch):
    monkeypatch.setattr(training, "_EPOCH_DEALS", 1024)
    monkeypatch.setattr(runs, "STALE_SECONDS", 0)

    def interrupt(progress):
        if progress.done:
            raise KeyboardInterrupt

    with pytest.raises(RunInterrupted):
        upcard.train("toss", QUICK, out=tmp_path, seed=1, workers=1, progress=interrupt)
    monkeypatch.setattr(AbstractGame, "fits", lambda *_: False)
    with pytest.raises(InputError, match="this training was for other rules"):
        upcard.resume(tmp_path, workers=1)


def test_a_blueprint_holds_the_command_that_makes_it_again(quick, cli):
    command = read_blueprint(quick.weights).command
    again = cli.json(f"{command.removeprefix('upcard')} --workers 1")
    assert (again["method"], again["deals"]) == ("blueprint", 4096)
    assert np.array_equal(read_blueprint(Path(again["weights"])).weights, weights_of(quick))


def test_minutes_alone_train_a_blueprint_for_a_users_file(cli):
    shutil.copy(Path(poker.__file__).parent / "rules" / "variants" / "swap.toml", "mine.toml")
    result = cli.json("train mine.toml --minutes 0.002 --out run")
    assert (result["method"], result["game"]) == ("blueprint", "mine.toml")
    assert result["settings"]["buckets"] < MccfrSettings(minutes=60).completed(2).buckets
    assert cli.json("match mine.toml run call -n 20 --no-aivat")["faults"] == [0, 0]


def test_it_measures_its_strength_as_it_goes_and_the_report_shows_that(cli, monkeypatch):
    monkeypatch.setattr(training, "_EPOCH_DEALS", 1024)
    monkeypatch.setattr(blueprint_training, "_LEAST_CORE_SECONDS_TO_MEASURE", 0)
    monkeypatch.setattr(training, "_MOST_SHARE_FOR_A_CHECK", 10**9)
    result = cli.json("train leduc --deals 8192 --rollouts 2000 --seed 1 --workers 1 --out run")
    assert [check["deals"] for check in result["strength"]] == [1024, 2048, 4096, 8192]
    last, page = result["strength"][-1], Path(cli.json("report run")["path"]).read_text("utf-8")
    assert f"wins {last['mean']:+.2f} ± {last['stderr']:.2f} chips a hand from nimoa" in page
    assert f"{last['lbr']:.2f} ± {last['lbr_stderr']:.2f}" in page


def test_a_bundled_run_takes_its_blueprint_and_no_other(quick, tmp_path, monkeypatch):
    monkeypatch.setattr(bundling, "_step", lambda *_: None)
    run = shutil.copytree(quick.run, tmp_path / "run")
    bundle = bundling.bundle_bot(str(run), game="2026", out=tmp_path / "bundle").path
    shutil.rmtree(run)
    monkeypatch.chdir(bundle)
    assert [file.name for file in Path().rglob("*.npz") if "blueprint" in str(file)] == [
        "blueprint.npz"
    ]
    bundled = json.loads(Path("bundle.json").read_text())["bot"]
    result = upcard.match("toss", bundled, str(quick.run), 60, seed=1, workers=1, aivat=False)
    assert (result.plain_mean, result.faults) == (0, (0, 0))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("train toss --bets 0.5,x", "--bets"),
        ("train toss --buckets 1", "--buckets"),
        ("train toss --deals 0", "--deals"),
        ("train toss --method blueprint --target 0.1", "--target does not apply"),
        ("train toss --method self-play --buckets 9", "--buckets does not apply"),
        ("train toepen --method blueprint", "one hand of a poker variant"),
        ("train freezeout --method blueprint", "one hand of a poker variant"),
        ("train holdem:stack=1 --method blueprint", "no player ever has a choice"),
        ("train toss --from nowhere", "nowhere"),
        ("train toss --from RUN --buckets 9", "--buckets cannot change"),
        ("train holdem --from RUN", "a game with other rules"),
        ("train toss --from RUN --method self-play", "only the method blueprint"),
        ("match swap champion call", "upcard train GAME --minutes 60"),
    ],
)
def test_a_senseless_request_is_refused_with_its_cause(line, message, quick, cli):
    assert message in " ".join(
        cli.error(f"{line.replace('RUN', str(quick.run))} --out new").split()
    )
    assert not Path("new").exists()


def test_a_run_refuses_to_play_a_game_with_other_rules(quick):
    with pytest.raises(InputError, match="trained for a game with other rules"):
        upcard.match("holdem", quick.run, "call", workers=1)


def test_buckets_are_cut_to_fit_the_memory_unless_they_were_asked_for(tmp_path, monkeypatch):
    roomy = upcard.train("holdem", SMALL.replace(buckets=None), out=tmp_path / "roomy", seed=1)
    monkeypatch.setattr(memory, "free_bytes", lambda: 20 * roomy.choices)
    tight = upcard.train("holdem", SMALL.replace(buckets=None), out=tmp_path / "tight", seed=1)
    assert tight.settings["buckets"] == roomy.settings["buckets"] // 2
    with pytest.raises(InputError, match=r"of memory.* Use \d+ buckets, or fewer sizes"):
        upcard.train("holdem", SMALL.replace(buckets=200), out=tmp_path / "large")


def _edit_description(arrays, **changes):
    description = json.loads(arrays["abstraction"].tobytes()) | changes
    return {"abstraction": np.frombuffer(json.dumps(description).encode(), np.uint8)}


DAMAGE = {
    "short weights": lambda arrays: {"weights": arrays["weights"][1:]},
    "wide weights": lambda arrays: {"weights": arrays["weights"].astype(np.int64)},
    "far input": lambda arrays: {"inputs": arrays["inputs"] + 10**9},
    "few centroids": lambda arrays: {"centroids": arrays["centroids"][1:]},
    "not numbers": lambda arrays: {"output_weights": arrays["output_weights"] * np.nan},
    "no states": lambda arrays: _edit_description(arrays, states=[]),
    "no trees": lambda arrays: _edit_description(arrays, trees=[]),
    "a circle": lambda arrays: _edit_description(arrays, trees=[[0, 0, [[0, [[2, 0, 0]]]]]]),
    "no stages": lambda arrays: _edit_description(arrays, bucket_counts=[]),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_blueprint_whose_parts_do_not_fit_is_refused(quick, damage, tmp_path):
    with np.load(quick.weights) as file:
        arrays = dict(file)
    notes = json.loads(arrays.pop("notes").item())
    write_blueprint_file(tmp_path / "bad.npz", notes, arrays | DAMAGE[damage](arrays))
    with pytest.raises(InputError, match="not a blueprint"):
        upcard.load_bot("toss", f"champion:weights={tmp_path / 'bad.npz'}")
