"""Telling values apart by their content, without keeping them."""

from __future__ import annotations

import dataclasses
import hashlib
import pickle
import uuid
from typing import Any

from pydantic import BaseModel

from .annotations import is_instance
from .values import SCALARS, is_table


def fingerprint(value: Any, opaque: list[Any]) -> bytes:
    """Equal for values of equal types and content. It holds only within this process.

    An object whose content cannot be read counts by its identity. It is added to `opaque`, which has to be kept for as
    long as the fingerprint, or another object may get the same address.
    """
    try:
        return _digest(value, opaque)
    except RecursionError:  # such as a list that holds itself; it equals nothing
        return uuid.uuid4().bytes


def _digest(value: Any, opaque: list[Any]) -> bytes:
    # The type goes by its name, since a cell that is run again makes its classes anew.
    return hashlib.blake2b(type(value).__qualname__.encode() + b":" + _content(value, opaque), digest_size=20).digest()


def _content(value: Any, opaque: list[Any]) -> bytes:
    if type(value) in SCALARS:
        return pickle.dumps(value)
    if isinstance(value, list | tuple):
        return b"".join(_digest(item, opaque) for item in value)
    if isinstance(value, dict | set | frozenset):
        items = value.items() if isinstance(value, dict) else value
        return b"".join(sorted(_digest(item, opaque) for item in items))
    if isinstance(value, BaseModel):
        return _digest(dict(value), opaque)
    if dataclasses.is_dataclass(type(value)):
        return _digest([getattr(value, field.name, None) for field in dataclasses.fields(value)], opaque)
    if is_table(value):  # a pickle would also tell apart how the columns lie in memory
        columns = value.items() if value.ndim == 2 else [(value.name, value)]
        return _digest([value.index.to_numpy(), *((name, cells.to_numpy()) for name, cells in columns)], opaque)
    if is_instance(value, "numpy", "ndarray") and type(value).__name__ == "ndarray":
        return _digest(
            [str(value.dtype), value.shape, value.tolist() if value.dtype.hasobject else value.tobytes()], opaque
        )
    try:
        return pickle.dumps(value)
    except Exception:
        opaque.append(value)
        return str(id(value)).encode()
