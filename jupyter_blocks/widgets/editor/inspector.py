"""The selected node's form, beside the canvas, and its outputs, under it."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ...core.block.kinds import BlockType
from ...core.language import tr
from ...formats.placeholder import MissingBlock
from ...formats.python_nodes import code_of
from ...graph.titles import is_readable
from ...graph.widget_nodes import WidgetBlock
from ...workspace import Workspace
from ..code.box import CodeSection
from ..code.review import listing, origin_of
from ..forms.description import DescriptionFiller
from ..forms.focus import focus
from ..forms.node_fields import NodeFields
from ..forms.row_trial import row_trial
from ..markup import join, tag
from ..messages import Command, OnNodes
from ..outputs.node_outputs import NodeOutputs
from ..outputs.viewers.rich import WidgetViewer
from ..page import Panel
from ..parts import Stack, button
from ..steps.inserting import InsertionOffer
from ..trials.sweep_pane import SweepPane
from .node_options import NodeOptions


class NodeInspector(Stack):
    def __init__(
        self, workspace: Workspace, node_id: str, perform: Callable[[Command], object], sweeps: SweepPane | None
    ) -> None:
        self._workspace, self._node_id = workspace, node_id
        self._title = Panel("jb-title")
        self.fields: NodeFields | None = None
        self._options: NodeOptions | None = None
        block = workspace.graph.node(node_id).block
        self._insertion = InsertionOffer(workspace.graph, node_id)
        parts: list[Any] = [self._title, self._insertion]
        outputs = []
        self._code = None if code_of(block) is None else CodeSection(workspace, node_id, perform)
        if self._code is not None:
            parts.append(self._code)
        if isinstance(block, WidgetBlock):
            viewer = WidgetViewer()
            parts.append(viewer)
            if viewer.takes(block.widget):
                viewer.show(block.widget)
        else:
            self.fields = NodeFields(workspace, node_id, offer=sweeps.offer if sweeps else None)
            parts.append(self.fields)
        if self.fields is not None and block.block_type is not BlockType.NOTE:
            self._options = NodeOptions(workspace, node_id)
            run = button(
                tr("Run up to here") if workspace is workspace.outermost else tr("Run this sub-flow"),
                lambda: perform(OnNodes(type="run_upto", nodes=[node_id])),
                "jb-icon-run",
            )
            trials = row_trial(workspace, node_id, self.fields)
            actions = [run]
            if hasattr(block, "graph"):
                actions.append(button(tr("Open sub-flow"), lambda: perform(OnNodes(type="enter", nodes=[node_id]))))
                actions.append(button(tr("Ungroup"), lambda: perform(OnNodes(type="ungroup", nodes=[node_id]))))
            if sweeps is not None and sweeps.can_vary(node_id):
                actions.append(button(tr("Try several values"), lambda: sweeps.open_for(node_id), "jb-icon-sweep"))
            filler = DescriptionFiller(workspace, node_id, self.fields)
            parts += [Stack([each.button], "jb-actions") for each in trials]
            parts += [self._options, Stack([*actions, filler.button], "jb-actions"), filler]
            not_yet = Panel(
                "jb-vacant", value=tag("div", tr("Its outputs show here once it has run."), class_="jb-help")
            )
            outputs = [*trials, NodeOutputs(workspace, node_id), not_yet]
        super().__init__([Stack(parts, "jb-form", "jb-side"), Stack(outputs, "jb-bottom")], "jb-panes")

    def focus_first_to_fill(self) -> None:
        """The first required field that has neither value nor wire; else the first that has no wire."""
        if self._code is not None:
            focus(self._code)
        if self.fields is None or self._code is not None:
            return
        fields, unset = self.fields.fields, self.fields.unset()
        free = [name for name in fields.rows if name not in fields.wired]
        empty = [name for name in free if name in unset and fields.specs[name].required]
        if free:
            focus(fields.rows[(empty or free)[0]])

    def draw(self) -> None:
        node = self._workspace.graph.nodes.get(self._node_id)
        if node is None:
            return
        self._insertion.draw()
        if self._options is not None:
            self._options.draw()
        if isinstance(node.block, WidgetBlock):
            name, description, code = node.block.label, tr("A widget, wired in a cell."), None
        else:
            (name, description), code = node.block.info(), tag("code", node.id) if is_readable(node.id) else None
        recipe = node.block.recipe if isinstance(node.block, MissingBlock) and self._code is None else None
        if self._code is not None:
            self._code.draw()
            description = "" if isinstance(node.block, MissingBlock) else description
        elif isinstance(node.block, MissingBlock) and node.block.awaits_trust:
            description = tr("It takes code from the file, which you have not trusted yet.")
        elif isinstance(node.block, MissingBlock):
            description += " " + tr("Or right-click its card, and replace it by another block.")
        is_off = node.block.disabled and not isinstance(node.block, MissingBlock)
        self._title.value = join(
            tag("div", node.title or name, code, class_="jb-name"),
            description and tag("div", description, class_="jb-help"),
            is_off and tag("div", node.block.why_disabled, class_="jb-error", role="alert"),
            recipe and (listing(recipe.script) if recipe.script else origin_of(recipe)),
        )
