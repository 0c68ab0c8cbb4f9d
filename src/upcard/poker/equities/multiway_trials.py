"""Monte Carlo trials for any number of players, by rejection sampling or importance sampling.

Trials are dealt in blocks of 512. Each step is a short loop over the whole block: draw from one
pool after another, put the boards together, evaluate one seat after another, and count the
outcomes. `monte_carlo` explains the two ways of sampling.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from upcard.core.seeds import Key
from upcard.jit.kernels import i64, kernel, kernel_helper, u64
from upcard.jit.streams import open_stream
from upcard.poker.equities.weighted_sampling import (
    ComboPools,
    TrialBlock,
    draw_or_reject,
    draw_until_fit,
    draw_with_importance,
)
from upcard.poker.evaluator.incremental import Hand, join, strength_of

PILOT_TRIALS = 1 << 14

# A player's outcome is 0 for a loss, and otherwise the number of players who share the pot.
LOST = 0
SOLE_WINNER = 1
SPLIT_POTS = slice(2, None)

_BLOCK_TRIALS = 512


class DealingPlan(NamedTuple):
    """How the trials of one matchup are dealt.

    Attributes:
        pools: The players' ranges in seat order, and then the parts of the board.
        order: The pools in the order of dealing: ranges, random hands, and then the board.
        range_count: How many players have a range other than a random hand.
        player_count: How many players there are.
        board: The board cards that are known.
        uses_importance: Whether the ranges are dealt by importance sampling, and not by rejection.
    """

    pools: ComboPools
    order: NDArray[np.intp]
    range_count: int
    player_count: int
    board: Hand
    uses_importance: bool


class OutcomeWeights(NamedTuple):
    """The sums over some trials.

    Attributes:
        by_holding: [holding, outcome]: the total weight of the trials.
        squares_by_seat: [seat, outcome]: the total of their squared weights. It is kept only under
            importance sampling, since otherwise every weight is 1.
    """

    by_holding: NDArray[np.float64]
    squares_by_seat: NDArray[np.float64]

    @classmethod
    def zeros(cls, plan: DealingPlan) -> "OutcomeWeights":
        """Return the sums over no trials."""
        holding_count = plan.pools.start[plan.player_count]
        outcomes = plan.player_count + 1
        return cls(np.zeros((holding_count, outcomes)), np.zeros((plan.player_count, outcomes)))


class _ShowdownScratch(NamedTuple):
    """The last axis of each array follows the list of live trials."""

    board_key: NDArray[np.uint64]
    board_mask: NDArray[np.uint64]
    strengths: NDArray[np.uint16]
    """[seat, live trial]"""
    best: NDArray[np.uint16]
    winners: NDArray[np.uint16]


def run_multiway_trials(plan: DealingPlan, key: Key, trials: range) -> OutcomeWeights:
    """Deal and evaluate a chunk of trials. Its first trial's number picks the random stream."""
    board_key, board_mask = np.empty((2, _BLOCK_TRIALS), np.uint64)
    strengths = np.empty((plan.player_count, _BLOCK_TRIALS), np.uint16)
    best, winners = np.empty((2, _BLOCK_TRIALS), np.uint16)
    showdown = _ShowdownScratch(board_key, board_mask, strengths, best, winners)
    sums = OutcomeWeights.zeros(plan)
    _run_trials(plan, key, trials.start, len(trials), _new_block(plan), showdown, sums)
    return sums


def pilot_accepts(plan: DealingPlan, key: Key, needed: int) -> bool:
    """Return whether every range gets a hand in at least `needed` of `PILOT_TRIALS` trials."""
    return _run_pilot(plan, key, needed, _new_block(plan)) >= needed


def _new_block(plan: DealingPlan) -> TrialBlock:
    pool_count = len(plan.pools.is_uniform)
    live, to_redraw = np.empty((2, _BLOCK_TRIALS), np.uint16)
    return TrialBlock(
        picks=np.empty((pool_count, _BLOCK_TRIALS), np.uint32),
        used_cards=np.empty(_BLOCK_TRIALS, np.uint64),
        weight=np.empty(_BLOCK_TRIALS),
        live=live,
        to_redraw=to_redraw,
    )


@kernel
def _deal_ranges(plan: DealingPlan, block: TrialBlock, trials: int, stream: int) -> tuple[int, int]:
    """Begin some trials and deal their ranges. Return how many are live, and the stream."""
    block.used_cards[:] = 0
    block.weight[:] = 1.0
    for trial in range(trials):
        block.live[trial] = trial
    live_count = u64(trials)
    for pool in plan.order[: plan.range_count]:
        if plan.uses_importance:
            live_count, stream = draw_with_importance(plan.pools, pool, block, live_count, stream)
        else:
            live_count, stream = draw_or_reject(plan.pools, pool, block, live_count, stream)
    return live_count, stream


@kernel
def _run_pilot(plan: DealingPlan, key: Key, needed: int, block: TrialBlock) -> int:
    stream = open_stream(key, i64(0))
    block_trials = len(block.used_cards)
    accepted = attempted = 0
    while accepted < needed and attempted < PILOT_TRIALS:
        live_count, stream = _deal_ranges(plan, block, block_trials, stream)
        accepted += i64(live_count)
        attempted += block_trials
    return accepted


@kernel_helper
def _complete_boards(
    plan: DealingPlan, block: TrialBlock, live_count: int, showdown: _ShowdownScratch
) -> None:
    known_key, known_mask = plan.board
    showdown.board_key[:] = known_key
    showdown.board_mask[:] = known_mask
    for pool in plan.order[plan.player_count :]:
        picks = block.picks[pool]
        for index in range(live_count):
            pick = picks[block.live[index]]
            showdown.board_key[index] += plan.pools.key[pick]
            showdown.board_mask[index] |= plan.pools.mask[pick]


@kernel_helper
def _find_winners(
    plan: DealingPlan, block: TrialBlock, live_count: int, showdown: _ShowdownScratch
) -> None:
    """Evaluate every hand, and find each trial's best strength and how many players have it."""
    showdown.best[:] = showdown.winners[:] = 0
    for seat in range(plan.player_count):
        picks = block.picks[seat]
        strengths = showdown.strengths[seat]
        for index in range(live_count):
            pick = picks[block.live[index]]
            hole = plan.pools.key[pick], plan.pools.mask[pick]
            board = showdown.board_key[index], showdown.board_mask[index]
            strengths[index] = strength_of(join(hole, board))
        for index in range(live_count):
            showdown.best[index] = max(showdown.best[index], strengths[index])
    for seat in range(plan.player_count):
        strengths = showdown.strengths[seat]
        for index in range(live_count):
            showdown.winners[index] += strengths[index] == showdown.best[index]


@kernel_helper
def _add_outcomes(
    plan: DealingPlan,
    block: TrialBlock,
    live_count: int,
    showdown: _ShowdownScratch,
    sums: OutcomeWeights,
) -> None:
    for seat in range(plan.player_count):
        picks = block.picks[seat]
        outcomes = showdown.strengths[seat]  # Each strength is overwritten by its outcome.
        for index in range(live_count):
            winners = showdown.winners[index]
            outcomes[index] = winners if outcomes[index] == showdown.best[index] else LOST
        for index in range(live_count):
            trial = block.live[index]
            sums.by_holding[picks[trial], outcomes[index]] += block.weight[trial]
        if plan.uses_importance:
            for index in range(live_count):
                sums.squares_by_seat[seat, outcomes[index]] += block.weight[block.live[index]] ** 2


@kernel
def _run_trials(
    plan: DealingPlan,
    key: Key,
    first_trial: int,
    trials_left: int,
    block: TrialBlock,
    showdown: _ShowdownScratch,
    sums: OutcomeWeights,
) -> None:
    stream = open_stream(key, first_trial)
    while trials_left > 0:
        block_trials = len(block.used_cards)
        attempted = min(trials_left, block_trials) if plan.uses_importance else block_trials
        live_count, stream = _deal_ranges(plan, block, attempted, stream)
        live_count = min(live_count, u64(trials_left))
        # Under importance sampling, a trial that found no hand is one of weight 0, so it counts.
        trials_left -= attempted if plan.uses_importance else i64(live_count)
        for pool in plan.order[plan.range_count :]:
            stream = draw_until_fit(plan.pools, pool, block, live_count, stream)
        _complete_boards(plan, block, live_count, showdown)
        _find_winners(plan, block, live_count, showdown)
        _add_outcomes(plan, block, live_count, showdown, sums)
