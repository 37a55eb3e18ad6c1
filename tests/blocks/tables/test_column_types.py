"""Every verb over every type of column that pandas has, against plain Python, on seeded random tables."""

import datetime as dt
import itertools
import operator
import random
from decimal import Decimal
from fractions import Fraction

import pandas as pd
import pyarrow as pa
import pytest

import jupyter_blocks as jb
from jupyter_blocks import blocks as b
from jupyter_blocks.blocks._shared.text_columns import TEXT
from tests.blocks.helpers import IS_DUCKDB_1, result

ROWS = 14
SMALL = [-128, 0, 100, 127]
LONG = [-(2**63) + 1, 2**53 + 1, 2**63 - 2, 2**63 - 1]
UNSIGNED = [0, 2**53 + 1, 2**64 - 2, 2**64 - 1]
FLOATS = [-1.5, 0.25, 3.0, 1024.125]
MONEY = [
    Decimal(text) for text in ("-0.10", "0.20", "70000000000000000000000000001.01", "70000000000000000000000000001.02")
]
TEXTS = ["007", "1.1", "1.10", "é"]
DAYS = [dt.date(1600, 1, 1), dt.date(2026, 5, 1), dt.date(2026, 5, 2), dt.date(9999, 12, 31)]
MOMENTS = [pd.Timestamp("2026-10-25 00:30") + pd.Timedelta(step) for step in (0, 1, 2, 3600 * 10**9)]
ZONED = [moment.tz_localize("UTC").tz_convert("Europe/Oslo") for moment in MOMENTS]  # 02:30 comes twice that night
SPANS = [pd.Timedelta(step) for step in (-1, 0, 2**54 + 1, 2**54 + 2)]
TYPES = [
    *((SMALL, kind) for kind in ("int8", "Int8", "int8[pyarrow]", "Sparse[int64]")),
    *((LONG, kind) for kind in ("int64", "Int64", "int64[pyarrow]", "category", "object")),
    *((UNSIGNED, kind) for kind in ("uint64", "UInt64", "uint64[pyarrow]")),
    *((FLOATS, kind) for kind in ("float32", "float64", "Float64", "double[pyarrow]")),
    *((MONEY, kind) for kind in ("object", "category", pd.ArrowDtype(pa.decimal128(33, 2)))),
    *(([False, True], kind) for kind in ("bool", "boolean", "bool[pyarrow]")),
    *((TEXTS, kind) for kind in (TEXT, "string", "object", "category", pd.ArrowDtype(pa.string()))),
    (TEXTS, pd.ArrowDtype(pa.dictionary(pa.int8(), pa.string()))),
    *((DAYS, kind) for kind in ("object", "date32[pyarrow]")),
    *((MOMENTS, kind) for kind in ("datetime64[ns]", "timestamp[ns][pyarrow]")),
    *((ZONED, kind) for kind in ("datetime64[ns, Europe/Oslo]", pd.ArrowDtype(pa.timestamp("ns", "Europe/Oslo")))),
    *((SPANS, kind) for kind in ("timedelta64[ns]", "duration[ns][pyarrow]")),
]
WITHOUT_GAPS = ("int8", "int64", "uint64", "bool", "Sparse[int64]")


def exact(cell):
    """Something that equals only the very same value."""
    if pd.isna(cell):
        return None
    if isinstance(cell, dt.date):
        return pd.Timestamp(cell).isoformat()
    return cell.item() if hasattr(cell, "item") else cell


def values(column):
    return [exact(cell) for cell in column.astype(object)]


def same(column, expected):
    assert values(column) == [exact(cell) for cell in expected]


@pytest.fixture(params=TYPES, ids=lambda each: f"{type(each[0][1]).__name__}-{each[1]}")
def case(request):
    """A table with such a column `x`, and that column's cells."""
    pool, kind = request.param
    draw = random.Random(request.node.name)
    choices = pool if str(kind) in WITHOUT_GAPS else [*pool, None]
    cells = [*choices, *draw.choices(choices, k=ROWS - len(choices))]
    draw.shuffle(cells)
    if isinstance(pd.api.types.pandas_dtype(kind), pd.ArrowDtype):
        column = pd.arrays.ArrowExtensionArray(pa.array(cells, pd.api.types.pandas_dtype(kind).pyarrow_dtype))
    else:
        column = pd.Series(cells, dtype=object).astype(kind)
    table = pd.DataFrame({"x": column, "k": draw.choices("ab", k=ROWS), "n": range(ROWS)})
    same(table["x"], cells)
    return table, cells


def present(cells):
    return [cell for cell in cells if cell is not None]


def test_rows_are_told_apart_and_ordered(case):
    table, cells = case
    rows, distinct = range(ROWS), sorted(set(present(cells)))
    wanted = distinct[-1]

    def kept(block, **inputs):
        found = result(block, table=table, **inputs)
        same(found["x"], [cells[row] for row in found["n"]])
        return found["n"].tolist()

    equal = kept(b.FilterRowsBlock, column="x", operator="is one of", value=[str(wanted), distinct[0]])
    assert equal == [row for row in rows if cells[row] in (wanted, distinct[0])]
    less = kept(b.FilterRowsBlock, column="x", operator="<", value=str(wanted))
    assert less == [row for row in rows if cells[row] is not None and cells[row] < wanted]
    assert kept(b.DropDuplicatesBlock, columns="x") == [row for row in rows if cells.index(cells[row]) == row]
    filled = [row for row in rows if cells[row] is not None]
    assert kept(b.DropMissingBlock) == filled
    ordered = [*sorted(filled, key=cells.__getitem__, reverse=True), *(row for row in rows if row not in filled)]
    top = [row for key in "ab" for row in [row for row in ordered if table["k"][row] == key][:4]]
    assert kept(b.SortRowsBlock, by="x", descending=True, within="k", limit=4) == top
    ranks = [None if cell is None else 1 + sum(other < cell for other in present(cells)) for cell in cells]
    same(result(b.RunningValueBlock, table=table, column="x", kind="rank")["x rank"], ranks)
    counted = result(b.GroupRowsBlock, table=table, by="x", aggregate="count rows")
    keys = [*distinct, None] if None in cells else distinct
    same(counted["x"], keys)
    same(counted["count"], map(cells.count, keys))


def test_cells_move_unchanged(case):
    table, cells = case
    joined = result(b.JoinTablesBlock, left=table, right=table[["x", "n"]].head(5), on="x")
    partners = [[row for row in range(5) if cell is not None and cells[row] == cell] or [None] for cell in cells]
    same(joined["n (right)"], itertools.chain(*partners))
    looked_up = result(b.JoinTablesBlock, left=pd.DataFrame({"n": [-1, *range(ROWS)]}), right=table, on="n")
    same(looked_up["x"], [None, *cells])
    same(result(b.StackTablesBlock, tables=[table, table[["n"]].head(1), table])["x"], [*cells, None, *cells])
    same(result(b.UnpivotTableBlock, table=table.assign(y=table["x"]), keep=["k", "n"])["value"], cells * 2)
    grid = result(b.PivotTableBlock, table=table, rows="n", columns="k", column="x", aggregate="max")
    same(grid["a"], [cell if key == "a" else None for cell, key in zip(cells, table["k"], strict=True)])
    filler = max(present(cells))
    filled = result(b.FillMissingBlock, table=table, value=str(filler))
    same(filled["x"], [filler if cell is None else cell for cell in cells])
    same(result(b.CleanColumnsBlock, table=table)["x"], cells)
    # SQL has no nanoseconds for those, and says so.
    if not isinstance(filler, pd.Timedelta) and not (IS_DUCKDB_1 and filler in ZONED):
        same(result(b.AddColumnBlock, table=table, name="y", formula="x")["y"], cells)


def test_sums_and_extremes(case):
    table, cells = case
    groups = [present(cell for cell, key in zip(cells, table["k"], strict=True) if key == each) for each in "ab"]
    oracles = {"min": min, "max": max, "count distinct": lambda group: len(set(group))}
    example = groups[0][0]
    is_number = isinstance(example, int | float | Decimal)
    if is_number:
        oracles["sum"] = lambda group: sum(map(Fraction, group))
    summaries = [{"name": name, "column": "x", "aggregate": name} for name in oracles]
    found = result(b.GroupRowsBlock, table=table, by="k", summaries=summaries)
    for name, oracle in oracles.items():
        same(found[name], map(oracle, groups))
    if is_number:
        table, numbers = table[table["x"].notna()], list(map(Fraction, present(cells)))
        same(result(b.RunningValueBlock, table=table, column="x", name="y")["y"], itertools.accumulate(numbers))
        changes = result(b.RunningValueBlock, table=table, column="x", kind="change", name="y")["y"]
        same(changes, [None, *map(operator.sub, numbers[1:], numbers)])


@pytest.mark.parametrize("kind", ["int64", "Int64", "uint64", "int64[pyarrow]", "category"])
def test_long_whole_numbers_are_not_rounded_beside_floats(kind):
    whole, floats = pd.DataFrame({"x": pd.Series([2**53 + 1], dtype=kind)}), pd.DataFrame({"x": [0.5]})
    same(result(b.StackTablesBlock, tables=[whole, floats])["x"], [2**53 + 1, 0.5])
    same(result(b.UnpivotTableBlock, table=whole.assign(y=0.5))["value"], [2**53 + 1, 0.5])
    near = pd.DataFrame({"x": [float(2**53)]})
    assert result(b.JoinTablesBlock, left=whole, right=near, on="x", how="inner").empty


@pytest.mark.parametrize(
    ("cell", "moment"),
    [
        (19580329, "1958-03-29"),
        (2018020701, "2018-02-07 01:00"),
        ("201802070126", "2018-02-07 01:26"),
        (20180207012613, "2018-02-07 01:26:13"),
        (1517966773, "2018-02-07 01:26:13"),
        (1701011210, "2023-11-26 15:06:50"),
        (1517966773.25, "2018-02-07 01:26:13.25"),
        (1517966773840, "2018-02-07 01:26:13.84"),
        (1517966773840001, "2018-02-07 01:26:13.840001"),
        (1517966773840000001, "2018-02-07 01:26:13.840000001"),
    ],
)
def test_digits_become_dates_when_asked(cell, moment):
    table = pd.DataFrame({"when": pd.Series([cell, None], dtype=object), "n": 1})
    table.to_csv("times.csv", index=False)
    flow = jb.Flow()
    clean = flow.add(b.CleanColumnsBlock, "clean", table=table, columns=["when"], type="date")
    read = flow.add(b.ReadTableBlock, "read", path="times.csv", date_columns=["when"])
    run = flow.run()
    for node in (clean, read):
        assert run[node.outputs.table]["when"].tolist() == [pd.Timestamp(moment), pd.NaT]


@pytest.mark.parametrize("cells", [[1517966773840, 1517966773841, 1517966773], [20260131, 20260201, 202602011]])
def test_a_column_of_digits_is_read_in_one_way(cells):
    with pytest.raises(jb.BlocksError, match="in row 3"):
        result(b.CleanColumnsBlock, table=pd.DataFrame({"when": cells}), columns=["when"], type="date")


def test_a_list_splits_into_its_items():
    table = pd.DataFrame({"at": [[-118.5, 34], None, [], (1, None)], "who": [["Li, J", "Bo", "Al"]] * 4}, index=[7] * 4)
    places = result(b.CleanColumnsBlock, table=table, columns=["at"], split_at=",", type="number")
    assert places[["at 1", "at 2"]].fillna(0).to_numpy().tolist() == [[-118.5, 34], [0, 0], [0, 0], [1, 0]]
    names = result(b.CleanColumnsBlock, table=table, columns=["who"], split_at=",", split_into=["one", "rest"])
    assert names[["one", "rest"]].iloc[0].tolist() == ["Li, J", "Bo,Al"]
