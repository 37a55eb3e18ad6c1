"""Wired widgets. Each is a hidden node, so the rules of a run need no special case for them."""

from __future__ import annotations

import sys
import weakref
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache
from typing import Any

from ..core.block.built_in import BuiltInBlock
from ..core.errors import EditError
from ..core.schemas.fields import build_model
from ..core.schemas.schema import BlockOutput, BlockSchemaInput, BlockSchemaOutput
from ..core.secrets.redaction import redact
from ..core.types.annotations import is_instance
from ..core.types.values import snapshot
from .data import End, NodeData
from .graph import Change, Graph

VALUE = "value"


def is_widget(value: object) -> bool:
    return is_instance(value, "traitlets", "HasTraits")


@cache
def _schemas(value_type: Any) -> dict[str, Any]:
    field = {VALUE: (value_type, ...)}
    return {
        "input_schema": build_model("Input", BlockSchemaInput, field),
        "output_schema": build_model("Output", BlockSchemaOutput, field),
    }


class WidgetBlock(BuiltInBlock):
    needs_kernel = True

    def __init__(self, widget: Any) -> None:
        if not widget.has_trait(VALUE):
            raise EditError(f"A {type(widget).__name__} has no `value` trait, so it cannot be wired.")
        traitlets, trait = sys.modules["traitlets"], widget.traits()[VALUE]
        known = {traitlets.Bool: bool, traitlets.Int: int, traitlets.Float: float, traitlets.Unicode: str}
        value_type: Any = next((plain for kind, plain in known.items() if isinstance(trait, kind)), Any)
        super().__init__(streams=False, **_schemas(value_type | None if trait.allow_none else value_type))
        self.widget = widget

    @property
    def label(self) -> str:
        return str(getattr(self.widget, "description", "") or type(self.widget).__name__)

    @property
    def is_password(self) -> bool:
        return any(cls.__name__ == "Password" for cls in type(self.widget).__mro__)


class WidgetSourceBlock(WidgetBlock):
    async def run(self, input_data: Any, **kwargs: Any) -> BlockOutput:
        yield VALUE, input_data.value


class WidgetSinkBlock(WidgetBlock):
    def run(self, input_data: Any, **kwargs: Any) -> Iterator[Any]:  # synchronous, as the widget's observers are
        value = input_data.value
        self.widget.value = redact(value) if isinstance(value, str) else value
        yield from ()


def is_hidden(node: NodeData) -> bool:
    return isinstance(node.block, WidgetBlock)


def widget_end(graph: Graph, widget: Any, *, is_source: bool, create: bool = True) -> End:
    """The pin that stands for `widget`. Inside an edit, its node is made on first use."""
    node_id = f"widget:{'from' if is_source else 'to'}:{id(widget):x}"
    if create and node_id not in graph.nodes:
        if is_source:
            graph.swap(None, NodeData(node_id, WidgetSourceBlock(widget), {VALUE: snapshot(widget.value)}))
        else:
            graph.swap(None, NodeData(node_id, WidgetSinkBlock(widget)))
    return End(node_id, VALUE)


class WidgetWatcher:
    """Keeps the hidden source nodes' values equal to their widgets', without the widgets keeping the graph alive."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._observers: dict[str, tuple[Any, Callable[[Any], None]]] = {}
        graph.on_change.add(self._graph_changed)
        weakref.finalize(self, _unobserve_all, self._observers)

    def _graph_changed(self, change: Change) -> None:
        for before, after in change.steps:
            if before is None and isinstance(after, NodeData) and isinstance(after.block, WidgetSourceBlock):
                self._observe(after.id, after.block.widget)
            elif after is None and isinstance(before, NodeData) and before.id in self._observers:
                _unobserve_all({before.id: self._observers.pop(before.id)})

    def _observe(self, node_id: str, widget: Any) -> None:
        copy_value = weakref.WeakMethod(self._copy_value)

        def observer(_: Any) -> None:
            method = copy_value()
            if method:
                method(node_id, widget)

        self._observers[node_id] = (widget, observer)
        widget.observe(observer, VALUE)

    def _copy_value(self, node_id: str, widget: Any) -> None:
        with self._graph.edit(by_user=False):
            node = self._graph.nodes.get(node_id)
            if node:
                self._graph.swap(node, replace(node, values={VALUE: snapshot(widget.value)}))


def _unobserve_all(observers: dict[str, tuple[Any, Callable[[Any], None]]]) -> None:
    for widget, observer in observers.values():
        widget.unobserve(observer, VALUE)
