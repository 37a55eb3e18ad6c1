"""Choosing a value's viewer."""

from __future__ import annotations

from typing import Any

from ...core.language import tr
from ..parts import Stack
from .viewer import Source, Viewer
from .viewers.pictures import PictureViewer
from .viewers.rich import RichViewer, WidgetViewer
from .viewers.tables import TableViewer
from .viewers.texts import PlainViewer, TextViewer
from .viewers.trees import TreeViewer

VIEWERS: list[type[Viewer]] = [
    WidgetViewer,
    TableViewer,
    PictureViewer,
    RichViewer,
    TextViewer,
    TreeViewer,
    PlainViewer,
]
"""The first that takes a value shows it."""


class ValueView(Stack):
    def __init__(self) -> None:
        super().__init__([], "jb-value")
        self.source = Source()

    def show(self, value: Any) -> None:
        try:
            self._show(next(kind for kind in VIEWERS if kind.takes(value)), value)
        except Exception as error:  # a user's repr, or a figure that cannot be drawn
            self._show(TextViewer, tr("This {type} cannot be shown: {reason}", type=type(value).__name__, reason=error))

    def _show(self, kind: type[Viewer], value: Any) -> None:
        if not self.children or type(self.children[0]) is not kind:
            self.replace([kind()])
        self.children[0].source = self.source
        self.children[0].show(value)

    def as_shown(self, value: Any) -> tuple[Any, str]:
        viewer: Viewer = self.children[0]
        return viewer.as_shown(value) if viewer.takes(value) else (value, "")
