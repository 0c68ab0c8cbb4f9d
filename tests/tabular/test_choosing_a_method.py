"""Which method `train` and `exploit` use, and the learned lower bound beside the exact answer."""

from pathlib import Path

import pytest

import upcard
from tests.samples import KUHN, LIARS_DICE
from upcard import InputError

LARGE = f"{LIARS_DICE}:dice=2"


@pytest.mark.parametrize(
    ("line", "method"),
    [
        (f"{KUHN} --minutes 1", "cfr"),
        (f"--target 0.01 {KUHN}", "cfr"),
        (f"{KUHN} --method self-play --minutes 0.001", "self-play"),
        (f"{KUHN} --steps 100", "self-play"),
        (f"{KUHN} --against random --minutes 0.001", "self-play"),
        (f"{LARGE} --minutes 0.001", "self-play"),
        ("toepen --minutes=0.001", "self-play"),
    ],
)
def test_a_game_is_solved_if_it_fits_and_otherwise_learnt(line, method, cli):
    assert cli.json(f"train {line}")["method"] == method


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("train toepen --target 0.1", "Toepen has no method deals"),
        ("train leduc --method dqn", "--method must be cfr, blueprint or self-play"),
        ("train leduc --steps 5 --target 1", "--target does not apply to the method self-play"),
        ("train leduc --variant cfr++", "Did you mean cfr+?"),
        ("train leduc --target -1", "--target must be greater than or equal to 0"),
        ("train leduc --minutes 0", "--minutes must be greater than 0"),
        ("train leduc --iterations 5 --against call", "cannot be given against"),
        ("train ledcu", "Did you mean leduc?"),
        ("exploit toepen random", "--method learned"),
        ("exploit holdem call --method exact --minutes 1", "too large"),
        ("exploit leduc call --method best", "--method must be exact, lbr or learned"),
        ("exploit leduc call -n 0", "-n must be a whole number"),
    ],
)
def test_what_cannot_be_done_is_refused_and_leaves_nothing(line, complaint, cli):
    assert complaint in cli.error(line)
    assert not list(Path().glob("runs/*"))


def test_settings_must_suit_the_game(tmp_path):
    with pytest.raises(InputError, match="TrainingSettings can only train toepen"):
        upcard.train("leduc", upcard.toepen.TrainingSettings(), out=tmp_path)
    with pytest.raises(InputError, match="settings must be of type CfrSettings"):
        upcard.train("leduc", {"target": 1}, out=tmp_path)


def test_a_learned_response_is_a_lower_bound_near_the_exact_answer(cli):
    exact = cli.json(f"exploit {KUHN} random")["exploitability"]
    learned = cli.json(f"exploit {KUHN} random --method learned --steps 40000 -n 8000 --seed 1")
    assert (learned["method"], learned["exact"], learned["n"]) == ("learned", False, 8000)
    assert learned["exploitability"] == pytest.approx(exact, abs=3 * learned["stderr"])
    assert 0 < learned["stderr"] < 0.02
    assert upcard.match(KUHN, learned["run"], "random", 400, seed=1).verdict == "better"


def test_a_learned_response_that_was_stopped_ends_as_an_unbroken_one(tmp_path):
    def stop(progress):
        if progress.done > progress.total / 2:
            raise KeyboardInterrupt

    given = {"method": "learned", "steps": 3000, "seed": 1, "workers": 1}
    unbroken = upcard.exploit(KUHN, "random", 200, **given)
    with pytest.raises(KeyboardInterrupt):
        upcard.exploit(KUHN, "random", 200, **given, out=tmp_path, progress=stop)
    resumed = upcard.resume(tmp_path, workers=1)
    assert (resumed.to_json() | {"run": None}, resumed.run) == (unbroken.to_json(), tmp_path)
    assert "200 fresh games" in upcard.report(tmp_path).read_text("utf-8")


def test_a_subclass_of_a_shipped_game_plays_what_it_has_learnt(tmp_path):
    class HouseRules(upcard.toepen.Toepen):
        pass

    upcard.train(HouseRules, upcard.SelfPlaySettings(steps=200, hidden=(4,)), out=tmp_path)
    assert upcard.match(HouseRules, tmp_path, "random", 4, workers=1).faults == (0, 0)


def test_a_limit_that_the_exact_method_does_not_take_is_pointed_out(cli):
    assert "takes no minutes" in cli("exploit leduc call --method exact --minutes 1").stderr
