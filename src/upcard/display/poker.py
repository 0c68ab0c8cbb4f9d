"""How equities, hand strengths and ranges are shown, on a terminal and in a notebook."""

from collections.abc import Iterator, Sequence

import numpy as np
from markupsafe import Markup
from numpy.typing import NDArray

from upcard.core.cards import Cards
from upcard.display import html, palette
from upcard.display.grids import shaded_grid
from upcard.display.tables import table
from upcard.display.views import Summary, notebook_view
from upcard.poker import Equity, HandStrength, Range, describe, parse_cards
from upcard.poker.combos import BOARD_SIZE
from upcard.poker.equities.starting_point import StartingPoint
from upcard.poker.starting_hands import CELL_COUNT, CELL_NAMES, GRID_SIDE

_EQUITY_HEADER = ("Range", "Combos", "Equity", "Win", "Tie")
_LONGEST_RANGE_TEXT = 36

_STRENGTH_MEANINGS = {
    "hs": "Hand strength: ahead now",
    "ppot": "Positive potential: behind now, ahead later",
    "npot": "Negative potential: ahead now, behind later",
    "ehs": "Effective hand strength",
    "ehs_optimistic": "The same without negative potential",
}


def equity_summary(result: Equity) -> Summary:
    """Yield each player's share of the pot, and how it was calculated."""
    yield table(_EQUITY_HEADER, _equity_rows(result), text_columns=1)
    yield ""
    yield _equity_footnote(result)
    if result.start:
        yield result.start.description


def strength_summary(result: HandStrength, hole: Cards, board: Cards) -> Summary:
    """Yield the hand that `hole` and `board` make, its figures, and how they were calculated."""
    rows = [
        (name, meaning, _percentage(getattr(result, name), result.stderr[name], exact=result.exact))
        for name, meaning in _STRENGTH_MEANINGS.items()
    ]
    if not (result.start and result.start.has_own_ranking):
        yield _hand_in_words(hole, board, result.start)
        yield ""
    yield table(("Figure", "Meaning", "Value"), rows, text_columns=2)
    yield ""
    yield _method(result, sampled="cases")
    if result.start:
        yield result.start.description


def range_summary(hands: Range) -> Summary:
    """Yield a range's shortest form and its size, and the grid if its hands have two cards."""
    yield str(hands)
    yield _range_size(hands)
    if hands.hand_size == 2:
        weights = hands.grid().ravel().tolist()
        yield ""
        yield shaded_grid(CELL_NAMES, weights)
        if any(0 < weight < 1 for weight in weights):
            yield ""
            yield "* held in part"


def starting_hands_html(
    shares: NDArray[np.float64], colours: Sequence[str], words: Sequence[str]
) -> Markup:
    """Return the 13 x 13 grid of starting hands, with each cell divided among some colours.

    `shares` are [row, column, colour], and NaN for an empty cell. `words` name the colours.
    """
    cells = [
        _divided_cell(name, cell_shares, colours, words)
        for name, cell_shares in zip(CELL_NAMES, shares.reshape(CELL_COUNT, -1), strict=True)
    ]
    rows = [cells[start : start + GRID_SIDE] for start in range(0, CELL_COUNT, GRID_SIDE)]
    return html.grid((), [("", row) for row in rows])


@notebook_view.register
def _equity_view(result: Equity) -> Iterator[str]:
    yield html.table(_EQUITY_HEADER, _equity_rows(result), text_columns=1)
    yield _equity_footnote(result)
    if result.start:
        yield result.start.description


@notebook_view.register
def range_view(hands: Range) -> Iterator[str]:
    """Yield a range's grid and its size, for a notebook."""
    if hands.hand_size == 2:
        weights = hands.grid()
        shares = np.stack([weights, 1 - weights], axis=-1)
        shares[weights == 0] = np.nan
        yield starting_hands_html(shares, (palette.GREEN, palette.GREY), ("held", "not held"))
    yield _range_size(hands)


def _equity_rows(result: Equity) -> list[tuple[str, ...]]:
    rows: list[tuple[str, ...]] = []
    for player in result.players:
        name = str(player.range)
        if len(name) > _LONGEST_RANGE_TEXT:
            name = name[: _LONGEST_RANGE_TEXT - len("...")] + "..."
        added = player.cards - player.range.hand_size
        if added and not (result.start and name == "random"):
            name += " + a card" if added == 1 else f" + {added} cards"
        equity = _percentage(player.equity, player.stderr, exact=result.exact)
        rows.append((name, f"{player.combos:,}", equity, f"{player.win:.2%}", f"{player.tie:.2%}"))
    return rows


def _equity_footnote(result: Equity) -> str:
    sentences = []
    if result.board:
        sentences.append(f"Board {result.board}.")
    if result.dead:
        sentences.append(f"Dead {result.dead}.")
    sentences.append(_method(result, sampled="deals"))
    return " ".join(sentences)


def _percentage(value: float, stderr: float, *, exact: bool) -> str:
    return f"{value:.2%}" if exact else f"{value:.2%} ± {stderr:.2%}"


def _method(result: Equity | HandStrength, *, sampled: str) -> str:
    if result.exact:
        return "Exact."
    return f"Sampled from {result.trials:,} {sampled}, seed {result.seed}; ± is a standard error."


def _hand_in_words(hole: Cards, board: Cards, start: StartingPoint | None) -> str:
    board_cards = parse_cards(board)
    hand = describe(parse_cards(hole) + board_cards)
    parts = [f"{hand.name.capitalize()} ({' '.join(hand.best_five)})"]
    if start:  # The draws count on the whole deck.
        has_draws = start.board_to_come != 0 and not start.missing_cards
    else:
        has_draws = len(board_cards) < BOARD_SIZE
    if has_draws:
        if hand.flush_draw:
            parts.append("a flush draw")
        if hand.straight_outs:
            parts.append(f"{len(hand.straight_outs)} straight outs")
    return ", ".join(parts)


def _range_size(hands: Range) -> str:
    return f"{len(hands):,} combos; by weight, {hands.share:.2%} of all hands"


def _divided_cell(
    name: str, shares: NDArray[np.float64], colours: Sequence[str], words: Sequence[str]
) -> html.GridCell:
    if np.isnan(shares[0]):
        return html.GridCell(name)
    stops = (f"{colour} 0 {end:.0%}" for colour, end in zip(colours, shares.cumsum(), strict=True))
    tip = ", ".join(f"{word} {share:.0%}" for word, share in zip(words, shares, strict=True))
    return html.GridCell(name, f"linear-gradient(90deg,{','.join(stops)})", tip=tip)
