"""Whether the code of cells' blocks goes into the flow's file."""

from __future__ import annotations

from collections.abc import Callable

import ipywidgets

from ...core.block.base import is_loose
from ...core.language import tr
from ...formats.code.recipes import came_from
from ...formats.contents import Contents
from ...workspace import Workspace
from ..messages import Command, Offer, WithNumber
from ..parts import Stack, make, set_class


def left_behind(workspace: Workspace) -> list[str]:
    """The names of the blocks that would be missing in another kernel."""
    if workspace.graph.with_code:
        return []
    blocks = Contents(workspace.graph).blocks
    return sorted({block.name for block in blocks if is_loose(block.defined_by) and block not in came_from})


def offer_to_include() -> Offer:
    return Offer(label=tr("Include the code"), command=WithNumber(type="with_code", number=1))


class SharingSection(Stack):
    def __init__(self, workspace: Workspace, perform: Callable[[Command], object]) -> None:
        self._workspace = workspace
        self._box = make(ipywidgets.Checkbox, "jb-input", description=tr("Store cells' code in the file"), indent=False)
        super().__init__([self._box], "jb-fields")

        def ticked(change: object) -> None:
            if self._box.value != bool(workspace.graph.with_code):
                perform(WithNumber(type="with_code", number=int(self._box.value)))

        self._box.observe(ticked, "value")

    def draw(self) -> None:
        self._box.value = is_on = bool(self._workspace.graph.with_code)
        set_class(self, "jb-invisible", not (self._workspace.file.path and (is_on or left_behind(self._workspace))))
