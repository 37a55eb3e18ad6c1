"""A display as plain data, which a worker can send and the cache can keep, and the latest of a node's."""

from __future__ import annotations

import functools
import html
import json
import threading
from collections.abc import Collection, Mapping
from typing import Any, Literal, NamedTuple

from ...language import tr
from ...secrets.redaction import clip, known_spellings, redact

MOST_DISPLAYS_KEPT = 20
LARGEST_DISPLAY = 5_000_000  # characters; a chart brings its data
LARGEST_IN_ALL = 10_000_000
LONGEST_PLAIN_TEXT = 50_000  # a megabyte of text freezes the page for seconds
WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"
_BASE64 = ("image/png", "image/jpeg", "image/gif", "image/webp", "application/pdf")

_lock = threading.Lock()


class Display(NamedTuple):
    action: Literal["add", "update", "clear", "clear at next", "drop"]
    content: str = ""
    """As JSON: the data by MIME type, and the metadata."""
    display_id: str | None = None
    origin: str = ""
    """The path of the node that showed it, if that is inside a sub-flow."""
    dropped: int = 0
    """With the action `drop`: how many displays the cache did not keep."""

    @classmethod
    def of(
        cls, data: Mapping[str, Any], metadata: Any = None, display_id: str | None = None, *, update: bool = False
    ) -> Display:
        from jupyter_client.jsonutil import json_default

        if "text/plain" in data:
            data = {**data, "text/plain": clip(str(data["text/plain"]), LONGEST_PLAIN_TEXT)}
        content = json.dumps([data, metadata or {}], default=json_default)
        if len(content) > LARGEST_DISPLAY:
            content = json.dumps(
                [{"text/plain": tr("This is too large to show here. Show it in a cell of its own.")}, {}]
            )
        return cls("update" if update else "add", content, display_id)

    def bundle(self, secrets: Collection[str] = ()) -> tuple[dict[str, Any], dict[str, Any]]:
        """Its data and metadata, masked. That is done as late as here, since a secret may become known after it."""
        spellings = known_spellings(secrets)
        escaped = {html.escape(each, quote) for each in spellings for quote in (True, False)} - spellings
        also = [*secrets, *escaped]
        mask = functools.cache(lambda text: redact(text, also).encode(errors="replace").decode())

        def masked(value: Any) -> Any:
            if isinstance(value, dict):
                return {mask(key): item if key in _BASE64 else masked(item) for key, item in value.items()}
            if isinstance(value, list):
                return [masked(item) for item in value]
            return mask(value) if isinstance(value, str) else value

        data, metadata = masked(json.loads(self.content, parse_constant=lambda _: None))  # no message may hold NaN
        return data, metadata

    @property
    def text(self) -> str:
        """For where nothing but text can be shown."""
        data = self.bundle()[0] if self.content else {}
        return str(data.get("text/markdown") or data.get("text/plain") or " ".join(data))

    def to_keep(self, secrets: Collection[str]) -> Display:
        """Masked, and without a widget, which ends with its kernel."""
        if not self.content:
            return self
        data, metadata = self.bundle(secrets)
        data.pop(WIDGET_VIEW, None)
        return self._replace(content=json.dumps([data, metadata]))


class Displays:
    """What a cell would show after these displays, or the end of that. Any thread may add or read."""

    def __init__(self) -> None:
        self.shown: tuple[Display, ...] = ()
        self.dropped = 0
        """How many earlier ones made room for these."""
        self.was_cleared = False
        self._to_clear: set[str] = set()

    def add(self, display: Display) -> None:
        with _lock:
            if display.action == "clear at next":
                self._to_clear.add(display.origin)
                return
            shown = list(self.shown)
            self.dropped += display.dropped
            if display.action == "update":
                new = display._replace(action="add")
                shown = [new if each.display_id == display.display_id else each for each in shown]
            elif display.action == "clear" or display.origin in self._to_clear:
                self._to_clear.discard(display.origin)
                shown = [each for each in shown if each.origin != display.origin]
                self.was_cleared, self.dropped = True, self.dropped if shown else 0
            if display.action == "add":
                shown.append(display)
            while len(shown) > MOST_DISPLAYS_KEPT or sum(len(each.content) for each in shown) > LARGEST_IN_ALL:
                del shown[0]
                self.dropped += 1
            self.shown = tuple(shown)

    def to_replay(self, secrets: Collection[str]) -> list[Display]:
        """The fewest displays that lead to the same."""
        start = [Display("clear")] * self.was_cleared + [Display("drop", dropped=self.dropped)] * bool(self.dropped)
        return [*start, *(each.to_keep(secrets) for each in self.shown)]
