"""A function's signature and docstring, read as schemas."""

from __future__ import annotations

import collections.abc
import inspect
import typing
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, get_args

import docstring_parser
from pydantic import BaseModel, Field, PydanticUserError
from pydantic.fields import FieldInfo

from ..errors import BlockDefinitionError
from ..firing.context import Context
from ..schemas.fields import SchemaField, build_model, specs_of
from ..schemas.schema import ERROR_PIN, BlockSchema, BlockSchemaInput, BlockSchemaOutput
from ..types.annotations import bare, class_of, is_record, members

RESULT_PIN = "result"
_STREAMS = (
    collections.abc.Iterable,
    collections.abc.Iterator,
    collections.abc.Generator,
    collections.abc.AsyncIterable,
    collections.abc.AsyncIterator,
    collections.abc.AsyncGenerator,
)


@dataclass(frozen=True)
class Signature:
    description: str
    input_schema: type[BlockSchema]
    output_schema: type[BlockSchema]
    context_parameter: str | None
    record: type | None
    """The return type, if it gives a pin per field."""


def read_signature(function: Callable[..., Any], local_names: Mapping[str, Any], *, streams: bool) -> Signature:
    name = function.__name__
    try:
        hints = typing.get_type_hints(function, localns=dict(local_names), include_extras=True)
    except NameError as error:
        raise BlockDefinitionError(f"{name}: an annotation cannot be read: {error}.") from None
    doc = docstring_parser.parse(inspect.getdoc(function) or "")
    described = {each.arg_name: each.description for each in doc.params}

    inputs: dict[str, tuple[Any, Any]] = {}
    context_parameter = None
    for parameter in inspect.signature(function).parameters.values():
        hint = hints.get(parameter.name, Any)
        if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            raise BlockDefinitionError(
                f"{name}: `{parameter}` cannot be a pin. Name each input, or take a list or dict."
            )
        if any(bare(option) is Context for option in members(hint)):
            context_parameter = parameter.name
        else:
            default = ... if parameter.default is parameter.empty else parameter.default
            inputs[parameter.name] = (_described(hint, described.get(parameter.name)), default)

    returned = hints.get("return", Any)
    if streams and class_of(returned) in _STREAMS:
        returned = next(iter(get_args(bare(returned))), Any)
    record = class_of(returned) if is_record(class_of(returned)) else None
    if record is None or issubclass(record, BaseModel):
        record = None
        outputs = {RESULT_PIN: (_described(returned, doc.returns.description if doc.returns else None), SchemaField())}
    else:
        outputs = {pin: _output_field(spec.info) for pin, spec in specs_of(record).items() if pin != ERROR_PIN}
    try:
        input_schema = build_model(f"{name}.Input", BlockSchemaInput, inputs)
        output_schema = build_model(f"{name}.Output", BlockSchemaOutput, outputs)
    except PydanticUserError as error:
        raise BlockDefinitionError(f"{name}: {error.message}") from None
    return Signature(doc.short_description or "", input_schema, output_schema, context_parameter, record)


def _described(hint: Any, description: str | None) -> Any:
    if not description or FieldInfo.from_annotation(hint).description:
        return hint
    return Annotated[hint, Field(description=" ".join(description.split()))]


def _output_field(info: FieldInfo) -> tuple[Any, Any]:
    extra = info.json_schema_extra if isinstance(info.json_schema_extra, dict) else None
    annotation = Annotated[info.annotation, *info.metadata] if info.metadata else info.annotation
    return annotation, SchemaField(title=info.title, description=info.description, json_schema_extra=extra)
