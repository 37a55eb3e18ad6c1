"""The short cut for large files gives what the careful reader gives, whatever lies far down in the file."""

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
    took_short_cut: bool


@pytest.fixture
def both_ways(monkeypatch):
    """Checks that the readers agree on a text, and gives what they read."""
    read_whole, whole_reads = Path.read_bytes, []
    monkeypatch.setattr(Path, "read_bytes", lambda path: whole_reads.append(path.name) or read_whole(path))

    def outcome(least_bytes, options):
        monkeypatch.setattr("jupyter_blocks.blocks.tables.reading._formats.LEAST_BYTES", least_bytes)
        whole_reads.clear()
        try:
            return result(ReadTableBlock, path="a.csv", **options)
        except jb.BlockExecutionError as error:
            return str(error)

    def compare(text, piece_bytes=1024, **options):
        monkeypatch.setattr("jupyter_blocks.blocks.tables.reading._large_files.PIECE_BYTES", piece_bytes)
        Path("a.csv").write_bytes(text.encode())
        careful, quick = outcome(10**9, options), outcome(0, options)
        took_short_cut = "a.csv" not in whole_reads
        if isinstance(careful, str):
            assert quick == careful
            return Reading(None, quick, took_short_cut)
        pd.testing.assert_frame_equal(quick, careful, check_exact=True)
        return Reading(quick, None, took_short_cut)

    return compare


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
def test_regular_files_take_the_short_cut(both_ways, respell, changed):
    reading = both_ways(respell(HEADER + ROWS))
    assert reading.took_short_cut
    assert cells(reading.table) == COLUMNS | changed


def test_missing_cells_and_exponents_take_the_short_cut(both_ways):
    reading = both_ways(HEADER + ROWS + ROW.format("NA").replace("2.5", "-1e-05").replace("Adelie", "N/A"))
    assert reading.took_short_cut
    last = CELLS | {"n": None, "kg": -0.00001, "name": None}
    assert cells(reading.table) == {name: [*column, last[name]] for name, column in COLUMNS.items()}


def test_text_columns_stay_as_written(both_ways):
    reading = both_ways(HEADER + ROWS + ROW.format(1).replace("Adelie", "NULL"), text_columns=["kg", "name"])
    assert reading.took_short_cut
    assert list(reading.table["kg"]) == ["2.5"] * 101
    assert list(reading.table["name"]) == ["Adelie"] * 100 + ["NULL"]


def line_with(column, cell):
    line = dict(zip(HEADER.strip().split(","), ROW.format(1).strip().split(","), strict=True))
    return ",".join((line | {column: cell}).values()) + "\n"


def far_down(both_ways, line):
    """The readings with the line in the middle of the file, and at its end."""
    return both_ways(HEADER + ROWS + line + ROWS), both_ways(HEADER + ROWS + line)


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
        ("name", "a\xa0b", "a b"),
        ("name", "e\u0301", "\xe9"),
        ("name", '"a\r\nb"', "a\nb"),
    ],
)
def test_an_odd_cell_far_down_is_read(both_ways, column, written, read):
    middle, end = far_down(both_ways, line_with(column, written))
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
def test_an_odd_line_far_down_is_refused(both_ways, line, cause):
    for reading in far_down(both_ways, line):
        assert cause in reading.refusal


@pytest.mark.parametrize("line", ["\n", ",,,,,,\n"])
def test_an_empty_line_far_down_is_left_out(both_ways, line):
    middle, end = far_down(both_ways, line)
    assert cells(middle.table) == {name: column * 2 for name, column in COLUMNS.items()}
    assert cells(end.table) == COLUMNS


def test_a_line_of_missing_values_far_down_is_kept(both_ways):
    middle, end = far_down(both_ways, "NA,NA,NA,NA,NA,NA,NA\n")
    assert cells(middle.table) == {name: [*column, None, *column] for name, column in COLUMNS.items()}
    assert cells(end.table) == {name: [*column, None] for name, column in COLUMNS.items()}


def test_a_total_is_taken_for_one_only_at_the_end(both_ways):
    middle, end = far_down(both_ways, ROW.format("Total"))
    assert "Column 'n' holds numbers, but 'Total' is not one" in middle.refusal
    assert "Line 102 starts with 'Total'" in end.refusal


def test_a_doubtful_mark_far_down(both_ways):
    reading = both_ways("name;n\n" + "Adelie;1\n" * 300 + "Adelie;1.234\n")
    assert not reading.took_short_cut
    assert "'1.234' may have decimals or be in the thousands" in reading.refusal


@pytest.mark.thorough
def test_text_that_turns_to_digits_for_a_long_stretch_keeps_its_zeros(both_ways):
    table = both_ways("name,n\n" + "Adelie,1\n" * 600_000 + "007,1\n" * 600_000, piece_bytes=1 << 18).table
    assert table["name"].value_counts(dropna=False).to_dict() == {"Adelie": 600_000, "007": 600_000}
    assert list(table.iloc[-1]) == ["007", 1]
