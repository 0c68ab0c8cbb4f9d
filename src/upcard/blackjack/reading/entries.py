"""What any table comes to: cells that each name hands, an upcard and an action."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from upcard.blackjack.chart import PAIR_CODES
from upcard.blackjack.reading.actions import Word, action_in
from upcard.blackjack.reading.labels import LEAST, MOST, Kind, Label, kinds_in, labels_in, rows_of
from upcard.blackjack.reading.sheets import Cell
from upcard.core.errors import InputError, quoted


class Entry(NamedTuple):
    """One cell of a table, with the label of its row."""

    label: Cell
    upcard: int
    action: Cell


class Table(NamedTuple):
    """Entries under one heading."""

    titles: Sequence[str]
    """What may say which kind of hands they are, the nearest first."""
    entries: list[Entry]
    notes: tuple[str, ...] = ()

    @property
    def is_of_surrenders(self) -> bool:
        """Whether it says only where to surrender, beside other tables that say what else."""
        actions = {action_in(entry.action.text) for entry in self.entries if entry.action.text}
        is_titled = any(kinds_in(title) == {"surrender"} for title in self.titles)
        has_gaps = any(entry.action.text in ("", "-") for entry in self.entries)
        only_these = actions - {None} <= {Word.SURRENDER, Word.YES, Word.NO}
        return only_these and (is_titled or (Word.SURRENDER in actions and has_gaps))


def named_rows(table: Table) -> dict[str, list[str]]:
    """Return the chart's rows that each label of a table stands for."""
    labels = {entry.label: _labels(entry.label) for entry in table.entries}
    bare = [label for each in labels.values() for label in each if label.kind in (None, "s")]
    kind = _kind_of_bare_numbers(table, bare)
    splitting = {
        e.label.text for e in table.entries if action_in(e.action.text) in (*PAIR_CODES, Word.YES)
    }
    has_soft_title = _titled_kind(table.titles) == "soft"

    def rows(cell: Cell, label: Label) -> list[str]:
        if label == ("pair", 11, 11) and has_soft_title and cell.text not in splitting:
            return ["soft 12"]
        if label.kind == "natural":
            return []
        if label.kind == "s" and kind == "hard":
            raise InputError(
                f"{cell.place}: {quoted(cell.text)} is a pair to some and a soft hand to others. "
                "Write it like 8,8 or like A,8."
            )
        if label.kind is not None and label.kind != "s":
            return rows_of(label, label.kind)
        if kind == "soft" and _ends([label]) <= set(range(1, 11)):  # The card beside the ace.
            label = Label(kind, label.least + 11, label.most + 11)
        return rows_of(label, kind)

    return {
        cell.text: [r for label in each for r in rows(cell, label)] for cell, each in labels.items()
    }


def _labels(cell: Cell) -> tuple[Label, ...]:
    if labels := labels_in(cell.text):
        return labels
    fault = f"{quoted(cell.text)} is not a hand" if cell.text else "this row has no label"
    raise InputError(f"{cell.place}: {fault}. Write one like hard 16, 17+, soft 18, A,7 or 8,8.")


def _ends(labels: Iterable[Label]) -> set[int]:
    return {end for label in labels for end in label[1:]} - {LEAST, MOST}


def _titled_kind(titles: Sequence[str]) -> str | None:
    kinds = next((kinds for title in titles if (kinds := kinds_in(title) - {"surrender"})), set())
    return kinds.pop() if len(kinds) == 1 else None


def _kind_of_bare_numbers(table: Table, bare: list[Label]) -> Kind:
    """A title counts only if the numbers fit it."""
    numbers, titled = _ends(bare), _titled_kind(table.titles)
    if titled == "soft" and (numbers <= set(range(12, 22)) or numbers <= set(range(1, 11))):
        return "soft"
    splits = any(action_in(e.action.text) in (*PAIR_CODES, Word.YES) for e in table.entries)
    is_all_bare = all(each.is_plain for e in table.entries for each in labels_in(e.label.text))
    is_of_pairs = titled == "pair" or (splits and is_all_bare and not table.is_of_surrenders)
    return "pair" if is_of_pairs and numbers <= set(range(1, 12)) else "hard"
