"""Text that a spreadsheet would run, in a written table and in a downloaded one."""

import csv
import io
from pathlib import PurePath

import pandas as pd
import pytest

from jupyter_blocks.blocks import WriteTableBlock
from jupyter_blocks.widgets.outputs.downloads import file_of

RISKY = ["=1", "+A1", "-2+3", "@cmd", "＝1", "＋A1", "－A1", "＠cmd", " =1", "\xa0=1", "\u3000=1", "\n=1", "\tx", "\rx"]
HARMLESS = ["-5", "+1,250.5", "-", "a=1", "a\tb", "a\r=1", "'=1", "企鹅"]
EXPECTED = [*(f"'{text}" for text in RISKY), *HARMLESS]


@pytest.fixture(params=["written", "downloaded"])
def rows_in_csv(request, tmp_path):
    def rows(table):
        if request.param == "written":
            WriteTableBlock()(table=table, path=tmp_path / "out.csv")
            content = (tmp_path / "out.csv").read_bytes()
        else:
            _, content = file_of(table, "out")
        return list(csv.reader(io.StringIO(content.decode("utf-8-sig"), newline="")))

    return rows


@pytest.mark.parametrize("dtype", ["str", object, "category"])
def test_only_cells_that_start_like_a_formula_are_escaped(rows_in_csv, dtype):
    table = pd.DataFrame({"text": pd.Series(RISKY + HARMLESS, dtype=dtype), "number": -1e-07})
    assert rows_in_csv(table)[1:] == [[text, "-1e-07"] for text in EXPECTED]


def test_headers_are_escaped_like_cells(rows_in_csv):
    assert rows_in_csv(pd.DataFrame(columns=RISKY + HARMLESS)) == [EXPECTED]


def test_an_index_and_an_object_are_escaped_by_their_text(rows_in_csv):
    table = pd.DataFrame({"file": [PurePath("=a"), None]}, index=pd.Index(["@b", "c"], name="=id"))
    assert rows_in_csv(table) == [["'=id", "file"], ["'@b", "'=a"], ["c", ""]]
