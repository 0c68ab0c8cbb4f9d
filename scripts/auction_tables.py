"""Regenerate the shipped tables of Auction Hold'em: `python scripts/auction_tables.py`."""

import sys

import numpy as np

from upcard.core.executors import thread_workers
from upcard.poker.auction import preflop, third_card
from upcard.poker.auction.boards import boards_of, flop_keys
from upcard.poker.auction.preflop_solving import (
    by_starting_hand,
    preflop_solver,
    starting_hand_margins,
)
from upcard.poker.auction.third_card_table import third_card_table

_TRIALS, _ITERATIONS = 50_000, 1000


def write_third_card() -> None:
    """Work out what the third card is worth to every hand on every flop."""
    with thread_workers(None) as workers:
        values = third_card_table(boards_of(flop_keys()), workers)
    steps = np.round(values / third_card.STEP).astype(np.int16)
    np.savez_compressed(third_card.TABLE_FILE, values=steps)


def write_preflop() -> None:
    """Solve the betting before the flop. The margins are kept, so that a test can check it."""
    margins = starting_hand_margins(_TRIALS).astype(np.float16)
    solver = preflop_solver(root := preflop.preflop_tree(), margins.astype(np.float64))
    solver.iterate(_ITERATIONS)
    rows = np.vstack([by_starting_hand(solver, node) for node in preflop.decisions_of(root)])
    frequencies = np.round(255 * rows).astype(np.uint8)
    np.savez_compressed(preflop.STRATEGY_FILE, frequencies=frequencies, margins=margins)
    gain = sum(solver.value(seat, responding=True) for seat in (0, 1)) / 2
    sys.stdout.write(f"Before the flop, a best response gains {gain:.5f} chips a hand.\n")


if __name__ == "__main__":
    write_third_card()
    write_preflop()
