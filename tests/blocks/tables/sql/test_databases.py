"""Reading and writing databases. A test that takes `shop` runs on SQLite, DuckDB and PostgreSQL."""

import contextlib
import datetime as dt
import sqlite3
import sys
from decimal import Decimal
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import pytest

import jupyter_blocks as jb
from jupyter_blocks.blocks import ReadDatabaseBlock, WriteDatabaseBlock
from jupyter_blocks.blocks.tables.sql.databases.blocks import database_tables
from tests.blocks.helpers import IS_DUCKDB_1, cells, failure, result

ORDERS = pd.DataFrame({"id": [1, 2, 3], "town": ["Oslo", "x'; DROP TABLE orders; --", None]})
ROWS = [(1, "Oslo"), (2, "x'; DROP TABLE orders; --"), (3, None)]


def write(shop, table=ORDERS, name="orders", *, by=result, **options):
    return by(WriteDatabaseBlock, table=table, name=name, **shop.pins, **options)


def read(shop, *, by=result, **options):
    return by(ReadDatabaseBlock, **shop.pins, **options)


def test_a_table_comes_back_as_it_was_written(shop, penguins):
    odd = 'a "b"; 100% (:c) ?企鹅'
    table = penguins.head(4).assign(
        day=np.array(["2026-01-31 14:30:00.000001", "NaT", "1600-01-01", "2026-01-31"], "M8[us]"),
        at=pd.to_datetime(["2026-03-01 00:30+09:00"] * 4).tz_convert("UTC").as_unit("us"),
        seen=pd.array([True, False, None, True]),
        big=pd.array([2**63 - 1, None, -(2**63), 0]),
        code=["007", "2026-01-31", "", None],
        **{odd: [1 / 3, np.inf, None, 1e-300]},
    )
    write(shop, table, odd)
    back = read(shop, name=odd).assign(at=lambda each: each["at"].dt.as_unit("us"))  # pandas 2 parses to nanoseconds
    pd.testing.assert_frame_equal(back, table, check_exact=True)
    write(shop, table.head(0), "Empty")
    assert cells(read(shop, name="Empty")) == cells(table.head(0))
    assert database_tables(**shop.pins) == [odd, "Empty"]


def test_values_are_bound_and_never_read_as_sql(shop):
    write(shop, ORDERS.assign(day=pd.to_datetime(["2026-01-01", "2026-01-02", "2026-01-03"])))

    def ids(condition, **parameters):
        query = f"-- it's :no parameter\nSELECT id FROM orders WHERE {condition} ORDER BY id; "
        return read(shop, query=query, parameters=parameters)["id"].tolist()

    assert ids("town = :town", town=ROWS[1][1], unused=1) == [2]
    assert ids("town = :town", town="' OR ''='") == []
    assert ids("id IN :some AND id > :least", some=[1, np.int64(3)], least=np.int64(1)) == [3]
    assert ids("id IN :none", none=[]) == []
    assert ids("day = :day", day=pd.Timestamp("2026-01-02")) == [2]
    assert ids("day >= :day", day=dt.date(2026, 1, 2)) == [2, 3]
    assert ids("town LIKE 'O%' AND town <> ' :x; 12:30'") == [1]
    assert "uses :year" in read(shop, by=failure, query="SELECT :year")


def test_reading_cannot_write(shop):
    write(shop)
    before = {path: path.read_bytes() for path in Path().iterdir()}
    for query in [
        "DELETE FROM orders",
        "DELETE FROM orders RETURNING id",
        "SELECT 1; COMMIT; DROP TABLE orders",
        "WITH gone AS (DELETE FROM orders RETURNING id) SELECT * FROM gone",
        "WITH one AS (SELECT 1) DELETE FROM orders RETURNING id",
        "SELECT * INTO copied FROM orders",
        "VACUUM INTO 'copy.db'",
        "ATTACH 'other.db' AS other",
        "COPY orders TO 'copy.csv'",
        "SELECT * FROM read_text('shop.*.txt')",
    ]:
        assert read(shop, by=failure, query=query)
    assert {path: path.read_bytes() for path in Path().iterdir()} == before
    assert (shop.sql("SELECT * FROM orders"), database_tables(**shop.pins)) == (ROWS, ["orders"])


def test_a_table_is_replaced_or_added_to_only_when_asked(shop):
    write(shop)
    assert "'orders' exists already" in write(shop, ORDERS.head(1), by=failure)
    write(shop, pd.DataFrame({"town": ["Rome"], "id": [4.0]}), if_exists="append")
    write(shop, ORDERS.head(0), if_exists="append")
    assert shop.sql("SELECT * FROM orders") == [*ROWS, (4, "Rome")]
    write(shop, ORDERS.groupby("id").size().to_frame("n").head(1), if_exists="replace")
    assert shop.sql("SELECT id, n FROM orders") == [(1, 1)]


def test_a_write_that_fails_leaves_all_as_it_was(shop):
    shop.sql("CREATE TABLE orders (id INTEGER PRIMARY KEY, price DECIMAL(8, 2), day DATE)")
    shop.sql("INSERT INTO orders (id) VALUES (0)")
    for columns, cause in [
        ({"id": [*range(1, 20_002), 0]}, "The database says"),
        ({"id": [1.5]}, "would change the value 1.5"),
        ({"id": ["007"]}, "would change the value '007'"),
        ({"id": [1], "price": [Decimal("1.005")]}, "would change the value 1.005"),
        ({"id": [1], "day": [pd.Timestamp("2026-01-01 09:00")]}, "would change the value 2026-01-01 09:00"),
        ({"id": [1], "prize": [1]}, "Did you mean 'price'"),
    ]:
        assert cause in write(shop, pd.DataFrame(columns), by=failure, if_exists="append")
    if shop.kind != "duckdb":  # which takes any number of columns
        assert "columns" in write(shop, pd.DataFrame(np.zeros((1, 2001))), by=failure, if_exists="replace")
    assert shop.sql("SELECT * FROM orders") == [(0, None, None)]


def test_what_is_missing_is_named(shop):
    write(shop)
    assert "Did you mean 'orders'" in read(shop, by=failure, name="order")
    assert "Choose a table" in read(shop, by=failure) and "orders" in read(shop, by=failure)
    assert "clear one" in read(shop, by=failure, name="orders", query="SELECT 1")
    assert "twon" in read(shop, by=failure, query="SELECT twon FROM orders")
    if not (IS_DUCKDB_1 and shop.kind == "duckdb"):  # which calls the second id_1
        assert "'id'" in read(shop, by=failure, query="SELECT id, id FROM orders")


def test_stop_reaches_a_query(shop):
    write(shop)
    endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT count(*) FROM n"
    flow = jb.Flow()
    flow.add(ReadDatabaseBlock, query=endless, **shop.pins).configure(timeout=0.2)
    assert flow.run(check=False).errors
    write(shop, if_exists="replace")  # it would wait for a query that still ran


def test_several_nodes_write_to_one_database_and_another_reads_it(shop):
    flow = jb.Flow()
    first, *_ = (flow.add(WriteDatabaseBlock, table=ORDERS, name=name, **shop.pins) for name in "abc")
    back = flow.add(ReadDatabaseBlock, name="a", **shop.pins | {"database": first.outputs.path})
    assert cells(flow.run()[back.outputs.table]) == cells(ORDERS)
    assert database_tables(**shop.pins) == ["a", "b", "c"]
    assert flow.update().fired.keys() <= {back.id}


@pytest.mark.parametrize("name", ["a b#?%20'.sqlite", "memory.duckdb"])
def test_files(name):
    pins = {"database": f"new/{name}", "name": "orders"}
    assert "'a', 'A'" in failure(WriteDatabaseBlock, table=pd.DataFrame({"a": [1], "A": 2}), **pins)
    assert "no file" in failure(ReadDatabaseBlock, **pins)
    assert list(Path().iterdir()) == []
    result(WriteDatabaseBlock, table=ORDERS, **pins).rename("any.db")
    assert "exists already" in failure(WriteDatabaseBlock, table=ORDERS, database="any.db", name="ORDERS")
    assert cells(result(ReadDatabaseBlock, database="sqlite:///any.db", name="Orders")) == cells(ORDERS)


def test_a_file_that_is_no_database_is_left_alone():
    Path("notes.db").write_text("mine")
    assert "neither" in failure(WriteDatabaseBlock, table=ORDERS, database="notes.db", name="a", if_exists="replace")
    assert ".duckdb" in failure(WriteDatabaseBlock, table=ORDERS, database="a.csv", name="a")
    assert Path("notes.db").read_text() == "mine"
    with duckdb.connect("a.duckdb"):
        assert "open elsewhere" in failure(ReadDatabaseBlock, database="a.duckdb", name="a")


def test_sqlite_keeps_text_and_mixed_values_and_notices_new_rows():
    with contextlib.closing(sqlite3.connect("a.db", isolation_level=None)) as connection:
        connection.executescript("""
            PRAGMA journal_mode = wal;
            CREATE TABLE t (note TEXT, mixed, day DATE, flag BOOLEAN);
            INSERT INTO t VALUES ('2026-01-31', 1, '2026-01-31', 1), ('2026-02-01', 'n/a', 'soon', 2);
        """)
        flow = jb.Flow()
        node = flow.add(ReadDatabaseBlock, database="a.db", name="t")
        assert flow.run()[node.outputs.table].to_numpy().tolist() == [*map(list, connection.execute("SELECT * FROM t"))]
        assert flow.update().fired == {}
        connection.execute("DELETE FROM t WHERE flag = 2")
        row = flow.update()[node.outputs.table].iloc[0].tolist()
    assert row == ["2026-01-31", 1, pd.Timestamp("2026-01-31"), True]


def test_a_view_in_a_duckdb_file_cannot_reach_other_files():
    Path("private.csv").write_text("a\n1\n")
    with duckdb.connect("a.duckdb") as connection:
        connection.execute("CREATE SCHEMA s; CREATE VIEW s.v AS FROM 'private.csv'")
    assert "disabled" in failure(ReadDatabaseBlock, database="a.duckdb", name="s.v")


@pytest.mark.parametrize(
    ("address", "cause"),
    [
        ("postgresql+psycopg2://ann@localhost/shop", 'pip install "psycopg2-binary"'),
        ("postgresql+psycopg2://ann:hunter22@localhost/shop", "Take the password out"),
        ("postgresql+psycopg2://ann@localhost/shop?password=hunter22", "Take the password out"),
        ("postgresql+psycopg2://ann@other.invalid/shop", "is not sent to other.invalid"),
        ("postgresql+psycopg2://ann@db.invalid/shop?hostaddr=other.invalid", "option hostaddr"),
        ("postgresql+psycopg2://ann@DB.invalid:5432/shop", "needs a driver"),
        ("postgersql://ann@localhost/shop", "knows no database postgersql"),
        ("postgresql+psycopg2://ann@localhost:port/shop", "an address such as"),
    ],
)
def test_addresses(address, cause, monkeypatch):
    monkeypatch.setitem(sys.modules, "psycopg2", None)  # so nothing connects
    monkeypatch.setenv("SHOP", '{"host": "db.invalid", "password": "s3cret-word"}')
    with pytest.raises(jb.BlocksError) as raised:
        ReadDatabaseBlock()(database=address, name="a", credentials=jb.credentials.env("SHOP"))
    assert cause in str(raised.value) and "hunter22" not in str(raised.value)


@pytest.mark.postgres
def test_postgres_types_and_schemas(postgres):
    connection, pins = postgres
    connection.execute("""
        CREATE SCHEMA sales; CREATE TYPE mood AS ENUM ('good'); CREATE SEQUENCE counter;
        CREATE TABLE sales.t (n numeric(30, 2), u uuid, j jsonb, a int[], m mood, z timestamptz, serial serial);
        INSERT INTO sales.t VALUES (12345678901234567.89, '00000000-0000-0000-0000-000000000001', '{"a": 1}', '{1}',
            'good', '2026-03-01 00:30+09');
    """)
    result(WriteDatabaseBlock, table=pd.DataFrame({"m": ["good"]}), name="sales.t", if_exists="append", **pins)
    result(WriteDatabaseBlock, table=ORDERS, name="sales.Orders", **pins)
    assert database_tables(**pins) == ["sales.Orders", "sales.t"]
    assert cells(result(ReadDatabaseBlock, name="sales.t", **pins)) == {
        "n": [Decimal("12345678901234567.89"), None],
        "u": ["00000000-0000-0000-0000-000000000001", None],
        "j": [{"a": 1}, None],
        "a": [[1], None],
        "m": ["good", "good"],
        "z": [pd.Timestamp("2026-02-28 15:30Z"), None],
        "serial": [1, 2],
    }
    query = "SELECT z::date::text AS day, :n::int + 1 AS n, $$:x$$ AS x FROM sales.t WHERE m = :m AND serial = 1"
    found = result(ReadDatabaseBlock, query=query, parameters={"n": "1", "m": "good"}, **pins)
    assert cells(found) == {"day": ["2026-02-28"], "n": [2], "x": [":x"]}
    assert "read-only" in failure(ReadDatabaseBlock, query="SELECT nextval('counter')", **pins)
    assert "too long" in failure(WriteDatabaseBlock, table=ORDERS, name="企" * 22, **pins)


@pytest.mark.postgres
def test_a_password_stays_out_of_sight(postgres, monkeypatch):
    _, pins = postgres
    monkeypatch.setenv("WRONG", "not-the-password")
    flow = jb.Flow()
    flow.add(ReadDatabaseBlock, query="SELECT 1", **pins)
    flow.add(ReadDatabaseBlock, database=pins["database"], name="orders", credentials=jb.credentials.env("WRONG"))
    [error] = flow.run(check=False).errors
    flow.save("a.flow.json")
    assert "password authentication failed" in error.message
    assert not any(part in error.message + Path("a.flow.json").read_text() for part in ("not-the", "w/rd"))


def test_only_a_server_needs_sqlalchemy(monkeypatch):
    monkeypatch.setitem(sys.modules, "sqlalchemy", None)
    result(WriteDatabaseBlock, table=ORDERS, database="sqlite:///shop.db", name="orders")
    assert "pip install sqlalchemy" in failure(ReadDatabaseBlock, database="postgresql:///shop", name="orders")
