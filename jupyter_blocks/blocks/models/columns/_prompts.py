"""A prompt for each row of a table, from one template."""

from __future__ import annotations

import datetime
import re
from collections.abc import Callable, Collection
from typing import Any, NamedTuple

import pandas as pd

from ....core.placeholders import ROW, placeholder_for, with_names_quoted
from ....core.types.plain import named_index_as_columns
from ..._authoring import BlockExecutionError, tr
from ..._shared.plain import as_data
from ..._shared.rows import rows_of
from ...tables._shared.columns import plain, position_of
from ...text._sandbox import RowError, names_in, render_each

ROWS_AT_ONCE = 2_000
MOST_CHARACTERS = 500_000_000  # of all prompts together
_SINGLE_BRACES = re.compile(r"(?<!\{)\{([^{}]+)\}")


class Prompts(NamedTuple):
    texts: list[str]
    cells: pd.DataFrame
    """The columns that the prompt names."""
    blank_rows: int
    """How many have nothing in any cell that the prompt names."""


def prompts_for(table: pd.DataFrame, prompt: str, go_on: Callable[[], object] = lambda: None) -> Prompts:
    """All of them before any is sent, so that a mistake costs nothing. `go_on` may raise, to end the work."""
    table = named_index_as_columns(table)
    labels = [" ".join(map(str, each)).strip() if isinstance(each, tuple) else str(each) for each in table.columns]
    template = with_names_quoted(prompt, labels)
    found = names_in(template, ROW)
    bare = [*found.undeclared, *(name for name in found.shadowed if name in labels)]
    names = list(dict.fromkeys([*bare, *found.keys, *(labels if found.uses_whole else ())]))
    if not names:
        raise _names_no_column(prompt, labels)
    used = table.iloc[:, [position_of(labels, name) for name in names]].set_axis(names, axis="columns")
    used = used.reset_index(drop=True)
    for name in names:  # as a Python float, a float32's 0.1 would be 0.10000000149011612
        if used[name].dtype.kind == "f" and plain(used[name]).dtype == "float32":
            used[name] = plain(used[name]).astype(str).astype(float)
    texts: list[str] = []
    size = blank_rows = 0
    for start in range(0, len(used), ROWS_AT_ONCE):
        go_on()
        some = rows_of(used.iloc[start : start + ROWS_AT_ONCE])
        rows = [{name: _shown(cell) for name, cell in row.items()} for row in some]
        blank_rows += sum(all(isinstance(cell, str) and not cell.strip() for cell in row.values()) for row in rows)
        values = [{**{name: row[name] for name in bare}, ROW: row} for row in rows]
        try:
            texts += render_each(template, values)
        except RowError as error:
            raise BlockExecutionError(
                tr("Row {number:,}: {reason}", number=start + error.index + 1, reason=error)
            ) from None
        size += sum(map(len, texts[start:]))
        if size > MOST_CHARACTERS:
            raise BlockExecutionError(tr("The prompts have over {limit:,} characters in all.", limit=MOST_CHARACTERS))
    return Prompts(texts, used, blank_rows)


def _shown(cell: Any) -> Any:
    """As a person reads it in the table. One new row with a gap turns 3 into 3.0, which must not change its prompt."""
    cell = as_data(cell, other=str)
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 2**53:
        return int(cell)
    if isinstance(cell, datetime.datetime) and cell.tzinfo is None and cell.time() == datetime.time():
        return cell.date()
    return "" if cell is None else cell


def _names_no_column(prompt: str, labels: Collection[str]) -> BlockExecutionError:
    meant = [name.strip() for name in _SINGLE_BRACES.findall(prompt) if name.strip() in labels]
    return BlockExecutionError(
        tr(
            "It names no column, so every row would get the same answer. Write a column as {example}.",
            example=placeholder_for(next(iter([*meant, *labels]), "name")),
        )
    )
