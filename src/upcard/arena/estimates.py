"""From a scoreboard to a mean and its 95% interval.

An interval rests on what is independent. For bots without memory that is the mirrored pair. A bot
that may remember can pick a style, learn, or go on tilt, so then only whole blocks are independent.
"""

import math
from typing import Literal, NamedTuple

from upcard.arena import confidence_sequence
from upcard.arena.confidence_sequence import BoundedSample
from upcard.arena.moments import Moments
from upcard.arena.runner import GameTraits
from upcard.arena.scoreboard import Scoreboard

FEWEST_SAMPLES = 10
"""With fewer independent samples than this, a fixed number of games rules nothing out."""
NEGLIGIBLE_ERROR = 1e-9
"""A standard error of under this share of the largest payoff is only rounding."""

_FEWEST_EFFECTIVE_PAIRS = 20
_UNSEEN_BLOCKS = 2.0
"""How many blocks' worth of a mood that was not seen an interval over blocks allows for."""
_MAX_GAMES = 10**10

Sample = Literal["game", "pair", "block"]


class MeanEstimate(NamedTuple):
    """A's payoff a game."""

    mean: float
    stderr: float
    ci: tuple[float, float]
    sample: Sample
    has_too_few_samples: bool
    is_fragile: bool
    """A few games dominate the variance, or one more could."""

    @property
    def verdict(self) -> Literal["better", "worse", "undecided"]:
        """What the interval says of A."""
        low, high = self.ci
        if low > 0:
            return "better"
        return "worse" if high < 0 else "undecided"


def estimate(
    board: Scoreboard, traits: GameTraits, *, remembers: bool, until_decided: bool
) -> MeanEstimate:
    """Return the estimate with its 95% interval. `remembers` is whether either bot may."""
    sample, bound = _sample_of(board, traits, remembers), traits.bound
    mean = within(board.pairs.mean, -bound, bound)  # The correction for luck can overshoot.
    count, stderr = _count_and_error(board, sample, bound)
    is_exact = traits.is_aivat and stderr <= NEGLIGIBLE_ERROR * bound
    if is_exact:  # A mean that is 0 but for rounding must not get a verdict.
        stderr = NEGLIGIBLE_ERROR * bound
    if until_decided:
        ci = confidence_sequence.interval(_bounded_samples(board, traits, sample), bound)
        return MeanEstimate(within(mean, *ci), stderr, ci, sample, False, False)
    if count < FEWEST_SAMPLES:
        return MeanEstimate(mean, stderr, (-bound, bound), sample, True, False)

    from scipy.special import stdtrit  # It is slow to import, and no worker needs it.

    margin = float(stdtrit(count - 1, 0.975)) * stderr
    if sample == "block" and (remembers or not traits.has_series):
        margin += _allowance_for_moods(board)
    ci = max(mean - margin, -bound), min(mean + margin, bound)
    is_fragile = not is_exact and _effective_pairs(board.pairs, bound) < _FEWEST_EFFECTIVE_PAIRS
    return MeanEstimate(mean, stderr, ci, sample, False, is_fragile)


def is_decided(board: Scoreboard, traits: GameTraits, *, remembers: bool) -> bool:
    """Return whether the confidence sequence has left 0 behind."""
    if not board.block_count:
        return False
    samples = _bounded_samples(board, traits, _sample_of(board, traits, remembers))
    return any(confidence_sequence.rules_out(samples, 0.0, side) for side in (1, -1))


def games_needed(
    board: Scoreboard, traits: GameTraits, *, remembers: bool, until_decided: bool
) -> int | None:
    """Return about how many games in all would give a verdict, if the rest went like these.

    If the bots are level so far, it is only the fewest games with which a verdict is possible, and
    None if that many have been played.
    """
    sample = _sample_of(board, traits, remembers)
    games_per_pair = board.plain_games.size / board.pairs.size
    games_per_sample = {"game": 1, "pair": 2, "block": games_per_pair * traits.block_deals}[sample]
    fewest = 0 if until_decided else int(FEWEST_SAMPLES * games_per_sample)
    games = float(max(fewest, board.plain_games.size))
    while games < _MAX_GAMES and board.pairs.mean:
        longer = _continued(board, games, games / games_per_sample if sample == "block" else 1)
        has_moods = remembers if traits.has_series else sample == "block"
        found = estimate(longer, traits, remembers=has_moods, until_decided=until_decided)
        if found.verdict != "undecided":
            return int(games)
        games = round(1.2 * games + 1, 1 - int(math.log10(games)))  # Two digits are enough.
    return fewest if fewest > board.plain_games.size else None


def standard_error(values: Moments, bound: float) -> float:
    """Return the standard error of the mean of independent values. One alone tells nothing."""
    return math.sqrt(values.squares / (values.size - 1) / values.size) if values.size > 1 else bound


def error_over_blocks(pairs: Moments, blocks: Moments, count: float, bound: float) -> float:
    """Return the standard error of the mean pair if only `count` whole blocks are independent.

    A few blocks can agree by chance, so theirs is not taken to be less than that over pairs.
    """
    squares, _, _ = blocks.sums_about(pairs.mean)
    error = math.sqrt(squares * count / (count - 1)) / pairs.size if count > 1 else 0.0
    return error if count >= FEWEST_SAMPLES else max(error, standard_error(pairs, bound))


def within(value: float, low: float, high: float) -> float:
    """Return the nearest number from `low` to `high`."""
    return min(max(value, low), high)


def _sample_of(board: Scoreboard, traits: GameTraits, remembers: bool) -> Sample:
    if remembers or traits.has_series or _blocks_differ(board, traits.bound):
        return "block"
    has_mirror = board.plain_games.size > board.pairs.size
    return "pair" if has_mirror and not board.unmirrored else "game"


def _count_and_error(board: Scoreboard, sample: Sample, bound: float) -> tuple[float, float]:
    if sample == "block":
        count = board.block_count
        return count, error_over_blocks(board.pairs, board.blocks, count, bound)
    values = board.plain_games if board.unmirrored else board.pairs
    return values.size, standard_error(values, bound)


def _allowance_for_moods(board: Scoreboard) -> float:
    """Return what a t-interval over blocks must be widened by.

    A mood that strikes one block in k is often absent from k blocks, and the t-interval then knows
    nothing of it. So the interval makes room for some such blocks. They are taken to differ from
    the mean by the deviation of a single game, or by as much as the most unusual blocks seen.
    """
    games, blocks = board.plain_games, board.blocks
    game_deviation = math.sqrt(games.squares / games.size)
    unusual_deviation = math.sqrt(blocks.fourths / blocks.squares) if blocks.squares else 0.0
    return _UNSEEN_BLOCKS * max(game_deviation, unusual_deviation) / board.block_count


def _bounded_samples(board: Scoreboard, traits: GameTraits, sample: Sample) -> list[BoundedSample]:
    """Return the plain values, and the corrected ones too while they keep within their bound."""
    plain, corrected, stake = board.plain_pairs, board.pairs, 1.0
    if sample == "block":
        weight = 1 / traits.block_deals**2  # A whole block then counts once.
        plain, corrected = board.plain_blocks.weighted(weight), board.blocks.weighted(weight)
        # A long block averages most luck out by itself, and then the wider bound only costs.
        stake = 1 / traits.block_deals
    samples = [BoundedSample(plain, traits.bound)]
    if traits.corrects_luck and board.largest_pair <= traits.corrected_bound:
        samples.append(BoundedSample(corrected, traits.corrected_bound, stake))
    return samples


def _blocks_differ(board: Scoreboard, bound: float) -> bool:
    """Return whether the variance of block means is over twice what pairs explain, beyond doubt.

    That shows a memory in a bot that claims to have none.
    """
    pairs, freedom = board.pairs, board.block_count - 1
    if not freedom or pairs.squares <= pairs.size * (NEGLIGIBLE_ERROR * bound) ** 2:
        return False
    # Blocks are weighted by their length squared, and all but the last have the same length.
    between = board.blocks.squares / (board.blocks.size / pairs.size)
    chi_squared = between / (pairs.squares / pairs.size)
    if chi_squared < 2 * freedom:  # The usual case needs no SciPy, which is slow to import.
        return False

    from scipy.special import chdtri

    return bool(chi_squared > 2 * chdtri(freedom, 0.001))


def _continued(board: Scoreboard, games: float, block_count: float) -> Scoreboard:
    """Return the scoreboard of a match of so many games that went just like this one."""
    factor = games / board.plain_games.size
    moments = {
        name: value.weighted(factor)
        for name, value in board._asdict().items()
        if isinstance(value, Moments)
    }
    if block_count > 1 and board.block_count < FEWEST_SAMPLES:
        # So few blocks may happen to agree, but more will vary at least as their pairs make them.
        squares = max(moments["blocks"].squares, moments["pairs"].squares)
        moments["blocks"] = moments["blocks"]._replace(squares=squares)
    return board._replace(**moments, block_count=block_count)  # type: ignore[arg-type]


def _effective_pairs(pairs: Moments, bound: float) -> float:
    """Return how many equal deviations would make up the variance as evenly as these do.

    The rare large payoff that a match has not met is the one that misleads most, so the count is
    also taken with one more pair that holds such a game, and the smaller is returned.
    """
    unseen = bound / 2
    with_unseen = (pairs.squares + unseen**2) ** 2 / (pairs.fourths + unseen**4)
    return min(with_unseen, pairs.squares**2 / pairs.fourths) if pairs.fourths else with_unseen
