"""Training a blueprint, as a run that can be stopped and resumed.

The unit of work is a *board*: 512 deals that share a flop and a turn. Threads run MCCFR on one
board each. After each *epoch* of boards, the run logs its progress and may save a checkpoint.
"""

import itertools
import math
import shlex
import time
from collections.abc import Mapping
from typing import Annotated

import numpy as np
from pydantic import Field

from upcard.core.errors import require_type
from upcard.core.progress import OnProgress, Progress, ignore_progress
from upcard.core.seeds import choose_seed, stream_key
from upcard.core.settings import Settings, between
from upcard.jit.simd_floats import FloatArray
from upcard.poker.blueprint.format_1.averaging import average_strategy, mean_pot_shares
from upcard.poker.blueprint.format_1.card_abstraction import CLUSTERINGS
from upcard.poker.blueprint.format_1.flat_layout import FlatAuctionLayout
from upcard.poker.blueprint.format_1.layout import Abstraction, AuctionLayout
from upcard.poker.blueprint.format_1.mccfr import AuctionIteration, run_iterations
from upcard.poker.blueprint.format_1.regret_tables import AuctionTables
from upcard.poker.blueprint.format_1.strategy import RUN_KIND, AuctionBlueprint
from upcard.poker.blueprint.format_1.training_deals import (
    DEALS_PER_BOARD,
    deals_on_one_board,
    find_centroids,
)
from upcard.poker.blueprint.results import BlueprintTraining
from upcard.poker.blueprint.settings import PotFractions
from upcard.poker.rules import Auction
from upcard.runtime.checkpoints import Arrays
from upcard.runtime.executors import Workers, thread_workers, worker_count
from upcard.runtime.files import PathLike
from upcard.runtime.manifests import Manifest, stored_settings
from upcard.runtime.memory import require_memory
from upcard.runtime.run_files import BLUEPRINT_FILE
from upcard.runtime.runs import Run, start_run

_EPOCH_BOARDS, _EPOCH_SECONDS = 200, 10.0
_UNIT_WEIGHT_BOARD = 100_000
"""The number of the board whose iterations have the weight 1."""
_JITTER = 0.25
_BYTES_PER_ACTION = 20
"""This covers two tables, a checkpoint's copy of them, and the blueprint's weights."""
_PROGRESS_STEPS = 1000
_MIN_CLUSTERS = 2

_Clusters = Annotated[int, between(_MIN_CLUSTERS, 500)]


class BlueprintSettings(Settings):
    """The settings for training an Auction Hold'em blueprint with `upcard.train`.

    A list of sizes has up to 6 fractions of the pot after calling, each from 0.1 to 50. An all-in
    is always added.

    Attributes:
        deals: How many deals to train on. It is rounded up to a multiple of 512.
        seconds: A limit on the training time, or None for no limit.
        opens: The sizes of the first raise before the flop.
        reraises: The sizes of the second raise before the flop. The third is the size of the pot.
        bets: The sizes of the first bet on the flop, the turn and the river.
        raises: The sizes of the first two raises on those streets.
        clusters: How many clusters of hands the card abstraction has in the auction, and on the
            flop, the turn and the river. Each is from 2 to 500.
        explore: The chance, above 0 and up to 1, that MCCFR also tries the actions that the
            present strategy never plays.
        tremble: The chance, from 0 to 1, that the opponent bids at random during training.

    Example:
        >>> BlueprintSettings(bets=(1, 0.5), raises=()).abstraction().sizes
        ((0.5, 1.0), (), ())
    """

    deals: Annotated[int, between(1, 10**12)] = 40_000_000
    seconds: Annotated[float, Field(gt=0)] | None = None
    opens: PotFractions = (0.5, 1, 2.5, 6)
    reraises: PotFractions = (0.5, 1, 2.5)
    bets: PotFractions = (0.25, 0.5, 1, 2)
    raises: PotFractions = (0.8,)
    clusters: tuple[_Clusters, _Clusters, _Clusters, _Clusters] = (40, 40, 40, 28)
    explore: Annotated[float, Field(gt=0, le=1)] = 0.5
    tremble: Annotated[float, Field(ge=0, le=1)] = 0.15

    def abstraction(self) -> Abstraction:
        """Return the parameters of the abstract game, with each list of sizes sorted."""
        opens, reraises, bets, raises = (
            tuple(sorted(set(sizes)))
            for sizes in (self.opens, self.reraises, self.bets, self.raises)
        )
        return Abstraction((opens, reraises, (1.0,)), (bets, raises, raises), self.clusters)


def train_auction_blueprint(
    settings: BlueprintSettings,
    *,
    out: PathLike,
    seed: int | None = None,
    workers: int | None = None,
    progress: OnProgress = ignore_progress,
) -> BlueprintTraining:
    """Train a blueprint as a run in the folder `out`.

    The workers share their tables without locks, so a seed repeats a result only with one worker.
    """
    require_type("settings", settings, BlueprintSettings)
    workers = worker_count(workers)
    layout = _layout_that_fits(settings)
    manifest = Manifest(
        kind=RUN_KIND,
        settings=settings.model_dump(mode="json"),
        seed=choose_seed(seed),
        rules_version=Auction.version,
    )
    with start_run(out, manifest) as run:
        return _train_to_end(run, settings, layout, workers, progress)


def resume_blueprint(run: Run, workers: int, progress: OnProgress) -> BlueprintTraining:
    """Continue a reopened run to its end."""
    if run.is_finished:
        return run.result(BlueprintTraining)
    run.require_rules(Auction.version)
    with stored_settings(run.folder):
        settings = BlueprintSettings(**run.manifest.settings)
    return _train_to_end(run, settings, _layout_that_fits(settings), workers, progress)


class AuctionTrainer:
    """Holds the tables of a training, and runs MCCFR on further boards.

    Args:
        settings: The training's settings.
        layout: The layout of their abstraction.
        seed: Decides the clustering, the deals and the sampling.
        saved: What `state` returned earlier, or None to start from nothing.

    Attributes:
        boards: How many boards it has trained on.
    """

    def __init__(
        self,
        settings: BlueprintSettings,
        layout: AuctionLayout,
        seed: int,
        saved: Arrays | None = None,
    ) -> None:
        self._settings = settings
        self._layout = layout
        self._flat_layout = FlatAuctionLayout.from_layout(layout)
        self._seed = seed
        if not saved:
            saved = AuctionTables.from_layout(layout)._asdict()
            saved |= find_centroids(settings.clusters, seed)
        self._tables = AuctionTables(*(saved[name] for name in AuctionTables._fields))
        names = [clustering.array_name for clustering in CLUSTERINGS]
        self._centroids: Mapping[str, FloatArray] = {name: saved[name] for name in names}
        self.boards = int(saved.get("boards", 0))

    @property
    def deals(self) -> int:
        """How many deals it has trained on."""
        return self.boards * DEALS_PER_BOARD

    def train_epoch(self, boards: int, workers: Workers) -> float:
        """Train on more boards, or on fewer if time runs out. Return seat 0's mean value a deal."""
        first = self.boards
        deadline = time.monotonic() + _EPOCH_SECONDS
        numbers = itertools.takewhile(
            lambda board: board == first or time.monotonic() < deadline,
            range(first, first + boards),
        )
        values = list(workers.map(self._train_on_board, numbers))
        self.boards += len(values)
        return sum(values) / (len(values) * DEALS_PER_BOARD)

    def state(self) -> Arrays:
        """Return the arrays for a checkpoint. They are not copies."""
        return {**self._tables._asdict(), **self._centroids, "boards": np.array(self.boards)}

    def blueprint(self) -> AuctionBlueprint:
        """Return the average strategy so far."""
        last_weight = self.boards / _UNIT_WEIGHT_BOARD
        weights = average_strategy(self._layout, self._tables.sums, last_weight)
        pot_shares = mean_pot_shares(self._tables.shares, last_weight)
        return AuctionBlueprint(self._layout, self._centroids, weights, pot_shares, self._command())

    def _train_on_board(self, board: int) -> float:
        parameters = AuctionIteration(
            weight=math.sqrt((board + 1) / _UNIT_WEIGHT_BOARD),
            explore=self._settings.explore,
            tremble=self._settings.tremble,
            jitter=_JITTER,
        )
        deals = deals_on_one_board(stream_key(self._seed, "cards", board), self._centroids)
        key = stream_key(self._seed, "play", board)
        return run_iterations(self._flat_layout, self._tables, parameters, deals, key)

    def _command(self) -> str:
        flags = self._settings.replace(deals=self.deals, seconds=None).flags()
        return shlex.join(["upcard", "train", "auction", "--seed", str(self._seed), *flags])


def _layout_that_fits(settings: BlueprintSettings) -> AuctionLayout:
    """Return the settings' layout, or refuse it if its tables would not fit in memory."""

    def advice(free_bytes: int) -> str:
        for divisor in (2, 3, 5, 10, 25, 250):
            clusters = tuple(max(_MIN_CLUSTERS, count // divisor) for count in settings.clusters)
            smaller = AuctionLayout(settings.abstraction()._replace(clusters=clusters))
            if _BYTES_PER_ACTION * smaller.size <= free_bytes:
                return f"It would fit with clusters {','.join(map(str, clusters))}, or fewer sizes."
        return "Use fewer sizes."

    layout = AuctionLayout(settings.abstraction())
    require_memory("this blueprint", _BYTES_PER_ACTION * layout.size, advice)
    return layout


def _train_to_end(
    run: Run, settings: BlueprintSettings, layout: AuctionLayout, workers: int, progress: OnProgress
) -> BlueprintTraining:
    saved = run.begin()
    trainer = AuctionTrainer(settings, layout, run.manifest.seed, saved)
    boards = math.ceil(settings.deals / DEALS_PER_BOARD)
    time_limit = settings.seconds or math.inf
    seconds = float(saved["seconds"]) if saved else 0.0
    started = time.monotonic() - seconds

    with thread_workers(workers) as pool:
        while seconds < time_limit and trainer.boards < boards:
            value = trainer.train_epoch(min(_EPOCH_BOARDS, boards - trainer.boards), pool)
            seconds = time.monotonic() - started
            share_done = min(max(trainer.boards / boards, seconds / time_limit), 1)
            run.log({"deals": trainer.deals, "seconds": seconds, "value": value})
            if share_done == 1 or run.is_stale:
                run.save(trainer.state() | {"seconds": np.array(seconds)})
            steps = int(_PROGRESS_STEPS * share_done)
            progress(Progress(steps, _PROGRESS_STEPS, f"{trainer.deals:,} deals"))

    trainer.blueprint().write(run.path_to_write(BLUEPRINT_FILE))
    result = BlueprintTraining(
        game="auction",
        deals=trainer.deals,
        seconds=seconds,
        choices=layout.size,
        settings=run.manifest.settings,
        seed=run.manifest.seed,
        run=run.folder,
    )
    run.finish(result.to_json())
    return result
