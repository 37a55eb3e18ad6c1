"""`FlowEditor`: the canvas, and the inspector beside it."""

from __future__ import annotations

import itertools
from typing import Any

import ipywidgets

from ...ai.mcp.browsing import browser
from ...core.errors import BlocksError
from ...core.language import tr
from ...core.secrets.redaction import clip
from ...flow import Flow, workspace_of
from ...formats.imports.readability import draw_closer
from ...formats.python_nodes import code_of
from ...graph.nesting import graphs_in
from ...graph.titles import without_uuids
from ...workspace import Workspace
from ..app.preview import PageSection, Preview
from ..code.review import CodeReview, trust_banner
from ..code.sharing import SharingSection
from ..live import Follower
from ..messages import Command, Notice, Offer, ProblemView, Reply, Request, Selection, Toolbar
from ..page import PageSupport
from ..parts import Stack, set_class, shared
from ..steps.step import on_step
from ..trials.earlier_runs import EarlierRuns
from ..trials.sweep_pane import SweepPane
from . import filing
from .canvas import Assets, Canvas
from .cards.drawing import LONGEST_MESSAGE, Drawing
from .cards.outcomes import Outcomes
from .commands import LONGEST_NOTICE, Commands
from .inspector import NodeInspector
from .levels import levels_down_to
from .node_options import CacheSection
from .overview import Overview
from .problems import Problems, place_of

MOST_PROBLEMS = 100


class FlowEditor(Stack):
    """A flow's canvas. It is an ipywidgets widget; showing a flow in a cell shows one.

    jb.FlowEditor(flow, height="800px")
    """

    _is_document = False

    def __init__(self, flow: Flow, *, height: str | None = None) -> None:
        if not isinstance(flow, Flow):
            raise BlocksError(f"A FlowEditor shows a jb.Flow, not {type(flow).__name__}.")
        self._flow, self._commands = flow, Commands(flow)
        self._canvas, self._side = Canvas(), Stack([], "jb-inspector")
        self._preview = Preview(workspace_of(flow))
        self._review = CodeReview(workspace_of(flow), self._perform)
        self._sweeps = SweepPane(workspace_of(flow), self._share_room)
        parts = [shared(PageSupport), self._canvas, self._side, self._preview, self._review, self._sweeps]
        super().__init__(parts, "jb-root", "jb-editor", layout=ipywidgets.Layout(height=height))
        self._inspected: object = None
        self._serials = itertools.count()
        self._asking_view = ""
        self._root = workspace_of(flow)
        self._problems = Problems(self._root)
        self._drawing, self._outcomes = Drawing(self._root), Outcomes(self._root, self._problems)
        self._only_moved = False
        self._open_inspector(None)  # the browser builds its widgets while the kernel plans a large flow
        self._follower = Follower(self._root, self._draw)
        self._root.file.listeners.add(self._follower.draw_soon)
        self._root.on_notice.add(self._follower.draw_soon)
        browser.on_answer.add(self._follower.draw_soon)
        on_step.add(self._go_to_step)
        self._canvas.on_msg(self._received)
        self._follower.draw_now()

    def _received(self, _: Any, request: Request, buffers: Any) -> None:
        if request["command"]["type"] == "read_code":
            self._review.show()
        elif request["command"]["type"] == "send_again":
            with self._follower.lock:
                self._canvas.send_state()
        else:
            self._perform(request["command"], request["view"])

    def _go_to_step(self, workspace: Workspace, node_id: str, field: str | None) -> None:
        with self._follower.lock:
            if workspace.graph is self._commands.graph:
                self._commands.selected, self._commands.next_field = [node_id], field
                self._follower.draw_now()

    def _perform(self, command: Command, view: str = "") -> None:
        reply = Reply(view=view)
        with self._follower.lock:
            only_moves = command["type"] in ("move", "place") and not self._follower.is_due
            try:
                self._commands.perform(command, reply)
            except (BlocksError, OSError) as error:
                reply["notice"] = Notice(
                    text=clip(without_uuids(str(error), self._root.graph), LONGEST_NOTICE), is_error=True, offers=[]
                )
            self._asking_view = view if command["type"] == "select" else ""
            self._only_moved = only_moves
            self._follower.draw_now()
            self._asking_view = ""
        if len(reply) > 1:
            self._canvas.send(reply)

    def _draw(self) -> None:
        commands, canvas = self._commands, self._canvas
        only_moved, self._only_moved = self._only_moved, False
        commands.leave_what_is_gone()
        self._adopt_layout()
        if self._drawing.workspace is not commands.shown:
            self._drawing, self._outcomes = Drawing(commands.shown), Outcomes(commands.shown, Problems(commands.shown))
            self._follower.follow(commands.shown)
        trail = [self._root.graph.name, *(level.title for level in levels_down_to(commands.shown))]
        graph = self._drawing.graph(trail, commands.scene)
        has_news = self._outcomes.refresh(only_moved=only_moved)
        shared(Assets).refresh()
        selected = [node_id for node_id in commands.selected if node_id in commands.graph.nodes]
        with canvas.hold_sync():
            canvas.show(graph)
            canvas.states, canvas.glimpses = self._outcomes.states, self._outcomes.glimpses
            canvas.toolbar = dict(self._toolbar())
            if selected != canvas.selection.get("nodes") or commands.sought is not None:
                canvas.selection = dict(Selection(nodes=selected, view=self._asking_view, serial=next(self._serials)))
        self._share_room()
        if has_news:
            self._inspect(selected[0] if len(selected) == 1 else None)

    def _share_room(self) -> None:
        run = self._root.runner.last_run
        is_unrun = run is None or (self._root.file.is_unconfirmed and not run._state.restores)
        set_class(self, "jb-unrun", is_unrun and not self._sweeps.is_open)
        set_class(self, "jb-sweeping", self._sweeps.is_open)

    def _adopt_layout(self) -> None:
        if self._root.file.has_foreign_layout:
            self._root.file.has_foreign_layout = False
            for graph in graphs_in(self._root.graph):
                draw_closer(graph)

    def _toolbar(self) -> Toolbar:
        root, history, path = self._root, self._root.history(), self._flow.path
        undo = [Offer(label=tr("Undo"), command={"type": "undo"})] if root.notice_can_be_undone else []
        return Toolbar(
            is_running=bool(root.runner.active),
            auto_run=root.runner.auto_run,
            can_undo=bool(history.done),
            can_redo=bool(history.undone),
            file=path.name if path and root.file.keeps_saving else None,
            is_document=self._is_document,
            name_to_save=filing.name_to_save(self._flow),
            firings_shown=" · ".join(
                filter(None, (each.firing_shown for each in levels_down_to(self._commands.shown)))
            ),
            problems=[
                ProblemView(
                    node=each.node_id,
                    field=each.field,
                    label=clip(place_of(root, each), LONGEST_MESSAGE),
                    message=clip(without_uuids(each.message, root.graph), LONGEST_MESSAGE),
                )
                for each in self._problems.all()[:MOST_PROBLEMS]
            ],
            banner=(root.file.state != "conflict" and trust_banner(root)) or filing.banner_of(self._flow),
            news=Notice(text=clip(root.notice, LONGEST_NOTICE), is_error=False, offers=undo)
            if root.notice
            else self._commands.advice(),
            warning=self._outcomes.warning,
        )

    def _open_inspector(self, node_id: str | None) -> None:
        workspace = self._commands.shown
        node = workspace.graph.nodes.get(node_id or "")
        kind = node and (node.block.block_type, hasattr(node.block, "graph"), code_of(node.block) is None)
        wanted = (workspace, node and node.id, kind)
        if wanted != self._inspected:
            self._inspected = wanted
            is_whole_flow = node is None and workspace is self._root
            footers = self._footers() if is_whole_flow else []
            sweeps = self._sweeps if workspace is self._root else None  # a sub-flow has no runs of its own
            if node is None:
                self._side.replace([Overview(workspace, *footers, offer=sweeps.offer if sweeps else None)])
            else:
                self._side.replace([NodeInspector(workspace, node.id, self._perform, sweeps)])

    def _inspect(self, node_id: str | None) -> None:
        self._open_inspector(node_id)
        commands, shown = self._commands, self._side.children[0]
        shown.draw()
        field, commands.sought = commands.sought, None
        next_field, commands.next_field = commands.next_field, None
        is_new, commands.is_new_node = commands.is_new_node, False
        if field is not None and isinstance(shown, NodeInspector) and shown.fields is not None:
            shown.fields.seek(field)
        elif next_field is not None and isinstance(shown, NodeInspector) and shown.fields is not None:
            shown.fields.go_to(next_field)
        elif is_new and isinstance(shown, NodeInspector):
            shown.focus_first_to_fill()

    def _footers(self) -> list[Any]:
        root = self._root
        sections = [
            CacheSection(root, self._perform),
            PageSection(root, self._preview),
            SharingSection(root, self._perform),
        ]
        return [*sections, EarlierRuns(self._flow)]

    def close(self) -> None:
        if self.comm is not None and hasattr(self, "_follower"):
            self._follower.stop()
            self.layout.close()
        super().close()

    def __repr__(self) -> str:
        return repr(self._flow)
