"""A callable's signature and docstring, read as schemas."""

from __future__ import annotations

import collections.abc
import inspect
import sys
import typing
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from inspect import Parameter
from types import SimpleNamespace
from typing import Annotated, Any, get_args

from pydantic import BaseModel, GetPydanticSchema, PydanticUserError
from pydantic.fields import FieldInfo
from pydantic_core import core_schema

from ..errors import BlockDefinitionError
from ..firing.context import Context
from ..schemas.fields import SchemaField, build_model, specs_of
from ..schemas.guesses import Guess
from ..schemas.schema import ERROR_PIN, BlockSchema, BlockSchemaInput, BlockSchemaOutput
from ..types.annotations import bare, class_of, is_record, members
from .arguments import Arguments
from .callables import code_of, is_function, is_library_callable, name_of, parameters_of
from .docstrings import Docstring, read_docstring
from .origins import module_of, without_partials
from .parameter_pins import ParameterPins, described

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
    arguments: Arguments
    own_defaults: frozenset[str]
    """The pins that are left out of the call unless they were given a value."""


def read_signature(function: Callable[..., Any], local_names: Mapping[str, Any], *, streams: bool) -> Signature:
    name, is_library = name_of(function), is_library_callable(function)
    try:
        parameters = parameters_of(function)
    except (TypeError, ValueError) as error:
        raise BlockDefinitionError(f"{name}: its parameters cannot be read: {error}. Wrap it in a function.") from None
    doc = read_docstring(function, is_library=is_library)
    pins = ParameterPins(function, parameters, doc, is_library=is_library)
    annotations = _annotations(function, parameters)
    is_variadic = any(each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD) for each in parameters.values())
    if not is_library or (is_function(function) and not is_variadic):
        try:
            return _signature(function, pins, doc, _resolved(function, annotations, local_names), streams=streams)
        except Exception as error:
            if not is_library:
                raise _explained(name, error) from None
    # A library's annotations may be meant for type checkers alone. Then those that can be read are only guesses.
    for parameter, annotation in annotations.items():
        try:
            pins.guesses |= _resolved(function, {parameter: annotation}, {})
        except Exception:
            continue
    return _signature(function, pins, doc, {}, streams=streams)


def _explained(name: str, error: Exception) -> Exception:
    if isinstance(error, NameError):
        return BlockDefinitionError(f"{name}: an annotation cannot be read: {error}.")
    return BlockDefinitionError(f"{name}: {error.message}") if isinstance(error, PydanticUserError) else error


def _annotations(function: Any, parameters: Mapping[str, Parameter]) -> dict[str, Any]:
    annotations = {name: each.annotation for name, each in parameters.items() if each.annotation is not each.empty}
    declared = getattr(code_of(function), "__annotations__", {})
    if "return" in declared and not isinstance(without_partials(function), type):
        annotations["return"] = declared["return"]
    return annotations


def _resolved(function: Any, annotations: dict[str, Any], local_names: Mapping[str, Any]) -> dict[str, Any]:
    code = inspect.unwrap(code_of(function))
    names = getattr(code, "__globals__", None) or getattr(sys.modules.get(module_of(function)), "__dict__", {})
    generics = {each.__name__: each for each in getattr(code, "__type_params__", ())}
    holder = SimpleNamespace(__annotations__=annotations)
    return typing.get_type_hints(holder, names, {**local_names, **generics}, include_extras=True)


def _signature(
    function: Any, pins: ParameterPins, doc: Docstring, hints: Mapping[str, Any], *, streams: bool
) -> Signature:
    name = name_of(function)
    contexts = [each for each in pins.parameters if any(bare(one) is Context for one in members(hints.get(each, Any)))]
    inputs, own_defaults = pins.fields(hints, leave_out=contexts)

    returned = hints.get("return", Any)
    if streams and class_of(returned) in _STREAMS:
        returned = next(iter(get_args(bare(returned))), Any)
    record = class_of(returned) if is_record(class_of(returned)) else None
    if record is None or issubclass(record, BaseModel):
        record = None
        outputs = {RESULT_PIN: (described(_result_type(function, returned, doc), doc.result), SchemaField())}
    else:
        outputs = {pin: _output_field(spec.info) for pin, spec in specs_of(record).items() if pin != ERROR_PIN}
    return Signature(
        doc.summary,
        build_model(f"{name}.Input", BlockSchemaInput, inputs),
        build_model(f"{name}.Output", BlockSchemaOutput, outputs),
        contexts[-1] if contexts else None,
        record,
        Arguments(list(pins.parameters.values()), is_library=pins.is_library),
        own_defaults,
    )


def _result_type(function: Any, declared: Any, doc: Docstring) -> Any:
    made = without_partials(function)
    if not isinstance(made, type):
        return Annotated[declared, Guess(parts=doc.parts)] if declared is Any else declared
    if is_record(made) and is_library_callable(made):  # its fields' annotations may not be readable
        return Any
    return Annotated[made, GetPydanticSchema(_unchecked)]  # validation would make a copy, or refuse `Timestamp("NaT")`


def _unchecked(source: Any, handler: Any) -> core_schema.CoreSchema:
    return core_schema.any_schema()


def _output_field(info: FieldInfo) -> tuple[Any, Any]:
    extra = info.json_schema_extra if isinstance(info.json_schema_extra, dict) else None
    annotation = Annotated[info.annotation, *info.metadata] if info.metadata else info.annotation
    return annotation, SchemaField(title=info.title, description=info.description, json_schema_extra=extra)
