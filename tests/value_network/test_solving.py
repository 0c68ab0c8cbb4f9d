"""Spots with the leaf "network", against solves of the whole hand."""

import pytest

import upcard
from benchmarks.solver_study import loss_from_playing
from upcard import InputError, poker
from upcard.poker.spots.game import SpotGame
from upcard.poker.value_network.network_file import ValueNetworks, read_networks

TURN = poker.Spot(
    board="Td9d6hQc",
    pot=100,
    stack=400,
    sizes={"bet": "75%", "raise": "allin"},
    oop="JJ-66,AQs-ATs,KQs-87s,KJs,AQo:0.5,KQo:0.5",
    ip="99+,AKs-JTs,AJs,KJs,AQ+,A5s:0.5",
)
FLOP = poker.Spot(
    board="Kc8c3s",
    pot=100,
    stack=300,
    sizes={"bet": "66%", "raise": []},
    oop="QQ+,88,AJs+,76s",
    ip="JJ-99,33,KQs,T9s,A5s",
)
THREE_CARDS = TURN.replace(ip={"range": "QQ+,87s", "cards": 3})


def with_network(spot, **changes):
    return spot.replace(**{"streets": 1, "leaf": "network"} | changes)


@pytest.mark.parametrize("spot", [TURN, FLOP, THREE_CARDS], ids=["turn", "flop", "three cards"])
def test_the_network_loses_under_half_of_what_the_all_in_leaf_does(spot):
    full = poker.solve(spot, target=0.2)
    estimate, all_in = (poker.solve(with_network(spot, leaf=leaf)) for leaf in ("network", "allin"))
    assert loss_from_playing(estimate, full, 0.2) < loss_from_playing(all_in, full, 0.2) / 2
    assert estimate.ev[0] == pytest.approx(full.ev[0], abs=3)


@pytest.mark.parametrize("spot", [TURN, FLOP], ids=["turn", "flop"])
def test_networks_of_zeros_are_the_all_in_leaf(spot, tmp_path):
    ValueNetworks.zeros().write(tmp_path / "leaves.npz")
    own = poker.solve(with_network(spot, networks=tmp_path), target=0.05)
    all_in = poker.solve(spot.replace(streets=1), target=0.05)
    assert own.ev == pytest.approx(all_in.ev, abs=0.2)
    assert own.is_estimate
    assert own.estimate_error is None


def test_without_later_betting_the_network_adds_nothing_to_equity():
    spot = with_network(TURN, sizes={"river": {"bet": []}})
    assert poker.solve(spot, target=0.05).ev == pytest.approx(
        poker.solve(TURN.replace(sizes={"river": {"bet": []}}), target=0.05).ev, abs=0.1
    )


def test_suit_isomorphism_and_threads_leave_a_solve_of_two_streets_as_it_is(monkeypatch):
    spot = with_network(FLOP, streets=2)
    first, second = (poker.solve(spot, iterations=6, workers=count) for count in (1, 3))
    assert first.ev == second.ev
    boards = poker.estimate(spot).boards
    monkeypatch.setattr(SpotGame, "_symmetries", lambda game: [])
    assert poker.estimate(spot).boards == 50 > boards
    assert poker.solve(spot, iterations=6).ev == pytest.approx(first.ev, abs=0.05)


def test_a_target_that_the_network_cannot_reach_does_not_keep_a_solve_going():
    assert poker.solve(with_network(TURN), target=1e-9).iterations == 150


def test_the_result_says_that_it_is_an_estimate_and_can_be_walked_later(cli):
    assert "such play lost" in cli("solve turn --streets 1 --leaf network --out mine").stdout
    result = cli.json("resume mine")
    assert result["is_estimate"]
    assert 0 < result["estimate_error"]["loss"] < result["estimate_error"]["worst_loss"]
    root = cli.json("solution mine")
    assert [root["oop"]["ev"], root["ip"]["ev"]] == pytest.approx(result["ev"], abs=0.02)
    assert "an estimate" in upcard.report("mine").read_text("utf-8")
    assert not poker.solve("river", iterations=1).is_estimate


def test_a_spot_file_finds_its_networks_beside_it(tmp_path):
    ValueNetworks.zeros().write(tmp_path / "own.npz")
    keys = 'board = "Td9d6hQc"\npot = 10\nstack = 50\noop = "AA"\nip = "KK"\n'
    file = tmp_path / "spot.toml"
    file.write_text(f'{keys}streets = 1\nleaf = "network"\nnetworks = "own.npz"')
    assert poker.read_spot(file).networks == str(tmp_path / "own.npz")
    file.write_text(f'{keys}streets = 1\nnetworks = "own.npz"')
    with pytest.raises(InputError, match=r'line 7.*leaf "network" only'):
        poker.read_spot(file)


@pytest.mark.parametrize("contents", [None, b"", b"PK\x03\x04 and no more", b"text"])
def test_a_file_without_networks_is_refused_before_a_run_is_made(contents, tmp_path):
    if contents is not None:
        (tmp_path / "own.npz").write_bytes(contents)
    with pytest.raises(InputError, match=r"own\.npz"):
        poker.solve(with_network(TURN, networks=tmp_path / "own.npz"), out=tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_the_shipped_networks_come_from_the_default_training():
    flags = " ".join(poker.LeafSettings().flags())
    assert read_networks().command == f"upcard train leaves --seed 1 {flags}"
