"""The viewers of values that show themselves: widgets, and objects with a rich repr."""

from __future__ import annotations

import json
from typing import Any

import ipywidgets
from IPython.core.formatters import DisplayFormatter

from ....core.language import tr
from ....core.secrets.redaction import clip, redact
from ...markup import LONGEST_PREVIEW
from ...parts import make
from ..viewer import Viewer

LARGEST_RICH_REPR = 5_000_000  # characters; a chart brings its data
_METHODS = [f"_repr_{kind}_" for kind in ("mimebundle", "html", "markdown", "svg", "png", "jpeg", "latex", "json")]


class WidgetViewer(Viewer):
    def __init__(self) -> None:
        super().__init__()

    @staticmethod
    def takes(value: Any) -> bool:
        return isinstance(value, ipywidgets.DOMWidget)

    def show(self, value: Any) -> None:
        self.children = [value] if value.comm is not None else []

    def close(self) -> None:
        self.children = []  # the widget is the user's, and stays open
        super().close()


class RichViewer(Viewer):
    def __init__(self) -> None:
        super().__init__([make(ipywidgets.Output)])
        self._formatter = DisplayFormatter()
        self._formatter.ipython_display_formatter.enabled = False  # it would draw in whichever cell ran last

    @staticmethod
    def takes(value: Any) -> bool:
        return any(hasattr(type(value), method) for method in _METHODS)

    def show(self, value: Any) -> None:
        from jupyter_client.jsonutil import json_default

        data, metadata = self._formatter.format(value)
        data["text/plain"] = clip(data.get("text/plain", ""), LONGEST_PREVIEW)
        text = redact(json.dumps(data, default=json_default))
        too_large = {"text/plain": tr("This is too large to show here. Show it in a cell of its own.")}
        data = json.loads(text) if len(text) <= LARGEST_RICH_REPR else too_large
        self.children[0].outputs = ({"output_type": "display_data", "data": data, "metadata": metadata},)
