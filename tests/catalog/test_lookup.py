import re
import sys
from importlib import metadata
from pathlib import Path

import pytest

import upcard
from upcard import InputError
from upcard.catalog import names

AGENT = """
from upcard import Bot

class Base(Bot):
    pass

class Agent(Base):
    def __init__(self, size=1, weights: str = "", loud: bool = False):
        self.options = size, weights, loud
"""


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(name, text, encoding="utf-8"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(text.encode(encoding))

    return write


@pytest.mark.parametrize(
    ("spec", "options"),
    [
        ("my.py", (1, "", False)),
        ("my.py:Agent", (1, "", False)),
        ("my.py:size=0.5,loud=yes", (0.5, "", True)),
        ("my.py:Agent:weights=007,size=3", (3, "007", False)),
        ("my.py:Agent:weights=C:\\a,b.py", (1, "C:\\a,b.py", False)),
    ],
)
def test_a_file_takes_a_class_and_options(spec, options, write):
    write("my.py", AGENT)
    assert upcard.load_bot("holdem", spec).options == options


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_file_is_read_however_it_was_saved(encoding, write):
    write("my.py", "def act(view, rng):\r\n    return 'é'\r\n", encoding)
    assert upcard.load_bot("holdem", "my.py").act(None, None) == "é"


@pytest.mark.parametrize(
    ("helper", "source"),
    [
        ("helper.py", "import helper\ndef act(view, rng): return helper.NAME"),
        ("helper.py", "def act(view, rng):\n    import helper\n    return helper.NAME"),
        ("lib/helper.py", "from lib import helper\ndef act(view, rng): return helper.NAME"),
        (
            "lib/helper.py",
            "import sys\nsys.path.append(__file__[:-5] + 'lib')\nimport helper\n"
            "def act(view, rng): return helper.NAME",
        ),
    ],
)
def test_two_versions_of_a_bot_each_import_their_own_helper(helper, source, write):
    for folder in ("old", "new"):
        write(f"{folder}/my.py", source)
        write(f"{folder}/{helper}", f"NAME = {folder!r}")
    bots = [upcard.load_bot("holdem", f"{folder}/my.py") for folder in ("old", "new")]
    assert [bot.act(None, None) for bot in bots * 2] == ["old", "new"] * 2
    assert not {"helper", "lib"} & sys.modules.keys()


def test_a_bot_that_changes_folder_does_so_for_itself_alone(write, tmp_path):
    write("bot/name.txt", "mine")
    write(
        "bot/my.py",
        "import os, pathlib\nos.chdir('bot')\n"
        "def act(view, rng): return pathlib.Path('name.txt').read_text()",
    )
    assert upcard.load_bot("holdem", "bot/my.py").act(None, None) == "mine"
    assert Path.cwd() == tmp_path


def test_options_take_the_types_of_their_annotations(write):
    write(
        "my.py",
        "from __future__ import annotations\nfrom pathlib import Path\n"
        "def act(view, rng, a: bool | None, b: str | None, c: Path, d: str, "
        "e=False, f: int | None = 1):\n"
        "    return a, b, c, d, e, f",
    )
    bot = upcard.load_bot("holdem", "my.py:a=no,b=007,c=x.pt,f=none,d=y,e")
    assert bot.act(None, None) == (False, "007", Path("x.pt"), "y", True, None)
    with pytest.raises(InputError, match="a whole number or none"):
        upcard.load_bot("holdem", "my.py:f=abc")


@pytest.mark.parametrize(
    ("game", "bot", "message"),
    [
        ("holdm", "call", "Did you mean holdem?"),
        ("holdem", "nimao", "Did you mean nimoa?"),
        ("holdem", "bid-all", "there is no"),
        ("holdem", "nimoa:bolt=1", "Did you mean bold?"),
        ("holdem", "nimoa:bold=2", "takes true or false"),
        ("holdem", "nimoa:samples=0", "nimoa:samples=0: samples must be"),
        ("holdem", "nimoa:samples=all", "a whole number or exact"),
        ("holdem:stack=0", "call", "stack must be"),
        ("holdem", "none.py", "no such file"),
        ("holdem", "my.py:Agnt", "Did you mean Agent?"),
        ("holdem", "broken.py", "broken.py, line 2"),
        ("holdem", "empty.py", "no class with the method act"),
        ("my.py", "call", "no class with the method deal"),
        ("holdem", 5, "has no method act"),
    ],
)
def test_a_bad_name_gets_its_cause(game, bot, message, write):
    write("my.py", AGENT)
    write("broken.py", "x = 1\nx.y")
    write("empty.py", "")
    with pytest.raises(InputError, match=re.escape(message)):
        upcard.load_bot(game, bot)


def test_another_package_adds_a_bot_but_cannot_replace_one(monkeypatch):
    target = "upcard.poker.bots.baselines:AllIn"
    points = [metadata.EntryPoint(name, target, "upcard.bots.poker") for name in ("shove", "call")]
    monkeypatch.setattr(metadata, "entry_points", metadata.EntryPoints(points).select)
    for cached in ("_added", "_entry_points"):
        monkeypatch.setattr(names, cached, getattr(names, cached).__wrapped__)
    kinds = [type(upcard.load_bot("holdem", name)).__name__ for name in ("shove", "call")]
    assert kinds == ["AllIn", "Call"]
