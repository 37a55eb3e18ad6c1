"""SQL on tables."""

import os
import subprocess
import sys
from decimal import Decimal
from pathlib import Path

import pandas as pd
import pytest

import jupyter_blocks as jb
from jupyter_blocks import blocks as b
from tests.blocks.helpers import cells, failure, result


@pytest.fixture
def birds():
    """A test fails if a block edits it."""
    table = pd.DataFrame(
        {
            "name": ["ada", "Bo", "Cy (2)", None],
            "kind": ["Gentoo", "gentoo", "Adelie", "Gentoo"],
            "id": ["007", "010", "9", "7"],
            "kg": [5.0, 4.0, None, 3.0],
            "seen": pd.to_datetime(["2026-01-31 14:30", "2026-02-01 00:00", None, "2026-01-01 00:00"]),
            "adult": [True, False, True, True],
        }
    )
    before = table.copy()
    yield table
    pd.testing.assert_frame_equal(table, before)


def test_sql_joins_tables_wired_by_name(birds):
    flow = jb.Flow()
    query = flow.add(b.QueryTablesBlock, table=birds, query='select name, size from data join "my sizes" using (kg)')
    sizes = flow.add(b.RowsToTableBlock, rows=[{"kg": 5, "size": "L"}])
    flow.connect(sizes.outputs.table, query.inputs.tables["my sizes"])
    assert cells(flow.run()[query.outputs.table]) == {"name": ["ada"], "size": ["L"]}


@pytest.mark.parametrize(
    "query",
    [
        "from 'kept.csv'",
        "from read_text('kept.csv')",
        "from glob('*')",
        "from read_csv('{url}')",
        "copy data to 'made.csv'",
        "attach 'made.db'",
        "set enable_external_access = true; from 'kept.csv'",
        "copy (pivot data on kind) to 'made.csv'",
        "from tables",
    ],
)
def test_sql_reaches_nothing_but_its_tables(birds, server, query):
    Path("kept.csv").write_text("a\n1\n")
    assert "query" in failure(b.QueryTablesBlock, table=birds, query=query.format(url=server.serve("/a.csv", "a\n1\n")))
    assert ([path.name for path in Path().iterdir()], server.requests) == (["kept.csv"], [])


def test_a_timeout_interrupts_a_query():
    result(b.QueryTablesBlock, query="select 1")  # so that loading DuckDB does not use up the time
    flow = jb.Flow()
    flow.add(b.QueryTablesBlock, query="select sum(hash(range)) from range(1000000000000000)").configure(timeout=0.3)
    assert flow.run(check=False).errors[0].message == "Timed out after 0.3 s."  # and nothing of being abandoned


def test_files_are_scanned_and_no_others():
    Path("trips").mkdir()
    at = pd.Timestamp("2026-03-01 00:30", tz="Asia/Tokyo")
    pd.DataFrame({"at": [at], "fare": [Decimal("0.10")]}).to_parquet("trips/it's [1].parquet")
    pd.DataFrame({"fare": [Decimal("0.20")], "at": [at]}).to_parquet("trips/2.parquet")
    pd.DataFrame({"fare": [1]}).to_parquet("private.parquet")
    flow = jb.Flow()
    query = 'SELECT "at", day("at") AS day, sum(fare) AS fare FROM trips GROUP BY ALL'
    node = flow.add(b.QueryTablesBlock, files={"trips": "trips/*.parquet"}, query=query)
    assert cells(flow.run()[node.outputs.table]) == {"at": [at], "day": [1], "fare": [Decimal("0.30")]}
    Path("trips/2.parquet").unlink()
    assert cells(flow.update()[node.outputs.table])["fare"] == [Decimal("0.10")]
    for query in ("FROM 'private.parquet'", "FROM glob('*')", "COPY trips TO 'trips/2.parquet'"):
        assert failure(b.QueryTablesBlock, files={"trips": "trips"}, query=query)
    for source, cause in [("*.csv", "No file fits"), ("privat.parquet", "Did you mean"), (__file__, "only Parquet")]:
        assert cause in failure(b.QueryTablesBlock, files={"t": source}, query="FROM t")
    assert "'data', 'Data'" in failure(
        b.QueryTablesBlock, table=pd.DataFrame({"a": [1]}), files={"Data": "trips"}, query=""
    )


def test_a_scanned_csv_file_is_typed_by_all_its_rows():
    Path("a.csv").write_text("n,code,day\n" + "1,007,01/02/2026\n" * 30_000 + "1.5,8,01/02/2026\n")
    query = "SELECT sum(n) AS n, min(code) AS code, min(day) AS day FROM t"
    found = result(b.QueryTablesBlock, files={"t": "a.csv"}, query=query)
    assert cells(found) == {"n": [30_001.5], "code": ["007"], "day": ["01/02/2026"]}


def test_columns_that_differ_only_in_case():
    table = pd.DataFrame({"a": [1], "A": [2]})
    assert cells(result(b.QueryTablesBlock, table=table, query="FROM data")) == {"a": [1], "A": [2]}
    assert "'a', 'A'" in failure(b.QueryTablesBlock, table=table, query='SELECT "A" FROM data')


def test_sql_ignores_the_time_zone_of_the_machine():
    script = """if True:
        from jupyter_blocks.blocks import QueryTablesBlock
        table = QueryTablesBlock()(query="SELECT hour(TIMESTAMPTZ '2026-03-01 23:30:00+00') AS h")["table"]
        assert table["h"].tolist() == [23]
    """
    subprocess.run([sys.executable, "-c", script], check=True, env=os.environ | {"TZ": "Asia/Tokyo"})
