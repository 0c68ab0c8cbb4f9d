"""Measuring a blueprint during its training, against a fixed bot and a local best response.

Both are limited by time, since a hand takes a hundred times as long in some variants as in others.
Each measurement begins with the same deals.
"""

import tempfile
from pathlib import Path

from upcard import catalog
from upcard.arena.schedule import play
from upcard.catalog import GameLike
from upcard.core.progress import ignore_progress
from upcard.jobs.lbr_exploitation import LbrRequest, exploit_locally
from upcard.jobs.match_spec import MatchSettings, MatchSpec
from upcard.poker.blueprint.results import StrengthCheck
from upcard.poker.blueprint.strategy import Blueprint
from upcard.poker.evaluation.lbr_settings import settings_to_try
from upcard.poker.rules import Variant
from upcard.runtime.run_files import BLUEPRINT_FILE

_OPPONENT = "nimoa"
_MOST_HANDS = 100_000
_SHARE_FOR_LBR = 0.6


def check_strength(
    game: GameLike, seconds: float, seed: int, workers: int, blueprint: Blueprint, deals: int
) -> StrengthCheck:
    """Play a blueprint for about `seconds` in all, and for at least a block of each match."""
    variant = catalog.load_game(game)
    assert isinstance(variant, Variant)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, BLUEPRINT_FILE)
        blueprint.write(path)
        bot = f"champion:adapt=false,lock=false,weights={path}"

        settings = MatchSettings(n=_MOST_HANDS, aivat=False, memory=False)
        schedule = MatchSpec.from_names(game, [bot, _OPPONENT], settings).schedule(seed)
        schedule = schedule._replace(seconds=(1 - _SHARE_FOR_LBR) * seconds)
        [match] = play(schedule, None, workers, ignore_progress)

        # There is no time for a pilot. This response may bet the pot or go all-in, in every round.
        response, *_ = settings_to_try(variant)
        minutes = _SHARE_FOR_LBR * seconds / 60
        request = LbrRequest(game, bot, _MOST_HANDS, minutes, None, seed, response)
        bound = exploit_locally(request, workers, None, ignore_progress)
    return StrengthCheck(
        deals, _OPPONENT, match.mean, match.stderr, bound.exploitability, bound.stderr
    )
