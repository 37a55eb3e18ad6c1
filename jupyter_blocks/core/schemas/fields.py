"""Declaring a field (`SchemaField`) and describing one (`FieldSpec`)."""

from __future__ import annotations

import dataclasses
import functools
import inspect
import typing
import warnings
import weakref
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, Final

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, create_model
from pydantic.fields import FieldInfo

from ..errors import BlockDefinitionError, suggest
from ..secrets.redaction import SECRET_TYPES
from ..types.annotations import adapter_for, class_of, is_record, members, mentions, unwrap
from ..types.conversion import Converter, converter_to

UNSET: Final = ...
"""A field with no value, as opposed to one that holds None or an empty value."""

BOUND_PINS: Final = {"ge": "at_least", "le": "at_most", "gt": "more_than", "lt": "less_than"}
"""By constraint, the pin of a number input that holds it."""

_PYDANTIC_KEYWORDS = frozenset(inspect.signature(Field).parameters)


def SchemaField(
    default: Any = ...,
    *,
    default_factory: Callable[[], Any] | None = None,
    title: str | None = None,
    description: str | None = None,
    placeholder: str | None = None,
    advanced: bool | None = None,
    secret: bool = False,
    hidden: bool = False,
    depends_on: Sequence[str] | Mapping[str, Sequence[Any]] | None = None,
    format: str | None = None,
    control: Any = None,
    json_schema_extra: Mapping[str, Any] | None = None,
    **constraints: Any,
) -> Any:
    """Declare a pin.

        times: int = SchemaField(default=2, ge=1, description="How often", advanced=False)

    A field with a default is advanced unless it says otherwise; one without never is. `control` names the
    widget that edits it in a form. Other keywords are pydantic's, such as `ge`, `max_length` and `pattern`.
    """
    for keyword in constraints.keys() - _PYDANTIC_KEYWORDS:
        known = _PYDANTIC_KEYWORDS | inspect.signature(SchemaField).parameters.keys()
        raise BlockDefinitionError(f"SchemaField has no option {keyword!r}. {suggest(keyword, sorted(known))}")
    has_default = default is not ... or default_factory is not None
    given = {
        "placeholder": placeholder,
        "secret": secret,
        "hidden": hidden,
        "depends_on": _dependencies(depends_on or ()),
        "format": format,
    }
    extra: dict[str, Any] = {key: value for key, value in given.items() if value}
    extra |= {"advanced": has_default and advanced is not False, **(json_schema_extra or {})}
    # Pydantic lets an explicit None override what a docstring or `Annotated` says.
    optional = {"default_factory": default_factory, "title": title, "description": description}
    constraints |= {key: value for key, value in optional.items() if value is not None}
    constraints.setdefault("repr", not secret)
    info = Field(default, json_schema_extra=extra, **constraints)
    if control is not None:
        info.metadata.append(NamedControl(control))
    return info


def _dependencies(given: Sequence[str] | Mapping[str, Sequence[Any]]) -> list[str] | dict[str, list[Any]]:
    def listed(items: Any) -> list[Any]:
        return list(items) if isinstance(items, Iterable) and not isinstance(items, str) else [items]

    return {name: listed(values) for name, values in given.items()} if isinstance(given, Mapping) else listed(given)


@dataclass(frozen=True)
class NamedControl:
    """The control that a field asked for; kept out of its JSON schema, since it may be a function."""

    control: Any


def title_of(name: str) -> str:
    words = name.replace("_", " ").strip() or name
    return words[:1].upper() + words[1:]


@dataclass(eq=False)
class FieldSpec:
    """What is known of one pin, or of one field or item inside it."""

    name: str
    info: FieldInfo
    attribute: str = ""
    """Where a validated model holds the value: `name`, unless pydantic reserves that."""
    overrides: Mapping[str, Any] = dataclasses.field(default_factory=dict)

    def altered(self, **options: Any) -> FieldSpec:
        """The same field with other form options, such as `secret`."""
        return dataclasses.replace(self, overrides={**self.overrides, **options})

    @classmethod
    def of(cls, name: str, annotation: Any) -> FieldSpec:
        return cls(name, FieldInfo.from_annotation(annotation), name)

    @cached_property
    def _extra(self) -> Mapping[str, Any]:
        extra = self.info.json_schema_extra
        return {**(extra if isinstance(extra, Mapping) else {}), **self.overrides}

    @cached_property
    def annotation(self) -> Any:
        return unwrap(self.info.annotation)[0]

    @cached_property
    def metadata(self) -> tuple[Any, ...]:
        """Constraints and other markers, from `Annotated` and from the field's keywords."""
        present = [option for option in members(self.info.annotation) if option is not type(None)]
        found = (*unwrap(present[0] if len(present) == 1 else self.info.annotation)[1], *self.info.metadata)
        return tuple(each for item in found for each in (item.metadata if isinstance(item, FieldInfo) else [item]))

    @property
    def title(self) -> str:
        return self.info.title or title_of(self.name)

    @property
    def description(self) -> str:
        return self.info.description or ""

    @property
    def placeholder(self) -> str:
        return str(self._extra.get("placeholder", ""))

    @property
    def format(self) -> str:
        return str(self._extra.get("format", ""))

    @property
    def depends_on(self) -> Sequence[str]:
        return tuple(self._extra.get("depends_on", ()))

    @property
    def applies_to(self) -> Mapping[str, Sequence[Any]]:
        """By the name of another field, those of its values with which this one is used."""
        given = self._extra.get("depends_on")
        return given if isinstance(given, Mapping) else {}

    @property
    def control(self) -> Any:
        return next((each.control for each in self.metadata if isinstance(each, NamedControl)), None)

    @cached_property
    def required(self) -> bool:
        return self.info.is_required()

    @property
    def is_schema_field(self) -> bool:
        return "advanced" in self._extra

    @property
    def advanced(self) -> bool:
        return bool(self._extra.get("advanced")) and not self.required

    @property
    def hidden(self) -> bool:
        return bool(self._extra.get("hidden"))

    @cached_property
    def secret(self) -> bool:
        """Whether the whole value is a secret."""
        is_secret_type = any(issubclass(class_of(option), SECRET_TYPES) for option in members(self.annotation))
        return bool(self._extra.get("secret")) or is_secret_type

    @cached_property
    def has_secret_items(self) -> bool:
        """Whether the value is a collection of secrets, such as `dict[str, SecretStr]`."""
        return mentions(self.annotation, lambda cls: issubclass(cls, SECRET_TYPES))

    @cached_property
    def secret_names(self) -> frozenset[str]:
        """The names of the secret fields of the records inside this one, at any depth."""
        seen: set[type] = set()
        names: set[str] = set()

        def visit(cls: type) -> bool:
            if is_record(cls) and cls not in seen:
                seen.add(cls)
                for spec in specs_of(cls).values():
                    if spec.secret or spec.has_secret_items:
                        names.update({spec.name, spec.info.alias or spec.name})
                    mentions(spec.annotation, visit)
            return False

        mentions(self.annotation, visit)
        return frozenset(names)

    @cached_property
    def holds_secret(self) -> bool:
        return self.secret or self.has_secret_items or bool(self.secret_names)

    @cached_property
    def reducer(self) -> Callable[[Any, Any], Any] | None:
        """The function of a gathering pin, `Annotated[T, reducer]`."""
        return next((m for m in self.metadata if inspect.isroutine(m) or isinstance(m, functools.partial)), None)

    @property
    def discriminator(self) -> Any:
        """What tells the alternatives of a union apart, also of one that is optional."""
        present = [each for each in typing.get_args(self.annotation) if typing.get_origin(each) is Annotated]
        infos = [self.info, *(m for each in present for m in unwrap(each)[1] if isinstance(m, FieldInfo))]
        return next((info.discriminator for info in infos if info.discriminator), None)

    @cached_property
    def adapter(self) -> TypeAdapter[Any]:
        """Checks a value against the type and constraints, without its model's own validators."""
        markers = [*self.info.metadata]
        if self.info.discriminator:
            markers.append(Field(discriminator=self.info.discriminator))
        return adapter_for(Annotated[self.info.annotation, *markers] if markers else self.info.annotation)

    @cached_property
    def convert(self) -> Converter:
        """Converts a value that arrives on a link."""
        return converter_to(self.annotation)

    def default(self) -> Any:
        """A fresh copy of the default, or UNSET."""
        if self.required or self.info.default_factory_takes_validated_data:
            return UNSET
        return self.info.get_default(call_default_factory=True)

    def limit(self, name: str) -> Any:
        """The value of a constraint such as `ge` or `max_length`, or None."""
        limits = (getattr(each, name, None) for each in self.metadata)
        return next((limit for limit in limits if limit is not None), None)


_specs: weakref.WeakKeyDictionary[type, dict[str, FieldSpec]] = weakref.WeakKeyDictionary()
_RENAMED = "pin:"


def specs_of(record: type) -> Mapping[str, FieldSpec]:
    """The fields of a model, dataclass, TypedDict or NamedTuple, by name."""
    if record not in _specs:
        _specs[record] = read_specs(record)
    return _specs[record]


def read_specs(record: type) -> dict[str, FieldSpec]:
    model = record if issubclass(record, BaseModel) else _as_model(record)
    if not model.__pydantic_fields_complete__:
        model.model_rebuild(raise_errors=False)
    specs = (FieldSpec(key.removeprefix(_RENAMED), info, key) for key, info in model.model_fields.items())
    return {spec.name: spec for spec in specs}


def build_model(name: str, base: type[BaseModel], fields: Mapping[str, tuple[Any, Any]]) -> Any:
    """A model from `{name: (annotation, default)}`, whatever the names are."""
    definitions: dict[str, Any] = {}
    for field, (annotation, default) in fields.items():
        if field.startswith(("_", "model_")) or field == "Config":
            definitions[_RENAMED + field] = (Annotated[annotation, Field(alias=field)], default)
        else:
            definitions[field] = (annotation, default)
    if not any(hasattr(base, field) for field in definitions):
        return create_model(name, __base__=base, **definitions)
    with warnings.catch_warnings():  # only where needed, as it acts on every thread
        warnings.filterwarnings("ignore", "Field name .* shadows an attribute")  # pins called `json` or `copy`
        return create_model(name, __base__=base, **definitions)


class _Described(BaseModel):
    model_config = ConfigDict(arbitrary_types_allowed=True, defer_build=True)


def _as_model(record: Any) -> Any:
    hints = typing.get_type_hints(record, localns={record.__name__: record}, include_extras=True)
    if dataclasses.is_dataclass(record):
        defaults = {field.name: _dataclass_default(field) for field in dataclasses.fields(record)}
    elif issubclass(record, tuple):
        defaults = {name: record._field_defaults.get(name, ...) for name in record._fields}
    else:
        hints = {name: _without_required(hint) for name, hint in hints.items()}
        defaults = {name: ... if name in record.__required_keys__ else Field(default_factory=unset) for name in hints}
    fields = {name: (hints.get(name, Any), default) for name, default in defaults.items()}
    return build_model(record.__name__, _Described, fields)


def unset() -> Any:
    return UNSET


def _without_required(hint: Any) -> Any:
    return typing.get_args(hint)[0] if typing.get_origin(hint) in (typing.Required, typing.NotRequired) else hint


def _dataclass_default(field: dataclasses.Field[Any]) -> Any:
    if field.default_factory is not dataclasses.MISSING:
        return Field(default_factory=field.default_factory)
    return ... if field.default is dataclasses.MISSING else field.default


def CredentialsField(default: Any = ..., *, description: str | None = None, **options: Any) -> Any:
    """Declare a field of type `CredentialsMetaInput`, named `credentials` or `*_credentials`."""
    return SchemaField(default, description=description, **{"advanced": False, **options})
