"""What a form shows of the wires into its node."""

from __future__ import annotations

from typing import Any

from ...core.language import tr
from ...core.schemas.fields import UNSET
from ...core.secrets.redaction import MASK, clip, redact
from ...core.types.values import brief
from ...graph.data import Link
from ...graph.edits.links import unlink
from ...graph.parts import select
from ...graph.widget_nodes import VALUE, is_hidden
from ...graph.wiring import describe
from ...workspace import Workspace
from ..markup import join, tag
from ..page import Panel
from ..parts import Stack, button
from .focus import focus

LONGEST_GLIMPSE = 120
MOST_COLUMNS = 2_000


def latest_on(workspace: Workspace, link: Link) -> Any:
    """The last value that travelled along a link, or UNSET."""
    source = workspace.graph.nodes.get(link.source.node_id)
    if source is not None and is_hidden(source):
        return source.values[VALUE]
    record = workspace.records.get(link.source.node_id)
    kept = record.kept.get(link.source.pin or "") if record else None
    if kept is None or not kept.entries:
        return UNSET
    value = select(kept.entries[-1][0], link.source.path)
    return UNSET if value is None and link.source.path else value


class Wire(Stack):
    """Says where a field's value comes from and what last arrived, and can unwire it."""

    def __init__(self, workspace: Workspace, link: Link, control: Any) -> None:
        self._workspace, self._link, self._control = workspace, link, control
        self._text = Panel("jb-wire-text", "jb-icon-wire")
        super().__init__([self._text, button(tr("Unwire"), self._unwire, "jb-quiet")], "jb-wire")

    def draw(self, *, is_secret: bool, is_extra: bool) -> None:
        """`is_extra` if an earlier wire ends at the same place, and the pin does not gather."""
        link, value = self._link, latest_on(self._workspace, self._link)
        shown = MASK if is_secret else clip(value, LONGEST_GLIMPSE) if isinstance(value, str) else brief(value)
        part = f"{link.target.label} ← " if link.target.path else ""
        self._text.value = join(
            tag("span", part, tr("From {source}", source=describe(self._workspace.graph, link.source))),
            value is not UNSET and tag("span", shown, class_="jb-arrived"),
            is_extra and tag("span", tr("The node runs for each of these wires."), class_="jb-help"),
        )

    def _unwire(self) -> None:
        graph = self._workspace.graph
        with graph.edit():
            link = graph.links.get((self._link.source, self._link.target))
            if link:
                unlink(graph, [link])
        focus(self._control)


def is_frame(value: Any) -> bool:
    return hasattr(type(value), "columns") and hasattr(value, "shape")


def columns_of(values: list[Any]) -> list[str]:
    """The column names of the first table among `values`."""
    table = next(filter(is_frame, values), None)
    return [] if table is None else [redact(str(column)) for column in list(table.columns)[:MOST_COLUMNS]]
