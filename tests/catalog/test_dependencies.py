"""A bot's files are those that it is seen to open, and those that it declares."""

import json
import shutil
from pathlib import Path

import pytest

import upcard
from upcard.jobs import bundling

CALLS = "    def act(self, view, rng): return view.check_or_call()\n"
OPENS_IN_START = (
    "import pathlib\n"
    "class Mine:\n"
    "    def start(self, game):\n"
    "        name = 'stack' + str(game.stack) + '.txt'\n"
    "        pathlib.Path(__file__).with_name(name).read_text()\n" + CALLS
)


def write(**files):
    """A double underscore in a name stands for a slash, and a single one for a dot."""
    for name, text in files.items():
        path = Path(name.replace("__", "/").replace("_", "."))
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)


def stop_a_match(bot):
    def interrupt(_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        upcard.match("holdem", bot, "call", 600, out="cut", workers=1, progress=interrupt)


@pytest.fixture
def bundled(cli, monkeypatch):
    """Bundle a bot, without compiling its kernels, and return the names of the folder's files."""
    monkeypatch.setattr(bundling, "_step", lambda *_: None)

    def bundled(bot):
        bundle = upcard.bundle_bot(bot, out="entry")
        own = {file.name for file in Path("entry/bot").rglob("*") if file.is_file()}
        assert own == {Path(file).name for file in bundle.files}
        return own | {file.name for file in Path("entry/lib").rglob("blueprints/*")}

    return bundled


def test_strings_that_look_like_a_mode_do_not_unseal_a_data_file(cli):
    write(
        table_txt="1",
        bot_py="WORDS = 'c', 'x'\ndef act(view, rng):\n"
        "    with open('table.txt') as file: file.read()\n    return view.check_or_call()",
    )
    stop_a_match("bot.py")
    write(table_txt="2")
    assert "table.txt has changed" in cli.error("resume cut")
    write(table_txt="1")
    assert cli.json("resume cut")["faults"] == [0, 0]


def test_a_file_opened_in_start_under_a_computed_name_is_sealed(cli):
    write(bot_py=OPENS_IN_START, stack400_txt="1", stack200_txt="1")
    stop_a_match("bot.py")
    write(stack400_txt="2")
    assert "stack400.txt has changed" in cli.error("resume cut")
    write(stack400_txt="1", stack200_txt="2")
    assert cli.json("resume cut")["faults"] == [0, 0]


def test_a_file_first_found_in_play_ties_the_run_to_its_working_folder(cli, monkeypatch):
    write(table_txt="1", bot_py="def act(view, rng): return open('table.txt').close() or 'call'")
    stop_a_match("bot.py")
    monkeypatch.chdir("cut")
    assert "Resume the run from there" in cli.error("resume .")


@pytest.mark.parametrize(
    "saves", ["MEMORY.write_text(text)", "NEW.write_text(text); NEW.replace(MEMORY)"]
)
def test_a_file_that_the_bot_reads_and_later_writes_is_not_sealed(cli, saves):
    write(
        memory_txt="0",
        bot_py="from pathlib import Path\nMEMORY, NEW = Path('memory.txt'), Path('new.txt')\n"
        "class Mine:\n    def __init__(self): self.count = int(MEMORY.read_text())\n"
        f"    def close(self): text = str(self.count + 1); {saves}\n" + CALLS,
    )
    stop_a_match("bot.py")
    assert cli.json("resume cut --workers 1")["faults"] == [0, 0]
    assert int(Path("memory.txt").read_text()) >= 6


def test_declared_files_are_sealed_though_never_opened(cli):
    write(bot_py="class Mine:\n    data_files = ['nets/*.bin']\n" + CALLS, nets__a_bin="1")
    stop_a_match("bot.py")
    write(nets__a_bin="2")
    assert "a.bin has changed" in cli.error("resume cut")


@pytest.mark.parametrize(
    ("declared", "message"),
    [("['gone.npy']", '"gone.npy", but nothing in'), ("[3]", "must be a list of paths")],
)
def test_a_bad_declaration_is_named(cli, declared, message):
    write(bot_py=f"data_files = {declared}\ndef act(view, rng): return 'call'")
    assert message in cli.error("match holdem bot.py call -n 2")


def test_a_bundle_has_what_is_opened_or_declared_and_not_what_is_only_mentioned(bundled):
    declares = "class Mine:\n    data_files = ['rare.py', 'books']\n    '''champion, diary.txt'''"
    write(
        bot_py=OPENS_IN_START.replace("class Mine:", declares),
        stack400_txt="1",
        stack200_txt="1",
        diary_txt="",
        rare_py="",
        books__openings__first_csv="",
    )
    assert bundled("bot.py") == {"bot.py", "stack400.txt", "rare.py", "first.csv"}


def test_a_bundle_has_the_blueprint_if_the_bot_loads_it_under_any_name(bundled):
    write(bot_py="# It is no champion.\ndef act(view, rng): return 'call'")
    assert bundled("bot.py") == {"bot.py"}
    shutil.rmtree("entry")
    write(
        other_py="import upcard\nclass Mine:\n"
        "    def start(self, game): upcard.load_bot(game, 'noipmahc'[::-1])\n" + CALLS
    )
    assert bundled("other.py") == {"other.py", "auction.npz"}


def test_a_bundle_has_the_folder_of_a_log_and_a_source_that_python_can_read(bundled):
    Path("logs").mkdir()
    source = "# é\ndef act(view, rng): return open('logs/mine.txt', 'a').close() or 'call'\n"
    Path("bot.py").write_text(source, "utf-16")
    assert bundled("bot.py") == {"bot.py"}
    working_folder = Path("entry", json.loads(Path("entry/bundle.json").read_text())["folder"])
    assert (working_folder / "logs").is_dir()
    assert Path("entry/bot/bot.py").read_text("utf-8") == source


def test_a_bot_that_ends_its_process_is_not_bundled(bundled):
    write(bot_py="import os\ndef act(view, rng): os._exit(0)")
    with pytest.raises(upcard.RunError, match=r"bot\.py ends its process"):
        bundled("bot.py")
    assert not list(Path("entry").iterdir())
