"""Pydantic's validation errors as plain sentences. The rejected value is never quoted: it may be a secret."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable
from typing import Any, NamedTuple

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from ..errors import BlockInputError
from ..language import later, tr, translate
from ..secrets.redaction import redact

REQUIRED = later("This field is required.")
_WHOLE_NUMBER = later("Enter a whole number.")
_NUMBER = later("Enter a number.")
DATE = later("Enter a date as year-month-day, such as 2026-01-31.")
DATE_AND_TIME = later("Enter a date and time, such as 2026-01-31 14:30.")
TIME = later("Enter a time, such as 14:30.")
_URL = later("Enter a full address, such as https://example.com.")
_CHOICE = later("Choose one of {expected}.")

# Keyed by pydantic's error type, or by its first words.
_SENTENCES = {
    "missing": REQUIRED,
    "extra_forbidden": later("There is no such field."),
    "greater_than": later("Must be more than {gt}."),
    "greater_than_equal": later("Must be at least {ge}."),
    "less_than": later("Must be less than {lt}."),
    "less_than_equal": later("Must be at most {le}."),
    "multiple_of": later("Must be a multiple of {multiple_of}."),
    "finite_number": later("Must be a finite number."),
    "too_short": later("The number of items must be at least {min_length}."),
    "too_long": later("The number of items must be at most {max_length}."),
    "string_too_short": later("The number of characters must be at least {min_length}."),
    "string_too_long": later("The number of characters must be at most {max_length}."),
    "string_pattern_mismatch": later("Must match the pattern {pattern}"),
    "string": later("Must be text."),
    "int": _WHOLE_NUMBER,
    "float": _NUMBER,
    "decimal_max_digits": later("The number of digits must be at most {max_digits}."),
    "decimal_max_places": later("The number of decimal places must be at most {decimal_places}."),
    "decimal_whole_digits": later("The number of digits before the point must be at most {whole_digits}."),
    "decimal": _NUMBER,
    "bool": later("Must be true or false."),
    "enum": _CHOICE,
    "literal": _CHOICE,
    "date_past": later("Must be in the past."),
    "datetime_past": later("Must be in the past."),
    "date_future": later("Must be in the future."),
    "datetime_future": later("Must be in the future."),
    "date": DATE,
    "datetime": DATE_AND_TIME,
    "time_delta": later("Enter a duration, such as 01:30:00 or 2 days, 06:00:00."),
    "timezone_aware": later("Choose a time zone."),
    "timezone_naive": later("Must have no time zone."),
    "time": TIME,
    "uuid_version": later("Must be a version {expected_version} UUID."),
    "uuid": later("Enter a UUID, such as 123e4567-e89b-12d3-a456-426614174000."),
    "url_scheme": later("The address must start with {expected_schemes}."),
    "url": _URL,
    "path_not_file": later("There is no such file."),
    "path_not_directory": later("There is no such folder."),
    "list": later("Must be a list."),
    "dict": later("Must be a dictionary."),
    "is_instance_of": later("Must be of type {class}."),
}
_POINT_AS_IN_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}\.000")
_HAS_COMMA = re.compile(r"\s*[-+]?[\d.]*[,，][\d.,，]+\s*")


class Complaint(NamedTuple):
    """Why a value is invalid. `place` leads from the record to the value, and is empty for the record itself."""

    place: tuple[str | int, ...]
    message: str
    missing: bool = False

    def __str__(self) -> str:
        return f"{'.'.join(map(str, self.place))}: {self.message}" if self.place else self.message


def complaints_of(error: ValidationError, secrets: Collection[str] = ()) -> list[Complaint]:
    """One complaint for each of pydantic's. `secrets` are masked in what users' validators wrote."""
    return [
        Complaint(details["loc"], redact(_sentence(details), secrets), details["type"] == "missing")
        for details in error.errors(include_url=False)
        if details["type"] != "default_factory_not_called"
    ]


def joined(complaints: Iterable[Complaint]) -> str:
    return " ".join(dict.fromkeys(map(str, complaints)))


def refusal(complaints: Collection[Complaint], text: str = "") -> BlockInputError:
    """An error that also holds the complaints as data. Its text is theirs, unless one is given."""
    error = BlockInputError(text or joined(complaints))
    error._complaints = tuple(dict.fromkeys(complaints))
    return error


def field_error(field: str, kind: Any, **context: Any) -> ValidationError:
    """For a validator of a whole record to raise: pydantic's own error of this kind, at one of the fields."""
    return ValidationError.from_exception_data(field, [{"type": kind, "loc": (field,), "input": None, "ctx": context}])


def doubt_about_whole(text: str) -> str:
    """Why typed text that would pass for a whole number must not. Any other digits after a point are refused anyway."""
    if not _POINT_AS_IN_THOUSANDS.fullmatch(text := text.strip()):
        return ""
    return tr("Write {small} or {large}, with no point.", small=text[:-4], large=text.replace(".", ""))


def _sentence(details: ErrorDetails) -> str:
    kind, context = details["type"], details.get("ctx", {})
    if kind in ("value_error", "assertion_error"):
        return str(context.get("error") or context.get("reason") or details["msg"])
    text = details["input"]
    if kind in ("int_parsing", "float_parsing", "decimal_parsing") and _HAS_COMMA.fullmatch(str(text)):
        if kind == "int_parsing":
            return tr("Enter a whole number, with no comma.")
        return tr("A number takes no comma: use a point for decimals, and nothing between thousands.")
    while kind and kind not in _SENTENCES:
        kind = kind.rpartition("_")[0]
    if not kind:
        return details["msg"].rstrip(".") + "."
    return translate(_SENTENCES[kind]).format_map({key: _plain(value) for key, value in context.items()})


def _plain(value: Any) -> Any:
    return int(value) if isinstance(value, float) and value.is_integer() and abs(value) < 1e15 else value
