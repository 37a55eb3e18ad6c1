"""Types in everyday words, for people who write no Python."""

from __future__ import annotations

import datetime
import decimal
import enum
import pathlib
from collections.abc import Mapping, Sequence, Set
from typing import Any, get_args

from ..language import later, tr, translate
from .annotations import NoneType, bare, class_of, is_literal, members, type_name

# A subclass comes before its base.
_BY_CLASS: list[tuple[type | tuple[type, ...], str]] = [
    (enum.Enum, later("choice")),
    (bool, later("yes/no")),
    (int, later("integer")),
    ((float, decimal.Decimal), later("number")),
    (str, later("text")),
    ((bytes, bytearray), later("bytes")),
    (pathlib.PurePath, later("file")),
    (datetime.datetime, later("date and time")),
    (datetime.date, later("date")),
    (datetime.time, later("time")),
    (datetime.timedelta, later("duration")),
    (Mapping, later("dictionary")),
    ((Sequence, Set), later("list")),
]
# By name, so that no heavy library is imported.
_BY_PACKAGE_AND_NAME = {
    ("pandas", "DataFrame"): later("table"),
    ("polars", "DataFrame"): later("table"),
    ("pyarrow", "Table"): later("table"),
    ("pandas", "Series"): later("column"),
    ("polars", "Series"): later("column"),
    ("numpy", "ndarray"): later("array"),
    ("matplotlib", "Figure"): later("figure"),
    ("jupyter_blocks", "Chart"): later("chart"),
    ("PIL", "Image"): later("image"),
    ("jupyter_blocks", "CredentialsMetaInput"): later("credentials"),
}


def plain_type_name(annotation: Any) -> str:
    """`table` for `DataFrame | None`. A class that has no everyday word keeps its own name."""
    options = [option for option in members(annotation) if bare(option) is not NoneType] or [annotation]
    return " / ".join(dict.fromkeys(map(_name_of_one, options)))


def _name_of_one(annotation: Any) -> str:
    inner, kind = bare(annotation), class_of(annotation)
    if inner is Any:
        return tr("any")
    if is_literal(inner):
        return tr("choice")
    word = _word_for(kind)
    if word is None:
        return type_name(annotation)
    arguments = get_args(inner)
    item = _word_for(class_of(arguments[0])) if word == "list" and len(arguments) == 1 else None
    return tr("{item} list", item=translate(item)) if item and item != "list" else translate(word)


def _word_for(kind: type) -> str | None:
    known = _BY_PACKAGE_AND_NAME.get((kind.__module__.partition(".")[0], kind.__name__))
    return known or next((word for base, word in _BY_CLASS if issubclass(kind, base)), None)
