"""Which of a node's values only an edit can change. What was worked out from these holds until then."""

from __future__ import annotations

from typing import Any

from ..core.schemas.fields import UNSET
from ..core.types.values import COMPARED_BY_VALUE, SCALARS
from .pins import Pin


def is_fixed(value: Any, is_copy: bool = True) -> bool:
    """A node has its own copy of a plain list, dict or set. Anything else may be edited in place by whoever gave it."""
    kind = type(value)
    if kind in SCALARS or kind is Pin or value is UNSET:
        return True
    if kind in (list, set, dict):
        return is_copy and all(map(is_fixed, (*value, *value.values()) if kind is dict else value))
    if kind in (tuple, frozenset):
        return all(is_fixed(item, is_copy=False) for item in value)
    return isinstance(value, COMPARED_BY_VALUE) and not isinstance(value, set)
