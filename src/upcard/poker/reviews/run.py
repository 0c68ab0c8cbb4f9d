"""`review`: solving a player's hands one by one, as a run that can be stopped and resumed.

The checkpoint has the pots that were read and the hands that were skipped, so the run does not need
the histories again. It also has the decisions of each pot that is finished.
"""

import contextlib
import os
import time
from collections.abc import Sequence
from typing import Any

import numpy as np
import pydantic

from upcard.core.errors import InputError, require_type
from upcard.core.progress import OnProgress, Progress, ignore_progress
from upcard.poker.reviews.analysis import analyse
from upcard.poker.reviews.heads_up import HeadsUpPot
from upcard.poker.reviews.preflop_ranges import PreflopRanges
from upcard.poker.reviews.reading import read_pots
from upcard.poker.reviews.results import Review, ReviewedDecision, SkippedHand
from upcard.runtime.checkpoints import json_array, json_in
from upcard.runtime.executors import Workers, worker_count
from upcard.runtime.files import PathLike, user_path
from upcard.runtime.manifests import Manifest, stored_settings
from upcard.runtime.runs import Run, require_free_folder, start_run
from upcard.runtime.worker_processes import process_workers

RUN_KIND = "review"
RULES_VERSION = 1

_LEAST_POTS_FOR_A_PROCESS = 4
_HANDS = pydantic.TypeAdapter(tuple[list[HeadsUpPot], list[SkippedHand]])


def review(
    files: PathLike | Sequence[PathLike],
    player: str,
    *,
    out: PathLike,
    ranges: PathLike | None = None,
    workers: int | None = None,
    progress: OnProgress = ignore_progress,
) -> Review:
    """Find what each of a player's decisions lost, in the pots that were heads-up from the flop.

    Args:
        files: Hand histories, in PHH or as PokerStars saves them, or folders of those.
        player: The player's name in them.
        out: A new or empty folder for the run, which gets a spot file for each street.
        ranges: A TOML file of ranges by action and position. upcard's own stand in for the rest.
        workers: The number of processes, which does not change the result. None uses every core.
        progress: A function that is called with a `Progress` after each hand.

    Returns:
        The decisions, the costliest first, and each hand that was skipped with its reason.

    Raises:
        InputError: A file has no hands, the ranges cannot be read, or no hand has that player.

    Example:
        >>> import upcard
        >>> played = upcard.match("holdem", "call", "raise", n=2, seed=1, out="to-review")
        >>> upcard.export(played.run, out="mine.phhs").hands
        2
        >>> result = review("mine.phhs", "call", out="reviewed", workers=1)
        >>> result.reviewed, result.decisions[0].action, result.decisions[0].loss > 0
        (2, 'c', True)
    """
    require_type("player", player, str)
    paths = list(map(user_path, [files] if isinstance(files, str | os.PathLike) else files))
    if not paths:
        raise InputError("name at least one file of hand histories.")
    workers = worker_count(workers)
    require_free_folder(out)
    hands = read_pots(paths, player, PreflopRanges(ranges))
    settings = {"player": player, "ranges": ranges and str(ranges)}
    manifest = Manifest(kind=RUN_KIND, settings=settings, seed=0, rules_version=RULES_VERSION)
    with start_run(out, manifest) as run:
        run.begin()
        run.save({"hands": json_array(_HANDS.dump_python(hands, mode="json"))})
        return resume_review(run, workers, progress)


def resume_review(run: Run, workers: int, progress: OnProgress) -> Review:
    """Take a run to its end, or return its result if it is finished."""
    run.require_rules(RULES_VERSION)
    if not (saved := run.begin()):
        raise InputError(
            f"{run.folder} has lost its checkpoint, and with it its hands. Start again."
        )
    pots, skipped = _HANDS.validate_python(json_in(saved["hands"]))
    # For each finished pot, its decisions, or else why it could not be solved.
    outcomes: list[list[dict[str, Any]] | str] = json_in(saved.get("outcomes", json_array([])))
    seconds = float(saved.get("seconds", 0))
    started, left = time.monotonic() - seconds, list(enumerate(pots, 1))[len(outcomes) :]
    processes = min(workers, len(left) // _LEAST_POTS_FOR_A_PROCESS)
    with process_workers(processes) if processes > 1 else contextlib.nullcontext(Workers()) as pool:
        for outcome, spot_files in pool.map(_outcome_of, left):
            for name, text in spot_files.items():
                run.write(name, text)
            outcomes.append(outcome)
            seconds = time.monotonic() - started
            run.commit(saved | {"outcomes": json_array(outcomes), "seconds": np.array(seconds)})
            progress(Progress(len(outcomes), len(pots), f"hand {len(outcomes)} of {len(pots)}"))

    hands, decisions = len(pots) + len(skipped), []
    for pot, outcome in zip(pots, outcomes, strict=True):
        if isinstance(outcome, str):
            skipped.append(SkippedHand(pot.name, pot.file, outcome))
        else:
            decisions += [ReviewedDecision(**each) for each in outcome]
    decisions.sort(key=lambda decision: -decision.loss)
    with stored_settings(run.folder):
        player = run.manifest.settings["player"]
    result = Review(player, hands, tuple(decisions), tuple(skipped), seconds, run.folder)
    run.finish(result.to_json() | {"decisions": list(map(vars, decisions))})
    return result


def _outcome_of(
    numbered: tuple[int, HeadsUpPot],
) -> tuple[list[dict[str, Any]] | str, dict[str, str]]:
    try:
        decisions, spot_files = analyse(*numbered)
    except InputError as error:
        return f"its spot cannot be solved: {error}", {}
    return list(map(vars, decisions)) or "the player has no decision after the flop", spot_files
