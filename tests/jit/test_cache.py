"""The kernel cache, tried in fresh processes on a copy of the package."""

import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.samples import ROOT
from upcard.jit import cache

CALLEE = "from upcard.jit.kernels import inline\n@inline\ndef step(x): return x + {}\n"
CALLER = """
from upcard.callee import step
from upcard.jit.kernels import kernel
@kernel
def read(array, place): return step(array[place])
"""
PROGRAM = """
import logging, numpy
logging.basicConfig(level=logging.INFO)
from upcard.caller import read
print(read(numpy.array([10, 20])[:1], 1))
"""


@pytest.fixture
def run(tmp_path):
    package = shutil.copytree(ROOT / "src" / "upcard", tmp_path / "upcard")
    (package / "callee.py").write_text(CALLEE.format(1))
    (package / "caller.py").write_text(CALLER)

    def run(**changes):
        env = os.environ | {"UPCARD_CACHE_DIR": str(tmp_path / "cache"), "NUMBA_BOUNDSCHECK": "0"}
        command = [sys.executable, "-B", "-c", PROGRAM]
        done = subprocess.run(
            command, cwd=tmp_path, env=env | changes, capture_output=True, text=True
        )
        return done.stdout.strip(), done.stderr

    return run


def test_a_kernel_compiles_once_until_a_callee_or_a_flag_changes(run, tmp_path):
    assert "Compiling" in run()[1]
    assert run() == ("21", "")
    assert "IndexError" in run(NUMBA_BOUNDSCHECK="1")[1]
    (tmp_path / "upcard" / "callee.py").write_text(CALLEE.format(2))
    assert run()[0] == "22"


def test_a_new_cache_borrows_from_the_shared_folder_and_then_does_without_it(run, tmp_path):
    sharing = {cache.SHARED_FOLDER_VARIABLE: str(tmp_path / "shared")}
    assert "Compiling" in run(**sharing, UPCARD_CACHE_DIR=str(tmp_path / "first"))[1]
    assert run(**sharing) == run() == ("21", "")


def test_an_edit_that_a_kernel_does_not_depend_on_compiles_nothing(run, tmp_path):
    run()
    unrelated = "# A comment.\n" + CALLEE.format(1) + "@inline\ndef other(x): return x\n"
    (tmp_path / "upcard" / "callee.py").write_text(unrelated)
    (tmp_path / "upcard" / "core" / "cards.py").write_text("")
    assert run() == ("21", "")


@pytest.mark.parametrize(
    "damage",
    [lambda data: data[:40], lambda data: data[:200] + bytes([data[200] ^ 1]) + data[201:]],
    ids=["cut short", "a bit of machine code"],
)
def test_a_damaged_cache_is_rebuilt(run, tmp_path, damage):
    run()
    for path in (tmp_path / "cache").rglob("*.kernel"):
        path.write_bytes(damage(path.read_bytes()))
    answer, notes = run()
    assert answer == "21"
    assert "Compiling" in notes
    assert run() == ("21", "")


def test_kernels_run_with_no_cache_folder_to_write_to(run, tmp_path):
    (tmp_path / "cache").write_text("a file, where the folder should be")
    answer, notes = run()
    assert answer == "21"
    assert "Set UPCARD_CACHE_DIR" in notes


def test_first_runs_at_once_leave_a_cache_that_serves_the_next(run):
    with ThreadPoolExecutor(3) as pool:
        assert [answer for answer, _ in pool.map(lambda _: run(), range(3))] == ["21"] * 3
    assert run() == ("21", "")


def test_the_oldest_entries_go_when_the_folder_is_full_and_nothing_else(tmp_path, monkeypatch):
    monkeypatch.setenv("UPCARD_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(cache, "MAX_BYTES", 3500)
    cache.kernel_folder().mkdir()
    (users_file := cache.kernel_folder() / "notes.txt").write_text("x" * 9000)
    for age, name in enumerate("abcde"):
        cache.write_entry(name, bytes(1000))
        os.utime(cache.kernel_folder() / f"{name}.kernel", (age, age))
    assert [name for name in "abcde" if cache.read_entry(name)] == ["c", "d", "e"]
    assert users_file.exists()


@pytest.mark.parametrize("command", ["range 15%", "bots", "bot new"])
def test_a_command_that_needs_no_kernel_does_not_import_numba(command, tmp_path):
    words = [sys.executable, "-X", "importtime", "-m", "upcard", *command.split()]
    done = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert ("numpy" in imported, "numba" in imported) == (True, False)
