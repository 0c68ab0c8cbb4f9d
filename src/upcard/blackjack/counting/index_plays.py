"""Index plays, which depart from the chart at some counts, and the policy that they give.

A cell of a chart is read as the set of actions that it *wants*: "Ds" wants to double and to stand.
A hand takes the first that is wanted and legal of surrender, split, double and stand, or else it
hits. An index play decides, by the count, whether one action of one cell is wanted. So a cell may
have several, as 15 against a ten has for surrendering and for standing.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from upcard.blackjack.chart import ROW_NAMES, Chart, Code, with_pair_rows
from upcard.blackjack.counting.game import COUNTS
from upcard.blackjack.policy import (
    ACTION_NAMES,
    ACTIONS,
    DOUBLE,
    FIRST,
    HIT,
    PAIR,
    SPLIT,
    STAND,
    SURRENDER,
    TURNS,
    TURNS_BY_TOTAL,
    Policy,
    actions_named,
    legal_actions,
)
from upcard.blackjack.rules import Rules
from upcard.blackjack.totals import CARD_NAMES, CARDS, LIVE_TOTALS, PAIR_TOTALS

RESPLIT = len(TURNS)
"""One more turn, indexed by card: whether a split hand that is a pair is split again."""
INSURE = "insure"
ANY_HAND = "any"
PRECEDENCE = (STAND, DOUBLE, SPLIT, SURRENDER)
"""If a cell wants several of these, each overrules those before it. All overrule a hit."""

When = Literal["at or above", "below"]


class IndexPlay(NamedTuple):
    """An action that is taken on one side of a count, and not on the other.

    Attributes:
        hand: A row of the chart, such as "hard 16" or "pair T". It is "any" for insurance.
        up: The dealer's upcard.
        action: "stand", "double", "split", "surrender" or "insure".
        index: The count at which the play changes.
        when: Whether the action is taken "at or above" the index, or "below" it.
        gain: What it adds to the chart's EV, in units a round. None if that was not computed.
    """

    hand: str
    up: str
    action: str
    index: int  # type: ignore[assignment]
    when: When = "at or above"
    gain: float | None = None

    @property
    def cell_action(self) -> tuple[str, str, str]:
        """What it decides. Two plays that decide the same cannot both be used."""
        return self.hand, self.up, self.action

    @property
    def is_taken(self) -> NDArray[np.bool_]:
        """[count row]: whether the action is wanted."""
        is_taken: NDArray[np.bool_] = (self.index <= COUNTS) ^ (self.when == "below")
        return is_taken

    def __str__(self) -> str:
        what = INSURE if self.action == INSURE else f"{self.action} {self.hand} against {self.up}"
        return f"{what} {self.when} {self.index:+d}"


PUBLISHED_PLAYS = {
    "illustrious-18": (
        IndexPlay(ANY_HAND, "A", INSURE, 3),
        IndexPlay("hard 16", "T", "stand", 0),
        IndexPlay("hard 15", "T", "stand", 4),
        IndexPlay("pair T", "5", "split", 5),
        IndexPlay("pair T", "6", "split", 4),
        IndexPlay("hard 10", "T", "double", 4),
        IndexPlay("hard 12", "3", "stand", 2),
        IndexPlay("hard 12", "2", "stand", 3),
        IndexPlay("hard 11", "A", "double", 1),
        IndexPlay("hard 9", "2", "double", 1),
        IndexPlay("hard 10", "A", "double", 4),
        IndexPlay("hard 9", "7", "double", 3),
        IndexPlay("hard 16", "9", "stand", 5),
        IndexPlay("hard 13", "2", "stand", -1),
        IndexPlay("hard 12", "4", "stand", 0),
        IndexPlay("hard 12", "5", "stand", -2),
        IndexPlay("hard 12", "6", "stand", -1),
        IndexPlay("hard 13", "3", "stand", -2),
    ),
    "fab-4": (
        IndexPlay("hard 14", "T", "surrender", 3),
        IndexPlay("hard 15", "T", "surrender", 0),
        IndexPlay("hard 15", "9", "surrender", 2),
        IndexPlay("hard 15", "A", "surrender", 1),
    ),
}
"""Don Schlesinger's lists, with their usual indices for Hi-Lo, several decks and S17."""


def action_named(name: str) -> int:
    """Return the one of `policy.ACTIONS` that has this name."""
    return ACTIONS[ACTION_NAMES.index(name)]


def name_of_action(action: int) -> str:
    """Return the name of one of `policy.ACTIONS`."""
    return ACTION_NAMES[ACTIONS.index(action)]


def legal_by_row(rules: Rules) -> Policy:
    """Return [row of a chart]: the actions that its two first cards may take."""
    legal = legal_actions(rules)
    return np.concatenate([legal[FIRST], legal[PAIR, :CARDS]])


def wanted_actions(chart: Chart, rules: Rules) -> Policy:
    """Return [row of a chart, upcard]: the set of actions that the cell wants."""
    by_code = np.array([sum(actions_named(code, rules)) & ~HIT for code in Code], np.uint8)
    codes = chart.codes[:LIVE_TOTALS] if rules.split_hands == 1 else chart.codes
    wanted: Policy = by_code[with_pair_rows(codes)]
    # A pair that an index keeps from splitting is played by its total.
    pairs = wanted[LIVE_TOTALS:]
    splits = pairs & SPLIT > 0
    pairs[splits] = (pairs & (SURRENDER | SPLIT) | wanted[PAIR_TOTALS] & (DOUBLE | STAND))[splits]
    return wanted


def pairs_played_by_total(wanted: Policy) -> NDArray[np.bool_]:
    """Return [card, upcard]: whether the pair, if not split, hits, stands or doubles as its total.

    Then the total's index plays apply to it.
    """
    agrees: NDArray[np.bool_] = (wanted[LIVE_TOTALS:] ^ wanted[PAIR_TOTALS]) & (DOUBLE | STAND) == 0
    return agrees


def policy_without_indices(chart: Chart, rules: Rules) -> Policy:
    """Return [upcard, turn, live total]: the chart's action. The turns end with `RESPLIT`."""
    return _first_legal_actions(wanted_actions(chart, rules), rules)


def policies_by_count(chart: Chart, rules: Rules, plays: Iterable[IndexPlay]) -> Policy:
    """Return [count row, upcard, turn, live total]: an action. The turns end with `RESPLIT`."""
    by_chart = wanted_actions(chart, rules)
    wanted = by_chart[None].repeat(len(COUNTS), axis=0)
    # The plays of totals come first, so that a pair's own can overrule them.
    for play in sorted(plays, key=lambda play: play.hand.startswith("pair")):
        if play.action != INSURE:
            bit, upcard = np.uint8(action_named(play.action)), CARD_NAMES.index(play.up)
            for row in _rows_changed(play, by_chart):
                others = wanted[:, row, upcard] & ~bit
                wanted[:, row, upcard] = others | bit * play.is_taken
    return _first_legal_actions(wanted, rules)


def _first_legal_actions(wanted: Policy, rules: Rules) -> Policy:
    """Turn the `wanted` sets [..., row, upcard] into actions [..., upcard, turn, live total]."""
    legal = legal_actions(rules)
    totals, pairs = np.split(wanted.swapaxes(-1, -2), [LIVE_TOTALS], axis=-1)
    choices = np.zeros((*totals.shape[:-1], RESPLIT + 1, LIVE_TOTALS), np.uint8)
    choices[..., TURNS_BY_TOTAL, :] = totals[..., None, :] & legal[TURNS_BY_TOTAL]
    choices[..., PAIR, :CARDS] = pairs & legal[PAIR, :CARDS]
    choices[..., RESPLIT, :CARDS] = pairs & SPLIT
    policies = np.full_like(choices, HIT)
    for action in PRECEDENCE:
        policies[choices & action > 0] = action
    return policies


def _rows_changed(play: IndexPlay, wanted: Policy) -> Iterator[int]:
    """Yield the play's own row, and that of a pair which is played by it."""
    row, upcard = ROW_NAMES.index(play.hand), CARD_NAMES.index(play.up)
    yield row
    for card in np.flatnonzero((row == PAIR_TOTALS) & pairs_played_by_total(wanted)[:, upcard]):
        if not (play.action == "surrender" and wanted[LIVE_TOTALS + card, upcard] & SPLIT):
            yield LIVE_TOTALS + int(card)


def insures_by_count(plays: Iterable[IndexPlay]) -> NDArray[np.bool_]:
    """Return [count row]: whether insurance is taken."""
    insurance = (play.is_taken for play in plays if play.action == INSURE)
    return next(insurance, np.zeros(len(COUNTS), np.bool_))


def idle_plays(chart: Chart, rules: Rules, plays: Sequence[IndexPlay]) -> list[IndexPlay]:
    """Return the plays that are illegal, or whose cell is played the same at every count."""
    policies = policies_by_count(chart, rules, plays)
    varies = (policies != policies[0]).any(axis=0)
    by_row = np.hstack(
        [varies[:, TURNS_BY_TOTAL].any(axis=1), varies[:, PAIR:, :CARDS].any(axis=1)]
    )
    legal = legal_by_row(rules)

    def has_effect(play: IndexPlay) -> bool:
        row = ROW_NAMES.index(play.hand)
        return bool(
            legal[row] & action_named(play.action) and by_row[CARD_NAMES.index(play.up), row]
        )

    return [play for play in plays if play.action != INSURE and not has_effect(play)]
