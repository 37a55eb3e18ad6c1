"""Read, filter and group in a flow, beside the same pandas code.

python -m tests.benchmarks.tables [ROWS]
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

import jupyter_blocks as jb
from jupyter_blocks import blocks
from tests.benchmarks.timing import machine, medians, ready
from tests.paths import PENGUINS


def penguins(rows: int) -> pd.DataFrame:
    """Few distinct values in each column, as in most survey data."""
    return pd.read_csv(PENGUINS).sample(rows, replace=True, random_state=0)


def measurements(rows: int) -> pd.DataFrame:
    """Hardly a value twice."""
    random = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "id": np.arange(rows),
            "species": random.choice([f"kind {number}" for number in range(100)], rows),
            "body_mass_g": random.normal(4200, 800, rows).round(4),
            "share": random.random(rows),
        }
    )


def in_pandas(path: Path) -> pd.DataFrame:
    table = pd.read_csv(path)
    return table[table["body_mass_g"] > 4000].groupby("species", as_index=False)["body_mass_g"].mean()


def in_a_flow(path: Path) -> pd.DataFrame:
    flow = jb.Flow()
    read = flow.add(blocks.ReadTableBlock, path=path)
    heavy = flow.add(blocks.FilterRowsBlock, table=read.outputs.table, column="body_mass_g", operator=">", value=4000)
    mean = flow.add(blocks.GroupRowsBlock, table=heavy.outputs.table, by=["species"], column="body_mass_g")
    return flow.run()[mean.outputs.table]


def compare(name: str, path: Path) -> None:
    pd.testing.assert_frame_equal(in_a_flow(path), in_pandas(path))
    flow, pandas = medians({"flow": ready(lambda: in_a_flow(path)), "pandas": ready(lambda: in_pandas(path))}).values()
    size = path.stat().st_size / 1e6
    print(f"{name}, {size:.0f} MB: flow {flow:.2f} s, pandas {pandas:.2f} s, ratio {flow / pandas:.2f}")


if __name__ == "__main__":
    rows = int(sys.argv[1]) if sys.argv[1:] else 5_000_000
    print(f"{machine()}; pandas {pd.__version__}; pyarrow {pa.__version__}; {rows:,} rows")
    with tempfile.TemporaryDirectory() as folder:
        for make in (penguins, measurements):
            table = pa.Table.from_pandas(make(rows), preserve_index=False)
            pyarrow.csv.write_csv(
                table, path := Path(folder, "table.csv"), pyarrow.csv.WriteOptions(quoting_style="none")
            )
            del table
            compare(make.__name__, path)
        with path.open("a") as file:
            file.write(",,,\n1,kind 0,4500,0.5\n")
        compare("measurements with an empty row, which the short cut for regular files declines", path)
