"""History abstraction: what a blueprint remembers of a hand when a new stage begins.

Of all that came before a stage, the blueprint keeps only its *public state*:

- the *SPR bucket*: the stack-to-pot ratio, which is the shorter stack in pots, on a log scale;
- the *card state*: how many hole cards each seat has, and whether a loop goes on after this stage;
- the *history bucket*: the *line* of the last stage in which chips could move, and who raised last
  in the betting round before that. A line is who raised last or bid more, and how far the pot grew.

So hands that lead to similar states share what is learnt there, and a bet or bid of any size leads
to a state that the blueprint knows. The price is imperfect recall, under which CFR is not
guaranteed to reach an equilibrium. Stored blueprints rely on all the constants here.
"""

import math
from typing import NamedTuple

from upcard.jit.kernels import kernel_helper
from upcard.poker.rules.records import NOBODY

SPR_BUCKETS = 48
_LEAST_SPR = 0.22
"""The lower edge of the first bucket. Each later edge is 2^(2/3), or 1.59, times the last."""

_HOLE_SIZES = 3
"""Hole sizes are told apart modulo this."""
CARD_STATES = 2 * _HOLE_SIZES**2

_GROWTH_EDGES = (1.3, 2.3, 3.6)
GROWTH_LEVELS = len(_GROWTH_EDGES) + 1
_LEADERS = 3
"""Nobody, seat 0 or seat 1."""
LINES = _LEADERS * GROWTH_LEVELS
HISTORY_BUCKETS = _LEADERS * LINES


class PublicState(NamedTuple):
    """All that a blueprint knows at the start of a stage, apart from its own cards."""

    stage: int
    spr_bucket: int
    card_state: int
    history_bucket: int


@kernel_helper
def spr_bucket_of(stack: int, pot: int) -> int:
    """Return the SPR bucket of the shorter stack."""
    ratio = max(stack / (_LEAST_SPR * max(pot, 1)), 1.0)
    _, doublings_of_cube = math.frexp(ratio * ratio * ratio)
    return min((doublings_of_cube - 1) // 2, SPR_BUCKETS - 1)


@kernel_helper
def card_state_of(seat_0_cards: int, seat_1_cards: int, loop_goes_on: bool) -> int:
    """Return the card state, from the number of each seat's hole cards."""
    return (
        2 * (seat_0_cards % _HOLE_SIZES * _HOLE_SIZES + seat_1_cards % _HOLE_SIZES) + loop_goes_on
    )


@kernel_helper
def higher_bidder(seat_0_bid: int, seat_1_bid: int) -> int:
    """Return the seat that bid more, or `NOBODY`."""
    return NOBODY if seat_0_bid == seat_1_bid else int(seat_1_bid > seat_0_bid)


@kernel_helper
def history_bucket_of(earlier_raiser: int, leader: int, pot_before: int, pot_after: int) -> int:
    """Return the history bucket that follows a stage of bets or bids.

    Args:
        earlier_raiser: Who raised last in the betting round before that stage, or `NOBODY`.
        leader: Who raised last in that stage, or bid more, or `NOBODY`.
        pot_before: The pot at its start.
        pot_after: The pot at the start of the next stage.
    """
    low, middle, high = _GROWTH_EDGES
    growth = pot_after / max(pot_before, 1)
    level = int(growth >= low) + int(growth >= middle) + int(growth >= high)
    return (earlier_raiser - NOBODY) * LINES + (leader - NOBODY) * GROWTH_LEVELS + level
