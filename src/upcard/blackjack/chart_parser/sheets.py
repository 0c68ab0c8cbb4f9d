"""Reading text files, xlsx workbooks and folders of them as sheets: rows of cells with text."""

import datetime
import functools
import os
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from upcard.blackjack.chart_parser.actions import is_action
from upcard.blackjack.chart_parser.delimited_text import logical_lines, split_lines
from upcard.blackjack.chart_parser.labels import is_upcard, parse_hands
from upcard.blackjack.chart_parser.workbooks import CellValues, read_worksheets
from upcard.core.errors import InputError, quoted
from upcard.runtime.files import decode_text, read_bytes

_MAX_BYTES = 5_000_000
_MAX_SHEETS = 20
_MAX_ROWS = 2000
_MAX_CELLS = 200_000
_MAX_TEXT_LENGTH = 5000
"""Only so many characters are read of a line, or of a workbook's cell."""

_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx")
_SEPARATORS = ",;\t|"
_ZIP_SIGNATURE = b"PK\x03\x04"
_OLD_EXCEL_SIGNATURE = b"\xd0\xcf\x11\xe0"

_INVISIBLE_OR_BOLD_MARKS = re.compile("[\u200b-\u200f\ufeff]|^\\*\\*|\\*\\*$")
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})[a-z]*\.?"
_DAY = r"(?P<day>[0-9]{1,2})"
_NAMED_DATES = (re.compile(rf"{_DAY}[-. ]+{_MONTH}"), re.compile(rf"{_MONTH}[-. ]+{_DAY}"))
_NUMBERED_DATE = re.compile(
    r"(?:20[0-9]{2}[-/])?([0-9]{1,2})[-/.]([0-9]{1,2})(?:[-/.](?:20)?[0-9]{2})?(?: 0+:00.*)?"
)


class SheetCell(NamedTuple):
    """One cell of a sheet.

    Attributes:
        text: What it says.
        location: Where a person would find it, such as "chart.csv, line 3".
        is_ambiguous_blank: Whether it pads a short row of a file whose cells are separated by
            spaces. The real blank could then have been any cell of the row.
    """

    text: str
    location: str
    is_ambiguous_blank: bool = False


SheetRow = list[SheetCell]


class Sheet(NamedTuple):
    """A text file, or one sheet of a workbook.

    Attributes:
        name: The name of the file or the sheet, which may serve as a table's title.
        source: How a message refers to it.
        rows: Its rows that are not empty, all of the same length.
    """

    name: str
    source: str
    rows: list[SheetRow]

    def transposed(self) -> "Sheet":
        """Return the sheet with its columns as rows."""
        return self._replace(rows=[list(column) for column in zip(*self.rows, strict=True)])

    def mirrored(self) -> "Sheet":
        """Return the sheet with its columns in reverse order."""
        return self._replace(rows=[row[::-1] for row in self.rows])


def read_sheets(paths: Sequence[Path], *, may_split_at_spaces: bool = True) -> list[Sheet]:
    """Return all the sheets of some files and folders.

    A text file is split at spaces if that finds far more actions and upcards than a delimiter
    does. `may_split_at_spaces` turns this off, for a table whose cells hold other words too.
    """
    sheets: list[Sheet] = []
    cells = 0
    characters = 0
    for file in (file for path in paths for file in _files_at(path)):
        for sheet in _read_file(file, may_split_at_spaces=may_split_at_spaces):
            sheets.append(sheet)
            cells += sum(map(len, sheet.rows))
            characters += sum(len(cell.text) for row in sheet.rows for cell in row)
            _require_at_most(len(sheets), _MAX_SHEETS, "files or sheets", file)
            _require_at_most(cells, _MAX_CELLS, "cells", file)
            _require_at_most(characters, _MAX_BYTES, "characters", file)
    return sheets


def _require_at_most(count: int, limit: int, what: str, source: Path | str) -> None:
    if count > limit:
        raise InputError(f"{source} makes more than {limit:,} {what} for one chart.")


def _files_at(path: Path) -> list[Path]:
    if not os.path.isdir(path):
        return [path]
    try:
        entries = sorted(each for each in path.iterdir() if each.suffix.lower() in _SUFFIXES)
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None
    # Hidden files and Excel's lock files are skipped.
    files = [
        each for each in entries if not each.name.startswith((".", "~")) and os.path.isfile(each)
    ]
    if not files:
        raise InputError(f"the folder {path} has no file that ends in {', '.join(_SUFFIXES)}.")
    return files


def _read_file(path: Path, *, may_split_at_spaces: bool) -> Iterable[Sheet]:
    data = read_bytes(path, most_bytes=_MAX_BYTES)
    if data.startswith(_OLD_EXCEL_SIGNATURE):
        raise InputError(f"{path} is an old or locked workbook. Save it as xlsx or CSV.")
    if data.startswith(_ZIP_SIGNATURE):
        return _read_workbook(path, data)
    return [_read_text_file(path, data, may_split_at_spaces=may_split_at_spaces)]


def _rectangular_sheet(
    name: str, source: str, rows: Iterable[SheetRow], *, is_space_separated: bool = False
) -> Sheet:
    """Make a sheet without empty rows, and with every row as wide as the widest text."""
    kept = []
    for row in rows:
        if any(cell.text for cell in row):
            kept.append(row)
        _require_few_rows(len(kept), source)
    width = max((n for row in kept for n, cell in enumerate(row, 1) if cell.text), default=0)
    padded = []
    for row in kept:
        blank = SheetCell("", row[0].location, is_ambiguous_blank=is_space_separated)
        padded.append(row[:width] + [blank] * (width - len(row)))
    return Sheet(name, source, padded)


def _require_few_rows(count: int, source: str) -> None:
    if count > _MAX_ROWS:
        raise InputError(f"{source} has over {_MAX_ROWS:,} rows. Is it the right file?")


@functools.lru_cache(maxsize=4096)
def _clean_text(text: str) -> str:
    """Undo what editors and spreadsheets do to the text that was typed into a cell."""
    text = _INVISIBLE_OR_BOLD_MARKS.sub("", unicodedata.normalize("NFKC", text).strip())
    text = " ".join(text.split())
    if formula := re.fullmatch('="(.*)"', text):
        return formula[1]
    for pattern in _NAMED_DATES:
        if date := pattern.fullmatch(text.lower()):
            return _label_from_date(_MONTHS.index(date["month"]) + 1, int(date["day"]))
    date = _NUMBERED_DATE.fullmatch(text)
    if date and len(text) > len("10-10") and not parse_hands(text):
        return _label_from_date(*map(int, date.groups()))
    return text


def _label_from_date(month: int, day: int) -> str:
    """A spreadsheet takes 5-8 and 2-2 for dates. In either order, the two numbers are the label."""
    return f"{min(month, day)}-{max(month, day)}"


def _read_text_file(path: Path, data: bytes, *, may_split_at_spaces: bool) -> Sheet:
    """Split a text file with the separator that gives the most actions and upcards."""
    lines = []
    locations = []
    for number, line in logical_lines(decode_text(data, path)):
        if line.strip(" \t,;"):
            lines.append(line[:_MAX_TEXT_LENGTH])
            locations.append(f"{path}, line {number}")
            _require_few_rows(len(lines), str(path))

    def split_at(separator: str) -> Sheet:
        rows = (
            [SheetCell(_clean_text(text), location) for text in texts]
            for location, texts in zip(locations, split_lines(lines, separator), strict=True)
        )
        return _rectangular_sheet(path.stem, str(path), rows, is_space_separated=separator == " ")

    delimited = max(map(split_at, _SEPARATORS), key=_count_recognised_cells)
    if not may_split_at_spaces:
        return delimited
    spaced = split_at(" ")
    # Splitting at spaces also finds words in titles, so it must do clearly better.
    if _count_recognised_cells(spaced) > 2 * _count_recognised_cells(delimited):
        return spaced
    return delimited


def _count_recognised_cells(sheet: Sheet) -> int:
    texts = (cell.text for row in sheet.rows for cell in row if cell.text)
    return sum(is_action(text) or is_upcard(text) for text in texts)


def _read_workbook(path: Path, data: bytes) -> Iterator[Sheet]:
    for title, is_only_sheet, values in read_worksheets(path, data, last_row=_MAX_ROWS + 1):
        source = f"{path}, sheet {quoted(title)}"
        name = f"{title} {path.stem}" if is_only_sheet else title
        yield _rectangular_sheet(name, source, _worksheet_rows(values, source))


def _worksheet_rows(values: CellValues, source: str) -> Iterator[SheetRow]:
    """Yield the rows that have any text, each as wide as the widest."""
    from openpyxl.utils import get_column_letter

    texts = {place: _text_of_value(value) for place, value in values.items()}
    rows = sorted({row for (row, _), text in texts.items() if text})
    width = max((column for (_, column), text in texts.items() if text), default=0)
    _require_few_rows(len(rows), source)
    _require_at_most(len(rows) * width, _MAX_CELLS, "cells", source)
    for row in rows:
        yield [
            SheetCell(
                texts.get((row, column), ""), f"{source}, cell {get_column_letter(column)}{row}"
            )
            for column in range(1, width + 1)
        ]


def _text_of_value(value: Any) -> str:
    if isinstance(value, datetime.date):
        return _label_from_date(value.month, value.day)
    return _clean_text(str(value)[:_MAX_TEXT_LENGTH])
