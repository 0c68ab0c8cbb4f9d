"""Bots with known habits must be found out with the right figures, and sound ones left alone."""

import itertools
import math
from random import Random

import pytest

import upcard
from upcard.poker import FOLD, Betting, Dealing, Holdem, Variant, bid, discard
from upcard.poker.leaks.study import LeakStudy
from upcard.poker.leaks.turns import replay_turns

TURN_BOARD, RIVER_BOARD = 4, 5
ONE_CARD = """
stack = 100
ante = 2
deck = { ranks = "23456789TJQKA", suits = 1 }
phases = [{ deal = 1, to = "hands" }, { bet = 0, size = 4, max_bets = 1 }]
"""
"""The higher of 13 cards wins, and the only bet is the size of the pot."""


class Rule(upcard.Bot):
    """It checks or calls, except where a function gives another action."""

    remembers = False

    def __init__(self, rule):
        self.rule = rule

    def act(self, view, rng):
        return self.rule(view, rng) or view.check_or_call()


def probe(game, rule, n, **options):
    return upcard.leaks(game, Rule(rule), n, seed=1, workers=1, **options)


def leaks_of(report, kind):
    return [leak for leak in report.leaks if leak.kind == kind]


def agrees(found, expected):
    mean = found.loss if isinstance(found, upcard.HabitLeak) else found.mean
    return abs(mean - expected) < 3 * found.stderr


def folds_to_half_pot_turn_bets(view, rng):
    is_half_pot = 0.4 <= view.to_call / (view.pot - view.to_call) < 0.62
    if len(view.board) == TURN_BOARD and is_half_pot and rng.random() < 0.7:
        return FOLD
    return None


@pytest.fixture(scope="module")
def overfolder():
    return probe("holdem", folds_to_half_pot_turn_bets, 5000)


def test_a_planted_fold_rate_is_found_and_no_other(overfolder):
    [leak] = leaks_of(overfolder, "folding")
    assert "to a half-pot bet on the turn, where a bluff breaks even at 33%" in leak.line
    assert len(Holdem().parse(leak.position).view(0).board) == TURN_BOARD
    planted = [row for row in overfolder.situations if row.folds.mean]
    assert [(row.street, row.facing) for row in planted if row.decisions > 20] == [
        ("Turn", "a half-pot bet")
    ] * 2
    for row in (row for row in planted if row.decisions > 20):
        assert agrees(row.folds, 0.7)
        assert agrees(row.calls, 0.3)


def test_the_prober_tries_every_size_on_every_street(overfolder):
    seen = {(row.street, row.facing) for row in overfolder.situations if row.decisions >= 20}
    sizes = "a small bet", "a half-pot bet", "a 3/4-pot bet", "a pot-sized bet", "an overbet"
    assert seen >= set(itertools.product(("Flop", "Turn", "River"), (*sizes, "an all-in")))


def test_the_cost_of_folding_is_what_a_pure_bluff_really_wins(tmp_path):
    """One opponent bluffs the turn and then gives up. The other gives up at once."""
    streets = [[Dealing(cards, "board"), Betting(1)] for cards in (3, 1, 1)]
    game = Variant(
        [Dealing(2, "hands"), Betting(0), *itertools.chain(*streets)], fold_when_free=True
    )

    def bluffs(view, rng):
        if len(view.board) == TURN_BOARD:
            return view.raise_or_call(view.pot / 2)
        return FOLD if len(view.board) == RIVER_BOARD else None

    def gives_up(view, rng):
        return FOLD if len(view.board) == TURN_BOARD else None

    def play(rule, seed, out=None):
        bots = Rule(folds_to_half_pot_turn_bets), Rule(rule)
        return upcard.match(game, *bots, 3000, luck=False, seed=seed, workers=1, out=out)

    [leak] = upcard.leaks(play(bluffs, 1, tmp_path).run).leaks
    without, with_bluffs = play(gives_up, 2), play(bluffs, 2)
    error = math.hypot(leak.stderr, with_bluffs.stderr)
    assert leak.loss == pytest.approx(without.mean - with_bluffs.mean, abs=3 * error)
    assert agrees(leak, 0.7 * 4 - 0.3 * 2)


def test_a_leak_in_one_position_is_named_with_it():
    report = probe("leduc", lambda view, _: FOLD if view.to_call and view.seat else None, 600)
    assert [leak.line for leak in leaks_of(report, "folding")] == [
        "folds 100% to a bet before the flop, in position, where a bluff breaks even at 50%",
        "folds 100% to a bet on the flop, in position, where a bluff breaks even at 67%",
    ]


def test_a_short_log_shows_a_street_on_which_it_folds_to_everything():
    report = probe("holdem", lambda view, _: FOLD if view.to_call and view.board else None, 120)
    assert report.leaks[0].line.startswith("folds 100% to bets and raises on the flop")


@pytest.fixture
def one_card(tmp_path):
    (tmp_path / "one-card.toml").write_text(ONE_CARD)
    return tmp_path / "one-card.toml"


def cards_beaten(view):
    return view.hole[0] // 4


def test_calls_without_the_odds_cost_what_they_lose(one_card):
    """A call of 4 for a pot of 12 loses 4 less the cards that it beats, if those are under 4."""
    [leak] = probe(one_card, lambda *_: None, 3000).leaks
    assert (leak.kind, leak.decisions) == ("calling", pytest.approx(1500, abs=100))
    assert agrees(leak, 0.5 * (4 + 3 + 2 + 1) / 13)


def test_bluffing_too_much_costs_what_an_average_hand_wins_by_calling(one_card):
    """It bets its five lowest cards and its ace. A call wins 8 five times, and loses 4 once."""

    def rule(view, rng):
        is_betting = cards_beaten(view) < 5 or cards_beaten(view) == 12
        return view.raise_or_call(4) if is_betting else None

    report = probe(one_card, rule, 3000)
    [leak], [row] = leaks_of(report, "overbluffing"), report.bluffs
    assert agrees(row.bluffs, 5 / 6)
    assert row.balanced == pytest.approx(1 / 3)
    assert agrees(leak, 0.75 * (5 * 8 - 4) / 13)  # It has the chance to bet in 3 hands of 4.


def test_never_bluffing_costs_the_pots_that_balanced_bluffs_would_win(one_card):
    """Its two best cards would carry one bluff, which would win the pot of 4."""
    report = probe(
        one_card, lambda v, _: v.raise_or_call(4) if cards_beaten(v) > 10 else None, 3000
    )
    [leak] = leaks_of(report, "underbluffing")
    assert "strong hand for 100%" in leak.line
    assert agrees(leak, 0.75 * 4 / 13)


def test_an_equilibrium_is_not_accused(tmp_path):
    solved = upcard.train("leduc", seed=1, out=tmp_path / "solved")
    report = upcard.leaks("leduc", solved.run, 20_000, seed=1, workers=1)
    assert report.tests >= 10
    assert report.leaks == []
    assert any(
        row.folds.mean > row.break_even + 0.05 for row in report.situations if row.break_even
    )


def test_noise_over_many_situations_is_seldom_called_a_leak():
    """Each fold rate is as high as is tolerated, so tests one by one would accuse many logs."""
    game, rng, accused = Holdem(), Random(1), 0
    hands = [
        [
            replay_turns(game, f"AhKh/QsQd/2h7hTc3s9d r10 c {'x x ' * street}r{bet} {end}")
            for end in ends
        ]
        for street, rest in enumerate(("x x x x", "x x", ""))
        for bet in (5, 10, 15, 20)
        for ends in [("f", f"c {rest}")]
    ]
    for _ in range(40):
        study = LeakStudy(None)
        for folded, called in hands * 40:
            study.add(folded if rng.random() < folded[-2].break_even + 0.15 else called, 0, "")
        accused += bool(study.report("", "", [], 0, None).leaks)
    assert accused <= 5


def bids_pots(pots):
    return lambda view, _: bid(min(pots * view.pot, view.stack)) if view.is_bidding else None


def test_a_steady_bid_is_found_with_what_it_wins_and_pays():
    """The prober's seven bids are 0, 1/4, 1/2 and 1 pot, and three larger ones."""
    bids = probe("auction:stack=100000", bids_pots(1), 1000).bidding
    assert (bids.usual, bids.usual_share.mean, bids.pots.mean) == ("1 pot", 1, 1)
    assert bids.correlation is None
    assert [band.size for band in bids.bands] == ["1 to 2 pots"]
    assert agrees(bids.wins, 3 / 7)
    assert agrees(bids.ties, 1 / 7)
    assert agrees(bids.price, bids.chips.mean * (0 + 0.25 + 0.5 + 1) / 4)


def test_the_cost_of_overbidding_is_what_the_counter_bid_really_wins(tmp_path):
    bot = Rule(bids_pots(5))
    seen = upcard.match("auction", bot, "call", 1000, seed=1, workers=1, out=tmp_path)
    [leak] = upcard.leaks(seen.run).leaks
    assert (
        leak.line == "bids 20 chips in 100% of its auctions, and loses to a steady bid of 19 chips"
    )
    counter = Rule(lambda view, _: bid(19) if view.is_bidding else None)
    won = upcard.match("auction", counter, bot, 2000, seed=2, workers=1)
    assert leak.loss == pytest.approx(won.mean, abs=3 * math.hypot(leak.stderr, won.stderr))


def test_a_bid_that_follows_the_cards_gives_them_away():
    game = upcard.load_game("auction")

    def by_equity(view, rng):
        return bid(int(game.equity(view, 200, rng) * view.pot)) if view.is_bidding else None

    def at_random(view, rng):
        return bid(rng.randrange(min(view.pot, view.stack) + 1)) if view.is_bidding else None

    assert probe("auction", by_equity, 400).bidding.correlation.mean > 0.8
    assert agrees(probe("auction", at_random, 400).bidding.correlation, 0)


def discards(choose):
    game = upcard.load_game("toss")

    def rule(view, rng):
        if not view.discards:
            return None
        equities = game.discard_equities(view, 500, rng)
        return discard(choose(equities, key=equities.get))

    return rule


def test_the_cost_of_the_worst_discard_is_what_the_best_one_really_wins(tmp_path):
    bots = Rule(discards(min)), Rule(discards(max))
    played = upcard.match("toss", *bots, 1000, seed=1, workers=1, out=tmp_path)
    worst, best = (upcard.leaks(played.run, name) for name in played.bots)
    [leak] = worst.leaks
    assert worst.discarding[0].not_best.mean > 0.8 > 0.1 > best.discarding[0].not_best.mean
    assert leak.loss == pytest.approx(-played.mean, abs=3 * math.hypot(leak.stderr, played.stderr))
    assert best.leaks == []


def test_discards_are_counted_by_rank():
    def highest(view, rng):
        return discard(max(view.discards)) if view.discards else None

    [row] = probe("toss", highest, 200).discarding
    assert (row.street, row.middle.mean) == ("Flop", 0)
    assert row.highest.mean > 0.98  # Three of a kind have only a lowest rank.
