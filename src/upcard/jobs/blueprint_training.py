"""The kinds of run that train a poker blueprint by MCCFR. `upcard.train` starts one."""

import functools
import shlex
import time
from pathlib import Path

from upcard import catalog
from upcard.catalog import Factory, GameLike
from upcard.core.errors import InputError, SettingError
from upcard.core.progress import OnProgress, Progress
from upcard.core.seeds import choose_seed, stream_key
from upcard.display.training import blueprint_summary
from upcard.jobs.run_kind import ResumeOptions, RunKind
from upcard.jobs.strength_checks import check_strength
from upcard.poker.blueprint.abstract_game import AbstractGame
from upcard.poker.blueprint.format_1 import strategy as format_1
from upcard.poker.blueprint.format_1.training import resume_blueprint
from upcard.poker.blueprint.results import BlueprintTraining
from upcard.poker.blueprint.settings import ABSTRACTION_SETTINGS, MccfrSettings
from upcard.poker.blueprint.stages import NO_STAGE, first_betting_stage
from upcard.poker.blueprint.strategy import RUN_KIND
from upcard.poker.blueprint.trainer import buckets_that_fit, survey
from upcard.poker.blueprint.training import BlueprintJob, BlueprintLoop
from upcard.poker.rules import Variant
from upcard.reports.blueprint_training import blueprint_page
from upcard.runtime.checkpoints import Arrays
from upcard.runtime.files import PathLike, user_path
from upcard.runtime.manifests import Manifest, stored_settings
from upcard.runtime.run_files import CHECKPOINT_FILE
from upcard.runtime.runs import Run, read_run, require_free_folder, start_run

_LEAST_CORE_SECONDS_TO_MEASURE = 120
_SHARE_FOR_EACH_CHECK = 0.02
_SEED_LIMIT = 2**32


def train_blueprint(
    game: GameLike,
    settings: MccfrSettings,
    *,
    out: PathLike,
    start_from: PathLike | None,
    seed: int | None,
    workers: int,
    progress: OnProgress,
) -> BlueprintTraining:
    """Train a blueprint as a run in `out`, which is made only once its size is known to fit."""
    began = time.monotonic()
    seed, factory = choose_seed(seed), catalog.game_factory(game)
    variant = _checked_variant(factory)
    require_free_folder(out)
    surveyed = earlier_state = None
    if start_from is None:
        progress(Progress(0, 1, "finding the game's public states"))
        completed = settings.completed(workers)
        surveyed = survey(variant, completed, seed)
        is_given = settings.buckets is not None
        buckets = buckets_that_fit(variant, surveyed, completed.buckets or 0, is_given=is_given)
        completed = completed.replace(buckets=buckets)
    else:
        start_from = user_path(start_from).absolute()
        earlier_state = _last_state(start_from, variant)
        completed = _settings_to_go_on(read_run(start_from), settings)
    stored = {
        "game": catalog.stored_form(factory),
        "mccfr": completed.model_dump(mode="json"),
        "start_from": start_from and str(start_from),
    }
    manifest = Manifest(kind=RUN_KIND, settings=stored, seed=seed, rules_version=variant.version)
    with start_run(out, manifest) as run:
        job = _job(run, factory, variant, completed, workers)
        job = job._replace(surveyed=surveyed, earlier_state=lambda: earlier_state)
        return BlueprintLoop(run, job, progress, time.monotonic() - began).complete()


def _resume(run: Run, options: ResumeOptions) -> BlueprintTraining:
    if run.is_finished:
        return run.result(BlueprintTraining)
    stored = run.manifest.settings
    with stored_settings(run.folder):
        settings = MccfrSettings(**stored["mccfr"])
        factory = options.restored(stored["game"])
        job = _job(run, factory, _checked_variant(factory), settings, options.workers)
    run.require_rules(job.game.version)
    return BlueprintLoop(run, job, options.progress, 0.0).complete()


def _checked_variant(factory: Factory) -> Variant:
    game = catalog.checked_game(factory)
    if not isinstance(game, Variant):
        raise InputError(f"a blueprint is for one hand of a poker variant, not for {factory.name}.")
    return game


def _settings_to_go_on(earlier: Run, settings: MccfrSettings) -> MccfrSettings:
    """Return the settings with the abstraction of an earlier run."""
    for name in ABSTRACTION_SETTINGS:
        if getattr(settings, name) is not None:
            raise SettingError(name, "cannot change when a training goes on from another.")
    with stored_settings(earlier.folder):
        kept = {name: earlier.manifest.settings["mccfr"][name] for name in ABSTRACTION_SETTINGS}
        return settings.with_a_limit().replace(**kept)


def _last_state(folder: Path, game: Variant) -> Arrays:
    """Return the checkpoint of an earlier run, once that is seen to suit the game."""
    earlier = read_run(folder)
    if earlier.manifest.kind != RUN_KIND:
        raise InputError(
            f"{folder} is a run of the kind {earlier.manifest.kind}, and a training can only go on "
            f"from one of the kind {RUN_KIND}."
        )
    if not (state := earlier.saved_arrays()):
        raise InputError(
            f"{folder} has no {CHECKPOINT_FILE}, which holds the regrets to go on from."
        )
    if not AbstractGame.from_arrays(state).fits(game):
        raise InputError(f"{folder} was trained for a game with other rules.")
    return state


def _job(
    run: Run, factory: Factory, game: Variant, settings: MccfrSettings, workers: int
) -> BlueprintJob:
    start_from, seed = run.manifest.settings["start_from"], run.manifest.seed
    words = ["upcard", "train", factory.name, "--method", "blueprint", "--seed", str(seed)]
    seconds = settings.expected_seconds(workers)
    is_long = seconds * workers >= _LEAST_CORE_SECONDS_TO_MEASURE
    can_measure = is_long and first_betting_stage(game.rules) != NO_STAGE
    check_seed = int(stream_key(seed, "strength")) % _SEED_LIMIT
    measure = functools.partial(
        check_strength, factory.spec or game, _SHARE_FOR_EACH_CHECK * seconds, check_seed, workers
    )
    return BlueprintJob(
        game,
        factory.name,
        settings,
        workers,
        shlex.join([*words, "--from", start_from] if start_from else words),
        measure if settings.measure and can_measure else None,
        lambda: _last_state(Path(start_from), game) if start_from else None,
    )


BLUEPRINT_TRAINING = RunKind(
    name=RUN_KIND, resume=_resume, summary=blueprint_summary, report=blueprint_page
)
AUCTION_TRAINING = RunKind(
    name=format_1.RUN_KIND,
    resume=lambda run, options: resume_blueprint(run, options.workers, options.progress),
    summary=blueprint_summary,
    report=blueprint_page,
)
