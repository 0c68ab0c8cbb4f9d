"""`count`, which simulates a counter as a run, and `bets`, which answers from a finished one."""

import contextlib
import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from upcard.blackjack.counting.betting import (
    FLAT_BETTING,
    BetSettings,
    Outlook,
    betting_warnings,
    outlook,
)
from upcard.blackjack.counting.count_table import (
    MIN_ROUNDS,
    ROUNDS,
    CountTable,
    add_chunks,
    zero_sums,
)
from upcard.blackjack.counting.game import DEFAULT_SHOE, CountedGame, ShoeSettings
from upcard.blackjack.counting.ramps import Ramp
from upcard.blackjack.counting.strategy import ChartLike, CountingStrategy, IndexSource
from upcard.blackjack.counting.systems import SystemLike
from upcard.blackjack.rules import DEFAULT_RULES, RULES_VERSION, Rules
from upcard.blackjack.simulation.simulator import MAX_ROUNDS
from upcard.core.displayable import Displayable
from upcard.core.errors import InputError, require_type, whole_number
from upcard.core.progress import OnProgress, Progress, ignore_progress
from upcard.core.seeds import choose_seed, stream_key
from upcard.runtime.cluster import cluster_at
from upcard.runtime.executors import Workers, thread_workers
from upcard.runtime.files import PathLike
from upcard.runtime.manifests import Manifest, stored_settings
from upcard.runtime.runs import Run, read_run, require_free_folder, start_run
from upcard.runtime.spreadsheets import csv_text

RUN_KIND = "blackjack-count"
DEFAULT_ROUNDS = 200_000_000
_TABLE_FILE = "true-counts.csv"


@dataclass(frozen=True)
class Count(Displayable):
    """What a counter wins and risks, from simulated shoes.

    Attributes:
        strategy: The `game` with its system and rules, the `chart` and the index `plays`.
        table: What a unit bet wins at each count: its `counts`, `frequencies` and `edges`.
        betting: The bets that were asked for.
        outlook: What they give: the `ramp`, `ev`, `stderr`, `sd`, `score`, `n0` and `risk_of_ruin`.
            `docs/counting.md` lists all its fields.
        seed: The seed that shuffled the shoes.
        run: The run's folder, or None if nothing was written.
        is_partial: Whether the run was stopped before all its rounds were played.
    """

    strategy: CountingStrategy
    table: CountTable
    betting: BetSettings
    outlook: Outlook
    seed: int
    run: Path | None
    is_partial: bool = False

    @property
    def warnings(self) -> list[str]:
        """Where the strategy or the bets could not be what was asked for."""
        found = [*self.strategy.warnings, *betting_warnings(self.betting, self.outlook)]
        if self.is_partial:
            found.append("The run is not finished, so this is from its rounds so far.")
        return found

    @property
    def true_counts(self) -> list[dict[str, Any]]:
        """Each `count` with its `frequency`, a unit's `ev`, `stderr` and `sd`, and the `bet`."""
        table = self.table
        columns = {
            "count": table.counts.tolist(),
            "frequency": table.frequencies.tolist(),
            "ev": table.edges.tolist(),
            "stderr": table.edge_errors,
            "sd": np.sqrt(np.maximum(table.squares - table.edges**2, 0)).tolist(),
            "bet": Ramp.parse(self.outlook.ramp).bets(table.counts).tolist(),
        }
        return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]

    def with_betting(self, betting: BetSettings) -> "Count":
        """Return the result of the same shoes under other bets, at once."""
        require_type("betting", betting, BetSettings)
        return dataclasses.replace(self, betting=betting, outlook=outlook(self.table, betting))

    def to_json(self) -> dict[str, Any]:
        """Return what `upcard blackjack count --json` prints."""
        return {
            **dataclasses.asdict(self.outlook),
            "true_counts": self.true_counts,
            "rounds": self.table.rounds,
            "seed": self.seed,
            "run": str(self.run.absolute()) if self.run else None,
            "warnings": self.warnings,
            "betting": self.betting.model_dump(),
            "indices": [play._asdict() for play in self.strategy.plays],
            **self.strategy.game.to_json(),
        }


def count(
    system: SystemLike,
    rules: Rules = DEFAULT_RULES,
    shoe: ShoeSettings = DEFAULT_SHOE,
    betting: BetSettings = FLAT_BETTING,
    *,
    indices: IndexSource | Sequence[IndexSource] | None = None,
    chart: ChartLike | None = None,
    rounds: int = DEFAULT_ROUNDS,
    seed: int | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    out: PathLike | None = None,
    progress: OnProgress = ignore_progress,
) -> Count:
    """Simulate a card counter on shoes that are dealt in true order to a cut card.

    Args:
        system: "hi-lo", "ko", "hi-opt-2", "omega-2", "zen" or "halves", or ten tags from the ace
            to the ten.
        rules: The table's rules.
        shoe: The penetration, the other players, and how the count is rounded.
        betting: The ramp or the spread, and the bankroll.
        indices: "illustrious-18", "fab-4", "all", a file of indices, a result of `indices`, one
            of its plays, or a list of those. By default the chart alone is played, and
            insurance is never taken.
        chart: A `Chart`, or anything that `read_chart` takes. By default, basic strategy.
        rounds: The least number of rounds. A shoe is always played to its cut card.
        seed: Decides the shuffles. With None, a seed is chosen and reported.
        workers: The number of threads, which does not change the result. None uses every core.
        cluster: The address of a Dask scheduler. If it is given, the shoes are played there.
        out: A folder for the run, which `upcard.resume` and `bets` can open. With None, nothing is
            written.
        progress: Is called with the number of rounds played.

    Returns:
        The win rate with its error, SCORE, N0, the risks, and the table by count.

    Raises:
        InputError: If an argument cannot be used, or `out` cannot be used for a new run.

    Example:
        >>> ramp = BetSettings(ramp="0:1,1:2,2:4,3:6,4:8")
        >>> result = count("hi-lo", betting=ramp, indices="illustrious-18", rounds=10**7, seed=1)
        >>> result.outlook.ev > 3 * result.outlook.stderr
        True
    """
    game = CountedGame.checked(system, rules, shoe)
    require_type("betting", betting, BetSettings)
    rounds, seed = whole_number("rounds", rounds, MIN_ROUNDS, MAX_ROUNDS), choose_seed(seed)
    if out is not None:
        require_free_folder(out)
    with thread_workers(workers) as pool:
        strategy = CountingStrategy.named(game, chart, indices, pool)
    settings = strategy.to_stored() | {"betting": betting.model_dump(), "rounds": rounds}
    manifest = Manifest(kind=RUN_KIND, settings=settings, seed=seed, rules_version=RULES_VERSION)
    with (
        cluster_at(cluster) as connected,
        contextlib.nullcontext() if out is None else start_run(out, manifest) as run,
        thread_workers(workers, connected) as pool,
    ):
        return _run_to_end(_CountPlan(strategy, betting, rounds, seed), run, pool, progress)


def resume_count(run: Run, workers: int, progress: OnProgress, cluster: Workers | None) -> Count:
    """Continue a reopened run from its checkpoint to its end."""
    with thread_workers(workers, cluster) as pool:
        return _run_to_end(_stored_plan(run), run, pool, progress)


def bets(run: PathLike, betting: BetSettings | None = None) -> Count:
    """Answer for another ramp or bankroll from the shoes of a `count` run, without simulating.

    Args:
        run: The run's folder, which is not changed.
        betting: The new bets. None keeps those of the run.

    Returns:
        What `count` would have returned for those bets.

    Raises:
        InputError: If the folder is not a run of `count`, or has no rounds yet.

    Example:
        >>> run = count("hi-lo", rounds=10**7, seed=1, out="shoes").run
        >>> best = bets(run, BetSettings(spread=12, bankroll=10_000, chip=5, risk=0.1))
        >>> best.outlook.risk_of_ruin <= 0.1
        True
    """
    result = read_count(read_run(run))
    return result if betting is None else result.with_betting(betting)


def read_count(run: Run) -> Count:
    """Return the result of the shoes that a run has saved, whether or not it is finished."""
    if run.manifest.kind != RUN_KIND:
        raise InputError(f"{run.folder} is not a run of `upcard blackjack count`.")
    plan, saved = _stored_plan(run), run.saved_arrays()
    if saved is None or saved["chunks"] < 2:  # An error needs two batches.
        raise InputError(f"{run.folder} has saved no rounds. Continue it with `upcard resume`.")
    return plan.result(CountTable.from_sums(saved["sums"]), run)


@dataclass(frozen=True)
class _CountPlan:
    strategy: CountingStrategy
    betting: BetSettings
    rounds: int
    seed: int

    def result(self, table: CountTable, run: Run | None) -> Count:
        found, folder = outlook(table, self.betting), run.folder if run else None
        is_partial = table.rounds < self.rounds
        return Count(self.strategy, table, self.betting, found, self.seed, folder, is_partial)


def _stored_plan(run: Run) -> _CountPlan:
    run.require_rules(RULES_VERSION)
    stored = run.manifest.settings
    with stored_settings(run.folder):
        strategy, betting = CountingStrategy.from_stored(stored), BetSettings(**stored["betting"])
        rounds = whole_number("rounds", stored["rounds"], MIN_ROUNDS, MAX_ROUNDS)
    return _CountPlan(strategy, betting, rounds, run.manifest.seed)


def _run_to_end(plan: _CountPlan, run: Run | None, workers: Workers, progress: OnProgress) -> Count:
    saved = run.begin() if run else None
    sums, done = (
        (saved["sums"].copy(), int(saved["chunks"])) if saved else (zero_sums(plan.rounds), 0)
    )
    key = stream_key(plan.seed, "shoes")
    for chunks in add_chunks(sums, plan.strategy.new_shoe(), key, plan.rounds, workers, done):
        played = int(sums[..., ROUNDS].sum())
        if run:
            run.log({"chunks": chunks, "rounds": played})
            run.commit({"sums": sums.copy(), "chunks": np.array(chunks)})
        progress(Progress(min(played, plan.rounds), plan.rounds))

    result = plan.result(CountTable.from_sums(sums), run)
    if run:
        rows = [
            ["" if cell is None else cell for cell in row.values()] for row in result.true_counts
        ]
        run.write(_TABLE_FILE, csv_text([list(result.true_counts[0]), *rows]))
        run.finish(result.to_json())
    return result
