"""`upcard explore`: every line of a solve, in the browser."""

import contextlib
import sys
import time
import webbrowser
from pathlib import Path
from typing import Annotated

import typer

import upcard
from upcard.cli import output
from upcard.cli.options import Json, flag, path_argument


def explore(
    run: Annotated[Path, path_argument("RUN", "The folder of a finished solve.")],
    port: Annotated[int, flag("N", "The port on 127.0.0.1, or 0 for any that is free.")] = 0,
    open_browser: Annotated[bool, typer.Option("--open", help="Show it in the browser.")] = False,
    as_json: Json = False,
) -> None:
    """Serve a solved poker spot to your browser, until Ctrl-C."""
    with upcard.explore(run, port=port) as address, contextlib.suppress(KeyboardInterrupt):
        if as_json:
            output.show_json({"url": address})
        else:
            output.show(f"The solve is at {address}", "Ctrl-C stops it.")
        sys.stdout.flush()
        if open_browser and not webbrowser.open(address):
            output.note("No browser was found. Open the address in one.")
        while True:
            time.sleep(1)
