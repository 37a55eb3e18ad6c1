"""Carrying out the canvas's commands."""

from __future__ import annotations

import contextlib
import warnings
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from ...core.errors import EditError, FlowError
from ...core.language import tr
from ...core.registry.registry import registry
from ...core.secrets.redaction import clip
from ...engine.runner import Runner, runner_of
from ...engine.sub_flow import SubFlowBlock
from ...flow import Flow
from ...formats.encoding.notices import FlowFileWarning
from ...formats.flow_file.fragments import copy_nodes, paste_nodes
from ...graph import edits, wiring
from ...graph.data import End, Link
from ...graph.graph import Graph
from ...graph.undo import history_of
from ...graph.widget_nodes import is_hidden
from ..messages import Command, LinkView, LooseEnd, Notice, Offer, Remove, Reply
from . import editing, filing
from .drawing import end_of, link_view
from .grouping import group

COPY_OFFSET = (40, 40)
LONGEST_NOTICE = 1_000


class Commands:
    """Holds where the editor is: which flow or sub-flow it shows, and what is selected there."""

    def __init__(self, flow: Flow) -> None:
        self.flow = flow
        self.trail = [flow._runner]
        self.selected: list[str] = []
        self.sought: str | None = None
        """The field of the selected node to bring into view."""
        self._reply = Reply(view="")
        history_of(flow._graph)

    @property
    def runner(self) -> Runner:
        return self.trail[-1]

    @property
    def graph(self) -> Graph:
        return self.runner.graph

    def perform(self, command: Command, reply: Reply) -> None:
        self._reply = reply
        self.runner.catch_up()
        arguments: dict[str, Any] = {**command}
        getattr(self, f"on_{arguments.pop('type')}")(**arguments)

    def _say(self, text: str, *offers: Offer, is_error: bool = False) -> None:
        self._reply["notice"] = Notice(text=text, is_error=is_error, offers=list(offers))

    # Nodes

    def on_select(self, nodes: list[str]) -> None:
        self.selected = nodes

    def on_seek(self, node: str, text: str) -> None:
        self.selected, self.sought = [node], text

    def on_add(self, block: str, position: Sequence[float], wire: LooseEnd | None) -> None:
        chosen = registry.get(block)
        with self.graph.edit():
            node_id = edits.add_node(self.graph, chosen, None, {})
            self.on_move({node_id: position})
            if wire is not None:
                self.on_attach(wire, node_id)
                if not wire["is_source"]:
                    editing.describe_input(self.graph, node_id, end_of(wire["end"]))
        self.selected = [node_id]

    def on_remove(self, nodes: list[str], links: list[LinkView]) -> None:
        graph = self.graph
        with graph.edit():
            wiring.unlink(graph, [link for view in links if (link := self._link(view))])
            for node_id in nodes:
                if node_id in graph.nodes and is_hidden(graph.nodes[node_id]):
                    wiring.unlink(graph, graph.inbound(node_id) + graph.outbound(node_id))
                elif node_id in graph.nodes:
                    edits.remove_node(graph, node_id)

    def on_move(self, positions: dict[str, Sequence[float]], *, by_user: bool = True) -> None:
        with self.graph.edit(by_user=by_user):
            for node_id, (x, y) in positions.items():
                node, position = self.graph.nodes.get(node_id), (round(x), round(y))
                if node is not None and node.position != position and (by_user or node.position is None):
                    edits.change_node(self.graph, node_id, position=position)

    def on_place(self, positions: dict[str, Sequence[float]]) -> None:
        self.on_move(positions, by_user=False)

    def on_rename(self, node: str, text: str) -> None:
        title = text.strip() or None
        if title != self.graph.node(node).title:
            edits.change_node(self.graph, node, title=title)

    def on_replace(self, node: str, text: str) -> None:
        with _noting():  # that the pins differ from the file's is no news here
            dropped = editing.replace_block(self.graph, node, registry.get(text))
        if dropped:
            names = ", ".join(
                f"{link.source} → {link.target}" for link in dropped if link.source.node_id in self.graph.nodes
            )
            self._say(tr("Wires that no longer fit were removed: {wires}", wires=names), _offer_undo())

    def on_copy(self, nodes: list[str]) -> None:
        self._reply["clipboard"] = copy_nodes(self.graph, nodes)

    def on_paste(self, text: str) -> None:
        graph = self.graph
        with _noting(self._say), graph.edit():
            taken = {node.position for node in graph.nodes.values()} - {None}
            self.selected = paste_nodes(graph, text, COPY_OFFSET)
            while True:  # a second paste must not hide the first
                places = {id: position for id in self.selected if (position := graph.nodes[id].position)}
                if taken.isdisjoint(places.values()):
                    break
                self.on_move({id: (x + COPY_OFFSET[0], y + COPY_OFFSET[1]) for id, (x, y) in places.items()})

    def on_duplicate(self, nodes: list[str]) -> None:
        self.selected = editing.duplicate(self.graph, nodes, COPY_OFFSET)

    def on_undo(self) -> None:
        history_of(self.graph).undo()

    def on_redo(self) -> None:
        history_of(self.graph).redo()

    # Wires

    def _link(self, view: LinkView) -> Link | None:
        return self.graph.links.get((end_of(view["source"]), end_of(view["target"])))

    def on_connect(self, link: LinkView) -> None:
        existing = self._link(link)
        if existing:
            if link["static"] != bool(existing.static):
                with self.graph.edit():
                    self.graph.swap(existing, existing._replace(static=link["static"] or None))
            return
        editing.connect(self.graph, end_of(link["source"]), target := end_of(link["target"]), link["static"] or None)
        self._mention_merge(target)

    def on_attach(self, wire: LooseEnd, node: str) -> None:
        self._mention_merge(editing.attach(self.graph, end_of(wire["end"]), node, is_source=wire["is_source"]))

    def _mention_merge(self, target: End) -> None:
        """A second wire into a pin adds to the first, where people may have meant it to take its place."""
        *earlier, _ = [link for link in self.graph.inbound(target.node_id) if link.target == target]
        if earlier and target.pin and not self.graph.node(target.node_id).block.input_pins[target.pin].reducer:
            command = Remove(type="remove", nodes=[], links=[link_view(link) for link in earlier])
            text = tr("{pin} now takes values from {count} wires.", pin=target, count=len(earlier) + 1)
            self._say(text, Offer(label=tr("Keep only the new one"), command=command))

    # Sub-flows

    def on_group(self, nodes: list[str]) -> None:
        self.selected = [group(self.runner, nodes)]

    def on_enter(self, nodes: list[str]) -> None:
        block = self.graph.node(nodes[0]).block
        if not isinstance(block, SubFlowBlock):
            raise EditError(tr("{node} is not a sub-flow.", node=nodes[0]))
        history_of(block.graph)
        self.trail, self.selected = [*self.trail, runner_of(block.graph)], []

    def on_leave(self, number: int) -> None:
        self.trail, self.selected = self.trail[: max(1, number)], []

    # Running

    def on_run(self, **options: Any) -> None:
        if self.runner.active:
            self.runner.stop()
        try:
            run = self.runner.start(**options)
        except FlowError as error:
            refused = {failure.node_id for failure in error.run.errors}
            problem = next((each for each in self.runner.problems() if each.node_id in refused), None)
            if problem:
                self.on_seek(problem.node_id, problem.field)
            first, *reasons = str(error).split("\n")
            self._say(" ".join([first, *reasons[:1]]), is_error=True)
        else:
            if not run._scheduler.to_run:
                self._say(tr("Everything is up to date."), Offer(label=tr("Run all"), command={"type": "run_all"}))

    def on_run_all(self) -> None:
        self.on_run(everything=True)

    def on_run_upto(self, nodes: list[str]) -> None:
        self.on_run(upto=nodes[0])

    def on_stop(self) -> None:
        for runner in self.trail:
            runner.stop()

    def on_auto_run(self, number: int) -> None:
        self.runner.auto_run = bool(number)
        self.runner.on_activity.notify()
        self.runner.update_unasked()

    # Files

    def on_copy_python(self) -> None:
        self._reply["clipboard"] = self.flow.to_python()

    def on_list_files(self) -> None:
        self._reply["files"] = filing.flow_files()

    def on_save(self, text: str) -> None:
        name = text.strip()
        if not name:
            raise EditError(tr("Type a name for the file."))
        path = filing.path_for(name, self.flow)
        self.flow._file.attach(path)
        self._say(
            tr("Saved. To have it back after a restart, make the flow with {code}", code=filing.code_to_open(path))
        )

    def on_open(self, text: str) -> None:
        with _noting(self._say):
            self.flow._file.replace_with(text.strip())
        self.on_leave(1)

    def on_overwrite(self) -> None:
        self.flow._file.overwrite()

    def on_reload(self) -> None:
        with _noting(self._say):
            self.flow._file.reload()
        self.on_leave(1)


@contextlib.contextmanager
def _noting(say: Callable[..., None] | None = None) -> Iterator[None]:
    """Warnings about a flow file would otherwise go to no cell."""
    with warnings.catch_warnings(record=True, action="always", category=FlowFileWarning) as caught:
        yield
    if say and (notes := [str(each.message) for each in caught if each.category is FlowFileWarning]):
        say(clip(" ".join(notes), LONGEST_NOTICE), is_error=True)


def _offer_undo() -> Offer:
    return Offer(label=tr("Undo"), command={"type": "undo"})
