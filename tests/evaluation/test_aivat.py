import json
import math
from pathlib import Path
from random import Random

import numpy as np
import pytest

import upcard
from tests.evaluation.bots import ByItsLog, HighCards, OnlyActs
from tests.evaluation.variants import TINY
from tests.naive import best_response as naive
from tests.tabular.games import Arbitrary, Goofspiel, MadeUp
from upcard import poker
from upcard.arena.game_log import logged_games
from upcard.learn.tabular.aivat import TabularAivat
from upcard.learn.tabular.bot_strategy import BotReader
from upcard.learn.tabular.walk import walk_game
from upcard.poker.bots.baselines import Call
from upcard.poker.evaluation import imaginary_hands
from upcard.poker.evaluation.aivat import PokerAivat
from upcard.poker.evaluation.correction_terms import SamplingEffort
from upcard.runtime import runs


def exact_mean(game, a, b):
    return (naive.value(game, a, b) - naive.value(game, b, a)) / 2


@pytest.fixture(scope="module")
def solved_leduc(tmp_path_factory):
    folder = tmp_path_factory.mktemp("leduc")
    return str(upcard.train("leduc", upcard.CfrSettings(target=1e-4), out=folder).run)


# Small games, where the values are exact.


@pytest.mark.parametrize("game", [MadeUp(1), MadeUp(2), MadeUp(3), TINY["telling"]])
@pytest.mark.parametrize("known_side", [0, 1])
def test_over_every_history_the_estimate_has_the_exact_mean(game, known_side):
    bots = [Arbitrary(), Arbitrary()]
    bots[1 - known_side] = (
        ByItsLog() if game is TINY["telling"] else upcard.load_bot(game, "random")
    )
    walked, strategies = walk_game(game), [None, None]
    strategies[known_side] = BotReader(walked, bots[known_side], "", lambda _: None).stated
    corrector = TabularAivat.for_bots(walked, strategies)(game, bots)

    def mean_estimate(path, actions, seat_of_a):
        state = path[-1]
        if state.seat is not None:
            chances = bots[state.seat != seat_of_a].probabilities(state.view(state.seat))
            return sum(
                chance
                * mean_estimate([*path, naive.after(state, each)], [*actions, each], seat_of_a)
                for each, chance in chances.items()
                if chance
            )
        corrector.begin(path[0], seat_of_a, [0])
        for before, action, later in zip(path, actions, path[1:], strict=False):
            corrector.before_action(before)
            corrector.after_action(later, action)
        return state.payoff() - corrector.luck(state)

    for seat in (0, 1):
        mean = sum(
            chance * mean_estimate([state], [], seat) for state, chance in game.deals() if chance
        )
        assert mean == pytest.approx(naive.value(game, bots[seat], bots[1 - seat]), abs=1e-9)


def test_one_known_strategy_cuts_the_deviation_of_leduc_self_play_by_over_99_percent(solved_leduc):
    game = upcard.load_game("leduc")
    silent = upcard.load_bot(game, solved_leduc)
    silent.start(game)
    result = upcard.match(game, solved_leduc, OnlyActs(silent), 4000, seed=1, workers=1)
    assert result.estimator == "aivat"
    assert 0 < result.stderr < result.plain_stderr / 100
    assert abs(result.mean) < 4 * result.stderr


def test_two_known_bots_get_the_exact_value_and_rounding_decides_nothing():
    game = upcard.load_game("leduc")
    result = upcard.match(game, "raise", "random", 1000, seed=1)
    bots = upcard.load_bot(game, "raise"), upcard.load_bot(game, "random")
    assert result.mean == pytest.approx(exact_mean(game, *bots), abs=1e-12)
    assert (result.verdict, result.warnings, result.variance_ratio) == ("better", (), None)
    assert upcard.match(game, "call", "random", 1000, seed=1).verdict == "undecided"


def test_it_changes_neither_the_play_nor_the_plain_mean(cli):
    results = [
        cli.json(f"match leduc random nimoa -n 1000 --seed 2 {flag}")
        for flag in ("", "--no-aivat", "--no-luck")
    ]
    assert [each["estimator"] for each in results] == ["aivat", "luck", "paired"]
    assert len({each["plain_mean"] for each in results}) == 1
    assert results[2]["mean"] == pytest.approx(results[2]["plain_mean"])
    assert results[0]["stderr"] < results[1]["stderr"] < results[2]["stderr"]


def test_a_game_without_a_luck_method_has_it_too_unless_the_walk_would_cost_more():
    assert upcard.match(Goofspiel(), "random", OnlyActs(Arbitrary()), 2000).estimator == "aivat"
    assert upcard.match("leduc", "call", "random", 20).estimator == "luck"
    assert upcard.match("leduc", "call", "random", 20, aivat=True).estimator == "aivat"


# Bots that do not play as they say.


class BetsByItsCard(ByItsLog):
    """Says that it mixes evenly, and does so on average."""

    def probabilities(self, view):
        return (
            {view.check_or_call(): 0.5, view.raise_or_call(0): 0.5}
            if view.max_raise
            else {view.check_or_call(): 1}
        )

    def act(self, view, rng):
        middle = 42 if view.blinds == (0, 0) else 26
        is_bold = view.hole[0] + 4 * rng.random() - 1 > middle
        return view.raise_or_call(0) if is_bold else view.check_or_call()


class ShadesItsMix(BetsByItsCard):
    def act(self, view, rng):
        return view.raise_or_call(0) if rng.random() < 0.7 else view.check_or_call()


class ChangesItsMind(ByItsLog):
    def finish(self, view, payoff):
        self.seed += 1


class NeverFolds(ByItsLog):
    def act(self, view, rng):
        return view.check_or_call()


class FailsWhenAsked(HighCards):
    def range_probabilities(self, view, hands):
        return super().range_probabilities(view, hands) if len(hands) == 1 else 1 / 0


class IgnoresTheHands(HighCards):
    def range_probabilities(self, view, hands):
        return super().range_probabilities(view, np.array([view.hole] * len(hands)))


class GivesOneRow(HighCards):
    def range_probabilities(self, view, hands):
        return super().range_probabilities(view, hands[:2])


@pytest.mark.parametrize(
    ("game", "bot", "n", "cause"),
    [
        ("leduc", BetsByItsCard, 1000, "does not act as its probabilities say"),
        ("leduc", ShadesItsMix, 2000, "probabilities say"),
        ("leduc", ChangesItsMind, 1000, "probabilities"),
        ("leduc", NeverFolds, 1000, "does not act as its probabilities say"),
        ("holdem", BetsByItsCard, 2000, "more or less often than its probabilities say"),
        ("holdem", ShadesItsMix, 400, "more or less often than its probabilities say"),
        ("holdem", NeverFolds, 100, "which its probabilities rule out"),
        ("holdem", FailsWhenAsked, 100, "ZeroDivisionError"),
        ("holdem", IgnoresTheHands, 100, "other probabilities for its range"),
        ("holdem", GivesOneRow, 100, "a number a hand"),
    ],
)
def test_a_bot_that_does_not_play_as_it_says_gets_the_usual_estimate_and_a_note(
    game, bot, n, cause
):
    opponent = OnlyActs(Call())
    result, usual = (
        upcard.match(game, bot, opponent, n, aivat=aivat, seed=3, workers=1)
        for aivat in (True, False)
    )
    assert (result.estimator, result.mean, result.faults) == ("luck", usual.mean, (0, 0))
    [note] = (each for each in result.notes if "AIVAT" in each)
    assert note.startswith(f"AIVAT was not used, since {bot.__name__} ")
    assert cause in note


def test_a_bot_whose_probabilities_hang_still_plays_its_match(cli):
    Path("stuck.py").write_text(
        "import time, upcard\n"
        "class Stuck(upcard.Bot):\n"
        "    def act(self, view, rng): return view.check_or_call()\n"
        "    def probabilities(self, view): time.sleep(600)\n"
    )
    result = cli.json("match leduc stuck.py nimoa -n 1000 --decision-seconds 2")
    assert (result["estimator"], result["faults"]) == ("luck", [0, 0])


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("holdem nimoa nimoa", "no bot has a method probabilities"),
        ("holdem call nimoa --no-luck", "the correction for luck is turned off"),
        ("holdem call nimoa --clock 30", "off its clock"),
        ("toepen random lowest", "neither a poker variant nor small enough"),
    ],
)
def test_asking_for_it_where_it_cannot_be_used_is_refused(cli, line, cause):
    assert cause in cli.error(f"match {line} --aivat -n 20")


# Poker, where the imaginary hands and the values are samples.


def estimates(game, bots, aivat, hands):
    """Return what the first bot wins in each hand: as played, and by AIVAT."""
    corrector, rng, results = aivat(game, bots), Random(4), []
    for number in range(hands):
        state, seat = game.deal(rng), number % 2
        corrector.begin(state, seat, [number])
        while state.seat is not None:
            corrector.before_action(state)
            state.apply(action := bots[state.seat != seat].act(state.view(state.seat), rng))
            corrector.after_action(state, action)
        payoff = state.payoff()
        results.append(np.array([payoff, payoff - corrector.luck(state)]) * (1 - 2 * seat))
    return np.transpose(results)


@pytest.mark.parametrize("name", TINY)
@pytest.mark.parametrize("hands", [500, pytest.param(20_000, marks=pytest.mark.slow)])
def test_few_hands_and_poor_values_leave_the_mean_exact(name, hands, monkeypatch):
    monkeypatch.setattr(imaginary_hands, "_growths", lambda rules: np.linspace(2, 0.5, 20))
    game, bots = TINY[name], (ByItsLog(), HighCards())
    aivat = PokerAivat(
        (True, True), hands=5, hands_one_by_one=3, effort=SamplingEffort(30, 0, 30, 1)
    )
    _, corrected = estimates(game, bots, aivat, hands)
    stderr = corrected.std() / math.sqrt(hands)
    assert corrected.mean() == pytest.approx(exact_mean(game, *bots), abs=3.5 * stderr)


@pytest.mark.parametrize("name", ["holdem", "auction", "toss", "bounty", "swap", "blood-river"])
def test_it_cuts_the_variance_in_every_shipped_variant(name):
    game, bots = poker.read_variant(name), (HighCards(), ByItsLog())
    plain, corrected = estimates(game, bots, PokerAivat((True, False)), 200)
    assert corrected.var() < plain.var() / 3


def test_a_slow_bot_gets_it_by_default_and_quick_ones_do_not():
    champion = "champion:iterations=4"
    result = upcard.tournament("auction", champion, "nimoa", "call", n=20, seed=1)
    assert result.estimator == (
        ("", "aivat", "aivat"),
        ("aivat", "", "luck"),
        ("aivat", "luck", ""),
    )
    assert (
        upcard.match("auction", champion, "nimoa", 20, seed=1, aivat=False).win_rate
        == result.win_rate[0][1]
    )


# Runs.


def test_workers_and_a_stop_change_nothing_and_the_log_has_the_correction(tmp_path, monkeypatch):
    monkeypatch.setattr(runs, "CHECKPOINT_SECONDS", 0)
    arguments, options = ("holdem", "raise", "nimoa", 300), {"aivat": True, "seed": 5}
    whole = upcard.match(*arguments, **options, workers=2, out=tmp_path / "whole")

    def stop(progress):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        upcard.match(*arguments, **options, workers=1, out=tmp_path / "stopped", progress=stop)
    resumed = upcard.resume(tmp_path / "stopped")
    assert (resumed.estimator, resumed.mean, resumed.stderr) == ("aivat", whole.mean, whole.stderr)

    games = list(logged_games(runs.read_run(whole.run), 2))
    corrected = [(game.payoff - game.luck) * (1 - 2 * game.seats[0]) for game in games]
    assert np.mean(corrected) == pytest.approx(whole.mean, abs=1e-3)
    first_line = json.loads((whole.run / "log.jsonl").read_text().partition("\n")[0])
    assert first_line["aivat"] != first_line["luck"]


@pytest.mark.parametrize("opponent", ["raise", "fold"])
def test_rounding_in_an_exact_result_is_not_taken_for_a_memory(opponent):
    result = upcard.match("leduc", "random", opponent, 2000, seed=1, workers=1)
    assert (result.estimator, result.sample, list(result.warnings)) == ("aivat", "pair", [])
    assert result.verdict != "undecided"
