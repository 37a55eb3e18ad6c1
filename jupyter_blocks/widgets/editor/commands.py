"""Carrying out the canvas's commands."""

from __future__ import annotations

import contextlib
import warnings
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from ...core.errors import EditError, FlowError, FlowFileWarning
from ...core.language import tr
from ...core.registry.registry import registry
from ...core.secrets.redaction import clip
from ...engine.runner import Runner
from ...flow import Flow, workspace_of
from ...graph.data import End, Link
from ...graph.edits.copying import move_clear_of
from ...graph.edits.drawn_wires import attach, describe_input, draw_wire
from ...graph.edits.links import set_static
from ...graph.edits.nodes import add_node, change_node, move_nodes, remove_all
from ...graph.edits.replacing import replace_block
from ...graph.graph import Graph
from ...workspace import Workspace
from ..messages import Command, LinkView, LooseEnd, Notice, Offer, Remove, Reply
from . import filing
from .drawing import end_of, link_view

COPY_OFFSET = (40, 40)
LONGEST_NOTICE = 1_000


class Commands:
    """Holds where the editor is: which flow or sub-flow it shows, and what is selected there."""

    def __init__(self, flow: Flow) -> None:
        self.flow = flow
        self.root = workspace_of(flow)
        self.trail = [self.root]
        self.selected: list[str] = []
        self.sought: str | None = None
        """The field of the selected node to bring into view."""
        self._reply = Reply(view="")
        self.root.history()

    @property
    def shown(self) -> Workspace:
        return self.trail[-1]

    @property
    def runner(self) -> Runner:
        return self.shown.runner

    @property
    def graph(self) -> Graph:
        return self.shown.graph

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
            node_id = add_node(self.graph, chosen, None, {})
            self.on_move({node_id: position})
            if wire is not None:
                self.on_attach(wire, node_id)
                if not wire["is_source"]:
                    describe_input(self.graph, node_id, end_of(wire["end"]))
        self.selected = [node_id]

    def on_remove(self, nodes: list[str], links: list[LinkView]) -> None:
        remove_all(self.graph, nodes, [link for link in map(self._link, links) if link])

    def on_move(self, positions: dict[str, Sequence[float]]) -> None:
        move_nodes(self.graph, positions)

    def on_place(self, positions: dict[str, Sequence[float]]) -> None:
        move_nodes(self.graph, positions, by_user=False)

    def on_rename(self, node: str, text: str) -> None:
        title = text.strip() or None
        if title != self.graph.node(node).title:
            change_node(self.graph, node, title=title)

    def on_replace(self, node: str, text: str) -> None:
        with _noting():  # that the pins differ from the file's is no news here
            dropped = replace_block(self.graph, node, registry.get(text))
        if dropped:
            names = ", ".join(
                f"{link.source} → {link.target}" for link in dropped if link.source.node_id in self.graph.nodes
            )
            self._say(tr("Wires that no longer fit were removed: {wires}", wires=names), _offer_undo())

    def on_copy(self, nodes: list[str]) -> None:
        self._reply["clipboard"] = self.shown.copy(nodes)

    def on_paste(self, text: str) -> None:
        graph = self.graph
        with _noting(self._say), graph.edit():
            taken = {node.position for node in graph.nodes.values() if node.position}
            self.selected = self.shown.paste(text, COPY_OFFSET)
            move_clear_of(graph, self.selected, taken, COPY_OFFSET)

    def on_duplicate(self, nodes: list[str]) -> None:
        self.selected = self.shown.duplicate(nodes, COPY_OFFSET)

    def on_undo(self) -> None:
        self.shown.history().undo()

    def on_redo(self) -> None:
        self.shown.history().redo()

    # Wires

    def _link(self, view: LinkView) -> Link | None:
        return self.graph.links.get((end_of(view["source"]), end_of(view["target"])))

    def on_connect(self, link: LinkView) -> None:
        existing = self._link(link)
        if existing:
            if link["static"] != bool(existing.static):
                set_static(self.graph, existing, link["static"] or None)
            return
        target = end_of(link["target"])
        draw_wire(self.graph, end_of(link["source"]), target, link["static"] or None)
        self._mention_merge(target)

    def on_attach(self, wire: LooseEnd, node: str) -> None:
        self._mention_merge(attach(self.graph, end_of(wire["end"]), node, is_source=wire["is_source"]))

    def _mention_merge(self, target: End) -> None:
        """A second wire into a pin adds to the first, where people may have meant it to take its place."""
        *earlier, _ = [link for link in self.graph.inbound(target.node_id) if link.target == target]
        if earlier and target.pin and not self.graph.node(target.node_id).block.input_pins[target.pin].reducer:
            command = Remove(type="remove", nodes=[], links=[link_view(link) for link in earlier])
            text = tr("{pin} now takes values from {count} wires.", pin=target, count=len(earlier) + 1)
            self._say(text, Offer(label=tr("Keep only the new one"), command=command))

    # Sub-flows

    def on_group(self, nodes: list[str]) -> None:
        self.selected = [self.shown.group(nodes)]

    def on_enter(self, nodes: list[str]) -> None:
        inner = self.shown.sub_flow(nodes[0])
        if inner is None:
            raise EditError(tr("{node} is not a sub-flow.", node=nodes[0]))
        inner.history()
        self.trail, self.selected = [*self.trail, inner], []

    def on_leave(self, number: int) -> None:
        self.trail, self.selected = self.trail[: max(1, number)], []

    # Running

    def on_run(self, **options: Any) -> None:
        under_way = [run for run in list(self.runner.active) if not run._state.is_stopping]
        try:
            run = self.runner.start_or_join(**options)
        except FlowError as error:
            refused = {failure.node_id for failure in error.run.errors}
            steps = (step for step in self.runner.plan().steps.values() if step.id in refused)
            problem = next((each for step in steps for each in step.problems({})), None)
            if problem:
                self.on_seek(problem.node_id, problem.field)
            first, *reasons = str(error).split("\n")
            self._say(" ".join([first, *reasons[:1]]), is_error=True)
        else:
            if run in under_way:
                self._say(tr("This is waiting for a review.") if run.reviews else tr("This is already running."))
            elif "upto" in options and (run is None or not run._own_records()):
                self._say(tr("This node and those above it are up to date."))
            elif run is None or not run._own_records():
                self._say(tr("Everything is up to date."), Offer(label=tr("Run all"), command={"type": "run_all"}))
            elif "upto" in options and any(each._state.is_stopping for each in under_way):
                self._say(tr("The run in progress was stopped, since this one needs the same nodes."))

    def on_run_all(self) -> None:
        self.on_run(everything=True)

    def on_run_upto(self, nodes: list[str]) -> None:
        self.on_run(upto=nodes[0])

    def on_stop(self) -> None:
        for workspace in self.trail:
            workspace.runner.stop()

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
        self.root.file.attach(path)
        self._say(
            tr("Saved. To have it back after a restart, make the flow with {code}", code=filing.code_to_open(path))
        )

    def on_open(self, text: str) -> None:
        with _noting(self._say):
            self.root.file.replace_with(text.strip())
        self.on_leave(1)

    def on_overwrite(self) -> None:
        self.root.file.overwrite()

    def on_reload(self) -> None:
        with _noting(self._say):
            self.root.file.reload()
        self.on_leave(1)


@contextlib.contextmanager
def _noting(say: Callable[..., None] | None = None) -> Iterator[None]:
    """Warnings about a flow file would otherwise go to no cell."""
    with warnings.catch_warnings(record=True, action="always", category=FlowFileWarning) as caught:
        yield
    notes = [str(each.message) for each in caught if each.category is FlowFileWarning]
    if say and notes:
        say(clip(" ".join(notes), LONGEST_NOTICE), is_error=True)


def _offer_undo() -> Offer:
    return Offer(label=tr("Undo"), command={"type": "undo"})
