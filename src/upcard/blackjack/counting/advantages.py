"""The exact advantage, on any shoe, of each play that could have an index.

A play is one action in one cell of the chart. Its *advantage* is the EV of that action, less that
of the best action which it would replace, summed over the hands that the cell decides. Each hand
counts as often as the chart meets it in a round off a full shoe. Split hands are left out of that.
After the action, a hand plays on as is best for the shoe.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from upcard.blackjack.chart import ROW_NAMES, Chart
from upcard.blackjack.counting.index_plays import (
    ANY_HAND,
    INSURE,
    PRECEDENCE,
    legal_by_row,
    name_of_action,
    pairs_played_by_total,
    wanted_actions,
)
from upcard.blackjack.exact.dealer import count_orders
from upcard.blackjack.exact.hand_evs import Indices, analyse_shoe, analyse_upcard
from upcard.blackjack.exact.hands import Floats, all_hands
from upcard.blackjack.exact.policy_evs import action_evs, insurance_evs
from upcard.blackjack.policy import (
    ACTION_NAMES,
    HIT,
    SPLIT,
    STAND,
    legal_actions,
)
from upcard.blackjack.rules import Rules
from upcard.blackjack.totals import ACE, CARD_NAMES, CARDS, LIVE_TOTALS, NATURAL
from upcard.runtime.executors import Workers


class CandidatePlay(NamedTuple):
    """One action in one cell of the chart.

    Attributes:
        hand: The cell's row.
        up: Its upcard.
        action: The action's name.
        is_in_chart: Whether the chart takes it.
        hands: The hands that the play decides.
        frequencies: How often each of them is met against the upcard, in a round.
    """

    hand: str
    up: str
    action: str
    is_in_chart: bool
    hands: Indices
    frequencies: Floats

    @property
    def cards_seen(self) -> Floats:
        """[card]: how many the hand and the upcard hold, on average."""
        held = np.average(all_hands().cards[self.hands], axis=0, weights=self.frequencies)
        return np.asarray(held + (np.arange(CARDS) == CARD_NAMES.index(self.up)))


def candidate_plays(chart: Chart, rules: Rules) -> list[CandidatePlay]:
    """Return every play that some hand meets, in the order of the upcards."""
    return [play for upcard in range(CARDS) for play in _plays_against(upcard, chart, rules)]


def play_advantages(
    plays: Sequence[CandidatePlay], rules: Rules, shoes: Floats, workers: Workers
) -> Floats:
    """Return [shoe, play]: the advantage in units a round, on each of `shoes` [shoe, card]."""

    def on_shoe(shoe: Floats) -> list[Floats]:
        by_upcard = {up: _hand_advantages(rules, card, shoe) for card, up in enumerate(CARD_NAMES)}
        return [by_upcard[play.up][play.action][play.hands] @ play.frequencies for play in plays]

    return np.array(list(workers.map(on_shoe, shoes)))


def _hand_advantages(rules: Rules, upcard: int, shoe: Floats) -> dict[str, Floats]:
    """Return, for each action, [hand]: its advantage given the hand. It is NaN if it is illegal."""
    analysis = analyse_shoe(rules, upcard, shoe)
    evs = dict(zip(ACTION_NAMES, action_evs(rules, analysis, legal_actions(rules)), strict=True))
    weighted = {INSURE: insurance_evs(analysis)}
    best_so_far = evs["hit"]
    with np.errstate(invalid="ignore"):
        for action in map(name_of_action, PRECEDENCE):
            weighted[action] = evs[action] - best_so_far
            best_so_far = np.maximum(best_so_far, evs[action])
        is_possible = analysis.probability > 0
        probability = np.where(is_possible, analysis.probability, 1)
    return {action: np.where(is_possible, ev, 0) / probability for action, ev in weighted.items()}


def _plays_against(upcard: int, chart: Chart, rules: Rules) -> Iterator[CandidatePlay]:
    hands = all_hands()
    by_cell = wanted_actions(chart, rules)
    wanted = by_cell[:, upcard]
    pairs = hands.opening.diagonal()
    is_live = (hands.total != NATURAL) & (hands.size < rules.charlie_size)
    totals = np.where(is_live, hands.total, 0).astype(np.intp)
    own_rows = totals.copy()
    own_rows[pairs] = LIVE_TOTALS + np.arange(CARDS)
    legal = is_live * np.where(hands.size == 2, legal_by_row(rules)[own_rows], STAND | HIT)
    chosen = wanted[own_rows] & legal

    # A pair shares the plays of its total, unless it is split or has a cell that differs.
    rows = own_rows.copy()
    shares_total = pairs[pairs_played_by_total(by_cell)[:, upcard] & (chosen[pairs] & SPLIT == 0)]
    rows[shares_total] = totals[shares_total]

    analysis = analyse_upcard(rules, upcard)
    orders = count_orders(is_live & (chosen == 0)).sum(axis=1)
    frequencies = analysis.frequency * analysis.probability * orders
    for rank, action in enumerate(PRECEDENCE):
        name, overruling = name_of_action(action), sum(PRECEDENCE[rank + 1 :])
        is_met = (legal & action > 0) & (chosen & overruling == 0) & (frequencies > 0)
        deciding_rows = own_rows if action == SPLIT else rows
        for row in np.unique(deciding_rows[is_met]):
            members = np.flatnonzero(is_met & (deciding_rows == row))
            is_in_chart = bool(wanted[row] & action)
            yield CandidatePlay(
                ROW_NAMES[row], CARD_NAMES[upcard], name, is_in_chart, members, frequencies[members]
            )
    if upcard == ACE:
        dealt = np.flatnonzero(hands.size == 2)
        yield CandidatePlay(ANY_HAND, CARD_NAMES[ACE], INSURE, False, dealt, frequencies[dealt])
