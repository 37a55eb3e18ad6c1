"""Finding the rows in JSON."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import Any

from ..._authoring import BlockExecutionError, tr
from ..._shared.plain import from_json

JSON_LINES = (".jsonl", ".ndjson")


def json_rows(text: str, suffix: str, log: Callable[[str], None]) -> list[dict[Any, Any]]:
    if re.match(r"\s*\{" if suffix in JSON_LINES else r"\s*\{.*\}[ \t]*[\r\n]\s*\{", text):
        lines = enumerate(re.split(r"\r\n?|\n", text), 1)
        found = [from_json(line, first_line=number, allow_nan=True) for number, line in lines if line.strip()]
    else:
        found = from_json(text, allow_nan=True)
    if isinstance(found, dict):
        is_split = found.keys() - {"index"} == {"columns", "data"} and all(
            type(each) is list for each in found.values()
        )
        found = [found["columns"], *found["data"]] if is_split else _rows_in(found, log)
    if isinstance(found, list) and all(isinstance(row, dict) for row in found):
        return found
    if isinstance(found, list) and all(isinstance(row, list) and len(row) == len(found[0]) for row in found):
        header, *rows = found
        if all(isinstance(name, str) for name in header) and len(set(header)) == len(header):
            return [dict(zip(header, row, strict=True)) for row in rows]
    raise BlockExecutionError(tr("The JSON holds no table: it should be a list with a dictionary for each row."))


def _rows_in(whole: dict[str, Any], log: Callable[[str], None]) -> list[Any]:
    """The rows of a dictionary of columns, of an answer such as `{"count": 2, "results": [...]}`, or of one record."""
    values = list(whole.values())
    found = dict(_lists_in(whole, ""))
    lists = [key for key, rows in found.items() if (isinstance(rows[0], dict) if rows else len(found) == 1)]
    if len(lists) > 1:
        message = tr(
            "The JSON holds several tables ({names}): read it as a file, decode it and pick one.",
            names=", ".join(lists),
        )
        raise BlockExecutionError(message)
    if lists:
        log(tr("The rows are those under {name}.", name=repr(lists[0])))
        return found[lists[0]]
    if values and all(isinstance(value, list) and len(value) == len(values[0]) for value in values):
        return [dict(zip(whole, cells, strict=True)) for cells in zip(*values, strict=True)]
    if values and all(isinstance(value, dict) and value.keys() == values[0].keys() for value in values):
        if all(map(str.isdecimal, values[0])):  # as pandas writes it, by column and then by row number
            return [{name: column[row] for name, column in whole.items()} for row in values[0]]
        return [{"key": key} | row for key, row in whole.items()]
    return [whole]


def _lists_in(whole: dict[str, Any], prefix: str) -> Iterator[tuple[str, list[Any]]]:
    for key, value in whole.items():
        if isinstance(value, list):
            yield prefix + key, value
        elif isinstance(value, dict):
            yield from _lists_in(value, f"{prefix}{key}.")
