"""Short ways to run a block."""

import asyncio

import pytest

import jupyter_blocks as jb


def outputs(block, /, **inputs):
    """Every `(pin, value)` of one firing."""

    async def gather():
        return [entry async for entry in jb.registry.get(block.__name__).execute(inputs)]

    return asyncio.run(gather())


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
