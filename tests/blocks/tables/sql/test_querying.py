"""SQL on tables."""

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
