"""Solving a walked game by CFR, as a run that stops at a target and can be resumed.

No variant of CFR is the fastest on all games. Discounted CFR is as a rule to a rough target, and to
any target on Leduc poker. On Kuhn poker and Goofspiel the predictive PDCFR+ reaches a fine target
in a small part of the time. So by default the two race. Discounted CFR gets a head start, and if
that is not enough they take turns, which costs about twice as much as the better one alone.
"""

import time
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from upcard.core.displayable import Displayable
from upcard.core.errors import InputError
from upcard.core.progress import OnProgress, Progress
from upcard.core.results import json_of
from upcard.core.settings import Settings, between
from upcard.learn.cfr.regrets import VARIANTS
from upcard.learn.cfr.settings import VariantName
from upcard.learn.tabular.cfr import SequenceCfr
from upcard.learn.tabular.sequence_form import Strategies
from upcard.learn.tabular.strategy_table import write_table
from upcard.learn.tabular.walk import WalkedGame, as_one_bot_plays
from upcard.runtime.checkpoints import Arrays
from upcard.runtime.run_files import STRATEGY_FILE
from upcard.runtime.runs import Run

METHOD = "cfr"

_RACING = ("dcfr", "pdcfr+")
_HEAD_START = 400
_USUAL_TARGET = 1e-5
"""As a share of the game's largest payoff."""
# A check costs as much as an iteration, so it is made once the iterations have grown by 5%.
_FEWEST_BETWEEN_CHECKS, _CHECK_DIVISOR = 10, 20
# A call of the kernel cannot be interrupted, so it is kept to about a tenth of a second.
_MOST_AT_ONCE, _TERMINAL_VISITS_AT_ONCE = 10_000, 20_000_000
_PROGRESS_STEPS = 1000


class CfrSettings(Settings):
    """How a game is solved. It stops at the first limit that it reaches.

    Attributes:
        target: The exploitability to reach, in the game's unit. By default it is a hundred
            thousandth of the game's `max_payoff`.
        minutes: The most time to spend on iterations, or None for no limit.
        iterations: The most iterations.
        variant: The variant of CFR: dcfr, dcfr4, dcfr+, cfr+, pcfr+, pdcfr+ or linear. By default
            dcfr and pdcfr+ race.

    Example:
        >>> CfrSettings(target=0.001, variant="cfr+").iterations
        1000000
    """

    target: Annotated[float, Field(ge=0)] | None = None
    minutes: Annotated[float, Field(gt=0)] | None = None
    iterations: Annotated[int, between(1, 10**9)] = 1_000_000
    variant: VariantName | None = None

    def with_target_for(self, walked: WalkedGame) -> "CfrSettings":
        """Return the settings, with the default target filled in for a game."""
        usual = _USUAL_TARGET * walked.game.max_payoff
        return self.replace(target=usual) if self.target is None else self


@dataclass(frozen=True)
class CfrTraining(Displayable):
    """The result of solving a game. Its folder `run` can be used as a bot.

    Attributes:
        game: The game, as it was named.
        method: "cfr".
        variant: The variant of CFR that found the strategy.
        exploitability: What a best response wins from the strategy, as the mean over both seats.
        value: What seat 0 wins when both seats play the strategy. The game's own value is within
            twice the exploitability of it.
        target: The exploitability that was asked for.
        unit: What those three are measured in.
        iterations: The number that were run, by both variants if two raced.
        histories: The number of states in the game, from its deals to its terminals.
        infosets: The number of views at which a seat acts.
        seconds: The time spent on iterations and checks.
        walk_seconds: The time spent on walking the game before that.
        seed: The run's seed. CFR draws nothing from it.
        run: The run's folder.
    """

    game: str
    method: str
    variant: str
    exploitability: float
    value: float
    target: float
    unit: str
    iterations: int
    histories: int
    infosets: int
    seconds: float
    walk_seconds: float
    seed: int
    run: Path

    def to_json(self) -> dict[str, Any]:
        """Return what `upcard train --json` prints."""
        return json_of(self)


class CfrLoop:
    """Iterates and checks in turn, with one variant or with two that race.

    Raises:
        InputError: One bot could not play both seats of the game.
    """

    def __init__(self, walked: WalkedGame, settings: CfrSettings) -> None:
        self.settings = settings.with_target_for(walked)
        self.seconds = 0.0
        names = [settings.variant] if settings.variant else _RACING
        self._solvers = {name: SequenceCfr(walked.form, VARIANTS[name]) for name in names}
        self._exploitabilities = dict.fromkeys(names, np.inf)
        self._walked = walked
        self._mirror = walked.mirror()
        self._target = self.settings.target or 0.0
        self._most_seconds = 60 * (settings.minutes or np.inf)
        terminals = len(walked.form.payoffs[0].entries)
        self._at_once = min(_TERMINAL_VISITS_AT_ONCE // (terminals + 1) + 1, _MOST_AT_ONCE)
        self._solvers[self.leader].compile()

    @property
    def leader(self) -> str:
        """The variant whose strategies were the least exploitable at their last check."""
        return min(self._exploitabilities, key=self._exploitabilities.__getitem__)

    @property
    def exploitability(self) -> float:
        """The exploitability of the leader's strategies at their last check."""
        return self._exploitabilities[self.leader]

    @property
    def iterations(self) -> int:
        """The number that all the variants have run together."""
        return sum(solver.iterations for solver in self._solvers.values())

    @property
    def is_finished(self) -> bool:
        """Whether a limit has been reached."""
        return (
            self.exploitability <= self._target
            or self.iterations >= self.settings.iterations
            or self.seconds >= self._most_seconds
        )

    def step(self) -> None:
        """Take the variant whose turn it is to its next check, and make that."""
        began = time.perf_counter() - self.seconds
        name = min(self._solvers, key=lambda each: self._solvers[each].iterations)
        if self.iterations < _HEAD_START:
            name = next(iter(self._solvers))
        solver = self._solvers[name]
        more = max(solver.iterations // _CHECK_DIVISOR, _FEWEST_BETWEEN_CHECKS)
        next_check = solver.iterations + min(more, self.settings.iterations - self.iterations)
        while solver.iterations < next_check:
            solver.iterate(min(next_check - solver.iterations, self._at_once))
            if time.perf_counter() - began >= self._most_seconds:
                break
        self._exploitabilities[name] = self._walked.form.exploitability(self._strategies(name))
        self.seconds = time.perf_counter() - began

    def complete(
        self, run: Run, game_name: str, walk_seconds: float, progress: OnProgress
    ) -> CfrTraining:
        """Take a new or a reopened run to its end."""
        walked = self._walked
        checksum = np.frombuffer(walked.form.checksum(), np.uint8)
        if saved := run.begin():
            if not np.array_equal(saved["game"], checksum):
                raise InputError(
                    f"{game_name} is not walked as it was when {run.folder} began. Its deals and "
                    "each view's actions must come in the same order in every process."
                )
            self._restore(saved)

        while not self.is_finished:
            self.step()
            fields = ("iterations", "exploitability", "seconds")
            run.log({name: getattr(self, name) for name in fields} | {"variant": self.leader})
            run.commit(self._checkpoint() | {"game": checksum})
            progress(self._progress())

        strategies = self._strategies(self.leader)
        write_table(run.path_to_write(STRATEGY_FILE), walked.table(strategies, strategies))
        result = CfrTraining(
            game=game_name,
            method=METHOD,
            variant=self.leader,
            exploitability=self.exploitability,
            value=walked.form.value(0, *strategies),
            target=self._target,
            unit=walked.game.unit,
            iterations=self.iterations,
            histories=walked.histories,
            infosets=walked.infoset_count,
            seconds=self.seconds,
            walk_seconds=walk_seconds,
            seed=run.manifest.seed,
            run=run.folder,
        )
        run.finish(result.to_json())
        return result

    def _strategies(self, variant: str) -> Strategies:
        """Return the strategies that the run's bot would play."""
        return as_one_bot_plays(self._solvers[variant].average_strategies(), self._mirror)

    def _checkpoint(self) -> Arrays:
        arrays = {
            "seconds": np.array(self.seconds),
            "exploitabilities": np.array([*self._exploitabilities.values()]),
        }
        for name, solver in self._solvers.items():
            arrays |= solver.checkpoint(name)
        return arrays

    def _restore(self, arrays: Arrays) -> None:
        self.seconds = float(arrays["seconds"])
        measured = arrays["exploitabilities"].tolist()
        self._exploitabilities = dict(zip(self._solvers, measured, strict=True))
        for name, solver in self._solvers.items():
            solver.restore(arrays, name)

    def _progress(self) -> Progress:
        """Guess the share that is done. Exploitability falls about as fast as iterations grow."""
        share = max(
            self._target / self.exploitability if self.exploitability else 1,
            self.iterations / self.settings.iterations,
            self.seconds / self._most_seconds,
        )
        note = f"exploitable by {self.exploitability:.3g}"
        return Progress(int(min(share, 1) * _PROGRESS_STEPS), _PROGRESS_STEPS, note)
