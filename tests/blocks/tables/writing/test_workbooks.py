"""Workbooks, as two readers that are not ours see them."""

import datetime as dt
from decimal import Decimal
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
import python_calamine

import jupyter_blocks as jb
from jupyter_blocks.blocks import QueryTablesBlock, StoreValueBlock, WriteTableBlock, WriteWorkbookBlock
from tests.blocks.helpers import failure, result

SMALL = pd.DataFrame({"kg": [3]})


def sheet_of(table):
    return openpyxl.load_workbook(result(WriteWorkbookBlock, sheets={"A": table}, path="a.xlsx"))["A"]


def test_sheets_come_in_the_order_given_whichever_table_is_ready_first(penguins):
    flow = jb.Flow()
    slow = flow.add(QueryTablesBlock, table=penguins, query="select species, avg(body_mass_g) g from data group by 1")
    quick = flow.add(StoreValueBlock, input=penguins)
    sheets = {"Means": slow.outputs.table, "All birds": quick.outputs.output}
    write = flow.add(WriteWorkbookBlock, sheets=sheets, path="out/2026/report.xlsx")
    run = flow.run()
    book = pd.read_excel(run[write.outputs.path], sheet_name=None, engine="calamine")
    assert list(book) == ["Means", "All birds"]
    pd.testing.assert_frame_equal(book["Means"], run[slow.outputs.table], check_exact=True)
    pd.testing.assert_frame_equal(book["All birds"], penguins, check_exact=True)


def test_the_header_is_frozen_and_each_column_fits_its_longest_cell():
    rows = 200
    table = pd.DataFrame(
        {
            "a long heading here": 1,
            "late": ["x"] * (rows - 1) + ["企鹅" * 8],
            "at": pd.Timestamp("2026-01-31 14:30"),
            "id": 123_456_789_012_345,
            "essay": "word " * 100,
        }
    )
    sheet = sheet_of(table)
    assert sheet.freeze_panes == "A2" and sheet["A1"].font.bold
    widths = [sheet.column_dimensions[letter].width for letter in "ABCDE"]
    assert all(need < width < need + 5 for need, width in zip([19, 32, 19, 15, 60], widths, strict=True))


@pytest.mark.parametrize(
    ("cells", "value", "pattern"),
    [
        (pd.to_datetime(["2026-01-31", None]), dt.datetime(2026, 1, 31), "yyyy-mm-dd"),
        (pd.to_datetime(["2026-01-31 00:00", "2026-01-31 14:30"]), dt.datetime(2026, 1, 31), "yyyy-mm-dd hh:mm:ss"),
        (
            pd.to_datetime(["2026-01-31 01:02:03.456"]),
            dt.datetime(2026, 1, 31, 1, 2, 3, 456000),
            "yyyy-mm-dd hh:mm:ss.000",
        ),
        (pd.array([dt.date(1900, 3, 1)], "date32[pyarrow]"), dt.datetime(1900, 3, 1), "yyyy-mm-dd"),
        ([dt.date(1900, 2, 28)], "1900-02-28", "General"),
        ([pd.Timestamp("2026-03-01 00:30+09:00")], "2026-03-01T00:30:00+09:00", "General"),
        ([dt.time(7, 30)], dt.time(7, 30), "hh:mm:ss"),
        ([pd.Timedelta(hours=38)], dt.timedelta(hours=38), "[h]:mm:ss"),
        ([pd.Timedelta(hours=-1)], "-0 days 01:00:00", "General"),
        ([0.1 + 0.2], 0.30000000000000004, "General"),
        ([1e-300], 1e-300, "General"),
        (np.array([0.1], "float32"), 0.1, "General"),
        ([float("inf")], "inf", "General"),
        ([Decimal("19.90")], 19.9, "0.00"),
        ([Decimal("12345678901234567.89")], "12345678901234567.89", "General"),
        (pd.array([2**64 - 1, None], "UInt64"), "18446744073709551615", "General"),
        (pd.array([True, None], "boolean"), True, "General"),
        (pd.Categorical([7]), 7, "General"),
        (pd.period_range("2026-01", periods=1, freq="M"), "2026-01", "General"),
        ([np.arange(2000)], str(list(range(2000))), "General"),
    ],
    ids=lambda each: str(each)[:20],
)
def test_a_value_keeps_its_type_or_becomes_exact_text(cells, value, pattern):
    cell = sheet_of(pd.DataFrame({"a": cells}))["A2"]
    assert (cell.value, type(cell.value), cell.number_format) == (value, type(value), pattern)


def test_text_stays_as_it_is():
    plain = ["photo_x1920_small", "_x0041_x0042_", "_x005F_", "<r><t>a</t></r>", " a\n\tb ", "007", "{=A1}", "#N/A"]
    plain += ["https://example.com", "TRUE", "a&amp;b", "🐧" * 16_383]
    escaped = ["a\r\nb", "\0", "a\ufffe\uffff"]  # openpyxl does not undo the format's escapes
    sheet = sheet_of(pd.DataFrame({"_x000A_": plain + escaped}))
    assert [cell.value for cell in sheet["A"]][: len(plain) + 1] == ["_x000A_", *plain]
    assert {cell.data_type for cell in sheet["A"]} == {"s"}
    with python_calamine.load_workbook("a.xlsx") as book:
        rows = book.get_sheet_by_index(0, load_merged_cells=False).to_python()
    assert [row[0] for row in rows] == [
        "_x000A_",
        *plain,
        *escaped,
    ]


@pytest.mark.parametrize(
    ("sheets", "cause"),
    [
        ({}, "at least 1"),
        ({"a": SMALL, "A": SMALL}, "'a' and 'A'"),
        *(({name: SMALL}, f"cannot be called {name!r}") for name in ("", "'a", "a\n", "x" * 32, "🐧" * 16, "_x0041_")),
        ({"a": SMALL, "b": pd.DataFrame({"n": ["", "🐧" * 16_384]})}, "Sheet 'b': Row 3 of column 'n'"),
    ],
)
def test_refusals_leave_nothing(sheets, cause):
    assert cause in failure(WriteWorkbookBlock, sheets=sheets, path="new/a.xlsx")
    assert list(Path().iterdir()) == []


def test_a_later_node_does_not_drop_the_sheet_of_an_earlier_one():
    flow = jb.Flow()
    first = flow.add(WriteTableBlock, table=SMALL, path="a.xlsx", sheet="One")
    flow.add(WriteTableBlock, table=SMALL, path=first.outputs.path, sheet="Two", overwrite=True)
    assert "would lose the sheet 'One'" in flow.run(check=False).errors[0].message
    assert openpyxl.load_workbook("a.xlsx").sheetnames == ["One"]


def test_replacing_an_old_workbook_names_the_sheets_that_go(capsys):
    result(WriteWorkbookBlock, sheets={"Notes": SMALL, "Data": SMALL}, path="a.xlsx")
    result(WriteTableBlock, table=SMALL, path="a.xlsx", sheet="Data", overwrite=True)
    assert "not kept: 'Notes'." in capsys.readouterr().out
    Path("a.xlsx").write_text("no workbook")
    result(WriteTableBlock, table=SMALL, path="a.xlsx", overwrite=True)
    assert capsys.readouterr().out == ""
