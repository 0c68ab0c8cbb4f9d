"""What a phase may do to a hand: move chips and cards, and tell each seat what it may know.

Every phase is written with these functions, upcard's own and a user's alike. Each of them writes
into the two seats' logs, from which views, narration and the contest's messages follow. They run
inside kernels only. `upcard.poker.dealer` makes them public.
"""

from typing import Any

from upcard.jit.kernels import i64, kernel_helper, slicing_helper, u64
from upcard.poker.evaluator.tables import CARD_KEY, CARD_MASK
from upcard.poker.rules.records import (
    ANNOUNCED,
    BOARD,
    BOARD_PILE,
    DEALT,
    DISCARDED,
    HIDDEN_CARD,
    LOG_ENTRY_FIELDS,
    MAX_HOLE_CARDS,
    MAX_LOG_ENTRIES,
    NOBODY,
    PAID,
    REPLACED,
    SEEN,
    SPARE_PILE,
    Record,
    announcement_code,
)

TO_BOARD, TO_MUCK, TO_SHOWN, TO_OPPONENT = range(4)
"""Where a discarded card goes."""

_BOARD_CARDS = 2
"""The index in a hand's `keys` and `masks` that follows the two seats'."""


@kernel_helper
def tell(hand: Record, listener: int, entry: tuple[int, int, int, int, int]) -> None:
    """Add a kind of entry, with its seat, card, index and amount, to one seat's log."""
    start = hand.log_sizes[listener]
    if start == MAX_LOG_ENTRIES * LOG_ENTRY_FIELDS:
        raise ValueError("this variant's phases do too many things in one hand.")
    hand.log_sizes[listener] += LOG_ENTRY_FIELDS
    kind, seat, card, index, amount = entry
    fields = kind, seat, card, index, amount, amount >> 8, amount >> 16, amount >> 24
    for offset in range(LOG_ENTRY_FIELDS):
        hand.logs[listener, start + offset] = fields[offset]


@kernel_helper
def tell_both(hand: Record, kind: int, seat: int, card: int, index: int, amount: int) -> None:
    """Add the same entry to both logs."""
    if hand.keeps_log:
        for listener in range(2):
            tell(hand, listener, (i64(kind), i64(seat), i64(card), i64(index), i64(amount)))


@kernel_helper
def _tell_of_card(hand: Record, viewer: int, entry: tuple[int, int, int, int, int]) -> None:
    """Add an entry to both logs, but hide from one seat which card it is about."""
    if hand.keeps_log:
        kind, seat, _, index, amount = entry
        tell(hand, viewer, entry)
        tell(hand, 1 - viewer, (kind, seat, i64(HIDDEN_CARD), index * (kind == DEALT), amount))


@kernel_helper
def _checked(seat: int) -> int:
    if seat != 0 and seat != 1:
        raise ValueError("a seat is 0 or 1.")
    return i64(seat)


@kernel_helper
def _take(hand: Record, pile: int) -> int:
    """Take the next of the cards that a pile holds for the present step."""
    slot = hand.next_slots[pile]
    if slot == hand.end_slots[pile]:
        raise ValueError("a phase deals more cards than its needs() asks for.")
    hand.next_slots[pile] += 1
    card = hand.cards[slot]
    hand.undealt &= ~CARD_MASK[card]
    return i64(card)


@kernel_helper
def _count(hand: Record, holder: int, card: int) -> None:
    hand.keys[holder] += CARD_KEY[u64(card)]
    hand.masks[holder] |= CARD_MASK[u64(card)]


@kernel_helper
def _uncount(hand: Record, holder: int, card: int) -> None:
    hand.keys[holder] -= CARD_KEY[u64(card)]
    hand.masks[holder] &= ~CARD_MASK[u64(card)]


@kernel_helper
def add_to_hole(hand: Record, seat: int, card: int) -> int:
    """Put a card at the end of a seat's hole cards, and return its index there."""
    index = i64(hand.hole_sizes[seat])
    if index == MAX_HOLE_CARDS:
        raise ValueError("a player holds too many cards.")
    hand.holes[seat, index] = card
    hand.hole_sizes[seat] += 1
    _count(hand, seat, card)
    return index


@kernel_helper
def add_to_board(hand: Record, card: int) -> None:
    """Put a card at the end of the board."""
    hand.board[hand.board_size] = card
    hand.board_size += 1
    _count(hand, i64(_BOARD_CARDS), card)


@kernel_helper
def _index_of(hand: Record, seat: int, card: int) -> int:
    for index in range(hand.hole_sizes[seat]):
        if hand.holes[seat, index] == card:
            return i64(index)
    raise ValueError("a phase moves a card that the player does not hold.")


@kernel_helper
def deal_from(hand: Record, seat: int, pile: int) -> None:
    """Give a seat the next card of a pile, face down."""
    seat, card = i64(seat), _take(hand, i64(pile))
    index = add_to_hole(hand, seat, card)
    _tell_of_card(hand, seat, (i64(DEALT), seat, card, index, i64(0)))


@kernel_helper
def deal_to(hand: Record, seat: int) -> None:
    """Give a seat one more hole card, face down. It is one of the phase's `spare_cards`.

    Args:
        hand: The hand.
        seat: 0 or 1.

    Example:
        >>> def run(self, hand):
        ...     deal_to(hand, 0)
    """
    deal_from(hand, _checked(seat), i64(SPARE_PILE))


@kernel_helper
def deal_to_board(hand: Record) -> None:
    """Deal one of the phase's `board_cards`.

    Args:
        hand: The hand.

    Example:
        >>> def run(self, hand):
        ...     deal_to_board(hand)
    """
    card = _take(hand, i64(BOARD_PILE))
    add_to_board(hand, card)
    tell_both(hand, i64(BOARD), i64(NOBODY), card, i64(0), i64(0))


@kernel_helper
def give_up(hand: Record, seat: int, card: int, to: int) -> None:
    """Take a card out of a seat's hole cards. The others keep their order.

    Args:
        hand: The hand.
        seat: 0 or 1.
        card: One of its hole cards.
        to: `TO_BOARD`; `TO_MUCK`, where the opponent does not see it; `TO_SHOWN`, where it is seen
            and out of play; or `TO_OPPONENT`, who then holds it.

    Example:
        >>> def run(self, hand):
        ...     for seat in range(2):
        ...         give_up(hand, seat, hand.answers[seat], TO_OPPONENT)
    """
    seat, card, to = _checked(seat), i64(card), i64(to)
    index = _index_of(hand, seat, card)
    hand.hole_sizes[seat] -= 1
    for later in range(index, hand.hole_sizes[seat]):
        hand.holes[seat, later] = hand.holes[seat, later + 1]
    _uncount(hand, seat, card)
    if to == TO_MUCK:
        _tell_of_card(hand, seat, (i64(DISCARDED), seat, card, index, to))
        return
    tell_both(hand, i64(DISCARDED), seat, card, index, to)
    hand.seen[1 - seat] &= ~CARD_MASK[u64(card)]
    if to == TO_BOARD:
        add_to_board(hand, card)
    elif to == TO_OPPONENT:
        add_to_hole(hand, 1 - seat, card)
        hand.seen[seat] |= CARD_MASK[u64(card)]


@kernel_helper
def replace(hand: Record, seat: int, card: int) -> None:
    """Swap a hole card for one of the phase's `spare_cards`. The opponent is told nothing.

    Args:
        hand: The hand.
        seat: 0 or 1.
        card: One of its hole cards. It leaves the game, and the new card takes its place.

    Example:
        >>> def run(self, hand):
        ...     replace(hand, 0, hole_of(hand, 0)[0])
    """
    seat, card = _checked(seat), i64(card)
    index = _index_of(hand, seat, card)
    new_card = _take(hand, i64(SPARE_PILE))
    hand.holes[seat, index] = new_card
    _uncount(hand, seat, card)
    _count(hand, seat, new_card)
    if hand.keeps_log:
        tell(hand, seat, (i64(REPLACED), seat, new_card, index, card))


@kernel_helper
def show(hand: Record, seat: int, card: int, tells_which: bool) -> None:
    """Let the opponent see one of a seat's hole cards, which stays where it is.

    Args:
        hand: The hand.
        seat: The seat that holds the card.
        card: The card.
        tells_which: Whether that seat learns which card was seen, or only that one was.

    Example:
        >>> def run(self, hand):
        ...     show(hand, 0, hole_of(hand, 0).max(), True)
    """
    seat, card = _checked(seat), i64(card)
    _index_of(hand, seat, card)
    hand.seen[1 - seat] |= CARD_MASK[u64(card)]
    if tells_which:
        tell_both(hand, i64(SEEN), seat, card, i64(0), i64(0))
    else:
        _tell_of_card(hand, 1 - seat, (i64(SEEN), seat, card, i64(0), i64(0)))


@kernel_helper
def pay(hand: Record, seat: int, chips: int) -> None:
    """Move chips from a seat's stack to the pot. They are no bet, so nobody has to call them.

    Args:
        hand: The hand.
        seat: 0 or 1.
        chips: How many. A seat that has fewer pays all that it has.

    Example:
        >>> def run(self, hand):
        ...     pay(hand, 0, min(hand.answers[0], hand.answers[1]))
    """
    seat = _checked(seat)
    paid = min(max(i64(chips), 0), hand.stacks[seat])
    hand.stacks[seat] -= paid
    tell_both(hand, i64(PAID), seat, i64(HIDDEN_CARD), i64(0), paid)


@kernel_helper
def announce(hand: Record, seat: int, value: int) -> None:
    """Tell both players a number about a seat. The phase's `words` says what it means.

    Args:
        hand: The hand.
        seat: The seat that it is about.
        value: A whole number, of at most two billion.

    Example:
        >>> def run(self, hand):
        ...     announce(hand, 0, hole_of(hand, 0)[0] % 4)
    """
    seat = _checked(seat)
    hand.announced[seat] = announcement_code(i64(value))
    tell_both(hand, i64(ANNOUNCED), seat, i64(HIDDEN_CARD), i64(0), i64(value))


@kernel_helper
def drawn(hand: Record, number: int) -> int:
    """Read one of the phase's random `draws`. A mirrored deal has the same ones.

    Args:
        hand: The hand.
        number: Which of them, from 0.

    Returns:
        Its outcome, as an index into the phase's `odds`.

    Example:
        >>> def run(self, hand):
        ...     pay(hand, drawn(hand, 0), 10)
    """
    if not 0 <= number < hand.end_draw - hand.first_draw:
        raise ValueError("a phase reads more draws than its needs() asks for.")
    return i64(hand.draws[i64(hand.first_draw) + i64(number)])


@slicing_helper
def hole_of(hand: Record, seat: int) -> Any:
    """Read a seat's hole cards.

    Args:
        hand: The hand.
        seat: 0 or 1.

    Returns:
        An array of cards, which must not be changed. A card is 4 times its rank plus its suit.

    Example:
        >>> def has_an_ace(hand, seat):
        ...     return hole_of(hand, seat).max() // 4 == 12
    """
    return hand.holes[_checked(seat)][: hand.hole_sizes[seat]]


@slicing_helper
def board_of(hand: Record) -> Any:
    """Read the board.

    Args:
        hand: The hand.

    Returns:
        An array of cards, which must not be changed.

    Example:
        >>> def has_seen_a_flop(hand):
        ...     return len(board_of(hand)) >= 3
    """
    return hand.board[: hand.board_size]


@kernel_helper
def chips_in(hand: Record, seat: int) -> int:
    """Count a seat's part of the pot.

    Args:
        hand: The hand.
        seat: 0 or 1.

    Returns:
        All the chips that it has put in during this hand.

    Example:
        >>> def pot(hand):
        ...     return chips_in(hand, 0) + chips_in(hand, 1)
    """
    seat = _checked(seat)
    chips: int = hand.starting_stacks[seat] - hand.stacks[seat]
    return chips


@kernel_helper
def pot_of(hand: Record) -> int:
    """Return the pot, including the bets of this round."""
    return chips_in(hand, i64(0)) + chips_in(hand, i64(1))


@kernel_helper
def cards_of(hand: Record, holder: int) -> tuple[int, int]:
    """Return the cards of a seat as the incremental evaluator takes them."""
    return hand.keys[holder], hand.masks[holder]


@kernel_helper
def board_cards(hand: Record) -> tuple[int, int]:
    """Return the board as the incremental evaluator takes it."""
    return cards_of(hand, i64(_BOARD_CARDS))
