"""A file of index plays: a table with a row for each. `docs/counting.md` describes it."""

import itertools
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from upcard.blackjack.chart_parser.labels import chart_rows, normalise, parse_hands, parse_upcard
from upcard.blackjack.chart_parser.sheets import SheetRow, read_sheets
from upcard.blackjack.counting.game import MAX_COUNT
from upcard.blackjack.counting.index_plays import ANY_HAND, INSURE, IndexPlay, When
from upcard.blackjack.policy import ACTION_NAMES
from upcard.blackjack.totals import CARD_NAMES
from upcard.core.errors import InputError, quoted
from upcard.runtime.files import require_replaceable, write_output

_NEEDED_COLUMNS = ("hand", "up", "action", "index")
_HEADER = ",".join([*IndexPlay._fields, "count"])
_HIT_OR_STAND_ROWS = {f"hard {count}" for count in range(12, 22)}
_SIDES: dict[str, When] = {"": "at or above", "at or above": "at or above", "below": "below"}


def require_index_file(path: Path) -> None:
    """Refuse, before the work, a file that `write_indices` would not replace."""
    if path.suffix.lower() == ".xlsx":
        raise InputError(f"indices are saved as CSV, so name the file {path.with_suffix('.csv')}.")
    require_replaceable(path, "a file of indices", _HEADER)


def write_indices(plays: Iterable[IndexPlay], count_label: str, path: Path) -> None:
    """Save index plays as CSV, with the count that they are for."""
    rows = (
        ",".join(map(str, play[:-1])) + f",{play.gain or 0:.9f},{count_label}" for play in plays
    )
    write_output(path, "".join(f"{line}\n" for line in (_HEADER, *rows)))


def read_indices(path: Path) -> tuple[list[IndexPlay], str]:
    """Return the plays in a text file or a workbook, and the count that it names, if any."""
    # The label of a count may list ten tags between spaces, and those look like upcards.
    sheets = read_sheets([path], may_split_at_spaces=False)
    rows = sheets[0].rows if sheets else []
    rows = list(itertools.dropwhile(lambda row: not set(_NEEDED_COLUMNS) <= set(_names(row)), rows))
    if len(rows) < 2:
        raise InputError(
            f"{path} holds no indices. It needs a row that names the columns "
            f"{', '.join(_NEEDED_COLUMNS)}, and under that a row for each play."
        )
    header = _names(rows[0])
    plays: dict[tuple[str, str, str], IndexPlay] = {}
    for row in rows[1:]:
        try:
            play = _parse_play({name: cell.text for name, cell in zip(header, row, strict=True)})
            if plays.setdefault(play.cell_action, play) != play:
                raise InputError(f"an earlier row says to {plays[play.cell_action]}.")
        except InputError as error:
            raise InputError(f"{row[0].location}: {error}") from None
    return list(plays.values()), rows[1][header.index("count")].text if "count" in header else ""


def _names(row: SheetRow) -> list[str]:
    return [cell.text.lower() for cell in row]


def _parse_play(cells: Mapping[str, str]) -> IndexPlay:
    action, index = cells["action"].lower(), normalise(cells["index"])
    if not re.fullmatch(r"[-+]?[0-9]{1,3}", index) or abs(int(index)) > MAX_COUNT:
        raise InputError(
            f"the index {quoted(cells['index'])} must be a whole number from -{MAX_COUNT} to "
            f"{MAX_COUNT}."
        )
    when = _SIDES.get(cells.get("when", "").lower())
    if when is None:
        raise InputError(f'when must be "at or above" or "below", not {quoted(cells["when"])}.')
    if action in (INSURE, "insurance"):
        return IndexPlay(ANY_HAND, "A", INSURE, int(index), when)
    if action not in ACTION_NAMES:
        raise InputError(f"{quoted(action)} is not one of {', '.join(ACTION_NAMES)} or {INSURE}.")

    upcard = parse_upcard(cells["up"])
    if upcard is None:
        raise InputError(f"{quoted(cells['up'])} is not an upcard. Write 2 to 9, T or A.")
    hand = _parse_hand(cells["hand"], action)
    if action == "hit":
        if hand not in _HIT_OR_STAND_ROWS:
            raise InputError(
                f"it is unclear what {hand} does when it does not hit. Name that action instead, "
                'as in "double" at or above 1.'
            )
        action, when = "stand", "at or above" if when == "below" else "below"
    if action == "split" and not hand.startswith("pair"):
        raise InputError(f'{hand} is not a pair, so it cannot split. Write one as "pair 8".')
    return IndexPlay(hand, CARD_NAMES[upcard], action, int(index), when)


def _parse_hand(text: str, action: str) -> str:
    """Return the chart's row that a text names. A bare number is a hard total."""
    rows = []
    for label in parse_hands(text):
        if label.kind == "natural":
            raise InputError(f"{quoted(text)} is a natural, which has no decision to make.")
        if label.kind == "s" and action != "split":
            raise InputError(
                f"{quoted(text)} is a pair to some and a soft hand to others. Write it like 8,8 "
                "or like A,8."
            )
        rows += chart_rows(label, "pair" if label.kind in ("p", "s") else label.kind or "hard")
    if len(rows) != 1:
        raise InputError(f'{quoted(text)} is not one hand. Write "hard 16", "soft 18" or "pair T".')
    return rows[0]
