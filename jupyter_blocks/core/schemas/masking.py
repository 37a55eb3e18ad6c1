"""A record's fields without its secrets."""

from __future__ import annotations

from typing import Any

from ..secrets.redaction import MASK
from .fields import specs_of


def masked_fields(record: Any) -> dict[str, Any]:
    """The declared fields of a record, with a mask in place of each secret one."""
    specs = specs_of(type(record))
    return {name: MASK if spec.secret else getattr(record, spec.attribute, None) for name, spec in specs.items()}
