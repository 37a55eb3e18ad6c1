"""Folders, patterns, packed files and the other kinds of workbook."""

import bz2
import gzip
import io
import lzma
import zipfile
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pytest

import jupyter_blocks as jb
from jupyter_blocks.blocks import ReadTableBlock
from jupyter_blocks.blocks.tables.reading.sheets import sheet_names
from tests.blocks.helpers import cells, failure, result

SAMPLES = Path(__file__).parent / "samples"


def save(files):
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content.encode() if isinstance(content, str) else content)


def read(path, **options):
    return cells(result(ReadTableBlock, path=path, **options))


def zipped(files):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()


@pytest.mark.parametrize("path", ["in", "in/*.csv", "**/[0-9]*.csv"])
def test_files_are_matched_by_name_and_typed_together(path, capsys):
    save({"in/2.csv": "zip,day\n10001,01/02/2026", "in/10.csv": "Day,kg,ZIP\n31/01/2026,2.5,00501"})
    save({"in/notes.txt": "About these files", "in/.hidden.csv": "x\ny", "in/11.csv": "zip,day\n"})
    table = read(path, source_column="file")
    assert [Path(name).name for name in table.pop("file")] == ["2.csv", "10.csv"]
    days = [pd.Timestamp(2026, 2, 1), pd.Timestamp(2026, 1, 31)]
    assert table == {"zip": ["10001", "00501"], "day": days, "kg": [None, 2.5]}
    assert "Column 'kg' is not in" in capsys.readouterr().out


def test_files_of_different_formats():
    save({"in/a.csv": "zip,kg\n00501,1\n", "in/b.json": '[{"zip": "00502", "kg": 2.5}]'})
    pd.DataFrame({"zip": ["00503"], "kg": [3]}).to_excel("in/c.xlsx", index=False)
    pd.DataFrame({"zip": ["00504"], "kg": [4]}).to_parquet("in/d.parquet")
    assert read("in") == {"zip": ["00501", "00502", "00503", "00504"], "kg": [1, 2.5, 3, 4]}


@pytest.mark.parametrize(
    ("second", "options", "cause"),
    [
        ("c,d\nx,1", {}, "'b.csv' has none of the columns"),
        ("a,b\nx,1\ny,2,3\nz,4", {}, "'b.csv': Line 3"),
        ("a,b\nx,1\n\ny,tbd", {}, "It is on line 4 of 'b.csv'"),
        ("a;b\nx;1.234\ny;2,55", {}, "'1.234' may have decimals or be in the thousands"),
        ("", {}, "'b.csv': The file is empty"),
        ("a,b\nx,1", {"source_column": "a"}, "has a column 'a' already"),
        ("a,b\nx,1", {"path": "*.tsv"}, "No file fits '*.tsv'"),
    ],
)
def test_the_file_at_fault_is_named(second, options, cause):
    save({"a.csv": "a,b\nx,1\ny,2\nz,3", "b.csv": second})
    assert cause in failure(ReadTableBlock, **{"path": "*.csv"} | options)


def test_a_real_name_is_no_pattern():
    save({"a [1].csv": "a\nx", "a 1.csv": "a\ny"})
    assert read("a [1].csv") == {"a": ["x"]}


@pytest.mark.parametrize("path", ["in", "in/*.csv", "in/**/*.csv"])
def test_a_new_changed_or_deleted_file_is_noticed(path):
    save({"in/a.csv": "a\nx"})
    flow = jb.Flow()
    table = flow.add(ReadTableBlock, path=path).outputs.table
    flow.run()
    assert flow.update().fired == {}
    save({"in/b.csv": "a\ny"})
    assert cells(flow.update()[table]) == {"a": ["x", "y"]}
    save({"in/b.csv": "a\nzz"})
    assert cells(flow.update()[table]) == {"a": ["x", "zz"]}
    Path("in/a.csv").unlink()
    assert cells(flow.update()[table]) == {"a": ["zz"]}


PACKERS = {
    "gz": gzip.compress,
    "bz2": bz2.compress,
    "xz": lzma.compress,
    "zst": lambda data: pa.compress(data, "zstd", asbytes=True),
    "zip": lambda data: zipped({"__MACOSX/._a.csv": "\0", "a.csv": data, "README.txt": "Penguins"}),
}


@pytest.mark.parametrize("ending", PACKERS)
def test_packed_files(ending, penguins, penguins_text, monkeypatch):
    data = PACKERS[ending](penguins_text.encode())
    save({"whole": data, "cut": data[:-40]})
    pd.testing.assert_frame_equal(result(ReadTableBlock, path="whole"), penguins)
    assert "damaged" in failure(ReadTableBlock, path="cut")
    monkeypatch.setattr("jupyter_blocks.blocks.tables.reading._files.MOST_BYTES", 10_000)
    assert "unpacks to more than" in failure(ReadTableBlock, path="whole")


@pytest.mark.parametrize("name", ["sales.xls", "sales.ods"])
def test_other_workbooks(name):
    assert sheet_names(SAMPLES / name) == ["Notes", "Sales"]
    assert read(SAMPLES / name, sheet="Sales") == {
        "version": ["1.1", "1.10"],
        "day": [pd.Timestamp(2026, 1, 31), pd.Timestamp(2026, 2, 1)],
        "kg": [1.234, None],
        "n": [1, 2],
        "paid": [True, False],
    }


def test_only_a_workbook_has_sheet_names():
    save({"a.csv": "a\nx", "in/1.xls": (SAMPLES / "sales.xls").read_bytes()})
    assert sheet_names("in/*.xls") == sheet_names("in") == ["Notes", "Sales"]
    assert sheet_names("a.csv") == sheet_names("gone.xlsx") == []
