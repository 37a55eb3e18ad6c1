"""Values as plain data and as JSON."""

from __future__ import annotations

import datetime
import json
import re
from collections.abc import Callable, Mapping
from decimal import Decimal
from typing import Any, NoReturn

from ...core.types.annotations import is_instance
from ...core.types.plain import finite_float, simplify
from ...core.types.values import SCALARS
from .._authoring import BlockExecutionError, tr
from .rows import rows_of


def as_data(value: Any, *, other: Callable[[Any], Any]) -> Any:
    """`value` as built-in scalars, dates, lists and dicts. A table is a list of rows. `other` converts the rest."""
    try:
        return _plain(value, other)
    except RecursionError:
        raise BlockExecutionError(tr("The value contains itself, or is nested too deeply.")) from None


def _plain(value: Any, other: Callable[[Any], Any]) -> Any:
    if type(value) in SCALARS or isinstance(value, Decimal):
        return value
    if isinstance(value, Mapping):
        return {_key(key, other): _plain(item, other) for key, item in value.items()}
    if isinstance(value, tuple) and hasattr(value, "_asdict"):
        return _plain(value._asdict(), other)
    if isinstance(value, list | tuple | set | frozenset | range):
        return [_plain(item, other) for item in value]
    if is_instance(value, "pandas", "DataFrame"):
        return _plain(list(rows_of(value)), other)  # which refuses two columns of one name
    simpler = simplify(value)
    if simpler is not value:
        return _plain(simpler, other)
    # Rebuilt, so that pandas' subclasses and a zone's own class are left behind.
    if isinstance(value, datetime.datetime):
        offset = value.utcoffset()
        zone = None if offset is None else datetime.timezone(offset)
        return datetime.datetime.combine(value.date(), value.time(), zone)
    if isinstance(value, datetime.timedelta):
        return datetime.timedelta(value.days, value.seconds, value.microseconds)
    return value if isinstance(value, datetime.date | datetime.time) else other(value)


def _key(key: Any, other: Callable[[Any], Any]) -> Any:
    plain = _plain(key, other)
    return plain if type(plain) in SCALARS else str(plain)


def to_json(value: Any, *, compact: bool = True, indent: int | None = None) -> str:
    data = as_data(value, other=_refuse)
    separators = (",", ":") if compact and not indent else None
    try:
        return json.dumps(
            data, ensure_ascii=False, allow_nan=False, separators=separators, indent=indent, default=_json_scalar
        )
    except ValueError:
        raise BlockExecutionError(tr("JSON cannot hold NaN or infinity: replace such values first.")) from None


def _json_scalar(value: Any) -> Any:
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    if isinstance(value, Decimal):
        return float(value) if Decimal(repr(float(value))) == value or not value.is_finite() else str(value)
    return str(value) if isinstance(value, datetime.timedelta) else _refuse(value)


def _refuse(value: Any) -> NoReturn:
    raise BlockExecutionError(tr("JSON cannot hold a value of type {type}.", type=type(value).__name__))


def from_json(text: str, *, first_line: int = 1, allow_nan: bool = False) -> Any:
    try:
        return json.loads(text, parse_constant=float if allow_nan else finite_float, parse_float=finite_float)
    except json.JSONDecodeError as error:
        reason = re.sub(r"( starting)? at$", "", error.msg)
        place = {"line": error.lineno + first_line - 1, "column": error.colno, "reason": reason}
        message = tr("The text is not valid JSON at line {line}, column {column}: {reason}.", **place)
    except ValueError:
        message = tr("The JSON text holds NaN, infinity or a number that is too large.")
    except RecursionError:
        message = tr("The JSON text is nested too deeply.")
    raise BlockExecutionError(message)


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else to_json(value, compact=False)


def is_empty(value: Any) -> bool:
    """`not value`, which a table or an array would refuse to answer."""
    return len(value) == 0 if getattr(value, "ndim", 0) else not value
