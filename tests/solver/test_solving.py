import pickle
import tracemalloc

import numpy as np
import pytest

import upcard
from tests.naive.solver import BruteForce
from tests.samples import DATA, SOLVER
from upcard import InputError, poker
from upcard.core.errors import RunInterrupted
from upcard.learn.cfr.regrets import VARIANTS
from upcard.poker import Spot
from upcard.poker.solver.public_tree import RoundEnd
from upcard.poker.spots.game import SpotGame
from upcard.runtime import runs

TOY = Spot(board="Ts3h2h5c9s", pot=100, stack=100, oop="AA,QQ", ip="KK", sizes={"bet": "allin"})
TURN = Spot(
    board="Td9d6d2d",
    pot=10,
    stack=[12, 30],
    oop="AA,TT:0.5,87s,QJo",
    ip="KK,99,AQs,J8s:0.3",
    sizes={"bet": "50%", "raise": "allin"},
)


def oracle_spot(name):
    known = SOLVER["spots"][name]
    players = {
        player: {"range": known[f"{player}_range"]}
        | {street: sizes[player] for street, sizes in known["sizes"].items()}
        for player in ("oop", "ip")
    }
    return Spot(board=known["board"], pot=known["pot"], stack=known["stack"], **players)


def lines_under(node, words=()):
    if not node.end:
        yield " ".join(words), [child.action for child in node.children]
    for child in node.children:
        yield from lines_under(
            child, (*words, "/" if node.end is RoundEnd.CHANCE else child.action)
        )


def actions(line="", **changes):
    return list(poker.solve(TOY.replace(**changes), iterations=1).at(line).actions)


@pytest.mark.parametrize("name", SOLVER["spots"])
def test_trees_and_values_are_postflop_solvers(name):
    known, spot = SOLVER["spots"][name], oracle_spot(name)
    assert dict(lines_under(SpotGame(spot).root)) == known["tree"]
    solution = poker.solve(spot, target=0.01 if name == "river" else 0.5)
    assert solution.to_json()["combos"] == known["n_combos"]
    assert solution.exploitability <= solution.target
    low, high = known["ev_oop_bounds"]
    assert low - solution.exploitability <= solution.ev[0] <= high + solution.exploitability
    assert sum(solution.ev) == pytest.approx(spot.pot)


def test_a_polar_range_bluffs_half_its_air_and_the_bluff_catcher_calls_half():
    solution = poker.solve(TOY, target=0.001)
    assert solution.ev == pytest.approx((75, 25), abs=0.005)
    root = solution.at()
    assert root.oop.hands["AsAh"].frequencies["a100"] == pytest.approx(1, abs=1e-3)
    assert root.oop.hands["QsQh"].frequencies["a100"] == pytest.approx(0.5, abs=0.005)
    assert root.oop.hands["AsAh"][:4] == pytest.approx((1, 150, 1, 1.5), abs=0.1)
    facing = solution.at("allin")
    assert facing.frequencies == pytest.approx({"f": 0.5, "c": 0.5}, abs=0.005)
    assert (facing.pot, facing.stacks, facing.player) == (200, (0, 100), "ip")
    assert facing.probability == pytest.approx(0.75, abs=0.005)
    assert facing.ip.total.equity == pytest.approx(1 / 3, abs=0.005)
    assert facing.ip.total.action_evs == pytest.approx({"f": 0, "c": 0}, abs=0.05)


THREE = {"range": "AcAhKs,AcAsKh,AhAsKc,8c7c2c,8h7h2h,8s7s2s,AdKd3c,AdKd3h,AdKd3s"}
FLOP = {"board": "Td9d6d", "oop": "AA,87s", "ip": "99,KQs", "stack": 10, "sizes": {"raise": []}}


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"board": "Td9c6h2s"},
        {"oop": "AA,TT:0.5,87s,QhJs"},
        {"ip": THREE},
        {"oop": THREE, "ip": THREE},
        {"board": "Td9d6h2sKc", "oop": {"range": "AsAh,8c7c", "cards": 3}},
        {"ip": {"river": {"bet": []}}, "oop": {"turn": {"bet": []}}},
        {"stack": 0},
        FLOP | {"streets": 1},
        FLOP | {"streets": 2, "leaf": "showdown"},
        FLOP | {"streets": 2, "sizes": {"raise": [], "flop": {"bet": []}}},
    ],
    ids=str,
)
def test_values_and_exploitability_equal_brute_force_over_every_card(changes):
    solution = poker.solve(TURN.replace(**changes), iterations=7)
    ev, exploitability = BruteForce(solution).ev_and_exploitability()
    assert solution.ev[0] == pytest.approx(ev, abs=1e-3)
    assert solution.exploitability == pytest.approx(exploitability, abs=0.01)


def test_a_flop_with_symmetries_solves_as_it_does_without():
    spot = TURN.replace(**FLOP)
    # One weight that is off by a hair spoils the symmetry, and hardly changes the game.
    lopsided = spot.replace(oop="AA,87s,8c7c:0.99999,8h7h:0.99998")
    assert poker.estimate(spot).boards < poker.estimate(lopsided).boards / 3
    both = [poker.solve(each, iterations=1) for each in (spot, lopsided)]
    assert both[0].ev == pytest.approx(both[1].ev, abs=1e-3)
    assert both[0].exploitability == pytest.approx(both[1].exploitability, abs=0.05)
    first, second = (poker.solve(each, target=0.05) for each in (spot, lopsided))
    assert first.ev == pytest.approx(second.ev, abs=0.01)


@pytest.fixture(scope="module")
def naive():
    return BruteForce(poker.solve(TURN, iterations=5))


@pytest.mark.parametrize("line", ["", "x b5", "x x Ks", "b5 c Ah x", "x x 3d b5", "b5 a12 c"])
def test_each_hands_value_and_equity_on_a_line_equal_brute_force(line, naive):
    at = naive.solution.at(line)
    board = poker.parse_cards(at.board)
    gains, alive, margins = (
        naive.payoffs(naive.subtree(line)),
        naive.alive(board),
        naive.margins(board),
    )
    for player, (own, other) in enumerate([(at.oop, at.ip), (at.ip, at.oop)]):
        names = naive.names[1 - player]
        reach = np.array([other.hands[name].weight if name in other.hands else 0 for name in names])
        paid = TURN.pot / 2 + TURN.stack[player] - at.stacks[player]
        for name, row in own.hands.items():
            hand = naive.names[player].index(name)
            faced, gain, margin = (m.take(hand, player) @ reach for m in (alive, gains, margins))
            assert row.ev == pytest.approx(paid + (-1) ** player * gain / faced, abs=1e-3)
            assert row.equity == pytest.approx(0.5 + (-1) ** player * margin / faced / 2, abs=1e-4)
    assert at.oop.total.ev + at.ip.total.ev == pytest.approx(at.pot, abs=1e-3)


def test_three_cards_are_a_ranges_two_and_any_third():
    root = poker.solve(TOY.replace(ip={"cards": 3}), iterations=1).at()
    assert root.ip.hands["KsKhKd"].weight == 3 * root.ip.hands["AsKsKh"].weight
    assert root.ip.hands["KsKh7d"].equity == pytest.approx(0.5)
    assert root.ip.hands["KsKhKd"].equity == pytest.approx(1)


def test_sizes_follow_the_rules_of_no_limit():
    deep = {"stack": 1000, "sizes": {"bet": "33.333%,2000%,20c", "raise": "1.1x,100%"}}
    assert actions(**deep) == ["x", "b20", "b33.33", "a1000"]
    assert actions(**deep, chip=1) == ["x", "b20", "b33", "a1000"]
    assert actions("b20", **deep) == ["f", "c", "r40", "r160"]
    assert actions("b20 r160", **deep) == ["f", "c", "r300", "r580"]
    assert actions("b20 r160", **deep, max_raises=1) == ["f", "c"]
    assert actions(stack=[400, 70]) == ["x", "a70"]


def test_the_most_particular_table_of_sizes_counts():
    sizes = {"bet": "10%", "raise": "3x", "river": {"bet": "20%"}, "turn": {"bet": "90%"}}
    assert actions(sizes=sizes) == ["x", "b20"]
    assert actions(sizes=sizes, oop={"bet": "30%"}) == ["x", "b30"]
    assert actions(sizes=sizes, oop={"bet": "30%", "river": {"bet": "40%"}}) == ["x", "b40"]
    assert actions("x b20", sizes=sizes, oop={"river": {"bet": []}}) == ["f", "c", "r60"]


def test_workers_change_nothing():
    one, three = (poker.solve(TURN, iterations=30, workers=count) for count in (1, 3))
    assert (one.ev, one.exploitability) == (three.ev, three.exploitability)
    assert one.at("x x Ks").to_json() == three.at("x x Ks").to_json()


def test_it_stops_at_the_first_limit():
    assert poker.solve(TURN, iterations=300).iterations == 300
    assert poker.solve(TURN, iterations=300, target=5).iterations < 300
    assert poker.solve(TURN, seconds=1e-9).iterations == 1
    assert 0.3 < poker.solve(TURN).exploitability <= 0.5


def test_a_locked_caller_is_never_bluffed_and_a_locked_folder_always():
    for action, bluffs, ev in (("c", 0, 100), ("f", 1, 100)):
        lock = [{"line": "a100", "strategy": {action: 1}}, {"line": "x", "strategy": {"x": 1}}]
        solution = poker.solve(TOY.replace(lock=lock), target=0.001)
        assert solution.at().oop.hands["QsQh"].frequencies["a100"] == pytest.approx(
            bluffs, abs=1e-3
        )
        assert solution.at("a100").frequencies[action] == 1
        assert solution.ev[0] == pytest.approx(ev, abs=0.01)


def test_hands_that_a_lock_leaves_out_are_solved():
    lock = [{"line": "", "strategy": {"a100": "QQ:0.1", "x": "QQ:0.9"}}]
    solution = poker.solve(TOY.replace(lock=lock), target=0.001)
    assert solution.at().oop.hands["QsQh"].frequencies["a100"] == pytest.approx(0.1, abs=1e-4)
    assert solution.at("a100").frequencies["f"] == pytest.approx(1, abs=1e-3)


def test_locks_hold_on_the_cards_that_they_name_and_no_others():
    lock = [
        {"line": "x x * b5", "strategy": {"c": "KK", "f": "rest"}},
        {"line": "x x 3h b5", "strategy": {"a": 1}},
    ]
    solution = poker.solve(TURN.replace(lock=lock), target=0.1)
    assert solution.at("x x 3h b5").ip.hands["KsKc"].frequencies["a12"] == 1
    for card in ("3s", "3c", "Ad"):
        hands = solution.at(f"x x {card} b5").ip.hands
        assert (hands["KsKc"].frequencies["c"], hands["9s9c"].frequencies["f"]) == (1, 1)
    assert solution.ev[0] == pytest.approx(
        BruteForce(solution).ev_and_exploitability()[0], abs=1e-3
    )


@pytest.mark.parametrize("streets", [1, 2])
def test_a_leaf_evaluator_that_knows_the_showdown_equals_the_cheap_leaf(streets):
    spot = TURN.replace(**FLOP, streets=streets)

    def by_showdown(leaves):
        own, other = leaves.hands[leaves.player], leaves.hands[1 - leaves.player]
        ours, theirs = (
            np.array(
                [
                    0 if {*h} & {*leaves.board} else poker.evaluate([*h, *leaves.board])
                    for h in hands
                ]
            )
            for hands in (own.tolist(), other.tolist())
        )
        apart = (own[:, None, :, None] != other[None, :, None, :]).all(axis=(2, 3))
        reach = leaves.reach[1 - leaves.player]
        wins = reach @ (apart * (1 + np.sign(ours[:, None] - theirs)) / 2).T
        assert leaves.pots + 2 * leaves.stacks == pytest.approx(30)
        return leaves.pots[:, None] * wins / np.maximum(reach @ apart.T, 1e-300)

    custom = poker.solve(spot, target=0.1, leaf_evaluator=by_showdown)
    cheap = poker.solve(spot.replace(leaf="showdown"), target=0.1)
    assert custom.ev == pytest.approx(cheap.ev, abs=0.02)
    assert custom.at("x").oop.total.ev + custom.at("x").ip.total.ev == pytest.approx(10, abs=1e-3)


def test_a_leaf_evaluator_sees_both_ranges():
    seen = []

    def halves(leaves):
        seen.append([reach.sum() for reach in leaves.reach])
        return np.tile(leaves.pots[:, None] / 2, len(leaves.hands[leaves.player]))

    spot = TURN.replace(**FLOP, streets=1, lock=[{"strategy": {"x": 0.25, "b5": 0.75}}])
    spot = spot.replace(lock=[*spot.to_json()["lock"], {"line": "x b5", "strategy": {"f": 1}}])
    poker.solve(spot, iterations=2, leaf_evaluator=halves)
    assert [oop for oop, _ in seen] == pytest.approx([10] * len(seen))


def test_a_leaf_evaluator_that_answers_wrongly_is_told_so():
    spot = TURN.replace(streets=1)
    with pytest.raises(InputError, match=r"must return the shape \(\d+, \d+\), not \(3,\)"):
        poker.solve(spot, leaf_evaluator=lambda leaves: np.zeros(3))
    with pytest.raises(InputError, match="NaN"):
        poker.solve(spot, leaf_evaluator=lambda leaves: leaves.reach[leaves.player] * np.nan)


def test_the_boost_lifts_a_big_draw_over_ace_high():
    spot = Spot(board="Kh9h2c", pot=10, stack=0, oop="QhJh", ip="As3d", streets=1, leaf="showdown")
    assert poker.solve(spot).ev == (0, 10)
    assert poker.solve(spot.replace(boost=True)).ev == (10, 0)
    assert poker.solve(spot.replace(boost=True, oop="QsJd")).ev == (0, 10)
    equity = poker.equity("QhJh", "As3d", board="Kh9h2c").players[0].equity
    assert poker.solve(spot.replace(leaf="allin")).ev[0] == pytest.approx(10 * equity, abs=1e-4)


def test_the_estimate_is_the_memory_that_a_solve_takes(tmp_path):
    spot = oracle_spot("turn")
    poker.solve(TURN, iterations=1)
    tracemalloc.start()
    solution = poker.solve(spot, iterations=1, workers=1, out=tmp_path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert solution.memory_bytes == poker.estimate(spot, workers=1).memory_bytes
    assert solution.memory_bytes == pytest.approx(peak, rel=0.05)
    assert (tmp_path / "checkpoint.safetensors").stat().st_size < solution.memory_bytes / 6


def test_a_spot_that_cannot_fit_is_refused_before_anything_is_made(tmp_path):
    wide = {"range": "random", "cards": 3}
    spot = TURN.replace(board="Td9c6h", stack=2000, oop=wide, ip=wide, sizes={"raise": "3x"})
    tracemalloc.start()
    with pytest.raises(InputError, match=r"needs [\d,.]+ GB of memory, and .* is free"):
        poker.solve(spot, out=tmp_path / "run")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (peak < 100e6, (tmp_path / "run").exists()) == (True, False)


def test_looking_ahead_reaches_the_same_value_in_fewer_iterations():
    spot = oracle_spot("flop")
    ahead, plain = (poker.solve(spot, lookahead=each) for each in (None, False))
    assert ahead.iterations < 0.8 * plain.iterations
    assert ahead.ev[0] == pytest.approx(plain.ev[0], abs=0.005 * spot.pot)


def test_the_variants_of_the_papers_look_ahead_only_when_asked():
    default, plain, ahead = (
        poker.solve(TURN, variant="cfr+", iterations=10, lookahead=each).ev
        for each in (None, False, True)
    )
    assert default == plain != ahead


@pytest.mark.parametrize("variant", ["dcfr4", "pcfr+"])
@pytest.mark.parametrize("stop_at", [3, 40])
def test_an_interrupted_solve_resumes_to_the_same_solution(tmp_path, monkeypatch, variant, stop_at):
    spot = TURN.replace(lock=[{"line": "x x * b5", "strategy": {"c": "KK"}}])
    whole = poker.solve(spot, target=0.05, variant=variant)

    def interrupt(progress):
        if progress.note.startswith(f"iteration {stop_at}"):
            raise KeyboardInterrupt

    monkeypatch.setattr(runs, "STALE_SECONDS", 0)
    with pytest.raises(RunInterrupted):
        poker.solve(spot, target=0.05, variant=variant, out=tmp_path, progress=interrupt)
    monkeypatch.undo()
    with pytest.raises(InputError, match="not finished"):
        poker.read_solution(tmp_path)
    for again in (upcard.resume(tmp_path), poker.read_solution(tmp_path)):
        assert [check[:2] for check in again.checks] == [check[:2] for check in whole.checks]
        assert again.at("x x Ks b5").to_json() == whole.at("x x Ks b5").to_json()


def test_a_solution_stored_in_format_1_still_opens():
    solution = poker.read_solution(DATA / "runs" / "solve-1")
    ev, exploitability = BruteForce(solution).ev_and_exploitability()
    assert (ev, exploitability) == pytest.approx(
        (solution.ev[0], solution.exploitability), abs=0.01
    )
    assert exploitability < 0.5


def test_a_leaf_evaluator_that_loses_chips_is_made_to_share_the_pot():
    def share_of(part):
        return lambda leaves: np.outer(
            part * leaves.pots, np.ones(len(leaves.hands[leaves.player]))
        )

    spot = TURN.replace(streets=1)
    # Many actions tie exactly here, and looking ahead would let rounding choose among them.
    fair, short = (
        poker.solve(spot, iterations=3, lookahead=False, leaf_evaluator=share_of(part))
        for part in (0.5, 0.4)
    )
    assert short.exploitability == pytest.approx(fair.exploitability, rel=1e-3)
    assert short.at().ip.total.ev == pytest.approx(short.ev[1], abs=1e-3)


def test_the_sums_of_the_longest_solve_of_the_largest_pot_do_not_overflow():
    solver = SpotGame(TOY.replace(pot=1e9, stack=1e9, oop="random")).solver(
        variant=VARIANTS["pdcfr+"]
    )
    solver.iterations = 999_000
    solver.iterate(1000)
    solver.current.strategy_sums[:] *= 1000
    assert np.isfinite(solver.value(0))


def test_sizes_for_all_replace_a_files_own_and_raises_alone_keep_the_usual_bet():
    flop = poker.read_spot("flop", sizes={"bet": "100%"}, streets=1, leaf="showdown")
    assert poker.solve(flop, iterations=1).at().actions == ("x", "b21")
    spot = Spot(board=TOY.board, pot=100, stack=400, oop="AA", ip="KK", sizes={"raise": "2x"})
    assert poker.solve(spot, iterations=1).at("b75").actions == ("f", "c", "r150")


def test_numpy_arguments_any_order_of_cards_and_pickling():
    spot = TURN.replace(stack=np.array([12, 30]), streets=np.int64(1), max_raises=np.int8(2))
    at = poker.solve(spot, iterations=2).at("x")
    assert pickle.loads(pickle.dumps(at)).ip.hands["KcKs"] == at.ip.hands["KsKc"]
    assert pickle.loads(pickle.dumps(at)).oop == at.oop
