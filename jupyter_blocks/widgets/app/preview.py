"""The editor's part of the page: its description, and the Preview."""

from __future__ import annotations

import shlex
import tempfile
from collections.abc import Callable
from pathlib import Path

import ipywidgets
from markupsafe import Markup

from ...core.language import tr
from ...workspace import Workspace
from ..forms.focus import focus
from ..markup import tag
from ..page import Panel
from ..parts import Stack, button, make
from .page import AppPage
from .visit import Visit


class PageSection(Stack):
    def __init__(self, workspace: Workspace, preview: Preview) -> None:
        self._workspace = workspace
        self._description = make(
            ipywidgets.Textarea,
            "jb-input",
            description=tr("Page description"),
            placeholder=tr("What a colleague reads above the form"),
            value=workspace.graph.description,
            rows=2,
        )
        self._description.observe(lambda change: workspace.file.describe(change.new), "value")
        show = button(tr("Preview page"), lambda: preview.show(on_leave=lambda: focus(show)))
        super().__init__([self._description, Stack([show], "jb-actions")], "jb-fields", "jb-page-section")

    def draw(self) -> None:
        self._description.value = self._workspace.graph.description


class Preview(Stack):
    """A child of the editor, which it covers while it is not empty."""

    _folder: tempfile.TemporaryDirectory[str] | None = None

    def __init__(self, workspace: Workspace) -> None:
        super().__init__([], "jb-preview")
        self._workspace = workspace

    def show(self, on_leave: Callable[[], None] = lambda: None) -> None:
        def leave() -> None:
            self._clear()
            on_leave()

        self._clear()
        self._folder = tempfile.TemporaryDirectory(prefix="jupyter-blocks-", ignore_cleanup_errors=True)
        page = AppPage(self._workspace, Visit(Path(self._folder.name, "preview")))
        back = button(tr("Back to the editor"), leave, "jb-icon-left")
        self.replace([Stack([back, Panel(value=self._hint())], "jb-actions"), page])
        focus(back)

    def _hint(self) -> Markup:
        path = self._workspace.file.path
        if path is None:
            return tag("div", tr("Save the flow to serve this page."), class_="jb-help")
        command = tag("code", f"jupyter blocks app {shlex.quote(path.name)}")
        return tag("div", tr("To serve this page, run in the flow's folder:"), " ", command, class_="jb-help")

    def _clear(self) -> None:
        self.replace([])
        if self._folder is not None:
            self._folder.cleanup()

    def close(self) -> None:
        if self.comm is not None:
            self._clear()
        super().close()
