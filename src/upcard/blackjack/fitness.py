"""The three ways to score a generation. Each returns every chart's gain per initial bet."""

import functools
from collections.abc import Iterator

import numpy as np

from upcard.blackjack.exact import weighted_upcard_values
from upcard.blackjack.policy import Policy
from upcard.blackjack.rules import Rules
from upcard.blackjack.shared_deals import Population, shared_credits
from upcard.blackjack.simulation import CHUNK_ROUNDS, Tally, credits, tally_rounds
from upcard.blackjack.totals import CARDS
from upcard.core.executors import Workers, even_chunks
from upcard.core.streams import Key, stream_key
from upcard.learn.genetic import Fitness

_SHARED_CHUNK_ROUNDS = 1 << 17


def exact_fitness(rules: Rules, policies: Policy, workers: Workers) -> Fitness:
    """Score each policy exactly."""
    columns = ((upcard, policies[:, upcard]) for upcard in range(CARDS))
    return sum(
        workers.map(functools.partial(_value_column, rules), columns), np.zeros(len(policies))
    )


def shared_deal_fitness(
    rules: Rules, policies: Policy, key: Key, rounds: int, workers: Workers
) -> Fitness:
    """Score every policy on the same rounds, so that luck mostly cancels between them."""
    play = functools.partial(shared_credits, rules, Population.of(policies, rules), key)
    half_bets, naturals = np.zeros(len(policies), np.int64), 0
    for gained, paid in workers.map(play, even_chunks(rounds, _SHARED_CHUNK_ROUNDS)):
        half_bets += gained
        naturals += paid
    return (half_bets / 2 + naturals * rules.blackjack_pays) / rounds


def own_deal_fitness(
    rules: Rules, policies: Policy, key: Key, rounds: int, workers: Workers
) -> Fitness:
    """Score each policy on rounds of its own."""

    def chunks() -> Iterator[tuple[int, Policy, Key, range]]:
        for chart, policy in enumerate(policies):
            for chunk in even_chunks(rounds, CHUNK_ROUNDS):
                yield chart, policy, stream_key(int(key), chart), chunk

    tallies: dict[int, Tally] = {}
    for chart, tally in workers.map(functools.partial(_play_alone, rules), chunks()):
        tallies[chart] = tallies.get(chart, 0) + tally
    return np.array([credits(tally, rules) / rounds for tally in tallies.values()])


def _value_column(rules: Rules, column: tuple[int, Policy]) -> Fitness:
    return weighted_upcard_values(rules, *column)


def _play_alone(rules: Rules, chunk: tuple[int, Policy, Key, range]) -> tuple[int, Tally]:
    chart, policy, key, rounds = chunk
    return chart, tally_rounds(rules, policy, key, rounds)
