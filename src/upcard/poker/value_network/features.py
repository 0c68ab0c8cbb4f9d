"""The inputs of a value network for one pair of ranges.

Each range is cut by merit into eight *tiers*, from its best 3% to its worst 20%. A hand's equity
against each tier of the opponent's says whether it wants to be called, and whom it can bluff. This
is opponent cluster hand strength (Johanson, Burch, Valenzano and Bowling 2013), with clusters that
follow the range.

| Row of a hand's features | What it is |
|---|---|
| From `_TIER_EQUITIES` | Its equity against each tier |
| From `_TIER_SHARES` | The share of each tier that it does not block |
| `EQUITY` | Its equity against the whole range |
| `_OWN_RANK` | The share of its own range that has more merit |
| `_MADE_RANKS` | The shares of its own range, and of the opponent's, that it beats now |
| From `_MOMENTS` | Its moments, as `percentiles` has them |

A player's *context* is the same for all its hands. It has a summary of its range, one of the
opponent's, and the later betting. A summary is the mean of each feature, and the mean excess of the
equity over each of eight levels.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from upcard.jit.kernels import kernel_helper, u64
from upcard.jit.simd_floats import (
    LANES,
    WIDE,
    FloatArray,
    aligned_zeros,
    broadcast,
    lane_sum,
    load,
    load_wide,
    store,
)
from upcard.poker.solver.transposes import batch_to_rows
from upcard.poker.value_network.board_tables import BoardTables, PlayerTables, padded
from upcard.poker.value_network.later_betting import BETTING_INPUTS
from upcard.poker.value_network.percentiles import MOMENTS

_TIERS = LANES
_TIER_EDGES = (0.0, 0.03, 0.08, 0.16, 0.28, 0.44, 0.62, 0.8, 1.0)
_EQUITY_LEVELS = (0.1, 0.25, 0.4, 0.55, 0.7, 0.8, 0.9, 0.96)

_TIER_EQUITIES, _TIER_SHARES, EQUITY = 0, _TIERS, 2 * _TIERS
_OWN_RANK, _MADE_RANKS, _MOMENTS = EQUITY + 1, EQUITY + 2, EQUITY + 4
HAND_FEATURES = _MOMENTS + MOMENTS
_SUMMARY = HAND_FEATURES + len(_EQUITY_LEVELS)
CONTEXT_FEATURES = 2 * _SUMMARY + BETTING_INPUTS

_SHARE_ROWS = tuple(range(_TIER_SHARES, _TIER_SHARES + _TIERS))
_LEAST_SHARE_OF_TIER, _LEAST_SHARE_OF_RANGE = 0.01, 1e-6
"""Against less than this, an equity is drawn towards one half, since it may be rounding error."""
_ROWS_AT_ONCE = 4


class RangeFeatures(NamedTuple):
    """One player's part of the memory in which features are computed. Hands go by position.

    Attributes:
        weights: Its range, which adds up to 1.
        hands: [feature, hand], flat.
        context: Its context.
        unblocked: The share of the opponent's range that each hand can meet.
        tops, bottoms: The share of its range above each hand's merit, and down to it.
        members, member_weights: The hands of one tier, and how much of each is in it.
        subset_sums: [subset, tier]: the weight of its hands that have each subset of cards.
        tier_shares: [hand, tier], before they go into `hands`.
        made_sums: The share of its range that is weaker than each made level, with half the ties.
    """

    weights: FloatArray
    hands: FloatArray
    context: FloatArray
    unblocked: FloatArray
    tops: NDArray[np.float64]
    bottoms: NDArray[np.float64]
    members: NDArray[np.uint32]
    member_weights: FloatArray
    subset_sums: FloatArray
    tier_shares: FloatArray
    made_sums: FloatArray

    @classmethod
    def with_room(cls, hands: int, all_hands: int, subsets: int) -> "RangeFeatures":
        """Return the memory for a player who has some of `all_hands`, on any board."""
        width = padded(hands)
        return cls(
            aligned_zeros(width),
            aligned_zeros(HAND_FEATURES * width),
            aligned_zeros(CONTEXT_FEATURES),
            aligned_zeros(width),
            np.zeros(width),
            np.zeros(width),
            np.zeros(width + _ROWS_AT_ONCE, np.uint32),
            aligned_zeros(width + _ROWS_AT_ONCE),
            aligned_zeros(subsets * _TIERS),
            aligned_zeros(width * _TIERS),
            aligned_zeros(all_hands),
        )


BothFeatures = tuple[RangeFeatures, RangeFeatures]


@kernel_helper
def set_range(tables: PlayerTables, reach: NDArray[np.float64], own: RangeFeatures) -> float:
    """Take a range by hand index, and return its total weight. If that is 0, nothing is set."""
    count, total = len(tables.indices), 0.0
    for index in tables.indices:
        total += reach[index]
    if total <= 0:
        return 0.0
    above, first = 0.0, 0
    for end in range(1, count + 1):
        if end == count or tables.merit[end] != tables.merit[first]:
            top = above
            for hand in range(first, end):
                weight = reach[tables.indices[u64(hand)]] / total
                own.weights[u64(hand)] = weight
                above += weight
            for hand in range(first, end):
                own.tops[u64(hand)], own.bottoms[u64(hand)] = top, above
            first = end
    for padding in range(count, padded(count)):
        own.weights[padding] = 0
    return total


@kernel_helper
def find_equities(tables: BoardTables, features: BothFeatures, player: int) -> None:
    """Fill in a player's equities and unblocked shares, once the opponent's range is set."""
    hands, opposing_hands = tables.players[player], tables.players[1 - player]
    own, opponent = features[player], features[1 - player]
    width = padded(len(hands.indices))
    for subset in range(tables.subsets):
        store(opponent.subset_sums, subset * _TIERS, broadcast(0.0))
    for tier in range(_TIERS):
        count = _list_tier(opposing_hands, opponent, tier)
        start = (_TIER_EQUITIES + tier) * width
        _sum_margins(hands.margins, opponent, count, own.hands[start : start + width])
    for hand in range(len(hands.indices)):
        shares = broadcast(1.0)
        for place, sign in enumerate(hands.signs):
            shares += load(opponent.subset_sums, hands.subsets[hand, place] * _TIERS) * sign
        store(own.tier_shares, hand * _TIERS, max(shares, 0.0))
    batch_to_rows(own.tier_shares, _SHARE_ROWS, width, width, own.hands)

    for hand in range(0, width, LANES):
        margin = unblocked = broadcast(0.0)
        for tier in range(_TIERS):
            size, place = _TIER_EDGES[tier + 1] - _TIER_EDGES[tier], tier * width + hand
            tier_margin = load(own.hands, _TIER_EQUITIES * width + place) * (
                0.5 / tables.full_margin
            )
            share = load(own.hands, _TIER_SHARES * width + place)
            equity = tier_margin / max(share, _LEAST_SHARE_OF_TIER) + 0.5
            store(own.hands, _TIER_EQUITIES * width + place, equity)
            margin += tier_margin * size
            unblocked += share * size
        equity = margin / max(unblocked, _LEAST_SHARE_OF_RANGE) + 0.5
        store(own.hands, EQUITY * width + hand, min(max(equity, 0.0), 1.0))
        store(own.unblocked, hand, unblocked)


@kernel_helper
def _list_tier(hands: PlayerTables, own: RangeFeatures, tier: int) -> int:
    """List a tier's hands with weights that add up to 1, and add those to its subsets."""
    top, bottom, count = _TIER_EDGES[tier], _TIER_EDGES[tier + 1], 0
    for hand in range(len(hands.indices)):
        if own.tops[hand] >= bottom:
            break
        overlap = min(own.bottoms[hand], bottom) - max(own.tops[hand], top)
        if overlap > 0 and own.weights[hand] > 0:
            weight = own.weights[hand] * overlap
            weight /= (own.bottoms[hand] - own.tops[hand]) * (bottom - top)
            own.members[u64(count)], own.member_weights[u64(count)] = hand, weight
            count += 1
            for subset in hands.subsets[hand]:
                own.subset_sums[u64(subset * _TIERS + tier)] += weight
    for padding in range(count, count + _ROWS_AT_ONCE):
        own.members[padding], own.member_weights[padding] = 0, 0
    return count


@kernel_helper
def _sum_margins(
    margins: NDArray[np.int8], opponent: RangeFeatures, count: int, sums: FloatArray
) -> None:
    """Write each hand's mean margin against the tier that is listed, adding four rows at a time."""
    for hand in range(len(sums)):
        sums[hand] = 0
    members, weights = opponent.members, opponent.member_weights
    for place in range(0, count, _ROWS_AT_ONCE):
        first, second = margins[members[place]], margins[members[place + 1]]
        third, fourth = margins[members[place + 2]], margins[members[place + 3]]
        factors = weights[place], weights[place + 1], weights[place + 2], weights[place + 3]
        for hand in range(len(sums)):
            sums[hand] += (
                np.float32(first[hand]) * factors[0] + np.float32(second[hand]) * factors[1]
            ) + (np.float32(third[hand]) * factors[2] + np.float32(fourth[hand]) * factors[3])


@kernel_helper
def finish_features(tables: BoardTables, features: BothFeatures, betting: FloatArray) -> None:
    """Fill in the rest, once both players have their equities. `betting` is [player, input]."""
    for player in range(2):
        _sum_made_levels(tables, tables.players[player], features[player])
    for player in range(2):
        hands, own, opponent = tables.players[player], features[player], features[1 - player]
        width = padded(len(hands.indices))
        for hand, level in enumerate(hands.made_levels):
            own.hands[u64(_OWN_RANK * width + hand)] = (own.tops[hand] + own.bottoms[hand]) / 2
            own.hands[u64(_MADE_RANKS * width + hand)] = own.made_sums[level]
            own.hands[u64((_MADE_RANKS + 1) * width + hand)] = opponent.made_sums[level]
        for moment in range(MOMENTS):
            row = (_MOMENTS + moment) * width
            for hand in range(0, width, WIDE):
                store(own.hands, row + hand, load_wide(hands.moments[moment], hand))
        for place in range(_SUMMARY):
            is_mean = place < HAND_FEATURES
            row = (place if is_mean else EQUITY) * width
            level = 0.0 if is_mean else _EQUITY_LEVELS[place - HAND_FEATURES]
            own.context[place] = _mean_excess(own, row, width, level)
            opponent.context[_SUMMARY + place] = own.context[place]
        for place in range(BETTING_INPUTS):
            own.context[2 * _SUMMARY + place] = betting[player, place]


@kernel_helper
def _sum_made_levels(tables: BoardTables, hands: PlayerTables, own: RangeFeatures) -> None:
    for level in range(tables.made_levels):
        own.made_sums[level] = 0
    for hand, level in enumerate(hands.made_levels):
        own.made_sums[level] += own.weights[hand]
    weaker = 0.0
    for level in range(tables.made_levels):
        equal = own.made_sums[level]
        own.made_sums[level] = weaker + equal / 2
        weaker += equal


@kernel_helper
def _mean_excess(own: RangeFeatures, row: int, width: int, level: float) -> float:
    total = load_wide(own.weights, 0) * 0.0
    for hand in range(0, width, WIDE):
        total += max(load_wide(own.hands, row + hand) - level, 0.0) * load_wide(own.weights, hand)
    mean: float = lane_sum(total)
    return mean
