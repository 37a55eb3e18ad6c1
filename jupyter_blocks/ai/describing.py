"""Values as text for a model to read: bounded, and with no secret."""

from __future__ import annotations

import enum
import itertools
import json
import math
from collections.abc import Collection, Mapping
from typing import Any

from ..core.schemas.masking import masked_fields
from ..core.secrets.redaction import MASK, SECRET_TYPES, SecretText, redact
from ..core.types.annotations import is_instance, is_record
from ..core.types.plain import cells_of, index_as_columns, is_array, simplify
from ..core.types.values import brief, is_table

LONGEST_DESCRIPTION = 8_000  # characters
MOST_ITEMS = 200
MOST_ROWS = 20
MOST_COLUMNS = 50
MOST_PARTS = 5_000
DEEPEST = 12
_PROTOCOL_KEYS = ("role", "type", "id", "tool_call_id")  # a secret such as "user" must not break the protocol


def redacted(value: Any) -> Any:
    """JSON data with every known secret masked, and no lone surrogate, which could not be sent."""
    if isinstance(value, str):
        return redact(value).encode(errors="replace").decode()
    if isinstance(value, dict):
        return {
            key: item if key in _PROTOCOL_KEYS and isinstance(item, str) else redacted(item)
            for key, item in value.items()
        }
    return [redacted(item) for item in value] if isinstance(value, list) else value


def describe(value: Any, secrets: Collection[str] = (), longest: int = LONGEST_DESCRIPTION) -> str:
    """Text as it is, and anything else as JSON. Whatever is left out, the text says so."""
    data = _Describer(secrets).data(value, 0)
    text = data if isinstance(data, str) else json.dumps(data, ensure_ascii=False)
    return text if len(text) <= longest else f"{text[:longest]}… ({len(text) - longest:,} more characters left out)"


class _Describer:
    def __init__(self, secrets: Collection[str]) -> None:
        self._secrets, self._parts_left = secrets, MOST_PARTS

    def data(self, value: Any, depth: int) -> Any:
        self._parts_left -= 1
        if isinstance(value, (SecretText, *SECRET_TYPES)):
            return MASK
        if isinstance(value, enum.Enum):
            return self.data(value.value, depth)
        if isinstance(value, str):
            return redact(value, self._secrets)
        if isinstance(value, float):
            return None if math.isnan(value) else value
        if value is None or (isinstance(value, int) and value.bit_length() < 10_000):
            return value
        if depth >= DEEPEST or self._parts_left < 0:
            return "(left out)"
        if is_record(type(value)) and not isinstance(value, dict):
            value = masked_fields(value)
        if isinstance(value, Mapping):
            first = itertools.islice(value.items(), MOST_ITEMS)
            entries = {str(self.data(key, depth + 1)): self.data(item, depth + 1) for key, item in first}
            return entries | ({"…": _more(len(value) - MOST_ITEMS)} if len(value) > MOST_ITEMS else {})
        if isinstance(value, list | tuple | set | frozenset | range):
            items = [self.data(item, depth + 1) for item in itertools.islice(value, MOST_ITEMS)]
            return items + ([_more(len(value) - MOST_ITEMS)] if len(value) > MOST_ITEMS else [])
        return self.data(_abridged(value), depth + 1)


def _more(count: int) -> str:
    return f"({count:,} more left out)"


def _abridged(value: Any) -> Any:
    """A plainer value of bounded size, or else a note of what the value is."""
    if is_table(value) or is_instance(value, "polars", "DataFrame"):
        return _first_rows(value)
    if is_array(value) and value.size > MOST_PARTS:
        return f"({brief(value)})"
    simpler = simplify(value)
    if simpler is not value:
        return simpler
    if isinstance(value, bytes | bytearray):
        return f"({len(value):,} bytes)"
    if isinstance(value, int):
        return "(a very large number)"
    if hasattr(value, "isoformat"):
        return value.isoformat()
    # Any other object's own text may show what it holds, such as a client's key.
    is_safe = type(value).__module__ in ("datetime", "decimal", "fractions")
    return str(value) if is_safe else f"({type(value).__name__})"


def _first_rows(table: Any) -> dict[str, Any]:
    if is_instance(table, "pandas", "Series"):
        table = table.to_frame()
    if is_table(table):
        first: Any = index_as_columns(table.iloc[:MOST_ROWS, :MOST_COLUMNS])
        rows = cells_of(first)
    else:
        first = table[:MOST_ROWS, :MOST_COLUMNS]
        rows = first.rows()
    return {
        "row_count": table.shape[0],
        "column_count": table.shape[1],
        "columns": list(first.columns),
        "first_rows": rows,
    }
