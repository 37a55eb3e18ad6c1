"""Trying a prompt on a table's first rows. It runs beside the flow, so nothing can take it for the node's result."""

from __future__ import annotations

import asyncio
import threading
from concurrent.futures import Future
from typing import Any

from markupsafe import Markup

from ...core.block.base import Block, given
from ...core.errors import BlocksError
from ...core.firing.host import Host
from ...core.firing.lifecycle import fire
from ...core.firing.loop import call_soon, engine_loop
from ...core.language import tr
from ...core.schemas.fields import UNSET
from ...core.secrets.redaction import clip
from ...core.types.values import is_table, same
from ...workspace import Workspace
from ..markup import join, tag
from ..outputs.viewers.cells import cell_text
from ..outputs.viewers.frames import Frame
from ..page import Panel
from ..parts import Stack, button, set_class
from .node_fields import NodeFields
from .tables.background import LatestJob

ROWS = 5
COLUMNS_SHOWN = 3  # of those that the prompt names
LONGEST_CELL = 160
LONGEST_MESSAGE = 600


class _TrialHost(Host):
    table: Any = None

    def send(self, pin: str, value: Any) -> None:
        self.table = value

    def log(self, text: str) -> None:
        """The rows and the remarks say it all."""


def row_trial(workspace: Workspace, node_id: str, fields: NodeFields) -> list[RowTrial]:
    """One for a node that asks about each row, and else none."""
    block = workspace.graph.node(node_id).block
    asks_about_rows = any(spec.format == "row-prompt" for spec in block.input_pins.values())
    return [RowTrial(workspace, node_id, fields)] if asks_about_rows and block.is_built_in else []  # a subclass may act


class RowTrial(Stack):
    def __init__(self, workspace: Workspace, node_id: str, fields: NodeFields) -> None:
        self._workspace, self._node_id, self._fields, self._arrivals = workspace, node_id, fields, fields.arrivals
        self._lock = threading.RLock()
        self._asking: Future[None] | None = None
        self._awaits_table, self._later = False, LatestJob()
        self._tried: tuple[dict[str, Any], Markup] | None = None
        """The inputs, and what came of them."""
        self._record: object = None
        """The node's, as the trial ended."""
        self._panel = Panel("jb-trial", run=self._run_upstream, stop=lambda _: self._stop())
        self.button = button(tr("Try on {count} rows", count=ROWS), self._try)
        super().__init__([self._panel], "jb-trying", "jb-invisible")
        self._arrivals.on_change.add(self._follow)
        workspace.outermost.runner.on_stop.add(self._stop)

    @property
    def _block(self) -> Block:
        return self._workspace.graph.node(self._node_id).block

    def _inputs(self) -> dict[str, Any]:
        return given({pin: self._arrivals.value_of(pin) for pin in self._block.input_pins})

    def _show(self, *content: Any) -> None:
        self._panel.value = join(*content)
        set_class(self, "jb-invisible", not self._panel.value)

    def _say(self, text: str, *more: Any, is_error: bool = False) -> None:
        kind, role = ("jb-error", "alert") if is_error else ("jb-help", "status")
        self._show(tag("div", clip(text, LONGEST_MESSAGE), " ", *more, class_=kind, role=role))

    def _try(self) -> None:
        if self._node_id not in self._workspace.graph.nodes or self._asking is not None:
            return
        self._tried, self._awaits_table = None, False
        if self._fields.errors:
            self._show()
            self._fields.seek()
            return
        arrival, inputs = self._arrivals.table_for(self._block.input_pins["prompt"]), self._inputs()
        links = self._workspace.graph.inbound(self._node_id)
        unknown = [link.target for link in links if link.target.path or (link.target.pin or "table") not in inputs]
        if arrival.to_run or arrival.is_coming or not is_table(arrival.table):
            self._awaits_table = arrival.is_coming
            offer = arrival.to_run and self._panel.button("run", "", arrival.run_label, class_="jb-link")
            self._say(arrival.note or tr("Wire a table to this node first."), offer)
        elif unknown:
            self._say(tr("It cannot be tried, as what is wired to {pin} is not known.", pin=unknown[0].label))
        else:
            self._start(inputs)

    def _run_upstream(self, _: str) -> None:
        try:
            self._arrivals.fetch(self._block.input_pins["prompt"])
        except BlocksError as error:
            self._say(str(error), is_error=True)
        else:
            self._try()

    def _follow(self) -> None:
        if self.comm is None or self._node_id not in self._workspace.graph.nodes:
            return
        if self._awaits_table and not self._workspace.outermost.runner.active:
            self._awaits_table = False
            self._later.submit(self._try)  # the caller may hold the graph's lock
        if self._tried is not None and self._workspace.records.get(self._node_id) is not self._record:
            with self._lock:  # the node has run since, and its own result takes the place
                self._tried = None
                self._show()
        self._draw_tried()

    def _start(self, inputs: dict[str, Any]) -> None:
        block, host, asking = self._block, _TrialHost(), Future[None]()

        async def ask() -> None:
            try:
                await fire(block, {**inputs, "table": inputs["table"].head(ROWS)}, host, block.firing_executor)
                outcome = await host.call(lambda: _outcome(inputs, host))
            except BlocksError as error:
                outcome = tag("div", clip(str(error), LONGEST_MESSAGE), class_="jb-error", role="alert")
            with self._lock:
                if self._asking is not asking:
                    return
                self._record = self._workspace.records.get(self._node_id)
                self._asking, self._tried, self.button.disabled = None, (inputs, outcome), False
            self._draw_tried()

        def start() -> None:
            task = asyncio.create_task(ask())
            asking.add_done_callback(lambda _: loop.call_soon_threadsafe(task.cancel))

        with self._lock:
            if self._asking is not None:
                return
            self._asking, self.button.disabled = asking, True
            self._say(tr("Asking the model…"), self._panel.button("stop", "", tr("Stop"), class_="jb-link"))
        loop = engine_loop()
        call_soon(loop, start)

    def _draw_tried(self) -> None:
        tried = self._tried
        if tried is None or self._node_id not in self._workspace.graph.nodes:
            return
        (before, outcome), now = tried, self._inputs()
        is_current = now.get("table") is before["table"] and all(
            same(before.get(pin, UNSET), now.get(pin, UNSET)) for pin in {*before, *now} - {"table"}
        )
        with self._lock:
            if self._tried is tried and self.comm is not None:
                changed = not is_current and tag("div", tr("Changed since this was tried"), class_="jb-help")
                self._show(changed, tag("div", outcome, class_=None if is_current else "jb-dimmed"))

    def _stop(self) -> None:
        with self._lock:
            asking, was_waiting = self._asking, self._awaits_table
            self._asking, self._awaits_table = None, False
            if (asking is not None or was_waiting) and self.comm is not None:
                self.button.disabled = False
                self._show()
        if asking is not None:
            asking.cancel()

    def close(self) -> None:
        self._stop()
        super().close()


def _outcome(inputs: dict[str, Any], host: _TrialHost) -> Markup:
    from ...blocks.models.columns._prompts import prompts_for

    table, answered, use = inputs["table"], host.table, host.model_use
    asked = Frame(prompts_for(table.head(ROWS), inputs["prompt"]).cells.iloc[:, :COLUMNS_SHOWN])
    answers = Frame(answered.iloc[:, table.shape[1] : -1].reset_index(drop=True))
    items = []
    for number, error in enumerate(answered.iloc[:, -1]):
        cells = (clip(cell_text(cell), LONGEST_CELL) for cell in _row(asked, number))
        if isinstance(error, str):
            answer = tag("div", clip(error, LONGEST_MESSAGE), class_="jb-error")
        else:
            pairs = zip(answers.labels, _row(answers, number), strict=True)
            parts = (tag("span", name, " ", tag("b", clip(cell_text(cell), LONGEST_CELL))) for name, cell in pairs)
            answer = tag("div", *parts, class_="jb-answers")
        items.append(tag("li", tag("div", " · ".join(cells), class_="jb-help"), answer))
    counts = {"tried": len(answered), "count": len(table)}
    notes = [tr("A trial on {tried} of {count:,} rows. It is not the node's result.", **counts), *use.remarks]
    if any(use.tokens) and len(table) > len(answered):
        whole = int(float(f"{sum(use.tokens) / len(answered) * len(table):.2g}"))
        notes.append(tr("It took {used:,} tokens, so all rows may take {whole:,}.", used=sum(use.tokens), whole=whole))
    return join(tag("div", " ".join(notes), class_="jb-help", role="status"), tag("ol", *items))


def _row(frame: Frame, number: int) -> list[Any]:
    return list(next(iter(frame.rows(number, number + 1, range(len(frame.labels))))))
