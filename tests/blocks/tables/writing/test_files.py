"""Writing tables."""

import csv
import datetime as dt
import json
import threading
from decimal import Decimal
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest

import jupyter_blocks as jb
from jupyter_blocks.blocks import ReadTableBlock, WriteFileBlock, WriteReportBlock, WriteTableBlock
from tests.blocks.helpers import failure, result

SUFFIXES = [".csv", ".tsv", ".xlsx", ".json", ".jsonl", ".parquet"]
SMALL = pd.DataFrame({"kg": [3]})
FORMULAS = ["=1+1", "+SUM(A1)", "-2+3", "@cmd", "\t=1", "a\r=1"]


def files():
    return sorted(path.name for path in Path().iterdir())


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_what_is_written_reads_back(suffix, penguins):
    table = penguins.head(20).assign(
        id=["007", "12345678901234567890"] * 10,
        day=pd.to_datetime(["2026-01-31 14:30", None] * 10).as_unit("us"),
        note=['say "企鹅",\nplease', None] * 10,
        seen=[True, False] * 10,
        share=[1 / 3, -0.125] * 10,
    )
    path = result(WriteTableBlock, table=table, path=f"out{suffix}")
    dates = ["day"] if "json" in suffix else []  # JSON has none of its own
    pd.testing.assert_frame_equal(result(ReadTableBlock, path=path, date_columns=dates), table)
    assert files() == [f"out{suffix}"]


def test_text_in_a_workbook_stays_text():
    table = pd.DataFrame({"=A1": FORMULAS[:5], "id": [12345678901234567] * 5})
    result(WriteTableBlock, table=table, path="out.xlsx", sheet="Mine")
    texts, ids = openpyxl.load_workbook("out.xlsx")["Mine"].columns
    assert [(cell.data_type, cell.value) for cell in texts] == [("s", text) for text in ["=A1", *FORMULAS[:5]]]
    assert ids[1].value == "12345678901234567"


@pytest.mark.parametrize("dtype", ["str", object, "category"])
def test_text_in_a_csv_file_stays_text(dtype):
    table = pd.DataFrame({"=A1": pd.Series([*FORMULAS, "-5"], dtype=dtype), "n": -1.5})
    result(WriteTableBlock, table=table, path="out.csv")
    with Path("out.csv").open(newline="") as file:
        texts, numbers = zip(*csv.reader(file), strict=True)
    assert texts == ("'=A1", *(f"'{text}" for text in FORMULAS[:5]), "a\r=1", "-5")
    assert set(numbers[1:]) == {"-1.5"}


def test_a_named_index_is_written_and_a_plain_one_is_not(penguins):
    result(WriteTableBlock, table=penguins.groupby("species")[["year"]].max(), path="a.json")
    assert json.loads(Path("a.json").read_text())[0] == {"species": "Adelie", "year": 2009}
    result(WriteTableBlock, table=penguins.iloc[2:4, 4:6], path="b.csv", byte_order_mark=True)
    assert Path("b.csv").read_text("utf-8") == "\ufeffflipper_length_mm,body_mass_g\n195,3250\n,\n"


def test_overwriting_is_asked_for_and_keeps_mode_and_links():
    (path := Path("out.csv")).write_text("old")
    path.chmod(0o600)
    Path("link.csv").symlink_to(path)
    assert "tick 'Overwrite'" in failure(WriteTableBlock, table=SMALL, path=path)
    assert path.read_text() == "old"
    result(WriteTableBlock, table=SMALL, path="link.csv", overwrite=True)
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("kg\n3\n", 0o600)


def test_a_write_that_fails_halfway_leaves_the_old_file():
    Path("out.jsonl").write_text("old")
    table = pd.DataFrame({"a": [1.0] * 5000 + [float("inf")]})
    assert "infinity" in failure(WriteTableBlock, table=table, path="out.jsonl", overwrite=True)
    assert (files(), Path("out.jsonl").read_text()) == (["out.jsonl"], "old")


class Cell:
    """Does something while the file is being written."""

    def __init__(self, action):
        self.action = action

    def __str__(self):
        self.action()
        return "cell"


def test_a_file_that_appears_meanwhile_is_not_overwritten():
    table = pd.DataFrame({"a": [Cell(lambda: Path("out.csv").write_text("theirs"))]})
    assert "exists already" in failure(WriteTableBlock, table=table, path="out.csv")
    assert (files(), Path("out.csv").read_text()) == (["out.csv"], "theirs")


def test_a_stopped_write_leaves_the_old_file():
    Path("out.csv").write_text("old")
    writing, go_on = threading.Event(), threading.Event()
    flow = jb.Flow()
    table = pd.DataFrame({"a": [Cell(lambda: (writing.set(), go_on.wait(20)))]})
    flow.add(WriteTableBlock, table=table, path="out.csv", overwrite=True)
    run = flow.start()
    assert writing.wait(20)
    run.cancel()
    run.wait()
    go_on.set()
    for _ in range(2000):
        if files() == ["out.csv"] or threading.Event().wait(0.01):
            break
    assert (files(), Path("out.csv").read_text()) == (["out.csv"], "old")


def test_writing_does_not_make_its_own_node_stale():
    flow = jb.Flow()
    flow.add(WriteTableBlock, table=SMALL, path="out.csv")
    flow.run()
    assert flow.update().fired == {}


@pytest.mark.parametrize(
    ("block", "inputs", "cause"),
    [
        (WriteTableBlock, {"table": SMALL, "path": "a.docx"}, ".csv, .tsv"),
        (WriteTableBlock, {"table": SMALL, "path": "new/folder/a.xlsx", "sheet": "a/b"}, "31 characters"),
        (WriteTableBlock, {"table": pd.DataFrame({"a": ["x" * 40_000]}), "path": "a.xlsx"}, "Row 2 of column 'a'"),
        (WriteTableBlock, {"table": pd.DataFrame({"a": range(2**20)}), "path": "a.xlsx"}, "1,048,575 rows"),
        (WriteTableBlock, {"table": pd.DataFrame({"a": [1, "x"]}), "path": "a.parquet"}, "column a"),
        (WriteFileBlock, {"content": SMALL, "path": "a.txt"}, "Write table"),
        (WriteFileBlock, {"content": "x", "path": ".", "overwrite": True}, "folder"),
        (WriteReportBlock, {"title": "T", "parts": [], "path": "a.pdf"}, ".html"),
    ],
)
def test_refusals_leave_no_file(block, inputs, cause):
    assert cause in failure(block, **inputs)
    assert files() == []


def read_by_pandas(path):
    readers = {
        ".csv": pd.read_csv,
        ".tsv": pd.read_table,
        ".xlsx": lambda path: pd.read_excel(path, engine="calamine"),
        ".json": lambda path: pd.DataFrame(json.loads(path.read_text())),
        ".jsonl": lambda path: pd.DataFrame(map(json.loads, path.read_text().splitlines())),
        ".parquet": pd.read_parquet,
    }
    return readers[path.suffix](path)


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize(
    ("table", "written"),
    [
        (pd.DataFrame({"n": [1, 2]}, ["min", "max"]), {"index": ["min", "max"], "n": [1, 2]}),
        (pd.DataFrame({"index": [1]}, [0.5]), {"index_": [0.5], "index": [1]}),
        (pd.DataFrame({"n": [1]}, pd.MultiIndex.from_tuples([("a", 7)])), {"level_0": ["a"], "level_1": [7], "n": [1]}),
        (pd.DataFrame({"k": ["a"]}).set_index("k", drop=False), {"k": ["a"]}),
        (pd.DataFrame({"k": [2]}, pd.Index(["a"], name="k")), {"k_": ["a"], "k": [2]}),
    ],
)
def test_row_labels_are_written_in_a_new_folder(table, written, suffix):
    assert read_by_pandas(result(WriteTableBlock, table=table, path=f"a/b/c{suffix}")).to_dict("list") == written


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_every_type_of_column_is_written_with_all_its_digits(suffix):
    columns = {
        "12345678901234567.89": [Decimal("12345678901234567.89")],
        "18446744073709551615": pd.array([2**64 - 1], "UInt64"),
        "1180591620717411303424": [2**70],
        "00:30:00.123456789+09:00": [pd.Timestamp("2026-03-01 00:30:00.123456789+09:00")],
        "2026-01": pd.period_range("2026-01", periods=1, freq="M"),
        "(0, 5]": pd.cut([1], [0, 5]),
        "77": pd.arrays.SparseArray([77]),
        "1500": [np.arange(3000)],
        "1501": pd.array([list(range(3000))], pd.ArrowDtype(pa.list_(pa.int64()))),
    }
    path = result(WriteTableBlock, table=pd.DataFrame(dict(enumerate(columns.values()))), path=f"a{suffix}")
    if suffix == ".parquet":
        back = pd.read_parquet(path).iloc[0].tolist()
    elif suffix == ".xlsx":
        back = [cell.value for cell in openpyxl.load_workbook(path).active[2]]
    elif suffix in (".csv", ".tsv"):
        back = pd.read_csv(path, sep="," if suffix == ".csv" else "\t", dtype=str).iloc[0].tolist()
    else:
        back = read_by_pandas(path).iloc[0].tolist()
    texts = [str(cell.tolist() if isinstance(cell, np.ndarray) else cell) for cell in back]
    assert [part for part, text in zip(columns, texts, strict=True) if part not in text] == []


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_half_a_character_is_placed(suffix):
    table = pd.DataFrame({"n": [1, 2], "note": pd.Series(["fine", "cut \ud83d"], dtype=object)})
    assert "of column 'note' holds half" in failure(WriteTableBlock, table=table, path=f"a{suffix}")
    assert files() == []


@pytest.mark.parametrize("cells", [[dt.date(2026, 1, 1), dt.datetime(2026, 1, 1, 9)], [1.5, True], ["a", b"b"], [1j]])
def test_parquet_does_not_bend_a_value_to_its_column(cells):
    assert "column odd" in failure(WriteTableBlock, table=pd.DataFrame({"n": 1, "odd": cells}), path="a.parquet")


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx"])
@pytest.mark.parametrize("is_nested", [False, True])
def test_two_nodes_do_not_race_for_one_file(name, is_nested):
    flow, inner = jb.Flow(), jb.Flow("Inner")
    flow.add(WriteTableBlock, table=SMALL, path=name, overwrite=True)
    (inner if is_nested else flow).add(WriteTableBlock, table=SMALL, path=f"./x/../{name}", overwrite=True)
    if is_nested:
        flow.add(inner)
    [error] = flow.run(check=False).errors
    assert "also writes" in error.message and name in error.message


def test_a_file_that_is_written_again_in_order_says_so():
    flow = jb.Flow()
    first = flow.add(WriteFileBlock, content="draft", path="a.txt")
    second = flow.add(WriteFileBlock, content="final", path=first.outputs.path, overwrite=True)
    assert "only the last content stays" in flow.run().logs[second.id]
    assert Path("a.txt").read_text() == "final"


def test_a_file_in_the_place_of_the_folder():
    Path("out").write_text("mine")
    assert "out' is a file" in failure(WriteTableBlock, table=SMALL, path="out/new/a.csv")
