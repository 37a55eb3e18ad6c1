"""Controls for lists, sets, tuples and dicts."""

from __future__ import annotations

import collections.abc as abc
from collections import deque
from typing import Any, get_args

from ....core.language import tr
from ....core.schemas.fields import UNSET
from ....core.types.annotations import bare, class_of
from ...markup import tag
from ...page import Panel
from ...parts import Stack, button, icon_button
from ..control import INCOMPLETE, Control, Request, heading
from ..row import Row

PAGE = 50  # items that get controls at a time; the rest are kept as they are


class _Entry(Stack):
    """One item's rows, and the buttons that move and remove it."""

    def __init__(self, owner: _Entries, number: int, values: list[Any]) -> None:
        def edited(_: Row) -> None:
            owner.edit(number, [row.given for row in self.rows])

        self.rows = [Row(each, edited, value) for each, value in zip(owner.requests(number), values, strict=True)]
        tools = [icon_button("remove", tr("Remove"), lambda: owner.remove(number))]
        if owner.is_ordered:
            tools[:0] = [
                icon_button("up", tr("Move up"), lambda: owner.move(number, number - 1)),
                icon_button("down", tr("Move down"), lambda: owner.move(number, number + 1)),
            ]
        super().__init__([*self.rows, Stack(tools, "jb-tools")], "jb-entry")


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
        add = button(tr("Add"), self._add, "jb-icon-add", "jb-quiet", "jb-repeats")
        super().__init__([*title, self._list, self._more, add], "jb-group")
        if request.is_item:
            self.edited(self.assemble([]))

    def requests(self, number: int) -> list[Request]:
        raise NotImplementedError

    def assemble(self, items: list[list[Any]]) -> Any:
        raise NotImplementedError

    def take_apart(self, value: Any) -> list[list[Any]]:
        raise NotImplementedError

    def draw(self, value: Any) -> None:
        self._items = [[UNSET if part is INCOMPLETE else part for part in item] for item in self.take_apart(value)]
        self._lay_out()

    def _lay_out(self) -> None:
        shown = self._items[: self._shown]
        entries = list(self._list.children[: len(shown)])
        for entry, item in zip(entries, shown, strict=False):
            for row, value in zip(entry.rows, item, strict=True):
                row.show(value)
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
        self.edited(self.assemble([[INCOMPLETE if part is UNSET else part for part in item] for item in self._items]))

    def edit(self, number: int, values: list[Any]) -> None:
        self._items[number] = values
        self._report()

    def _add(self) -> None:
        position = min(len(self._items), self._shown)  # where it can be seen
        self._items.insert(position, [UNSET] * len(self.requests(position)))
        self._shown = max(self._shown, position + 1)
        self._lay_out()
        self._report()
        self._list.children[position].rows[0].seek()

    def remove(self, number: int) -> None:
        del self._items[number : number + 1]
        self._lay_out()
        self._report()

    def move(self, number: int, to: int) -> None:
        if 0 <= to < len(self._items):
            self._items.insert(to, self._items.pop(number))
            self._lay_out()
            self._report()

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
        return [[item] for item in value] if isinstance(value, list | tuple | deque | range) else []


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
        """A dict; or, since that would drop one of two entries with the same key, the pairs, which are invalid."""
        self.complaint = ""
        try:
            entries = {key: value for key, value in items}  # noqa: C416
        except TypeError:
            self.complaint = tr("A key cannot be a list or a dictionary.")
        else:
            if len(entries) == len(items):
                return entries
            self.complaint = tr("Two entries have the same key.")
        return [tuple(item) for item in items]

    def take_apart(self, value: Any) -> list[list[Any]]:
        if isinstance(value, list) and all(isinstance(pair, tuple) and len(pair) == 2 for pair in value):
            pairs = [list(pair) for pair in value]
            self.assemble(pairs)  # for its complaint
            return pairs
        return [list(pair) for pair in value.items()] if isinstance(value, abc.Mapping) else []


class TupleControl(Control):
    """A fixed number of items, each of its own type."""

    has_fields = True

    def __init__(self, request: Request) -> None:
        self._rows = [
            Row(request.item(annotation, tr("Item {number}", number=number)), lambda _: self.edited(self._read()))
            for number, annotation in enumerate(get_args(bare(request.options[0])), 1)
        ]
        title = [heading(request.label)] if request.label else []
        super().__init__([*title, Stack(self._rows, "jb-entry")], "jb-group")
        if request.is_item:
            self.edited(self._read())

    def _read(self) -> tuple[Any, ...]:
        return tuple(INCOMPLETE if row.given is UNSET else row.given for row in self._rows)

    def draw(self, value: Any) -> None:
        items = list(value) if isinstance(value, list | tuple) else []
        for row, item in zip(self._rows, items + [UNSET] * len(self._rows), strict=False):
            row.show(UNSET if item is INCOMPLETE else item)

    def check(self, reveal: bool) -> bool:
        return any([row.check(reveal) for row in self._rows])  # noqa: C419  (all run)
