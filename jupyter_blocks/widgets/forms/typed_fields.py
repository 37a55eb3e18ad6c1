"""A record's fields as they were typed, and a form's values as code reads them."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import Any

from ...core.schemas.drafts import Draft
from ...core.schemas.fields import UNSET
from ...core.types.values import SCALARS


class TypedFields(dict[str, Any]):
    """Stored in place of a record that is invalid, or whose validators change what was typed. The run validates it."""

    def __init__(self, fields: Mapping[str, Any], record: Any = UNSET, validated: Collection[str] = ()) -> None:
        super().__init__(fields)
        self.record = record
        self.validated = validated
        """The fields that came out of a record, and would change if they were validated again."""


def public_value(value: Any) -> Any:
    """A copy of `value` with a record for each `TypedFields` that makes one, and what is shown for each draft."""
    if isinstance(value, Draft):
        return value if value.shown is UNSET else public_value(value.shown)
    if isinstance(value, TypedFields) and value.record is not UNSET:
        return value.record
    if type(value) in (dict, TypedFields):
        return {key: public_value(item) for key, item in value.items()}
    if type(value) in (list, tuple):
        return type(value)(item if type(item) in SCALARS else public_value(item) for item in value)
    return value
