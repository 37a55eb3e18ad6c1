"""Around the canvas while no one node is selected: the flow's inputs, and the results meant for its user."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ...core.language import tr
from ...engine.planning.plan import Step
from ...graph.titles import short_name
from ...graph.widget_nodes import is_hidden
from ...workspace import Workspace
from ..charts.viewer import gives_chart
from ..forms.node_fields import NodeFields, Offer
from ..markup import join, tag
from ..outputs.node_outputs import NodeOutputs
from ..page import Panel
from ..parts import Stack
from .levels import OpenedSubFlow

MOST_SHOWN = 20
MOST_LAST_NODES = 3  # these stand in when no node is meant for the user


class Overview(Stack):
    def __init__(self, workspace: Workspace, *footers: Any, offer: Offer | None = None) -> None:
        self._workspace, self._offer = workspace, offer
        self._title = Panel("jb-title")
        self._inputs, self._results = Stack([], "jb-fields"), Stack([], "jb-results")
        self._parts: dict[object, Any] = {}
        self._footers = footers
        vacant = Panel("jb-vacant", value=tag("div", tr("Plots and output nodes show here."), class_="jb-help"))
        side = Stack([self._title, self._inputs, *footers], "jb-form", "jb-side")
        super().__init__([side, Stack([self._results, vacant], "jb-bottom")], "jb-panes")

    def draw(self) -> None:
        workspace, planned = self._workspace, self._workspace.runner.plan().steps
        steps = [planned[node_id] for node_id in list(workspace.graph.nodes) if node_id in planned]
        is_sub_flow = isinstance(workspace, OpenedSubFlow)  # whose inputs are set from outside
        inputs = [step.id for step in steps if step.input_name is not None and not is_sub_flow][:MOST_SHOWN]
        prefix, runs = workspace.path_of(""), list(workspace.outermost.runner.active)
        paths = [review.node_id or "" for run in runs for review in run.reviews]
        in_review = {path.removeprefix(prefix).split("/")[0] for path in paths if path.startswith(prefix)}
        shown = [step for step in steps if step.id in in_review]
        last = [step for step in steps if not step.outbound and not step.is_note and not is_hidden(step.data)]
        for_user = [step for step in steps if step.block.to_user] or last[:MOST_LAST_NODES]
        shown += [step for step in for_user if step.id in workspace.records and step.id not in in_review]
        earlier, self._parts = self._parts, {}

        def part(make: Callable[..., Any], *key: object) -> Any:
            self._parts[make, key] = earlier.get((make, key)) or make(workspace, *key)
            return self._parts[make, key]

        self._inputs.replace([part(_input, node_id, self._offer) for node_id in inputs])
        self._results.replace([part(_result, step.id, _only_pin(step)) for step in shown[:MOST_SHOWN]])
        hint = tr("Select a node to see its form and its outputs.") if steps else ""
        name = workspace.title if isinstance(workspace, OpenedSubFlow) else workspace.graph.name
        self._title.value = join(tag("div", name, class_="jb-name"), tag("div", hint, class_="jb-help"))
        for footer in self._footers:
            footer.draw()


def _input(workspace: Workspace, node_id: str, offer: Offer | None) -> NodeFields:
    return NodeFields(workspace, node_id, as_flow_input=True, offer=offer)


def _only_pin(step: Step) -> str:
    """Selected rows that go on to another node leave their room to what that one shows."""
    if step.output_name is not None:
        return "output"
    is_passed_on = any(route.link.source.pin == "selected" for route in step.outbound)
    return "chart" if is_passed_on and gives_chart(step) else ""


def _result(workspace: Workspace, node_id: str, only: str) -> Stack:
    if only == "output":
        return NodeOutputs(workspace, node_id, shows_status=False, only=["output"])
    node = workspace.graph.nodes.get(node_id)
    title = Panel("jb-section", value=tag("span", short_name(node) if node else node_id))
    return Stack([title, NodeOutputs(workspace, node_id, shows_status=False, only=only.split())])
