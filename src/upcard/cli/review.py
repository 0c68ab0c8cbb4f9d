"""`upcard review`: what a player's own decisions lost, by the solver."""

from pathlib import Path
from typing import Annotated

from upcard.cli import output
from upcard.cli.options import (
    Json,
    RunFolder,
    UnusedSeed,
    WorkersOption,
    flag,
    path_argument,
    path_flag,
)


def review(
    files: Annotated[
        list[Path], path_argument("FILE...", "Histories in PHH or from PokerStars, or folders.")
    ],
    player: Annotated[str, flag("NAME", "The player whose decisions to review.")],
    ranges: Annotated[
        Path | None, path_flag("FILE", "Preflop ranges by action and position, as TOML.")
    ] = None,
    seed: UnusedSeed = None,
    workers: WorkersOption = None,
    out: RunFolder = None,
    as_json: Json = False,
) -> None:
    """List your decisions in heads-up pots by the EV that they lost."""
    from upcard import poker
    from upcard.display.reviews import review_summary

    with output.running("Reviewing", out, "review") as (folder, progress):
        result = poker.review(
            files, player, out=folder, ranges=ranges, workers=workers, progress=progress
        )
    output.report_run(result, review_summary, as_json=as_json)
