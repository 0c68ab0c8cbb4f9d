"""Donk sizes, thresholds, geometric sizes, rake and 16 bits."""

import json

import pytest

import upcard
from tests.samples import DATA
from tests.solver.test_solving import TOY, TURN, oracle_spot
from upcard import InputError, InputWarning, poker
from upcard.core.errors import RunInterrupted
from upcard.poker.spots.game import SpotGame
from upcard.poker.spots.lines import follow_line
from upcard.runtime import memory, runs

ORACLE = json.loads((DATA / "solver_options_oracle.json").read_text())["spots"]


def actions(spot, line="", **changes):
    game = SpotGame(spot.replace(**changes))
    node = follow_line(game.root, line, spot.board_cards, game.streets).node
    return [child.action for child in node.children]


@pytest.mark.parametrize("name", ORACLE)
def test_values_with_donk_sizes_and_rake_are_postflop_solvers(name):
    known = ORACLE[name]
    keys = {key: known[key] for key in ("board", "pot", "stack", "oop", "ip", "rake", "rake_cap")}
    sizes = {key: known[key] for key in ("bet", "raise", "donk")}
    solution = poker.solve(poker.Spot(**keys, sizes=sizes), target=0.02)
    allowed = (0.002 if known["rake"] else 0.0005) * known["pot"]
    assert solution.ev == pytest.approx(known["ev"], abs=allowed)
    root = solution.at()
    assert (root.oop.total.ev, root.ip.total.ev) == pytest.approx(solution.ev, abs=1)


def test_donk_sizes_apply_only_after_oop_has_called():
    spot = TURN.replace(stack=1000, sizes={"raise": "3x", "donk": "20%"})
    assert actions(spot) == ["x", "b5"]
    assert actions(spot, "x b5 c 3c") == ["x", "b4"]
    assert actions(spot, "b5 r15 c 3c") == ["x", "b8"]
    assert actions(spot, "b5 c 3c") == ["x", "b10"]
    assert actions(spot, "x b5 r15 c 3c") == ["x", "b20"]
    assert actions(spot, "x x 3c") == ["x", "b5"]
    assert actions(spot, "x b5 c 3c x") == ["x", "b10"]
    assert actions(spot, "x b5 c 3c", sizes={"donk": []}, add_allin=100) == ["x"]


@pytest.mark.parametrize(
    ("changes", "line", "expected"),
    [
        ({"stack": 150, "add_allin": 1.5}, "", ["x", "b50", "a150"]),
        ({"stack": 151, "add_allin": 1.5}, "", ["x", "b50"]),
        ({"stack": 350, "add_allin": 1.5}, "b50", ["f", "c", "r150", "a350"]),
        ({"stack": 351, "add_allin": 1.5}, "b50", ["f", "c", "r150"]),
        ({"stack": 80, "force_allin": 0.15}, "", ["x", "a80"]),
        ({"stack": 81, "force_allin": 0.15}, "", ["x", "b50"]),
        ({"stack": 210, "force_allin": 0.15}, "b50", ["f", "c", "a210"]),
        (
            {"stack": 900, "merge": 0.1, "sizes": {"bet": "33,40,50,60,75"}},
            "",
            ["x", "b33", "b50", "b75"],
        ),
        ({"stack": 1300, "sizes": {"bet": "3e,1e"}}, "", ["x", "b100", "a1300"]),
        ({"stack": 1300, "sizes": {"bet": "100%", "raise": "2e"}}, "b100", ["f", "c", "r400"]),
    ],
)
def test_thresholds_and_geometric_sizes_follow_their_definitions(changes, line, expected):
    assert actions(TOY.replace(sizes={"bet": "50%", "raise": "3x"}), line, **changes) == expected


def test_a_bare_e_reaches_the_all_in_on_the_river():
    spot = TURN.replace(board="Td9d6d", stack=130, sizes={"bet": "e"})
    lines = "", "b10 c 2c", "b10 c 2c b30 c 3c"
    assert [actions(spot, line)[1] for line in lines] == ["b10", "b30", "a90"]


def test_the_rake_comes_from_the_winner_and_in_halves_from_a_split():
    checked_down = TOY.replace(sizes={"bet": []}, rake=0.05)
    assert poker.solve(checked_down.replace(oop="AA"), iterations=1).ev == pytest.approx((95, 0))
    split = checked_down.replace(oop="KK", rake_cap=3)
    assert poker.solve(split, iterations=1).ev == pytest.approx((48.5, 48.5))
    shove = poker.solve(TOY.replace(oop="AA", rake=0.05, rake_cap=12), iterations=200)
    assert shove.at("a100 f").oop.total.ev == pytest.approx(195)  # The uncalled bet is not raked.
    assert shove.at("a100").ip.total.action_evs == pytest.approx({"f": 0, "c": -100}, abs=1e-3)


def test_a_solve_with_rake_keeps_both_evs(tmp_path):
    solved = poker.solve(TURN.replace(rake=0.1), out=tmp_path)
    assert poker.read_solution(tmp_path).ev == solved.ev
    assert 8 > sum(solved.ev) - 1 > 6


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"rake": 5}, "write 0.05 for 5%"),
        ({"rake": -0.1}, "rake"),
        ({"merge": "much"}, "merge"),
        ({"ip": {"donk": "50%"}}, "only oop"),
        ({"sizes": {"donk": "3x"}}, "only a raise can"),
        ({"sizes": {"bet": "0e"}}, "not a size"),
        ({"streets": 1, "leaf": "network", "rake": 0.05}, "knows no rake"),
    ],
)
def test_bad_options_are_refused(changes, cause):
    with pytest.raises(InputError, match=cause):
        TURN.replace(**changes)


@pytest.mark.parametrize("changes", [{"rake_cap": 3}, {"rake": 0.05, "rake_cap": 0}])
def test_a_cap_or_a_rake_that_does_nothing_gets_a_warning(changes):
    with pytest.warns(InputWarning, match="no rake"):
        TURN.replace(**changes)


@pytest.mark.parametrize("name", ["river", "turn"])
def test_16_bits_reach_a_tenth_of_a_percent_and_the_same_value(name):
    spot = oracle_spot(name)
    half, full = (poker.solve(spot, target=0.1, iterations=600, bits=bits) for bits in (16, 32))
    assert half.exploitability <= 0.1
    assert half.ev[0] == pytest.approx(full.ev[0], abs=0.002 * spot.pot)
    assert half.at().oop.total.ev == pytest.approx(half.ev[0], abs=0.001 * spot.pot)


def test_16_bits_obey_locks_and_resume_to_the_same_result_on_any_threads(tmp_path, monkeypatch):
    spot = TURN.replace(lock=[{"line": "", "strategy": {"x": 0.3, "b5": 0.7}}])
    whole = poker.solve(spot, iterations=30, bits=16, workers=1)
    assert whole.frequencies["x"] == pytest.approx(0.3, abs=0.005)

    def stop(progress):
        if "iteration 11" in progress.note:
            raise KeyboardInterrupt

    monkeypatch.setattr(runs, "STALE_SECONDS", 0)
    with pytest.raises(RunInterrupted):
        poker.solve(spot, iterations=30, bits=16, out=tmp_path, progress=stop)
    resumed = upcard.resume(tmp_path, workers=3)
    assert (resumed.bits, resumed.ev, resumed.frequencies) == (16, whole.ev, whole.frequencies)


def test_a_solve_takes_16_bits_by_itself_when_memory_is_short(monkeypatch):
    full = poker.estimate("flop")
    monkeypatch.setattr(memory, "free_bytes", lambda: full.memory_bytes)
    short = poker.estimate("flop")
    assert (full.bits, short.bits, short.fits) == (32, 16, True)
    assert poker.solve("flop", iterations=1).memory_bytes == short.memory_bytes < full.memory_bytes


def test_a_spot_that_does_not_fit_is_told_a_change_with_which_it_does(monkeypatch):
    spot = poker.read_spot("flop", stack=200, sizes={"bet": "50%", "raise": "3x"})
    trimmed = poker.estimate(spot.replace(sizes={"donk": []}), bits=16).memory_bytes
    monkeypatch.setattr(memory, "free_bytes", lambda: trimmed)
    advice = f"With donk = [] it needs {memory.bytes_text(trimmed)} in 16 bits. With streets = 2"
    assert advice in poker.estimate(spot).advice
    with pytest.raises(InputError, match=r"With donk = \[\]"):
        poker.solve(spot)
