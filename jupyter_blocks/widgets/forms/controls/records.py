"""The control for a nested model, dataclass, TypedDict or NamedTuple."""

from __future__ import annotations

import copy
from collections.abc import Collection, Mapping
from typing import Any

from ....core.schemas.complaints import Complaint
from ....core.schemas.drafts import TypedFields
from ....core.schemas.fields import UNSET, specs_of
from ....core.schemas.schema import check_record
from ....core.types.annotations import adapter_for, bare, choices_in, class_of, is_record
from ....core.types.values import same
from ..control import Control, Request, heading
from ..field_rows import FieldRows


class RecordControl(Control):
    """Its value is an instance if that holds just what the fields show, and otherwise `TypedFields`."""

    has_fields = True

    def __init__(self, request: Request) -> None:
        hidden = request.tag_field or ""  # the union's control sets it
        self._record = class_of(request.options[0])
        self._adapter = adapter_for(bare(request.options[0]))
        self._reveal = False
        specs = dict(specs_of(self._record))
        self._fixed: dict[str, Any] = {}
        tags = choices_in([specs[hidden].annotation]) if hidden in specs else None
        if tags and len(tags) == 1:
            specs[hidden], self._fixed = specs[hidden].altered(hidden=True), {hidden: tags[0]}
        self._validated: Collection[str] = ()
        self._fields = FieldRows(specs, request.scope, self._field_edited, self._fixed, request.choose)
        self._fields.add_class("jb-nested")
        self._fields.on_build = lambda: self.check(self._reveal)
        super().__init__([heading(request.label), self._fields] if request.label else [self._fields], "jb-group")
        if request.is_item or not self._validate()[1]:
            self.edited(self._read())

    def _validate(self) -> tuple[Any, list[Complaint]]:
        return check_record(self._record, self._adapter.validate_python, self._fields.given)

    def _field_edited(self, name: str, _: Any) -> None:
        self._validated = {*self._validated} - {name}
        self.edited(self._read())

    def _read(self) -> Any:
        given, record = self._fields.given, self._validate()[0]
        if record is UNSET:
            return TypedFields(self._record, given, validated=self._validated)
        if self._validated:
            record = copy.copy(record)
            for name in self._validated:
                object.__setattr__(record, name, given[name])  # it may be frozen
            return record
        return TypedFields(self._record, given, record) if self._changed_in(record) else record

    def _changed_in(self, record: Any) -> set[str]:
        """The fields whose value in `record` is not the one shown."""
        specs, held = self._fields.specs, self._fields_of(record)
        defaults = {
            name: row.default for name, row in self._fields.rows.items() if not specs[name].info.default_factory
        }
        return {
            name for name, shown in (defaults | self._fields.given).items() if not same(held.get(name, UNSET), shown)
        }

    def _fields_of(self, value: Any) -> dict[Any, Any]:
        specs = self._fields.specs
        if isinstance(value, Mapping):
            names = {spec.info.alias: name for name, spec in specs.items()}
            return {key if key in specs else names.get(key, key): item for key, item in value.items()}
        if isinstance(value, list | tuple):
            return dict(zip(specs, value, strict=False)) if issubclass(self._record, tuple) else {}
        if not is_record(type(value)):
            return {}
        fields = {name: getattr(value, name) for name in specs if hasattr(value, name)}
        return fields | (getattr(value, "model_extra", None) or {})

    def _passes_as_it_is(self, value: Any) -> bool:
        """Whether it is an instance that pydantic does not validate again."""
        config = getattr(self._record, "model_config", None) or getattr(self._record, "__pydantic_config__", {})
        if issubclass(self._record, dict | tuple) or config.get("revalidate_instances") == "always":
            return False
        return isinstance(value, self._record)

    def draw(self, value: Any) -> None:
        self._fields.show(self._fixed | self._fields_of(value), afresh=True)
        self._validated = value.validated if isinstance(value, TypedFields) else ()
        if self._passes_as_it_is(value):
            again, given = self._validate()[0], self._fields.given.keys() & self._fields.specs.keys()
            self._validated = given if again is UNSET else given & self._changed_in(again)

    def check(self, reveal: bool) -> bool:
        self._reveal = reveal
        is_absent = not reveal and self.value is UNSET
        return self._fields.complain(
            [] if is_absent or self._passes_as_it_is(self.value) else self._validate()[1], reveal
        )
