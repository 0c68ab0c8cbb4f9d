"""Verdicts of real matches that once were wrong, or that rest on too little."""

import random
import statistics

import pytest

import upcard
from tests.samples import KUHN


class Moody(upcard.Bot):
    """It is tight or loose for a whole block."""

    moods = random.Random(1)

    def start(self, game):
        self.is_loose = self.moods.random() < 0.5

    def act(self, view, rng):
        return view.raise_or_call(6) if self.is_loose and view.pot < 6 else view.check_or_fold()


def raises(view, rng):
    return view.raise_or_call(view.min_raise) if view.pot < 5 else view.check_or_fold()


def test_two_equal_moody_bots_are_not_told_apart():
    options = {"until_decided": True, "workers": 1}
    results = [
        upcard.match("holdem:stack=20", Moody, Moody, 4000, seed=seed, **options)
        for seed in range(10)
    ]
    assert {(each.verdict, each.sample) for each in results} == {("undecided", "block")}
    assert any(abs(each.mean) > 0.1 for each in results)


def test_too_few_blocks_give_no_verdict_and_say_how_many_games_would():
    few = upcard.match("holdem", raises, "fold", 1000, seed=1, workers=1)
    assert (few.verdict, few.ci, few.games_needed) == ("undecided", (-400, 400), 2000)
    assert "--no-memory" in few.notes[0]
    enough = upcard.match("holdem", raises, "fold", few.games_needed, seed=1, workers=1)
    assert (enough.verdict, enough.games_needed) == ("better", None)


def test_a_match_cut_short_says_how_long_it_would_have_to_be(cli):
    options = {"until_decided": True, "seed": 1, "workers": 1}
    short = upcard.match("holdem:stack=20", raises, "fold", 1000, **options)
    whole = upcard.match("holdem:stack=20", raises, "fold", **options)
    assert (short.verdict, whole.verdict) == ("undecided", "better")
    assert whole.n - 200 <= short.games_needed <= 1.25 * whole.n
    assert "about 2,000 games" in cli("match auction champion:river=off fold -n 20").stdout


def test_bots_can_be_declared_to_have_no_memory():
    result = upcard.match("holdem", raises, "fold", 100, seed=1, workers=1, memory=False)
    assert (result.verdict, result.sample) == ("better", "pair")


@pytest.mark.parametrize("until_decided", [False, True])
@pytest.mark.parametrize(
    ("game", "n", "seed"), [("freezeout", 20, 2), ("freezeout:stack=50", 4, 28)]
)
def test_a_corrected_mean_is_possible_and_within_its_interval(game, n, seed, until_decided):
    result = upcard.match(game, "nimoa", "call", n, seed=seed, until_decided=until_decided)
    low, high = result.ci
    assert -1 <= low <= result.mean <= high <= 1
    assert low < high


def test_a_match_until_decided_is_shorter_with_the_correction_for_luck():
    def games(luck):
        options = {"until_decided": True, "luck": luck, "workers": 1, "memory": False}
        results = [
            upcard.match("holdem:stack=20", "nimoa", "allin", seed=n, **options) for n in range(5)
        ]
        assert {(each.verdict, each.luck_corrected) for each in results} == {("better", luck)}
        return statistics.fmean(each.n for each in results)

    assert games(luck=True) < games(luck=False)


def test_luck_without_a_bound_is_not_used_until_decided():
    game = upcard.load_game(KUHN)
    game.knows_luck = True
    options = {"n": 100, "workers": 1, "aivat": False}
    assert upcard.match(game, "random", "random", **options).luck_corrected
    assert not upcard.match(game, "random", "random", until_decided=True, **options).luck_corrected
