"""One flow as an MCP tool: its name, what a client may give it, and a call."""

from __future__ import annotations

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..ai.arguments import schema_for, wrong_names
from ..ai.describing import redacted
from ..ai.tools import LONGEST_NAME, Tool
from ..core.errors import BlockInputError, FlowError
from ..core.language import tr
from ..core.schemas.complaints import joined
from ..core.schemas.schema import check_values
from ..engine.planning.plan import Plan
from ..engine.planning.privacy import private_nodes
from ..engine.run import Run
from ..flow import Flow, workspace_of
from ..formats.trusting import untrusted
from .inputs import read_inputs
from .mcp_results import Outputs


class ServedFlow:
    def __init__(self, path: Path, pairs: list[str], *, approve: bool, cache: bool, trust: bool) -> None:
        """Of the `--input` pairs it takes those that it has inputs for."""
        self.path, self._approve = path, approve
        self.flow = flow = Flow.load(path, trust=trust)
        flow.cache |= cache
        workspace = workspace_of(flow)
        for block in untrusted(workspace.graph):
            raise FlowError(f"{path}: {block.why_disabled}")
        self._runner, plan = workspace.runner, workspace.runner.plan()
        names = {step.input_name for step in plan.input_steps}
        self.fixed = read_inputs(flow, [pair for pair in pairs if pair.partition("=")[0] in names])
        self.name = _tool_name(flow.name if flow.name != Flow().name else "") or _tool_name(path.name.partition(".")[0])
        self.name = self.name or "flow"
        self.outputs = Outputs(plan)
        self._tool = Tool(flow)
        private = private_nodes(plan)
        closed = {*self.fixed, *(step.input_name for step in plan.input_steps if step.id in private)}
        self._offered = [name for name in self._tool.open_pins if name not in closed]
        self._parameters = schema_for(self._tool.block, self._offered)
        self._is_read_only = _is_read_only(plan)

    def definition(self) -> dict[str, Any]:
        described = {
            "title": self.flow.name,
            "description": self._tool.description,
            "input_schema": self._parameters,
            "output_schema": self.outputs.schema(),
            "annotations": {"read_only_hint": self._is_read_only},
        }
        return {"name": self.name, **redacted(described)}

    def refusal(self) -> str:
        """What only another command line can mend; empty if there is nothing."""
        plan = self._runner.plan()
        waiting = [step.id for step in plan.steps.values() if step.block.needs_review(step.stored)]
        if waiting and not self._approve:
            return tr("These nodes need approval, so pass --approve: {nodes}.", nodes=", ".join(waiting))
        supplied = {*self._offered, *self.fixed}
        lacking = [step.input_name for step in plan.input_steps if step.needs_run_input]
        names = ", ".join(str(name) for name in lacking if name not in supplied)
        return names and tr("A client may not give these inputs, so pass them with --input: {names}.", names=names)

    def start(self, arguments: Mapping[str, Any]) -> Run:
        refusal = self.refusal()
        if refusal:
            raise FlowError(tr("The server was not started in a way that lets this run. {reason}", reason=refusal))
        block = self._tool.block
        others = [name for name in block.input_pins if name not in self._offered]
        complaint = " ".join(wrong_names(arguments, self._parameters))
        complaint = complaint or joined(check_values(block.input_schema, arguments, others))
        if complaint:
            raise BlockInputError(complaint)
        # False rejects any review that comes up all the same, since nobody is here to decide.
        return self.flow.start({**arguments, **self.fixed}, approve=self._approve)

    def conclude(self, run: Run) -> None:
        self._runner.conclude(run, check=True)
        if run.status != "completed":
            raise FlowError(tr("The flow {name} was stopped before its end.", name=self.flow.name))


def _tool_name(text: str) -> str:
    return re.sub(r"[^A-Za-z0-9_-]+", "_", text).strip("_")[:LONGEST_NAME]


def _is_read_only(plan: Plan) -> bool:
    """Clients skip their own approval on this word, and nothing says what someone's own code does."""
    return all(
        _is_read_only(step.inner)
        if step.inner is not None
        else step.block.is_built_in and not step.effects and not step.block.acts_outside(step.stored)
        for step in plan.steps.values()
    )
