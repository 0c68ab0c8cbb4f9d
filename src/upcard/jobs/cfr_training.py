"""The kind of run that solves any small game by CFR. `upcard.train` starts one."""

import contextlib
import sys
import time

from upcard import catalog
from upcard.catalog import Factory, GameLike
from upcard.core.progress import OnProgress
from upcard.core.seeds import choose_seed
from upcard.display.exact import cfr_summary
from upcard.jobs.run_kind import ResumeOptions, RunKind
from upcard.learn.tabular.strategy_table import SOLVING_RUN_KIND
from upcard.learn.tabular.training import CfrLoop, CfrSettings, CfrTraining
from upcard.learn.tabular.walk import WalkedGame, walk_game
from upcard.reports.exact import cfr_page
from upcard.runtime.files import PathLike
from upcard.runtime.manifests import Manifest, stored_settings
from upcard.runtime.runs import Run, require_free_folder, start_run


def train_by_cfr(
    game: GameLike, settings: CfrSettings, *, out: PathLike, seed: int | None, progress: OnProgress
) -> CfrTraining:
    """Solve a game as a run in `out`, which is made only once the game has been walked."""
    seed, factory = choose_seed(seed), catalog.game_factory(game)
    require_free_folder(out)
    walked, walk_seconds = _timed_walk(factory, progress)
    loop = CfrLoop(walked, settings)
    stored = {"game": catalog.stored_form(factory), "cfr": loop.settings.model_dump()}
    manifest = Manifest(
        kind=SOLVING_RUN_KIND, settings=stored, seed=seed, rules_version=walked.game.version
    )
    with start_run(out, manifest) as run:
        return loop.complete(run, factory.name, walk_seconds, progress)


def _resume(run: Run, options: ResumeOptions) -> CfrTraining:
    if run.is_finished:
        return run.result(CfrTraining)
    stored = run.manifest.settings
    with stored_settings(run.folder):
        settings = CfrSettings(**stored["cfr"])
        factory = options.restored(stored["game"])
    walked, walk_seconds = _timed_walk(factory, options.progress)
    run.require_rules(walked.game.version)
    return CfrLoop(walked, settings).complete(run, factory.name, walk_seconds, options.progress)


def _timed_walk(factory: Factory, progress: OnProgress) -> tuple[WalkedGame, float]:
    game, began = catalog.checked_game(factory), time.perf_counter()
    with contextlib.redirect_stdout(sys.stderr):  # What a game prints must not mix with a result.
        return walk_game(game, progress), time.perf_counter() - began


CFR_TRAINING = RunKind(
    name=SOLVING_RUN_KIND,
    resume=_resume,
    summary=cfr_summary,
    report=cfr_page,
    report_options=("decisions",),
)
