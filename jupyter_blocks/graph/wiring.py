"""Which links can be made."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ..core.errors import EditError
from ..core.language import tr
from ..core.schemas.fitting import can_fit, item_type
from ..core.types.annotations import type_name
from ..core.types.wording import plain_type_name
from .data import End
from .graph import Graph
from .parts import LARGEST_INDEX
from .titles import end_name
from .widget_nodes import WidgetBlock


def describe(graph: Graph, end: End) -> str:
    """An end as people know it: by its node's title, or a wired widget's description."""
    node = graph.node(end.node_id)
    return node.block.label if isinstance(node.block, WidgetBlock) else end_name(node, end)


def _as_in_code(graph: Graph, end: End) -> str:
    node = graph.node(end.node_id)
    return describe(graph, end) if node.title or isinstance(node.block, WidgetBlock) else str(end)


def type_at(graph: Graph, end: End, *, is_source: bool) -> Any:
    block = graph.node(end.node_id).block
    spec = (block.output_pins if is_source else block.input_pins).get(end.pin or "")
    if spec is None:
        raise EditError(tr("{block} has no pin {pin}.", block=block.name, pin=repr(end.pin)))
    annotation = spec.annotation
    for key in end.path:
        annotation = item_type(annotation, key)
    return annotation


def check_link(graph: Graph, source: End, target: End, *, in_plain_words: bool = False) -> None:
    """Raise if no value could ever travel from `source` to `target`."""
    name = describe if in_plain_words else _as_in_code
    if source.pin is None and target.pin is None:
        if graph.node(source.node_id) is graph.node(target.node_id):
            raise EditError(tr("{node} cannot wait for itself.", node=name(graph, source)))
        return
    given, wanted = type_at(graph, source, is_source=True), type_at(graph, target, is_source=False)
    if not can_fit(given, wanted):
        is_telling = in_plain_words and plain_type_name(given) != plain_type_name(wanted)
        kind: Callable[[Any], str] = plain_type_name if is_telling else type_name
        raise EditError(
            tr(
                "{source} gives {given}, which can never fit {target}: that takes {wanted}.",
                source=name(graph, source),
                given=kind(given),
                target=name(graph, target),
                wanted=kind(wanted),
            )
        )
    if target.path and any(isinstance(key, int) and not 0 <= key <= LARGEST_INDEX for key in target.path):
        raise EditError(f"{target}: an index to fill must be between 0 and {LARGEST_INDEX:,}.")
