"""The control for a nested model, dataclass, TypedDict or NamedTuple."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ....core.schemas.complaints import Complaint
from ....core.schemas.fields import UNSET, specs_of
from ....core.schemas.schema import explain
from ....core.types.annotations import adapter_for, bare, choices_in, class_of
from ..control import Control, Request, heading
from ..field_rows import FieldRows


class RecordControl(Control):
    """Its value is an instance once the fields are valid, and until then a dict of what they hold."""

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
        self._fields = FieldRows(
            specs, request.scope, lambda *_: self.edited(self._read()), self._fixed, request.choose
        )
        self._fields.add_class("jb-nested")
        self._fields.on_build = lambda: self.check(self._reveal)
        super().__init__([heading(request.label), self._fields] if request.label else [self._fields], "jb-group")
        if request.is_item or not self._validate()[1]:
            self.edited(self._read())

    def _validate(self) -> tuple[Any, list[Complaint]]:
        given = dict(self._fields.given)
        try:
            return self._adapter.validate_python(given, by_name=True), []
        except Exception as error:
            return given, explain(self._record, given, error)

    def _read(self) -> Any:
        return self._validate()[0]

    def draw(self, value: Any) -> None:
        specs = self._fields.specs
        if isinstance(value, Mapping):
            names = {spec.info.alias: name for name, spec in specs.items()}
            given: dict[Any, Any] = {key if key in specs else names.get(key, key): item for key, item in value.items()}
        elif value is UNSET or value is None:
            given = {}
        else:
            given = {name: getattr(value, name) for name in specs if hasattr(value, name)}
            given |= getattr(value, "model_extra", None) or {}
        self._fields.show(self._fixed | given)

    def check(self, reveal: bool) -> bool:
        self._reveal = reveal
        is_absent = not reveal and self.value is UNSET
        return self._fields.complain([] if is_absent else self._validate()[1], reveal)
