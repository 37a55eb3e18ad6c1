"""Undo and redo of a graph's edits."""

from __future__ import annotations

import dataclasses
import time
from collections import deque
from typing import Any

from ...core.registry.registry import redefined, registry
from ...core.schemas.fields import UNSET
from ...core.types.values import same, snapshot
from ..data import Link, NodeData
from ..graph import Change, Graph
from ..widget_nodes import VALUE, WidgetSourceBlock

MOST_STEPS = 200
TYPING_PAUSE = 1.5  # seconds; edits of one field that follow each other sooner are undone together


class UndoHistory:
    """It takes in every edit made by a person, on the canvas, in a form or in a cell."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self.done: deque[Change] = deque(maxlen=MOST_STEPS)
        self.undone: deque[Change] = deque()
        self._typing: tuple[object, float] = (None, 0)
        self._is_replaying = False
        graph.on_change.add(self._record)

    def _record(self, change: Change) -> None:
        if self._is_replaying or not change.by_user:
            return
        self.undone.clear()
        field, now = _field_edited(change), time.monotonic()
        if field is not None and self._typing[0] == field and now - self._typing[1] < TYPING_PAUSE:
            change = Change([(self.done.pop().steps[0][0], change.steps[0][1])])
        self.done.append(change)
        self._typing = (field, now)

    def undo(self) -> None:
        if self.done:
            self._replay(self.done[-1].inverse())
            self.undone.append(self.done.pop())

    def redo(self) -> None:
        if self.undone:
            self._replay(self.undone[-1])
            self.done.append(self.undone.pop())

    def clear(self) -> None:
        self.done.clear()
        self.undone.clear()

    def _replay(self, change: Change) -> None:
        self._is_replaying, self._typing = True, (None, 0)
        try:
            with self._graph.edit():
                for before, after in change.steps:
                    _apply(self._graph, before, after)
        finally:
            self._is_replaying = False


def _changed_values(before: NodeData, after: NodeData) -> list[str]:
    names = {**before.values, **after.values}
    return [name for name in names if not same(before.values.get(name, UNSET), after.values.get(name, UNSET))]


def _field_edited(change: Change) -> object:
    match change.steps:
        case [(NodeData() as before, NodeData() as after)]:
            names = _changed_values(before, after)
            return (after.id, names[0]) if len(names) == 1 else None
    return None


def _apply(graph: Graph, before: NodeData | Link | None, after: NodeData | Link | None) -> None:
    """Make one step on the graph as it is now: a block may have been redefined since, or a widget moved."""
    link = after or before
    if isinstance(link, Link):
        current = graph.links.get((link.source, link.target))
        if (current or after) and link.source.node_id in graph.nodes and link.target.node_id in graph.nodes:
            graph.swap(current, after)
    elif isinstance(before, NodeData) and before.id in graph.nodes:
        node = graph.nodes[before.id]
        if isinstance(after, NodeData):
            graph.swap(node, _with_difference(node, before, after))
            return
        for link in dict.fromkeys(graph.inbound(node.id) + graph.outbound(node.id)):
            graph.swap(link, None)
        graph.swap(node, None)
    elif before is None and isinstance(after, NodeData) and after.id not in graph.nodes:
        graph.swap(None, _up_to_date(after))


def _with_difference(node: NodeData, before: NodeData, after: NodeData) -> NodeData:
    names = (field.name for field in dataclasses.fields(node))
    changes: dict[str, Any] = {n: getattr(after, n) for n in names if getattr(before, n) is not getattr(after, n)}
    if "values" in changes:
        values = {**node.values, **{name: after.values.get(name, UNSET) for name in _changed_values(before, after)}}
        changes["values"] = {name: value for name, value in values.items() if value is not UNSET}
    changed = dataclasses.replace(node, **changes)
    return _up_to_date(changed) if "block" in changes else changed


def _up_to_date(node: NodeData) -> NodeData:
    block = node.block
    if isinstance(block, WidgetSourceBlock):
        return dataclasses.replace(node, values={VALUE: snapshot(block.widget.value)})
    successor = redefined(block, registry.get(block.id)) if block.id in registry else None
    return dataclasses.replace(node, block=successor) if successor else node
