"""What a pass does at a decision node, for 8 infosets (one for each hand) at a time.

On the way down, the opponent's strategy splits its reach probabilities among its actions. On the
way up, the traverser's strategy mixes its actions' counterfactual values, and the difference
between each action's value and that mix is added to the action's cumulative regret.

No strategy is stored as such. Regret matching computes it when it is needed: in proportion to the
positive part of a table's entries, or uniform where none is positive.
"""

from collections.abc import Callable
from typing import NamedTuple

from upcard.jit.kernels import kernel_helper
from upcard.jit.simd_floats import (
    LANES,
    FloatArray,
    StoredFloats,
    add_to,
    broadcast,
    load,
    prefetch,
    store,
    store_one,
)
from upcard.learn.cfr.regrets import NEGLIGIBLE, Discount, discounted

UPDATE, EVALUATE, BEST_RESPONSE = range(3)
"""The traverser updates its regrets, follows its strategy, or takes each hand's best action."""

# A player's table entries lie in the order of the visits. The way up runs backwards through each
# visit, so it prefetches far enough ahead to reach a later one.
_PREFETCH_GOING_DOWN = 1024
_PREFETCH_GOING_UP = 32768


class CfrTables(NamedTuple):
    """Arrays with an entry for each action of each infoset. A decision's are [action, hand].

    Attributes:
        strategy: What regret matching is applied to. For the current strategy it is `regrets`
            itself, or the predicted regrets. For the average strategy it is `strategy_sums`.
        regrets: The cumulative regrets.
        strategy_sums: The player's own reach of each action, summed over the iterations.
    """

    strategy: StoredFloats
    regrets: StoredFloats
    strategy_sums: StoredFloats


class PassSpec(NamedTuple):
    """What one pass over the tree does. The last three fields matter only in the mode `UPDATE`."""

    traverser: int
    mode: int
    discount: Discount = Discount(keep_positive=1.0, keep_negative=1.0, strategy_weight=0.0)
    is_predictive: bool = False
    lookahead: float = 0.0


class DecisionOffsets(NamedTuple):
    """Where the numbers of one decision on one board lie.

    Attributes:
        table: Where its entries begin in each of the `CfrTables`.
        width: The number of hands, padded to whole vectors.
        row: Where its reach is read on the way down, or its values are written on the way up.
        first_child: Where the row of its first action begins.
        stride: The distance from one row to the next.
    """

    table: int
    width: int
    row: int
    first_child: int
    stride: int


_Loop = Callable[[CfrTables, FloatArray, DecisionOffsets, PassSpec, int], None]


def _specialised_loops(fixed_actions: int) -> tuple[_Loop, _Loop]:
    """Return the loops for this many actions, which the compiler unrolls, or for any number if 0.

    In both, `is_uniform` is 1 in the lanes whose hand has no positive weight, and 0 in the others.
    Multiplying by it takes the place of a branch.
    """

    def split(
        tables: CfrTables, rows: FloatArray, offsets: DecisionOffsets, spec: PassSpec, count: int
    ) -> None:
        table, width, row, first_child, stride = offsets
        actions = fixed_actions if fixed_actions else count
        for hand in range(0, width, LANES):
            total = broadcast(0.0)
            for action in range(actions):
                total += max(load(tables.strategy, table + action * width + hand), 0.0)
            is_uniform = total < NEGLIGIBLE
            reach_per_weight = load(rows, row + hand) / (is_uniform * actions + total)
            for action in range(actions):
                entry = table + action * width + hand
                reach = (max(load(tables.strategy, entry), 0.0) + is_uniform) * reach_per_weight
                store(rows, first_child + action * stride + hand, reach)
                prefetch(tables.strategy, entry + _PREFETCH_GOING_DOWN)
                if spec.mode == UPDATE:
                    prefetch(tables.strategy_sums, entry + _PREFETCH_GOING_DOWN)
                    add_to(tables.strategy_sums, entry, reach * spec.discount.strategy_weight)

    def mix(
        tables: CfrTables, rows: FloatArray, offsets: DecisionOffsets, spec: PassSpec, count: int
    ) -> None:
        table, width, row, first_child, stride = offsets
        actions = fixed_actions if fixed_actions else count
        for hand in range(0, width, LANES):
            total = weighted_sum = plain_sum = broadcast(0.0)
            for action in range(actions):
                entry = table + action * width + hand
                prefetch(tables.strategy, entry + _PREFETCH_GOING_UP)
                weight = max(load(tables.strategy, entry), 0.0)
                action_value = load(rows, first_child + action * stride + hand)
                total = total + weight
                weighted_sum = weight * action_value + weighted_sum
                plain_sum = plain_sum + action_value
            is_uniform = total < NEGLIGIBLE
            value = (is_uniform * plain_sum + weighted_sum) / (is_uniform * actions + total)
            if spec.mode == UPDATE:
                total = gain = broadcast(0.0)
                for action in range(actions):
                    entry = table + action * width + hand
                    regret = load(rows, first_child + action * stride + hand) - value
                    cumulative = discounted(load(tables.regrets, entry) + regret, spec.discount)
                    store(tables.regrets, entry, cumulative)
                    if spec.is_predictive:
                        cumulative = cumulative + regret
                        store(tables.strategy, entry, cumulative)
                    weight = max(cumulative, 0.0)
                    total = total + weight
                    gain = weight * regret + gain
                if spec.lookahead:
                    value = gain / (total + NEGLIGIBLE) * spec.lookahead + value
            store(rows, row + hand, value)

    return kernel_helper(split), kernel_helper(mix)


_split_any, _mix_any = _specialised_loops(0)
_split_two, _mix_two = _specialised_loops(2)
_split_three, _mix_three = _specialised_loops(3)


@kernel_helper
def split_reach(
    tables: CfrTables, rows: FloatArray, offsets: DecisionOffsets, spec: PassSpec, actions: int
) -> None:
    """Split the opponent's reach among its actions. An update also adds it to the strategy sums."""
    if actions == 2:
        _split_two(tables, rows, offsets, spec, actions)
    elif actions == 3:
        _split_three(tables, rows, offsets, spec, actions)
    else:
        _split_any(tables, rows, offsets, spec, actions)


@kernel_helper
def mix_values(
    tables: CfrTables, rows: FloatArray, offsets: DecisionOffsets, spec: PassSpec, actions: int
) -> None:
    """Mix the traverser's action values by its strategy. An update also changes the regrets."""
    if actions == 2:
        _mix_two(tables, rows, offsets, spec, actions)
    elif actions == 3:
        _mix_three(tables, rows, offsets, spec, actions)
    else:
        _mix_any(tables, rows, offsets, spec, actions)


@kernel_helper
def sum_or_max_values(
    rows: FloatArray, offsets: DecisionOffsets, actions: int, is_best_response: bool
) -> None:
    """Give a decision the greatest of its children's values in a best response, or else their sum.

    The sum is right at the opponent's decisions, whose strategy is already part of the reach.
    """
    _, width, row, first_child, stride = offsets
    source = first_child
    # Only a forced move visits action 0. Its one child is copied, as the maximum with itself.
    for action in range(min(1, actions - 1), actions):
        child = first_child + action * stride
        for hand in range(0, width, LANES):
            so_far = load(rows, source + hand)
            value = load(rows, child + hand)
            combined = max(so_far, value) if is_best_response or not action else so_far + value
            store(rows, row + hand, combined)
        source = row


@kernel_helper
def apply_lock(
    tables: CfrTables,
    rows: FloatArray,
    offsets: DecisionOffsets,
    spec: PassSpec,
    actions: int,
    frequencies: FloatArray,
) -> None:
    """Overrule what the pass chose for the hands that have locked `frequencies`, [action, hand]."""
    table, width, row, first_child, stride = offsets
    for hand in range(width):
        total = value = 0.0
        for action in range(actions):
            frequency = frequencies[action * width + hand]
            total += frequency
            value += frequency * rows[first_child + action * stride + hand]
        if total:
            rows[row + hand] = value
            if spec.mode == UPDATE:
                for action in range(actions):
                    entry = action * width + hand
                    store_one(tables.strategy, table + entry, frequencies[entry])
                    store_one(tables.regrets, table + entry, frequencies[entry])
