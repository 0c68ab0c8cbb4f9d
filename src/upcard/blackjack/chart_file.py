"""Reading and writing chart files.

A file is read in steps: decode it, cut it into cells, find the header rows, then read each row's
label and codes. `docs/formats.md` describes what is accepted.
"""

import csv
import os
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from upcard.blackjack.chart import CODE_SPELLINGS, PAIR_CODES, ROW_NAMES, Chart, Code
from upcard.blackjack.totals import CARD_NAMES, CARDS, LIVE_TOTALS, card_named
from upcard.core.errors import InputError, quoted, require_type
from upcard.core.files import PathLike, read_text, user_path, write_output

MAX_BYTES = 5_000_000

_SHIPPED = ("thorp",)
_CUSTOMARY = {"hard 21": Code.S, "soft 12": Code.H, "soft 21": Code.S}
"""Rows that BlackjackGA's layout leaves out."""


class _Line(NamedTuple):
    number: int
    cells: list[str]


class _Row(NamedTuple):
    line: int
    name: str
    codes: list[Code]


def read_chart(source: PathLike) -> Chart:
    """Return the chart in a file, or the shipped one named "thorp" if no file has that name."""
    if isinstance(source, str) and source.lower() in _SHIPPED and not os.path.isfile(source):
        return shipped_chart(source.lower())
    text = read_text(user_path(source), most_bytes=MAX_BYTES)
    try:
        return _assemble(_rows(_lines(text)))
    except InputError as error:
        joint = ", " if str(error).startswith("line ") else ": "
        raise InputError(f"{source}{joint}{error}") from None


def shipped_chart(name: str) -> Chart:
    """Return a chart that comes with upcard."""
    return read_chart(Path(__file__).parent / "data" / f"{name}.csv")


def write_chart(chart: Chart, path: PathLike) -> None:
    """Save a chart as CSV, in upcard's own layout. It replaces only a chart or an empty file."""
    require_type("chart", chart, Chart)
    path = user_path(path)
    if os.path.isfile(path) and path.stat().st_size:
        try:
            read_chart(path)
        except InputError:
            raise InputError(f"{path} exists and is not a chart. Choose another name.") from None
    write_output(path, str(chart))


def _lines(text: str) -> list[_Line]:
    """Cut text into cells, with the first separator that reveals a header row."""
    if not text.strip():
        raise InputError("the file is empty.")
    for separator in ",;\t|":
        try:
            # Line by line, so that a stray quote in a title cannot swallow the table.
            lines = [
                _Line(
                    number,
                    _tidy(next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])),
                )
                for number, line in enumerate(text.split("\n"), 1)
            ]
        except csv.Error:
            continue
        if any(_is_header(line) for line in lines):
            return lines
    raise InputError(
        f"no row names the dealer's upcards. Begin the table with hand,{','.join(CARD_NAMES)}."
    )


def _tidy(cells: list[str]) -> list[str]:
    cells = [" ".join(unicodedata.normalize("NFKC", cell).split()) for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _is_header(line: _Line) -> bool:
    return len(set(map(card_named, line.cells)) - {None}) > CARDS // 2


def _rows(lines: list[_Line]) -> Iterator[_Row]:
    """Yield the rows under each header, passing over titles and notes."""
    columns: list[int] = []
    for line in lines:
        if _is_header(line):
            columns = _read_header(line)
        elif columns and _is_row(line, min(columns) - 1):
            yield _read_row(line, columns)
        elif _holds_codes(line):
            raise InputError(f"line {line.number}: this row comes before the row of upcards.")


def _read_header(line: _Line) -> list[int]:
    """Return the position of each upcard's column."""
    cards = [card_named(cell) for cell in line.cells]
    for card, name in enumerate(CARD_NAMES):
        if cards.count(card) != 1:
            fault = "more than one column" if card in cards else "no column"
            raise InputError(f"line {line.number}: the header has {fault} for the upcard {name}.")
    if cards[0] is not None:
        if len(cards) > CARDS:
            raise InputError(f"line {line.number}: the header needs a first column for the hands.")
        cards.insert(0, None)  # The empty corner was left out.
    return [cards.index(card) for card in range(CARDS)]


def _holds_codes(line: _Line) -> bool:
    """Return whether a line is mostly codes, however separated. A legend repeats none."""
    words = re.findall(r"\w+", " ".join(line.cells).lower())
    codes = [word for word in words if word in CODE_SPELLINGS]
    return len(codes) >= max(CARDS // 2, len(words) / 2) and len(set(codes)) < len(codes)


def _is_row(line: _Line, label_at: int) -> bool:
    label, *cells = line.cells[label_at:] or [""]
    if _row_named(label) is not None:
        return bool(cells) or not label.isdigit()
    fills_a_row = sum(cell.isalpha() and len(cell) <= 2 for cell in cells) >= CARDS
    return fills_a_row or _holds_codes(line)


def _row_named(label: str) -> str | None:
    """Return the name in `ROW_NAMES` that a label means, or None."""
    label = re.sub("[\u2010-\u2015\u2212]", "-", label.lower())
    name = None
    if total := re.fullmatch(r"(hard|soft)? ?([0-9]{1,2})", label):
        name = f"{total[1] or 'hard'} {int(total[2])}"
    elif pair := re.fullmatch(r"pair ?(\w+)", label):
        card = card_named(pair[1])
        name = None if card is None else f"pair {CARD_NAMES[card]}"
    elif with_ace := re.fullmatch(r"a ?[-,]? ?([2-9]|10|t)", label):
        name = f"soft {11 + int(with_ace[1].replace('t', '10'))}"
    return name if name in ROW_NAMES else None


def _read_row(line: _Line, columns: list[int]) -> _Row:
    label = line.cells[min(columns) - 1] if min(columns) <= len(line.cells) else ""
    name = _row_named(label)
    if name is None:
        raise InputError(
            f"line {line.number}: {quoted(label)} is not a hand. Write hard 4 to hard 21, "
            "soft 12 to soft 21, or pair 2 to pair A."
        )
    if any(cell.lower() in CODE_SPELLINGS for cell in line.cells[max(columns) + 1 :]):
        raise InputError(f"line {line.number}: {name} has more codes than the {CARDS} upcards.")
    codes = []
    for upcard, column in zip(CARD_NAMES, columns, strict=True):
        place = f"line {line.number}: {name} against {upcard}"
        if column >= len(line.cells):
            raise InputError(
                f"{place} is missing: the row is short. Give all {CARDS} upcards a code."
            )
        codes.append(_read_code(line.cells[column], name, place))
    return _Row(line.number, name, codes)


def _read_code(cell: str, row: str, place: str) -> Code:
    allowed = [code for code in Code if row.startswith("pair") or code not in PAIR_CODES]
    code = CODE_SPELLINGS.get(cell.lower())
    if code is not None and code in allowed:
        return code
    if code is not None:
        fault = f"says {quoted(cell)}, but only a pair can be split"
    else:
        fault = f"has the unknown code {quoted(cell)}" if cell else "is empty"
    *most, last = (code.name for code in allowed)
    raise InputError(f"{place} {fault}. Write {', '.join(most)} or {last}.")


def _assemble(rows: Iterator[_Row]) -> Chart:
    found: dict[str, _Row] = {}
    for row in rows:
        earlier = found.setdefault(row.name, row)
        if earlier.codes != row.codes:
            raise InputError(
                f"line {row.line}: {row.name} is also on line {earlier.line}, with other codes. "
                "A bare number is a hard total; label a soft one as soft 18 or A-7."
            )
    has_pairs = any(name.startswith("pair") for name in found)
    names = ROW_NAMES if has_pairs else ROW_NAMES[:LIVE_TOTALS]
    missing = [name for name in names if name not in found and name not in _CUSTOMARY]
    if missing:
        more = f" and {len(missing) - 6} more" if len(missing) > 6 else ""
        raise InputError(
            f"there is no row for {', '.join(missing[:6])}{more}. Add what is missing."
        )
    codes = [found[name].codes if name in found else [_CUSTOMARY[name]] * CARDS for name in names]
    return Chart(np.array(codes, np.uint8))
