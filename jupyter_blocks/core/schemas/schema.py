"""A block's input and output schemas."""

from __future__ import annotations

from collections.abc import AsyncGenerator, Callable, Collection, Mapping
from typing import Any, TypeAlias

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue

from ..credential_reference import CredentialsMetaInput
from ..errors import BlockDefinitionError, suggest
from ..secrets.redaction import redact
from ..types.annotations import class_of, members
from ..types.isolation import isolate, shared_array
from .complaints import Complaint, complaints_of, joined
from .drafts import draft_complaints
from .fields import UNSET, FieldSpec, SchemaField, read_specs, specs_of, title_of
from .guesses import guess_of
from .secret_values import secrets_in

BlockInput: TypeAlias = dict[str, Any]
BlockOutputEntry: TypeAlias = tuple[str, Any]
BlockOutput: TypeAlias = AsyncGenerator[BlockOutputEntry, None]

ERROR_PIN = "error"


class _AnyTypeJsonSchema(GenerateJsonSchema):
    ignored_warning_kinds = {"skipped-choice", "non-serializable-default"}  # noqa: RUF012

    def handle_invalid_for_json_schema(self, schema: Any, error_info: str) -> JsonSchemaValue:
        return {"x-python-type": getattr(schema.get("cls"), "__name__", schema.get("type", "object"))}

    def model_field_schema(self, schema: Any) -> JsonSchemaValue:
        described = super().model_field_schema(schema)
        extra = schema.get("metadata", {}).get("pydantic_js_extra")
        if isinstance(extra, dict) and extra.get("secret"):
            described.pop("default", None)
        return described


class BlockSchema(BaseModel):
    """Pins with their types. Any Python type will do: values travel as objects."""

    model_config = ConfigDict(
        arbitrary_types_allowed=True,
        field_title_generator=lambda name, _: title_of(name),
        hide_input_in_errors=True,
        protected_namespaces=(),
        validate_by_name=True,
    )

    @classmethod
    def __pydantic_init_subclass__(cls, **kwargs: Any) -> None:
        super().__pydantic_init_subclass__(**kwargs)
        if cls.__pydantic_fields_complete__:
            specs = read_specs(cls)  # not kept: a class that is being unpickled gets its fields later
            for spec in specs.values():
                _check_field(cls.__qualname__, spec, specs)

    @classmethod
    def jsonschema(cls) -> dict[str, Any]:
        """The JSON Schema, with each field's form options. It leaves out the defaults of secrets."""
        return cls.model_json_schema(schema_generator=_AnyTypeJsonSchema)

    @classmethod
    def validate_data(cls, data: Mapping[str, Any]) -> str | None:
        """None if `data` is valid; otherwise a message that names each field at fault."""
        return joined(check_values(cls, data)) or None


class BlockSchemaInput(BlockSchema):
    """Base of a block's `Input`."""


def is_credentials(spec: FieldSpec) -> bool:
    return any(issubclass(class_of(option), CredentialsMetaInput) for option in members(spec.annotation))


def _check_field(owner: str, spec: FieldSpec, siblings: Collection[str]) -> None:
    named_so = spec.name == "credentials" or spec.name.endswith("_credentials")
    is_a_librarys = spec.secret and guess_of(spec) is not None  # whose name is not the author's to change
    if named_so != is_credentials(spec) and not is_a_librarys:
        raise BlockDefinitionError(
            f"{owner}.{spec.name}: a field is named `credentials` or `*_credentials` exactly when its type is "
            "CredentialsMetaInput. Change its name or its type."
        )
    for name in spec.depends_on:
        if name not in siblings:
            raise BlockDefinitionError(f"{owner}.{spec.name} depends on {name!r}, no field. {suggest(name, siblings)}")


class BlockSchemaOutput(BlockSchema):
    """Base of a block's `Output`. It brings the `error` pin."""

    error: str = SchemaField(default="", description="Why the block failed")


def explain(record: type, values: Mapping[str, Any], error: Exception) -> list[Complaint]:
    """Why validating `values` as `record` raised `error`, placed by field name and with no secret in it."""
    specs = specs_of(record)
    secrets = [
        secret
        for name, spec in specs.items()
        if spec.holds_secret and name in values
        for secret in secrets_in(values[name], spec)
    ]
    if not isinstance(error, ValidationError):  # a validator that raised something other than ValueError
        return [Complaint((), redact(f"{type(error).__name__}: {error}", secrets))]
    by_alias = {spec.info.validation_alias: name for name, spec in specs.items() if spec.info.alias}
    return [
        each._replace(place=(by_alias.get(str(each.place[0]), each.place[0]), *each.place[1:])) if each.place else each
        for each in complaints_of(error, secrets)
    ]


def copy_to_check(value: Any) -> Any:
    """A validator may edit the dict that it is given. Arrays are shared: a form checks at every key."""
    return isolate(value, copy_array=shared_array)


def check_values(schema: type[BaseModel], values: Mapping[str, Any], wired: Collection[str] = ()) -> list[Complaint]:
    """What is wrong with `values`, given that the `wired` fields get theirs later."""
    return check_record(schema, schema.__pydantic_validator__.validate_python, values, wired)[1]


def check_record(
    record: type, validate: Callable[..., Any], values: Mapping[str, Any], wired: Collection[str] = ()
) -> tuple[Any, list[Complaint]]:
    """What `validate` makes of `values`, or UNSET, and what is wrong with them. No validator sees a draft."""
    drafts = draft_complaints({name: value for name, value in values.items() if name not in wired})
    unknown = {*wired, *(each.place[0] for each in drafts)}
    known = {name: value for name, value in values.items() if name not in unknown}
    try:
        validated = validate(copy_to_check(known), by_name=True)
    except Exception as error:
        # A rule about the whole record cannot be judged until all its fields are known.
        complaints = explain(record, known, error)
        return UNSET, drafts + [
            each for each in complaints if (each.place[0] not in unknown if each.place else not unknown)
        ]
    return UNSET if drafts else validated, drafts
