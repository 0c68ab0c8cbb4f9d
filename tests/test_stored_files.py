"""The files that release 235570d stored still open, and mean what they meant to it."""

import json

import pytest

import upcard
from tests.samples import DATA
from upcard import blackjack, poker

FILES = DATA / "release-235570d"
SOLVE = DATA / "runs" / "solve-235570d-finished"


def probabilities(game, bot, position, actions):
    found = upcard.advise(game, bot, position, seed=1).probabilities
    return {action: found.get(action) for action in actions}


@pytest.mark.parametrize(
    ("position", "expected"),
    [
        ("Jd8s8dTh", {"toep": 0.26877, "8s": 0.18980, "Th": 0.18582, "Jd": 0.18065, "8d": 0.17495}),
        ("score=9-12 Jd8s8dTh Jd Qd Qs", {"toep": 0.58611, "8s": 0.41389}),
    ],
)
def test_the_weights_play_as_they_did(position, expected, monkeypatch):
    monkeypatch.chdir(FILES)
    found = probabilities("toepen", "deeptoep:weights=weights.safetensors", position, expected)
    assert found == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    ("position", "expected"),
    [
        ("7h2c r6", {"fold": 0.66667, "call": 0.25, "raise to 400": 0.08333}),
        ("AhKh/2h7hTc r6 c", {"bid 394": 0.16728, "bid 1": 0.02652, "bid 31": 0.01623}),
        ("AhKh/2h7hTc r6 c b9 b4 x", {"check": 0.56522, "raise to 8": 0.13043}),
        ("AhKh/2h7hTc r6 c b9 b4 r10", {"call": 0.71174, "fold": 0.13522, "raise to 46": 0.07652}),
    ],
)
def test_the_blueprint_plays_as_it_did(position, expected, monkeypatch):
    monkeypatch.chdir(FILES)
    found = probabilities("auction", "champion:weights=blueprint.npz", position, expected)
    assert found == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    ("position", "expected"),
    [
        ("Kc/Qd r2 c r4", {"call": 20 / 24, "fold": 4 / 24}),
        ("Qc r2", {"fold": 13 / 24, "call": 8 / 24, "raise to 4": 3 / 24}),
    ],
)
def test_a_blueprint_of_format_2_plays_as_it_did(position, expected):
    run = DATA / "runs" / "blueprint-train-2-finished"
    assert probabilities("leduc", str(run), position, expected) == pytest.approx(expected)


def test_the_chart_has_its_cells_and_its_value():
    chart = blackjack.read_chart(FILES / "chart.csv")
    assert (chart["hard 16", "T"].name, chart["soft 18", "6"].name) == ("Rh", "Ds")
    score = blackjack.score(chart, blackjack.Rules(decks=1, surrender=True))
    assert score.ev == pytest.approx(0.001608847428, abs=1e-11)


def test_the_spot_file_gives_the_spot_that_was_solved():
    stored = json.loads((SOLVE / "result.json").read_text())["spot"]
    with pytest.warns(upcard.InputWarning, match="leaf and boost are not used"):
        spot, solved = poker.read_spot(FILES / "spot.toml"), poker.Spot(**stored)
    assert spot == solved
    assert spot.to_json().items() >= stored.items()


@pytest.mark.parametrize(
    ("line", "action", "frequency"),
    [
        ("", "b5", 0.01549),
        ("x", "b5", 0.5),
        # Only one of these two rivers is stored, because hearts and spades are alike here.
        ("x x 3h", "b8", 0.81875),
        ("x x 3s", "b8", 0.81875),
        ("x x 3d b8", "c", 0.35862),
    ],
)
def test_the_solution_has_its_strategy_on_every_street(line, action, frequency):
    found = poker.read_solution(SOLVE).at(line).frequencies[action]
    assert found == pytest.approx(frequency, abs=1e-4)
