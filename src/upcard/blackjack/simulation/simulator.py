"""Monte Carlo simulation of one chart.

The simulator counts how often each outcome occurs, instead of adding up payoffs. Counts are whole
numbers, so the result does not depend on how the rounds are divided among threads.
"""

import functools
import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from upcard.blackjack.chart import Chart
from upcard.blackjack.policy import PAIR, STAND, Policy, policy_of
from upcard.blackjack.rules import MAX_HANDS, Rules
from upcard.blackjack.simulation.dealing import Table, new_table
from upcard.blackjack.simulation.round import (
    DOUBLED_BET,
    ONE_BET,
    RoundState,
    action_at_natural,
    insurance_payoff,
    is_decided_by_natural,
    play_action,
    start_round,
)
from upcard.blackjack.totals import ACE, NATURAL
from upcard.core.errors import whole_number
from upcard.core.progress import OnProgress, Progress, ignore_progress
from upcard.core.seeds import Key, choose_seed, stream_key
from upcard.jit.kernels import i64, kernel, kernel_helper, u64
from upcard.runtime.executors import even_chunks, thread_workers

MAX_ROUNDS = 10**13
CHUNK_ROUNDS = 1 << 20

# The outcomes are the payoffs in half bets, from the lowest up, and then the winning naturals.
_MAX_PAYOFF = DOUBLED_BET * MAX_HANDS + ONE_BET
_PAYOFFS = np.arange(-_MAX_PAYOFF, _MAX_PAYOFF + 1)
_PUSH = _MAX_PAYOFF
_WINNING_NATURAL = len(_PAYOFFS)
_INSURED_NATURAL = _WINNING_NATURAL + 1  # It wins, and its insurance loses.
_OUTCOMES = _INSURED_NATURAL + 1
_PADDING = 16  # Keeps two threads' tallies off one cache line.

RoundTally = NDArray[np.int64]
"""How many rounds ended in each outcome."""


@dataclass(frozen=True)
class Simulation:
    """The result of simulating a chart. Amounts are per initial bet.

    Attributes:
        mean: The mean payoff of a round.
        stderr: The standard error of that mean.
        sd: The standard deviation of one round's payoff.
        win: The share of rounds with a payoff above 0.
        push: The share with a payoff of 0. That includes a natural that pays nothing.
        loss: The share with a payoff below 0.
        rounds: How many rounds were played.
        seed: The seed that dealt them.
    """

    mean: float
    stderr: float
    sd: float
    win: float
    push: float
    loss: float
    rounds: int
    seed: int


def simulate(
    chart: Chart,
    rules: Rules,
    rounds: int,
    *,
    insure: bool = False,
    seed: int | None = None,
    workers: int | None = None,
    progress: OnProgress = ignore_progress,
) -> Simulation:
    """Play `rounds` rounds with a chart. The seed decides the result, whatever the workers.

    With `insure`, insurance is taken against every ace.
    """
    rounds = whole_number("rounds", rounds, 2, MAX_ROUNDS)
    seed = choose_seed(seed)
    policy = policy_of(chart.codes, rules)
    key = stream_key(seed, "blackjack")
    play_chunk = functools.partial(tally_rounds, rules, policy, key, insure=insure)
    tally = np.zeros(_OUTCOMES, np.int64)
    with thread_workers(workers) as pool:
        for chunk_tally in pool.map(play_chunk, even_chunks(rounds, CHUNK_ROUNDS)):
            tally += chunk_tally
            progress(Progress(int(tally.sum()), rounds))

    payoffs = np.append(_PAYOFFS / ONE_BET, [rules.blackjack_pays, rules.blackjack_pays - 0.5])
    mean = credits(tally, rules) / rounds
    sd = math.sqrt(math.fsum(tally * (payoffs - mean) ** 2) / (rounds - 1))
    return Simulation(
        mean=mean,
        stderr=sd / math.sqrt(rounds),
        sd=sd,
        win=int(tally[payoffs > 0].sum()) / rounds,
        push=int(tally[payoffs == 0].sum()) / rounds,
        loss=int(tally[payoffs < 0].sum()) / rounds,
        rounds=rounds,
        seed=seed,
    )


def tally_rounds(
    rules: Rules, policy: Policy, key: Key, rounds: range, *, insure: bool = False
) -> RoundTally:
    """Play the rounds of `key` that have these numbers, and count their outcomes."""
    tally = np.zeros(_OUTCOMES + _PADDING, np.int64)
    _play_rounds(new_table(rules, key), policy, insure, rounds.start, rounds.stop, tally)
    return tally[:_OUTCOMES]


def credits(tally: RoundTally, rules: Rules) -> float:
    """Return the total payoff of the tallied rounds, at a bet of one credit a round."""
    half_bets, naturals = half_bets_and_naturals(tally)
    return half_bets / ONE_BET + naturals * rules.blackjack_pays


def half_bets_and_naturals(tally: RoundTally) -> tuple[int, int]:
    """Return the total payoff in half bets without winning naturals, and how many those were."""
    half_bets = tally[:_WINNING_NATURAL] @ _PAYOFFS - tally[_INSURED_NATURAL]
    return int(half_bets), int(tally[_WINNING_NATURAL:].sum())


@kernel_helper
def _play_round(table: Table, policy: Policy, state: RoundState) -> int:
    """Play a round that has been dealt by a policy, and return its outcome."""
    total, turn, _, _ = state.hand
    if total == NATURAL:
        return _WINNING_NATURAL if play_action(table, state, STAND).payoff > 0 else _PUSH

    actions = policy[u64(state.upcard)]
    row = table.first_card if turn == PAIR else total
    action = i64(actions[u64(turn), u64(row)])
    if is_decided_by_natural(table, state):
        action = action_at_natural(table.early_surrender, action)
    state = play_action(table, state, action)
    while not state.is_over:
        state = play_action(table, state, actions[u64(state.hand.turn), u64(state.hand.total)])
    return _PUSH + state.payoff


@kernel
def _play_rounds(
    tables: NDArray[np.void], policy: Policy, insure: bool, start: int, stop: int, tally: RoundTally
) -> None:
    for number in range(start, stop):
        state = start_round(tables[0], number)
        outcome = _play_round(tables[0], policy, state)
        if insure and state.upcard == ACE:
            is_natural = outcome == _WINNING_NATURAL
            outcome = _INSURED_NATURAL if is_natural else outcome + insurance_payoff(state.dealer)
        tally[u64(outcome)] += 1
