"""The chance of winning a contest, and what is said of locks."""

import itertools

import numpy as np
import pydantic
import pytest
from scipy import stats

import upcard
from upcard.arena.contests import win_chance_interval
from upcard.arena.moments import Moments
from upcard.arena.results import Contests
from upcard.arena.runner import BlockResult, GameTraits
from upcard.arena.standings import Entrant, ScoredBlock, Standings
from upcard.display.arena import match_facts, match_verdict

HANDS = 100


def standings_after(blocks, fold_cost=1.5, saved=None):
    traits = GameTraits("game", "chips", 400, HANDS, fold_cost)
    standings = Standings(traits, 1, saved)
    for block in blocks:
        standings.add(0, ScoredBlock.from_result(BlockResult(block), traits))
    return standings


def match_of(blocks, until_decided=False, **options):
    bots = Entrant("ours", True), Entrant("theirs", True)
    standings = standings_after(blocks, **options)
    return standings.match(0, *bots, until_decided=until_decided, seed=0, run=None)


def contest(total):
    """Only its last hand moves any chips."""
    return [0] * (HANDS - 1) + [total]


def splits(total):
    return [(a, b, total - a - b) for a in range(total + 1) for b in range(total + 1 - a)]


@pytest.mark.parametrize(("won", "lost"), [(1, 0), (0, 7), (6, 0), (13, 4), (50, 50)])
def test_contests_without_a_mirror_get_the_clopper_pearson_interval(won, lost):
    contests = match_of([[contest(5)]] * won + [[contest(-5)]] * lost).contests
    assert contests.win_chance == won / (won + lost)
    assert contests.ci == pytest.approx(stats.binomtest(won, won + lost).proportion_ci())


@pytest.mark.parametrize(("blocks", "least"), [(2, 0.93), (10, 0.95), (30, 0.95)])
def test_the_interval_covers_however_a_contest_and_its_mirror_depend(blocks, least):
    # A block is lost twice, split or won twice. Every outcome is weighed by its exact chance.
    outcomes = splits(blocks)
    shares = (Moments.from_values(np.repeat([0, 0.5, 1], counts)) for counts in outcomes)
    low, high = np.array([win_chance_interval(each) for each in shares]).T
    for chances in np.array(splits(20)) / 20:
        truth = chances @ [0, 0.5, 1]
        covers = (low - 1e-9 <= truth) & (truth <= high + 1e-9)
        assert stats.multinomial.pmf(outcomes, blocks, chances)[covers].sum() >= least


@pytest.mark.parametrize("until_decided", [False, True])
@pytest.mark.parametrize(("cards", "mood"), [(30, 0), (0, 30), (10, 10)])
def test_the_interval_covers_in_simulated_matches(cards, mood, until_decided):
    # The luck of the cards is reversed in the mirror, and a mood is repeated there.
    rng, edge, noise = np.random.default_rng(1), 8, 10
    truth = stats.norm.cdf(edge / np.sqrt(cards**2 + mood**2 + noise**2))

    def block():
        shared = edge + rng.normal(0, mood) + rng.normal(0, cards) * np.array([1, -1])
        return [contest(total) for total in shared + rng.normal(0, noise, 2)]

    matches = (match_of([block() for _ in range(12)], until_decided) for _ in range(100))
    assert sum(each.contests.ci[0] <= truth <= each.contests.ci[1] for each in matches) >= 93


def test_blocks_that_are_all_split_show_equal_bots_sooner_than_coin_tosses_would():
    low, high = match_of([[contest(5), contest(-5)]] * 20).contests.ci
    assert stats.binomtest(20, 40).proportion_ci().low < low < 0.5 < high


class Locker(upcard.Bot):
    """It steals blinds until its lead is safe, and folds from then on."""

    def start(self, game):
        self.lead, self.hands_left = 0, 1000

    def act(self, view, rng):
        if self.lead > 1.5 * self.hands_left + 2:
            return view.check_or_fold()
        return view.raise_or_call(view.min_raise) if view.pot < 20 else view.check_or_call()

    def finish(self, view, payoff):
        self.lead += payoff
        self.hands_left -= 1


def bully(view, rng):
    """It raises the blind, and gives up if it is raised."""
    return view.raise_or_call(4) if view.pot <= 4 and view.to_call <= 1 else view.check_or_fold()


def test_a_bot_that_locks_every_contest_leads_the_headline_and_the_report(cli, tmp_path):
    result = upcard.match("holdem", bully, Locker, 12_000, clock=30, seed=1, workers=1, out="run")
    assert (result.verdict, result.contests.win_chance) == ("undecided", 0)
    assert result.contests.ci == pytest.approx((0, 1 - 0.025 ** (1 / 6)))
    assert (result.before_lock.safe_leads, result.before_lock.locks) == ((0, 12), (0, 12))
    headline = "Locker wins more contests than bully: 12 of 12. The mean payoff does not tell"
    assert cli("resume run").stdout.startswith("Locker wins more contests than bully: 12 of 12.\n")
    assert f"<h1>{headline}" in (tmp_path / cli.json("report run")["path"]).read_text("utf-8")


@pytest.mark.parametrize(
    ("totals", "headline"),
    [
        ([(5, 5)], "ours won 2 of 2 contests, too few to be sure. The mean payoff does not"),
        ([(-5,)], "theirs won the only contest, which may be luck."),
        ([(5, -5), (5, 5)], "Undecided: these games do not tell ours from theirs. ours won 3 of 4"),
        ([(0, 0)], "Undecided: these games do not tell ours from theirs. Every contest was drawn."),
        ([(300, 300)] * 20, "ours is better than theirs. ours wins more contests than theirs: 40"),
        (
            [(-1, -1)] * 80 + [(400, 400)] * 20,
            "theirs wins more contests than ours: 160 of 200. By the mean payoff, ours is better",
        ),
    ],
)
def test_the_headline_tells_of_both_the_contests_and_the_mean(totals, headline):
    blocks = [list(map(contest, block)) for block in totals]
    assert match_verdict(match_of(blocks)).startswith(headline)


def test_a_lead_is_safe_by_the_games_own_cost_of_folding():
    # After h hands the lead is 3h, and it must exceed the cost of the other 100 - h.
    hands = {cost: match_of([[[3] * HANDS]], fold_cost=cost).before_lock.n for cost in (1.5, 3.1)}
    assert hands == {1.5: 34, 3.1: 51}


def test_it_is_said_when_nobody_locked():
    close = match_of([[contest(50)]])
    assert (close.before_lock.safe_leads, close.before_lock.n) == ((0, 0), HANDS)
    assert dict(match_facts(close))["Before a lock"].startswith("Nobody locked")
    played_on = match_of([[[3] * HANDS]])
    assert (played_on.before_lock.safe_leads, played_on.before_lock.locks) == ((1, 0), (0, 0))
    assert dict(match_facts(played_on))["Locks"].startswith("Nobody locked")


def test_a_result_of_format_1_gets_a_win_chance_from_its_counts():
    stored = pydantic.TypeAdapter(Contests).validate_python({"won": 14, "lost": 6, "drawn": 0})
    assert stored.win_chance == 0.7
    assert stored.ci == pytest.approx(stats.binomtest(7, 10).proportion_ci())


@pytest.mark.parametrize("stored_format", [1, 2])
def test_an_older_checkpoint_goes_on_with_its_contests(stored_format):
    blocks = [[contest(5), contest(5)]] * 5 + [[contest(-5), contest(-5)]] * 3
    standings = standings_after(blocks[:6])
    board = standings.boards[0]
    moments = board.pairs, board.plain_games, board.blocks, board.unlocked_pairs
    counts = [board.points, 0, 0, board.won, board.lost, board.drawn, 0]
    sums = {1: [*itertools.chain(*moments), 6, 0, *counts], 2: board.flat()[:44]}[stored_format]
    resumed = match_of(blocks[6:], saved=standings.arrays() | {"scoreboards": np.array([sums])})
    assert (resumed.contests.win_chance, resumed.before_lock.locks) == (10 / 16, None)
    assert resumed.contests.ci == pytest.approx(match_of(blocks).contests.ci)
