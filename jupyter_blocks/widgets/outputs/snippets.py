"""The line of Python that gets an output, written with the notebook's own variable names."""

from __future__ import annotations

import json
import keyword
import unicodedata
from collections.abc import Callable
from typing import Any

from ...core.kernel import shell
from ...engine.results.records import NodeRecord
from ...flow import Flow, workspace_of
from ...workspace import Workspace


def variable_of(test: Callable[[Any], bool], otherwise: str) -> str:
    namespace = shell().user_ns if shell() is not None else {}
    return next((name for name, value in list(namespace.items()) if name[0] != "_" and test(value)), otherwise)


def flow_variable(workspace: Workspace) -> str:
    return variable_of(lambda value: type(value) is Flow and workspace_of(value) is workspace, "flow")


def literal(text: str) -> str:
    """Python for exactly this text, on one line."""
    return json.dumps(text, ensure_ascii=False) if text.isprintable() else ascii(text)


def is_name(text: str) -> bool:
    """Whether it can follow a dot. Python would read a name such as `ﬁ` as another."""
    return text.isidentifier() and not keyword.iskeyword(text) and unicodedata.normalize("NFKC", text) == text


def node_code(flow: str, node_id: str) -> str:
    return f"{flow}[{literal(node_id)}]"


def lines_for(run: str, node: str, record: NodeRecord, pin: str) -> tuple[str, str]:
    """The code for the pin's last value, and for all its values if the run has kept them."""
    is_attribute = is_name(pin) and not pin.startswith("__")
    output = f"{node}.outputs.{pin}" if is_attribute else f"{node}.outputs[{literal(pin)}]"
    return f"{run}[{output}]", f"{run}.values({output})" if record.kept[pin].is_whole else ""


def lines_in_flow(workspace: Workspace, record: NodeRecord, pin: str) -> tuple[str, str]:
    """As `lines_for`, for the latest results of a node at any depth, whichever run made them."""
    root, node_id = workspace.outermost, record.step.id
    flow, run = flow_variable(root), root.runner.last_run
    ids = ", ".join(map(literal, workspace.ids_down_to(node_id)))
    kept = f"{flow}.kept_values({ids}, pin={literal(pin)})"
    node = workspace.graph.nodes.get(node_id)
    if (
        run is None
        or run._state.records.get(node_id) is not record
        or node is None
        or pin not in node.block.output_pins
    ):
        return f"{kept}[-1]", kept
    last, whole = lines_for(f"{flow}.last_run", node_code(flow, node_id), record, pin)
    return last, whole or kept
