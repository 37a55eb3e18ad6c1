"""One output pin: its title, its tools, and the value or the item of its stream that is being looked at."""

from __future__ import annotations

from typing import Any

from markupsafe import Markup

from ...core.errors import BlocksError
from ...core.language import tr
from ...core.schemas.fields import UNSET
from ...core.secrets.redaction import MASK
from ...core.types.values import is_chart
from ...engine.results.records import Kept
from ..markup import join, tag
from ..page import Panel
from ..parts import Stack
from ..steps.items import Items, has_item_inputs
from .downloads import file_of
from .value_view import ValueView
from .viewer import Source
from .viewers.frames import is_tabular
from .viewers.media.audio import is_audio
from .viewers.media.gallery import PictureStream, is_gallery
from .viewers.paging import arrows, moved, working
from .viewers.pictures import is_picture
from .viewers.registered import registered_view
from .viewers.texts import Pieces


class PinOutput(Stack):
    def __init__(self, title: str, file_stem: str, *, is_secret: bool) -> None:
        self._title, self._file_stem, self._is_secret = title, file_stem, is_secret
        self._header = Panel("jb-pin-header", step=self._step, download=self._download, inputs=self._toggle_items)
        self._view = ValueView()
        super().__init__([self._header, self._view], "jb-output")
        self._kept: Kept | None = None
        self._values: list[Any] = []
        self._count = 0
        self._position: int | None = None
        """The number of the item picked. None follows the stream: its last item, or all of its text."""
        self._shown: Any = UNSET
        self._code = ("", "")
        self._source = Source()
        self._items: Items | None = None

    def show(self, kept: Kept, code: tuple[str, str], source: Source) -> None:
        """`code` is the line of Python that gets the last value, and the one that gets all that are kept."""
        self._source = source
        if kept is not self._kept:
            self._position, self._shown = None, UNSET
        elif kept.count == self._count and code == self._code:
            return
        self._kept, self._code = kept, code
        self._count, self._values = kept.count, kept.values()
        self._draw()

    @property
    def _first(self) -> int:
        return max(1, self._count - len(self._values) + 1)

    @property
    def _is_text_stream(self) -> bool:
        return self._count > 1 and all(isinstance(value, str) for value in self._values)

    @property
    def _is_gallery(self) -> bool:
        return is_gallery(self._values) and registered_view(self._values[-1]) is None

    def _current(self) -> Any:
        if self._is_secret:
            return MASK
        if self._position is not None:
            return self._values[max(0, self._position - self._first)]
        if self._is_gallery:
            return PictureStream.of(self._values, self._first, self._step)
        return Pieces(self._values) if self._is_text_stream else self._values[-1]

    @property
    def _number(self) -> int:
        """Of the item on show, or the one before the first while all of a stream of text or pictures is."""
        if self._position is None:
            return self._first - 1 if self._is_text_stream or self._is_gallery else self._count
        return max(self._position, self._first)

    @property
    def _downloads_all(self) -> bool:
        is_one_file = self._is_gallery or not any(map(_needs_own_file, self._values))
        return self._position is None and self._count > 1 and is_one_file

    def _step(self, argument: str) -> None:
        self._position = moved(self._number, argument, self._first, self._count) if argument else None
        self._draw()

    @property
    def _item_code(self) -> str:
        """What gets the item on show. Empty while several are."""
        last, kept = self._code
        if self._number < self._first:
            return ""
        if self._count > 1 and kept:
            return f"{kept}[{self._number - self._first}]"
        return last if self._number == self._count else ""

    def _toggle_items(self, _: str) -> None:
        self._items = None if self._items else Items(self._step)
        self.replace(filter(None, [self._header, self._items, self._view]))
        self._draw()

    def _download(self, _: str) -> tuple[str, bytes] | None:
        try:
            with working(self._header):
                if self._downloads_all and not self._is_text_stream:
                    value, part = self._values, ""
                else:
                    value, part = self._view.as_shown(self._shown)
                if self._downloads_all:
                    items = f"-items-{self._first}-to-{self._count}" if self._first > 1 else ""
                else:
                    items = f"-item-{self._number}" if self._count > 1 else ""
                return file_of(value, self._file_stem + items + part)
        except (BlocksError, ValueError) as error:
            self._draw(str(error))
            return None

    def _download_label(self) -> str:
        if self._count == 1:
            return tr("Download")
        if not self._downloads_all:
            return tr("Download item {number}", number=f"{self._number:,}")
        if self._first == 1:
            return tr("Download all {count} items", count=f"{self._count:,}")
        return tr("Download the last {count} items", count=f"{len(self._values):,}")

    def _draw(self, problem: str = "") -> None:
        is_following = self._position is None and self._count > 1
        code = (self._code[1] or self._code[0]) if is_following else self._item_code
        copy = tr("Copy the Python that gets this")
        tools = (
            code
            and tag(
                "button",
                copy,
                type="button",
                class_="jb-icon-only jb-icon-code",
                title=f"{copy}: {code}",
                data_copy=code,
            ),
            not self._is_secret and self._header.icon("download", self._download_label(), "download"),
        )
        stepper = self._count > 1 and not self._is_secret and self._stepper()
        has_inputs = self._kept is not None and not self._is_secret and has_item_inputs(self._kept)
        inputs = has_inputs and self._header.switch("inputs", tr("With inputs"), self._items is not None)
        busy = tag("span", tr("Working…"), class_="jb-status jb-busy", data_state="running")
        cut = tr(
            "Only the last {kept} of {count} items are kept to see and download. For all, wire this pin to Collect.",
            kept=f"{len(self._values):,}",
            count=f"{self._count:,}",
        )
        self._header.value = join(
            tag("div", tag("span", self._title, class_="jb-label"), busy, inputs, stepper, *tools, class_="jb-bar"),
            self._first > 1 and not self._is_secret and tag("div", cut, class_="jb-remark"),
            problem and tag("div", problem, class_="jb-error", role="alert"),
        )
        if self._items is not None and not has_inputs:
            self._toggle_items("")
        elif self._items is not None and self._kept is not None:
            picked = self._number if self._position or self._count == 1 else None
            self._items.show(self._kept, self._values, self._first, picked, self._source.origin)
        value, source = self._current(), self._source._replace(code=self._item_code)
        if value is not self._shown or source != self._view.source:
            self._shown, self._view.source = value, source
            self._view.show(value)

    def _stepper(self) -> Markup:
        icon, count, position = self._header.icon, self._count, self._number
        if position < self._first:
            place = tr("{count} items", count=f"{count:,}")
        else:
            place = tr("{number} of {count}", number=f"{position:,}", count=f"{count:,}")
        labels = tr("Previous item"), tr("Next item")
        return tag(
            "span",
            tag("span", place),
            icon("first", tr("First item"), "step", self._first, disabled=position == self._first),
            arrows(self._header, "step", 1, labels, at_start=position <= self._first, at_end=position >= count),
            icon(
                "last",
                tr("All items") if self._is_text_stream or self._is_gallery else tr("Last item"),
                "step",
                disabled=not self._position,
            ),
            class_="jb-pager",
        )


def _needs_own_file(value: Any) -> bool:
    is_file = is_chart(value) or is_tabular(value) or is_picture(value) or is_audio(value)
    return is_file or isinstance(value, bytes | bytearray)
