"""The control for an agent's tools."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import ipywidgets

from ....ai.mcp.browsing import browser
from ....ai.tools import Tool
from ....core.block.base import is_from_cell
from ....core.block.kinds import BlockType
from ....core.errors import BlocksError
from ....core.kernel import after_cell, shell
from ....core.language import tr
from ....core.registry.registry import registry
from ....core.schemas.fields import UNSET
from ....core.secrets.redaction import clip
from ....core.types.values import brief
from ....flow import Flow
from ...markup import join, tag
from ...page import Panel
from ...parts import make
from ..control import Control, Request, heading
from ..focus import focus

LONGEST_DESCRIPTION = 160


class ToolPicker(Control):
    """Blocks are held by name, so that a flow file can store them and they follow their cells."""

    def __init__(self, request: Request) -> None:
        self._picked = Panel("jb-picked", remove=self._remove)
        self._adder = make(ipywidgets.Dropdown, "jb-input", "jb-adder", description=tr("Add a tool"))
        self._offered: list[Any] = []
        super().__init__([heading(request.label), self._picked, self._adder], "jb-group", "jb-tool-picker")
        self.draw(UNSET)
        self._adder.observe(self._add, "index")
        after_cell.add(self._cell_ended)

    @property
    def _items(self) -> list[Any]:
        return list(self.value) if isinstance(self.value, list | tuple) else []

    def draw(self, value: Any) -> None:
        tools = [_tool(item) for item in self._items]
        self._picked.value = join(*(self._entry(*each) for each in enumerate(zip(self._items, tools, strict=True))))
        taken = {tool.block for tool in tools if tool}
        offers = [(label, item) for label, item, tool in _offers() if tool.block not in taken]
        self._offered = [item for _, item in offers]
        with self._busy():
            labels = (tr("Add a tool…"), *(label for label, _ in offers))
            if labels != self._adder.options:
                self._adder.options = labels
            self._adder.index = 0

    def _entry(self, index: int, picked: tuple[Any, Tool | None]) -> Any:
        item, tool = picked
        name, description = tool.block.info() if tool else (item if isinstance(item, str) else brief(item), "")
        is_reviewed = tool is not None and tool.block.needs_review(tool.fixed)
        return tag(
            "div",
            tag(
                "div",
                tag("b", name),
                is_reviewed and tag("span", tr("Waits for review"), class_="jb-tool-remark"),
                description and tag("div", clip(description, LONGEST_DESCRIPTION), class_="jb-help"),
            ),
            self._picked.icon("remove", tr("Remove {name}", name=name), "remove", index),
            class_="jb-tool",
        )

    def _add(self, change: Any) -> None:
        if change.new and not self._is_busy:
            item = self._offered[change.new - 1]
            self._change([*self._items, registry.name_of(item) or item])

    def _remove(self, index: str) -> None:
        if not self.disabled:
            self._change([item for number, item in enumerate(self._items) if number != int(index)])
            if not self._items:
                focus(self._adder)

    def _change(self, items: list[Any]) -> None:
        self.edited(items or UNSET)
        self.draw(self.value)

    def _cell_ended(self) -> None:
        if self.comm is not None:
            self.draw(self.value)


def _tool(item: Any) -> Tool | None:
    try:
        return Tool(item)
    except BlocksError:  # the field's message says why
        return None


def _offers() -> Iterator[tuple[str, Any, Tool]]:
    """The notebook's blocks, its flows, MCP servers' tools, then the rest: all that a model could call."""
    blocks = [block for block in registry.at_hand().values() if block.block_type is BlockType.STANDARD]
    own = [block for block in blocks if is_from_cell(block.defined_by)]
    variables = dict(getattr(shell(), "user_ns", {}))
    flows = {value: name for name, value in variables.items() if isinstance(value, Flow) and not name.startswith("_")}
    groups: list[list[tuple[str, Any]]] = [
        [(tr("{name} (this notebook)", name=block.info().name), block) for block in own],
        [(tr("{name} (the flow {variable})", name=flow.name, variable=name), flow) for flow, name in flows.items()],
        [(block.info().name, block) for block in browser.tools()],
        [(block.info().name, block) for block in blocks if block not in own],
    ]
    for group in groups:
        for label, item in sorted(group, key=lambda entry: entry[0]):
            tool = _tool(item)
            is_mute_flow = isinstance(item, Flow) and tool is not None and len(tool.block.output_pins) == 1
            if tool and not tool.why_unusable and not is_mute_flow:
                yield label, item, tool
