"""The widget that a chart is drawn in."""

from __future__ import annotations

import gzip
import hashlib
from collections.abc import Callable
from functools import cache
from typing import Any

import traitlets

from ...core.language import tr
from ..messages import ChartReply, ChartRequest
from ..page import Scripted, bundle


@cache
def _library() -> bytes:
    return gzip.compress(bundle("charts.js").encode(), compresslevel=6, mtime=0)


class Surface(Scripted):
    """The chart library and the marks are messages, sent when a view asks: traits would be saved in the notebook."""

    _esm = bundle("chart_loader.js")

    digest = traitlets.Unicode().tag(sync=True)
    """Of the library, which a page loads once."""
    texts = traitlets.Dict().tag(sync=True)
    label = traitlets.Unicode().tag(sync=True)
    legend = traitlets.Any().tag(sync=True)
    version = traitlets.Int().tag(sync=True)
    """Counts the drawings. Each view asks for a new one in its own size."""

    def __init__(self, answer: Callable[[ChartRequest], ChartReply]) -> None:
        texts = {"loading": tr("Drawing…"), "in": tr("Zoom in"), "out": tr("Zoom out"), "reset": tr("Show all")}
        super().__init__("jb-chart", digest=hashlib.sha256(_library()).hexdigest()[:16], texts=texts)
        self._answer = answer
        self.on_msg(self._received)

    def _received(self, _: Any, request: ChartRequest, buffers: Any) -> None:
        reply = ChartReply(answers=request["id"])
        try:
            if request["type"] != "code":
                reply.update(self._answer(request))
        finally:  # the view holds back its next request until this one is answered
            self.send(reply, buffers=[_library()] if request["type"] == "code" else None)
