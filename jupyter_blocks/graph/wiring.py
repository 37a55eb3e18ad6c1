"""Which links can be made."""

from __future__ import annotations

from typing import Any

from ..core.errors import EditError
from ..core.language import tr
from ..core.schemas.fitting import can_fit, item_type
from ..core.types.annotations import type_name
from .data import End
from .graph import Graph
from .parts import LARGEST_INDEX
from .widget_nodes import WidgetBlock


def describe(graph: Graph, end: End) -> str:
    """An end as people know it: `read.table`, or a wired widget's description."""
    block = graph.node(end.node_id).block
    return block.label if isinstance(block, WidgetBlock) else str(end)


def type_at(graph: Graph, end: End, *, is_source: bool) -> Any:
    block = graph.node(end.node_id).block
    spec = (block.output_pins if is_source else block.input_pins).get(end.pin or "")
    if spec is None:
        raise EditError(tr("{block} has no pin {pin}.", block=block.name, pin=repr(end.pin)))
    annotation = spec.annotation
    for key in end.path:
        annotation = item_type(annotation, key)
    return annotation


def check_link(graph: Graph, source: End, target: End) -> None:
    """Raise if no value could ever travel from `source` to `target`."""
    if source.pin is None and target.pin is None:
        if graph.node(source.node_id) is graph.node(target.node_id):
            raise EditError(tr("{node} cannot wait for itself.", node=source.node_id))
        return
    given, wanted = type_at(graph, source, is_source=True), type_at(graph, target, is_source=False)
    if not can_fit(given, wanted):
        raise EditError(
            tr(
                "{source} gives {given}, which can never fit {target}: that takes {wanted}.",
                source=describe(graph, source),
                given=type_name(given),
                target=describe(graph, target),
                wanted=type_name(wanted),
            )
        )
    if target.path and any(isinstance(key, int) and not 0 <= key <= LARGEST_INDEX for key in target.path):
        raise EditError(f"{target}: an index to fill must be between 0 and {LARGEST_INDEX:,}.")
