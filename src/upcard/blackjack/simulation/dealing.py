"""The shoe, and the order in which the cards of a round leave it.

Every round is dealt from a full, freshly shuffled shoe. Round n takes its cards from stream n of
the table's key, so any thread can deal any round.

The order is not a casino's. First come the player's two cards, then the dealer's whole hand, and
only then the player's draws. This changes no probability, and it means that every strategy meets
the same dealer and the same draws, which `common_random_numbers` relies on.

Splits keep that property by burning cards. The cards that would have bust the pair are burnt
first. Then every split hand gets its second card. After a split hand is played, the further cards
that would have bust it are burnt. So no hand's cards depend on how an earlier hand was played.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from upcard.blackjack.rules import MAX_DECKS, MAX_HANDS, Rules
from upcard.blackjack.totals import (
    AFTER_DRAW,
    AFTER_SPLIT,
    BUST,
    CARDS,
    CARDS_IN_A_DECK,
    OPENING,
    TOTALS,
    dealer_after_draw,
    dealer_draws,
    full_shoe,
    max_split_hands,
)
from upcard.core.seeds import Key
from upcard.jit.kernels import kernel_helper
from upcard.jit.streams import next_below, open_stream

_MAX_CARDS = CARDS_IN_A_DECK * MAX_DECKS
_NEVER_DEALT = -1
_TABLE = np.dtype(
    [
        ("key", np.uint64),
        ("round", np.int64),
        ("dealt_mark", np.int64),  # What `dealt_in_round` gets. An infinite deck keeps no record.
        ("stream", np.uint64),
        ("first_card", np.uint8),
        ("second_card", np.uint8),
        ("peek", np.bool_),
        ("early_surrender", np.bool_),
        ("hit_split_aces", np.bool_),
        ("is_infinite", np.bool_),
        ("charlie", np.uint8),
        ("max_split_hands", np.uint8, CARDS),
        ("split_totals", np.uint8, MAX_HANDS),
        ("dealer_draws", np.uint8, TOTALS),
        ("dealer_after_draw", np.uint8, (TOTALS, CARDS)),
        ("shoe_size", np.uint64),
        ("shoe", np.uint8, _MAX_CARDS),
        # The last round that took each card. Starting a round thus refills the shoe for free.
        ("dealt_in_round", np.int64, _MAX_CARDS),
    ],
    align=True,
)

Table = Any
"""A blackjack table: the shoe, the dealer's rules and the player's cards, as one NumPy record."""


def new_table(rules: Rules, key: Key) -> NDArray[np.void]:
    """Return an array that holds one `Table`. One thread may use it, to deal each round once."""
    tables = np.zeros(1, _TABLE)
    table = tables[0]
    table["key"] = key
    table["is_infinite"] = rules.is_infinite
    write_rules(table, rules)

    shoe = np.repeat(np.arange(CARDS), full_shoe(rules))
    table["shoe_size"] = len(shoe)
    table["shoe"][: len(shoe)] = shoe
    table["dealt_in_round"] = _NEVER_DEALT
    return tables


def write_rules(record: np.void, rules: Rules) -> None:
    """Fill the fields in which a kernel looks the rules up. A counted shoe has them too."""
    record["peek"] = rules.peek
    record["early_surrender"] = rules.early_surrender
    record["hit_split_aces"] = rules.hit_split_aces
    record["charlie"] = rules.charlie_size
    record["max_split_hands"] = max_split_hands(rules)
    record["dealer_draws"] = dealer_draws(rules)
    record["dealer_after_draw"] = dealer_after_draw(rules)


@kernel_helper
def draw(table: Table) -> int:
    """Return the next card of this round, by rejection sampling from the whole shoe."""
    while True:
        position, table.stream = next_below(table.stream, table.shoe_size)
        if table.dealt_in_round[position] != table.round:
            table.dealt_in_round[position] = table.dealt_mark
            card: int = table.shoe[position]
            return card


@kernel_helper
def shuffle(table: Table, number: int) -> None:
    """Refill the shoe for round `number`."""
    table.round = number
    table.dealt_mark = _NEVER_DEALT if table.is_infinite else number
    table.stream = open_stream(table.key, number)


@kernel_helper
def take_from_shoe(table: Table, card: int) -> None:
    """Take a chosen card out of the shoe for this round. The shoe must still hold one."""
    position = 0
    while table.shoe[position] != card or table.dealt_in_round[position] == table.round:
        position += 1
    table.dealt_in_round[position] = table.dealt_mark


@kernel_helper
def deal(table: Table, number: int) -> tuple[int, int, int]:
    """Deal round `number`. Return the player's total, the upcard and the dealer's final total."""
    shuffle(table, number)
    table.first_card, table.second_card = draw(table), draw(table)
    player = OPENING[table.first_card, table.second_card]
    upcard = draw(table)
    return player, upcard, play_dealer(table, upcard, draw(table))


@kernel_helper
def play_dealer(table: Table, upcard: int, hole_card: int) -> int:
    """Draw the rest of the dealer's hand, and return its final total."""
    dealer = OPENING[upcard, hole_card]
    # Two cards are drawn whether the dealer needs them or not. A mispredicted branch costs more.
    dealer = table.dealer_after_draw[dealer, draw(table)]
    dealer = table.dealer_after_draw[dealer, draw(table)]
    while table.dealer_draws[dealer]:
        dealer = table.dealer_after_draw[dealer, draw(table)]
    final_total: int = dealer
    return final_total


@kernel_helper
def burn_until_bust(table: Table, total: int) -> None:
    """Burn the cards that a hand would draw if it hit until it was bust."""
    while total != BUST:
        total = AFTER_DRAW[total, draw(table)]


@kernel_helper
def deal_split_hands(table: Table) -> int:
    """Split the pair, and resplit whenever allowed. Fill `split_totals`, and return how many."""
    hand_count = 2
    dealt = 0
    while dealt < hand_count:
        card = draw(table)
        if card == table.first_card and hand_count < table.max_split_hands[card]:
            hand_count += 1
        else:
            table.split_totals[dealt] = AFTER_SPLIT[table.first_card, card]
            dealt += 1
    return hand_count
