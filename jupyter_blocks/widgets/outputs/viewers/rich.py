"""The viewers of what shows itself: widgets, objects with a rich repr, and a block's displays."""

from __future__ import annotations

import itertools
from typing import Any

import ipywidgets

from ....core.firing.displays.bundles import Display, Displays
from ....core.firing.displays.routing import Capture
from ....core.language import tr
from ....core.secrets.redaction import clip
from ...markup import LONGEST_PREVIEW, tag
from ...page import Counted, Panel
from ...parts import Stack, make, set_class
from ..viewer import Viewer

_KINDS = ("mimebundle", "html", "markdown", "svg", "png", "jpeg", "latex", "json", "javascript", "pdf")
_METHODS = ["_ipython_display_", *(f"_repr_{kind}_" for kind in _KINDS)]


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


class _DisplayOutput(Counted, ipywidgets.Output):
    def show(self, display: Display) -> None:
        data, metadata = display.bundle()
        self.outputs = ({"output_type": "display_data", "data": data, "metadata": metadata},)


class DisplaysView(Stack):
    """Each display has a widget of its own, since a widget's outputs are sent and drawn anew all together."""

    def __init__(self) -> None:
        super().__init__([], "jb-displays", "jb-invisible")
        self._drawn: tuple[tuple[Display, ...], int, bool] = ((), 0, False)
        self._outputs: list[_DisplayOutput] = []
        self._note: Panel | None = None

    def show(self, displays: Displays | None, *, has_ended: bool = True) -> None:
        shown, dropped = (displays.shown, displays.dropped) if displays else ((), 0)
        before, self._drawn = self._drawn, (shown, dropped, has_ended)
        if before == self._drawn:
            return
        in_place: dict[Display, list[_DisplayOutput]] = {}
        for display, output in zip(before[0], self._outputs, strict=True):
            in_place.setdefault(display, []).append(output)
        kept = [in_place[each].pop(0) if in_place.get(each) else None for each in shown]
        spare = itertools.chain.from_iterable(in_place.values())  # a picture that is redrawn keeps its place
        self._outputs = [each or next(spare, None) or make(_DisplayOutput, "jb-display") for each in kept]
        for display, output, was_there in zip(shown, self._outputs, kept, strict=True):
            if was_there is None or has_ended:  # by its end more secrets may be known
                output.show(display)
        self._note = (self._note or Panel()) if dropped else None
        if self._note is not None:
            text = tr("The last {kept} of {count} displays", kept=len(shown), count=f"{len(shown) + dropped:,}")
            self._note.value = tag("div", text, class_="jb-help")
        self.replace([self._note, *self._outputs] if self._note else self._outputs)
        set_class(self, "jb-invisible", not shown)


class RichViewer(Viewer):
    def __init__(self) -> None:
        super().__init__([DisplaysView(), Panel()])

    @staticmethod
    def takes(value: Any) -> bool:
        return isinstance(value, Capture) or any(hasattr(type(value), method) for method in _METHODS)

    def show(self, value: Any) -> None:
        capture = value if isinstance(value, Capture) else Capture()
        if capture is not value:
            capture.show(value)
        self.children[0].show(capture.displays)
        printed = clip(capture.printed, LONGEST_PREVIEW, keep_end=True)  # such as why a rich repr failed
        self.children[1].value = printed and tag("div", tag("pre", printed), class_="jb-scroll")
