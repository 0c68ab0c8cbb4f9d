"""Running one of upcard's scripts under the interpreter that has an official engine's packages.

The scripts are `engine_driver` and `random_contest`. Each reads its task from a JSON file, and
writes its results into its working folder.
"""

import json
import shutil
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from upcard.core.errors import CannotStartError
from upcard.poker.pokerbots.folders import BotFolder
from upcard.runtime.subprocesses import Subprocess, last_lines

FAILURE_OUTPUT_LINES = 12
_TASK_FILE = "task.json"


def run_script(
    script: Path,
    engine: BotFolder,
    task: dict[str, Any],
    folder: Path,
    seconds: float,
    known_cause: Callable[[], str] = lambda: "",
) -> str:
    """Run a script to its end, and return what it printed.

    Args:
        script: Its file.
        engine: The engine's folder, and the interpreter that runs it.
        task: The script's instructions, to which the "engine" folder is added.
        folder: The working folder.
        seconds: How long it may take.
        known_cause: Is called after a failure. It returns the rest of a sentence that begins with
            the engine and says what went wrong, or "" if it cannot tell.

    Raises:
        CannotStartError: The script fails, or does not finish in time.
    """
    (folder / _TASK_FILE).write_text(json.dumps(task | {"engine": str(engine.path)}))
    python = engine.python or shutil.which("python3") or sys.executable
    process = Subprocess([python, str(script), _TASK_FILE], folder, engine.environment())
    status = process.finish(seconds)
    if status == 0:
        return process.output()
    output = last_lines(process.output(), FAILURE_OUTPUT_LINES)
    failure = "did not finish." if status is None else known_cause() or _cause_in(output)
    raise CannotStartError(f"the engine in {engine.path} {failure} Its output:\n{output}")


def _cause_in(output: str) -> str:
    if "ModuleNotFoundError" in output or "ImportError" in output:
        return "lacks a package. Name an interpreter that has it with --python."
    return "failed."
