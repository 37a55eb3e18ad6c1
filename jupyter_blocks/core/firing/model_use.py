"""What the core knows of language models: which pins are open to one, and a node's use of one."""

from __future__ import annotations

import json
import weakref
from collections.abc import Mapping
from typing import Any, NamedTuple

from ..schemas.fields import FieldSpec, specs_of
from ..schemas.schema import _AnyTypeJsonSchema
from ..secrets.credentials import CredentialsMetaInput
from ..types.annotations import is_record, mentions

TOOLS_FORMAT = "tools"
"""The `format` of a pin that lists the blocks which a model may call."""

_is_open: weakref.WeakKeyDictionary[FieldSpec, bool] = weakref.WeakKeyDictionary()


class Tokens(NamedTuple):
    """As the server counted them."""

    prompt: int = 0
    reply: int = 0


class ModelUse:
    """One node's use of models in one run. The engine's loop writes it; views read it from other threads."""

    def __init__(self) -> None:
        self.tokens = Tokens()
        self.model = ""
        """The one that was last asked."""
        self.remarks: tuple[str, ...] = ()
        self.filled: Mapping[str, Any] = {}
        """The inputs that a model supplied to the latest firing."""
        self.refused: set[str] = set()
        """What the server turned down, such as a model's name, so that later firings do not ask again."""
        self.arriving: dict[object, list[str]] = {}
        """The pieces so far of each reply that is on its way."""

    @property
    def text_so_far(self) -> str:
        """Of the oldest reply that is on its way."""
        return next(("".join(pieces.copy()) for pieces in self.arriving.copy().values() if pieces), "")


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
