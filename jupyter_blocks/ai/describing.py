"""Values as text for a model to read: bounded, and with no secret."""

from __future__ import annotations

import enum
import itertools
import json
import math
from collections.abc import Collection, Mapping
from typing import Any

from ..core.schemas.fields import specs_of
from ..core.secrets.redaction import MASK, SECRET_TYPES, SecretText, redact
from ..core.types.annotations import is_instance, is_record
from ..core.types.values import brief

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
            specs = specs_of(type(value)).items()
            value = {name: MASK if spec.secret else getattr(value, spec.attribute, None) for name, spec in specs}
        if isinstance(value, Mapping):
            first = itertools.islice(value.items(), MOST_ITEMS)
            entries = {str(self.data(key, depth + 1)): self.data(item, depth + 1) for key, item in first}
            return entries | ({"…": _more(len(value) - MOST_ITEMS)} if len(value) > MOST_ITEMS else {})
        if isinstance(value, list | tuple | set | frozenset | range):
            items = [self.data(item, depth + 1) for item in itertools.islice(value, MOST_ITEMS)]
            return items + ([_more(len(value) - MOST_ITEMS)] if len(value) > MOST_ITEMS else [])
        return self.data(_simpler(value), depth + 1)


def _more(count: int) -> str:
    return f"({count:,} more left out)"


def _simpler(value: Any) -> Any:
    if is_instance(value, "pandas", "Series"):
        value = value.to_frame()
    if is_instance(value, "pandas", "DataFrame"):
        first = value.iloc[:MOST_ROWS, :MOST_COLUMNS]
        if any(name is not None for name in first.index.names) or first.index.dtype.kind not in "iu":
            first = first.reset_index(allow_duplicates=True)
        rows = first.astype(object).where(first.notna(), None).to_numpy().tolist()
        return _table(value.shape, list(first.columns), rows)
    if is_instance(value, "polars", "DataFrame"):
        return _table(value.shape, value.columns[:MOST_COLUMNS], value[:MOST_ROWS, :MOST_COLUMNS].rows())
    is_array = is_instance(value, "numpy", "ndarray") or is_instance(value, "numpy", "generic")
    if is_array and value.size <= MOST_PARTS:
        return value.tolist()
    if isinstance(value, bytes | bytearray):
        return f"({len(value):,} bytes)"
    if isinstance(value, int):
        return "(a very large number)"
    if hasattr(value, "isoformat"):
        return value.isoformat()
    # An object's own text may show what it holds, such as a client's key.
    is_spelled = type(value).__module__.partition(".")[0] in ("datetime", "decimal", "fractions", "pathlib", "uuid")
    if is_spelled or is_instance(value, "pydantic", "AnyUrl"):
        return str(value)
    return f"({brief(value) if is_array else type(value).__name__})"


def _table(shape: tuple[int, int], columns: list[Any], rows: list[Any]) -> dict[str, Any]:
    return {"row_count": shape[0], "column_count": shape[1], "columns": columns, "first_rows": rows}
