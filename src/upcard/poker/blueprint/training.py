"""A blueprint's training as a run, which can be stopped and resumed.

After each *epoch* of a few seconds the run logs its progress, and may save a checkpoint. When it
has used 1/8, 1/4, 1/2 and all of its time or deals, it measures the blueprint's strength.
"""

import dataclasses
import math
import time
from collections.abc import Callable
from typing import NamedTuple

from upcard.core.errors import InputError
from upcard.core.progress import OnProgress, Progress
from upcard.poker.blueprint.abstract_game import AbstractGame
from upcard.poker.blueprint.results import BlueprintTraining, StrengthCheck
from upcard.poker.blueprint.settings import MOST_DEALS, MccfrSettings
from upcard.poker.blueprint.state_survey import SurveyedStates
from upcard.poker.blueprint.strategy import Blueprint
from upcard.poker.blueprint.trainer import BlueprintTrainer, build_abstract_game, survey
from upcard.poker.rules import Variant
from upcard.runtime.checkpoints import Arrays, json_array, json_in
from upcard.runtime.executors import thread_workers
from upcard.runtime.run_files import BLUEPRINT_FILE
from upcard.runtime.runs import Run

_CHECK_SHARES = (1 / 8, 1 / 4, 1 / 2, 1)
_MOST_SHARE_FOR_A_CHECK = 0.1
"""After a measurement that took more of the whole time than this, the next is left out."""
_EPOCH_SECONDS, _EPOCH_DEALS = 4.0, 2**20
_PROGRESS_STEPS = 1000


class BlueprintJob(NamedTuple):
    """All that a training needs beside its run.

    Attributes:
        game: The variant.
        name: What the user called it.
        settings: The settings, which are completed.
        workers: The number of threads.
        command: The command line that trains it, without the flags of the settings.
        measure: Measures a blueprint after so many deals, or is None.
        earlier_state: Returns the checkpoint of the run that this one goes on from, if any. It
            must have been seen to fit the game.
        surveyed: The public states, if they have been found already.
    """

    game: Variant
    name: str
    settings: MccfrSettings
    workers: int
    command: str
    measure: Callable[[Blueprint, int], StrengthCheck] | None
    earlier_state: Callable[[], Arrays | None]
    surveyed: SurveyedStates | None = None


class BlueprintLoop:
    """Takes an open run to its end.

    Args:
        run: The run, new or reopened.
        job: What it is to do.
        progress: It is called every few seconds.
        seconds: The time that has been spent on it before this, outside any checkpoint.
    """

    def __init__(self, run: Run, job: BlueprintJob, progress: OnProgress, seconds: float) -> None:
        self._run, self._job, self._progress = run, job, progress
        self._started = time.monotonic() - seconds
        self._first_deal = 0
        self._checks: list[StrengthCheck] = []
        self._share_checked = 0.0
        self._check_seconds = 0.0
        """How long the latest measurement took. So much time is kept back for the last."""
        if saved := run.begin():
            self._trainer = self._restored_trainer(saved)
            if not self._trainer.abstract_game.fits(job.game):
                raise InputError(f"this training was for other rules than {job.name} now has.")
            seconds, self._first_deal, measured = json_in(saved["progress"])
            self._share_checked, self._check_seconds, checks = measured
            self._checks = [StrengthCheck(**check) for check in checks]
            self._started -= seconds
        else:
            self._trainer = self._new_trainer()
            self._first_deal = self._trainer.deals

    def complete(self) -> BlueprintTraining:
        """Train until a limit is reached, write the blueprint, and finish the run."""
        run, job, trainer = self._run, self._job, self._trainer
        last_deal = self._first_deal + (job.settings.deals or MOST_DEALS)
        with thread_workers(job.workers) as pool:
            is_over = trainer.deals > self._first_deal and self._share_done() == 1
            while not is_over:
                seconds = min(self._seconds_left(), _EPOCH_SECONDS)
                value = trainer.train(min(trainer.deals + _EPOCH_DEALS, last_deal), seconds, pool)
                share_done = self._share_done()
                is_over = share_done == 1
                check = self._check_if_due(share_done)
                run.log(
                    {"deals": trainer.deals, "seconds": self._seconds(), "value": value} | check
                )
                if is_over or run.is_stale:
                    self._save()
                self._report(share_done, f"{trainer.deals:,} deals")
        self._blueprint().write(run.path_to_write(BLUEPRINT_FILE))
        result = BlueprintTraining(
            game=job.name,
            deals=trainer.deals,
            seconds=self._seconds(),
            choices=trainer.abstract_game.layout.size,
            settings=job.settings.model_dump(mode="json"),
            seed=run.manifest.seed,
            run=run.folder,
            strength=self._checks,
        )
        run.finish(result.to_json())
        return result

    def _new_trainer(self) -> BlueprintTrainer:
        job, seed = self._job, self._run.manifest.seed
        if earlier := job.earlier_state():
            return self._restored_trainer(earlier)
        abstract_game = build_abstract_game(
            job.game,
            job.surveyed or survey(job.game, job.settings, seed),
            job.settings,
            seed,
            lambda: self._report(0, "learning what the cards are worth"),
        )
        return BlueprintTrainer(job.game, abstract_game, job.settings, seed)

    def _restored_trainer(self, saved: Arrays) -> BlueprintTrainer:
        job, seed = self._job, self._run.manifest.seed
        abstract_game = AbstractGame.from_arrays(saved)
        return BlueprintTrainer(job.game, abstract_game, job.settings, seed, saved)

    def _seconds(self) -> float:
        return time.monotonic() - self._started

    def _seconds_left(self) -> float:
        return 60 * (self._job.settings.minutes or math.inf) - self._check_seconds - self._seconds()

    def _share_done(self) -> float:
        seconds, left = self._seconds(), max(self._seconds_left(), 0)
        deals = (self._trainer.deals - self._first_deal) / (self._job.settings.deals or MOST_DEALS)
        return min(max(seconds / (seconds + left), deals), 1)

    def _report(self, share_done: float, text: str) -> None:
        self._progress(Progress(int(_PROGRESS_STEPS * share_done), _PROGRESS_STEPS, text))

    def _check_if_due(self, share_done: float) -> dict[str, object]:
        """Measure the blueprint if it is time to, and return what the log is to say of that."""
        measure = self._job.measure
        if not measure or not any(
            self._share_checked < each <= share_done for each in _CHECK_SHARES
        ):
            return {}
        is_too_slow = self._check_seconds > _MOST_SHARE_FOR_A_CHECK * self._seconds() / share_done
        self._share_checked = share_done
        if is_too_slow and share_done < 1:
            self._check_seconds /= 2  # The first may have had to compile, so try again later.
            return {}
        self._report(share_done, "measuring its strength")
        began = time.monotonic()
        self._checks.append(measure(self._blueprint(), self._trainer.deals))
        self._check_seconds = time.monotonic() - began
        return {"strength": dataclasses.asdict(self._checks[-1])}

    def _save(self) -> None:
        checks = list(map(dataclasses.asdict, self._checks))
        measured = self._share_checked, self._check_seconds, checks
        progress = self._seconds(), self._first_deal, measured
        self._run.save(self._trainer.state() | {"progress": json_array(progress)})

    def _blueprint(self) -> Blueprint:
        deals = self._trainer.deals - self._first_deal
        flags = self._job.settings.replace(deals=deals, minutes=None).flags()
        return self._trainer.blueprint(" ".join([self._job.command, *flags]))
