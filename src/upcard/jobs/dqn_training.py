"""The kind of run that trains a Toepen network by deep Q-learning.

It joins the learner to Toepen's games. After each epoch it tests the network, writes the weights,
adds a line to the log, and commits a checkpoint.
"""

import functools
import json
import math
import shlex
from typing import TYPE_CHECKING, Any

from upcard import catalog
from upcard.catalog import BotLike, Factory
from upcard.catalog.names import HEURISTICS
from upcard.catalog.trial import opened_in_trial
from upcard.core.errors import require_type, whole_number
from upcard.core.extras import needs_extra
from upcard.core.progress import OnProgress, Progress
from upcard.core.seeds import choose_seed, stream_key
from upcard.display.training import training_summary
from upcard.jobs.run_kind import ResumeOptions, RunKind
from upcard.learn.weights_file import write_network
from upcard.reports.dqn_training import network_page
from upcard.runtime.checkpoints import Arrays
from upcard.runtime.files import PathLike
from upcard.runtime.manifests import Manifest, stored_settings
from upcard.runtime.run_files import WEIGHTS_FILE
from upcard.runtime.runs import Run, start_run
from upcard.toepen import Toepen
from upcard.toepen.bots.deeptoep import RUN_KIND
from upcard.toepen.bots.policy import BoltzmannPolicy, PolicyBot
from upcard.toepen.encodings import ENCODINGS
from upcard.toepen.training import (
    ToepenTrainingEnv,
    Training,
    TrainingSettings,
    WinRate,
    measure_win_rate,
)

if TYPE_CHECKING:
    from upcard.learn.dqn.learner import DqnLearner

_MAX_TEST_GAMES = 10**6
_EPOCH_TEST_DIVISOR = 40
"""The test after each epoch plays this many times fewer games than the final test."""


def train_network(
    settings: TrainingSettings,
    out: PathLike,
    against: BotLike | None,
    test_games: int,
    seed: int | None,
    workers: int,
    progress: OnProgress,
) -> Training:
    """Train a network as a run in `out`. `upcard.train` explains the arguments."""
    require_type("settings", settings, TrainingSettings)
    test_games = whole_number("test_games", test_games, 1, _MAX_TEST_GAMES)
    seed = choose_seed(seed)

    # A bot that cannot be made, or a lack of memory or of JAX, must fail before a folder is made.
    opponent = None
    if against is not None:
        opponent = catalog.bot_factory(Toepen(), against)
        opponent()
    learner = _new_learner(settings, seed)

    stored = {
        "training": settings.model_dump(mode="json"),
        "against": _sealed(opponent) if opponent else None,
        "test_games": test_games,
    }
    manifest = Manifest(kind=RUN_KIND, settings=stored, seed=seed, rules_version=Toepen.version)
    with start_run(out, manifest) as run:
        return _DqnJob(run, settings, learner, opponent, progress).complete(workers)


def _resume(run: Run, options: ResumeOptions) -> Training:
    if run.is_finished:
        return run.result(Training)
    run.require_rules(Toepen.version)
    stored = run.manifest.settings
    with stored_settings(run.folder):
        settings = TrainingSettings(**stored["training"])
        opponent = None
        if stored["against"]:
            look_up = functools.partial(catalog.bot_factory, Toepen())
            opponent = options.restored(stored["against"], look_up)
        whole_number("test_games", stored["test_games"], 1, _MAX_TEST_GAMES)
    learner = _new_learner(settings, run.manifest.seed)
    return _DqnJob(run, settings, learner, opponent, options.progress).complete(options.workers)


def _new_learner(settings: TrainingSettings, seed: int) -> "DqnLearner":
    with needs_extra("train", "training"):
        from upcard.learn.dqn.learner import DqnLearner  # It imports JAX, which is optional.

    encoding = ENCODINGS[settings.encoding]
    return DqnLearner(settings, encoding.highs, encoding.actions, seed)


class _DqnJob:
    """Takes a new or a reopened run to its end. `opponent` is None for self-play."""

    def __init__(
        self,
        run: Run,
        settings: TrainingSettings,
        learner: "DqnLearner",
        opponent: Factory | None,
        progress: OnProgress,
    ) -> None:
        self._run = run
        self._settings = settings
        self._learner = learner
        self._opponent = opponent
        self._progress = progress
        self._progress_note = ""
        self._seed = run.manifest.seed
        self._test_games = run.manifest.settings["test_games"]
        _, last_temperature = settings.temperature
        self._play_temperature = last_temperature if settings.boltzmann else 0.0
        if opponent:
            self._test_opponents = [opponent]
        else:
            self._test_opponents = [catalog.bot_factory(Toepen(), name) for name in HEURISTICS]

    def complete(self, workers: int) -> Training:
        """Train for the remaining epochs, test the network, and finish, on `workers` cores."""
        from upcard.learn.cores import limited_cores  # It needs the learner's extra.

        with limited_cores(workers):
            return self._train_and_test()

    def _train_and_test(self) -> Training:
        checkpoint = self._run.begin()
        if checkpoint:
            self._learner.restore(checkpoint)
        while not self._learner.is_finished:
            loss = self._train_epoch(checkpoint)
            self._record_epoch(loss)
            checkpoint = None

        totals = self._learner.totals
        result = Training(
            game="toepen",
            against=self._opponent.name if self._opponent else None,
            win_rates=self._test(self._test_games, "final test"),
            steps=totals.steps,
            games=totals.games,
            seconds=totals.seconds,
            settings=self._run.manifest.settings["training"],
            seed=self._seed,
            run=self._run.folder,
        )
        self._run.finish(result.to_json())
        return result

    def _train_epoch(self, checkpoint: Arrays | None) -> float:
        """Train on new games, or on the checkpoint's if it has any. Return the mean loss."""
        key = stream_key(self._seed, "games", self._learner.totals.epochs)
        env = ToepenTrainingEnv(self._settings, key, self._opponent)
        if checkpoint and "games" in checkpoint:
            env.batch.restore(checkpoint)

        def after_iteration(progress: Progress) -> None:
            if self._run.is_stale:
                games = env.batch.checkpoint()
                if games is not None:
                    self._run.save(self._learner.checkpoint() | games)
            self._progress(progress._replace(note=self._progress_note))

        return self._learner.train_epoch(env, after_iteration)

    def _record_epoch(self, loss: float) -> None:
        totals = self._learner.totals
        games = math.ceil(self._test_games / _EPOCH_TEST_DIVISOR)
        tested = self._test(games, "epoch test", totals.epochs)
        win_rates = {name: rate.win_rate for name, rate in tested.items()}
        mean_win_rate = sum(win_rates.values()) / len(win_rates)
        self._progress_note = f"loss {loss:.3f}, wins {mean_win_rate:.0%} on average"
        write_network(
            self._run.path_to_write(WEIGHTS_FILE), self._learner.network(), self._metadata()
        )
        self._run.log(totals._asdict() | {"loss": loss, "win_rates": win_rates})
        self._run.commit(self._learner.checkpoint())

    def _test(self, games: int, *purpose: str | int) -> dict[str, WinRate]:
        """Play the network against each test opponent. `purpose` names the random streams."""
        encoding = ENCODINGS[self._settings.encoding]
        bot = PolicyBot(BoltzmannPolicy(self._learner.network(), encoding, self._play_temperature))
        win_rates = {}
        for number, opponent in enumerate(self._test_opponents):
            key = stream_key(self._seed, *purpose, number)
            win_rates[opponent.name] = measure_win_rate(bot, opponent, games, key)
        return win_rates

    def _metadata(self) -> dict[str, str]:
        """Return what the weights file says about how to play the network and how it was made."""
        # The command gives every setting, so it trains the same network if the defaults change.
        command = ["upcard", "train", "toepen", "--seed", str(self._seed), *self._settings.flags()]
        if self._opponent:
            command += ["--against", self._opponent.name]
        return {
            "game": "toepen",
            "encoding": self._settings.encoding,
            "temperature": str(self._play_temperature),
            "command": shlex.join(command),
            "seed": str(self._seed),
            "settings": json.dumps(self._run.manifest.settings["training"]),
        }


def _sealed(opponent: Factory) -> dict[str, Any]:
    """Return what `run.json` keeps of a frozen opponent, with the files that it opens in play."""
    opened = opened_in_trial(Toepen, [opponent]) if opponent.file else None
    return catalog.stored_form(opponent, opened)


DQN_TRAINING = RunKind(name=RUN_KIND, resume=_resume, summary=training_summary, report=network_page)
