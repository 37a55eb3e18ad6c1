"""The viewers of text, and of whatever has only a repr."""

from __future__ import annotations

import datetime
import enum
import itertools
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

FEWEST_TOKENS = 5
ROOM_OF_AN_ITEM = 30  # the characters of the HTML around it


class Pieces(tuple[str, ...]):
    """A stream of text: separate items, or the pieces of one growing text."""

    @property
    def seem_one_text(self) -> bool:
        """Whether no two would run together, or they look like a model's tokens, which start with their space."""
        if all(one[-1:].isspace() or other[:1].isspace() for one, other in itertools.pairwise(filter(None, self))):
            return True
        return len(self) >= FEWEST_TOKENS and 3 * sum(piece.startswith(" ") for piece in self) >= len(self)


@cache
def _markdown() -> MarkdownIt:
    # No HTML, and no images: fetching one would tell its server what the text put in its address.
    return MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"]).disable("image")


def markdown_html(text: str) -> Markup:
    return tag("div", Markup(_markdown().render(text.encode(errors="replace").decode())), class_="jb-markdown")


def _looks_formatted(text: str) -> bool:
    return "\n" in text or any(mark in text for mark in ("**", "`", "](", "# "))


class TextViewer(Viewer):
    def __init__(self) -> None:
        self._panel = Panel(markdown=self._toggle_markdown, join=self._toggle_joined)
        super().__init__([self._panel])
        self._wants_markdown: bool | None = None
        self._wants_joined: bool | None = None
        """Each is None until a person chooses."""
        self._value: str | Pieces = ""

    @staticmethod
    def takes(value: Any) -> bool:
        return isinstance(value, str | Pieces) and not isinstance(value, enum.Enum)

    @property
    def _is_markdown(self) -> bool:
        return self.source.is_markdown if self._wants_markdown is None else self._wants_markdown

    @property
    def _is_list(self) -> bool:
        if not isinstance(self._value, Pieces):
            return False
        if self._wants_joined is not None:
            return not self._wants_joined
        return self.source.gives_items or not self._value.seem_one_text

    def _toggle_markdown(self, _: str) -> None:
        self._wants_markdown = not self._is_markdown
        self.show(self._value)

    def _toggle_joined(self, _: str) -> None:
        self._wants_joined = self._is_list
        self.show(self._value)

    def as_shown(self, value: Any) -> tuple[Any, str]:
        if not self._is_list:
            return "".join(value) if isinstance(value, Pieces) else value, ""
        has_lines = any("\n" in item or "\r" in item for item in value)  # then a line would not be an item
        return list(value) if has_lines else "\n".join(value), ""

    def show(self, value: Any) -> None:
        self._value = value
        is_stream = isinstance(value, Pieces)
        whole = "".join(value) if is_stream else value
        is_cut = len(whole) > LONGEST_PREVIEW
        if self._is_list:
            texts = _last_that_fit(value)
            is_cut = is_cut or len(texts) < len(value)
            body = tag("div", *map(self._body, texts), class_="jb-items")
        else:
            texts = [clip(whole, LONGEST_PREVIEW, keep_end=is_stream)]
            body = self._body(texts[0])
        rest = tr("Part of {count} characters. Download to see them all.", count=f"{len(whole):,}")
        notes = (
            is_cut and tag("span", rest),
            any(map(_looks_formatted, texts)) and self._panel.switch("markdown", "Markdown", self._is_markdown),
            is_stream and self._panel.switch("join", tr("As one text"), not self._is_list),
        )
        self._panel.value = join(
            any(notes) and tag("div", *notes, class_="jb-bar"),
            tag("div", body, class_="jb-scroll jb-follows" if is_stream else "jb-scroll"),
        )

    def _body(self, text: str) -> Markup:
        if not text:
            return tag("div", tr("Empty text"), class_="jb-help")
        if self._is_markdown:
            return markdown_html(text)
        return tag("div", text, class_="jb-text")


def _last_that_fit(items: Sequence[str]) -> list[str]:
    found, room = [], LONGEST_PREVIEW
    for item in reversed(items):
        if room <= 0:
            break
        found.append(clip(item, room))
        room -= len(item) + ROOM_OF_AN_ITEM
    return found[::-1]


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
