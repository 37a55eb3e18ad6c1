"""A file is read in pieces, and what lies far down in it counts as much as its first rows."""

import math
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import pytest

import jupyter_blocks as jb
from jupyter_blocks.blocks import ReadTableBlock
from tests.blocks.helpers import cells, result

HEADER = "n,kg,zip,day,name,land,ok\n"
ROW = "{},2.5,00501,2026-01-05,Adelie,NA,True\n"
ROWS = "".join(map(ROW.format, range(100)))
CELLS = {"kg": 2.5, "zip": "00501", "day": pd.Timestamp("2026-01-05"), "name": "Adelie", "land": None, "ok": True}
COLUMNS = {"n": list(range(100))} | {name: [cell] * 100 for name, cell in CELLS.items()}


@dataclass
class Reading:
    table: pd.DataFrame | None
    refusal: str | None


@pytest.fixture
def in_pieces(monkeypatch):
    """Reads a text in pieces so small that a few hundred rows are a long file."""
    monkeypatch.setattr("jupyter_blocks.blocks.tables.reading._files.PIECE_BYTES", 1024)
    monkeypatch.setattr("jupyter_blocks.blocks.tables.reading._delimited.SAMPLE_LETTERS", 1000)

    def read(text, **options):
        Path("a.csv").write_bytes(text.encode())
        try:
            return Reading(result(ReadTableBlock, path="a.csv", **options), None)
        except jb.BlockExecutionError as error:
            return Reading(None, str(error))

    return read


@pytest.mark.parametrize(
    ("respell", "changed"),
    [
        (lambda text: text, {}),
        (lambda text: text.rstrip(), {}),
        (lambda text: text + "\n\n", {}),
        (lambda text: "\ufeff" + text.replace("\n", "\r\n"), {}),
        (lambda text: "Penguins\n\n" + text, {}),
        (lambda text: text.replace(",", ";").replace("2.5", "2,05"), {"kg": [2.05] * 100}),
        (lambda text: text.replace(",", "\t"), {}),
        (lambda text: text.replace("\n", ",\n"), {}),
        (lambda text: text.replace("Adelie", '"Adélie, 007\n""x"""'), {"name": ['Adélie, 007\n"x"'] * 100}),
        (lambda text: text.replace("Adelie", " Adelie "), {}),
    ],
)
def test_rows_are_whole_wherever_a_piece_ends(in_pieces, respell, changed):
    reading = in_pieces(respell(HEADER + ROWS))
    assert cells(reading.table) == COLUMNS | changed


def test_missing_cells_and_exponents_far_down(in_pieces):
    reading = in_pieces(HEADER + ROWS + ROW.format("NA").replace("2.5", "-1e-05").replace("Adelie", "N/A"))
    last = CELLS | {"n": None, "kg": -0.00001, "name": None}
    assert cells(reading.table) == {name: [*column, last[name]] for name, column in COLUMNS.items()}


def test_text_columns_stay_as_written(in_pieces):
    reading = in_pieces(HEADER + ROWS + ROW.format(1).replace("Adelie", "NULL"), text_columns=["kg", "name"])
    assert list(reading.table["kg"]) == ["2.5"] * 101
    assert list(reading.table["name"]) == ["Adelie"] * 100 + ["NULL"]


def line_with(column, cell):
    line = dict(zip(HEADER.strip().split(","), ROW.format(1).strip().split(","), strict=True))
    return ",".join((line | {column: cell}).values()) + "\n"


def far_down(in_pieces, line):
    """The readings with the line in the middle of the file, and at its end."""
    return in_pieces(HEADER + ROWS + line + ROWS), in_pieces(HEADER + ROWS + line)


@pytest.mark.parametrize(
    ("column", "written", "read"),
    [
        ("n", "007", "007"),
        ("n", "-01", "-01"),
        ("n", " 07", "07"),
        ("n", '"007"', "007"),
        ("n", "+4712345678", "+4712345678"),
        ("n", "1234567890123456", "1234567890123456"),
        ("n", "0x10", "0x10"),
        ("n", "1 234", 1234),
        ("n", "inf", math.inf),
        ("n", "", None),
        ("kg", "1", 1.0),
        ("kg", "", None),
        ("kg", "00.5", "00.5"),
        ("day", "", None),
        ("ok", "1", "1"),
        ("ok", "", None),
        ("ok", "00.5", "00.5"),
        ("name", 'a"b', 'a"b'),
        ("name", "a\xa0b", "a\xa0b"),
        ("name", "e\u0301", "e\u0301"),
        ("name", '"a\r\nb"', "a\nb"),
    ],
)
def test_an_odd_cell_far_down_is_read(in_pieces, column, written, read):
    middle, end = far_down(in_pieces, line_with(column, written))
    assert (len(middle.table), len(end.table)) == (201, 101)
    assert cells(middle.table)[column][100] == cells(end.table)[column][100] == read


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (line_with("n", "tbd"), "Column 'n' holds numbers, but 'tbd' is not one"),
        (line_with("n", "TRUE"), "Column 'n' holds numbers, but 'TRUE' is not one"),
        (line_with("day", "1"), "Column 'day' holds dates, but '1' is not one"),
        (line_with("day", "00.5"), "Column 'day' holds dates, but '00.5' is not one"),
        (line_with("name", '"open'), "Line 102 has a quotation mark that is not closed"),
        (line_with("name", "a\0b"), "Line 102 holds a NUL character"),
        (line_with("name", "a\rb"), "has only 5 of 7 cells"),
        ("1,2.5\n", "Line 102 ('1,2.5') has only 2 of 7 cells"),
        (ROW.format("1,1"), "has 8 cells, not 7"),
        (ROW.format("1,1") + ROW.format(1).replace(",True", ""), "has 8 cells, not 7"),
    ],
)
def test_an_odd_line_far_down_is_refused(in_pieces, line, cause):
    for reading in far_down(in_pieces, line):
        assert cause in reading.refusal


@pytest.mark.parametrize("line", ["\n", ",,,,,,\n"])
def test_an_empty_line_far_down_is_left_out(in_pieces, line):
    middle, end = far_down(in_pieces, line)
    assert cells(middle.table) == {name: column * 2 for name, column in COLUMNS.items()}
    assert cells(end.table) == COLUMNS


def test_a_line_of_missing_values_far_down_is_kept(in_pieces):
    middle, end = far_down(in_pieces, "NA,NA,NA,NA,NA,NA,NA\n")
    assert cells(middle.table) == {name: [*column, None, *column] for name, column in COLUMNS.items()}
    assert cells(end.table) == {name: [*column, None] for name, column in COLUMNS.items()}


def test_a_total_is_taken_for_one_only_at_the_end(in_pieces):
    middle, end = far_down(in_pieces, ROW.format("Total"))
    assert "Column 'n' holds numbers, but 'Total' is not one" in middle.refusal
    assert "Line 102 starts with 'Total'" in end.refusal


def test_a_doubtful_mark_far_down(in_pieces):
    reading = in_pieces("name;n\n" + "Adelie;1\n" * 300 + "Adelie;1.234\n")
    assert "'1.234' may have decimals or be in the thousands" in reading.refusal


def test_text_that_turns_to_digits_for_a_long_stretch_keeps_its_zeros(in_pieces):
    table = in_pieces("name,n\n" + "Adelie,1\n" * 3000 + "007,1\n" * 3000).table
    assert table["name"].value_counts(dropna=False).to_dict() == {"Adelie": 3000, "007": 3000}
    assert list(table.iloc[-1]) == ["007", 1]
