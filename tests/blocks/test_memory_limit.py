"""A result that would not fit in memory is refused before it is made."""

import types

import pandas as pd
import psutil
import pytest

from jupyter_blocks import blocks as b
from jupyter_blocks.blocks._shared import memory
from tests.blocks.helpers import failure, result


@pytest.fixture
def small_machine(monkeypatch):
    monkeypatch.setattr(psutil, "virtual_memory", lambda: types.SimpleNamespace(available=50 * 10**6))


def alike(rows, **columns):
    return pd.DataFrame({"key": [1] * rows, **columns})


@pytest.mark.parametrize("how", ["left", "inner", "right", "outer"])
def test_a_join_on_a_repeated_key_names_the_cause(small_machine, how):
    rows = {"left": "1,100,001", "inner": "1,100,000", "right": "1,100,002", "outer": "1,100,003"}[how]
    left, right = pd.DataFrame({"key": [1] * 1000 + [2]}), pd.DataFrame({"key": [1] * 1100 + [3, 4]})
    assert failure(b.JoinTablesBlock, left=left, right=right, on=["key"], how=how) == (
        f"The result would have {rows} rows and need about 55 MB of memory, but only 50 MB is free. "
        "One row on the left matches 1,100 on the right: match on more columns."
    )


def test_a_join_counts_a_text_as_often_as_it_is_repeated(small_machine):
    notes = pd.DataFrame({"key": [1, 2], "note": ["x" * 100_000, "short"]}).astype({"note": "string[pyarrow]"})
    assert "of memory" in failure(b.JoinTablesBlock, left=alike(1000), right=notes, on=["key"])
    assert len(result(b.JoinTablesBlock, left=alike(1000) + 1, right=notes, on=["key"])) == 1000


def test_other_blocks_that_multiply_cells(small_machine, tmp_path):
    long, wide = alike(10_000), pd.DataFrame([range(1000)])
    assert "1,001 differ" in failure(b.StackTablesBlock, tables=[long, wide])
    sparse = alike(10_000, down=range(10_000), across=list(range(1000)) * 10)
    assert "of memory" in failure(b.PivotTableBlock, table=sparse, rows=["down"], columns="across", column="key")
    assert "of memory" in failure(b.RowsToTableBlock, rows=[{f"k{number % 1000}": 1} for number in range(10_000)])
    assert "of memory" in failure(b.ZipListsBlock, lists=[[1] * 10_000, *[[1]] * 1000], pad_to_longest=True)
    assert "add a LIMIT" in failure(b.QueryTablesBlock, table=alike(4000), query="SELECT a.key FROM data a, data b")
    pd.DataFrame(0, index=range(400_000), columns=list("abcdefghij")).to_parquet(tmp_path / "zeros.parquet")
    assert "of memory" in failure(b.ReadTableBlock, path=tmp_path / "zeros.parquet")


@pytest.mark.parametrize(
    ("membership", "files"),
    [
        (
            "0::/hub/ada",
            {
                "hub/ada/memory.max": "max",
                "hub/memory.max": "90000000",
                "hub/memory.current": "70000000",
                "hub/memory.stat": "anon 5\ninactive_file 10000000",
            },
        ),
        (
            "5:cpu:/\n4:memory:/docker/hidden",
            {
                "memory/memory.limit_in_bytes": "90000000",
                "memory/memory.usage_in_bytes": "70000000",
                "memory/memory.stat": "total_inactive_file 10000000",
            },
        ),
    ],
    ids=["cgroup v2", "cgroup v1"],
)
def test_a_containers_limit_counts(membership, files, tmp_path, monkeypatch):
    for name, text in {"own": membership, **files}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    monkeypatch.setattr(memory, "_OWN_GROUPS", tmp_path / "own")
    monkeypatch.setattr(memory, "_GROUPS", tmp_path)
    assert "only 30 MB is free" in failure(b.JoinTablesBlock, left=alike(1000), right=alike(1000), on=["key"])
