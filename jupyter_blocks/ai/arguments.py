"""The inputs of a block that a model is asked for: their JSON Schema, and checking what comes back."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from typing import Any

from ..core.block.base import Block
from ..core.errors import suggest
from ..core.schemas.schema import _AnyTypeJsonSchema

Schema = dict[str, Any]

_FORM_OPTIONS = frozenset({"advanced", "placeholder", "depends_on", "hidden", "secret", "title", "discriminator"})
_STANDARD_FORMATS = frozenset({"date", "date-time", "time", "duration", "email", "uri", "uuid", "ipv4", "ipv6", "path"})
_OF_ONE = ("items", "additionalProperties", "propertyNames", "not")
_OF_SEVERAL = ("anyOf", "oneOf", "allOf", "prefixItems")
_DEFINITIONS = "#/$defs/"


def schema_for(block: Block, names: Collection[str]) -> Schema:
    """The schema of an object that holds these inputs, with no trace of the others or of hidden fields inside."""
    whole = block.input_schema.model_json_schema(schema_generator=_AnyTypeJsonSchema)
    definitions = whole.get("$defs", {})
    if "$ref" in whole:  # inputs that hold their own kind
        whole = definitions[whole["$ref"].removeprefix(_DEFINITIONS)]
    used: dict[str, Schema] = {}

    def cleaned(schema: Any) -> Any:
        if not isinstance(schema, dict):
            return schema
        kept = {key: value for key, value in schema.items() if key not in _FORM_OPTIONS}
        if kept.get("format") not in _STANDARD_FORMATS:
            kept.pop("format", None)
        if isinstance(kept.get("default"), dict | list) and kept["default"]:  # it may show a hidden field
            del kept["default"]
        name = str(kept.get("$ref", "")).removeprefix(_DEFINITIONS)
        if name in definitions and name not in used:
            used[name] = {}
            used[name] = cleaned(definitions[name])
        kept |= {key: cleaned(kept[key]) for key in _OF_ONE if key in kept}
        kept |= {key: [cleaned(each) for each in kept[key]] for key in _OF_SEVERAL if key in kept}
        if kept.get("type") == "array" and "items" not in kept:  # a tuple; OpenAI and Gemini refuse it without
            kinds = list({repr(each): each for each in kept.get("prefixItems", ())}.values())
            kept["items"] = {"anyOf": kinds} if len(kinds) > 1 else next(iter(kinds), {})
        if "properties" in kept:
            shown = {name: cleaned(each) for name, each in kept["properties"].items() if not each.get("hidden")}
            kept |= {"properties": shown, "required": [name for name in kept.get("required", ()) if name in shown]}
            kept.setdefault("additionalProperties", False)
        return kept

    properties = {}
    for name in names:
        spec = block.input_pins[name]
        alias = spec.info.validation_alias
        properties[name] = dict(whole["properties"].get(alias if isinstance(alias, str) else spec.attribute, {}))
        if spec.info.title and spec.title.lower() != name.replace("_", " ").lower():
            properties[name].setdefault("description", spec.title)
    required = [name for name in names if block.input_pins[name].required]
    schema: Schema = cleaned({"type": "object", "properties": properties, "required": required})
    return schema | ({"$defs": used} if used else {})


def wrong_names(arguments: Mapping[str, Any], schema: Schema) -> list[str]:
    """A sentence for each name, at any depth, that the schema does not have. Pydantic would pass over them."""
    return list(_wrong_names(arguments, schema, schema.get("$defs", {}), "", {}))


def _wrong_names(
    value: Any, schema: Any, definitions: Mapping[str, Schema], place: str, known: dict[tuple[int, int], list[str]]
) -> list[str]:
    if not isinstance(schema, dict) or not isinstance(value, dict | list):
        return []
    key = (id(value), id(schema))  # or unions that hold themselves would take exponential time
    if key not in known:
        known[key] = []
        if "$ref" in schema:
            schema = definitions.get(schema["$ref"].removeprefix(_DEFINITIONS), {})
        options = schema.get("anyOf") or schema.get("oneOf")
        if options:
            kinds = (None, "object" if isinstance(value, dict) else "array")
            resolved = [definitions.get(each.get("$ref", "").removeprefix(_DEFINITIONS), each) for each in options]
            found = [
                _wrong_names(value, each, definitions, place, known) for each in resolved if each.get("type") in kinds
            ]
            known[key] = min(found, key=len, default=[])
        else:
            for name, item, inner in _parts(value, schema):
                if inner is False:
                    names = schema.get("properties", ())
                    known[key].append(f"There is no argument {f'{place}{name}'[:80]!r}. {suggest(name[:80], names)}")
                else:
                    known[key] += _wrong_names(item, inner, definitions, f"{place}{name}.", known)
    return known[key]


def _parts(value: dict[str, Any] | list[Any], schema: Schema) -> Iterator[tuple[str, Any, Any]]:
    if isinstance(value, dict):
        for name, item in value.items():
            yield str(name), item, schema.get("properties", {}).get(name, schema.get("additionalProperties"))
    else:
        first = schema.get("prefixItems", ())
        for index, item in enumerate(value):
            yield str(index), item, first[index] if index < len(first) else schema.get("items") or None
