import itertools
import random
import statistics

import pytest

import upcard
from upcard import poker
from upcard.poker import Auction, Holdem

HOLES = "AhKh", "QsQd"


def equity(*holes, board=""):
    return poker.equity(*holes, board=board, exact=True).players[0].equity


def mean_luck(state):
    return statistics.fmean(state.luck(seed) for seed in range(3000))


def test_an_all_in_pays_its_equity_once_luck_is_taken_out():
    state = Holdem().parse("AhKh/QsQd/2h7hTc3s9d r400 c")
    assert state.payoff() - mean_luck(state) == pytest.approx(800 * equity(*HOLES) - 400, abs=0.8)


def test_so_does_one_before_the_auction():
    state = Auction().parse("AhKh/QsQd/2h7hTc3s9d/4c5c r400 c")
    share = poker.equity(*HOLES, cards=(3, 3), trials=2_000_000, seed=1).players[0].equity
    assert state.payoff() - mean_luck(state) == pytest.approx(800 * share - 400, abs=1.2)


def test_each_deal_counts_by_its_pot_and_the_bids_are_no_luck():
    state = Auction().parse("AhKh/QsQd/2h7hTc3s9d/4h5c r5 c b3 b9 r10 c r20 f")
    with_any_third = (
        poker.equity(*HOLES, board="2h7hTc", cards=(3, 2), exact=True).players[0].equity
    )
    chain = [
        (10, equity(*HOLES), equity(*HOLES, board="2h7hTc")),
        (13, with_any_third, equity("AhKh4h", "QsQd", board="2h7hTc")),
        (33, equity("AhKh4h", "QsQd", board="2h7hTc"), equity("AhKh4h", "QsQd", board="2h7hTc3s")),
    ]
    expected = sum(1.4 * pot * (after - before) for pot, before, after in chain)
    assert mean_luck(state) == pytest.approx(expected, abs=0.05)


def test_cards_that_were_not_dealt_do_not_count():
    hands = [
        Auction().parse(f"AhKh/QsQd/2h7hTc{rest} c x b3 b9 r10 f")
        for rest in ("3s9d/4h5c", "QcQh/4hAs")
    ]
    assert hands[0].luck(1) == hands[1].luck(1) != 0
    assert Holdem().parse("AhKh/QsQd/2h7hTc3s9d r6 f").luck(1) == 0


def test_the_turn_and_river_add_nothing_on_average():
    left = [
        card
        for card in map(poker.format_cards, itertools.product(range(52)))
        if card not in "Ah Kh Qs Qd 2h 7h Tc"
    ]
    luck = [
        Holdem()
        .parse(f"AhKh/QsQd/2h7hTc{turn}{river} c x r9 c {'r50 c' if turn[1] == 'h' else 'x x'} x x")
        .luck(1)
        for turn, river in itertools.permutations(left, 2)
    ]
    assert statistics.fmean(luck) == pytest.approx(
        Holdem().parse("AhKh/QsQd/2h7hTc3s9d c x r9 f").luck(1)
    )


@pytest.mark.parametrize(
    ("game", "bots", "games"),
    [
        ("auction", ("nimoa:bid=3", "bid-all"), 3000),
        ("auction", ("random", "call"), 15_000),
        ("freezeout:stack=30", ("random", "allin"), 3000),
    ],
)
def test_luck_has_a_mean_of_zero(game, bots, games):
    rules, rng, luck = upcard.load_game(game), random.Random(1), []
    players = [upcard.load_bot(rules, bot) for bot in bots]
    for seed in range(games):
        state = rules.deal(rng)
        while state.seat is not None:
            state.apply(players[state.seat].act(state.view(state.seat), rng))
        luck.append(state.luck(seed))
    assert abs(statistics.fmean(luck)) < 3 * statistics.stdev(luck) / games**0.5


def test_the_correction_cuts_the_variance_and_can_be_switched_off():
    on, off = (
        upcard.match("auction", "nimoa:bid=2", "nimoa:bid=0.5", 2000, seed=1, luck=luck)
        for luck in (True, False)
    )
    assert (on.plain_mean, on.luck_corrected, off.luck_corrected) == (
        pytest.approx(off.mean),
        True,
        False,
    )
    assert on.variance_ratio > 1.7 * off.variance_ratio
