"""What reading any other tool's file takes."""

from __future__ import annotations

import contextlib
from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel, ConfigDict, FiniteFloat

from ...core.block.base import Block
from ...core.language import tr
from ...core.schemas.fields import FieldSpec
from ...core.types.conversion import Misfit
from ..encoding.document import fault_at
from ..encoding.masking import SECRET_NAME
from ..encoding.notices import Omission
from ..encoding.values import SECRET, escaped


class LenientModel(BaseModel):
    """Keys that are not named are passed over: they differ from one release of a tool to the next."""

    model_config = ConfigDict(coerce_numbers_to_str=True, hide_input_in_errors=True, defer_build=True)


class Position(LenientModel):
    x: FiniteFloat
    y: FiniteFloat


def refuse_duplicate_ids(ids: list[str], place: tuple[str | int, ...]) -> set[str]:
    seen: set[str] = set()
    for number, node_id in enumerate(ids):
        if node_id in seen:
            raise fault_at((*place, "nodes", number, "id"), tr("Two nodes have the id {id}.", id=repr(node_id[:80])))
        seen.add(node_id)
    return seen


def _is_blank(value: Any) -> bool:
    return value is None or (isinstance(value, str | list | dict) and not value)


def imported_values(values: Mapping[str, Any], block: Block | None, node_id: str, notes: list[str]) -> dict[str, Any]:
    """A node's values as a flow file has them, without the blanks that other editors leave in unused fields."""
    kept = {}
    for name, value in values.items():
        if block is not None and name in block.input_pins:
            spec = block.input_pins[name]
            if _fits(spec, value):
                kept[name] = value
            elif not _is_blank(value):
                kept[name] = _converted(spec, value)
        elif SECRET_NAME.search(name) and isinstance(value, str | dict) and value:
            notes.append(str(Omission(f"{node_id}.{name}", SECRET)))  # with no schema to ask, the name decides
        elif block is None or not _is_blank(value):
            kept[name] = value
    return {name: escaped(value) for name, value in kept.items()}


def _fits(spec: FieldSpec, value: Any) -> bool:
    try:
        spec.adapter.validate_python(value)
    except Exception:
        return False
    return True


def _converted(spec: FieldSpec, value: Any) -> Any:
    """Other tools convert stored values as they do those on a link, such as a number to text."""
    with contextlib.suppress(Misfit, RecursionError):
        return spec.convert(value)
    return value
