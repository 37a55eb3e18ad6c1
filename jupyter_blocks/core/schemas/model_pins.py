"""Which pins a language model may be told of, and give values to."""

from __future__ import annotations

import json
import weakref

from ..credential_reference import CredentialsMetaInput
from ..types.annotations import is_record, mentions
from .fields import FieldSpec, specs_of
from .schema import _AnyTypeJsonSchema

TOOLS_FORMAT = "tools"
"""The `format` of a pin that lists the blocks which a model may call."""


_is_open: weakref.WeakKeyDictionary[FieldSpec, bool] = weakref.WeakKeyDictionary()


def is_open_to_models(spec: FieldSpec) -> bool:
    """Whether a model may be told of a pin and give its value: nothing private, and nothing that JSON cannot say."""
    if spec not in _is_open:
        is_private = spec.hidden or spec.holds_secret or spec.format == TOOLS_FORMAT or _holds_credentials(spec, set())
        _is_open[spec] = not is_private and _has_json_form(spec)
    return _is_open[spec]


def _holds_credentials(spec: FieldSpec, seen: set[type]) -> bool:
    def visit(cls: type) -> bool:
        if issubclass(cls, CredentialsMetaInput):
            return True
        if not is_record(cls) or cls in seen:
            return False
        seen.add(cls)
        return any(_holds_credentials(inner, seen) for inner in specs_of(cls).values())

    return mentions(spec.annotation, visit)


def _has_json_form(spec: FieldSpec) -> bool:
    try:
        schema = spec.adapter.json_schema(schema_generator=_AnyTypeJsonSchema)
    except Exception:  # a type's own schema hook may raise anything
        return False
    return '"x-python-type"' not in json.dumps(schema, default=str)
