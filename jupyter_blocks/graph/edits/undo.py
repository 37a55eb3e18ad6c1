"""Undo and redo of a flow's edits."""

from __future__ import annotations

import contextlib
import dataclasses
import itertools
import time
from collections import deque
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from ...core.listeners import Listeners
from ...core.registry.registry import redefined, registry
from ...core.schemas.fields import UNSET
from ...core.types.values import same, snapshot
from ..data import Link, NodeData
from ..graph import Change, Graph
from ..nesting import NestedWatcher
from ..widget_nodes import VALUE, WidgetSourceBlock

MOST_STEPS = 200
TYPING_PAUSE = 1.5  # seconds; edits of one field that follow each other sooner are undone together


class Edit(NamedTuple):
    graph: Graph
    change: Change
    is_joined: bool = False
    """Undone and redone together with the edit before it, which is of another graph."""


class UndoHistory:
    """The edits that a person made to a flow and its sub-flows, in one order: on the canvas, in a form or in a cell."""

    def __init__(self, graph: Graph, catch_up: Callable[[], None]) -> None:
        """`catch_up` brings sub-flow nodes up to date, so that an edit meets the pins that it was made with."""
        self._graph, self._catch_up = graph, catch_up
        self.done: deque[Edit] = deque(maxlen=MOST_STEPS)
        self.undone: deque[Edit] = deque()
        self.on_edit: Listeners[[Graph, Change]] = Listeners()
        """Told of each edit, and of each undo and redo as an edit by hand."""
        self._typing: tuple[object, float] = (None, 0)
        self._is_replaying = False
        self._watcher = NestedWatcher(graph, self._record)

    def _record(self, graph: Graph, change: Change) -> None:
        if not change.by_user:
            return
        if not self._is_replaying:
            self.undone.clear()
            field, now = _field_edited(graph, change), time.monotonic()
            is_typing_on = field is not None and self._typing[0] == field and now - self._typing[1] < TYPING_PAUSE
            steps = [(self.done.pop().change.steps[0][0], change.steps[0][1])] if is_typing_on else [*change.steps]
            self.done.append(Edit(graph, Change(steps, by_code=change.by_code, cache=change.cache)))
            self._typing = (field, now)
        self.on_edit.notify(graph, change)

    def add(self, change: Change) -> None:
        """Count this as the only edit so far, although it was never made on the graph."""
        self.clear()
        self.done.append(Edit(self._graph, change))

    def merge_last(self, count: int) -> None:
        """Make one step of the last edits, as far as they are of one graph."""
        last = self.done.pop()
        while count > 1 and self.done and self.done[-1].graph is last.graph:
            earlier = self.done.pop().change
            last.change.steps[:0] = earlier.steps
            last.change.cache = earlier.cache if last.change.cache is None else last.change.cache
            count -= 1
        self.done.append(last)
        self._typing = (None, 0)

    @contextlib.contextmanager
    def one_step(self) -> Iterator[None]:
        """The edits inside are undone together, and apart from any typing before and after them."""
        before, self._typing = self.done[-1] if self.done else None, (None, 0)
        try:
            yield
        finally:
            count = sum(1 for _ in itertools.takewhile(lambda edit: edit is not before, reversed(self.done)))
            for back in range(1, count):
                self.done[-back] = self.done[-back]._replace(is_joined=True)
            self._typing = (None, 0)

    def undo(self) -> Graph | None:
        """Gives the graph that it changed."""
        if not self.done:
            return None
        edit = self.done.pop()
        self.undone.append(edit)
        graph = self._replay(edit.graph, edit.change.inverse())
        return (edit.is_joined and self.undo()) or graph

    def redo(self) -> Graph | None:
        if not self.undone:
            return None
        edit = self.undone.pop()
        self.done.append(edit)
        self._replay(edit.graph, edit.change)
        if self.undone and self.undone[-1].is_joined:
            self.redo()
        return edit.graph

    def clear(self) -> None:
        self.done.clear()
        self.undone.clear()
        self._typing = (None, 0)

    def _replay(self, graph: Graph, change: Change) -> Graph:
        self._catch_up()
        self._is_replaying, self._typing = True, (None, 0)
        try:
            with graph.edit():
                for before, after in change.steps:
                    _apply(graph, before, after)
                if change.cache is not None:
                    graph.set_cache(change.cache)
        finally:
            self._is_replaying = False
        self._catch_up()
        return graph


def changed_values(before: NodeData, after: NodeData) -> list[str]:
    names = {**before.values, **after.values}
    return [name for name in names if not same(before.values.get(name, UNSET), after.values.get(name, UNSET))]


def _field_edited(graph: Graph, change: Change) -> object:
    match change.steps:
        case [(NodeData() as before, NodeData() as after)]:
            options = zip(before.options._fields, before.options, after.options, strict=True)
            names = [*changed_values(before, after), *(("option", name) for name, old, new in options if old != new)]
            return (graph, after.id, names[0]) if len(names) == 1 and not change.by_code else None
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
        graph.swap(None, up_to_date(after))


def _with_difference(node: NodeData, before: NodeData, after: NodeData) -> NodeData:
    names = (field.name for field in dataclasses.fields(node))
    changes: dict[str, Any] = {n: getattr(after, n) for n in names if getattr(before, n) is not getattr(after, n)}
    if "values" in changes:
        values = {**node.values, **{name: after.values.get(name, UNSET) for name in changed_values(before, after)}}
        changes["values"] = {name: value for name, value in values.items() if value is not UNSET}
    changed = dataclasses.replace(node, **changes)
    return up_to_date(changed) if "block" in changes else changed


def up_to_date(node: NodeData) -> NodeData:
    """A node from earlier, with its block as it is now defined, or its widget's present value."""
    block = node.block
    if isinstance(block, WidgetSourceBlock):
        return dataclasses.replace(node, values={VALUE: snapshot(block.widget.value)})
    successor = redefined(block, registry.get(block.id)) if block.id in registry else None
    return dataclasses.replace(node, block=successor) if successor else node
