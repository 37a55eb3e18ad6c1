"""Choosing a value's viewer."""

from __future__ import annotations

import traceback
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from ...core.block.origins import is_library
from ...core.firing.displays.routing import Capture
from ...core.kernel import cell_name
from ...core.language import tr
from ...core.secrets.redaction import clip
from ..charts.viewer import ChartViewer
from ..markup import tag
from ..page import Panel
from ..parts import Stack
from .viewer import Source, Viewer
from .viewers.media.arrays import ArrayViewer
from .viewers.media.audio import AudioViewer
from .viewers.media.gallery import GalleryViewer
from .viewers.pictures import PictureViewer
from .viewers.registered import on_registration, registered_view
from .viewers.rich import RichViewer, WidgetViewer
from .viewers.tables import TableViewer
from .viewers.texts import PlainViewer, TextViewer
from .viewers.trees import TreeViewer

LONGEST_REASON = 500
VIEWERS: list[type[Viewer]] = [
    ChartViewer,
    WidgetViewer,
    ArrayViewer,
    TableViewer,
    PictureViewer,
    GalleryViewer,
    AudioViewer,
    RichViewer,
    TextViewer,
    TreeViewer,
    PlainViewer,
]
"""The first that takes a value shows it."""


class ValueView(Stack):
    """Its children are a viewer, and before that the reasons why a better one failed."""

    def __init__(self) -> None:
        super().__init__([], "jb-value")
        self.source = Source()
        self._value: Any = None
        self._viewer: Viewer | None = None
        self._view: object = None
        """The function that a user registered for the value."""
        self._shows_value = False
        """Rather than what that function made of it."""
        on_registration.add(self._follow_registration)

    def show(self, value: Any) -> None:
        self._value, self._shows_value = value, False
        view = self._view = registered_view(value)
        problems = []
        if view is not None:
            try:
                self._show(_made_by(view, value))
                return
            except (Exception, SystemExit) as error:
                reason = f"{type(error).__name__}: {error}{_place_of(error)}"
                problems.append(tr("The viewer of {type} failed: {reason}", type=type(value).__name__, reason=reason))
        for kinds in (VIEWERS, [PlainViewer]):
            try:
                self._show(value, kinds, problems)
                self._shows_value = True
                return
            except Exception as error:  # a user's repr, or a figure that cannot be drawn
                problems.append(tr("This {type} cannot be shown: {reason}", type=type(value).__name__, reason=error))
        self._viewer = None
        self.replace(map(_remark, dict.fromkeys(problems)))

    def _show(self, value: Any, kinds: Sequence[type[Viewer]] = VIEWERS, problems: Sequence[str] = ()) -> None:
        kind = next(kind for kind in kinds if kind.takes(value))
        viewer = self._viewer = self._viewer if type(self._viewer) is kind and self._viewer else kind()
        self.replace([*map(_remark, problems), viewer])
        # What a registered viewer made is not on the pin, so no step can start from it.
        viewer.source = self.source if value is self._value else Source()
        viewer.show(value)

    def _follow_registration(self) -> None:
        if self.comm is not None and self.children and registered_view(self._value) is not self._view:
            self.show(self._value)

    def as_shown(self, value: Any) -> tuple[Any, str]:
        viewer = self._viewer
        return viewer.as_shown(value) if viewer and self._shows_value and viewer.takes(value) else (value, "")


def _made_by(view: Callable[[Any], Any], value: Any) -> Any:
    """What it returns, or else all that it displays."""
    capture = Capture()
    made = capture.run(lambda: view(value))
    if made is None and not capture.displays.shown and not capture.printed:
        raise ValueError(tr("it neither returned nor displayed anything"))
    if made is not None and capture.displays.shown:
        capture.show(made)
    return capture if made is None or capture.displays.shown else made


def _place_of(error: BaseException) -> str:
    """The last line of the user's own code on the way to the error."""
    frames = reversed(list(traceback.walk_tb(error.__traceback__)))
    for frame, line in frames:
        module, file = frame.f_globals.get("__name__", ""), frame.f_code.co_filename
        if not module.startswith("jupyter_blocks.") and not is_library(module):
            return f" ({cell_name(file) or Path(file).name}:{line})"
    return ""


def _remark(text: str) -> Panel:
    return Panel(value=tag("div", clip(text, LONGEST_REASON), class_="jb-remark"))
