"""Building a variant's abstraction, and running MCCFR on it in threads."""

import itertools
import math
import time
from collections.abc import Callable
from random import Random

import numpy as np

from upcard.core.seeds import stream_key
from upcard.poker.blueprint.abstract_game import AbstractGame, variant_notes
from upcard.poker.blueprint.abstract_hand import AbstractTable
from upcard.poker.blueprint.averaging import average_strategy
from upcard.poker.blueprint.card_learning import learn_card_abstraction
from upcard.poker.blueprint.flat_layout import FlatLayout
from upcard.poker.blueprint.layout import InfosetLayout
from upcard.poker.blueprint.mccfr import IterationParameters, run_iterations
from upcard.poker.blueprint.regret_tables import RegretTables
from upcard.poker.blueprint.settings import LEAST_BUCKETS, MccfrSettings
from upcard.poker.blueprint.stages import first_steps
from upcard.poker.blueprint.state_survey import SurveyedStates, survey_states
from upcard.poker.blueprint.strategy import Blueprint
from upcard.poker.rules import Variant
from upcard.runtime import memory
from upcard.runtime.checkpoints import Arrays
from upcard.runtime.executors import Workers

BATCH_DEALS = 1024
"""A thread takes so many deals at a time."""

_UNIT_WEIGHT_DEAL = 50_000_000
"""The number of the deal whose iteration has the weight 1."""
_BYTES_PER_ACTION = 20
"""This covers two tables, a checkpoint's copy of them, and the blueprint's weights."""
_SHARE_OF_MEMORY = 0.5
"""Buckets that were not asked for take no more of the free memory than this."""
_FIRST_STAGE_BUCKETS = 400
"""The first stage is met on every deal. This gives each seat a bucket for all 169 usual hands."""
_ROLLOUTS_PER_SURVEYED_HAND, _MOST_SURVEYED_HANDS = 40, 30_000


def survey(game: Variant, settings: MccfrSettings, seed: int) -> SurveyedStates:
    """Return the public states of a training whose settings are completed."""
    hands = math.ceil((settings.rollouts or 1) / _ROLLOUTS_PER_SURVEYED_HAND)
    rng = Random(int(stream_key(seed, "survey")))
    return survey_states(game, settings.round_sizes(), min(hands, _MOST_SURVEYED_HANDS), rng)


def buckets_that_fit(game: Variant, found: SurveyedStates, wanted: int, *, is_given: bool) -> int:
    """Return `wanted`, or fewer if memory is short. A number that the user gave is refused."""

    def bytes_for(buckets: int) -> int:
        return _BYTES_PER_ACTION * InfosetLayout(*found, _bucket_counts(game, buckets)).size

    def most_within(free_bytes: float) -> int:
        return int(wanted * free_bytes / bytes_for(wanted))

    def advice(free_bytes: int) -> str:
        most = most_within(free_bytes)
        return f"Use {f'{most} buckets, or ' if most >= LEAST_BUCKETS else ''}fewer sizes."

    buckets = wanted
    if not is_given:
        buckets = max(
            min(most_within(_SHARE_OF_MEMORY * memory.free_bytes()), wanted), LEAST_BUCKETS
        )
    memory.require_memory("this blueprint", bytes_for(buckets), advice)
    return buckets


def build_abstract_game(
    game: Variant,
    found: SurveyedStates,
    settings: MccfrSettings,
    seed: int,
    on_batch: Callable[[], None],
) -> AbstractGame:
    """Learn the card abstraction, and lay out the table. `on_batch` is called every moment."""
    assert settings.buckets
    assert settings.rollouts
    counts = _bucket_counts(game, settings.buckets)
    cards = learn_card_abstraction(game, counts, settings.rollouts, seed, on_batch)
    layout = InfosetLayout(*found, cards.bucket_counts.tolist())
    return AbstractGame(variant_notes(game), cards, layout)


def _bucket_counts(game: Variant, buckets: int) -> list[int]:
    first = max(buckets, min(_FIRST_STAGE_BUCKETS, 8 * buckets))
    return [first] + [buckets] * (len(first_steps(game.rules)) - 1)


class BlueprintTrainer:
    """Holds the tables of a training, and runs MCCFR on further deals.

    Args:
        game: The variant.
        abstract_game: Its abstraction.
        settings: The training's settings.
        seed: Decides the deals and the sampling.
        saved: What `state` returned earlier, or None to start from nothing.

    Attributes:
        deals: How many deals it has trained on.
    """

    def __init__(
        self,
        game: Variant,
        abstract_game: AbstractGame,
        settings: MccfrSettings,
        seed: int,
        saved: Arrays | None = None,
    ) -> None:
        self._game = game
        self.abstract_game = abstract_game
        self._flat_layout = FlatLayout.from_layout(abstract_game.layout)
        self._settings = settings
        self._seed = seed
        self._tables = RegretTables.zeros(abstract_game.layout.size)
        self.deals = 0
        if saved:
            for name, table in self._tables._asdict().items():
                table[:] = saved.pop(name)  # NumPy's own memory has huge pages, and is faster.
            self.deals = int(saved["deals"])

    def train(self, last_deal: int, seconds: float, workers: Workers) -> float:
        """Go on up to a deal, or for some seconds. Return seat 0's mean value in those deals."""
        first, deadline = self.deals, time.monotonic() + seconds
        starts = itertools.takewhile(
            lambda start: start == first or time.monotonic() < deadline,
            range(first, last_deal, BATCH_DEALS),
        )
        values = list(workers.map(self._train_on_batch, starts))
        self.deals += len(values) * BATCH_DEALS
        return sum(values) / (len(values) * BATCH_DEALS)

    def state(self) -> Arrays:
        """Return the arrays for a checkpoint. The tables are not copies."""
        arrays = self.abstract_game.to_arrays() | self._tables._asdict()
        return arrays | {"deals": np.array(self.deals)}

    def blueprint(self, command: str = "") -> Blueprint:
        """Return the average strategy so far."""
        _, cards, layout = self.abstract_game
        weights = average_strategy(layout, cards, self._tables.sums, self.deals / _UNIT_WEIGHT_DEAL)
        return Blueprint(self.abstract_game, weights, command)

    def _train_on_batch(self, start: int) -> float:
        weight = (start + BATCH_DEALS) / _UNIT_WEIGHT_DEAL
        settings = self._settings
        parameters = IterationParameters(weight, settings.prune, settings.explore, settings.tremble)
        table = AbstractTable.for_game(self._game, self.abstract_game.cards, self._flat_layout)
        key = stream_key(self._seed, "deals", start)
        return run_iterations(table, self._tables, parameters, key, BATCH_DEALS)
