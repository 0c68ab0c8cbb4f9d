"""A shoe that is shuffled in advance, with its running count, and all that a round looks up.

A *position* is the number of cards that have left the shoe. Only a little more than the cards in
front of the cut card is shuffled at first. If a round ends beyond that, `prepare_the_rest` is
called and the round is played again, on the same cards as far as they were prepared.

If the shoe runs out in mid-round, the discards are shuffled to finish the round, as in a casino.
The counter plays those cards as at the top of a shoe.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from upcard.blackjack.chart import Chart
from upcard.blackjack.counting.game import COUNTS, MAX_PLAYERS, CountedGame
from upcard.blackjack.counting.index_plays import (
    RESPLIT,
    IndexPlay,
    insures_by_count,
    policies_by_count,
    policy_without_indices,
)
from upcard.blackjack.policy import STAND
from upcard.blackjack.rules import MAX_DECKS, MAX_HANDS, Rules
from upcard.blackjack.simulation.dealing import write_rules
from upcard.blackjack.simulation.round import ONE_BET, charlie_payoff, surrender_payoff
from upcard.blackjack.totals import (
    CARDS,
    CARDS_IN_A_DECK,
    LIVE_TOTALS,
    NATURAL,
    SHOWDOWN,
    TOTALS,
    full_shoe,
)
from upcard.jit.intrinsics import high_product, scalar
from upcard.jit.kernels import i64, kernel_helper, u64
from upcard.jit.streams import next_below, next_bits

CHARLIE, SURRENDERED = TOTALS, TOTALS + 1
"""A hand's *ending* is its final total, or one of these."""
ENDINGS = SURRENDERED + 1
CHART_ROW = len(COUNTS)
"""The row of `actions`, after those of the counts, by which the other players play."""

_MAX_CARDS_IN_A_HAND = 22
_MAX_CARDS_IN_A_ROUND = _MAX_CARDS_IN_A_HAND * (MAX_PLAYERS * MAX_HANDS + 1)
_MAX_POSITIONS = 2 * CARDS_IN_A_DECK * MAX_DECKS + _MAX_CARDS_IN_A_ROUND
_CARDS_PREPARED_FOR_A_HAND = 7
_CARDS_FROM_ONE_DRAW = 4
"""It divides 52. With eight decks, 64 random bits choose so many with a bias of under 2e-9."""


class ShoeDecision(NamedTuple):
    """One of the counter's decisions, which a shoe keeps for the drill."""

    position: int
    turn: int
    total: int
    count_row: int
    action: int


_SHOE = np.dtype(
    [
        ("stream", np.uint64),
        ("size", np.int64),
        ("cut", np.int64),
        ("prepared", np.int64),  # The position up to which the cards are shuffled and counted.
        ("players", np.int64),
        ("charlie", np.int64),
        ("negative_shift", np.int64),
        ("peek", np.bool_),
        ("early_surrender", np.bool_),
        ("hit_split_aces", np.bool_),
        ("keeps_decisions", np.bool_),
        ("decision_count", np.int64),
        ("half_points", np.int32, CARDS),
        ("max_split_hands", np.uint8, CARDS),
        ("split_endings", np.uint8, MAX_HANDS),
        ("split_bets", np.uint8, MAX_HANDS),
        ("dealer_draws", np.uint8, TOTALS),
        ("dealer_after_draw", np.uint8, (TOTALS, CARDS)),
        ("payoffs", np.float64, (ENDINGS, TOTALS)),  # By the dealer's final total, in bets.
        ("insures", np.uint8, len(COUNTS)),
        ("actions", np.uint8, (CHART_ROW + 1, CARDS, RESPLIT + 1, ENDINGS)),
        ("cards", np.uint8, _MAX_POSITIONS),
        ("running", np.int32, _MAX_POSITIONS),  # The half points of the cards before a position.
        ("count_lines", np.int64, (_MAX_POSITIONS, 2)),  # By the number of cards seen.
        ("decisions", np.int32, (_MAX_CARDS_IN_A_HAND * MAX_HANDS, len(ShoeDecision._fields))),
    ],
    align=True,
)

Shoe = Any
"""A shoe, its table's rules and its players' policies, as one NumPy record."""


def new_shoe(game: CountedGame, chart: Chart, plays: Sequence[IndexPlay]) -> NDArray[np.void]:
    """Return an array that holds one `Shoe`, with its cards in order. One thread may use it."""
    rules = game.rules
    shoes = np.zeros(1, _SHOE)
    shoe = shoes[0]
    shoe["size"], shoe["cut"], shoe["players"] = game.size, game.cut, game.shoe.players
    shoe["cards"][: game.size] = np.repeat(np.arange(CARDS), full_shoe(rules))

    write_rules(shoe, rules)
    shoe["payoffs"] = _payoffs(rules)

    shoe["half_points"] = game.system.half_points
    shoe["negative_shift"] = game.negative_shift
    shoe["count_lines"][: game.size] = np.transpose(game.count_line(np.arange(game.size)))
    shoe["count_lines"][game.size :] = 0, shoe["count_lines"][0, 1]

    shoe["insures"] = insures_by_count(plays)
    shoe["actions"] = STAND  # A bust and a natural look their action up too.
    shoe["actions"][:CHART_ROW, ..., :LIVE_TOTALS] = policies_by_count(chart, rules, plays)
    shoe["actions"][CHART_ROW, ..., :LIVE_TOTALS] = policy_without_indices(chart, rules)
    return shoes


def _payoffs(rules: Rules) -> NDArray[np.float64]:
    charlie = [charlie_payoff(dealer) / ONE_BET for dealer in range(TOTALS)]
    early = rules.early_surrender
    surrendered = [surrender_payoff(early, dealer) / ONE_BET for dealer in range(TOTALS)]
    payoffs = np.vstack([SHOWDOWN, charlie, surrendered])
    payoffs[NATURAL] *= rules.blackjack_pays
    return payoffs


@kernel_helper
def shuffle_shoe(shoe: Shoe) -> None:
    """Begin a new shoe."""
    wanted = shoe.cut + _CARDS_PREPARED_FOR_A_HAND * (shoe.players + 1)
    shoe.prepared = min(wanted + -wanted % _CARDS_FROM_ONE_DRAW, shoe.size)
    _shuffle_and_count(shoe, i64(0), shoe.prepared)


@kernel_helper
def prepare_the_rest(shoe: Shoe, discards: int) -> None:
    """Shuffle the rest of the shoe, and put the shuffled `discards` behind it."""
    _shuffle_and_count(shoe, shoe.prepared, shoe.size)
    end = shoe.size + discards
    for discard in range(discards):
        place, shoe.stream = next_below(shoe.stream, discard + 1)
        shoe.cards[shoe.size + discard] = shoe.cards[shoe.size + i64(place)]
        shoe.cards[shoe.size + i64(place)] = shoe.cards[discard]
    # If every card were on the table, more would come from other decks.
    shoe.prepared = discards + _MAX_CARDS_IN_A_ROUND
    for position in range(end, shoe.prepared):
        source, shoe.stream = next_below(shoe.stream, shoe.size)
        shoe.cards[position] = shoe.cards[source]


@kernel_helper
def _shuffle_and_count(shoe: Shoe, start: int, stop: int) -> None:
    """Fill the positions from `start` to `stop` with random cards from the rest of the shoe.

    This is the shuffle of Fisher and Yates. The low word of each product is left for the next card.
    """
    stream, size, running = shoe.stream, u64(shoe.size), shoe.running[u64(start)]
    for first in range(start, stop, _CARDS_FROM_ONE_DRAW):
        bits, stream = next_bits(stream)
        position = scalar(u64(first))
        for _ in range(_CARDS_FROM_ONE_DRAW):
            chosen = position + high_product(bits, size - position)
            bits = scalar(bits * (size - position))
            card = shoe.cards[chosen]
            shoe.cards[chosen] = shoe.cards[position]
            shoe.cards[position] = card
            running += shoe.half_points[card]
            position += u64(1)
            shoe.running[position] = running
    shoe.stream = stream
