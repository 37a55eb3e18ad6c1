"""`FlowEditor`: the canvas, and the inspector beside it."""

from __future__ import annotations

import itertools
from typing import Any

import ipywidgets

from ...core.errors import BlocksError
from ...core.secrets.redaction import clip
from ...flow import Flow, workspace_of
from ..live import Follower
from ..messages import Command, Notice, ProblemView, Reply, Request, Selection, Toolbar
from ..page import PageSupport
from ..parts import Stack, set_class, shared
from . import filing
from .canvas import Assets, Canvas
from .commands import LONGEST_NOTICE, Commands
from .drawing import LONGEST_MESSAGE, Drawing
from .earlier_runs import EarlierRuns
from .inspector import NodeInspector
from .overview import Overview

MOST_PROBLEMS = 100


class FlowEditor(Stack):
    """A flow's canvas. It is an ipywidgets widget; showing a flow in a cell shows one.

    jb.FlowEditor(flow, height="800px")
    """

    def __init__(self, flow: Flow, *, height: str | None = None) -> None:
        if not isinstance(flow, Flow):
            raise BlocksError(f"A FlowEditor shows a jb.Flow, not {type(flow).__name__}.")
        self._flow, self._commands = flow, Commands(flow)
        self._canvas, self._side = Canvas(), Stack([], "jb-inspector")
        parts = [shared(PageSupport), self._canvas, self._side]
        super().__init__(parts, "jb-root", "jb-editor", layout=ipywidgets.Layout(height=height))
        self._drawing = Drawing(workspace_of(flow))
        self._inspected: object = None
        self._serials = itertools.count()
        self._asking_view = ""
        self._follower = Follower(
            workspace_of(flow), self._draw, lambda: any(each.runner.active for each in self._commands.trail)
        )
        workspace_of(flow).file.listeners.add(self._follower.draw_soon)
        self._canvas.on_msg(self._received)
        self._follower.draw_now()

    def _received(self, _: Any, request: Request, buffers: Any) -> None:
        self._perform(request["command"], request["view"])

    def _perform(self, command: Command, view: str = "") -> None:
        reply = Reply(view=view)
        with self._follower.lock:
            try:
                self._commands.perform(command, reply)
            except (BlocksError, OSError) as error:
                reply["notice"] = Notice(text=clip(str(error), LONGEST_NOTICE), is_error=True, offers=[])
            self._asking_view = view if command["type"] == "select" else ""
            self._follower.draw_now()
            self._asking_view = ""
        if len(reply) > 1:
            self._canvas.send(reply)

    def _draw(self) -> None:
        commands, canvas = self._commands, self._canvas
        if self._drawing.workspace is not commands.shown:
            self._drawing = Drawing(commands.shown, is_sub_flow=len(commands.trail) > 1)
            self._follower.follow(commands.shown)
        graph = self._drawing.graph([each.graph.name for each in commands.trail])
        shared(Assets).refresh()
        selected = [node_id for node_id in commands.selected if node_id in commands.graph.nodes]
        with canvas.hold_sync():
            canvas.graph, canvas.states = dict(graph), self._drawing.states()
            canvas.toolbar, canvas.glimpses = dict(self._toolbar()), self._drawing.glimpses()
            if selected != canvas.selection.get("nodes") or commands.sought is not None:
                canvas.selection = dict(Selection(nodes=selected, view=self._asking_view, serial=next(self._serials)))
        set_class(self, "jb-unrun", commands.shown.runner.last_run is None)
        self._inspect(selected[0] if len(selected) == 1 else None)

    def _toolbar(self) -> Toolbar:
        workspace, history, path = self._commands.shown, self._commands.shown.history(), self._flow.path
        return Toolbar(
            is_running=any(each.runner.active for each in self._commands.trail),
            auto_run=workspace.runner.auto_run,
            can_undo=bool(history.done),
            can_redo=bool(history.undone),
            file=path.name if path and workspace_of(self._flow).file.keeps_saving else None,
            problems=[
                ProblemView(node=node_id, field=field, message=clip(message, LONGEST_MESSAGE))
                for node_id, field, message in self._drawing.problems()[:MOST_PROBLEMS]
            ],
            banner=filing.banner_of(self._flow),
        )

    def _inspect(self, node_id: str | None) -> None:
        commands, workspace = self._commands, self._commands.shown
        node = workspace.graph.nodes.get(node_id or "")
        wanted = (workspace, node and (node.id, node.block.block_type))
        if wanted != self._inspected:
            self._inspected = wanted
            footers = [EarlierRuns(self._flow)] if node is None and workspace is workspace_of(self._flow) else []
            self._side.replace(
                [NodeInspector(workspace, node.id, self._perform) if node else Overview(workspace, *footers)]
            )
        shown = self._side.children[0]
        shown.draw()
        field, commands.sought = commands.sought, None
        if field is not None and isinstance(shown, NodeInspector) and shown.fields is not None:
            shown.fields.seek(field)

    def close(self) -> None:
        if self.comm is not None and hasattr(self, "_follower"):
            self._follower.stop()
            self.layout.close()
        super().close()

    def __repr__(self) -> str:
        return repr(self._flow)
