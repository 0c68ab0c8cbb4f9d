import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

import upcard
from upcard import InputError, RunError, catalog, envs
from upcard.catalog.trial import opened_in_trial
from upcard.jobs import bundling
from upcard.poker.pokerbots import connection
from upcard.poker.value_network.network_file import SHIPPED_FILE
from upcard.runtime.subprocesses import OUTPUT_CAP


def survivors(mock, seconds=30):
    """Return those of the mock's processes that still run after a while."""
    deadline = time.monotonic() + seconds
    while True:
        alive = []
        for pid in map(int, (mock / "pids").read_text().split()):
            try:
                alive += [pid] * (psutil.Process(pid).status() != psutil.STATUS_ZOMBIE)
            except psutil.NoSuchProcess:
                continue
        if not alive or time.monotonic() > deadline:
            return alive
        time.sleep(0.05)


def set_build(mock, code):
    commands = json.loads((mock / "commands.json").read_text())
    (mock / "commands.json").write_text(
        json.dumps(commands | {"build": [sys.executable, "-c", code]})
    )


def test_a_folder_plays_as_the_same_strategy_does_in_python(mock):
    set_build(mock, "open('builds', 'a').write('x')")
    ours = upcard.match("auction", "call", "random", 2400, seed=1, clock=30, workers=1)
    theirs = upcard.match("auction", "mock:mode=spawn", "random", 2400, seed=1, workers=2)
    assert (theirs.mean, theirs.faults, theirs.contests) == (ours.mean, (0, 0), ours.contests)
    contests = theirs.contests.won + theirs.contests.lost + theirs.contests.drawn
    assert contests == 2 == len((mock / "pids").read_text().split()) / 4
    assert (mock / "builds").read_text() == "x"
    assert not survivors(mock)


def test_the_sealed_bid_is_not_sent(mock):
    upcard.match("auction", "mock:mode=echo", "bid-all", 2, out="run")
    heard = (mock.parent / "run" / "output" / "bot-1.txt").read_text().splitlines()
    assert heard[1].endswith(" A0")
    assert " N398,398_0,398_" in heard[2]


@pytest.mark.parametrize(
    ("mode", "story"),
    [
        ("crash", "out of cheese"),
        ("hang", "ran out of time"),
        ("slow", "ran out of time"),
        ("endless", "endless line"),
        ("rubbish", "not F, C, K"),
        ("blank", "not F, C, K"),
        ("illegal", "you cannot raise to 99999"),
    ],
)
def test_a_misbehaving_bot_gets_the_defaults_and_the_blame(mode, story, mock):
    clock = 0.4 if story == "ran out of time" else 30  # A busy machine could use up a short one.
    result = upcard.match("auction", f"mock:mode={mode}", "call", 40, seed=1, clock=clock)
    assert result.faults[0] > 20
    assert result.faults[1] == 0
    assert story in result.first_faults[0]
    assert any("the result is affected" in warning for warning in result.warnings)
    assert not survivors(mock)


def test_one_reply_has_a_limit_of_its_own(mock, monkeypatch):
    monkeypatch.setattr(connection, "WAIT_SECONDS", 1)
    assert "no reply in 1 s" in upcard.match("auction", "mock:mode=hang", "call", 2).first_faults[0]


def test_a_chatty_bot_plays_on_and_its_output_is_capped(mock):
    assert upcard.match("auction", "mock:mode=chatty", "call", 40, out="run").faults == (0, 0)
    assert (
        OUTPUT_CAP
        <= (mock.parent / "run" / "output" / "bot-1.txt").stat().st_size
        < OUTPUT_CAP + 99
    )


@pytest.mark.parametrize(
    ("build", "mode", "story"),
    [
        ("exit('line 3: oops')", "", "(?s)failed to build.*line 3: oops"),
        ("print('make: *** [Makefile:91: all] Error 2')", "", "failed to build"),
        ("import time; time.sleep(99)", "", "--build-seconds"),
        (
            "print('no compiler')",
            "die",
            "(?s)exited with status 1.*no compiler.*no module named brains",
        ),
        ("", "absent", "did not connect"),
    ],
)
def test_a_bot_that_cannot_start_stops_the_match(build, mode, story, mock, monkeypatch):
    # Only the limit that is to be passed is short, so that a busy machine passes no other.
    if mode == "absent":
        monkeypatch.setattr(connection, "WAIT_SECONDS", 1)
    build_seconds = 1 if "sleep" in build else 60
    set_build(mock, build)
    with pytest.raises(RunError, match=story):
        upcard.match("auction", "call", f"mock:mode={mode}", 2, build_seconds=build_seconds)
    assert not mode or not survivors(mock)


@pytest.mark.skipif(os.name == "nt", reason="It sends POSIX signals.")
@pytest.mark.parametrize(("stop", "workers"), [("SIGINT", 1), ("SIGINT", 2), ("SIGKILL", 2)])
def test_no_child_outlives_us(stop, workers, mock):
    # A process that a shell started in the background passes on its deafness to Ctrl-C.
    main = "import signal; signal.signal(2, signal.default_int_handler); import upcard.cli.app as a"
    line = f"match auction mock:mode=hang call --workers {workers}".split()
    with subprocess.Popen(
        [sys.executable, "-c", f"{main}; a.main()", *line], stderr=subprocess.DEVNULL
    ) as process:
        while process.poll() is None and not ((mock / "pids").exists() and survivors(mock, 0)):
            time.sleep(0.05)
        time.sleep(0.5)
        assert survivors(mock, 0)
        process.send_signal(getattr(signal, stop))
    assert process.returncode in (130, -9)
    assert not survivors(mock)


@pytest.mark.parametrize(
    ("file", "text", "year"),
    [("actions.py", "DiscardAction = 1", "2026"), ("states.h", "bounties; forbidden", "2025")],
)
def test_another_years_bot_is_refused_by_name(file, text, year, mock):
    (mock / "skeleton").mkdir()
    (mock / "skeleton" / file).write_text(text)
    with pytest.raises(InputError, match=f"{year}.*--engine"):
        upcard.match("auction", "mock", "call")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("match holdem mock call", "plays only auction"),
        ("match auction . call", "not a Pokerbots folder"),
        ("match auction mock:fast call", "NAME=VALUE"),
        ("match auction mock call --python nowhere", "--python must"),
        ("match auction mock call --clock 0", "--clock must"),
        ("match --engine mock mock mock", "no engine.py"),
        ("bot new mock", "already there"),
        ("bot bundle mock --out x", "only a named bot"),
    ],
)
def test_bad_input_names_its_cause(line, message, mock, cli):
    assert message in cli.error(line)


@pytest.mark.parametrize(
    ("text", "message"), [("{", "line 1"), ('{"run": "x", "build": []}', "list of words")]
)
def test_a_bad_commands_file_is_named(text, message, mock, cli):
    (mock / "commands.json").write_text(text)
    assert message in cli.error("match auction mock call")


@pytest.mark.skipif(os.name == "nt", reason="It uses a shell.")
@pytest.mark.parametrize("run", [["python3"], ["sh", "-c", "python3"]])
def test_the_chosen_python_runs_the_bot(run, mock):
    (mock / "commands.json").write_text(json.dumps({"build": [], "run": run}), "utf-16")
    (mock / "snake").write_text("#!/bin/sh\necho chosen; exit 1")
    (mock / "snake").chmod(0o755)
    with pytest.raises(RunError, match="chosen"):
        upcard.match("auction", "mock", "call", python="mock/snake")


def test_a_slow_first_decision_is_off_the_clock(tmp_path):
    (tmp_path / "my.py").write_text(
        "import functools, time\n"
        "compile_once = functools.cache(lambda: time.sleep(1.1))\n"
        "def act(view, rng): return compile_once() or view.check_or_call()"
    )
    assert upcard.match("auction", tmp_path / "my.py", "call", 4, clock=1).faults == (0, 0)


def test_an_environment_restarts_a_folder_whose_hand_was_abandoned(mock):
    env = envs.VersusEnv("auction", "mock", illegal="raise")
    for steps in (1, 2, 3):
        _, info = env.reset()
        for _ in range(steps):
            *_, is_over, _, info = env.step(info["action_mask"][1:].argmax() + 1)
    env.close()
    assert (is_over, len((mock / "pids").read_text().split())) == (False, 3)
    assert not survivors(mock)


def test_a_python_bot_is_clocked_too():
    def dawdler(view, rng):
        time.sleep(0.02)
        return view.check_or_call()

    result = upcard.match("auction", dawdler, "call", 20, clock=0.1)
    assert (result.faults[0] > 10, result.first_faults[0][:19]) == (True, "It ran out of time.")


def test_hands_after_a_contest_is_locked_are_set_apart():
    # The raiser gains 1.5 a hand, which is what folding costs: it is safe from half-way.
    result = upcard.match("auction", "raise", "fold", 4000, clock=30, workers=1)
    assert (result.contests.won, result.contests.lost, result.contests.drawn) == (4, 0, 0)
    assert (result.before_lock.n, result.before_lock.mean) == (4 * 501, 1.5)


@pytest.mark.parametrize("path", ["starter", "starter.py"])
def test_a_starter_passes_the_check_and_beats_a_caller(path, cli):
    cli(f"bot new {path}")
    report = cli.json(f"bot check {path}")
    assert report["faults"] == 0
    assert sum(case["hands"] > 0 for case in report["cases"]) >= 5
    assert 0 < report["seconds"] < 30
    assert report["peak_memory_bytes"] > 1e6
    match = cli.json(f"match auction {path} call -n 1000 --seed 1 --no-memory")
    assert match["verdict"] == "better"


def test_the_check_reaches_every_case_and_reports_faults(mock, cli):
    assert all(case["hands"] for case in cli.json("bot check mock")["cases"])
    assert "out of cheese" in cli("bot check mock:mode=crash", status=1).stdout


def test_a_bundle_plays_without_the_rest_of_upcard(cli, tmp_path):
    (tmp_path / "plan.py").write_text(
        "import pathlib\ndef size(path): return int(pathlib.Path(path).read_text())"
    )
    (tmp_path / "size.txt").write_text("7")
    (tmp_path / "my.py").write_text(
        "import plan, sys\n"
        "class My:\n"
        "  def __init__(self, file: str): self.size = plan.size(file)\n"
        "  def act(self, view, rng):\n"
        "    assert self.clock > 1\n"
        "    unwanted = {'pydantic', 'filelock', 'platformdirs', 'psutil', 'rich', 'safetensors'}\n"
        "    assert 'bundled' not in __file__ or not unwanted & set(sys.modules)\n"
        "    return view.raise_or_call(self.size) if view.to_call == 1 else call(view)\n"
        "def call(view): return view.check_or_call()"
    )
    assert cli.json("bot bundle my.py:file=size.txt --out bundled")["zipped_bytes"] < 6e6
    compiled = sorted((tmp_path / "bundled" / "cache").rglob("*.kernel"))
    results = [
        upcard.match("auction", bot, "random", 200, seed=1, clock=30, python=sys.executable)
        for bot in ("bundled", "my.py:file=size.txt")
    ]
    assert (results[0].mean, results[0].faults) == (results[1].mean, (0, 0))
    assert sorted((tmp_path / "bundled" / "cache").rglob("*.kernel")) == compiled != []


def test_a_bot_that_reads_the_value_networks_opens_them_in_its_trial():
    """A bundle holds only the shipped weights that were opened there."""
    game = catalog.game_factory("auction")
    bot = catalog.bot_factory(game(), "resolver:leaf=network,iterations=1")
    assert SHIPPED_FILE in opened_in_trial(game, [bot]).shipped


@pytest.mark.parametrize("place", ["my.py", "bots/my.py", "../elsewhere/my.py"])
def test_a_bundled_bot_finds_its_data_as_it_did_at_home(place, tmp_path, monkeypatch):
    (tmp_path / "home" / "nets").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "home")
    monkeypatch.setattr(bundling, "_step", lambda *_: None)
    Path(place).parent.mkdir(exist_ok=True)
    Path(place).write_text(
        "from pathlib import Path\n"
        "class My:\n"
        "  def __init__(self, nets):\n"
        "    files = Path('here.txt'), Path(__file__).with_name('beside.txt'), Path(nets, 'n')\n"
        "    self.read = [file.read_text() for file in files]\n"
        "  def act(self, view, rng): return self.read"
    )
    for file in Path("here.txt"), Path(place).with_name("beside.txt"), Path("nets/n"):
        file.write_text(file.name)
    bundle = upcard.bundle_bot(f"{place}:nets=nets", out=tmp_path / "bundle").path
    notes = json.loads((bundle / "bundle.json").read_text())
    monkeypatch.chdir(bundle / notes["folder"])
    shutil.rmtree(tmp_path / "home")
    bot = upcard.load_bot("auction", notes["bot"])
    assert bot.act(None, None) == ["here.txt", "beside.txt", "n"]
