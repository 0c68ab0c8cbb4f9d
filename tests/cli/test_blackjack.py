import json
import re
import shutil
from pathlib import Path

import pytest

from tests.samples import CHARTS
from upcard.blackjack import EvolutionSettings, Rules

QUICK = "--population 20 --generations 4"


def test_score_gives_the_exact_value_and_repeats_the_rules(cli):
    shutil.copy(CHARTS / "published-generation-70.csv", "mine.csv")
    result = cli.json("blackjack score mine.csv --decks 1 --split-hands 1 --rounds 100000 --seed 1")
    assert result["ev"] == pytest.approx(-0.008892586218, abs=1e-9)
    assert result["rules"] == Rules(decks=1, split_hands=1).model_dump()
    played = result["simulated"]
    assert abs(played["mean"] - result["ev"]) < 3.5 * played["stderr"]
    assert played["stderr"] == pytest.approx(played["sd"] / 100_000**0.5)
    assert played["win"] + played["push"] + played["loss"] == pytest.approx(1)


def test_score_shows_people_the_value_and_the_costliest_mistake(cli):
    text = cli("blackjack score thorp --split-hands 1 --rounds 1000").stdout
    assert re.search(r"This chart +-1\.0009%", text)
    assert re.search(r"soft 19 +6 +Dh +S +0\.00647", text)
    assert "Simulated" in text


def test_solve_saves_a_chart_that_scores_as_it_said(cli):
    rules = "--decks 8 --no-peek --split-hands 1"
    result = cli.json(f"blackjack solve {rules} --out best.csv")
    assert result["ev"] == pytest.approx(-0.010813046368, abs=1e-9)
    assert cli.json(f"blackjack score best.csv {rules}")["ev"] == result["chart_ev"]
    assert "-1.0813%" in cli(f"blackjack solve {rules}").stdout


def test_score_takes_several_files_and_says_what_it_filled_in(cli):
    shutil.copytree(CHARTS / "three-files", "mine")
    done = cli("blackjack score mine/pairs.csv mine/hard_totals.csv mine/soft_totals.csv --json")
    assert json.loads(done.stdout)["ev"] == pytest.approx(-0.004059224177, abs=1e-9)
    assert "hit on hard 4" in done.stderr
    assert "which these rules forbid" in cli("blackjack score mine --double 10-11").stderr


def test_hand_values_the_legal_actions(cli):
    result = cli.json("blackjack hand T,6 --up T")
    expected = {"stand": -0.540954439019, "hit": -0.534675562453, "double": -1.069351124905}
    assert (result["best"], result["actions"]) == ("hit", pytest.approx(expected, abs=1e-9))
    assert len(cli.json("blackjack hand 8 8 --up A --surrender")["actions"]) == 5
    assert (
        "T,6 against T, with 5,5 gone: stand."
        in cli("blackjack hand K,6 --up 10 --seen 5,5 --decks 1").stdout
    )


@pytest.mark.parametrize("command", ["solve", "score thorp", "hand A,A --up 6", f"evolve {QUICK}"])
def test_every_rule_flag_works_on_every_command(cli, command):
    rules = Rules(decks=2, h17=True, double="9-11", das=False, split_hands=3, resplit_aces=True)
    rules = rules.replace(surrender=True, blackjack_pays=1.2, peek=False)
    assert cli.json(f"blackjack {command} {' '.join(rules.flags())}")["rules"] == rules.model_dump()


def test_the_flags_defaults_are_the_librarys(cli):
    assert cli.json("blackjack solve")["rules"] == Rules().model_dump()
    text = " ".join(cli("blackjack evolve --help").stdout.split())
    default, original = EvolutionSettings(), EvolutionSettings.preset("original")
    for name in EvolutionSettings.model_fields.keys() - {"shared_deals"}:
        stated = re.search(rf"--{name.replace('_', '-')} .*?\[(.*?)\]", text)[1]
        assert (
            stated
            == f"default: {getattr(default, name) or 'exact'}; original: {getattr(original, name)}"
        )


def test_evolve_reports_its_chart_rounds_and_generations(cli):
    result = cli.json(f"blackjack evolve --preset original {QUICK} --rounds 1000 --seed 3")
    assert result["rounds"] == 20 * 4 * 1000
    assert result["rules"] == Rules(decks=1, split_hands=1).model_dump()
    assert [each["worst"] < each["mean"] < each["best"] for each in result["generations"]] == [
        1
    ] * 4
    assert Path(result["chart"]).parent.parent == Path("runs").absolute()
    assert cli.json(f"resume '{result['run']}'") == result


def test_evolve_ends_with_a_score_command_that_gives_its_value(cli):
    rules = "--decks 2 --h17 --double 9-11 --blackjack-pays 1.234567 --no-peek"
    folder = "'my [bold]run $HOME'"
    text = cli(f"blackjack evolve {QUICK} {rules} --out {folder}").stdout
    scored = cli.json(text.splitlines()[-1].strip().removeprefix("upcard"))
    evolved = cli.json(f"resume {folder}")
    assert (scored["ev"], scored["rules"]) == (evolved["ev"], evolved["rules"])
    assert cli(f"resume {folder}").stdout == text


def test_the_demo_beats_thorp_and_checks_itself(cli):
    result = cli.json("demo")
    assert result["evolve"]["ev"] > result["evolve"]["thorp_ev"]
    assert [match["verdict"] for match in result["matches"].values()] == ["better"] * 3
    assert [Path(page).stat().st_size > 10_000 for page in result["reports"].values()] == [True] * 4
    assert result["count"]["ev"] > 3 * result["count"]["stderr"]
    assert sum(result["flop"]["ev"]) == pytest.approx(21, abs=0.01)  # The pot.
    played = result["score"]["simulated"]
    assert abs(played["mean"] - result["evolve"]["ev"]) < 3.5 * played["stderr"]


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("blackjack score absent.csv", "absent.csv: there is no such file"),
        ("blackjack score thorp --decks 0", "--decks must be a whole number from 1 to 100"),
        ("blackjack score thorp --rounds 0", "--rounds must be a whole number from 2"),
        ("blackjack score thorp --seed -1", "--seed must be"),
        ("blackjack solve --split-hands 9", "--split-hands must be a whole number from 1 to 8"),
        ("blackjack hand T,6 --up X", '"X" in "X" is not a card'),
        ("blackjack solve --blackjack-pays 3:0", "--blackjack-pays must be a ratio"),
        ("blackjack solve --out .", "cannot be written"),
        ("blackjack evolve --workers 0", "--workers must be"),
        ("blackjack evolve --population 1", "--population must be"),
        ("blackjack evolve --mutation 5", "--mutation must be less than or equal to 1"),
        ("blackjack evolve --elitism nan", "--elitism must be"),
        ("blackjack evolve --preset best", "--preset must be default or original"),
        ("resume nowhere", "nowhere is not a run"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_nothing_behind(cli, line, complaint):
    message = cli.error(f"{line} --json").splitlines()[-1]
    assert message.startswith("error: ")
    assert complaint in message
    assert [path for path in Path().rglob("*") if path.name != "runs"] == []
