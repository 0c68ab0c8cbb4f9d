import gc
import json
import shlex

import pytest
from hypothesis import settings
from typer.testing import CliRunner

from upcard.cli.app import app

# As in the command itself. Numba and JAX leave millions of objects for each collection to search.
gc.set_threshold(100_000)

# A first call may compile, and a run must not depend on luck.
settings.register_profile("upcard", deadline=None, derandomize=True)
settings.load_profile("upcard")


class Command:
    """The `upcard` command, run in this process from an empty folder."""

    def __call__(self, line, status=0):
        result = CliRunner().invoke(app, shlex.split(line), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    def json(self, line):
        return json.loads(self(f"{line} --json").stdout)

    def error(self, line):
        result = self(line, status=2)
        assert result.stdout == ""
        return result.stderr


@pytest.fixture
def cli(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Command()
