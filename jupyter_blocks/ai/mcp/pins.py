"""A tool's JSON Schema as typed pins. What a type cannot say, such as a pattern, is left for the server to check."""

from __future__ import annotations

import copy
import datetime
import functools
import math
import operator
from collections.abc import Iterator, Mapping
from typing import Annotated, Any, Literal, NamedTuple, NotRequired

from pydantic import BeforeValidator, ConfigDict, Field, with_config
from typing_extensions import TypedDict

from ...core.block.callables import is_secret_name
from ...core.schemas.fields import SchemaField, build_model, unset
from ...core.schemas.schema import BlockSchemaInput
from ...core.types.annotations import adapter_for
from ...core.types.plain import simplify
from ...core.types.values import is_table

DEEPEST = 8
MOST_PARTS = 2_000
"""References can make a short schema stand for a huge one. Past these limits a part takes any value."""
MOST_IN_SIGHT = 6

Schema = Mapping[str, Any]

_SCALARS: dict[str, Any] = {"string": str, "integer": int, "number": float, "boolean": bool, "null": type(None)}
_BOUNDS = {"minimum": "ge", "maximum": "le", "exclusiveMinimum": "gt", "exclusiveMaximum": "lt"}
_LIMITS = {
    "integer": _BOUNDS,
    "number": _BOUNDS,
    "string": {"minLength": "min_length", "maxLength": "max_length"},
    "array": {"minItems": "min_length", "maxItems": "max_length"},
}
_LARGEST_LIMIT = 2**53 - 2  # JavaScript's schemas give every integer bounds of that size


class Pins(NamedTuple):
    model: Any
    parameters: dict[str, str]
    """The tool's name for each pin."""
    blank_when_none: frozenset[str]
    """The switches that have None for "not given"."""


def pins_of(schema: Schema) -> Pins:
    reader = _Reader(schema)
    properties = list(reader.properties(reader.resolved(schema)))
    taken = {name for name, _, _ in properties}
    fields, parameters, switches = {}, {}, set()
    for name, part, is_required in properties:
        pin = _pin_name(name, taken)
        annotation = reader.annotation(part, (), pin)
        options: dict[str, Any] = {
            **_wording(part),
            "secret": _is_secret(name, part, annotation),
            "advanced": len(properties) > MOST_IN_SIGHT,
        }
        if not is_required:
            options |= _default(part, annotation)
        if annotation is bool and "default_factory" in options:  # a checkbox cannot be left blank
            annotation, options["default"] = bool | None, None
            del options["default_factory"]
            switches.add(pin)
        fields[pin], parameters[pin] = (annotation, SchemaField(**options)), name
    return Pins(build_model("Input", BlockSchemaInput, fields), parameters, frozenset(switches))


def _pin_name(name: str, taken: set[str]) -> str:
    """The parameter's own name, unless blocks give that a meaning."""
    if name in ("", "credentials") or name.endswith("_credentials") or name.startswith("pin:"):
        name = f"{name.replace(':', '_') or 'unnamed'}_"
        while name in taken:
            name += "_"
        taken.add(name)
    return name


def _is_secret(name: str, schema: Schema, annotation: Any) -> bool:
    """Servers also write `api-key` and `accessToken`."""
    is_text = annotation in (str, str | None) or schema.get("type") == "string"
    return is_text and (schema.get("format") == "password" or is_secret_name(name))


def _wording(schema: Schema) -> dict[str, Any]:
    return {key: schema[key] for key in ("title", "description") if isinstance(schema.get(key), str)}


def _default(schema: Schema, annotation: Any) -> dict[str, Any]:
    try:
        return {"default": adapter_for(annotation).validate_python(schema["default"])}
    except (KeyError, ValueError):
        return {"default_factory": unset}


def _is_limit(value: Any, *, is_length: bool) -> bool:
    is_number = type(value) in (int, float) and abs(value) <= _LARGEST_LIMIT and math.isfinite(value)
    return is_number and (not is_length or (type(value) is int and value >= 0))


def _rows_of_table(value: Any) -> Any:
    """Pydantic would take a table for the list of its columns' names."""
    return simplify(value) if is_table(value) else value


class _Reader:
    def __init__(self, whole: Schema) -> None:
        self._whole, self._parts_left = whole, MOST_PARTS

    def resolved(self, schema: Any) -> Schema:
        """With what its `$ref`, or its one `allOf`, stands for."""
        for _ in range(DEEPEST):
            if not isinstance(schema, Mapping):
                break
            reference, parts = schema.get("$ref"), schema.get("allOf")
            if isinstance(reference, str):
                inner = self._target(reference)
            elif isinstance(parts, list) and len(parts) == 1 and isinstance(parts[0], Mapping):
                inner = parts[0]
            else:
                return schema
            own = {key: value for key, value in schema.items() if key not in ("$ref", "allOf")}
            schema = {key: value for key, value in inner.items() if key != "title"} | own  # that is the class's title
        return {}

    def _target(self, reference: str) -> Schema:
        start, *keys = reference.split("/")
        found: Any = self._whole if start == "#" else None  # another document is never fetched
        for key in keys:
            found = found.get(key.replace("~1", "/").replace("~0", "~")) if isinstance(found, Mapping) else None
        return found if isinstance(found, Mapping) else {}

    def properties(self, schema: Schema) -> Iterator[tuple[str, Schema, bool]]:
        properties, required = schema.get("properties"), schema.get("required")
        for name, part in properties.items() if isinstance(properties, Mapping) else ():
            yield name, self.resolved(part), isinstance(required, list) and name in required

    def annotation(self, schema: Any, around: tuple[Any, ...], name: str) -> Any:
        """`around` has the properties of each part that this one is inside of."""
        self._parts_left -= 1
        schema = self.resolved(schema)
        properties = schema.get("properties")
        holds_itself = properties is not None and any(properties is each for each in around)
        if self._parts_left < 0 or len(around) > DEEPEST or holds_itself:
            return Any
        around = (*around, properties)
        choices = [schema["const"]] if "const" in schema else schema.get("enum")
        if choices and isinstance(choices, list) and all(each is None or type(each) in (str, int) for each in choices):
            return Literal[*choices]
        kind, options = schema.get("type"), schema.get("anyOf") or schema.get("oneOf")
        if isinstance(kind, list):
            options = [{**schema, "type": each, "properties": copy.copy(properties)} for each in kind]
        if options and isinstance(options, list) and (isinstance(kind, list) or not (kind or properties)):
            members = [self.annotation(each, around, name) for each in options]
            return Any if Any in members else functools.reduce(operator.or_, members)
        kind = "object" if kind is None and properties else str(kind)
        limits = {
            keyword: schema[key]
            for key, keyword in _LIMITS.get(kind, {}).items()
            if _is_limit(schema.get(key), is_length=keyword.endswith("length"))
            and (kind != "integer" or type(schema[key]) is int)
        }
        if kind == "string" and schema.get("format") == "date":
            return datetime.date
        plain = self._container(kind, schema, around, name) if kind in ("array", "object") else _SCALARS.get(kind, Any)
        limited = Annotated[plain, Field(**limits)] if limits else plain
        return Annotated[limited, BeforeValidator(_rows_of_table)] if kind == "array" else limited

    def _container(self, kind: str, schema: Schema, around: tuple[Any, ...], name: str) -> Any:
        if kind == "array":
            item = Any if "prefixItems" in schema else self.annotation(schema.get("items"), around, name)
            return list[item]  # type: ignore[valid-type]
        fields = {}
        for key, part, is_required in self.properties(schema):
            inner = self.annotation(part, around, key)
            field: Any = Annotated[inner, SchemaField(**_wording(part), secret=_is_secret(key, part, inner))]
            fields[key] = field if is_required else NotRequired[field]
        if not fields:
            return dict[str, self.annotation(schema.get("additionalProperties"), around, name)]  # type: ignore[misc]
        config = ConfigDict(extra="forbid" if schema.get("additionalProperties") is False else "allow")
        title = "".join(filter(str.isalnum, name.title())) or "Record"
        return with_config(config)(TypedDict(title, fields))  # type: ignore[operator]
