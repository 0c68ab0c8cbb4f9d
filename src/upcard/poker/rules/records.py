"""The two NumPy records on which the rules' kernels work: a hand in progress, and a step.

A variant's phases are laid out as an array of *steps*, which ends with the showdown. A hand has all
its cards from the start, in four *piles*: those for each seat, those for the board, and the spare
ones. Each step takes the same number from each pile whatever is played, so a deal gives the same
cards when it is played again with the bots in each other's seats.
"""

from typing import Any

import numpy as np

from upcard.core.cards import DECK_SIZE
from upcard.jit.kernels import kernel_helper
from upcard.jit.pointers import copy_start

Record = Any
"""One element of a structured array. A kernel reads its fields as attributes."""

FOLD, CHECK, CALL, RAISE, BID, DISCARD = range(6)
"""The kinds of action."""
NOBODY = -1
HIDDEN_CARD = -1
"""It stands for a card that a seat has not seen."""

SEAT_0_PILE, SEAT_1_PILE, BOARD_PILE, SPARE_PILE = range(4)
PILES = 4

NOTHING, BETS, BIDS, CARDS = range(4)
"""What a step asks of the players."""
ANY_COLOR, RED, BLACK = range(3)

STAGE, DEALT, BOARD, DISCARDED, REPLACED, SEEN, PAID, ANNOUNCED, RESULT = range(9)
"""The kinds of entry in a seat's log. `view.CardEvent` explains them."""

MAX_STEPS = 128
MAX_HOLE_CARDS = 16
MAX_DRAWS = 48
MAX_OUTCOMES = 16
MAX_SECRET_LENGTH = 16
MAX_SETTINGS = 8
MAX_LOG_ENTRIES = 256
ANNOUNCEMENT_CODES = 32

LOG_ENTRY_FIELDS = 8
"""The bytes of an entry: its kind, seat, card and index, and then its amount in four."""

STEP = np.dtype(
    [
        # The phase's own numbers come first, so that its kernel can be given the step as `self`.
        ("settings", np.int64, MAX_SETTINGS),
        ("run", np.uint64),  # The address of that kernel, or 0.
        ("strength", np.uint64),  # At the showdown, that of the kernel that ranks a hand, or 0.
        ("limit", np.int64),  # The fixed size of a bet, or 0 for no limit.
        ("max_bets", np.int64),
        ("thresholds", np.float64, MAX_OUTCOMES),  # The chance of each outcome or an earlier one.
        ("cards", np.uint8, PILES),  # How many it takes from each pile.
        ("draws", np.uint8),
        ("asks", np.uint8),
        ("first_seat", np.int8),
        ("last_seat", np.int8),
        ("color", np.uint8),  # The step needs the last board card to have this color,
        ("otherwise", np.uint8),  # and if not the hand goes on at this step.
        ("is_showdown", np.bool_),
        # The rest is for rollouts and the luck correction.
        ("board_to_come", np.int8),  # From here on, or -1 if more than the board is dealt.
        ("only_deals_ahead", np.bool_),
        ("has_bids_ahead", np.bool_),
        ("moves_chips_ahead", np.bool_),
        ("is_chance", np.bool_),  # It has chance in it, and comes after the first decision.
        ("has_chance_ahead", np.bool_),  # It has chance in it, or a later step has.
        ("has_choice_ahead", np.bool_),  # From here on, a player who is all-in may still be asked.
        ("deal_number", np.uint8),  # What `HandState.luck` compares with its `last_deal`.
    ],
    align=True,
)

_STATE_FIELDS = [
    ("starting_stacks", np.int64, 2),
    ("stacks", np.int64, 2),
    ("bets", np.int64, 2),  # The chips that each seat has put in during this betting round.
    ("answers", np.int64, 2),  # Each seat's bid or chosen card, at a step that asks for one.
    ("min_bet", np.int64),
    ("limit", np.int64),
    ("bets_left", np.int64),  # How many more bets and raises this round allows.
    ("payoff", np.int64),  # What seat 0 has won, once the hand is over.
    # The cards of each seat and of the board, as the incremental evaluator has them.
    ("keys", np.uint64, 3),
    ("masks", np.uint64, 3),
    ("undealt", np.uint64),  # The mask of the cards that are still in the deck.
    ("seen", np.uint64, 2),  # The mask of the cards that each seat has seen the other hold.
    ("holes", np.uint8, (2, MAX_HOLE_CARDS)),
    ("board", np.uint8, DECK_SIZE),
    ("hole_sizes", np.int8, 2),
    ("announced", np.uint8, 2),  # What `announcement_code` made of the last about each seat, or 0.
    ("board_size", np.int8),
    ("step", np.uint8),
    ("seat", np.int8),  # The seat to act, or NOBODY once the hand is over.
    ("has_acted", np.bool_),  # Someone has acted in this round, so a check or a call ends it.
    ("called", np.int8),  # The seat whose bet was called in the latest round, or NOBODY.
    ("folder", np.int8),
    ("winner", np.int8),  # NOBODY if the pot is split.
    ("fold_when_free", np.bool_),
    ("asks_all_in", np.bool_),
    ("keeps_log", np.bool_),
    ("next_slots", np.uint8, PILES),  # Where in `cards` each pile's next card is,
    ("end_slots", np.uint8, PILES),  # and where those for the present step end.
    ("first_draw", np.uint8),
    ("end_draw", np.uint8),
]
_DEAL_FIELDS = [
    ("cards", np.uint8, DECK_SIZE),
    ("draws", np.uint8, MAX_DRAWS),
    ("secrets", np.uint8, (2, MAX_SECRET_LENGTH)),
    ("hidden", np.uint8, MAX_SECRET_LENGTH),
]
_LOG_FIELDS = [
    ("move_count", np.int64),
    ("log_sizes", np.int64, 2),
    ("logs", np.int8, (2, MAX_LOG_ENTRIES * LOG_ENTRY_FIELDS)),  # What each seat has been told.
    ("stacks_at", np.int32, (MAX_STEPS, 2)),  # What each step found, for the luck correction.
    ("answers_at", np.int32, (MAX_STEPS, 2)),
]
HAND = np.dtype(_STATE_FIELDS + _DEAL_FIELDS + _LOG_FIELDS, align=True)
HAND_WITHOUT_LOGS = np.dtype(_STATE_FIELDS + _DEAL_FIELDS, align=True)
"""The start of a `HAND`, which is all that `copy_hand` reads and writes."""


def offset_of(field: str) -> int:
    """Return where a field of `HAND` begins, in bytes."""
    assert HAND.fields
    offset: int = HAND.fields[field][1]
    return offset


_DEAL_OFFSET, _LOG_OFFSET = offset_of("cards"), offset_of("move_count")


@kernel_helper
def announcement_code(value: int) -> int:
    """Return the small number, from 1 up, by which a hand remembers an announcement."""
    return 1 + value % (ANNOUNCEMENT_CODES - 1)


@kernel_helper
def copy_hand(target: Record, source: Record) -> None:
    """Copy a hand without its logs, which are most of its size. The copy keeps none."""
    copy_start(target, source, _LOG_OFFSET)
    target.keeps_log = False


@kernel_helper
def copy_deal(target: Record, source: Record, new_hand: Record) -> None:
    """Make `target` a hand that has not begun, like `new_hand`, but with the deal of `source`."""
    copy_start(target, source, _LOG_OFFSET)
    copy_start(target, new_hand, _DEAL_OFFSET)
    target.keeps_log = False
