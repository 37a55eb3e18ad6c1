"""Seeded random columns of every type that pandas has keep their values in SQL, in databases and in files."""

import datetime as dt
import random
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from jupyter_blocks import blocks as b
from tests.blocks.helpers import cells, result

ROWS = 12


def every_type(seed):
    pick = random.Random(seed)

    def moment(unit="us"):
        return pd.Timestamp(pick.randrange(-(2**31), 2**32) * 10**6 + pick.randrange(10**6), unit="us").as_unit(unit)

    def text():
        return "".join(pick.choices("a'\"\\%:;é企🐧 0\n", k=pick.randrange(1, 6)))

    makers = [
        (lambda: pick.randrange(-128, 128), ["int8", "Int8", "int8[pyarrow]"]),
        (lambda: pick.randrange(-(2**63), 2**63), ["int64", "Int64", "int64[pyarrow]", "category", object]),
        (lambda: pick.randrange(2**63, 2**64), ["uint64", "UInt64", "uint64[pyarrow]", object]),
        (
            lambda: pick.random() * 10.0 ** pick.randrange(-300, 300),
            ["float64", "Float64", "double[pyarrow]", "Sparse"],
        ),
        (lambda: pick.randrange(2048) / 8, ["float16", "float32", "Float32"]),
        (lambda: pick.random() < 0.5, ["bool", "boolean", "bool[pyarrow]", object]),
        (lambda: Decimal(pick.randrange(10**22)).scaleb(-3), [object, pd.ArrowDtype(pa.decimal128(30, 3))]),
        (text, ["str", "string[python]", pd.ArrowDtype(pa.string()), "category", object]),
        (lambda: pick.randbytes(3), [object, "binary[pyarrow]"]),
        (moment, ["datetime64[us]", "datetime64[ns]", "timestamp[us][pyarrow]", "category"]),
        (lambda: moment("ms"), ["datetime64[ms]"]),
        (lambda: moment("s"), ["datetime64[s]"]),
        (lambda: moment().tz_localize("UTC").tz_convert("Asia/Kolkata"), ["datetime64[ns, Asia/Kolkata]", object]),
        (lambda: moment().date(), [object, "date32[pyarrow]"]),
        (lambda: moment().time(), [object, "time64[us][pyarrow]"]),
        (lambda: moment() - moment(), ["timedelta64[us]", "duration[ns][pyarrow]"]),
    ]
    columns = {}
    for make, dtypes in makers:
        for dtype in dtypes:
            values = [make() for _ in range(ROWS)]
            if dtype not in ("int8", "int64", "uint64", "bool"):
                values[pick.randrange(ROWS)] = np.nan if dtype == "Sparse" else None
            columns[f"{len(columns)} {dtype}"] = pd.Series(values, dtype=dtype), values
    table = pd.DataFrame({name: column for name, (column, _) in columns.items()})
    return table, {name: [None if pd.isna(each) else each for each in values] for name, (_, values) in columns.items()}


def is_same(found, value, allows_text):
    if allows_text and isinstance(found, str) and not isinstance(value, str):
        return found == str(value) or (isinstance(value, dt.timedelta) and pd.Timedelta(found) == value)
    if type(value) is dt.date and isinstance(found, dt.datetime):
        return found == pd.Timestamp(value)
    return (found.item() if isinstance(found, np.generic) else found) == value


def changed(table, expected, *, allows_text=False):
    found = cells(table)
    assert list(found) == list(expected)
    return [
        (name, cell, value)
        for name, values in expected.items()
        for cell, value in zip(found[name], values, strict=True)
        if not is_same(cell, value, allows_text)
    ]


@pytest.mark.parametrize("seed", range(2))
def test_a_query_and_a_parquet_file(seed):
    table, expected = every_type(seed)
    assert changed(result(b.QueryTablesBlock, table=table, query="FROM data"), expected) == []
    path = result(b.WriteTableBlock, table=table, path="a.parquet")
    assert changed(result(b.ReadTableBlock, path=path), expected) == []


def test_a_database(shop):
    table, expected = every_type(2)
    result(b.WriteDatabaseBlock, table=table, name="t", **shop.pins)
    found = result(b.ReadDatabaseBlock, name="t", **shop.pins)
    assert changed(found, expected, allows_text=shop.kind == "sqlite") == []
