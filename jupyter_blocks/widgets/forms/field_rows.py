"""The rows of a model's fields, with the advanced ones folded away until they are wanted."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

from ...core.language import tr
from ...core.schemas.complaints import Complaint
from ...core.schemas.fields import UNSET, FieldSpec
from ...core.schemas.schema import copy_to_check
from ..parts import Stack, button, set_class, walk
from .control import Chooser, Request, Scope
from .row import Row


class FieldRows(Stack):
    def __init__(
        self,
        specs: Mapping[str, FieldSpec],
        scope: Scope,
        on_edit: Callable[[str, Any], None],
        given: Mapping[str, Any],
        choose: Chooser,
    ) -> None:
        self.specs, self._scope, self._on_edit, self._choose = specs, scope, on_edit, choose
        self.given = dict(given)
        self.wired: Collection[str] = ()
        self.on_build: Callable[[], object] = lambda: None
        self.rows: dict[str, Row] = {}
        self.visible = [name for name, spec in specs.items() if not spec.hidden]
        self._advanced = [name for name in self.visible if specs[name].advanced]
        self._last_edited = ""
        self._errors_inside: set[str] = set()
        self._is_disabled = self._is_open = False
        children: list[Any] = [self.row(name) for name in self.visible if not specs[name].advanced]
        if self._advanced:
            self._toggle = button(tr("Advanced"), lambda: self.unfold(not self._is_open), "jb-toggle", "jb-disclosure")
            self._section = Stack([], "jb-fields", "jb-advanced", "jb-invisible")
            children += [self._toggle, self._section]
        super().__init__(children, "jb-fields")

    def row(self, name: str) -> Row:
        if name not in self.rows:
            request = Request(
                self.specs[name], self.title(name), self._scope, self._choose, siblings=lambda: self.given
            )
            row = self.rows[name] = Row(request, self._edited, self.given.get(name, UNSET))
            self._take_from(row)
            if self._is_disabled:
                row.set_disabled(True)
        return self.rows[name]

    def title(self, name: str) -> str:
        return self._scope.in_language(self.specs[name].title)

    def build_advanced(self) -> None:
        if self._advanced and not self._section.children:
            self._section.children = [self.row(name) for name in self._advanced]
            self.on_build()

    def unfold(self, is_open: bool) -> None:
        self._is_open = is_open
        self.build_advanced()
        set_class(self._toggle, "jb-open", is_open)
        set_class(self._section, "jb-invisible", not is_open)

    def _take_from(self, row: Row) -> None:
        name = row.request.spec.name
        if row.given is UNSET:
            self.given.pop(name, None)
        else:
            self.given[name] = row.given

    def _edited(self, row: Row) -> None:
        self._last_edited = row.request.spec.name
        self._take_from(row)
        self._on_edit(self._last_edited, row.given)

    def show(self, given: Mapping[str, Any], *, afresh: bool = False) -> None:
        self.given = dict(given)
        for name, row in self.rows.items():
            row.show(given.get(name, UNSET), afresh=afresh)
            self._take_from(row)

    def set_disabled(self, disabled: bool) -> None:
        self._is_disabled = disabled
        for row in self.rows.values():
            row.set_disabled(disabled)

    def by_field(self, complaints: Sequence[Complaint]) -> dict[str, list[Complaint]]:
        """Each field's complaints. One about several fields goes to a field that it names, or to the last edited."""
        placed: dict[str, list[Complaint]] = {}
        for complaint in complaints:
            if complaint.place and complaint.place[0] in self.specs:
                placed.setdefault(str(complaint.place[0]), []).append(complaint._replace(place=complaint.place[1:]))
                continue
            words = re.sub(r"[\W_]+", " ", f" {complaint.message.lower()} ")
            named = [name for name in self.visible if f" {name.lower().replace('_', ' ')} " in words]
            candidates = named or self.visible or [""]
            placed.setdefault(self._last_edited if self._last_edited in candidates else candidates[-1], []).append(
                complaint
            )
        return placed

    def complain(self, complaints: Sequence[Complaint], reveal: bool) -> bool:
        """Show each complaint beside its field, and say whether any shows."""
        placed = self.by_field(complaints)
        inside = placed.keys() & self._advanced
        is_due = reveal or bool(self.given)
        if inside - self._errors_inside and is_due:
            self._errors_inside = inside
            self.unfold(True)
        self._errors_inside = inside if is_due else set()
        across = {name for name in placed if is_due and any(not each.place for each in complaints)}
        shown = False
        for name, row in self.rows.items():
            spec = self.specs[name]
            if spec.applies_to:  # a wire, or a fault that stops the run, stays in sight
                set_class(row, "jb-invisible", not (name in placed or name in self.wired or self._applies(spec)))
            elif spec.depends_on:
                row.set_blocked(self._why_blocked(spec))
            shown |= row.complain(placed.get(name, []), reveal or name in across)
        return shown

    def first_error(self) -> Row | None:
        """The first row that shows an error, at any depth, with the sections around it unfolded."""
        for fields in walk(self):
            if isinstance(fields, FieldRows) and fields._errors_inside:
                fields.unfold(True)
        return next((row for row in walk(self) if isinstance(row, Row) and row.message), None)

    def _applies(self, spec: FieldSpec) -> bool:
        return all(self._may_be(name, values) for name, values in spec.applies_to.items())

    def _may_be(self, name: str, values: Sequence[Any]) -> bool:
        """True too while the field's value is not known."""
        if name in self.wired or name not in self.specs:
            return True
        spec = self.specs[name]
        try:
            return spec.adapter.validate_python(copy_to_check(self.given.get(name, spec.default()))) in values
        except Exception:  # a user's validator may raise anything
            return True

    def _why_blocked(self, spec: FieldSpec) -> str:
        missing = [self.title(name) for name in spec.depends_on if name in self.specs and not self._is_set(name)]
        return tr("Set {fields} first.", fields=", ".join(missing)) if missing else ""

    def _is_set(self, name: str) -> bool:
        value = self.given[name] if name in self.given else self.specs[name].default()
        is_empty = isinstance(value, str | list | dict | set | tuple) and not value
        return name in self.wired or not (value is UNSET or value is None or value is False or is_empty)
