"""History abstraction: what a blueprint remembers of a hand when a new stage begins.

A *stage* is a betting round or the auction. Of all that came before it, the blueprint keeps only:

- the *SPR bucket*: the stack-to-pot ratio, which is the shorter stack in pots, in 13 steps;
- the *holder*: who has a third card. It is the `card_state` of a `PublicState`;
- the *history bucket*: a short summary of how the pot grew.

So lines that lead to similar states share what is learnt there, and a bet or bid of any size leads
to a state that the blueprint knows. The price is imperfect recall, under which CFR is not
guaranteed to reach an equilibrium.
"""

from upcard.jit.kernels import kernel_helper
from upcard.poker.rules.streets import FLOP_BOARD, PREFLOP_BOARD, RIVER_BOARD, TURN_BOARD

PREFLOP, BIDS, FLOP, TURN, RIVER = STAGES = range(5)
STAGE_NAMES = ("preflop", "bids", "flop", "turn", "river")
STAGE_BOARD_SIZES = (PREFLOP_BOARD, FLOP_BOARD, FLOP_BOARD, TURN_BOARD, RIVER_BOARD)
NO_RAISER = -1

SPR_BUCKETS = 13
_FIRST_SPR_EDGE, _SPR_EDGE_RATIO = 0.35, 1.6

NO_HOLDER = 0
"""The only holder until the auction is over. After it, a holder is a seat or `BOTH`."""
BOTH = 2
HOLDER_COUNTS = (1, 1, 3, 3, 3)
"""How many holders each stage has."""

# The edges of the factor by which the pot grew: in the auction, and in a street's betting.
_PRICE_EDGES = (1.4, 2.2, 4.0)
_BET_EDGES = (1.22, 2.4, 3.5)
_PRICE_LEVELS = len(_PRICE_EDGES) + 1
_BET_LEVELS = len(_BET_EDGES)
_RAISERS = 3
"""The last raiser on a street is nobody, seat 0 or seat 1."""
_LINES = 1 + 2 * _BET_LEVELS
"""A street's *line* is 0 if the pot hardly grew, and else tells the last raiser and the level."""

HISTORY_BUCKETS = (1, _RAISERS, _RAISERS * _PRICE_LEVELS, 2 * _LINES, _RAISERS * _LINES)
"""How many history buckets each stage has."""


def typical_spr(spr_bucket: int) -> float:
    """Return the stack-to-pot ratio in the middle of a bucket, on a logarithmic scale."""
    return float(_FIRST_SPR_EDGE * _SPR_EDGE_RATIO ** (spr_bucket - 0.5))


@kernel_helper
def spr_bucket_of(stack: int, pot: int) -> int:
    """Return the SPR bucket of the shorter stack."""
    bucket = 0
    edge = _FIRST_SPR_EDGE * pot
    while stack >= edge and bucket < SPR_BUCKETS - 1:
        bucket += 1
        edge *= _SPR_EDGE_RATIO
    return bucket


@kernel_helper
def holder_of(seat_0_has_third: bool, seat_1_has_third: bool) -> int:
    """Return the seat that has a third card, or `BOTH`, or `NO_HOLDER`."""
    if not seat_1_has_third:
        return 0
    return BOTH if seat_0_has_third else 1


@kernel_helper
def _level(growth: float, edges: tuple[float, float, float]) -> int:
    low, middle, high = edges
    return int(growth >= low) + int(growth >= middle) + int(growth >= high)


@kernel_helper
def next_history_bucket(stage: int, history_bucket: int, raiser: int, growth: float) -> int:
    """Return the next stage's history bucket, from this stage's last raiser and pot growth.

    | Next stage | What its bucket holds |
    |---|---|
    | The auction | Who raised last before the flop |
    | The flop | The same, and the level of the auction's price |
    | The turn | Whether that price was high, and the flop's line |
    | The river | Who raised last on the flop, and the turn's line |
    """
    if stage == PREFLOP:
        return raiser - NO_RAISER
    if stage == BIDS:
        return history_bucket * _PRICE_LEVELS + _level(growth, _PRICE_EDGES)
    level = _level(growth, _BET_EDGES)
    line = raiser * _BET_LEVELS + level if level else 0
    if stage == FLOP:
        price_level = history_bucket % _PRICE_LEVELS
        was_expensive = price_level // (_PRICE_LEVELS // 2)
        return was_expensive * _LINES + line
    flop_line = history_bucket % _LINES
    flop_raiser = (flop_line + _BET_LEVELS - 1) // _BET_LEVELS  # 0 for nobody, else 1 + the seat.
    return flop_raiser * _LINES + line
