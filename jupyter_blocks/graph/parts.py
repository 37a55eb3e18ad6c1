"""Reading and writing parts of values, as in `a.outputs.item["price"][0]`."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ..core.types.annotations import is_record
from ..core.types.conversion import Misfit
from .data import PartPath

LARGEST_INDEX = 100_000  # a list is padded up to the index that a link fills


def select(value: Any, path: PartPath) -> Any:
    """The part of `value` at `path`, or None if there is none."""
    try:
        for key in path:
            if isinstance(value, Mapping):
                value = value.get(key)
            elif isinstance(key, str) and (is_record(type(value)) or not hasattr(value, "__getitem__")):
                value = None if key.startswith("_") else getattr(value, key)
            else:
                value = None if isinstance(value, str | bytes) else value[key]
    except Exception:  # each library has its own way to say that a part is missing
        return None
    return value


def place(whole: Any, path: PartPath, part: Any) -> Any:
    """A copy of `whole` with `part` at `path`. Containers are made as needed, and lists padded with None."""
    if not path:
        return part
    key, rest = path[0], path[1:]
    if is_record(type(whole)) and not isinstance(whole, tuple):
        whole = vars(whole)
    if isinstance(whole, Mapping) or (whole is None and isinstance(key, str)):
        entries = dict(whole or {})
        entries[key] = place(entries.get(key), rest, part)
        return entries
    if not isinstance(key, int) or not isinstance(whole, list | tuple | None):
        raise Misfit
    items = list(whole or ())
    items += [None] * (key + 1 - len(items))
    items[key] = place(items[key], rest, part)
    return items
