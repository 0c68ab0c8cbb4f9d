"""Deciding before a match which pairs of bots get AIVAT, and by which corrector.

By default it is used where it saves time. That is judged by a rule and not by a clock, so that the
seed still decides the result.
"""

import contextlib
import itertools
import math
import random
import sys
import warnings
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from upcard.arena.aivat import CorrectorFactory
from upcard.arena.game_runner import SPARE_INSTANCE, global_generators_restored
from upcard.arena.runner import Pairing
from upcard.catalog import Factory
from upcard.core.bot import Bot, overrides
from upcard.core.errors import InputWarning, UpcardError
from upcard.core.game import Game
from upcard.core.progress import ignore_progress
from upcard.jobs.supervised import started
from upcard.learn.tabular.aivat import TabularAivat
from upcard.learn.tabular.bot_strategy import BotReader
from upcard.learn.tabular.play_check import surprise_in_play
from upcard.learn.tabular.sequence_form import Strategies
from upcard.learn.tabular.survey import survey
from upcard.learn.tabular.walk import WalkedGame, walk_game
from upcard.poker.evaluation.aivat import PokerAivat
from upcard.poker.rules.variant import Variant

_HISTORIES_FOR_EACH_GAME = 30
"""A walk of so many takes as long as a few games, and AIVAT then saves more games than that."""
_MOST_HISTORIES = 1_000_000


class AivatPlan(NamedTuple):
    """Where a match uses AIVAT.

    Attributes:
        correctors: One for each pairing that does.
        distrust: For each bot that was found not to play as it says, by its place, the reason.
        obstacle: Why no pairing does, if that is so.
    """

    correctors: Mapping[Pairing, CorrectorFactory] = {}
    distrust: Mapping[int, str] = {}
    obstacle: str = "an official engine plays the hands."


def plan_aivat(
    game: Game,
    factories: Sequence[Factory],
    bots: Sequence[Bot],
    games: int,
    seed: int,
    *,
    is_required: bool,
) -> AivatPlan:
    """Return the plan for a match or a tournament.

    Args:
        game: The game.
        factories: Those of the bots.
        bots: One of each, which has not been started.
        games: The most that a pair will play.
        seed: The match's.
        is_required: Whether to use AIVAT wherever that is possible, even if it costs time.
    """
    states_them = [overrides(bot, "probabilities") for bot in bots]
    if not any(states_them):
        return AivatPlan(obstacle="no bot has a method probabilities.")
    most = (
        _MOST_HISTORIES if is_required else min(_HISTORIES_FOR_EACH_GAME * games, _MOST_HISTORIES)
    )
    with contextlib.redirect_stdout(sys.stderr), global_generators_restored():
        random.seed(seed)
        np.random.seed(seed % 2**32)
        if walked := _walked_if_small(game, most):
            # A bot with `finish` may keep a record of its games, and should not find trials in it.
            is_asked = [
                states and (is_required or not overrides(bot, "finish"))
                for bot, states in zip(bots, states_them, strict=True)
            ]
            return _plan_for_small_game(walked, factories, is_asked, seed)
    if not isinstance(game, Variant):
        return AivatPlan(obstacle="this game is neither a poker variant nor small enough to walk.")

    correctors: dict[Pairing, CorrectorFactory] = {}
    for pairing in itertools.combinations(range(len(bots)), 2):
        pair = [bots[place] for place in pairing]
        pays = any(bot.is_slow for bot in pair)
        is_known = [
            overrides(bot, "probabilities")
            and (is_required or (pays and overrides(bot, "range_probabilities")))
            for bot in pair
        ]
        if any(is_known):
            correctors[pairing] = PokerAivat(is_known)
    return AivatPlan(correctors)


def _walked_if_small(game: Game, most_histories: int) -> WalkedGame | None:
    """Return the walk of a game that is small, and gives no cause for a warning.

    If games in a row share a secret, a bot may know more than its view, which is such a cause.
    """
    with contextlib.suppress(Exception), warnings.catch_warnings():
        warnings.simplefilter("error", InputWarning)
        _, probability = next(iter(game.deals()))
        if not 0 < probability * most_histories < 1 and survey(game) <= most_histories:
            return walk_game(game)
    return None


def _plan_for_small_game(
    walked: WalkedGame, factories: Sequence[Factory], is_asked: Sequence[bool], seed: int
) -> AivatPlan:
    strategies: list[Strategies | None] = [None] * len(factories)
    distrust = {}
    for place in itertools.compress(range(len(factories)), is_asked):
        try:
            with started(factories[place], walked.game, SPARE_INSTANCE) as bot:
                reader = BotReader(walked, bot, "it", ignore_progress)
                if any(reader.silent):
                    continue
                rng = random.Random(seed)
                surprise = surprise_in_play(walked, reader, reader.stated, math.inf, rng)
        except UpcardError as error:
            distrust[place] = f"could not be asked for its strategy: {error}"
            continue
        if surprise:
            distrust[place] = f"does not act as its probabilities say: {surprise}"
        strategies[place] = reader.stated

    correctors: dict[Pairing, CorrectorFactory] = {
        (a, b): TabularAivat.for_bots(walked, (strategies[a], strategies[b]))
        for a, b in itertools.combinations(range(len(factories)), 2)
        if (strategies[a] or strategies[b]) and not {a, b} & distrust.keys()
    }
    return AivatPlan(correctors, distrust, "no bot gives probabilities for every decision.")
