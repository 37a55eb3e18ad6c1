"""The pane for trying several values: the fields to vary, and what came of it. It stands in for the outputs."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import ipywidgets

from ...core.errors import BlocksError
from ...core.language import tr
from ...engine.planning.plan import Plan
from ...engine.sweep.grid import MOST_COMBINATIONS, too_many
from ...engine.sweep.running import Sweep
from ...engine.sweep.typed import typed_values
from ...graph.data import End
from ...graph.pins import Pin
from ...graph.titles import without_uuids
from ...workspace import Workspace
from ..forms.focus import focus
from ..live import Follower
from ..markup import join, tag
from ..page import Panel
from ..parts import Stack, button, icon_button, make, set_class
from .choices import can_vary, collections, field_name, first_text, varied_fields
from .sweep_results import SweepResults

MOST_OFFERED = 300


class SweepPane(Stack):
    """It is built when it is first opened, and keeps its fields and its table while it is closed."""

    def __init__(self, workspace: Workspace, on_toggle: Callable[[], None]) -> None:
        super().__init__([], "jb-sweep", "jb-invisible")
        self._workspace, self._on_toggle = workspace, on_toggle
        self.is_open = False
        self._boxes: dict[End, Any] = {}
        self._sweep: Sweep | None = None
        self._refusal = ""
        self._follower = Follower(workspace, self._draw, lambda: self._is_running)

    @property
    def _is_running(self) -> bool:
        return self._sweep is not None and not self._sweep.ended.done()

    def can_vary(self, node_id: str) -> bool:
        step = self._workspace.runner.plan().steps.get(node_id)
        return step is not None and any(can_vary(step, pin) for pin in step.block.input_pins)

    def offer(self, node_id: str, pin: str) -> Panel | None:
        """The small button beside a field. The Tab key passes it by; the node's own button is for the keyboard."""
        step = self._workspace.runner.plan().steps.get(node_id)
        if step is None or not can_vary(step, pin):
            return None
        panel = Panel("jb-vary", vary=lambda _: self.open_for(node_id, pin))
        panel.value = panel.icon("sweep", tr("Try several values"), "vary", pin, tabindex=-1)
        return panel

    def open_for(self, node_id: str, pin: str | None = None) -> None:
        """With no `pin`, for the node's first field, unless one of its fields is varied already."""
        with self._follower.lock:
            if not self.children:
                self._build()
            own = [end for end in varied_fields(self._workspace.runner.plan()) if end.node_id == node_id]
            wanted = [end for end in own if end.pin == pin or (pin is None and end in self._boxes)] or own
            if not self.is_open and not self._is_running and self._boxes.keys().isdisjoint(wanted[:1]):
                self._boxes, self._sweep = {}, None  # another question than the one that was closed
            self._toggle(is_open=True)
            self._vary(wanted[0] if wanted else None)

    def _toggle(self, *, is_open: bool) -> None:
        self.is_open = is_open
        if not is_open:  # nothing goes on unseen
            self._stop()
        set_class(self, "jb-invisible", not is_open)
        self._on_toggle()

    def _build(self) -> None:
        self._fields, self._note = Stack([], "jb-fields"), Panel("jb-note")
        self._more = make(ipywidgets.Dropdown, "jb-input", "jb-unlabelled", description=tr("Vary another field"))
        self._collect = make(ipywidgets.Dropdown, "jb-input", description=tr("What to collect"))
        self._more.observe(lambda change: self._vary(change.new) if change.new else None, "value")
        self._start_button = button(tr("Try them"), self._start, "jb-primary", "jb-icon-run")
        self._stop_button = button(tr("Stop trying"), self._stop, "jb-icon-stop")
        title = Panel("jb-title", value=tag("div", tr("Try several values"), class_="jb-name"))
        heading = Stack([title, icon_button("remove", tr("Close"), lambda: self._toggle(is_open=False))], "jb-spread")
        actions = Stack([self._start_button, self._stop_button], "jb-actions")
        setup = Stack([heading, self._fields, self._more, self._collect, actions, self._note], "jb-sweep-setup")
        self._results = SweepResults(self._workspace)
        self.replace([setup, self._results])

    def _vary(self, end: End | None) -> None:
        with self._follower.lock:
            plan = self._workspace.runner.plan()
            if end is not None and end not in self._boxes and end.node_id in plan.steps:
                text, label = first_text(plan.steps[end.node_id], end.pin or ""), field_name(plan, end)
                box = make(ipywidgets.Textarea, "jb-input", description=label, value=text, rows=1)
                box.observe(self._edited, "value")
                remove = icon_button("minus", tr("Do not vary it"), lambda: self._drop(end))
                self._boxes[end] = Stack([box, remove], "jb-field", "jb-axis")
            self._edited()
            if end in self._boxes:
                focus(self._boxes[end])

    def _drop(self, end: End) -> None:
        with self._follower.lock:
            self._boxes.pop(end, None)
            self._edited()

    def _edited(self, _: object = None) -> None:
        self._refusal = ""
        self._follower.draw_now()

    def _tried(self, plan: Plan) -> dict[End, list[Any]]:
        texts = {end: row.children[0].value for end, row in self._boxes.items()}
        return {end: typed_values(text, plan.steps[end.node_id], end.pin or "") for end, text in texts.items()}

    def _start(self) -> None:
        with self._follower.lock:
            self._edited()
            if self._is_running or not self._boxes:
                return
            runner = self._workspace.runner
            plan = runner.plan()
            identity, ends = plan.flow_identity, self._collect.value or ()
            try:
                tried = {Pin(identity, end, False): values for end, values in self._tried(plan).items()}
                collect = {str(end): Pin(identity, end, True) for end in ends}
                self._sweep = Sweep(runner, tried, collect).start()
            except BlocksError as error:
                self._refusal = without_uuids(str(error), self._workspace.graph)
            self._follower.draw_now()

    def _stop(self) -> None:
        if self._sweep is not None:
            self._sweep.cancel()

    def _draw(self) -> None:
        if not self.is_open:
            return
        plan = self._workspace.runner.plan()
        fields = varied_fields(plan)
        self._boxes = {end: row for end, row in self._boxes.items() if end in fields}
        self._fields.replace(self._boxes.values())
        others = [(field_name(plan, end), end) for end in fields if end not in self._boxes][:MOST_OFFERED]
        _offer(self._more, [(tr("Vary another field") + "…", ()), *others])
        _offer(self._collect, collections(plan, self._boxes)[:MOST_OFFERED])
        is_running = self._is_running
        self._start_button.disabled = is_running or not self._boxes
        set_class(self._start_button, "jb-invisible", is_running)
        set_class(self._stop_button, "jb-invisible", not is_running)
        self._note.value = self._note_html(plan)
        self._results.draw(self._sweep)

    def _note_html(self, plan: Plan) -> str:
        error, count = self._refusal, int(bool(self._boxes))
        try:
            for values in self._tried(plan).values():
                count *= len(values)
        except BlocksError as fault:
            error = str(fault)
        if count > MOST_COMBINATIONS:
            error = str(too_many(f"{count:,}"))
        if error:
            return tag("div", error, class_="jb-error jb-text", role="alert")
        counted = count > 1 and tr("{count} combinations.", count=f"{count:,}") + " "
        return join(
            tag("div", counted, tr("Type a list, as 1, 10, 100, or a range, as 0..1 step 0.25."), class_="jb-help")
        )

    def close(self) -> None:
        self._stop()
        self._follower.stop()
        super().close()


def _offer(dropdown: Any, options: list[tuple[str, Any]]) -> None:
    """What was chosen stays chosen, if it is still there."""
    if list(dropdown.options) != options:
        chosen, values = dropdown.value, [value for _, value in options]
        dropdown.index = None
        dropdown.options = options
        dropdown.index = values.index(chosen) if chosen in values else 0 if values else None
