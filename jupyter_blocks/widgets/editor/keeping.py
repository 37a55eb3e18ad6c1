"""The flow's own switch for the cache, beside the canvas."""

from __future__ import annotations

import ipywidgets

from ...core.language import tr
from ...workspace import Workspace
from ..markup import tag
from ..page import Panel
from ..parts import Stack, make


class CacheSection(Stack):
    def __init__(self, workspace: Workspace) -> None:
        self._graph = workspace.graph
        label = tr("Keep the flow's results")
        self._switch = make(ipywidgets.Checkbox, "jb-checkbox", description=label, indent=False)
        self.draw()
        self._switch.observe(self._switched, "value")
        about = tr("On this computer, so that a stopped run goes on where it was, and results outlast a restart")
        super().__init__([self._switch, Panel(value=tag("div", about, class_="jb-help"))], "jb-page-section")

    def _switched(self, _: object) -> None:
        if self._switch.value != self._graph.cache:
            self._graph.set_cache(self._switch.value)

    def draw(self) -> None:
        self._switch.value = self._graph.cache
