"""A callable's signature and docstring, read as schemas."""

from __future__ import annotations

import collections.abc
import contextlib
import inspect
import sys
import typing
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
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
from ..types.annotations import bare, class_of, is_record, members, mentions
from .arguments import Arguments
from .callables import code_of, is_function, is_library_callable, name_of, parameters_of
from .docstrings import Docstring, read_docstring
from .origins import module_of, without_partials
from .parameter_pins import ParameterPins, described

RESULT_PIN = "result"
_VARIADIC = (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD)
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
        if isinstance(function, partial):
            raise BlockDefinitionError(f"The partial's arguments do not fit {name}: {error.__cause__}.") from None
        raise BlockDefinitionError(f"{name}: its parameters cannot be read: {error}. Wrap it in a function.") from None
    doc = read_docstring(function, is_library=is_library)
    pins = ParameterPins(function, parameters, doc, is_library=is_library)
    annotations = _annotations(function, parameters)
    if is_library:
        pins.guesses = _readable(function, annotations)
        returned = pins.guesses.get("return", Any) if is_function(function) else Any
        hints = {"return": returned} if _gives_pins(returned, streams=streams) else {}
        has_named_parameters = all(each.kind not in _VARIADIC for each in parameters.values())
        if is_function(function) and has_named_parameters and pins.guesses.keys() == annotations.keys():
            hints |= {key: hint for key, hint in pins.guesses.items() if key != "return" and not _is_arrays(hint)}
    else:
        try:
            hints = _resolved(function, annotations, local_names)
        except NameError as error:
            raise BlockDefinitionError(f"{name}: an annotation cannot be read: {error}.") from None
    try:
        return _signature(function, pins, doc, hints, streams=streams)
    except PydanticUserError as error:
        raise BlockDefinitionError(f"{name}: {error.message}") from None


def _readable(function: Any, annotations: dict[str, Any]) -> dict[str, Any]:
    """A library's annotations are for type checkers: many cannot be read, and its code takes more than they say."""
    hints: dict[str, Any] = {}
    for parameter, annotation in annotations.items():
        with contextlib.suppress(Exception):
            hints |= _resolved(function, {parameter: annotation}, {})
    return hints


def _is_arrays(hint: Any) -> bool:
    """A function that declares an array takes a Series or a list as well."""
    return mentions(hint, lambda cls: cls.__module__.partition(".")[0] in ("numpy", "pandas", "scipy"))


def _gives_pins(returned: Any, *, streams: bool) -> bool:
    record = _record_of(_one_result(returned, streams=streams))
    try:
        return record is not None and bool(specs_of(record))
    except Exception:  # the record's own annotations cannot be read
        return False


def _one_result(returned: Any, *, streams: bool) -> Any:
    is_stream = streams and class_of(returned) in _STREAMS
    return next(iter(get_args(bare(returned))), Any) if is_stream else returned


def _record_of(returned: Any) -> type | None:
    kind = class_of(returned)
    return kind if is_record(kind) and not issubclass(kind, BaseModel) else None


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

    returned = _one_result(hints.get("return", Any), streams=streams)
    record = _record_of(returned)
    if record is None:
        outputs = {RESULT_PIN: (described(_result_type(function, returned, doc), doc.result), SchemaField())}
    else:
        outputs = {pin: _output_field(spec.info) for pin, spec in specs_of(record).items() if pin != ERROR_PIN}
        if pins.is_library:
            outputs = {pin: (Any, field) for pin, (_, field) in outputs.items()} | {RESULT_PIN: (Any, SchemaField())}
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
