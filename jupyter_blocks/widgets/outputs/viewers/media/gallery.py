"""The viewer of several pictures: a stream of them, or a list."""

from __future__ import annotations

import io
import zipfile
from collections.abc import Callable, Sequence
from typing import Any

from markupsafe import Markup

from .....core.language import tr
from ....markup import join, tag
from ....page import Panel
from ....parts import Stack
from ...viewer import Viewer
from ..paging import arrows, last_start, moved
from ..pictures import THUMBNAIL, PictureViewer, address_of, is_picture, png_of
from .arrays import ArrayViewer

PAGE = 12


class PictureStream(tuple[Any, ...]):
    """The kept items of a stream, which has arrows of its own to step through them."""

    first: int
    open_item: Callable[[str], None]

    @classmethod
    def of(cls, pictures: Sequence[Any], first: int, open_item: Callable[[str], None]) -> PictureStream:
        stream = cls(pictures)
        stream.first, stream.open_item = first, open_item
        return stream


def is_gallery(value: object) -> bool:
    """A plain tuple is left out: its parts have names or places, as a figure and its axes do."""
    return isinstance(value, list | PictureStream) and len(value) > 1 and all(map(is_picture, value))


def zip_of(pictures: Sequence[Any]) -> bytes:
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for number, picture in enumerate(pictures, 1):
            archive.writestr(f"{number:0{len(str(len(pictures)))}}.png", png_of(picture))
    return file.getvalue()


class GalleryViewer(Viewer):
    takes = staticmethod(is_gallery)

    def __init__(self) -> None:
        self._panel, self._opened = Panel(pictures=self._turn, open=self._open), Stack()
        super().__init__([self._panel, self._opened])
        self._pictures: Sequence[Any] = ()
        self._start = 0
        self._thumbnails: dict[int, tuple[Any, Markup]] = {}
        """Of the page on show, by the picture's id, so that a growing stream draws only what is new."""

    def show(self, value: Any) -> None:
        self._pictures = value
        self._opened.replace([])
        self._turn("+0")

    def _turn(self, argument: str) -> None:
        self._start = moved(self._start, argument, 0, last_start(len(self._pictures), PAGE))
        self._draw()

    @property
    def _first(self) -> int:
        """A list's items go by their index, and a stream's by their number."""
        return self._pictures.first if isinstance(self._pictures, PictureStream) else 0

    def _open(self, number: str) -> None:
        if isinstance(self._pictures, PictureStream):
            self._pictures.open_item(number)
        elif number and int(number) < len(self._pictures):
            picture = self._pictures[int(number)]
            viewer = ArrayViewer() if ArrayViewer.takes(picture) else PictureViewer()
            viewer.show(picture)
            self._opened.replace([viewer])
            back = self._panel.button("open", "", tr("All items"), class_="jb-link")
            self._panel.value = tag("div", back, tag("span", f"[{number}]"), class_="jb-bar")
        else:
            self.show(self._pictures)

    def _draw(self) -> None:
        panel, start, count = self._panel, self._start, len(self._pictures)
        page = self._pictures[start : start + PAGE]
        self._thumbnails = {id(each): self._thumbnails.get(id(each)) or (each, _thumbnail(each)) for each in page}
        buttons = [
            panel.button("open", number, self._thumbnails[id(each)][1], f"{number:,}")
            for number, each in enumerate(page, self._first + start)
        ]
        place = tr(
            "{first}–{last} of {count}", first=f"{start + 1:,}", last=f"{start + len(page):,}", count=f"{count:,}"
        )
        labels, is_last = (tr("Previous page"), tr("Next page")), start + PAGE >= count
        pager = tag(
            "span",
            tag("span", place),
            panel.icon("first", tr("First page"), "pictures", 0, disabled=not start),
            arrows(panel, "pictures", PAGE, labels, at_start=not start, at_end=is_last),
            panel.icon("last", tr("Last page"), "pictures", last_start(count, PAGE), disabled=is_last),
            class_="jb-pager",
        )
        panel.value = join(
            count > PAGE and tag("div", pager, class_="jb-bar"), tag("div", *buttons, class_="jb-gallery")
        )

    def as_shown(self, value: Any) -> tuple[Any, str]:
        return (list(value) if isinstance(value, PictureStream) else value), ""


def _thumbnail(picture: Any) -> Markup:
    try:
        return tag("img", src=Markup(address_of(picture, THUMBNAIL)), alt=tr("Image"))
    except Exception as error:  # one broken file leaves the others to be seen
        return tag("div", tr("This {type} cannot be shown: {reason}", type=type(picture).__name__, reason=error))
