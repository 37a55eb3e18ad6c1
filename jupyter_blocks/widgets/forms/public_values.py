"""A form's values as code reads them."""

from __future__ import annotations

from typing import Any

from ...core.schemas.drafts import Draft, TypedFields
from ...core.schemas.fields import UNSET
from ...core.types.values import SCALARS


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
