"""Hand strength and hand potential against a weighted range.

They follow Billings, Papp, Schaeffer and Szafron (1998), "Opponent Modeling in Poker". A *case* is
one hand of the opponent together with one runout of the board. Every figure comes from a 3 x 3
table of the weight of the cases in which we are ahead, tied or behind now (the rows), and after
the runout (the columns). With "behind>ahead" for an entry, and "behind" for the share of its row:

    HS   = ahead + tied / 2
    PPot = (behind>ahead + behind>tied / 2 + tied>ahead / 2) / (behind + tied / 2)
    NPot = (ahead>behind + ahead>tied / 2 + tied>behind / 2) / (ahead + tied / 2)
    EHS  = HS (1 - NPot) + (1 - HS) PPot, or optimistically HS + (1 - HS) PPot

Beyond the paper, either player may hold three cards, and the table may be sampled instead of
enumerated. A sampled figure gets its standard error from the jackknife.

`equities.strength_tables` makes the table. In a variant, a runout is all the rest of the hand, and
`equities.variant_matchup` makes it.
"""

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from upcard.core.cards import CARD_NAMES, Cards, format_cards, parse_cards
from upcard.core.errors import InputError, SettingError, whole_number
from upcard.core.seeds import Key, choose_seed, stream_key
from upcard.poker.combos import BOARD_SIZE
from upcard.poker.equities.starting_point import (
    StartingPoint,
    VariantLike,
    require_no_seat,
    variant_rules,
)
from upcard.poker.equities.strength_tables import (
    RANDOM_RANGE,
    StrengthQuery,
    StrengthTable,
    exact_table,
    sampled_table,
)
from upcard.poker.equities.variant_matchup import Effort, variant_matchup
from upcard.poker.ranges import RangeLike, as_range
from upcard.poker.rules.records import MAX_HOLE_CARDS

FIGURES = ("hs", "ppot", "npot", "ehs", "ehs_optimistic")

_POT_SHARE = np.array([1, 0.5, 0])  # When ahead, tied and behind.

_MAX_OPPONENTS = 8
_MAX_TRIALS = 10**10


@dataclass(frozen=True)
class HandStrength:
    """How a hand stands now, and how that may change. In every figure, a tie counts as half.

    Attributes:
        hs: Hand strength, the chance of being ahead of every opponent now.
        ppot: Positive potential, the chance of getting ahead when behind now.
        npot: Negative potential, the chance of falling behind when ahead now.
        ehs: Effective hand strength, `hs * (1 - npot) + (1 - hs) * ppot`.
        ehs_optimistic: The same without negative potential, `hs + (1 - hs) * ppot`.
        exact: Whether every case was enumerated.
        stderr: The standard error of each of the five figures, by name. All are 0 if exact.
        table: The weight of the cases against one opponent, as `table[now][later]`. Both indices
            run over ahead, tied and behind.
        trials: How many cases were sampled, or None if exact.
        seed: The seed that repeats the sample, or None if exact.
        start: With a game, where its hand was taken to stand, as in `Equity`. Otherwise None.
    """

    hs: float
    ppot: float
    npot: float
    ehs: float
    ehs_optimistic: float
    exact: bool
    stderr: Mapping[str, float]
    table: tuple[tuple[float, ...], ...]
    trials: int | None
    seed: int | None
    start: StartingPoint | None = None

    def to_json(self) -> dict[str, Any]:
        """Return what `upcard strength --json` prints."""
        printed = dataclasses.asdict(dataclasses.replace(self, start=None))
        del printed["start"]
        return printed | ({"start": self.start.to_json()} if self.start else {})


def strength(
    hole: Cards,
    board: Cards,
    *,
    against: RangeLike = RANDOM_RANGE,
    their_cards: int | None = None,
    opponents: int = 1,
    lookahead: int = 2,
    trials: int | None = None,
    seed: int | None = None,
    game: VariantLike | None = None,
    seat: int | None = None,
) -> HandStrength:
    """Give the strength and the potential of a hand on a flop, turn or river.

    Args:
        hole: Our two or three hole cards.
        board: Three to five board cards.
        against: The opponent's range, as a `Range`, its text, or the cards of one hand.
        their_cards: The opponent's number of hole cards, 2 or 3. With 3, a two-card range gets any
            third card. None takes the number from the range.
        opponents: From 1 to 8. Hand strength is raised to this power, as in the paper. The
            potentials are always those against one opponent.
        lookahead: How many cards the potentials look ahead, 1 or 2, but never past the river.
        trials: How many cases to sample, at least 2. None enumerates them, and caches the result.
        seed: Decides the sample. None picks a seed, which the result reports.
        game: A poker variant, in any form that `upcard.load_game` takes. The hands and the board
            then have as many cards as it deals, and the board may be empty. A `lookahead` of 2
            goes on to its showdown. If that cannot be enumerated quickly, it is sampled.
        seat: Our seat in `game`. None means 0, unless the hands fit 1 better.

    Returns:
        The five figures, each from 0 to 1, with their standard errors and the table behind them.

    Raises:
        InputError: The cards or the range cannot be read or cannot be dealt together, or a number
            is out of range.

    Example:
        >>> result = strength("AdQc", "3h4cJh")
        >>> round(result.hs, 3), round(result.ppot, 3), round(result.npot, 3)
        (0.585, 0.208, 0.274)
        >>> round(strength("AdQc", "3h4cJh9s2d5c", game="toss").hs, 3)
        0.764
    """
    opponents = whole_number("opponents", opponents, 1, _MAX_OPPONENTS)
    lookahead = whole_number("lookahead", lookahead, 1, 2)
    if trials is not None:
        trials = whole_number("trials", trials, 2, _MAX_TRIALS)
    if game is None:
        require_no_seat(seat)
        query = _checked_query(hole, board, against, their_cards, lookahead)
        if trials is None:
            return _result(exact_table(query), opponents, None, None)
        seed = choose_seed(seed)
        table = sampled_table(query, trials, stream_key(seed, "strength"))
        return _result(table, opponents, trials, seed)

    hole_cards, board_cards = _checked_cards(hole, board)
    if not hole_cards:
        raise InputError("the hand has no cards. Give your hole cards, as in AhKh.")
    if their_cards is not None:
        their_cards = whole_number("their_cards", their_cards, 1, MAX_HOLE_CARDS)
    sizes = len(hole_cards), their_cards
    matchup = variant_matchup(
        variant_rules(game), (hole_cards, against), board_cards, (), sizes, seat
    )
    effort = Effort(exact=False if trials else None, trials=trials, seed=choose_seed(seed))
    counts, trials = matchup.count(_horizon(matchup.start, lookahead), effort, compares_now=True)
    result = _result(counts.table, opponents, trials, effort.seed if trials else None)
    return dataclasses.replace(result, start=matchup.start)


def _horizon(start: StartingPoint, lookahead: int) -> int | None:
    """Return how many board cards the potentials look ahead, or None for all of the phases."""
    if lookahead > 1 or start.board_to_come == 0:
        return start.board_to_come
    if start.board_to_come is None and not start.is_board_next:
        raise SettingError(
            "lookahead",
            "cannot be 1 here, since what comes next in this game is not a board card. "
            "Leave it out, to look as far as the showdown.",
        )
    return 1


def _result(
    table: StrengthTable, opponents: int, trials: int | None, seed: int | None
) -> HandStrength:
    errors = _jackknife_errors(table, opponents) if trials else np.zeros(len(FIGURES))
    return HandStrength(
        **dict(zip(FIGURES, _figures(table, opponents).tolist(), strict=True)),
        exact=trials is None,
        stderr=dict(zip(FIGURES, errors.tolist(), strict=True)),
        table=tuple(map(tuple, table.tolist())),
        trials=trials,
        seed=seed,
    )


def effective_strength(
    hole: tuple[int, ...], board: tuple[int, ...], their_cards: int, samples: int | None, key: Key
) -> float:
    """Return the EHS to the river against one random hand. It is for bots, and checks nothing.

    It samples `samples` cases from the streams of `key`, or is exact if `samples` is None.
    """
    query = StrengthQuery(hole, board, RANDOM_RANGE, their_cards, BOARD_SIZE - len(board))
    table = sampled_table(query, samples, key) if samples else exact_table(query)
    ahead, tied, behind = table.sum(axis=0).tolist()
    return float((ahead + tied / 2) / (ahead + tied + behind))


def _checked_cards(hole: Cards, board: Cards) -> tuple[tuple[int, ...], tuple[int, ...]]:
    hole_cards, board_cards = parse_cards(hole), parse_cards(board, "the board")
    if in_both := set(hole_cards) & set(board_cards):
        raise InputError(f"{CARD_NAMES[min(in_both)]} is both in the hand and on the board.")
    return hole_cards, board_cards


def _checked_query(
    hole: Cards, board: Cards, against: RangeLike, their_cards: int | None, lookahead: int
) -> StrengthQuery:
    hole_cards, board_cards = _checked_cards(hole, board)
    if len(hole_cards) not in (2, 3):
        raise InputError(f'the hand "{format_cards(hole_cards)}" must have 2 or 3 cards.')
    if len(board_cards) not in (3, 4, 5):
        raise InputError(
            f"the board must have 3 to 5 cards, not {len(board_cards)}. "
            "Before the flop, ask for equity. For a longer board, name the game."
        )
    their_range = as_range(against)
    if their_cards is None:
        their_cards = their_range.hand_size
    else:
        their_cards = whole_number("their_cards", their_cards, 2, 3)
    to_come = min(lookahead, BOARD_SIZE - len(board_cards))
    return StrengthQuery(hole_cards, board_cards, their_range, their_cards, to_come)


def _figures(tables: StrengthTable, opponents: int) -> NDArray[np.float64]:
    """Return [figure, ...] in the order of `FIGURES`, for tables [..., now, later]."""
    now = tables.sum(axis=-1)
    ahead = now @ _POT_SHARE
    behind = now @ (1 - _POT_SHARE)
    hs = (ahead / (ahead + behind)) ** opponents

    share_gained = np.maximum(_POT_SHARE - _POT_SHARE[:, None], 0)
    share_lost = share_gained.T
    # A hand that is never behind has a positive potential of 0, and not of 0 / 0.
    ppot = (tables * share_gained).sum(axis=(-2, -1)) / np.where(behind, behind, 1)
    npot = (tables * share_lost).sum(axis=(-2, -1)) / np.where(ahead, ahead, 1)

    ehs = hs * (1 - npot) + (1 - hs) * ppot
    ehs_optimistic = hs + (1 - hs) * ppot
    return np.array([hs, ppot, npot, ehs, ehs_optimistic])


def _jackknife_errors(table: StrengthTable, opponents: int) -> NDArray[np.float64]:
    """Return each figure's standard error, from how it moves when one trial is left out.

    All trials in one entry of the table have the same effect, so there are only nine to try.
    """
    counts = table.ravel()
    trials = table.sum()
    leave_one_out = np.maximum(counts - np.eye(table.size), 0).reshape(table.size, *table.shape)
    figures = _figures(leave_one_out, opponents)
    deviations = figures - (figures @ counts / trials)[:, None]
    errors: NDArray[np.float64] = np.sqrt(deviations**2 @ counts * (trials - 1) / trials)
    return errors
