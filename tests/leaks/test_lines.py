"""The names of situations, and the split of a match's losses by line."""

import json
import statistics

import pytest

import upcard
from upcard.poker import Betting, Dealing, Discard, Holdem, Variant
from upcard.poker.leaks.lines import PlayedHand, losing_lines
from upcard.poker.leaks.situations import situated
from upcard.poker.leaks.turns import replay_turns

CARDS = "AhKh/QsQd/2h7hTc3s9d"


def situations_in(game, position):
    turns = replay_turns(game, position)
    return [(street.name, seat, facing) for _, (street, seat, facing), _ in situated(turns)]


def test_a_size_is_the_share_of_the_pot_after_a_call():
    assert situations_in(Holdem(), f"{CARDS} r6 c x r6 r30 c r18 c r346 f") == [
        ("Before the flop", "small blind", "the big blind"),
        ("Before the flop", "big blind", "a pot-sized raise"),
        ("Flop", "out of position", "nothing"),
        ("Flop", "in position", "a check"),
        ("Flop", "out of position", "a half-pot bet"),
        ("Flop", "in position", "a pot-sized raise"),
        ("Turn", "out of position", "nothing"),
        ("Turn", "in position", "a small bet"),
        ("River", "out of position", "nothing"),
        ("River", "in position", "an all-in"),
    ]


def test_a_fixed_limit_has_no_sizes():
    assert situations_in(upcard.load_game("leduc"), "Jc/Qc/Kc r2 r4 c x x") == [
        ("Before the flop", "out of position", "nothing"),
        ("Before the flop", "in position", "a bet"),
        ("Before the flop", "out of position", "a raise"),
        ("Flop", "out of position", "nothing"),
        ("Flop", "in position", "a check"),
    ]


def test_each_pass_of_a_loop_is_a_new_round_of_the_same_street():
    position = "AhKh/QsQd/2h7hTc3s9d4d5c c x x x x x x x r2 c x x"
    assert situations_in(upcard.load_game("blood-river"), position)[-4:] == [
        ("After the river", "out of position", "nothing"),
        ("After the river", "in position", "a half-pot bet"),
        ("After the river", "out of position", "nothing"),
        ("After the river", "in position", "a check"),
    ]


def test_rounds_that_no_board_card_tells_apart_are_numbered():
    first = [Dealing(2, "hands"), Betting(0)]
    draw = Variant([*first, Discard(1), Betting(1)])
    assert situations_in(draw, "AhKh/QsQd c x dQs dKh x x")[1:3] == [
        ("Round 1", "big blind", "a limp"),
        ("Round 2", "out of position", "nothing"),
    ]
    twice = Variant([*first, Dealing(3, "board"), Betting(1), Betting(0)])
    streets = [street for street, _, _ in situations_in(twice, "AhKh/QsQd/2h7hTc c x x x x x")]
    assert streets[::2] == ["Before the flop", "Flop (round 1)", "Flop (round 2)"]


@pytest.mark.parametrize(
    ("actions", "seat", "line", "shown"),
    [
        ("f", 0, "folds 100% of its small blinds before the flop", ""),
        ("f", 1, "wins the pot without a bet", ""),
        ("c x x x x x x x", 0, "checks down", "c x x x x x x"),
        ("c x r4 c x x x x", 1, "bets the pot on the flop, and is called", "c x"),
        ("c x r4 c r6 f", 1, "bets half the pot on the turn, and wins the pot", "c x r4 c"),
        ("c x x x x x r398 c", 0, "calls 100% of all-ins on the river", "c x x x x x r398"),
        ("c x r8 r30 f", 0, "raises 100% of overbets on the flop", "c x r8"),
    ],
)
def test_a_hand_takes_the_line_of_its_last_aggression(actions, seat, line, shown):
    [leak] = losing_lines(Holdem(), [PlayedHand(f"{CARDS} {actions}", seat, 3.0)])
    assert (leak.line, leak.position, leak.loss) == (line, f"{CARDS} {shown}".strip(), 3.0)


def test_a_line_has_all_the_answers_and_counts_those_in_hands_of_other_lines():
    turn_bet = f"{CARDS} c x x x r2"
    endings = [("f", 2.0), ("f", 4.0), ("f", 1.0), ("c x x", -1.0), ("c r8 f", 4.0)]
    hands = [PlayedHand(f"{turn_bet} {ending}", 0, loss) for ending, loss in endings]
    turn, river = losing_lines(Holdem(), iter(hands))
    assert (turn.line, turn.hands) == ("folds 60% to a half-pot bet on the turn", 4)
    assert (river.line, river.hands) == ("folds 100% to a pot-sized bet on the river", 1)
    assert turn.loss == pytest.approx(6 / 5)
    assert turn.stderr == pytest.approx(statistics.stdev([2, 4, 1, -1, 0]) / 5**0.5)


def test_a_quiet_hand_with_an_auction_says_how_the_bot_bids():
    hands = [PlayedHand(f"{CARDS}/4c5c c x b{bid} b0 x x x x x x", 1, 1.0) for bid in (4, 20)]
    [leak] = losing_lines(upcard.load_game("auction"), hands)
    assert leak.line == "bids 3.0 pots on average, and checks down"


@pytest.mark.parametrize("name", ["holdem", "auction", "toss", "bounty", "blood-river", "leduc"])
def test_the_lines_of_a_match_add_up_to_its_mean(name, tmp_path):
    result = upcard.match(
        name, "random", "call", n=300, seed=1, luck=False, workers=1, out=tmp_path
    )
    games = map(json.loads, (tmp_path / "log.jsonl").read_text().splitlines())
    hands = [
        PlayedHand(game["position"], seat, game["payoff"] * (1 if seat else -1))
        for game in games
        for seat in [game["seats"].index(0)]
    ]
    game = upcard.load_game(name)
    leaks = losing_lines(game, hands)
    assert sum(leak.loss for leak in leaks) == pytest.approx(-result.mean)
    assert sum(leak.hands for leak in leaks) == 300
    assert len({leak.line for leak in leaks}) == len(leaks)
    assert all(game.parse(leak.position).seat is not None for leak in leaks)


@pytest.mark.parametrize(
    ("actions", "message"), [("c x", "not finished"), ("f c", "is over"), ("x", "not legal")]
)
def test_a_position_that_is_no_finished_hand_is_refused(actions, message):
    with pytest.raises(upcard.InputError, match=message):
        losing_lines(Holdem(), [PlayedHand(f"{CARDS} {actions}", 0, 0.0)])
