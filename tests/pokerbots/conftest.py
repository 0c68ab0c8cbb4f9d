import json
import shutil
import sys
from pathlib import Path

import pytest


@pytest.fixture
def mock(tmp_path, monkeypatch):
    """The folder "mock", in the working folder."""
    monkeypatch.chdir(tmp_path)
    folder = tmp_path / "mock"
    folder.mkdir()
    shutil.copy(Path(__file__).with_name("mock_player.py"), folder / "player.py")
    commands = {"build": [], "run": [sys.executable, "-S", "player.py"]}
    (folder / "commands.json").write_text(json.dumps(commands))
    return folder
