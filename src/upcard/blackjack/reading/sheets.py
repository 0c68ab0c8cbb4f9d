"""Files, folders and workbooks as rows of cells."""

import csv
import datetime
import io
import os
import re
import unicodedata
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from upcard.blackjack.reading.actions import action_in
from upcard.blackjack.reading.labels import labels_in, upcard_in
from upcard.core.errors import InputError, quoted
from upcard.core.files import read_bytes, text_of

MAX_BYTES = 5_000_000
_MOST_ROWS, _MOST_COLUMNS, _MOST_SHEETS, _MOST_UNZIPPED_BYTES = 2000, 200, 20, 20_000_000
_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx")
_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_MONTH = rf"({'|'.join(_MONTHS)})[a-z]*\.?"
_NAMED_DATE = re.compile(rf"(?:([0-9]{{1,2}})[-. ]+{_MONTH}|{_MONTH}[-. ]+([0-9]{{1,2}}))")
_NUMBERED_DATE = re.compile(
    r"(?:20[0-9]{2}[-/])?([0-9]{1,2})[-/.]([0-9]{1,2})(?:[-/.](?:20)?[0-9]{2})?(?: 0+:00.*)?"
)


class Cell(NamedTuple):
    """Some text, and where a person would find it."""

    text: str
    place: str


EMPTY = Cell("", "")


class Sheet(NamedTuple):
    """A text file, or one sheet of a workbook. Its rows are all as long."""

    name: str
    rows: list[list[Cell]]

    def turned(self) -> "Sheet":
        """Return it with its columns for rows."""
        return Sheet(self.name, [list(column) for column in zip(*self.rows, strict=True)])

    def mirrored(self) -> "Sheet":
        """Return it from right to left."""
        return Sheet(self.name, [row[::-1] for row in self.rows])


def read_sheets(paths: Sequence[Path]) -> list[Sheet]:
    """Return the sheets of some files and folders."""
    sheets: list[Sheet] = []
    for file in (file for path in paths for file in _files_at(path)):
        data = read_bytes(file, most_bytes=MAX_BYTES)
        if data.startswith(_OLD_EXCEL):
            raise InputError(f"{file} is an old or locked workbook. Save it as xlsx or CSV.")
        sheets += _workbook(file, data) if data.startswith(_ZIP) else [_text_sheet(file, data)]
        if len(sheets) > _MOST_SHEETS:
            raise InputError(
                f"{file} makes more than {_MOST_SHEETS} files or sheets for one chart."
            )
    return sheets


def _files_at(path: Path) -> list[Path]:
    if not os.path.isdir(path):
        return [path]
    try:
        files = sorted(each for each in path.iterdir() if each.suffix.lower() in _SUFFIXES)
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None
    if files := [file for file in files if file.name[0] not in ".~" and os.path.isfile(file)]:
        return files
    raise InputError(f"the folder {path} has no file that ends in {', '.join(_SUFFIXES)}.")


def _sheet(name: str, source: str, rows: Iterable[list[Cell]]) -> Sheet:
    kept = []
    for row in rows:
        if any(cell.text for cell in row):
            kept.append(row)
        if len(kept) > _MOST_ROWS:
            raise InputError(f"{source} has over {_MOST_ROWS:,} rows. Is it the right file?")
    width = max((n + 1 for row in kept for n, cell in enumerate(row) if cell.text), default=0)
    return Sheet(
        name, [row[:width] + [Cell("", row[0].place)] * (width - len(row)) for row in kept]
    )


def _tidy(text: str) -> str:
    text = re.sub(
        "[\u200b-\u200f\ufeff]|^\\*\\*|\\*\\*$", "", unicodedata.normalize("NFKC", text).strip()
    )
    text = " ".join(text.split())
    if formula := re.fullmatch('="(.*)"', text):
        return formula[1]
    # A spreadsheet takes 5-8 and 2-2 for dates. Either way round, the two numbers are the label.
    if date := _NAMED_DATE.fullmatch(text.lower()):
        return _span(_MONTHS.index(date[2] or date[3]) + 1, int(date[1] or date[4]))
    if (date := _NUMBERED_DATE.fullmatch(text)) and len(text) > 5 and not labels_in(text):
        return _span(int(date[1]), int(date[2]))
    return text


def _span(first: int, second: int) -> str:
    return f"{min(first, second)}-{max(first, second)}"


def _text_sheet(path: Path, data: bytes) -> Sheet:
    """Cut text into cells, with the separator that reveals most of a table."""
    numbered = enumerate(text_of(data, path).split("\n"), 1)
    lines = [(f"{path}, line {n}", line[:5000]) for n, line in numbered if line.strip(" \t,;")]
    if len(lines) > _MOST_ROWS:
        raise InputError(f"{path} has over {_MOST_ROWS:,} rows. Is it the right file?")

    def cut(separator: str) -> Sheet:
        rows = (
            [Cell(_tidy(text), place) for text in _cells(line, separator)] for place, line in lines
        )
        return _sheet(path.stem, str(path), rows)

    def revealed(sheet: Sheet) -> int:
        texts = (cell.text for row in sheet.rows for cell in row if cell.text)
        return sum(action_in(text) is not None or upcard_in(text) is not None for text in texts)

    best, spaced = max(map(cut, ",;\t|"), key=revealed), cut(" ")
    # Spaces also find words in a title, so they must do clearly better.
    return spaced if revealed(spaced) > 2 * revealed(best) else best


def _cells(line: str, separator: str) -> list[str]:
    if separator == " ":
        return _spaced_cells(line)
    # Line by line, so that a stray quote in a title cannot swallow the table.
    cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])[:_MOST_COLUMNS]
    if separator == "," and len(cells) > 11 and None not in map(action_in, cells[2:12]):
        # A label such as A,7 that was saved without its quotes.
        joined = labels_in(label := ",".join(cells[:2]))
        if len(joined) == 1 and joined[0].kind and None not in map(upcard_in, cells[:2]):
            return [label, *cells[2:]]
    return cells


def _spaced_cells(line: str) -> list[str]:
    """Cut at spaces, but keep together a label such as "hard 8 or less", and a title."""
    words = [word.strip('" ') for word in re.findall(r'"[^"]*"|\S+', line)[:_MOST_COLUMNS]]
    for start in range(len(words)):
        rest = words[start:]
        cards = [upcard_in(word) for word in rest]
        if None not in cards and len(set(cards)) >= 8 and len(rest) <= 13:
            return [" ".join(words[:start]), *rest]
    if len(words) <= 4:
        return (
            words if sum(action_in(word) is not None for word in words[2:]) else [" ".join(words)]
        )
    cells: list[str] = []
    while words:
        is_first = not cells
        joins = (
            count
            for count in range(min(len(words), 5), 1, -1)
            if _is_one_label(
                words[:count], is_first and action_in("".join(words[count:][:1])) is not None
            )
        )
        count = next(joins, 1)
        cells.append(" ".join(words[:count]))
        del words[:count]
    is_prose = sum(bool(action_in(cell) is not None or labels_in(cell)) for cell in cells) < 5
    return [" ".join(cells)] if is_prose else cells


def _is_one_label(words: list[str], ends_at_actions: bool) -> bool:
    """Among other labels, only words that are none by themselves join up."""
    labels = labels_in(" ".join(words))
    are_parts = sum(bool(labels_in(word)) for word in words) < 2 or words[0].endswith(",")
    is_kind_after = words[-1].lower() in ("hard", "soft", "pair", "h")
    return (
        bool(labels) and (ends_at_actions or (are_parts and len(labels) == 1)) and not is_kind_after
    )


def _workbook(path: Path, data: bytes) -> Iterator[Sheet]:
    import openpyxl

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(member.file_size for member in archive.infolist()) > _MOST_UNZIPPED_BYTES:
                raise InputError(f"{path} is too large a workbook. Copy the chart into a new one.")
        with warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(io.BytesIO(data), data_only=True, keep_links=False)
    except InputError:
        raise
    except Exception:  # A damaged workbook can raise anything.
        raise InputError(f"{path} is damaged, or is no xlsx workbook. Save it as CSV.") from None
    for sheet in book.worksheets:
        if sheet.sheet_state == "visible":
            source = f"{path}, sheet {quoted(sheet.title)}"
            name = sheet.title if len(book.worksheets) > 1 else f"{sheet.title} {path.stem}"
            yield _sheet(name, source, _worksheet_rows(sheet, source))


def _worksheet_rows(sheet: Any, source: str) -> Iterator[list[Cell]]:
    last_row, last_column = min(sheet.max_row, _MOST_ROWS + 1), min(sheet.max_column, _MOST_COLUMNS)
    merged = {
        (row, column): sheet.cell(span.min_row, span.min_col).value
        for span in sheet.merged_cells.ranges
        for row in range(span.min_row, min(span.max_row, last_row) + 1)
        for column in range(span.min_col, min(span.max_col, last_column) + 1)
    }
    for row in sheet.iter_rows(max_row=last_row, max_col=last_column):
        yield [
            Cell(_text_of(merged.get((c.row, c.column), c.value)), f"{source}, cell {c.coordinate}")
            for c in row
        ]


def _text_of(value: Any) -> str:
    if isinstance(value, datetime.date):
        return _span(value.month, value.day)
    return "" if value is None else _tidy(str(value))
