"""Carrying out the canvas's commands."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence
from typing import Any

from ...ai.mcp.browsing import browser
from ...core.block.base import Block
from ...core.errors import EditError, FlowError
from ...core.language import tr
from ...core.registry.callables import block_at
from ...core.registry.registry import registry
from ...core.secrets.redaction import clip
from ...engine.runner import Runner
from ...flow import Flow, workspace_of
from ...formats.encoding.notices import caught_notes
from ...formats.flow_file.disk import resolved
from ...formats.python_nodes import FIRST_CODE, code_of, fault_of, python_block
from ...graph.data import End, Link
from ...graph.edits.copying import move_clear_of
from ...graph.edits.drawn_wires import attach, describe_input, draw_wire, name_output, rename_entry
from ...graph.edits.links import set_static
from ...graph.edits.nodes import add_node, change_node, keep_if_it_asks_a_model, move_nodes, remove_all
from ...graph.edits.redefining import rewrite
from ...graph.edits.replacing import replace_block
from ...graph.graph import Graph
from ...graph.titles import short_name, without_uuids
from ...graph.wiring import describe
from ...workspace import Workspace
from ..code.sharing import left_behind, offer_to_include
from ..messages import Command, EndView, LinkView, LooseEnd, Notice, Offer, Remove, Reply
from ..starters.dropped_files import add_readers
from ..starters.flows import add_starter
from . import filing
from .cards.drawing import end_of, link_view
from .catalogue import PYTHON
from .levels import level_of_graph, levels_down_to, locate, opened
from .mcp_entries import choose_server
from .problems import place_of

COPY_OFFSET = (40, 40)
LONGEST_NOTICE = 1_000


class Commands:
    """Holds where the editor is: which flow or sub-flow it shows, and what is selected there."""

    def __init__(self, flow: Flow) -> None:
        self.flow = flow
        self.root = workspace_of(flow)
        self.shown = self.root
        self.scene = 0
        """Counts the times that another level or another file took the canvas."""
        self.selected: list[str] = []
        self.sought: str | None = None
        """The field of the selected node to bring into view, with its errors."""
        self.next_field: str | None = None
        """The field of the selected node that a step has left to fill in."""
        self.is_new_node = False
        """Whether the selected node was just added, so that its form is what people want next."""
        self.reminder: Notice | None = None
        """Shown until it is dismissed."""
        self._has_declined = False
        self._reply = Reply(view="")
        self._is_fresh_import = False
        self.root.history()
        self.root.file.on_replace.add(self._file_replaced)

    @property
    def runner(self) -> Runner:
        """A sub-flow gets its inputs from the flow around it, so it is always the whole flow that runs."""
        return self.root.runner

    @property
    def graph(self) -> Graph:
        return self.shown.graph

    def perform(self, command: Command, reply: Reply) -> None:
        self._reply = reply
        self.runner.catch_up()
        self.leave_what_is_gone()
        arguments: dict[str, Any] = {**command}
        getattr(self, f"on_{arguments.pop('type')}")(**arguments)

    def _say(self, text: str, *offers: Offer, is_error: bool = False) -> None:
        self._reply["notice"] = Notice(text=text, is_error=is_error, offers=list(offers))

    @contextlib.contextmanager
    def _noting(self, *, is_news: bool = True) -> Iterator[None]:
        """Warnings about a flow file would otherwise go to no cell."""
        with caught_notes() as caught:
            yield
        notes = "\n".join(caught).removesuffix(self.root.file.message).strip()  # the banner says that
        if is_news and notes:
            self._say(without_uuids(clip(notes, LONGEST_NOTICE), self.root.graph), is_error=True)

    # Nodes

    def on_select(self, nodes: list[str]) -> None:
        self.selected = nodes

    def on_seek(self, node: str, text: str) -> None:
        """`node` is a path from the outermost flow."""
        level, node_id = locate(self.root, node) or (self.shown, node)
        self._show(level)
        self.selected, self.sought = [node_id], text

    def on_search(self) -> None:
        browser.ask_the_unknown()

    def on_ask_server(self, text: str) -> None:
        remark, is_error = choose_server(text)
        self._say(clip(remark, LONGEST_NOTICE), is_error=is_error)

    def on_add(self, block: str, position: Sequence[float], wire: LooseEnd | None) -> None:
        self._add(_block_named(block), position, wire)

    def on_import(self, block: str, position: Sequence[float], wire: LooseEnd | None) -> None:
        self._add(block_at(block), position, wire)

    def _add(self, chosen: Block, position: Sequence[float], wire: LooseEnd | None) -> None:
        with self.graph.edit():
            node_id = add_node(self.graph, chosen, None, {})
            keep_if_it_asks_a_model(self.graph, node_id)
            self.on_move({node_id: position})
            if wire is not None:
                self.on_attach(wire, node_id)
                describe_border = name_output if wire["is_source"] else describe_input
                describe_border(self.graph, node_id, end_of(wire["end"]))
        self.selected, self.is_new_node = [node_id], True

    def on_add_files(self, files: list[str], position: Sequence[float]) -> None:
        self.selected = add_readers(self.graph, files, position)

    def on_start(self, starter: str) -> None:
        if not self.graph.nodes:
            self.selected, self.scene = [], self.scene + 1
            add_starter(self.graph, starter)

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
        with self._noting(is_news=False):  # that the pins differ from the file's is no news here
            dropped = replace_block(self.graph, node, _block_named(text))
        self._mention_dropped(dropped)

    def _mention_dropped(self, dropped: list[Link]) -> None:
        if dropped:
            names = ", ".join(
                " → ".join(describe(self.graph, end) for end in link[:2])
                for link in dropped
                if all(end.node_id in self.graph.nodes for end in link[:2])
            )
            self._say(tr("Wires that no longer fit were removed: {wires}", wires=names), _offer_undo())

    def on_copy(self, nodes: list[str]) -> None:
        self._reply["clipboard"] = self.shown.copy(nodes)

    def on_paste(self, text: str) -> None:
        graph = self.graph
        with self._noting(), graph.edit():
            taken = {node.position for node in graph.nodes.values() if node.position}
            self.selected = self.shown.paste(text, COPY_OFFSET)
            move_clear_of(graph, self.selected, taken, COPY_OFFSET)

    def on_duplicate(self, nodes: list[str]) -> None:
        self.selected = self.shown.duplicate(nodes, COPY_OFFSET)

    def on_undo(self) -> None:
        self._show_graph(self.root.history().undo())

    def on_redo(self) -> None:
        self._show_graph(self.root.history().redo())

    def on_dismiss(self) -> None:
        if not self.root.notice:  # else that was hiding the advice
            self._has_declined |= self.advice() != self.reminder
            self.reminder = None
        self.root.dismiss_notice()

    # Code

    def on_rewrite(self, node: str, text: str) -> None:
        old = self.graph.node(node).block
        if code_of(old) is not None and (code_of(old) != text or fault_of(old)):
            self._mention_dropped(rewrite(self.graph, node, python_block(text, old)))

    def on_trust(self, digests: list[str]) -> None:
        with self._noting():
            self.root.trust(digests)

    def on_with_code(self, number: int) -> None:
        with self._noting():
            self.root.file.save(None, with_code=bool(number))

    def advice(self) -> Notice | None:
        """The reminder, and for a saved flow the offer to store its cells' code."""
        is_open = self.root.file.state == "saved" and self.root.graph.with_code is None and not self._has_declined
        names = ", ".join(left_behind(self.root)) if is_open else ""
        if not names:
            return self.reminder
        text = tr("The file lacks the code of {blocks}, so it runs only beside this notebook.", blocks=names)
        earlier = self.reminder or Notice(text="", is_error=False, offers=[])
        text = clip(f"{earlier['text']}\n{text}".strip(), LONGEST_NOTICE)
        return Notice(text=text, is_error=False, offers=[*earlier["offers"], offer_to_include()])

    # Wires

    def _link(self, view: LinkView) -> Link | None:
        return self.graph.links.get((end_of(view["source"]), end_of(view["target"])))

    def on_connect(self, link: LinkView) -> None:
        existing = self._link(link)
        if existing:
            if link["static"] != bool(existing.static):
                set_static(self.graph, existing, link["static"] or None)
            return
        target = draw_wire(self.graph, end_of(link["source"]), end_of(link["target"]), link["static"] or None)
        self._mention_merge(target)

    def on_rename_entry(self, end: EndView, text: str) -> None:
        rename_entry(self.graph, end_of(end), text)

    def on_attach(self, wire: LooseEnd, node: str) -> None:
        self._mention_merge(attach(self.graph, end_of(wire["end"]), node, is_source=wire["is_source"]))

    def _mention_merge(self, target: End) -> None:
        """A second wire into a pin adds to the first, where people may have meant it to take its place."""
        *earlier, _ = [link for link in self.graph.inbound(target.node_id) if link.target == target]
        if earlier and target.pin and not self.graph.node(target.node_id).block.input_pins[target.pin].reducer:
            command = Remove(type="remove", nodes=[], links=[link_view(link) for link in earlier])
            text = tr(
                "{pin} now takes values from {count} wires.", pin=describe(self.graph, target), count=len(earlier) + 1
            )
            self._say(text, Offer(label=tr("Keep only the new one"), command=command))

    # Sub-flows

    def on_group(self, nodes: list[str]) -> None:
        self.selected = [self.shown.group(nodes)]

    def on_ungroup(self, nodes: list[str]) -> None:
        self.selected = self.shown.ungroup(nodes[0])

    def on_enter(self, nodes: list[str]) -> None:
        inner = opened(self.shown, nodes[0])
        if inner is None:
            raise EditError(tr("{node} is not a sub-flow.", node=short_name(self.graph.node(nodes[0]))))
        self._show(inner)

    def on_leave(self, number: int) -> None:
        """Go back to the level with this number, counted from 1."""
        left = levels_down_to(self.shown)[max(0, number - 1) :]
        if left:
            self._show(left[0].outer)
            self.selected = [left[0].node_id]

    def leave_what_is_gone(self) -> None:
        """A cell, an undo or another editor may have taken the open sub-flow out of the flow."""
        gone = next((level for level in levels_down_to(self.shown) if not level.is_still_there), None)
        if gone is not None:
            self._show(gone.outer)

    def _show(self, level: Workspace) -> None:
        if level.path_of("") != self.shown.path_of("") or level.graph is not self.graph:
            self.shown, self.selected, self.scene = level, [], self.scene + 1

    def _show_graph(self, graph: Graph | None) -> None:
        """Nothing is undone out of sight."""
        self.leave_what_is_gone()
        if graph is not None:
            on_the_way = [level for level in levels_down_to(self.shown) if level.graph is graph]
            self._show(on_the_way[0] if on_the_way else level_of_graph(self.root, graph) or self.shown)

    # Running

    def on_run(self, **options: Any) -> None:
        under_way = [run for run in list(self.runner.active) if not run._state.is_stopping]
        try:
            run = self.runner.start_or_join(**options)
        except FlowError as error:
            refused = {failure.node_id for failure in error.run.errors}
            problem = next((each for each in self.flow.problems() if each.node_id in refused), None)
            if problem:
                self.on_seek(problem.node_id, problem.field)
                reason = f"{place_of(self.root, problem)}: {problem.message}"
                self._say(clip(f"{tr('The flow cannot start.')} {reason}", LONGEST_NOTICE), is_error=True)
            else:
                self._say(" ".join(str(error).split("\n")[:2]), is_error=True)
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
        """A sub-flow runs only as a whole."""
        levels = levels_down_to(self.shown)
        self.on_run(upto=levels[0].node_id if levels else nodes[0])

    def on_stop(self) -> None:
        self.runner.stop()

    def on_auto_run(self, number: int) -> None:
        self.runner.auto_run = bool(number)
        self.runner.on_activity.notify()
        self.runner.update_unasked()

    # Files

    def on_copy_python(self) -> None:
        self._reply["clipboard"] = self.flow.to_python()

    def on_list_files(self) -> None:
        self._reply["files"] = filing.flow_files()

    def on_save(self, text: str, then_open: str = "") -> None:
        name = text.strip()
        if not name:
            raise EditError(tr("Type a name for the file."))
        path = filing.path_for(name, self.flow)
        self.root.file.attach(path)
        if self.root.file.state == "conflict":
            raise EditError(self.root.file.message)
        if then_open:
            self.on_open(then_open)
            return
        text = tr("Saved. To have it back after a restart, make the flow with {code}", code=filing.code_to_open(path))
        offer = Offer(label=tr("Copy"), command={"type": "copy_opening"})
        self.reminder = Notice(text=text, is_error=False, offers=[offer])

    def on_save_now(self) -> None:
        if not self.root.file.keeps_saving:  # else it is the second click of two
            has_own_file = self.flow.path is not None and not self.root.file.is_foreign
            self.on_save(filing.name_to_save(self.flow) if has_own_file else filing.free_name(self.flow))

    def on_copy_opening(self) -> None:
        if self.flow.path is not None:
            self._reply["clipboard"] = filing.code_to_open(self.flow.path)

    def on_open(self, text: str, discard: bool = False) -> None:
        name, history = text.strip(), self.root.history()
        if not name:
            raise EditError(tr("Type a name for the file."))
        is_untouched = self._is_fresh_import and not history.done
        loss = None if discard or is_untouched else filing.loss_by_opening(name, self.flow)
        if loss and resolved(name).is_file():  # else the error is the better answer
            self._reply["unsaved"] = loss
            return
        with self._noting():
            self.root.file.replace_with(name)

    def _file_replaced(self) -> None:
        self.shown, self.selected, self.scene = self.root, [], self.scene + 1
        self._is_fresh_import, self.reminder = self.root.file.is_foreign, None

    def on_overwrite(self) -> None:
        self.root.file.overwrite()

    def on_reload(self) -> None:
        with self._noting():
            self.root.file.reload()


def _block_named(key: str) -> Block:
    if key == PYTHON:
        return python_block(FIRST_CODE)
    return next((tool for tool in browser.tools() if tool.id == key), None) or registry.get(key)


def _offer_undo() -> Offer:
    return Offer(label=tr("Undo"), command={"type": "undo"})
