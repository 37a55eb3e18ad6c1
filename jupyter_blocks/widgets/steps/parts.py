"""The step and the Python that pick a part of nested data."""

from __future__ import annotations

import ast
from collections import deque
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from ...core.schemas.fields import specs_of
from ...core.secrets.redaction import shows_secret
from ...core.types.annotations import is_record
from ..outputs.snippets import is_name, literal
from .step import NewNode, Step


class Turn(NamedTuple):
    """One level of the way to a part."""

    holder: Any
    key: Any
    position: int

    @property
    def attribute(self) -> str | None:
        kind = type(self.holder)
        return specs_of(kind)[self.key].attribute if is_record(kind) else None


def code_of(whole: str, way: Sequence[Turn]) -> str:
    """What gets the part from the value that `whole` gets."""
    code = whole
    for turn in way:
        holder, attribute = turn.holder, turn.attribute
        if attribute is not None:
            code = f"{code}.{attribute}" if is_name(attribute) else f"getattr({code}, {literal(attribute)})"
        elif isinstance(holder, set | frozenset):
            code = f"list({code})[{turn.position}]"
        else:
            key = _written(turn.key)
            code = f"{code}[{key}]" if key else f"list({code}.values())[{turn.position}]"
    return whole and code


def _written(key: Any) -> str:
    """Empty for a key that no literal spells, such as a date, and for one that holds a secret."""
    if shows_secret(repr(key)):
        return ""
    if type(key) is str:
        return literal(key)
    try:
        return repr(key) if ast.literal_eval(repr(key)) == key else ""
    except (ValueError, SyntaxError):
        return ""


def step_to(way: Sequence[Turn]) -> Step | None:
    """None where a wire cannot name the part: in a set, or under a key that is neither text nor a whole number."""
    keys = tuple(turn.attribute or turn.key for turn in way)
    for turn, key in zip(way, keys, strict=True):
        is_reached = (
            not key.startswith("_") if turn.attribute else isinstance(turn.holder, Mapping | list | tuple | deque)
        )
        if type(key) not in (str, int) or not is_reached or shows_secret(str(key)):
            return None
    last = way[-1]
    if last.attribute or isinstance(last.holder, deque):  # Find in dictionary would give a record's parts as dicts
        return Step((NewNode("StoreValueBlock", {}, "input", "output"),), keys)
    return Step((NewNode("FindInDictionaryBlock", {"key": keys[-1]}, "input", "output"),), keys[:-1])
