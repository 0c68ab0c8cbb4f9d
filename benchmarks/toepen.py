"""The batched environment's speed, and the searcher against opponents that it has no model of."""

import time
from random import Random

import numpy as np

import upcard
from benchmarks.harness import Bench, heading, row
from upcard import envs
from upcard.toepen import CALL, FOLD, TOEP, View

_GAMES, _STEPS, _STUDY_GAMES = 4096, 200, 10_000


def run(bench: Bench) -> None:
    """Print the agent's steps a second on one core, observations and masks included."""
    heading("`ToepenVectorEnv` of 4,096 games", "Steps a second")
    for opponent in (None, "random", "deeptoep"):
        seconds = min(_stepping_seconds(opponent) for _ in range(bench.repeats))
        row(f"`opponent={opponent!r}`", f"{_GAMES * _STEPS / seconds / 1e6:.2f} M")


def _stepping_seconds(opponent: str | None) -> float:
    env, rng, spent = envs.ToepenVectorEnv(_GAMES, opponent), np.random.default_rng(1), 0.0
    _, info = env.reset(seed=1)
    for _step in range(_STEPS):
        actions = (info["action_mask"] * (1 + rng.random(info["action_mask"].shape))).argmax(axis=1)
        started = time.process_time()
        info = env.step(actions)[4]
        spent += time.process_time() - started
    return spent


class Habitual(upcard.Bot):
    """Keeps its best card for last, and bets at set rates, or else by whether it holds a ten."""

    remembers = False

    def __init__(self, toeps: float, folds: float, looks: bool = False) -> None:
        self.toeps, self.folds, self.looks = toeps, folds, looks

    def act(self, view: View, rng: Random) -> int:
        """Return its action."""
        is_strong = any(card >= 28 for card in view.hand)
        if TOEP in view.actions and rng.random() < self.toeps and (is_strong or not self.looks):
            return TOEP
        if view.is_answering:
            return FOLD if rng.random() < self.folds and not (is_strong and self.looks) else CALL
        cards = [action for action in view.actions if action < TOEP]
        return (
            cards[-1]
            if view.led is not None and len(view.hand) == 2 and cards[0] % 4 == view.led % 4
            else cards[0]
        )


def study_searcher(bench: Bench) -> None:
    """Print the searcher's win rates."""
    heading("Toeps", "Folds", "By its cards", "The searcher wins")
    for habits in ((0.05, 0.1, False), (0.8, 0.0, False), (0.3, 0.8, False), (0.6, 0.7, True)):
        result = upcard.match("toepen", "searcher", Habitual(*habits), _STUDY_GAMES, seed=3001)
        wins = f"{result.win_rate:.1%} ± {result.stderr / 2:.1%}"
        row(f"{habits[0]:.0%}", f"{habits[1]:.0%}", "yes" if habits[2] else "no", wins)
