"""Short ways to run a block."""

import asyncio

import duckdb
import pandas as pd
import pytest

import jupyter_blocks as jb

IS_PANDAS_2 = pd.__version__.startswith("2.")
IS_DUCKDB_1 = duckdb.__version__.startswith("1.")


def outputs(block, /, **inputs):
    """Every `(pin, value)` of one firing."""

    async def gather():
        return [entry async for entry in jb.registry.get(block.__name__).execute(inputs)]

    # Built-in blocks are given no copies, and pandas 2 would let one write through to its input.
    tables = {pin: value.copy() for pin, value in inputs.items() if IS_PANDAS_2 and isinstance(value, pd.DataFrame)}
    entries = asyncio.run(gather())
    assert [pin for pin, before in tables.items() if repr(before) != repr(inputs[pin])] == []
    return entries


def result(block, /, **inputs):
    """The value of a block that yields one."""
    [(_, value)] = outputs(block, **inputs)
    return value


def failure(block, /, **inputs):
    with pytest.raises(jb.BlockExecutionError) as raised:
        outputs(block, **inputs)
    return str(raised.value)


def cells(table):
    """The table as `{name: [values]}`, with None for an empty cell."""
    return table.astype(object).where(table.notna(), None).to_dict("list")
