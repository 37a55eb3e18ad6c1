"""The flow's recorded runs, to look through."""

from __future__ import annotations

from markupsafe import Markup

from ...core.language import tr, translate
from ...flow import Flow, workspace_of
from ...graph.titles import short_name
from ...store.history import RecordedNode, RecordedRun
from ..markup import join, tag
from ..outputs.status import STATUS_NAMES, duration_text
from ..page import Panel

MOST_NODES_SHOWN = 100
_NAMES = {str(status): name for status, name in STATUS_NAMES.items()}


class EarlierRuns(Panel):
    """It reads the store only while it is open."""

    def __init__(self, flow: Flow) -> None:
        super().__init__("jb-history", toggle=self._toggle, pick=self._pick)
        self._flow = flow
        self._is_open = False
        self._picked = ""
        self._drawn_for: object = None

    def _toggle(self, _: str) -> None:
        self._is_open = not self._is_open
        self.draw()

    def _pick(self, run_id: str) -> None:
        self._picked = "" if run_id == self._picked else run_id
        self.draw()

    def draw(self) -> None:
        flow = self._flow
        state = (self._is_open, self._picked, flow.path, flow.last_run, bool(workspace_of(flow).runner.active))
        if state == self._drawn_for:
            return
        self._drawn_for = state
        toggle = self._disclosure("toggle", "", self._is_open, tr("Earlier runs"))
        if not self._is_open:
            self.value = toggle
            return
        none = tr("No run is recorded yet.") if flow.path else tr("Runs are recorded once the flow has a file.")
        self.value = join(toggle, *[self._run(run) for run in flow.history()] or [tag("div", none, class_="jb-help")])

    def _disclosure(self, action: str, argument: str, is_open: bool, *content: object) -> Markup:
        return self.button(action, argument, *content, class_="jb-disclosure", aria_expanded=str(is_open).lower())

    def _run(self, run: RecordedRun) -> Markup:
        is_open = run.id == self._picked
        line = self._disclosure(
            "pick", run.id, is_open, f"{run.started:%Y-%m-%d %H:%M:%S}", _status(run.status, run.duration)
        )
        nodes = list(run.nodes.items())[: MOST_NODES_SHOWN if is_open else 0]
        return tag(
            "div", line, *(_node(self._name_of(node_id), node) for node_id, node in nodes), class_="jb-history-run"
        )

    def _name_of(self, node_id: str) -> str:
        node = workspace_of(self._flow).graph.nodes.get(node_id)
        return short_name(node) if node else node_id


def _status(status: str, duration: float | None) -> Markup:
    words = [translate(_NAMES.get(status, status)), *([] if duration is None else [duration_text(duration)])]
    return tag("span", " · ".join(words), class_="jb-status jb-help", data_state=status)


def _node(name: str, node: RecordedNode) -> Markup:
    return tag(
        "div",
        tag("div", tag("b", name), _status(node.status, node.duration), class_="jb-status-line"),
        node.error and tag("div", node.error, class_="jb-error"),
        *(tag("div", f"{pin}: {preview}", class_="jb-arrived") for pin, preview in node.previews.items()),
        class_="jb-nested",
    )
