"""The viewer of nested data: a tree whose branches are read when they are opened."""

from __future__ import annotations

import itertools
import json
from collections import deque
from collections.abc import Iterator, Mapping
from typing import Any

from markupsafe import Markup

from ....core.language import tr
from ....core.schemas.fields import specs_of
from ....core.secrets.redaction import MASK, clip
from ....core.types.annotations import is_record
from ....core.types.values import brief
from ...markup import LONGEST_PREVIEW, tag
from ...page import Panel
from ..viewer import Viewer
from .paging import last_start, moved

PAGE = 25
LONGEST_LEAF = 300
LONGEST_OPENED_LEAF = 10_000

Place = tuple[int, ...]
_COLLECTIONS = (Mapping, list, tuple, set, frozenset, deque)


def is_nested(value: object) -> bool:
    return isinstance(value, _COLLECTIONS) or is_record(type(value))


def _entries(value: Any) -> Iterator[tuple[Any, Any]]:
    if is_record(type(value)):
        specs = specs_of(type(value)).values()
        return ((spec.name, MASK if spec.secret else getattr(value, spec.attribute, None)) for spec in specs)
    return iter(value.items()) if isinstance(value, Mapping) else enumerate(value)


def _size(value: Any) -> int:
    return len(specs_of(type(value))) if is_record(type(value)) else len(value)


class TreeViewer(Viewer):
    takes = staticmethod(is_nested)

    def __init__(self) -> None:
        self._panel = Panel("jb-tree", toggle=self._toggle, turn=self._turn)
        super().__init__([self._panel])
        self._value: Any = ()
        self._opened: dict[Place, int] = {(): 0}
        """Each open branch, with the first entry of the page that it shows."""
        self._room = 0

    def show(self, value: Any) -> None:
        self._value, self._room = value, LONGEST_PREVIEW
        self._panel.value = self._branch(value, ()) if _size(value) else tag("code", brief(value))

    def _toggle(self, argument: str) -> None:
        place = tuple(json.loads(argument))
        if self._opened.pop(place, None) is None:
            self._opened[place] = 0
        self.show(self._value)

    def _turn(self, argument: str) -> None:
        *path, move, size = json.loads(argument)
        place = tuple(path)
        self._opened[place] = moved(self._opened.get(place, 0), move, 0, last_start(size, PAGE))
        self.show(self._value)

    def _branch(self, value: Any, place: Place) -> Markup:
        size = _size(value)
        start = self._opened[place] if self._opened[place] < size else 0
        items = []
        for position, (key, item) in enumerate(itertools.islice(_entries(value), start, start + PAGE), start):
            if self._room <= 0:
                items.append(tag("li", tr("Close a branch to see more."), class_="jb-help"))
                break
            items.append(self._entry(key, item, (*place, position)))
        if size > PAGE:
            last, icon = min(size, start + PAGE), self._panel.icon
            pager = (
                icon("left", tr("Previous page"), "turn", json.dumps([*place, f"-{PAGE}", size]), disabled=not start),
                icon("right", tr("Next page"), "turn", json.dumps([*place, f"+{PAGE}", size]), disabled=last == size),
                tr("{first}–{last} of {count}", first=f"{start + 1:,}", last=f"{last:,}", count=f"{size:,}"),
            )
            items.append(tag("li", *pager, class_="jb-pager"))
        return tag("ul", *items)

    def _entry(self, key: Any, item: Any, place: Place) -> Markup:
        name = tag("span", clip(key, 80) if isinstance(key, str) else brief(key), class_="jb-key")
        is_open, is_long = place in self._opened, isinstance(item, str) and len(item) > LONGEST_LEAF
        if is_nested(item) and _size(item):
            label = tag("span", f"{type(item).__name__} ({_size(item):,})", class_="jb-type")
        elif isinstance(item, str):
            label = tag("span", clip(item, LONGEST_OPENED_LEAF if is_open else LONGEST_LEAF), class_="jb-string")
        else:
            label = tag("span", brief(item), class_="jb-scalar")
        if not is_long and not (is_nested(item) and _size(item)):
            line = tag("li", name, label, class_="jb-leaf")
            self._room -= len(line)
            return line
        expanded = str(is_open).lower()
        toggle = self._panel.button("toggle", list(place), name, class_="jb-disclosure", aria_expanded=expanded)
        self._room -= len(toggle) + len(label)
        return tag("li", toggle, label, is_open and not is_long and self._branch(item, place))
