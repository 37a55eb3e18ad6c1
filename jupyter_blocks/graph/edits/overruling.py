"""Noticing that code has put back what was since changed by hand, as a cell does when it is run again."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

from ...core.language import tr
from ...core.schemas.fields import UNSET
from ...core.types.values import same
from ..data import Link, NodeData
from ..graph import Change, Graph
from ..titles import short_name
from ..widget_nodes import is_hidden
from .undo import changed_values


class Difference(NamedTuple):
    """One thing that an edit changed."""

    place: tuple[Any, ...]
    """Its kind, such as "node" or "value", then what tells it from the others of that kind."""
    before: Any
    after: Any


def differences(change: Change) -> list[Difference]:
    found: dict[tuple[Any, ...], Difference] = {}
    for step in change.steps:
        for each in _differences(*step):
            found[each.place] = each._replace(before=found.get(each.place, each).before)
    return [each for each in found.values() if not same(each.before, each.after)]


def _differences(before: NodeData | Link | None, after: NodeData | Link | None) -> Iterator[Difference]:
    item = after or before
    if isinstance(item, Link):
        yield Difference(("link", item.source, item.target), before is not None, after is not None)
    elif isinstance(before, NodeData) and isinstance(after, NodeData):
        yield Difference(("block", after.id), before.block.id, after.block.id)
        for name, old, new in zip(before.options._fields, before.options, after.options, strict=True):
            yield Difference(("value", after.id, name, "option"), old, new)
        for name in changed_values(before, after) if before.values is not after.values else ():
            yield Difference(("value", after.id, name), before.values.get(name, UNSET), after.values.get(name, UNSET))
    elif isinstance(item, NodeData) and not is_hidden(item):
        yield Difference(("node", item.id), before is not None, after is not None)


class HandEdits:
    """What stood in each place of a graph before it was edited on the canvas or in a form."""

    def __init__(self) -> None:
        self._before: dict[tuple[Any, ...], Any] = {}

    def __bool__(self) -> bool:
        return bool(self._before)

    def note(self, change: Change) -> None:
        for each in differences(change):
            if same(self._before.setdefault(each.place, each.before), each.after):
                del self._before[each.place]

    def overruled_by(self, change: Change) -> list[Difference]:
        """Those that code has just taken back. Code that gives a new value or removes a node means to."""
        changed = differences(change)
        edited = {each.place: self._before.pop(each.place) for each in changed if each.place in self._before}
        if any(each.place[0] == "node" and not each.after for each in changed):
            return []
        return [each for each in changed if each.place in edited and same(edited[each.place], each.after)]


def in_words(graph: Graph, changed: list[Difference]) -> list[str]:
    """What code did, a sentence for each. The wires and values of a node that came or went are part of that."""

    def name(node_id: str) -> str:
        node = graph.nodes.get(node_id)
        if node is None:
            return node_id
        return getattr(node.block, "label", node_id) if is_hidden(node) else short_name(node)

    whole = {each.place[1] for each in changed if each.place[0] in ("node", "block")}
    sentences = []
    for (kind, *where), _, after in changed:
        if kind == "node":
            node = name(where[0])
            sentences.append(tr("It added {node}.", node=node) if after else tr("It dropped {node}.", node=node))
        elif kind == "block":
            block = graph.nodes[where[0]].block.info().name
            sentences.append(tr("It made {node} a {block} again.", node=name(where[0]), block=block))
        elif kind == "value" and where[0] not in whole:
            sentences.append(tr("It set {field} back.", field=f"{name(where[0])}.{where[1]}"))
        elif kind == "link" and whole.isdisjoint(end.node_id for end in where):
            wire = " → ".join(str(end._replace(node_id=name(end.node_id))) for end in where)
            sentences.append(tr("It wired {wire}.", wire=wire) if after else tr("It unwired {wire}.", wire=wire))
    return sentences


def change_between(old: Graph, new: Graph) -> Change:
    """The one edit that would have made `new` of `old`."""
    steps: list[tuple[NodeData | Link | None, NodeData | Link | None]] = [(link, None) for link in old.links.values()]
    steps += [(old.nodes.get(node_id), new.nodes.get(node_id)) for node_id in {**old.nodes, **new.nodes}]
    return Change([*steps, *((None, link) for link in new.links.values())], by_code=True)
