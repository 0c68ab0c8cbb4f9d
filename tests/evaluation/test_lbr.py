import math
from pathlib import Path

import pytest

import upcard
from tests.evaluation.bots import ByItsLog, HighCards, OnlyActs
from tests.evaluation.variants import TINY
from tests.naive import best_response as naive
from upcard import poker
from upcard.poker.evaluation.lbr_settings import settings_to_try
from upcard.runtime import runs

# What LBR wins from a bot that always calls, for each chip of the stack beyond the big blind.
# These are exact, by enumeration. At 200 big blinds they make 33.7906 and 48.6346 big blinds.
SHARE_OF_STACK = {"1-4": 0.16980192, "3-4": 0.24439508}


@pytest.mark.parametrize("rounds", SHARE_OF_STACK)
def test_it_wins_the_exact_amount_from_a_bot_that_always_calls(rounds):
    result = upcard.exploit("holdem", "call", 800, rounds=rounds, seed=1)
    assert (result.method, result.exact, result.n) == ("lbr", False, 800)
    assert result.stderr < 5
    assert result.exploitability == pytest.approx(
        398 * SHARE_OF_STACK[rounds], abs=3 * result.stderr
    )
    assert "calls 100% of all-in" in result.leaks[0].line
    assert math.fsum(leak.loss for leak in result.leaks) == pytest.approx(
        result.exploitability, abs=1e-3
    )


def test_it_wins_every_blind_from_a_bot_that_always_folds(cli):
    result = cli.json("exploit holdem fold --method lbr --rounds 3-4 -n 200")
    assert (result["exploitability"], result["stderr"]) == (1.5, 0)


@pytest.mark.parametrize("bot", ["call", "raise", "fold", "random", ByItsLog, OnlyActs(ByItsLog())])
def test_it_comes_near_the_exact_exploitability_of_leduc_from_below(bot):
    exact = upcard.exploit("leduc", bot if isinstance(bot, str) else ByItsLog).exploitability
    result = upcard.exploit("leduc", bot, 200, method="lbr", seed=2, workers=1)
    assert 0.4 * exact < result.exploitability <= exact + 3 * result.stderr + 1e-9


def test_it_cannot_beat_an_equilibrium(tmp_path):
    solved = upcard.train("leduc", upcard.CfrSettings(target=1e-4), out=tmp_path / "leduc")
    result = upcard.exploit("leduc", solved.run, 600, method="lbr", seed=3)
    assert result.exploitability <= solved.exploitability + 1e-6


@pytest.mark.parametrize("name", ["auction", "toss", "muck", "swap", "bounty", "passing"])
def test_it_exploits_bids_discards_and_twists_within_the_exact_figure(name):
    game = TINY[name]
    exact = naive.exploitability(game, HighCards())
    result = upcard.exploit(game, HighCards, 200, method="lbr", rounds="1-2", seed=4, workers=1)
    assert (
        0.5 * exact - 2 * result.stderr < result.exploitability <= exact + 3 * result.stderr + 1e-6
    )


class FoldsToOddSizes(upcard.Bot):
    """Calls, except against a bet of 1.4 to 3 pots, which neither the pot nor an all-in finds."""

    remembers = False

    def act(self, view, rng):
        is_odd = 1.4 <= view.to_call / (view.pot - view.to_call) <= 3
        return poker.FOLD if is_odd else view.check_or_call()

    def probabilities(self, view):
        return {self.act(view, None): 1}

    def range_probabilities(self, view, hands):
        return self.probabilities(view)


def test_the_pilot_finds_sizes_off_the_usual_ones_and_the_report_names_the_line(tmp_path):
    game = poker.Variant(
        [poker.Dealing(1, "hands"), poker.Betting(0)], stack=60, blinds=(0, 0), ante=5
    )
    result = upcard.exploit(
        game, FoldsToOddSizes, 400, method="lbr", seed=5, workers=1, out=tmp_path / "run"
    )
    assert "any size" in result.response
    assert (
        result.exploitability
        > max(each.mean for each in result.pilot if "any" not in each.response) + 1
    )
    [line] = (leak.line for leak in result.leaks if leak.line.startswith("folds 100%"))
    page = upcard.report(result.run).read_text()
    assert line in page
    assert result.response in page


def test_a_stopped_run_goes_on_to_the_same_result(tmp_path, monkeypatch):
    monkeypatch.setattr(runs, "CHECKPOINT_SECONDS", 0)
    options = {"method": "lbr", "seed": 6, "workers": 1}
    whole = upcard.exploit("leduc", "nimoa", 400, **options, out=tmp_path / "whole")

    def stop(progress):
        if (tmp_path / "stopped" / "run.json").exists():
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        upcard.exploit("leduc", "nimoa", 400, **options, out=tmp_path / "stopped", progress=stop)
    resumed = upcard.resume(tmp_path / "stopped")
    assert resumed.to_json() | {"run": ""} == whole.to_json() | {"run": ""}
    assert upcard.resume(tmp_path / "whole") == whole


def test_a_limit_on_the_time_ends_it_and_a_users_file_is_sampled(cli):
    Path("mine.py").write_text("def act(view, rng):\n    return view.check_or_fold()\n")
    result = cli.json("exploit holdem mine.py --minutes 0.001 --rounds 4")
    assert (result["method"], result["n"], result["exploitability"]) == ("lbr", 200, 1.5)


def test_the_settings_are_the_papers_where_they_differ():
    def tried(name):
        return [tuple(each) for each in settings_to_try(poker.read_variant(name))]

    with_bets = [(bets, first, 4) for first in (1, 3) for bets in ("pot", "own", "many")]
    assert tried("holdem") == [*with_bets, ("none", 1, 4)]
    assert tried("leduc") == [("pot", 1, 2), ("pot", 2, 2), ("none", 1, 2)]
    assert {first for _, first, _ in tried("blood-river")} == {1, 3}


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("holdem call --rounds 3-5", "from 1 to 4"),
        ("holdem call --rounds 4-3", "such as 3-4"),
        ("holdem call --rounds flop", '"flop"'),
        ("leduc call --rounds 2 --method exact", "only for the method lbr"),
        ("holdem call --method lbr --steps 5", "only for the method learned"),
        ("holdem call --method exact", "--method lbr gives a lower bound"),
        ("toepen random --method lbr", "needs a poker variant"),
        ("freezeout call --method lbr", "a game is one hand"),
    ],
)
def test_bad_requests_are_refused_with_the_cause(cli, line, cause):
    assert cause in cli.error(f"exploit {line}")
