"""`expert` against `champion` in hold'em, by AIVAT with the expert's own values.

A match's AIVAT values a hand as if it were checked down, and would need days for two bots this
close. Here both strategies are known, so a hand's result is averaged over both ranges. The baseline
of each action is its value in the expert's solve, as DeepStack's was. Whatever the baselines are,
each term has a mean of 0, so the estimate has no bias.
"""

import copy
import functools
import math
import statistics
from collections.abc import Iterator
from random import Random
from typing import Any

import numpy as np

import upcard
from benchmarks.harness import Bench, heading, mean_and_error, row
from upcard.poker.combos import all_combos, mask_of
from upcard.poker.preflop_matchups import matchup_margins
from upcard.poker.resolving.streets import actions_at, player_of
from upcard.poker.rules import FOLD, Action, Holdem
from upcard.poker.rules.hand import HandState
from upcard.poker.solver.card_removal import CardRemoval
from upcard.poker.solver.cfr import Numbers, Solver
from upcard.poker.solver.deals import ROOT_BOARD
from upcard.poker.solver.public_tree import Node
from upcard.poker.spots.equities import showdown_margins
from upcard.poker.starting_hands import CELL_OF_COMBO

_SEED = 8002
_HANDS = 1200
_LEVERAGE = 1.5
"""With chips behind, a card that adds to a range's equity adds about this much more to its EV."""

_COMBOS = all_combos(2)
_REMOVAL = CardRemoval(_COMBOS.cards, _COMBOS.cards)
_Ranges = tuple[Numbers, Numbers]
"""The expert's, and the other bot's."""


def run(bench: Bench) -> None:
    """Print the expert's winnings, plain and by AIVAT."""
    heading("Hands", "Plain", "By AIVAT with the expert's values")
    plain, estimates = zip(*RangeAivat("expert", "champion").results(_SEED, _HANDS), strict=True)
    row(_HANDS, *map(_mean_and_error, (plain, estimates)))


def _mean_and_error(results: tuple[float, ...]) -> str:
    """The sample is pairs of hands, one from each seat."""
    pairs = list(map(statistics.fmean, zip(results[::2], results[1::2], strict=True)))
    return mean_and_error(statistics.fmean(pairs), statistics.stdev(pairs) / math.sqrt(len(pairs)))


class RangeAivat:
    """Plays an expert against a champion that does not adapt. All values are the expert's."""

    def __init__(self, expert: str, champion: str) -> None:
        self._game = Holdem()
        self._expert: Any = upcard.load_bot(self._game, expert)
        self._champion: Any = upcard.load_bot(self._game, f"{champion}:adapt=false,lock=false")
        self._preflop_values: dict[Any, float] = {}
        can_meet = (_COMBOS.mask[:, None] & _COMBOS.mask) == 0
        self._preflop_margins = matchup_margins()[CELL_OF_COMBO][:, CELL_OF_COMBO] * can_meet

    def results(self, seed: int, hands: int) -> Iterator[tuple[float, float]]:
        """Yield the payoff and the estimate of each hand. The seats alternate."""
        for number in range(hands):
            rng, self._seat = Random(f"{seed} {number}"), number % 2
            hand = self._game.deal(rng)
            estimate = self._estimate(hand, rng)
            self._expert.finish(hand.view(self._seat), 0)
            yield hand.payoff() * (1 - 2 * self._seat), estimate

    def _estimate(self, hand: HandState, rng: Random) -> float:
        ranges: _Ranges = np.ones(len(_COMBOS.mask)), np.ones(len(_COMBOS.mask))
        corrections = 0.0
        while True:
            assert hand.seat is not None
            view, outcomes = hand.view(hand.seat), self._outcomes(hand, ranges)
            baselines = {
                action: self._baseline(hand, action, after)
                for action, (_, after) in outcomes.items()
            }
            action = (self._expert if hand.seat == self._seat else self._champion).act(view, rng)
            corrections += sum(outcomes[each][0] * baselines[each] for each in outcomes)
            corrections -= baselines[action]
            _, ranges = outcomes[action]
            hand.apply(action)
            if hand.seat is None:
                return corrections + self._checked_down(view, action, ranges)
            if (board := hand.view(0).board) != view.board:
                before = self._margin(view.board, ranges)
                is_live = (_COMBOS.mask & mask_of(board)) == 0
                ranges = ranges[0] * is_live, ranges[1] * is_live
                luck = self._margin(board, ranges) - before
                corrections -= _LEVERAGE * luck * hand.view(0).pot / 2

    def _outcomes(self, hand: HandState, ranges: _Ranges) -> dict[Action, tuple[float, _Ranges]]:
        """Return each action's chance given only what is public, and the ranges after it."""
        assert hand.seat is not None
        view, is_expert = hand.view(hand.seat), hand.seat == self._seat
        is_live = (_COMBOS.mask & mask_of(view.board)) == 0
        bot = self._expert if is_expert else self._champion
        policy = bot.range_probabilities(view, _COMBOS.cards[is_live])
        outcomes = {}
        for action, chances in policy.items():
            taken = np.zeros(len(is_live))
            taken[is_live] = chances
            after = (ranges[0] * taken, ranges[1]) if is_expert else (ranges[0], ranges[1] * taken)
            if chance := _matchups(after) / _matchups(ranges):
                outcomes[action] = chance, after
        return outcomes

    def _baseline(self, hand: HandState, action: Action, after: _Ranges) -> float:
        assert hand.seat is not None
        view = hand.view(hand.seat)
        if action == FOLD:
            return self._checked_down(view, action, after)
        if not view.board:
            return self._preflop_value(hand, action, after)
        subgame = self._expert._resolver._subgame(self._seat, view.board, view.moves)
        actions, own = actions_at(subgame.node), player_of(self._seat)
        nearest = min(
            range(len(actions)),
            key=lambda at: (
                actions[at].kind != action.kind,
                abs(math.log((actions[at].amount + 1) / (action.amount + 1))),
            ),
        )
        reach = subgame.reach[own]
        if hand.seat == self._seat:
            reach = reach * subgame.solver.strategy(ROOT_BOARD, subgame.node)[nearest]
        values = _values_of_children(subgame.solver, subgame.node, 1 - own)[nearest]
        met = subgame.street.card_removal[1 - own].unblocked_reach(reach)
        payoffs = subgame.street.hands.by_combo(1 - own, values / np.where(met > 0, met, np.inf))
        return -float(np.average(payoffs, weights=after[1] * _REMOVAL.unblocked_reach(after[0])))

    def _preflop_value(self, hand: HandState, action: Action, ranges: _Ranges) -> float:
        """Return the value of an action if the blueprint ends this street, and then nobody bets."""
        assert hand.seat is not None
        view = hand.view(hand.seat)
        key = self._seat, view.moves, action
        if key not in self._preflop_values:
            later = copy.copy(hand)
            later.apply(action)
            if later.seat is None or later.view(0).board:
                value = self._checked_down(view, action, ranges)
            else:
                outcomes = self._outcomes(later, ranges).items()
                value = sum(
                    p * self._preflop_value(later, each, after) for each, (p, after) in outcomes
                )
            self._preflop_values[key] = value
        return self._preflop_values[key]

    def _checked_down(self, view: Any, action: Action, ranges: _Ranges) -> float:
        """Return the value of a fold, or of a check or call after which nobody bets."""
        if action == FOLD:
            lost: float = (view.pot - view.to_call) / 2
            return -lost if view.seat == self._seat else lost
        stake: float = (view.pot + view.to_call) / 2
        return stake * self._margin(view.board, ranges)

    def _margin(self, board: tuple[int, ...], ranges: _Ranges) -> float:
        """Return the chance that the expert's range wins at the showdown, less that it loses."""
        if not board:
            return float(ranges[0] @ self._preflop_margins @ ranges[1]) / _matchups(ranges)
        held = [each[each > 0] for each in ranges]
        margins, _ = showdown_margins(board, (2, 2), ranges, held)
        return float(held[0] @ margins) / _matchups(ranges)


@functools.lru_cache(maxsize=1)
def _values_of_children(solver: Solver, node: Node, player: int) -> Numbers:
    return solver.counterfactual_values(ROOT_BOARD, node.children, player)


def _matchups(ranges: _Ranges) -> float:
    return float(ranges[0] @ _REMOVAL.unblocked_reach(ranges[1]))
