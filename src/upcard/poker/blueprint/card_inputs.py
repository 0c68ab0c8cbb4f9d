"""The inputs of the feature network: all that one seat knows about the cards, as a few set bits.

An input is a small number within a *group*, such as the category of the made hand. None of them
names a variant or says what is good, since the network learns that from the variant's payoffs. They
do not tell suits apart unless the rules might. Stored blueprints rely on every one of them.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from upcard.jit.intrinsics import bit_count, trailing_zeros
from upcard.jit.kernels import i64, kernel_helper, short_kernel, u64
from upcard.poker.evaluator.scores import Multiples, multiples_of, unsuited_score, with_ranks
from upcard.poker.evaluator.tables import (
    ACE,
    ALL_RANKS,
    CARD_MASK,
    CATEGORIES,
    CATEGORY_SHIFT,
    MASK_BITS_PER_SUIT,
    MIN_CARDS,
    ONE_RANK_IN_ALL_SUITS,
    RANK_COUNT,
    STRAIGHT_OUTS,
    STRAIGHT_TOP,
    SUIT_COUNT,
)
from upcard.poker.rules.records import ANNOUNCEMENT_CODES, Record

GROUP_SIZE = 256
# These describe hole cards beside a board. For a discard, a second set of them follows.
(
    _RANK_MATCHES,
    _RANK_AND_SUIT,
    _PLACE_ON_BOARD,
    _FLUSH,
    _CATEGORIES,
    _STRAIGHTS,
    _PERCENTILE,
    _PERCENTILE_AND_FLUSH,
    _MADE_HAND_GROUPS,
) = range(9)
(
    _SEATS,
    _BOARD_RANKS,
    _CHOSEN_CARD,
    _SEEN_CARDS,
    _SEEN_HAND,
    _ANNOUNCEMENTS,
    _SUITS,
    _CARDS,
    _OWN_SYMBOLS,
    _OWN_SYMBOL_MATCHES,
    _THEIR_SYMBOLS,
    _THEIR_SYMBOL_MATCHES,
    _GROUPS,
) = range(2 * _MADE_HAND_GROUPS, 2 * _MADE_HAND_GROUPS + 13)
INPUT_COUNT = _GROUPS * GROUP_SIZE

NO_CARD = -1
_MAX_SET_INPUTS = 400
_CATEGORY_COUNT = len(CATEGORIES)
_PERCENTILE_STEPS, _COARSE_STEP = 96, 6
_DESCRIBED_BOARD_CARDS = 8
_RANK_PAIRS = RANK_COUNT * (RANK_COUNT + 1) // 2
_KEPT_BOARDS = 16

INPUTS = np.dtype([("count", np.int64), ("rows", np.int32, _MAX_SET_INPUTS)], align=True)
"""The inputs that are set."""

SIGHT = np.dtype(
    [
        ("deck", np.uint64),
        ("sees_suits", np.bool_),
        ("secret_length", np.int64),
        ("knows_their_secret", np.uint8, 2),
        # For some recent boards, the score of each pair of ranks, and its combos.
        ("boards", np.uint64, _KEPT_BOARDS),
        ("scores", np.int32, (_KEPT_BOARDS, _RANK_PAIRS)),
        ("combos", np.int32, (_KEPT_BOARDS, _RANK_PAIRS)),
    ],
    align=True,
)
"""What a seat can tell apart in a variant, and the scratch space for describing it."""


def new_sight(deck: np.uint64, sees_suits: bool, secret_length: int) -> NDArray[Any]:
    """Return an array of one `SIGHT`. `deck` is the mask of its cards."""
    sight = np.zeros(1, SIGHT)
    sight["deck"], sight["sees_suits"], sight["secret_length"] = deck, sees_suits, secret_length
    sight["boards"] = np.iinfo(np.uint64).max
    return sight


def _straight_progress_table() -> NDArray[np.int64]:
    """Return, for each rank set, a number from 0 to 7 that grows as it nears a straight."""
    ranks = np.arange(ALL_RANKS + 1)
    with_low_ace = ranks << 1 | ranks >> ACE
    runs = np.arange(RANK_COUNT + 2 - MIN_CARDS)[:, None]
    held = np.bitwise_count(with_low_ace >> runs & 2**MIN_CARDS - 1)
    runner_runners = (held == MIN_CARDS - 2).sum(axis=0)
    outs = np.bitwise_count(STRAIGHT_OUTS[ranks]).astype(np.int64)
    progress = np.where(outs, 4 + outs.clip(max=2), runner_runners.clip(max=4))
    return np.where(STRAIGHT_TOP > 0, 7, progress)


_STRAIGHT_PROGRESS = _straight_progress_table()


@short_kernel
def describe(sight: Record, hand: Record, seat: int, chosen: int, inputs: Record) -> None:
    """Set the inputs of a seat's view. `chosen` is a card that it might give up, or `NO_CARD`."""
    inputs.count = 0
    hole, board = hand.masks[seat], hand.masks[2]
    own_size, their_size = min(hand.hole_sizes[seat], 7), min(hand.hole_sizes[1 - seat], 7)
    _set(inputs, i64(_SEATS), (seat * 8 + own_size) * 8 + their_size)
    for place in range(min(hand.board_size, _DESCRIBED_BOARD_CARDS)):
        _set(inputs, i64(_BOARD_RANKS), place * RANK_COUNT + hand.board[place] // SUIT_COUNT)

    if chosen == NO_CARD:
        _describe_made_hand(sight, hole, board, i64(0), inputs)
    else:
        # The rules may take the card out of play, or let the opponent use it too.
        card = CARD_MASK[u64(chosen)]
        _set(inputs, i64(_CHOSEN_CARD), _rank_and_suit(trailing_zeros(card), hole, board))
        _describe_made_hand(sight, hole & ~card, board, i64(0), inputs)
        _describe_made_hand(sight, hole & ~card, board | card, i64(_MADE_HAND_GROUPS), inputs)
        hole &= ~card

    _describe_seen_cards(hand.seen[seat] & ~(hole | board), hole, board, inputs)
    for is_theirs in range(2):
        whose = seat ^ is_theirs
        code = hand.announced[whose]
        if code:
            _set(inputs, i64(_ANNOUNCEMENTS), is_theirs * ANNOUNCEMENT_CODES + code)
        if not is_theirs or sight.knows_their_secret[seat]:
            group = _THEIR_SYMBOLS if is_theirs else _OWN_SYMBOLS
            for place in range(sight.secret_length):
                _describe_symbol(place, i64(hand.secrets[whose, place]), hole, board, group, inputs)
    if sight.sees_suits:
        _describe_suits(hand, hole, board, inputs)


@kernel_helper
def _set(inputs: Record, group: int, number: int) -> None:
    inputs.rows[inputs.count] = group * GROUP_SIZE + number
    inputs.count += 1


@kernel_helper
def _of_rank(cards: int, rank: int) -> int:
    """Count the cards of a mask that have a rank."""
    return i64(bit_count(cards >> u64(rank) & u64(ONE_RANK_IN_ALL_SUITS)))


@kernel_helper
def _ranks_in_suit(cards: int, suit: int) -> int:
    return i64(cards >> u64(MASK_BITS_PER_SUIT * suit) & u64(ALL_RANKS))


@kernel_helper
def _of_suit(cards: int, suit: int) -> int:
    """Count the cards of a mask that have a suit, up to five."""
    return min(i64(bit_count(_ranks_in_suit(cards, suit))), MIN_CARDS)


@kernel_helper
def _rank_and_suit(bit: int, hole: int, board: int) -> int:
    """Return the rank of a card of `hole`, with how many of its suit are there and on the board."""
    suit, rank = divmod(i64(bit), MASK_BITS_PER_SUIT)
    return (rank * 3 + min(_of_suit(hole, suit), 3) - 1) * 6 + _of_suit(board, suit)


@short_kernel
def _describe_made_hand(sight: Record, hole: int, board: int, first: int, inputs: Record) -> None:
    """Set the inputs of the groups from `first` on, which say what hole cards make with a board."""
    board_ranks, all_ranks = multiples_of(board), multiples_of(hole | board)
    board_category = unsuited_score(board_ranks) >> CATEGORY_SHIFT
    score = unsuited_score(all_ranks)
    cards = hole
    while cards:
        bit = trailing_zeros(cards)
        cards &= cards - u64(1)
        rank = i64(bit) % MASK_BITS_PER_SUIT
        on_board, twins = _of_rank(board, rank), min(_of_rank(hole, rank) - 1, 2)
        above = min(i64(bit_count(board_ranks[0] >> rank + 1)), 5)
        matches = min(on_board, 2) * 2 + min(twins, 1)
        _set(inputs, first + _RANK_MATCHES, (rank * 4 + on_board) * 3 + twins)
        _set(inputs, first + _RANK_AND_SUIT, _rank_and_suit(bit, hole, board))
        _set(inputs, first + _PLACE_ON_BOARD, (above * 6 + matches) * 4 + min(board_category, 3))

    most_on_board = most_in_all = 0
    for suit in range(SUIT_COUNT):
        on_board, in_all = _of_suit(board, suit), _of_suit(hole | board, suit)
        most_on_board, most_in_all = max(most_on_board, on_board), max(most_in_all, in_all)
        held = _ranks_in_suit(hole, suit)
        if held and in_all >= MIN_CARDS - 2:
            missing = _ranks_in_suit(sight.deck & ~(hole | board), suit)
            better = min(_count_above(missing, held), 9)
            _set(inputs, first + _FLUSH, (better * 3 + MIN_CARDS - in_all) * 6 + on_board)

    categories = (score >> CATEGORY_SHIFT) * _CATEGORY_COUNT + board_category
    straights = _STRAIGHT_PROGRESS[u64(all_ranks[0])] * 8 + _STRAIGHT_PROGRESS[u64(board_ranks[0])]
    # The steps are finer among the best hands, where more chips are at stake.
    share_above = _share_of_better_rank_pairs(sight, board, board_ranks, score)
    percentile = min(int(_PERCENTILE_STEPS * math.sqrt(share_above)), _PERCENTILE_STEPS - 1)
    flushes = max(most_on_board - 1, 0) * 2 + (most_in_all == MIN_CARDS)
    _set(inputs, first + _CATEGORIES, categories)
    _set(inputs, first + _STRAIGHTS, straights)
    _set(inputs, first + _PERCENTILE, percentile)
    _set(inputs, first + _PERCENTILE_AND_FLUSH, percentile // _COARSE_STEP * 10 + flushes)


@kernel_helper
def _count_above(ranks: int, others: int) -> int:
    """Count the ranks of a set that are above all of the `others`."""
    for shift in (1, 2, 4, 8):
        others |= others >> shift
    return i64(bit_count(ranks & ~others))


@kernel_helper
def _slot_and_key(board: int) -> tuple[int, int]:
    """Return where a board's scores are kept, and a number for its ranks, which decide them.

    A board and the 13 that one more rank makes of it, as in a discard, all have different slots.
    """
    total = key = u64(0)
    while board:
        rank = trailing_zeros(board) % u64(MASK_BITS_PER_SUIT)
        board &= board - u64(1)
        total += rank + u64(1)
        key += u64(1) << rank * u64(SUIT_COUNT)
    return total % u64(_KEPT_BOARDS), key


@kernel_helper
def _share_of_better_rank_pairs(sight: Record, board: int, ranks: Multiples, score: int) -> float:
    """Return the share of two-card hands that beat a score, without flushes. A tie counts half."""
    slot, key = _slot_and_key(board)
    if sight.boards[slot] != key:
        sight.boards[slot] = key
        _score_rank_pairs(sight, board, ranks, slot)
    twice_better = total = 0
    for pair in range(_RANK_PAIRS):
        theirs, combos = sight.scores[slot, pair], sight.combos[slot, pair]
        twice_better += combos * ((theirs > score) + (theirs >= score))
        total += combos
    return twice_better / max(2 * total, 1)


@short_kernel
def _score_rank_pairs(sight: Record, board: int, ranks: Multiples, slot: int) -> None:
    left, pair = sight.deck & ~board, 0
    for high in range(RANK_COUNT):
        with_high, highs = with_ranks(ranks, 1 << high), _of_rank(left, high)
        for low in range(high + 1):
            combos = highs * (highs - 1) // 2 if low == high else highs * _of_rank(left, low)
            sight.scores[slot, pair] = unsuited_score(with_ranks(with_high, 1 << low))
            sight.combos[slot, pair] = combos
            pair += 1


@kernel_helper
def _describe_seen_cards(seen: int, hole: int, board: int, inputs: Record) -> None:
    """Describe the cards that the opponent is known to hold, and compare them with one's own."""
    if not seen:
        return
    own, theirs = (
        unsuited_score(multiples_of(hole | board)),
        unsuited_score(multiples_of(seen | board)),
    )
    lead = (own > theirs) + (own >= theirs)
    categories = (own >> CATEGORY_SHIFT) * _CATEGORY_COUNT + (theirs >> CATEGORY_SHIFT)
    _set(inputs, i64(_SEEN_HAND), categories * 3 + lead)
    cards = seen
    while cards:
        suit, rank = divmod(i64(trailing_zeros(cards)), MASK_BITS_PER_SUIT)
        cards &= cards - u64(1)
        matches = min(_of_rank(board, rank), 2) * 6 + _of_suit(seen | board, suit)
        _set(inputs, i64(_SEEN_CARDS), rank * 18 + matches)


@kernel_helper
def _describe_symbol(
    place: int, symbol: int, hole: int, board: int, group: int, inputs: Record
) -> None:
    """Describe one symbol of a secret, and how it meets the cards if it is a rank or a suit."""
    _set(inputs, group, (place * 16 + symbol) % GROUP_SIZE)
    start = place % 8 * 32
    if symbol < RANK_COUNT:
        matches = min(_of_rank(hole, symbol), 2) * 3 + min(_of_rank(board, symbol), 2)
        _set(inputs, group + 1, start + matches)
    if symbol < SUIT_COUNT:
        _set(
            inputs,
            group + 1,
            start + 9 + min(_of_suit(hole, symbol), 2) * 6 + _of_suit(board, symbol),
        )


@kernel_helper
def _describe_suits(hand: Record, hole: int, board: int, inputs: Record) -> None:
    """Describe the very cards held, the count of each suit, and the last board card."""
    for suit in range(SUIT_COUNT):
        _set(inputs, i64(_SUITS), (suit * 6 + _of_suit(hole, suit)) * 6 + _of_suit(board, suit))
    while hole:
        _set(inputs, i64(_CARDS), i64(trailing_zeros(hole)))
        hole &= hole - u64(1)
    if hand.board_size:
        last_suit = hand.board[hand.board_size - 1] % SUIT_COUNT
        _set(inputs, i64(_CARDS), SUIT_COUNT * MASK_BITS_PER_SUIT + last_suit)
