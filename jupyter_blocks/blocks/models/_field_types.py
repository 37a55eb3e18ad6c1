"""The type that a field's description names, and holding a reply's value to it."""

from __future__ import annotations

import re
from typing import Annotated, Any

from pydantic import BeforeValidator, FiniteFloat, ValidationError

from ...ai.replies import ReplyError
from ...core.types.annotations import adapter_for
from .._authoring import tr


def _no_truth(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError
    return value


def _spelled(value: Any) -> Any:
    return str(value) if type(value) in (int, float) else value


_TYPES: dict[str, Any] = {
    "integer|int|whole number": Annotated[int, BeforeValidator(_no_truth)],
    "number|float": Annotated[int | FiniteFloat, BeforeValidator(_no_truth)],
    "boolean|bool|true or false|true/false": bool,
    "string|str|text": Annotated[str, BeforeValidator(_spelled)],
    "object|dict|dictionary": dict[str, Any],
}
_WORD = "|".join(_TYPES)
_TYPE = rf"(?:an? )?(?:json )?((?:list|array)(?: of (?:{_WORD})s?|\[(?:{_WORD})\])?|{_WORD})"
# Only where it is set apart: "phone number" and "street, number" name no type.
_PLACES = [
    re.compile(pattern)
    for pattern in (
        rf"{_TYPE}(?: or null)?",
        rf"{_TYPE}(?::| - | \().*",
        rf".*\bas {_TYPE}(?: or null)?",
        rf".*\({_TYPE}\)",
        r"(?:an? )?(integer|int|float|boolean|bool|true or false)\b(?! or |/).*",
        r".*, (?:an? )?(integer|int|float|boolean|bool|string|true or false)",
    )
]


def as_described(value: Any, description: str, place: str) -> Any:
    """The value as the type that the description names, if any. Null stands for "unknown", and fits every type."""
    words = " ".join(description.lower().split()).rstrip(".")
    found = next(filter(None, (pattern.fullmatch(words) for pattern in _PLACES)), None)
    if found is None or value is None:
        return value
    try:
        return adapter_for(_type_named(found[1])).validate_python(value)
    except ValidationError:
        raise ReplyError(place + tr("Must be of the type {type}.", type=f'"{found[1]}"')) from None


def _type_named(name: str) -> Any:
    if name.startswith(("list", "array")):
        item = re.search(rf"\b({_WORD})s?\b", name)
        return list[_type_named(item[1])] if item else list[Any]  # type: ignore[misc]
    return next(kind for names, kind in _TYPES.items() if name in names.split("|"))
