"""Controls for lists, sets, tuples and dicts."""

from __future__ import annotations

import collections.abc as abc
from collections import deque
from dataclasses import replace
from typing import Any, get_args

from ....core.language import tr, tr_in
from ....core.schemas.drafts import Draft
from ....core.schemas.fields import UNSET
from ....core.types.annotations import bare, class_of
from ...markup import tag
from ...page import Panel
from ...parts import Stack, button, icon_button
from ..control import Control, Request, as_given, as_item, heading
from ..focus import focus
from ..row import Row

PAGE = 50  # items that get controls at a time; the rest are kept as they are


class _Entry(Stack):
    """One item's rows, and the buttons that move and remove it."""

    def __init__(self, owner: _Entries, number: int, values: list[Any]) -> None:
        def edited(_: Row) -> None:
            owner.edit(number, [row.given for row in self.rows])

        requests = [replace(each, is_added=True) for each in owner.requests(number)]
        self.rows = [Row(each, edited, value) for each, value in zip(requests, values, strict=True)]
        self.tools = {}
        if owner.is_ordered:
            self.tools["up"] = icon_button("up", tr("Move up"), lambda: owner.move(number, number - 1))
            self.tools["down"] = icon_button("down", tr("Move down"), lambda: owner.move(number, number + 1))
        self.tools["remove"] = icon_button("remove", tr("Remove"), lambda: owner.remove(number))
        super().__init__([*self.rows, Stack(self.tools.values(), "jb-tools")], "jb-entry")


class _Entries(Control):
    """Any number of items, each with one value (a list's) or two (a dict's). Controls stay; values move."""

    has_fields = True
    is_ordered = True

    def __init__(self, request: Request) -> None:
        self._request = request
        self._items: list[list[Any]] = []
        self._shown = PAGE
        self._list = Stack([], "jb-entry-list")
        self._more = Panel("jb-note", more=self._show_more)
        title = [heading(request.label)] if request.label else []
        self._adder = button(tr_in("list", "Add"), self._add, "jb-icon-add", "jb-quiet", "jb-repeats")
        super().__init__([*title, self._list, self._more, self._adder], "jb-group")
        if request.starts_empty:
            self.edited(self.assemble([]))

    def requests(self, number: int) -> list[Request]:
        raise NotImplementedError

    def assemble(self, items: list[list[Any]]) -> Any:
        raise NotImplementedError

    def take_apart(self, value: Any) -> list[list[Any]]:
        raise NotImplementedError

    def draw(self, value: Any) -> None:
        self._items = [[as_given(part) for part in item] for item in self.take_apart(value)]
        self._lay_out(afresh=True)

    def _lay_out(self, *, afresh: bool = False) -> None:
        shown = self._items[: self._shown]
        entries = list(self._list.children[: len(shown)])
        for entry, item in zip(entries, shown, strict=False):
            for row, value in zip(entry.rows, item, strict=True):
                row.show(value, afresh=afresh)
        entries += [_Entry(self, number, shown[number]) for number in range(len(entries), len(shown))]
        self._items[: len(shown)] = [[row.given for row in entry.rows] for entry in entries]
        self._list.replace(entries)
        rest = len(self._items) - len(shown)
        more = self._more.button("more", "", tr("Show more ({count} hidden)", count=f"{rest:,}"), class_="jb-link")
        self._more.value = tag("div", more) if rest else ""

    def _show_more(self, _: str) -> None:
        self._shown += PAGE
        self._lay_out()

    def _report(self) -> None:
        self.edited(self.assemble([[as_item(part) for part in item] for item in self._items]))

    def edit(self, number: int, values: list[Any]) -> None:
        self._items[number] = values
        self._report()

    def _add(self) -> None:
        position = min(len(self._items), self._shown)  # where it can be seen
        self._items.insert(position, [UNSET] * len(self.requests(position)))
        self._shown = max(self._shown, position + 1)
        self._lay_out()
        self._report()
        focus(self._list.children[position].rows[0])

    def remove(self, number: int) -> None:
        del self._items[number : number + 1]
        self._lay_out()
        self._report()
        if number >= len(self._items):  # the button is gone
            focus(self._adder)

    def move(self, number: int, to: int) -> None:
        if 0 <= to < len(self._items):
            self._items.insert(to, self._items.pop(number))
            self._shown = max(self._shown, to + 1)
            self._lay_out()
            self._report()
            focus(self._list.children[to].tools["up" if to < number else "down"])

    def check(self, reveal: bool) -> bool:
        return any([row.check(reveal) for entry in self._list.children for row in entry.rows])  # noqa: C419  (all run)


class ListControl(_Entries):
    def __init__(self, request: Request) -> None:
        kind = class_of(request.options[0])
        self._collection = (
            kind if kind in (tuple, set, frozenset, deque) else set if issubclass(kind, abc.Set) else list
        )
        self._item_type = next(iter(get_args(bare(request.options[0]))), Any)
        self.is_ordered = not issubclass(kind, abc.Set)
        super().__init__(request)

    def requests(self, number: int) -> list[Request]:
        return [self._request.item(self._item_type, tr("Item {number}", number=number + 1))]

    def assemble(self, items: list[list[Any]]) -> Any:
        values = [item[0] for item in items]
        try:
            return self._collection(values)
        except TypeError:  # an unfinished item cannot be hashed
            return values

    def take_apart(self, value: Any) -> list[list[Any]]:
        if isinstance(value, abc.Set):
            value = sorted(value, key=lambda item: (0, item, "") if type(item) in (int, float) else (1, 0, str(item)))
        has_items = isinstance(value, abc.Collection) and not isinstance(value, str | bytes | abc.Mapping)
        return [[item] for item in value] if has_items else []


class DictControl(_Entries):
    def __init__(self, request: Request) -> None:
        arguments = get_args(bare(request.options[0]))
        self._types: tuple[Any, ...] = arguments if len(arguments) == 2 else (Any, Any)
        super().__init__(request)

    def requests(self, number: int) -> list[Request]:
        return [
            self._request.item(self._types[0], tr("Key {number}", number=number + 1), inherit=False),
            self._request.item(self._types[1], tr("Value {number}", number=number + 1)),
        ]

    def assemble(self, items: list[list[Any]]) -> Any:
        pairs = [tuple(item) for item in items]
        try:
            entries = {key: value for key, value in items}  # noqa: C416
        except TypeError:
            return Draft(pairs, tr("A key cannot be a list or a dictionary."))
        return entries if len(entries) == len(items) else Draft(pairs, tr("Two entries have the same key."))

    def take_apart(self, value: Any) -> list[list[Any]]:
        value = value.shown if isinstance(value, Draft) else value
        if isinstance(value, list) and all(isinstance(pair, tuple) and len(pair) == 2 for pair in value):
            return [list(pair) for pair in value]
        return [list(pair) for pair in value.items()] if isinstance(value, abc.Mapping) else []


class TupleControl(Control):
    """A fixed number of items, each of its own type."""

    has_fields = True

    def __init__(self, request: Request) -> None:
        items = [
            request.item(annotation, tr("Item {number}", number=number))
            for number, annotation in enumerate(get_args(bare(request.options[0])), 1)
        ]
        self._rows = [
            Row(replace(each, is_added=request.is_added), lambda _: self.edited(self._read())) for each in items
        ]
        title = [heading(request.label)] if request.label else []
        super().__init__([*title, Stack(self._rows, "jb-entry")], "jb-group")
        if request.is_item:
            self.edited(self._read())

    def _read(self) -> tuple[Any, ...]:
        return tuple(as_item(row.given) for row in self._rows)

    def draw(self, value: Any) -> None:
        items = list(value) if isinstance(value, list | tuple) else []
        for row, item in zip(self._rows, items + [UNSET] * len(self._rows), strict=False):
            row.show(as_given(item), afresh=True)

    def check(self, reveal: bool) -> bool:
        return any([row.check(reveal) for row in self._rows])  # noqa: C419  (all run)
