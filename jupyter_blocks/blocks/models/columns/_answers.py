"""The new columns: what the model is told of them, and what counts as an answer."""

from __future__ import annotations

import contextlib
import datetime
import json
import math
import re
from collections.abc import Sequence
from decimal import Decimal
from typing import Any, Literal, Self, TypeAlias

import pandas as pd
from pydantic import model_validator

from ....ai.replies import ReplyError, first_that_fits
from ....ai.stream import Reply
from ....core.secrets.redaction import clip
from ..._authoring import SchemaField, tr
from ...tables._shared.fields import Record

Kind: TypeAlias = Literal["text", "integer", "number", "boolean", "date"]
Answer: TypeAlias = dict[str, Any]
"""A value for each new column, as JSON holds it."""

_SPELLINGS = {"string": "text", "str": "text", "int": "integer", "float": "number", "bool": "boolean"}
_FORMS = {
    "text": "text",
    "integer": "a whole number",
    "number": "a number",
    "boolean": "true or false",
    "date": "a date as YYYY-MM-DD",
}
_DTYPES: dict[str, Any] = {"integer": "Int64", "number": "float64", "boolean": "boolean", "date": "datetime64[us]"}
_TRUTHS = {"true": True, "yes": True, "false": False, "no": False}
_NUMBER = re.compile(r"[-+]?\d{1,40}(\.\d{1,40})?([eE][-+]?\d{1,3})?")
_DATE = re.compile(r"\d{4}-\d\d-\d\d")


class NewColumn(Record):
    name: str = SchemaField(description="The new column's name")
    type: Kind = SchemaField(default="text", description="What its cells hold", advanced=False)
    choices: list[str] = SchemaField(
        default_factory=list, description="The only answers that count; if empty, any", advanced=False
    )
    description: str = SchemaField(default="", description="What the model should put in it", advanced=False)
    optional: bool = SchemaField(default=False, description="The model may leave it empty")

    @model_validator(mode="before")
    @classmethod
    def _as_code_writes_it(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        given, choices = dict(given), given.get("choices")
        if isinstance(choices, list | tuple) and choices and all(type(each) in (int, float) for each in choices):
            given.setdefault("type", "integer" if all(type(each) is int for each in choices) else "number")
            given["choices"] = [str(each) for each in choices]
        if isinstance(given.get("type"), str):
            given["type"] = _SPELLINGS.get(given["type"], given["type"])
        return given

    @model_validator(mode="after")
    def _can_be_answered(self) -> Self:
        if not self.name.strip():
            raise ValueError(tr("A new column needs a name."))
        for choice in self.choices:
            if _typed(choice, self.type) is None:
                raise ValueError(tr("The choice {choice} does not fit the column's type.", choice=repr(choice)))
        return self


class Form:
    """The JSON object that answers one prompt."""

    def __init__(self, columns: Sequence[NewColumn]) -> None:
        self._columns = {each.name.strip(): each for each in columns}
        self._choices = {
            name: [_typed(choice, each.type) for choice in each.choices] for name, each in self._columns.items()
        }
        lines = [f"{_json(name)}: <{self._wanted(name)}>" for name in self._columns]
        meanings = [f"{_json(name)}: {each.description}" for name, each in self._columns.items() if each.description]
        # With its braces, since a small model copies the form that it is shown.
        rule = f"Reply with one JSON object of this form, and nothing else: {{{', '.join(lines)}}}"
        self.rules = "\n".join([rule, *meanings])
        schema = {
            "type": "object",
            "properties": {name: self._schema(name) for name in self._columns},
            "required": [*self._columns],
            "additionalProperties": False,
        }
        self.response_format = {"type": "json_schema", "json_schema": {"name": "row", "strict": True, "schema": schema}}

    def _wanted(self, name: str) -> str:
        column, choices = self._columns[name], self._choices[name]
        wanted = f"one of {', '.join(map(_json, choices))}" if choices else _FORMS[column.type]
        return f"{wanted}, or null if there is none" if column.optional else wanted

    def _schema(self, name: str) -> dict[str, Any]:
        column = self._columns[name]
        schema: dict[str, Any] = {"type": "string" if column.type in ("text", "date") else column.type}
        if column.choices:
            schema["enum"] = self._choices[name]
        elif column.type == "date":
            schema["format"] = "date"
        return {"anyOf": [schema, {"type": "null"}]} if column.optional else schema

    def answer_in(self, reply: Reply) -> Answer:
        """Raises `ReplyError`, with a reason that the model can act on."""
        if reply.is_cut:  # any whole JSON in it may be only a draft
            raise ReplyError(tr("The reply was cut at the length limit: shorten it, or raise Max tokens."))
        (name, column), *others = self._columns.items()
        if not others and (column.choices or column.type != "text"):  # asked for one word, a model often gives just it
            for word in filter(None, (reply.said.strip(), reply.said.strip().removesuffix("."))):
                with contextlib.suppress(ReplyError):
                    return {name: self._cell(name, word)}
        return first_that_fits(reply.text, self._checked)

    def _checked(self, value: Any) -> Answer:
        if not isinstance(value, dict):
            raise ReplyError(tr("Must be a JSON object."))
        missing = [_json(name) for name in self._columns if name not in value]
        complaints = [tr("These keys are missing: {keys}.", keys=", ".join(missing))] if missing else []
        answer = {}
        for name in (name for name in self._columns if name in value):
            try:
                answer[name] = self._cell(name, value[name])
            except ReplyError as error:
                complaints.append(str(error))
        if complaints:
            raise ReplyError(" ".join(complaints))
        return answer

    def _cell(self, name: str, given: Any) -> Any:
        column, choices = self._columns[name], self._choices[name]
        if column.optional and given in (None, ""):
            return None
        value = _typed(given, column.type)
        if value is not None and (not choices or value in choices):
            return value
        alike = {choice for choice in choices if str(choice).casefold() == str(value).casefold()}
        if value is not None and len(alike) == 1:
            return alike.pop()
        wanted = tr("one of {choices}", choices=", ".join(map(_json, choices))) if choices else _kind_name(column.type)
        raise ReplyError(
            tr("{name} must be {wanted}, not {value}.", name=_json(name), wanted=wanted, value=clip(_json(given), 80))
        )

    def columns_of(self, answers: Sequence[Answer | None]) -> dict[str, pd.Series[Any]]:
        """Their types do not depend on the answers."""
        return {
            name: column_of([answer and answer[name] for answer in answers], each.type)
            for name, each in self._columns.items()
        }


def column_of(cells: list[Any], kind: Kind) -> pd.Series[Any]:
    return pd.Series(cells, dtype=_DTYPES.get(kind, pd.Series([""]).dtype))  # text is as this pandas holds it


def _kind_name(kind: Kind) -> str:
    return {
        "text": tr("text"),
        "integer": tr("a whole number"),
        "number": tr("a number"),
        "boolean": tr("true or false"),
        "date": tr("a date as YYYY-MM-DD"),
    }[kind]


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def _typed(value: Any, kind: Kind) -> Any:
    """The value as that kind, if nothing is lost or guessed on the way; else None."""
    if isinstance(value, bool):
        return value if kind == "boolean" else None
    if not isinstance(value, str | int | float):
        return None
    text = str(value).strip().encode(errors="replace").decode()  # Arrow takes no lone surrogate
    if kind == "text":
        return text
    if kind == "boolean":
        return _TRUTHS.get(text.lower())
    if kind == "date":
        with contextlib.suppress(ValueError):
            return datetime.date.fromisoformat(text).isoformat() if _DATE.fullmatch(text) else None
        return None
    if not _NUMBER.fullmatch(text):
        return None
    if kind == "number":
        return float(text) if math.isfinite(float(text)) else None
    exact = Decimal(text)
    return int(exact) if exact.copy_abs() < 2**63 and exact == exact.to_integral_value() else None
