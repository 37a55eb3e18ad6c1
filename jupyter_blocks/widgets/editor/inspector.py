"""The selected node's form, beside the canvas, and its outputs, under it."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ...core.block.kinds import BlockType
from ...core.language import tr
from ...graph.widget_nodes import WidgetBlock
from ...workspace import Workspace
from ..forms.description import DescriptionFiller
from ..forms.node_fields import NodeFields
from ..markup import join, tag
from ..messages import Command, OnNodes
from ..outputs.node_outputs import NodeOutputs
from ..outputs.viewers.rich import WidgetViewer
from ..page import Panel
from ..parts import Stack, button


class NodeInspector(Stack):
    def __init__(self, workspace: Workspace, node_id: str, perform: Callable[[Command], object]) -> None:
        self._workspace, self._node_id = workspace, node_id
        self._title = Panel("jb-title")
        self.fields: NodeFields | None = None
        block = workspace.graph.node(node_id).block
        parts: list[Any] = [self._title]
        outputs = []
        if isinstance(block, WidgetBlock):
            viewer = WidgetViewer()
            parts.append(viewer)
            if viewer.takes(block.widget):
                viewer.show(block.widget)
        else:
            self.fields = NodeFields(workspace, node_id)
            parts.append(self.fields)
        if self.fields is not None and block.block_type is not BlockType.NOTE:
            run = button(
                tr("Run up to here"), lambda: perform(OnNodes(type="run_upto", nodes=[node_id])), "jb-icon-run"
            )
            actions = [run]
            if hasattr(block, "graph"):
                actions.append(button(tr("Open sub-flow"), lambda: perform(OnNodes(type="enter", nodes=[node_id]))))
            filler = DescriptionFiller(workspace, node_id, self.fields)
            parts += [Stack([*actions, filler.button], "jb-actions"), filler]
            not_yet = Panel(
                "jb-vacant", value=tag("div", tr("Its outputs show here once it has run."), class_="jb-help")
            )
            outputs = [NodeOutputs(workspace, node_id), not_yet]
        super().__init__([Stack(parts, "jb-form", "jb-side"), Stack(outputs, "jb-bottom")], "jb-panes")

    def draw(self) -> None:
        node = self._workspace.graph.nodes.get(self._node_id)
        if node is None:
            return
        if isinstance(node.block, WidgetBlock):
            name, description, code = node.block.label, tr("A widget, wired in a cell."), None
        else:
            (name, description), code = node.block.info(), tag("code", node.id)
        self._title.value = join(
            tag("div", node.title or name, code, class_="jb-name"),
            description and tag("div", description, class_="jb-help"),
        )
