"""A run's outputs as the result of an MCP tool, and their schema."""

from __future__ import annotations

import base64
import itertools
from collections.abc import Mapping
from typing import Any

from ..core.types.annotations import class_of, is_instance
from ..core.types.plain import index_as_columns, is_array
from ..core.types.values import is_chart, is_table
from ..engine.planning.plan import Plan, Step
from ..widgets.outputs.viewers.pictures import LARGEST_SHOWN, is_picture, png_of
from .printing import DEEPEST, plain_json

MOST_ROWS = 1_000
MOST_PICTURES = 20

_TYPES: dict[type, Any] = {str: "string", int: "integer", bool: "boolean", float: ["number", "null"], list: "array"}
_TABLE = {
    "type": "object",
    "properties": {
        "columns": {"type": "array"},
        "row_count": {"type": "integer"},
        "rows": {"type": "array", "items": {"type": "object"}, "description": f"The first {MOST_ROWS} at most"},
        "rows_left_out": {"type": "integer"},
    },
}


class Outputs:
    """The flow's output nodes, without the secret ones. One that may get several values always gives a list."""

    def __init__(self, plan: Plan) -> None:
        by_name: dict[str, list[Step]] = {}
        for step in plan.steps.values():
            if step.output_name is not None:
                by_name.setdefault(step.output_name, []).append(step)
        self._steps = {
            name: steps for name, steps in by_name.items() if not any(step.stored.get("secret") for step in steps)
        }

    def schema(self) -> dict[str, Any]:
        """None of them is required, as its branch may not be taken."""
        properties = {}
        for name, steps in self._steps.items():
            one = _schema_of(steps[0]) if len(steps) == 1 else {}
            about = steps[0].stored.get("description") or steps[0].stored.get("title")
            whole = one if self._is_single(name) else {"type": "array", "items": one}
            properties[name] = whole | ({"description": str(about)} if about else {})
        return {"type": "object", "properties": properties}

    def encode(self, outputs: Mapping[str, list[Any]]) -> tuple[dict[str, Any], list[str]]:
        """JSON data, and the pictures that it refers to, as PNG in base64."""
        pictures: list[str] = []
        given = {
            name: outputs[name][-1] if self._is_single(name) else outputs.get(name, [])
            for name in self._steps
            if outputs.get(name) or not self._is_single(name)
        }
        return plain_json(_for_a_model(given, pictures, 0)), pictures

    def _is_single(self, name: str) -> bool:
        return len(self._steps[name]) == 1 and self._steps[name][0].once


def _schema_of(step: Step) -> dict[str, Any]:
    """Only what is certain, since a client refuses a result that does not fit."""
    if step.stored.get("format"):
        return {"type": "string"}
    routes = [route for route in step.inbound if route.link.target.pin is not None]
    if len(routes) != 1 or routes[0].link.target.pin != "value" or routes[0].selector or routes[0].link.target.path:
        return {}
    spec = routes[0].source.block.output_pins.get(routes[0].link.source.pin or "")
    kind = class_of(spec.annotation) if spec and not spec.holds_secret else object
    if (kind.__module__.partition(".")[0], kind.__name__) == ("pandas", "DataFrame"):
        return _TABLE
    return {"type": _TYPES[kind]} if kind in _TYPES else {}


def _for_a_model(value: Any, pictures: list[str], depth: int) -> Any:
    is_matrix = is_array(value) and getattr(value, "ndim", None) == 2  # which may be wanted for its numbers
    if is_chart(value) or (is_picture(value) and not is_matrix):
        if len(pictures) >= MOST_PICTURES:
            return "(image left out)"
        png = value.to_bytes("png") if is_chart(value) else png_of(value, LARGEST_SHOWN)
        pictures.append(base64.b64encode(png).decode())
        return f"(image {len(pictures)})"
    if is_instance(value, "pandas", "Series") and not _is_only_numbered(value):  # a list would lose its labels
        value = value.to_frame("value" if value.name is None else value.name).reset_index(allow_duplicates=True)
    if is_instance(value, "pandas", "DataFrame") or is_instance(value, "polars", "DataFrame"):
        first = _with_keys(value.head(MOST_ROWS)) if is_table(value) else value.head(MOST_ROWS)
        table = {"columns": list(first.columns), "row_count": len(value), "rows": first}
        return table | ({"rows_left_out": len(value) - MOST_ROWS} if len(value) > MOST_ROWS else {})
    if depth < DEEPEST and type(value) is dict:
        return {key: _for_a_model(item, pictures, depth + 1) for key, item in value.items()}
    if depth < DEEPEST and type(value) in (list, tuple):
        return [_for_a_model(item, pictures, depth + 1) for item in value]
    return value


def _is_only_numbered(series: Any) -> bool:
    return bool(series.index.names == [None] and series.index.equals(series.reset_index(drop=True).index))


def _with_keys(table: Any) -> Any:
    """With a text of its own for each column, since a row is an object: the second `a` is `a (2)`."""
    table = index_as_columns(table)
    keys: dict[str, None] = {}
    for label in table.columns:
        name = " ".join(map(str, label)).strip() if isinstance(label, tuple) else str(label)
        candidates = itertools.chain([name], (f"{name} ({number})" for number in itertools.count(2)))
        keys[next(each for each in candidates if each not in keys)] = None
    return table.set_axis(list(keys), axis="columns").reset_index(drop=True)
