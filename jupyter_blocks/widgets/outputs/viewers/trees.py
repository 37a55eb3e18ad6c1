"""The viewer of nested data: a tree whose branches are read when they are opened."""

from __future__ import annotations

import itertools
import json
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from markupsafe import Markup

from ....core.language import tr
from ....core.schemas.fields import specs_of
from ....core.secrets.redaction import MASK, clip
from ....core.types.annotations import is_record
from ....core.types.values import brief
from ...markup import LONGEST_PREVIEW, join, tag
from ...page import Panel
from ...steps.menus import Steps, origin_for_steps
from ...steps.parts import Turn, code_of, step_to
from ..viewer import Viewer
from .paging import last_start, moved

PAGE = 25
LONGEST_LEAF = 300
LONGEST_OPENED_LEAF = 10_000
ROOM_OF_A_LINE = 60  # its buttons take more, but characters there cost the page less than text does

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

    def __init__(self, opened: Iterable[Place] = (), beside: Callable[[int], object] = lambda _: None) -> None:
        """`beside` gives what follows the entry at a position of the top level."""
        self._panel = Panel("jb-tree", toggle=self._toggle, turn=self._turn, pick_part=self._pick)
        super().__init__([self._panel])
        self._beside = beside
        self._value: Any = ()
        self._opened: dict[Place, int] = dict.fromkeys([(), *opened], 0)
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

    def _pick(self, argument: str) -> None:
        way: list[Turn] = []
        value = self._value
        for position in json.loads(argument):
            if not is_nested(value) or position >= _size(value):
                return  # the click was on an earlier value
            key, item = next(itertools.islice(_entries(value), position, None))
            way.append(Turn(value, key, position))
            value = item
        origin, step = origin_for_steps(self.source), step_to(way)
        if origin and step:
            if len(self.children) == 1:
                self.replace([self._panel, Steps()])
            self.children[1].take(origin, step)

    def _branch(self, value: Any, way: tuple[Turn, ...]) -> Markup:
        size, place = _size(value), _place_of(way)
        start = self._opened[place] if self._opened[place] < size else 0
        items = []
        for position, (key, item) in enumerate(itertools.islice(_entries(value), start, start + PAGE), start):
            if self._room <= 0:
                items.append(tag("li", tr("Close a branch to see more."), class_="jb-help"))
                break
            items.append(self._entry(item, (*way, Turn(value, key, position))))
        if size > PAGE:
            last, icon = min(size, start + PAGE), self._panel.icon
            pager = (
                icon("left", tr("Previous page"), "turn", json.dumps([*place, f"-{PAGE}", size]), disabled=not start),
                icon("right", tr("Next page"), "turn", json.dumps([*place, f"+{PAGE}", size]), disabled=last == size),
                tr("{first}–{last} of {count}", first=f"{start + 1:,}", last=f"{last:,}", count=f"{size:,}"),
            )
            items.append(tag("li", *pager, class_="jb-pager"))
        return tag("ul", *items)

    def _entry(self, item: Any, way: tuple[Turn, ...]) -> Markup:
        key, place = way[-1].key, _place_of(way)
        name = tag("span", clip(key, 80) if isinstance(key, str) else brief(key), class_="jb-key")
        is_open, is_long = place in self._opened, isinstance(item, str) and len(item) > LONGEST_LEAF
        if is_nested(item) and _size(item):
            label = tag("span", f"{type(item).__name__} ({_size(item):,})", class_="jb-type")
        elif isinstance(item, str):
            label = tag("span", clip(item, LONGEST_OPENED_LEAF if is_open else LONGEST_LEAF), class_="jb-string")
        else:
            label = tag("span", brief(item), class_="jb-scalar")
        has_branch = is_nested(item) and _size(item) > 0
        shown = join(self._with_tools(label, item, way), self._beside(place[0]) if len(place) == 1 else None)
        if not is_long and not has_branch:
            self._room -= len(name) + len(label) + ROOM_OF_A_LINE
            return tag("li", name, shown, class_="jb-leaf")
        expanded = str(is_open).lower()
        toggle = self._panel.button("toggle", list(place), name, class_="jb-disclosure", aria_expanded=expanded)
        self._room -= len(toggle) + len(label)
        return tag("li", toggle, shown, is_open and has_branch and self._branch(item, way))

    def _with_tools(self, label: Markup, item: Any, way: tuple[Turn, ...]) -> Markup:
        """A click on a single value picks it. Beside a branch's name, which opens it, that takes a button."""
        if item is MASK:
            return label
        code, copy = code_of(self.source.code, way), tr("Copy the Python that gets this")
        tools = [code and tag("button", type="button", class_="jb-icon-only jb-icon-code", title=copy, data_copy=code)]
        if origin_for_steps(self.source) and step_to(way):
            title, place = tr("Add a node that picks this"), list(_place_of(way))
            if is_nested(item):
                tools.insert(0, self._panel.button("pick_part", place, class_="jb-icon-only jb-icon-add", title=title))
            else:
                label = self._panel.button("pick_part", place, label, title=title)
        return join(label, any(tools) and tag("span", *tools, class_="jb-part-tools"))


def _place_of(way: tuple[Turn, ...]) -> Place:
    return tuple(turn.position for turn in way)
