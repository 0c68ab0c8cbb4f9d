"""One spot on many flops."""

import csv
import itertools
from collections import Counter

import numpy as np
import pytest

import upcard
from upcard import InputError, poker
from upcard.core.errors import RunInterrupted
from upcard.poker.flops.results import weighted_mean
from upcard.poker.flops.subsets import all_flops, sample_of
from upcard.poker.flops.textures import textures_of

SPOT = poker.Spot(board="2c3d4h", pot=10, stack=8, oop="QQ+,AKs,76s", ip="JJ-99,AQs", streets=1)
LIST = ["Kd7h2c", "9s8s2d:3", "AsAdTc 0.5"]


@pytest.fixture(scope="module")
def flops_and_equities():
    flops = all_flops(SPOT)
    found = (
        poker.equity(SPOT.oop.range, SPOT.ip.range, board=each.board, workers=1) for each in flops
    )
    return flops, np.array([each.players[0].equity for each in found])


def test_the_weighted_flops_have_the_equity_that_the_ranges_have_before_the_flop(
    flops_and_equities,
):
    flops, equities = flops_and_equities
    before = poker.equity(SPOT.oop.range, SPOT.ip.range, exact=True).players[0].equity
    assert len(flops) == 1755
    assert equities @ [flop.weight for flop in flops] == pytest.approx(before, abs=1e-9)


def test_textures_have_their_known_counts():
    counts = Counter(
        name for flop in itertools.combinations(range(52), 3) for name in textures_of(flop)
    )
    assert (counts["monotone"], counts["rainbow"], counts["trips"]) == (1144, 8788, 52)
    assert (counts["paired"], counts["straight possible"]) == (3744, 64 * 64)
    assert counts["ace high"] == 22100 - 17296


@pytest.mark.parametrize("count", [25, 100, 1500])
def test_a_subset_has_the_equity_of_all_flops_and_an_honest_error(flops_and_equities, count):
    flops, equities = flops_and_equities
    weights, places = (
        np.array([flop.weight for flop in flops]),
        {f.board: n for n, f in enumerate(flops)},
    )
    has_a_nine = np.array([float("9" in flop.board) for flop in flops])
    figures = np.column_stack([np.tanh(4 * equities - 2), has_a_nine])
    misses = []
    for seed in range(40):
        subset = sample_of(flops, equities, count, seed)
        chosen = [places[flop.board] for flop in subset]
        assert len(set(chosen)) == count
        assert equities[chosen] @ [flop.weight for flop in subset] == pytest.approx(
            weights @ equities
        )
        means, errors = weighted_mean(subset, figures[chosen], np.ones(count, bool))
        misses.append((means - weights @ figures) / errors)
    of_equity, of_nines = np.sqrt(np.mean(np.square(misses), axis=0))
    assert 0.5 < of_nines < 1.3
    assert of_equity < 1  # The sample is in the order of equity, which the error does not count.


def test_each_listed_flop_is_the_solve_of_that_board(tmp_path):
    result = poker.solve_flops(SPOT, LIST, iterations=20, out=tmp_path)
    weights = np.array([1, 3, 0.5]) / 4.5
    alone = [poker.solve(SPOT.replace(board=flop.board), iterations=20) for flop in result.flops]
    assert [flop.ev for flop in result.flops] == [each.ev for each in alone]
    assert [flop.weight for flop in result.flops] == pytest.approx(weights)
    assert result.ev == pytest.approx(weights @ [each.ev for each in alone])
    assert result.frequencies["x"] == pytest.approx(
        weights @ [each.frequencies["x"] for each in alone]
    )
    assert result.textures["paired"].figures.ev == pytest.approx(alone[2].ev)
    rows = list(csv.DictReader((tmp_path / "flops.csv").read_text().splitlines()))
    assert [float(row["ev oop"]) for row in rows] == pytest.approx(
        [each.ev[0] for each in alone], abs=1e-6
    )


def test_a_stopped_run_ends_as_one_that_was_not_stopped(tmp_path):
    def stop(progress):
        if "flop 3" in progress.note:
            raise KeyboardInterrupt

    with pytest.raises(RunInterrupted):
        poker.solve_flops(SPOT, LIST, iterations=5, out=tmp_path, progress=stop)
    whole = poker.solve_flops(SPOT, LIST, iterations=5)
    assert upcard.resume(tmp_path).flops == whole.flops == upcard.resume(tmp_path).flops


def test_the_command_samples_flops_for_a_spot_without_a_board(cli):
    flags = "--pot 10 --stack 0 --oop QQ+,AKs,76s --ip JJ-99,AQs --streets 1 --iterations 1"
    result = cli.json(f"solve {flags} --flops 24 --seed 1 --out many")
    assert len(result["flops"]) == 24
    assert sum(flop["weight"] for flop in result["flops"]) == pytest.approx(1)
    before = poker.equity(SPOT.oop.range, SPOT.ip.range, exact=True).players[0].equity
    assert result["ev"][0] == pytest.approx(10 * before, abs=0.04)
    assert 0 < result["stderr"]["ev"][0] < 0.04
    assert "two-tone" in cli("resume many").stdout


@pytest.mark.parametrize(
    ("changes", "flops", "cause"),
    [
        ({}, 0, "flops must be"),
        ({}, 1756, "flops must be"),
        ({}, ["Ks8h"], "flop 1: a flop has 3 cards"),
        ({}, ["# nothing"], "no flop"),
        ({}, ["Ks8h4d", "Ks8h4c:0"], "flop 2: a weight"),
        ({}, "missing.txt", "missing.txt"),
        ({"oop": "AsAd"}, ["As8h4d"], "no two hands"),
        ({"oop": "AsAd"}, "all", "treats the suits differently"),
        ({"board": "2c3d4h5s"}, 5, "only a spot on the flop"),
    ],
)
def test_bad_flops_are_refused(changes, flops, cause):
    with pytest.raises(InputError, match=cause):
        poker.solve_flops(SPOT.replace(**changes), flops)


def test_the_estimate_for_many_flops_is_that_of_a_flop_of_three_suits(cli):
    flags = "--pot 10 --stack 50 --ip AA,KQs --estimate"
    many = cli.json(f"solve {flags} --oop 99+ --board As9s2s --flops 25")
    assert many["boards"] == cli.json(f"solve {flags} --oop 99+ --board Ah9s2d")["boards"]
    assert cli.json(f"solve {flags} --oop 2c2d --flops list.txt")["fits"]
