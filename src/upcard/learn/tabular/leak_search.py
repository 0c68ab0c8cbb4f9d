"""Finding the infosets at which a bot loses most to a best response.

The bot's regrets against the best response would be a poor guide, since they are large even for an
equilibrium. So an infoset's *saving* is sought: how far the exploitability falls if the bot moves
probability to one action there, as far as is best, and the best response adapts.

As probability moves, what the best response wins is convex and piecewise linear: the greatest of
one line for each pure response. Its minimum is found by intersecting such lines (Kelley 1960, "The
Cutting-Plane Method for Solving Convex Programs"). The first line, which is the regret against the
present best response, bounds the saving, so the actions are tried in the order of their regrets.

Leaks can hide each other. A bot that always folds saves nothing by calling one bet, since the best
response then waits and bets later. Where the savings are small for that reason, the exploitability
is shared among the infosets in proportion to their regrets instead.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from upcard.learn.tabular.exploitability import Measurement
from upcard.learn.tabular.sequence_form import SequenceForm, Vector

MAX_LEAKS = 10

_HIDDEN_BELOW = 0.5
"""Leaks are taken to hide each other if the best saving is under this part of the largest share."""
_NEGLIGIBLE_SHARE = 1e-9
_MAX_CUTS = 12
# The actions that are tried are limited, so that the search takes a few seconds in any game.
_FEWEST_TRIES, _MOST_TRIES, _TRIES_TIMES_TERMINALS = 20, 1000, 50_000_000


class StrategyChange(NamedTuple):
    """New probabilities at one of a seat's infosets, with the loss that a `Leak` states."""

    loss: float
    seat: int
    infoset: int
    probabilities: Vector
    is_saving: bool


class _Tangent(NamedTuple):
    """What a pure response wins, as the share of probability that is moved goes from 0 to 1."""

    start: float
    slope: float

    def at(self, share: float) -> float:
        return self.start + self.slope * share


def best_changes(
    form: SequenceForm, measured: Measurement, seats: Sequence[int], least_loss: float
) -> list[StrategyChange]:
    """Return changes with the greatest loss first. A saving must be over `least_loss`.

    `seats` are both, or in a symmetric game the one that stands for both.
    """
    savings = _best_savings(form, measured, seats, least_loss)
    shares = _largest_shares(form, measured, seats)
    if not shares or (savings and savings[0].loss >= _HIDDEN_BELOW * shares[0].loss):
        return savings
    return [share for share in shares if share.loss > _NEGLIGIBLE_SHARE * shares[0].loss]


def _largest_shares(
    form: SequenceForm, measured: Measurement, seats: Sequence[int]
) -> list[StrategyChange]:
    """Share the exploitability by the regrets of a bot that would play on at its best.

    Those add up to all that it could gain against the best response, which is no less.
    """
    total, changes = 0.0, []
    for seat in seats:
        treeplex = form.treeplexes[seat]
        best = form.best_response(seat, measured.responses[1 - seat])
        regrets = treeplex.regrets(measured.strategies[seat], best.values) * best.strategy
        total += regrets.sum()
        for sequence in np.argsort(-regrets, kind="stable")[:MAX_LEAKS].tolist():
            if regrets[sequence] > 0:
                infoset = treeplex.infoset_of(sequence)
                better = best.strategy[treeplex.sequences_at(infoset)]
                changes.append(
                    StrategyChange(regrets[sequence], seat, infoset, better, is_saving=False)
                )
    changes.sort(key=lambda each: -each.loss)
    return [
        each._replace(loss=float(each.loss / total * measured.exploitability))
        for each in changes[:MAX_LEAKS]
    ]


def _best_savings(
    form: SequenceForm, measured: Measurement, seats: Sequence[int], least_loss: float
) -> list[StrategyChange]:
    best: dict[tuple[int, int], StrategyChange] = {}
    worst_first: list[StrategyChange] = []
    for bound, seat, sequence in _by_regret(form, measured, seats):
        if bound <= (worst_first[-1].loss if len(worst_first) == MAX_LEAKS else least_loss):
            break
        change = _best_shift(form, seat, measured.strategies[seat], sequence, len(seats))
        place = seat, change.infoset
        if change.loss > (best[place].loss if place in best else least_loss):
            best[place] = change
            worst_first = sorted(best.values(), key=lambda each: -each.loss)[:MAX_LEAKS]
    return worst_first


def _by_regret(
    form: SequenceForm, measured: Measurement, seats: Sequence[int]
) -> list[tuple[float, int, int]]:
    """Return the bound on a saving, the seat and the sequence, with the highest bound first."""
    tries = _TRIES_TIMES_TERMINALS // max(len(form.payoffs[0].entries), 1)
    tries = min(max(tries, _FEWEST_TRIES), _MOST_TRIES)
    candidates = []
    for seat in seats:
        strategy = measured.strategies[seat]
        values = form.counterfactual_values(seat, strategy, measured.responses[1 - seat])
        bounds = form.treeplexes[seat].regrets(strategy, values) / len(seats)
        highest = np.argsort(-bounds, kind="stable")[:tries].tolist()
        candidates += [(float(bounds[sequence]), seat, sequence) for sequence in highest]
    return sorted(candidates, key=lambda each: -each[0])[:tries]


def _best_shift(
    form: SequenceForm, seat: int, strategy: Vector, sequence: int, seat_count: int
) -> StrategyChange:
    """Return the best way to move probability at a sequence's infoset to its action."""
    treeplex = form.treeplexes[seat]
    infoset = treeplex.infoset_of(sequence)
    places = treeplex.sequences_at(infoset)
    always = strategy.copy()
    always[places] = 0
    always[sequence] = 1

    def moved(share: float) -> Vector:
        return strategy + share * (always - strategy)

    def tangent(share: float) -> _Tangent:
        response = form.best_response(1 - seat, moved(share)).strategy
        start, end = (form.value(1 - seat, response, each) for each in (strategy, always))
        return _Tangent(start, end - start)

    falling, rising = tangent(0), tangent(1)
    now = falling.start
    least, best_share = min((now, 0.0), (rising.at(1), 1.0))
    for _ in range(_MAX_CUTS):
        if not falling.slope < 0 < rising.slope:
            break
        share = min(max((falling.start - rising.start) / (rising.slope - falling.slope), 0), 1)
        line = tangent(share)
        least, best_share = min((least, best_share), (line.at(share), share))
        if np.isclose(line.at(share), falling.at(share), rtol=1e-12, atol=0):
            break
        falling, rising = (line, rising) if line.slope < 0 else (falling, line)
    return StrategyChange(
        (now - least) / seat_count, seat, infoset, moved(best_share)[places], is_saving=True
    )
