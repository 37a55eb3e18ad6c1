"""Short ways to run a block."""

import asyncio
import itertools

import duckdb
import numpy as np
import pandas as pd
import pytest

import jupyter_blocks as jb

IS_PANDAS_2 = pd.__version__.startswith("2.")
IS_DUCKDB_1 = duckdb.__version__.startswith("1.")


def outputs(block, /, **inputs):
    """Every `(pin, value)` of one firing."""

    async def gather():
        return [entry async for entry in jb.registry.get(block.__name__).execute(inputs)]

    tables = {pin: value.copy() for pin, value in inputs.items() if IS_PANDAS_2 and isinstance(value, pd.DataFrame)}
    entries = asyncio.run(gather())
    for pin, before in tables.items():  # built-in blocks are given no copies, and pandas 2 does not copy on write
        assert repr(inputs[pin]) == repr(before)
        given = arrays_of(inputs[pin])
        made = [each for _, value in entries if value is not inputs[pin] for each in arrays_of(value)]
        assert not any(np.shares_memory(one, other) for one in given for other in made), "an edit would reach the input"
    return entries


def arrays_of(value):
    columns = itertools.islice(value.items(), 10) if isinstance(value, pd.DataFrame) else ()
    return [column.to_numpy() for _, column in columns if isinstance(column.dtype, np.dtype)]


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
