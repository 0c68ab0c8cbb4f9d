"""The arena's claims about its intervals, checked by simulation."""

import numpy as np
import pytest
from scipy import stats

from upcard.arena import confidence_sequence
from upcard.arena.estimates import estimate, is_decided
from upcard.arena.moments import Moments
from upcard.arena.ranking import rank_bots
from upcard.arena.runner import BlockResult, GameTraits
from upcard.arena.scoreboard import Scoreboard

STACK = 400
TRAITS = GameTraits("", "", STACK, 100)


def steady(rng, shape):
    return rng.normal(0, 30, shape)


def rare_lost_stack(rng, shape):
    return np.where(rng.random(shape) < 1 / 500, -STACK, STACK / 499)


def noise_and_lost_stack(rng, shape):
    return rare_lost_stack(rng, shape) + rng.uniform(-5, 5, shape).round(1) * (
        rng.random(shape) < 0.5
    )


def whole_stacks(rng, shape):
    return rng.choice([-STACK, STACK], shape)


def nothing(rng, shape):
    return np.zeros(shape)


def scoreboard(*blocks):
    board = Scoreboard()
    for block in blocks:
        board = board.after(Scoreboard.from_block(BlockResult(block), TRAITS))
    return board


def fixed(*blocks, remembers=False):
    return estimate(scoreboard(*blocks), TRAITS, remembers=remembers, until_decided=False)


def until_decided(payoffs, rng, cap, edge=0, remembers=False):
    board = Scoreboard()
    while board.plain_games.size < cap and not is_decided(board, TRAITS, remembers=remembers):
        block = BlockResult(edge + payoffs(rng, (2, 100)))
        board = board.after(Scoreboard.from_block(block, TRAITS))
    return board


def moods(chance, shift):
    """Each half of a block is played in a mood with this chance. The mean is 0."""

    def payoffs(rng, shape):
        return steady(rng, shape) + shift * ((rng.random((2, 1)) < chance) - chance)

    return payoffs


def tilt(chance_a_hand, shift):
    """After each hand a bot may go on tilt, until its half of the block ends. The mean is 0."""
    tilted_share = np.mean(1 - (1 - chance_a_hand) ** np.arange(100))

    def payoffs(rng, shape):
        is_tilted = np.arange(100) >= rng.geometric(chance_a_hand, (2, 1))
        return steady(rng, shape) + shift * (is_tilted - tilted_share)

    return payoffs


WITH_MEMORY = {
    "a mood every other block": moods(0.5, 30),
    "a mood in one block of ten": moods(0.05, -60),
    "a mood in one block of fifty": moods(0.01, -60),
    "frequent tilt": tilt(0.01, -60),
    "rare and costly tilt": tilt(0.001, -100),
}


def test_running_sums_equal_those_of_all_the_games():
    games = np.random.default_rng(1).exponential(20, (2, 250)) - 5
    blocks, pairs = np.split(games, [100, 200], axis=1), games.mean(axis=0)
    board = Scoreboard.from_flat(scoreboard(*blocks).flat())
    sums = [((pairs - pairs.mean()) ** power).sum() for power in (2, 3, 4)]
    assert board.pairs == pytest.approx((250, pairs.mean(), *sums))
    assert fixed(*blocks).ci == pytest.approx(stats.ttest_1samp(pairs, 0).confidence_interval())


@pytest.mark.parametrize("games", [100, 500, 2000, 5000, 10_000, 30_000])
@pytest.mark.parametrize("payoffs", [steady, rare_lost_stack, noise_and_lost_stack, whole_stacks])
def test_an_interval_that_does_not_warn_covers_the_truth(payoffs, games):
    rng = np.random.default_rng(games)
    found = [fixed(payoffs(rng, (2, games // 2))) for _ in range(1000)]
    covered = [each.ci[0] <= 0 <= each.ci[1] for each in found if not each.is_fragile]
    assert covered.count(False) <= 70  # 5%, and three deviations of the simulation.
    if len(covered) >= 500:
        assert 0.93 <= np.mean(covered) <= 0.99
    assert games < 30_000 or len(covered) == 1000


def test_500_hands_with_a_rare_lost_stack_always_warn():
    rng = np.random.default_rng(1)
    found = [fixed(rare_lost_stack(rng, (2, 250))) for _ in range(1000)]
    assert np.mean([each.ci[0] <= 0 <= each.ci[1] for each in found]) < 0.7
    assert all(each.is_fragile for each in found)


@pytest.mark.parametrize("payoffs", [steady, rare_lost_stack, whole_stacks])
def test_independent_games_are_not_called_uneven(payoffs):
    rng = np.random.default_rng(1)
    assert all(fixed(*payoffs(rng, (5, 2, 100))).sample == "pair" for _ in range(300))


@pytest.mark.parametrize("blocks", [5, 10, 20, 50])
@pytest.mark.parametrize("payoffs", WITH_MEMORY)
def test_an_interval_misses_at_most_one_time_in_twenty_for_bots_with_moods(payoffs, blocks):
    rng, draw = np.random.default_rng(blocks), WITH_MEMORY[payoffs]
    found = [
        fixed(*(draw(rng, (2, 100)) for _ in range(blocks)), remembers=True) for _ in range(200)
    ]
    assert sum(not each.ci[0] <= 0 <= each.ci[1] for each in found) <= 10


def test_the_standard_error_over_blocks_is_that_of_their_means():
    blocks = moods(0.5, 30)(np.random.default_rng(1), (12, 2, 100))
    found = fixed(*blocks, remembers=True)
    assert found.stderr == pytest.approx(stats.sem(blocks.mean(axis=(1, 2))))


def test_blocks_that_differ_are_taken_as_the_sample_even_if_no_bot_claims_a_memory():
    rng = np.random.default_rng(1)
    assert fixed(*(moods(0.5, 60)(rng, (2, 100)) for _ in range(20))).sample == "block"


@pytest.mark.parametrize("payoffs", WITH_MEMORY)
def test_stopping_at_will_rarely_names_a_winner_between_equals_with_moods(payoffs):
    rng, draw = np.random.default_rng(1), WITH_MEMORY[payoffs]
    boards = [until_decided(draw, rng, 20_000, remembers=True) for _ in range(40)]
    assert sum(is_decided(board, TRAITS, remembers=True) for board in boards) <= 2


@pytest.mark.parametrize("side", [1, -1])
@pytest.mark.parametrize("payoffs", [steady, rare_lost_stack, whole_stacks])
def test_the_wealth_from_moments_is_just_below_that_of_betting_on_each_value(payoffs, side):
    values, tested = payoffs(np.random.default_rng(1), 2000), -side * 3.0
    stakes = confidence_sequence._BETS[:, None] * side / (STACK + side * tested)
    exact = confidence_sequence._BET_WEIGHTS @ (1 + stakes * (values - tested)).prod(axis=1)
    sample = confidence_sequence.BoundedSample(Moments.from_values(values), STACK)
    assert exact / 3 < confidence_sequence._wealth(sample, tested, side) <= exact


@pytest.mark.parametrize("count", [2, 3, 8])
def test_equal_bots_may_all_rank_first_in_nineteen_tournaments_of_twenty(count):
    rng, misses = np.random.default_rng(count), 0
    for _ in range(2000):
        stderr = np.triu(rng.uniform(0.5, 2, (count, count)), 1)
        mean = stderr * rng.standard_normal(stderr.shape)
        _, ranges = rank_bots(mean - mean.T, 1.96 * (stderr + stderr.T))
        misses += any(best > 1 for best, _ in ranges)
    assert misses <= 130  # 5%, and three deviations of the simulation.


def test_bots_that_are_far_apart_have_one_rank_each():
    strengths = np.array([0.0, 20, 10])
    ranks, ranges = rank_bots(strengths[:, None] - strengths, 1 - np.eye(3))
    assert (ranks, ranges) == ([3, 1, 2], [(3, 3), (1, 1), (2, 2)])


@pytest.mark.parametrize("payoffs", [steady, rare_lost_stack, whole_stacks, nothing])
@pytest.mark.parametrize(
    ("matches", "cap"), [(200, 20_000), pytest.param(1000, 100_000, marks=pytest.mark.slow)]
)
def test_stopping_at_will_rarely_names_a_winner_between_equals(payoffs, matches, cap):
    rng = np.random.default_rng(1)
    boards = (until_decided(payoffs, rng, cap) for _ in range(matches))
    winners = sum(is_decided(board, TRAITS, remembers=False) for board in boards)
    assert winners <= 0.05 * matches


def test_an_edge_of_2_chips_at_a_deviation_of_30_is_soon_decided():
    rng = np.random.default_rng(1)
    boards = [until_decided(steady, rng, 100_000, edge=2) for _ in range(100)]
    found = [estimate(board, TRAITS, remembers=False, until_decided=True) for board in boards]
    assert max(board.plain_games.size for board in boards) < 20_000
    assert all(0 < each.ci[0] < 2 < each.ci[1] for each in found)
