"""A real Dask scheduler and worker processes on 127.0.0.1."""

import contextlib
import json
import os
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

import distributed
import numpy as np
import psutil
import pytest

import upcard
from tests.samples import INTERRUPTIBLE_UPCARD, KUHN, ROOT
from upcard import InputError, RunError, poker
from upcard.jobs.cluster_runner import ClusterRunner
from upcard.poker.auction.third_card_table import third_card_table
from upcard.poker.value_network.network_file import read_networks
from upcard.runtime import cluster as clusters
from upcard.runtime.cluster import cluster_at
from upcard.runtime.executors import Workers

DASK = [sys.executable, "-m", "dask"]
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


class Dask:
    def __init__(self, folder):
        self.folder, self.processes = folder, []
        self.scheduler = self.start("scheduler", "--port", "0")
        until(lambda: (folder / "scheduler.json").exists())
        until(lambda: (folder / "scheduler.json").read_text().endswith("}"))
        self.address = json.loads((folder / "scheduler.json").read_text())["address"]

    def start(self, *words, **variables):
        command = [*DASK, *words, *LOOPBACK, "--scheduler-file", "scheduler.json"]
        with (self.folder / "dask.log").open("ab") as log:
            env = os.environ | {"DASK_TEMPORARY_DIRECTORY": str(self.folder)} | variables
            self.processes.append(psutil.Popen(command, cwd=self.folder, env=env, stderr=log))
        return self.processes[-1]

    def worker(self, name, *more, **variables):
        return self.start("worker", "--name", name, "--memory-limit", "0", *more, **variables)

    def wait_for(self, count):
        with distributed.Client(self.address, set_as_default=False) as client:
            until(lambda: len(client.nthreads()) == count)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self.processes:
            kill(process)


def kill(process):
    if process.poll() is None:
        for each in [process, *process.children(recursive=True)]:
            with contextlib.suppress(psutil.NoSuchProcess):
                each.kill()
    process.wait()


def until(is_true):
    deadline = time.monotonic() + 100
    while not is_true():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.fixture(scope="module")
def dask(tmp_path_factory):
    """One worker as `dask worker` starts it, under a nanny and with threads, and one bare."""
    with Dask(tmp_path_factory.mktemp("cluster")) as dask:
        dask.worker("first", "--nthreads", "2")
        dask.bare = dask.worker("second", "--nthreads", "1", "--no-nanny")
        dask.wait_for(2)
        yield dask


def test_many_flops_equal_the_local_ones(dask):
    spot, flops = poker.read_spot("flop", streets=1), ["Kd7h2c", "9s8s2d:3", "AsAdTc"]
    there, here = (
        poker.solve_flops(spot, flops, iterations=3, cluster=each) for each in (dask.address, None)
    )
    assert there.flops == here.flops


def test_the_value_networks_equal_the_local_ones(dask, tmp_path):
    tiny = poker.LeafSettings(states=16, rounds=1, epochs=1)
    for name, cluster in {"there": dask.address, "here": None}.items():
        poker.train_leaves(tiny, out=tmp_path / name, seed=1, workers=1, cluster=cluster)
    there, here = (read_networks(tmp_path / name).to_arrays() for name in ("there", "here"))
    assert all(np.array_equal(there[layer], here[layer]) for layer in here)


def files(folder):
    names = ("result.json", "log.jsonl", "matrix.csv", "chart.csv")
    return {name: path.read_text() for name in names if (path := Path(folder, name)).exists()}


def test_a_tournament_equals_the_local_one_also_when_a_worker_is_killed_midway(dask, tmp_path):
    def start(name, **more):
        bots = "call", "random", "raise"
        upcard.tournament("holdem", *bots, n=10_000, seed=1, out=tmp_path / name, **more)
        return files(tmp_path / name)

    def kill_midway(at):
        if at.done > at.total / 10 and dask.bare.poll() is None:
            assert dask.bare.children()  # It has been playing.
            dask.bare.kill()
            dask.bare.wait()

    local = start("local", workers=1)
    assert start("whole", cluster=dask.address) == local
    assert start("bereft", cluster=dask.address, progress=kill_midway) == local
    assert dask.bare.wait() == -9
    dask.bare = dask.worker("third", "--nthreads", "1", "--no-nanny")
    dask.wait_for(2)


BOT = """
import contextlib
import json, random
from pathlib import Path
import styles.loose

class Mine:
    def __init__(self, weights, more):
        self.bias = float(Path(weights).read_text()) + float(Path(more).read_text())
        self.bias += json.loads((Path(__file__).parent / "data" / f"seat{0}.json").read_text())

    def act(self, view, rng):
        from lazy import choose
        if random.random() < 0.01:
            raise ValueError("a fault")
        return choose(view, random.random() + self.bias + styles.loose.BIAS)
"""


@pytest.fixture
def vanishing(tmp_path, monkeypatch):
    """The working folder is emptied once its files are packed, as no worker may rely on it."""
    pack = ClusterRunner.from_spec

    def pack_and_hide(*given):
        runner = pack(*given)
        for path in list(tmp_path.iterdir()):
            path.rename(path.with_name(f".{path.name}"))
        packed.extend(Path(file.path).name for file in runner.archive.files)
        return runner

    packed = []
    monkeypatch.setattr(ClusterRunner, "from_spec", pack_and_hide)
    return packed


def test_a_bots_file_takes_along_what_it_needs_and_nothing_else(dask, cli, tmp_path, vanishing):
    contents = {
        "bots/mine.py": BOT,
        "bots/lazy.py": "def choose(view, x): return view.actions[x > 0.9]",
        "bots/styles/loose.py": "BIAS = 0.125",
        "bots/data/seat0.json": "0.25",
        "bots/secrets.py": "",
        "bots/diary.txt": "",
        "weights.txt": "0.0625",
        "more.txt": "0.03125",
    }
    for name, text in contents.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    shutil.copy(KUHN, "kuhn.py")
    bot = f"bots/mine.py:weights=weights.txt,more={tmp_path / 'more.txt'}"
    line = f"match kuhn.py {bot} random -n 2000 --seed 1"
    local = cli.json(f"{line} --out local")
    assert 0 < local["faults"][0] < 100
    # Only the workers' copies are left, so it is played as no run, which would seal the files.
    remote = upcard.match("kuhn.py", bot, "random", 2000, seed=1, cluster=dask.address).to_json()
    assert json.loads(json.dumps(remote)) == local | {"run": None}
    assert "upcard" not in local["first_faults"][0].split("mine.py")[0].replace(str(tmp_path), "")
    needed = {Path(name).name for name in contents} - {"secrets.py", "diary.txt"}
    assert set(vanishing) == needed | {"kuhn.py"}


WANDERER = """
import sys
from pathlib import Path
HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent / "lib"))

def act(view, rng):
    from far import pick
    with open(HERE / "logs" / "mine.txt", "a") as log:
        log.write("x")
    file = HERE.parent / "v1.2" / "rate (1)"
    return pick(view, rng.random() < (float(file.read_text()) if file.exists() else 0))
"""


def test_files_that_a_bot_opens_only_in_play_go_along(dask, cli, tmp_path, vanishing):
    for folder in ("real/bot/logs", "real/lib", "real/v1.2"):
        (tmp_path / folder).mkdir(parents=True)
    (tmp_path / "real/bot/b.py").write_text(WANDERER)
    (tmp_path / "real/lib/far.py").write_text("def pick(view, x): return view.actions[x]")
    (tmp_path / "real/v1.2/rate (1)").write_text("0.7")
    (tmp_path / "link.py").symlink_to(tmp_path / "real/bot/b.py")
    local = upcard.match(KUHN, "link.py", "random", 400, seed=1, workers=1)
    assert local.faults == (0, 0)
    assert upcard.match(KUHN, "link.py", "random", 400, seed=1, cluster=dask.address) == local


def test_a_file_at_an_absolute_path_must_be_there_too(dask, cli, tmp_path, vanishing):
    (table := tmp_path / "table.txt").write_text("1")
    (tmp_path / "b.py").write_text(f"open({str(table)!r}).close()\ndef act(view, rng): pass")
    with pytest.raises(RunError, match=r"table\.txt by its absolute path"):
        upcard.match(KUHN, "b.py", "random", 2, cluster=dask.address)


def test_a_pokerbots_folder_is_built_and_played_there(dask, cli, tmp_path, vanishing):
    (folder := tmp_path / "mock").mkdir()
    shutil.copy(ROOT / "tests" / "pokerbots" / "mock_player.py", folder / "player.py")
    (script := folder / "build.sh").write_text("#!/bin/sh\nmkdir -p build; cp player.py build\n")
    script.chmod(0o755)
    commands = {"build": ["./build.sh"], "run": [sys.executable, "-S", "build/player.py"]}
    (folder / "commands.json").write_text(json.dumps(commands))
    local = upcard.match("auction", "mock", "random", 200, seed=1)
    assert upcard.match("auction", "mock", "random", 200, seed=1, cluster=dask.address) == local
    assert sorted(vanishing) == ["build.sh", "commands.json", "pids", "player.py"]


@pytest.mark.parametrize("fitness", ["", "--rounds 300000", "--rounds 2000 --own-deals"])
def test_an_evolution_equals_the_local_one(dask, cli, fitness):
    line = f"blackjack evolve --population 20 --generations 3 --seed 1 {fitness}"
    cli(f"{line} --out local")
    cli(f"{line} --out remote --cluster {dask.address}")
    assert files("remote") == files("local")


def test_a_count_equals_the_local_one(dask, cli):
    line = "blackjack count ko --indices i18 --split-hands 1 --rounds 40000 --seed 1"
    cli(f"{line} --out local")
    cli(f"{line} --out remote --cluster {dask.address}")
    assert files("remote") == files("local")


def test_a_table_equals_the_local_one(dask):
    flops = np.array([[0, 4, 8]], np.uint8)
    with cluster_at(dask.address) as cluster:
        assert np.array_equal(third_card_table(flops, cluster), third_card_table(flops, Workers()))


def test_a_run_can_move_to_a_cluster_and_leaves_nothing_there(dask, cli):
    def interrupt(at):
        if at.done > 1000:
            raise KeyboardInterrupt

    def start(**more):
        return upcard.match("holdem", lambda view, rng: "call", "nimoa", 3000, seed=1, **more)

    assert start(cluster=dask.address) == start()
    cli("match holdem call nimoa -n 3000 --seed 1 --out whole")
    with pytest.raises(KeyboardInterrupt):
        upcard.match("holdem", "call", "nimoa", 3000, seed=1, out="cut", progress=interrupt)
    cli(f"resume cut --cluster {dask.address}")
    assert files("cut") == files("whole")
    until(lambda: not list(dask.folder.rglob("upcard-*")))


def test_a_bot_that_crashes_its_process_costs_no_worker(dask, cli, tmp_path):
    (tmp_path / "fatal.py").write_text("import os\ndef act(view, rng): os._exit(1)")
    said = cli(f"match holdem fatal.py call -n 2 --cluster {dask.address}").output
    assert "The first fault of fatal.py:\n  It ended its process with status 1" in said
    assert dask.bare.poll() is None


def test_a_bot_that_hangs_is_stopped_when_its_run_is(dask, tmp_path):
    hang = f"open({str(tmp_path / 'pid')!r}, 'w').write(str(os.getpid())); time.sleep(999)"
    (tmp_path / "hung.py").write_text(f"import os, time\ndef act(view, rng): {hang}")
    words = ["match", "holdem", "hung.py", "call", "-n", "2", "--cluster", dask.address]
    untried = f"from upcard.catalog import trial; trial.TIMEOUT_SECONDS = 0; {INTERRUPTIBLE_UPCARD}"
    with subprocess.Popen([sys.executable, "-c", untried, *words], cwd=tmp_path) as process:
        try:
            until(lambda: (tmp_path / "pid").exists() and (tmp_path / "pid").read_text())
        finally:
            process.kill()
    until(lambda: not psutil.pid_exists(int((tmp_path / "pid").read_text())))


def test_no_worker_another_version_and_a_lost_scheduler_are_each_named(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(clusters, "FIRST_WORKER_SECONDS", 0.1)
    package = shutil.copytree(ROOT / "src" / "upcard", tmp_path / "old" / "upcard")
    (package / "core" / "version.py").write_text('__version__ = "0.0.1"')
    with Dask(tmp_path) as dask:
        line = f"match holdem call random --out run --cluster {dask.address}"
        assert "has no workers" in cli.error(line)
        old = dask.worker("elder", "--no-nanny", PYTHONPATH=str(package.parent))
        dask.worker("sound", "--no-nanny", "--nthreads", "1")
        dask.wait_for(2)
        assert '"elder" at tcp://127.0.0.1:' in (said := cli.error(line))
        assert f"has upcard 0.0.1, and this is upcard {upcard.__version__}" in said
        assert not (tmp_path / "run").exists()

        old.suspend()
        with monkeypatch.context() as patch:
            patch.setattr(clusters, "WORKER_SECONDS", 2)
            assert "does not answer" in cli(line, status=1).stderr

        kill(old)
        dask.wait_for(1)
        with pytest.raises(RunError, match=r"scheduler at .* has gone.*upcard resume"):
            upcard.match(
                *("holdem", "call", "random", 10**7),
                out="run",
                cluster=dask.address,
                progress=lambda _: kill(dask.scheduler),
            )


def test_a_scheduler_that_does_not_answer_is_an_error(cli, monkeypatch):
    monkeypatch.setattr(clusters, "ANSWER_SECONDS", 0.3)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        assert "no Dask scheduler answers" in cli.error(f"blackjack evolve --cluster {address}")
    assert not list(Path("runs").iterdir())


@pytest.mark.parametrize("address", ["", "127.0.0.1", "ftp://127.0.0.1:1", "127.0.0.1:port", 7])
def test_what_is_no_address_is_refused(address):
    with pytest.raises(InputError, match="must be a scheduler's address"):
        upcard.match("holdem", "call", "call", cluster=address)
