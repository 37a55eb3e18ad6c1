"""How values are typed, and written back as text."""

from __future__ import annotations

import ast
import datetime
import json
import re
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import TypeAdapter

from ....core.block.callables import is_plain
from ....core.schemas.complaints import doubt_about_whole
from ....core.schemas.drafts import Draft
from ....core.schemas.fields import UNSET
from ....core.types.annotations import adapter_for, bare, class_of
from ....core.types.plain import finite_float
from ....core.types.values import brief, nesting_fault, same

_DURATION_PART = re.compile(r"(\d+(?:\.\d+)?)\s*(w|d|h|ms|m|s)[a-z]*[\s,]*", re.IGNORECASE)
_DURATION_UNITS = {"w": "weeks", "d": "days", "h": "hours", "m": "minutes", "s": "seconds", "ms": "milliseconds"}
_DURATION_WORDS = re.compile(r"w(eeks?)?|d(ays?)?|h(ours?|rs?)?|ms|m(in(ute)?s?)?|s(ec(ond)?s?)?", re.IGNORECASE)
_HALF_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | {ord("。"): ord("."), ord("−"): ord("-")}
LONGEST_LITERAL = 2_000
_NUMERIC = (int, float, Decimal, Fraction, complex)


class TextCodec(NamedTuple):
    read: Callable[[str], Any]
    """Gives the value, a `Draft` if the text must not run, or the text itself for validation to judge."""
    write: Callable[[Any], str]
    blank: Any = None
    """The value of an empty box."""
    pattern: str = ""
    """Shown in an empty box."""


def half_width(text: str) -> str:
    """For the digits and signs of a Chinese keyboard. Unicode's own normal form would also make 102 of 10²."""
    return text.translate(_HALF_WIDTH)


def write_plainly(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    has_own_text = any("__str__" in vars(kind) for kind in type(value).__mro__[:-1])
    return str(value) if isinstance(value, int | Decimal) or has_own_text else brief(value)


def _read_any(text: str) -> Any:
    try:
        value = json.loads(text, parse_constant=finite_float, parse_float=finite_float)
    except (ValueError, RecursionError):
        return text
    return text if nesting_fault(value) else value


def _write_any(value: Any) -> str:
    if isinstance(value, str) and value.strip() and "\n" not in value and _read_any(value) is value:
        return value
    try:
        text = json.dumps(value, ensure_ascii=False, allow_nan=False)
    except (TypeError, ValueError):
        return brief(value)
    return text if same(json.loads(text), value) else brief(value)


ANY = TextCodec(_read_any, _write_any, UNSET)


def _read_literal(text: str) -> Any:
    """JSON, or what a library's manual would have one type: `None`, `.5`, `(0, 1)`, `'auto'`, `inf`."""
    value = _read_any(text)
    if value is not text or len(text) > LONGEST_LITERAL or "#" in text.split("'")[0]:
        return value
    if text.strip() in ("inf", "-inf", "nan"):
        return float(text)
    try:
        value = ast.literal_eval(text.strip())
    except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
        return text
    return value if is_plain(value) and not nesting_fault(value) else text


def _read_mostly_text(text: str) -> Any:
    return _read_literal(text) if text.startswith(("[", "{", '"')) or text == "None" else text


def _literal_codec(read: Callable[[str], Any]) -> TextCodec:
    def write(value: Any) -> str:
        if isinstance(value, str):
            is_bare = value.strip() and "\n" not in value and read(value) is value
            return value if is_bare else json.dumps(value, ensure_ascii=False)
        return repr(value) if is_plain(value) else brief(value)

    return TextCodec(read, write, UNSET)


LITERAL, MOSTLY_TEXT = _literal_codec(_read_literal), _literal_codec(_read_mostly_text)


def text_codec(blank: Any) -> TextCodec:
    return TextCodec(lambda text: text, write_plainly, blank)


@cache
def _adapter(annotation: Any) -> TypeAdapter[Any]:
    return adapter_for(annotation)


def codec_for(annotation: Any) -> TextCodec:
    """For a type that pydantic reads from text. Constraints are left to validation."""
    kind = class_of(annotation)
    if issubclass(kind, datetime.timedelta):
        return TextCodec(_read_duration, write_plainly)

    def read(text: str) -> Any:
        typed = half_width(text) if issubclass(kind, _NUMERIC) else text
        if issubclass(kind, int) and (doubt := doubt_about_whole(typed)):
            return Draft(text, doubt)
        try:
            value = _adapter(bare(annotation)).validate_python(typed if issubclass(kind, bytes) else typed.strip())
        except ValueError:
            return text
        return value.expanduser() if isinstance(value, Path) and value.parts[:1] == ("~",) else value

    return TextCodec(read, write_plainly)


def _read_duration(text: str) -> Any:
    """`1h 30m`, `90 s`, `2 days, 6:00:00` or ISO 8601."""
    typed = half_width(text).strip()
    try:
        words = re.findall(r"[a-zA-Z]+", typed)
        if words and not _DURATION_PART.sub("", typed) and all(map(_DURATION_WORDS.fullmatch, words)):
            parts = (_duration(number, unit) for number, unit in _DURATION_PART.findall(typed))
            return sum(parts, datetime.timedelta())
        days = re.fullmatch(r"(-?\d+) days?, (.+)", typed)  # Python's own spelling, where only the days are negative
        clock = _adapter(datetime.timedelta).validate_python(_padded(days[2] if days else typed))
        return clock + datetime.timedelta(days=int(days[1]) if days else 0)
    except (ValueError, OverflowError):
        return text


def _duration(number: str, unit: str) -> datetime.timedelta:
    return datetime.timedelta(**{_DURATION_UNITS[unit.lower()]: float(number)})


def _padded(clock: str) -> str:
    return f"0{clock}" if re.match(r"\d:", clock) else clock
