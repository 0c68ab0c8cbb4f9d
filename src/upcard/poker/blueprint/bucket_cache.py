"""Remembering the buckets of one deal, which a traversal needs again in each of its branches."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from upcard.jit.kernels import i64, kernel_helper, u64
from upcard.jit.streams import open_stream
from upcard.poker.blueprint.card_abstraction import (
    BUCKET_SCRATCH,
    CHOICE,
    CardAbstraction,
    choose,
    sight_for,
)
from upcard.poker.rules.hand_rules import HandRules
from upcard.poker.rules.records import Record

_SLOTS = 512


class BucketCache(NamedTuple):
    """A hash table in which a new entry replaces any that had its slot. Each thread has its own."""

    cards: CardAbstraction
    sight: NDArray[Any]
    scratch: NDArray[Any]
    hashes: NDArray[np.uint64]
    choices: NDArray[Any]


def new_bucket_cache(cards: CardAbstraction, rules: HandRules) -> BucketCache:
    """Return an empty cache."""
    sight, scratch = sight_for(rules, cards.sees_suits), np.zeros(1, BUCKET_SCRATCH)
    return BucketCache(cards, sight, scratch, np.zeros(_SLOTS, np.uint64), np.zeros(_SLOTS, CHOICE))


@kernel_helper
def cached_choice(
    cache: BucketCache, hand: Record, asked: tuple[int, int, bool], deal_key: int
) -> Record:
    """Return the `CHOICE` that `choose` would fill in. `deal_key` must differ for each deal."""
    stage, seat, _ = asked
    announced = i64(hand.announced[0]) << 8 | i64(hand.announced[1])
    small_facts = ((announced << 8 | i64(hand.hole_sizes[1 - seat])) << 8 | stage) << 1 | seat
    hashed = open_stream(deal_key ^ hand.masks[seat], small_facts)
    hashed = open_stream(hashed ^ hand.masks[2], i64(hand.seen[seat]))
    slot = hashed % u64(_SLOTS)
    if cache.hashes[slot] != hashed:
        cache.hashes[slot] = hashed
        choose(cache.cards, cache.sight[0], cache.scratch[0], hand, asked, cache.choices[slot])
    return cache.choices[slot]
