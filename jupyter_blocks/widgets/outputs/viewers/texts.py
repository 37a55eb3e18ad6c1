"""The viewers of text, and of whatever has only a repr."""

from __future__ import annotations

import datetime
import enum
from collections.abc import Sequence
from decimal import Decimal
from functools import cache
from pathlib import PurePath
from typing import Any

from markdown_it import MarkdownIt
from markupsafe import Markup

from ....core.language import tr
from ....core.secrets.redaction import clip
from ...markup import LONGEST_PREVIEW, join, tag
from ...page import Panel
from ..viewer import Viewer


class Pieces(tuple[str, ...]):
    """The items of a stream of text, to be shown as one growing text."""

    @property
    def joint(self) -> str:
        """Pieces of running text bring their own spaces; other items get a line each."""
        return "" if any(piece != piece.strip() for piece in self) else "\n"


@cache
def _markdown() -> MarkdownIt:
    # No HTML, and no images: fetching one would tell its server what the text put in its address.
    return MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"]).disable("image")


def markdown_html(text: str) -> Markup:
    return tag("div", Markup(_markdown().render(text.encode(errors="replace").decode())), class_="jb-markdown")


def _looks_formatted(text: str) -> bool:
    return "\n" in text or any(mark in text for mark in ("**", "`", "](", "# "))


class TextViewer(Viewer):
    def __init__(self, *, markdown: bool = False) -> None:
        self._panel = Panel(markdown=self._toggle)
        super().__init__([self._panel])
        self._is_markdown = markdown
        self._value: str | Sequence[str] = ""

    @staticmethod
    def takes(value: Any) -> bool:
        return isinstance(value, str | Pieces) and not isinstance(value, enum.Enum)

    def _toggle(self, _: str) -> None:
        self._is_markdown = not self._is_markdown
        self.show(self._value)

    def show(self, value: Any) -> None:
        self._value = value
        is_stream = isinstance(value, Pieces)
        whole = value.joint.join(value) if is_stream else value
        text = clip(whole, LONGEST_PREVIEW, keep_end=is_stream)
        if self._is_markdown:
            body = markdown_html(text)
        else:
            body = tag("div", text, class_="jb-text") if text else tag("div", tr("Empty text"), class_="jb-help")
        is_pressed = str(self._is_markdown).lower()
        toggle = self._panel.button("markdown", "", "Markdown", class_="jb-link", aria_pressed=is_pressed)
        rest = tr("Part of {count} characters. Download to see them all.", count=f"{len(whole):,}")
        notes = (len(whole) > LONGEST_PREVIEW and tag("span", rest), _looks_formatted(text) and toggle)
        self._panel.value = join(
            tag("div", body, class_="jb-scroll jb-follows" if is_stream else "jb-scroll"),
            any(notes) and tag("div", *notes, class_="jb-bar"),
        )


def plain_text(value: Any) -> str:
    if isinstance(value, enum.Enum):
        return str(value.value if isinstance(value.value, str) else value.name)
    if isinstance(value, bytes | bytearray):
        return repr(bytes(value[:LONGEST_PREVIEW]))
    is_spelled = isinstance(value, str | Decimal | PurePath | datetime.date | datetime.time | datetime.timedelta)
    return str(value) if is_spelled or type(value).__module__ == "numpy" else repr(value)


class PlainViewer(Viewer):
    def __init__(self) -> None:
        super().__init__([Panel()])

    @staticmethod
    def takes(value: Any) -> bool:
        return True

    def show(self, value: Any) -> None:
        text = tag("div", clip(plain_text(value), LONGEST_PREVIEW), class_="jb-text jb-scalar")
        self.children[0].value = tag("div", text, class_="jb-scroll")
