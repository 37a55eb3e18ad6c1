"""Read, filter, group and write in a flow, beside the same pandas code.

python -m tests.benchmarks.tables [ROWS]

The peer is a plain `pandas.read_csv`, so its C engine, on one thread. It is told where a title ends. The flow uses all
cores, which shows in the elapsed time and not in the processor's.
"""

import contextlib
import io
import multiprocessing
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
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


def save(table: pd.DataFrame, path: Path, title: bytes = b"", has_empty_row: bool = False) -> None:
    rows, middle = pa.Table.from_pandas(table, preserve_index=False), len(table) // 2
    with path.open("wb") as file:
        file.write(title)
        pyarrow.csv.write_csv(rows[:middle], file, pyarrow.csv.WriteOptions(quoting_style="none"))
        file.write((b"," * (rows.num_columns - 1) + b"\n") * has_empty_row)
        pyarrow.csv.write_csv(rows[middle:], file, pyarrow.csv.WriteOptions(include_header=False, quoting_style="none"))


def in_pandas(path: Path, title_lines: int = 0) -> Path:
    table = pd.read_csv(path, skiprows=title_lines or None)
    means = table[table["body_mass_g"] > 4000].groupby("species", as_index=False)["body_mass_g"].mean()
    means.to_csv(path.with_stem("pandas"), index=False)
    return path.with_stem("pandas")


def in_a_flow(path: Path) -> Path:
    flow = jb.Flow()
    read = flow.add(blocks.ReadTableBlock, path=path)
    heavy = flow.add(blocks.FilterRowsBlock, table=read.outputs.table, column="body_mass_g", operator=">", value=4000)
    mean = flow.add(blocks.GroupRowsBlock, table=heavy.outputs.table, by=["species"], column="body_mass_g")
    flow.add(blocks.WriteTableBlock, table=mean.outputs.table, path=path.with_stem("flow"), overwrite=True)
    with contextlib.redirect_stdout(io.StringIO()):
        flow.run()
    return path.with_stem("flow")


def compare(name: str, path: Path, title_lines: int = 0) -> None:
    cases = {"flow": lambda: in_a_flow(path), "pandas": lambda: in_pandas(path, title_lines)}
    pd.testing.assert_frame_equal(*(pd.read_csv(case()) for case in cases.values()))
    ready_cases = {key: ready(case) for key, case in cases.items()}
    print(f"{name}, {path.stat().st_size / 1e6:.0f} MB")
    for label, clock in (("elapsed", time.perf_counter), ("processor", time.process_time)):
        flow, pandas = medians(ready_cases, 3, clock).values()
        print(f"  {label}: flow {flow:.2f} s, pandas {pandas:.2f} s, ratio {flow / pandas:.2f}")


def peak_megabytes() -> float:
    """Linux only. `getrusage` would count the parent's memory too."""
    return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) / 1000


def cost(job: Callable[[Path], Path], path: Path) -> tuple[float, float]:
    """Processor seconds and added megabytes, after a tiny file has caused the imports."""
    job(path.with_stem("tiny"))
    started, before = time.process_time(), peak_megabytes()
    job(path)
    return time.process_time() - started, peak_megabytes() - before


def growth(rows: int, path: Path) -> None:
    save(measurements(100), path.with_stem("tiny"))
    for count in (rows, 10 * rows):
        save(measurements(count), path)
        for job in (in_a_flow, in_pandas):
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
                seconds, megabytes = fresh.submit(cost, job, path).result()
            print(f"{count:,} measurements {job.__name__}: {seconds:.2f} s of processor, {megabytes:.0f} MB")


if __name__ == "__main__":
    rows = int(sys.argv[1]) if sys.argv[1:] else 1_000_000
    print(f"{machine()}; pandas {pd.__version__}; pyarrow {pa.__version__}; {rows:,} rows")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        table = measurements(rows)
        save(penguins(rows), path)
        compare("penguins", path)
        save(table, path)
        compare("measurements", path)
        save(table, path, has_empty_row=True)
        compare("measurements with an empty row", path)
        save(table, path, title=b"Measurements of 2026\n\n")
        compare("measurements under a title", path, title_lines=2)
        growth(rows, path)
