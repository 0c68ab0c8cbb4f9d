"""How far AIVAT cuts the variance and the time to a verdict, and that it adds no bias."""

import json
import tempfile
import time
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
from numpy.typing import NDArray

import upcard
from benchmarks.harness import Bench, heading, row
from upcard import poker
from upcard.arena.seats import SeatedBot, play_out
from upcard.poker.evaluation.aivat import PokerAivat
from upcard.poker.evaluation.correction_terms import SamplingEffort

_SEED = 4001
_HANDS_FOR_BIAS = 1_000_000
_PAIRINGS = (
    ("auction", "champion", "nimoa", 20_000),
    ("auction", "champion", "call", 4000),
    ("auction", "champion", "resolver", 2000),
    ("holdem", "random", "nimoa", 10_000),
)


class Silent(upcard.Bot):
    """Plays as a run's bot does, and gives no probabilities."""

    remembers = False

    def __init__(self, run: str) -> None:
        self._run = run

    def start(self, game: upcard.Game) -> None:
        """Load that bot."""
        self._bot = upcard.load_bot(game, self._run)
        self._bot.start(game)

    def act(self, view: Any, rng: Random) -> Any:
        """Let it act."""
        return self._bot.act(view, rng)


class PairMixer(upcard.Bot):
    """Bets, calls and bids more often with a pair or a high card. It is quick to ask."""

    remembers = False

    def range_probabilities(self, view: poker.View, hands: Any) -> dict[poker.Action, Any]:
        """Mix a timid and a bold action."""
        ranks = hands // 4
        has_pair = np.isin(ranks, [card // 4 for card in view.board]).any(axis=1)
        boldness = 0.05 + 0.03 * ranks.max(axis=1) + 0.5 * has_pair
        timid, bold = view.check_or_fold(), view.raise_or_call(view.bet + view.to_call + view.pot)
        if view.is_bidding:
            bold = poker.bid(min(2 * view.pot, view.stack))
        return (
            {timid: 1 - boldness, bold: boldness} if timid != bold else {timid: np.ones(len(hands))}
        )

    def probabilities(self, view: poker.View) -> dict[poker.Action, float]:
        """Return those of its own hand."""
        stated = self.range_probabilities(view, np.array([view.hole]))
        return {action: float(chance) for action, [chance] in stated.items()}

    def act(self, view: poker.View, rng: Random) -> poker.Action:
        """Draw from them."""
        stated = self.probabilities(view)
        return rng.choices(list(stated), list(stated.values()))[0]


def run(bench: Bench) -> None:
    """Print the cuts in variance and time. Each match is played with AIVAT and without."""
    heading("Leduc self-play", "Deviation of a hand", "With AIVAT", "Cut", "Mean correction")
    with tempfile.TemporaryDirectory() as folder:
        solved = str(upcard.train("leduc", out=folder).run)
        payoffs, _, aivat, _ = _hands("leduc", solved, Silent(solved), _HANDS_FOR_BIAS, aivat=True)
    # A deviation is taken within each seat, since the seats' own values differ.
    plain, corrected = (each.var(axis=0).mean() ** 0.5 for each in (payoffs, payoffs - aivat))
    cut = f"{1 - corrected / plain:.2%}"
    row("One strategy known", f"{plain:.3f}", f"{corrected:.4f}", cut, _mean_with_error(aivat))

    heading(
        "Bots",
        "Hands",
        "Variance cut: luck",
        "AIVAT",
        "ms a hand: luck",
        "AIVAT",
        "Time saved",
        "Mean correction",
    )
    for game, a, b, n in _PAIRINGS:
        upcard.match(game, a, b, 20, aivat=True)  # This compiles the kernels.
        *_, usual_seconds = _hands(game, a, b, n, aivat=False)
        payoffs, luck, aivat, seconds = _hands(game, a, b, n, aivat=True)
        cuts = [_variance_cut(payoffs, payoffs - each) for each in (luck, aivat)]
        saved = cuts[1][0] / cuts[0][0] * usual_seconds / seconds
        row(
            f"`{a}`, `{b}` at `{game}`",
            f"{n:,}",
            *(f"{cut:.1f}x ± {error:.1f}" for cut, error in cuts),
            *(f"{1000 * each / n:.1f}" for each in (usual_seconds, seconds)),
            f"{saved:.2g}x",
            _mean_with_error(aivat),
        )


def study_bias(bench: Bench) -> None:
    """Print the mean correction in poker. Few samples make it quick, and would show more bias."""
    game = poker.Auction()
    bots = PairMixer(), upcard.load_bot(game, "nimoa:samples=20")
    seated = [SeatedBot(bot, game) for bot in bots]
    aivat = PokerAivat((True, False), hands=16, effort=SamplingEffort(30, 1, 200, 2))
    corrector, deck, luck = aivat(game, bots), Random(_SEED), np.zeros((_HANDS_FOR_BIAS // 2, 2))
    for number in range(_HANDS_FOR_BIAS):
        state, seat = game.deal(deck), number % 2
        for side, player in enumerate(seated):
            player.rng.open(_SEED + side, number)
        corrector.begin(state, seat, (_SEED, number))
        play_out(state, seated[::-1] if seat else seated, [corrector])  # type: ignore[list-item]
        luck[divmod(number, 2)] = corrector.luck(state) * (1 - 2 * seat)
    heading("Hands of `auction`", "Mean correction")
    row(f"{luck.size:,}", _mean_with_error(luck))


def _variance_cut(
    payoffs: NDArray[np.float64], corrected: NDArray[np.float64]
) -> tuple[float, float]:
    """Return a match's `variance_ratio` over pairs, and its standard error by the bootstrap."""

    def cut(deals: Any) -> float:
        return float(payoffs[deals].var() / (2 * corrected[deals].mean(axis=1).var()))

    resamples = np.random.default_rng(0).integers(len(payoffs), size=(200, len(payoffs)))
    return cut(slice(None)), float(np.std([cut(deals) for deals in resamples]))


def _mean_with_error(luck: NDArray[np.float64]) -> str:
    pairs = luck.mean(axis=1)
    return f"{pairs.mean():+.3f} ± {pairs.std() / len(pairs) ** 0.5:.3f}"


def _hands(game: str, a: Any, b: Any, n: int, *, aivat: bool) -> tuple[Any, Any, Any, float]:
    """Return the first bot's payoffs and both kinds of luck as [deal, seat], and the CPU time."""
    hands = np.zeros((3, n // 2, 2))
    with tempfile.TemporaryDirectory() as folder:
        started = time.process_time()
        result = upcard.match(game, a, b, n, seed=_SEED, aivat=aivat, workers=1, out=folder)
        seconds = time.process_time() - started
        assert (result.estimator == "aivat") == aivat, result.notes
        with Path(folder, "log.jsonl").open() as log:
            for record in map(json.loads, log):
                seat = record["seats"].index(0)
                numbers = np.array([record.get(key, 0) for key in ("payoff", "luck", "aivat")])
                hands[:, record["deal"], seat] = numbers * (1 - 2 * seat)
    payoffs, luck, by_aivat = hands
    return payoffs, luck, by_aivat, seconds
