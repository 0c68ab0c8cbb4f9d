"""The chance that a hand makes each category by the river."""

import dataclasses
import itertools
from typing import Any

import numpy as np

from upcard.core.cards import CARD_NAMES, DECK_SIZE, Cards, format_cards, parse_cards
from upcard.core.errors import InputError
from upcard.poker.combos import BOARD_SIZE
from upcard.poker.evaluator.strengths import evaluate
from upcard.poker.evaluator.tables import CATEGORIES, CATEGORY

_HOLE_SIZES = (2, 3)


@dataclasses.dataclass(frozen=True)
class Odds:
    """The exact chances of one hand.

    Attributes:
        hand: The hole cards.
        board: The board so far.
        categories: The chance that its best five cards at the river are of each category, from
            "straight flush" down. They add up to 1.
        runouts: The number of ways in which the board can be completed.
    """

    hand: str
    board: str
    categories: dict[str, float]
    runouts: int

    def to_json(self) -> dict[str, Any]:
        """Return what `upcard odds --json` prints."""
        return dataclasses.asdict(self)


def odds(hand: Cards, board: Cards = (), dead: Cards = ()) -> Odds:
    """Give the chance of each category of hand by the river, from every way to complete the board.

    Args:
        hand: Two or three hole cards.
        board: Up to five board cards.
        dead: Cards that cannot come.

    Returns:
        The chances. A category counts even if the board alone makes it.

    Raises:
        InputError: The cards cannot be read, there are too few or too many, or one is given twice.

    Example:
        >>> round(odds("AhKh", board="2h7hTc").categories["flush"], 4)
        0.3497
    """
    hole, shown = parse_cards(hand), parse_cards(board, "the board")
    known = [*hole, *shown, *parse_cards(dead, "the dead cards")]
    if len(hole) not in _HOLE_SIZES:
        raise InputError(f"a hand has 2 or 3 cards, not {len(hole)}.")
    if len(shown) > BOARD_SIZE:
        raise InputError(f"a board has at most 5 cards, not {len(shown)}.")
    if repeated := [card for card in known if known.count(card) > 1]:
        raise InputError(f"{CARD_NAMES[repeated[0]]} is given twice.")
    deck, to_come = sorted({*range(DECK_SIZE)} - {*known}), BOARD_SIZE - len(shown)
    if len(deck) < to_come:
        raise InputError("too few cards are left to complete the board.")
    hands = (hole + shown + runout for runout in itertools.combinations(deck, to_come))
    cards = np.fromiter(itertools.chain.from_iterable(hands), np.uint8)
    strengths = evaluate(cards.reshape(-1, len(hole) + BOARD_SIZE))
    counts = np.bincount(CATEGORY[strengths], minlength=len(CATEGORIES)).tolist()
    chances = {name: count / sum(counts) for name, count in zip(CATEGORIES, counts, strict=True)}
    return Odds(
        format_cards(hole), format_cards(shown), dict(reversed(chances.items())), sum(counts)
    )
