"""Exact heads-up equity of two-card hands, by counting boards in groups and not one at a time.

Without flushes, only ranks would matter. The 2,598,960 boards have just 6,175 *patterns* of ranks,
and how many boards have a pattern follows from the ranks that the two hands take out of the deck.
So the first step counts all showdowns as if there were no flushes.

A board has three cards of at most one suit, so each suit's flushes can then be put right alone. In
that step a card's *kind* is its rank, and whether it is of that suit. A pattern is the kinds of the
cards to come, and the *class* of a hand is the kinds of its two cards. Wherever either hand has a
flush, the result by ranks is taken back and the true one is added. Suits that the known cards and
the ranges treat alike share this work.

A pattern that draws m of the n cards of a kind has C(n, m) ways to do so. A hand that takes one of
them leaves C(n - 1, m), which is (n - m) / n as many. All counts are whole numbers, so the weights
of the hands come in only at the end.
"""

import functools
import itertools
import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from upcard.core.errors import InputError
from upcard.core.progress import OnProgress, Progress
from upcard.jit.kernels import i64, kernel, kernel_helper, u64
from upcard.poker.combos import BOARD_SIZE, all_combos, mask_of
from upcard.poker.equities.matchup import EVERY_DEAL_CONFLICTS, Matchup, Tally
from upcard.poker.evaluator.incremental import FLUSH_CARDS, flush_strength, strength_by_ranks
from upcard.poker.evaluator.tables import CARD_MASK, RANK_COUNT, RANK_KEY, SUIT_COUNT
from upcard.runtime.executors import Workers, even_chunks

_HAND_SIZE = 2
_NO_SUIT = -1

# A kind is a rank, plus RANK_COUNT for a card of the suit in question.
_KIND_COUNT = 2 * RANK_COUNT
_KIND_KEY = np.tile(RANK_KEY, 2).astype(np.uint64)
_KIND_MASK = np.append([0] * RANK_COUNT, 1 << np.arange(RANK_COUNT)).astype(np.uint64)

_BY_RANKS, _WITH_FLUSHES = range(2)
_FIRST_WINS, _TIES = range(2)

_BLOCK_PATTERNS = 1024
_CHUNK_PATTERNS = 8 * _BLOCK_PATTERNS

# Nanoseconds on one core.
_NS_TO_START = 400_000
_NS_PER_PAIR_OF_HANDS = 25
_NS_PER_PATTERN = 25
_NS_PER_HAND_ON_A_PATTERN = 0.6

_Counts = NDArray[np.int32]
_Kinds = NDArray[np.uint8]


class _SuitView(NamedTuple):
    """A matchup in which only one suit is told from the others, or none.

    Attributes:
        in_deck: How many cards of each kind are neither on the board nor dead.
        board: The kinds of the known board cards.
        classes: [class, card]: the first player's classes, and then the second's.
        first_classes: How many of them are the first player's.
        has_suit: False in the step that ignores flushes.
    """

    in_deck: NDArray[np.int16]
    board: _Kinds
    classes: _Kinds
    first_classes: int
    has_suit: bool

    def identity(self) -> tuple[object, ...]:
        """Return a key that is equal for views that give the same counts."""
        return tuple(each.tobytes() if isinstance(each, np.ndarray) else each for each in self)


class _PatternBlock(NamedTuple):
    """Scratch for one block of patterns, which are the last axis of each array but `flush_ends`.

    Attributes:
        key, mask: The evaluator's key of the whole board, and its ranks in the suit.
        drawn: [kind]: how many cards of it the pattern has.
        boards: The number of boards that have the pattern.
        boards_left: [class]: those of them that share no card with a hand of the class.
        strengths: [`_BY_RANKS` or `_WITH_FLUSHES`, class]
        flush_ends: For each class, the end of the patterns on which it has a flush.
    """

    key: NDArray[np.uint64]
    mask: NDArray[np.uint64]
    drawn: NDArray[np.int16]
    boards: NDArray[np.int16]
    boards_left: NDArray[np.int16]
    strengths: NDArray[np.int16]
    flush_ends: NDArray[np.int64]


def patterns_seconds(matchup: Matchup, boards: float) -> float:
    """Estimate how long `patterns_tally` takes on one core. It does not depend on `boards`."""
    if [player.size for player in matchup.players] != [_HAND_SIZE] * 2:
        return math.inf
    first, second = (player.combo_count for player in matchup.players)
    on_board = np.bincount(np.array(matchup.board, int) % SUIT_COUNT, minlength=SUIT_COUNT)
    patterns = sum(len(_patterns(len(matchup.board), suited)) for suited in on_board.tolist())
    per_pattern = _NS_PER_PATTERN + _NS_PER_HAND_ON_A_PATTERN * (first + second)
    return (_NS_TO_START + _NS_PER_PAIR_OF_HANDS * first * second + patterns * per_pattern) * 1e-9


def patterns_tally(matchup: Matchup, workers: Workers, progress: OnProgress) -> Tally:
    """Return the tally of two players over all runouts."""
    first, second = matchup.players
    can_meet = first.mask[:, None] & second.mask == 0
    if not can_meet.any():
        raise InputError(EVERY_DEAL_CONFLICTS)

    views = [_suit_view(matchup, suit) for suit in (_NO_SUIT, *range(SUIT_COUNT))]
    by_classes = _count_views([view for view, _ in views], workers, progress)
    by_hands = np.zeros((2, *can_meet.shape), np.int32)
    for view, (first_class, second_class) in views:
        if (counts := by_classes.get(view.identity())) is not None:
            by_hands += counts.take(second_class, axis=2).take(first_class, axis=1)

    dealt = can_meet * np.int32(math.comb(matchup.undealt, matchup.to_come))
    first_wins, ties = by_hands * can_meet
    second_wins = dealt - first_wins - ties
    sums = [
        np.append(
            first.weight * np.einsum("ij,j->i", for_first, second.weight),
            second.weight * np.einsum("ij,i->j", for_second, first.weight),
        )
        for for_first, for_second in ((dealt, dealt), (first_wins, second_wins), (ties, ties))
    ]
    return np.stack([*sums, sums[-1] / 2], axis=1)


def _suit_view(matchup: Matchup, suit: int) -> tuple[_SuitView, list[NDArray[np.intp]]]:
    """Return the view of one suit, and for each player the class of each of its hands."""
    ranks, suits = np.divmod(np.arange(len(CARD_MASK)), SUIT_COUNT)
    kind_of = (ranks + RANK_COUNT * (suits == suit)).astype(np.uint8)
    is_in_deck = CARD_MASK & (mask_of(matchup.board) | matchup.dead) == 0
    classes, class_of_hands = [], []
    for player in matchup.players:
        one, other = kind_of[all_combos(_HAND_SIZE).cards[player.combo]].T.astype(np.intp)
        codes = _KIND_COUNT * np.minimum(one, other) + np.maximum(one, other)
        distinct = np.flatnonzero(np.bincount(codes))
        classes.append(distinct)
        class_of_hands.append(distinct.searchsorted(codes))
    view = _SuitView(
        in_deck=np.bincount(kind_of[is_in_deck], minlength=_KIND_COUNT).astype(np.int16),
        board=np.sort(kind_of[list(matchup.board)]),
        classes=np.column_stack(np.divmod(np.concatenate(classes), _KIND_COUNT)).astype(np.uint8),
        first_classes=len(classes[0]),
        has_suit=suit != _NO_SUIT,
    )
    return view, class_of_hands


@functools.cache
def _patterns(known: int, known_in_suit: int | None) -> _Kinds:
    """Return [pattern, card to come], from the most cards of the suit to the fewest.

    These are the patterns on which a hand could have a flush, after `known` board cards of which
    `known_in_suit` are of the suit. With None, they are all the patterns of ranks alone.
    """
    to_come = BOARD_SIZE - known
    suited_counts = range(1)
    if known_in_suit is not None:
        suited_counts = range(max(FLUSH_CARDS - _HAND_SIZE - known_in_suit, 0), to_come + 1)
    parts = [np.zeros((0, to_come), np.uint8)]
    for count in reversed(suited_counts):
        in_suit = itertools.combinations(range(RANK_COUNT, _KIND_COUNT), count)
        outside = itertools.combinations_with_replacement(range(RANK_COUNT), to_come - count)
        suited, others = (np.array(list(each), np.uint8) for each in (in_suit, outside))
        pairs = suited.repeat(len(others), axis=0), np.tile(others, (len(suited), 1))
        parts.append(np.hstack(pairs))
    return np.concatenate(parts)


def _count_views(
    views: list[_SuitView], workers: Workers, progress: OnProgress
) -> dict[tuple[object, ...], _Counts]:
    """Return what `_count_chunk` gives over all patterns, for each distinct view that has any."""
    chunks = []
    for view in {view.identity(): view for view in views}.values():
        in_suit = int(np.count_nonzero(view.board >= RANK_COUNT)) if view.has_suit else None
        patterns = _patterns(len(view.board), in_suit)
        parts = even_chunks(len(patterns), _CHUNK_PATTERNS)
        chunks += [(view, patterns[part.start : part.stop]) for part in parts if part]
    totals: dict[tuple[object, ...], _Counts] = {}
    for done, counts in enumerate(workers.map(_count_chunk, chunks)):
        view, _ = chunks[done]
        totals[view.identity()] = counts + totals.get(view.identity(), 0)
        progress(Progress(done + 1, len(chunks)))
    return totals


def _count_chunk(chunk: tuple[_SuitView, _Kinds]) -> _Counts:
    """Return [`_FIRST_WINS` or `_TIES`, first class, second class]: what a view adds to them."""
    view, patterns = chunk
    length, classes = min(len(patterns), _BLOCK_PATTERNS), len(view.classes)
    block = _PatternBlock(
        key=np.empty(length, np.uint64),
        mask=np.empty(length, np.uint64),
        drawn=np.empty((_KIND_COUNT, length), np.int16),
        boards=np.empty(length, np.int16),
        boards_left=np.empty((classes, length), np.int16),
        strengths=np.empty((2, classes, length), np.int16),
        flush_ends=np.empty(classes, np.int64),
    )
    counts = np.zeros((2, view.first_classes, classes - view.first_classes), np.int32)
    _count_patterns(view, patterns, block, counts)
    return counts


@kernel_helper
def _read_patterns(view: _SuitView, patterns: _Kinds, block: _PatternBlock) -> None:
    for pattern in range(len(patterns)):
        key = mask = u64(0)
        for kind in view.board:
            key += _KIND_KEY[kind]
            mask |= _KIND_MASK[kind]
        for kind in range(_KIND_COUNT):
            block.drawn[kind, pattern] = 0
        in_order = orders = 1
        for kind in patterns[pattern]:
            key += _KIND_KEY[kind]
            mask |= _KIND_MASK[kind]
            in_order *= view.in_deck[kind] - block.drawn[kind, pattern]
            block.drawn[kind, pattern] += 1
            orders *= block.drawn[kind, pattern]
        block.key[pattern], block.mask[pattern] = key, mask
        block.boards[pattern] = in_order / orders


@kernel_helper
def _evaluate_class(view: _SuitView, number: int, length: int, block: _PatternBlock) -> None:
    """Fill in one class's rows of the block, for its first `length` patterns."""
    one, other = view.classes[number, 0], view.classes[number, 1]
    ones, others = view.in_deck[one], view.in_deck[other] - (one == other)
    boards_left = block.boards_left[number]
    for pattern in range(u64(length)):
        spared = (ones - block.drawn[one, pattern]) * (others - block.drawn[other, pattern])
        # Vector units divide floats but not integers. The quotient is exact.
        in_order = np.float32(np.int32(block.boards[pattern] * spared))
        boards_left[pattern] = np.int32(in_order / np.float32(ones * others))

    hand_key, hand_mask = _KIND_KEY[one] + _KIND_KEY[other], _KIND_MASK[one] | _KIND_MASK[other]
    flush_end = 0
    for pattern in range(u64(length)):
        # A pattern that the hand blocks may have five of a rank, which no table has room for.
        key = (block.key[pattern] + hand_key) * u64(boards_left[pattern] > 0)
        by_ranks = strength_by_ranks((key, u64(0)))
        flush = flush_strength(block.mask[pattern] | hand_mask, i64(0))
        block.strengths[_BY_RANKS, number, pattern] = by_ranks
        block.strengths[_WITH_FLUSHES, number, pattern] = max(by_ranks, flush)
        flush_end = i64(pattern) + 1 if flush else flush_end
    block.flush_ends[number] = flush_end


@kernel_helper
def _compare_classes(
    view: _SuitView, first: int, second: int, length: int, block: _PatternBlock
) -> tuple[int, int]:
    """Return what the block's first `length` patterns add to the wins and ties of two classes."""
    one, other = view.classes[second, 0], view.classes[second, 1]
    taken_0, taken_1 = view.classes[first, 0], view.classes[first, 1]
    ones = view.in_deck[one] - (one == taken_0) - (one == taken_1)
    others = view.in_deck[other] - (other == taken_0) - (other == taken_1) - (other == one)
    if ones <= 0 or others <= 0:
        return 0, 0
    by_ranks, with_flushes = block.strengths[_BY_RANKS], block.strengths[_WITH_FLUSHES]
    # The casts keep the lanes narrow. A product is at most 4^5 boards times 4 times 4.
    taken_back = np.int16(view.has_suit)
    wins = ties = np.int32(0)
    for pattern in range(u64(length)):
        spared = (ones - block.drawn[one, pattern]) * (others - block.drawn[other, pattern])
        boards = np.int32(np.int16(block.boards_left[first, pattern] * spared))
        old, opposing_old = by_ranks[first, pattern], by_ranks[second, pattern]
        new, opposing_new = with_flushes[first, pattern], with_flushes[second, pattern]
        more_wins = np.int16((new > opposing_new) - taken_back * (old > opposing_old))
        more_ties = np.int16((new == opposing_new) - taken_back * (old == opposing_old))
        wins = np.int32(wins + boards * more_wins)
        ties = np.int32(ties + boards * more_ties)
    return wins // (ones * others), ties // (ones * others)


@kernel
def _count_patterns(
    view: _SuitView, patterns: _Kinds, block: _PatternBlock, counts: _Counts
) -> None:
    for start in range(0, len(patterns), _BLOCK_PATTERNS):
        length = min(_BLOCK_PATTERNS, len(patterns) - start)
        _read_patterns(view, patterns[start : start + length], block)
        for number in range(len(view.classes)):
            _evaluate_class(view, u64(number), length, block)
        for first in range(view.first_classes):
            for second in range(view.first_classes, len(view.classes)):
                flush_end = max(block.flush_ends[first], block.flush_ends[second])
                if end := flush_end if view.has_suit else length:
                    wins, ties = _compare_classes(view, u64(first), u64(second), end, block)
                    counts[_FIRST_WINS, first, second - view.first_classes] += wins
                    counts[_TIES, first, second - view.first_classes] += ties
