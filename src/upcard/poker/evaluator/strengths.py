"""The public evaluator, which checks its input and takes one hand or an array of millions.

For one hand, the call costs more than the look-up. So the usual forms of a hand, plain text and a
list of numbers, go as bytes straight to a kernel that both reads and checks them. Only what that
kernel turns down reaches the full parser, which accepts more spellings and words the errors.
"""

import functools
from collections.abc import Sequence
from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from upcard.core.cards import DECK_SIZE, RANKS, SUITS, Cards, parse_cards
from upcard.core.errors import InputError
from upcard.jit.intrinsics import bit_count
from upcard.jit.kernels import entry_point, i64, kernel_helper, short_kernel
from upcard.poker.evaluator.any_size import evaluate_rows, strength_of_cards
from upcard.poker.evaluator.batch import Strengths, evaluate_batch
from upcard.poker.evaluator.incremental import EMPTY_HAND, Hand, add_card, strength_of
from upcard.poker.evaluator.tables import CATEGORY, MAX_CARDS, MIN_CARDS, STRONGEST, SUIT_COUNT
from upcard.runtime.executors import even_chunks, thread_workers

_CHUNK_HANDS = 1 << 22
_NOT_A_HAND = 0


def _value_by_byte(letters: str, step: int) -> NDArray[np.uint8]:
    """Return what each byte adds to a card's number, which is too much if it is no such letter."""
    table = np.full(256, DECK_SIZE, np.uint8)
    for index, letter in enumerate(letters):
        table[[ord(letter.lower()), ord(letter.upper())]] = index * step
    return table


_RANK_LETTER_VALUE = _value_by_byte(RANKS, step=SUIT_COUNT)
_SUIT_LETTER_VALUE = _value_by_byte(SUITS, step=1)


@overload
def evaluate(hands: str | Sequence[int] | Sequence[str], workers: int | None = 1) -> int: ...
@overload
def evaluate(hands: Sequence[Sequence[int]], workers: int | None = 1) -> Strengths: ...
@overload
def evaluate(hands: NDArray[Any], workers: int | None = 1) -> Any: ...
def evaluate(hands: Any, workers: int | None = 1) -> Any:
    """Give the strength of the best five cards of one hand, or of each of many hands.

    Args:
        hands: One hand of 1 to 52 cards, as text or as a list of cards. Or many hands, as an array
            with a row for each, or as a list of texts that each have five cards or more. Five to
            eight cards as `uint8` are fastest.
        workers: How many threads evaluate an array. None uses every core.

    Returns:
        A strength from 1 to 7,462, or an array of n strengths. The higher strength wins, also
        between hands with different numbers of cards. The exception is a hand of under five cards:
        against one of five or more, only its `category` can be compared.

    Raises:
        InputError: A card is unknown or repeated, or a hand has no cards.

    Example:
        >>> evaluate("AsKsQsJsTs")
        7462
        >>> evaluate(["AhAd KsKc 2d", "7c5d4h3s2c"]).tolist()
        [4985, 1]
        >>> evaluate("2c2d") > evaluate("AsKsQsJs") > evaluate("As")
        True
    """
    try:
        form = type(hands)
        if form is list or form is tuple:
            if strength := _entry_points.cards_strength(bytes(hands)):
                return strength
            if strength := strength_of_cards(bytes(hands)):
                return strength
        elif form is str:
            strength = _entry_points.text_strength(hands.encode())
            if strength:
                return strength
    except (TypeError, ValueError):
        pass  # It cannot be made into bytes, so it is not one hand in a usual form.
    if isinstance(hands, list | tuple) and hands and all(map(_is_hand_text, hands)):
        return np.array([evaluate(hand) for hand in hands], np.uint16)
    if _has_rows(hands):
        return _evaluate_array(_as_card_array(hands), workers)
    cards = bytes(parse_hand(hands))
    return _entry_points.cards_strength(cards) or strength_of_cards(cards)


@overload
def category(strengths: int) -> int: ...
@overload
def category(strengths: NDArray[Any] | Sequence[int]) -> NDArray[np.uint8]: ...
def category(strengths: ArrayLike) -> Any:
    """Give the category of a strength, such as a pair or a flush.

    Args:
        strengths: A strength from 1 to 7,462, as `evaluate` gives, or a list or array of them.

    Returns:
        An index into `CATEGORIES`, from 0 (high card) to 8 (straight flush), or an array of them.

    Raises:
        InputError: A strength is not a whole number from 1 to 7,462.

    Example:
        >>> from upcard.poker import CATEGORIES
        >>> CATEGORIES[category(evaluate("AhAd KsKc 2d"))]
        'two pair'
    """
    given = np.asarray(strengths)
    if not given.size:
        return np.zeros(given.shape, np.uint8)
    if given.dtype.kind not in "iu" or given.min() < 1 or given.max() > STRONGEST:
        raise InputError(f"a strength is a whole number from 1 to {STRONGEST}, as evaluate gives.")
    return CATEGORY[given] if given.ndim else int(CATEGORY[given])


def parse_hand(cards: Cards) -> tuple[int, ...]:
    """Return at least one card as numbers, or raise `InputError`."""
    hand = parse_cards(cards)
    if not hand:
        raise InputError("a hand must have at least one card, as in AhKh.")
    return hand


def _is_hand_text(item: Any) -> bool:
    return isinstance(item, str) and len(parse_cards(item)) >= MIN_CARDS


def _has_rows(hands: Any) -> bool:
    if isinstance(hands, list | tuple):
        return bool(hands) and isinstance(hands[0], list | tuple | np.ndarray)
    return getattr(hands, "ndim", 1) > 1


def _as_card_array(hands: Any) -> NDArray[np.uint8]:
    """Check the shape of many hands, and convert them to bytes. The kernel checks the cards."""
    try:
        array = np.asarray(hands)
    except ValueError:
        raise InputError("hands evaluated together must all have as many cards.") from None
    if array.ndim != 2 or not 1 <= array.shape[1] <= DECK_SIZE:
        raise InputError(f"hands must have the shape (n, 1) to (n, 52), not {array.shape}.")
    if array.dtype.kind not in "iu":
        raise InputError(f"an array of hands must hold whole numbers, not {array.dtype}.")
    # The conversion could wrap a number such as 260 round to a valid card.
    if array.dtype != np.uint8 and array.size and not 0 <= array.min() <= array.max() < DECK_SIZE:
        is_out_of_range = ((array < 0) | (array >= DECK_SIZE)).any(axis=1)
        _raise_for_invalid_row(array, int(is_out_of_range.argmax()))
    return np.ascontiguousarray(array, np.uint8)


def _raise_for_invalid_row(hands: NDArray[Any], first_row: int) -> None:
    """Raise the parser's error for the first invalid hand from `first_row` on."""
    for row in range(first_row, len(hands)):
        parse_cards(hands[row].tolist(), f"row {row}")


def _evaluate_array(hands: NDArray[np.uint8], workers: int | None) -> Strengths:
    strengths = np.empty(len(hands), np.uint16)
    with thread_workers(workers) as pool:
        task = functools.partial(_evaluate_chunk, hands, strengths)
        for _ in pool.map(task, even_chunks(len(hands), _CHUNK_HANDS)):
            pass
    return strengths


def _evaluate_chunk(hands: NDArray[np.uint8], strengths: Strengths, rows: range) -> None:
    fill = evaluate_batch if MIN_CARDS <= hands.shape[1] <= MAX_CARDS else evaluate_rows
    done = fill(hands[rows.start : rows.stop], strengths[rows.start : rows.stop])
    if done < len(rows):
        _raise_for_invalid_row(hands, rows.start + done)


@kernel_helper
def _checked_strength(hand: Hand, size: int) -> int:
    """Return the strength of a hand that `size` cards went into, unless one was repeated."""
    _, mask = hand
    is_valid = MIN_CARDS <= size <= MAX_CARDS and bit_count(mask) == size
    return i64(strength_of(hand)) if is_valid else _NOT_A_HAND


@short_kernel
def _cards_strength(cards: bytes) -> int:
    hand = EMPTY_HAND
    for index in range(len(cards)):
        if cards[index] >= DECK_SIZE:
            return _NOT_A_HAND
        hand = add_card(hand, cards[index])
    return _checked_strength(hand, len(cards))


@short_kernel
def _text_strength(text: bytes) -> int:
    """Evaluate text that has two letters for each card, and any spaces between the cards."""
    hand = EMPTY_HAND
    size = 0
    index = 0
    while index < len(text):
        if text[index] == ord(" "):
            index += 1
            continue
        if index + 1 == len(text):
            return _NOT_A_HAND
        card = _RANK_LETTER_VALUE[text[index]] + _SUIT_LETTER_VALUE[text[index + 1]]
        if card >= DECK_SIZE:
            return _NOT_A_HAND
        hand = add_card(hand, card)
        size += 1
        index += 2
    return _checked_strength(hand, size)


class _SingleHandEntryPoints:
    """The two kernels for one hand, compiled on first use. Both take `bytes` and nothing else."""

    cards_strength = functools.cached_property(lambda _: entry_point(_cards_strength, b""))
    text_strength = functools.cached_property(lambda _: entry_point(_text_strength, b""))


_entry_points = _SingleHandEntryPoints()
