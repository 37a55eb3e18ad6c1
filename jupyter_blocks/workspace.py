"""`Workspace`: the parts of one flow, put together. `Flow` is its public face, and the views work on it."""

from __future__ import annotations

import contextlib
from collections.abc import Collection, Iterator, Mapping
from typing import Any

from .ai.mcp.following import ToolFollower
from .core.block.base import Block
from .core.kernel import before_cell, running_cell
from .core.language import tr
from .core.listeners import Listeners
from .core.services import Services
from .engine.results.records import NodeRecord, NodeStatus
from .engine.runner import Runner
from .engine.sub_flow import SubFlowBlock
from .formats.flow_file.file import FlowFile
from .formats.flow_file.fragments import copy_nodes, paste_nodes
from .formats.placeholder import Reviver
from .formats.trusting import trust
from .graph.edits.copying import Clipping
from .graph.edits.from_code import Claims, add_from_code
from .graph.edits.redefining import Redefiner
from .graph.edits.undo import UndoHistory
from .graph.graph import Graph
from .graph.widget_nodes import WidgetWatcher
from .news import News
from .regrouping import group, ungroup


class Workspace:
    """A graph's listeners are held weakly, so this is what keeps them alive. Each sub-flow has one of its own."""

    def __init__(self, graph: Graph, services: Services) -> None:
        self.graph, self.services = graph, services
        self.news = News(graph)
        self._redefiner = Redefiner(graph)
        self._widget_watcher = WidgetWatcher(graph)
        self.runner = Runner(graph, services)
        self._reviver = Reviver(graph)
        self._tool_follower = ToolFollower(graph, self.news.tell)
        self.file = FlowFile(graph, self._new_sub_flow, self.runner.catch_up)
        self._history: UndoHistory | None = None
        self._claims: Claims | None = None
        self._block: Block | None = None
        self._redefiner.on_news.add(self.news.tell)
        self.runner.on_start.add(self.file.confirm)
        self.file.on_replace.add(self._start_afresh)

    def as_block(self) -> Block:
        self.runner.catch_up()
        self._block = (self._block or SubFlowBlock(self)).current_version()
        return self._block

    def sub_flow(self, node_id: str) -> Workspace | None:
        """That of the flow behind a node, if there is one."""
        block = self.graph.node(node_id).block
        return block.owner if isinstance(block, SubFlowBlock) and isinstance(block.owner, Workspace) else None

    def _new_sub_flow(self, graph: Graph) -> Block:
        inner = Workspace(graph, self.services)
        inner._redefiner.on_news.add(self.news.tell)
        return inner.as_block()

    # Editing

    def history(self) -> UndoHistory:
        """Edits are recorded from the first call on. A plain script never asks, and keeps no removed table alive."""
        if self._history is None:
            self._history = UndoHistory(self.graph, self.runner.catch_up)
            self.news.follow(self._history)
        return self._history

    def opened(self) -> None:
        """`Flow.open` has given this flow, so the code that built it may be about to run again."""
        self.history()
        self._claims = self._claims or Claims(self.graph)
        self._claims.release()
        self.news.end_code()
        before_cell.add(self._claims.release)

    def add(self, block: Block, node_id: str | None, keywords: Mapping[str, Any]) -> str:
        """What `flow.add` does."""
        if self._claims is None:
            return add_from_code(self.graph, block, node_id, keywords)
        cell, is_guess = running_cell(), False
        if node_id is None:
            node_id, is_guess = self._claims.find(block, keywords, cell)
        is_new = not isinstance(node_id, str) or node_id not in self.graph.nodes
        node_id = add_from_code(self.graph, block, node_id, keywords)
        self._claims.claim(node_id, cell)
        self.news.added_to_file(node_id, is_new=is_new)
        if is_guess:
            self.news.tell(
                [
                    tr(
                        "flow.add with no id changed {node}, which code added before. To add another, give an id.",
                        node=node_id,
                    )
                ]
            )
        return node_id

    @contextlib.contextmanager
    def code_edit(self) -> Iterator[None]:
        """An edit by one of the other calls of `Flow` and `Node`."""
        self.runner.catch_up()
        with self.graph.edit(by_code=True):
            yield
        self.news.warn()

    def group(self, node_ids: Collection[str]) -> str:
        self.runner.catch_up()
        return group(self.graph, node_ids, self._new_sub_flow)

    def ungroup(self, node_id: str) -> list[str]:
        self.runner.catch_up()
        return ungroup(self.graph, node_id, self._new_sub_flow)

    def duplicate(self, node_ids: Collection[str], offset: tuple[float, float] = (0, 0)) -> list[str]:
        """Copy nodes with the wires into them."""
        self.runner.catch_up()
        clipping = Clipping(self.graph, node_ids, self._new_sub_flow)
        return clipping.paste(self.graph, self._new_sub_flow, offset, with_inputs=True)

    def copy(self, node_ids: Collection[str]) -> str:
        self.runner.catch_up()
        return copy_nodes(self.graph, node_ids, self._new_sub_flow)

    def paste(self, text: str, offset: tuple[float, float] = (0, 0)) -> list[str]:
        return paste_nodes(self.graph, text, self._new_sub_flow, offset)

    def trust(self, digests: Collection[str] | None = None) -> None:
        """Run the code that came with the flow: that with these digests, which a person has read, or else all."""
        trust(self.graph, digests)
        self.runner.catch_up()

    def _start_afresh(self) -> None:
        self.runner.auto_run = False
        self.runner.stop()
        self.runner.restorer.open()
        self.news.forget()
        if self._history is not None:
            self._history.clear()  # undoing would put parts of what was here before into the file

    # What the views show

    @property
    def notice(self) -> str:
        return self.news.text

    @property
    def notice_can_be_undone(self) -> bool:
        return self.news.can_be_undone

    @property
    def on_notice(self) -> Listeners[[]]:
        return self.news.on_change

    def dismiss_notice(self) -> None:
        self.news.dismiss()

    @property
    def outermost(self) -> Workspace:
        """The flow whose runs `records` come from. It is another one for a sub-flow that is open in an editor."""
        return self

    def path_of(self, node_id: str) -> str:
        """What the runs of the outermost flow call the node."""
        return node_id

    def ids_down_to(self, node_id: str) -> tuple[str, ...]:
        """The parts of that path. An id may hold a slash itself."""
        return (node_id,)

    @property
    def records(self) -> Mapping[str, NodeRecord]:
        return self.runner.results.records

    def statuses(self, node_ids: Collection[str]) -> dict[str, NodeStatus]:
        self.outermost.runner.restore()
        changed = self.runner.results.changed(self.runner.plan()) if self.records else set()
        return {node_id: self._status(node_id, changed) for node_id in node_ids}

    def _status(self, node_id: str, changed: set[str]) -> NodeStatus:
        record = self.records.get(node_id)
        if record is None:
            return "stale" if node_id in self.runner.results.held_back else "idle"
        return "stale" if node_id in changed and record.status not in ("running", "review") else record.status
