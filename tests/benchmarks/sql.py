"""A query of Parquet files beside DuckDB alone, and writing a table beside pandas, in processor time.

python -m tests.benchmarks.sql [ROWS_TO_QUERY [ROWS_TO_WRITE]]
"""

import contextlib
import sqlite3
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd

import jupyter_blocks as jb
from jupyter_blocks import blocks
from tests.benchmarks.timing import machine, medians, ready

FILES = 5
QUERY = "SELECT day, count(*) AS n, avg(fare) AS fare FROM {} WHERE km > 2 GROUP BY day ORDER BY day"
# Linux's figure for the process itself: `getrusage` would count what its parent held at the start.
PEAK = """
import sys
from tests.benchmarks.sql import in_a_flow
in_a_flow(sys.argv[1])
print(next(line.split()[1] for line in open("/proc/self/status") if line.startswith("VmHWM")))
"""


def make_trips(folder: Path, rows: int) -> None:
    folder.mkdir()
    columns = "DATE '2026-01-01' + (i % 365)::INT AS day, hash(i) % 3000 / 100 AS km, hash(-i) % 9000 / 100 AS fare"
    for part in range(FILES):
        first, end = rows * part // FILES, rows * (part + 1) // FILES
        duckdb.sql(f"SELECT {columns} FROM range({first}, {end}) t(i)").to_parquet(str(folder / f"{part}.parquet"))


def in_duckdb(pattern: str) -> pd.DataFrame:
    with duckdb.connect() as connection:
        return connection.execute(QUERY.format("read_parquet(?)"), [pattern]).df()


def in_a_flow(pattern: str) -> pd.DataFrame:
    flow = jb.Flow()
    query = flow.add(blocks.QueryTablesBlock, files={"trips": pattern}, query=QUERY.format("trips"))
    return flow.run()[query.outputs.table]


def compare_queries(folder: Path, rows: int) -> None:
    make_trips(folder, rows)
    pattern = str(folder / "*.parquet")
    pd.testing.assert_frame_equal(in_a_flow(pattern), in_duckdb(pattern), check_dtype=False)
    flow, peer = medians(
        {"flow": ready(lambda: in_a_flow(pattern)), "peer": ready(lambda: in_duckdb(pattern))}, 3, time.process_time
    ).values()
    peak = int(subprocess.check_output([sys.executable, "-c", PEAK, pattern])) / 1000
    print(
        f"query of {rows:,} rows: flow {flow:.2f} s, DuckDB {peer:.2f} s, ratio {flow / peer:.2f}, peak {peak:.0f} MB"
    )


def to_sqlite(table: pd.DataFrame, path: Path) -> None:
    with contextlib.closing(sqlite3.connect(path)) as connection:
        table.to_sql("trips", connection, index=False, if_exists="replace")


def compare_writing(path: Path, table: pd.DataFrame) -> None:
    flow, theirs = jb.Flow(), path.with_stem("pandas")
    if path.suffix == ".sqlite":
        flow.add(blocks.WriteDatabaseBlock, table=table, database=path, name="trips", if_exists="replace")
    else:
        flow.add(blocks.WriteTableBlock, table=table, path=path, overwrite=True)
    in_pandas = {
        ".csv": lambda: table.to_csv(theirs, index=False),
        ".parquet": lambda: table.to_parquet(theirs, index=False),
        ".sqlite": lambda: to_sqlite(table, theirs),
        ".xlsx": lambda: table.to_excel(theirs, index=False, engine="xlsxwriter"),
    }[path.suffix]
    ours, peer = medians({"flow": ready(flow.run), "pandas": ready(in_pandas)}, 3, time.process_time).values()
    print(f"{len(table):,} rows to {path.suffix}: flow {ours:.2f} s, pandas {peer:.2f} s, ratio {ours / peer:.2f}")


def trips(rows: int) -> pd.DataFrame:
    random = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "id": np.arange(rows),
            "town": random.choice([f"town {number}" for number in range(100)], rows),
            "day": pd.Timestamp("2026-01-01") + pd.to_timedelta(random.integers(365, size=rows), "D"),
            "fare": random.normal(40, 8, rows).round(2),
        }
    )


if __name__ == "__main__":
    to_query, to_write = [*map(int, sys.argv[1:]), *[50_000_000, 200_000][len(sys.argv) - 1 :]]
    print(f"{machine()}; DuckDB {duckdb.__version__}; pandas {pd.__version__}")
    with tempfile.TemporaryDirectory() as folder:
        compare_queries(Path(folder, "trips"), to_query)
        for suffix in (".parquet", ".csv", ".sqlite", ".xlsx"):
            compare_writing(Path(folder, f"ours{suffix}"), trips(to_write // 20 if suffix == ".xlsx" else to_write))
