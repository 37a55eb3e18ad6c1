"""Choosing a value's viewer."""

from __future__ import annotations

from typing import Any

from ...core.language import tr
from ..parts import Stack
from .viewer import Viewer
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
    def __init__(self, *, markdown: bool = False) -> None:
        super().__init__([], "jb-value")
        self._markdown = markdown

    def show(self, value: Any) -> None:
        try:
            self._show(next(kind for kind in VIEWERS if kind.takes(value)), value)
        except Exception as error:  # a user's repr, or a figure that cannot be drawn
            self._show(TextViewer, tr("This {type} cannot be shown: {reason}", type=type(value).__name__, reason=error))

    def _show(self, kind: type[Viewer], value: Any) -> None:
        if not self.children or type(self.children[0]) is not kind:
            self.replace([TextViewer(markdown=self._markdown) if kind is TextViewer else kind()])
        self.children[0].show(value)
