"""The line of Python that gets an output, written with the notebook's own variable names."""

from __future__ import annotations

import json
import keyword
from collections.abc import Callable
from typing import Any

from ...core.kernel import shell
from ...flow import Flow, workspace_of
from ...workspace import Workspace


def variable_of(test: Callable[[Any], bool], otherwise: str) -> str:
    namespace = shell().user_ns if shell() is not None else {}
    return next((name for name, value in list(namespace.items()) if name[0] != "_" and test(value)), otherwise)


def flow_variable(workspace: Workspace) -> str:
    return variable_of(lambda value: type(value) is Flow and workspace_of(value) is workspace, "flow")


def node_code(flow: str, node_id: str) -> str:
    return f"{flow}[{json.dumps(node_id, ensure_ascii=False)}]"


def lines_for(run: str, node: str, pin: str) -> tuple[str, str]:
    """The code for the pin's last value, and for all its values."""
    is_name = pin.isidentifier() and not keyword.iskeyword(pin)
    output = f"{node}.outputs.{pin}" if is_name else f"{node}.outputs[{json.dumps(pin, ensure_ascii=False)}]"
    return f"{run}[{output}]", f"{run}.values({output})"
