"""The kind of run that trains a policy network for any game: by self-play, or as a best response.

It joins the learner to the game. It commits a checkpoint after each iteration. After each fiftieth
of the limit it also tests the network, writes the weights, and adds a line to the log.
"""

import contextlib
import dataclasses
import functools
import math
import shlex
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from upcard import catalog
from upcard.catalog import BotLike, Factory, GameLike
from upcard.catalog.dialects import as_in_engine
from upcard.catalog.pokerbots_folders import is_folder
from upcard.catalog.trial import opened_in_trial
from upcard.core.errors import require_type
from upcard.core.extras import needs_extra
from upcard.core.progress import OnProgress, Progress, ignore_progress
from upcard.core.seeds import choose_seed, stream_key
from upcard.display.selfplay import self_play_summary
from upcard.jobs.run_kind import ResumeOptions, RunKind
from upcard.jobs.selfplay_games import training_games
from upcard.learn.selfplay import TRAINED_BY
from upcard.learn.selfplay.results import METHOD, SelfPlayRecord, SelfPlayTraining
from upcard.learn.selfplay.rollouts import play_test
from upcard.learn.selfplay.settings import BEST_RESPONSE_DEFAULTS, SelfPlaySettings
from upcard.learn.weights_file import write_network
from upcard.reports.selfplay import self_play_page
from upcard.runtime.files import PathLike
from upcard.runtime.manifests import Manifest, stored_settings
from upcard.runtime.runs import Run, require_free_folder, start_run

if TYPE_CHECKING:
    from upcard.learn.selfplay.learner import SelfPlayLearner, SelfPlayTotals

_LOG_LINES = 50
_PROGRESS_TOTAL = 1000
_TEST_SHARE = 0.02
"""The final test has this share of the training's games, and so do the log's tests together."""
_MIN_TEST_GAMES, _MAX_TEST_GAMES = 4, 20_000


def train_by_self_play(
    game: GameLike,
    settings: SelfPlaySettings,
    *,
    out: PathLike,
    against: BotLike | None = None,
    seed: int | None = None,
    workers: int = 1,
    progress: OnProgress = ignore_progress,
) -> SelfPlayTraining:
    """Train a network as a run in `out`. `upcard.train` explains the arguments."""
    require_free_folder(out)
    with (
        new_job(game, settings, against, choose_seed(seed)) as (job, manifest),
        start_run(out, manifest) as run,
    ):
        return job.complete(run, workers, progress)


def _resume(run: Run, options: ResumeOptions) -> SelfPlayTraining:
    if run.is_finished:
        return run.result(SelfPlayTraining)
    with reopened_job(run, options) as job:
        return job.complete(run, options.workers, options.progress)


@contextlib.contextmanager
def new_job(
    game: GameLike, settings: SelfPlaySettings, against: BotLike | None, seed: int
) -> Iterator[tuple["SelfPlayJob", Manifest]]:
    """Yield a job that has been tried out, and the manifest from which it can be made again."""
    require_type("settings", settings, SelfPlaySettings)
    game_factory, opponent = catalog.game_factory(game), None
    if against is not None:
        opponent = catalog.built_bot_factory(catalog.checked_game(game_factory), against)
        if is_folder(opponent):
            game_factory = as_in_engine(game_factory)

    with contextlib.closing(SelfPlayJob(game_factory, opponent, settings, seed)) as job:
        job.test(_MIN_TEST_GAMES, "trial")  # A plain mistake must show before a folder is made.
        opened = opened_in_trial(game_factory, [opponent]) if opponent and opponent.file else None
        stored = {
            "game": catalog.stored_form(game_factory),
            "against": catalog.stored_form(opponent, opened) if opponent else None,
            "training": job.settings.model_dump(mode="json"),
        }
        manifest = Manifest(
            kind=TRAINED_BY.run_kind, settings=stored, seed=seed, rules_version=job.game.version
        )
        yield job, manifest


@contextlib.contextmanager
def reopened_job(run: Run, options: ResumeOptions) -> Iterator["SelfPlayJob"]:
    """Yield the job of a run that is not finished."""
    stored = run.manifest.settings
    with stored_settings(run.folder):
        settings = SelfPlaySettings(**stored["training"])
        game_factory, opponent = options.restored(stored["game"]), None
        if stored["against"]:
            look_up = functools.partial(catalog.built_bot_factory, game_factory())
            opponent = options.restored(stored["against"], look_up)
    job = SelfPlayJob(game_factory, opponent, settings, run.manifest.seed)
    with contextlib.closing(job):
        run.require_rules(job.game.version)
        yield job


class SelfPlayJob:
    """Takes a new or a reopened run to its end. `opponent` is None for self-play.

    Attributes:
        game: The game.
        settings: Those that were given, with the defaults for this game and opponent for the rest.
    """

    def __init__(
        self, game: Factory, opponent: Factory | None, settings: SelfPlaySettings, seed: int
    ) -> None:
        self.game = catalog.checked_game(game)
        self._game_name = game.name
        self._against = opponent.name if opponent else None
        self._seed = seed
        self._games = training_games(self.game, opponent)
        self._defaults = {**self._games.defaults, **(BEST_RESPONSE_DEFAULTS if opponent else {})}
        self.settings = SelfPlaySettings(**self._defaults | settings.model_dump(exclude_unset=True))
        self._learner = self._new_learner()

    def _new_learner(self) -> "SelfPlayLearner":
        with needs_extra("train", "training by self-play"):
            from upcard.learn.selfplay.learner import SelfPlayLearner  # It imports JAX.

        return SelfPlayLearner(self.settings, self._games, self._seed)

    def close(self) -> None:
        """Close the opponents."""
        self._games.close()

    def train(self, run: Run, workers: int, progress: OnProgress) -> "SelfPlayTotals":
        """Train for the rest of the limit on `workers` cores, and return how much was done."""
        with _arithmetic_on(workers):
            self._train(run, progress)
        return self._learner.totals

    def complete(self, run: Run, workers: int, progress: OnProgress) -> SelfPlayTraining:
        """Train, test the network, and finish the run."""
        totals = self.train(run, workers, progress)
        test_games = _test_size(totals.games)
        with _arithmetic_on(workers):
            mean, stderr = self.test(test_games, "final test")
        result = SelfPlayTraining(
            game=self._game_name,
            method=METHOD,
            against=self._against,
            mean=mean,
            stderr=stderr,
            n=test_games,
            unit=self.game.unit,
            **totals._asdict(),
            settings=run.manifest.settings["training"],
            seed=self._seed,
            run=run.folder,
        )
        run.finish(result.to_json())
        return result

    def _train(self, run: Run, progress: OnProgress) -> None:
        learner, note = self._learner, ""
        if checkpoint := run.begin():
            learner.restore(checkpoint)
        while learner.share_done < 1:
            lines_due = int(learner.share_done * _LOG_LINES)
            learner.iterate()
            if int(learner.share_done * _LOG_LINES) > lines_due:
                record = self._record()
                weights_file = run.path_to_write(TRAINED_BY.weights_file)
                write_network(weights_file, learner.network(), self._metadata())
                run.log(dataclasses.asdict(record))
                note = f"wins {record.mean:+.3g} against {self._against or 'random play'}"
            run.commit(learner.checkpoint())
            progress(Progress(int(learner.share_done * _PROGRESS_TOTAL), _PROGRESS_TOTAL, note))

    def _record(self) -> SelfPlayRecord:
        learner = self._learner
        games_per_line = learner.totals.games / (learner.share_done * _LOG_LINES)
        mean, stderr = self.test(_test_size(games_per_line), "test", learner.totals.iterations)
        return SelfPlayRecord(
            **learner.totals._asdict(), **learner.statistics._asdict(), mean=mean, stderr=stderr
        )

    def test(self, games: int, *purpose: str | int) -> tuple[float, float]:
        """Return the network's mean payoff and its standard error. `purpose` names the deals."""
        rng = np.random.default_rng(stream_key(self._seed, *purpose))
        network = self._learner.network()
        payoffs = play_test(self._games, games, network, self._temperature, rng)
        return float(payoffs.mean()), float(payoffs.std(ddof=1) / math.sqrt(games))

    @property
    def _temperature(self) -> int:
        """A best response plays greedily, since it has no need to mix."""
        return 0 if self._against else 1

    def _metadata(self) -> dict[str, str]:
        """Return what the weights file says about how to play the network and how it was made."""
        metadata = {
            **self._games.metadata,
            "method": METHOD,
            "temperature": str(self._temperature),
            "seed": str(self._seed),
            "settings": self.settings.model_dump_json(),
        }
        # The command line sets only the limits, so other settings leave no command to give.
        limits: dict[str, Any] = self.settings.model_dump(include={"minutes", "steps"})
        if self.settings == SelfPlaySettings(**self._defaults | limits):
            command = ["upcard", "train", self._game_name, "--method", METHOD]
            for flag, value in (limits | {"against": self._against, "seed": self._seed}).items():
                command += [] if value is None else [f"--{flag}", str(value)]
            metadata["command"] = shlex.join(command)
        return metadata


@contextlib.contextmanager
def _arithmetic_on(workers: int) -> Iterator[None]:
    """Limit the cores. NumPy gets one thread, since its rounding depends on their number."""
    from threadpoolctl import threadpool_limits  # Both need the learner's extra.

    from upcard.learn.cores import limited_cores

    with limited_cores(workers), threadpool_limits(1, user_api="blas"):
        yield


def _test_size(training_games: float) -> int:
    """Return the number of games in a test, which is even so that both seats have as many."""
    games = 2 * math.ceil(_TEST_SHARE * training_games / 2)
    return min(max(games, _MIN_TEST_GAMES), _MAX_TEST_GAMES)


SELF_PLAY_TRAINING = RunKind(
    name=TRAINED_BY.run_kind, resume=_resume, summary=self_play_summary, report=self_play_page
)
