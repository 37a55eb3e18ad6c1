"""Figures and images as PNG, and their viewer."""

from __future__ import annotations

import base64
import io
import weakref
from typing import Any

from markupsafe import Markup

from ....core.firing.displays.figures import drawing, figure_png
from ....core.language import tr
from ....core.types.annotations import is_instance
from ...markup import tag
from ...page import Panel
from ..viewer import Viewer
from .media.pixels import Pixels, looks_like_image

LARGEST_SHOWN = (1400, 1400)
THUMBNAIL = (360, 200)
_SIGNATURES = (b"\x89PNG\r\n\x1a\n", b"\xff\xd8\xff", b"GIF87a", b"GIF89a")

_drawn: weakref.WeakKeyDictionary[Any, bytes] = weakref.WeakKeyDictionary()


def _figure_of(value: Any) -> Any:
    if is_instance(value, "matplotlib.axes", "Axes"):
        return value.get_figure(root=True)
    return value if is_instance(value, "matplotlib.figure", "Figure") else None


def is_picture(value: object) -> bool:
    is_file = isinstance(value, bytes) and value.startswith(_SIGNATURES)
    is_image = is_instance(value, "PIL.Image", "Image") or looks_like_image(value)
    return is_file or is_image or _figure_of(value) is not None


def png_of(value: Any, within: tuple[int, int] | None = None) -> bytes:
    from PIL import Image

    figure = _figure_of(value)
    if figure is not None:
        with drawing:
            if figure not in _drawn or figure.stale:
                _drawn[figure], figure.stale = figure_png(figure), False
            value = _drawn[figure]
    image = Image.open(io.BytesIO(value)) if isinstance(value, bytes) else value
    if Pixels.takes(image):
        image = Pixels(image).picture(longest=within and max(within))
    image = image.convert("RGBA")
    if within is not None:
        image.thumbnail(within)
    if within == THUMBNAIL or (within and figure is not None):
        image = image.quantize(128)  # a third of the size in the saved notebook
    file = io.BytesIO()
    image.save(file, format="png")
    return file.getvalue()


def address_of(value: Any, within: tuple[int, int]) -> str:
    return "data:image/png;base64," + base64.b64encode(png_of(value, within)).decode()


class PictureViewer(Viewer):
    takes = staticmethod(is_picture)

    def __init__(self) -> None:
        super().__init__([Panel("jb-picture")])

    def show(self, value: Any) -> None:
        figure = _figure_of(value)
        axes = figure.axes[:1] if figure is not None else []
        words = [text for each in axes for text in (each.get_title(), each.get_ylabel(), each.get_xlabel()) if text]
        described = ", ".join(words) or tr("Image")
        self.children[0].value = tag("img", src=Markup(address_of(value, LARGEST_SHOWN)), alt=described)
