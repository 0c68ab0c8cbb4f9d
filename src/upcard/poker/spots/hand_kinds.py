"""Kinds of hand as players name them, such as top pair: what the hole cards add to the board."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from upcard.core.cards import RANKS, SUITS
from upcard.poker.evaluator.strengths import category, evaluate
from upcard.poker.evaluator.tables import ACE, CATEGORIES, FLUSH, STRAIGHT, STRAIGHT_OUTS
from upcard.poker.rules.streets import RIVER_BOARD

Members = NDArray[np.bool_]


def kinds_of(hands: NDArray[Any], board: Sequence[int]) -> dict[str, Members]:
    """Return which `hands`, [hand, card], are of each kind that any of them is.

    Each hand is of exactly one kind of made hand. Before the river it may also have draws.
    """
    cards = _CardCounts(hands, board)
    candidates = _made_hands(cards)
    best = np.argmax(list(candidates.values()), axis=0)
    kinds = {name: best == number for number, name in enumerate(candidates)}
    if len(board) < RIVER_BOARD:
        kinds |= _draws(cards)
    return {name: members for name, members in kinds.items() if members.any()}


class _CardCounts:
    """How many cards of each rank and suit some hands hold, [hand, rank or suit], and the board."""

    def __init__(self, hands: NDArray[Any], board: Sequence[int]) -> None:
        ranks, suits = np.divmod(hands, len(SUITS))
        board_ranks, board_suits = np.divmod(board, len(SUITS))
        self.own_ranks = (ranks[..., None] == np.arange(len(RANKS))).sum(axis=1)
        self.own_suits = (suits[..., None] == np.arange(len(SUITS))).sum(axis=1)
        self.board_ranks = np.bincount(board_ranks, minlength=len(RANKS))
        self.board_suits = np.bincount(board_suits, minlength=len(SUITS))

        strengths = evaluate(np.hstack([hands, np.tile(board, (len(hands), 1))]).astype(np.uint8))
        self.categories = category(strengths)
        self.plays_board = np.zeros(len(hands), bool)
        if len(board) == RIVER_BOARD:
            self.plays_board = strengths == evaluate(board)


def _made_hands(cards: _CardCounts) -> dict[str, Members]:
    """Return the hands that qualify for each kind, the best kind first. A hand is of its first."""
    own, board = cards.own_ranks, cards.board_ranks
    is_on_board = board > 0
    higher_board_ranks = is_on_board.sum() - is_on_board.cumsum()
    makes_pair = (own > 0) & (own + board == 2)
    makes_three = (own > 0) & (own + board == 3)
    improves_board = ~cards.plays_board & (board.max() < len(SUITS))
    straight_or_better = {
        CATEGORIES[number]: (cards.categories == number) & improves_board
        for number in reversed(range(STRAIGHT, len(CATEGORIES)))
    }
    return straight_or_better | {
        "the board": cards.categories >= STRAIGHT,
        "set": (makes_three & (own > 1)).any(axis=1),
        "trips": makes_three.any(axis=1),
        "two pair": makes_pair.sum(axis=1) > 1,
        "overpair": (makes_pair & (own == 2) & (higher_board_ranks == 0)).any(axis=1),
        "top pair": (makes_pair & (higher_board_ranks == 0)).any(axis=1),
        "second pair": (makes_pair & (own == 1) & (higher_board_ranks == 1)).any(axis=1),
        "weak pair": (makes_pair & (own == 1)).any(axis=1),
        "underpair": makes_pair.any(axis=1),
        "ace high": own[:, ACE] > 0,
        "no pair": np.ones(len(own), bool),
    }


def _draws(cards: _CardCounts) -> dict[str, Members]:
    has_four_of_a_suit = (cards.own_suits + cards.board_suits == 4) & (cards.own_suits > 0)
    rank_bits = 1 << np.arange(len(RANKS))
    outs = STRAIGHT_OUTS[(cards.own_ranks + cards.board_ranks > 0) @ rank_bits]
    board_outs = STRAIGHT_OUTS[(cards.board_ranks > 0) @ rank_bits]
    out_ranks = np.where(cards.categories < STRAIGHT, np.bitwise_count(outs & ~board_outs), 0)
    return {
        "flush draw": has_four_of_a_suit.any(axis=1) & (cards.categories < FLUSH),
        "straight draw": out_ranks > 1,
        "gutshot": out_ranks == 1,
    }
