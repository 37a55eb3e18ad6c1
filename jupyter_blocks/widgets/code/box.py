"""The box in which a Python node's code is written. `js/src/code/` draws it."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import traitlets

from ...core.language import tr
from ...formats.code.recipes import line_in
from ...formats.placeholder import Fault
from ...formats.python_nodes import code_of, fault_of
from ...workspace import Workspace
from ..markup import tag
from ..messages import CodeTyped, Command, OnNode
from ..page import LoadedOnce, Panel, Scripted, bundle
from ..parts import Stack, shared


class _CodeMirror(LoadedOnce):
    def __init__(self) -> None:
        super().__init__("code")


class _Box(Scripted):
    """What is typed comes as a message and not as a trait, which would put a secret in it into the notebook."""

    _esm = bundle("loader.js")

    assets = traitlets.Unicode().tag(sync=True)
    label = traitlets.Unicode().tag(sync=True)
    code = traitlets.Unicode().tag(sync=True)
    error_line = traitlets.Int().tag(sync=True)


class CodeSection(Stack):
    def __init__(self, workspace: Workspace, node_id: str, perform: Callable[[Command], object]) -> None:
        self._workspace, self._node_id, self._perform = workspace, node_id, perform
        code = code_of(workspace.graph.node(node_id).block)
        self.box = _Box("jb-code-box", assets=f"anywidget:{shared(_CodeMirror).model_id}", label=tr("Code"), code=code)
        self._message = Panel()
        super().__init__([self.box, self._message], "jb-code-section")
        self.box.on_msg(self._received)

    def _received(self, _: Any, typed: CodeTyped, buffers: Any) -> None:
        self._perform(OnNode(type="rewrite", node=self._node_id, text=typed["code"]))
        if self.box.comm is not None and self.box.code != typed["code"]:  # refused, or a secret was starred
            self.box.send(CodeTyped(code=self.box.code))

    def draw(self) -> None:
        block = self._workspace.graph.node(self._node_id).block
        code, record = code_of(block) or "", self._workspace.records.get(self._node_id)
        fault = fault_of(block)
        if fault is None and record is not None and record.failures and record.step.block is block:
            fault = Fault(record.failures[0].message, line_in(record.failures[0].traceback, code))
        with self.box.hold_sync():
            self.box.code, self.box.error_line = code, (fault and fault.line) or 0
        hint = tr("The last function is the node. Leaving the box, or Ctrl+Enter, applies the code.")
        self._message.value = (
            tag("div", str(fault), class_="jb-error", role="alert") if fault else tag("div", hint, class_="jb-help")
        )
