"""The control for a value that may be of several types, None among them."""

from __future__ import annotations

import contextlib
from collections.abc import Mapping
from typing import Any

import ipywidgets

from ....core.language import later, tr, translate
from ....core.schemas.fields import UNSET, specs_of
from ....core.types.annotations import NoneType, adapter_for, bare, choices_in, class_of, is_record, type_name
from ...parts import Stack, close, make
from ..control import INCOMPLETE, Control, Request
from ..row import Row

_KINDS = {
    "str": later("Text"),
    "int": later("Whole number"),
    "float": later("Number"),
    "bool": later("Yes or no"),
    "list": later("List"),
    "dict": later("Dictionary"),
    "Path": later("Path"),
    "date": later("Date"),
    "NoneType": later("None"),
}


class UnionControl(Control):
    """Choose the kind, then fill it in. A kind's control is built when chosen, so a model may contain itself."""

    has_fields = True

    def __init__(self, request: Request) -> None:
        self._request = request
        self._options = [*[NoneType] * request.is_optional, *request.options]
        discriminator = request.spec.discriminator
        self._tag_field = discriminator if isinstance(discriminator, str) else None
        labels = [self._label(option) for option in self._options]
        labels = [
            type_name(option) if labels.count(each) > 1 else each
            for each, option in zip(labels, self._options, strict=True)
        ]
        self._kind = make(ipywidgets.Dropdown, "jb-input", description=request.label, options=labels, value=None)
        self._rows: dict[int, Row] = {}  # kept, so that changing one's mind loses nothing typed
        self._slot = Stack()
        super().__init__([self._kind, self._slot])
        self.draw(UNSET)
        self._kind.observe(self._chosen, "index")

    def _tags(self, option: Any) -> list[Any]:
        spec = specs_of(class_of(option)).get(self._tag_field or "") if is_record(class_of(option)) else None
        return (choices_in([spec.annotation]) or []) if spec else []

    def _label(self, option: Any) -> str:
        choices = self._tags(option)
        if choices:
            return ", ".join(str(getattr(each, "value", each)) for each in choices)
        literals = choices_in([option]) if class_of(option) is object else None
        if literals:
            return " / ".join(map(str, literals))
        name = class_of(option).__name__
        return translate(_KINDS[name]) if name in _KINDS else type_name(option)

    def _select(self, index: int | None) -> Row | None:
        if index is None or self._options[index] is NoneType:
            self._slot.children = []
            return None
        if index not in self._rows:
            option = self._options[index]
            is_container = is_record(class_of(option)) or class_of(option) in (list, set, frozenset, dict, tuple)
            inner = self._request.alternative(option, "" if is_container else tr("Its value"), self._tag_field)
            self._rows[index] = Row(inner, lambda row: self.edited(self._value_of(row)))
            self._rows[index].add_class("jb-alternative")
        self._slot.children = [self._rows[index]]
        return self._rows[index]

    def _value_of(self, row: Row) -> Any:
        if row.given is not UNSET:
            return row.given
        return INCOMPLETE if self._request.is_optional or not self._request.spec.required else UNSET

    def _chosen(self, change: Any) -> None:
        if not self._is_busy:
            row = self._select(change.new)
            self.edited(self._value_of(row) if row else None)

    def draw(self, value: Any) -> None:
        self._kind.index = index = self._index_for(value)
        row = self._select(index)
        if row:
            row.show(UNSET if value is INCOMPLETE else value)

    def _index_for(self, value: Any) -> int | None:
        if value is UNSET or value is None:
            starts_as_text = self._request.spec.required and class_of(self._options[0]) is str
            return 0 if self._request.is_optional or starts_as_text else None
        indexes = [index for index, option in enumerate(self._options) if option is not NoneType]
        if isinstance(value, Mapping):
            for index in indexes:
                if value.get(self._tag_field) in self._tags(self._options[index]):
                    return index
        indexes.sort(key=lambda index: class_of(self._options[index]) is not type(value))
        for strict in (True, False):
            for index in indexes if len(indexes) > 1 else ():
                with contextlib.suppress(Exception):
                    adapter_for(bare(self._options[index])).validate_python(value, strict=strict, by_name=True)
                    return index
        return self._kind.index if self._kind.index in indexes else indexes[0]

    def check(self, reveal: bool) -> bool:
        return any(row.check(reveal) for row in self._slot.children)

    def close(self) -> None:
        for row in self._rows.values():
            close(row)
        super().close()
