"""One chart, written in the ways that people write theirs."""

import csv
import datetime
import io
import re

import numpy as np
import openpyxl
import pytest

from tests.samples import CHARTS, oracle_chart
from upcard import InputError
from upcard.blackjack import Chart, Code, read_chart

CHART = oracle_chart("6D_H17_DAS_LS")
UPCARDS = "23456789TA"
HARD, SOFT = range(5, 21), range(13, 21)


def saved(tmp_path, rows, name="mine.csv", delimiter=","):
    with (path := tmp_path / name).open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter=delimiter).writerows(rows)
    return path


def workbook(tmp_path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append([int(cell) if str(cell).isdigit() else cell for cell in row])
    book.save(path := tmp_path / "mine.xlsx")
    return path


def tables(
    hard="hard {n}", soft="soft {n}", pair="pair {c}", *, ten="T", ace="A", spell=None, chart=CHART
):
    """Return the rows of the hard, soft and pairs tables. A label has its total n or its card c."""
    names, spell = {"T": ten, "A": ace}, spell or {}

    def row(label, name):
        return [label, *(spell.get(code := chart[name, up].name, code) for up in UPCARDS)]

    return (
        [row(hard.format(n=n), f"hard {n}") for n in HARD],
        [row(soft.format(n=n, c=n - 11), f"soft {n}") for n in SOFT],
        [row(pair.format(c=names.get(c, c)), f"pair {c}") for c in UPCARDS],
    )


def one_table(*labels, corner="", **options):
    return [[corner, *UPCARDS], *(row for table in tables(*labels, **options) for row in table)]


def titled(*labels, titles=("Hard totals", "Soft totals", "Pairs"), **options):
    both = zip(titles, tables(*labels, **options), strict=True)
    return [[[title], ["", *UPCARDS], *rows] for title, rows in both]


def stacked(parts):
    return [row for part in parts for row in [*part, []]]


def turned(rows):
    return list(zip(*rows, strict=True))


def ace_first(rows):
    return [[row[0], row[-1], *row[1:-1]] for row in rows]


@pytest.mark.parametrize("delimiter", ",;\t ")
@pytest.mark.parametrize("way", [list, turned])
@pytest.mark.parametrize(
    "labels",
    [
        ("H{n}", "S{n}", "P{c},{c}"),
        ("{n}", "A{c}", "{c}{c}"),
        ("{n}", "A,{c}", "{c},{c}"),
        ("{n}", "{c}-A", "{c}-{c}"),
        ("Hard {n}", "Soft {n}", "Pair of {c}s"),
        ("hard_{n}", "soft_{n}", "pair_{c}"),
        ("{n}", "Ace, {c}", "({c}, {c})"),
    ],
    ids=str,
)
def test_labels_of_any_style_either_way_round(tmp_path, labels, way, delimiter):
    rows = way(one_table(*labels, corner="hand"))
    assert read_chart(saved(tmp_path, rows, delimiter=delimiter)) == CHART


@pytest.mark.parametrize(
    "spell",
    [
        {"Rh": "Sr", "Rs": "Sr", "Rp": "Sr"},
        {"Rh": "Su", "Rs": "SU", "Rp": "su"},
        {"Rh": "Uh", "Rs": "Us", "Rp": "Up"},
        {"Rh": "R", "Rs": "R", "Rp": "R", "Dh": "D"},
        {"H": "hit", "S": "stay", "P": "split", "Dh": "double", "Ds": "double or stand"},
        {"Dh": "D/H", "Ds": "D/S", "Rh": "R/H", "Rs": "R/S", "Rp": "R/P", "P": "SP"},
    ],
    ids=str,
)
def test_actions_in_any_spelling(tmp_path, spell):
    chart = read_chart(saved(tmp_path, one_table(spell=spell)))
    assert chart == CHART
    assert any("bare R" in note for note in chart.notes) == (spell.get("Rh") in ("Sr", "Su", "R"))


@pytest.mark.parametrize("ace", ["A", "1", "11", "Ace"])
@pytest.mark.parametrize("way", [list, turned])
def test_the_aces_column_may_come_first(tmp_path, ace, way):
    rows = one_table("{n}", "A{c}", "{c},{c}", ten="10")
    rows[0][-2:] = "10", ace
    assert read_chart(saved(tmp_path, way(ace_first(rows)))) == CHART


@pytest.mark.parametrize(("order", "first"), [(list, "2"), (ace_first, "A")])
def test_without_a_header_the_order_taken_is_said(tmp_path, order, first):
    chart = read_chart(saved(tmp_path, order(one_table()[1:])))
    assert chart == CHART
    assert f"taken to be {first} " in chart.notes[0]


@pytest.mark.parametrize("low", ["8 or less", "<=8", "5-8", "8-", "<9", "4 to 8", "8-May"])
@pytest.mark.parametrize("high", ["18+", "18 and up", "18-21", ">17"])
def test_one_row_may_stand_for_several(tmp_path, low, high):
    rows = [row for row in one_table("{n}") if row[0] not in ("5", "6", "7", "19", "20")]
    rows[1][0], rows[11][0] = low, high
    chart = read_chart(saved(tmp_path, rows))
    assert chart == CHART
    assert "hard 5" not in chart.notes[0]


def test_rows_that_are_customarily_left_out_are_filled_in_and_it_says_so(tmp_path):
    gone = ["hard 5", "hard 6", "hard 7", "hard 8", "hard 18", "hard 19", "hard 20", "soft 20"]
    chart = read_chart(saved(tmp_path, [row for row in one_table() if row[0] not in gone]))
    assert chart == CHART
    assert all(row in chart.notes[0] for row in gone)


@pytest.mark.parametrize("soft", ["{n}", "{c}"])
@pytest.mark.parametrize("delimiter", ",\t ")
def test_titles_say_what_bare_numbers_are(tmp_path, soft, delimiter):
    rows = stacked(titled("{n}", soft, "{c}", ten="10"))
    assert read_chart(saved(tmp_path, rows, delimiter=delimiter)) == CHART


def test_bare_numbers_without_titles_contradict_each_other(tmp_path):
    with pytest.raises(InputError, match=r"line 18: hard 13 against 2 .* at line 10.* a title"):
        read_chart(saved(tmp_path, one_table("{n}", "{n}")))


def test_tables_side_by_side(tmp_path):
    parts = titled("{n}", "{n}", "{c}{c}")
    rows = [
        [cell for part in parts for cell in [*[*part, *[[]] * 20][n], *[""] * 12][:12]]
        for n in range(18)
    ]
    assert read_chart(saved(tmp_path, rows)) == read_chart(workbook(tmp_path, Chart=rows)) == CHART


def test_yes_and_no_for_pairs_with_a_table_of_surrenders(tmp_path):
    hard, soft, pairs = titled("{n}", "A,{c}", "{c},{c}", spell={"Rh": "H", "Rs": "S", "Rp": "P"})
    for row in pairs[2:]:
        row[1:] = ["Y" if code == "P" else "N" for code in row[1:]]
    marks = {"17": "A", "16": "9TA", "15": "TA", "8,8": "A"}
    surrenders = [["Late surrender", *UPCARDS]]
    surrenders += [[hand, *("SUR" * (up in ups) for up in UPCARDS)] for hand, ups in marks.items()]
    assert read_chart(saved(tmp_path, stacked([pairs, soft, hard, surrenders]))) == CHART


@pytest.mark.parametrize("word", ["Ph", "P/H", "Y/N"])
def test_a_split_may_depend_on_doubling_after_it(tmp_path, word):
    chart = CHART.with_cell("pair 2", "2", "Ph")
    assert read_chart(saved(tmp_path, one_table(chart=chart, spell={"Ph": word}))) == chart


@pytest.mark.parametrize("header", [True, False])
def test_long_form_with_its_columns_in_any_order(tmp_path, header):
    rows = [[CHART[row, up].name, row, up] for up in UPCARDS for row in CHART.rows]
    assert read_chart(saved(tmp_path, [["move", "player", "dealer"]] * header + rows)) == CHART


def test_long_form_with_a_column_for_softness(tmp_path):
    rows = [["total", "dealer", "is_soft", "action"]]
    for name in CHART.rows[:28]:
        rows += [[name[5:], up, "soft" in name, CHART[name, up].name] for up in UPCARDS]
    assert read_chart(saved(tmp_path, rows)) == Chart(CHART.codes[:28])


def test_a_cell_missing_from_a_list_is_named(tmp_path):
    rows = [[row, up, CHART[row, up].name] for row in CHART.rows for up in UPCARDS]
    rows.remove(["soft 18", "9", "H"])
    with pytest.raises(InputError, match="soft 18 against 9 is missing"):
        read_chart(saved(tmp_path, rows))


def test_face_cards_that_disagree_are_named(tmp_path):
    text = (CHARTS / "words-semicolons-cr.csv").read_text()
    (path := tmp_path / "mine.csv").write_text(
        text.replace("20" + ";S" * 11, "20" + ";S" * 10 + ";H")
    )
    with pytest.raises(InputError, match='line 3: hard 20 against T says "H"'):
        read_chart(path)


def test_a_workbook_may_have_a_sheet_for_each_table_and_others_besides(tmp_path):
    hard, soft, pairs = (part[1:] for part in titled("{n}", "{n}", "{c}", ten="10", ace="11"))
    path = workbook(tmp_path, Notes=[["H", "hit"]], Hard=hard, Soft=soft, Pairs=pairs)
    assert read_chart(path) == CHART


def test_labels_that_a_spreadsheet_took_for_dates_are_read_as_typed(tmp_path):
    rows = one_table("{n}", "A-{c}", "{c}-{c}", ten="10")
    for row in rows:
        if re.fullmatch(r"\d+-\d+", row[0]):
            row[0] = datetime.datetime(2026, *map(int, row[0].split("-")))
    assert read_chart(workbook(tmp_path, Sheet1=rows)) == CHART


def test_a_fault_in_a_workbook_is_named_by_its_cell(tmp_path):
    rows = one_table()
    rows[5][2] = "X"
    with pytest.raises(InputError, match='sheet "Mine", cell C6: hard 9 against 3'):
        read_chart(workbook(tmp_path, Mine=rows))


def test_a_markdown_table(tmp_path):
    header, *rows = one_table("**{n}**", "A,{c}", "{c},{c}")
    lines = [f"| {' | '.join(row)} |" for row in [header, ["---"] * 11, *rows]]
    (path := tmp_path / "mine.md").write_text("# Mine\n\n" + "\n".join(lines))
    assert read_chart(path) == CHART


@pytest.mark.parametrize("aligned", [False, True])
def test_plain_text_without_quotes(tmp_path, aligned):
    rows = stacked(titled("{n}", "A,{c}", "{c},{c}"))
    lines = ["".join(f"{c:>6}" for c in row) if aligned else ",".join(row) for row in rows]
    (path := tmp_path / "mine.txt").write_text("\n".join(lines))
    assert read_chart(path) == CHART


@pytest.mark.parametrize(
    "rows",
    [
        [row[1:] for row in one_table()[1:]],
        [row[1:] for row in one_table()],
        one_table(spell={code.name: code.value for code in Code}),
    ],
    ids=["no labels", "no labels for hands", "numbers"],
)
def test_what_cannot_be_read_safely_is_refused(tmp_path, rows):
    with pytest.raises(InputError, match=r"no table with labels|is the number|is not a hand"):
        read_chart(saved(tmp_path, rows))


@pytest.mark.parametrize(
    "name", ["long-form", "spreadsheet-export", "transposed", "words-semicolons-cr", "native"]
)
def test_each_sample_through_a_spreadsheet_and_out_again(tmp_path, name):
    text = (CHARTS / f"{name}.csv").read_text("utf-8-sig")
    rows = list(csv.reader(io.StringIO(text), delimiter=";" if "semi" in name else ","))
    paths = [workbook(tmp_path, Sheet1=rows)]
    paths += [saved(tmp_path, rows, f"{n}.txt", mark) for n, mark in enumerate(",;\t ")]
    for path in paths:
        assert np.array_equal(read_chart(path).codes, oracle_chart("6D_S17_DAS").codes), path
