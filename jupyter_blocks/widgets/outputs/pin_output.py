"""One output pin: its title, its tools, and the value or the item of its stream that is being looked at."""

from __future__ import annotations

from typing import Any

from markupsafe import Markup

from ...core.errors import BlocksError
from ...core.language import tr
from ...core.schemas.fields import UNSET
from ...core.secrets.redaction import MASK
from ...engine.results.records import Kept
from ..markup import join, tag
from ..page import Panel
from ..parts import Stack
from .downloads import file_of
from .value_view import ValueView
from .viewers.texts import Pieces


class PinOutput(Stack):
    def __init__(self, title: str, file_stem: str, *, is_secret: bool, is_markdown: bool) -> None:
        self._title, self._file_stem, self._is_secret = title, file_stem, is_secret
        self._header = Panel("jb-pin-header", step=self._step, download=self._download)
        self._view = ValueView(markdown=is_markdown)
        super().__init__([self._header, self._view], "jb-output")
        self._kept: Kept | None = None
        self._values: list[Any] = []
        self._count = 0
        self._position: int | None = None
        """The number of the item picked. None follows the stream: its last item, or all of its text."""
        self._shown: Any = UNSET
        self._code = ("", "")

    def show(self, kept: Kept, code: tuple[str, str]) -> None:
        """`code` is the line of Python that gets the last value, and the one that gets them all."""
        if kept is not self._kept:
            self._position, self._shown = None, UNSET
        elif kept.count == self._count and code == self._code:
            return
        self._kept, self._count, self._values, self._code = kept, kept.count, kept.values(), code
        self._draw()

    @property
    def _first(self) -> int:
        return max(1, self._count - len(self._values) + 1)

    @property
    def _is_text_stream(self) -> bool:
        return self._count > 1 and all(isinstance(value, str) for value in self._values)

    def _current(self) -> Any:
        if self._is_secret:
            return MASK
        if self._position is not None:
            return self._values[max(0, self._position - self._first)]
        return Pieces(self._values) if self._is_text_stream else self._values[-1]

    def _step(self, position: str) -> None:
        self._position = int(position) if position else None
        self._draw()

    def _download(self, _: str) -> tuple[str, bytes] | None:
        is_all = self._position is None and self._count > 1 and not self._is_text_stream
        try:
            return file_of(self._values if is_all and _are_data(self._values) else self._current(), self._file_stem)
        except (BlocksError, ValueError) as error:
            self._draw(str(error))
            return None

    def _draw(self, problem: str = "") -> None:
        code = self._code[self._count > 1 and self._first == 1]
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
            not self._is_secret and self._header.icon("download", tr("Download"), "download"),
        )
        stepper = self._count > 1 and not self._is_secret and self._stepper()
        self._header.value = join(
            tag("div", tag("span", self._title, class_="jb-label"), stepper, *tools, class_="jb-bar"),
            problem and tag("div", problem, class_="jb-error", role="alert"),
        )
        value = self._current()
        if value is not self._shown:
            self._shown = value
            self._view.show(value)

    def _stepper(self) -> Markup:
        icon, count = self._header.icon, self._count
        is_all = self._position is None and self._is_text_stream
        position = 0 if is_all else max(self._position or count, self._first)
        if is_all:
            place = tr("{count} items", count=f"{count:,}")
        else:
            place = tr("{number} of {count}", number=f"{position:,}", count=f"{count:,}")
        dropped = tr("Only the last {count} are kept.", count=f"{len(self._values):,}") if self._first > 1 else None
        return tag(
            "span",
            icon("first", tr("First item"), "step", self._first, disabled=position == self._first),
            icon("left", tr("Previous item"), "step", position - 1, disabled=position <= self._first),
            tag("span", place, title=dropped),
            icon("right", tr("Next item"), "step", max(position + 1, self._first), disabled=position >= count),
            icon(
                "last",
                tr("All items") if self._is_text_stream else tr("Last item"),
                "step",
                disabled=not self._position,
            ),
            class_="jb-pager",
        )


def _are_data(values: list[Any]) -> bool:
    return all(value is None or isinstance(value, str | int | float | list | dict) for value in values)
