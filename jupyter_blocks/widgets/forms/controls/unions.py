"""The control for a value that may be of several types, None among them."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import ipywidgets

from ....core.language import later, tr, translate
from ....core.schemas.drafts import Draft, draft_complaints
from ....core.schemas.fields import UNSET, specs_of
from ....core.schemas.schema import copy_to_check
from ....core.types.annotations import NoneType, adapter_for, choices_in, class_of, is_record, type_name
from ....core.types.values import same
from ...parts import Stack, close, make
from ..control import Control, Request
from ..public_values import public_value
from ..row import Row, message_of

_KINDS = {
    "str": later("Text"),
    "int": later("Whole number"),
    "float": later("Number"),
    "bool": later("Yes or no"),
    "list": later("List"),
    "dict": later("Dictionary"),
    "Path": later("Path"),
    "date": later("Date"),
    "time": later("Time"),
    "datetime": later("Date and time"),
    "NoneType": later("None"),
}


class UnionControl(Control):
    """Choose the kind, then fill it in. A kind's control is built when chosen, so a model may contain itself."""

    has_fields = is_patient = True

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
        if request.is_item and self._slot.children:
            self.edited(self._value_of(self._kind.index))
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
            self._rows[index] = Row(inner, lambda _: self.edited(self._value_of(index)))
            self._rows[index].add_class("jb-alternative")
        self._slot.children = [self._rows[index]]
        return self._rows[index]

    def _value_of(self, index: int) -> Any:
        """The chosen kind decides: what only another kind would take is a draft."""
        request, row = self._request, self._rows[index]
        is_needed = request.spec.required and not request.is_optional and not request.is_item
        if is_needed and (row.given is UNSET or same(row.given, "")):  # as for a required text
            return UNSET
        if row.given is UNSET:
            return Draft(choice=index)
        if len(request.options) == 1:
            return row.given
        complaints = row.complaints()
        if complaints:
            is_refused_anyway = self._tagged(row.given) == index and _types_by(self._whole, row.given) is None
            return row.given if is_refused_anyway else Draft(row.given, message_of(complaints), index)
        wanted = _types_by(row.request.spec.adapter, row.given)
        for candidate in (row.given, public_value(row.given)):  # typed fields may fit two models; an instance cannot
            before = repr(candidate)
            if _types_by(self._whole, candidate) == wanted and repr(candidate) == before:  # not edited by a validator
                return candidate
        return Draft(row.given, tr("The block would read this as another kind. Choose that kind."), index)

    @cached_property
    def _whole(self) -> Any:
        return adapter_for(self._request.spec.annotation)

    def _chosen(self, change: Any) -> None:
        if not self._is_busy:
            self.edited(self._value_of(change.new) if self._select(change.new) else None)

    def draw(self, value: Any) -> None:
        index: int | None
        if isinstance(value, Draft) and value.choice in self._indexes:
            index, value = value.choice, value.shown
        else:
            index = self._index_for(value)
        self._kind.index = index
        row = self._select(index)
        for other in self._rows.keys() - {index}:
            close(self._rows.pop(other))
        if row:
            row.show(value, afresh=True)

    @property
    def _indexes(self) -> list[int]:
        return [index for index, option in enumerate(self._options) if option is not NoneType]

    def _tagged(self, value: Any) -> int | None:
        tag = value.get(self._tag_field, UNSET) if isinstance(value, Mapping) else UNSET
        return next((index for index in self._indexes if tag in self._tags(self._options[index])), None)

    def _index_for(self, value: Any) -> int | None:
        """The kind that the block would get."""
        if value is UNSET or value is None:
            starts_as_text = self._request.spec.required and class_of(self._options[0]) is str
            return 0 if self._request.is_optional or starts_as_text else None
        indexes, tagged = self._indexes, self._tagged(value)
        if tagged is not None or len(indexes) == 1:
            return indexes[0] if tagged is None else tagged
        types = _types_by(self._whole, value)
        fitting = (index for index in indexes if types and _types_by(adapter_for(self._options[index]), value) == types)
        alike = (index for index in indexes if class_of(self._options[index]) is type(value))
        return next(fitting, next(alike, indexes[0]))

    def check(self, reveal: bool) -> bool:
        return any(row.check(reveal) for row in self._slot.children)

    def close(self) -> None:
        for row in self._rows.values():
            close(row)
        super().close()


def _types_by(adapter: Any, value: Any) -> Any:
    """The types of what `adapter` makes of `value`, at every depth; None if it makes nothing."""
    if draft_complaints(value):
        return None
    try:
        return _types_in(adapter.validate_python(copy_to_check(value), by_name=True))
    except Exception:  # a user's validator may raise anything
        return None


def _types_in(value: Any) -> Any:
    if isinstance(value, dict):
        return type(value), [_types_in(entry) for entry in value.items()]
    if isinstance(value, set | frozenset):
        return type(value), {type(item) for item in value}
    return type(value), [_types_in(item) for item in value] if isinstance(value, list | tuple) else []
